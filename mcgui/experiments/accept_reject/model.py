"""One accept–reject sampler and its estimates."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mcgui.base.caching import cached_property
from mcgui.base.columns import Columns, DrawSeries
from mcgui.base.numbers import short
from mcgui.base.streams import Stream
from mcgui.experiments.accept_reject.problem import Problem
from mcgui.experiments.accept_reject.sampler import Sample, accepted_draws, sample
from mcgui.experiments.accept_reject.step import rejections_after
from mcgui.experiments.accept_reject.views import BINS, Views, is_plotted_whole
from mcgui.language.evaluation.formula import Formula
from mcgui.language.evaluation.log_scaled import LogScaled
from mcgui.plots.cards import estimate_card, exact_text
from mcgui.plots.glossary import meaning
from mcgui.plots.latest_draw import numbered
from mcgui.plots.marks import Card, Entry, Plot
from mcgui.plots.roles import ACCEPTED, EXACT, PROPOSAL, series_role
from mcgui.reference.exact import Exact
from mcgui.reference.rounding import density_rounding
from mcgui.reference.variance import ReferenceVariance
from mcgui.settings.scope import Scope
from mcgui.statistics.checks import check_reference, check_variance
from mcgui.statistics.diagnostics import Advice, Diagnostic, Reason
from mcgui.statistics.estimate import ACCEPTANCE_RATE, RunningEstimate
from mcgui.statistics.intervals import running_mean, t_interval, with_binomial_bound
from mcgui.statistics.kolmogorov import ks_distance, ks_limit
from mcgui.study.model import Case, Model, Page, frame_at, timeline

_SAMPLING_PAGE = Page(key="Sampling", label="Sampling")
_FIT_PAGE = Page(key="Fit", label="Fit")
_RATE_PAGE = Page(key="Rate", label="Rate")
_MEAN_ROLE = series_role(2)  # the accepted draws and the envelope have the first two

_STILL_RIGHT = "The histogram is still right."
_ADVICE = Advice(infinite_variance=_STILL_RIGHT, undefined_mean=_STILL_RIGHT)
_LOG_LARGEST_BOUND = 700  # exp overflows a little above this
_RATE_SIZE = 1e-3  # the size whose rounding widens the rate's interval, so that a rate of 1 still has one
_BOUND_ERROR = 1e-11  # the relative error allowed for M in the exact rate


@dataclass(frozen=True)
class Reference:
    exact: Exact | None
    variance: ReferenceVariance
    biased_mean: Exact | None  # where a typed M is too small


AcceptRejectCase = Case[Sample, Reference]


class AcceptRejectModel(Model[Sample, Reference]):
    unit = "accepted draws"
    pages = (_SAMPLING_PAGE, _FIT_PAGE, _RATE_PAGE)
    panel_lead = 1.5

    def __init__(self, scope: Scope, typed: float | None, draws: int, path_band: bool) -> None:
        self.problem = problem = Problem(scope)
        self.typed, self.path_band = typed is not None, path_band
        self.envelope = problem.automatic() if typed is None else problem.typed(typed)
        problem.refuse_if_hopeless(self.envelope, draws, self.typed)
        self.reading, self.checkpoints = problem.reading, timeline(draws)
        self.edges = problem.target.bins(problem.target.window(), BINS)

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Sample]:
        return sample(self.problem, self.envelope, self.typed, stream, self.checkpoints, self.edges if detail else None)

    def draws(self, stream: Stream, at: int, detail: bool) -> list[DrawSeries]:
        def blocks() -> Iterator[Columns]:
            # A draw may correct M and restart the run, so the envelope is known only once the run has been made.
            envelope = next(state.envelope for state in self.simulate(stream, detail=False) if state.done >= at)
            for x in accepted_draws(self.problem, envelope, stream, int(self.checkpoints[-1])):
                yield {self.problem.name: x}

        return [DrawSeries("", at, blocks())]

    def examine(self) -> Reference:
        source = self.problem.source
        if isinstance(source, Formula) and (rounding := density_rounding(self.problem.target, source)):
            return Reference(None, ReferenceVariance(defect=rounding), None)
        exact, variance = self.problem.target.mean_and_variance()
        return Reference(
            exact, variance, self.envelope.sampled.mean_of(LogScaled.of)[1] if self.envelope.violated else None
        )

    def _bias(self, reference: Reference | None) -> Diagnostic:
        least, shift = self.problem.least, ""
        if reference and reference.biased_mean and reference.exact:
            shift = (
                f", and its mean tends to {short(reference.biased_mean.sure)} instead of {short(reference.exact.sure)}"
            )
        fix = (
            f"Raise M to {short(math.exp(least), 6)}, or set it to auto."
            if least < _LOG_LARGEST_BOUND
            else "No finite M will do."
        )
        return Reason.BOUND_TOO_SMALL.given(fix, bias=shift)

    def running_estimates(self, state: Sample, reference: Reference | None) -> list[RunningEstimate]:
        moments, envelope = state.moments, state.envelope
        variance = reference.variance if reference else None
        mean = check_variance(running_mean("mean", "", moments.n, moments.terms), moments.terms, variance, _ADVICE)
        if envelope.violated:
            mean = mean.withholding(True, self._bias(reference))
        mean = replace(check_reference(mean, reference.exact if reference else None, _ADVICE), role=_MEAN_ROLE)
        value = moments.n / state.proposals
        se = value * np.sqrt((1 - value) / moments.n)
        rate = t_interval(
            ACCEPTANCE_RATE, "", moments.n, state.proposals.astype(np.int64), value, se, state.proposals, _RATE_SIZE
        )
        area = envelope.sampled.area
        expected = area.exact(envelope.log_bound, _BOUND_ERROR)
        rate = replace(
            with_binomial_bound(rate, moments.n.astype(float), state.proposals, 1.0), role=ACCEPTED, exact=expected
        )
        notes = []
        if state.corrected and not self.typed:
            notes.append("A draw exceeded the first M, so M was corrected and the run restarted.")
        if envelope.uncovered:
            share = short(envelope.uncovered, 1)
            notes.append(f"No finite M covers the far tail. This one covers all but about {share} of the target.")
        if abs(envelope.log_bound) > _LOG_LARGEST_BOUND:
            notes.append(f"M is e^{envelope.log_bound:.10g}, beyond floating point.")
        bound = math.exp(envelope.log_bound) if abs(envelope.log_bound) <= _LOG_LARGEST_BOUND else math.nan
        running_estimates = [mean, rate, RunningEstimate.known("bound", "", float(f"{bound:.12g}"), *notes)]
        if state.done == self.checkpoints[-1] and len(moments.kept):
            distance = RunningEstimate.known(
                "ks distance", "", ks_distance(moments.shown(state.done)[0], self.problem.target)
            )
            running_estimates.append(replace(distance, at=self.checkpoints[-1:], n=np.array([len(moments.kept)])))
        return running_estimates

    @cached_property
    def _views(self) -> Views:
        return Views(self.problem, self.edges, self.checkpoints)

    def plots(self, case: AcceptRejectCase, at: int, page: Page) -> list[Plot]:
        mean, rate = case.running_estimates[:2]
        if page == _FIT_PAGE:
            return self._views.fit(case.state, mean, at, self.path_band)
        if page == _RATE_PAGE:
            return [self._views.rate(case.state, rate, at)]
        return self._views.sampling(case.state, mean, rate, at, None if case.hurried else case.stalled)

    def stalls(self, case: AcceptRejectCase, at: int) -> int:
        return rejections_after(case.state, frame_at(self.checkpoints, at))

    def narration(self, case: AcceptRejectCase, at: int) -> str:
        row = frame_at(self.checkpoints, at)
        stalled = min(case.stalled, self.stalls(case, at))  # a corrected M may have restarted the run since
        proposal = self._views.proposal(case.state, row, stalled)
        passed = case.state.proposals[row - 1] + rejections_after(case.state, row - 1) if row else 0
        added = 1 if stalled else proposal.number - int(passed)
        divided = "" if is_plotted_whole(case.state.envelope.log_bound) else " Both are divided by M."
        return f"{numbered('Proposal', proposal.number, added)}: {proposal.words()}{divided}"

    def cards(self, case: AcceptRejectCase, at: int, page: Page) -> list[Card]:
        mean, rate, bound = case.running_estimates[:3]
        cards = [estimate_card(mean, at, "Mean")]
        if exact := exact_text([mean], at):
            cards.append(Card("Exact mean", (Entry("", exact),), "by quadrature", EXACT))
        if page == _FIT_PAGE:
            draws = case.state.moments.shown(at)[0]
            distance = Entry("", short(ks_distance(draws, self.problem.target), 2))
            limit = Entry("", short(ks_limit(len(draws), self.problem.target), 2))
            return [
                *cards,
                Card(
                    "Gap to the target's CDF",
                    (distance,),
                    f"Kolmogorov–Smirnov, {len(draws):,} draws",
                    explanation=meaning("KS"),
                ),
                Card("Gap allowed", (limit,), "95% of true samples have less", explanation=meaning("KS")),
            ]
        expected = f", expected {short(rate.exact.value, 3)}" if rate.exact else ""
        origin = "as typed" if self.typed else "smallest that covers the target"
        origin = "too small to cover the target" if case.state.envelope.violated else origin
        text = (
            short(bound.value[0], 6)
            if math.isfinite(bound.value[0])
            else f"exp({short(case.state.envelope.log_bound, 7)})"
        )
        return [
            *cards,
            estimate_card(rate, at, "Share accepted", expected),
            Card("Bound M", (Entry("", text),), origin, PROPOSAL),
        ]
