"""Tests a recurrence's stop on many states at once."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from mcgui.base.arrays import Array, Indices, Mask, spread_to
from mcgui.language.evaluation.formula import plain_formula
from mcgui.language.evaluation.functions import RELATIONS
from mcgui.language.tree import Apply, Name, Node, Number
from mcgui.probability.program.program import value_in
from mcgui.probability.program.rules.recurrence import Recurrence
from mcgui.probability.program.rules.spans import step_numbers
from mcgui.probability.program.steps import Compute, Registers, run_steps

_JOINTS = {"and": np.logical_and, "or": np.logical_or}


@dataclass(frozen=True)
class Stops:
    """The walkers that stop within a span."""

    columns: Indices
    rows: Indices  # at which each of them first meets the condition
    undefined: Mask | None = None  # where the condition has no answer, if that may be anywhere

    def last_rows(self, steps: int, walkers: int) -> Indices:
        """Returns the last row that counts for each walker of the span."""
        last = np.full(walkers, steps - 1)
        last[self.columns] = self.rows
        return last


NO_STOPS = Stops(np.empty(0, np.intp), np.empty(0, np.intp))


class _InDoubt(Exception):
    """A value is not finite, so true and false are not the only answers."""


class StopTest:
    """Conditions are otherwise floats, so that they can be undefined. As booleans they are several times quicker."""

    def __init__(self, recurrence: Recurrence) -> None:
        assert recurrence.stop
        self._recurrence, self._stop, steps = recurrence, recurrence.stop, recurrence.stop_steps
        self._counts = recurrence.counter in recurrence.inputs(self._stop)
        last = steps[-1] if steps else None
        if isinstance(last, Compute) and Name(last.register) == self._stop.tree:
            self._before, self._last, self._truth = steps[:-1], steps[-1:], self._boolean(last.tree)
        else:
            self._before, self._last, self._truth = steps, (), self._boolean(self._stop.tree)

    def _number(self, tree: Node) -> Callable[[Registers], Any]:
        formula = plain_formula(tree)
        if isinstance(tree, Name) and tree.name in (*self._recurrence.state.values(), self._recurrence.counter):
            return formula  # the caller checks the state
        if isinstance(tree, Number) and not math.isnan(tree.value):
            return formula

        def checked(registers: Registers) -> Any:
            if not math.isfinite(np.sum(values := formula(registers))):
                raise _InDoubt
            return values

        return checked

    def _boolean(self, tree: Node) -> Callable[[Registers], Any]:
        if isinstance(tree, Apply) and tree.op in _JOINTS:
            joint, parts = _JOINTS[tree.op], [self._boolean(arg) for arg in tree.args]
            return lambda registers: reduce(joint, [part(registers) for part in parts])
        if isinstance(tree, Apply) and tree.op in RELATIONS:
            relation, (left, right) = RELATIONS[tree.op], map(self._number, tree.args)
            return lambda registers: relation(left(registers), right(registers))
        number = self._number(tree)
        return lambda registers: number(registers) != 0

    def first(self, states: Mapping[str, Array], done: int, rng: np.random.Generator) -> Stops:
        """Returns who stops in a span of states that begins after step `done`."""
        holds, undefined = self._test(states, done, rng)
        columns = np.flatnonzero(holds.any(axis=0))
        return Stops(columns, holds.take(columns, axis=1).argmax(axis=0), undefined)

    def _test(self, states: Mapping[str, Array], done: int, rng: np.random.Generator) -> tuple[Mask, Mask | None]:
        shape = next(iter(states.values())).shape
        size = math.prod(shape)
        flat = {name: rows.ravel() for name, rows in states.items()}
        registers = self._recurrence.registers(flat, step_numbers(done, *shape) if self._counts else np.empty(0))
        run_steps(self._before, registers, rng, size)
        try:
            return spread_to(self._truth(registers), (size,)).reshape(shape), None
        except _InDoubt:
            truth = np.broadcast_to(value_in(run_steps(self._last, registers, rng, size), self._stop), size)
            return (truth > 0).reshape(shape), np.isnan(truth).reshape(shape)
