"""What a run of chains keeps. Its size is bounded, whatever the number of iterations."""

from __future__ import annotations

from dataclasses import dataclass

from mcgui.base.arrays import Array
from mcgui.probability.posterior.target import Space
from mcgui.statistics.chains.review import Review

MOST_IN_CLOUD, MOST_TRACED_CHAINS, MOST_TRACED = 256, 8, 4
MOST_OF_MOVE = 1024  # numbers kept of a path or of a proposal's shape; in many unknowns they would fill the memory


@dataclass(frozen=True, eq=False)
class Slice:
    """One update of the slice sampler, along an axis."""

    row: int
    log_level: float
    ends: tuple[float, float]  # after stepping out
    tries: tuple[float, ...]  # the last is the one taken


@dataclass(frozen=True, eq=False)
class Move:
    """What the first chain did in one iteration. Points are in `space`, and have every unknown."""

    space: Space
    path: Array  # a column for each point, from where it stood to what was proposed: leapfrog steps, or Gibbs's corners
    accepted: bool = True
    log_ratio: float | None = None  # of Metropolis and Hastings; None for a move that is always taken
    uniform: float | None = None
    centre: Array | None = None  # of a normal proposal, with `root`: a draw is centre + root @ z
    root: Array | None = None
    slices: tuple[Slice, ...] = ()
    diverged: bool = False
    temperature: float | None = None


@dataclass(frozen=True, eq=False)
class Recorded:
    """One sampler's run. Unless it says otherwise, an array has a row for each checkpoint passed."""

    sampler: str
    cloud: Array  # (checkpoint, plotted unknown, chain): values, where the first chain is the highlighted one
    starts: Array  # (plotted unknown, chain)
    refused: Array  # (checkpoint, plotted unknown): what the first chain proposed in vain, or NaN
    moves: tuple[Move, ...]  # for each checkpoint
    traces: Array  # (checkpoint, shown quantity, chain), for the first few of each
    counts: Array  # the draws of each chain since warm-up
    means: Array  # (checkpoint, shown quantity): of all the draws since warm-up, or NaN
    acceptance: Array  # since warm-up ended, or in warm-up, lately
    divergences: Array  # how many since warm-up
    divergent: Array  # a row for each of the first few hundred: the place on the timeline, then the plotted values
    draws: Array  # (kept iteration, shown quantity, chain): since warm-up, every `stride`-th
    stride: int
    reviews: tuple[Review, ...]  # at places that grow geometrically, and at the end
    moves_per_iteration: int  # above 1 where a costlier sampler runs beside it
    best: Array  # for annealing, (checkpoint, 1 + unknown): the greatest height so far, and the values there
    heights: Array  # for annealing: of the first chain


@dataclass(frozen=True)
class Sampled:
    done: int  # iterations, with those of warm-up
    runs: tuple[Recorded, ...]
