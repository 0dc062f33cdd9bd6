"""Where a formula does something sudden: its jumps, kinks, poles and narrow peaks.

No grid is fine enough for every peak, but the formula gives them away: exp(−((x − 0.3)/1e-9)²) can only
be sharp where x − 0.3 vanishes. So we find the zeros of its inner expressions, and integrate between them.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.roots import refine_roots, scan_grid, zeros
from mcgui.base.threads import raise_if_cancelled
from mcgui.language.evaluation.formula import Formula
from mcgui.language.tree import Node
from mcgui.reference.critical_expressions import critical_expressions


def find_breakpoints(trees: Iterable[Node], name: str, low: float, high: float, known: Iterable[Any] = ()) -> Array:
    """The sorted landmarks inside (low, high) of formulas in one variable, with those already `known`."""
    breakpoints = np.array([float(point) for point in known if low < point < high])
    grid = scan_grid(low, high, breakpoints)
    for expression in dict.fromkeys(expression for tree in trees for expression in critical_expressions(tree)):
        raise_if_cancelled()
        formula = Formula(expression)
        with np.errstate(all="ignore"):
            found = zeros(lambda x, formula=formula: formula.raw({name: x}), grid)  # type: ignore[misc]
        if len(found) > 50 and math.isinf(high - low):
            found = found[np.abs(found) < 200]  # further out the grid is too coarse for a periodic formula
        breakpoints = np.append(breakpoints, found)
        grid = np.union1d(grid, found)
    return distinct(breakpoints, low, high)


def distinct(breakpoints: Array, low: float, high: float) -> Array:
    """Drops landmarks that only rounding sets apart from a neighbour or an end."""
    edges = np.unique(np.concatenate([[low, high], breakpoints[(breakpoints > low) & (breakpoints < high)]]))
    with np.errstate(over="ignore"):
        apart = np.diff(edges) > 2e-14 * np.minimum(np.abs(edges[1:]), np.abs(edges[:-1]))
    keep = apart[:-1].copy()
    keep[-1:] &= apart[-1]
    return np.asarray(edges[1:-1][keep])


def edges_of(low: float, high: float, breakpoints: Array) -> Array:
    return np.concatenate(
        [[low], breakpoints if len(breakpoints) or math.isfinite(low) or math.isfinite(high) else [0.0], [high]]
    )


def first_stretch(
    is_bad: Callable[[Array], Any], low: float, high: float, breakpoints: Array
) -> tuple[float, float] | None:
    """The first part of the range, of some length, on which `is_bad` holds."""
    edges = edges_of(low, high, breakpoints)
    limit = max(1e12, 1e3 * np.abs(edges[np.isfinite(edges)]).max())
    pieces = np.clip(edges, -limit, limit)
    inside = pieces[:-1, None] + np.diff(pieces)[:, None] * np.array([0.3, 0.5, 0.7])
    grid = np.union1d(scan_grid(low, high), inside)
    # Right beside a landmark, rounding alone can make a value undefined.
    piece = np.clip(np.searchsorted(pieces, grid) - 1, 0, len(pieces) - 2)
    gap = np.minimum(grid - pieces[piece], pieces[piece + 1] - grid)
    grid = grid[gap > np.minimum(1e-6 * np.maximum(np.abs(grid), 1), 1e-3 * np.diff(pieces)[piece])]
    with np.errstate(all="ignore"):
        bad = np.asarray(is_bad(grid))
    runs = np.flatnonzero(bad[:-1] & bad[1:])
    if not len(runs):
        return None
    first = runs[0]
    last = first + np.argmin(np.append(bad[first:], False)) - 1

    def boundary(before: int) -> float:
        if (reached := edges[(edges >= grid[before]) & (edges <= grid[before + 1])]).size:
            return float(reached[0])
        with np.errstate(all="ignore"):
            return float(
                refine_roots(lambda x: is_bad(x.ravel()).reshape(x.shape) - 0.5, grid[[before]], grid[[before + 1]])[0]
            )

    return boundary(first - 1) if first else low, boundary(last) if last < len(grid) - 1 else high
