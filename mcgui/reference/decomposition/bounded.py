"""Arithmetic that carries a bound on its error, and cannot overflow."""

from __future__ import annotations

import math
import sys
from dataclasses import dataclass

from mcgui.reference.exact import Exact
from mcgui.reference.quadrature.line import ROUNDING, QuadratureResult

EPSILON = sys.float_info.epsilon
_MOST_EXPONENT = 1000  # within 2^±1000 a value is a normal float


@dataclass(frozen=True)
class Bounded:
    """(value ± error)·2^exponent. A product of a hundred integrals may leave the floats on its way."""

    value: float
    error: float = 0.0
    exponent: int = 0

    @staticmethod
    def of(value: float, error: float = 0.0, log_unit: float = 0.0) -> Bounded | None:
        """Returns (value ± error)·exp(log_unit), or None unless all three are finite."""
        if not all(map(math.isfinite, (value, error, log_unit))):
            return None
        exponent = round(log_unit / math.log(2))
        unit = math.exp(math.remainder(log_unit, math.log(2)))
        return _scaled(value * unit, (error + abs(value) * ROUNDING * abs(log_unit)) * unit, exponent)

    @staticmethod
    def of_area(area: QuadratureResult) -> Bounded | None:
        """Returns the integral, or None if quadrature is not sure of it."""
        exact = area.exact(area.log_unit)
        return Bounded.of(exact.value, exact.error, area.log_unit) if exact else None

    def __mul__(self, other: Bounded) -> Bounded:
        value = self.value * other.value
        error = abs(self.value) * other.error + self.error * (abs(other.value) + other.error)
        return _scaled(value, error + EPSILON * abs(value), self.exponent + other.exponent)

    def __add__(self, other: Bounded) -> Bounded:
        parts = [part for part in (self, other) if part.value or part.error]
        exponent = max((part.exponent for part in parts), default=0)
        value = sum(math.ldexp(part.value, part.exponent - exponent) for part in parts)
        error = sum(math.ldexp(part.error, part.exponent - exponent) for part in parts)
        return _scaled(value, error + EPSILON * abs(value), exponent)

    def is_within(self, tolerance: float) -> bool:
        return self.error <= tolerance * abs(self.value)

    @property
    def log_error(self) -> float:
        return math.log(self.error) + self.exponent * math.log(2) if self.error else -math.inf

    def exact(self) -> Exact | None:
        """Returns the value in plain floats, or None if it is beyond them."""
        if abs(self.exponent) > _MOST_EXPONENT:
            return None
        return Exact(math.ldexp(self.value, self.exponent) + 0.0, math.ldexp(self.error, self.exponent))


def _scaled(value: float, error: float, exponent: int) -> Bounded:
    if not (value or error):
        return Bounded(0.0)
    shift = math.frexp(max(abs(value), error))[1]
    return Bounded(math.ldexp(value, -shift), math.ldexp(error, -shift), exponent + shift)
