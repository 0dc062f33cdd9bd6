"""Antithetic sampling, which cancels the odd part of an integrand."""

from collections.abc import Iterable, Iterator

import numpy as np

from mcgui.base.arrays import Array, Counts
from mcgui.base.blocks import FIRST_BLOCK, Block, blocks
from mcgui.base.columns import Columns
from mcgui.base.errors import SettingsError
from mcgui.base.numbers import short
from mcgui.base.streams import Stream
from mcgui.experiments.integration.methods.draw import Draw, read_evaluation
from mcgui.experiments.integration.methods.method import PATTERN, MethodOptions, Progress, term_columns
from mcgui.experiments.integration.methods.reduced import Reduced
from mcgui.plots.latest_draw import DIGITS
from mcgui.probability.region import Points
from mcgui.reference.integral_reference import IntegralReference
from mcgui.reference.integrand import Integrand
from mcgui.statistics.accumulation import Batch, Drawing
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

    def _drawing(self, stream: Stream) -> Drawing:
        def draw(block: Block) -> Batch:
            u = self.cube(stream, block)
            images, image_weight = self.integrand.region.from_unit(np.minimum(1 - u, _BELOW_ONE))
            image_height, mirrored = self.integrand.evaluate(images, image_weight)
            points, weight = self.integrand.region.from_unit(u)
            height, terms = self.integrand.evaluate(points, weight)
            means = mirrored + terms
            means *= 0.5

            def columns() -> Columns:
                firsts = term_columns(points, height, weight, terms)
                seconds = term_columns(images, image_height, image_weight, mirrored)
                return {name: np.column_stack([firsts[name], seconds[name]]).ravel() for name in firsts}

            shown = self.integrand.shown(points, height, weight)
            return Batch(
                means, terms, shown + self.integrand.shown(images, image_height, image_weight), columns=columns
            )

        return Drawing(blocks(self.draws // 2, self.integrand.block, FIRST_BLOCK // 2), draw)

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Progress[None]]:
        pairs = np.unique(self.checkpoints[self.checkpoints > 1] // 2)
        return self.progress(self._drawing(stream).sums(pairs, detail), int(pairs[-1]), cost=self.evaluations)

    def replay(self, stream: Stream, at: int) -> tuple[int, Iterable[Columns]]:
        return at // 2 * 2, self._drawing(stream).columns()

    def residual(self, u: Array, weights: Array) -> Array:
        pairs = np.nan_to_num(
            (self.integrand.at(u) + self.integrand.at(np.minimum(1 - u, _BELOW_ONE))) / 2, posinf=0, neginf=0
        )
        return np.asarray(pairs - np.average(pairs, weights=weights))

    def running_estimate(self, progress: Progress[None], reference: IntegralReference | None) -> RunningEstimate:
        return self.checked_mean(progress.moments, reference)

    def latest(self, progress: Progress[None], at: int, count: int) -> Array:
        firsts = super().latest(progress, (at + 1) // 2, count // 2)
        images = self.recorded(progress, at // 2, count // 2)[2 + len(firsts) : -1]
        return np.hstack([firsts, images])

    def last_draw(self, progress: Progress[None], before: int, at: int) -> Draw | None:
        """Returns the latest pair, or its first half if that is all that the step added."""
        is_half = at // 2 == before // 2
        columns = self.recorded(progress, at // 2 + is_half, 1)
        if not columns.size or (end := 2 * int(columns[0, 0]) + 2) <= before:
            return None
        first, rest = read_evaluation(self.integrand, columns[1:, 0])
        words = first.words(self.integrand.region.names)
        if is_half:
            return Draw(end - 1, (first,), f"{words}, and waits for its mirror image")
        image, _ = read_evaluation(self.integrand, rest)
        term, mean = short(image.term, DIGITS), short((first.term + image.term) / 2, DIGITS)
        return Draw(end, (first, image), f"{words}, its mirror {term}; average {mean}")

    def pattern(self, stream: Stream, progress: Progress[None], at: int) -> Points:
        u = self.cube(stream, Block(0, 0, PATTERN // 2))
        return self.integrand.region.from_unit(np.stack([u, 1 - u], axis=2).reshape(len(u), -1))[0]
