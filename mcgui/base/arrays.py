"""The types of arrays, and quicker forms of a few of NumPy's functions."""

from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Counts: TypeAlias = NDArray[np.int64]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Numeric: TypeAlias = Array | float  # one number may stand for a whole array of it
Range: TypeAlias = tuple[float, float]

_LONG = 4096  # from this length, mispredicted branches cost `np.where` more than a few further calls do
_MOST_COMPARED = 32  # edges; with more, a binary search is quicker despite its branches


def any_of(values: Any) -> bool:
    """Returns what `np.any` does, without its overhead on a short array."""
    return bool(np.count_nonzero(values) if isinstance(values, np.ndarray) else values)


def all_of(values: Any) -> bool:
    """Returns what `np.all` does, without its overhead on a short array."""
    return bool(np.count_nonzero(values) == values.size if isinstance(values, np.ndarray) else values)


def common_shape(arrays: Iterable[Numeric]) -> tuple[int, ...]:
    shapes = {getattr(each, "shape", ()) for each in arrays}
    return shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)


def spread_to(value: Numeric | Mask, shape: tuple[int, ...]) -> Any:
    """Returns the value itself if it has this shape, and otherwise a view that repeats it."""
    return value if getattr(value, "shape", ()) == shape else np.broadcast_to(value, shape)


def select(condition: Any, yes: Numeric, no: Numeric) -> Any:
    """Returns `np.where` of floats. A long array is masked bit by bit, which takes no branch."""
    if np.size(condition) < _LONG:
        return np.where(condition, yes, no)
    yes_bits, no_bits = (np.asarray(each, dtype=float).view(np.int64) for each in (yes, no))
    bits = (yes_bits ^ no_bits) & np.negative(condition.view(np.int8)).astype(np.int64)
    bits ^= no_bits
    return bits.view(float)


def edges_passed(edges: Array, values: Array, side: Literal["left", "right"]) -> Indices:
    """Returns what `np.searchsorted` does for defined values. A few edges are compared in turn, with no branch."""
    if len(edges) > _MOST_COMPARED or values.size < _LONG:
        return np.searchsorted(edges, values, side)
    counts, passes = np.zeros(values.shape, dtype=np.uint8), np.greater if side == "left" else np.greater_equal
    for edge in edges.tolist():
        counts += passes(values, edge).view(np.uint8)
    return counts.astype(np.intp)
