"""Finds which discrete unknowns can move at once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from mcgui.base.arrays import Array, Indices
from mcgui.language.syntax.vectors import INDEX
from mcgui.language.tree import Name, names_in
from mcgui.probability.posterior.joint.joint import Joint, Variable
from mcgui.probability.posterior.layout import Layout
from mcgui.probability.posterior.spaces import OwnSpace
from mcgui.probability.posterior.target import DiscreteBlock
from mcgui.probability.program.steps import Call, Compute
from mcgui.probability.program.tape import Value


def discrete_blocks(layout: Layout, terms: Sequence[Value]) -> Iterator[DiscreteBlock]:
    joint = layout.joint
    for variable in layout.variables:
        if not variable.law.is_discrete:
            continue
        own = [term for term in terms if variable.register in joint.needed(term.tree)]
        rows = layout.rows(variable)
        if variable.size > 1 and (owners := _owners(joint, variable, own)):
            alike: dict[tuple[int, ...], list[Value]] = {}
            for owner, term in zip(owners, own, strict=True):
                alike.setdefault(tuple(owner.tolist()), []).append(term)
            groups = [(np.array(owner), OwnSpace(layout, some)) for owner, some in alike.items()]
            yield DiscreteBlock(rows, partial(_by_owner, groups, variable.size))
        else:
            together = partial(_as_one_row, OwnSpace(layout, own))
            yield from (DiscreteBlock(row, together) for row in rows[:, None])


def _as_one_row(space: OwnSpace, values: Array) -> Array:
    return space.log_density(values)[None]


def _by_owner(groups: Sequence[tuple[Indices, OwnSpace]], size: int, values: Array) -> Array:
    total = np.zeros((size, values.shape[1]))
    for owner, space in groups:
        if np.array_equal(owner, np.arange(size)):
            total += space.kernel.by_element(values)
        else:
            np.add.at(total, owner, space.kernel.by_element(values))
    return total


def _owners(joint: Joint, variable: Variable, terms: Sequence[Value]) -> list[Indices] | None:
    """Returns for each element of each term the one element of the variable that it uses, or None if it uses more."""
    owners = {variable.register: np.arange(variable.size)}

    def shared(names: frozenset[str], length: int | None) -> Indices | None:
        first, *others = (np.broadcast_to(owners[name], length or 1) for name in names & owners.keys())
        return first if all(np.array_equal(first, other) for other in others) else None

    for register in joint.needed(*(term.tree for term in terms)):
        if not (step := joint.step(register)) or step.uses.isdisjoint(owners):
            continue
        found = None
        if isinstance(step, Compute):
            found = shared(step.uses, joint.tape.shapes[register].length)
        elif isinstance(step, Call) and step.op == INDEX and isinstance(vector := step.args[0], Name):
            if vector.name not in owners:
                found = shared(step.uses, joint.tape.shapes[register].length)
            elif joint.tape.is_constant(places := Value(step.args[1])):
                found = owners[vector.name][joint.tape.numbers(places).astype(np.intp) - 1]
        if found is None:
            return None
        owners[register] = found
    each_term = [shared(names_in(term.tree), term.shape.length) for term in terms]
    return None if any(owner is None for owner in each_term) else [owner for owner in each_term if owner is not None]
