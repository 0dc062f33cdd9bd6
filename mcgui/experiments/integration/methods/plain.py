"""Plain sampling: independent draws, and their standard deviation."""

from collections.abc import Iterator

from mcgui.base.blocks import Block, blocks
from mcgui.base.streams import Stream
from mcgui.experiments.integration.methods.method import NAME, Method, Progress
from mcgui.reference.findings import Survey
from mcgui.statistics.accumulation import Batch, accumulate
from mcgui.statistics.estimate import Track
from mcgui.statistics.intervals import mean_track


class Plain(Method):
    name, label = "plain", "Plain"

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Progress]:
        def draw(block: Block) -> Batch:
            points, weight = self.integrand.region.sample(stream.generator(block.index), block.size)
            height, terms = self.integrand.evaluate(points, weight)
            return Batch(terms, shown=self.integrand.shown(points, height))

        return self.progress(accumulate(blocks(self.draws, self.integrand.block), self.marks, draw, detail), self.draws)

    def track(self, progress: Progress, survey: Survey | None) -> Track:
        tally = progress.tally
        return self.vouched(mean_track(NAME, self.name, tally.n, tally.a), tally.a, survey)
