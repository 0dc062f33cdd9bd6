"""What antithetic pairs and control variates share: independent terms with part of the noise cancelled."""

from dataclasses import replace

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.blocks import Block
from mcgui.base.caching import cached_property
from mcgui.base.streams import Stream, uniforms
from mcgui.experiments.integration.methods.method import ADVICE, NAME, Method, T
from mcgui.reference.integral_reference import IntegralReference
from mcgui.reference.search.cells import root_mean_square, whole_rule
from mcgui.reference.search.rare_values import RareValues
from mcgui.reference.variance import ReferenceVariance
from mcgui.statistics.checks import LeastVarianceEss, check_unseen, check_variance
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.intervals import ROUNDING, running_mean, t_interval
from mcgui.statistics.moments import RunningMoments

# Where a jump nearly cancels, a sliver is left. As for this many replicates, the floor allows for three unseen hits.
_RULE_OF_THREE = 7
_LEAST_WEIGHT = 1e-100  # a formula that is infinite everywhere leaves no point any weight
_CANCELLATION_NOISE = 100 * ROUNDING  # what is left of terms that should cancel exactly


class Reduced(Method[T]):
    """A mean of independent terms that vary less than their companions, the plain terms that they are made from."""

    evaluations = 1  # for each term

    def cube(self, stream: Stream, block: Block) -> Array:
        return uniforms(stream.generator(block.index), self.integrand.dimensions * block.size).reshape(-1, block.size)

    def residual(self, u: Array, weights: Array) -> Array:
        """Returns the terms less their mean, at weighted points of the unit cube."""
        raise NotImplementedError

    @cached_property
    def true_sd(self) -> float | None:
        if self.cuts is None:
            return None
        u, weights = whole_rule(np.append(self.cuts, 1 - self.cuts))
        return root_mean_square(self.residual(u[None], weights), weights)

    def examine(self) -> None:
        super().examine()
        _ = self.true_sd, self.rare

    @cached_property
    def rare(self) -> RareValues:
        """Returns the rare values of what is left, where a feature that plain draws can ignore may stand out."""
        features = self.features
        # Like the run, the fit sees only what plain draws see.
        seen = np.zeros(len(features.weights))
        seen[features.plain_rows] = features.weights[features.plain_rows] + _LEAST_WEIGHT
        return RareValues(self.residual(features.u, seen), self.evaluations * features.weights)

    def checked_mean(
        self, moments: RunningMoments, reference: IntegralReference | None, known_error: float = 0.0
    ) -> RunningEstimate:
        """Returns the mean of the terms, with the checks of the plain ones and their own."""
        terms, plain = moments.terms, moments.companions
        size = np.abs(plain.mean) + np.nan_to_num(plain.sd) + known_error / ROUNDING
        spent = moments.n * self.evaluations
        running = running_mean(NAME, self.name, spent, terms, spent, size)
        if (floor := self.jump_floor(plain, _RULE_OF_THREE)).any():
            floored = t_interval(
                NAME, self.name, spent, spent, terms.mean, np.maximum(running.se, floor), terms.n - 1, size
            )
            running = replace(floored, units=running.units)
        running = self.check_terms(running, plain, reference, terms.n)
        is_bounded = np.isnan(running.se) & running.stated
        true_sd = self.true_sd if reference else None
        # Terms that agree to rounding are the method working perfectly, unless quadrature knows better.
        noise = _CANCELLATION_NOISE * size
        is_exact = (terms.sd <= noise) & ((true_sd or 0.0) <= noise)
        is_known = reference is not None and reference.variances[0].sd is not None
        least_ess = LeastVarianceEss.KNOWN_VARIANCE if is_known else LeastVarianceEss.UNKNOWN_TAILS
        running = check_variance(running, terms, ReferenceVariance(true_sd), ADVICE, least_ess, is_exact)
        if reference and true_sd is None:
            running = check_unseen(running, terms, self.rare, self.features, ADVICE, noise=noise)
        return running.stating(is_bounded)
