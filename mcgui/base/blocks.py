"""Draws come in blocks whose sizes depend on the settings alone, so threads cannot change a number."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

import numpy as np

from mcgui.base.arrays import Counts
from mcgui.base.threads import ordered_map

T = TypeVar("T")
FIRST_BLOCK = 1 << 12
BLOCK = 1 << 17  # long enough that threads seldom wait for the GIL


@dataclass(frozen=True)
class Block:
    index: int
    start: int
    size: int

    def cuts(self, checkpoints: Counts) -> Counts:
        """Returns the checkpoints that fall in this block, counted from its start."""
        first, last = checkpoints.searchsorted((self.start, self.start + self.size), side="right")
        return np.asarray(checkpoints[first:last] - self.start)


def blocks(total: int, largest: int = BLOCK, first: int = FIRST_BLOCK) -> Iterator[Block]:
    """Yields the blocks. The first is small, so that the first frame comes at once."""
    start, index = 0, 0
    while start < total:
        size = min(largest if index else first, total - start)
        yield Block(index, start, size)
        start, index = start + size, index + 1


def map_blocks(
    work: Callable[[Block], T], plan: Iterable[Block], total: int, largest: int = BLOCK, alone: int = 1
) -> Iterator[T]:
    """Yields the results in order. So many blocks run `alone`, and the others on every core if there are enough."""

    def quietly(block: Block) -> T:
        with np.errstate(all="ignore"):
            return work(block)

    plan = iter(plan)
    yield from ordered_map(quietly, islice(plan, alone), parallel=False)
    yield from ordered_map(quietly, plan, parallel=total > largest + FIRST_BLOCK)


def replay_blocks(work: Callable[[Block], T], plan: Iterable[Block]) -> Iterator[T]:
    """Yields the results in order, with none made ahead, since whole blocks of many columns are large."""
    return map_blocks(work, plan, total=0)
