"""From data to the page: scales, ticks, and cutting lines at the edge of a plot."""

import math
from dataclasses import dataclass, replace

import numpy as np

from mcgui.base.arrays import Array, Mask, Range
from mcgui.base.caching import cached_property
from mcgui.base.numbers import magnitude, power_of_ten, short, to_place
from mcgui.plots.marks import Axis

DASH, GAP = 5.0, 3.5
_FAR = 1e15  # pixels; keeps arithmetic on far-away points finite
# These keep an axis inside what floats can hold.
_MOST_EXPONENT, _LEAST_LOG_END, _LARGEST = 307, 1e-307, 1e306
_RESOLUTION, _LEAST_SPAN = 1e-15, 1e-303  # the narrowest axis: as a share of its values, and near zero
_LEAST_TICKED_SPAN = 1e-306  # the step between ticks would underflow in a narrower one
_NEARLY_ZERO = 1e-320  # stands for zero and below on a log axis, and falls under any axis's end
_LEAST_STEP = 1e-30  # pixels; stands for no step, so that clipping never divides by zero

_DECADES_FOR_LOG_TICKS = 0.8  # a shorter log axis holds too few of 1, 2 and 5, and takes linear ticks
_DECADES_FOR_POWERS = 1.5  # a longer one needs only the powers of ten
_TICK_SLACK = 1e-9  # of a step, so that rounding does not lose a tick at the very end
_MOST_TICKS = 40  # a guard, far above what any axis asks for
_MOST_RETRIED = 8  # ticks; asking for more stops here
_MOST_DIGITS = 6  # labels that would be longer leave out a common offset
_SMALL_POWER, _LARGE_POWER = -4, 6  # from these powers of ten outward, labels leave out a common factor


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
        low, high = (math.log10(max(end, _LEAST_LOG_END)) for end in axis.range) if axis.log else axis.range
        if not high - low > _RESOLUTION * abs(high) + _LEAST_SPAN:
            low, high = low - max(_RESOLUTION * abs(low), _LEAST_SPAN), high + max(_RESOLUTION * abs(high), _LEAST_SPAN)
        return Scale(float(low), float(high), axis.log)

    def __call__(self, values: Array) -> Array:
        places: Array = (np.log10(np.maximum(values, _NEARLY_ZERO)) if self.log else values) - self.low
        places *= self._gain
        places += self.start
        return np.maximum(np.minimum(places, _FAR, out=places), -_FAR, out=places)

    @cached_property
    def _gain(self) -> float:
        return (self.end - self.start) / (self.high - self.low)

    def place(self, value: float) -> float:
        return (
            (math.log10(max(value, _NEARLY_ZERO)) if self.log else float(value)) - self.low
        ) * self._gain + self.start

    def value(self, place: float) -> float:
        return self.unscaled(self.low + (place - self.start) / (self.end - self.start) * (self.high - self.low))

    def unscaled(self, scaled: float) -> float:
        return float(
            10 ** min(max(scaled, -_MOST_EXPONENT), _MOST_EXPONENT)
            if self.log
            else min(max(scaled, -_LARGEST), _LARGEST)
        )

    def moved(self, factor: float, shift: float) -> "Scale":
        """Returns the scale widened by `factor` about its middle, which moves by the share `shift`."""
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
    if scale.log and scale.high - scale.low >= _DECADES_FOR_LOG_TICKS:
        step = max(1, math.ceil((scale.high - scale.low) / (most + 1)))
        powers = range(math.ceil(scale.low / step - _TICK_SLACK) * step, math.floor(scale.high + _TICK_SLACK) + 1, step)
        if len(powers) >= 2 and scale.high - scale.low > _DECADES_FOR_POWERS:
            return Ticks(
                tuple(10.0**p for p in powers), tuple({0: "1", 1: "10"}.get(p) or power_of_ten(p) for p in powers)
            )
        values = [m * 10.0**p for p in range(math.floor(scale.low), math.ceil(scale.high) + 1) for m in (1, 2, 5)]
        values = [value for value in values if low <= value <= high]
        return Ticks(tuple(values), tuple(short(value, 1) for value in values))
    if not high - low > _LEAST_TICKED_SPAN:
        return Ticks((), ())
    place = magnitude((high - low) / most)
    multiple = next(m for m in (1, 2, 5, 10) if m * 10.0**place * most >= high - low)
    size, place = multiple * 10.0**place, place + (multiple == 10)
    multiples = range(math.ceil(low / size - _TICK_SLACK), math.floor(high / size + _TICK_SLACK) + 1)
    values = [k * size for k in multiples[:_MOST_TICKS]]
    if len(values) < 2 and most < _MOST_RETRIED:
        return ticks(scale, most + 2)  # one tick gives no scale
    largest, offset, suffix = max(abs(low), abs(high)), 0.0, ""
    if magnitude(largest) - place > _MOST_DIGITS and values:
        offset = round(values[len(values) // 2], -magnitude(high - low) - 1)
        suffix, largest = (
            f" {'−' if offset > 0 else '+'} {short(abs(offset), 15)}",
            max(abs(low - offset), abs(high - offset)),
        )
    exponent = magnitude(largest) if not _SMALL_POWER < magnitude(largest) < _LARGE_POWER else 0
    suffix += f" (× {power_of_ten(exponent)})" if exponent else ""
    labels = (to_place((value - offset) / 10.0**exponent, place - exponent) for value in values)
    return Ticks(tuple(values), tuple(label if label.strip("0.") else "0" for label in labels), suffix)


def clipped(x: Array, y: Array, box: tuple[float, float, float, float]) -> tuple[Array, Array]:
    """Returns the parts of a line inside (left, top, right, bottom), with NaN between them (Liang and Barsky).

    Renderers differ wildly on coordinates that are far off the page, so none is ever written.
    """
    left, top, right, bottom = box
    if len(x) < 2 or not ((x < left) | (x > right) | (y < top) | (y > bottom)).any():
        return x, y
    with np.errstate(all="ignore"):
        enter, leave = np.zeros(len(x) - 1), np.ones(len(x) - 1)
        for values, low, high in ((x, left, right), (y, top, bottom)):
            step = values[1:] - values[:-1]
            step[step == 0] = _LEAST_STEP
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


def runs(finite: Mask) -> list[slice]:
    """Returns the stretches of two or more True values."""
    if finite.all():
        return [slice(len(finite))] * (len(finite) > 1)
    padded = np.zeros(len(finite) + 2, dtype=bool)  # np.diff can pad too, but is slow at it
    padded[1:-1] = finite
    edges = (padded[1:] != padded[:-1]).nonzero()[0].tolist()
    return [slice(start, stop) for start, stop in zip(edges[::2], edges[1::2], strict=True) if stop - start > 1]


def dashes(x: Array, y: Array, enlarge: float) -> Array:
    """Returns a row of x, y, x, y for each dash of a line. Qt's own dashes shift when a line is painted in part."""
    rows = [np.empty((0, 4))]
    for part in runs(np.isfinite(x + y)):
        along = np.append(0, np.hypot(np.diff(x[part]), np.diff(y[part])).cumsum())
        starts = np.arange(0, along[-1], (DASH + GAP) * enlarge)
        ends = (starts, starts + DASH * enlarge)
        rows.append(np.column_stack([np.interp(end, along, values[part]) for end in ends for values in (x, y)]))
    return np.vstack(rows)
