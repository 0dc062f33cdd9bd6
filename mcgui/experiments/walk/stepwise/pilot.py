"""A small run that no seed changes. It shows where the walkers go, and which quantities only ever rise or fall."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum
from functools import lru_cache

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.errors import SettingsError
from mcgui.base.streams import PILOT
from mcgui.experiments.walk.simulation import frames
from mcgui.experiments.walk.stepwise.problem import Problem
from mcgui.experiments.walk.stepwise.run import Run
from mcgui.probability.program.program import value_in
from mcgui.probability.program.rules.recurrence import Recurrence
from mcgui.probability.program.steps import is_random, run_steps

_WALKERS, _MOST_STEPS = 200, 2000  # a few milliseconds
_MOST_WORK = 10**9  # numbers worked out; a rule with long vectors would otherwise wait many minutes for its pilot
_TREND_WALKERS = 50  # a quantity that can move both ways does so among these
_MOST_TREND_ELEMENTS = 1 << 22  # of the longest vector in `show`, over those walkers and all frames


class Trend(Enum):
    """How a quantity depends on a walker's going on, with what that makes of an estimate while some do."""

    NONE = ""  # it is wherever the walker is, and its value at a step is an answer in itself
    RISING = "this is only a lower bound"
    FALLING = "this is only an upper bound"
    TIMED = "it has no ±"  # it reads n, and may move either way


@dataclass(frozen=True)
class Pilot:
    steps: Array  # 0, and then its frames
    cloud: Mapping[str, Array]  # as in a recording, of the whole state; empty if the pilot met an error
    stopped_at: Array


@lru_cache(maxsize=8)
def pilot_of(problem: Problem) -> Pilot:
    shorter = replace(
        problem, steps=min(problem.steps, _MOST_STEPS, _MOST_WORK // (_WALKERS * problem.recurrence.work))
    )
    try:
        recording, stopped_at = Run(shorter, _WALKERS, PILOT.child(16)).recorded(list(problem.recurrence.state))
    except SettingsError:
        return Pilot(np.empty(0), {}, np.empty(0))  # if the run meets it too, it reports the step and the line
    return Pilot(np.append(0.0, frames(shorter.steps)), recording.cloud, stopped_at)


def trends_of(problem: Problem) -> tuple[Trend, ...]:
    """Returns the trend of each quantity. Without a stop, the last step is the end, and nothing is left to come."""
    recurrence = problem.recurrence
    if recurrence.stop is None or all(each.is_condition for each in recurrence.shown):
        return (Trend.NONE,) * len(recurrence.shown)
    trends = []
    for each, changes in zip(recurrence.shown, _changes(recurrence, pilot_of(problem)), strict=True):
        rises, falls = (changes > 0).any(), (changes < 0).any()
        if each.is_condition:
            trends.append(Trend.NONE)
        elif rises != falls:
            trends.append(Trend.RISING if rises else Trend.FALLING)
        else:
            # With no pilot, nothing shows that it is not a clock.
            is_timed = recurrence.counter in recurrence.inputs(each.value) or not len(changes)
            trends.append(Trend.TIMED if is_timed else Trend.NONE)
    return tuple(trends)


@np.errstate(all="ignore")
def _changes(recurrence: Recurrence, pilot: Pilot) -> list[Array]:
    """Returns how each quantity changes from frame to frame, with a column for each of a few walkers."""
    if not pilot.cloud:
        return [np.empty(0)] * len(recurrence.shown)
    longest = recurrence.longest_shown
    walkers = _TREND_WALKERS if longest > 1 else _WALKERS
    rows = slice(1, 1 + max(2, _MOST_TREND_ELEMENTS // (longest * walkers)))  # a name from the rule has no start
    n = np.minimum(pilot.steps[rows, None], pilot.stopped_at[:walkers])
    state = {name: table[rows, :walkers].ravel() for name, table in pilot.cloud.items()}
    registers = run_steps(recurrence.show_steps, recurrence.registers(state, n.ravel()), PILOT.generator(), n.size)
    changes, noise = [], {step.register for step in recurrence.show_steps if is_random(step)}
    for each in recurrence.shown:
        values = np.broadcast_to(value_in(registers, each.value), n.size).reshape(n.shape)
        changes.append(np.diff(values, axis=0) * noise.isdisjoint(recurrence.inputs(each.value)))
    return changes
