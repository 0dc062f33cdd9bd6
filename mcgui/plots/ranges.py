"""Ranges for axes that stay calm while data stream in, whatever the data hold."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from mcgui.base.arrays import Array, Range
from mcgui.base.blocks import FIRST_BLOCK
from mcgui.statistics.estimate import RunningEstimate

_TINY, _HUGE = 1e-305, 1e305  # leave room to pad a range without underflow or overflow
_RESOLUTION = 1e-14  # values closer than this share of their size differ only by rounding
_LEAST_STEPS = 6  # in a calm range, so that rounding outward wastes little of it
_USUAL_QUANTILE = 0.98  # a curve's usual top, which a narrow pole does not move
_POLE_RATIO, _POLE_SHOWN = 4, 2.5  # a peak over the first multiple of that is a pole, and is cut at the second
_TOP_STEP = 1.2  # a histogram's axis grows by this factor, so that it seldom moves
_WILD_DRAWS = 40  # the start of a run, which would stretch the range
_BOUND_HISTORY = 30  # early bounds are wide, so only those from 1/30 of the run onward count


def padded(*columns: ArrayLike, margin: float = 0.06) -> Range:
    """Returns a range around the finite values, never empty."""
    values = np.concatenate([np.empty(0), *map(np.ravel, columns)])
    values = np.clip(values[np.isfinite(values)], -_HUGE, _HUGE)
    if not len(values):
        return 0.0, 1.0
    low, high = float(values.min()), float(values.max())
    if high - low <= max(_RESOLUTION * abs(high), _TINY):
        return low - (abs(low) * 0.1 or 1.0), high + (abs(high) * 0.1 or 1.0)
    return low - margin * (high - low), high + margin * (high - low)


def calm(span: Range) -> Range:
    """Rounds a range outward, so that it moves in rare steps while data stream in."""
    step = 2.0 ** math.floor(math.log2((span[1] - span[0]) / _LEAST_STEPS))
    return math.floor(span[0] / step) * step, math.ceil(span[1] / step) * step


def from_zero(top: float) -> Range:
    return 0.0, 1.12 * min(top, _HUGE) if top > _TINY else 1.0


def top_above(heights: Array, usual: float) -> float:
    """Returns the usual height of a histogram's axis, raised in steps until no bar is cut."""
    tallest = min(float(heights.max()), _HUGE)
    if not _TINY < usual < _HUGE:
        return tallest
    return usual * _TOP_STEP ** math.ceil(math.log(max(tallest / usual, 1), _TOP_STEP))


def decades(*columns: ArrayLike) -> Range:
    """Returns whole decades around the positive values."""
    values = np.concatenate([np.empty(0), *map(np.ravel, columns)])
    values = values[(values > _TINY) & (values < _HUGE)]
    if not len(values):
        return 0.1, 1.0
    low, high = math.floor(math.log10(values.min())), math.ceil(math.log10(values.max()))
    return 10.0**low, 10.0 ** max(high, low + 1)


def robust_top(y: Array) -> float:
    """Returns the height to show of a curve that may have a pole."""
    finite = y[np.isfinite(y)]
    if not len(finite):
        return 1.0
    usual, top = float(np.quantile(finite, _USUAL_QUANTILE)), float(finite.max())
    return top if top <= _POLE_RATIO * usual or usual <= 0 else _POLE_SHOWN * usual


def settled_range(running_estimates: Iterable[RunningEstimate], at: int) -> Range:
    """Returns a range for running estimates that ignores their wild start, and looks ahead so as to stay put."""
    values: list[ArrayLike] = []
    intervals, bounds = [], []
    for running in running_estimates:
        rows = running.rows(max(at, FIRST_BLOCK))
        late = slice(min(running.rows(_WILD_DRAWS), rows // 2), rows)
        values += [running.value[late], [running.exact.value] if running.exact else []]
        ends, stated = np.array([running.low[late], running.high[late]]), running.stated[late]
        intervals.append(ends[:, running.stated_with_se[late]])
        bounds.append(ends[:, stated & (running.at[late] * _BOUND_HISTORY > running.at[rows - 1 : rows])])
    # The binomial bound of a rare event would dwarf the interval of a method that found it.
    return calm(padded(*values, *(intervals if any(each.size for each in intervals) else bounds)))
