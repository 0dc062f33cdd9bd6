"""A formula as a constant plus multiples of simpler formulas."""

import math
from dataclasses import dataclass, field

from mcgui.language.tree import Apply, Name, Node, Number, apply, joined, names_in


@dataclass
class Linear:
    constant: float = 0.0
    multiples: dict[Node, float] = field(default_factory=dict)

    @property
    def summands(self) -> list[Node]:
        parts = [times(multiple, part) for part, multiple in self.multiples.items()]
        return [*parts, Number(self.constant)] if self.constant or not parts else parts


def times(multiple: float, node: Node) -> Node:
    return node if multiple == 1 else apply("mul", Number(multiple), node)


def linear_form(node: Node, least_names: int = 2) -> Linear:
    """Returns `node` with its sums opened, where they have at least `least_names` variables.

    Sums in one variable stay closed by default, since 1e8·(x − 1) would lose its digits as 1e8·x − 1e8.
    """
    found = Linear()

    def collect(part: Node, multiple: float) -> None:
        if isinstance(part, Number):
            found.constant += multiple * part.value
        elif isinstance(part, Apply) and part.op == "add" and len(part.names) >= least_names:
            for term in part.args:
                collect(term, multiple)
        elif (scaled := _as_multiple(part)) and 0 < abs(multiple * scaled[0]) < math.inf:
            collect(scaled[1], multiple * scaled[0])
        else:
            found.multiples[part] = found.multiples.get(part, 0.0) + multiple

    collect(node, 1.0)
    return found


def _as_multiple(node: Node) -> tuple[float, Node] | None:
    match node:
        case Apply("neg", (inner,)):
            return -1.0, inner
        case Apply("div", (inner, Number(divisor))) if divisor:
            return 1 / divisor, inner
        case Apply("mul", factors):
            numbers = [factor.value for factor in factors if isinstance(factor, Number)]
            others = [factor for factor in factors if not isinstance(factor, Number)]
            if numbers and others:
                return math.prod(numbers), joined("mul", others)
    return None


def one_multiple(node: Node) -> tuple[float, Node, float] | None:
    """Returns a, f and b such that `node` is a·f + b, with a not zero."""
    form = linear_form(node, least_names=1)
    if len(form.multiples) != 1:
        return None
    ((part, multiple),) = form.multiples.items()
    return (multiple, part, form.constant) if multiple and math.isfinite(multiple + form.constant) else None


def affine(node: Node) -> tuple[float, float] | None:
    """Returns the slope and the intercept of a straight line in one variable."""
    found = one_multiple(node)
    return (found[0], found[2]) if found and isinstance(found[1], Name) else None


def summands_by_names(node: Node) -> dict[frozenset[str], Node]:
    """Returns the terms of a sum, with those in the same variables added together."""
    alike: dict[frozenset[str], list[Node]] = {}
    for term in linear_form(node).summands:
        alike.setdefault(names_in(term), []).append(term)
    return {names: joined("add", terms) for names, terms in alike.items()}
