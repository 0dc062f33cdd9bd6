"""The summary of one shown quantity over independent runs: moments, quantiles, tails and bins, in bounded memory.

Each block is summed and sorted on any thread, in segments that end at the checkpoints, and blocks are merged in order.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from mcgui.base.append_only import AppendOnlyTable
from mcgui.base.arrays import Array, Counts, Range
from mcgui.base.blocks import FIRST_BLOCK, Block
from mcgui.base.caching import cached_property
from mcgui.statistics.accumulation import Accumulator, Batch, Part
from mcgui.statistics.empirical import Bins, EmpiricalDistribution, levels_of
from mcgui.statistics.moments import RunningMoments
from mcgui.statistics.summary.quantiles import QuantileWindow, quantiles_of_first
from mcgui.statistics.tails import Extremes, eighth_norm, tail_index

LOW_QUANTILE, HIGH_QUANTILE = "2.5% quantile", "97.5% quantile"
QUANTILES = {"median": 0.5, LOW_QUANTILE: 0.025, HIGH_QUANTILE: 0.975}
_KEPT = FIRST_BLOCK  # the first draws are kept whole; they choose the bins, and serve the plots until there are more
_TABLES = ("latest", "quantiles", "ranges", "tails")
_CONDITION_BINS = Bins(np.array([-0.5, 0.5, 1.5]), is_discrete=True)


@dataclass(frozen=True)
class Summary:
    """A quantity at every checkpoint passed so far. Tables have a row for each; a condition's are mostly empty."""

    is_condition: bool
    moments: RunningMoments
    first: Array  # the first draws, in order
    latest: Array  # the last draw before each checkpoint
    quantiles: Array  # the lower end, the value and the upper end, for each of `QUANTILES` in turn
    ranges: Array  # the least and the greatest draw since the checkpoint before
    tails: Array  # the tail index, and the eighth norm of the distances from the centre
    given_bins: Bins | None
    counts: Array  # only for checkpoints beyond the first draws: how many lie below each edge, then through each level

    @property
    def done(self) -> int:
        return self.moments.done

    @cached_property
    def bins(self) -> Bins:
        return _CONDITION_BINS if self.is_condition else self.given_bins or Bins.around(self.first)

    @cached_property
    def _levels(self) -> Array:
        return levels_of(np.sort(self.first))

    @cached_property
    def opening(self) -> EmpiricalDistribution:
        """Returns the distribution of the first draws, from which plots take ranges that stay put."""
        return EmpiricalDistribution.of(self.first, self.bins)

    @cached_property
    def hits(self) -> Array:
        """Returns how often a condition has held."""
        return np.asarray(np.round(self.moments.terms.mean * self.moments.terms.n))

    def row(self, at: int) -> int:
        return int(self.moments.n.searchsorted(at))

    def central(self, at: int) -> Range:
        """Returns the 2.5% and the 97.5% quantile at a checkpoint."""
        _, low, high = self.quantiles[self.row(at), 1::3].tolist()
        return low, high

    def distribution(self, at: int) -> EmpiricalDistribution:
        """Returns the distribution of the draws up to a checkpoint. It needs a summary made with `detail`."""
        if at <= len(self.first):
            return EmpiricalDistribution.of(self.first[:at], self.bins)
        if self.is_condition:
            below = np.array([0, at - int(self.hits[self.row(at)]), at])
            return EmpiricalDistribution(at, self.bins, below, np.array([0.0, 1.0]), below[1:])
        counts = self.counts[self.row(at) - len(self.moments.n)].astype(np.int64)
        edges = len(self.bins.edges)
        return EmpiricalDistribution(at, self.bins, counts[:edges], self._levels, counts[edges:])


def summarise(values: Array, is_condition: bool) -> Summary:
    """Returns the summary of these draws at one checkpoint, their end. They are overwritten."""
    summariser = Summariser(np.array([len(values)]), is_condition, detail=False)
    return summariser.merge(summariser.reduce(Block(0, 0, len(values)), values))


def stacked(summaries: Sequence[Summary]) -> Summary:
    """Returns summaries of one checkpoint each as the rows of one, so that their estimates are made in one go."""
    last = summaries[-1]
    pivots = np.array([each.moments.pivots[0] for each in summaries])
    moments = replace(last.moments, pivots=(pivots, 0.0), table=np.vstack([each.moments.table for each in summaries]))
    tables: dict[str, Any] = {name: np.concatenate([getattr(each, name) for each in summaries]) for name in _TABLES}
    return replace(last, moments=moments, **tables)


@dataclass(frozen=True)
class SortedBlock:
    sums: Part
    head: Array  # those of its draws that are among the first of the run
    latest: Array
    segments: list[Array]  # sorted; each ends at a checkpoint, except perhaps the last


class Summariser:
    """`reduce` may run on any thread once the first block is done; `merge` takes its results in order.

    Draws must come in the order in which they were made, and the first block must reach a checkpoint.
    """

    def __init__(
        self, checkpoints: Counts, is_condition: bool = False, detail: bool = True, bins: Bins | None = None
    ) -> None:
        self._checkpoints, self._is_condition, self._detail, self._bins = checkpoints, is_condition, detail, bins
        self._sums = Accumulator(checkpoints, detail=False)
        self._windows = [QuantileWindow(level) for level in QUANTILES.values()]
        self._extremes: Extremes | None = None
        self._first = np.empty(0)
        self._least, self._greatest = math.inf, -math.inf
        self._cuts = np.empty(0)
        self._below: Counts | None = None
        self._latest, self._quantiles, self._ranges, self._tails, self._counts = (AppendOnlyTable() for _ in range(5))

    def reduce(self, block: Block, values: Array) -> SortedBlock:
        """Returns what is needed of one block's values, which are overwritten. A condition's are 0 and 1."""
        cuts = block.cuts(self._checkpoints)
        head, latest = values[: max(0, _KEPT - block.start)].copy(), values[cuts - 1]
        segments = []
        if not self._is_condition:
            ends = pairwise([0, *cuts.tolist(), block.size])
            segments = [np.sort(values[start:stop]) for start, stop in ends if start < stop]
        return SortedBlock(self._sums.reduce(block, Batch(values)), head, latest, segments)

    @np.errstate(all="ignore")
    def merge(self, part: SortedBlock) -> Summary:
        if len(part.head):
            self._first = np.append(self._first, part.head)
        self._latest.append(part.latest[:, None])
        if part.segments:
            self._add_segments(part)
        return Summary(
            self._is_condition,
            self._sums.merge(part.sums),
            self._first,
            self._latest.view().ravel(),
            self._quantiles.view(),
            self._ranges.view(),
            self._tails.view(),
            self._bins,
            self._counts.view(),
        )

    def _add_segments(self, part: SortedBlock) -> None:
        self._extremes = self._extremes or Extremes(float(np.nan_to_num(np.sort(part.head)[len(part.head) // 2])))
        checkpoints, done = part.sums.checkpoints, part.sums.block.start
        quantiles, ranges, distances = [], [], []
        # Most checkpoints are among the first draws, where a sort costs less than the calls of the windows.
        if len(early := checkpoints[checkpoints <= _KEPT]):
            self._quantiles.append(quantiles_of_first(self._first, early, QUANTILES.values()))
        for index, ordered in enumerate(part.segments):
            if is_late := done + len(ordered) > _KEPT:
                self._add_to_windows(ordered, done)
            self._extremes.add(ordered)
            self._least, self._greatest = min(self._least, ordered.item(0)), max(self._greatest, ordered.item(-1))
            is_checkpoint = index < len(checkpoints)
            if self._detail and is_late:
                self._count(ordered, done, is_checkpoint)
            done += len(ordered)
            if is_checkpoint:
                if is_late:
                    quantiles.append([end for window in self._windows for end in window.estimate()])
                ranges.append((self._least, self._greatest))
                distances.append(self._extremes.distances)
                self._least, self._greatest = math.inf, -math.inf
        if quantiles:
            self._quantiles.append(np.array(quantiles))
        if len(checkpoints):
            self._ranges.append(np.array(ranges))
            stacked = np.array(distances)
            self._tails.append(np.column_stack([tail_index(stacked, checkpoints), eighth_norm(stacked)]))

    def _add_to_windows(self, ordered: Array, done: int) -> None:
        for part in (np.sort(self._first[:done]), ordered) if done <= _KEPT else (ordered,):
            for window in self._windows:
                window.add(part)

    def _count(self, ordered: Array, done: int, is_checkpoint: bool) -> None:
        if self._below is None:
            edges = (self._bins or Bins.around(self._first)).edges
            self._cuts = np.append(edges, np.nextafter(levels_of(np.sort(self._first)), math.inf))
            self._below = np.sort(self._first[:done]).searchsorted(self._cuts)
        self._below += ordered.searchsorted(self._cuts)
        if is_checkpoint:
            self._counts.append(self._below[None].astype(float))
