"""One accept–reject sampler and its estimates."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.diagnostic import Doubt
from mcgui.base.numbers import short
from mcgui.base.streams import Stream
from mcgui.experiments.accept_reject.problem import Problem
from mcgui.experiments.accept_reject.sampler import Sample, sample
from mcgui.experiments.accept_reject.views import BINS, Views
from mcgui.language.evaluation.log_scaled import Wide
from mcgui.plots.cards import exact_text, track_card
from mcgui.plots.marks import (
    Card,
    Entry,
    Plot,
)
from mcgui.reference.density import Density
from mcgui.reference.exact import Exact
from mcgui.reference.variance import Spread
from mcgui.settings.scope import Scope
from mcgui.statistics.checks import against, judge_mean
from mcgui.statistics.estimate import Track
from mcgui.statistics.intervals import interval_track, mean_track, with_binomial_bound
from mcgui.study.model import Case, Model, timeline

_ADVICE = "Take more draws."


@dataclass(frozen=True)
class Reference:
    exact: Exact | None
    spread: Spread
    biased_mean: Exact | None  # where a typed M is too small


AcceptRejectCase = Case[Sample, Reference]


class AcceptRejectModel(Model[Sample, Reference]):
    unit = "accepted draws"
    pages = ("Sampling", "Fit")
    panel_rows = 3

    def __init__(self, scope: Scope, typed: float | None, draws: int, path_band: bool) -> None:
        self.problem = problem = Problem(scope)
        self.typed, self.path_band = typed is not None, path_band
        self.envelope = problem.automatic() if typed is None else problem.typed(typed)
        problem.refuse_if_hopeless(self.envelope, draws, self.typed)
        self.reading, self.marks = problem.reading, timeline(draws)
        self.edges = problem.target.bins(problem.target.window(), BINS)

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Sample]:
        return sample(self.problem, self.envelope, self.typed, stream, self.marks, self.edges if detail else None)

    def examine(self) -> Reference:
        exact, spread = self.problem.target.mean_and_spread("The histogram is still right.")
        return Reference(exact, spread, self.envelope.sampled.mean_of(Wide.of)[1] if self.envelope.violated else None)

    def _bias(self, reference: Reference | None) -> Doubt:
        least, shift = self.problem.least, ""
        if reference and reference.biased_mean and reference.exact:
            shift = (
                f", and its mean tends to {short(reference.biased_mean.sure)} instead of {short(reference.exact.sure)}"
            )
        fix = f"Raise M to {short(math.exp(least), 6)}, or set it to auto." if least < 700 else "No finite M will do."
        sentence = f"M is too small: the target stands above the envelope, so the sample is biased{shift}. {fix}"
        return Doubt("M is too small", sentence, lasting=True)

    def tracks(self, state: Sample, reference: Reference | None) -> list[Track]:
        tally, envelope = state.tally, state.envelope
        spread = reference.spread if reference else None
        spread = Spread(flaw=self._bias(reference)) if envelope.violated else spread
        mean = judge_mean(mean_track("mean", "", tally.n, tally.a), tally.a, spread, _ADVICE)
        mean = replace(against(mean, reference.exact if reference else None, _ADVICE), role=1)
        value = tally.n / state.proposals
        se = value * np.sqrt((1 - value) / tally.n)
        rate = interval_track(
            "acceptance rate", "", tally.n, state.proposals.astype(np.int64), value, se, state.proposals, 1e-3
        )
        area = envelope.sampled.area
        expected = area.exact(envelope.log_bound, 1e-11)
        rate = replace(with_binomial_bound(rate, tally.n.astype(float), state.proposals, 1.0), role=2, exact=expected)
        notes = ["A draw exceeded the first M, so M was corrected and the run restarted."] * (
            state.corrected and not self.typed
        )
        notes += [f"M is e^{envelope.log_bound:.10g}, beyond floating point."] * (abs(envelope.log_bound) > 700)
        bound = math.exp(envelope.log_bound) if abs(envelope.log_bound) <= 700 else math.nan
        tracks = [mean, rate, Track.known("bound", "", float(f"{bound:.12g}"), *notes)]
        if state.done == self.marks[-1] and len(tally.kept):
            distance = Track.known(
                "ks distance", "", kolmogorov_smirnov(tally.shown(state.done)[0], self.problem.target)
            )
            tracks.append(replace(distance, at=self.marks[-1:], n=np.array([len(tally.kept)])))
        return tracks

    @cached_property
    def _views(self) -> Views:
        return Views(self.problem, self.edges, self.marks)

    def plots(self, case: AcceptRejectCase, at: int, page: str) -> list[Plot]:
        mean, rate = case.tracks[:2]
        if page == "Fit":
            return self._views.fit(case.state, mean, at, self.path_band)
        return self._views.sampling(case.state, mean, rate, at)

    def cards(self, case: AcceptRejectCase, at: int, page: str) -> list[Card]:
        mean, rate, bound = case.tracks[:3]
        cards = [track_card(mean, at, "Mean")]
        if exact := exact_text([mean], at):
            cards.append(Card("Exact mean", (Entry("", exact),), "by quadrature", "ink"))
        if page == "Fit":
            draws = case.state.tally.shown(at)[0]
            distance = Entry("", short(kolmogorov_smirnov(draws, self.problem.target), 2))
            limit = Entry("", short(1.358 / math.sqrt(len(draws)), 2))
            return [
                *cards,
                Card("KS distance", (distance,), f"of {len(draws):,} draws"),
                Card("KS 95% limit", (limit,), "for a true sample"),
            ]
        expected = f", expect {short(rate.exact.value, 3)}" if rate.exact else ""
        origin = "too small" if case.state.envelope.violated else "as typed" if self.typed else "the least valid"
        text = (
            short(bound.value[0], 6)
            if math.isfinite(bound.value[0])
            else f"exp({short(case.state.envelope.log_bound, 7)})"
        )
        return [*cards, track_card(rate, at, "Accepted", expected), Card("M", (Entry("", text),), origin)]


def kolmogorov_smirnov(draws: Array, target: Density) -> float:
    """The greatest gap between the sample's distribution function and the target's."""
    area, draws = target.area, np.sort(draws)
    if target.discrete:
        seen = np.searchsorted(draws, area.x, side="right") / len(draws)
        return float(np.abs(seen - area.weights.cumsum() / area.mass).max())
    gaps = area.cdf(draws) - np.arange(len(draws)) / len(draws)
    return float(max(gaps.max(), 1 / len(draws) - gaps.min()))
