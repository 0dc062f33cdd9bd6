"""The highlighted chain's latest move in words, with its numbers."""

import math

import numpy as np

from mcgui.base.numbers import LOG_LARGEST, percent, short, told_apart
from mcgui.experiments.chains.state import MOST_OF_MOVE
from mcgui.experiments.chains.views.moves import level_share
from mcgui.experiments.chains.views.playhead import Playhead, written

_MOST_NAMED = 3  # unknowns in one line
_RATIOS = {"independence": "weight ratio", "langevin": "Hastings ratio", "hastings": "Hastings ratio"}


def _verdict(now: Playhead, ratio_name: str) -> str:
    """Returns the test of Metropolis and Hastings, with enough digits to show which number is the larger."""
    move = now.move
    assert move.log_ratio is not None and move.uniform is not None
    if not move.log_ratio > -math.inf:
        is_possible = move.space.log_density(move.path[:, -1:]).item() > -math.inf
        reason = "the way back cannot be proposed" if is_possible else "the density at the proposal is zero"
        return f"{reason}, so the move is rejected"
    if move.log_ratio >= 0:
        ratio = "huge" if move.log_ratio > LOG_LARGEST else short(math.exp(move.log_ratio), 3)
        ratio = f"{ratio} ≥ 1" if ratio != "1" else "just over 1" if move.log_ratio else ratio
        return f"the {ratio_name} is {ratio}, so the move is accepted"
    ratio, uniform = told_apart(math.exp(move.log_ratio), float(move.uniform), least=2)
    ratio = "just under 1" if ratio == "1" else ratio
    return (
        f"the {ratio_name} is {ratio} and u = {uniform}, so the move is {'accepted' if move.accepted else 'rejected'}"
    )


def _leapfrog(now: Playhead) -> str:
    rows, points = now.move.path.shape
    is_whole = rows * (points + 1) <= MOST_OF_MOVE  # a longer path may have been thinned
    steps = f"{points - 1} leapfrog step{'s' * (points > 2)}" if is_whole else "its leapfrog steps"
    if now.move.diverged:
        return f"the path diverges within {steps}, so the move is rejected"
    return f"after {steps}, {_verdict(now, 'ratio')}"


def _slices(now: Playhead) -> str:
    move = now.move
    update, unknowns = move.slices[0], now.problem.target.unknowns
    points = move.path[:, [0, 0, 1]]
    points[update.row, :2] = update.ends
    low, high, taken = (short(value, 3) for value in move.space.values(points)[update.row].tolist())
    return (
        f"the level is {percent(level_share(move), 3)} of the density, the bracket is {low} to {high}, and try "
        f"{len(update.tries)} gives {written(unknowns[update.row].label)} = {taken}"
    )


def _conditionals(now: Playhead) -> str:
    path, unknowns = now.move.path, now.problem.target.unknowns
    changed = [row for step in np.diff(path[:, : _MOST_NAMED + 2]).T for row in np.flatnonzero(step).tolist()]
    if not changed:
        return "no draw from a conditional is taken"
    values = now.move.space.values(path[:, -1:])[:, 0]
    first, *others = (f"{written(unknowns[row].label)} = {short(values[row], 3)}" for row in changed[:_MOST_NAMED])
    if not others:
        return f"{first} is drawn from its conditional"
    rest = ", and so on" * (len(changed) > _MOST_NAMED)
    return f"{first} is drawn from its conditional, then {', then '.join(others)}{rest}"


def narration(now: Playhead) -> str:
    move, sampler = now.move, now.run.sampler
    if move.slices:
        words = _slices(now)
    elif move.log_ratio is None:
        words = _conditionals(now)
    elif move.temperature is not None:
        words = f"at temperature {short(move.temperature, 2)}, {_verdict(now, 'ratio')}"
    elif sampler == "hmc":
        words = _leapfrog(now)
    else:
        words = _verdict(now, _RATIOS.get(sampler, "density ratio"))
    whose = f", {now.label}" * (len(now.problem.samplers) > 1)
    return f"Iteration {now.at:,}{whose}: {words}."
