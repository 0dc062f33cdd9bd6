"""The cases of a run, advanced in step until the draws or the precision end it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mcgui.base.arrays import Counts
from mcgui.base.numbers import short
from mcgui.base.streams import Stream
from mcgui.base.threads import ordered_map
from mcgui.language.model_writing import compared
from mcgui.language.reading.parameters import Parameter
from mcgui.language.writing import ProblemStatement, pretty
from mcgui.settings.scope import Scope
from mcgui.statistics.estimate import Estimate, RunningEstimate
from mcgui.study.model import AnyCase, AnyModel, Case, Outcome
from mcgui.study.settings import ExperimentSettings
from mcgui.study.transform import Transform

# Stopping when an interval is narrow favours runs that understate their spread, so it is widened by this over √n.
_PRECISION_MARGIN = 3
# Short runs are single blocks, so with more cases than this it is the cases that share the threads.
_PARALLEL_CASES = 8
# Each pass of a sweep goes this many times further than the last, so that all earlier passes add a seventh.
_PASS_GROWTH = 8
_PASS_GROWTH_TO_PRECISION = 2  # the last pass overshoots the goal by up to its growth
_LONGEST_HEADING = 32  # characters of an alternative; the typeset problem has all of it


@dataclass(frozen=True)
class Cases:
    """A model for each choice among the alternatives and each set of parameter values."""

    settings: ExperimentSettings
    parameters: Sequence[Parameter]
    scopes: Sequence[Scope]
    models: Sequence[AnyModel]
    transforms: Sequence[Transform] = ()  # one for each model, or none

    def reading(self) -> ProblemStatement:
        """Returns the problem, or a line for each of the problems that alternatives make."""
        firsts = [index for index, scope in enumerate(self.scopes) if scope.values == self.scopes[0].values]
        readings = list(dict.fromkeys(self.models[index].reading for index in firsts))
        return readings[0] if len(readings) == 1 else compared(readings)

    def _varied(self, index: int, with_sweep: bool) -> list[tuple[str, float]]:
        names = [p.name for p in self.parameters if len(p.values) > 1 and (with_sweep or not p.sweep)]
        return [(name, self.scopes[index].values[name]) for name in names]

    def label(self, index: int, case: str = "") -> str:
        """Returns what sets an estimate apart, such as `x = 2, prior`."""
        chosen = [f"{each.setting} = {' '.join(each.text.split())}" for each in self.scopes[index].variant]
        values = [f"{name} = {value:.12g}" for name, value in self._varied(index, True)]
        return ", ".join(chosen + values + [case] * bool(case))

    def heading(self, index: int, case: str = "", with_sweep: bool = True) -> str:
        """Returns the label as it is shown on a plot or a card."""
        chosen = [each.brief(_LONGEST_HEADING) for each in self.scopes[index].variant]
        values = [f"{pretty(name)} = {short(value, 7)}" for name, value in self._varied(index, with_sweep)]
        return ", ".join(chosen + values + [self.models[index].case_words(case)] * bool(case))

    def run(self, repeat: int, detail: bool) -> Iterator[tuple[list[AnyCase], Counts, int, bool]]:
        """Yields all cases in step, with the checkpoints and their progress. All have the same seed."""
        stream = Stream(self.settings.seed, (repeat,))
        runs = [model.simulate(stream, detail) for model in self.models]
        states = [next(run) for run in runs]
        checkpoints, checked = self.models[0].checkpoints, 0
        if detail:
            early = [Case(model, state, None, stream) for model, state in zip(self.models, states, strict=True)]
            yield early, checkpoints, max(1, min(*(state.done for state in states), checkpoints[-1])), False
        while True:
            cases = [
                Case(model, state, model.reference, stream) for model, state in zip(self.models, states, strict=True)
            ]
            done = min(state.done for state in states)
            if self.models[0].precision and (passed := int(np.searchsorted(checkpoints, done, side="right"))) > checked:
                outcomes = [case.outcome for case in cases]
                checkpoints, checked = _cut_at_precision(outcomes, checkpoints, done, self.models[0]), passed
            if done:
                yield cases, checkpoints, done, True
            if done >= checkpoints[-1]:
                return
            behind = [index for index, state in enumerate(states) if state.done == done]
            advanced = ordered_map(lambda index: next(runs[index]), behind, parallel=len(behind) > _PARALLEL_CASES)
            for index, state in zip(behind, advanced, strict=True):
                states[index] = state

    def run_in_passes(self) -> Iterator[tuple[list[Outcome], Counts, int]]:
        """Yields every case's outcome, with the checkpoints and their progress, holding only a few runs at a time.

        A paused run keeps its working arrays, so each pass starts every case again, and takes it further.
        """
        first = self.models[0]
        checkpoints, growth = first.checkpoints, _PASS_GROWTH_TO_PRECISION if first.precision else _PASS_GROWTH
        shown: list[Outcome] = []
        done = 0
        while done < checkpoints[-1]:
            horizon = int(checkpoints[-1])
            while horizon // growth > done:
                horizon //= growth
            outcomes = []
            tasks = [(index, horizon) for index in range(len(self.scopes))]
            for outcome in ordered_map(self._outcome, tasks, parallel=len(tasks) > _PARALLEL_CASES):
                outcomes.append(outcome)
                if shown:
                    yield shown, checkpoints, done  # lets the caller pause
            shown, done = outcomes, min(outcome.done for outcome in outcomes)
            checkpoints = _cut_at_precision(outcomes, checkpoints, done, first) if first.precision else checkpoints
            yield shown, checkpoints, done

    def _outcome(self, task: tuple[int, int]) -> Outcome:
        index, horizon = task
        model, stream = self.models[index], Stream(self.settings.seed, (0,))
        state = next(state for state in model.simulate(stream, detail=False) if state.done >= horizon)
        return Case(model, state, model.reference, stream).outcome

    def labelled(self, index: int, outcome: Outcome, at: int) -> list[Estimate]:
        estimates = []
        for running in outcome.running_estimates:
            if running.minor and not running.rows(at):
                continue
            estimate = replace(running.estimate(at), case=self.label(index, running.case))
            is_last = at == self.models[0].checkpoints[-1] and running.name == outcome.running_estimates[0].name
            if is_last and outcome.precision and not _is_narrow(estimate, outcome.precision):
                note = f"The {self.models[0].unit} ran out before the interval narrowed to ±{short(outcome.precision)}."
                note += " Allow more."
                estimate = replace(estimate, notes=(*estimate.notes, note))
            estimates.append(estimate)
        return estimates

    def estimates(self, cases: Sequence[AnyCase], at: int) -> list[Estimate]:
        """Returns every case's estimates, and then the transformed ones."""
        own = [each for index, case in enumerate(cases) for each in self.labelled(index, case.outcome, at)]
        return own + [
            replace(running.estimate(at), case=self.label(index, running.case))
            for index, running in self.transformed(cases)
        ]

    def transformed(self, cases: Sequence[AnyCase]) -> list[tuple[int, RunningEstimate]]:
        """Returns the transformed estimates, each with the index of its case."""
        return [
            (index, running)
            for index, transform in enumerate(self.transforms)
            for running in transform.beside(cases[index].leading)
        ]


def _is_narrow(estimate: Estimate, precision: float) -> bool:
    return estimate.low is not None and estimate.high is not None and estimate.high - estimate.low <= 2 * precision


def _cut_at_precision(outcomes: Sequence[Outcome], checkpoints: Counts, done: int, model: AnyModel) -> Counts:
    """Returns the checkpoints up to the first at which every interval is narrow enough, with room to spare."""
    passed = checkpoints[checkpoints <= done]
    reached = passed >= model.least_for_precision
    for outcome in outcomes:
        for running in outcome.leading:
            with np.errstate(all="ignore"):
                half = np.maximum(running.high - running.value, running.value - running.low)
                narrow = running.stated & (
                    half * (1 + _PRECISION_MARGIN / np.sqrt(running.n)) <= (outcome.precision or 0.0)
                )
            reached &= np.append(False, narrow)[np.searchsorted(running.at, passed, side="right")]
    return checkpoints[: np.argmax(reached) + 1] if reached.any() else checkpoints
