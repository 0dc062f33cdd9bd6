"""What rests on what in a tape, and formulas of its registers worked out at many points."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.caching import cached_property
from mcgui.language.evaluation.formula import plain_formula
from mcgui.language.tree import Name, Node, names_in
from mcgui.probability.program.steps import Compute, Registers, Step
from mcgui.probability.program.tape import Tape, Value

Inputs = Mapping[str, int | slice]  # from a register to its row or rows in a point
_MOST_LIVE = 1 << 22  # elements of all registers in one pass


def in_dependency_order(roots: Iterable[str], uses: Callable[[str], Iterable[str]]) -> list[str]:
    """Returns the roots and all that they rest on, each after what it uses."""
    ordered: list[str] = []
    seen: set[str] = set()
    pending = [(root, False) for root in reversed(list(roots))]
    while pending:
        name, is_ready = pending.pop()
        if is_ready:
            ordered.append(name)
        elif name not in seen:
            seen.add(name)
            pending += [(name, True), *((used, False) for used in sorted(uses(name), reverse=True))]
    return ordered


def registers_in(trees: Iterable[Node]) -> list[str]:
    return [name for tree in trees for name in sorted(names_in(tree))]


def pruned(tape: Tape, trees: Iterable[Node], more_steps: Iterable[Step] = ()) -> Tape:
    """Returns a copy with only the steps that these formulas need, in an order in which they can run."""
    steps = {step.register: step for step in (*tape.steps, *more_steps)}
    needed = in_dependency_order(registers_in(trees), lambda name: steps[name].uses if name in steps else ())
    copy = Tape()
    copy.steps = [steps[name] for name in needed if name in steps]
    copy.constants = {name: tape.constants[name] for name in needed if name in tape.constants}
    copy.shapes, copy.place = dict(tape.shapes), tape.place
    return copy


class Outputs:
    """Formulas of the unknowns, stacked with a row for each element. Only the steps that they need are run."""

    def __init__(
        self,
        tape: Tape,
        inputs: Inputs,
        values: Sequence[Value],
        more_steps: Sequence[Step] = (),
        is_careful: bool = True,
    ) -> None:
        self._tape, self._inputs, self._values, self._more_steps = tape, inputs, values, more_steps
        self._is_careful = is_careful
        self._ends = np.cumsum([0, *(value.shape.length or 1 for value in values)]).tolist()

    @cached_property
    def _plan(self) -> _Plan:
        results = [Compute(f"result {at}", self._tape.place, value.tree) for at, value in enumerate(self._values)]
        names = [step.tree.name if isinstance(step.tree, Name) else step.register for step in results]
        tape = pruned(self._tape, map(Name, names), [*self._more_steps, *results])
        return _Plan(tape, self._inputs, names, self._is_careful)

    def __call__(
        self, points: Array, rng: np.random.Generator | None = None, given: Mapping[str, Array] | None = None
    ) -> Array:
        plan, stacked = self._plan, np.empty((self._ends[-1], points.shape[1]))
        for first in range(0, points.shape[1], plan.width):
            columns = slice(first, first + plan.width)
            registers = plan.run(points[:, columns], rng, given or {})
            for name, start, stop in zip(plan.results, self._ends, self._ends[1:], strict=False):
                stacked[start:stop, columns] = registers[name]
        return stacked


class _Plan:
    def __init__(self, tape: Tape, inputs: Inputs, results: list[str], is_careful: bool) -> None:
        self.results, self._constants = results, tape.constants
        used = set(results).union(*(step.uses for step in tape.steps))
        self._inputs = [(name, inputs[name]) for name in sorted(used) if name in inputs]
        self._steps = [(step.register, _runner(step, is_careful)) for step in tape.steps]
        live = sum(tape.shapes[name].length or 1 for name in used if name in tape.shapes)
        self.width = max(1, _MOST_LIVE // max(live, 1))

    def run(self, points: Array, rng: np.random.Generator | None, given: Mapping[str, Array]) -> Registers:
        registers = {**self._constants, **given, **{name: points[rows] for name, rows in self._inputs}}
        with np.errstate(all="ignore"):
            for register, run in self._steps:
                registers[register] = run(registers, rng, points.shape[1])
        return registers


def _runner(step: Step, is_careful: bool) -> Callable[..., Any]:
    if is_careful or not isinstance(step, Compute):
        return step.run
    formula = plain_formula(step.tree)
    return lambda registers, *_: formula(registers)
