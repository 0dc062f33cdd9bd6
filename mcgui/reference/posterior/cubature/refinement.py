"""Finer and wider grids, until two agree on every moment or the budget is spent."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mcgui.base.arrays import Array, Mask
from mcgui.reference.posterior.cubature.grid import Axis, Grid
from mcgui.reference.posterior.mode import Mode
from mcgui.reference.posterior.surface import Surface

MOST_DIMENSIONS = 3
SETTLED = 3e-6  # grids that agree this well, in sds, do not do so by chance
_BUDGET = 30_000_000  # array elements in the density, for all the grids together
_MOST_NODES = {0: 200_000, 1: 20_000, 2: 60_000, 3: 60_000}  # likewise, by the dimensions; 0 if all are discrete
_MODE_ELEMENTS = 40  # what each mode adds to the cost of a node
_SHOWN_ELEMENTS = 30  # and each quantity, whose moments and quantiles pass over the whole grid
_FURTHEST = 1e12  # sds
_FIRST_AXES = {1: (20.0, 0.1), 2: (7.0, 0.5), 3: (5.0, 0.9)}  # reach and step, before stretching
_FIRST_COUNTS = {1: 1000, 2: 100, 3: 30}  # on each side of the modes, for a discrete unknown
_GROWTH, _LEAST_GROWTH = 2.9, 1.13  # of the nodes in all, and along each axis; uneven, so that no two grids share any
_ROUGH = 0.03  # axes whose roughness is at least this share of the worst are refined together
_RIPPLE_ORDER = 8  # of the differences that show where the density ripples
_CENTRAL, _MOST_ZOOMS = 0.8, 8  # the share of the ripples at the mode that calls for a zoom
_COARSE = 0.6  # with a longer step, any peak looks sharp
_SHARP = 0.25  # of the ripples of half the order: a spike has as many, and a smooth peak far fewer
_NEGLIGIBLE = 1e-9  # the share of a moment in a slice that can be left out
_LEAST_REACH = 4.0  # to which a rough grid may be trimmed
_WIDENING = 1.5
_BEYOND = 10.0  # what lies beyond an edge is taken to be at most this many times what lies in its last unit
_AT_WALLS = 0.1  # of the roughness is taken as error, since at a wall two grids now and then agree by chance
_HUGE = 1e100  # a quantity beyond this is about to overflow when squared
_APART = 4.0  # sds
_SLOW_GROWTH = 1.7  # where a grid also widens, or the budget is short; two that are more alike would agree anyway
_MOST_GRIDS = 14


@dataclass(frozen=True, eq=False)
class Level:
    """A grid, and its moments of each quantity on show."""

    grid: Grid
    means: Array
    sds: Array
    deviations: Array  # mean absolute ones, which measure a mean's error even where there is no sd
    outside: Array  # the shares of the mass, the deviation and the variance that may be missing, in three rows
    importance: Array  # each node's share of the mass, plus its shares of the moments that are wanted

    def gaps(self, other: Level) -> Array:
        """Returns how far apart two levels are, relatively, in everything up to each of the three orders."""
        mass = np.full(len(self.means), abs(self.grid.log_mass - other.grid.log_mass))
        mean = _ratio(np.abs(self.means - other.means), self.deviations)
        sd = _ratio(np.abs(self.sds - other.sds), self.sds)
        return np.maximum.accumulate([mass, mean, sd])


def levels(surface: Surface, modes: Sequence[Mode], orders: Sequence[int]) -> list[Level]:
    """Returns ever better levels. `orders` has the highest moment that is wanted of each quantity, from 0 to 2."""
    grid = Grid(surface, _apart(modes), _first_axes(surface, modes))
    found: list[Level] = []
    cost = surface.cost + _SHOWN_ELEMENTS * len(orders) + _MODE_ELEMENTS * len(grid.modes)
    most_nodes = _MOST_NODES[len(grid.axes) if surface.continuous else 0]
    budget = min(_BUDGET // cost, int(most_nodes * math.sqrt(len(grid.modes))))
    left = budget - (grid.size if surface.continuous else 0)  # one grid alone would show nothing
    while grid.size <= left and len(found) < _MOST_GRIDS:
        left -= grid.size if found or not surface.continuous else 0
        if not math.isfinite(grid.log_mass):
            break
        found.append(level := _level(grid, orders))
        axes = tuple(_fitted(level, row) for row in range(len(grid.axes)))
        is_closed = all(_is_within(new, old) for new, old in zip(axes, grid.axes, strict=True))
        if not surface.continuous and axes == grid.axes:
            return [level, level]  # a sum has no error but its tails
        if len(found) > 1 and is_closed and _worst(level.gaps(found[-2]), orders) < SETTLED:
            break
        grid = replace(grid, axes=_refined(level, axes, _GROWTH if is_closed else _SLOW_GROWTH))
        if grid.size > left:
            grid = replace(grid, axes=_refined(level, axes, _SLOW_GROWTH))
    return found


def _apart(modes: Sequence[Mode]) -> tuple[Mode, ...]:
    """Returns the modes that need a grid. One grid has every value of the discrete unknowns."""
    size = len(modes[0].root)
    kept = [modes[0]]
    for mode in modes[1:] if size else ():
        gaps = (np.linalg.solve(mode.root, (mode.point - other.point)[:size]) for other in kept)
        if len(mode.point) == size or all(np.abs(gap).max() > _APART for gap in gaps):
            kept.append(mode)
    return tuple(kept)


def _is_within(new: Axis, old: Axis) -> bool:
    margin = 0 if old.is_discrete else 2 * old.step
    return new.low >= old.low - margin and new.high <= old.high + margin


def _worst(gaps: Array, orders: Sequence[int]) -> float:
    return float(gaps[list(orders), np.arange(len(orders))].max())


def _ratio(part: Array, whole: Array) -> Array:
    return np.where(part == 0, 0.0, part / whole)


def _first_axes(surface: Surface, modes: Sequence[Mode]) -> tuple[Axis, ...]:
    unknowns = surface.target.unknowns
    reach, step = _FIRST_AXES[len(unknowns)]
    # The odd shift keeps nodes off the mode, and off symmetry about it.
    axes = [Axis(-reach - step / math.e, reach, step)] * surface.continuous
    for row, unknown in list(enumerate(unknowns))[surface.continuous :]:
        places, margin = [mode.point[row] for mode in modes], _FIRST_COUNTS[len(unknowns)]
        low, high = max(min(places) - margin, unknown.low), min(max(places) + margin, unknown.high)
        axes.append(Axis(math.ceil(low), math.floor(high), is_discrete=True))
    return tuple(axes)


def _level(grid: Grid, orders: Sequence[int]) -> Level:
    weights, importance = grid.weights, grid.weights.copy()
    edge = _edge(grid, grid.is_lost)
    figures = []
    for shown, order in zip(grid.shown, orders, strict=False):
        is_known = np.abs(shown) < _HUGE
        own_edge = edge
        if not is_known.all():
            own_edge = _edge(grid, grid.is_lost | (~is_known & (weights > 0)))
            shown = np.where(is_known, shown, 0.0)
        centre = shown.flat[weights.argmax()]  # so that a constant comes out exactly
        mean = centre + (weights * (shown - centre)).sum()
        gaps = np.abs(shown - mean)
        terms = [weights, first := weights * gaps, first * gaps]
        totals = np.array([term.sum() for term in terms])
        missing = _ratio(np.array([term[own_edge].sum() for term in terms]), totals)
        if order and totals[order] > 0:
            importance += terms[order] / totals[order]
        figures.append([mean, np.sqrt(totals[2]), totals[1], *missing])
    means, sds, deviations, *outside = np.array(figures).T
    # The last unit of a sum's tail is as long as the axis.
    slices = max(axis.count if axis.is_discrete else 1 / axis.step for axis in grid.axes)
    unseen = np.maximum.accumulate(outside) * _BEYOND * slices
    if grid.surface.target.has_walls:
        unseen += _AT_WALLS * sum(_roughness(importance, row) for row in range(grid.surface.continuous))
    return Level(grid, means, sds, deviations, unseen, importance)


def _edge(grid: Grid, is_lost: Mask) -> Mask:
    """Returns the nodes beyond which there may be mass that the grid does not see."""
    edge, has_losses = is_lost.copy(), is_lost.any()
    for row, axis in enumerate(grid.axes):
        lines, lost = edge.swapaxes(0, row + 1), is_lost.swapaxes(0, row + 1)
        below, above = grid.open_ends(row)
        depth = 2 if axis.is_discrete else 1  # only every other value may be possible
        lines[:depth] |= below
        lines[-depth:] |= above
        if has_losses:
            lines[1:] |= lost[:-1]
            lines[:-1] |= lost[1:]
    return edge


def _fitted(level: Level, row: int) -> Axis:
    """Returns an axis that reaches as far as anything matters, and no further."""
    axis, unknown = level.grid.axes[row], level.grid.surface.target.unknowns[row]
    profile = level.grid.profile(level.importance, row)
    if axis.is_discrete:
        quarter = axis.count // 4 + 2
        below, above = (axis.count * (end.sum() > _NEGLIGIBLE) for end in (profile[:quarter], profile[-quarter:]))
        low, high = max(axis.low - below, unknown.low), min(axis.high + above, unknown.high)
        return replace(axis, low=math.ceil(low), high=math.floor(high))
    first, last = np.flatnonzero(profile > _NEGLIGIBLE * axis.step)[[0, -1]]
    nodes = axis.nodes
    low = nodes[first - 1] if first > 0 else min(_WIDENING * axis.low, axis.low - 2)
    high = nodes[last + 1] if last < len(nodes) - 1 else max(_WIDENING * axis.high, axis.high + 2)
    # A neck or an arm that is too thin for a rough grid looks empty.
    if max(_roughness(level.grid.weights, other) for other in range(level.grid.surface.continuous)) > SETTLED:
        low, high = min(low, -_LEAST_REACH), max(high, _LEAST_REACH)
    furthest = float(axis.node_at(np.array(_FURTHEST)))
    return replace(axis, low=max(float(low), -furthest), high=min(float(high), furthest))


def _refined(level: Level, axes: tuple[Axis, ...], growth: float) -> tuple[Axis, ...]:
    """Returns the axes with shorter steps, most of all those along which the grid is too coarse."""
    size = level.grid.surface.continuous
    if not size:
        return axes
    roughness = np.array([_roughness(level.importance, row) for row in range(size)])
    is_rough = roughness >= _ROUGH * roughness.max()
    spare = growth / _LEAST_GROWTH**size
    finer = []
    for row, axis in enumerate(axes[:size]):
        step = axis.step / _LEAST_GROWTH
        if _is_pointed(level.grid, row):
            axis = axis.zoomed()
        elif is_rough[row]:
            step /= spare ** (1 / int(is_rough.sum()))
        finer.append(replace(axis, low=axis.low - step / math.pi, step=step))
    return (*finer, *axes[size:])


def _is_pointed(grid: Grid, row: int) -> bool:
    """Returns whether the density is rough only at the mode, as in a funnel's neck, or at a kink or a pole."""
    axis, ripples = grid.axes[row], _ripples(grid, row, _RIPPLE_ORDER)
    margin = _RIPPLE_ORDER // 2
    is_central = ripples[np.abs(axis.nodes[margin:-margin]) < margin * axis.step].sum() > _CENTRAL * ripples.sum()
    # A marginal may also ripple because another axis is too coarse.
    rivals = [_ripples(grid, other, _RIPPLE_ORDER).sum() for other in range(grid.surface.continuous)]
    is_sharp = ripples.sum() > max(_SHARP * max(*rivals, _ripples(grid, row, margin).sum()), SETTLED)
    return bool(is_central and is_sharp) and axis.step < _COARSE and axis.zooms < _MOST_ZOOMS


def _ripples(grid: Grid, row: int, order: int) -> Array:
    """Returns the sizes of a marginal's differences of this order, scaled so that those of a spike total its mass."""
    return np.asarray(np.abs(np.diff(grid.profile(grid.weights, row), order)) / 2**order)


def _roughness(array: Array, row: int) -> float:
    """Returns by how much the even nodes of an axis disagree with the odd ones, over all its lines."""
    lines = array.swapaxes(0, row + 1)
    return float(np.abs(lines[::2].sum(axis=0) - lines[1::2].sum(axis=0)).sum())
