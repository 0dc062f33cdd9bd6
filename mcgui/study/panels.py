"""The ordinary way to show a run: one case, or several side by side."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from mcgui.plots.cards import cases_table, joint_table
from mcgui.plots.charts import tiled
from mcgui.plots.marks import AnyCard, Card, Plot, Table
from mcgui.statistics.estimate import Estimate, RunningEstimate
from mcgui.study.bayes_factors import bayes_factors, factor_cards
from mcgui.study.model import AnyCase, Page
from mcgui.study.study import Snapshot, Study
from mcgui.study.transform import TRANSFORMED

_MOST_ABREAST = 4  # more cases wrap into rows, and keep one plot each
_THREE_ABREAST = (5, 6, 9)  # numbers of cases that fill rows of three better


def _own_page(case: AnyCase, page: Page) -> Page:
    """Returns the page, or the first for an alternative that has no such page."""
    return page if page in case.model.pages else case.model.pages[0]


class Panels(Study[list[AnyCase]]):
    """One case, or a column of plots for each."""

    def snapshots(self) -> Iterator[Snapshot[list[AnyCase]]]:
        return (Snapshot(self, *each) for each in self.cases.run(0, detail=True))

    def estimates(self, snapshot: Snapshot[list[AnyCase]], at: int) -> list[Estimate]:
        return [*self.cases.estimates(snapshot.content, at), *bayes_factors(self.cases, snapshot.content, at).values()]

    def show(
        self, snapshot: Snapshot[list[AnyCase]], at: int, page: Page
    ) -> tuple[list[Plot], Sequence[AnyCard], list[RunningEstimate]]:
        cases = snapshot.content
        plots = [case.model.plots(case, at, _own_page(case, page)) for case in cases]
        transformed = self._transformed(cases, page)
        cards = self._cards(cases, transformed, at, page)
        running_estimates = [running for case in cases for running in case.running_estimates if not running.minor]
        for index, shown in enumerate(transformed):
            plots[index] = self.cases.transforms[index].plots(cases[index], shown, at, plots[index])
            running_estimates += shown
        if len(cases) == 1:
            return plots[0], cards, running_estimates
        rows = min(cases[0].model.panel_rows, *map(len, plots))
        if len(cases) > _MOST_ABREAST:
            rows, plots = (
                1,
                [sorted(column, key=lambda plot: plot.key not in ("running", TRANSFORMED)) for column in plots],
            )
        grid = [
            replace(
                column[row],
                key=f"{column[row].key} {index + 1}",
                title=f"{self.cases.heading(index)}: {column[row].title}",
                case=self.cases.heading(index),
            )
            for row in range(rows)
            for index, column in enumerate(plots)
        ]
        columns = 3 if len(cases) in _THREE_ABREAST else min(len(cases), _MOST_ABREAST)
        lead = cases[0].model.panel_lead if len(cases) <= _MOST_ABREAST else 1.0
        are_rivals = len(cases) == 2 or bool(self.cases.scopes[0].variant)  # so neither may look the larger
        grid = tiled(grid, columns, 1.0 if are_rivals else lead, top=lead)
        grid = [replace(plot, column=(index % columns, columns)) for index, plot in enumerate(grid)]
        return grid, cards, running_estimates

    def _transformed(self, cases: list[AnyCase], page: Page) -> list[list[RunningEstimate]]:
        """Returns each case's transformed estimates. They belong to the first page, as the leading ones do."""
        transforms = self.cases.transforms if page == self.pages[0] else ()
        return [transform.shown(case) for transform, case in zip(transforms, cases, strict=False)]

    def cards(self, snapshot: Snapshot[list[AnyCase]], at: int, page: Page) -> Sequence[AnyCard]:
        return self._cards(snapshot.content, self._transformed(snapshot.content, page), at, page)

    def _cards(
        self, cases: list[AnyCase], transformed: list[list[RunningEstimate]], at: int, page: Page
    ) -> Sequence[AnyCard]:
        """Returns a lone case's cards, or else a table for all the cases' tables and one for their other cards."""
        cards = [case.model.cards(case, at, _own_page(case, page)) for case in cases]
        for index, shown in enumerate(transformed):
            cards[index] = self.cases.transforms[index].cards(shown, at, cards[index])
        if len(cards) == 1:
            return cards[0]
        for index, factor in bayes_factors(self.cases, cases, at).items() if page == self.pages[0] else ():
            cards[index] = [*cards[index], *factor_cards(factor)]
        tables, plain = list[tuple[str, Table]](), list[tuple[str, list[Card]]]()
        for index, own in enumerate(cards):
            tables += [(self.cases.heading(index), each) for each in own if isinstance(each, Table)]
            if others := [each for each in own if isinstance(each, Card)]:
                plain.append((self.cases.heading(index), others))
        return ([joint_table(tables)] if tables else []) + ([cases_table(plain)] if plain else [])

    def stalls(self, snapshot: Snapshot[list[AnyCase]], at: int) -> int:
        first = snapshot.content[0]
        return first.model.stalls(first, at)

    def stepped(self, snapshot: Snapshot[list[AnyCase]], stalled: int, hurried: bool) -> Snapshot[list[AnyCase]]:
        return replace(snapshot, content=[case.stepped(stalled, hurried) for case in snapshot.content])

    def narration(self, snapshot: Snapshot[list[AnyCase]], at: int) -> str:
        """Returns the first case's, since there is one line for it."""
        first, *others = snapshot.content
        line = "" if first.hurried else first.model.narration(first, at)
        return f"With {self.cases.heading(0)}: {line}" if line and others else line
