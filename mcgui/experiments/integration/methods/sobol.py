"""Quasi-Monte Carlo, with scrambled Sobol points."""

from collections.abc import Iterable, Iterator

import numpy as np

from mcgui.base.arrays import Array, Counts
from mcgui.base.caching import cached_property
from mcgui.base.columns import Columns
from mcgui.base.streams import Stream
from mcgui.experiments.integration.methods.method import Method, MethodOptions, Progress, last_end
from mcgui.experiments.integration.methods.replicates import RqmcReplicates, first_points
from mcgui.probability.region import Points
from mcgui.reference.integral_reference import IntegralReference
from mcgui.reference.integrand import Integrand
from mcgui.statistics.estimate import RunningEstimate


class Sobol(Method[None]):
    name, label = "sobol", "Sobol"

    def __init__(self, integrand: Integrand, checkpoints: Counts, options: MethodOptions) -> None:
        super().__init__(integrand, checkpoints, options)
        self.replicates = RqmcReplicates.within(self.draws)

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Progress[None]]:
        return self.progress(self.replicates.simulate(self.integrand, stream, detail), int(self.replicates.ends[-1]))

    def replay(self, stream: Stream, at: int) -> tuple[int, Iterable[Columns]]:
        return last_end(self.replicates.ends, at), self.replicates.drawing(self.integrand, stream).columns()

    @cached_property
    def floors(self) -> Array:
        return self.replicates.floors(self.integrand.at, self.cuts, self.features)

    def examine(self) -> None:
        super().examine()
        _ = self.floors

    def running_estimate(self, progress: Progress[None], reference: IntegralReference | None) -> RunningEstimate:
        moments = progress.moments
        floors = self.jump_floor(moments.terms, self.replicates.scrambles)
        floors = np.maximum(floors, self.floors[: len(floors)]) if reference else floors
        running = self.replicates.running_estimate(self.name, moments, floors)
        return self.check_terms(running, moments.terms, reference, self.replicates.scrambles)

    def pattern(self, stream: Stream, progress: Progress[None], at: int) -> Points:
        return self.integrand.region.from_unit(first_points(stream, self.integrand.dimensions))[0]
