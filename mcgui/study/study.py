"""A whole run, as the window, the command line and Python all see it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np

from mcgui.base.arrays import Counts
from mcgui.base.caching import cached_property
from mcgui.base.errors import SettingsError
from mcgui.base.numbers import capital
from mcgui.plots.charts import FIRST_SHOWN, from_first_draw
from mcgui.plots.legibility import legible
from mcgui.plots.marks import AnyCard, Plot, View
from mcgui.statistics.estimate import Estimate, RunningEstimate
from mcgui.study.cases import Cases
from mcgui.study.model import Page, frame_at

T = TypeVar("T")  # what a kind of study keeps of its run


@dataclass(frozen=True)
class Snapshot(Generic[T]):
    """A run so far. It is complete and bounded in size, so any snapshot may be dropped for a later one."""

    study: Study[T]
    content: T
    checkpoints: Counts  # of the whole run, which `precision` can cut short
    done: int
    examined: bool = True  # False only for the first snapshot, which comes before the exact values

    @cached_property
    def frames(self) -> int:
        """Returns how many of the checkpoints can be shown."""
        return int(np.searchsorted(self.checkpoints, self.done, side="right"))

    def reaches(self, at: int | None) -> bool:
        return self.examined and self.frames > frame_at(self.checkpoints, at)

    def estimates(self, frame: int = -1) -> list[Estimate]:
        return self.study.estimates(self, int(self.checkpoints[: self.frames][frame]))

    def cards_by_page(self) -> list[Sequence[AnyCard]]:
        """Returns the latest cards of every page."""
        with np.errstate(all="ignore"):
            return [self.study.cards(self, int(self.checkpoints[self.frames - 1]), page) for page in self.study.pages]

    def view(self, frame: int = -1, page: str = "", passing: bool = False) -> View:
        """Returns what a frame shows. One that is `passing` leaves out the diagnostics that more draws may settle."""
        at = int(self.checkpoints[: self.frames][frame])
        with np.errstate(all="ignore"):
            plots, cards, running_estimates = self.study.show(self, at, self.study.page(page))
            narration = self.study.narration(self, at)
        plots = [from_first_draw(plot) for plot in plots] if at < FIRST_SHOWN else plots
        withheld: dict[str, dict[str, None]] = {}
        for running in running_estimates:
            if (diagnostic := running.diagnostic(at)) and (diagnostic.reason.is_lasting or not passing):
                withheld.setdefault(diagnostic.sentence, {})[running.case] = None
        everyone = len({running.case for running in running_estimates})
        notes = [
            f"{capital(', '.join(cases))}: {sentence}" if len(cases) < everyone else sentence
            for sentence, cases in withheld.items()
        ] or [self.study.cases.models[0].remark]
        progress = self.study.progress(at, self.checkpoints[-1])
        return View(tuple(map(legible, plots)), tuple(cards), tuple(filter(None, notes)), progress, narration)


class Study(ABC, Generic[T]):
    """A way to run and show the cases."""

    def __init__(self, cases: Cases) -> None:
        self.cases = cases
        self.settings = cases.settings
        first = cases.models[0]
        self.checkpoints, self.unit, self.pages = first.checkpoints, first.unit, first.pages
        self.reading = cases.reading()

    def page(self, key: str) -> Page:
        """Returns the page with this key, or else the first."""
        return next((page for page in self.pages if page.key == key), self.pages[0])

    def page_named(self, typed: str) -> Page:
        """Returns the page whose key was typed, in any case. Refuses any other."""
        for page in self.pages:
            if page.key.lower() == typed.lower():
                return page
        raise SettingsError(f"Choose one of: {', '.join(page.key for page in self.pages)}.", "page")

    def progress(self, done: int, total: int) -> str:
        return f"{done:,} of {total:,} {self.unit}"

    def cards(self, snapshot: Snapshot[T], at: int, page: Page) -> Sequence[AnyCard]:
        return self.show(snapshot, at, page)[1]

    def narration(self, snapshot: Snapshot[T], at: int) -> str:
        return ""

    def stalls(self, snapshot: Snapshot[T], at: int) -> int:
        """Returns how many steps there are to show after `at`, before the timeline moves."""
        return 0

    def stepped(self, snapshot: Snapshot[T], stalled: int, hurried: bool) -> Snapshot[T]:
        """Returns the snapshot with `stalled` of those steps taken. One that is `hurried` has no narration."""
        return snapshot

    def run_to(self, at: int | None, progress: Callable[[int, int], None] | None = None) -> Snapshot[T]:
        """Returns the first snapshot that has its exact values and can show `at`. None is the end."""
        for snapshot in self.snapshots():
            goal = int(snapshot.checkpoints[frame_at(snapshot.checkpoints, at)])
            if progress:
                progress(min(snapshot.done, goal), goal)
            if snapshot.reaches(at):
                break
        return snapshot

    @abstractmethod
    def snapshots(self) -> Iterator[Snapshot[T]]: ...

    @abstractmethod
    def estimates(self, snapshot: Snapshot[T], at: int) -> list[Estimate]: ...

    @abstractmethod
    def show(
        self, snapshot: Snapshot[T], at: int, page: Page
    ) -> tuple[list[Plot], Sequence[AnyCard], list[RunningEstimate]]:
        """Returns the plots, the cards, and the running estimates whose diagnostics deserve a sentence."""


AnyStudy: TypeAlias = Study[Any]
AnySnapshot: TypeAlias = Snapshot[Any]
