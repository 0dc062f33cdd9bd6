"""Reads a typed distribution: a family, shifted and scaled if you like, or a mixture of those."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from mcgui.formula.errors import SettingsError
from mcgui.formula.families import FAMILIES
from mcgui.formula.lowering import as_formula
from mcgui.formula.parser import parse
from mcgui.formula.tree import Apply, Node, Number, apply, descend, is_op, names_in, operands

ONE = Number(1.0)


@dataclass(frozen=True)
class Term:
    """One component as typed: shift + scale·family(args), with its weight in the mixture."""

    call: Apply
    weight: Node = ONE
    shift: Node | None = None
    scale: Node | None = None


def is_distribution(node: Node) -> bool:
    """True for `Beta(2, 6)`, false for `x/beta(2, 6)`, where Beta is the function."""
    if any(is_op(part, *FAMILIES) and not is_op(part, "Beta") for part in descend(node)):
        return True
    calls = [_weighted(term) for term in operands(node, "add")]
    others = [term for term, call in zip(operands(node, "add"), calls, strict=True) if call is None]
    outside = [*others, *(call[0] for call in calls if call)]
    return any(calls) and not any(map(names_in, outside))


def _mentions_family(node: Node) -> bool:
    return any(is_op(part, *FAMILIES) for part in descend(node))


def _weighted(node: Node) -> tuple[Node, Node] | None:
    """Splits `0.9 Normal(0, 1)` into its number and its distribution."""
    if not isinstance(node, Apply):
        return None
    if node.op in FAMILIES or (node.op == "add" and _mentions_family(node)):
        return ONE, node
    if node.op == "neg" and (inner := _weighted(node.args[0])):
        return apply("neg", inner[0]), inner[1]
    if node.op == "div" and (inner := _weighted(node.args[0])):
        return apply("div", inner[0], node.args[1]), inner[1]
    if node.op == "mul":
        for index, factor in enumerate(node.args):
            if (inner := _weighted(factor)) and inner[0] == ONE:
                rest = node.args[:index] + node.args[index + 1 :]
                return (rest[0] if len(rest) == 1 else Apply("mul", rest)), inner[1]
    return None


def _exponentials(node: Node) -> Node:
    """Where only a distribution can stand, Exp(2) is the exponential."""
    if not isinstance(node, Apply) or node.op in FAMILIES:
        return node
    return Apply("Exponential", node.args) if node.op == "exp" else Apply(node.op, tuple(map(_exponentials, node.args)))


def terms_of(node: Node) -> tuple[Term, ...]:
    if not _mentions_family(node):
        node = _exponentials(node)
    parts = [(term, _weighted(term)) for term in operands(node, "add")]
    random = [part for _, part in parts if part]
    shifts = tuple(as_formula(term) for term, part in parts if part is None)
    if not random:
        raise SettingsError("A distribution is needed here, such as Normal(0, 1) or 4.5 + Exponential(rate=1).")
    inner = [(as_formula(number), _single(call)) for number, call in random]
    if not shifts:
        return tuple(Term(term.call, number, term.shift, term.scale) for number, term in inner)
    number, term = inner[0]
    if len(inner) > 1 or term.shift is not None:
        raise SettingsError("Put a shift inside its own brackets, as in 0.5 (1 + Exponential(1)) + 0.5 Normal(0, 1).")
    shift = shifts[0] if len(shifts) == 1 else Apply("add", shifts)
    return (Term(term.call, ONE, shift, None if number == ONE else number),)


def _single(node: Node) -> Term:
    assert isinstance(node, Apply)
    if node.op in FAMILIES:
        return Term(Apply(node.op, tuple(map(as_formula, node.args))))
    terms = terms_of(node)
    if len(terms) > 1:
        raise SettingsError("A mixture cannot be nested or shifted. Write it as one weighted sum.")
    return terms[0]


def names_in_terms(terms: tuple[Term, ...]) -> frozenset[str]:
    return frozenset().union(*(names_in(part) for term in terms for part in vars(term).values() if part is not None))


def read_distribution(text: str, declared: Collection[str] = ()) -> tuple[Term, ...]:
    return terms_of(parse(text, declared))
