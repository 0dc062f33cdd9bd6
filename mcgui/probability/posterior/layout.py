"""Which rows of a point belong to which unknown."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mcgui.base.arrays import Indices
from mcgui.probability.posterior.joint.graph import Outputs
from mcgui.probability.posterior.joint.joint import Joint, Variable
from mcgui.probability.posterior.target import Unknown
from mcgui.probability.program.tape import Value


class Layout:
    """The continuous unknowns come first, and otherwise they keep the order in which they were typed."""

    def __init__(self, joint: Joint) -> None:
        self.joint = joint
        self.as_typed = sorted(joint.variables.values(), key=lambda each: each.place.start)
        self.variables = sorted(self.as_typed, key=lambda each: each.law.is_discrete)
        self.named = {each.name: each for each in self.as_typed}
        self.inputs: dict[str, int | slice] = {}
        self.size = 0
        for each in self.variables:
            self.inputs[each.register] = slice(self.size, self.size + each.size) if each.shape.is_vector else self.size
            self.size += each.size

    def rows(self, variable: Variable) -> Indices:
        return np.atleast_1d(np.arange(self.size)[self.inputs[variable.register]])

    def outputs(self, values: Sequence[Value]) -> Outputs:
        return Outputs(self.joint.tape, self.inputs, values)

    @property
    def unknowns(self) -> tuple[Unknown, ...]:
        unknowns = []
        for each in self.variables:
            ends = (np.broadcast_to(np.ravel(end), each.size).tolist() for end in self.joint.interval(each.value.tree))
            for place, (low, high) in enumerate(zip(*ends, strict=True), 1):
                label = f"{each.name}[{place}]" if each.shape.is_vector else each.name
                unknowns.append(Unknown(each.name, label, low, high, each.law.is_discrete))
        return tuple(unknowns)
