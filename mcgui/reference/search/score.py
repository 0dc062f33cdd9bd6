"""How near a point is to a feature, as a number that keeps rising where the formula itself is flat or underflows."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from mcgui.base.arrays import Array
from mcgui.language.distributions.families import DENSITIES
from mcgui.language.evaluation.formula import Formula
from mcgui.language.tree import Apply, Node, Number, apply, is_op, joined, minus
from mcgui.probability.region import Points, Region
from mcgui.reference.search.features import Feature

# A score is asinh(log size) where the inequalities hold, and this less log(violation) elsewhere. Both stay within 750.
_OUTSIDE = -2000.0
BOUNDARY = _OUTSIDE / 2
_LOWEST = 2 * _OUTSIDE
_LARGEST = float(np.finfo(float).max)
_TIE = 1e-9  # the violation of a > b where the two are equal, as counts often are
# The log of the plain draws' density over a proposal's.
Tilt = Callable[[Points], Array]


def log_size(score: Array) -> Array:
    """Returns the log of a feature's size, or of the reciprocal of the violation, for measuring growth."""
    return np.where(score > BOUNDARY, np.sinh(np.maximum(score, -700.0)), score - _OUTSIDE)


class Score(ABC):
    axes: list[int]  # of the variables that it depends on
    cost = 0
    is_region = False
    is_size = False  # whether it measures a part of the integrand itself

    @abstractmethod
    def __call__(self, u: Array) -> Array:
        """Returns the score at points of the unit cube, given as a row for each of `axes`, which is overwritten."""


class NearnessScore(Score):
    """Leads to one place on one axis, for a rare value of a distribution, which the formula does not show."""

    def __init__(self, axis: int, place: float) -> None:
        self.axes, self._place = [axis], place

    def __call__(self, u: Array) -> Array:
        return np.asarray(np.arcsinh(-np.log(np.abs(u[0] - self._place))))


class FeatureScore(Score):
    def __init__(self, feature: Feature, region: Region, pilot: Points, tilt: Tilt | None = None) -> None:
        self._tilt, self.is_size, self.is_region = tilt, tilt is None, bool(feature.inequalities)
        self.region, volume = (region, 1.0) if tilt else region.needed_for(feature.names)
        self.axes = [region.names.index(name) for name in self.region.names]
        exponents = [factor.args[0] for factor in feature.factors if isinstance(factor, Apply) and factor.op == "exp"]
        others = [factor for factor in feature.factors if not is_op(factor, "exp")]
        # Exponents are added as they are, which spares most narrow peaks the slow, log-scaled evaluation.
        self._exponent = Formula(joined("add", exponents or [Number(0.0)]))
        self._rest = Formula(apply("abs", joined("mul", [*others, Number(volume)])))
        self._gaps = [(_gap(inequality), inequality.op) for inequality in feature.inequalities]
        self._units = [_spread(_roughly(gap, pilot)) for gap, _ in self._gaps]
        self.cost = sum(formula.cost for formula in (self._exponent, self._rest, *(gap for gap, _ in self._gaps)))

    def __call__(self, u: Array) -> Array:
        points, weight = self.region.from_unit(u)
        violation = np.zeros(u.shape[1])
        for (gap, op), unit in zip(self._gaps, self._units, strict=True):
            short = _roughly(gap, points) / unit
            if op == "==":
                violation += np.abs(short)
            else:
                violation += np.maximum(short, 0) + (_TIE * (short == 0) if op == ">" else 0)
        score = _OUTSIDE - np.log(violation)
        if (inside := violation == 0).any():
            if not inside.all():
                weight = weight[inside] if isinstance(weight, np.ndarray) and weight.ndim else weight
                points = {name: column[inside] for name, column in points.items()}
            size = self._exponent.raw(points) + self._rest.log(points) + np.log(np.abs(weight))
            size = size + self._tilt(points) if self._tilt else size
            score[inside] = np.arcsinh(np.maximum(size, -_LARGEST))
        return np.fmax(score, _LOWEST)


def _roughly(gap: Formula, points: Points) -> Array:
    """Returns a gap without the slow care for cancellation, which every point near the boundary would ask for."""
    values = gap.raw(points)
    return np.asarray(values) if np.ndim(values) and np.isfinite(values).all() else gap(points)


def _gap(inequality: Apply) -> Formula:
    """Returns by how much the left side falls short. A product is compared by its log, which cannot underflow."""
    high, low = inequality.args
    if isinstance(low, Number) and low.value > 0 and _is_product(high):
        return Formula(minus(apply("log", low), apply("log", high)))
    return Formula(minus(low, high))


def _is_product(node: Node) -> bool:
    if isinstance(node, Apply) and node.op in ("mul", "div"):
        return any(map(_is_product, node.args))
    return is_op(node, "exp", *DENSITIES)


def _spread(values: Array) -> float:
    """Returns a typical deviation, so that inequalities in different units count alike."""
    finite = values[np.isfinite(values)]
    return float(np.abs(finite - finite[0]).mean() or 1.0) if len(finite) else 1.0
