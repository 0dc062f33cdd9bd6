"""Stratified sampling, on grids that double, so that there is an estimate all the way along.

Each grid has a few independent draws in every cell, which give the variance within it. The grids are
independent too, and are averaged with fixed weights that favour the finer ones.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from mcgui.base.arrays import Array, Counts
from mcgui.base.blocks import Block
from mcgui.base.caching import cached_property
from mcgui.base.columns import Columns
from mcgui.base.streams import Stream, uniforms
from mcgui.experiments.integration.methods.method import (
    NAME,
    PATTERN,
    Method,
    MethodOptions,
    Progress,
    last_end,
    term_columns,
)
from mcgui.probability.region import Points
from mcgui.reference.integral_reference import IntegralReference
from mcgui.reference.integrand import Integrand
from mcgui.reference.search.cells import error_floor
from mcgui.statistics.accumulation import Batch, Drawing
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.intervals import t_interval

# A cell may hold a sliver that its draws all miss. With this factor on the replicates, the floor allows for three hits.
_SLIVER = 4
_PER_CELL = 8  # at least; up to twice as many, to use up the budget


class Stratified(Method[None]):
    name, label = "stratified", "Stratified"

    def __init__(self, integrand: Integrand, checkpoints: Counts, options: MethodOptions) -> None:
        super().__init__(integrand, checkpoints, options)
        grids = max(1, (self.draws // _PER_CELL + 1).bit_length() - 1)
        self.cells = 2 ** np.arange(grids)
        self.per_cell = self.draws // int(self.cells.sum())
        self.ends = self.per_cell * np.cumsum(self.cells)
        # Across a jump, the variance of a grid falls as this power of its cells.
        self.weights = (self.cells / self.cells[-1]) ** (1 + 1 / integrand.dimensions)

    def _place(self, rng: np.random.Generator, level: int, first: int, cells: int, per_cell: int) -> Array:
        """Returns uniforms in `cells` cells of a grid of 2^level, which halves each variable in turn."""
        d = self.integrand.dimensions
        u = uniforms(rng, d * per_cell * cells).reshape(d, per_cell, cells)
        index = np.arange(first, first + cells)
        for axis in range(min(d, level)):
            bits = (level - axis + d - 1) // d
            u[axis] += index & ((1 << bits) - 1)
            u[axis] *= (1 - 2.0**-53) / (1 << bits)
            index >>= bits
        return u.reshape(d, -1)

    def _plan(self) -> Iterator[Block]:
        index = start = 0
        for cells in map(int, self.cells):
            size = self.per_cell * min(cells, self.integrand.block // _PER_CELL)
            for _ in range(self.per_cell * cells // size):
                yield Block(index, start, size)
                index, start = index + 1, start + size

    def _drawing(self, stream: Stream, mean_share: float = 1.0) -> Drawing:
        per_cell = self.per_cell

        def draw(block: Block) -> Batch:
            level = (block.start // per_cell + 1).bit_length() - 1
            first, cells = block.start // per_cell + 1 - (1 << level), block.size // per_cell
            u = self._place(stream.generator(block.index), level, first, cells, per_cell)
            points, weight = self.integrand.region.from_unit(u)
            height, terms = self.integrand.evaluate(points, weight)
            share = self.weights[level] / (1 << level)

            def summarise(centred: Array) -> tuple[Array, tuple[int, ...]]:
                grid = centred.reshape(per_cell, cells)
                means = grid.sum(axis=0) / per_cell
                spread = grid - means
                variances = np.einsum("rc,rc->c", spread, spread) * (share**2 / (per_cell * max(per_cell - 1, 1)))
                sums = [share * means.sum(), share * cells, variances.sum(), np.square(variances).sum()]
                return np.array(sums), (1, 0, 2, 4)

            def columns() -> Columns:
                factor = np.full(block.size, share / mean_share)
                return term_columns(points, height, weight * factor, terms * factor)

            shown = self.integrand.shown(points, height, weight)
            return Batch(terms, shown=shown, summarise=summarise, columns=columns)

        return Drawing(self._plan(), draw)

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Progress[None]]:
        return self.progress(self._drawing(stream).sums(self.ends, detail), int(self.ends[-1]))

    def replay(self, stream: Stream, at: int) -> tuple[int, Iterable[Columns]]:
        grids = slice(max(1, np.count_nonzero(self.ends <= at)))
        mean_share = float(self.weights[grids].sum() / self.cells[grids].sum())
        return last_end(self.ends, at), self._drawing(stream, mean_share).columns()

    @cached_property
    def floors(self) -> Array:
        if self.cuts is None:
            return self.features.floor(self.cells, self.ends)
        each = np.array([error_floor(self.integrand.at, self.cuts, int(cells)) for cells in self.cells])
        return np.asarray(np.hypot.accumulate(self.weights * each) / np.cumsum(self.weights) / np.sqrt(self.per_cell))

    def examine(self) -> None:
        super().examine()
        _ = self.floors

    def running_estimate(self, progress: Progress[None], reference: IntegralReference | None) -> RunningEstimate:
        moments = progress.moments
        total, weight, variance, squared = moments.extras.T
        value = moments.terms.pivot + moments.terms.unit * (total / weight)
        se = np.sqrt(variance) / weight * moments.terms.unit if self.per_cell > 1 else np.full(len(value), np.nan)
        # Satterthwaite: when one cell dominates, only its draws inform the variance.
        dof = (self.per_cell - 1) * np.where(squared > 0, variance**2 / squared, 1.0)
        if reference:
            se = np.maximum(
                se, np.maximum(self.floors[: len(se)], self.jump_floor(moments.terms, _SLIVER * self.per_cell))
            )
        running = t_interval(
            NAME, self.name, moments.n, moments.n, value, se, dof, np.abs(value) + np.nan_to_num(moments.terms.sd)
        )
        return self.check_terms(running, moments.terms, reference, moments.terms.n)

    def pattern(self, stream: Stream, progress: Progress[None], at: int) -> Points:
        u = self._place(stream.generator(), PATTERN.bit_length() - 1, 0, PATTERN, 1)
        return self.integrand.region.from_unit(u)[0]
