"""The main plot: one highlighted chain among the cloud."""

import math
from bisect import bisect_right
from dataclasses import replace

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.numbers import short
from mcgui.experiments.chains.state import MOST_IN_CLOUD
from mcgui.experiments.chains.views.moves import VERDICT_STAGE, move_marks, without_stays
from mcgui.experiments.chains.views.playhead import BEST, Playhead
from mcgui.experiments.chains.views.stage import Stage
from mcgui.plots.marks import Bars, Counted, Line, Mark, Plot, Points, Remark
from mcgui.plots.roles import HIGHLIGHT, REJECTED

_TRAIL = {True: (1, 2, 4), False: (3, 7, 12)}  # moves at which it fades: on a curve, or in the plane
_OPACITIES = (0.9, 0.5, 0.22)
_REFUSALS, _LONGEST_TRAIL = 24, 64  # iterations
_BARS, _ENOUGH_DRAWS = (12, 24, 48), (300, 3000)  # there are more bars after each of these
_DISCRETE_FILL = 0.7  # of the step between values, over which their chains are scattered
# Each chain keeps its own offsets, so that chains at one value stand apart and do not shake.
_OFFSETS = np.arange(MOST_IN_CLOUD) * np.array([[0.7548776662], [0.5698402910]]) % 1 - 0.5


def _histogram(now: Playhead, stage: Stage) -> list[Mark]:
    """Returns the draws since warm-up, on the scale of the curve."""
    assert stage.curve
    draws, (low, high) = now.cloud_since(now.problem.warmup)[0], stage.x.range
    count = _BARS[-1 if stage.x.whole else bisect_right(_ENOUGH_DRAWS, len(draws))]
    width = (high - low) / count
    if stage.x.whole:
        low, width = round(low) - 0.5, max(1, round(width))
        count = math.ceil((high - low) / width)
    counts, edges = np.histogram(draws[np.isfinite(draws)], count, (low, low + count * width))
    shares = counts / max(len(draws), 1)
    counted = None if stage.x.whole else Counted(edges, shares)
    return [Bars(edges, shares / width, counted=counted, role=now.role, opacity=0.22, label="Draws")]


def _others(now: Playhead, stage: Stage) -> list[Mark]:
    """Returns the other chains. Under a curve, each keeps its own share of the height."""
    values = now.run.cloud[now.row][:, 1:]
    if not values.size:
        return []
    (x, y), offsets = stage.places(values), _OFFSETS[:, 1 : 1 + values.shape[1]]
    x = x + _DISCRETE_FILL * offsets[0] * stage.x.whole
    y = y + _DISCRETE_FILL * offsets[1] * stage.y.whole
    if stage.curve and not now.problem.is_annealing:
        y = y * (offsets[1] + 0.5)
    return [Points(x, y, 4.5, "dot", role=now.role, opacity=0.8, label="All chains")]


def _cornered(now: Playhead, x: Array, y: Array) -> tuple[Array, Array]:
    """Returns a path, newest first, with the corners of a sampler that moves along one axis at a time."""
    if now.move.log_ratio is not None or len(now.problem.plotted) < 2:
        return x, y
    across, up = (np.diff(now.move.path[list(now.problem.plotted)]) != 0).argmax(axis=1)
    if across == up:
        return x, y
    return (x.repeat(2)[:-1], y.repeat(2)[1:]) if across < up else (x.repeat(2)[1:], y.repeat(2)[:-1])


def _trail(now: Playhead, stage: Stage) -> list[Mark]:
    run, ages = now.run, _TRAIL[stage.curve is not None]
    first = max(0, now.row - _LONGEST_TRAIL)
    # The latest move is left to its own marks, unless it was only the last of several.
    path: Array = run.cloud[first : now.row + (run.moves_per_iteration > 1 and now.at > now.problem.warmup), :, 0].T
    x, y = without_stays(*stage.places((path if first else np.hstack([run.starts[:, :1], path]))[:, ::-1]))
    marks: list[Mark] = []
    for newer, older, opacity in zip((0, *ages), ages, _OPACITIES, strict=False):
        part = x[newer : older + 1], y[newer : older + 1]
        way = _cornered(now, *part)
        marks.append(Line(*way, 1.3, is_trail=True, role=HIGHLIGHT, opacity=opacity, label="Trail", legend=False))
        marks.append(Points(*part, 4.5, "dot", role=HIGHLIGHT, opacity=opacity, label="Trail", legend=False))
    if now.move.log_ratio is not None:
        x, y = stage.places(run.refused[max(0, now.row + 1 - _REFUSALS) : now.row + 1].T)
        earlier = Points(*stage.in_view(x[:-1], y[:-1]), 7.0, "cross", role=REJECTED, opacity=0.8, label="Rejected")
        x, y = stage.in_view(x[-1:], y[-1:])
        marks += [earlier, replace(earlier, x=x, y=y, legend=False, stage=VERDICT_STAGE)]
    return marks


def _best(now: Playhead, stage: Stage) -> list[Mark]:
    height, values = now.run.best[now.row, :1], now.run.best[now.row, 1:, None]
    x, y = stage.places(values[list(now.problem.plotted)])
    return [Points(x, height if stage.curve else y, 16.0, "ring", role=BEST, label="Best so far")]


def _remark(now: Playhead, stage: Stage) -> str:
    """Returns what the plot cannot show, or else what its shading is."""
    for name, values in (("chain", now.run.cloud[now.row, :, :1]), ("proposal", now.run.refused[now.row, :, None])):
        is_beyond = [
            (row < axis.range[0]) | (row > axis.range[1]) for row, axis in zip(values, (stage.x, stage.y), strict=False)
        ]
        if np.any(is_beyond):
            return f"the {name} is off the plot"
    if now.problem.is_annealing:
        return f"temperature {short(now.move.temperature or 0.0, 2)}"
    return "" if stage.is_exact or not stage.marks else "shaded where the draws are dense"


def _title(now: Playhead, stage: Stage) -> str:
    if len(now.problem.samplers) > 1:
        return now.label
    if now.problem.is_one_of_many or not stage.is_exact:
        return "The chains" if now.problem.chains > 1 else "The chain"
    return "On the posterior" if now.problem.is_model else "On the target"


def cloud_plot(key: str, now: Playhead, stage: Stage) -> Plot:
    marks = list(stage.marks)
    marks += _histogram(now, stage) if stage.curve and not now.problem.is_annealing else []
    marks += [*_others(now, stage), *_trail(now, stage), *move_marks(now, stage)]
    marks += _best(now, stage) if now.problem.is_annealing else []
    head = stage.places(now.run.cloud[now.row, :, :1])
    marks += [Points(*head, 10.0, "dot", role=HIGHLIGHT, label="One chain", stage=VERDICT_STAGE)]
    marks.append(Remark(_remark(now, stage)))
    return Plot(key, _title(now, stage), stage.x, stage.y, tuple(marks), click=stage.click)
