"""One step of a built-in model, in words and in marks: where it could have gone, and what was drawn."""

import math
from collections.abc import Sequence

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.numbers import short, short_or_whole
from mcgui.experiments.walk.highlight import CHOICE_STAGE, moves_between
from mcgui.experiments.walk.rules import Heading, Lattice, Rule, Simple, Turning
from mcgui.plots.marks import Line, Mark, Points

_COMPASS = {"east": (1, 0), "north": (0, 1), "west": (-1, 0), "south": (0, -1)}
_ANGLES = np.linspace(0, math.tau, 33)


def _degrees(move: Array) -> int:
    return round(math.degrees(math.atan2(move[1], move[0])))


def _drawn(rule: Rule, moves: Array) -> str:
    """Returns what was drawn for the last of some moves in a row."""
    move = moves[-1]
    if isinstance(rule, Simple):
        return "tosses heads (+1)" if move[0] > 0 else "tosses tails (−1)"
    if isinstance(rule, Lattice):
        return f"draws {max(_COMPASS, key=lambda name: float(move @ _COMPASS[name]))}"
    if isinstance(rule, Turning) and len(moves) > 1:
        turn = (_degrees(move) - _degrees(moves[-2]) + 180) % 360 - 180
        side = f"turns {abs(turn)}° {'left' if turn > 0 else 'right'}" if turn else "keeps straight on"
        return f"{side}, to φ = {short(_degrees(move))}°,"
    if isinstance(rule, Heading | Turning):
        return f"draws the heading φ = {short(_degrees(move))}°"
    return f"is kicked by ({', '.join(map(short_or_whole, move))}) μm"


def step_in_words(rule: Rule, places: Sequence[Sequence[float]]) -> str:
    """Returns what a walker did, given its places after two or three steps in a row."""
    return f"{_drawn(rule, np.diff(places, axis=0))} and {moves_between(places[-2], places[-1])}"


def choices(rule: Rule, steps: Array, path: Sequence[Array]) -> list[Mark]:
    """Returns the places that a path's latest step could reach, or for a normal kick, the circle of one sd."""
    if len(steps) < 2 or steps[-1] - steps[-2] != 1:
        return []
    start, label = [column[-2] for column in path], "Possible steps"
    if isinstance(rule, Simple):
        x, y = steps[[-1, -1]], start[0] + np.array([-1.0, 1.0])
    elif isinstance(rule, Lattice):
        x, y = np.transpose(np.add(start, list(_COMPASS.values())))
    else:
        x, y = start[0] + rule.drawn_length * np.cos(_ANGLES), start[1] + rule.drawn_length * np.sin(_ANGLES)
        label = label if isinstance(rule, Heading | Turning) else "One sd of a kick"
        return [Line(x, y, 1.2, dashed=True, label=label, stage=CHOICE_STAGE)]
    return [Points(x, y, 9.0, "ring", label=label, stage=CHOICE_STAGE)]
