"""Sums of squares over many rows, as sums over a few. This makes a Normal regression cost nothing for each row.

Gram–Schmidt on the columns keeps the digits that sums of products would lose on uncentred data, such as years.
"""

import numpy as np

from mcgui.base.arrays import Array, Indices
from mcgui.probability.posterior.kernel.arithmetic import combine, terms_of
from mcgui.probability.posterior.kernel.graph import Node

_LEAST_SAVING = 2  # times fewer rows; with less, the shorter form has more steps for nothing
_MOST_WORK = 5e8  # multiplications in the factoring, which take about half a second


def shortened(residual: Node, weights: Array) -> list[tuple[Node, int]] | None:
    """Returns short vectors and their lengths, whose squares add up to Σ weights · residual², if there are any.

    There are if each term is a number times a column, or is looked up by one grouping, as theta[group] is.
    """
    terms, offset = terms_of(residual)
    grouped = [(weight, source) for weight, source in terms if source.rows > 1]
    plain = [(weight, source) for weight, source in terms if source.rows == 1]
    if not all(source.op == "take" and np.array_equal(source.data, grouped[0][1].data) for _, source in grouped):
        return None
    sources = [source.args[0] for _, source in grouped] + [source for _, source in plain]
    groups = sources[0].rows if grouped else 0
    rows = len(weights)
    if _LEAST_SAVING * (groups * len(grouped) + len(plain) + 1) > rows or rows * len(terms) ** 2 > _MOST_WORK:
        return None
    if any(source.rows != groups for source in sources[: len(grouped)]):
        return None
    columns = np.empty((len(terms) + 1, rows))
    for column, values in zip(columns, [*(weight for weight, _ in grouped + plain), offset], strict=True):
        column[:] = np.ravel(values)
    columns *= np.sqrt(weights)
    if not np.isfinite(columns).all():
        return None

    def vector(factors: Array, first: int) -> tuple[Node, int]:
        return combine(zip(factors[:-1, :, None], sources[first:], strict=True), factors[-1, :, None]), factors.shape[1]

    parts = [vector(_remove_by_group(columns[at:], grouped[0][1].data, groups), at) for at in range(len(grouped))]
    return [*parts, vector(_triangle(columns[len(grouped) :]), len(grouped))]


def _remove_by_group(columns: Array, index: Indices, groups: int) -> Array:
    """Returns how far each column lies along the first within each group, and takes that part out of it."""
    norms = np.sqrt(np.bincount(index, columns[0] ** 2, groups))
    unit = columns[0] / np.where(norms > 0, norms, 1.0)[index]
    along = np.array([np.bincount(index, unit * column, groups) for column in columns], dtype=float)
    columns -= along[:, index] * unit
    return along


def _triangle(columns: Array) -> Array:
    """Returns R of their QR factors, transposed. LAPACK's rounding would change with its number of threads."""
    triangle = np.zeros((len(columns), len(columns)))
    for at, column in enumerate(columns):
        products = np.einsum("kn,n->k", columns[at:], column)
        if products[0] > 0:
            triangle[at:, at] = products / np.sqrt(products[0])
            columns[at + 1 :] -= (products[1:, None] / products[0]) * column
    return triangle
