"""Advances one cohort a span at a time, and drops the walkers that have stopped from its arrays."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array, Mask
from mcgui.base.threads import raise_if_cancelled
from mcgui.experiments.walk.stepwise.faults import rule_error, stop_error
from mcgui.experiments.walk.stepwise.movers import Mover
from mcgui.experiments.walk.stepwise.recorder import Recorder
from mcgui.probability.program.rules.recurrence import Recurrence
from mcgui.probability.program.rules.spans import Span
from mcgui.probability.program.rules.stopping import NO_STOPS, Stops, StopTest

# A walker that stops in a span goes on to its end in vain. So a span is at most this share of the steps so far.
_WASTED_SHARE, _SHORTEST_SPAN = 0.25, 4


@dataclass(frozen=True)
class Crowd:
    """Every walker, in order. Each cohort keeps its own part up to date."""

    state: Mapping[str, Array]
    stopped_at: Array  # the step, or infinity


class WalkerCohort:
    def __init__(
        self,
        recurrence: Recurrence,
        mover: Mover,
        stop: StopTest | None,
        stop_rng: np.random.Generator,
        crowd: Crowd,
        recorder: Recorder | None,
    ) -> None:
        self._recurrence, self._mover, self._stop, self._stop_rng = recurrence, mover, stop, stop_rng
        self._own = Crowd(
            {name: each[mover.walkers] for name, each in crowd.state.items()}, crowd.stopped_at[mover.walkers]
        )
        self._recorder, self._done = recorder, 0
        self._state = mover.start()
        self._going = np.arange(len(self._own.stopped_at))
        self._publish()

    @property
    def running(self) -> int:
        return len(self._going)

    def advance(self, until: int) -> None:
        if not (self._stop or self._recorder) and (state := self._mover.leap(self._state, until - self._done)):
            self._state, self._done = state, until
        while self._done < until and self.running:
            raise_if_cancelled()
            steps = min(until - self._done, self._mover.longest(self._done, self.running))
            self._take(min(steps, max(_SHORTEST_SPAN, int(_WASTED_SHARE * self._done))) if self._stop else steps)
        self._publish()
        if self._recorder:
            self._recorder.rest(until, self._own.state)

    def _publish(self) -> None:
        places = slice(None) if self.running == len(self._own.stopped_at) else self._going
        for name, values in self._state.items():
            self._own.state[name][places] = values

    def _take(self, steps: int) -> None:
        span = self._mover.move(self._state, self._going, self._done, steps)
        stops = self._stops(span)
        if self._first_fault(span, stops):
            span = self._mover.move_again(self._state, self._going, self._done, steps)
            stops = self._stops(span)
            if fault := self._first_fault(span, stops):
                name, row, column = fault
                raise rule_error(self._recurrence, name, span.move(self._state, self._done, row, column))
        if stops.undefined is not None and (place := _first(stops.undefined, stops)):
            state = {name: float(rows[place]) for name, rows in span.states.items()}
            raise stop_error(self._recurrence, state, self._done + place[0] + 1)
        if self._recorder:
            self._recorder.add(span, self._state, self._done, self._going, stops, self._own.state)
        self._drop_stopped(span, stops)
        self._done += steps

    def _stops(self, span: Span) -> Stops:
        return self._stop.first(span.states, self._done, self._stop_rng) if self._stop else NO_STOPS

    def _first_fault(self, span: Span, stops: Stops) -> tuple[str, int, int] | None:
        """Returns the name, the row and the column of the first value that is undefined or has become infinite."""
        faults = []
        for name, rows in span.states.items():
            if math.isfinite(rows.sum()):
                continue
            # A value may start infinite and stay so, as a least value so far does.
            if place := _first(~np.isfinite(rows) & (rows != self._state[name]), stops):
                faults.append((name, *place))
        return min(faults, key=lambda fault: fault[1], default=None)

    def _drop_stopped(self, span: Span, stops: Stops) -> None:
        # Copies, since a view would keep the whole span alive.
        if not len(stops.columns):
            self._state = {name: rows[-1].copy() for name, rows in span.states.items()}
            return
        walkers = self._going[stops.columns]
        self._own.stopped_at[walkers] = stops.rows + (self._done + 1)
        for name, rows in span.states.items():
            self._own.state[name][walkers] = rows[stops.rows, stops.columns]
        is_going = np.ones(self.running, dtype=bool)
        is_going[stops.columns] = False
        (kept,) = is_going.nonzero()
        self._going = self._going.take(kept)
        self._state = {name: rows[-1].take(kept) for name, rows in span.states.items()}


def _first(is_faulty: Mask, stops: Stops) -> tuple[int, int] | None:
    """Returns the row and the column of the first fault that a walker meets before it has stopped."""
    steps, walkers = is_faulty.shape
    counts = is_faulty & (np.arange(steps)[:, None] <= stops.last_rows(steps, walkers))
    return divmod(int(counts.argmax()), walkers) if counts.any() else None
