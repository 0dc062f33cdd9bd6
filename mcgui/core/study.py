"""A whole run, as the window, the command line and Python all see it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from mcgui.core.charts import capital, from_first_draw, joint_card, tiled
from mcgui.core.estimate import Counts, Estimate, Track
from mcgui.core.model import Case, Model
from mcgui.core.numbers import short
from mcgui.core.plots import Card, Plot, View
from mcgui.core.scope import Scope
from mcgui.core.settings import Settings
from mcgui.core.streams import Stream
from mcgui.core.work import ordered_map
from mcgui.formula.parameters import Parameter
from mcgui.formula.writing import pretty

_LEAST_FOR_PRECISION = 1000


@dataclass(frozen=True)
class Snapshot:
    """A run so far. It is complete and bounded in size, so any snapshot may be dropped for a later one."""

    study: Study
    content: Any
    marks: Counts  # of the whole run, which `precision` can cut short
    done: int
    examined: bool = True  # False only for the first snapshot, which comes before the exact values

    @cached_property
    def frames(self) -> int:
        """How many of the marks can be shown."""
        return int(np.searchsorted(self.marks, self.done, side="right"))

    @property
    def finished(self) -> bool:
        return self.examined and self.frames == len(self.marks)

    def estimates(self, frame: int = -1) -> list[Estimate]:
        return self.study.estimates(self, int(self.marks[: self.frames][frame]))

    def view(self, frame: int = -1, page: str = "", passing: bool = False) -> View:
        """A `passing` frame, one of many while playing, leaves out the doubts that more draws may settle."""
        at = int(self.marks[: self.frames][frame])
        page = page if page in self.study.pages else self.study.pages[0]
        with np.errstate(all="ignore"):
            plots, cards, tracks = self.study.show(self, at, page)
        plots = [from_first_draw(plot) for plot in plots] if at < 10 else plots
        doubted: dict[str, dict[str, None]] = {}
        for track in tracks:
            if (doubt := track.doubt(at)) and (doubt.lasting or not passing):
                doubted.setdefault(doubt.sentence, {})[track.case] = None
        everyone = len({track.case for track in tracks})
        notes = [
            f"{capital(', '.join(cases))}: {sentence}" if len(cases) < everyone else sentence
            for sentence, cases in doubted.items()
        ] or [self.study.cases.models[0].remark]
        return View(
            tuple(plots), tuple(cards), tuple(filter(None, notes)), f"{at:,} of {self.marks[-1]:,} {self.study.unit}"
        )


@dataclass(frozen=True)
class Cases:
    """A model for each set of parameter values."""

    settings: Settings
    parameters: Sequence[Parameter]
    scopes: Sequence[Scope]
    models: Sequence[Model[Any, Any]]

    def _varied(self, index: int, with_sweep: bool) -> list[tuple[str, float]]:
        names = [p.name for p in self.parameters if len(p.values) > 1 and (with_sweep or not p.sweep)]
        return [(name, self.scopes[index].values[name]) for name in names]

    def label(self, index: int, case: str = "") -> str:
        """What sets an estimate apart, such as `x = 2, prior`."""
        return ", ".join([f"{name} = {value:.12g}" for name, value in self._varied(index, True)] + [case] * bool(case))

    def heading(self, index: int, case: str = "", with_sweep: bool = True) -> str:
        """The label, for show."""
        values = [f"{pretty(name)} = {short(value, 7)}" for name, value in self._varied(index, with_sweep)]
        return ", ".join(values + [case] * bool(case))

    def run(self, repeat: int, detail: bool) -> Iterator[tuple[list[Case[Any, Any]], Counts, int, bool]]:
        """All cases in step, with the marks and how far they are. Each has the same seed, so only its values show."""
        stream = Stream(self.settings.seed, (repeat,))
        runs = [model.simulate(stream, detail) for model in self.models]
        states = [next(run) for run in runs]
        marks, checked = self.models[0].marks, 0
        if detail:
            early = [Case(model, state, None, stream) for model, state in zip(self.models, states, strict=True)]
            yield early, marks, min(*(state.done for state in states), marks[-1]), False
        while True:
            cases = [
                Case(model, state, model.reference, stream) for model, state in zip(self.models, states, strict=True)
            ]
            done = min(state.done for state in states)
            if self.models[0].precision and (passed := int(np.searchsorted(marks, done, side="right"))) > checked:
                marks, checked = _cut_at_precision(cases, marks, passed), passed
            yield cases, marks, done, True
            if done >= marks[-1]:
                return
            behind = [index for index, state in enumerate(states) if state.done == done]
            # Short runs are single blocks, so it is the cases that share the threads.
            advanced = ordered_map(lambda index: next(runs[index]), behind, parallel=len(behind) > 8)
            for index, state in zip(behind, advanced, strict=True):
                states[index] = state

    def labelled(self, index: int, case: Case[Any, Any], tracks: Sequence[Track], at: int) -> list[Estimate]:
        estimates = []
        for track in tracks:
            if track.minor and not track.rows(at):
                continue
            estimate = replace(track.estimate(at), case=self.label(index, track.case))
            wanted = case.model.precision if at == case.model.marks[-1] and track.name == tracks[0].name else None
            if wanted and not _is_narrow(estimate, wanted):
                note = f"The draws ran out before the interval narrowed to ±{short(wanted)}. Allow more."
                estimate = replace(estimate, notes=(*estimate.notes, note))
            estimates.append(estimate)
        return estimates

    def estimates(self, cases: Sequence[Case[Any, Any]], at: int) -> list[Estimate]:
        return [each for index, case in enumerate(cases) for each in self.labelled(index, case, case.tracks, at)]


class Study(ABC):
    """A way to run and show the cases."""

    def __init__(self, cases: Cases) -> None:
        self.cases = cases
        self.settings = cases.settings
        first = cases.models[0]
        self.marks, self.unit, self.pages, self.reading = first.marks, first.unit, first.pages, first.reading

    @abstractmethod
    def snapshots(self) -> Iterator[Snapshot]: ...

    @abstractmethod
    def estimates(self, snapshot: Snapshot, at: int) -> list[Estimate]: ...

    @abstractmethod
    def show(self, snapshot: Snapshot, at: int, page: str) -> tuple[list[Plot], list[Card], list[Track]]:
        """The plots, the cards, and the tracks whose doubts deserve a sentence."""


def _is_narrow(estimate: Estimate, precision: float) -> bool:
    return estimate.low is not None and estimate.high is not None and estimate.high - estimate.low <= 2 * precision


def _cut_at_precision(cases: list[Case[Any, Any]], marks: Counts, passed: int) -> Counts:
    """Stopping when an interval is narrow favours runs that understate their spread, so it must be so with room."""
    reached = marks[:passed] >= _LEAST_FOR_PRECISION
    for case in cases:
        wanted = case.model.precision or 0.0
        for track in case.leading:
            with np.errstate(all="ignore"):
                half = np.maximum(track.high - track.value, track.value - track.low)
                narrow = np.append(False, track.stated & (half * (1 + 3 / np.sqrt(track.n)) <= wanted))
            reached &= narrow[np.searchsorted(track.at, marks[:passed], side="right")]
    return marks[: np.argmax(reached) + 1] if reached.any() else marks


class Panels(Study):
    """One case, or a column of plots for each."""

    def snapshots(self) -> Iterator[Snapshot]:
        return (Snapshot(self, *each) for each in self.cases.run(0, detail=True))

    def estimates(self, snapshot: Snapshot, at: int) -> list[Estimate]:
        return self.cases.estimates(snapshot.content, at)

    def show(self, snapshot: Snapshot, at: int, page: str) -> tuple[list[Plot], list[Card], list[Track]]:
        cases: list[Case[Any, Any]] = snapshot.content
        plots = [case.model.plots(case, at, page) for case in cases]
        cards = [case.model.cards(case, at, page) for case in cases]
        tracks = [track for case in cases for track in case.tracks if not track.minor]
        if len(cases) == 1:
            return plots[0], cards[0], tracks
        rows = min(cases[0].model.panel_rows, *map(len, plots))
        if len(cases) > 4:
            rows, plots = 1, [sorted(column, key=lambda plot: plot.key != "running") for column in plots]
        grid = [
            replace(
                column[row],
                key=f"{column[row].key} {index + 1}",
                title=f"{self.cases.heading(index)}: {column[row].title}",
            )
            for row in range(rows)
            for index, column in enumerate(plots)
        ]
        joined = [
            joint_card(self.cases.heading(index), each[: 4 if len(cases) <= 6 else 1])
            for index, each in enumerate(cards)
        ]
        columns = len(cases) if len(cases) <= 4 else 3 if len(cases) in (5, 6, 9) else 4
        grid = tiled(grid, columns)
        if columns > 2:
            grid = [replace(plot, column=(index % columns, columns)) for index, plot in enumerate(grid)]
        return grid, joined, tracks
