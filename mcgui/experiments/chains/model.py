"""Runs the chosen samplers side by side, at equal cost."""

from collections.abc import Iterator, Sequence

import numpy as np

from mcgui.base.columns import DrawSeries
from mcgui.base.streams import PILOT, Stream
from mcgui.experiments.chains.estimates import annealing_estimates, chain_estimates
from mcgui.experiments.chains.modes import Modes
from mcgui.experiments.chains.problem import Problem
from mcgui.experiments.chains.review.conditionals import are_exact
from mcgui.experiments.chains.run import Run
from mcgui.experiments.chains.samplers.table import SAMPLERS
from mcgui.experiments.chains.starts import scattered, with_typed_start
from mcgui.experiments.chains.state import Sampled
from mcgui.experiments.chains.views import Views
from mcgui.plots.marks import AnyCard, Plot
from mcgui.reference.posterior.exact import ExactValues, exact_values
from mcgui.statistics.estimate import RunningEstimate
from mcgui.study.model import Case, Model, Page
from mcgui.study.sequential import in_stages

_STAGE_WORK, _LONGEST_STAGE = 1 << 21, 50  # array elements and iterations; frames must keep coming
_STAGE_MOVES = 1000  # of all samplers; beside a costly one, a cheap one makes dozens in each iteration
_FIRST_STAGE = 4  # iterations, which bring the first frame
_REVIEW_GROWTH = 2  # so that all the earlier reviews cost no more than the last
_FIRST_REVIEW = 30  # iterations after warm-up, at least

Known = tuple[ExactValues, ...]
ChainsCase = Case[Sampled, Known]


def _equalise_costs(runs: Sequence[Run]) -> None:
    dearest = max(run.mover.cost for run in runs)
    for run in runs:
        run.moves_per_iteration = round(dearest / run.mover.cost)


class ChainsModel(Model[Sampled, Known]):
    unit = "iterations"
    least_for_precision = 0  # its intervals are withheld until there are enough

    def __init__(self, problem: Problem, precision: float | None, remarks: Sequence[str] = ()) -> None:
        self.problem, self.precision, target = problem, precision, problem.target
        self.reading, self.checkpoints, self._modes = target.reading, problem.checkpoints, Modes(problem.landscape)
        self._views = Views(problem)
        self.pages, remarks = self._views.pages, list(remarks)
        if target.start:
            values = scattered(self._modes, PILOT.generator(21), problem.chains, 1.0)
            with_typed_start(target, problem.space_for(problem.samplers[0]), self._modes, values)
        if target.conditionals and not are_exact(target, self._modes):
            remarks.append("The conditionals are slightly off, as if rounded, so a Metropolis test corrects each draw.")
        if problem.jumps_between_modes:
            remarks.append(
                f"The posterior has {len(self._modes)} modes, so each iteration also proposes a jump between them."
            )
        self.remark = " ".join(remarks)

    def _review_places(self) -> set[int]:
        problem, places = self.problem, set[int]()
        after = problem.iterations
        while not places or after >= _FIRST_REVIEW:
            places.add(int(self.checkpoints[self.checkpoints.searchsorted(problem.warmup + after)]))
            after //= _REVIEW_GROWTH
        return places

    def _halts(self, reviews: set[int], runs: Sequence[Run]) -> Iterator[int]:
        problem, done = self.problem, 0
        longest = int(np.clip(_STAGE_WORK // (problem.chains * problem.target.work), 1, _LONGEST_STAGE))
        first = min(longest, _FIRST_STAGE, problem.warmup + problem.iterations)
        for end in sorted({first, problem.costs_known_at, *reviews}):
            stage = int(np.clip(_STAGE_MOVES // sum(run.moves_per_iteration for run in runs), 1, longest))
            yield from range(done + stage, end - stage // 2, stage)
            yield (done := end)

    def _runs(self, stream: Stream, detail: bool, is_replay: bool = False) -> list[Run]:
        return [
            Run(self.problem, name, self._modes, stream.child(list(SAMPLERS).index(name)), detail, is_replay)
            for name in self.problem.samplers
        ]

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Sampled]:
        problem, reviews, runs = self.problem, self._review_places(), self._runs(stream, detail)
        for done in in_stages(runs, self._halts(reviews, runs)):
            if done == problem.costs_known_at:
                _equalise_costs(runs)
            for run in runs if done in reviews else ():
                run.review()
            yield Sampled(done, tuple(run.recorded() for run in runs))

    def draws(self, stream: Stream, at: int, detail: bool) -> list[DrawSeries]:
        runs, warmed = self._runs(stream, detail=False, is_replay=True), self.problem.costs_known_at
        for done in in_stages(runs, self._halts({warmed}, runs)):
            if done == warmed:
                break
        _equalise_costs(runs)
        names = self.problem.samplers
        return [run.replay(name * (len(runs) > 1), at) for run, name in zip(runs, names, strict=True)]

    def examine(self) -> Known:
        return () if self.problem.is_annealing else exact_values(self.problem.target, self.problem.landscape)

    def running_estimates(self, state: Sampled, reference: Known | None) -> list[RunningEstimate]:
        if self.problem.is_annealing:
            return annealing_estimates(self.problem, state.runs[0])
        return chain_estimates(self.problem, state.runs, reference)

    def plots(self, case: ChainsCase, at: int, page: Page) -> list[Plot]:
        return self._views.plots(case, at, page)

    def cards(self, case: ChainsCase, at: int, page: Page) -> Sequence[AnyCard]:
        return self._views.cards(case, at, page)

    def narration(self, case: ChainsCase, at: int) -> str:
        return self._views.narration(case, at)
