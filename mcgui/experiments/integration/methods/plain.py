"""Plain sampling: independent draws, and their standard deviation."""

from collections.abc import Iterator

from mcgui.base.blocks import Block, blocks
from mcgui.base.streams import Stream
from mcgui.experiments.integration.methods.method import NAME, Method, Progress
from mcgui.reference.integral_reference import IntegralReference
from mcgui.statistics.accumulation import Batch, accumulate
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.intervals import running_mean


class Plain(Method[None]):
    name, label = "plain", "Plain"

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Progress[None]]:
        def draw(block: Block) -> Batch:
            points, weight = self.integrand.region.sample(stream.generator(block.index), block.size)
            height, terms = self.integrand.evaluate(points, weight)
            return Batch(terms, shown=self.integrand.shown(points, height, weight))

        return self.progress(
            accumulate(blocks(self.draws, self.integrand.block), self.checkpoints, draw, detail), self.draws
        )

    def running_estimate(self, progress: Progress[None], reference: IntegralReference | None) -> RunningEstimate:
        moments = progress.moments
        return self.check_terms(running_mean(NAME, self.name, moments.n, moments.terms), moments.terms, reference)
