"""Instructions bound to their arrays, so that running one is a call without arguments."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from mcgui.base.arrays import Array, Numeric
from mcgui.probability.posterior.kernel.instructions import Instruction

Bound = Callable[[], object]

# BLAS shares a product with more multiplications, or a longer sum, among its threads, which changes the rounding.
_BLAS_PRODUCT, _BLAS_SUM = 1 << 18, 1 << 13
_FEWEST_AT_ONCE = 4  # chains; for fewer, reading the whole matrix again costs more than the arithmetic
_MOST_SPREAD = 1 << 13  # elements of a constant that is copied to every chain, since broadcasting takes thrice as long


def bind(instruction: Instruction, args: list[Any], out: Array) -> list[Bound]:
    op, data = instruction.op, instruction.data
    if op == "matrix":
        return _matrix_product(data, args[0], out)
    if op == "take":
        if out.flags.c_contiguous:
            return [partial(args[0].take, data, 0, out, "clip")]
        return [partial(args[0].T.take, data, 1, out.T, "clip")]
    if op == "scatter":
        index, weights = data
        shape = (len(out), len(index))
        matrix = import_module("scipy.sparse").csc_array((np.array(weights), index, np.arange(len(index) + 1)), shape)
        return [lambda: np.copyto(out, matrix @ args[0])]
    if op == "stack":
        parts = [arg if np.shape(arg)[1:] == out.shape[1:] else _across(arg, out.shape[1]) for arg in args]
        return [partial(np.concatenate, parts, 0, out)]
    assert not isinstance(op, str)
    if not isinstance(op, np.ufunc):
        return [partial(op, *[np.full((1, 1), arg) if isinstance(arg, float) else arg for arg in args], out=out)]
    ready = [
        arg if isinstance(own, Instruction) else _constant(arg, out)
        for own, arg in zip(instruction.args, args, strict=True)
    ]
    return [partial(op, *ready, out=out) if op in (np.maximum, np.minimum) else partial(op, *ready, out)]


def _across(values: Numeric, chains: int) -> Array:
    return np.full((np.size(values), chains), values)


def _constant(values: Numeric, out: Array) -> Array:
    if isinstance(values, float):
        return np.array(values)
    return _across(values, out.shape[1]) if out.size <= _MOST_SPREAD and out.flags.c_contiguous else values


def _matrix_product(matrix: Array, x: Array, out: Array) -> list[Bound]:
    """Returns the calls of a product, in pieces that BLAS keeps on one thread."""
    (rows, inner), chains = matrix.shape, out.shape[1]
    at_once = _BLAS_PRODUCT // matrix.size if inner <= _BLAS_SUM else 0  # chains
    # dot is quicker to call than matmul, and lets go of the GIL even where its result is small.
    if at_once >= chains and out.flags.c_contiguous and x.flags.c_contiguous:
        return [partial(matrix.dot, x, out)]
    if at_once >= min(chains, _FEWEST_AT_ONCE) and out.flags.f_contiguous and x.flags.f_contiguous:
        return [
            partial(x.T[at : at + at_once].dot, matrix.T, out.T[at : at + at_once]) for at in range(0, chains, at_once)
        ]
    if rows >= inner:
        size = max(1, _BLAS_PRODUCT // (inner * chains))
        return [partial(np.matmul, matrix[at : at + size], x, out[at : at + size]) for at in range(0, rows, size)]
    size = max(1, min(_BLAS_PRODUCT // (rows * chains), _BLAS_SUM))
    starts = range(0, inner, size)
    pieces = np.empty((len(starts), *out.shape))
    calls: list[Bound] = [
        partial(np.matmul, matrix[:, at : at + size], x[at : at + size], piece)
        for at, piece in zip(starts, pieces, strict=True)
    ]
    return [*calls, partial(np.add.reduce, pieces, 0, None, out)]
