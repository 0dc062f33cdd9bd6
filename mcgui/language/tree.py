"""Formula trees. Operators, functions and distributions are all `Apply` nodes."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from mcgui.base.arrays import Numeric

Values: TypeAlias = Mapping[str, Numeric]

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
CONDITIONS = (*COMPARISONS, "and", "or", "not")
CONSTANTS = {"pi": math.pi, "e": math.e, "inf": math.inf, "nan": math.nan, "TRUE": 1.0, "FALSE": 0.0}
MAX_TERMS = 20_000
# Functions whose names are also those of distributions.
ALSO_FAMILIES = {"exp": "Exponential", "gamma": "Gamma", "norm": "Normal"}
# These wrap a call whose prefix has settled which of the two it is.
AS_FUNCTION, AS_DISTRIBUTION = "as function", "as distribution"


@dataclass(frozen=True)
class Number:
    value: float
    symbol: str = ""


@dataclass(frozen=True)
class Name:
    name: str


@dataclass(frozen=True)
class Apply:
    op: str
    args: tuple[Node, ...]
    depth: int = field(init=False, compare=False, repr=False)
    size: int = field(init=False, compare=False, repr=False)
    names: frozenset[str] = field(init=False, compare=False, repr=False)
    digest: int = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        branches = [arg for arg in self.args if isinstance(arg, Apply)]
        object.__setattr__(self, "depth", 1 + max((arg.depth for arg in branches), default=0))
        object.__setattr__(self, "size", 1 + len(self.args) + sum(arg.size - 1 for arg in branches))
        object.__setattr__(self, "names", frozenset().union(*map(names_in, self.args)))
        object.__setattr__(self, "digest", hash((self.op, self.args)))

    def __hash__(self) -> int:
        return self.digest


Node: TypeAlias = Number | Name | Apply


def apply(op: str, *args: Node) -> Apply:
    return Apply(op, args)


def minus(left: Node, right: Node) -> Apply:
    return apply("add", left, apply("neg", right))


def joined(op: str, parts: Sequence[Node]) -> Node:
    return parts[0] if len(parts) == 1 else Apply(op, tuple(parts))


def size_of(node: Node) -> int:
    return node.size if isinstance(node, Apply) else 1


def names_in(node: Node) -> frozenset[str]:
    if isinstance(node, Apply):
        return node.names
    return frozenset([node.name] if isinstance(node, Name) else [])


def is_op(node: Node, *ops: str) -> bool:
    return isinstance(node, Apply) and node.op in ops


def operands(node: Node, op: str) -> tuple[Node, ...]:
    """Returns the terms of a sum or the factors of a product; any other node is its own only operand."""
    return node.args if isinstance(node, Apply) and node.op == op else (node,)


def descend(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        yield (current := pending.pop())
        if isinstance(current, Apply):
            pending.extend(current.args)


def substitute(node: Node, replacements: Mapping[str, Node]) -> Node:
    if isinstance(node, Name):
        return replacements.get(node.name, node)
    if isinstance(node, Number) or node.names.isdisjoint(replacements):
        return node
    return Apply(node.op, tuple([substitute(arg, replacements) for arg in node.args]))


def bind(node: Node, values: Mapping[str, float]) -> Node:
    return substitute(node, {name: Number(value) for name, value in values.items()})
