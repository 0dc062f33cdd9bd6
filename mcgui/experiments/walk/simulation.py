"""Walks in tiles of steps × walkers. Steps do not depend on where a walker is, so any thread can take a tile."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mcgui.base.append_only import AppendOnlyTable
from mcgui.base.arrays import Array, Counts
from mcgui.base.blocks import Block
from mcgui.base.streams import Stream
from mcgui.base.threads import ordered_map
from mcgui.experiments.walk.rules import Moves, Rule
from mcgui.statistics.histograms import count_by_row
from mcgui.statistics.moments import power_sums

BINS = 41
CLOUD = 1000  # walkers drawn
_TILE = 1 << 19
_WIDEST = 1 << 12
_PATH_POINTS = 2000
_MEASURED = 560_000  # positions that are worth measuring for the plots
_LEAST_MEASURED = 64  # checkpoints, however large the crowd, so that there is still a curve
_FIRST_MEASURED = 4  # the first checkpoints are always measured, since a log axis spreads them out
_WIDE_ROW = 64  # walkers; from here, summing whole rows is the faster way


@dataclass(frozen=True)
class History:
    done: int
    at: Counts  # the steps at which every walker was measured
    sums: Array  # of the first to fourth powers of r² less its theory, then of the growth of r² once diffusing
    counts: Array  # of x, in the bins of `x_bins`
    cloud: Array  # a row for each checkpoint: x of the first walkers, then y
    path: Array  # of the highlighted walker: step, x, y


def frames(steps: int) -> Counts:
    """Returns even steps for the animation, and some early ones for log axes."""
    early = np.geomspace(1, max(1, steps / 30), 60)
    return np.unique(np.append(early, np.linspace(1, steps, 500)).round().astype(np.int64))


def path_checkpoints(checkpoints: Counts) -> Counts:
    """Returns the steps through which the highlighted path is drawn."""
    return np.union1d(checkpoints, np.linspace(1, checkpoints[-1], _PATH_POINTS).round().astype(np.int64))


def tile_length(walkers: int) -> int:
    return _TILE // min(walkers, _WIDEST)


def tile_columns(walkers: int) -> list[slice]:
    return [slice(first, min(first + _WIDEST, walkers)) for first in range(0, walkers, _WIDEST)]


def first_headings(rule: Rule, walkers: int, stream: Stream) -> Array:
    return stream.generator().uniform(0, 2 * np.pi, walkers if rule.forgetting else 0)


def turned(moves: Array, headings: Array) -> Array:
    """Returns moves in x and y that were relative to each walker's heading."""
    cos, sin = np.cos(headings), np.sin(headings)
    return np.array([cos * moves[0] - sin * moves[1], sin * moves[0] + cos * moves[1]])


def x_bins(rule: Rule, n: Array) -> tuple[Array, Array]:
    """Returns the first edge and the bin width after `n` steps. On a lattice, all bins hold equally many sites."""
    mean, variance = rule.x_moments(n)
    width = np.maximum(8 * np.sqrt(variance) / BINS, 1e-6 * np.maximum(mean, 1))
    if not rule.spacing:
        return mean - width * BINS / 2, width
    width = np.ceil(width / rule.spacing) * rule.spacing
    return n + (np.round((mean - width * BINS / 2 - n) / rule.spacing + 0.5) - 0.5) * rule.spacing, width


def _partial_sums(parts: list[Moves], cuts: Counts) -> Array:
    """Returns the displacement in each coordinate after each cut."""
    sums, starts = np.empty((len(parts), len(cuts), parts[0].shape[1])), [0, *cuts[:-1].tolist()]
    for steps, rows in zip(parts, sums, strict=True):
        if steps.shape[1] < _WIDE_ROW and len(cuts):
            np.add.reduceat(steps[: cuts[-1]], starts, axis=0, dtype=float).cumsum(axis=0, out=rows)
            continue
        # Whole rows at a time: NumPy's own cumsum runs down each column, which is several times slower.
        for row, (start, stop) in enumerate(zip(starts, cuts.tolist(), strict=False)):
            np.add.reduce(steps[start:stop], axis=0, dtype=float, out=rows[row])
            if row:
                rows[row] += rows[row - 1]
    return sums


@dataclass(frozen=True)
class _Tile:
    slab: Block
    walkers: slice
    moves: Array  # x and y at each measured step, and at the end
    turn: Array | None
    drawn: tuple[Array, Counts, Array] | None = (
        None  # the cloud at each checkpoint; the steps and the places of the path
    )


class Simulation:
    def __init__(
        self, rule: Rule, checkpoints: Counts, walkers: int, stream: Stream, detail: bool, highlighted: int = 0
    ) -> None:
        self.rule, self.checkpoints, self.walkers, self.stream, self.detail = rule, checkpoints, walkers, stream, detail
        self.steps = int(checkpoints[-1])
        count = min(len(checkpoints), max(_LEAST_MEASURED, _MEASURED // walkers * detail))
        even = np.linspace(0, len(checkpoints) - 1, count).round().astype(int)
        self.measured = np.union1d(checkpoints[even], checkpoints[:_FIRST_MEASURED])
        if 0 < rule.forgetting < self.steps:
            self.measured = np.union1d(self.measured, [rule.forgetting])
        self.path_checkpoints = path_checkpoints(checkpoints)
        self.highlighted = slice(highlighted, highlighted + 1)

    def _plan(self) -> Iterator[tuple[Block, slice]]:
        length = tile_length(self.walkers)
        for index, start in enumerate(range(0, self.steps, length)):
            for walkers in tile_columns(self.walkers):
                yield Block(index, start, min(length, self.steps - start)), walkers

    def _tile(self, task: tuple[Block, slice]) -> _Tile:
        slab, walkers = task
        first = walkers.start
        steps = self.rule.steps(self.stream.generator(slab.index, first), (slab.size, walkers.stop - first))
        parts = [steps.x] if steps.y is None else [steps.x, steps.y]
        cuts = slab.cuts(self.measured)
        moves = _partial_sums(parts, cuts if len(cuts) and cuts[-1] == slab.size else np.append(cuts, slab.size))
        if first or not self.detail:
            return _Tile(slab, walkers, moves, steps.turn)
        if np.array_equal(shown := slab.cuts(self.checkpoints), cuts):
            cloud = moves[:, : len(cuts), :CLOUD].copy()
        else:
            cloud = _partial_sums([part[:, :CLOUD] for part in parts], shown)
        path_cuts = slab.cuts(self.path_checkpoints)
        path = _partial_sums([part[:, self.highlighted] for part in parts], path_cuts)
        return _Tile(slab, walkers, moves, steps.turn, (cloud, slab.start + path_cuts, path))

    def places(self, at: int) -> Array:
        """Returns every walker's coordinates at the last measured step up to `at`."""
        step, found = int(self.measured[self.measured <= at][-1]), np.empty((self.rule.dimensions, self.walkers))
        next(history for history in self.run((step, found)) if history.done >= step)
        return found

    def run(self, watched: tuple[int, Array] | None = None) -> Iterator[History]:
        """Yields the history as it grows. `watched` is a measured step, and an array to fill with the places then."""
        rule = self.rule
        position = np.zeros((rule.dimensions, self.walkers))
        heading = first_headings(rule, self.walkers, self.stream)
        settled = np.zeros(self.walkers)  # r² when the first heading has been forgotten
        sums, counts = np.zeros((len(self.measured), 8)), np.zeros((len(self.measured), BINS + 2))
        cloud, path = AppendOnlyTable(), AppendOnlyTable()
        path.append(np.zeros((1, 1 + rule.dimensions)))
        n = self.measured.astype(float)
        theory, (edge, width) = rule.msd(n)[:, None], (column[:, None] for column in x_bins(rule, n))
        growth = theory - rule.msd(np.array(float(rule.forgetting)))

        def placed(moves: Array, walkers: slice, turning: bool) -> Array:
            if turning:
                moves = turned(moves, heading[walkers])
            moves += position[:, None, walkers]
            return moves

        for tile in ordered_map(self._tile, self._plan(), parallel=self.steps * self.walkers > _TILE):
            start, done, turning = tile.slab.start, tile.slab.start + tile.slab.size, tile.turn is not None
            if tile.drawn:
                crowd, steps, one = tile.drawn
                cloud.append(np.hstack(list(placed(crowd, slice(CLOUD), turning))))
                path.append(np.column_stack([steps, *placed(one, self.highlighted, turning)[..., 0]]))
            places = placed(tile.moves, tile.walkers, turning)
            position[:, tile.walkers] = places[:, -1]
            if tile.turn is not None:
                heading[tile.walkers] = (heading[tile.walkers] + tile.turn) % (2 * np.pi)
            rows = slice(*self.measured.searchsorted((start, done), side="right"))
            if rows.stop > rows.start:
                places = places[:, : rows.stop - rows.start]
                if watched and start < watched[0] <= done:
                    watched[1][:, tile.walkers] = places[:, self.measured[rows].searchsorted(watched[0])]
                squared = np.einsum("drw,drw->rw", places, places)
                sums[rows, :4] += power_sums(squared - theory[rows])[:, 0].T
                if rule.forgetting:
                    if start < rule.forgetting <= done and rule.forgetting < self.steps:
                        settled[tile.walkers] = squared[self.measured[rows] == rule.forgetting][0]
                    sums[rows, 4:] += power_sums(squared - settled[tile.walkers] - growth[rows])[:, 0].T
                if self.detail:
                    bins = (places[0] - edge[rows]) / width[rows]
                    counts[rows] += count_by_row(bins, np.arange(len(bins))[:, None], len(bins), BINS)
            if tile.walkers.stop == self.walkers:
                end = rows.stop
                yield History(done, self.measured[:end], sums[:end], counts[:end], cloud.view(), path.view())
