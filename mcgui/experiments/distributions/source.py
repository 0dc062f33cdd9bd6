"""Draws from one distribution or model, with their summary and a histogram of their sample means."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mcgui.base.arrays import Array, Counts
from mcgui.base.blocks import BLOCK, FIRST_BLOCK, Block, blocks, map_blocks, replay_blocks
from mcgui.base.caching import cached_property
from mcgui.base.streams import PILOT, Stream
from mcgui.language.tree import Name
from mcgui.plots.distribution import Overlay
from mcgui.probability.distribution import Distribution
from mcgui.probability.program.program import Program
from mcgui.probability.program.reduction import Reduction
from mcgui.probability.region import Random, Region
from mcgui.reference.quantity import MomentReference, QuantityReference, program_references, quantity_reference
from mcgui.statistics.empirical import Bins
from mcgui.statistics.histograms import RunningCounts, counts_at
from mcgui.statistics.summary.summary import SortedBlock, Summariser, Summary

_NORMAL_IQR = 1.349  # the interquartile range of a normal distribution, in standard deviations
_BINS = 80  # of a known density's histogram, once they have all split
_MEAN_BINS, _MEAN_REACH = 40, 4.5  # the histogram of sample means, and its standard deviations on each side
_WILD_SD = 5  # times the sd that the quartiles suggest; a pilot sd above this comes from a tail with no variance


@dataclass(frozen=True)
class Drawn:
    done: int
    summary: Summary
    mean_counts: Array


@dataclass(frozen=True)
class Spread:
    """Where one draw lies, as far as is known before the run. With no variance, the quartiles stand in for the sd."""

    centre: float
    sd: float
    has_variance: bool
    is_count: bool


class Source(ABC):
    bins: Bins
    overlay: Overlay | None = None

    def __init__(self, label: str, sample_size: int) -> None:
        self.label, self.sample_size = label, sample_size

    @abstractmethod
    def draw(self, rng: np.random.Generator, n: int) -> Array: ...

    @abstractmethod
    def examine(self) -> QuantityReference: ...

    @property
    @abstractmethod
    def spread(self) -> Spread: ...

    @property
    def width(self) -> float:
        return float(self.bins.edges[-1] - self.bins.edges[0])

    @cached_property
    def mean_edges(self) -> Array:
        centre, reach = self.spread.centre, _MEAN_REACH * self.spread.sd / math.sqrt(self.sample_size)
        reach = reach if self.spread.has_variance else max(reach, self.width / 4)
        if not self.spread.is_count:
            return np.linspace(centre - reach, centre + reach, _MEAN_BINS + 1)
        step = 1 / self.sample_size  # means of counts lie on a lattice
        width = math.ceil(2 * reach / _MEAN_BINS / step) * step
        half = math.ceil(reach / width)
        return (round(centre / step) - 0.5) * step + width * np.arange(-half, half + 2)

    def _plan(self, total: int) -> Iterator[Block]:
        size = self.sample_size
        return blocks(total, *(size * math.ceil(each / size) for each in (BLOCK, FIRST_BLOCK)))

    def _block(self, stream: Stream, block: Block) -> Array:
        return self.draw(stream.generator(block.index), block.size)

    def replay(self, stream: Stream, total: int) -> Iterator[Array]:
        return replay_blocks(lambda block: self._block(stream, block), self._plan(total))

    def simulate(self, stream: Stream, checkpoints: Counts, detail: bool) -> Iterator[Drawn]:
        size, summariser = self.sample_size, Summariser(checkpoints, detail=detail, bins=self.bins)
        mean_edges = self.mean_edges if detail else np.empty(0)

        def work(block: Block) -> tuple[SortedBlock, Array | None]:
            x, counts = self._block(stream, block), None
            if detail:
                means = x[: len(x) // size * size].reshape(-1, size).mean(axis=1)
                counts = counts_at(np.nan_to_num(means, nan=math.inf), mean_edges, block.cuts(checkpoints) // size)
            return summariser.reduce(block, x), counts

        mean_counts = RunningCounts()
        total = int(checkpoints[-1])
        for part, counts in map_blocks(work, self._plan(total), total):
            if counts is not None:
                mean_counts.add(counts)
            summary = summariser.merge(part)
            yield Drawn(summary.done, summary, mean_counts.view())


class LawSource(Source):
    """A distribution, whose density is known."""

    def __init__(self, label: str, law: Distribution, sample_size: int) -> None:
        super().__init__(label, sample_size)
        self.law, self.overlay = law, Overlay.of(law, label, "distributions")
        self.density = self.overlay.density
        edges = self.density.bins(self.density.window(), _BINS)
        self.bins = Bins(edges, law.discrete and edges[1] - edges[0] == 1)

    def draw(self, rng: np.random.Generator, n: int) -> Array:
        return self.law.sample(rng, n)

    @cached_property
    def _mean(self) -> MomentReference:
        return MomentReference(*self.density.mean_and_variance())

    def examine(self) -> QuantityReference:
        itself = Reduction(Name("x"), None, Region((Random("x", self.law),)))
        return replace(quantity_reference(itself), mean=self._mean)

    @cached_property
    def spread(self) -> Spread:
        exact, sd = self._mean.exact, self._mean.variance.sd
        low, middle, high = map(float, self.density.area.quantile([0.25, 0.5, 0.75]))
        centre = exact.value if exact else middle
        return Spread(centre, sd or (high - low) / _NORMAL_IQR or 1.0, bool(sd), self.law.discrete)


class ModelSource(Source):
    """A formula of random variables. Pilot draws, which no seed changes, stand in for its density."""

    def __init__(self, label: str, program: Program, sample_size: int) -> None:
        super().__init__(label, sample_size)
        self._program = program
        # Enough that the pilot's mean is off by no more than one sample mean.
        self._pilot = self.draw(PILOT.generator(), max(FIRST_BLOCK, sample_size))
        self.bins = Bins.around(self._pilot[:FIRST_BLOCK])

    def draw(self, rng: np.random.Generator, n: int) -> Array:
        plan = blocks(n, self._program.block, self._program.block)
        return np.concatenate([self._program.draw(rng, block.size).values[0] for block in plan])

    def examine(self) -> QuantityReference:
        if reduction := self._program.as_integral(0):
            return quantity_reference(reduction)  # here even a condition counts as a number
        return program_references(self._program)[0]

    @cached_property
    def spread(self) -> Spread:
        finite = np.append(self._pilot[np.isfinite(self._pilot)], [0.0] * (not np.isfinite(self._pilot).any()))
        low, middle, high = np.quantile(finite, [0.25, 0.5, 0.75]).tolist()
        sd, usual_sd, is_count = float(finite.std()), (high - low) / _NORMAL_IQR, bool((finite % 1 == 0).all())
        if math.isfinite(sd) and (sd <= _WILD_SD * usual_sd or not usual_sd):
            return Spread(float(finite.mean()), sd or 1.0, True, is_count)
        return Spread(middle, usual_sd or 1.0, False, is_count)
