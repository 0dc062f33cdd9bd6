"""Keeps what the pictures need: the first walkers at every frame, and one walker's path and moves."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mcgui.base.append_only import AppendOnlyTable
from mcgui.base.arrays import Array, Counts, Indices
from mcgui.experiments.walk.simulation import path_checkpoints
from mcgui.probability.program.rules.recurrence import Move
from mcgui.probability.program.rules.spans import Span
from mcgui.probability.program.rules.stopping import Stops


@dataclass(frozen=True)
class Recording:
    cloud: Mapping[str, Array]  # by name: a row for the start and then for each frame, and a column for each walker
    path: Array  # of the highlighted walker, up to where it stops: the step, then each name
    moves: Sequence[Move]  # its move at each frame, and the one at which it stopped; later ones may be added


class Recorder:
    """It watches the first cohort. A walker that has stopped stays where it is."""

    def __init__(self, frames: Counts, names: Sequence[str], walkers: int, highlighted: int | None) -> None:
        self._frames, self._names, self._walkers, self._highlighted = frames, names, walkers, highlighted
        self._frame_list, self._path_steps = frames.tolist(), path_checkpoints(frames)
        self._cloud = {name: np.empty((len(frames) + 1, walkers)) for name in names}
        self._rows = 0
        self._path, self._moves = AppendOnlyTable(), list[Move]()

    def start(self, state: Mapping[str, Array]) -> None:
        self.rest(0, state)
        if self._highlighted is not None:
            self._path.append(np.array([[0.0, *(state[name][self._highlighted] for name in self._names)]]))

    def rest(self, until: int, state: Mapping[str, Array]) -> None:
        """Fills the frames up to a step with walkers that do not move."""
        end = bisect_right(self._frame_list, until) + 1
        for name, table in self._cloud.items():
            table[self._rows : end] = state[name][: self._walkers]
        self._rows = end

    def add(
        self,
        span: Span,
        before: Mapping[str, Array],
        done: int,
        going: Indices,
        stops: Stops,
        ends: Mapping[str, Array],
    ) -> None:
        """Takes a span of the walkers still `going`. `ends` has where the others stopped."""
        steps, first = len(span.states[self._names[0]]), self._rows
        last = stops.last_rows(steps, len(going))
        self.rest(done + steps, ends)
        rows = self._frames[first - 1 : self._rows - 1] - (done + 1)
        if len(rows):
            count = int(going.searchsorted(self._walkers))
            early = np.flatnonzero(last[:count] < steps - 1)
            for name, table in self._cloud.items():
                places = span.states[name][rows, :count]
                if len(early):
                    places[:, early] = span.states[name][np.minimum(rows[:, None], last[early]), early]
                table[first : self._rows, slice(None) if count == self._walkers else going[:count]] = places
        column = int(going.searchsorted(self._highlighted or 0))
        if column < len(going) and going[column] == self._highlighted:
            self._follow(span, before, done, column, rows, int(last[column]), is_stopping=column in stops.columns)

    def _follow(
        self,
        span: Span,
        before: Mapping[str, Array],
        done: int,
        column: int,
        frames: Counts,
        last: int,
        is_stopping: bool,
    ) -> None:
        low, high = self._path_steps.searchsorted((done, done + last + 1), side="right")
        rows = self._path_steps[low:high] - (done + 1)
        told = [row for row in frames.tolist() if row <= last]
        if is_stopping:
            rows, told = np.union1d(rows, [last]), sorted({*told, last})
        self._path.append(
            np.column_stack([rows + (done + 1), *(span.states[name][rows, column] for name in self._names)])
        )
        self._moves += [span.move(before, done, row, column) for row in told]

    @property
    def recording(self) -> Recording:
        return Recording(
            {name: table[: self._rows] for name, table in self._cloud.items()}, self._path.view(), self._moves
        )
