"""The graph of a log density. Equal work is one node, and whatever is constant is worked out at once.

A node has a row for each element and a column for each chain. One row may stand for a vector of equal elements.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from mcgui.base.arrays import Numeric, Range

TINY = math.ulp(0.0)  # as a lower bound, this says “positive”
ANYTHING: Range = (-math.inf, math.inf)
Writer: TypeAlias = Callable[..., Any]  # called as a ufunc is, with `out`


@dataclass(eq=False, slots=True, repr=False)
class Node:
    op: str
    args: tuple[Node, ...]
    rows: int
    data: Any
    write: Writer | None
    low: float  # wherever it is defined
    high: float
    is_finite: bool  # it is defined and finite at every point, overflow aside
    is_smooth: bool  # it has a gradient
    table: dict[Hashable, Node] | None  # every node of its graph; a constant belongs to none
    key: Any  # its place in the graph, which is after its arguments, or the digest of a constant

    @property
    def is_constant(self) -> bool:
        return self.table is None

    @property
    def number(self) -> float | None:
        """Returns its value if that is one number for all elements and chains."""
        return self.data if self.table is None and self.rows == 1 else None


def digest(values: Any) -> Hashable:
    return (values.shape, hash(values.tobytes())) if isinstance(values, np.ndarray) else (values,)


def compact(values: Numeric) -> tuple[Numeric, float, float]:
    """Returns a column, or one number if its elements are equal, with the least and the greatest."""
    if not isinstance(values, np.ndarray):
        return (number := float(values)), number, number
    low, high = float(values.item(values.argmin())), float(values.item(values.argmax()))
    return low if low == high or values.size == 1 else values, low, high


def rows_of(values: Numeric) -> int:
    return len(values) if isinstance(values, np.ndarray) else 1


def constant(values: Numeric) -> Node:
    values, low, high = compact(values)
    is_finite = math.isfinite(low) and math.isfinite(high)
    return Node("constant", (), rows_of(values), values, None, low, high, is_finite, False, None, digest(values))


ZERO, ONE = constant(0.0), constant(1.0)


def leaf(table: dict[Hashable, Node], op: str, rows: int, data: Hashable, is_smooth: bool) -> Node:
    """Returns a node whose values the caller supplies."""
    fresh = Node(op, (), rows, data, None, *ANYTHING, op == "input", is_smooth, table, len(table))
    return table.setdefault((op, rows, data), fresh)


def node(
    op: str,
    args: Sequence[Node],
    write: Writer | None,
    *,
    rows: int = 0,
    data: Any = None,
    key: Hashable = None,
    bounds: Range = ANYTHING,
    is_finite: bool = False,
    is_smooth: bool = True,
) -> Node:
    """Returns the node of an operation. `key` tells apart those that differ only in their data."""
    rows = rows or max([arg.rows for arg in args])
    table = next((arg.table for arg in args if arg.table is not None), None)
    if table is None:
        assert write is not None
        write(*[np.reshape(arg.data, (-1, 1)) for arg in args], out=(values := np.empty((rows, 1))))
        return constant(values)
    name = (op, rows, key, *[arg.key for arg in args])
    if (known := table.get(name)) is None:
        is_finite = is_finite and all(arg.is_finite for arg in args)
        is_smooth = is_smooth and any(arg.is_smooth for arg in args)
        known = Node(op, tuple(args), rows, data, write, *bounds, is_finite, is_smooth, table, len(table))
        table[name] = known
    return known


def writing(function: Callable[..., Any]) -> Writer:
    """Returns a function as one that writes to `out`."""
    if isinstance(function, np.ufunc):
        return function

    def write(*args: Any, out: Any) -> None:
        out[...] = function(*args)

    return write


def hull(nodes: Sequence[Node]) -> Range:
    if any(math.isnan(each.low) for each in nodes):
        return ANYTHING
    return min(each.low for each in nodes), max(each.high for each in nodes)


def in_order(results: Iterable[Node]) -> list[Node]:
    """Returns all but the constants that the results need, each after its arguments."""
    found: set[Node] = set()
    pending = list(results)
    while pending:
        if (each := pending.pop()).table is not None and each not in found:
            found.add(each)
            pending += each.args
    return sorted(found, key=lambda each: each.key)
