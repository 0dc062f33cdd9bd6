"""Rules that keep every plot readable, whichever experiment made it. They come before a user's zoom."""

import math
from dataclasses import replace

import numpy as np

from mcgui.base.arrays import Array
from mcgui.plots.marks import Axis, Bars, Interval, Plot
from mcgui.plots.ranges import top_above

_HEADROOM = 1.02  # above the tallest bar, so that its top is seen to be one
_MOST_COVERED = 0.3  # of a plot, by bands at full strength; a usual funnel covers about 0.15
_HATCH_COVER = 0.5  # a hatch weighs on the eye about this much, beside a solid band
_FADE_STEP, _MOST_FADES = 0.75, 4  # bands fade in a few steps, since each makes the whole plot paint again
_PROBES = (np.arange(16) + 0.5) / 16  # where along the axis the bands are measured


def legible(plot: Plot) -> Plot:
    """Returns the plot with no bar cut or hidden, and with no band flooding it."""
    if bars := [mark for mark in plot.marks if isinstance(mark, Bars)]:
        plot = _outlined(_with_room_for(plot, bars), bars)
    if bands := [mark for mark in plot.marks if isinstance(mark, Interval)]:
        plot = _faded(plot, bands)
    return plot


def _with_room_for(plot: Plot, bars: list[Bars]) -> Plot:
    (left, right), (bottom, top) = plot.x.range, plot.y.range
    heights = np.concatenate([each.heights[(each.edges[1:] > left) & (each.edges[:-1] < right)] for each in bars])
    heights = _HEADROOM * heights[np.isfinite(heights)]
    if not (heights > top).any():
        return plot
    return replace(plot, y=replace(plot.y, range=(bottom, top_above(heights, top))))


def _outlined(plot: Plot, bars: list[Bars]) -> Plot:
    """Returns the plot with outlines for the histograms of compared series, whose fills would mix to a third colour."""
    compared = [each for each in bars if isinstance(each.role, int) and each.role >= 0 and not each.is_shading]
    if len({each.role for each in compared}) < 2:
        return plot
    marks = [
        replace(mark, outline=True, opacity=1.0) if isinstance(mark, Bars) and mark in compared else mark
        for mark in plot.marks
    ]
    return replace(plot, marks=tuple(marks))


def _covered(band: Interval, places: Array, y: Axis) -> float:
    """Returns roughly the share of the plot that a band covers."""
    bottom, top = y.range
    widths = np.minimum(band.high, top) - np.maximum(band.low, bottom)
    share = float(np.fmax(np.interp(places, band.x, widths, 0, 0), 0).sum()) / len(places) / (top - bottom)
    return _HATCH_COVER * share if band.hatched else share


def _faded(plot: Plot, bands: list[Interval]) -> Plot:
    if plot.y.log or not plot.y.range[0] < plot.y.range[1]:
        return plot
    with np.errstate(all="ignore"):
        left, right = plot.x.range
        places = left * (right / left) ** _PROBES if plot.x.log else left + (right - left) * _PROBES
        covered = sum(_covered(band, places, plot.y) for band in bands)
    if not _MOST_COVERED < covered < math.inf:
        return plot
    fade = _FADE_STEP ** min(_MOST_FADES, math.ceil(math.log(_MOST_COVERED / covered, _FADE_STEP)))
    marks = [replace(mark, opacity=fade * mark.opacity) if mark in bands else mark for mark in plot.marks]
    return replace(plot, marks=tuple(marks))
