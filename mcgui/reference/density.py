"""A function of one variable, with the integrals of it that the experiments need."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from mcgui.base.arrays import Array, Mask, Range
from mcgui.base.caching import cached_property
from mcgui.base.errors import SettingsError
from mcgui.base.numbers import LOG_LARGEST, short
from mcgui.language.evaluation.formula import Formula
from mcgui.language.evaluation.log_scaled import ZERO, LogScaled
from mcgui.language.tree import Node
from mcgui.language.writing import pretty
from mcgui.probability.distribution import Distribution
from mcgui.probability.region import Stretch, is_unreached
from mcgui.reference.breakpoints import distinct, find_breakpoints, first_stretch
from mcgui.reference.exact import Exact
from mcgui.reference.quadrature.curve import LogScaledCurve
from mcgui.reference.quadrature.line import FULL_TOLERANCE, ROUNDING, QuadratureResult, integrate, with_mode
from mcgui.reference.quadrature.snapping import is_sound, is_spike
from mcgui.reference.variance import DefectKind, ReferenceVariance

_ROUGH = 1e-3  # a variance needs no more digits
_USABLE = 0.2  # the relative error of a variance that can still judge the draws
_NOISE = 1e-14  # a relative standard deviation below this is rounding
_MEAN_ERROR = 1e-7  # relative; under a perfect proposal the error of the mean shows as a spread this small
_SMALLEST = 1e-320  # stands in for a mean of 0, which has no logarithm
_CHECKED_COUNTS = 1000  # on each side of each breakpoint
_SUMMED_COUNTS = (100, 1000, 10_000, 100_000)  # likewise, tried in turn until a sum settles
_MOST_ANCHORS = 20  # breakpoints around which counts are taken, to bound the work
# A plot leaves out this much of each tail, follows one for at most so many widths, and takes in an end so near.
_HIDDEN_TAIL, _TAIL_WIDTHS, _SNAP_WIDTHS = 5e-4, 1.5, 0.3
_BULK = (0.1, 0.9)  # the quantiles between which that width is measured
_PADDING = 0.1  # in widths, on each side
_LEAST_RELATIVE_WIDTH, _LEAST_WIDTH = 1e-9, 1e-300  # so that mass at a single point still gets a window
_MOST_DETAILED = 12  # breakpoints around which a plot gets extra points
_DETAIL_STEPS = 4.0 ** -np.arange(4, 15)  # in windows: from about the even spacing down, to show a narrow peak


def towards(name: str, end: float) -> str:
    return f"as {pretty(name)} → {short(end)}" if math.isinf(end) else f"near {pretty(name)} = {short(end)}"


def _is_below(variance: QuadratureResult, sd: float) -> bool:
    return variance.log / 2 < math.log(abs(sd) or _SMALLEST)


@dataclass(frozen=True)
class Density:
    """A function on a range. It need not be normalised, and an integrand need not even be positive."""

    curve: LogScaledCurve
    name: str
    low: float
    high: float
    breakpoints: Array
    discrete: bool = False
    cost: int = 1
    tree: Node | None = None  # the formula in the curve, which tells a fault from rounding and a pole from a peak

    @staticmethod
    def of(source: Distribution | Formula, name: str, low: float = -math.inf, high: float = math.inf) -> Density:
        if isinstance(source, Formula):
            breakpoints = find_breakpoints([source.tree], name, low, high)
            return Density(
                lambda x: source.log_scaled({name: x}), name, low, high, breakpoints, cost=source.cost, tree=source.tree
            )
        first, last = map(float, source.support())
        low, high = max(low, first), min(high, last)
        if low > high or (low == high and not source.discrete):
            raise SettingsError(f"This distribution lies between {short(first)} and {short(last)}, outside the range.")
        breakpoints = distinct(np.array(source.breakpoints(), dtype=float), low, high)
        return Density(lambda x: LogScaled.from_log(source.log_pdf(x)), name, low, high, breakpoints, source.discrete)

    def with_breakpoints(self, points: Iterable[float] = ()) -> Density:
        """Returns a copy with more breakpoints: these, and its own highest peaks."""
        breakpoints = distinct(np.append(self.breakpoints, np.array(list(points), dtype=float)), self.low, self.high)
        if not self.discrete:
            breakpoints = with_mode(self.curve, self.low, self.high, breakpoints)
        return replace(self, breakpoints=breakpoints)

    def stretch_where(self, is_bad: Callable[[Array], Mask]) -> Stretch | None:
        """Returns the first place at which a test of points fails, if it does on more than isolated points."""
        if not self.discrete:
            found = first_stretch(is_bad, self.low, self.high, self.breakpoints)
            return Stretch(self.name, *found) if found else None
        counts = self._counts(_CHECKED_COUNTS)
        with np.errstate(all="ignore"):
            bad = counts[is_bad(counts)]
        return Stretch(self.name, bad[0], bad[0], is_count=True) if len(bad) else None

    def unreached_by(self, log_proposal: Callable[[Array], Array], breakpoints: Iterable[float]) -> Stretch | None:
        """Returns a place where this is not zero and a proposal, with these breakpoints of its own, never draws."""
        return self.with_breakpoints(breakpoints).stretch_where(
            lambda x: is_unreached(log_proposal(x), [x]) & (np.abs(self.curve(x).sign) > 0)
        )

    def stretch_below(self, least: float) -> Stretch | None:
        """Returns the first place where this is undefined or its sign is below `least`, by more than rounding."""

        def is_bad(x: Array) -> Mask:
            bad = np.asarray(~(self.curve(x).sign >= least))
            if self.tree is not None and bad.any():
                bad[bad] = ~is_sound(self.tree, x[bad], least)
            return bad

        return self.stretch_where(is_bad)

    def refuse_unless_density(self, what: str, setting: str) -> None:
        for fault, least in (("undefined", -math.inf), ("negative", 0.0)):
            if stretch := self.stretch_below(least):
                raise SettingsError(f"The {what} is {fault} {stretch.where}. Change it, or narrow the range.", setting)

    def is_spike(self, x: Array) -> Mask:
        """Returns where this has a finite peak that is too narrow for floats to tell from a pole."""
        return np.zeros(x.shape, bool) if self.tree is None else is_spike(self.tree, x)

    def _counts(self, reach: int) -> Array:
        anchors = [
            point for point in (self.low, self.high, *self.breakpoints[:_MOST_ANCHORS]) if math.isfinite(point)
        ] or [0.0]
        counts = np.unique(np.add.outer(np.round(anchors), np.arange(-reach, reach + 1)))
        return np.asarray(counts[(counts >= self.low) & (counts <= self.high)])

    def integral(self, curve: LogScaledCurve, tolerance: float = FULL_TOLERANCE) -> QuadratureResult:
        if not self.discrete:
            tolerance = max(tolerance, ROUNDING * self.cost)
            return integrate(curve, self.low, self.high, self.breakpoints, tolerance, self.cost, self.is_spike)
        area = QuadratureResult()
        for reach in _SUMMED_COUNTS:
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
        """Returns the integral of quantity × density, and the mean if both integrals are sure."""

        def product(x: Array) -> LogScaled:
            weight = self.curve(x)
            return (weight * quantity(x)).where(weight.sign != 0, ZERO)

        area = self.integral(product)
        return area, area.exact(self.area.log, self.area.error / self.area.mass)

    def rough_mean(self, area: QuadratureResult) -> float:
        """Returns the mean from the integral that `mean_of` gave, even where that is not sure enough to show."""
        return area.value * math.exp(min(area.log_unit - self.area.log, LOG_LARGEST))

    def variance(self, curve: LogScaledCurve, mean: float, log_drawn: Callable[[Array], Array]) -> ReferenceVariance:
        """Returns the variance of curve(x)/q(x), whose mean is `mean`, when x is drawn from the density q."""

        def squared(x: Array) -> LogScaled:
            drawn = LogScaled.from_log(log_drawn(x))
            gap = curve(x) + -(LogScaled.of(mean, 0.0) * drawn)
            return (gap * gap / drawn).where((gap.sign != 0) & (drawn.sign != 0), ZERO)

        area = self.integral(squared, _ROUGH)
        if area.diverges_at is not None:
            return ReferenceVariance.of_defect(DefectKind.INFINITE_VARIANCE, towards(self.name, area.diverges_at))
        if area.undecided_at is not None and not (area.mass and _is_below(area, _MEAN_ERROR * mean)):
            return ReferenceVariance.of_defect(DefectKind.UNDECIDED, towards(self.name, area.undecided_at))
        if area.is_within(_USABLE):
            return ReferenceVariance(math.exp(min(area.log / 2, LOG_LARGEST)))
        # Rounding noise alone, as in sin² + cos², is no variance at all.
        return ReferenceVariance(0.0 if _is_below(area, _NOISE * mean) else None)

    def window(self) -> Range:
        """Returns a range that shows the bulk, without following a heavy tail."""
        far_low, low, high, far_high = map(float, self.area.quantile([_HIDDEN_TAIL, *_BULK, 1 - _HIDDEN_TAIL]))
        width = high - low or max(_LEAST_RELATIVE_WIDTH * abs(high), _LEAST_WIDTH)
        start = max(far_low, low - _TAIL_WIDTHS * width) - _PADDING * width
        stop = min(far_high, high + _TAIL_WIDTHS * width) + _PADDING * width
        if self.discrete:
            return math.floor(max(start, self.low)) - 0.5, math.ceil(min(stop, self.high)) + 0.5
        start = self.low if start - self.low < _SNAP_WIDTHS * width else start
        stop = self.high if self.high - stop < _SNAP_WIDTHS * width else stop
        return start, stop

    def grid(self, window: Range, points: int = 400) -> Array:
        """Returns where to evaluate it for a plot: evenly, and closely around its breakpoints."""
        if self.discrete:
            return np.unique(np.round(np.linspace(window[0] + 0.5, window[1] - 0.5, points)))
        even = np.linspace(*window, points)
        steps = (window[1] - window[0]) * _DETAIL_STEPS
        close = np.add.outer(self.breakpoints[:_MOST_DETAILED], np.concatenate([-steps, steps])).ravel()
        return np.union1d(even, close[(close > window[0]) & (close < window[1])])

    def bins(self, window: Range, count: int) -> Array:
        if not self.discrete:
            return np.linspace(*window, count + 1)
        width = math.ceil((window[1] - window[0]) / count)
        return np.arange(window[0], window[1] + width - 0.5, width)

    def mean_and_variance(self) -> tuple[Exact | None, ReferenceVariance]:
        """Returns the mean and the variance of the variable itself, when it is drawn from this density."""
        area, exact = self.mean_of(LogScaled.of)
        if area.diverges_at is not None:
            return None, ReferenceVariance.of_defect(DefectKind.UNDEFINED_MEAN, towards(self.name, area.diverges_at))
        mean = self.rough_mean(area)
        return exact, self.variance(
            lambda x: LogScaled.of(x) * self.normalised(x), mean, lambda x: self.normalised(x).log
        )
