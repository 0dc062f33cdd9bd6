"""Runs a model in blocks, and keeps a summary of each quantity and the lines of one run for each checkpoint."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Counts
from mcgui.base.blocks import FIRST_BLOCK, Block, blocks, map_blocks
from mcgui.base.streams import Stream
from mcgui.experiments.simulation.tail import TailCondition
from mcgui.probability.program.program import Program, Traced
from mcgui.statistics.summary import SortedBlock, Summariser, Summary

Trace = tuple[Traced, ...]


@dataclass(frozen=True)
class Simulated:
    done: int
    summaries: tuple[Summary, ...]  # for each quantity shown, and then for the tail if there is one
    traces: tuple[Trace, ...]  # of the last run before each checkpoint


def first_number(program: Program) -> int | None:
    """Returns the place in `show` of the quantity that `compare` and `tail` belong to."""
    return next((index for index, shown in enumerate(program.shown) if not shown.is_condition), None)


def simulate(
    program: Program, tail: TailCondition | None, checkpoints: Counts, stream: Stream, detail: bool
) -> Iterator[Simulated]:
    are_conditions = [shown.is_condition for shown in program.shown] + [True] * (tail is not None)
    summarisers = [Summariser(checkpoints, is_condition, detail) for is_condition in are_conditions]
    total, tailed = int(checkpoints[-1]), first_number(program)

    def work(block: Block) -> tuple[list[SortedBlock], list[Trace]]:
        traced = block.cuts(checkpoints) - 1 if detail else np.empty(0, dtype=np.int64)
        runs = program.draw(stream.generator(block.index), block.size, traced=traced)
        columns = list(runs.values)
        if tail and tailed is not None:
            columns.append(tail.holds(columns[tailed]))
        return [each.reduce(block, column) for each, column in zip(summarisers, columns, strict=True)], [*runs.traces]

    traces: tuple[Trace, ...] = ()
    plan = blocks(total, program.block, min(FIRST_BLOCK, program.block))
    for parts, new_traces in map_blocks(work, plan, total, program.block):
        traces += tuple(new_traces)
        summaries = tuple(each.merge(part) for each, part in zip(summarisers, parts, strict=True))
        yield Simulated(summaries[0].done, summaries, traces)
