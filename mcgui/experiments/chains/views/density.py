"""What the chains are drawn on: the curve of one unknown, or the contours of two."""

import math
from dataclasses import dataclass, replace

import numpy as np

from mcgui.base.arrays import Array, Range
from mcgui.experiments.chains.problem import Problem
from mcgui.experiments.chains.views.axes import support
from mcgui.experiments.chains.views.pilot import affordable
from mcgui.plots.contours import filled_contours
from mcgui.plots.marks import Area, Mark
from mcgui.plots.ranges import padded

_FEWEST_NODES, _MOST_NODES = 60, 600  # of a curve
_FEWEST_ACROSS, _MOST_ACROSS = 30, 130  # nodes along a side of the grid for contours
_FARTHEST = 9.0  # the area under a curve is taken out to sinh of this many half-widths
_RIDGE = 0.8  # a stronger correlation would slip between the nodes of an upright grid
_SMOOTHED_ACROSS, _SMOOTHING = 72, 1.3  # a little more than Scott's rule, because draws of a chain repeat
_LEAST_SMOOTHED = 30  # draws
_RANK_POWER = 3.0  # spaces the contours of a function so that the last is near its top


@dataclass(frozen=True, eq=False)
class Curve:
    x: Array
    y: Array

    def __call__(self, x: Array) -> Array:
        return np.asarray(np.interp(x, self.x, self.y, 0.0, 0.0))


def _nodes(problem: Problem) -> int:
    return min(max(affordable(problem.target), _FEWEST_NODES), _MOST_NODES)


def _log_area(problem: Problem, x: Array) -> float:
    """Returns the log of the area under the density, from nodes that crowd into poles and thin out into tails."""
    target, space = problem.target, problem.landscape.space
    if not problem.landscape.improper:
        if not target.continuous:
            x = np.union1d(x, np.arange(-_MOST_NODES, _MOST_NODES) + x[len(x) // 2])
        elif len(free := (free := space.points(x[None])[0])[np.isfinite(free)]):
            low, high = np.quantile(free, [0.25, 0.75])
            far = (low + high + (high - low) * np.sinh(np.linspace(-_FARTHEST, _FARTHEST, len(x)))) / 2
            x = np.union1d(x, space.values(far[None])[0])
    x = x[np.isfinite(x)]
    logs = target.own.log_density(x[None]) + np.log(np.gradient(x) if len(x) > 1 else 1.0)
    return float(np.logaddexp.reduce(logs[np.isfinite(logs)], initial=-math.inf))


def curve(problem: Problem, span: Range, close: Range) -> Curve:
    """Returns the density over a span, most finely in a closer range; or for annealing, the typed function."""
    target = problem.target
    x = np.union1d(np.linspace(*span, _nodes(problem) // 2), np.linspace(*close, _nodes(problem)))
    if not target.continuous:
        x = np.unique(np.rint(x))
    logs = target.own.log_density(x[None])
    if problem.is_annealing:
        return Curve(x, np.where(logs > -math.inf, target.height(logs), np.nan))
    return Curve(x, np.nan_to_num(np.exp(logs - _log_area(problem, x)), posinf=0.0))


def _slope(draws: Array) -> float:
    """Returns the slope of the ridge that the draws lie along, or 0 if there is none."""
    draws = draws[:, np.isfinite(draws).all(axis=0)]
    if draws.shape[1] < _LEAST_SMOOTHED:
        return 0.0
    (across, both), (_, up) = np.cov(draws).tolist()
    return both / across if abs(both) > _RIDGE * math.sqrt(across) * math.sqrt(up) > 0 else 0.0


def _grid(draws: Array, spans: list[Range], count: int) -> tuple[Array, Array, float]:
    """Returns nodes in x and in y − slope × x, with that slope."""
    low, high = spans[1]
    if slope := _slope(draws):
        first, last = np.nanquantile(draws[1] - slope * draws[0], [0.005, 0.995])
        low, high = first - (last - first) / 2, last + (last - first) / 2
    return np.linspace(*spans[0], count), np.linspace(low, high, count), slope


def _sheared(areas: list[Area], slope: float, bounds: list[Range]) -> list[Mark]:
    """Returns the areas in x and y, cut off at the bounds of each."""
    return [
        replace(area, x=np.clip(area.x, *bounds[0]), y=np.clip(area.y + slope * area.x, *bounds[1])) for area in areas
    ]


def exact_contours(problem: Problem, draws: Array, spans: list[Range]) -> list[Mark] | None:
    """Returns the contours of a target that has two unknowns, unless it is too costly to evaluate so often."""
    target = problem.target
    count = min(math.isqrt(affordable(target)), _MOST_ACROSS)
    if len(target.unknowns) != 2 or count < _FEWEST_ACROSS:
        return None
    x, y, slope = _grid(draws[:, : 0 if problem.is_annealing else None], spans, count)
    values = np.empty((2, count, count))
    values[list(problem.plotted)] = np.broadcast_arrays(x, y[:, None] + slope * x)
    values[target.continuous :] = np.rint(values[target.continuous :])
    logs = target.own.log_density(values.reshape(2, -1))
    if problem.is_annealing:
        logs = _RANK_POWER * np.log(np.sort(logs).searchsorted(logs) / len(logs))
    bounds = [support(target.unknowns[row]) for row in problem.plotted]
    return _sheared(filled_contours(x, y, logs.reshape(count, count)), slope, bounds)


@np.errstate(divide="ignore")
def smoothed_contours(draws: Array, spans: list[Range], bounds: list[Range]) -> list[Mark]:
    """Returns the contours of a kernel estimate from a row of draws for each axis, without the ragged outermost."""
    if draws.shape[1] < _LEAST_SMOOTHED:
        return []
    spans = [padded(np.clip(span, *bound), margin=0) for span, bound in zip(spans, bounds, strict=True)]
    x, y, slope = _grid(draws, spans, _SMOOTHED_ACROSS)
    cells, kernels = [], []
    for nodes, values in ((x, draws[0]), (y, draws[1] - slope * draws[0])):
        cells.append(np.nan_to_num(np.rint((values - nodes[0]) / (nodes[1] - nodes[0])), nan=-1.0))
        low, high = np.quantile(np.clip(cells[-1], 0, len(nodes)), [0.16, 0.84])
        width = max(1.0, _SMOOTHING * (high - low) / 2 * len(values) ** (-1 / 6))
        kernels.append(np.exp(-0.5 * np.square((np.arange(len(nodes)) - np.arange(len(nodes))[:, None]) / width)))
    up, across = (kernel / kernel.sum(axis=0) for kernel in reversed(kernels))  # or a bound would look like a slope
    counts = np.histogram2d(cells[1], cells[0], np.arange(_SMOOTHED_ACROSS + 1) - 0.5)[0]
    return _sheared(filled_contours(x, y, np.log(up.T @ counts @ across))[1:], slope, bounds)
