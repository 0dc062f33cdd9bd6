"""Reads the right side of a “~” as a law, with its truncation."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from mcgui.base.arrays import Array
from mcgui.base.errors import SettingsError
from mcgui.language.reading.distribution import ONE, Term
from mcgui.language.reading.model import Statement
from mcgui.language.reading.model_lines import Place
from mcgui.language.syntax.vectors import DRAWS, LIST, MODEL_FAMILIES, VECTOR_FAMILIES
from mcgui.language.tree import Apply, Node, apply, descend, is_op, joined, minus
from mcgui.probability.posterior.joint import multi_normal, shares
from mcgui.probability.posterior.joint.joint import Joint, inclusive
from mcgui.probability.posterior.joint.laws import (
    BOTTOM,
    FLAT,
    TOP,
    Law,
    categorical_law,
    chance_between,
    family_law,
    rowwise_categorical_law,
)
from mcgui.probability.posterior.joint.observations import refuse_impossible_parameters
from mcgui.probability.program.compiler import CANNOT_TRUNCATE, Compiler
from mcgui.probability.program.draws import Bound, bounds_of
from mcgui.probability.program.steps import NUMBER, Shape
from mcgui.probability.program.tape import Value


class LawCompiler(Compiler):
    def __init__(self, parameters: Mapping[str, float], columns: Mapping[str, Array] | None = None) -> None:
        super().__init__(parameters, columns)
        self.joint = Joint(self.tape)
        self.laws: list[tuple[Place, Law]] = []

    def law(self, tree: Node, shape: Shape) -> Law:
        """Returns the law right of a “~”, whose left has this shape as far as is known."""
        if isinstance(tree, Apply) and tree.op == DRAWS:
            length = self.value(apply("range", ONE, tree.args[0])).shape
            return replace(self.law(tree.args[1], length), shape=length)
        if any(is_op(part, "Stable") for part in descend(tree)):
            raise SettingsError("Stable has no density in closed form, and chains need one. Try StudentT or Cauchy.")
        if isinstance(tree, Apply) and tree.op in MODEL_FAMILIES:
            return self._model_family(tree, shape)
        if found := next(
            (part for part in descend(tree) if isinstance(part, Apply) and part.op in MODEL_FAMILIES), None
        ):
            raise SettingsError(f"{found.op} cannot be shifted or mixed here. Give it a line of its own.")
        return self.law_of_terms(self.terms(tree)[0])

    def law_of_terms(self, terms: Sequence[Term]) -> Law:
        for term in terms:
            refuse_impossible_parameters(self.joint, term.call)
        law = family_law(self.tape, tuple(terms), self.joint.sign_of)
        self.laws.append((self.tape.place, law))
        return law

    def _model_family(self, tree: Apply, shape: Shape) -> Law:
        if tree.op == "Flat":
            return FLAT
        if tree.op == "MultiNormal":
            return multi_normal.vector_law(self.tape, *self._moments(tree))
        if tree.op in VECTOR_FAMILIES:
            raise SettingsError(f"{tree.op} can only be a prior or a likelihood, on a line of the model.")
        listed = tree.args[0] if len(tree.args) == 1 else Apply(LIST, tree.args)
        if shape.is_vector and isinstance(listed, Apply) and listed.op == LIST and len(listed.args) > 1:
            weights = [self.value(weight) for weight in listed.args]
            if {weight.shape for weight in weights} - {NUMBER} == {shape}:
                return rowwise_categorical_law(self.tape, [*map(self.tape.stored, weights)], shape)
        return categorical_law(self.tape, self.value(listed))

    def _moments(self, tree: Apply) -> tuple[Value, Value]:
        return self.value(tree.args[0]), self._matrix(tree.args[1])

    def normals_in_turn(self, tree: Apply, elements: Sequence[Node]) -> list[Apply]:
        return multi_normal.in_turn(self.tape, *self._moments(tree), elements)

    def laws_for(self, statement: Statement, lefts: Sequence[Value]) -> list[Law]:
        """Returns the law of each name on a line. Those of a MultiNormal are each given the names before."""
        tree = statement.tree
        if isinstance(tree, Apply) and tree.op == "MultiNormal" and len(lefts) > 1:
            return [self.law_of_terms([Term(each)]) for each in self.normals_in_turn(tree, [x.tree for x in lefts])]
        return [self.law(tree, lefts[0].shape)] * len(lefts)

    def bounds(self, statement: Statement, name: str) -> list[Bound]:
        typed = bounds_of(statement.truncation, name, statement.names) if statement.truncation else []
        return [(op, self.tape.stored(self.value(limit))) for op, limit in typed]

    def stick_law(self, weights: Value) -> Law:
        return self.law_of_terms([Term(shares.stick_betas(self.tape, weights))])

    def chance(self, law: Law, bounds: Sequence[Bound]) -> Node:
        """Returns the chance that a law gives to its truncation."""
        if not law.terms:
            raise SettingsError(CANNOT_TRUNCATE)
        if law.is_discrete:
            bounds = [(op, minus(inclusive(op, at), ONE) if ">" in op else inclusive(op, at)) for op, at in bounds]
        lows, highs = ([limit for op, limit in bounds if sign in op] for sign in "><")
        ends = map(self.joint.stored, (joined("max", lows or [BOTTOM]), joined("min", highs or [TOP])))
        return chance_between(law, next(ends), next(ends), self.joint.sign_of)
