"""Reads a typed distribution: a family, shifted and scaled if you like, or a mixture of those."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from mcgui.base.errors import SettingsError, UnknownNameError
from mcgui.language.distributions.families import FAMILIES
from mcgui.language.evaluation.formula import Formula
from mcgui.language.evaluation.lowering import as_formula
from mcgui.language.syntax.calls import family_call
from mcgui.language.syntax.parser import parse
from mcgui.language.tree import (
    ALSO_FAMILIES,
    AS_DISTRIBUTION,
    AS_FUNCTION,
    Apply,
    Name,
    Node,
    Number,
    apply,
    descend,
    is_op,
    names_in,
    operands,
)

ONE = Number(1.0)
_ANY_WEIGHT = 0.137  # no sum of weights is 1 by chance at this value
_NEEDED = "A distribution is needed here, such as Normal(0, 1) or 4.5 + Exponential(rate=1)."


@dataclass(frozen=True)
class Term:
    """One component as typed: shift + scale·family(args), with its weight in the mixture."""

    call: Apply
    weight: Node = ONE
    shift: Node | None = None
    scale: Node | None = None


def is_distribution(node: Node, variables: Sequence[str]) -> bool:
    """Returns whether this is a distribution, as Beta(2, 6) and Exp(a) are, and x/Beta(2, 6) and Exp(-x) are not.

    The density is of the last of the variables.
    """
    if any(is_op(part, *FAMILIES, AS_DISTRIBUTION) and not is_op(part, "Beta") for part in descend(node)):
        return True
    if variables[-1] not in names_in(node):
        of_a_name = isinstance(node, Apply) and node.op in ALSO_FAMILIES and isinstance(node.args[0], Name)
        node = _as_families(node, either_case=of_a_name or names_in(node).isdisjoint(variables))
        if any(is_op(term, "Exponential") and not names_in(term) & {*variables} for term in operands(node, "add")):
            return True  # as in θ + Exp(1)
    calls = [_weighted(term) for term in operands(node, "add")]
    outside = [call[0] if call else term for term, call in zip(operands(node, "add"), calls, strict=True)]
    return any(calls) and all(names_in(part).isdisjoint(variables) for part in outside)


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


def _as_families(node: Node, either_case: bool) -> Node:
    """Returns `node` with Exp(2) read as the distribution, and with `either_case`, exp(2) and norm(0, 1) too."""
    if not isinstance(node, Apply) or node.op in (*FAMILIES, AS_FUNCTION):
        return node
    if node.op == AS_DISTRIBUTION:
        return node.args[0]
    if (node.op == "Exp" or (node.op == "exp" and either_case)) and not is_op(node.args[0], "neg"):
        return Apply("Exponential", node.args)
    if either_case and (node.op, len(node.args)) in (("gamma", 1), ("norm", 2)):
        return family_call(FAMILIES[ALSO_FAMILIES[node.op]], node.args, {})
    return Apply(node.op, tuple(_as_families(arg, either_case) for arg in node.args))


def as_draws(node: Node, is_law: bool = False) -> Node:
    """Returns a model's formula with Exp(2) read as the distribution; right of “~”, exp(2) and norm(0, 1) too."""
    return _as_families(node, either_case=is_law and not _mentions_family(_as_families(node, False)))


def refuse_weighted_sum(node: Node) -> None:
    """Refuses `X = 0.5 N(0, 1) + 0.5 N(3, 1)`, which books write for a mixture, and which “=” would add up."""
    parts = [_weighted(term) for term in operands(as_draws(node), "add")]
    weights = [part[0] for part in parts if part and not any(map(_is_not_arithmetic, descend(part[0])))]
    if not 1 < len(weights) == len(parts):
        return
    # A weight may be random, as p and 1 − p are, so any value stands in for its names.
    values = [float(Formula(weight)(dict.fromkeys(names_in(weight), _ANY_WEIGHT))) for weight in weights]
    if min(values) >= 0 and math.isclose(sum(values), 1):
        raise SettingsError(
            "This is ambiguous. For a mixture, write X ~ 0.5 Normal(0, 1) + 0.5 Normal(3, 1). For a weighted sum of "
            "draws, name them: A ~ Normal(0, 1); B ~ Normal(3, 1); X = 0.5 A + 0.5 B."
        )


def _is_not_arithmetic(node: Node) -> bool:
    return isinstance(node, Apply) and node.op not in ("add", "neg", "mul", "div", "pow")


def terms_of(node: Node) -> tuple[Term, ...]:
    node = _as_families(node, either_case=not _mentions_family(node))
    parts = [(term, _weighted(term)) for term in operands(node, "add")]
    random = [part for _, part in parts if part]
    shifts = tuple(as_formula(term) for term, part in parts if part is None)
    if not random:
        raise SettingsError(_NEEDED)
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
    try:
        return terms_of(parse(text, declared))
    except UnknownNameError as error:
        if error.name in ("x", "theta") and not re.search(r"[A-Z]\w*\s*\(", text):
            raise SettingsError(f"This looks like a formula. {_NEEDED}") from None
        raise
