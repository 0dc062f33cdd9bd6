"""The pages of Markov chains."""

from collections.abc import Sequence

from mcgui.experiments.chains.problem import Problem
from mcgui.plots.cards import result_cards
from mcgui.plots.charts import running_plot
from mcgui.plots.marks import AnyCard, Axis, Plot
from mcgui.study.model import AnyCase, Page


class Views:
    pages: tuple[Page, ...] = (Page("sampling", "Sampling"),)

    def __init__(self, problem: Problem) -> None:
        self._axis = Axis("iteration", (0, int(problem.checkpoints[-1])))

    def plots(self, case: AnyCase, at: int, page: Page) -> list[Plot]:
        return [running_plot(case.leading[:1], at, self._axis, case.leading[0].name, "Running estimate")]

    def cards(self, case: AnyCase, at: int, page: Page) -> Sequence[AnyCard]:
        return result_cards(case.leading[:1], at)

    def narration(self, case: AnyCase, at: int) -> str:
        return ""
