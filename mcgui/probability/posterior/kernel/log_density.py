"""A sum of log-density terms and its gradient, for many chains at once."""

from __future__ import annotations

import copy
import threading
from collections.abc import Collection, Hashable, Mapping, Sequence

import numpy as np

from mcgui.base.arrays import Array
from mcgui.probability.posterior.kernel.arithmetic import add
from mcgui.probability.posterior.kernel.gradient import adjoints
from mcgui.probability.posterior.kernel.graph import ZERO, Node, in_order, leaf
from mcgui.probability.posterior.kernel.reading import read_terms
from mcgui.probability.posterior.kernel.routine import Routine
from mcgui.probability.posterior.kernel.vectors import spread, stack, total
from mcgui.probability.program.tape import Tape, Value


class LogDensity:
    """The sum of the terms over all their elements. Points have a row for each unknown and a column for each chain.

    `inputs` has the rows of each register, and `fixed` those registers that are discrete. `given` has the values of
    registers that can be swapped without compiling again. Several threads may call one object at once.
    """

    def __init__(
        self,
        tape: Tape,
        inputs: Mapping[str, int | slice],
        terms: Sequence[Value],
        fixed: Collection[str] = (),
        given: Mapping[str, Array] | None = None,
    ) -> None:
        self._given = _columns(given or {})
        table: dict[Hashable, Node] = {}
        leaves = {name: leaf(table, "given", len(values), name, False) for name, values in self._given.items()}
        for name, rows in inputs.items():
            start, stop = (rows.start or 0, rows.stop) if isinstance(rows, slice) else (rows, rows + 1)
            leaves[name] = leaf(table, "input", int(stop - start), int(start), name not in fixed)
        with np.errstate(all="ignore"):
            nodes = read_terms(tape, leaves, terms)
            self._routines = _Routines([leaves[name] for name in inputs], nodes, [t.shape.length or 1 for t in terms])
        self.work = self._routines.work

    def with_given(self, given: Mapping[str, Array]) -> LogDensity:
        other = copy.copy(self)
        other._given = self._given | _columns(given)
        return other

    def __call__(self, points: Array) -> Array:
        """Returns the log density, which is −∞ wherever it is not finite."""
        return _finite(self._routines["value"](points, self._given)[0][0])

    def with_gradient(self, points: Array) -> tuple[Array, Array]:
        value, gradient = self._routines["both"](points, self._given)
        return _finite(value[0]), _padded(gradient, points)

    def gradient(self, points: Array) -> Array:
        """Returns the gradient alone, which may be anything where the density is zero."""
        return _padded(self._routines["gradient"](points, self._given)[0], points)

    def by_element(self, points: Array) -> Array:
        """Returns the sum of the terms with a row for each element. All must be equally long, or single numbers."""
        return _finite(self._routines["elements"](points, self._given)[0])


def _columns(given: Mapping[str, Array]) -> dict[str, Array]:
    return {name: np.array(values, dtype=float).reshape(-1, 1) for name, values in given.items()}


def _finite(values: Array) -> Array:
    values[~np.isfinite(values)] = -np.inf
    return values


def _padded(gradient: Array, points: Array) -> Array:
    """Returns it with zeros for any last rows that are no input."""
    return gradient if len(gradient) == len(points) else np.pad(gradient, ((0, len(points) - len(gradient)), (0, 0)))


class _Routines(dict[str, Routine]):
    """Each routine is compiled when it is first asked for."""

    def __init__(self, inputs: list[Node], terms: list[Node], lengths: list[int]) -> None:
        self._inputs = sorted(set(inputs), key=lambda x: x.data)
        self._height = max([x.data + x.rows for x in inputs], default=1)
        self._value = add(ZERO, *map(total, terms, lengths))
        self._elements = spread(add(ZERO, *terms), max(lengths, default=1)) if len({1, *lengths}) <= 2 else None
        self._gradient: Node | None = None
        self._lock = threading.Lock()
        self.work = max(1, sum(x.rows for x in in_order([self._value])))

    def __missing__(self, name: str) -> Routine:
        with self._lock, np.errstate(all="ignore"):
            return self.get(name) or self.setdefault(name, Routine(self._results(name), self._height))

    def _results(self, name: str) -> list[Node]:
        if name == "value":
            return [self._value]
        if name == "elements":
            if self._elements is None:
                raise ValueError("The terms are not equally long.")
            return [self._elements]
        self._gradient = self._gradient or self._differentiated()
        return [self._value, self._gradient] if name == "both" else [self._gradient]

    def _differentiated(self) -> Node:
        found, parts, row = adjoints(self._value), [], 0
        for x in self._inputs:
            parts += [spread(ZERO, x.data - row)] if x.data > row else []
            parts.append(spread(found.get(x, ZERO), x.rows))
            row = x.data + x.rows
        return spread(stack(parts or [ZERO]), self._height)
