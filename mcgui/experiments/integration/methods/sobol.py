"""Quasi-Monte Carlo, with scrambled Sobol points."""

from collections.abc import Iterator
from functools import cached_property

from mcgui.base.arrays import Array, Counts
from mcgui.base.streams import Stream
from mcgui.experiments.integration.methods.method import Method, Progress
from mcgui.experiments.integration.methods.replicates import Ladder, first_points
from mcgui.probability.region import Points
from mcgui.reference.findings import Survey
from mcgui.reference.integrand import Integrand
from mcgui.settings.scope import Scope
from mcgui.statistics.estimate import Track


class Sobol(Method):
    name, label = "sobol", "Sobol"

    def __init__(self, integrand: Integrand, marks: Counts, scope: Scope) -> None:
        super().__init__(integrand, marks, scope)
        self.ladder = Ladder.within(self.draws)

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Progress]:
        return self.progress(self.ladder.climb(self.integrand, stream, detail), int(self.ladder.ends[-1]))

    @cached_property
    def floors(self) -> Array:
        return self.ladder.floors(self.integrand.at, self.cuts)

    def examine(self) -> None:
        _ = self.floors

    def track(self, progress: Progress, survey: Survey | None) -> Track:
        tally = progress.tally
        track = self.ladder.track(self.name, self.integrand, tally, self.ladder.raised(self.floors, survey))
        return self.vouched(track, tally.a, survey, self.ladder.scrambles)

    def pattern(self, stream: Stream, progress: Progress, at: int) -> Points:
        return self.integrand.region.from_unit(first_points(stream, self.integrand.dimensions))[0]
