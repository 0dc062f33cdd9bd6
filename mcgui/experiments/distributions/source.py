"""Draws from one distribution, with histograms of them and of their sample means."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mcgui.base.append_only import AppendOnlyTable
from mcgui.base.arrays import Array, Counts
from mcgui.base.blocks import BLOCK, FIRST_BLOCK, Block, blocks, map_blocks
from mcgui.base.errors import SettingsError
from mcgui.base.streams import Stream
from mcgui.probability.distribution import Distribution
from mcgui.reference.density import Density
from mcgui.reference.exact import Exact
from mcgui.reference.variance import ReferenceVariance
from mcgui.statistics.accumulation import Accumulator, Batch, Part
from mcgui.statistics.histograms import RunningCounts, counts_at
from mcgui.statistics.moments import RunningMoments

_NORMAL_IQR = 1.349  # the interquartile range of a normal distribution, in standard deviations


@dataclass(frozen=True)
class Drawn:
    done: int
    moments: RunningMoments
    counts: Array
    mean_counts: Array
    extremes: Array  # the number and the value of the least and the greatest draw between checkpoints


class Source:
    def __init__(self, label: str, law: Distribution, sample_size: int) -> None:
        self.label, self.law, self.sample_size = label, law, sample_size
        self.density = Density.of(law, "x")
        if not self.density.area.mass:
            raise SettingsError(f"{label} is too extreme for floating point. Use milder parameters.", "distributions")
        self.window = self.density.window()
        self.edges = self.density.bins(self.window, 80)

    @cached_property
    def theory(self) -> tuple[Exact | None, ReferenceVariance]:
        return self.density.mean_and_variance()

    @cached_property
    def limit(self) -> tuple[float, float]:
        """Returns the centre and sd of a sample mean's normal limit. With no variance, the quartiles stand in."""
        exact, variance = self.theory
        low, middle, high = map(float, self.density.area.quantile([0.25, 0.5, 0.75]))
        sd = variance.sd or (high - low) / _NORMAL_IQR or 1.0
        return exact.value if exact else middle, sd / math.sqrt(self.sample_size)

    @cached_property
    def mean_edges(self) -> Array:
        centre, sd = self.limit
        reach = 4.5 * sd if self.theory[1].sd else max(4.5 * sd, (self.window[1] - self.window[0]) / 4)
        if not self.law.discrete:
            return np.linspace(centre - reach, centre + reach, 41)
        step = 1 / self.sample_size  # means of counts lie on a lattice
        width = math.ceil(reach / 20 / step) * step
        half = math.ceil(reach / width)
        return (round(centre / step) - 0.5) * step + width * np.arange(-half, half + 2)

    def simulate(self, stream: Stream, checkpoints: Counts, detail: bool) -> Iterator[Drawn]:
        size, sums = self.sample_size, Accumulator(checkpoints, False)
        mean_edges = self.mean_edges if detail else np.empty(0)

        def work(block: Block) -> tuple[Part, tuple[Array, Array, Array] | None]:
            x, extras = self.law.sample(stream.generator(block.index), block.size), None
            if detail:
                cuts = block.cuts(checkpoints)
                means = x[: len(x) // size * size].reshape(-1, size).mean(axis=1)
                ends = np.union1d(cuts, block.size)
                starts = np.append(0, ends[:-1])
                extremes = np.column_stack(
                    [block.start + ends, np.minimum.reduceat(x, starts), np.maximum.reduceat(x, starts)]
                )
                extras = counts_at(x, self.edges, cuts), counts_at(means, mean_edges, cuts // size), extremes
            return sums.reduce(block, Batch(x)), extras

        counts, mean_counts, extremes = RunningCounts(), RunningCounts(), AppendOnlyTable()
        least, most = math.inf, -math.inf
        plan = blocks(int(checkpoints[-1]), *(size * math.ceil(each / size) for each in (BLOCK, FIRST_BLOCK)))
        for part, extras in map_blocks(work, plan, int(checkpoints[-1])):
            if extras:
                counts.add(extras[0])
                mean_counts.add(extras[1])
                rows = extras[2]
                rows[0, 1:] = min(least, rows[0, 1]), max(most, rows[0, 2])
                extremes.append(rows[: len(part.checkpoints)])
                least, most = rows[-1, 1:] if len(rows) > len(part.checkpoints) else (math.inf, -math.inf)
            moments = sums.merge(part)
            yield Drawn(moments.done, moments, counts.view(), mean_counts.view(), extremes.view())
