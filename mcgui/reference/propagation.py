"""The exact law of a walk on a few whole numbers, by carrying the chance of every state from step to step."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcgui.base.arrays import Array, Indices, Mask
from mcgui.base.errors import SettingsError
from mcgui.base.streams import PILOT
from mcgui.base.threads import raise_if_cancelled
from mcgui.language.tree import Name
from mcgui.probability.program.program import value_in
from mcgui.probability.program.rules.recurrence import Recurrence
from mcgui.probability.program.steps import Call, Registers, Sample, Step
from mcgui.probability.program.tape import Value
from mcgui.probability.program.vector_operations import RANDOM_FUNCTIONS

_BITS, _MOST_VARIABLES = 21, 3  # a state is packed into one integer
_LARGEST = 2 ** (_BITS - 1)
_MOST_STEPS, _MOST_STATES, _MOST_ROWS = 100_000, 300_000, 2_000_000
# Work is counted in transitions that carry a chance, at about 5 ns each. Finding one costs more, and so does a call.
_MOST_WORK, _FINDING, _CALL = 3e8, 40, 30_000
_MOST_GUESSED = 256  # states; exploring so many costs about as much as the call itself


@dataclass(frozen=True)
class ExactWalk:
    stopped: Array  # the chance of having stopped by each step, from 0
    means: Mapping[str, Array]  # of each variable at each step; a walker that has stopped stays where it is
    shown: tuple[tuple[Array, Array], ...]  # for each quantity: its values in order, and their chances


class _OutOfReach(Exception):
    """A draw or a state is not one of a few whole numbers, or there are too many."""


@dataclass
class _Outcomes:
    """Every way in which some steps can turn out, with a column for each."""

    recurrence: Recurrence
    registers: Registers
    origins: Indices  # the column that each began as
    chances: Array

    @staticmethod
    def from_states(recurrence: Recurrence, states: Array, step: Array | int) -> _Outcomes:
        count = states.shape[1]
        registers = dict(zip(recurrence.state.values(), states, strict=False))
        registers[recurrence.counter] = np.zeros(count) + step
        return _Outcomes(recurrence, registers, np.arange(count), np.ones(count))

    def run(self, steps: tuple[Step, ...]) -> None:
        rng = PILOT.generator()  # never drawn from
        pickers = {step.args[1] for step in steps if isinstance(step, Call) and step.op == "category"}
        for step in steps:
            given = {**self.recurrence.constants, **self.registers}
            if Name(step.register) in pickers:
                continue
            if isinstance(step, Sample):
                self._branch_on_draw(step, given)
            elif isinstance(step, Call) and step.op in RANDOM_FUNCTIONS:
                raise _OutOfReach
            elif isinstance(step, Call) and step.op == "category":
                self._branch_on_category(step, value_in(given, Value(step.args[0])))
            else:
                self.registers[step.register] = step.run(given, rng, len(self.chances))

    def values(self, values: Iterable[Value]) -> Array:
        found = np.array([np.broadcast_to(value_in(self.registers, each), len(self.chances)) for each in values])
        if np.isnan(found).any():
            raise _OutOfReach
        return found

    def _branch_on_draw(self, step: Sample, given: Registers) -> None:
        if step.shape.is_vector or not step.law.discrete:
            raise _OutOfReach
        low, high = step.law.support(given)
        if not (np.max(high) - np.min(low) + 1) * len(self.chances) <= _MOST_ROWS:
            raise _OutOfReach
        values = np.arange(np.min(low), np.max(high) + 1)
        self._branch(step.register, values, np.exp(step.law.log_pdf(values[:, None], given)))

    def _branch_on_category(self, step: Call, weights: Array) -> None:
        if self.recurrence.tape.shapes[step.register].is_vector:
            raise _OutOfReach
        self._branch(step.register, np.arange(1.0, len(weights) + 1), weights / weights.sum(axis=0))

    def _branch(self, register: str, values: Array, chances: Array) -> None:
        """Splits each column by a draw, whose chances have a row for each of its values."""
        chances = np.broadcast_to(chances, (len(values), len(self.chances)))
        if not (chances >= 0).all() or chances.size > _MOST_ROWS:
            raise _OutOfReach
        rows, columns = np.nonzero(chances)
        self.registers = {name: held[..., columns] for name, held in self.registers.items()} | {register: values[rows]}
        self.origins, self.chances = self.origins[columns], self.chances[columns] * chances[rows, columns]


class _States:
    """The states reached so far, numbered in the order in which they were found."""

    def __init__(self, variables: int) -> None:
        self.values: Array = np.empty((variables, 0))
        self._numbers: dict[int, int] = {}

    def numbers(self, states: Array) -> Indices:
        if not ((states == np.floor(states)) & (np.abs(states) < _LARGEST)).all():
            raise _OutOfReach
        packed = ((states.astype(np.int64) + _LARGEST) << _BITS * np.arange(len(states))[:, None]).sum(axis=0)
        keys, firsts, inverse = np.unique(packed, return_index=True, return_inverse=True)
        known = len(self._numbers)
        numbers = np.array([self._numbers.setdefault(key, len(self._numbers)) for key in keys.tolist()], dtype=np.intp)
        if len(self._numbers) > _MOST_STATES:
            raise _OutOfReach
        self.values = np.hstack([self.values, states[:, firsts[numbers >= known]]])
        return numbers[inverse]


@dataclass(frozen=True)
class _Transitions:
    sources: Indices
    targets: Indices
    chances: Array

    @staticmethod
    def none() -> _Transitions:
        return _Transitions(np.empty(0, dtype=np.intp), np.empty(0, dtype=np.intp), np.empty(0))

    def with_more(self, more: _Transitions, which: Mask) -> _Transitions:
        pairs = zip(vars(self).values(), vars(more).values(), strict=True)
        return _Transitions(*(np.append(old, new[which]) for old, new in pairs))

    def carry(self, chances: Array, states: int) -> Array:
        return np.asarray(np.bincount(self.targets, chances.take(self.sources) * self.chances, states), dtype=float)


def _one_step(recurrence: Recurrence, states: _States, sources: Indices, step: int) -> tuple[_Transitions, Mask]:
    """Returns the transitions out of some states, and which of them stop the walker."""
    moved = _Outcomes.from_states(recurrence, states.values[:, sources], step)
    moved.run(recurrence.rule_steps)
    after = moved.values(recurrence.next_values[name] for name in recurrence.state)
    tested = _Outcomes.from_states(recurrence, after, step)
    tested.run(recurrence.stop_steps)
    stops = tested.values([recurrence.stop])[0] != 0 if recurrence.stop else np.zeros(len(tested.chances), dtype=bool)
    rows = tested.origins
    targets = states.numbers(after)[rows]
    return _Transitions(sources[moved.origins[rows]], targets, moved.chances[rows] * tested.chances), stops


class _Graph:
    """The transitions out of the states that have been explored: those reached, and some that soon may be."""

    def __init__(self, recurrence: Recurrence, states: _States) -> None:
        self._recurrence, self._states, self._may_guess = recurrence, states, True
        self.going = self.ending = _Transitions.none()
        self.exits = np.zeros(states.values.shape[1], dtype=np.intp)  # how many transitions leave each state

    def explore(self, fresh: Indices, step: int, steps_ahead: int) -> None:
        """Adds these states, and those that a walker would reach by repeating the shortest moves into them."""
        if self._may_guess and (guesses := self._guesses(fresh, steps_ahead)).size:
            try:
                sources = np.union1d(fresh, self._states.numbers(guesses))
                return self._add(sources[_padded(self.exits, self._states.values.shape[1])[sources] == 0], step)
            except (_OutOfReach, SettingsError):
                self._may_guess = False  # the rule need not be defined where no walker goes
        return self._add(fresh, step)

    def _guesses(self, fresh: Indices, steps_ahead: int) -> Array:
        values = self._states.values
        if not steps_ahead or len(fresh) > _MOST_GUESSED:
            return values[:, :0]
        into = np.flatnonzero(np.isin(self.going.targets, fresh))
        after = values[:, self.going.targets[into]]
        moves = after - values[:, self.going.sources[into]]
        shortest = _shortest_each_way(moves)
        repeats = np.arange(1, min(steps_ahead, _MOST_GUESSED // max(len(shortest), 1)) + 1)
        return np.asarray(after[:, shortest, None] + moves[:, shortest, None] * repeats).reshape(len(values), -1)

    def _add(self, sources: Indices, step: int) -> None:
        found, stops = _one_step(self._recurrence, self._states, sources, step)
        self.going, self.ending = self.going.with_more(found, ~stops), self.ending.with_more(found, stops)
        count = self._states.values.shape[1]
        self.exits = _padded(self.exits, count) + np.bincount(found.sources, minlength=count)


def _shortest_each_way(moves: Array) -> Indices:
    """Returns the shortest moves in each direction. Repeating longer ones leaves gaps, which each cost a call later."""
    lengths, least = np.abs(moves).sum(axis=0), np.full(3 ** len(moves), np.inf)
    ways = 3 ** np.arange(len(moves)) @ (np.sign(moves).astype(np.intp) + 1)
    np.minimum.at(least, ways, lengths)
    return np.flatnonzero(lengths == least[ways])


def _padded(values: NDArray[Any], length: int) -> NDArray[Any]:
    return np.concatenate([values, np.zeros(length - len(values), dtype=values.dtype)])


def _reads_counter(recurrence: Recurrence, steps: Iterable[Step], values: Iterable[Value | None]) -> bool:
    is_bare = any(value and value.tree == Name(recurrence.counter) for value in values)
    return is_bare or any(recurrence.counter in step.uses for step in steps)


def _shown(recurrence: Recurrence, states: Array, steps: Array, chances: Array) -> tuple[tuple[Array, Array], ...]:
    ends = _Outcomes.from_states(recurrence, states, steps)
    ends.run(recurrence.show_steps)
    laws = [np.unique(row, return_inverse=True) for row in ends.values(each.value for each in recurrence.shown)]
    weights = chances[ends.origins] * ends.chances
    return tuple((values, np.asarray(np.bincount(places, weights), dtype=float)) for values, places in laws)


def _propagate(recurrence: Recurrence, steps: int) -> ExactWalk:
    states, start = _States(len(recurrence.state)), _Outcomes.from_states(recurrence, np.empty((0, 1)), 0)
    start.run(recurrence.start_steps)
    first = states.numbers(start.values(recurrence.start_values[name] for name in recurrence.state))
    walking = np.asarray(np.bincount(first, start.chances), dtype=float)
    rule = recurrence.rule_steps + recurrence.stop_steps
    changes = _reads_counter(recurrence, rule, [*recurrence.next_values.values(), recurrence.stop])
    is_timed = _reads_counter(recurrence, recurrence.show_steps, [each.value for each in recurrence.shown])

    graph, is_reached, resting = _Graph(recurrence, states), np.zeros(len(walking), dtype=bool), np.zeros(len(walking))
    work, reached, transitions = 0.0, 0, 0  # guesses are left out, so that they never decide whether a law is found
    stopped, means = np.zeros(steps + 1), np.tile((states.values * walking).sum(axis=1), (steps + 1, 1))
    endings: list[tuple[Indices, int, Array]] = []  # the states, the step and the chances
    for step in range(1, steps + 1):
        raise_if_cancelled()
        if changes:
            graph, is_reached[:], transitions = _Graph(recurrence, states), False, 0
        if (fresh := ((walking > 0) & ~is_reached).nonzero()[0]).size:
            if (unexplored := fresh[graph.exits[fresh] == 0]).size:
                is_worth_guessing = not changes and np.count_nonzero(graph.exits) - reached <= _MOST_GUESSED
                graph.explore(unexplored, step, min(step, steps - step) if is_worth_guessing else 0)
                walking, resting, is_reached = (
                    _padded(each, len(graph.exits)) for each in (walking, resting, is_reached)
                )
            is_reached[fresh], found = True, int(graph.exits[fresh].sum())
            work, reached, transitions = work + _CALL + _FINDING * found, reached + len(fresh), transitions + found
        ended, walking = graph.ending.carry(walking, len(resting)), graph.going.carry(walking, len(resting))
        resting += ended
        if is_timed and (places := np.flatnonzero(ended)).size:
            endings.append((places, step, ended[places]))
            work += _MOST_WORK / _MOST_ROWS * len(places)
        stopped[step], means[step] = resting.sum(), np.einsum("vs,s->v", states.values, walking + resting)
        work += (each_step := transitions + (len(resting) if changes else reached))
        if work + each_step * (steps - step) > _MOST_WORK:  # later steps seldom cost less, so give up early
            raise _OutOfReach

    last = walking if is_timed else walking + resting
    endings.append((np.flatnonzero(last), steps, last[last > 0]))
    places, times, chances = map(
        np.concatenate, zip(*((p, np.full(len(p), float(t)), c) for p, t, c in endings), strict=True)
    )
    shown = _shown(recurrence, states.values[:, places], times, chances)
    return ExactWalk(np.minimum(stopped, 1.0), dict(zip(recurrence.state, means.T, strict=True)), shown)


@np.errstate(all="ignore")
def propagate(recurrence: Recurrence, steps: int) -> ExactWalk | None:
    """Returns the exact law, or None unless the state and the draws are a few whole numbers in a bounded range."""
    if len(recurrence.state) > _MOST_VARIABLES or steps > _MOST_STEPS:
        return None
    try:
        return _propagate(recurrence, steps)
    except _OutOfReach:
        return None
