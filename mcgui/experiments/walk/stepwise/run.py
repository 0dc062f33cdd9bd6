"""Runs the crowd in stages, and takes a cross-section of it at some of the frames."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mcgui.base.arrays import Array, Counts, Mask, Range
from mcgui.base.caching import cached_property
from mcgui.base.columns import Columns
from mcgui.base.streams import Stream
from mcgui.experiments.walk.simulation import CLOUD, frames
from mcgui.experiments.walk.stepwise.cohort import Crowd, WalkerCohort
from mcgui.experiments.walk.stepwise.faults import value_error
from mcgui.experiments.walk.stepwise.problem import Problem
from mcgui.experiments.walk.stepwise.recorder import Recorder, Recording
from mcgui.probability.program.program import value_in
from mcgui.probability.program.rules.stopping import StopTest
from mcgui.probability.program.steps import run_steps
from mcgui.statistics.summary.summary import QUANTILES, Summary, summarise
from mcgui.study.sequential import in_stages

SAMPLE = 10_000  # walkers that are measured before the last step; measuring one costs as much as ten of its steps
_SECTIONS, _SECTIONS_OF_LARGE_CROWD, _LARGE_CROWD = 60, 12, 20_000
_EARLY_SECTIONS = 4  # before the first of the even ones, each at half the step of the next
_SPARSER = 6  # without detail, one cross-section in so many is taken
_SHOW_ELEMENTS = 1 << 22  # of the longest vector in one pass over `show`
_STOP_STREAM, _SHOW_STREAM = 2**30, 2**30 + 1  # beyond the index of any tile or cohort


@dataclass(frozen=True)
class Measured:
    """One quantity over the walkers, at one step."""

    summary: Summary
    values: Array  # in the walkers' order; empty without detail
    going: Range | None  # the least and the greatest among the walkers that have not stopped


@dataclass(frozen=True, eq=False)
class CrossSection:
    step: int
    shown: tuple[Measured | None, ...]  # None where it is undefined for a walker that has further to go
    stopped: Summary | None
    state: Mapping[str, Array]  # the plotted variables of the first `SAMPLE` walkers; empty without detail

    @cached_property
    def spreads(self) -> dict[str, list[float]]:
        return {name: spread_of(values) for name, values in self.state.items()}


@dataclass(frozen=True)
class Progress:
    done: int
    sections: tuple[CrossSection, ...]
    stopped_at: Array  # of the first `SAMPLE` walkers; infinity for one that has not
    recording: Recording | None

    def section(self, at: int) -> CrossSection:
        return next(each for each in reversed(self.sections) if each.step <= at)


def spread_of(values: Array) -> list[float]:
    """Returns the 2.5%, 50% and 97.5% quantiles, and the mean."""
    ordered = np.sort(values)
    quantiles = [ordered.item(math.ceil(level * len(ordered)) - 1) for level in sorted(QUANTILES.values())]
    return [*quantiles, float(values.mean())]


def _section_steps(checkpoints: Counts, walkers: int) -> list[int]:
    count = _SECTIONS if walkers <= _LARGE_CROWD else _SECTIONS_OF_LARGE_CROWD
    even = np.linspace(0, checkpoints[-1], count + 1)
    # The first frames are single steps, and the results must not stand at step 1 through all of them.
    early = even[1] / 2.0 ** np.arange(1, _EARLY_SECTIONS + 1) if walkers <= _LARGE_CROWD else []
    return [*map(int, np.unique(checkpoints[checkpoints.searchsorted(np.append(even, early))]))]


def _measured_steps(halts: Sequence[int], detail: bool) -> set[int]:
    # The halts cut the spans, and so shape the draws. They are the same whether or not anything is measured there.
    return {*(halts if detail else halts[::_SPARSER]), halts[-1]}


class Run:
    def __init__(self, problem: Problem, walkers: int, stream: Stream) -> None:
        self._problem, self._recurrence, self._walkers, self._stream = problem, problem.recurrence, walkers, stream
        self._frames = frames(problem.steps)
        self._crowd = Crowd({name: np.empty(walkers) for name in self._recurrence.state}, np.full(walkers, math.inf))

    def _cohorts(self, recorder: Recorder | None) -> list[WalkerCohort]:
        recurrence, stream = self._recurrence, self._stream
        stop = StopTest(recurrence) if recurrence.stop else None
        cohorts = [
            WalkerCohort(
                recurrence, mover, stop, stream.generator(_STOP_STREAM, index), self._crowd, None if index else recorder
            )
            for index, mover in enumerate(self._problem.motion.movers(self._walkers, stream))
        ]
        if recorder:
            recorder.start(self._crowd.state)
        return cohorts

    def recorded(self, names: Sequence[str]) -> tuple[Recording, Array]:
        """Returns these variables at every frame, and when each walker stopped. Nothing is measured."""
        recorder = Recorder(self._frames, names, self._walkers, None)
        for _ in in_stages(self._cohorts(recorder), [self._problem.steps]):
            pass
        return recorder.recording, self._crowd.stopped_at

    def progress(self, plotted: Sequence[str], highlighted: int, detail: bool) -> Iterator[Progress]:
        recorder = Recorder(self._frames, plotted, min(self._walkers, CLOUD), highlighted) if detail else None
        cohorts, halts = self._cohorts(recorder), _section_steps(self._frames, self._walkers)
        wanted = _measured_steps(halts, detail)
        sections: tuple[CrossSection, ...] = ()
        is_at_rest = False
        for done in in_stages(cohorts, halts):
            if done in wanted:
                if is_at_rest and done < halts[-1]:
                    sections += (replace(sections[-1], step=done),)
                else:
                    sections += (self._section(done, plotted if detail else ()),)
                is_at_rest = not any(cohort.running for cohort in cohorts)
            yield Progress(
                done, sections, self._crowd.stopped_at[:SAMPLE].copy(), recorder.recording if recorder else None
            )

    def walkers(self, at: int, detail: bool) -> tuple[Columns, Mask]:
        """Returns the variables and quantities of the last cross-section up to `at`, and which walkers are going."""
        cohorts, halts = self._cohorts(None), _section_steps(self._frames, self._walkers)
        wanted = {step for step in _measured_steps(halts, detail) if step <= at}
        for step in in_stages(cohorts, halts):
            # A crowd at rest is not measured again until the end.
            is_at_rest = at < halts[-1] and step in wanted and not any(cohort.running for cohort in cohorts)
            if step == max(wanted) or is_at_rest:
                break
        is_going = self._going(step)
        shown = zip(self._recurrence.shown, self._shown(step, len(is_going)), strict=True)
        state = {name: values[: len(is_going)] for name, values in self._crowd.state.items()}
        return state | {each.label: values for each, values in shown}, is_going

    def _going(self, step: int) -> Mask:
        """Returns which of the walkers that are measured at this step have not stopped."""
        return self._crowd.stopped_at[: None if step == self._problem.steps else SAMPLE] > step

    @np.errstate(all="ignore")
    def _section(self, step: int, plotted: Sequence[str]) -> CrossSection:
        is_going = self._going(step)
        shown: list[Measured | None] = []
        for each, values in zip(self._recurrence.shown, self._shown(step, len(is_going)), strict=True):
            if np.isnan(values.max()):
                shown.append(None)
                continue
            going = values[is_going] if self._recurrence.stop else values[:0]
            reach = (float(going.min()), float(going.max())) if len(going) else None
            shown.append(
                Measured(summarise(values.copy(), each.is_condition), values if plotted else np.empty(0), reach)
            )
        stopped = summarise((~is_going).astype(float), is_condition=True) if self._recurrence.stop else None
        return CrossSection(
            step, tuple(shown), stopped, {name: self._crowd.state[name][:SAMPLE].copy() for name in plotted}
        )

    def _shown(self, step: int, count: int) -> Array:
        """Returns each quantity for the first walkers. It is an error if one is undefined where a walker has ended."""
        recurrence, rng = self._recurrence, self._stream.generator(_SHOW_STREAM, step)
        found, size = np.empty((len(recurrence.shown), count)), max(1, _SHOW_ELEMENTS // recurrence.longest_shown)
        for first in range(0, count, size):
            part = slice(first, min(first + size, count))
            stopped_at = self._crowd.stopped_at[part]
            n = np.minimum(stopped_at, step)
            registers = recurrence.registers({name: each[part] for name, each in self._crowd.state.items()}, n)
            run_steps(recurrence.show_steps, registers, rng, len(n))
            for row, each in zip(found, recurrence.shown, strict=True):
                row[part] = value_in(registers, each.value)
                if np.isnan(row[part].max()):
                    is_final = np.isnan(row[part]) & ((stopped_at <= step) | (step == self._problem.steps))
                    if is_final[walker := int(is_final.argmax())]:
                        raise value_error(recurrence, each.value, registers, walker, int(n[walker]), "show")
        return found
