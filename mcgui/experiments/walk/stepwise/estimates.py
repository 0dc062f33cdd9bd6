"""The estimates of a walk, at each cross-section. Errors are taken across walkers, which are independent."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from mcgui.base.arrays import Array, Counts, Mask
from mcgui.experiments.walk.stepwise.pilot import Trend, trends_of
from mcgui.experiments.walk.stepwise.problem import Problem
from mcgui.experiments.walk.stepwise.run import CrossSection, Measured
from mcgui.language.tree import Name, Number
from mcgui.plots.roles import TAIL, series_role
from mcgui.probability.program.steps import Compute, Step
from mcgui.probability.program.tape import Value
from mcgui.reference.exact import Exact
from mcgui.reference.propagation import ExactWalk, propagate
from mcgui.reference.quantity import MomentReference, QuantityReference
from mcgui.reference.search.extreme_draws import ExtremeDraws, extreme_draws
from mcgui.reference.variance import ReferenceVariance
from mcgui.statistics.diagnostics import Reason
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.summary.estimates import MEAN, PROBABILITY, SD, summary_estimates
from mcgui.statistics.summary.summary import QUANTILES, stacked

STOPPED, STOPPED_ROLE = "stopped", TAIL
_SOURCE = "by propagating probabilities"
_ROUNDING = 1e-15  # of an exact value's size, at each step
_MORE_STEPS = "Take more steps. If it keeps moving, it may have no limit."


@dataclass(frozen=True)
class WalkReference:
    trends: tuple[Trend, ...]
    exact: ExactWalk | None
    by_draws: tuple[QuantityReference, ...]  # for each quantity, where there is no exact law


@lru_cache(maxsize=8)
def reference_of(problem: Problem) -> WalkReference:
    exact = propagate(problem.recurrence, problem.steps) if problem.has_own_rule else None
    return WalkReference(trends_of(problem), exact, tuple(map(QuantityReference.from_extremes, _extremes(problem))))


def _extremes(problem: Problem) -> list[ExtremeDraws | None]:
    """Tries extreme draws on a walk of one step, whose draws count once for each step of the real one."""
    recurrence, place = problem.recurrence, problem.recurrence.tape.place

    def entering(values: Mapping[str, Value], step: int) -> list[Step]:
        trees = {recurrence.state[name]: value.tree for name, value in values.items()}
        return [
            Compute(register, place, tree) for register, tree in (trees | {recurrence.counter: Number(step)}).items()
        ]

    steps = [
        *recurrence.start_steps,
        *entering(recurrence.start_values, 1),
        *recurrence.rule_steps,
        *entering(recurrence.next_values, problem.steps),
        *recurrence.show_steps,
    ]
    each_step = {step.register for step in recurrence.rule_steps}
    shown = [each.value for each in recurrence.shown]
    return extreme_draws(
        steps,
        dict(recurrence.constants),
        shown,
        repeats=lambda step: problem.steps if step.register in each_step else 1,
    )


def _exact(value: float, size: float, steps: int) -> Exact:
    return Exact(value, _ROUNDING * (steps + 10) * size, _SOURCE)


def _known(values: Array, chances: Array, steps: int) -> QuantityReference:
    """Returns what an exact distribution says of the mean and the sd, with the spread that the walkers should see."""

    def moment(terms: Array) -> MomentReference:
        mean = float((terms * chances).sum())
        sd = math.sqrt((np.square(terms - mean) * chances).sum())
        if not math.isfinite(mean + sd):
            return MomentReference()
        return MomentReference(
            _exact(mean, float((np.abs(terms) * chances).sum()), steps), ReferenceVariance(sd * (len(terms) > 1))
        )

    mean = moment(values)
    return QuantityReference(mean, moment(np.square(values - mean.exact.value))) if mean.exact else QuantityReference()


def _exact_quantile(values: Array, chances: Array, level: float, steps: int) -> Exact | None:
    place = min(int(chances.cumsum().searchsorted(level - _ROUNDING * steps)), len(values) - 1)
    return Exact(float(values[place]), source=_SOURCE) if math.isfinite(values[place]) else None


def _by_step(running: RunningEstimate, steps: Counts) -> RunningEstimate:
    # The rows are not a growing sample, so no band holds along the whole path.
    return replace(running, at=steps, units=None, by_step=True)


def _censored(running: RunningEstimate, measured: Sequence[Measured], trend: Trend) -> RunningEstimate:
    """Withholds an interval wherever the walkers that have not stopped could still move it."""
    if trend is Trend.NONE:
        return running
    least, greatest = np.array([each.going or (math.nan, math.nan) for each in measured]).T
    could_move: Mask = ~np.isnan(least)
    if running.name in QUANTILES and trend is not Trend.TIMED:
        # They can only move further from a quantile that they have all passed.
        could_move &= ~(running.high < least if trend is Trend.RISING else running.low > greatest)
    running = running.withholding(could_move, Reason.STILL_WALKING.given(_MORE_STEPS, what=trend.value))
    return replace(running, exact=None) if could_move[-1] else running


def _quantity(
    problem: Problem, index: int, sections: Sequence[CrossSection], reference: WalkReference | None
) -> list[RunningEstimate]:
    shown, role = problem.recurrence.shown[index], series_role(index)
    rows = [(section.step, each) for section in sections if (each := section.shown[index])]
    if not rows:
        return _nothing_yet(shown.label, shown.is_condition, role)
    steps, measured = np.array([step for step, _ in rows]), [each for _, each in rows]

    def estimates(part: Sequence[Measured], known: QuantityReference | None) -> list[RunningEstimate]:
        return summary_estimates(stacked([each.summary for each in part]), shown.label, known, role)

    exact = reference.exact if reference else None
    if exact and steps[-1] == problem.steps:
        found = estimates(measured[-1:], _known(*exact.shown[index], problem.steps))
        if len(measured) > 1:
            found = [
                last.after(earlier)
                for last, earlier in zip(found, estimates(measured[:-1], QuantityReference()), strict=True)
            ]
        found = [_with_exact_end(each, exact.shown[index], problem.steps) for each in found]
    else:
        found = estimates(measured, reference.by_draws[index] if reference else None)
    for name, register in problem.recurrence.state.items():
        if exact and shown.value.tree == Name(register):
            size = float(np.abs(exact.means[name]).max()) + 1
            found[0] = replace(
                found[0], exact=_exact(exact.means[name][-1], size, problem.steps), curve=exact.means[name][steps]
            )
    if reference is None:
        return [_by_step(each.withholding(True, Reason.CHECKING.given()), steps) for each in found]
    return [_censored(_by_step(each, steps), measured, reference.trends[index]) for each in found]


def _with_exact_end(running: RunningEstimate, law: tuple[Array, Array], steps: int) -> RunningEstimate:
    """Returns the estimate with an exact value on its last row alone."""
    exact = _exact_quantile(*law, QUANTILES[running.name], steps) if running.name in QUANTILES else running.exact
    if exact is None:
        return running
    return replace(running, exact=exact, curve=np.append(np.full(len(running.at) - 1, np.nan), exact.value))


def _nothing_yet(label: str, is_condition: bool, role: int) -> list[RunningEstimate]:
    """Returns estimates with no rows, for a quantity that has been undefined at every cross-section so far."""
    steps, none = np.empty(0, dtype=np.int64), np.empty(0)
    names = [PROBABILITY] if is_condition else [MEAN, SD, *QUANTILES]
    return [RunningEstimate(name, label, steps, steps, none, none, none, none, role) for name in names]


def _stopped(problem: Problem, sections: Sequence[CrossSection], exact: ExactWalk | None) -> RunningEstimate:
    steps = np.array([section.step for section in sections])
    summary = stacked([section.stopped for section in sections if section.stopped])
    (running,) = summary_estimates(summary, "", QuantityReference(), STOPPED_ROLE)
    running = replace(_by_step(running, steps), name=STOPPED)
    if exact is None:
        return running
    last = float(exact.stopped[-1])
    return replace(running, exact=_exact(last, last, problem.steps), curve=exact.stopped[steps])


def walk_estimates(
    problem: Problem, sections: Sequence[CrossSection], reference: WalkReference | None, is_asked: bool
) -> list[RunningEstimate]:
    """Returns those of `show` and then the share stopped. That share stands alone if nothing `is_asked` to be shown."""
    recurrence = problem.recurrence
    count = len(recurrence.shown) if is_asked or not recurrence.stop else 0
    shown = [running for index in range(count) for running in _quantity(problem, index, sections, reference)]
    return [*shown, _stopped(problem, sections, reference.exact if reference else None)] if recurrence.stop else shown
