"""Numbers in two parts, so that a small part survives beside a large one until the large ones cancel.

Φ(40) is held as 1 and −10⁻³⁵⁰. The head is a float and exact by definition; sums and products move what they round
off it into the tail (Knuth's and Dekker's error-free transformations). The tail is log-scaled, and carries the error.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from mcgui.base.arrays import Mask, Numeric, all_of, any_of
from mcgui.base.caching import cached_property
from mcgui.language.evaluation.log_scaled import ZERO, LogScaled

_LEAST_HEAD, _MOST_HEAD = 1e-140, 1e140  # the product of two such, and its rounding error, are normal floats
_SPLITTER = 2.0**27 + 1  # cuts a float into halves whose products are exact


def _exact(value: Numeric) -> LogScaled:
    return LogScaled.of(value, 0.0) if any_of(value) else ZERO


def _total(*parts: LogScaled) -> LogScaled:
    return reduce(LogScaled.__add__, [part for part in parts if part is not ZERO] or [ZERO])


def _fits(head: Numeric) -> Any:
    return (np.abs(head) > _LEAST_HEAD) & (np.abs(head) < _MOST_HEAD)


def _halves(x: Numeric) -> tuple[Numeric, Numeric]:
    high = _SPLITTER * x - (_SPLITTER * x - x)
    return high, x - high


@dataclass(frozen=True)
class Split:
    head: Any
    tail: LogScaled

    @staticmethod
    def of(head: Numeric, tail: LogScaled = ZERO) -> Split:
        """Returns head + tail. A head too large or too small for exact products joins the tail."""
        head = np.asarray(head, dtype=float)
        kept = np.where(_fits(head), head, 0.0)
        return Split(kept, _total(_exact(head - kept), tail))

    @cached_property
    def whole(self) -> LogScaled:
        total = _total(_exact(self.head), self.tail)
        return LogScaled.of(0.0, 0.0) if total is ZERO else total

    def where(self, condition: Mask, other: Split) -> Split:
        if all_of(condition):
            return self
        return Split(np.where(condition, self.head, other.head), self.tail.where(condition, other.tail))

    def __neg__(self) -> Split:
        return Split(-self.head, self.tail if self.tail is ZERO else -self.tail)

    def __add__(self, other: Split) -> Split:
        head = self.head + other.head
        theirs = head - self.head
        rounded_off = (self.head - (head - theirs)) + (other.head - theirs)
        return Split.of(head, _total(_exact(rounded_off), self.tail, other.tail))

    def __sub__(self, other: Split) -> Split:
        return self + -other

    def __mul__(self, other: Split) -> Split:
        head = self.head * other.head
        (a, b), (c, d) = _halves(self.head), _halves(other.head)
        parts = [_exact(((a * c - head) + a * d + b * c) + b * d)]
        if other.tail is not ZERO and (self.tail is ZERO or any_of(self.head)):
            parts.append(LogScaled.of(self.head, 0.0) * other.tail)
        if self.tail is not ZERO:
            parts.append(self.tail * other.whole)
        return Split.of(head, _total(*parts))

    def __truediv__(self, other: Split) -> Split:
        rough = self.whole / other.whole
        # With no head on either side, there is nothing that a later sum could cancel exactly.
        is_usable = _fits(rough.value) & ((self.head != 0) | (other.head != 0))
        if not any_of(is_usable):
            return Split(0.0, rough)
        guess = Split.of(np.where(is_usable, rough.value, 0.0))
        return Split(guess.head, (self - guess * other).whole / other.whole).where(is_usable, Split(0.0, rough))

    def power(self, exponent: int) -> Split:
        """Returns a whole power other than 0, by repeated squaring."""
        if exponent < 0:
            return ONE / self.power(-exponent)
        if exponent == 1:
            return self
        half = self.power(exponent // 2)
        return half * half * self if exponent % 2 else half * half

    def root(self, degree: int, rough: LogScaled) -> Split:
        """Returns the root of which `rough` is an estimate, since r − g = (rⁿ − gⁿ)/(rⁿ⁻¹ + rⁿ⁻²g + … + gⁿ⁻¹)."""
        is_usable = _fits(self.whole.value)
        guess = Split.of(np.where(is_usable, rough.value, 0.0))
        slope = rough + guess.whole
        for k in range(2, degree):
            slope = slope * rough + guess.power(k).whole
        return Split(guess.head, (self - guess.power(degree)).whole / slope).where(is_usable, Split(0.0, rough))


ONE, HALF, TWO = Split.of(1.0), Split.of(0.5), Split.of(2.0)
