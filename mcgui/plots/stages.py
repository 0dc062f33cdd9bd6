"""Plays one step of an algorithm as a short animation, from the `stage` of its marks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mcgui.base.arrays import Array
from mcgui.plots.marks import Axis, Line, Mark, Plot, Points, Remark


def part_way(plots: Sequence[Plot], phase: float) -> Sequence[Plot]:
    """Returns the plots at a phase of their step, from 0 to 1. The stages in use have equal turns, across all plots."""
    if phase >= 1 or not (stages := sorted({mark.stage for plot in plots for mark in plot.marks if mark.stage})):
        return plots
    shares = {0: 1.0} | {stage: phase * len(stages) - turn for turn, stage in enumerate(stages)}
    return [
        replace(plot, marks=tuple(_partly(mark, shares[mark.stage], plot) for mark in plot.marks)) for plot in plots
    ]


def _partly(mark: Mark, share: float, plot: Plot) -> Mark:
    """Returns a mark at this share of its turn. One that still waits is blank, so the legend holds still."""
    if isinstance(mark, Line) and 0 < share < 1 and len(mark.x) > 1:
        return replace(mark, x=_start_of(mark.x, share, plot.x), y=_start_of(mark.y, share, plot.y))
    if share > 0:
        return mark
    if isinstance(mark, Line | Points):
        return replace(mark, x=np.full(len(mark.x), np.nan))
    return replace(mark, text="") if isinstance(mark, Remark) else replace(mark, opacity=0.0)


def _start_of(values: Array, share: float, axis: Axis) -> Array:
    """Returns the first share of a line's points, ending on the segment that is being drawn."""
    whole, part = divmod(share * (len(values) - 1), 1)
    start, end = values[int(whole) : int(whole) + 2]
    with np.errstate(all="ignore"):
        tip = start * (end / start) ** part if axis.log and start > 0 else start + part * (end - start)
    return np.append(values[: int(whole) + 1], tip)
