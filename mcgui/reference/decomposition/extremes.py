"""A function of the largest or the least of independent variables, as a sum of integrals in one."""

import math
from collections.abc import Hashable

from mcgui.language.distributions.families import FAMILIES, UPPER
from mcgui.language.tree import Apply, Name, Node, Number, apply, descend, minus, names_in
from mcgui.probability.region import Axis
from mcgui.reference.decomposition.axes import flat_range, plain_law, signature
from mcgui.reference.decomposition.groups import Group
from mcgui.reference.decomposition.linear import times
from mcgui.reference.decomposition.products import product_of


def by_extreme_variable(group: Group) -> list[Node] | None:
    """Returns a term for each variable: the formula at it, times the chance that it is the extreme one."""
    tree, variables = group.tree, {Name(axis.name) for axis in group.axes}
    extremes = (part for part in descend(tree) if isinstance(part, Apply) and part.op in ("max", "min"))
    extreme = next((part for part in extremes if set(part.args) == variables), None)
    if extreme is None or names_in(_replaced(tree, extreme, Number(0.0))):
        return None
    alike: dict[Hashable, list[Axis]] = {}
    for axis in group.axes:
        alike.setdefault(signature(axis, {}), []).append(axis)
    terms = []
    for own in alike.values():
        x = Name(own[0].name)
        factors = [_replaced(tree, extreme, x)]
        for others in alike.values():
            if (chance := _chance_beaten(others[0], x, extreme.op)) is None:
                return None
            if rivals := len(others) - (others is own):
                factors.append(apply("pow", chance, Number(float(rivals))))
        terms.append(times(len(own), product_of(factors)))
    return terms


def _replaced(node: Node, old: Node, new: Node) -> Node:
    if node == old:
        return new
    return Apply(node.op, tuple(_replaced(arg, old, new) for arg in node.args)) if isinstance(node, Apply) else node


def _chance_beaten(axis: Axis, x: Name, op: str) -> Node | None:
    """Returns the chance that this variable is below `x` for a maximum, or above it for a minimum."""
    if flat := flat_range(axis):
        low, high = flat[0]
        inside = minus(x, Number(low)) if op == "max" else minus(Number(high), x)
        share = apply("min", apply("max", apply("div", inside, Number(high - low)), Number(0.0)), Number(1.0))
        return share if high - low < math.inf else None
    if axis.discrete or not (law := plain_law(axis)):
        return None  # counts can tie
    family, parameters = law
    return apply(f"p{FAMILIES[family].r_name}{UPPER if op == 'min' else ''}", x, *map(Number, parameters))
