"""Quadrature nodes for two or three variables, or for counts: a double-exponential rule inside another.

Each variable's range is cut at the breakpoints that it has for the values of the variables before it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from mcgui.base.arrays import Array, Indices, Numeric
from mcgui.base.roots import refine_roots
from mcgui.base.threads import raise_if_cancelled
from mcgui.language.evaluation.formula import Formula
from mcgui.probability.region import Axis, Points, Random, Region, Span
from mcgui.reference.quadrature.tanh_sinh import TanhSinh

_CHUNK = 1 << 16
_MOST_COUNTS = 200_000
_MOST_PIECES = 400
_ONE_SD = (0.16, 0.84)  # the quantiles a standard deviation either side of a normal law's mean
_LEAST_WIDTH = 1e-300  # so that a law with no width still has a scale
_NARROWEST_PIECE = 1e-14  # relative to its ends; only rounding sets closer ones apart
_LAST_T = 3.05  # the outermost nodes then lie about as near the ends as floats can resolve
# An infinite range is searched for zeros at sinh(s) widths from its centre: evenly in s, then at a few far places.
_EVEN_SEARCH, _FAR_SEARCH = 8, np.array([15, 30])
_TAIL_CHANCE = 1e-15  # the bulk of a count leaves out no more than rounding would
_LEAST_BULK = 4  # added to its width, so that a count with one likely value still gets a margin
_ORDER_PER_BULK = 16  # at this order, each margin is as wide as the bulk

# Nodes along one variable: the outer row that owns each, its place, its weight and its depth.
_AxisNodes: TypeAlias = tuple[Indices, Array, Array, Array]


class TooIntricateError(Exception):
    """The rule would need more nodes than is reasonable."""


@dataclass(frozen=True)
class Nodes:
    points: Points
    weights: Array
    depth: Array  # −log of the relative distance to the nearest end, pole or infinity


def _column(value: Numeric, rows: int) -> Array:
    return np.broadcast_to(np.asarray(value, dtype=float), (rows,))


def _width(axis: Axis, given: Points, rows: int) -> Array:
    if isinstance(axis, Span):
        return _column(axis.width, rows)
    low, high = (axis.law.from_unit(np.full(rows, p), given) for p in _ONE_SD)
    return np.asarray(np.maximum(np.abs(high - low), _LEAST_WIDTH))


def _zeros(formula: Formula, axis: Axis, given: Points, grid: Array) -> tuple[Indices, Array]:
    """Returns the zeros along each row of `grid`, as their rows and places."""

    def along(x: Array, rows: Indices) -> Array:
        earlier = {name: given[name][rows] for name in formula.names - {axis.name}}
        return np.asarray(formula.raw({**earlier, axis.name: x}))

    values = along(grid, np.arange(len(grid))[:, None])
    before, after = values.ravel()[:-1], values.ravel()[1:]
    is_crossed = ((before > 0) & (after < 0)) | ((before < 0) & (after > 0)) | ((before != 0) & (after == 0))
    is_crossed[grid.shape[1] - 1 :: grid.shape[1]] = False  # from the end of one row to the start of the next
    rows, cells = np.divmod(np.flatnonzero(is_crossed), grid.shape[1])
    if len(rows) > _MOST_PIECES * len(grid):
        raise TooIntricateError
    if not len(rows):
        return rows, np.empty(0)
    brackets = grid[rows, cells], grid[rows, cells + 1]
    return rows, refine_roots(lambda x, which: along(x, rows[which]), *brackets, sections=2)


def pieces(axis: Axis, critical: list[Formula], given: Points, rows: int, order: int) -> Array:
    """Returns each row's ends of the range with its breakpoints between them, sorted and padded with repeats."""
    # Where nothing depends on the earlier variables, one row serves for all.
    shared = not axis.names
    low, high = (_column(end, 1 if shared else rows)[:, None] for end in axis.bounds(given))
    edges = np.hstack([low, *(_column(point, len(low))[:, None] for point in axis.breakpoints(given)), high])
    edges = np.sort(np.clip(edges, low, high))
    fractions = np.linspace(0, 1, 2 * order + 1)
    if np.isfinite(high - low).all():
        grid = low + (high - low) * fractions
    else:
        centre = np.where(np.isfinite(edges), edges, -np.inf).max(axis=1, keepdims=True)
        offsets = np.sinh(np.concatenate([-_FAR_SEARCH[::-1], _EVEN_SEARCH * (2 * fractions - 1), _FAR_SEARCH]))
        grid = np.clip(centre + _width(axis, given, len(low))[:, None] * offsets, low, high)
    for formula in (ordered := sorted(critical, key=lambda each: len(each.names))):
        raise_if_cancelled()
        if len(formula.names) > 1:
            edges, grid = (np.broadcast_to(each, (rows, each.shape[1])) for each in (edges, grid))
        owners, places = _zeros(formula, axis, given, grid)
        if len(owners):
            slots = np.arange(len(owners)) - np.searchsorted(owners, owners)
            found = np.repeat(grid[:, :1], slots.max() + 1, axis=1)
            found[owners, slots] = places
            filler = np.arange(found.shape[1]) >= np.bincount(owners, minlength=len(grid))[:, None]
            edges = np.sort(np.hstack([edges, np.where(filler, edges[:, :1], found)]))
            grid = grid if formula is ordered[-1] else np.sort(np.hstack([grid, found]))
            if edges.shape[1] > _MOST_PIECES:
                raise TooIntricateError
    return np.broadcast_to(edges, (rows, edges.shape[1]))


def _towards_infinity(rule: TanhSinh) -> tuple[Array, Array]:
    """Returns the log distances of an infinite piece's nodes, in widths, and the steps between them.

    The plain map would waste its nodes, since most integrands are gone within a few widths.
    """
    t = rule.t
    log_distances = 1.1 * np.sinh(1.3 * t) - 0.25 * np.expm1(-1.1 * t)
    derivatives = 1.43 * np.cosh(1.3 * t) + 0.275 * np.exp(-1.1 * t)
    return log_distances, derivatives * rule.step


def _continuous(axis: Axis, edges: Array, given: Points, order: int) -> Iterator[_AxisNodes]:
    """Yields the nodes of every piece between each row's edges, in chunks."""
    left, right = edges[:, :-1], edges[:, 1:]
    owners, pieces = np.nonzero(right - left > _NARROWEST_PIECE * np.minimum(np.abs(left), np.abs(right)))
    left, right = left[owners, pieces][:, None], right[owners, pieces][:, None]
    widths = _width(axis, given, len(edges))[owners][:, None] if np.isinf(right - left).any() else left
    rule = TanhSinh.whole(order, _LAST_T / order)
    t = rule.t
    gaps, unit_weights = rule.from_nearer_end()
    far, far_rate = _towards_infinity(rule)
    batch = max(1, _CHUNK // len(t))
    for start in range(0, len(owners), batch):
        a, b, width = (each[start : start + batch] for each in (left, right, widths))
        x = (b - a) * np.copysign(gaps, -t)
        x += np.hstack([a, b]).repeat(order, axis=1)  # each node is placed from its nearer end
        weight, depth = (b - a) * unit_weights, np.broadcast_to(np.abs(rule.logits), x.shape)
        if (endless := np.isinf(b - a)).any():
            distance = width * np.exp(far)
            x = np.where(endless, np.where(np.isinf(b), a + distance, b - distance), x)
            weight, depth = np.where(endless, distance * far_rate, weight), np.where(endless, np.abs(far), depth)
        columns = np.repeat(owners[start : start + batch], len(t)), x.ravel(), weight.ravel(), depth.ravel()
        inside = ((x > a) & (x < b)).ravel()
        yield (
            columns
            if inside.all()
            else (columns[0][inside], columns[1][inside], columns[2][inside], columns[3][inside])
        )


def _counts(axis: Random, given: Points, rows: int, order: int) -> Iterator[_AxisNodes]:
    """Yields the counts that matter for each row, in chunks."""
    bulk = np.array(
        [
            axis.law.from_unit(np.full(rows, p), given)
            for p in np.append(_TAIL_CHANCE, np.arange(1, 9) / 8 - _TAIL_CHANCE)
        ]
    )
    low, high = axis.bounds(given)
    # The tail grows with the order, so a sum that does not converge never settles.
    margin = np.ceil((bulk.max(axis=0) - bulk.min(axis=0) + _LEAST_BULK) * order / _ORDER_PER_BULK)
    first, last = np.maximum(bulk.min(axis=0) - margin, low), np.minimum(bulk.max(axis=0) + margin, high)
    if not (length := np.max(last - first) + 1) <= _MOST_COUNTS:
        raise TooIntricateError
    batch = max(1, int(_CHUNK // length))
    for start in range(0, rows, batch):
        x = first[start : start + batch, None] + np.arange(length)
        owners, places = np.nonzero(x <= last[start : start + batch, None])
        yield owners + start, x[owners, places], np.ones(len(owners)), np.zeros(len(owners))


def nodes(region: Region, critical: list[list[Formula]], order: int) -> Iterator[Nodes]:
    """Returns the whole rule, in chunks, with 2·order nodes on each piece of each variable."""

    def expand(outer: Nodes, level: int) -> Iterator[Nodes]:
        if level == len(region.axes):
            yield outer
            return
        axis = region.axes[level]
        for start in range(0, len(outer.weights), batch := max(1, _CHUNK // order)):
            given = {name: column[start : start + batch] for name, column in outer.points.items()}
            rows = len(outer.weights[start : start + batch])
            if isinstance(axis, Random) and axis.discrete:
                parts = _counts(axis, given, rows, order)
            else:
                parts = _continuous(axis, pieces(axis, critical[level], given, rows, order), given, order)
            for owners, x, weights, depth in parts:
                raise_if_cancelled()
                points = {name: column.take(owners) for name, column in given.items()} | {axis.name: x}
                outer_weights, outer_depth = (each[start:].take(owners) for each in (outer.weights, outer.depth))
                inner = Nodes(points, outer_weights * weights, np.maximum(outer_depth, depth))
                yield from expand(inner, level + 1)

    return expand(Nodes({}, np.ones(1), np.zeros(1)), 0)
