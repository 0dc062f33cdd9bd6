"""Running power sums of one or two columns of draws, recorded at the marks of the timeline.

Blocks are summed apart, on any thread, and merged in order. Each column is measured from a pivot near its
centre, because a plain sum of squares of 1e9 + x is noise, and in units that keep fourth powers in range.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from mcgui.core.estimate import Counts
from mcgui.core.work import ordered_map
from mcgui.formula.tree import Array

T = TypeVar("T")

FIRST_BLOCK = 1 << 12
BLOCK = 1 << 17  # long enough that threads seldom wait for the GIL
_KEPT_IN_FULL = 50_000
_KEPT_PER_MARK = 32
_TINY = 5e-324
# The powers of the two columns' units in each sum: a, a², a³, a⁴, b, b², b³, b⁴, ab.
_POWERS = np.array([[1, 2, 3, 4, 0, 0, 0, 0, 1], [0, 0, 0, 0, 1, 2, 3, 4, 1]])
_SUMS = _POWERS.shape[1]


@dataclass(frozen=True)
class Block:
    index: int
    start: int
    size: int

    def cuts(self, marks: Counts) -> Counts:
        """The marks that fall in this block, counted from its start."""
        first, last = marks.searchsorted((self.start, self.start + self.size), side="right")
        return np.asarray(marks[first:last] - self.start)


def blocks(total: int, largest: int = BLOCK, first: int = FIRST_BLOCK) -> Iterator[Block]:
    """A small first block, so that the first frame comes at once."""
    start, index = 0, 0
    while start < total:
        size = min(largest if index else first, total - start)
        yield Block(index, start, size)
        start, index = start + size, index + 1


@dataclass(frozen=True)
class Batch:
    """One block's draws. The arrays `a` and `b` are overwritten."""

    a: Array
    b: Array | None = None
    shown: tuple[Array, ...] = ()  # columns for the plots
    # Further sums of a method's own, from `a` less its pivot, with the power of a's unit in each.
    summarise: Callable[[Array], tuple[Array, Any]] | None = None


class Ledger:
    """An append-only table. What `view` returned never changes, so snapshots can share it."""

    def __init__(self) -> None:
        self._buffer = np.empty((0, 0))
        self._length = 0

    def append(self, rows: Array) -> None:
        end = self._length + len(rows)
        if end > len(self._buffer):
            grown = np.empty((2 * end, rows.shape[1]))
            if self._length:
                grown[: self._length] = self.view()
            self._buffer = grown
        if len(rows):
            self._buffer[self._length : end] = rows
        self._length = end

    def view(self) -> Array:
        return self._buffer[: self._length]


@dataclass(frozen=True)
class Moments:
    n: Array
    pivot: float | Array
    unit: Array
    sums: Array  # four rows: of the first to fourth powers

    @cached_property
    def shift(self) -> Array:
        return np.asarray(self.sums[0] / self.n)

    @cached_property
    def mean(self) -> Array:
        return self.pivot + self.shift * self.unit

    @cached_property
    def squares(self) -> Array:
        """Centred, in this column's unit."""
        return np.asarray(np.maximum(self.sums[1] - self.sums[0] * self.shift, 0))

    @cached_property
    def sd(self) -> Array:
        return np.asarray(np.sqrt(self.squares / np.where(self.n > 1, self.n - 1, np.nan)) * self.unit)

    @cached_property
    def effective(self) -> Array:
        """(Σd²)²/Σd⁴: roughly how many draws carry the variance."""
        first, second, third, fourth = self.sums
        centred = fourth - self.shift * (4 * third - self.shift * (6 * second - 3 * self.shift * first))
        return np.asarray(np.where(centred > 0, self.squares**2 / np.maximum(centred, _TINY), 0.0))


@dataclass(frozen=True)
class Tally:
    """The sums at every mark passed so far."""

    done: int
    pivots: tuple[float, float]
    table: Array  # a row for each mark: count, two units, the sums
    kept: Array  # a row for each draw kept for the plots: its number, then `Batch.shown`

    @cached_property
    def n(self) -> Counts:
        return self.table[:, 0].astype(np.int64)

    def _moments(self, column: int) -> Moments:
        sums = self.table[:, 3 + 4 * column : 7 + 4 * column].T
        return Moments(self.table[:, 0], self.pivots[column], self.table[:, 1 + column], sums)

    @cached_property
    def a(self) -> Moments:
        return self._moments(0)

    @cached_property
    def b(self) -> Moments:
        return self._moments(1)

    @property
    def correlation(self) -> Array:
        centred = self.table[:, 2 + _SUMS] - self.a.sums[0] * self.b.shift
        spread = np.sqrt(self.a.squares) * np.sqrt(self.b.squares)
        return np.asarray(np.where(spread > 0, centred / np.maximum(spread, _TINY), 0.0))

    @property
    def extras(self) -> Array:
        return self.table[:, 3 + _SUMS :]

    def shown(self, count: int, latest: int | None = None) -> Array:
        """The kept columns of the first `count` draws, or the `latest` of them."""
        end = int(np.searchsorted(self.kept[:, 0], count)) if len(self.kept) else 0
        return self.kept[max(0, end - latest) if latest else 0 : end, 1:].T


def _dot(left: Array, right: Array) -> Any:
    """BLAS splits a long dot product among its threads, which changes the rounding; short rows it does not."""
    whole = len(left) & ~4095
    rest = np.dot(left[whole:], right[whole:])
    return rest + np.vecdot(left[:whole].reshape(-1, 4096), right[:whole].reshape(-1, 4096)).sum() if whole else rest


def _totals(left: Array, right: Array, starts: list[int]) -> Any:
    """The sum of products from each start to the next."""
    if len(starts) > 6:
        return np.add.reduceat(left * right, starts)
    return [_dot(left[start:stop], right[start:stop]) for start, stop in pairwise([*starts, len(left)])]


def _power_sums(column: Array, pivot: float, starts: list[int]) -> tuple[list[Any], float]:
    """Takes the pivot from `column` and rescales it, in place. Returns the sums of four powers, and its unit."""
    if pivot:
        column -= pivot
    squares, unit = np.square(column), 1.0
    second = np.add.reduceat(squares, starts)
    if not 1e-60 < second.sum() < 1e60:
        largest = float(np.abs(column).max())
        unit = 2.0 ** (math.frexp(largest)[1] - 1) if 0 < largest < math.inf else _TINY if largest == 0 else 1.0
        column /= unit
        second = np.add.reduceat(np.square(column, out=squares), starts)
    third, fourth = (_totals(squares, other, starts) for other in (column, squares))
    return [np.add.reduceat(column, starts), second, third, fourth], unit


@dataclass(frozen=True)
class Part:
    block: Block
    marks: Counts
    units: Array
    sums: Array  # cumulative: a row for each mark, then one for the whole block
    powers: Any
    kept: Array | None


def _reduce(block: Block, batch: Batch, marks: Counts, pivots: tuple[float, float], detail: bool) -> Part:
    cuts = block.cuts(marks)
    kept = _keep(block, batch, cuts) if detail and batch.shown else None
    starts = [0, *(cut for cut in cuts.tolist() if cut < block.size)]
    sums, units, powers = np.zeros((_SUMS, len(starts))), np.full(2, _TINY), _POWERS
    sums[:4], units[0] = _power_sums(batch.a, pivots[0], starts)
    if batch.b is not None:
        sums[4:8], units[1] = _power_sums(batch.b, pivots[1], starts)
        sums[8] = _totals(batch.a, batch.b, starts)
    if batch.summarise:
        extras, extra_powers = batch.summarise(batch.a)
        sums = np.append(sums, extras)[:, None]  # such methods mark only the ends of blocks
        powers = np.zeros((2, len(sums)), dtype=int)
        powers[:, :_SUMS], powers[0, _SUMS:] = _POWERS, extra_powers
    return Part(block, block.start + cuts, units, sums.cumsum(axis=1).T[[*range(len(cuts)), -1]], powers, kept)


def rows_before(ends: Counts, most: int) -> Counts:
    """Up to `most` rows before each of the increasing `ends`, none twice."""
    rows = ends[:, None] - np.arange(most, 0, -1)
    return np.asarray(rows[rows >= np.append(0, ends[:-1])[:, None]])


def _keep(block: Block, batch: Batch, cuts: Counts) -> Array | None:
    whole = min(block.size, max(0, _KEPT_IN_FULL - block.start))
    if whole == block.size:
        return np.array([np.arange(block.start, block.start + block.size), *batch.shown]).T
    if not whole and not len(cuts):
        return None
    rows = rows_before(cuts, _KEPT_PER_MARK)
    rows = np.append(np.arange(whole), rows[rows >= whole]) if whole else rows
    return np.array([block.start + rows, *(column[rows] for column in batch.shown)]).T


def _pivot(column: Array | None) -> float:
    if column is None:
        return 0.0
    spread = np.sort(column[:: 1 + len(column) // 256])
    return float(middle) if math.isfinite(middle := spread[len(spread) // 2]) else 0.0


class Accumulator:
    """`reduce` may run on any thread, once the first block has set the pivots; `merge` takes the parts in order."""

    def __init__(self, marks: Counts, detail: bool) -> None:
        self._marks, self._detail = marks, detail
        self._pivots: tuple[float, float] | None = None
        self._table, self._kept = Ledger(), Ledger()
        self._total: Array | None = None
        self._units = np.full(2, _TINY)

    def reduce(self, block: Block, batch: Batch) -> Part:
        with np.errstate(all="ignore"):
            self._pivots = self._pivots or (_pivot(batch.a), _pivot(batch.b))
            return _reduce(block, batch, self._marks, self._pivots, self._detail)

    def merge(self, part: Part) -> Tally:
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
        if len(part.marks) or opening:
            rows = np.empty((len(part.marks), 3 + sums.shape[1]))
            rows[:, 0], rows[:, 1:3], rows[:, 3:] = part.marks, self._units, sums[:-1]
            self._table.append(rows)
        if part.kept is not None:
            self._kept.append(part.kept)
        assert self._pivots
        return Tally(part.block.start + part.block.size, self._pivots, self._table.view(), self._kept.view())


def map_blocks(work: Callable[[Block], T], plan: Iterable[Block], total: int) -> Iterator[T]:
    """The first block alone, then the others on every core if there are enough of them."""

    def quietly(block: Block) -> T:
        with np.errstate(all="ignore"):
            return work(block)

    plan = iter(plan)
    yield quietly(next(plan))
    yield from ordered_map(quietly, plan, parallel=total > BLOCK + FIRST_BLOCK)


def accumulate(plan: Iterable[Block], marks: Counts, draw: Callable[[Block], Batch], detail: bool) -> Iterator[Tally]:
    """Draws the blocks of `plan`, which ends on the last mark."""
    sums = Accumulator(marks, detail)
    return map(sums.merge, map_blocks(lambda block: sums.reduce(block, draw(block)), plan, int(marks[-1])))
