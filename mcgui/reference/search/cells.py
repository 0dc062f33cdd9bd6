"""In one variable: the true variance of the cells that hold a jump, a peak or an end.

Methods that spread their points evenly owe nearly all their error to such cells, and a handful of draws
in one can all miss what is there. Quadrature cannot.
"""

from collections.abc import Callable

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.roots import refine_roots, scan_grid
from mcgui.probability.region import Axis
from mcgui.reference.integrand import Integrand
from mcgui.reference.quadrature.tanh_sinh import TanhSinh

_MOST_CUTS = 200
_PLACES, _WEIGHTS = TanhSinh.whole(order=24, step=1 / 8).from_zero()
_INSIDE = (2.0**-55, 1 - 2.0**-53)


def unit_breakpoints(integrand: Integrand) -> Array | None:
    """Returns the breakpoints as uniforms, or None with several variables."""
    if integrand.dimensions > 1:
        return None
    axis = integrand.region.axes[0]
    if axis.discrete:
        return _as_uniforms(axis, np.unique(_position(axis, scan_grid(0.0, 1.0)))[:-1] + 0.5)
    return _as_uniforms(axis, integrand.line.breakpoints if integrand.line else np.empty(0))


def _position(axis: Axis, u: Array) -> Array:
    return axis.from_unit(np.clip(u, *_INSIDE), {})[0]


def _as_uniforms(axis: Axis, breakpoints: Array) -> Array:
    """Returns the uniforms at which the draws of a variable pass these places."""
    grid = scan_grid(0.0, 1.0)
    x = _position(axis, grid)
    breakpoints = breakpoints[:: 1 + len(breakpoints) // _MOST_CUTS]
    above = x > breakpoints[:, None]
    rows, cells = np.nonzero(above[:, :-1] != above[:, 1:])
    if not len(rows):
        return np.empty(0)
    passed = breakpoints[rows]
    return np.unique(refine_roots(lambda u, which: _position(axis, u) - passed[which], grid[cells], grid[cells + 1]))


def rule(edges: Array) -> tuple[Array, Array]:
    """Returns nodes and weights, a row for each piece between rows of edges."""
    width = (edges[1] - edges[0])[:, None]
    return np.clip(edges[0][:, None] + width * _PLACES, *_INSIDE), width * _WEIGHTS


def whole_rule(cuts: Array) -> tuple[Array, Array]:
    """Returns one rule for the whole unit interval."""
    edges = np.union1d(np.linspace(0, 1, 65), cuts)
    u, weights = rule(np.array([edges[:-1], edges[1:]]))
    return u.ravel(), weights.ravel()


def root_mean_square(values: Array, weights: Array) -> float:
    scale = float(np.abs(values).max())
    return scale * float(np.sqrt(np.sum(weights * np.square(values / scale)))) if 0 < scale < np.inf else 0.0


def error_floor(terms: Callable[[Array], Array], cuts: Array, cells: int) -> float:
    """Returns the standard deviation that those cells alone give the mean of one draw in each of `cells`."""
    chosen = np.unique(np.minimum(np.append(cuts * cells, [0, cells]).astype(np.int64), cells - 1))
    edges = np.union1d(np.append(chosen, chosen + 1) / cells, cuts)
    owner = np.minimum(((edges[:-1] + edges[1:]) / 2 * cells).astype(np.int64), cells - 1)
    mine = np.isin(owner, chosen)
    u, weights = rule(np.array([edges[:-1][mine], edges[1:][mine]]))
    values, group = terms(u.reshape(1, -1)).reshape(u.shape), np.searchsorted(chosen, owner[mine])
    # Nodes that round onto a pole weigh nothing.
    weights, values = np.where(np.isfinite(values), weights, 0.0), np.where(np.isfinite(values), values, 0.0)
    means = np.bincount(group, (values * weights).sum(axis=1)) / np.bincount(group, weights.sum(axis=1))
    return root_mean_square(np.where(weights > 0, values - means[group, None], 0.0), weights / cells)
