"""A typed model and the estimates of what it shows."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

from mcgui.base.columns import DrawSeries
from mcgui.base.errors import IdleSettingError
from mcgui.base.numbers import percent
from mcgui.base.streams import Stream
from mcgui.experiments.simulation.narration import narrate
from mcgui.experiments.simulation.runs import Simulated, first_number, replay, simulate
from mcgui.experiments.simulation.tail import TailCondition
from mcgui.experiments.simulation.views import MOST_HISTOGRAMS, Views
from mcgui.language.tree import Number, apply
from mcgui.plots.distribution import Overlay
from mcgui.plots.marks import Plot, Table
from mcgui.plots.roles import TAIL, series_role
from mcgui.plots.summary_table import summary_table
from mcgui.probability.program.program import Program
from mcgui.reference.quantity import QuantityReference, program_references, quantity_reference
from mcgui.settings.scope import Scope
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.summary.estimates import summary_estimates
from mcgui.study.model import Case, Model, Page, timeline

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


class SimulationModel(Model[Simulated, References]):
    unit = "runs"

    def __init__(
        self, scope: Scope, key: tuple[object, ...], draws: int, compare: str | None, tail: str | None, path_band: bool
    ) -> None:
        self.program = program = scope.program("model", data="data", show="show")
        self._problem = _Problem(key, program)
        self.reading, self.checkpoints = program.reading, timeline(draws)
        self._is_one_of_many = scope.is_one_of_many
        self.precision = scope.optional_number("precision")
        self._labels, self._first_number = [shown.label for shown in program.shown], first_number(program)
        self._tail, overlay = None, None
        if tail:
            label = self._labels[self._number_for("tail")]
            self._tail = TailCondition.read(scope, tail, label)
            self._labels.append(self._tail.label(label))
        if compare:
            self._number_for("compare")
            overlay = Overlay.of(scope.distribution("compare")[0], compare, "compare")
        self._views = Views(program, self._tail, overlay, draws, path_band)
        numbers = sum(not shown.is_condition for shown in program.shown)
        has_more = numbers > MOST_HISTOGRAMS
        self.pages = (_OVERVIEW_PAGE, *[_HISTOGRAMS_PAGE] * has_more, *[_CUMULATIVE_PAGE] * bool(numbers))
        if program.chance < 1:
            share = percent(program.chance, 1 if program.chance < 1 / 2 else 2)  # the pilot had about 100 hits
            self.remark = f"Roughly {share} of attempts meet the conditions. Only those count as runs."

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
        for index, (summary, label) in enumerate(zip(state.summaries, self._labels, strict=True)):
            role = TAIL if index == len(self.program.shown) else series_role(index)
            found += summary_estimates(summary, label, reference[index] if reference else None, role)
        return found

    def cards(self, case: SimulationCase, at: int, page: Page) -> list[Table]:
        return [summary_table(case.running_estimates, at, self._is_one_of_many)]

    def narration(self, case: SimulationCase, at: int) -> str:
        return narrate(self.program.shown, case.state, at)

    def plots(self, case: SimulationCase, at: int, page: Page) -> list[Plot]:
        if page == _CUMULATIVE_PAGE:
            return self._views.cumulative(case.state, at)
        if page == _HISTOGRAMS_PAGE:
            return self._views.histograms(case.state, at)
        return self._views.overview(case.state, case.running_estimates, at)
