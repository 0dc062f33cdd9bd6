"""A joint density in the user's coordinates, and in unbounded ones."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.caching import cached_property
from mcgui.language.tree import Name
from mcgui.probability.posterior.guides import fitted_guides
from mcgui.probability.posterior.joint.graph import Inputs, Outputs, pruned
from mcgui.probability.posterior.joint.joint import Joint
from mcgui.probability.posterior.kernel.log_density import LogDensity
from mcgui.probability.posterior.layout import Layout
from mcgui.probability.posterior.target import Space
from mcgui.probability.posterior.transforms import Transform
from mcgui.probability.program.steps import Compute
from mcgui.probability.program.tape import Value

_EDGE = 20.0  # the free coordinate of a value on its bound: all but there, and near enough for a chain to leave


class OwnSpace(Space):
    """Terms of a log density, which are compiled when they are first needed."""

    def __init__(self, layout: Layout, terms: Sequence[Value]) -> None:
        self._layout, self._terms = layout, terms
        self._inputs: Inputs = layout.inputs
        self._steps: list[Compute] = []
        self._given: Mapping[str, Array] = {}

    @cached_property
    def kernel(self) -> LogDensity:
        joint: Joint = self._layout.joint
        tape = pruned(joint.tape, [term.tree for term in self._terms], self._steps)
        fixed = [each.register for each in joint.variables.values() if each.law.is_discrete]
        return LogDensity(tape, self._inputs, self._terms, fixed, self._given)

    def log_density(self, points: Array) -> Array:
        return self.kernel(points)

    def with_gradient(self, points: Array) -> tuple[Array, Array]:
        return self.kernel.with_gradient(points)

    def gradient(self, points: Array) -> Array:
        return self.kernel.gradient(points)


class FreeSpace(OwnSpace):
    """`terms` are all that the unknowns' transforms do not bring, and `steps` replace those of the tape."""

    def __init__(
        self, layout: Layout, terms: Sequence[Value], transforms: Sequence[Transform], steps: Sequence[Compute] = ()
    ) -> None:
        super().__init__(layout, [*terms, *(term for each in transforms for term in each.terms)])
        tape = layout.joint.tape
        self._inputs = {each.register: layout.inputs[each.variable.register] for each in transforms}
        self._steps = [
            Compute(each.variable.register, each.variable.place, each.value)
            for each in transforms
            if each.value != Name(each.variable.register)
        ]
        self._values = Outputs(tape, self._inputs, [each.variable.value for each in transforms], self._steps, False)
        self._steps = [*self._steps, *steps]
        points = [replace(each.variable.value, tree=each.point) for each in transforms]
        self._points = Outputs(tape, layout.inputs, points, is_careful=False)
        self._guided = [(layout.rows(each.variable), each.guide) for each in transforms if each.guide]
        self._given = {
            register: np.zeros((len(rows), 1) if tape.shapes[register].is_vector else ())
            for rows, guide in self._guided
            for register in (guide.precision, guide.centre)
        }

    def values(self, points: Array) -> Array:
        return self._values(points, given=self._given)

    def points(self, values: Array) -> Array:
        points = self._points(values, given=self._given)
        is_on_edge = np.isinf(points) & np.isfinite(values)
        points[is_on_edge] = np.copysign(_EDGE, points[is_on_edge])
        return points

    def refitted(self, points: Array) -> Space:
        if not self._guided or (typical := self._typical(points)) is None:
            return self
        space = self
        # What the data say of a parent depends on how its children move with it, so each level takes a pass.
        for _ in range(max(guide.level for _, guide in self._guided)):
            point = space._nearer_to_bulk(space.points(typical))
            parts = space._guide_parts(point, given=space._given)
            given = fitted_guides(space.log_density, point, self._guided, parts[:, 0])
            space = space._with_given({name: given[name].reshape(old.shape) for name, old in self._given.items()})
        return space

    def _nearer_to_bulk(self, point: Array) -> Array:
        """Returns the point, or if that is better, one with each guided element where it is expected.

        One wild element can make the log density so large that no digits are left to probe the others with.
        """
        both = point.repeat(2, axis=1)
        both[np.concatenate([rows for rows, _ in self._guided]), 1] = 0
        return both[:, [self.log_density(both).argmax()]]

    @cached_property
    def _guide_parts(self) -> Outputs:
        parts = [part for _, guide in self._guided for part in guide.parts]
        return Outputs(self._layout.joint.tape, self._inputs, parts, self._steps, False)

    def _typical(self, points: Array) -> Array | None:
        """Returns the values that are median in each row, if they are possible, or else those of a possible point."""
        points = points[:, np.isfinite(points).all(axis=0)]
        if not points.size:
            return None
        values = self.values(points)
        median = np.sort(values, axis=1)[:, [points.shape[1] // 2]]
        if np.isfinite(self.log_density(self.points(median))[0]):
            return median
        logs = self.log_density(points)
        return values[:, [logs.argmax()]] if np.isfinite(logs.max()) else None

    def _with_given(self, given: Mapping[str, Array]) -> FreeSpace:
        space = copy(self)
        space._given = given
        vars(space)["kernel"] = self.kernel.with_given(given)
        return space
