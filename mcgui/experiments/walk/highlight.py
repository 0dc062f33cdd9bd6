"""The highlighted walker: its fading path, the click that chooses it, a view that follows it, and its move in words."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from mcgui.base.arrays import Array, Range
from mcgui.base.numbers import short_or_whole
from mcgui.plots.marks import Changes, Line, Mark, Points
from mcgui.plots.ranges import calm, padded
from mcgui.plots.roles import HIGHLIGHT
from mcgui.study.model import Page

WALK_PAGE, FOLLOW_PAGE = Page(key="Walk", label="Walk"), Page(key="Follow", label="Follow one walker")

CHOICE_STAGE, _MOVE_STAGE, _ARRIVAL_STAGE = 1, 2, 3
HEAD_ROOM = 1.015  # times the last step, so that an axis of time does not cut the path's head
OPENING_STEPS = 30  # are shown close up, since one step is a pixel or two on the axes of a whole run

_AGES = (0, 0.4, 0.65, 0.82, 0.93, 1)  # the shares of the path at which it grows stronger
_OPACITIES = {True: (0.4, 0.5, 0.65, 0.8, 1.0), False: (0.5, 0.62, 0.75, 0.88, 1.0)}  # in the plane, or against time
_REACH = 10.0  # pixels within which a click chooses a walker
_CLOSE_POINTS = 120  # of the path, in a view that follows it


def until(path: Array, at: int) -> Array:
    """Returns the rows of a path up to a step, which is their first column."""
    return path[: path[:, 0].searchsorted(at, side="right")]


def is_opening(at: int, steps: int) -> bool:
    """Returns whether the axes show only the first steps. A short run has no need of that."""
    return at <= OPENING_STEPS < steps / 2


def trail(x: Array, y: Array, in_plane: bool, plays_step: bool) -> list[Mark]:
    """Returns a path that fades with age, most of all in the plane, and its head, with or without a step to it."""
    cuts = [math.floor(age * max(len(x) - 1 - plays_step, 0)) for age in _AGES]
    marks: list[Mark] = []
    for (start, stop), opacity in zip(pairwise(cuts), _OPACITIES[in_plane], strict=True):
        part, is_newest = slice(start, stop + 1), opacity == 1
        width = 1.0 if in_plane and not is_newest else 1.4
        marks.append(Line(x[part], y[part], width, role=HIGHLIGHT, opacity=opacity, label="One path", legend=is_newest))
    if plays_step:
        marks.append(Points(x[-2:-1], y[-2:-1], 5.0, "dot", role=HIGHLIGHT, label="Latest step", legend=False))
        marks.append(Line(x[-2:], y[-2:], 2.4, role=HIGHLIGHT, label="Latest step", legend=False, stage=_MOVE_STAGE))
    arrival = _ARRIVAL_STAGE if plays_step else 0
    return [
        *marks,
        Points(x[-1:], y[-1:], 12.0, "dot", legend=False, stage=arrival),
        Points(x[-1:], y[-1:], 9.0, "dot", role=HIGHLIGHT, label="Head", legend=False, stage=arrival),
    ]


def choosing(x: Array, y: Array, highlighted: int) -> Callable[[float, float, float, float], Changes]:
    """Returns the click that highlights the nearest walker. `y` has an element, or a row of places, for each."""

    def click(at_x: float, at_y: float, pixel_x: float, pixel_y: float) -> Changes:
        with np.errstate(all="ignore"):
            distances = np.hypot((x - at_x) / pixel_x, (y - at_y) / pixel_y).reshape(len(y), -1)
        nearest = np.where(np.isnan(distances), math.inf, distances).min(axis=1)
        walker = int(nearest.argmin())
        return {"highlight": walker + 1} if nearest[walker] < _REACH and walker != highlighted else {}

    return click


def close_up(steps: Array, path: Sequence[Array]) -> tuple[Range, Range]:
    """Returns the ranges that follow the latest part of a path: of its two coordinates, or of time and its one."""
    recent = [column[-_CLOSE_POINTS:] for column in path]
    if len(path) == 1:
        width = _CLOSE_POINTS * max(1.0, float(np.diff(steps[-_CLOSE_POINTS:]).max(initial=1)))
        end = max(float(steps[-1]) + 0.15 * width, width)
        return (end - width, end), calm(padded(recent[0], margin=0.3))
    # The size changes by doubling, and the centre is an average, so that the view glides and does not shake.
    centres = [float(column[-_CLOSE_POINTS // 3 :].mean()) for column in recent]
    furthest = max(float(np.abs(column - centre).max()) for column, centre in zip(recent, centres, strict=True))
    reach = 2.2 * 2.0 ** (math.ceil(math.log2(furthest)) - 1) if 0 < furthest < math.inf else 1.0
    across, up = (padded(centre - reach, centre + reach, margin=0) for centre in centres)
    return across, up


def moves_between(before: Sequence[float], after: Sequence[float]) -> str:
    start, end = (
        f"({', '.join(map(short_or_whole, each))})" if len(each) > 1 else short_or_whole(each[0])
        for each in (before, after)
    )
    return f"moves from {start} to {end}"
