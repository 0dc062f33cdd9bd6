"""Operations across the elements of vectors. A sum over elements is taken as early as it can be."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from mcgui.base.arrays import Array, Indices, Numeric
from mcgui.probability.posterior.kernel.arithmetic import Term, combine, factors_of, multiply, product, scale, terms_of
from mcgui.probability.posterior.kernel.graph import Node, constant, digest, hull, node, writing
from mcgui.probability.posterior.kernel.squares import shortened
from mcgui.probability.program.vector_operations import element, joined

_MOST_DENSE = 2048  # entries of a matrix of groups that BLAS multiplies sooner than a sparse product is called


def spread(x: Node, length: int) -> Node:
    """Returns it with a row of its own for each element."""
    if x.rows == length:
        return x
    if x.is_constant:
        return replace(x, rows=length, data=(column := np.full((length, 1), x.data)), key=digest(column))
    return node("spread", [x], np.positive, rows=length, bounds=(x.low, x.high), is_finite=True)


def take(x: Node, index: Indices) -> Node:
    """Returns the elements at constant places, counted from 0."""
    if x.rows == 1:
        return x
    if x.is_constant:
        return constant(x.data[index])
    is_run = len(index) == 1 or bool((np.diff(index) == 1).all())
    if is_run and len(index) == x.rows:
        return x
    if x.op == "stack" and len(index) == 1 and len(x.args) == x.rows:
        return x.args[int(index[0])]
    op = "slice" if is_run else "take"
    return node(op, [x], None, rows=len(index), data=index, key=digest(index), bounds=(x.low, x.high), is_finite=True)


def pick(x: Node, length: int, places: Node) -> Node:
    """Returns the elements at places that vary, counted from 1."""
    args = [spread(x, length), places]
    return node("pick", args, writing(element), rows=places.rows, bounds=(x.low, x.high), is_smooth=x.is_smooth)


def stack(parts: Sequence[Node]) -> Node:
    if len(parts) == 1:
        return parts[0]
    return node("stack", parts, writing(joined), rows=sum(x.rows for x in parts), bounds=hull(parts), is_finite=True)


def cumulative(x: Node, length: int) -> Node:
    return node("cumsum", [spread(x, length)], partial(np.add.accumulate, axis=0), is_finite=True)


def total(x: Node, length: int) -> Node:
    return scale(float(length), x) if x.rows == 1 else transform(np.ones((1, length)), x)


def transform(matrix: Array, x: Node) -> Node:
    """Returns the product of a constant matrix and a vector."""
    if x.is_constant or x.rows == 1:
        return _transformed(matrix, x)
    if len(matrix) >= x.rows:
        return _matrix_product(matrix, x)
    terms, offset = terms_of(x)
    parts: list[Term] = [
        (_applied(matrix, weight), source) if source.rows == 1 else (1.0, _transformed(matrix * _row(weight), source))
        for weight, source in terms
    ]
    return combine(parts, _applied(matrix, offset))


def _row(weight: Numeric) -> Numeric:
    return weight.T if isinstance(weight, np.ndarray) else weight


def _applied(matrix: Array, column: Numeric) -> Numeric:
    if isinstance(column, np.ndarray):
        return np.asarray(np.einsum("kn,nc->kc", matrix, column))
    return np.add.reduce(matrix, axis=1, keepdims=True) * column if column else 0.0


def _apart(x: Node) -> tuple[Node, Node]:
    """Returns the factors that are the same for all elements, and the others."""
    factors = factors_of(x)
    return product([each for each in factors if each[0].rows == 1]), product([f for f in factors if f[0].rows > 1])


def _transformed(matrix: Array, x: Node) -> Node:
    """Returns the product of a matrix and a node that is not a sum of vectors."""
    if x.is_constant:
        return constant(_applied(matrix, x.data))
    if x.rows == 1:
        return scale(_applied(matrix, 1.0), x)
    if x.op == "product" and any(arg.rows == 1 for arg in x.args):
        shared, own = _apart(x)
        return multiply(shared, transform(matrix, own))
    if x.op == "take" and x.args[0].rows < x.rows:
        return transform(np.array([np.bincount(x.data, row, x.args[0].rows) for row in matrix]), x.args[0])
    if len(matrix) > 1:
        return _matrix_product(matrix, x)
    if x.op == "where" and x.args[0].is_constant and x.args[0].is_finite and x.args[1].rows == x.args[2].rows == 1:
        is_yes = x.args[0].data != 0
        return combine([(_applied(matrix, 1.0 * is_yes), x.args[1]), (_applied(matrix, 1.0 * ~is_yes), x.args[2])])
    if x.op == "product" and x.data == (2.0,):
        sign = -1.0 if matrix.min() < 0 else 1.0
        if parts := shortened(x.args[0], sign * matrix[0]):
            return combine([(sign, total(product([(part, 2.0)]), length)) for part, length in parts])
    return _matrix_product(matrix, x)


def _matrix_product(matrix: Array, x: Node) -> Node:
    bounds = (0.0 if x.low >= 0 and matrix.min() >= 0 else -np.inf, np.inf)
    return node("matrix", [x], None, rows=len(matrix), data=matrix, key=digest(matrix), bounds=bounds, is_finite=True)


def scatter(x: Node, index: Indices, groups: int) -> Node:
    """Returns the sum of the elements in each group, which is the transpose of `take`."""

    def sums(weight: Numeric) -> Array:
        return np.asarray(np.bincount(index, np.broadcast_to(np.ravel(weight), len(index)), groups), float)[:, None]

    def scattered(weight: Numeric, source: Node) -> Node:
        shared, own = _apart(source)
        weights = np.broadcast_to(np.ravel(weight), len(index))
        if groups * len(index) <= _MOST_DENSE:
            return multiply(shared, _matrix_product(np.where(index == np.arange(groups)[:, None], weights, 0.0), own))
        key = (digest(index), digest(weight))
        return multiply(shared, node("scatter", [own], None, rows=groups, data=(index, weights), key=key))

    terms, offset = terms_of(x)
    if sum(source.rows > 1 for _, source in terms) > 1:
        return scattered(1.0, x)
    parts = [(sums(weight), each) if each.rows == 1 else (1.0, scattered(weight, each)) for weight, each in terms]
    return combine(parts, sums(offset))
