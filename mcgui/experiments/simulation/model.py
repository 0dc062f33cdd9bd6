"""A typed model and the estimates of what it shows."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache

from mcgui.base.columns import DrawSeries
from mcgui.base.errors import IdleSettingError, SettingsError
from mcgui.base.numbers import percent
from mcgui.base.streams import Stream
from mcgui.experiments.simulation.compared import read_overlay
from mcgui.experiments.simulation.function_of_mean import FunctionOfMean, function_of_mean
from mcgui.experiments.simulation.narration import narrate
from mcgui.experiments.simulation.runs import Simulated, first_number, replay, simulate
from mcgui.experiments.simulation.tail import TailCondition
from mcgui.experiments.simulation.views import MOST_HISTOGRAMS, Views
from mcgui.language.tree import Number, apply
from mcgui.language.writing import pretty_formula
from mcgui.plots.marks import Plot, Table
from mcgui.plots.roles import TAIL, series_role
from mcgui.plots.summary_table import summary_table
from mcgui.probability.program.program import Program
from mcgui.reference.quantity import QuantityReference, program_references, quantity_reference
from mcgui.settings.scope import Scope
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.summary.estimates import MEAN, PROBABILITY, SD, summary_estimates
from mcgui.study.model import Case, Model, Page, timeline
from mcgui.study.transform import names_probability

_OVERVIEW_PAGE = Page(key="overview", label="Overview")
_HISTOGRAMS_PAGE = Page(key="histograms", label="All histograms")
_CUMULATIVE_PAGE = Page(key="cumulative", label="Cumulative and Q–Q")

References = tuple[QuantityReference, ...]
SimulationCase = Case[Simulated, References]


@dataclass(frozen=True)
class _Problem:
    """What the references depend on, so that other draws or a dragged tail do not repeat them."""

    key: tuple[object, ...]
    program: Program = field(compare=False)


@lru_cache(maxsize=8)
def cached_references(problem: _Problem) -> References:
    return program_references(problem.program)


def _read_program(scope: Scope) -> tuple[Program, FunctionOfMean | None]:
    """Returns the program. A `show` that cannot be about one run is tried as a function of a mean over all runs."""
    try:
        return scope.program("model", data="data", show="show"), None
    except SettingsError as error:
        if error.setting != "show" or not (function := function_of_mean(getattr(scope.settings, "show", None) or "")):
            raise
        with suppress(SettingsError):
            program = scope.program("model", data="data", show="show", shown_text=function.show)
            scope.tree("show", ["y", *program.numbers], function.transform.formula)
            kinds = {shown.label: shown.is_condition for shown in program.shown}
            # A transform applies to every estimate of one kind, and a y that was typed is not the result.
            is_alone = [*kinds.values()].count(kinds.get(function.mean, False)) == 1 and function.mean in kinds
            if is_alone and len(re.findall(r"(?<![A-Za-z_])[yY](?!\w)", function.transform.formula)) == 1:
                return program, function
        raise


class SimulationModel(Model[Simulated, References]):
    unit = "runs"

    def __init__(
        self, scope: Scope, key: tuple[object, ...], draws: int, compare: str | None, tail: str | None, path_band: bool
    ) -> None:
        program, function = _read_program(scope)
        self.program, self.constants = program, program.numbers
        self.transform = function.transform if function else None
        self._problem = _Problem(key, program)
        self.reading, self.checkpoints = program.reading, timeline(draws)
        self._is_one_of_many = scope.is_one_of_many
        self.precision = scope.optional_number("precision")
        self._labels, self._first_number = [shown.label for shown in program.shown], first_number(program)
        self._tail, overlay = None, None
        if tail:
            label = self._labels[number := self._number_for("tail")]
            self._tail = TailCondition.read(scope, tail, label, program.can_tie(number))
            self._labels.append(self._tail.label(label))
        if compare:
            overlay = read_overlay(scope, compare, self._labels[self._number_for("compare")])
        self._leading = self._labels.index(function.mean) if function else self._first_followed(scope)
        self._views = Views(program, self._tail, overlay, draws, path_band)
        numbers = sum(not shown.is_condition for shown in program.shown)
        has_more = numbers > MOST_HISTOGRAMS
        self.pages = (_OVERVIEW_PAGE, *[_HISTOGRAMS_PAGE] * has_more, *[_CUMULATIVE_PAGE] * bool(numbers))
        if program.chance < 1:
            share = percent(program.chance, 1 if program.chance < 1 / 2 else 2)  # the pilot had about 100 hits
            self.remark = f"Roughly {share} of attempts meet the conditions. Only those count as runs."

    def _first_followed(self, scope: Scope) -> int:
        """Returns the quantity whose estimates come first: the first shown, unless a transform is of a probability."""
        is_of_probability = names_probability(getattr(scope.settings, "transform", None)) and "P" not in scope.values
        conditions = [index for index, shown in enumerate(self.program.shown) if shown.is_condition]
        conditions += [len(self.program.shown)] * bool(self._tail)
        return conditions[0] if is_of_probability and conditions else 0

    def _number_for(self, setting: str) -> int:
        if self._first_number is None:
            raise IdleSettingError(
                "This belongs to a number, and only conditions are shown. Show a number too.", setting
            )
        return self._first_number

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Simulated]:
        return simulate(self.program, self._tail, self.checkpoints, stream, detail)

    def draws(self, stream: Stream, at: int, detail: bool) -> list[DrawSeries]:
        blocks = replay(self.program, self._tail, int(self.checkpoints[-1]), stream)
        return [DrawSeries("", at, (dict(zip(self._labels, block, strict=True)) for block in blocks))]

    def examine(self) -> References:
        references = cached_references(self._problem)
        return (*references, self._tail_reference(self._tail)) if self._tail else references

    def _tail_reference(self, tail: TailCondition) -> QuantityReference:
        """Returns the tail's exact probability in one variable. In more, quadrature could not keep up with a drag."""
        reduction = self.program.as_integral(self._number_for("tail"))
        if reduction is None or len(reduction.region.axes) > 1:
            return QuantityReference()
        beyond = apply(tail.comparison, reduction.tree, Number(tail.threshold))
        return quantity_reference(replace(reduction, tree=beyond), is_condition=True)

    def running_estimates(self, state: Simulated, reference: References | None) -> list[RunningEstimate]:
        found = []
        for index in sorted(range(len(self._labels)), key=lambda each: each != self._leading):
            summary, label = state.summaries[index], self._labels[index]
            role = TAIL if index == len(self.program.shown) else series_role(index)
            found += summary_estimates(summary, label, reference[index] if reference else None, role)
        return found

    def case_words(self, case: str) -> str:
        return pretty_formula(case)

    def _labelled(self, case: SimulationCase) -> list[RunningEstimate]:
        return [replace(running, case=self.case_words(running.case)) for running in case.running_estimates]

    def cards(self, case: SimulationCase, at: int, page: Page) -> list[Table]:
        listed = self._labelled(case)
        if listed[0].name == PROBABILITY and sum(running.name == MEAN for running in listed) > 1:
            # The numbers are the axes of an event's scatter, and their quantiles would crowd out the model.
            listed = [running for running in listed if running.name in (PROBABILITY, MEAN, SD)]
        return [summary_table(listed, at, self._is_one_of_many)]

    def narration(self, case: SimulationCase, at: int) -> str:
        return narrate(self.program.shown, case.state, at)

    def plots(self, case: SimulationCase, at: int, page: Page) -> list[Plot]:
        if page == _CUMULATIVE_PAGE:
            return self._views.cumulative(case.state, at)
        if page == _HISTOGRAMS_PAGE:
            return self._views.histograms(case.state, at)
        return self._views.overview(case.state, self._labelled(case), at)
