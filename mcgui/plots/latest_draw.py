"""The marks and the words that show one draw, and what it did to an estimate."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from mcgui.base.numbers import short, told_apart
from mcgui.plots.marks import Axis, Line, Mark, Plot, Points, Remark
from mcgui.plots.ranges import calm, padded
from mcgui.plots.roles import HIGHLIGHT
from mcgui.statistics.estimate import RunningEstimate

LATEST = "Latest"
DIGITS = 3  # enough to check a step by hand
PLACED, MEASURED, JUDGED, AVERAGED = 1, 2, 3, 4  # the stages of a draw


def numbered(unit: str, number: int, added: int) -> str:
    """Returns the name of a draw, which says so if it is only the last of several that the step added."""
    return f"{unit} {number:,}" + (f" (last of {added:,} new)" if added > 1 else "")


def movement(subject: str, running: RunningEstimate, before: int, at: int) -> str:
    """Returns a sentence on how an estimate moved between two places on the timeline."""
    old, new = running.estimate(before).value, running.estimate(at).value
    if new is None:
        return f"{subject} has no value yet."
    if old is None:
        return f"{subject} starts at {short(new, DIGITS)}."
    start, end = told_apart(old, new)
    return f"{subject} stays at {end}." if start == end else f"{subject} goes {start} → {end}."


def spot(x: ArrayLike, y: ArrayLike, stage: int, size: float = 9.0) -> Points:
    return Points(np.atleast_1d(x), np.atleast_1d(y), size, "dot", role=HIGHLIGHT, stage=stage)


def rise(x: float, height: float, base: float = 0.0, label: str = LATEST) -> list[Mark]:
    """Returns a draw on the axis, and then an arrow from there to a height."""
    arrow = Line(np.full(2, x), np.array([base, height]), 1.8, arrow=True, label=label, role=HIGHLIGHT, stage=MEASURED)
    return [spot(x, base, PLACED, 6.0), arrow]


def off_plot(x: float, axis: Axis) -> Remark:
    """Returns a remark that says where a draw is, if the axis leaves it out."""
    low, high = axis.range
    side = "left" if x < low else "right"
    return Remark("" if low <= x <= high else f"{short(x, DIGITS)} is off to the {side}", stage=PLACED)


def with_tip(plot: Plot, running: RunningEstimate, at: int) -> Plot:
    """Returns a running plot with a spot where the latest draw left the estimate, which is kept in view."""
    last = slice(max(running.rows(at) - 1, 0), running.rows(at))
    value, y = running.value[last], plot.y
    if ((value < y.range[0]) | (value > y.range[1])).any():
        y = replace(y, range=calm(padded(y.range, value)))
    return replace(plot, y=y, marks=(*plot.marks, spot(running.at[last].astype(float), value, AVERAGED, 7.0)))
