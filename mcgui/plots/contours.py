"""Filled contours of a density on a grid, by marching squares."""

import numpy as np

from mcgui.base.arrays import Array
from mcgui.plots.marks import Area

MASSES = (0.99, 0.9, 0.7, 0.45, 0.2)  # inside each contour
_OPACITY = 0.075  # of each; they add up toward the peak
_DEEPEST = 30.0  # below the peak's log density; a zero must still have a place between it and its neighbour


def outline(x: Array, y: Array, heights: Array, level: float) -> tuple[Array, Array]:
    """Returns closed rings, with NaN after each, around where `heights` (a row for each y) exceed the level."""
    # A border below the level closes the rings along the edges of the grid.
    above, x, y = np.pad(heights - level, 1, constant_values=-1.0), np.pad(x, 1, "edge"), np.pad(y, 1, "edge")
    inside, nodes = above > 0, np.arange(above.size).reshape(above.shape)
    corners = [nodes[:-1, :-1], nodes[:-1, 1:], nodes[1:, 1:], nodes[1:, :-1]]
    count = sum(inside.ravel()[corner].astype(int) for corner in corners)
    # A side that a ring crosses is named by its node inside and its node outside.
    following: dict[tuple[int, int], tuple[int, int]] = {}
    is_inside = inside.ravel().tolist()
    for cell in np.stack(corners, axis=-1)[np.not_equal(count % 4, 0)].tolist():
        sides = [(a, b) for a, b in zip(cell, cell[1:] + cell[:1], strict=True) if is_inside[a] != is_inside[b]]
        for side, (outer, inner) in zip(sides, sides[1:] + sides[:1], strict=True):
            if is_inside[side[0]]:
                following[side] = inner, outer
    crossed, ends = [], []
    while following:
        crossed.append(side := next(iter(following)))
        while side in following:
            crossed.append(side := following.pop(side))
        ends.append(len(crossed))
    pairs = np.array(crossed, dtype=np.intp).reshape(-1, 2).T
    (rows, columns), (first, second) = np.divmod(pairs, above.shape[1]), above.ravel()[pairs]
    share = first / (first - second)
    across, up = (np.insert(a + share * (b - a), ends, np.nan) for a, b in (x[columns], y[rows]))
    return across, up


def filled_contours(x: Array, y: Array, log_density: Array) -> list[Area]:
    """Returns the regions of highest density that hold each of `MASSES`, of all that is on the grid."""
    peak = np.max(log_density, where=np.isfinite(log_density), initial=-np.inf)
    if peak == -np.inf:
        return []
    heights = np.clip(np.nan_to_num(log_density - peak, nan=-_DEEPEST), -_DEEPEST, 0.0)
    falling = np.sort(heights, axis=None)[::-1]
    masses = np.exp(falling).cumsum()
    levels = np.nextafter(falling[masses.searchsorted(np.multiply(MASSES, masses[-1]))], -np.inf)
    return [
        Area(*outline(x, y, heights, level), role="muted", opacity=_OPACITY, label=f"{mass:.0%} region", legend=False)
        for mass, level in zip(MASSES, levels.tolist(), strict=True)
    ]
