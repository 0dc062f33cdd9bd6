"""The same experiment many times over, to count how often its intervals hold."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mcgui.base.arrays import Array, Mask
from mcgui.base.numbers import capital, percent
from mcgui.base.threads import ordered_map
from mcgui.plots.charts import apart, count_axis
from mcgui.plots.glossary import meaning
from mcgui.plots.marks import Axis, Card, Entry, Line, Mark, Plot, Points, Rule
from mcgui.plots.ranges import calm, padded, settled_range
from mcgui.plots.roles import HIGHLIGHT
from mcgui.reference.exact import Exact
from mcgui.statistics.estimate import Estimate, RunningEstimate
from mcgui.statistics.intervals import whole_path
from mcgui.study.cases import Cases
from mcgui.study.model import Page
from mcgui.study.study import Snapshot, Study
from mcgui.study.transform import TRANSFORMED

_REPEATS_PAGE = Page(key="Repeats", label="Repeats")

_FAN = 200  # paths drawn
_PATH_POINTS = 48
_PATH_FROM = 100  # the whole-path band is judged from this draw on
_MOST_SHOWN = 3  # series that get a row of plots
_STACK = 400  # intervals side by side, before the plot starts afresh
_MOST_FRAMES = 500  # on the timeline; beyond it, a step covers several repeats
_LONGEST_PARALLEL = 10**6  # draws; longer runs take turns
_MOST_CARDS = 8  # more would crowd out the plots
_MOST_WITH_PATH_CARDS = 2  # series; only so few leave room for a second card each
_FIRST_FEW = 20  # intervals that set the axis, so that it holds still afterwards
_LONG_WAIT = 3  # times the usual start of the axis: about half a decade
_LEAST_LOG_RATIO = 30  # of the ends of an axis; a shorter one reads better if it is linear
_ROOM_IN_WIDTHS, _ROOM_IN_ERRORS = 1.4, 6  # each side of the target: typical widths, or errors if none is stated


@dataclass(frozen=True)
class _Series:
    """One estimate through every repeat. Rows are filled in order and never changed."""

    first: RunningEstimate
    heading: str
    label: str
    outcomes: Array  # value, low, high, and the narrowest that the whole-path band ever was: its top low and least high
    path_at: Array
    paths: Array

    def target(self, count: int) -> Exact:
        """Returns the exact value or, without one, the mean of the repeats."""
        values = self.outcomes[:count, 0]
        mean = float(values[np.isfinite(values)].mean()) if np.isfinite(values).any() else math.nan
        return self.first.exact or Exact(mean, source="mean of the repeats")

    def outcomes_of(self, count: int, path: bool = False) -> tuple[Mask, Mask]:
        """Returns which repeats stated an interval, and which of those held."""
        low, high = self.outcomes[:count, 3:5].T if path else self.outcomes[:count, 1:3].T
        target = self.target(count)
        stated = np.isfinite(low)
        return stated, stated & (low <= target.value + target.error) & (target.value - target.error <= high)


def _outcome(running: RunningEstimate, at: int) -> list[float]:
    estimate = running.estimate(at)
    ends = [math.nan if end is None else end for end in (estimate.value, estimate.low, estimate.high)]
    judged = running.stated_with_se & (running.at >= _PATH_FROM) & (running.at <= at)
    with np.errstate(all="ignore"):
        path = whole_path(running) if judged.any() and estimate.low is not None else None
    return ends + ([path[0][judged].max(), path[1][judged].min()] if path else [math.nan] * 2)


@dataclass(frozen=True)
class _Repeats:
    first_estimates: list[Estimate]
    series: list[_Series]


class Repeat(Study[_Repeats]):
    def __init__(self, cases: Cases, repeats: int) -> None:
        super().__init__(cases)
        self.inner_checkpoints, self.inner_unit = self.checkpoints, self.unit
        self.checkpoints = np.unique(np.linspace(1, repeats, min(repeats, _MOST_FRAMES)).round().astype(np.int64))
        self.unit, self.pages = "repeats", (_REPEATS_PAGE,)

    def _once(self, repeat: int) -> tuple[list[Estimate], list[tuple[int, RunningEstimate]], int]:
        cases, checkpoints, *_ = deque(self.cases.run(repeat, detail=False), maxlen=1)[0]
        at = int(checkpoints[-1])
        estimates = [] if repeat else self.cases.estimates(cases, at)
        followed = [(index, running) for index, case in enumerate(cases) for running in case.leading]
        return estimates, followed + self.cases.transformed(cases), at

    def snapshots(self) -> Iterator[Snapshot[_Repeats]]:
        total = int(self.checkpoints[-1])
        estimates, running_estimates, at = self._once(0)
        series = []
        for index, running in running_estimates:
            rows = np.unique(np.linspace(0, len(running.at) - 1, _PATH_POINTS).round().astype(int))[: len(running.at)]
            heading = capital(self.cases.heading(index, running.case) or running.name)
            label = self.cases.label(index, running.case)
            if self.cases.transforms and running.name.startswith(TRANSFORMED):
                heading += f", by {self.cases.transforms[index].label}"
                label = ", ".join(filter(None, (label, TRANSFORMED)))
            paths = np.full((min(total, _FAN), len(rows)), np.nan)
            series.append(_Series(running, heading, label, np.empty((total, 5)), running.at[rows].astype(float), paths))
        # Long runs use the threads themselves, which keeps stopping quick.
        later = ordered_map(self._once, range(1, total), parallel=self.inner_checkpoints[-1] <= _LONGEST_PARALLEL)
        for repeat in range(total):
            if repeat:
                _, running_estimates, at = next(later)
            for each, (_, running) in zip(series, running_estimates, strict=True):
                each.outcomes[repeat] = _outcome(running, at)
                if repeat < _FAN and len(running.at):
                    each.paths[repeat] = np.interp(each.path_at, running.at, running.value, right=np.nan)
            yield Snapshot(self, _Repeats(estimates, series), self.checkpoints, repeat + 1)

    def estimates(self, snapshot: Snapshot[_Repeats], at: int) -> list[Estimate]:
        """Returns the estimates of the first run, then the share of intervals that held."""
        estimates = list(snapshot.content.first_estimates)
        for each in snapshot.content.series:
            for name, path in (("coverage", False), ("whole-path coverage", True)):
                stated, held = (int(rows.sum()) for rows in each.outcomes_of(at, path))
                if stated or not path:
                    notes = [f"The interval held in {held:,} of {stated:,}."] if stated else []
                    if stated < at:
                        notes.append(f"It was withheld in {at - stated:,} of {at:,}.")
                    if not each.first.exact:
                        notes.append("With no exact value, it is judged against the mean of the repeats.")
                    estimates.append(
                        Estimate(
                            name, each.label, held / stated if stated else None, n=stated or None, notes=tuple(notes)
                        )
                    )
        return estimates

    def show(
        self, snapshot: Snapshot[_Repeats], at: int, page: Page
    ) -> tuple[list[Plot], list[Card], list[RunningEstimate]]:
        series = snapshot.content.series
        if self.cases.transforms:  # they are the second half, and are what was asked for
            series = series[len(series) // 2 :] + series[: len(series) // 2]
        shown = series[:: math.ceil(len(series) / _MOST_SHOWN)]
        plots = []
        for index, each in enumerate(shown):
            top, height = index / len(shown), 1 / len(shown)
            plots.append(replace(self._fan(each, at, index), cell=(0, top, 0.42, height)))
            plots.append(replace(self._stack(each, at, index), cell=(0.42, top, 0.58, height)))
        cards = [_card(each, at, path=False) for each in series[:_MOST_CARDS]]
        if len(series) <= _MOST_WITH_PATH_CARDS:
            cards += [_card(each, at, path=True) for each in series if each.first.units is not None]
        ends = [each.first.ended() for each in series]
        return plots, cards, ends

    def _fan(self, series: _Series, count: int, index: int) -> Plot:
        running, paths = series.first, series.paths[:count]
        x, y = apart(series.path_at, paths)
        marks: list[Mark] = [Line(x, y, 1.0, role=running.role, opacity=0.22, label="Paths", legend=False)]
        marks.append(Line(series.path_at, paths[-1], role=HIGHLIGHT, label="Latest run"))
        low, high = settled_range([running], int(self.inner_checkpoints[-1]))
        if running.exact:
            marks.append(Rule(running.exact.value, label="Exact"))
            reach = max(high - running.exact.value, running.exact.value - low)
            low, high = running.exact.value - reach, running.exact.value + reach
        axis = self._path_axis(series.path_at[np.isfinite(paths).any(axis=0)])
        return Plot(
            f"fan {index + 1}", f"{series.heading}: every path", axis, Axis(running.name, (low, high)), tuple(marks)
        )

    def _path_axis(self, known: Array) -> Axis:
        """Returns an axis for paths that have values at `known`. It leaves out a long wait, such as warm-up."""
        total = int(self.inner_checkpoints[-1])
        axis = count_axis(self.inner_unit, total)
        if not len(known) or not _LONG_WAIT * axis.range[0] < known[0] < total:
            return axis
        if total > _LEAST_LOG_RATIO * known[0]:
            return replace(axis, range=(float(known[0]), axis.range[1]))
        return Axis(axis.label, (float(known[0]), float(total)), whole=True)

    def _stack(self, series: _Series, count: int, index: int) -> Plot:
        first = (count - 1) // _STACK * _STACK
        value, low, high = series.outcomes[first:count, :3].T
        stated, held = (rows[first:] for rows in series.outcomes_of(count))
        x, role, target = np.arange(first + 1.0, count + 1), series.first.role, series.target(count)

        def sticks(rows: Mask) -> tuple[Array, Array]:
            return apart(x[rows, None], np.column_stack([low[rows], high[rows]]))

        missed = stated & ~held
        marks: list[Mark] = [
            Line(*sticks(held), 1.0, role=role, opacity=0.7, label="Held"),
            Line(*sticks(missed), 2.0, role="bad", label="Missed intervals", legend=False),
            Points(x[missed], value[missed], 7.0, "cross", role="bad", label="Missed"),
            Rule(target.value, label="Exact" if series.first.exact else capital(target.source)),
        ]
        if not stated.all():
            marks.append(Points(x[~stated], value[~stated], 4.0, "ring", role="muted", label="Withheld"))
        reach = np.abs(np.where(stated, high - low, value - target.value))
        early = reach[:_FIRST_FEW]
        early = early[np.isfinite(early)]
        typical = float(np.median(early)) if len(early) else 0.0
        centre = series.target(min(count, _FIRST_FEW)).value
        room = _ROOM_IN_WIDTHS if stated[:_FIRST_FEW].any() else _ROOM_IN_ERRORS
        span = calm(padded(centre + typical * np.array([-1, 1]) * room))
        axis = Axis("repeat", (first, min(first + _STACK, int(self.checkpoints[-1])) + 1))
        return Plot(
            f"intervals {index + 1}", "The 95% interval of each", axis, Axis(series.first.name, span), tuple(marks)
        )


def _card(series: _Series, count: int, path: bool) -> Card:
    stated, held = (int(rows.sum()) for rows in series.outcomes_of(count, path))
    remarks = [percent(held / stated)] if stated else []
    remarks += [f"{count - stated:,} withheld"] * (stated < count) + [f"from draw {_PATH_FROM} on"] * path
    text = f"held in {held:,} of {stated:,}" if stated else "none stated"
    title = series.heading + ", whole path" * path
    return Card(title, (Entry("", text),), ", ".join(remarks), series.first.role, explanation=meaning("coverage"))
