"""What antithetic pairs and control variates share: independent terms with part of the noise cancelled."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.blocks import Block
from mcgui.base.streams import Stream, uniforms
from mcgui.experiments.integration.methods.method import ADVICE, NAME, Method
from mcgui.reference.floors.cells import root_mean_square, whole_rule
from mcgui.reference.integral_reference import IntegralReference
from mcgui.reference.variance import ReferenceVariance
from mcgui.statistics.checks import check_variance
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.intervals import LEAST_VARIANCE_ESS, ROUNDING, running_mean
from mcgui.statistics.moments import RunningMoments


class Reduced(Method):
    """A mean of independent terms `a` that vary less than the plain terms `b` they are made from."""

    def cube(self, stream: Stream, block: Block) -> Array:
        return uniforms(stream.generator(block.index), self.integrand.dimensions * block.size).reshape(-1, block.size)

    def residual(self, u: Array, weights: Array) -> Array:
        """The terms less their mean, at the nodes of a rule in one variable."""
        raise NotImplementedError

    @cached_property
    def true_sd(self) -> float | None:
        if self.cuts is None:
            return None
        u, weights = whole_rule(np.append(self.cuts, 1 - self.cuts))
        return root_mean_square(self.residual(u[None], weights), weights)

    def examine(self) -> None:
        _ = self.true_sd

    def judged(
        self, moments: RunningMoments, cost: int, reference: IntegralReference | None, known_error: float = 0.0
    ) -> RunningEstimate:
        size = np.abs(moments.companions.mean) + np.nan_to_num(moments.companions.sd) + known_error / ROUNDING
        running = running_mean(NAME, self.name, moments.n * cost, moments.terms, moments.n * cost, size)
        true_sd = self.true_sd if reference else None
        # Terms that agree to rounding are the method working perfectly, unless quadrature knows better.
        noise = 100 * ROUNDING * size
        perfect = (moments.terms.sd <= noise) & ((true_sd or 0.0) <= noise)
        sd, variance_ess = (
            np.where(perfect, np.inf, column) for column in (moments.terms.sd, moments.terms.variance_ess)
        )
        least_ess = (
            LEAST_VARIANCE_ESS if reference is None or reference.variances[0].sd is None else LEAST_VARIANCE_ESS // 2
        )
        running = self.check_terms(running, moments.companions, reference, moments.terms.n)
        checked = check_variance(
            running, moments.terms.n, sd, variance_ess, ReferenceVariance(true_sd), ADVICE, least_ess
        )
        return replace(checked, verdict=np.where(np.isnan(running.se), running.verdict, checked.verdict))
