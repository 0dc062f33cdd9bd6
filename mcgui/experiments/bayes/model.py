"""One posterior, estimated from each proposal and pairing."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

from mcgui.base.caching import cached_property
from mcgui.base.columns import WEIGHT, DrawSeries
from mcgui.base.numbers import capital, short
from mcgui.base.streams import Stream
from mcgui.experiments.bayes.posterior import Posterior, TypedProblem
from mcgui.experiments.bayes.proposals import read_proposals
from mcgui.experiments.bayes.ratio import DENOMINATOR, Ratio, RatioVariances
from mcgui.experiments.bayes.views import NUMERATOR, Views
from mcgui.language.writing import pretty
from mcgui.plots.cards import estimate_card, result_cards
from mcgui.plots.glossary import meaning
from mcgui.plots.latest_draw import DIGITS, movement, numbered
from mcgui.plots.marks import Card, Entry, Plot
from mcgui.plots.roles import CREDIBLE, LIKELIHOOD
from mcgui.reference.density import towards
from mcgui.reference.variance import DefectKind, ReferenceVariance
from mcgui.settings.scope import Scope
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.moments import RunningMoments
from mcgui.statistics.weights import EFFECTIVE_SIZE, LOG_MARGINAL, MARGINAL, effective_size
from mcgui.study.model import Case, Model, Page, Together, in_step, timeline

_ESTIMATOR_PAGE = Page(key="Estimator", label="Estimator")
_POSTERIOR_PAGE = Page(key="Posterior", label="Posterior")
_WEIGHTS_PAGE = Page(key="Weights", label="Weights")

_CREDIBLE = "This is an end of the 95% credible interval, by quadrature. It does not narrow with more draws."


Reference = tuple[RatioVariances, ...]  # one for each ratio
BayesCase = Case[Together[RunningMoments], Reference]


class BayesModel(Model[Together[RunningMoments], Reference]):
    pages = (_ESTIMATOR_PAGE, _POSTERIOR_PAGE, _WEIGHTS_PAGE)
    panel_lead = 1.4

    def __init__(
        self, scope: Scope, typed: TypedProblem, proposal: str | None, pairing: str, draws: int, path_band: bool
    ) -> None:
        self.posterior = posterior = Posterior(scope, typed)
        self.reading, self.checkpoints = posterior.reading, timeline(draws)
        self.precision, self.path_band = scope.optional_number("precision"), path_band
        self.numerator, self.exact = posterior.density.mean_of(
            lambda t: posterior.quantity.log_scaled({posterior.name: t})
        )
        low, median, high = map(float, posterior.quantiles([0.025, 0.5, 0.975]))
        self.credible = low, high
        if posterior.rounding:
            self.exact, self.credible = None, (math.nan, math.nan)
        self.mean = posterior.density.rough_mean(self.numerator)
        self.mean = self.mean if math.isfinite(self.mean) else median
        pairings = ["shared", "independent"] if pairing == "both" else [pairing]
        sources = read_proposals(proposal, scope, posterior)
        self.ratios = []
        roles = (role for role in itertools.count() if role not in (LIKELIHOOD, NUMERATOR))
        for source, paired in itertools.product(sources, pairings):
            role = LIKELIHOOD if (source.label, paired) == ("likelihood", pairings[0]) else next(roles)
            case = source.label if pairing == "shared" else f"{source.label}, {paired}"
            shared = paired == "shared"
            label = f"{source.label} draws"
            if pairing == "both":
                label = f"{paired} {label}" if len(sources) > 1 else f"{paired} draws"
            self.ratios.append(Ratio(posterior, source, shared, case, label, role, self.mean if shared else 0.0))

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Together[RunningMoments]]:
        total = int(self.checkpoints[-1])
        return in_step([ratio.drawing(stream, total).sums(self.checkpoints, detail) for ratio in self.ratios], total)

    def draws(self, stream: Stream, at: int, detail: bool) -> list[DrawSeries]:
        total = int(self.checkpoints[-1])
        return [
            DrawSeries(ratio.case, at, ratio.drawing(stream, total).columns(), weighing=(WEIGHT, DENOMINATOR))
            for ratio in self.ratios
        ]

    def examine(self) -> Reference:
        if self.posterior.rounding:
            lost = ReferenceVariance(defect=self.posterior.rounding)
            return (RatioVariances(lost, lost),) * len(self.ratios)
        variances = [ratio.examine(self.mean) for ratio in self.ratios]
        if (end := self.numerator.diverges_at) is not None:
            undefined = ReferenceVariance.of_defect(DefectKind.UNDEFINED_MEAN, towards(self.posterior.name, end))
            variances = [RatioVariances(undefined, each.weights) for each in variances]
        return tuple(variances)

    def running_estimates(self, state: Together[RunningMoments], reference: Reference | None) -> list[RunningEstimate]:
        variances = reference or [None] * len(self.ratios)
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

    def plots(self, case: BayesCase, at: int, page: Page) -> list[Plot]:
        draw = None if case.hurried else self.ratios[0].last_draw(case.state.parts[0], at)
        if page == _POSTERIOR_PAGE:
            return self._views.posterior(case.state.parts, at, draw)
        if page == _WEIGHTS_PAGE:
            return self._views.weights(case.state.parts, case.named(EFFECTIVE_SIZE), at)
        return self._views.estimator(self._labelled(case.leading), at, self.path_band, draw)

    def _labelled(self, running_estimates: list[RunningEstimate], quantity: str = "") -> list[RunningEstimate]:
        """Returns the estimates with words for their cases: where the draws come from, after what they estimate."""
        start = f"{quantity} from " if quantity else ""
        pairs = zip(running_estimates, self.ratios, strict=True)
        return [replace(running, case=start + ratio.label) for running, ratio in pairs]

    def case_words(self, case: str) -> str:
        return next((ratio.label for ratio in self.ratios if ratio.case == case), case)

    def narration(self, case: BayesCase, at: int) -> str:
        ratio, before = self.ratios[0], self.before(at)
        theta, weight = ratio.last_draw(case.state.parts[0], at)
        name = numbered(f"{capital(ratio.proposal.label)} draw", at, at - before)
        return (
            f"{name}: {pretty(self.posterior.name)} = {short(theta, DIGITS)} has weight {short(weight, DIGITS)}. "
            f"{movement('δ(x)', case.leading[0], before, at)}"
        )

    def cards(self, case: BayesCase, at: int, page: Page) -> list[Card]:
        if page == _ESTIMATOR_PAGE:
            return result_cards(self._labelled(case.leading, "posterior mean"), at)
        if page == _WEIGHTS_PAGE:
            sizes = [running.estimate(at).value or 0.0 for running in case.named(EFFECTIVE_SIZE)]
            return [
                Card(
                    f"Effective {ratio.label}",
                    (Entry("", f"{size:,.0f}"),),
                    f"of {at:,} made",
                    ratio.role,
                    explanation=meaning(EFFECTIVE_SIZE),
                )
                for ratio, size in zip(self.ratios, sizes, strict=True)
            ]
        ends = Entry("", "unknown" if self.posterior.rounding else " to ".join(short(end, 4) for end in self.credible))
        name = LOG_MARGINAL if case.named(LOG_MARGINAL) else MARGINAL
        marginals = self._labelled(case.named(name), name)
        cards = result_cards(marginals, at) if self.posterior.log_prior_mass is not None else []
        titled = [*cards[: len(marginals)], *(replace(card, title=f"Exact {name}") for card in cards[len(marginals) :])]
        mean = estimate_card(case.leading[0], at, "Posterior mean", kind="Monte Carlo interval")
        credible = Card(
            "Credible interval",
            (ends,),
            f"95% of the posterior of {pretty(self.posterior.quantity_reading.text)}",
            CREDIBLE,
        )
        return [mean, credible, *titled]
