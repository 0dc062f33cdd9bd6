"""The multivariate normal, of one vector or of several names."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.errors import SettingsError
from mcgui.language.reading.distribution import ONE
from mcgui.language.syntax.vectors import INDEX, LIST
from mcgui.language.tree import Apply, Node, Number, apply
from mcgui.probability.posterior.joint.laws import ZERO, Law, less, log, over, plus, times
from mcgui.probability.program.draws import constant_covariance, covariance_size, special_draw
from mcgui.probability.program.steps import Shape
from mcgui.probability.program.tape import Tape, Value

_MOST_UNKNOWN_ROWS = 8  # an unknown covariance is factored entry by entry, in a number of steps that grows as the cube


def _element(tape: Tape, vector: Value, at: int) -> Node:
    if not vector.shape.is_vector:
        return vector.tree
    if tape.is_constant(vector):
        return Number(float(tape.numbers(vector)[at]))
    return tape.call(INDEX, [vector, Value(Number(at + 1.0))]).tree


def _constant_factor(tape: Tape, covariance: Value) -> Array:
    try:
        return np.asarray(np.linalg.cholesky(constant_covariance(tape, covariance)), dtype=float)
    except np.linalg.LinAlgError:
        raise SettingsError("This covariance matrix is not positive definite, so there is no density.") from None


def _factor(tape: Tape, covariance: Value, size: int) -> list[list[Node]]:
    """Returns the rows of Cholesky's factor, up to the diagonal."""
    if tape.is_constant(covariance):
        rows = _constant_factor(tape, covariance).tolist()
        return [[Number(entry) for entry in row[: at + 1]] for at, row in enumerate(rows)]
    if size > _MOST_UNKNOWN_ROWS:
        raise SettingsError(f"A covariance matrix with unknowns in it can have at most {_MOST_UNKNOWN_ROWS} rows.")
    factor: list[list[Node]] = [[] for _ in range(size)]
    for i, row in enumerate(factor):
        for j in range(i + 1):
            explained = plus(*(times(row[k], factor[j][k]) for k in range(j)))
            rest = less(_element(tape, covariance, i * size + j), explained)
            row.append(tape.stored(Value(apply("sqrt", rest) if i == j else over(rest, factor[j][j]))))
    return factor


def in_turn(tape: Tape, means: Value, covariance: Value, elements: Sequence[Node]) -> list[Apply]:
    """Returns for each element the Normal that it follows, given those before it."""
    size = covariance_size(means, covariance)
    if size != len(elements):
        raise SettingsError(f"This MultiNormal has {size} elements, and {len(elements)} are named for it.")
    normals, residuals = [], list[Node]()
    for at, (element, (*slopes, sd)) in enumerate(zip(elements, _factor(tape, covariance, size), strict=True)):
        moved = (times(slope, residual) for slope, residual in zip(slopes, residuals, strict=True) if slope != ZERO)
        mean = tape.stored(tape.value_of(plus(_element(tape, means, at), *moved)))
        normals.append(apply("Normal", mean, sd))
        residuals.append(tape.stored(tape.value_of(over(less(element, mean), sd))))
    return normals


def density_of(normals: Sequence[Apply], elements: Sequence[Node]) -> Node:
    return times(*(apply("dnorm", x, *normal.args) for x, normal in zip(elements, normals, strict=True)))


def vector_law(tape: Tape, means: Value, covariance: Value) -> Law:
    shape = Shape(size := covariance_size(means, covariance))
    arguments = tape.stored(means), tape.stored(covariance)
    if not tape.is_constant(covariance):

        def by_elements(x: Value) -> Node:
            elements = [_element(tape, x, at) for at in range(size)]
            normals = in_turn(tape, means, covariance, elements)
            terms = [Value(log(density_of([normal], [x]))) for normal, x in zip(normals, elements, strict=True)]
            return tape.call(LIST, terms, shape).tree

        return Law(shape, by_elements, None, arguments, has_gaps=True)
    factor = _constant_factor(tape, covariance)
    whitening = tape.constant(np.asarray(np.linalg.inv(factor), dtype=float).ravel())
    spread = Number(math.exp(np.log(np.diag(factor)).mean()))

    def log_density(x: Value) -> Node:
        standard = tape.call("transform", [whitening, Value(less(x.tree, means.tree), shape)], shape)
        return log(over(apply("dnorm", standard.tree, ZERO, ONE), spread))

    return Law(shape, log_density, lambda _: special_draw(tape, "MultiNormal", [means, covariance], shape), arguments)
