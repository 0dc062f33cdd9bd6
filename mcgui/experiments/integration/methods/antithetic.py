"""Antithetic sampling, which cancels the odd part of an integrand."""

from collections.abc import Iterator

import numpy as np

from mcgui.base.arrays import Array, Counts
from mcgui.base.blocks import FIRST_BLOCK, Block, blocks
from mcgui.base.errors import SettingsError
from mcgui.base.streams import Stream
from mcgui.experiments.integration.methods.method import PATTERN, MethodOptions, Progress
from mcgui.experiments.integration.methods.reduced import Reduced
from mcgui.probability.region import Points
from mcgui.reference.integral_reference import IntegralReference
from mcgui.reference.integrand import Integrand
from mcgui.statistics.accumulation import Batch, accumulate
from mcgui.statistics.estimate import RunningEstimate

_BELOW_ONE = 1 - 2.0**-53  # 1 − u can round to 1, where a quantile may be infinite


class Antithetic(Reduced[None]):
    """Each point u is paired with 1 − u. The pairs, not the points, are independent."""

    name, label = "antithetic", "Antithetic"
    evaluations = 2

    def __init__(self, integrand: Integrand, checkpoints: Counts, options: MethodOptions) -> None:
        super().__init__(integrand, checkpoints, options)
        if self.draws < 2:
            raise SettingsError("Antithetic sampling needs at least one pair. Take 2 draws or more.", "draws")

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Progress[None]]:
        def draw(block: Block) -> Batch:
            u = self.cube(stream, block)
            mirrored = self.integrand.evaluate(*self.integrand.region.from_unit(np.minimum(1 - u, _BELOW_ONE)))[1]
            points, weight = self.integrand.region.from_unit(u)
            height, terms = self.integrand.evaluate(points, weight)
            mirrored += terms
            mirrored *= 0.5
            return Batch(mirrored, terms, self.integrand.shown(points, height))

        pairs = np.unique(self.checkpoints[self.checkpoints > 1] // 2)
        plan = blocks(int(pairs[-1]), self.integrand.block, FIRST_BLOCK // 2)
        return self.progress(accumulate(plan, pairs, draw, detail), int(pairs[-1]), cost=self.evaluations)

    def residual(self, u: Array, weights: Array) -> Array:
        pairs = np.nan_to_num(
            (self.integrand.at(u) + self.integrand.at(np.minimum(1 - u, _BELOW_ONE))) / 2, posinf=0, neginf=0
        )
        return np.asarray(pairs - np.average(pairs, weights=weights))

    def running_estimate(self, progress: Progress[None], reference: IntegralReference | None) -> RunningEstimate:
        return self.checked_mean(progress.moments, reference)

    def latest(self, progress: Progress[None], at: int, count: int) -> Array:
        return super().latest(progress, at // 2, count)

    def pattern(self, stream: Stream, progress: Progress[None], at: int) -> Points:
        u = self.cube(stream, Block(0, 0, PATTERN // 2))
        return self.integrand.region.from_unit(np.stack([u, 1 - u], axis=2).reshape(len(u), -1))[0]
