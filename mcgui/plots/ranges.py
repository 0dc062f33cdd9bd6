"""Ranges for axes that stay calm while data stream in, whatever the data hold."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from mcgui.base.arrays import Array, Range
from mcgui.base.blocks import FIRST_BLOCK
from mcgui.statistics.estimate import RunningEstimate


def padded(*columns: Any, margin: float = 0.06) -> Range:
    """A range around the finite values, never empty."""
    values = np.concatenate([np.empty(0), *map(np.ravel, columns)])
    values = np.clip(values[np.isfinite(values)], -1e305, 1e305)
    if not len(values):
        return 0.0, 1.0
    low, high = float(values.min()), float(values.max())
    if high - low <= max(1e-14 * abs(high), 1e-305):
        return low - (abs(low) * 0.1 or 1.0), high + (abs(high) * 0.1 or 1.0)
    return low - margin * (high - low), high + margin * (high - low)


def calm(span: Range) -> Range:
    """Rounds a range outward, so that it moves in rare steps while data stream in."""
    step = 2.0 ** math.floor(math.log2((span[1] - span[0]) / 6))
    return math.floor(span[0] / step) * step, math.ceil(span[1] / step) * step


def from_zero(top: float) -> Range:
    return 0.0, 1.12 * min(top, 1e305) if top > 1e-305 else 1.0


def decades(*columns: Any) -> Range:
    """Whole decades around the positive values."""
    values = np.concatenate([np.empty(0), *map(np.ravel, columns)])
    values = values[(values > 1e-305) & (values < 1e305)]
    if not len(values):
        return 0.1, 1.0
    low, high = math.floor(math.log10(values.min())), math.ceil(math.log10(values.max()))
    return 10.0**low, 10.0 ** max(high, low + 1)


def robust_top(y: Array) -> float:
    """The height to show of a curve that may have a pole."""
    finite = y[np.isfinite(y)]
    if not len(finite):
        return 1.0
    usual, top = float(np.quantile(finite, 0.98)), float(finite.max())
    return top if top <= 4 * usual or usual <= 0 else 2.5 * usual


def settled_range(running_estimates: Iterable[RunningEstimate], at: int) -> Range:
    """A range for running estimates that ignores their wild start, and looks a little ahead so as to stay put."""
    values, intervals, bounds = [], [], []
    for running in running_estimates:
        rows = running.rows(max(at, FIRST_BLOCK))
        late = slice(min(running.rows(40), rows // 2), rows)
        values += [running.value[late], [running.exact.value] if running.exact else []]
        ends, stated = np.array([running.low[late], running.high[late]]), running.stated[late]
        intervals.append(ends[:, running.stated_with_se[late]])
        bounds.append(ends[:, stated & (running.at[late] * 30 > running.at[rows - 1 : rows])])
    # The binomial bound of a rare event would dwarf the interval of a method that found it.
    return calm(padded(*values, *(intervals if any(each.size for each in intervals) else bounds)))
