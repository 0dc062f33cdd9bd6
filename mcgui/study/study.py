"""A whole run, as the window, the command line and Python all see it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mcgui.base.arrays import Counts
from mcgui.base.numbers import capital
from mcgui.plots.charts import from_first_draw
from mcgui.plots.marks import Card, Plot, View
from mcgui.statistics.estimate import Estimate, Track
from mcgui.study.cases import Cases
from mcgui.study.model import frame_at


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

    def reaches(self, at: int | None) -> bool:
        return self.examined and self.frames > frame_at(self.marks, at)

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
        return View(tuple(plots), tuple(cards), tuple(filter(None, notes)), self.study.progress(at, self.marks[-1]))


class Study(ABC):
    """A way to run and show the cases."""

    def __init__(self, cases: Cases) -> None:
        self.cases = cases
        self.settings = cases.settings
        first = cases.models[0]
        self.marks, self.unit, self.pages, self.reading = first.marks, first.unit, first.pages, first.reading

    def progress(self, done: int, total: int) -> str:
        return f"{done:,} of {total:,} {self.unit}"

    def run_to(self, at: int | None, progress: Callable[[int, int], None] | None = None) -> Snapshot:
        """The first snapshot that has its exact values and can show this place on the timeline. None is the end."""
        for snapshot in self.snapshots():
            goal = int(snapshot.marks[frame_at(snapshot.marks, at)])
            if progress:
                progress(min(snapshot.done, goal), goal)
            if snapshot.reaches(at):
                break
        return snapshot

    @abstractmethod
    def snapshots(self) -> Iterator[Snapshot]: ...

    @abstractmethod
    def estimates(self, snapshot: Snapshot, at: int) -> list[Estimate]: ...

    @abstractmethod
    def show(self, snapshot: Snapshot, at: int, page: str) -> tuple[list[Plot], list[Card], list[Track]]:
        """The plots, the cards, and the tracks whose doubts deserve a sentence."""
