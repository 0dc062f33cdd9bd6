"""The cases of a run, advanced in step until the draws or the precision end it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mcgui.core.estimate import Counts, Estimate, Track
from mcgui.core.model import Case, Model
from mcgui.core.numbers import short
from mcgui.core.scope import Scope
from mcgui.core.settings import Settings
from mcgui.core.streams import Stream
from mcgui.core.work import ordered_map
from mcgui.formula.parameters import Parameter
from mcgui.formula.writing import pretty

_LEAST_FOR_PRECISION = 1000


@dataclass(frozen=True)
class Cases:
    """A model for each set of parameter values."""

    settings: Settings
    parameters: Sequence[Parameter]
    scopes: Sequence[Scope]
    models: Sequence[Model[Any, Any]]

    def _varied(self, index: int, with_sweep: bool) -> list[tuple[str, float]]:
        names = [p.name for p in self.parameters if len(p.values) > 1 and (with_sweep or not p.sweep)]
        return [(name, self.scopes[index].values[name]) for name in names]

    def label(self, index: int, case: str = "") -> str:
        """What sets an estimate apart, such as `x = 2, prior`."""
        return ", ".join([f"{name} = {value:.12g}" for name, value in self._varied(index, True)] + [case] * bool(case))

    def heading(self, index: int, case: str = "", with_sweep: bool = True) -> str:
        """The label, for show."""
        values = [f"{pretty(name)} = {short(value, 7)}" for name, value in self._varied(index, with_sweep)]
        return ", ".join(values + [case] * bool(case))

    def run(self, repeat: int, detail: bool) -> Iterator[tuple[list[Case[Any, Any]], Counts, int, bool]]:
        """All cases in step, with the marks and how far they are. Each has the same seed, so only its values show."""
        stream = Stream(self.settings.seed, (repeat,))
        runs = [model.simulate(stream, detail) for model in self.models]
        states = [next(run) for run in runs]
        marks, checked = self.models[0].marks, 0
        if detail:
            early = [Case(model, state, None, stream) for model, state in zip(self.models, states, strict=True)]
            yield early, marks, max(1, min(*(state.done for state in states), marks[-1])), False
        while True:
            cases = [
                Case(model, state, model.reference, stream) for model, state in zip(self.models, states, strict=True)
            ]
            done = min(state.done for state in states)
            if self.models[0].precision and (passed := int(np.searchsorted(marks, done, side="right"))) > checked:
                marks, checked = _cut_at_precision(cases, marks, passed), passed
            if done:
                yield cases, marks, done, True
            if done >= marks[-1]:
                return
            behind = [index for index, state in enumerate(states) if state.done == done]
            # Short runs are single blocks, so it is the cases that share the threads.
            advanced = ordered_map(lambda index: next(runs[index]), behind, parallel=len(behind) > 8)
            for index, state in zip(behind, advanced, strict=True):
                states[index] = state

    def labelled(self, index: int, case: Case[Any, Any], tracks: Sequence[Track], at: int) -> list[Estimate]:
        estimates = []
        for track in tracks:
            if track.minor and not track.rows(at):
                continue
            estimate = replace(track.estimate(at), case=self.label(index, track.case))
            wanted = case.model.precision if at == case.model.marks[-1] and track.name == tracks[0].name else None
            if wanted and not _is_narrow(estimate, wanted):
                note = f"The draws ran out before the interval narrowed to ±{short(wanted)}. Allow more."
                estimate = replace(estimate, notes=(*estimate.notes, note))
            estimates.append(estimate)
        return estimates

    def estimates(self, cases: Sequence[Case[Any, Any]], at: int) -> list[Estimate]:
        return [each for index, case in enumerate(cases) for each in self.labelled(index, case, case.tracks, at)]


def _is_narrow(estimate: Estimate, precision: float) -> bool:
    return estimate.low is not None and estimate.high is not None and estimate.high - estimate.low <= 2 * precision


def _cut_at_precision(cases: list[Case[Any, Any]], marks: Counts, passed: int) -> Counts:
    """Stopping when an interval is narrow favours runs that understate their spread, so it must be so with room."""
    reached = marks[:passed] >= _LEAST_FOR_PRECISION
    for case in cases:
        wanted = case.model.precision or 0.0
        for track in case.leading:
            with np.errstate(all="ignore"):
                half = np.maximum(track.high - track.value, track.value - track.low)
                narrow = np.append(False, track.stated & (half * (1 + 3 / np.sqrt(track.n)) <= wanted))
            reached &= narrow[np.searchsorted(track.at, marks[:passed], side="right")]
    return marks[: np.argmax(reached) + 1] if reached.any() else marks
