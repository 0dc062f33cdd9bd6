"""What a mark says at one of its points, in words for the pointer."""

import math
from dataclasses import dataclass

import numpy as np

from mcgui.base.numbers import capital, short
from mcgui.plots.marks import Axis, Band, Bars, Interval, Line, Plot, Points, Role, Rule
from mcgui.statistics.estimate import Estimate

_DIGITS = 4


@dataclass(frozen=True)
class Reading:
    name: str
    role: Role
    lines: tuple[str, ...]
    point: tuple[float, float] | None = None  # the datum that it speaks of


def _number(value: float) -> str:
    return f"{value:,.0f}" if float(value).is_integer() and abs(value) < 1e12 else short(value, _DIGITS)


def _along(axis: Axis, text: str) -> tuple[str, ...]:
    return () if axis.hidden else (f"{axis.label}: {text}" if axis.label else text,)


def of_point(plot: Plot, mark: Line | Points, row: int) -> Reading:
    """Returns a series' value at one point, with its interval there or the reason that it has none."""
    x, y = float(mark.x[row]), float(mark.y[row])
    text, remark = _number(y), list[str]()
    bands = [band for band in plot.marks if isinstance(band, Interval) and band.series == mark.label]
    # A hatch reaches one row into the stated part, so the solid band answers first.
    for band in sorted(bands, key=lambda band: band.hatched):
        here = np.flatnonzero(band.x == x)
        if band.hatched and (reason := band.reason(x) if band.reason else ""):
            remark = [f"The interval is withheld. {reason}"]
        elif len(here) and math.isfinite(low := float(band.low[here[0]])):
            stated = Estimate("", "", y, se=0.0, low=low, high=float(band.high[here[0]]))
            text, remark = (
                (text, ["The interval is withheld."]) if band.hatched else (f"{stated.text}, 95% interval", [])
            )
            break
    lines = (*_along(plot.y, text), *_along(plot.x, _number(x)), *remark)
    return Reading(capital(mark.label), mark.role, lines, (x, y))


def of_rule(rule: Rule) -> Reading:
    return Reading(rule.label, rule.role, (short(rule.value, _DIGITS + 2),))


def of_bar(plot: Plot, bars: Bars, index: int) -> Reading:
    left, right = bars.edges[index : index + 2].tolist()
    middle, height = (left + right) / 2, float(bars.heights[index])
    is_one_value = right - left <= 1 and middle.is_integer() and plot.y.is_mass
    span = _number(middle) if is_one_value else f"{_number(left)} to {_number(right)}"
    return Reading(bars.label, bars.role, (*_along(plot.y, _number(height)), *_along(plot.x, span)), (middle, height))


def of_band(plot: Plot, band: Band, row: int) -> Reading:
    """Returns what an estimate says at this row of its interval, or the extent of any other band."""
    if isinstance(band, Interval):
        for mark in plot.marks:
            if isinstance(mark, Line | Points) and mark.label == band.series and len(mark.x) == len(band.x):
                return of_point(plot, mark, row)
    if len(band.x) == 2 and band.high[0] == band.high[1]:  # it shades a stretch of x
        return Reading(band.label, band.role, _along(plot.x, " to ".join(map(_number, band.x))))
    span = f"{_number(band.low[row])} to {_number(band.high[row])}"
    return Reading(band.label, band.role, (*_along(plot.y, span), *_along(plot.x, _number(band.x[row]))))
