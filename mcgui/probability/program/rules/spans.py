"""Runs a recurrence's rule for a span of steps at a time.

Whatever does not depend on the state, such as the noise and any formula of it, is worked out ahead for the whole span
in a few long passes. Only the rest is done step by step, and in plain floating point unless care is asked for.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from mcgui.base.arrays import Array, Indices
from mcgui.language.evaluation.formula import plain_formula
from mcgui.language.tree import Apply, Name, Node, Number, names_in, operands
from mcgui.probability.program.rules.noise import direct_draw
from mcgui.probability.program.rules.recurrence import Move, Recurrence
from mcgui.probability.program.steps import Compute, Registers, Step, is_random

_SPAN = 1 << 16  # elements of a register in a span, which then stays in the cache
_LONGEST_SPAN = 1024  # steps; more would save nothing

_Run: TypeAlias = Callable[[Registers, np.random.Generator, int], Any]


@dataclass(frozen=True)
class Span:
    """Some steps of some walkers."""

    states: Mapping[str, Array]  # by name: a row for the state after each step, and a column for each walker
    draws: Mapping[str, Sequence[Array] | Array]  # by register: what was drawn at each step

    def move(self, before: Mapping[str, Array], done: int, row: int, column: int) -> Move:
        """Returns one step of one walker. The span began after step `done`, from the state `before`."""
        state = {
            name: rows.item(row - 1, column) if row else before[name].item(column) for name, rows in self.states.items()
        }
        draws = {register: rows[row][..., column : column + 1].copy() for register, rows in self.draws.items()}
        return Move(done + row + 1, state, draws, {name: rows.item(row, column) for name, rows in self.states.items()})


def step_numbers(done: int, steps: int, walkers: int) -> Array:
    """Returns n for each element of a span, row after row."""
    return np.arange(done + 1.0, done + steps + 1).repeat(walkers)


def _plain(step: Step) -> _Run:
    if not isinstance(step, Compute):
        return step.run
    formula = plain_formula(step.tree)
    return lambda registers, rng, runs: formula(registers)


def _by_step(flat: Array, steps: int) -> Array:
    """Returns a register of a whole span with the step as its first index."""
    return flat.reshape(steps, -1) if flat.ndim == 1 else flat.reshape(len(flat), steps, -1).swapaxes(0, 1)


class SpanRule:
    """It holds no state of a run, so threads may share it. With and without care, it makes the same draws."""

    def __init__(self, recurrence: Recurrence, is_careful: bool = False) -> None:
        self._recurrence = recurrence
        shapes = [recurrence.tape.shapes[step.register] for step in (*recurrence.rule_steps, *recurrence.stop_steps)]
        self._has_random_length = any(shape.counter for shape in shapes)
        self._longest_vector = max((shape.length or 1 for shape in shapes), default=1)
        self._moving = set(recurrence.state.values())
        self._ahead: list[Step] = []
        stepwise: list[Step] = []
        for step in recurrence.rule_steps:
            if step.uses.isdisjoint(self._moving) and not self._has_random_length:
                self._ahead.append(step)
                continue
            self._moving.add(step.register)
            is_number = not recurrence.tape.shapes[step.register].is_vector
            if isinstance(step, Compute) and is_number and not self._has_random_length:
                step = replace(step, tree=self._hoisted(step.tree, step))
            stepwise.append(step)

        def runner(step: Step) -> _Run:
            return direct_draw(step) or (step.run if is_careful else _plain(step))

        self._run_ahead = [(step, runner(step)) for step in self._ahead]
        self._run_stepwise = [(step.register, runner(step)) for step in stepwise]
        self._drawn_stepwise = [step.register for step in stepwise if is_random(step)]
        results = {name: value.tree for name, value in recurrence.next_values.items()}
        self._sources = {name: tree.name if isinstance(tree, Name) else name for name, tree in results.items()}
        self._fixed = {name: tree.value for name, tree in results.items() if isinstance(tree, Number)}
        read = set(self._sources.values()).union(*(step.uses for step in stepwise))
        self._fed = sorted(read & {recurrence.counter, *(step.register for step in self._ahead)})
        self._counts = recurrence.counter in read.union(*(step.uses for step in self._ahead))

    def _hoisted(self, tree: Node, step: Compute) -> Node:
        """Returns the formula with each part that is free of the state replaced by a register that is filled ahead."""
        if not isinstance(tree, Apply) or not tree.names:
            return tree
        if tree.names.isdisjoint(self._moving):
            self._ahead.append(Compute(register := f"{step.register}.{len(self._ahead)}", step.place, tree))
            return Name(register)
        args = list(tree.args)
        if tree.op in ("add", "mul"):
            args = [inner for arg in args for inner in operands(arg, tree.op)]
            if len(free := [arg for arg in args if names_in(arg).isdisjoint(self._moving)]) > 1:
                args = [*(arg for arg in args if arg not in free), Apply(tree.op, tuple(free))]
        return Apply(tree.op, tuple(self._hoisted(arg, step) for arg in args))

    def longest(self, walkers: int) -> int:
        """Returns the most steps that a span of so many walkers should have."""
        if self._has_random_length:
            return 1  # a walker that has stopped must not go on to ask for a vector that is past the limit
        return max(1, min(_SPAN // (walkers * self._longest_vector), _LONGEST_SPAN))

    def run(
        self,
        state: Mapping[str, Array],
        done: int,
        steps: int,
        rng: np.random.Generator,
        among: tuple[Indices, int] | None = None,
    ) -> Span:
        """Returns the steps after `done`.

        `among` has the walkers' places in a larger group, and its size. The noise is then drawn for all of the group,
        so that a walker's own does not depend on which others have stopped.
        """
        recurrence, walkers = self._recurrence, len(next(iter(state.values())))
        ahead: Registers = dict(recurrence.constants)
        if self._counts:
            ahead[recurrence.counter] = step_numbers(done, steps, walkers)
        for step, run in self._run_ahead:
            if among and among[1] > walkers and step.uses <= recurrence.constants.keys():
                noise = run(ahead, rng, steps * among[1])
                vector = noise.shape[:-1]
                ahead[step.register] = noise.reshape(*vector, steps, -1).take(among[0], axis=-1).reshape(*vector, -1)
            else:
                ahead[step.register] = run(ahead, rng, steps * walkers)

        states = {name: np.empty((steps, walkers)) for name in state}
        drawn: dict[str, list[Array]] = {register: [] for register in self._drawn_stepwise}
        fed = [(register, _by_step(ahead[register], steps)) for register in self._fed]
        results = [(rows, self._sources[name]) for name, rows in states.items()]
        carried = [(recurrence.state[name], rows) for name, rows in states.items()]
        registers: Registers = {**recurrence.constants, **self._fixed}
        registers |= {recurrence.state[name]: values for name, values in state.items()}
        for row in range(steps):
            for register, rows in fed:
                registers[register] = rows[row]
            for register, run in self._run_stepwise:
                registers[register] = run(registers, rng, walkers)
            for register, kept in drawn.items():
                kept.append(registers[register])
            for rows, source in results:
                rows[row] = registers[source]
            for register, rows in carried:
                registers[register] = rows[row]
        noises = {step.register: _by_step(ahead[step.register], steps) for step in self._ahead if is_random(step)}
        return Span(states, {**drawn, **noises})
