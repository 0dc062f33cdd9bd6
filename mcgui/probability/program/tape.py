"""The steps of a program as they are written down, with whatever is constant worked out at once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.errors import SettingsError
from mcgui.base.streams import PILOT
from mcgui.language.reading.distribution import Term
from mcgui.language.reading.model_lines import Place
from mcgui.language.tree import Name, Node, Number, names_in
from mcgui.probability.distribution import Distribution
from mcgui.probability.program.steps import MAX_LENGTH, NUMBER, Call, Compute, Sample, Shape, Step, run_steps
from mcgui.probability.program.vector_operations import RANDOM_FUNCTIONS


@dataclass(frozen=True)
class Value:
    """A formula of registers, to be taken element by element."""

    tree: Node
    shape: Shape = NUMBER
    is_condition: bool = False


def common_shape(shapes: Sequence[Shape]) -> Shape:
    vectors = list(dict.fromkeys(shape for shape in shapes if shape.is_vector))
    if len(vectors) <= 1:
        return vectors[0] if vectors else NUMBER
    if any(shape.mask for shape in vectors):
        raise SettingsError(
            "These vectors can have different lengths in one run. Summarise each before you combine them."
        )
    raise SettingsError(
        f"This combines vectors of {vectors[0].length:,} and {vectors[1].length:,} elements. They must be equally long."
    )


def vector_of(length: int) -> Shape:
    if not 0 < length <= MAX_LENGTH:
        raise SettingsError(
            f"This vector would have {max(length, 0):,} elements. It can have from 1 to {MAX_LENGTH:,}."
        )
    return Shape(length)


class Tape:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.constants: dict[str, Array] = {}  # vectors; a constant number is written into the trees
        self.shapes: dict[str, Shape] = {}
        self.place = Place("", "", 0)  # of the line that is being written down
        self._known: dict[object, Value] = {}  # so that the same work is done once

    def register(self, shape: Shape = NUMBER) -> str:
        self.shapes[name := f"#{len(self.shapes)}"] = shape
        return name

    def forget(self) -> None:
        self._known.clear()

    def constant(self, values: Array) -> Value:
        self.constants[name := self.register(shape := vector_of(len(values)))] = values.reshape(-1, 1)
        return Value(Name(name), shape)

    def value_of(self, tree: Node) -> Value:
        """Returns a formula of registers with the shape that they give it."""
        return Value(tree, common_shape([self.shapes[name] for name in sorted(names_in(tree))]))

    def is_constant(self, value: Value) -> bool:
        return names_in(value.tree) <= self.constants.keys() and not value.shape.mask

    def numbers(self, value: Value) -> Array:
        """Returns the elements of a constant, or its one number."""
        stored = self.stored(value)
        return np.array([stored.value]) if isinstance(stored, Number) else self.constants[stored.name][:, 0]

    def stored(self, value: Value) -> Name | Number:
        """Returns the register that holds a value, or the number that it is."""
        if isinstance(value.tree, Name | Number):
            return value.tree
        if value.tree not in self._known:
            self._known[value.tree] = self._add(Compute(self.register(value.shape), self.place, value.tree))
        tree = self._known[value.tree].tree
        assert isinstance(tree, Name | Number)
        return tree

    def sample(self, terms: tuple[Term, ...], shape: Shape) -> Value:
        self.steps.append(step := Sample(self.register(shape), self.place, terms, Distribution(terms), shape))
        return Value(Name(step.register), shape)

    def call(self, op: str, args: Sequence[Value], shape: Shape = NUMBER, mask: str | None = None) -> Value:
        stored = tuple(map(self.stored, args))
        if op in RANDOM_FUNCTIONS or (op, stored, mask) not in self._known:
            self._known[op, stored, mask] = self._add(Call(self.register(shape), self.place, op, stored, mask))
        return self._known[op, stored, mask]

    def _add(self, step: Compute | Call) -> Value:
        shape = self.shapes[step.register]
        if not step.uses <= self.constants.keys() or (isinstance(step, Call) and step.op in RANDOM_FUNCTIONS):
            self.steps.append(step)
            return Value(Name(step.register), shape)
        result = run_steps((step,), {name: self.constants[name] for name in step.uses}, PILOT.generator(), 1)
        values = np.asarray(result[step.register], dtype=float)
        if not shape.is_vector:
            return Value(Number(float(values.ravel()[0])))
        self.constants[step.register] = values.reshape(-1, 1)
        return Value(Name(step.register), shape)
