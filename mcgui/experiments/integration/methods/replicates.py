"""Sobol points are not independent, so the error comes from independent scrambles of them."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np

from mcgui.base.arrays import Array, Counts
from mcgui.base.blocks import Block
from mcgui.base.streams import Stream
from mcgui.experiments.integration.methods.method import NAME, PATTERN, term_columns
from mcgui.probability.logistic_mixture import LogisticMixture
from mcgui.probability.sobol import Scrambles
from mcgui.probability.vegas_map import VegasMap
from mcgui.reference.integrand import Integrand
from mcgui.reference.search.cells import error_floor
from mcgui.reference.search.sample import FeatureSample
from mcgui.statistics.accumulation import Batch, Drawing
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.intervals import t_interval
from mcgui.statistics.moments import RunningMoments

_SCRAMBLES = 16  # at least; up to twice as many, to use up the budget
_LONG_RUN = 400_000  # from here, half as many scrambles of twice the points give the smaller error
_FIRST_LEVEL = 2
_THREADED_FROM = 40_000  # draws; the blocks before are mostly Python calls, for which threads would only queue
# Moves points of the unit cube, in place, and returns the weight that makes up for it.
Proposal: TypeAlias = VegasMap | LogisticMixture


@dataclass(frozen=True)
class RqmcReplicates:
    """Scrambles that double in step, because Sobol points are balanced only at powers of two."""

    scrambles: int
    sizes: Counts

    @staticmethod
    def within(draws: int, least: int = 0) -> "RqmcReplicates":
        scrambles = _SCRAMBLES if draws < _LONG_RUN else _SCRAMBLES // 2
        levels = max(0, (draws // scrambles).bit_length() - 1)
        first = min(levels, max(_FIRST_LEVEL, (least // scrambles).bit_length()))
        return RqmcReplicates(draws >> levels, 2 ** np.arange(first, levels + 1))

    @property
    def ends(self) -> Counts:
        return self.scrambles * self.sizes

    def simulate(
        self, integrand: Integrand, stream: Stream, detail: bool, proposal: Proposal | None = None
    ) -> Iterator[RunningMoments]:
        return self.drawing(integrand, stream, proposal).sums(self.ends, detail)

    def drawing(
        self, integrand: Integrand, stream: Stream, proposal: Proposal | None = None, is_weighted: bool = False
    ) -> Drawing:
        """Returns the blocks. If `is_weighted`, their columns have a weight even where it does not vary."""
        count = self.scrambles
        widest = integrand.block >> round(math.log2(count))
        levels = int(self.sizes[-1]).bit_length() - 1
        sequence = Scrambles(stream.generator(), integrand.dimensions, count, levels, widest)

        def plan() -> Iterator[Block]:
            first = 0
            while first < self.sizes[-1]:
                size = min(max(first, int(self.sizes[0])), widest)
                yield Block(0, count * first, count * size)
                first += size

        def summarise(centred: Array) -> tuple[Array, int]:
            return centred.reshape(count, -1).sum(axis=1), 1

        def draw(block: Block) -> Batch:
            u = sequence.points(block.start // count, block.size // count)
            stretch = proposal(u) if proposal else 1.0
            points, weight = integrand.region.from_unit(u)
            height, terms = integrand.evaluate(points, weight := weight * stretch)
            if isinstance(proposal, LogisticMixture):
                terms[np.isinf(terms)] = 0.0  # it follows a pole so far in that a point may round onto it
            weights = np.broadcast_to(weight, terms.shape) if is_weighted else weight
            columns = partial(term_columns, points, height, weights, terms)
            return Batch(terms, shown=integrand.shown(points, height, weight), summarise=summarise, columns=columns)

        return Drawing(plan(), draw, alone=max(1, int(np.searchsorted(self.ends, _THREADED_FROM))))

    def floors(self, terms: Callable[[Array], Array], cuts: Array | None, features: FeatureSample) -> Array:
        """Returns the least standard error at each size. A scramble has one point in each of as many equal cells."""
        if cuts is None:
            return features.floor(self.sizes, self.ends)
        return np.array([error_floor(terms, cuts, int(size)) / math.sqrt(self.scrambles) for size in self.sizes])

    def running_estimate(
        self, case: str, moments: RunningMoments, floors: Array, spent: int = 0, caution: int = 2
    ) -> RunningEstimate:
        means = moments.extras / (moments.n // self.scrambles)[:, None]
        centre = means.mean(axis=1)
        spread = means - centre[:, None]
        variance = np.square(spread).mean(axis=1)
        value = moments.terms.pivot + moments.terms.unit * centre
        se = np.sqrt(variance / np.float64(self.scrambles - 1)) * moments.terms.unit
        se = np.maximum(se, floors)
        # One corner cell often dominates, which skews the scrambles' means; fewer degrees of freedom allow for it.
        dof = (self.scrambles - 1) / caution
        size = np.abs(value) + np.nan_to_num(moments.terms.sd)
        return t_interval(NAME, case, moments.n + spent, moments.n + spent, value, se, dof, size)


def first_points(stream: Stream, dimensions: int) -> Array:
    return Scrambles(stream.generator(), dimensions, 1, PATTERN.bit_length() - 1, PATTERN).points(0, PATTERN)
