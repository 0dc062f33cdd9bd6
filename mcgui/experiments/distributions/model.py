"""Several distributions and their means."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from mcgui.base.errors import SettingsError
from mcgui.base.streams import Stream
from mcgui.experiments.distributions.source import Drawn, Source
from mcgui.experiments.distributions.views import Views
from mcgui.language.syntax.notation import normalise, split_outside_brackets
from mcgui.language.writing import ProblemStatement
from mcgui.plots.cards import estimate_card
from mcgui.plots.marks import Card, Plot
from mcgui.settings.scope import Scope
from mcgui.statistics.checks import check_reference, check_variance
from mcgui.statistics.diagnostics import Advice
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.intervals import running_mean
from mcgui.study.model import Case, Model, Page, Together, in_step, timeline

_DRAWS_PAGE = Page(key="Draws", label="Draws")
_SAMPLE_MEANS_PAGE = Page(key="Sample means", label="Sample means")

_MOST = 6
_ADVICE = Advice(infinite_variance="Its median still exists.", undefined_mean="Its median still exists.")

DistributionsCase = Case[Together[Drawn], bool]


class DistributionsModel(Model[Together[Drawn], bool]):
    pages = (_DRAWS_PAGE, _SAMPLE_MEANS_PAGE)
    panel_rows = 3

    def __init__(self, scope: Scope, text: str, draws: int, sample_size: int, path_band: bool) -> None:
        labels = split_outside_brackets(normalise(text), ";,\n")
        if not 0 < len(labels) <= _MOST:
            raise SettingsError(f"Give from 1 to {_MOST} distributions, split by ;.", "distributions")
        laws, readings = zip(*(scope.distribution("distributions", label) for label in labels), strict=True)
        typed = split_outside_brackets(text, ";,\n")
        labels = typed if len(typed) == len(labels) else labels
        self.sources = [Source(label, law, sample_size) for label, law in zip(labels, laws, strict=True)]
        self.reading = ProblemStatement(
            "; ".join(each.text for each in readings), r",\quad ".join(each.latex for each in readings)
        )
        self.checkpoints, self.path_band = timeline(draws), path_band

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Together[Drawn]]:
        runs = [
            source.simulate(stream.child(index), self.checkpoints, detail) for index, source in enumerate(self.sources)
        ]
        return in_step(runs, int(self.checkpoints[-1]))

    def examine(self) -> bool:
        return all(source.theory for source in self.sources)

    def running_estimates(self, state: Together[Drawn], reference: bool | None) -> list[RunningEstimate]:
        running_estimates = []
        for role, (source, drawn) in enumerate(zip(self.sources, state.parts, strict=True)):
            exact, variance = source.theory
            running = check_variance(
                running_mean("mean", source.label, drawn.moments.n, drawn.moments.terms),
                drawn.moments.terms,
                variance,
                _ADVICE,
            )
            running_estimates.append(replace(check_reference(running, exact, _ADVICE), role=role))
        return running_estimates

    def cards(self, case: DistributionsCase, at: int, page: Page) -> list[Card]:
        remarks = [f", exact {running.exact.text()}" if running.exact else "" for running in case.running_estimates]
        return [
            estimate_card(running, at, f"Mean of {running.case}", remark)
            for running, remark in zip(case.running_estimates, remarks, strict=True)
        ]

    @cached_property
    def _views(self) -> Views:
        return Views(self.sources, self.checkpoints)

    def plots(self, case: DistributionsCase, at: int, page: Page) -> list[Plot]:
        if page == _SAMPLE_MEANS_PAGE:
            return self._views.sample_means(case.state.parts, at)
        return self._views.drawn(case.state.parts, case.running_estimates, at, self.path_band)
