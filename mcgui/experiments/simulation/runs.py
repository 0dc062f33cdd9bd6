"""Runs a model in blocks, and keeps a summary of each quantity and the lines of one run for each checkpoint."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array, Counts
from mcgui.base.blocks import FIRST_BLOCK, Block, blocks, map_blocks, replay_blocks
from mcgui.base.streams import Stream
from mcgui.experiments.simulation.tail import TailCondition
from mcgui.probability.program.program import Program, Traced
from mcgui.statistics.summary.summary import SortedBlock, Summariser, Summary

Trace = tuple[Traced, ...]
_UNTRACED = np.empty(0, dtype=np.int64)


@dataclass(frozen=True)
class Simulated:
    done: int
    summaries: tuple[Summary, ...]  # for each quantity shown, and then for the tail if there is one
    traces: tuple[Trace, ...]  # of the last run before each checkpoint


def first_number(program: Program) -> int | None:
    """Returns the place in `show` of the quantity that `compare` and `tail` belong to."""
    return next((index for index, shown in enumerate(program.shown) if not shown.is_condition), None)


def _plan(program: Program, total: int) -> Iterator[Block]:
    return blocks(total, program.block, min(FIRST_BLOCK, program.block))


def _draw(
    program: Program, tail: TailCondition | None, stream: Stream, block: Block, traced: Counts
) -> tuple[list[Array], list[Trace]]:
    runs = program.draw(stream.generator(block.index), block.size, traced=traced)
    columns = list(runs.values)
    if tail and (tailed := first_number(program)) is not None:
        columns.append(tail.holds(columns[tailed]))
    return columns, [*runs.traces]


def replay(program: Program, tail: TailCondition | None, total: int, stream: Stream) -> Iterator[list[Array]]:
    """Yields each block's values of the quantities shown, and then of the tail if there is one."""
    return replay_blocks(lambda block: _draw(program, tail, stream, block, _UNTRACED)[0], _plan(program, total))


def simulate(
    program: Program, tail: TailCondition | None, checkpoints: Counts, stream: Stream, detail: bool
) -> Iterator[Simulated]:
    are_conditions = [shown.is_condition for shown in program.shown] + [True] * (tail is not None)
    summarisers = [Summariser(checkpoints, is_condition, detail) for is_condition in are_conditions]
    total = int(checkpoints[-1])

    def work(block: Block) -> tuple[list[SortedBlock], list[Trace]]:
        columns, traces = _draw(program, tail, stream, block, block.cuts(checkpoints) - 1 if detail else _UNTRACED)
        return [each.reduce(block, column) for each, column in zip(summarisers, columns, strict=True)], traces

    traces: tuple[Trace, ...] = ()
    for parts, new_traces in map_blocks(work, _plan(program, total), total, program.block):
        traces += tuple(new_traces)
        summaries = tuple(each.merge(part) for each, part in zip(summarisers, parts, strict=True))
        yield Simulated(summaries[0].done, summaries, traces)
