"""What is known before any draw of a quantity that is a formula of a few random variables."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.errors import SettingsError
from mcgui.language.evaluation.formula import Formula
from mcgui.language.tree import Node, Number, apply, minus, names_in
from mcgui.probability.program.program import Program
from mcgui.probability.program.reduction import Reduction
from mcgui.probability.region import Region
from mcgui.reference.exact import Exact
from mcgui.reference.integral import integral_reference
from mcgui.reference.integrand import Integrand
from mcgui.reference.quadrature.line import ROUNDING
from mcgui.reference.search.extreme_draws import ExtremeDraws, extreme_draws
from mcgui.reference.search.sample import FeatureSample
from mcgui.reference.search.search import search
from mcgui.reference.variance import DefectKind, ReferenceVariance

_MONOTONE_GRID = (np.arange(4096) + 0.5) / 4096  # with the search's points, which crowd around every breakpoint
_BESIDE_JUMP = 1e-12  # a quantile is read this far below its level, so that on a jump it is the lower value


@dataclass(frozen=True)
class MomentReference:
    """What is known of one mean."""

    exact: Exact | None = None
    variance: ReferenceVariance = field(default_factory=ReferenceVariance)
    features: FeatureSample | None = None


@dataclass(frozen=True)
class QuantityReference:
    """By default nothing is known, and the draws must vouch for themselves."""

    mean: MomentReference = field(default_factory=MomentReference)
    squared_deviation: MomentReference = field(default_factory=MomentReference)
    monotone: Integrand | None = None  # the quantity, if it only rises or only falls with one uniform draw
    extremes: ExtremeDraws | None = None  # where it is no integral

    @staticmethod
    def from_extremes(extremes: ExtremeDraws | None) -> QuantityReference:
        if extremes is None:
            return QuantityReference()
        mean, square = (MomentReference(variance=ReferenceVariance(defect=extremes.defect(power))) for power in (1, 2))
        return QuantityReference(mean, square, extremes=extremes)

    @property
    def sd(self) -> Exact | None:
        if (variance := self.squared_deviation.exact) is None or self.mean.variance.defect:
            return None
        sd = math.sqrt(max(variance.value, 0.0))
        return replace(variance, value=sd, error=variance.error / sd if sd else math.sqrt(variance.error))

    @np.errstate(all="ignore")
    def quantile(self, level: float) -> Exact | None:
        if self.monotone is None:
            return None
        below = level - _BESIDE_JUMP * np.array([1.0, 3.0])
        first, last = self.monotone.at(_MONOTONE_GRID[None, [0, -1]])
        value, further = self.monotone.at((below if first <= last else 1 - below)[None]).tolist()
        error = abs(value - further) + ROUNDING * abs(value)
        return Exact(value, error, "by the inverse transform") if math.isfinite(error) else None


class _Expectation:
    """Means under a region's distribution, given a condition on its variables."""

    def __init__(self, region: Region, condition: Node | None) -> None:
        self._region, self.condition = region, condition
        self._chance = None if condition is None else integral_reference(Integrand(Formula(condition), region)).exact

    def integrand(self, tree: Node) -> Integrand:
        inside = tree if self.condition is None else apply("ifelse", self.condition, tree, Number(0.0))
        return Integrand(Formula(inside), self._region)

    def of(self, tree: Node) -> MomentReference:
        found = integral_reference(self.integrand(tree))
        exact, variance = found.exact, found.variances[0]
        if self.condition is None:
            return MomentReference(exact, variance)
        # The variance of formula × indicator is finite just when the conditional one is, but it has another size.
        variance = ReferenceVariance(defect=variance.defect)
        if exact is None or self._chance is None or not self._chance.value > 0:
            return MomentReference(None, variance)
        value = exact.value / self._chance.value
        error = (exact.error + abs(value) * self._chance.error) / self._chance.value
        return MomentReference(replace(exact, value=value, error=error), variance)

    def features(self, tree: Node) -> FeatureSample:
        sample = search(self.integrand(tree))
        if self.condition is None:
            return sample
        weights = sample.weights * (Integrand(Formula(self.condition), self._region).at(sample.u) == 1)
        return replace(sample, weights=weights / (weights.sum() or 1.0))


@np.errstate(all="ignore")
def quantity_reference(reduction: Reduction | None, is_condition: bool = False) -> QuantityReference:
    """Returns what quadrature and the search can tell. A condition's binomial interval needs only the exact value."""
    if reduction is None:
        return QuantityReference()
    try:
        expectation = _Expectation(reduction.region, reduction.condition)
        if is_condition:
            return QuantityReference(expectation.of(reduction.tree))
        return _number_reference(reduction.tree, expectation)
    except SettingsError:
        # The formula is undefined at a point that quadrature tried. If a run lands there too, it reports the line.
        return QuantityReference()


def program_references(program: Program) -> tuple[QuantityReference, ...]:
    """Returns what is known of each quantity on show: as an integral if it is one, and else from extreme draws."""
    reductions = [program.as_integral(at) for at in range(len(program.shown))]
    found = [
        quantity_reference(each, shown.is_condition) for each, shown in zip(reductions, program.shown, strict=True)
    ]
    if others := [at for at, shown in enumerate(program.shown) if reductions[at] is None and not shown.is_condition]:
        values = [program.shown[at].value for at in others]
        for at, each in zip(
            others, extreme_draws(program.steps, program.constants, values, program.conditions), strict=True
        ):
            found[at] = QuantityReference.from_extremes(each)
    return tuple(found)


def _number_reference(tree: Node, expectation: _Expectation) -> QuantityReference:
    mean = expectation.of(tree)
    if not names_in(tree):
        return QuantityReference(mean, MomentReference(Exact(0.0), ReferenceVariance(0.0)))
    features = expectation.features(tree)
    mean = _with_features(mean, features)
    integrand = expectation.integrand(tree)
    monotone = integrand if expectation.condition is None and _is_monotone(integrand, features.u) else None
    if mean.variance.defect:
        return QuantityReference(mean, monotone=monotone)
    centre = mean.exact.value if mean.exact else float(np.sum(features.weights * features.terms))
    square = MomentReference()
    if mean.exact:
        square = expectation.of(apply("pow", minus(tree, Number(centre)), Number(2.0)))
    if square.variance.defect and square.variance.defect.kind is DefectKind.ROUNDING:
        square = MomentReference()  # the draws are centred in another way, which loses no digits
    square = _with_features(square, replace(features, terms=np.square(features.terms - centre)))
    found = QuantityReference(mean, square, monotone)
    if mean.variance.sd is None and found.sd:
        return replace(found, mean=replace(mean, variance=ReferenceVariance(found.sd.value)))
    return found


def _with_features(known: MomentReference, features: FeatureSample) -> MomentReference:
    """Returns the reference with what the search found, and with a divergent integral called an undefined mean."""
    variance = features.added_to(known.variance, known.exact is not None)
    if (defect := variance.defect) and defect.kind in (DefectKind.DIVERGENT_INTEGRAL, DefectKind.BARELY_INTEGRABLE):
        variance = ReferenceVariance(defect=replace(defect, kind=DefectKind.UNDEFINED_MEAN))
    return MomentReference(known.exact, variance, features)


def _is_monotone(integrand: Integrand, searched: Array) -> bool:
    if integrand.dimensions != 1:
        return False
    values = integrand.at(np.union1d(_MONOTONE_GRID, searched[0])[None])
    steps = np.diff(values[np.isfinite(values)])
    noise = ROUNDING * np.abs(values[np.isfinite(values)][1:])
    return bool((steps >= -noise).all() or (steps <= noise).all())
