"""Running power sums of one or two columns of draws, recorded at the checkpoints.

Blocks are summed apart, on any thread, and merged in order. Each column is measured from a pivot near its
centre, because a plain sum of squares of 1e9 + x is noise, and in units that keep fourth powers in range.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from mcgui.base.append_only import AppendOnlyTable
from mcgui.base.arrays import Array, Counts
from mcgui.base.blocks import Block, map_blocks, replay_blocks
from mcgui.base.columns import Columns
from mcgui.statistics.moments import POWERS, SUMS, TINY, RunningMoments, power_sums, sums_of_products

_KEPT_IN_FULL = 50_000
_KEPT_PER_CHECKPOINT = 32
_SAFE_SQUARES = 1e60  # a sum of squares within this factor of 1 leaves room for fourth powers


UnitPowers = int | tuple[int, ...]  # one power for all the sums, or one for each
_PIVOT_DRAWS = 256  # the pivot need only be near the centre, so it is the median of at most this many


@dataclass(frozen=True)
class Batch:
    """One block's draws. The arrays `a` and `b` are overwritten."""

    terms: Array
    companions: Array | None = None
    shown: tuple[Array, ...] = ()  # columns for the plots
    # Further sums of a method's own, from `a` less its pivot, with the power of a's unit in each.
    summarise: Callable[[Array], tuple[Array, UnitPowers]] | None = None
    columns: Callable[[], Columns] = dict  # the draws by name, which only a replay asks for


@dataclass(frozen=True)
class Drawing:
    """The blocks of a run and the way to draw one, which serve both its sums and a replay of its draws."""

    plan: Iterable[Block]
    draw: Callable[[Block], Batch]
    alone: int = 1  # the first blocks, which are too short to repay threads

    def sums(self, checkpoints: Counts, detail: bool) -> Iterator[RunningMoments]:
        return accumulate(self.plan, checkpoints, self.draw, detail, self.alone)

    def columns(self) -> Iterator[Columns]:
        return replay_blocks(lambda block: self.draw(block).columns(), self.plan)


def _scaled_power_sums(column: Array, pivot: float, starts: list[int]) -> tuple[Array, float]:
    """Takes the pivot from `column` and rescales it, in place. Returns the sums of four powers, and their unit."""
    if pivot:
        column -= pivot
    sums = power_sums(column, starts)
    if 1 / _SAFE_SQUARES < sums[1].sum() < _SAFE_SQUARES:
        return sums, 1.0
    largest = float(np.abs(column).max())
    if 0 < largest < math.inf:
        unit = 2.0 ** (math.frexp(largest)[1] - 1)  # a power of two, so that dividing is exact
    elif largest == 0:
        unit = TINY
    else:
        unit = 1.0
    column /= unit
    return power_sums(column, starts), unit


@dataclass(frozen=True)
class Part:
    block: Block
    checkpoints: Counts
    units: Array
    sums: Array  # cumulative: a row for each checkpoint, then one for the whole block
    powers: Counts
    kept: Array | None


def _reduce(block: Block, batch: Batch, checkpoints: Counts, pivots: tuple[float, float], detail: bool) -> Part:
    cuts = block.cuts(checkpoints)
    kept = _keep(block, batch, cuts) if detail and batch.shown else None
    starts = [0, *(cut for cut in cuts.tolist() if cut < block.size)]
    sums, units, powers = np.zeros((SUMS, len(starts))), np.full(2, TINY), POWERS
    sums[:4], units[0] = _scaled_power_sums(batch.terms, pivots[0], starts)
    if batch.companions is not None:
        sums[4:8], units[1] = _scaled_power_sums(batch.companions, pivots[1], starts)
        sums[8] = sums_of_products(batch.terms, batch.companions, starts)
    if batch.summarise:
        extras, extra_powers = batch.summarise(batch.terms)
        sums = np.append(sums, extras)[:, None]  # such methods have checkpoints only at the ends of blocks
        powers = np.zeros((2, len(sums)), dtype=int)
        powers[:, :SUMS], powers[0, SUMS:] = POWERS, extra_powers
    cumulative = sums.cumsum(axis=1).T
    return Part(block, block.start + cuts, units, cumulative[[*range(len(cuts)), -1]], powers, kept)


def rows_before(ends: Counts, most: int) -> Counts:
    """Returns up to `most` rows before each of the increasing `ends`, none twice."""
    rows = ends[:, None] - np.arange(most, 0, -1)
    return np.asarray(rows[rows >= np.append(0, ends[:-1])[:, None]])


def _keep(block: Block, batch: Batch, cuts: Counts) -> Array | None:
    whole = min(block.size, max(0, _KEPT_IN_FULL - block.start))
    if whole == block.size:
        return np.array([np.arange(block.start, block.start + block.size), *batch.shown]).T
    if not whole and not len(cuts):
        return None
    rows = rows_before(cuts, _KEPT_PER_CHECKPOINT)
    rows = np.append(np.arange(whole), rows[rows >= whole]) if whole else rows
    return np.array([block.start + rows, *(column[rows] for column in batch.shown)]).T


def _pivot(column: Array | None) -> float:
    if column is None:
        return 0.0
    spread = np.sort(column[:: 1 + len(column) // _PIVOT_DRAWS])
    return float(middle) if math.isfinite(middle := spread[len(spread) // 2]) else 0.0


class Accumulator:
    """`reduce` may run on any thread, once the first block has set the pivots; `merge` takes the parts in order."""

    def __init__(self, checkpoints: Counts, detail: bool) -> None:
        self._checkpoints, self._detail = checkpoints, detail
        self._pivots: tuple[float, float] | None = None
        self._table, self._kept = AppendOnlyTable(), AppendOnlyTable()
        self._total: Array | None = None
        self._units = np.full(2, TINY)

    def reduce(self, block: Block, batch: Batch) -> Part:
        with np.errstate(all="ignore"):
            self._pivots = self._pivots or (_pivot(batch.terms), _pivot(batch.companions))
            return _reduce(block, batch, self._checkpoints, self._pivots, self._detail)

    def merge(self, part: Part) -> RunningMoments:
        sums, opening = part.sums, self._total is None
        with np.errstate(all="ignore"):
            if self._total is None:
                self._units = part.units
            elif (part.units == self._units).all():
                sums = sums + self._total
            else:
                common = np.maximum(part.units, self._units)
                factors = [
                    ((units / common)[:, None] ** part.powers).prod(axis=0) for units in (part.units, self._units)
                ]
                sums, self._units = sums * factors[0] + self._total * factors[1], common
        self._total = sums[-1]
        if len(part.checkpoints) or opening:
            rows = np.empty((len(part.checkpoints), 3 + sums.shape[1]))
            rows[:, 0], rows[:, 1:3], rows[:, 3:] = part.checkpoints, self._units, sums[:-1]
            self._table.append(rows)
        if part.kept is not None:
            self._kept.append(part.kept)
        assert self._pivots
        return RunningMoments(part.block.start + part.block.size, self._pivots, self._table.view(), self._kept.view())


def accumulate(
    plan: Iterable[Block], checkpoints: Counts, draw: Callable[[Block], Batch], detail: bool, alone: int = 1
) -> Iterator[RunningMoments]:
    """Draws the blocks of `plan`, which ends on the last checkpoint."""
    sums = Accumulator(checkpoints, detail)
    parts = map_blocks(lambda block: sums.reduce(block, draw(block)), plan, int(checkpoints[-1]), alone=alone)
    return map(sums.merge, parts)
