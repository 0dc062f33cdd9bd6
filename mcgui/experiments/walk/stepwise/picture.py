"""The picture of the walk: the stopping region, the walkers, and the highlighted path."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from mcgui.base.arrays import Array, Mask, Range
from mcgui.base.caching import cached_property
from mcgui.base.numbers import magnitude
from mcgui.base.streams import PILOT
from mcgui.experiments.walk.highlight import HEAD_ROOM, OPENING_STEPS, choosing, close_up, is_opening, trail, until
from mcgui.experiments.walk.simulation import CLOUD, frames
from mcgui.experiments.walk.step import choices
from mcgui.experiments.walk.stepwise.boundaries import RADIUS, Boundary
from mcgui.experiments.walk.stepwise.estimates import STOPPED_ROLE
from mcgui.experiments.walk.stepwise.pilot import pilot_of
from mcgui.experiments.walk.stepwise.problem import Problem
from mcgui.experiments.walk.stepwise.run import Progress
from mcgui.language.writing import pretty
from mcgui.plots.charts import apart
from mcgui.plots.marks import Axis, Changes, Drag, Line, Mark, Plot, Points, Regions, Rule
from mcgui.plots.ranges import calm, padded
from mcgui.probability.program.program import value_in
from mcgui.probability.program.steps import is_random, run_steps

_COMPANIONS, _COMPANION_POINTS = 20, 140  # paths drawn against time behind the highlighted one
_BOUNDARY_ROLES = (STOPPED_ROLE, 2, 3, 4, 5)
_GRID = 320  # cells of the stopping region along each axis
_MOVING_GRID = 160  # where it is worked out again for every frame
_IN_VIEW = 0.99  # of the walkers, on each side
_FAR_BOUNDARY = 2.0  # times the walkers' range; one beyond that would shrink the walk to nothing
_HEAVY_TAIL = 0.8  # times the width of the central 80%; the view follows a tail no further beyond that
_LATER_STOPS = 1.5  # times the last stop of the pilot, which has fewer walkers than are drawn
_DRAWING_BACK = 4  # times as many steps at each stage, so that a run has only two or three
_DRAG_STEPS = 100  # at least, across the plot; finer steps would only add digits


def _bulk(places: Array) -> Array:
    """Returns the ends of the range that holds nearly all of the walkers, in rows that are frames."""
    ordered = np.sort(places, axis=-1)
    shares = np.array([1 - _IN_VIEW, 0.1, 0.9, _IN_VIEW])
    far_low, low, high, far_high = ordered[..., np.round(shares * (ordered.shape[-1] - 1)).astype(int)].T
    reach = _HEAVY_TAIL * (high - low)
    return np.array([np.maximum(far_low, low - reach), np.minimum(far_high, high + reach)])


class Picture:
    def __init__(
        self, problem: Problem, plotted: Sequence[str], boundaries: Sequence[Boundary], walkers: int, highlighted: int
    ) -> None:
        self._problem, self._plotted, self._boundaries = problem, plotted, boundaries
        self._walkers, self._highlighted, self._in_plane = walkers, highlighted, len(plotted) == 2
        self._steps = np.append(0.0, frames(problem.steps))
        self._backdrop = lru_cache(maxsize=2)(self._stopping_marks)  # the same objects are painted only once
        self._expected = lru_cache(maxsize=None)(self._expected_until)

    def label(self, name: str) -> str:
        return pretty(name) + self._problem.unit

    def horizon(self, state: Progress, at: int) -> int:
        """Returns the last step worth a place on an axis: all may stop long before the run ends."""
        usual = pilot_of(self._problem).stopped_at
        end = _LATER_STOPS * usual.max() if len(usual) else math.inf
        latest = min(at, float(state.stopped_at[:CLOUD].max()))
        while end < latest:
            end *= _LATER_STOPS
        last = math.ceil(min(end, self._problem.steps))
        if is_opening(at, last):
            return OPENING_STEPS
        # Most walkers may stop in a sliver of the time that the last ones take, so the view draws back in stages.
        stage = OPENING_STEPS * _DRAWING_BACK
        while stage < at:
            stage *= _DRAWING_BACK
        return stage if len(usual) and 2 * max(stage, np.median(usual) * _DRAWING_BACK) < last else last

    def time(self, state: Progress, at: int) -> Axis:
        return Axis("steps", (0.0, HEAD_ROOM * self.horizon(state, at)))

    def _is_close(self, state: Progress, at: int) -> bool:
        return self.horizon(state, at) == OPENING_STEPS

    def _expected_until(self, last: int) -> dict[str, Range]:
        """Returns the range of each variable until a step, that the pilot and the boundaries lead one to expect."""
        pilot, usual = pilot_of(self._problem), {}
        cloud = {name: table[: pilot.steps.searchsorted(last, "right")] for name, table in pilot.cloud.items()}
        for name in self._plotted:
            own = [each.value for each in self._boundaries if each.variable == name]
            radii = [
                side * each.value for each in self._boundaries if each.variable not in self._plotted for side in (-1, 1)
            ]
            bulk = _bulk(cloud[name]) if cloud else np.empty(0)
            near = padded(bulk, margin=_FAR_BOUNDARY) if cloud else (-math.inf, math.inf)
            usual[name] = padded(bulk, np.clip(own + radii, *near), margin=0.08)
        return usual

    def range_of(self, name: str, state: Progress, at: int) -> Range:
        """Returns the usual range, widened in rare steps if the walkers or the highlighted path have left it."""
        assert state.recording
        row = int(self._steps.searchsorted(at))
        low, high = self._expected(self.horizon(state, at))[name]
        path = until(state.recording.path, at)[:, 1 + self._plotted.index(name)]
        # A frame at a power of two stands for the past, so that the range seldom shrinks again.
        seen = np.append(_bulk(state.recording.cloud[name][[row, 2 ** (row.bit_length() - 1)]]), path)
        if not pilot_of(self._problem).cloud:
            return calm(padded(seen))
        wider = calm(padded(seen, low, high, margin=0.02))
        return wider[0] if seen.min() < low else low, wider[1] if seen.max() > high else high

    @cached_property
    def _whole(self) -> set[str]:
        cloud = pilot_of(self._problem).cloud
        return {name for name in self._plotted if cloud and (cloud[name] == np.round(cloud[name])).all()}

    @cached_property
    def _stop_inputs(self) -> frozenset[str] | None:
        """Returns the registers that the stop reads, or None unless the picture has all that decides it."""
        recurrence = self._problem.recurrence
        if recurrence.stop is None or any(map(is_random, recurrence.stop_steps)):
            return None
        inputs = recurrence.inputs(recurrence.stop)
        is_hidden = any(register in inputs for name, register in recurrence.state.items() if name not in self._plotted)
        return None if is_hidden else inputs

    def _region(self, across: Range, up: Range, step: int, cells: int) -> list[Mark]:
        recurrence = self._problem.recurrence
        if self._stop_inputs is None or recurrence.stop is None:
            return []
        # Beyond the axes too, since equal scales widen one of them, and a drag holds them still.
        spans = [padded(span, margin=0.5) for span in (across, up)]
        x, y = (each.ravel() for each in np.meshgrid(*(np.linspace(*span, 2 * cells + 1)[1::2] for span in spans)))
        places = dict(zip(self._plotted, (x, y) if self._in_plane else (y,), strict=True))
        places = {name: np.round(values) if name in self._whole else values for name, values in places.items()}
        n = np.full(len(x), float(step)) if self._in_plane else np.maximum(np.round(x), 1)
        registers = run_steps(recurrence.stop_steps, recurrence.registers(places, n), PILOT.generator(), len(x))
        inside = np.broadcast_to(value_in(registers, recurrence.stop), len(x)) == 1
        shades = inside.reshape(cells, cells).astype(float)
        return [Regions(shades, *spans, role="muted", opacity=0.18, label="Stopping region", legend=False)]

    def _drag(self, boundary: Boundary) -> Drag:
        name = boundary.variable if boundary.variable in self._plotted else self._plotted[0]
        low, high = self._expected(self._problem.steps)[name]
        digits = 0 if name in self._whole else -magnitude((high - low) / _DRAG_STEPS)

        def drag(x: float, y: float) -> Changes:
            if boundary.variable not in self._plotted:
                return boundary.moved_to(round(math.hypot(x, y), digits))
            return boundary.moved_to(round(x if self._in_plane and name == self._plotted[0] else y, digits))

        return drag

    def _stopping_marks(self, across: Range, up: Range, step: int, cells: int) -> tuple[Mark, ...]:
        marks = self._region(across, up, step, cells)
        for index, boundary in enumerate(self._boundaries):
            role, drag, label = _boundary_role(index), self._drag(boundary), boundary.label
            if boundary.variable not in self._plotted:
                assert boundary.variable == RADIUS
                angles = np.linspace(math.pi, 0, 90)
                x, y = boundary.value * np.cos(angles), boundary.value * np.sin(angles)
                marks += [Line(x, side * y, drag=drag, role=role, label=label, legend=False) for side in (1, -1)]
            elif self._in_plane and boundary.variable == self._plotted[0]:
                marks.append(Rule(boundary.value, True, False, drag, role=role, label=label, legend=False))
            else:
                ends = np.array(padded(across, margin=1.0))
                marks.append(Line(ends, np.full(2, boundary.value), drag=drag, role=role, label=label, legend=False))
        return tuple(marks)

    def _frozen(self, x: Array, y: Array, places: Mapping[str, Array], has_stopped: Mask) -> list[Mark]:
        """Returns the walkers that have stopped, coloured by the first boundary that each is on."""
        marks: list[Mark] = []
        for index, boundary in enumerate(self._boundaries):
            here = has_stopped & boundary.holds(places)
            has_stopped = has_stopped & ~here
            marks.append(Points(x[here], y[here], 5.0, role=_boundary_role(index), opacity=0.6, label=boundary.label))
        if self._problem.recurrence.stop and (has_stopped.any() or not self._boundaries):
            role = _boundary_role(len(self._boundaries))
            marks.append(Points(x[has_stopped], y[has_stopped], 5.0, role=role, opacity=0.6, label="Stopped"))
        return marks

    def plot(self, state: Progress, at: int, is_following: bool = False) -> Plot:
        assert state.recording
        row, cloud = int(self._steps.searchsorted(at)), state.recording.cloud
        places = {name: cloud[name][row] for name in self._plotted}
        steps, *path = until(state.recording.path, at).T
        axes = [Axis(self.label(name), self.range_of(name, state, at)) for name in self._plotted]
        across, up = axes if self._in_plane else (self.time(state, at), *axes)
        if is_following:
            across, up = (
                replace(axis, range=span) for axis, span in zip((across, up), close_up(steps, path), strict=True)
            )
        y = places[self._plotted[-1]]
        stopped_at = state.stopped_at[: len(y)]
        x, has_stopped = places[self._plotted[0]] if self._in_plane else np.minimum(stopped_at, at), stopped_at <= at
        is_moving = self._in_plane and self._problem.recurrence.counter in (self._stop_inputs or ())
        marks = list(
            self._backdrop(across.range, up.range, at * is_moving, _MOVING_GRID if is_moving or is_following else _GRID)
        )
        if not self._in_plane:
            marks.append(self._companions(cloud[self._plotted[0]], stopped_at, row))
        label = "Walkers" if self._walkers == len(y) else f"{len(y):,} of {self._walkers:,} walkers"
        going = ~has_stopped
        marks.append(Points(x[going], y[going], 3.4, "dot", role=0, opacity=0.5, label=label, legend=self._walkers > 1))
        marks += self._frozen(x, y, places, has_stopped)
        rule = self._problem.built_in
        if rule and rule.dimensions == len(path) and steps[-1] == at and (is_following or self._is_close(state, at)):
            marks += choices(rule, steps, path)
        marks += trail(path[0] if self._in_plane else steps, path[-1], self._in_plane, steps[-1] == at)
        click = choosing(x, y, self._highlighted)
        key, title = ("follow", f"Walker {self._highlighted + 1:,}") if is_following else ("walk", "The walk")
        return Plot(key, title, across, up, tuple(marks), equal_aspect=self._is_spatial, click=click)

    @property
    def _is_spatial(self) -> bool:
        return self._in_plane and set(self._plotted) <= {"x", "y", "z"}

    def _companions(self, places: Array, stopped_at: Array, row: int) -> Line:
        row = min(row, int(self._steps.searchsorted(stopped_at[:_COMPANIONS].max())))
        rows = np.append(np.arange(0, row, 1 << (row // _COMPANION_POINTS).bit_length()), row)
        times = np.minimum(self._steps[rows], stopped_at[:_COMPANIONS, None])
        x, y = apart(times, places[rows, :_COMPANIONS].T)
        return Line(x, y, 1.0, role=0, opacity=0.25, label="Other walkers", legend=False)


def _boundary_role(index: int) -> int:
    return _BOUNDARY_ROLES[index % len(_BOUNDARY_ROLES)]
