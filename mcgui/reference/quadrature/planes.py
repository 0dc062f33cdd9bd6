"""Linear critical expressions. Many vanish on the same plane, and rounding would put a sliver between each two."""

import math
from collections.abc import Iterable
from typing import TypeAlias

from mcgui.language.tree import Apply, Name, Node, Number, apply, names_in

_ROUNDING = 1e-14  # of the terms of a sum, or of a coefficient
_CONSTANT = ""  # stands for the name of the constant term

_Coefficients: TypeAlias = dict[str, float]


def without_repeated_planes(expressions: Iterable[Node]) -> list[Node]:
    """Returns the expressions, less any linear one that is constant or a multiple of an earlier one."""
    kept: list[Node] = []
    planes: list[_Coefficients] = []
    for expression in expressions:
        if (plane := _coefficients(expression)) is not None and all(map(math.isfinite, plane.values())):
            if _is_constant(plane):
                continue
            plane = {name: value / plane[max(plane)] for name, value in plane.items()}
            if any(_is_same(plane, other) for other in planes):
                continue
            planes.append(plane)
            if names_in(expression) - plane.keys():
                expression = _written(plane)  # a variable has cancelled, so the plane cuts one further out
        kept.append(expression)
    return kept


def _written(plane: _Coefficients) -> Node:
    terms = [apply("mul", Number(value), Name(name)) for name, value in plane.items() if name != _CONSTANT]
    return apply("add", *terms, Number(plane.get(_CONSTANT, 0.0)))


def _is_constant(plane: _Coefficients) -> bool:
    return plane.keys() <= {_CONSTANT}


def _is_same(plane: _Coefficients, other: _Coefficients) -> bool:
    return plane.keys() == other.keys() and all(math.isclose(plane[n], other[n], rel_tol=_ROUNDING) for n in plane)


def _coefficients(node: Node) -> _Coefficients | None:
    """Returns those that are not zero, by name, or None unless the expression is plainly linear."""
    if isinstance(node, Name):
        return {node.name: 1.0}
    if isinstance(node, Number):
        return {_CONSTANT: node.value} if node.value else {}
    if not isinstance(node, Apply) or node.op not in ("add", "neg", "mul", "div"):
        return None
    parts = [part for arg in node.args if (part := _coefficients(arg)) is not None]
    if len(parts) < len(node.args):
        return None
    if node.op == "add":
        terms = {name: [part.get(name, 0.0) for part in parts] for each in parts for name in each}
        return {name: sum(each) for name, each in terms.items() if not abs(sum(each)) < _ROUNDING * max(map(abs, each))}
    first, *others = sorted(parts, key=_is_constant) if node.op == "mul" else parts
    factor = math.prod(part.get(_CONSTANT, 0.0) for part in others)
    if not (factor and all(map(_is_constant, others))):
        return None
    factor = {"neg": -1.0, "mul": factor, "div": 1 / factor}[node.op]
    scaled = {name: value * factor for name, value in first.items()}
    return scaled if all(scaled.values()) else None
