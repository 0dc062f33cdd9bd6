"""A typed domain made concrete: how to draw from it, and what it weighs."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from mcgui.base.arrays import Array, Mask, Numeric
from mcgui.base.caching import cached_property
from mcgui.base.errors import SettingsError
from mcgui.base.numbers import short
from mcgui.base.streams import uniforms
from mcgui.base.trigonometry import tan_pi
from mcgui.language.evaluation.formula import Formula
from mcgui.language.reading.domain import Clause
from mcgui.language.tree import Values
from mcgui.language.writing import pretty
from mcgui.probability.distribution import Distribution

Points: TypeAlias = dict[str, Array]
_FAR = 1e100  # beyond it, a log density may overflow to −∞ where the density is not zero
_BELOW_HALF = 0.5 - 2.0**-54  # tan(πt) is infinite at t = ±1/2
_MOST_NAMED = 4  # variables of a point, to keep a message short


@dataclass(frozen=True)
class Span:
    """A variable over a range. An infinite range is drawn from a Cauchy law, cut to it, and weighted."""

    name: str
    start: Formula
    stop: Formula
    centre: float = 0.0
    width: float = 1.0
    ordered: bool = False
    discrete = False

    @property
    def names(self) -> frozenset[str]:
        return self.start.names | self.stop.names

    @cached_property
    def infinite(self) -> bool:
        return any(end.constant is not None and math.isinf(end.constant) for end in (self.start, self.stop))

    @cached_property
    def _fixed(self) -> tuple[float, float] | None:
        """Returns the start and the length of a finite range that depends on no other variable."""
        if self.names or self.infinite:
            return None
        return (start := self.start.raw({})), self.stop.raw({}) - start

    def bounds(self, given: Values) -> tuple[Numeric, Numeric]:
        start, stop = self.start.raw(given), self.stop.raw(given)
        return np.minimum(start, stop), np.maximum(start, stop)

    def breakpoints(self, given: Values) -> list[Any]:
        return [self._arc(given)[0]] if self.infinite else []

    def sign(self, given: Values) -> Array:
        """Returns −1 where the bounds are reversed, which changes the sign of an integral, and otherwise 1."""
        return np.where(self.stop.raw(given) < self.start.raw(given), -1.0, 1.0)

    def _arc(self, given: Values) -> tuple[Numeric, Numeric, Numeric]:
        centre = np.clip(self.centre, *self.bounds(given))
        first, last = (np.arctan((end.raw(given) - centre) / self.width) / np.pi for end in (self.start, self.stop))
        return centre, first, last - first

    def from_unit(self, u: Array, given: Values) -> tuple[Array, Numeric]:
        """Returns points and their weights. `u` may be returned or overwritten."""
        if self.infinite:
            centre, first, turn = self._arc(given)
            tangent = tan_pi(np.clip(first + turn * u, -_BELOW_HALF, _BELOW_HALF))
            return centre + self.width * tangent, (np.pi * self.width * turn) * (1 + tangent * tangent)
        start, length = (fixed := self._fixed) or ((first := self.start.raw(given)), self.stop.raw(given) - first)
        if not fixed or length != 1:
            u *= length
        if not fixed or start != 0:
            u += start
        return u, length

    def sample(self, rng: np.random.Generator, n: int, given: Values) -> tuple[Array, Numeric]:
        return self.from_unit(uniforms(rng, n), given)

    def log_measure(self, x: Array, given: Values) -> Array:
        low, high = self.bounds(given)
        return np.where((x >= low) & (x <= high), 0.0, -np.inf)

    def log_plain(self, x: Array, given: Values) -> Any:
        """Returns the log density of plain draws."""
        if not self.infinite:
            return np.zeros_like(x) - np.log(np.abs(self.stop.raw(given) - self.start.raw(given)))
        centre, _, turn = self._arc(given)
        return -2 * np.log(np.hypot(1, (x - centre) / self.width)) - np.log(np.pi * self.width * np.abs(turn))


@dataclass(frozen=True)
class Random:
    """A variable with a distribution."""

    name: str
    law: Distribution

    @property
    def names(self) -> frozenset[str]:
        return self.law.names

    @property
    def discrete(self) -> bool:
        return self.law.discrete

    def bounds(self, given: Values) -> tuple[Numeric, Numeric]:
        return self.law.support(given)

    def breakpoints(self, given: Values) -> list[Any]:
        return self.law.breakpoints(given)

    def sign(self, given: Values) -> Numeric:
        return 1.0

    def from_unit(self, u: Array, given: Values) -> tuple[Array, Numeric]:
        return self.law.from_unit(u, given), 1.0

    def sample(self, rng: np.random.Generator, n: int, given: Values) -> tuple[Array, Numeric]:
        return self.law.sample(rng, n, given), 1.0

    def log_measure(self, x: Array, given: Values) -> Array:
        return self.law.log_pdf(x, given)

    log_plain = log_measure


Axis: TypeAlias = Span | Random


@dataclass(frozen=True)
class Region:
    axes: tuple[Axis, ...]

    @staticmethod
    def of(clauses: Iterable[Clause], parameters: Mapping[str, float]) -> Region:
        axes: list[Axis] = []
        for clause in clauses:
            if clause.bounds is None:
                law = Distribution(clause.terms, parameters)
                axes += [Random(name, law) for name in clause.variables]
                continue
            start, stop = (Formula(bound, parameters) for bound in clause.bounds)
            ends = [end.constant for end in (start, stop) if end.constant is not None]
            if any(map(math.isnan, ends)) or (len(ends) == 2 and math.isnan(ends[1] - ends[0])):
                raise SettingsError(f"The range of {clause.variables[0]} is undefined. Give it two proper ends.")
            if len(ends) == 2 and all(map(math.isfinite, ends)) and math.isinf(ends[1] - ends[0]):
                raise SettingsError(f"The range of {clause.variables[0]} is longer than 1e308. Use inf for its ends.")
            if clause.ordered and len(ends) == 2 and ends[0] > ends[1]:
                raise SettingsError(f"No {clause.variables[0]} satisfies these inequalities. Swap the ends.")
            axes += [Span(name, start, stop, ordered=clause.ordered) for name in clause.variables]
        return Region(tuple(axes))

    @property
    def names(self) -> list[str]:
        return [axis.name for axis in self.axes]

    def from_unit(self, u: Sequence[Array] | Array) -> tuple[Points, Numeric]:
        """Maps rows of uniforms, one for each variable, to points and weights. The rows are overwritten."""
        points: Points = {}
        weight: Numeric = 1.0
        for axis, row in zip(self.axes, u, strict=True):
            points[axis.name], factor = axis.from_unit(row, points)
            weight = weight * factor
        return points, weight

    def sample(self, rng: np.random.Generator, n: int) -> tuple[Points, Numeric]:
        points: Points = {}
        weight: Numeric = 1.0
        for axis in self.axes:
            points[axis.name], factor = axis.sample(rng, n, points)
            weight = weight * factor
        return points, weight

    def log_measure(self, points: Points) -> Any:
        """Returns the log of the measure: −∞ outside the region, where later bounds need not be defined."""
        total: Any = 0.0
        for axis in self.axes:
            own = axis.log_measure(points[axis.name], points)
            total = np.where(total == -np.inf, total, total + own) if np.ndim(total) else own
        return total

    def log_plain(self, points: Points) -> Any:
        first, *others = [axis.log_plain(points[axis.name], points) for axis in self.axes] or [0.0]
        return sum(others, first)

    def sign(self, points: Points) -> Numeric:
        return math.prod(axis.sign(points) for axis in self.axes)

    def needed_for(self, names: Collection[str]) -> tuple[Region, float]:
        """Returns the variables that an integral of a formula in `names` depends on, and the others' volume."""
        needed, kept, volume = set(names), list[Axis](), 1.0
        for axis in reversed(self.axes):
            if axis.name in needed or (isinstance(axis, Span) and (axis.names or axis.infinite)):
                needed |= axis.names
                kept.insert(0, axis)
            elif isinstance(axis, Span):
                volume *= float(axis.stop.raw({})) - float(axis.start.raw({}))
        return Region(tuple(kept)), volume


def place(points: Values, row: int | np.intp | tuple[int | np.intp, ...] = ()) -> str:
    """Returns a point in words, for a message."""
    parts = [f"{pretty(name)} = {short(float(np.asarray(column)[row]))}" for name, column in points.items()]
    return ", ".join(parts[:_MOST_NAMED]) + (", …" if len(parts) > _MOST_NAMED else "")


@dataclass(frozen=True)
class Stretch:
    """A part of one variable's range, for a message."""

    name: str
    low: float
    high: float
    is_count: bool = False

    @property
    def values(self) -> str:
        """Returns the stretch as the object of a verb, as in “never draws x between 1 and 2”."""
        name, low, high = pretty(self.name), short(self.low), short(self.high)
        return (
            f"{name} between {low} and {high}" if low != high else f"{'' if self.is_count else 'near '}{name} = {low}"
        )

    @property
    def where(self) -> str:
        """Returns the place, as in “undefined for x between 1 and 2”."""
        is_near = short(self.low) == short(self.high) and not self.is_count
        return self.values if is_near else f"for {self.values}"


def is_unreached(log_density: Array, columns: Iterable[Array]) -> Mask:
    """Returns where a proposal never draws. Far out, the log density itself overflows, though the point is reached."""
    is_far = np.any([np.abs(column) > _FAR for column in columns], axis=0)
    return np.asarray((log_density == -np.inf) & ~is_far)


def single_span(clauses: tuple[Clause, ...], parameters: Mapping[str, float]) -> tuple[str, float, float]:
    """Returns the name and the ends of a domain that must be one range."""
    axes = Region.of(clauses, parameters).axes
    if len(axes) != 1 or not isinstance(axes[0], Span):
        raise SettingsError("This needs one variable and its range, such as x in [0, inf].")
    low, high = map(float, axes[0].bounds({}))
    if low == high:
        raise SettingsError("This range is a single point. Give it two different ends.")
    return axes[0].name, low, high
