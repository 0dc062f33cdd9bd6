"""Where a formula does something sudden: its jumps, kinks, poles and narrow peaks.

No grid is fine enough for every peak, but the formula gives them away: exp(−((x − 0.3)/1e-9)²) can only
be sharp where x − 0.3 vanishes. So we find the zeros of its inner expressions, and integrate between them.
"""

import math
from collections.abc import Callable, Iterable

import numpy as np

from mcgui.base.arrays import Array, Indices, Mask, Range
from mcgui.base.roots import refine_roots, scan_grid, zeros
from mcgui.base.threads import raise_if_cancelled
from mcgui.language.evaluation.formula import Formula
from mcgui.language.evaluation.log_scaled import evaluate_log_scaled
from mcgui.language.tree import Node, names_in
from mcgui.reference.critical_expressions import critical_expressions

# So many zeros on an infinite range suggest a periodic formula, for which the grid is too coarse further out.
_MANY_ZEROS, _PERIODIC_REACH = 50, 200
_LEAST_SEPARATION = 2e-14  # relative; only rounding sets closer points apart
_UNEVEN_FRACTIONS = np.array([0.2137, 0.7791])  # of a gap; they do not fall on the zeros of a periodic formula
_LOST = 0.1  # a relative error that leaves the sign in doubt
_FARTHEST, _PAST_EDGES = 1e12, 1e3  # an infinite end is stood in for by this, or by so many times the farthest edge
_INNER_FRACTIONS = np.array([0.3, 0.5, 0.7])  # so that even a piece narrower than the grid has a run of points
# Right beside a breakpoint, rounding alone can make a value undefined. The lesser of these margins is left out.
_MARGIN_OF_PLACE, _MARGIN_OF_PIECE = 1e-6, 1e-3


def find_breakpoints(trees: Iterable[Node], name: str, low: float, high: float, known: Iterable[float] = ()) -> Array:
    """Returns the sorted breakpoints inside (low, high) of formulas in one variable, with those already `known`."""
    breakpoints = np.array([float(point) for point in known if low < point < high])
    grid = scan_grid(low, high, breakpoints)
    sources = {expression: tree for tree in trees for expression in critical_expressions(tree)}
    for expression, tree in sources.items():
        raise_if_cancelled()
        formula = Formula(expression)
        with np.errstate(all="ignore"):
            found = zeros(lambda x, formula=formula: formula.raw({name: x}), grid)  # type: ignore[misc]
        if len(found) > _MANY_ZEROS and math.isinf(high - low):
            found = found[np.abs(found) < _PERIODIC_REACH]
        found = _without_echoes(formula, tree, name, found, low, high)
        breakpoints = np.append(breakpoints, found)
        grid = np.union1d(grid, found)
    return distinct(breakpoints, low, high)


def _without_echoes(expression: Formula, tree: Node, name: str, found: Array, low: float, high: float) -> Array:
    """Returns one zero for each stretch on which an expression and its formula are mere rounding; none at an end.

    In floats cos(π/2 − x) vanishes near 1e-16, and 1 − sin x well before π/2. The pole that they make is at the end.
    """
    points = np.unique(np.concatenate([[low, high], found[(found > low) & (found < high)]]))
    if len(points) == 2:
        return found
    finite = points[np.isfinite(points)]
    near = np.clip(points, finite[0] - abs(finite[0]) - 1, finite[-1] + abs(finite[-1]) + 1)
    between = near[:-1, None] + np.diff(near)[:, None] * _UNEVEN_FRACTIONS
    # The zeros were found in plain floats, so it is their rounding that counts, with no digits won back.
    is_joined = np.all(evaluate_log_scaled(expression.tree, {name: between}).error > _LOST, axis=1)
    if not is_joined.any() or names_in(tree) != {name}:
        return found
    whole = evaluate_log_scaled(Formula(tree).tree, {name: between[is_joined]})
    is_joined[is_joined] = ~np.all(whole.log < np.inf, axis=1) | ~np.any(whole.error < _LOST, axis=1)
    first, last = points[np.append(True, ~is_joined)][1:-1], points[np.append(~is_joined, True)][1:-1]
    return np.where((first <= 0) & (last >= 0), 0.0, first + (last - first) / 2)


def distinct(breakpoints: Array, low: float, high: float) -> Array:
    """Returns the sorted breakpoints, less those that only rounding sets apart from a neighbour or an end."""
    edges = np.unique(np.concatenate([[low, high], breakpoints[(breakpoints > low) & (breakpoints < high)]]))
    with np.errstate(over="ignore"):
        apart = np.diff(edges) > _LEAST_SEPARATION * np.minimum(np.abs(edges[1:]), np.abs(edges[:-1]))
    keep = apart[:-1].copy()
    keep[-1:] &= apart[-1:]
    return np.asarray(edges[1:-1][keep])


def edges_of(low: float, high: float, breakpoints: Array) -> Array:
    """Returns the ends with the breakpoints between them. The whole line is cut at 0 if nowhere else."""
    return np.concatenate(
        [[low], breakpoints if len(breakpoints) or math.isfinite(low) or math.isfinite(high) else [0.0], [high]]
    )


def first_stretch(is_bad: Callable[[Array], Mask], low: float, high: float, breakpoints: Array) -> Range | None:
    """Returns the first part of the range, of some length, on which `is_bad` holds."""
    edges = edges_of(low, high, breakpoints)
    limit = max(_FARTHEST, _PAST_EDGES * np.abs(edges[np.isfinite(edges)]).max())
    pieces = np.clip(edges, -limit, limit)
    inside = pieces[:-1, None] + np.diff(pieces)[:, None] * _INNER_FRACTIONS
    grid = np.union1d(scan_grid(low, high), inside)
    piece = np.clip(np.searchsorted(pieces, grid) - 1, 0, len(pieces) - 2)
    gap = np.minimum(grid - pieces[piece], pieces[piece + 1] - grid)
    grid = grid[
        gap > np.minimum(_MARGIN_OF_PLACE * np.maximum(np.abs(grid), 1), _MARGIN_OF_PIECE * np.diff(pieces)[piece])
    ]
    with np.errstate(all="ignore"):
        bad = np.asarray(is_bad(grid))
    runs = np.flatnonzero(bad[:-1] & bad[1:])
    if not len(runs):
        return None
    first = runs[0]
    last = first + np.argmin(np.append(bad[first:], False)) - 1

    def signed(x: Array, _: Indices) -> Array:
        return np.asarray(is_bad(x.ravel()).reshape(x.shape) - 0.5)

    def boundary(before: int) -> float:
        if (reached := edges[(edges >= grid[before]) & (edges <= grid[before + 1])]).size:
            return float(reached[0])
        with np.errstate(all="ignore"):
            return float(refine_roots(signed, grid[[before]], grid[[before + 1]])[0])

    return boundary(first - 1) if first else low, boundary(last) if last < len(grid) - 1 else high
