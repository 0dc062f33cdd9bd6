"""The highlighted chain's latest move, drawn as its algorithm made it."""

import math

import numpy as np

from mcgui.base.arrays import Array
from mcgui.experiments.chains.samplers.hastings import log_proposal
from mcgui.experiments.chains.state import Move, Slice
from mcgui.experiments.chains.views.playhead import Playhead
from mcgui.experiments.chains.views.stage import Stage
from mcgui.plots.marks import Line, Mark, Points, Role
from mcgui.plots.roles import FAULT, HIGHLIGHT

_ANGLES = np.linspace(0, math.tau, 65)
_CIRCLE = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])
_SDS = np.linspace(-3, 3, 61)
_PROPOSAL_HEIGHT = 0.16  # of the plot, at which a proposal's curve is drawn
_PROPOSAL_POINTS = 400
_ALONG = np.linspace(0, 1, 17)  # a bracket is curved where the sampler's coordinates are not the user's
# The stages of a move: what it may do, each update of a slice, the way that it goes, and the verdict.
_PROPOSAL_STAGE, _SLICE_STAGES = 1, 3
_PATH_STAGE, VERDICT_STAGE = 10**6, 10**6 + 1
_NUDGE = 1e-4  # of a bracket, over which the stretch of those coordinates is measured


def plotted_values(now: Playhead, points: Array) -> Array:
    return now.move.space.values(points)[list(now.problem.plotted)]


def without_stays(x: Array, y: Array) -> tuple[Array, Array]:
    moved = (np.diff(x, prepend=np.nan) != 0) | (np.diff(y, prepend=np.nan) != 0)
    return x[moved], y[moved]


def _proposal(now: Playhead, stage: Stage) -> list[Mark]:
    """Returns a normal proposal: its curve, or its ellipse at one sd."""
    move = now.move
    if move.root is None or move.centre is None:
        return []
    rows = [row for row in now.problem.plotted if row < len(move.root)]
    if not rows or not np.isfinite(move.root).all():
        return []
    # These directions of z are the ones that move the plotted unknowns.
    steps = move.root @ np.linalg.qr(move.root[rows].T)[0] @ (_SDS[None] if len(rows) == 1 else _CIRCLE)
    points = move.centre[:, None].repeat(steps.shape[1], axis=1)
    points[: len(steps)] += steps
    x, y = stage.places(plotted_values(now, points))
    if stage.curve:
        density = np.exp(-(_SDS**2) / 2) / np.abs(np.gradient(x))
        low, high = stage.y.range
        y = low + _PROPOSAL_HEIGHT * (high - low) * density / density.max()
    return [Line(x, y, 1.2, dashed=True, role=HIGHLIGHT, label="Proposal", stage=_PROPOSAL_STAGE)]


def _typed_proposal(now: Playhead, stage: Stage) -> list[Mark]:
    """Returns the curve of a typed proposal from where the chain stood, if there is one continuous unknown."""
    if not stage.curve or stage.x.whole:
        return []
    x = np.linspace(*stage.x.range, _PROPOSAL_POINTS)
    with np.errstate(all="ignore"):
        density = np.nan_to_num(
            np.exp(log_proposal(now.problem.target, x[None], np.full((1, len(x)), now.move.path[0, 0]))), posinf=0
        )
    y = _PROPOSAL_HEIGHT * stage.y.range[1] * density / (density.max() or 1.0)
    return [Line(x, y, 1.2, dashed=True, role=HIGHLIGHT, label="Proposal", stage=_PROPOSAL_STAGE)]


def _along(now: Playhead, start: Array, row: int, places: Array) -> Array:
    points = start[:, None].repeat(len(places), axis=1)
    points[row] = places
    return plotted_values(now, points)


def level_share(move: Move) -> float:
    """Returns the first slice's level as a share of the density where the chain stood."""
    return math.exp(min(0.0, move.slices[0].log_level - move.space.log_density(move.path[:, :1]).item()))


def _slice(now: Playhead, stage: Stage, index: int, update: Slice) -> list[Mark]:
    """Returns the bracket with the tries that shrank it and, on a curve, the drop to its level and the way back."""
    start, (low, high) = now.move.path[:, index], update.ends
    places = np.concatenate([low + (high - low) * _ALONG, update.tries, start[[update.row]]])
    x, y = stage.places(_along(now, start, update.row, places))
    marks: list[Mark] = []
    level, stepping, trying = (1 + _SLICE_STAGES * index + turn for turn in range(_SLICE_STAGES))
    if stage.curve:
        stretch = np.abs(_along(now, start, update.row, places + _NUDGE * (high - low))[0] - x)
        top, y = y[-1], y[-1] * level_share(now.move) * stretch[-1] / stretch
        rise = np.array([y[-2], stage.curve(x[-2:-1])[0]])
        marks.append(Line(x[[-1, -1]], np.array([top, y[-1]]), 1.4, label="Level", legend=False, stage=level))
        marks.append(Line(x[[-2, -2]], rise, 1.4, arrow=True, label="Move", legend=False, stage=_PATH_STAGE))
    bracket, ends, missed = slice(len(_ALONG)), [0, len(_ALONG) - 1], slice(len(_ALONG), -2)
    return [
        Line(x[bracket], y[bracket], 1.2, dashed=not stage.curve, role=HIGHLIGHT, label="Bracket", stage=stepping),
        Points(x[ends], y[ends], 5.0, "dot", role=HIGHLIGHT, label="Bracket", legend=False, stage=stepping),
        Points(x[missed], y[missed], 9.0, "cross", label="Missed", stage=trying),
        *marks,
    ]


def move_marks(now: Playhead, stage: Stage) -> list[Mark]:
    move = now.move
    is_typed = now.run.sampler == "hastings" and now.problem.target.proposal
    marks = _typed_proposal(now, stage) if is_typed else _proposal(now, stage)
    for index, update in enumerate(move.slices):
        marks += _slice(now, stage, index, update) if update.row in now.problem.plotted else []
    x, y = without_stays(*stage.places(plotted_values(now, move.path)))
    if not (move.slices and stage.curve):
        role: Role = FAULT if move.diverged else "ink"
        marks.append(Line(x, y, 1.4, arrow=True, role=role, label="Move", legend=False, stage=_PATH_STAGE))
    marks.append(Points(x[:1], y[:1], 7.0, "dot", role=HIGHLIGHT, label="From", legend=False))
    marks.append(Points(x[1:-1], y[1:-1], 4.5, "dot", label="Move", legend=False, stage=VERDICT_STAGE))
    if not move.accepted:
        end = stage.in_view(x[-1:], y[-1:])
        marks.append(Points(*end, 12.0, "ring", label="Proposed", legend=False, stage=VERDICT_STAGE))
    return marks
