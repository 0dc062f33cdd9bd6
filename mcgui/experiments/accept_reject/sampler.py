"""Proposes in blocks, and records what the estimates and the plots need at each checkpoint."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mcgui.base.append_only import AppendOnlyTable
from mcgui.base.arrays import Array, Counts, Indices
from mcgui.base.blocks import BLOCK, FIRST_BLOCK, Block, map_blocks, replay_blocks
from mcgui.base.errors import SettingsError
from mcgui.base.streams import Stream
from mcgui.experiments.accept_reject.problem import TOLERANCE, Envelope, Problem
from mcgui.statistics.accumulation import Accumulator, Batch, rows_before
from mcgui.statistics.histograms import RunningCounts, counts_at
from mcgui.statistics.moments import RunningMoments

_SHOWN_PER_CHECKPOINT = 40
MOST_FOLLOWING = 12  # proposals kept after a checkpoint; nobody would step through more rejections in a row
_MOST_CORRECTIONS = 12
_LEAST_HEIGHT = -1e-12  # rounding can take a target of zero just below it
_LEAST_BREACH = 1e-290  # lower heights are too near underflow to compare with the envelope
_SPARE = 1.1  # times the expected proposals, so that a short run seldom needs another block


@dataclass(frozen=True)
class Sample:
    done: int
    envelope: Envelope
    moments: RunningMoments
    proposals: Array  # how many had been made at each checkpoint
    counts: Array
    shown: Array  # some proposals: number, X, then U·M·g(X) and f(X) in units of M
    corrected: bool


@dataclass(frozen=True)
class _Proposed:
    start: int
    x: Array
    level: Array
    height: Array
    accepted: Indices
    kept: Array
    breach: float | None


class _Breach(Exception):
    """A draw stood above an automatic envelope."""


def _propose(problem: Problem, envelope: Envelope, stream: Stream, block: Block) -> _Proposed:
    rng = stream.generator(block.index)
    x = problem.candidate.sample(rng, block.size)
    height, roof = problem.heights(x, envelope.log_bound)
    if not height.min() >= _LEAST_HEIGHT:
        bad = x[~(height >= _LEAST_HEIGHT)][0]
        raise SettingsError(f"The target is negative or undefined at {problem.name} = {bad:.6g}.", "target")
    level = rng.random(block.size)
    level *= roof
    accepted = np.flatnonzero(level < height)
    roof *= 1 + 2 * TOLERANCE
    above = height > roof
    breach = None
    if above.any() and height[above].max() > _LEAST_BREACH:
        breach = float(x[np.argmax(np.where(above, height / roof, 0))])
    return _Proposed(block.start, x, level, height, accepted, x[accepted], breach)


def _plan(envelope: Envelope, wanted: int) -> tuple[Iterator[Block], int]:
    """Returns endless blocks of proposals, and a number of them that is all but sure to be needed."""
    expected = wanted / envelope.rate
    size = int(min(BLOCK, max(FIRST_BLOCK, _SPARE * expected)))
    first = min(size, int(FIRST_BLOCK / envelope.rate))
    plan = (
        Block(index, first + (index - 1) * size if index else 0, size if index else first)
        for index in itertools.count()
    )
    return plan, int(expected / 4)


def accepted_draws(problem: Problem, envelope: Envelope, stream: Stream, wanted: int) -> Iterator[Array]:
    """Yields the accepted draws of each block, without end."""
    return replay_blocks(lambda block: _propose(problem, envelope, stream, block).kept, _plan(envelope, wanted)[0])


def _run(
    problem: Problem, envelope: Envelope, stream: Stream, checkpoints: Counts, edges: Array | None, corrected: bool
) -> Iterator[Sample]:
    wanted, done = int(checkpoints[-1]), 0
    sums, proposals, counts, shown = (
        Accumulator(checkpoints, edges is not None),
        AppendOnlyTable(),
        RunningCounts(),
        AppendOnlyTable(),
    )
    for part in map_blocks(lambda block: _propose(problem, envelope, stream, block), *_plan(envelope, wanted)):
        if part.breach is not None and not (envelope.violated or envelope.uncovered):
            raise _Breach(part.breach)
        if not len(accepted := part.accepted[: wanted - done]):
            continue
        block, x = Block(0, done, len(accepted)), part.kept[: len(accepted)]
        cuts = block.cuts(checkpoints)
        if len(cuts):
            proposals.append((part.start + accepted[cuts - 1, None] + 1).astype(float))
        if edges is not None:
            counts.add(counts_at(x, edges, cuts))
            if len(cuts):
                ends = np.minimum(accepted[cuts - 1] + 1 + MOST_FOLLOWING, len(part.x))
                rows = rows_before(ends, _SHOWN_PER_CHECKPOINT)
                shown.append(np.column_stack([part.start + rows, part.x[rows], part.level[rows], part.height[rows]]))
        moments = sums.merge(sums.reduce(block, Batch(x, shown=(x,))))
        done = moments.done
        yield Sample(done, envelope, moments, proposals.view().ravel(), counts.view(), shown.view(), corrected)
        if done == wanted:
            return


def sample(
    problem: Problem, envelope: Envelope, typed: bool, stream: Stream, checkpoints: Counts, edges: Array | None
) -> Iterator[Sample]:
    """Yields the sample as it grows. If a draw shows that the search missed a peak, corrects M and starts again."""
    suspects: tuple[float, ...] = ()
    while True:
        try:
            yield from _run(problem, envelope, stream, checkpoints, edges, bool(suspects))
            return
        except _Breach as breach:
            suspects += breach.args
        if len(suspects) > _MOST_CORRECTIONS:
            where = f"near {problem.name} = {suspects[-1]:.6g}"
            raise SettingsError(f"No finite M was found: target ÷ candidate keeps rising {where}.", "candidate")
        with np.errstate(all="ignore"):
            envelope = (
                Envelope(envelope.log_bound, envelope.sampled, violated=True) if typed else problem.automatic(suspects)
            )
        problem.refuse_if_hopeless(envelope, int(checkpoints[-1]), typed)
