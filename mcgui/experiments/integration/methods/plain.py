"""Plain sampling: independent draws, and their standard deviation."""

from collections.abc import Iterable, Iterator
from functools import partial

from mcgui.base.blocks import Block, blocks
from mcgui.base.columns import Columns
from mcgui.base.streams import Stream
from mcgui.experiments.integration.methods.method import NAME, Method, Progress, term_columns
from mcgui.reference.integral_reference import IntegralReference
from mcgui.statistics.accumulation import Batch, Drawing
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.intervals import running_mean


class Plain(Method[None]):
    name, label = "plain", "Plain"

    def _drawing(self, stream: Stream) -> Drawing:
        def draw(block: Block) -> Batch:
            points, weight = self.integrand.region.sample(stream.generator(block.index), block.size)
            height, terms = self.integrand.evaluate(points, weight)
            columns = partial(term_columns, points, height, weight, terms)
            return Batch(terms, shown=self.integrand.shown(points, height, weight), columns=columns)

        return Drawing(blocks(self.draws, self.integrand.block), draw)

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Progress[None]]:
        return self.progress(self._drawing(stream).sums(self.checkpoints, detail), self.draws)

    def replay(self, stream: Stream, at: int) -> tuple[int, Iterable[Columns]]:
        return at, self._drawing(stream).columns()

    def running_estimate(self, progress: Progress[None], reference: IntegralReference | None) -> RunningEstimate:
        moments = progress.moments
        return self.check_terms(running_mean(NAME, self.name, moments.n, moments.terms), moments.terms, reference)
