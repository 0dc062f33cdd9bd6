"""The driver of runs whose steps build on each other, as those of walkers and of chains do.

The runners are independent, so they are split into cohorts, each with a random stream of its own. All cohorts advance
to the end of a stage, on any threads, and then the caller may look at them. Cohorts and stages depend on the settings
alone, so threads cannot change a number.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Protocol

import numpy as np

from mcgui.base.threads import ordered_map

_WIDEST = 1 << 15  # runners in a cohort; a few rows of so many stay in the cache
_STAGE_WORK = 1 << 24  # steps of all runners in a stage, so that a run can pause about ten times a second
_LONGEST_STAGE = 20_000  # steps; with few runners it is the calls that take the time
_LEAST_SHARED = 1 << 16  # steps of all runners in a stage; fewer do not repay the threads


class Cohort(Protocol):
    @property
    def running(self) -> int:
        """Returns how many of its runners have yet to stop."""

    def advance(self, until: int) -> None:
        """Takes every step up to and including this one."""


def split_runners(runners: int, watched: int) -> list[slice]:
    """Returns the cohorts: those that are watched, then the rest in an even number of equal parts."""
    if runners <= 2 * watched:
        return [slice(0, runners)]
    parts = 2 * math.ceil((runners - watched) / (2 * _WIDEST))
    edges = [0, *np.linspace(watched, runners, parts + 1).round().astype(int).tolist()]
    return [slice(*ends) for ends in pairwise(edges)]


def in_stages(cohorts: Sequence[Cohort], halts: Iterable[int]) -> Iterator[int]:
    """Advances the cohorts together, and yields the steps done: at each of the `halts`, and between distant ones."""
    done = 0
    for halt in halts:
        while done < halt:
            running = sum(cohort.running for cohort in cohorts)
            length = max(1, min(_STAGE_WORK // running, _LONGEST_STAGE)) if running else halt
            until = min(halt, done + length)
            _advance(cohorts, until, parallel=len(cohorts) > 1 and running * (until - done) >= _LEAST_SHARED)
            yield (done := until)


def _advance(cohorts: Sequence[Cohort], until: int, parallel: bool) -> None:
    def advance(cohort: Cohort) -> None:
        with np.errstate(all="ignore"):
            cohort.advance(until)

    for _ in ordered_map(advance, cohorts, parallel):
        pass
