"""The graph as a flat list of calls, each of which writes one array."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, TypeAlias

import numpy as np

from mcgui.base.arrays import Array, Numeric
from mcgui.probability.posterior.kernel.arithmetic import equals, factors_of, terms_of
from mcgui.probability.posterior.kernel.graph import Node, Writer, digest, in_order, rows_of

_MANY_TERMS = 5  # from here on, stacking numbers for one product beats scaling and adding each
_MOST_COMPARED = 4  # earlier sums of the same terms, so that compiling does not grow as their square
_POWERS = {2.0: np.square, 0.5: np.sqrt}


@dataclass(eq=False, slots=True)
class Instruction:
    """A writer, or the name of an operation that is bound in a way of its own. It also stands for its result."""

    op: Writer | str
    args: tuple[Operand, ...]
    rows: int
    data: Any = None


Operand: TypeAlias = Instruction | Numeric


def _rows(operand: Operand) -> int:
    return operand.rows if isinstance(operand, Instruction) else rows_of(operand)


def _exact_ratio(x: Node, other: Node) -> float | None:
    """Returns the power of two by which one sum is a multiple of another, as a slope often is of its value."""
    own, others = ([*each.data[0], each.data[1]] for each in (x, other))
    ratio = float(np.ravel(own[0])[0] / np.ravel(others[0])[0])
    if abs(math.frexp(ratio)[0]) != 0.5:
        return None
    return ratio if all(np.array_equal(a, ratio * b) for a, b in zip(own, others, strict=True)) else None


class Listing:
    """The instructions that give some nodes, in the order in which they run."""

    def __init__(self, results: Sequence[Node], height: int) -> None:
        self._known: dict[Hashable, Instruction] = {}
        self._of: dict[Node, Operand] = {}
        self._sums: dict[tuple[Node, ...], list[Node]] = {}  # by their terms
        self.points = self._emit("points", rows=height)
        nodes = in_order(results)
        self._divisions = Counter(
            base for x in nodes if x.op == "product" for base, power in factors_of(x) if power < 0
        )
        for x in nodes:
            self._of[x] = self._lowered(x)
        self.results = [self._emit("stack", x.data) if x.is_constant else self._of[x] for x in results]

    @property
    def instructions(self) -> list[Instruction]:
        return list(self._known.values())

    def _emit(
        self, op: Writer | str, *args: Operand, rows: int = 0, data: Any = None, key: Hashable = None
    ) -> Instruction:
        name = (op, rows, key, *[arg if isinstance(arg, Instruction) else digest(arg) for arg in args])
        if name not in self._known:
            self._known[name] = Instruction(op, args, rows or max(map(_rows, args)), data)
        return self._known[name]

    def _lowered(self, x: Node) -> Operand:
        if x.op == "sum":
            return self._sum(x)
        if x.op == "product":
            return self._product(x)
        if x.op == "input":
            return self._emit("slice", self.points, rows=x.rows, data=[x.data], key=x.key)
        args = [arg.data if arg.is_constant else self._of[arg] for arg in x.args]
        op = x.op if x.write is None or x.op == "stack" else x.write
        return self._emit(op, *args, rows=x.rows, data=x.data, key=x.key)

    def _sum(self, x: Node) -> Operand:
        alike = self._sums.setdefault(x.args, [])
        for earlier in alike[:_MOST_COMPARED] if x.rows > 1 else ():
            if ratio := _exact_ratio(x, earlier):
                return self._emit(np.multiply, self._of[earlier], ratio)
        alike.append(x)
        sources, offset = terms_of(x)
        terms = [(weight, self._of[source]) for weight, source in sources]
        numbers = [term for term in terms if _rows(term[1]) == 1]
        has_columns = any(isinstance(weight, np.ndarray) for weight, _ in numbers)
        if has_columns or len(numbers) >= _MANY_TERMS or (numbers and isinstance(offset, np.ndarray)):
            columns = numbers + [(offset, 1.0)] * (not equals(offset, 0))
            return self._added([(1.0, self._combined(columns)), *(term for term in terms if _rows(term[1]) > 1)])
        terms.sort(key=lambda term: _rows(term[1]))
        return self._added([(1.0, offset), *terms] if not equals(offset, 0) else terms)

    def _combined(self, terms: Sequence[tuple[Numeric, Operand]]) -> Operand:
        """Returns a sum of columns times numbers, as one matrix product."""
        if len(terms) == 1:
            return self._emit(np.multiply, *terms[0])
        matrix: Array = np.empty((len(terms), max(rows_of(weight) for weight, _ in terms)))
        for row, (weight, _) in zip(matrix, terms, strict=True):
            row[:] = np.ravel(weight)
        stacked = self._emit("stack", *[number for _, number in terms], rows=len(terms))
        return self._emit("matrix", stacked, rows=matrix.shape[1], data=matrix.T, key=digest(matrix))

    def _added(self, terms: Sequence[tuple[Numeric, Operand]]) -> Operand:
        def scaled(weight: Numeric, operand: Operand) -> Operand:
            return operand if equals(weight, 1) else self._emit(np.multiply, operand, weight)

        if len(terms) > 1 and equals(terms[0][0], -1):
            terms = [terms[1], terms[0], *terms[2:]]
        result = scaled(*terms[0])
        for weight, operand in terms[1:]:
            if equals(weight, -1):
                result = self._emit(np.subtract, result, operand)
            else:
                result = self._emit(np.add, result, scaled(weight, operand))
        return result

    def _product(self, x: Node) -> Operand:
        def joined(left: Operand | None, factor: tuple[Node, float]) -> Operand:
            base, exponent = self._of[factor[0]], factor[1]
            if exponent < 0 and factor[0].rows > 1 and self._divisions[factor[0]] > 1:
                base, exponent = self._emit(np.divide, 1.0, base), -exponent  # a product is several times quicker
            raised = self._power(base, abs(exponent))
            if exponent < 0:
                return self._emit(np.divide, 1.0 if left is None else left, raised)
            return raised if left is None else self._emit(np.multiply, left, raised)

        # Numbers go first, so that they meet before they are spread over a vector.
        first, *others = sorted(factors_of(x), key=lambda factor: (factor[0].rows, factor[1] < 0))
        return reduce(joined, others, joined(None, first))

    def _power(self, base: Operand, exponent: float) -> Operand:
        if exponent == 1:
            return base
        if exponent in _POWERS:
            return self._emit(_POWERS[exponent], base)
        if exponent in (3, 4):
            return self._emit(np.multiply, self._power(base, 2.0), self._power(base, exponent - 2))
        return self._emit(np.power, base, exponent)
