"""From data to the page: scales, ticks, and cutting lines at the edge of a plot."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from mcgui.base.arrays import Array, Range
from mcgui.base.numbers import magnitude, power_of_ten, short, to_place
from mcgui.plots.marks import Axis

DASH, GAP = 5.0, 3.5
_FAR = 1e15  # pixels; keeps arithmetic on far-away points finite


@dataclass(frozen=True)
class Scale:
    """`low` and `high` are logarithms on a log axis; `start` and `end` are where they fall on the page."""

    low: float
    high: float
    log: bool
    start: float = 0.0
    end: float = 1.0

    @staticmethod
    def of(axis: Axis) -> "Scale":
        low, high = (math.log10(max(end, 1e-307)) for end in axis.range) if axis.log else axis.range
        if not high - low > 1e-15 * abs(high) + 1e-303:
            low, high = low - max(1e-15 * abs(low), 1e-303), high + max(1e-15 * abs(high), 1e-303)
        return Scale(float(low), float(high), axis.log)

    def __call__(self, values: Array) -> Array:
        places: Array = (np.log10(np.maximum(values, 1e-320)) if self.log else values) - self.low
        places *= self._gain
        places += self.start
        return np.maximum(np.minimum(places, _FAR, out=places), -_FAR, out=places)

    @cached_property
    def _gain(self) -> float:
        return (self.end - self.start) / (self.high - self.low)

    def place(self, value: float) -> float:
        return ((math.log10(max(value, 1e-320)) if self.log else float(value)) - self.low) * self._gain + self.start

    def value(self, place: float) -> float:
        return self.unscaled(self.low + (place - self.start) / (self.end - self.start) * (self.high - self.low))

    def unscaled(self, scaled: float) -> float:
        return float(10 ** min(max(scaled, -307), 307) if self.log else min(max(scaled, -1e306), 1e306))

    def moved(self, factor: float, shift: float) -> "Scale":
        """Widened by `factor` about its middle, which moves by the share `shift`."""
        width = self.high - self.low
        middle = self.low + (0.5 + shift) * width
        return replace(self, low=middle - factor * width / 2, high=middle + factor * width / 2)

    @property
    def range(self) -> Range:
        return self.unscaled(self.low), self.unscaled(self.high)


@dataclass(frozen=True)
class Ticks:
    values: tuple[float, ...]
    labels: tuple[str, ...]
    suffix: str = ""  # for the axis label, where the ticks leave out a common offset or factor


def ticks(scale: Scale, most: int) -> Ticks:
    low, high = scale.range
    if scale.log and scale.high - scale.low >= 0.8:
        step = max(1, math.ceil((scale.high - scale.low) / (most + 1)))
        powers = range(math.ceil(scale.low / step - 1e-9) * step, math.floor(scale.high + 1e-9) + 1, step)
        if len(powers) >= 2 and scale.high - scale.low > 1.5:
            return Ticks(
                tuple(10.0**p for p in powers), tuple({0: "1", 1: "10"}.get(p) or power_of_ten(p) for p in powers)
            )
        values = [m * 10.0**p for p in range(math.floor(scale.low), math.ceil(scale.high) + 1) for m in (1, 2, 5)]
        values = [value for value in values if low <= value <= high]
        return Ticks(tuple(values), tuple(short(value, 1) for value in values))
    if not high - low > 1e-306:
        return Ticks((), ())
    place = magnitude((high - low) / most)
    multiple = next(m for m in (1, 2, 5, 10) if m * 10.0**place * most >= high - low)
    size, place = multiple * 10.0**place, place + (multiple == 10)
    values = [k * size for k in range(math.ceil(low / size - 1e-9), math.floor(high / size + 1e-9) + 1)][:40]
    if len(values) < 2 and most < 8:
        return ticks(scale, most + 2)  # one tick gives no scale
    largest, offset, suffix = max(abs(low), abs(high)), 0.0, ""
    if magnitude(largest) - place > 6 and values:
        offset = round(values[len(values) // 2], -magnitude(high - low) - 1)
        suffix, largest = (
            f" {'−' if offset > 0 else '+'} {short(abs(offset), 15)}",
            max(abs(low - offset), abs(high - offset)),
        )
    exponent = magnitude(largest) if not -4 < magnitude(largest) < 6 else 0
    suffix += f" (× {power_of_ten(exponent)})" if exponent else ""
    labels = (to_place((value - offset) / 10.0**exponent, place - exponent) for value in values)
    return Ticks(tuple(values), tuple(label if label.strip("0.") else "0" for label in labels), suffix)


def clipped(x: Array, y: Array, box: tuple[float, float, float, float]) -> tuple[Array, Array]:
    """The parts of a line inside (left, top, right, bottom), with NaN between them (Liang and Barsky's method).

    Renderers differ wildly on coordinates that are far off the page, so none is ever written.
    """
    left, top, right, bottom = box
    if len(x) < 2 or not ((x < left) | (x > right) | (y < top) | (y > bottom)).any():
        return x, y
    with np.errstate(all="ignore"):
        enter, leave = np.zeros(len(x) - 1), np.ones(len(x) - 1)
        for values, low, high in ((x, left, right), (y, top, bottom)):
            step = values[1:] - values[:-1]
            step[step == 0] = 1e-30
            first, second = (low - values[:-1]) / step, (high - values[:-1]) / step
            enter, leave = np.maximum(enter, np.minimum(first, second)), np.minimum(leave, np.maximum(first, second))
        seen = np.flatnonzero(enter < leave)
    enter, leave = enter[seen], leave[seen]
    joined = np.append((leave[:-1] == 1) & (np.diff(seen) == 1), False)[: len(seen)]
    keep = np.column_stack([np.ones(len(seen), dtype=bool), ~joined, ~joined])
    parts = []
    for values in (x, y):
        start, step = values[seen], values[seen + 1] - values[seen]
        parts.append(np.column_stack([start + enter * step, start + leave * step, np.full(len(seen), np.nan)])[keep])
    return parts[0], parts[1]


def runs(finite: Any) -> list[slice]:
    """The stretches of two or more True values."""
    if finite.all():
        return [slice(len(finite))] * (len(finite) > 1)
    edges = np.flatnonzero(np.diff(finite, prepend=False, append=False)).tolist()
    return [slice(start, stop) for start, stop in zip(edges[::2], edges[1::2], strict=True) if stop - start > 1]


def dashes(x: Array, y: Array, enlarge: float) -> Array:
    """A row of x, y, x, y for each dash of a line. Qt's own dashes shift when a line is painted in part."""
    rows = [np.empty((0, 4))]
    for part in runs(np.isfinite(x + y)):
        along = np.append(0, np.hypot(np.diff(x[part]), np.diff(y[part])).cumsum())
        starts = np.arange(0, along[-1], (DASH + GAP) * enlarge)
        ends = (starts, starts + DASH * enlarge)
        rows.append(np.column_stack([np.interp(end, along, values[part]) for end in ends for values in (x, y)]))
    return np.vstack(rows)
