"""Which part of a plot differs from its last frame. A running estimate only grows at its right end."""

import math

import numpy as np

from mcgui.base.arrays import Range
from mcgui.plots.marks import Band, Line, Mark, Points

EVERYWHERE = (-math.inf, math.inf)
_LOOSE = 3  # points at the end of a series that may still change, as a band's hatching does


def _changed(old: Mark, new: Mark) -> Range | None:
    if not (isinstance(old, Line | Points | Band) and type(new) is type(old)):
        return EVERYWHERE
    start = max(0, min(len(old.x), len(new.x)) - _LOOSE)
    for before, after in zip(vars(old).values(), vars(new).values(), strict=True):
        if before is after:
            continue
        if isinstance(before, np.ndarray):
            differs = before[:start].tobytes() != after[:start].tobytes()  # as bytes, so that NaN equals NaN
        else:
            differs = before != after and not callable(after)  # what answers the mouse is not painted
        if differs:
            return EVERYWHERE
    first = max(0, start - 1)
    if isinstance(old, Band) and isinstance(new, Band) and np.isnan(np.append(old.low[first:], new.low[first:])).all():
        return None
    tail = [x for x in old.x[first:].tolist() + new.x[first:].tolist() if not math.isnan(x)]
    return (min(tail), max(tail)) if tail else None


def damage(old: tuple[Mark, ...], new: tuple[Mark, ...]) -> Range | None:
    """Returns the range of x in which anything changed."""
    if len(old) != len(new):
        return EVERYWHERE
    spans: list[Range] = []
    for before, after in zip(old, new, strict=True):
        if before != after and (span := _changed(before, after)):
            if span is EVERYWHERE:
                return span
            spans.append(span)
    return (min(low for low, _ in spans), max(high for _, high in spans)) if spans else None
