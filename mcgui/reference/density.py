"""A function of one variable, with the integrals of it that the experiments need."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mcgui.base.arrays import Array, Range
from mcgui.base.diagnostic import Diagnostic
from mcgui.base.errors import SettingsError
from mcgui.base.numbers import short
from mcgui.language.evaluation.formula import Formula
from mcgui.language.evaluation.log_scaled import ZERO, LogScaled
from mcgui.language.writing import pretty
from mcgui.probability.distribution import Distribution
from mcgui.probability.region import stretch
from mcgui.reference.breakpoints import distinct, find_breakpoints, first_stretch
from mcgui.reference.exact import Exact
from mcgui.reference.quadrature.ends import LogScaledCurve
from mcgui.reference.quadrature.line import QuadratureResult, integrate, with_mode
from mcgui.reference.variance import ReferenceVariance

_ROUGH = 1e-3  # a variance needs no more digits


def towards(name: str, end: float) -> str:
    return f"as {pretty(name)} → {short(end)}" if math.isinf(end) else f"near {pretty(name)} = {short(end)}"


@dataclass(frozen=True)
class Density:
    """It need not be normalised, and an integrand need not even be positive."""

    curve: LogScaledCurve
    name: str
    low: float
    high: float
    breakpoints: Array
    discrete: bool = False
    cost: int = 1

    @staticmethod
    def of(source: Distribution | Formula, name: str, low: float = -math.inf, high: float = math.inf) -> Density:
        if isinstance(source, Formula):
            breakpoints = find_breakpoints([source.tree], name, low, high)
            return Density(lambda x: source.log_scaled({name: x}), name, low, high, breakpoints, cost=source.cost)
        first, last = map(float, source.support())
        low, high = max(low, first), min(high, last)
        if low > high or (low == high and not source.discrete):
            raise SettingsError(f"This distribution lies between {short(first)} and {short(last)}, outside the range.")
        breakpoints = distinct(np.array(source.breakpoints(), dtype=float), low, high)
        return Density(lambda x: LogScaled.from_log(source.log_pdf(x)), name, low, high, breakpoints, source.discrete)

    def with_breakpoints(self, points: Any = ()) -> Density:
        """With more landmarks: these, and its own highest peaks."""
        breakpoints = distinct(np.append(self.breakpoints, np.asarray(points, dtype=float)), self.low, self.high)
        if not self.discrete:
            breakpoints = with_mode(self.curve, self.low, self.high, breakpoints)
        return Density(self.curve, self.name, self.low, self.high, breakpoints, self.discrete, self.cost)

    def where(self, is_bad: Any) -> str | None:
        """Says where a test of points fails, if it does on more than isolated points."""
        if self.discrete:
            counts = self._counts(1000)
            with np.errstate(all="ignore"):
                bad = counts[is_bad(counts)]
            return f"at {pretty(self.name)} = {short(bad[0])}" if len(bad) else None
        found = first_stretch(is_bad, self.low, self.high, self.breakpoints)
        return stretch(self.name, *found) if found else None

    def refuse_unless_density(self, what: str, setting: str) -> None:
        for fault, test in (("undefined", np.isnan), ("negative", lambda sign: sign < 0)):
            if where := self.where(lambda x, test=test: test(self.curve(x).sign)):
                raise SettingsError(f"The {what} is {fault} {where}. Change it, or narrow the range.", setting)

    def _counts(self, reach: int) -> Array:
        anchors = [point for point in (self.low, self.high, *self.breakpoints[:20]) if math.isfinite(point)] or [0.0]
        counts = np.unique(np.add.outer(np.round(anchors), np.arange(-reach, reach + 1)))
        return np.asarray(counts[(counts >= self.low) & (counts <= self.high)])

    def integral(self, curve: LogScaledCurve, tolerance: float = 1e-13) -> QuadratureResult:
        if not self.discrete:
            return integrate(curve, self.low, self.high, self.breakpoints, max(tolerance, 1e-15 * self.cost), self.cost)
        area = QuadratureResult()
        for reach in (100, 1000, 10_000, 100_000):
            with np.errstate(all="ignore"):
                terms = curve(x := self._counts(reach))
                top = float(np.nan_to_num(terms.log.max(initial=-np.inf), neginf=0.0))
                weights = terms.sign * np.exp(terms.log - top)
                change = abs(weights.sum() - area.value * np.exp(area.log_unit - top))
            area = QuadratureResult(float(weights.sum()), change if change >= 0 else math.inf, top, x, weights)
            if area.mass and area.is_within(tolerance):
                break
        return area

    @cached_property
    def area(self) -> QuadratureResult:
        return self.integral(self.curve)

    def normalised(self, x: Array) -> LogScaled:
        return self.curve(x) / LogScaled.from_log(np.float64(self.area.log))

    def pdf(self, x: Array) -> Array:
        with np.errstate(all="ignore"):
            return np.asarray(np.where((x >= self.low) & (x <= self.high), self.normalised(x).value, 0.0))

    def mean_of(self, quantity: LogScaledCurve) -> tuple[QuadratureResult, Exact | None]:
        """The integral of quantity × density, and the mean if both integrals are sure."""

        def product(x: Array) -> LogScaled:
            weight = self.curve(x)
            return (weight * quantity(x)).where(weight.sign != 0, ZERO)

        area = self.integral(product)
        return area, area.exact(self.area.log, self.area.error / self.area.mass)

    def rough_mean(self, area: QuadratureResult) -> float:
        """From the integral that `mean_of` gave, even where that is not sure enough to show."""
        return area.value * math.exp(min(area.log_unit - self.area.log, 700))

    def variance(self, curve: LogScaledCurve, mean: float, log_drawn: Any, advice: str) -> ReferenceVariance:
        """Of curve(x)/q(x), whose mean is `mean`, when x is drawn from the density q."""

        def squared(x: Array) -> LogScaled:
            drawn = LogScaled.from_log(log_drawn(x))
            gap = curve(x) + -(LogScaled.of(mean, 0.0) * drawn)
            return (gap * gap / drawn).where((gap.sign != 0) & (drawn.sign != 0), ZERO)

        area = self.integral(squared, _ROUGH)
        if area.diverges_at is not None:
            sentence = f"The variance is infinite ({towards(self.name, area.diverges_at)}), so no ± can hold. {advice}"
            return ReferenceVariance(defect=Diagnostic("infinite variance", sentence, lasting=True))
        if not area.is_within(0.2):
            # Rounding noise alone, as in sin² + cos², is no spread at all.
            return (
                ReferenceVariance(0.0) if area.log / 2 < math.log(1e-14 * abs(mean) or 1e-320) else ReferenceVariance()
            )
        return ReferenceVariance(math.exp(min(area.log / 2, 709)))

    def window(self, tail: float = 5e-4) -> Range:
        """A range that shows the bulk, without following a heavy tail."""
        far_low, low, high, far_high = map(float, self.area.quantile([tail, 0.1, 0.9, 1 - tail]))
        width = high - low or max(1e-9 * abs(high), 1e-300)
        start, stop = max(far_low, low - 1.5 * width) - 0.1 * width, min(far_high, high + 1.5 * width) + 0.1 * width
        if self.discrete:
            return math.floor(max(start, self.low)) - 0.5, math.ceil(min(stop, self.high)) + 0.5
        return (self.low if start - self.low < 0.3 * width else start), (
            self.high if self.high - stop < 0.3 * width else stop
        )

    def grid(self, window: Range, points: int = 400) -> Array:
        """Where to evaluate it for a plot: evenly, and closely around its landmarks."""
        if self.discrete:
            return np.unique(np.round(np.linspace(window[0] + 0.5, window[1] - 0.5, points)))
        even = np.linspace(*window, points)
        steps = (window[1] - window[0]) * 4.0 ** -np.arange(4, 15)
        close = np.add.outer(self.breakpoints[:12], np.concatenate([-steps, steps])).ravel()
        return np.union1d(even, close[(close > window[0]) & (close < window[1])])

    def bins(self, window: Range, count: int) -> Array:
        if not self.discrete:
            return np.linspace(*window, count + 1)
        width = math.ceil((window[1] - window[0]) / count)
        return np.arange(window[0], window[1] + width - 0.5, width)

    def mean_and_variance(self, advice: str) -> tuple[Exact | None, ReferenceVariance]:
        """Of the variable itself, when it is drawn from this density."""
        area, exact = self.mean_of(LogScaled.of)
        if area.diverges_at is not None:
            where = towards(self.name, area.diverges_at)
            sentence = f"The mean is undefined: its integral diverges {where}, so the average never settles. {advice}"
            return None, ReferenceVariance(defect=Diagnostic("the mean is undefined", sentence, lasting=True))
        mean = self.rough_mean(area)
        return exact, self.variance(
            lambda x: LogScaled.of(x) * self.normalised(x), mean, lambda x: self.normalised(x).log, advice
        )
