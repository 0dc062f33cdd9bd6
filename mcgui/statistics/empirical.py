"""The distribution of some draws, as much of it as a plot needs: bins that suit them, and a cumulative curve."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array, Counts, Range
from mcgui.base.special_functions import expit

_SPLITS = (8, 4, 2, 1)  # how many of the finest bins make one bar, from the first draws to the last
_COARSE_BARS = 20  # at most, before any split
_PILED = 3  # draws on the greatest value; in a thin tail there would be one
_LEAST_BARS = 7  # fewer show no shape
_BARS_PER_CUBE_ROOT = 2.4  # of the draws; a little above Rice's rule of 2, because the axis runs into the tails
_MOST_VALUES = 100  # that get a bar each
_TIED = 4  # draws for each distinct value, above which the values are taken to be discrete
_ROUND_STEPS = (1, 2, 2.5, 5, 10)
# The axis follows a tail beyond the central 95% for at most these multiples of that width, and of the central 80%.
_REACH_OF_95, _REACH_OF_80 = 0.75, 1.5
_SAME = 1e-9  # of the range; closer values differ only by rounding, as 0.1 + 0.2 and 0.3 do
_OFF_LATTICE = 1e-3  # of a step
_RESOLUTION, _LEAST_WIDTH, _LARGEST = 1e-12, 1e-290, 1e300  # keep the edges apart, and finite
_LEVELS = 160  # points of the cumulative curve
_LEVEL_LOGITS = np.linspace(-9, 9, _LEVELS)  # they crowd into the tails, as far as one draw in 8,000


@dataclass(frozen=True, eq=False)
class Bins:
    """The finest bins of a histogram. Each includes its left edge."""

    edges: Array
    is_discrete: bool = False  # each holds one value, so its bar is a probability and is never joined to another

    @staticmethod
    def around(draws: Array) -> Bins:
        """Returns bins that suit these draws and more like them, without following a heavy tail."""
        ordered = np.sort(draws[np.abs(draws) < _LARGEST])
        if not len(ordered):
            return Bins(np.linspace(0, 1, _COARSE_BARS + 1))
        least, greatest = ordered[[0, -1]].tolist()
        step = lattice_step(ordered)
        if step and greatest - least <= _MOST_VALUES * step:
            return _on_lattice(least, greatest, step)
        low, high = _bulk(ordered)
        if step and step > _RESOLUTION * max(abs(low), abs(high)):
            is_capped = high == greatest == ordered[-min(_PILED, len(ordered))]
            return _on_lattice(least + step * math.floor((low - least) / step), high, step, is_capped)
        has_few_values = len(np.unique(ordered)) <= min(_MOST_VALUES, len(ordered) / _TIED)
        return Bins(_round_edges(low, high), has_few_values)

    @staticmethod
    def between(edges: Array) -> Bins:
        """Returns bins with these edges, which are discrete if each holds one whole number."""
        is_unit = edges[0] % 1 == 0.5 and edges[-1] - edges[0] == len(edges) - 1
        return Bins(edges, bool(is_unit) and len(edges) <= _MOST_VALUES + 1)

    def split_for(self, total: float) -> Counts:
        """Returns which edges to show for so many draws."""
        count = len(self.edges) - 1
        wanted = _BARS_PER_CUBE_ROOT * total ** (1 / 3)
        splits = [1] if self.is_discrete else [k for k in _SPLITS if k == 1 or count / k >= _LEAST_BARS]
        joined = min((k for k in splits if count / k <= wanted), default=splits[0])
        return np.append(np.arange(0, count, joined), count)


def _bulk(ordered: Array) -> Range:
    shares = np.array([0.025, 0.1, 0.9, 0.975])
    far_low, low, high, far_high = ordered[(shares * len(ordered)).astype(int)].tolist()
    reach = min(_REACH_OF_95 * (far_high - far_low), _REACH_OF_80 * (high - low) or math.inf) or math.inf
    return max(float(ordered[0]), far_low - reach), min(float(ordered[-1]), far_high + reach)


def lattice_step(ordered: Array) -> float | None:
    """Returns the step between the values of sorted draws, if they lie on a lattice as counts and their means do."""
    if not len(ordered := ordered[np.abs(ordered) < _LARGEST]):
        return None
    values = ordered[np.append(True, np.diff(ordered) > _SAME * (ordered[-1] - ordered[0]))]
    is_tied = len(ordered) >= _TIED * len(values)
    if (ordered == np.round(ordered)).all() and np.abs(values).max() < 1 / _RESOLUTION:
        return float(np.gcd.reduce(np.diff(values).astype(np.int64))) if is_tied and len(values) > 2 else 1.0
    if not is_tied or len(values) < 2:
        return None
    gaps = np.diff(values)
    steps = gaps / gaps.min()
    return float(gaps.min()) if np.abs(steps - np.round(steps)).max() < _OFF_LATTICE else None


def _on_lattice(first: float, last: float, step: float, is_capped: bool = False) -> Bins:
    """Returns bins whose edges lie between the values, since any others would make a comb. None passes a cap."""
    count = round((last - first) / step) + 1
    if count <= _MOST_VALUES + 1:
        spare = 1 + count // _COARSE_BARS  # for values that only later draws will reach
        before = min(spare, math.floor(first / step)) if first >= 0 else spare  # counts stop at zero
        return Bins(first + step * (np.arange(-before, count + spare + 1) - 0.5), is_discrete=True)
    if is_capped:
        bars = _SPLITS[0] * min(_COARSE_BARS, count // _SPLITS[0])
        return Bins(first + step * (np.linspace(0, count, bars + 1).round() - 0.5))
    width = math.ceil(count / (_COARSE_BARS * _SPLITS[0]))
    bars = _SPLITS[0] * math.ceil(count / width / _SPLITS[0])
    return Bins(first + step * (width * np.arange(bars + 1) - 0.5))


def _round_edges(low: float, high: float) -> Array:
    """Returns edges on round numbers, so that no bar straddles the end of a support such as [0, 1]."""
    width = max(high - low or abs(high), _RESOLUTION * abs(high), _LEAST_WIDTH) / _COARSE_BARS
    power = 10.0 ** math.floor(math.log10(width))
    step = next(each * power for each in _ROUND_STEPS if each * power >= width)
    first, last = math.floor(low / step), math.floor(high / step) + 1
    if high == low:
        first, last = first - _COARSE_BARS // 4, last + _COARSE_BARS // 4
    return step * (first + np.arange((last - first) * _SPLITS[0] + 1) / _SPLITS[0])


def levels_of(ordered: Array) -> Array:
    """Returns the values at which to follow the cumulative curve: all of them, or a selection dense in the tails."""
    if len(values := np.unique(ordered)) > 2 * _LEVELS:
        shares = np.append(expit(_LEVEL_LOGITS), np.arange(_LEVELS) / _LEVELS)
        values = np.unique(ordered[(shares * len(ordered)).astype(int)])
    return values[np.isfinite(values)]


@dataclass(frozen=True, eq=False)
class EmpiricalDistribution:
    total: int
    bins: Bins
    below: Counts  # draws below each edge
    levels: Array
    through: Counts  # draws at or below each level

    @staticmethod
    def of(draws: Array, bins: Bins) -> EmpiricalDistribution:
        ordered = np.sort(draws)
        levels = levels_of(ordered)
        return EmpiricalDistribution(
            len(draws), bins, ordered.searchsorted(bins.edges), levels, ordered.searchsorted(levels, "right")
        )

    @property
    def beyond(self) -> int:
        """Returns how many draws lie outside the bins."""
        return int(self.total - self.below[-1] + self.below[0])

    def bars(self) -> tuple[Array, Array]:
        """Returns the edges and heights of the bars: probabilities for discrete bins, and otherwise densities."""
        shown = self.bins.split_for(self.total)
        edges, shares = self.bins.edges[shown], np.diff(self.below[shown]) / max(self.total, 1)
        return edges, shares if self.bins.is_discrete else shares / np.diff(edges)
