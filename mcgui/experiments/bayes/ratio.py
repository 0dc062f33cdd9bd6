"""The ratio estimator Σw·q / Σw, with its delta-method error."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mcgui.base.arrays import Array, Counts
from mcgui.base.blocks import BLOCK, Block, blocks
from mcgui.base.diagnostic import Doubt
from mcgui.base.errors import SettingsError
from mcgui.base.streams import Stream
from mcgui.experiments.bayes.posterior import Posterior
from mcgui.experiments.bayes.proposals import Proposal
from mcgui.language.evaluation.log_scaled import ZERO, Wide
from mcgui.reference.density import towards
from mcgui.reference.exact import Exact
from mcgui.reference.variance import Spread
from mcgui.statistics.accumulation import Batch, accumulate
from mcgui.statistics.checks import against, flawed, judge_mean
from mcgui.statistics.estimate import Track
from mcgui.statistics.intervals import interval_track, mean_track
from mcgui.statistics.moments import Tally
from mcgui.statistics.weights import effective_size

MEAN, MARGINAL, LOG_MARGINAL = "posterior mean", "marginal likelihood", "log marginal likelihood"
_ADVICE = "Take more draws, or draw from “fitted”."
_HEAVIER = "Draw from “fitted”, or from a distribution with heavier tails."
_LEAST_EFFECTIVE_SIZE = 30
_NO_WEIGHT = Doubt("no draw has weight", f"No draw has landed where the posterior lies. {_ADVICE}")
_LOW_SIZE = Doubt("tiny effective sample size", f"The effective sample size is too small for a ±. {_ADVICE}")


@dataclass(frozen=True)
class Spreads:
    numerator: Spread
    weights: Spread


@dataclass(frozen=True)
class Ratio:
    """One proposal and one pairing. Weights are in units of the marginal likelihood, so none overflows."""

    posterior: Posterior
    proposal: Proposal
    shared: bool
    case: str
    role: int
    centre: float  # with shared draws, the quantity is measured from here, near its mean, to keep its digits

    def _weigh(self, theta: Array) -> tuple[Array, Array]:
        log_weight = self.proposal.log_weight(theta) - self.posterior.density.area.log
        # exp is slow where it underflows, and such a weight is as good as zero.
        weight = np.exp(np.maximum(log_weight, -500.0))
        weight -= math.exp(-500.0)
        if math.isnan(weight.sum()):
            weight[np.isnan(weight)] = 0.0  # a draw on the very edge of the range; `Posterior` has refused any more
        return weight, log_weight

    def simulate(self, stream: Stream, marks: Counts, detail: bool) -> Iterator[Tally]:
        quantity, name = self.posterior.quantity, self.posterior.name

        def draw(block: Block) -> Batch:
            rng = stream.generator(block.index)
            theta = self.proposal.sample(rng, block.size)
            weight, log_weight = self._weigh(theta)
            terms = quantity({name: theta})
            terms -= self.centre
            terms *= weight
            if math.isnan(terms.sum()):
                terms[weight == 0] = 0.0
                if np.isnan(terms).any():
                    raise SettingsError(f"This is undefined at {name} = {theta[np.isnan(terms)][0]:.4g}.", "quantity")
            if not self.shared:
                weight, _ = self._weigh(self.proposal.sample(rng, block.size))
            return Batch(terms, weight, (theta, log_weight))

        largest = max(4096, BLOCK >> (self.posterior.density.cost // 64).bit_length())
        return accumulate(blocks(int(marks[-1]), largest), marks, draw, detail)

    def examine(self, mean: float) -> Spreads:
        density, quantity = self.posterior.density, self.posterior.quantity
        density = (
            replace(density, marks=density.marked(self.proposal.landmarks).marks)
            if self.proposal.landmarks
            else density
        )
        normalised = self.posterior.density.normalised

        def numerator(theta: Array) -> Wide:
            weight = normalised(theta)
            return (weight * (quantity.wide({density.name: theta}) + Wide.of(-self.centre, 0.0))).where(
                weight.sign != 0, ZERO
            )

        return Spreads(
            density.spread(numerator, mean - self.centre, self.proposal.log_pdf, _HEAVIER),
            density.spread(normalised, 1.0, self.proposal.log_pdf, _HEAVIER),
        )

    def mean(self, tally: Tally, spreads: Spreads | None, exact: Exact | None) -> Track:
        top, bottom = tally.a, tally.b
        weighed = bottom.mean > 1e-200
        ratio = np.where(weighed, top.mean / bottom.mean, np.nan)
        first, second = top.sd / bottom.mean, ratio * bottom.sd / bottom.mean
        correlation = tally.correlation if self.shared else 0.0
        sd = np.hypot(first - correlation * second, np.sqrt(np.maximum(1 - np.square(correlation), 0)) * second)
        value = self.centre + ratio
        blank = Track(MEAN, self.case, tally.n, tally.n, value, sd, sd, sd).doubting(~weighed, _NO_WEIGHT)
        track = interval_track(
            MEAN, self.case, tally.n, tally.n, value, sd / np.sqrt(top.n), top.n - 1, np.abs(value) + sd
        )
        track = replace(track, role=self.role, units=tally.n, doubts=blank.doubts, verdict=blank.verdict)
        track = track.doubting(effective_size(self.case, tally.n, bottom).value < _LEAST_EFFECTIVE_SIZE, _LOW_SIZE)
        if spreads and not self.shared:
            track = judge_mean(track, bottom, spreads.weights, _ADVICE)
        elif spreads:
            track = flawed(track, spreads.weights)
        return against(judge_mean(track, top, spreads.numerator if spreads else None, _ADVICE), exact, _ADVICE)

    def marginals(self, tally: Tally, spreads: Spreads | None) -> list[Track]:
        """The marginal likelihood; and its logarithm, where that is the only usable form."""
        area, proper = self.posterior.density.area, self.posterior.log_prior_mass is not None
        relative = replace(mean_track(MARGINAL, self.case, tally.n, tally.b), role=self.role, minor=True)
        relative = judge_mean(
            relative.doubting(tally.b.mean <= 1e-200, _NO_WEIGHT),
            tally.b,
            spreads.weights if spreads else None,
            _ADVICE,
        )
        error = area.error / area.mass + 1e-15 * (4 + abs(area.log))
        relative = against(relative, Exact(1.0, error) if area.is_within(1e-5) else None, _ADVICE)
        slack = 1e-15 * abs(area.log) * relative.value
        relative = replace(relative, low=np.maximum(relative.low - slack, 0), high=relative.high + slack)
        unit = math.exp(area.log) if proper and abs(area.log) < 700 else math.nan
        plain, exact = relative.scaled(unit), Exact(unit, unit * error) if relative.exact and unit > 0 else None
        plain = replace(plain, value=np.where(plain.value > 0, plain.value, np.nan), exact=exact)
        if not proper:
            return [replace(plain, notes=("An improper prior has no marginal likelihood.",))]
        if len(self.posterior.likelihood.sample) == 1 and unit > 0:
            return [plain]
        columns = {name: np.log(getattr(relative, name)) + area.log for name in ("value", "low", "high")}
        exact = relative.exact and Exact(area.log, error)
        log = replace(relative, name=LOG_MARGINAL, **columns, se=relative.se / relative.value, exact=exact)
        return [
            plain if unit > 0 else replace(plain, notes=(f"This is beyond floating point; see the {LOG_MARGINAL}.",)),
            log,
        ]


def undefined_mean(name: str, end: float) -> Spread:
    sentence = f"The posterior mean is undefined: its integral diverges {towards(name, end)}. Choose another quantity."
    return Spread(flaw=Doubt("the mean is undefined", sentence, lasting=True))
