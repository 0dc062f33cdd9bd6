"""Factors sorted into groups that share no variable, whose integrals therefore multiply."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from mcgui.language.tree import Name, Node, names_in, substitute
from mcgui.probability.region import Axis, Span
from mcgui.reference.decomposition.axes import signature
from mcgui.reference.decomposition.products import product_of


@dataclass(frozen=True)
class Group:
    factors: tuple[Node, ...]
    axes: tuple[Axis, ...]

    @property
    def tree(self) -> Node:
        return product_of(self.factors)

    @property
    def key(self) -> Hashable:
        """Returns what groups that differ only in the names of their variables have in common."""
        renamed = {axis.name: Name(str(index)) for index, axis in enumerate(self.axes)}
        return substitute(self.tree, renamed), tuple(signature(axis, renamed) for axis in self.axes)


def separate(factors: Sequence[Node], axes: Sequence[Axis]) -> list[Group]:
    """Returns the groups, the largest first. Constant factors are left out, and so are variables that do not matter."""
    needed = _needed(axes, set[str]().union(*map(names_in, factors)))
    linked = {axis.name: frozenset([axis.name]) for axis in needed}
    for names in [*map(names_in, factors), *(axis.names | {axis.name} for axis in needed)]:
        if len(parts := {linked[name] for name in names}) > 1:
            merged = frozenset[str]().union(*parts)
            linked.update(dict.fromkeys(merged, merged))
    members: dict[frozenset[str], tuple[list[Node], list[Axis]]] = {}
    for axis in needed:
        members.setdefault(linked[axis.name], ([], []))[1].append(axis)
    for factor in factors:
        if names := names_in(factor):
            members[linked[min(names)]][0].append(factor)
    groups = [Group(tuple(own_factors), tuple(own_axes)) for own_factors, own_axes in members.values()]
    return sorted(groups, key=lambda group: -len(group.axes))


def _needed(axes: Sequence[Axis], names: set[str]) -> list[Axis]:
    """Returns the named variables, the ranges of no fixed length, and the variables that these depend on."""
    kept = []
    for axis in reversed(axes):
        if axis.name in names or (isinstance(axis, Span) and (axis.infinite or axis.names)):
            names = names | axis.names if axis.names else names
            kept.append(axis)
    return kept[::-1]
