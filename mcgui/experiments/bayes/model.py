"""One posterior, estimated from each proposal and pairing."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from zlib import crc32

from mcgui.base.numbers import short
from mcgui.base.streams import Stream
from mcgui.experiments.bayes.posterior import Posterior
from mcgui.experiments.bayes.proposals import read_proposals
from mcgui.experiments.bayes.ratio import LOG_MARGINAL, MARGINAL, Ratio, RatioVariances, undefined_mean
from mcgui.experiments.bayes.views import Views
from mcgui.language.writing import pretty
from mcgui.plots.cards import estimate_card, result_cards
from mcgui.plots.marks import Card, Entry, Plot
from mcgui.reference.exact import Exact
from mcgui.settings.scope import Scope
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.moments import RunningMoments
from mcgui.statistics.weights import EFFECTIVE_SIZE, effective_size
from mcgui.study.model import Case, Model, Together, in_step, timeline

_CREDIBLE = "This is an end of the 95% credible interval, by quadrature. It does not narrow with more draws."


@dataclass(frozen=True)
class Reference:
    exact: Exact | None
    variances: tuple[RatioVariances, ...]


BayesCase = Case[Together[RunningMoments], Reference]


class BayesModel(Model[Together[RunningMoments], Reference]):
    pages = ("Estimator", "Posterior", "Weights")

    def __init__(self, scope: Scope, given: Mapping[str, Any]) -> None:
        self.posterior = posterior = Posterior(scope)
        self.reading, self.checkpoints = posterior.reading, timeline(given["draws"])
        self.precision, self.path_band = scope.optional_number("precision"), given["band"] == "path"
        self.numerator, self.exact = posterior.density.mean_of(
            lambda t: posterior.quantity.log_scaled({posterior.name: t})
        )
        low, median, high = map(float, posterior.quantiles([0.025, 0.5, 0.975]))
        self.credible = low, high
        self.mean = posterior.density.rough_mean(self.numerator)
        self.mean = self.mean if math.isfinite(self.mean) else median
        pairings = ["shared", "independent"] if given["pairing"] == "both" else [given["pairing"]]
        pairs = [(proposal, pairing) for proposal in read_proposals(scope, posterior) for pairing in pairings]
        self.ratios = []
        for role, (proposal, pairing) in enumerate(pairs):
            case = proposal.label if given["pairing"] == "shared" else f"{proposal.label}, {pairing}"
            shared = pairing == "shared"
            self.ratios.append(Ratio(posterior, proposal, shared, case, role, self.mean if shared else 0.0))

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Together[RunningMoments]]:
        # A proposal's stream follows from its name, so adding another leaves its numbers alone.
        streams = [stream.child(crc32(ratio.proposal.label.encode()), ratio.shared) for ratio in self.ratios]
        runs = [ratio.simulate(own, self.checkpoints, detail) for ratio, own in zip(self.ratios, streams, strict=True)]
        return in_step(runs, int(self.checkpoints[-1]))

    def examine(self) -> Reference:
        variances = [ratio.examine(self.mean) for ratio in self.ratios]
        if (end := self.numerator.diverges_at) is not None:
            variances = [RatioVariances(undefined_mean(self.posterior.name, end), each.weights) for each in variances]
        return Reference(self.exact, tuple(variances))

    def running_estimates(self, state: Together[RunningMoments], reference: Reference | None) -> list[RunningEstimate]:
        variances = reference.variances if reference else [None] * len(self.ratios)
        each = list(zip(self.ratios, state.parts, variances, strict=True))
        return [
            *(ratio.mean(moments, variance, self.exact) for ratio, moments, variance in each),
            *(running for ratio, moments, variance in each for running in ratio.marginals(moments, variance)),
            *(effective_size(ratio.case, moments.n, moments.companions) for ratio, moments, _ in each),
            RunningEstimate.known("credible low", "", self.credible[0], _CREDIBLE),
            RunningEstimate.known("credible high", "", self.credible[1], _CREDIBLE),
        ]

    @cached_property
    def _views(self) -> Views:
        return Views(self.posterior, self.ratios, int(self.checkpoints[-1]))

    def plots(self, case: BayesCase, at: int, page: str) -> list[Plot]:
        if page == "Posterior":
            return self._views.posterior(case.state.parts, at)
        if page == "Weights":
            return self._views.weights(case.state.parts, case.named(EFFECTIVE_SIZE), at)
        return self._views.estimator(case.leading, at, self.path_band)

    def cards(self, case: BayesCase, at: int, page: str) -> list[Card]:
        if page == "Estimator":
            return result_cards(case.leading, at)
        if page == "Weights":
            sizes = [(running.case, running.estimate(at).value or 0.0) for running in case.named(EFFECTIVE_SIZE)]
            return [
                Card(f"ESS, {name}", (Entry("", f"{size:,.0f}"),), f"of {at:,} draws", role)
                for role, (name, size) in enumerate(sizes)
            ]
        ends = Entry("", " to ".join(short(end, 4) for end in self.credible))
        name = LOG_MARGINAL if case.named(LOG_MARGINAL) else MARGINAL
        marginals = result_cards(case.named(name), at) if self.posterior.log_prior_mass is not None else []
        symbol = "log m(x)" if name == LOG_MARGINAL else "m(x)"
        titled = [replace(card, title=f"{symbol}, {card.title.lower()}") for card in marginals]
        mean = estimate_card(case.leading[0], at, "Posterior mean")
        mean = replace(mean, footer=mean.footer.replace("95% interval", "95% Monte Carlo interval"))
        credible = Card(
            "Credible interval", (ends,), f"95% of the posterior of {pretty(self.posterior.quantity_reading.text)}", 4
        )
        return [mean, credible, *titled]
