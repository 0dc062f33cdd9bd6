"""Runs instructions over any number of chains, in chunks that fit the cache and in arrays that are used again."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.threads import ordered_map
from mcgui.probability.posterior.kernel.binding import Bound, bind
from mcgui.probability.posterior.kernel.graph import Node
from mcgui.probability.posterior.kernel.instructions import Instruction, Listing, Operand

_CHUNK = 1 << 18  # elements of the longest array, which is near a core's cache; with fewer, threads wait for the GIL
_MOST_HELD = 1 << 22  # elements of all arrays of a chunk, whatever else holds
_MOST_CHAINS = 1 << 13  # in a chunk, so that a small model's many short arrays stay in the cache too
_TASK = 1 << 19  # elements written in one task; a shorter one does not repay waking a thread
_FEW_CHAINS = 32  # with fewer in a chunk, NumPy's inner loops are only long enough along the elements
# Binding costs as much as several calls, so chains are padded to a power of two, or a multiple of one that wastes less.
_PADDING, _LEAST_PADDED = 1 << 14, 64  # elements written in vain, at most; and chains, below which a call is no quicker
_MOST_WIDTHS = 130  # of chunks that stay bound; a sampler that drops finished chains asks for every width


@dataclass(frozen=True)
class _Bindings:
    points: Array
    padding: Array | None  # columns beyond the caller's
    given: list[tuple[str, Array]]
    calls: list[Bound]
    results: list[Array]


@dataclass(frozen=True)
class _Workspace:
    """Memory that one thread has to itself for a while."""

    memory: Array
    by_width: dict[int, _Bindings]


class Routine:
    def __init__(self, results: Sequence[Node], height: int) -> None:
        self._listing = Listing(results, height)
        self._instructions = self._listing.instructions
        self._rows = [result.rows for result in results]
        self._starts, self._held = _places(self._instructions, self._listing.results)
        self._longest = max(each.rows for each in self._instructions)
        self._width = max(1, min(_CHUNK // self._longest, _MOST_HELD // self._held, _MOST_CHAINS))
        self._idle: list[_Workspace] = []
        self.work = sum(each.rows for each in self._instructions if each.op != "slice")
        self._most_padding = 1 << max(0, (_PADDING // self.work).bit_length() - 1)

    def __call__(self, points: Array, given: Mapping[str, Array]) -> list[Array]:
        chains = points.shape[1]
        if 0 < chains <= self._width:
            return self._run(points, given)
        results = [np.empty((rows, chains)) for rows in self._rows]
        if chains:
            chunks = 2 * math.ceil(chains / (2 * self._width))  # an odd one would leave a core idle
            width = math.ceil(chains / chunks)
            stride = width * max(1, _TASK // (width * self.work))

            def task(first: int) -> None:
                for start in range(first, min(first + stride, chains), width):
                    chunk = slice(start, start + width)
                    for result, part in zip(results, self._run(points[:, chunk], given), strict=True):
                        result[:, chunk] = part

            list(ordered_map(task, range(0, chains, stride), parallel=chains >= 2 * stride))
        return results

    @np.errstate(all="ignore")
    def _run(self, points: Array, given: Mapping[str, Array]) -> list[Array]:
        try:
            workspace = self._idle.pop()
        except IndexError:
            workspace = _Workspace(np.empty(self._held * self._width), {})
        bound = workspace.by_width.get(points.shape[1]) or self._padded(workspace, points.shape[1])
        bound.points[...] = points[: len(bound.points)]
        if bound.padding is not None:
            bound.padding[...] = bound.points[:, :1]
        for name, array in bound.given:
            array[...] = given[name]
        for call in bound.calls:
            call()
        results = [array.copy() for array in bound.results]
        self._idle.append(workspace)
        return results

    def _padded(self, workspace: _Workspace, chains: int) -> _Bindings:
        if len(workspace.by_width) >= _MOST_WIDTHS:
            workspace.by_width.clear()
        unit = min(max(_LEAST_PADDED, 1 << (chains - 1).bit_length()), self._most_padding)
        width = min(-(-chains // unit) * unit, self._width)
        bound = workspace.by_width[width] = workspace.by_width.get(width) or self._bind(workspace, width)
        if chains < width:
            points, padding = bound.points[:, :chains], bound.points[:, chains:]
            results = [array[:, :chains] for array in bound.results]
            bound = workspace.by_width[chains] = _Bindings(points, padding, bound.given, bound.calls, results)
        return bound

    def _bind(self, workspace: _Workspace, width: int) -> _Bindings:
        is_by_chain = width < _FEW_CHAINS < self._longest
        arrays: dict[Operand, Array] = {}
        calls: list[Bound] = []
        for each in self._instructions:
            if each.op == "slice":
                arrays[each] = arrays[each.args[0]][each.data[0] : each.data[0] + each.rows]
                continue
            memory = workspace.memory[self._starts[each] * width : (self._starts[each] + each.rows) * width]
            arrays[each] = out = memory.reshape(width, -1).T if is_by_chain else memory.reshape(-1, width)
            if each.args:
                calls += bind(each, [arrays[arg] if isinstance(arg, Instruction) else arg for arg in each.args], out)
        given = [(each.data, arrays[each]) for each in self._instructions if each.op == "given"]
        results = [arrays[result] for result in self._listing.results]
        return _Bindings(arrays[self._listing.points], None, given, calls, results)


def _places(instructions: list[Instruction], results: Sequence[Operand]) -> tuple[dict[Instruction, int], int]:
    """Returns the first row of memory for each result, and the rows in all. A row is free once it is last read."""
    owner: dict[Operand, Instruction] = {}
    last_reader: dict[Instruction, Instruction | None] = {}
    for each in instructions:
        owner[each] = owner[each.args[0]] if each.op == "slice" else each
        last_reader.update({owner[arg]: each for arg in each.args if isinstance(arg, Instruction)})
    last_reader.update({owner[result]: None for result in results})
    ending = defaultdict(list)
    for each, reader in last_reader.items():
        ending[reader].append(each)
    free: dict[int, list[int]] = defaultdict(list)
    starts: dict[Instruction, int] = {}
    held = 0
    # What the caller fills is there before anything runs.
    for each in sorted(instructions, key=lambda each: bool(each.args)):
        if each.op == "slice":
            continue
        is_in_place = isinstance(each.op, np.ufunc)
        for done in ending[each] if is_in_place else ():
            free[done.rows].append(starts[done])
        starts[each] = free[each.rows].pop() if free[each.rows] else held
        held = max(held, starts[each] + each.rows)
        for done in () if is_in_place else ending[each]:
            free[done.rows].append(starts[done])
    return starts, held
