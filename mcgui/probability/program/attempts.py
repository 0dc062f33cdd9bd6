"""Takes a model's steps for many attempts at once, with no more work than its conditions and quantities need."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from mcgui.base.arrays import Counts
from mcgui.language.tree import Name, Number, names_in
from mcgui.probability.program.dice import integer_steps
from mcgui.probability.program.steps import Compute, Registers, Step, run_steps
from mcgui.probability.program.tape import Tape, Value


class Attempts(Registers):
    """Registers, of which those in `integers` become floats only once they are read."""

    def __init__(self, constants: Registers) -> None:
        super().__init__(constants)
        self.integers: Registers = {}

    def __missing__(self, register: str) -> Any:
        return self.setdefault(register, self.integers[register].astype(float))

    def as_held(self, register: str) -> Any:
        return self.integers[register] if register in self.integers else self[register]

    def holds(self, condition: Value) -> Any:
        """Returns where a condition is not false, which includes where it is undefined."""
        tree = condition.tree
        assert isinstance(tree, Name | Number)
        return np.asarray(self.as_held(tree.name) if isinstance(tree, Name) else tree.value, dtype=bool)


class _Kept(Registers):
    """Some runs of each register, which are copied only once it is read."""

    def __init__(self, attempts: Attempts, runs: Counts, size: int) -> None:
        self._attempts, self._runs, self._size = attempts, runs, size

    def __missing__(self, register: str) -> Any:
        held = self._attempts.as_held(register)
        if np.shape(held)[-1:] == (self._size,):
            held = held[..., self._runs] if held.ndim > 1 else held.take(self._runs, mode="wrap")
        return self.setdefault(register, np.asarray(held, dtype=float))


class Schedule:
    """Formulas of numbers that no draw or condition needs are left until the failed attempts have been dropped."""

    def __init__(self, tape: Tape, conditions: Sequence[Value]) -> None:
        self._constants, self._integer_steps = tape.constants, integer_steps(tape)
        needed = set[str]().union(*(names_in(each.tree) for each in conditions))
        self._early, self._late = list[Step](), tuple[Step, ...]()
        for step in reversed(tape.steps):
            is_number = isinstance(step, Compute) and not tape.shapes[step.register].is_vector
            if conditions and is_number and step.register not in needed:
                self._late = (step, *self._late)
            else:
                self._early.insert(0, step)
                needed |= step.uses

    @np.errstate(all="ignore")
    def attempt(self, rng: np.random.Generator, size: int) -> Attempts:
        found = Attempts(self._constants)
        for step in self._early:
            if run := self._integer_steps.get(step.register):
                found.integers[step.register] = run(found.integers, rng, size)
            else:
                found[step.register] = step.run(found, rng, size)
        return found

    def finish(self, attempts: Attempts, kept: Counts, size: int, rng: np.random.Generator) -> Registers:
        """Returns every register of the runs that are kept."""
        return run_steps(self._late if len(kept) else (), _Kept(attempts, kept, size), rng, len(kept))
