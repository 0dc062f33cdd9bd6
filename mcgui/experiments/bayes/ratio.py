"""The ratio estimator Σw·q / Σw, with its delta-method error."""

import math
from dataclasses import dataclass, replace
from functools import partial
from zlib import crc32

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.blocks import BLOCK, Block, blocks
from mcgui.base.columns import WEIGHT, Columns, beside
from mcgui.base.errors import SettingsError
from mcgui.base.numbers import LOG_LARGEST
from mcgui.base.streams import Stream
from mcgui.experiments.bayes.posterior import Posterior
from mcgui.experiments.bayes.proposals import Proposal
from mcgui.language.evaluation.log_scaled import ZERO, LogScaled
from mcgui.reference.exact import Exact
from mcgui.reference.quadrature.line import SURE_ENOUGH
from mcgui.reference.variance import ReferenceVariance
from mcgui.statistics.accumulation import Batch, Drawing
from mcgui.statistics.checks import check_defect, check_reference, check_variance
from mcgui.statistics.diagnostics import Advice, Reason
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.intervals import running_mean, t_interval
from mcgui.statistics.moments import RunningMoments
from mcgui.statistics.weights import LOG_MARGINAL, MARGINAL, effective_size

MEAN, DENOMINATOR = "posterior mean", "denominator weight"
_ADVICE = Advice(
    "Take more draws, or draw from “fitted”.",
    "Draw from “fitted”, or from a distribution with heavier tails.",
    "Choose another quantity.",
)
_LEAST_ESS = 30  # with fewer, the delta method's error is itself too uncertain
_NO_WEIGHT = Reason.NO_WEIGHT.given(_ADVICE.too_few)
_LEAST_WEIGHT = 1e-200  # in units of the marginal likelihood
_LOG_NO_WEIGHT = -500.0  # exp is slow where it underflows, and such a weight is as good as zero
_COSTLY = 64  # from this cost of a draw, blocks halve as it doubles, so that none takes long
_LEAST_BLOCK = 4096  # where that halving stops
_LOG_ROUNDING = 1e-15  # the relative error of a logarithm, which exp multiplies by the logarithm's size


@dataclass(frozen=True)
class RatioVariances:
    numerator: ReferenceVariance
    weights: ReferenceVariance


@dataclass(frozen=True)
class Ratio:
    """One proposal and one pairing. Weights are in units of the marginal likelihood, so none overflows."""

    posterior: Posterior
    proposal: Proposal
    shared: bool
    case: str
    label: str  # names the draws, since "Prior" alone would seem to name the prior's own mean
    role: int
    centre: float  # with shared draws, the quantity is measured from here, near its mean, to keep its digits

    def last_draw(self, moments: RunningMoments, at: int) -> tuple[float, float]:
        """Returns the latest draw, and its weight as a multiple of the average."""
        theta, log_weight = moments.shown(at, 1)[:, 0]
        return float(theta), float(np.nan_to_num(np.exp(log_weight)))

    def _weigh(self, theta: Array) -> tuple[Array, Array]:
        log_weight = self.proposal.log_weight(theta) - self.posterior.density.area.log
        weight = log_weight.clip(_LOG_NO_WEIGHT, math.inf)
        np.exp(weight, out=weight)
        weight -= math.exp(_LOG_NO_WEIGHT)
        if math.isnan(weight.max(initial=0)):
            weight[np.isnan(weight)] = 0.0  # a draw on the very edge of the range; `Posterior` has refused any more
        return weight, log_weight

    def _columns(self, theta: Array, weight: Array, denominator: Array) -> Columns:
        name, values = self.posterior.name, self.posterior.quantity({self.posterior.name: theta})
        # Where the posterior is zero the quantity may be undefined, which would spoil a weighted mean.
        values = np.where((weight == 0) & ~np.isfinite(values), 0.0, values)
        weights = {WEIGHT: weight} if self.shared else {WEIGHT: weight, DENOMINATOR: denominator}
        return beside({name: theta, self.posterior.quantity_reading.text: values}, weights)

    def drawing(self, stream: Stream, draws: int) -> Drawing:
        # A proposal's stream follows from its name, so adding another leaves its numbers alone.
        stream = stream.child(crc32(self.proposal.label.encode()), self.shared)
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
            denominator = weight if self.shared else self._weigh(self.proposal.sample(rng, block.size))[0]
            columns = partial(self._columns, theta, weight, denominator)
            return Batch(terms, denominator, (theta, log_weight), columns=columns)

        halvings = (self.posterior.density.cost // _COSTLY).bit_length()
        largest = max(_LEAST_BLOCK, BLOCK >> halvings)
        return Drawing(blocks(draws, largest), draw)

    def examine(self, mean: float) -> RatioVariances:
        density, quantity = self.posterior.density, self.posterior.quantity
        if self.proposal.breakpoints:
            density = replace(density, breakpoints=density.with_breakpoints(self.proposal.breakpoints).breakpoints)
        normalised = self.posterior.density.normalised

        def numerator(theta: Array) -> LogScaled:
            weight = normalised(theta)
            centred = quantity.log_scaled({density.name: theta}) + LogScaled.of(-self.centre, 0.0)
            return (weight * centred).where(weight.sign != 0, ZERO)

        return RatioVariances(
            density.variance(numerator, mean - self.centre, self.proposal.log_pdf),
            density.variance(normalised, 1.0, self.proposal.log_pdf),
        )

    def mean(self, moments: RunningMoments, variances: RatioVariances | None, exact: Exact | None) -> RunningEstimate:
        top, bottom = moments.terms, moments.companions
        has_weight = bottom.mean > _LEAST_WEIGHT
        ratio = np.where(has_weight, top.mean / bottom.mean, np.nan)
        # The delta method, written as a length so that nothing cancels.
        from_top, from_bottom = top.sd / bottom.mean, ratio * bottom.sd / bottom.mean
        correlation = moments.correlation if self.shared else 0.0
        uncorrelated = np.sqrt(np.maximum(1 - np.square(correlation), 0))
        sd = np.hypot(from_top - correlation * from_bottom, uncorrelated * from_bottom)
        value, n = self.centre + ratio, moments.n
        running = t_interval(MEAN, self.case, n, n, value, sd / np.sqrt(top.n), top.n - 1, np.abs(value) + sd)
        running = replace(running, role=self.role, units=n).withholding(~has_weight, _NO_WEIGHT)
        is_uneven = effective_size(self.case, n, bottom).value < _LEAST_ESS
        running = running.withholding(is_uneven, Reason.LOW_ESS.given(_ADVICE.too_few))
        if variances and not self.shared:
            running = check_variance(running, bottom, variances.weights, _ADVICE)
        elif variances:
            running = check_defect(running, variances.weights, _ADVICE)
        running = check_variance(running, top, variances.numerator if variances else None, _ADVICE)
        return check_reference(running, exact, _ADVICE)

    def marginals(self, moments: RunningMoments, variances: RatioVariances | None) -> list[RunningEstimate]:
        """Returns the marginal likelihood; and its logarithm, where that is the only usable form."""
        area, proper = self.posterior.density.area, self.posterior.log_prior_mass is not None
        relative = replace(running_mean(MARGINAL, self.case, moments.n, moments.companions), role=self.role, minor=True)
        relative = check_variance(
            relative.withholding(moments.companions.mean <= _LEAST_WEIGHT, _NO_WEIGHT),
            moments.companions,
            variances.weights if variances else None,
            _ADVICE,
        )
        error = area.error / area.mass + _LOG_ROUNDING * (4 + abs(area.log))
        is_sure = area.is_within(SURE_ENOUGH) and not self.posterior.rounding
        relative = check_reference(relative, Exact(1.0, error) if is_sure else None, _ADVICE)
        slack = _LOG_ROUNDING * abs(area.log) * relative.value
        relative = replace(relative, low=np.maximum(relative.low - slack, 0), high=relative.high + slack)
        unit = math.exp(area.log) if proper and abs(area.log) < LOG_LARGEST else math.nan
        plain = relative.scaled(unit)
        exact = Exact(unit, unit * error) if relative.exact and unit > 0 else None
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
