"""One unknown's exact marginal density, for drawing over a histogram."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from mcgui.base.arrays import Array
from mcgui.probability.posterior.target import Target
from mcgui.reference.posterior.cubature.grid import Grid
from mcgui.reference.posterior.cubature.refinement import MOST_DIMENSIONS, levels
from mcgui.reference.posterior.mode import Landscape, Mode
from mcgui.reference.posterior.surface import Surface

_VISIBLE = 3e-3  # an error in the mass that could show in a plot
_POINTS = 300  # at least, for each mode
_HIDDEN_TAIL = 1e-5
_SAME = 1e-9  # relative; values closer than this differ by rounding


def marginal(target: Target, landscape: Landscape, row: int) -> tuple[Array, Array] | None:
    """Returns rising values of an unknown and its density there, or its probabilities if it is discrete."""
    if landscape.improper or len(target.unknowns) > MOST_DIMENSIONS or not target.shown:
        return None
    is_discrete = row >= target.continuous
    modes = landscape.modes if is_discrete else [_led_by(mode, row) for mode in landscape.modes]
    with np.errstate(all="ignore"):
        alone = replace(target, shown=target.shown[:1], show=lambda values: values[row : row + 1])
        found = levels(Surface(alone, landscape.space), modes, [0])
        if len(found) < 2 or not found[-1].gaps(found[-2])[0, 0] + found[-1].outside[0, 0] < _VISIBLE:
            return None
        grid = found[-1].grid
        if not is_discrete:
            return _density(grid, row)
        masses = grid.profile(grid.weights, row)
        bulk = _bulk(masses)
        return grid.axes[row].nodes[bulk], masses[bulk]


def _led_by(mode: Mode, row: int) -> Mode:
    """Returns the mode with another root of its covariance, in which this coordinate depends on the first axis only."""
    order = np.roll(np.arange(len(mode.root)), -row)
    lower = np.asarray(np.linalg.qr(mode.root[order].T, mode="r")).T
    return replace(mode, root=lower[np.argsort(order)])


def _bulk(masses: Array) -> slice:
    first, last = np.searchsorted(masses.cumsum() / masses.sum(), [_HIDDEN_TAIL, 1 - _HIDDEN_TAIL])
    return slice(max(first - 1, 0), last + 2)


def _density(grid: Grid, row: int) -> tuple[Array, Array] | None:
    modes, count = grid.shape[:2]
    values = grid.values[row].reshape(modes, count, -1)
    # Coordinates may mix unknowns, as when one is a bound or the scale of another.
    if (np.abs(values - values[:, :, :1]) > _SAME * np.abs(values)).any():
        return None
    finer = -(-_POINTS // count)
    masses = np.fft.irfft(np.fft.rfft(grid.weights.reshape(modes, count, -1).sum(axis=2)), count * finer).clip(0)
    curves = []
    for mode, mass in enumerate(masses):
        bulk = _bulk(mass)
        nodes = np.arange(len(mass))[bulk]
        indices = (nodes + np.array([[-0.5], [0], [0.5]])).ravel() / finer
        points = grid.points_at([np.full(len(indices), mode), indices, *(0 * indices for _ in grid.axes[1:])])
        before, x, after = grid.surface.space.values(points)[row].reshape(3, -1)
        density = mass[bulk] / np.abs(after - before)
        order = np.argsort(x)
        order = order[np.isfinite(density[order])]
        if not len(order):
            return None  # the mode is narrower than a float's last digit
        curves.append((x[order], density[order]))
    x = np.unique(np.concatenate([own[:: max(1, len(own) // _POINTS)] for own, _ in curves]))
    return x, np.sum([np.interp(x, *curve, left=0, right=0) for curve in curves], axis=0)
