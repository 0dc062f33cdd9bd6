"""The latest draws in words: their values, where they landed, and how the means moved."""

from collections.abc import Sequence

import numpy as np

from mcgui.base.numbers import magnitude, short, to_place, told_apart
from mcgui.experiments.distributions.source import Drawn
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.summary.summary import Summary

_ROOM = 100  # characters, which fit beside the page buttons


def _landing(summary: Summary, at: int, is_alone: bool) -> str:
    """Returns the draw with the bar that it joined. Beside others, there is room only to say that it joined none."""
    draw, edges = float(summary.latest[summary.row(at)]), summary.distribution(at).bars()[0]
    if not edges[0] <= draw < edges[-1]:
        return f"{short(draw, 3)}, beyond the axis"
    if summary.bins.is_discrete:
        return f"{short(draw, 15)}"
    bar = int(edges.searchsorted(draw, "right"))
    place = magnitude(edges[bar] - edges[bar - 1]) - 2  # three digits of the bar's width
    value, low, high = (to_place(float(each), place) for each in (draw, edges[bar - 1], edges[bar]))
    return value + f", in the bar from {low} to {high}" * is_alone


def narrate(parts: Sequence[Drawn], means: Sequence[RunningEstimate], at: int) -> str:
    """Returns the line for as many distributions as fit, choosing those whose means moved most."""
    row = parts[0].summary.row(at)
    since = int(means[0].at[row - 1]) if row else 0
    moves = [mean.value[[max(row - 1, 0), row]] for mean in means]
    draws = f"Draw {at:,}" if since == at - 1 else f"Draws {since + 1:,} to {at:,}"
    told: dict[int, str] = {}
    for index in np.argsort([-abs(after - before) for before, after in moves], kind="stable").tolist():
        before, after = told_apart(*moves[index])
        moved = f"mean {before} → {after}" if before != after else f"mean {after}"
        if since == at - 1:
            moved = f"gives {_landing(parts[index].summary, at, len(parts) == 1)} ({moved})"
        words = f"{means[index].case} {moved}"
        if told and len("; ".join([draws, *told.values(), words])) > _ROOM:
            break
        told[index] = words
    return f"{draws}: {'; '.join(told[index] for index in sorted(told))}."
