"""One sampler's run as it stood at the playhead, and a memory for what is slow to draw from it."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.caching import cached_property
from mcgui.experiments.chains.problem import Problem
from mcgui.experiments.chains.samplers.table import LABELS
from mcgui.experiments.chains.state import Move, Recorded
from mcgui.language.writing import pretty
from mcgui.plots.roles import series_role
from mcgui.statistics.chains.review import Review
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.summary.estimates import MEAN, PROBABILITY

T = TypeVar("T")
BEST = 2  # the role of the best that annealing has found
MOST_DRAWS = 20_000  # of one quantity in a picture; more would not change it
_LEADING_BITS = 4  # of a count of draws, so that a picture is made again for every tenth or so more


class Memory:
    """Keeps the latest value in each slot, so that a frame can reuse the very marks of the one before."""

    def __init__(self) -> None:
        self._slots: dict[Hashable, tuple[object, Any]] = {}

    def get(self, slot: Hashable, key: object, make: Callable[[], T]) -> T:
        kept = self._slots.get(slot)
        if kept is None or kept[0] != key:
            kept = self._slots[slot] = key, make()
        value: T = kept[1]
        return value


def written(label: str) -> str:
    """Returns the label of an unknown or a formula with its Greek letters."""
    return re.sub(r"\b[A-Za-z]+\b(?!\()", lambda word: pretty(word[0]), label)


def thinned(rows: Array, most: int = MOST_DRAWS) -> Array:
    """Returns evenly spaced rows, with about so many chains in all. The spacing doubles, and so seldom changes."""
    return rows[:: 1 << max(0, (len(rows) * rows.shape[-1] - 1) // most).bit_length()]


@dataclass(frozen=True, eq=False)
class Playhead:
    problem: Problem
    run: Recorded
    index: int  # of the sampler
    at: int
    estimates: list[RunningEstimate]  # of every sampler
    memory: Memory

    @cached_property
    def row(self) -> int:
        return self.rows_until(self.at) - 1

    def rows_until(self, at: int) -> int:
        return min(bisect_right(self.problem.checkpoints, at), len(self.run.moves))

    @property
    def label(self) -> str:
        return LABELS[self.run.sampler]

    @property
    def role(self) -> int:
        return series_role(self.index)

    @property
    def move(self) -> Move:
        return self.run.moves[self.row]

    @cached_property
    def review(self) -> Review | None:
        return next((review for review in reversed(self.run.reviews) if review.at <= self.at), None)

    @cached_property
    def means(self) -> list[RunningEstimate]:
        """Returns the mean or the probability of each shown quantity."""
        means = [each for each in self.estimates if each.name in (MEAN, PROBABILITY)]
        return means[self.index :: len(self.problem.samplers)]

    @cached_property
    def draws(self) -> Array:
        """Returns nearly all the kept draws so far, as (iteration, shown quantity, chain)."""
        count = min(-(-int(self.run.counts[self.row]) // self.run.stride), len(self.run.draws))
        dropped = max(0, count.bit_length() - _LEADING_BITS) * (self.at < self.problem.checkpoints[-1])
        return self.run.draws[: count >> dropped << dropped]

    @property
    def progress(self) -> object:
        """Returns what changes when pictures of the draws should."""
        return self.review, self.run.stride, len(self.draws)

    def cloud_since(self, start: int, end: int | None = None) -> Array:
        """Returns some of the plotted values after one place on the timeline, with a row for each unknown."""
        rows = self.run.cloud[self.rows_until(start) : self.rows_until(self.at if end is None else end)]
        return np.asarray(thinned(rows).transpose(1, 0, 2).reshape(rows.shape[1], -1))

    def remembered(self, slot: str, key: object, make: Callable[[], T]) -> T:
        """Returns what `make` gave before for this run and this key. Its first move tells a run from any other."""
        return self.memory.get((slot, self.index), (self.run.moves[0], key), make)
