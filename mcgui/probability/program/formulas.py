"""Turns formulas into steps, checking the length of every vector on the way."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.errors import SettingsError
from mcgui.language.distributions.families import FAMILIES
from mcgui.language.reading.distribution import Term, as_draws, terms_of
from mcgui.language.syntax.vectors import DRAWS, LIST, VECTOR_FAMILIES
from mcgui.language.tree import COMPARISONS, CONDITIONS, Apply, Name, Node, Number, descend, is_op, substitute
from mcgui.probability.program.composites import ARGUMENTS, COMPOSITES, formula_of
from mcgui.probability.program.draws import special_draw
from mcgui.probability.program.steps import NUMBER, Shape
from mcgui.probability.program.tape import Tape, Value, common_shape
from mcgui.probability.program.ties import with_ties
from mcgui.probability.program.vector_calls import count_up, is_vector_call, refuse_number, vector_call

_FRESH = "fresh "  # starts the name that stands in for a draw until its shape is known


class FormulaCompiler:
    def __init__(self, parameters: Mapping[str, float], columns: Mapping[str, Array] | None = None) -> None:
        self.tape = Tape()
        self.values = {name: Value(Number(value)) for name, value in parameters.items()}
        self._columns = columns or {}
        self._letters: dict[str, Value] = {}  # the indices of the present line

    def _stored(self, value: Value) -> Value:
        return replace(value, tree=self.tape.stored(value))

    def is_data(self, name: str) -> bool:
        return name in self._columns or (name in self.values and self.tape.is_constant(self.values[name]))

    def condition(self, tree: Node) -> Value:
        value = self.value(tree)
        if not value.is_condition:
            raise SettingsError("This line neither names a value nor states a condition. Write X = …, X ~ …, or X > 0.")
        return value

    def terms(self, law: Node) -> tuple[tuple[Term, ...], Shape]:
        """Returns a typed distribution with its arguments as registers and numbers, and their common shape."""
        shapes: list[Shape] = []

        def argument(node: Node) -> Node:
            shapes.append((value := self.value(node)).shape)
            return self.tape.stored(value)

        def lifted(node: Node) -> Node:
            if not isinstance(node, Apply) or not any(is_op(part, *FAMILIES) for part in descend(node)):
                return argument(node)
            return Apply(node.op, tuple(map(argument if node.op in FAMILIES else lifted, node.args)))

        law = as_draws(law, is_law=True)
        if not any(is_op(part, *FAMILIES) for part in descend(law)):
            raise SettingsError("“~” needs a distribution, such as Normal(0, 1). For a formula, write “=”.")
        terms = terms_of(lifted(law))
        if terms[0].scale and FAMILIES[terms[0].call.op].discrete and terms[0].scale != Number(1.0):
            raise SettingsError(
                f"{terms[0].call.op} gives counts, so it can only be shifted by a whole number. To mix it with one "
                "value, write p PointMass(0) + (1 - p) Poisson(rate)."
            )
        return terms, common_shape(shapes)

    def value(self, node: Node, at_least: Shape = NUMBER) -> Value:
        """Returns the value of a formula. A distribution in it is drawn afresh for each element of the result."""
        pending: dict[str, Callable[[Shape], Value]] = {}
        value = self._elementwise(as_draws(node), pending)
        if not pending:
            return value
        shape = common_shape([value.shape, at_least])
        drawn = {name: draw(shape).tree for name, draw in pending.items()}
        return replace(value, tree=substitute(value.tree, drawn), shape=shape)

    def _named(self, name: str) -> Value:
        if name in self._columns and name not in self.values and name not in self._letters:
            if (missing := np.flatnonzero(np.isnan(self._columns[name]))).size:
                raise SettingsError(
                    f"The column {name} has no value in row {missing[0] + 1:,}. Fill it, or delete the row."
                )
            self.values[name] = self.tape.constant(self._columns[name])
        if not (found := self._letters.get(name) or self.values.get(name)):
            raise SettingsError(f"{name} has no value yet. Define it on an earlier line.")
        return found

    def _elementwise(self, node: Node, pending: dict[str, Callable[[Shape], Value]]) -> Value:
        if isinstance(node, Number):
            return Value(node)
        if isinstance(node, Name):
            return self._named(node.name)
        if node.op in FAMILIES or node.op in ("Stable", "Categorical", "Flat"):
            draw, shape = self._family(node)
            pending[name := f"{_FRESH}{len(pending)}"] = draw
            return Value(Name(name), shape)
        if node.op == "MultiNormal":
            return special_draw(self.tape, node.op, [self.value(node.args[0]), self._matrix(node.args[1])], NUMBER)
        if node.op in VECTOR_FAMILIES:
            return special_draw(self.tape, node.op, [self._stored(self.value(arg)) for arg in node.args], NUMBER)
        if node.op == DRAWS:
            return self.value(node.args[1], count_up(self.tape, Value(Number(1.0)), self.value(node.args[0])).shape)
        if node.op == LIST and all(isinstance(arg, Number) for arg in node.args):
            return self.tape.constant(np.array([arg.value for arg in node.args if isinstance(arg, Number)]))
        if node.op == "E":
            raise SettingsError(
                "A line is about one run. Put E[…] or P(…) in “show”: alone, or in one formula of it and of numbers, "
                "such as 2/P(hit), with no other of its kind."
            )
        if node.op in COMPOSITES:
            return self._composite(node)
        if is_vector_call(node):
            return vector_call(self.tape, node.op, [self.value(arg) for arg in node.args])
        args = [self._elementwise(arg, pending) for arg in node.args]
        tree, shape = Apply(node.op, tuple(arg.tree for arg in args)), common_shape([arg.shape for arg in args])
        if node.op in COMPARISONS:
            tree = with_ties(self.tape, tree)
        return Value(tree, shape, node.op in CONDITIONS or (node.op == "ifelse" and _is_logical(args)))

    def _composite(self, node: Apply) -> Value:
        args = [self._stored(self.value(arg)) for arg in node.args[: len(ARGUMENTS)]]
        if node.op != "seq":
            refuse_number(node.op, args[0])
        outer, self._letters = self._letters, dict(zip(ARGUMENTS, args, strict=False))
        try:
            return self.value(formula_of(node.op, node.args))
        finally:
            self._letters = outer

    def _family(self, node: Apply) -> tuple[Callable[[Shape], Value], Shape]:
        if node.op in FAMILIES:
            terms, shape = self.terms(node)
            return lambda shape: self.tape.sample(terms, shape), shape
        is_listed = node.op == "Categorical" and len(node.args) > 1
        args = [self.value(arg) for arg in ([Apply(LIST, node.args)] if is_listed else node.args)]
        own = args[0].shape if node.op == "Stable" else NUMBER
        return lambda shape: special_draw(self.tape, node.op, args, shape), own

    def _matrix(self, node: Node) -> Value:
        """Returns a matrix as the vector of its rows, one after another, which is what a list of lists is."""
        rows = [self.value(row) for row in node.args] if isinstance(node, Apply) and node.op == LIST else []
        if rows and any(row.shape.length != len(rows) for row in rows):
            raise SettingsError("Write the covariance matrix row by row, as in [[1, 0.8], [0.8, 1]].")
        return self.value(node)


def _is_logical(args: list[Value]) -> bool:
    """Returns whether a choice is between conditions, as `hit and miss` is."""
    branches = args[1:]
    is_truth = [
        each.is_condition or each.tree in (Number(0.0), Number(0.0, "FALSE"), Number(1.0, "TRUE")) for each in branches
    ]
    return all(is_truth) and any(each.is_condition for each in branches)
