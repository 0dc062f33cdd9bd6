"""A target and a candidate, checked, with the envelope that joins them."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.caching import cached_property
from mcgui.base.errors import SettingsError, naming
from mcgui.base.numbers import short
from mcgui.base.roots import scan_grid, zeros
from mcgui.experiments.accept_reject.envelope import Supremum, supremum
from mcgui.language.evaluation.log_scaled import ZERO, LogScaled
from mcgui.language.writing import ProblemStatement, latex_name, write_range
from mcgui.probability.distribution import Distribution
from mcgui.probability.region import single_span
from mcgui.reference.breakpoints import distinct
from mcgui.reference.density import Density, towards
from mcgui.settings.scope import Scope

_LEAST_RATE = 1e-6
_MOST_PROPOSALS = 1e12
TOLERANCE = 1e-6  # how far the target may stand above an envelope through rounding, or a typed M's last digit
_EVEN_POINTS = 4096  # across the target's window, to find where it crosses a typed envelope
_FARTHEST_CROSSING = 1e8  # further out, a difference of log densities may be mostly rounding
_MOST_CROSSINGS = 200  # each is a breakpoint, which adds to the work of quadrature
_LOG_PLAIN_BOUND = 200  # with log M within this, the target can be evaluated without logarithms


@dataclass(frozen=True)
class Envelope:
    log_bound: float
    sampled: Density  # what the accepted draws follow: the target, cut off at the envelope
    violated: bool = False
    uncovered: float = 0.0  # a negligible share of the target, which no finite M covers

    @property
    def rate(self) -> float:
        return min(1.0, math.exp(min(self.sampled.area.log - self.log_bound, 1.0)))


class Problem:
    def __init__(self, scope: Scope) -> None:
        with naming("over"):
            self.name, low, high = single_span(scope.domain("over"), scope.values)
        self.source, target_reading = scope.density("target", [self.name])
        self.candidate, candidate_reading = scope.distribution("candidate")
        if isinstance(self.source, Distribution) and self.source.names:
            raise SettingsError(f"A distribution cannot use {self.name}, which it describes.", "target")
        with naming("target"):
            target = Density.of(self.source, self.name, low, high)
        if target.discrete and not self.candidate.discrete:
            raise SettingsError("The target is of counts, so the candidate must be too.", "candidate")
        if self.candidate.discrete and not isinstance(self.source, Distribution):
            target = self._on_counts(target)
        if self.candidate.discrete and not target.discrete:
            raise SettingsError("The target is continuous, so the candidate must be too.", "candidate")
        target.refuse_unless_density("target", "target")
        self.target = target = target.with_breakpoints(self.candidate.breakpoints())
        if target.area.diverges_at is not None:
            end = towards(self.name, target.area.diverges_at)
            raise SettingsError(
                f"The target has no finite integral {end}, so it is no density. Narrow the range.", "target"
            )
        if not target.area.value > 0:
            raise SettingsError("The target is zero everywhere in this range.", "target")
        if stretch := target.unreached_by(self.candidate.log_pdf, ()):
            raise SettingsError(
                f"This never proposes {stretch.values}, where the target is not zero. Widen it.", "candidate"
            )
        self.reading = self._reading(target_reading, candidate_reading, low, high)

    def _on_counts(self, target: Density) -> Density:
        """Returns a formula as the weights of whole numbers. Where none is proposed, it need not have a value."""

        def weights(x: Array) -> LogScaled:
            weight = target.curve(x)
            return weight.where((weight.log < np.inf) | (self.candidate.log_pdf(x) > -np.inf), ZERO)

        counts = replace(target, curve=weights, discrete=True)
        if stretch := counts.stretch_where(lambda x: weights(x).log == np.inf):
            raise SettingsError(f"The target is infinite {stretch.where}. Change it, or narrow the range.", "target")
        return counts

    def _reading(
        self, target: ProblemStatement, candidate: ProblemStatement, low: float, high: float
    ) -> ProblemStatement:
        symbol, ends = latex_name(self.name), write_range(low, high)
        left = rf"{symbol} \sim" if isinstance(self.source, Distribution) else f"f({symbol}) ="
        on = r"\;\mathrm{on}\;" + ends.latex if math.isfinite(low) or math.isfinite(high) else ""
        return ProblemStatement(
            f"draws from {target.text} for {self.name} in {ends.text}, proposed by {candidate.text}",
            rf"{left} {target.latex}{on},\quad g = {candidate.latex}",
        )

    @cached_property
    def least(self) -> float:
        """Returns the log of the least valid M."""
        return self._supremum.log

    @cached_property
    def _supremum(self) -> Supremum:
        return supremum(self.target, self.candidate)

    def automatic(self, suspects: tuple[float, ...] = ()) -> Envelope:
        found = supremum(self.target, self.candidate, suspects) if suspects else self._supremum
        if found.unbounded_at is not None:
            raise SettingsError(
                f"No finite M exists: target ÷ candidate grows without bound {towards(self.name, found.unbounded_at)}. "
                "Choose a candidate that is heavier there.",
                "candidate",
            )
        return Envelope(found.log, self.target, uncovered=found.uncovered)

    def typed(self, bound: float) -> Envelope:
        log_bound, target = math.log(bound), self.target
        if log_bound >= self.least - TOLERANCE:
            return Envelope(log_bound, target, uncovered=self._supremum.uncovered)

        def excess(x: Array) -> Array:
            log_ratio: Array = target.curve(x).log - self.candidate.log_pdf(x)
            return log_ratio - log_bound

        def capped(x: Array) -> LogScaled:
            return LogScaled.from_log(np.minimum(target.curve(x).log, self.candidate.log_pdf(x) + log_bound))

        grid = np.union1d(scan_grid(target.low, target.high), np.linspace(*target.window(), _EVEN_POINTS))
        crossings = (
            np.empty(0)
            if target.discrete
            else zeros(lambda x: excess(x.ravel()).reshape(x.shape), grid[np.abs(grid) < _FARTHEST_CROSSING])
        )
        breakpoints = distinct(np.append(target.breakpoints, crossings[:_MOST_CROSSINGS]), target.low, target.high)
        return Envelope(log_bound, replace(target, curve=capped, breakpoints=breakpoints), violated=True)

    def refuse_if_hopeless(self, envelope: Envelope, draws: int, typed: bool) -> None:
        if envelope.rate < _LEAST_RATE:
            rate = short(envelope.rate, 2) if envelope.rate else "zero"
            fix = "Lower M, or set it to auto." if typed else "Choose a candidate that is closer to the target."
            raise SettingsError(
                f"Acceptance is hopeless: its rate is about {rate}. {fix}", "bound" if typed else "candidate"
            )
        if draws / envelope.rate > _MOST_PROPOSALS:
            needed = short(draws / envelope.rate, 2)
            raise SettingsError(f"That needs about {needed} proposals, and the limit is 10¹². Ask for fewer.", "draws")

    def heights(self, x: Array, log_bound: float) -> tuple[Array, Array]:
        """Returns the target and the envelope at `x`, in units of M."""
        source, target = self.source, self.target
        roof = self.candidate.pdf(x)
        if isinstance(source, Distribution):
            height = np.exp(source.log_pdf(x) - log_bound)
        elif abs(log_bound) < _LOG_PLAIN_BOUND:
            inside = (
                np.clip(x, target.low, target.high) if math.isfinite(target.low) or math.isfinite(target.high) else x
            )
            height = source({self.name: inside})
            height *= math.exp(-log_bound)
        else:
            height = np.exp(source.log({self.name: x}) - log_bound)
        if math.isfinite(target.low) or math.isfinite(target.high):
            height[(x < target.low) | (x > target.high)] = 0.0
        return height, roof
