"""A walk that is followed step by step, with its pages and its table."""

import re
from collections.abc import Iterator
from dataclasses import replace

from mcgui.base.caching import cached_property
from mcgui.base.columns import DrawSeries, beside
from mcgui.base.errors import IdleSettingError
from mcgui.base.streams import Stream
from mcgui.experiments.walk.highlight import FOLLOW_PAGE, WALK_PAGE
from mcgui.experiments.walk.simulation import frames
from mcgui.experiments.walk.stepwise.boundaries import RADIUS, boundaries_in
from mcgui.experiments.walk.stepwise.estimates import STOPPED, WalkReference, reference_of, walk_estimates
from mcgui.experiments.walk.stepwise.limits import check_crowd
from mcgui.experiments.walk.stepwise.narration import narrate
from mcgui.experiments.walk.stepwise.picture import Picture
from mcgui.experiments.walk.stepwise.problem import Problem
from mcgui.experiments.walk.stepwise.run import Progress, Run
from mcgui.experiments.walk.stepwise.views import Charts
from mcgui.language.syntax.model_parser import model_name
from mcgui.plots.charts import gridded, led, tiled
from mcgui.plots.marks import Plot, Table
from mcgui.plots.summary_table import summary_table
from mcgui.reference.propagation import ExactWalk
from mcgui.settings.scope import Scope
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.summary.estimates import PROBABILITY
from mcgui.study.model import Case, Model, Page

_SPREAD_PAGE = Page(key="Spread", label="Spread")
_DISTRIBUTION_PAGE = Page(key="Distribution", label="Distribution")
_STOPPING_PAGE = Page(key="Stopping", label="Stopping times")

StepwiseCase = Case[Progress, WalkReference]


def _plotted(variables: tuple[str, ...], plot: str | None) -> tuple[str, ...]:
    if plot is None:
        return ("x", "y") if {"x", "y"} <= set(variables) else variables[:1]
    names = tuple(dict.fromkeys(map(model_name, re.findall(r"[^\s,;]+", plot))))
    if not (1 <= len(names) <= 2 and set(names) <= set(variables)):
        raise IdleSettingError(f"Name one or two of the walker's variables: {', '.join(variables)}.", "plot")
    return names


class StepwiseModel(Model[Progress, WalkReference]):
    unit = "steps"

    def __init__(self, problem: Problem, walkers: int, highlighted: int, plot: str | None, scope: Scope) -> None:
        self._problem, self._walkers, self._highlighted = problem, walkers, highlighted
        recurrence, settings = problem.recurrence, scope.settings.values()
        check_crowd(recurrence, walkers, scope.panels)
        self._plotted = _plotted(recurrence.variables, plot)
        self._stop, self._is_asked, self._parameters = settings.get("stop", ""), "show" in settings, scope.values
        self._is_one_of_many = scope.is_one_of_many
        self.checkpoints, self.reading = frames(problem.steps), recurrence.reading
        self.pages = (WALK_PAGE, _SPREAD_PAGE, _DISTRIBUTION_PAGE, *[_STOPPING_PAGE] * bool(self._stop), FOLLOW_PAGE)

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Progress]:
        return Run(self._problem, self._walkers, stream).progress(self._plotted, self._highlighted, detail)

    def draws(self, stream: Stream, at: int, detail: bool) -> list[DrawSeries]:
        columns, is_going = Run(self._problem, self._walkers, stream).walkers(at, detail)
        stopped = {STOPPED: (~is_going).astype(float)} if self._stop else {}
        return [DrawSeries("", len(is_going), [beside(columns, stopped)])]

    def examine(self) -> WalkReference:
        return reference_of(self._problem)

    def running_estimates(self, state: Progress, reference: WalkReference | None) -> list[RunningEstimate]:
        return walk_estimates(self._problem, state.sections, reference, self._is_asked)

    def cards(self, case: StepwiseCase, at: int, page: Page) -> list[Table]:
        rows = [
            replace(running, name=PROBABILITY, case=STOPPED) if running.name == STOPPED else running
            for running in case.running_estimates
        ]
        # With a stop, exact values come only at the last step, too late to be given rows of their own.
        table = summary_table(rows, at, self._is_one_of_many or bool(self._stop))
        first, *others = table.headings
        return [replace(table, headings=(f"{first} by step {case.state.section(at).step:,}", *others))]

    def narration(self, case: StepwiseCase, at: int) -> str:
        return narrate(self._problem, case.state, at, self._highlighted)

    @cached_property
    def _picture(self) -> Picture:
        has_radius = self._problem.built_in is not None and len(self._plotted) == 2
        boundaries = boundaries_in(self._stop, [*self._plotted, *[RADIUS] * has_radius], self._parameters)
        return Picture(self._problem, self._plotted, boundaries, self._walkers, self._highlighted)

    @cached_property
    def _charts(self) -> Charts:
        return Charts(self._problem, self._picture)

    def plots(self, case: StepwiseCase, at: int, page: Page) -> list[Plot]:
        state, charts, exact = case.state, self._charts, case.reference.exact if case.reference else None
        if page == FOLLOW_PAGE:
            return [self._picture.plot(state, at, is_following=True)]
        if page == _SPREAD_PAGE:
            return gridded([charts.fan(name, state, at, exact) for name in self._plotted])
        if page == _DISTRIBUTION_PAGE:
            indices = range(len(self._problem.recurrence.shown))
            return gridded([charts.histogram(index, state, at, exact) for index in indices])
        if page == _STOPPING_PAGE:
            shares = [charts.still_walking(state, at, exact, log) for log in (False, True)]
            return tiled([*shares, *(charts.stopping_times(state, at, log) for log in (False, True))], 2)
        return led([self._picture.plot(state, at), *self._beside_picture(state, at, exact)])

    def _beside_picture(self, state: Progress, at: int, exact: ExactWalk | None) -> list[Plot]:
        # A condition's two bars say no more than the table does.
        numbers = [index for index, each in enumerate(self._problem.recurrence.shown) if not each.is_condition]
        charts = self._charts
        if not self._stop:
            first = numbers[0] if numbers else 0
            return [charts.histogram(first, state, at, exact), charts.fan(self._plotted[-1], state, at, exact)]
        if numbers and self._is_asked:
            return [charts.histogram(numbers[0], state, at, exact), charts.still_walking(state, at, exact)]
        return [charts.still_walking(state, at, exact), charts.stopping_times(state, at)]
