"""What antithetic pairs and control variates share: independent terms with part of the noise cancelled."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.blocks import Block
from mcgui.base.streams import Stream, uniforms
from mcgui.experiments.integration.methods.method import ADVICE, NAME, Method
from mcgui.reference.findings import Survey
from mcgui.reference.floors.cells import root_mean_square, whole_rule
from mcgui.reference.variance import Spread
from mcgui.statistics.checks import judge
from mcgui.statistics.estimate import Track
from mcgui.statistics.intervals import CARRIERS, ROUNDING, mean_track
from mcgui.statistics.moments import Tally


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

    def judged(self, tally: Tally, cost: int, survey: Survey | None, doubt: float = 0.0) -> Track:
        size = np.abs(tally.b.mean) + np.nan_to_num(tally.b.sd) + doubt / ROUNDING
        track = mean_track(NAME, self.name, tally.n * cost, tally.a, tally.n * cost, size)
        true_sd = self.true_sd if survey else None
        # Terms that agree to rounding are the method working perfectly, unless quadrature knows better.
        noise = 100 * ROUNDING * size
        perfect = (tally.a.sd <= noise) & ((true_sd or 0.0) <= noise)
        sd, effective = (np.where(perfect, np.inf, column) for column in (tally.a.sd, tally.a.effective))
        carriers = CARRIERS if survey is None or survey.spreads[0].sd is None else CARRIERS // 2
        track = self.vouched(track, tally.b, survey, tally.a.n)
        rejudged = judge(track, tally.a.n, sd, effective, Spread(true_sd), ADVICE, carriers)
        return replace(rejudged, verdict=np.where(np.isnan(track.se), track.verdict, rejudged.verdict))
