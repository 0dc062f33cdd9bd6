"""The public estimates of chains. A mean is known at every checkpoint, and all else at the reviews."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mcgui.base.arrays import Array, Counts, Mask
from mcgui.experiments.chains.problem import Problem
from mcgui.experiments.chains.review.reviewer import ACCEPTED
from mcgui.experiments.chains.state import Recorded
from mcgui.plots.roles import series_role
from mcgui.probability.posterior.target import Target
from mcgui.reference.posterior.exact import ExactValues
from mcgui.statistics.chains.measures import MEAN_ROW, MOMENT_ROWS, QUANTILE_ROWS, ROWS, SD_ROW
from mcgui.statistics.checks import check_reference
from mcgui.statistics.diagnostics import Advice, Diagnostic, Reason, diagnosis
from mcgui.statistics.estimate import ACCEPTANCE_RATE, RunningEstimate
from mcgui.statistics.summary.estimates import MEAN, MEDIAN_EXISTS, PROBABILITY, SD
from mcgui.statistics.summary.summary import QUANTILES

ESS, R_HAT, MAXIMUM, POSITION = "effective sample size", "r-hat", "maximum", "position"
_ADVICE = Advice("Run more iterations.", infinite_variance=MEDIAN_EXISTS, undefined_mean=MEDIAN_EXISTS)
_FURTHER, _MUCH_HIGHER = 1.5, 0.1  # a factor on the free coordinates, and a rise of the log density


class _Table:
    """One sampler's reviews as arrays of (review, estimate, quantity). A first, empty review stands for warm-up."""

    def __init__(self, problem: Problem, run: Recorded) -> None:
        reviews, shape = run.reviews, (ROWS, len(problem.target.shown) - ACCEPTED)
        self.run, self._chains = run, problem.chains
        self._at = problem.checkpoints[: len(run.counts)]
        self._review_at = np.array([1, *(review.at for review in reviews)])
        self._review_counts = np.array([0, *(review.count for review in reviews)])
        self._columns = [
            np.array([np.full(shape, np.nan), *(getattr(review.estimates, name) for review in reviews)])
            for name in ("value", "se", "low", "high")
        ]
        self._latest = self._review_at.searchsorted(self._at, side="right") - 1
        # Between reviews, an error shrinks as the root of the draws.
        self._shrinking = np.sqrt(self._review_counts[self._latest] / run.counts)
        self._n = (run.counts * self._chains).astype(np.int64)
        self._failures: dict[Diagnostic, Mask] = {}
        for index, review in enumerate(reviews, 1):
            for diagnostic, mask in review.failures:
                self._failures.setdefault(diagnostic, np.zeros((len(reviews) + 1, *shape), dtype=bool))[index] = mask
        self._warmup = problem.warmup
        self._lasting = []
        if problem.landscape.improper:
            self._lasting.append(Reason.IMPROPER_TARGET.given(where=problem.landscape.improper))

    def _checked(self, running: RunningEstimate, reviews: Counts | slice, row: int, quantity: int) -> RunningEstimate:
        failures = [
            (each, mask[reviews, row, quantity])
            for each, mask in self._failures.items()
            if mask[:, row, quantity].any()
        ]
        failures += [(each, np.ones(len(running.at), dtype=bool)) for each in self._lasting]
        failures.append((Reason.WARMING_UP.given(), running.at <= self._warmup))
        failures.append((Reason.FEW_DRAWS.given(), np.isnan(running.low + running.high)))
        return replace(running, failures=tuple(failures))

    def mean(self, name: str, case: str, quantity: int, means: Array) -> RunningEstimate:
        value, se, low, high = (column[self._latest, MEAN_ROW, quantity] for column in self._columns)
        low, high = (means + (end - value) * self._shrinking for end in (low, high))
        running = RunningEstimate(name, case, self._at, self._n, means, se * self._shrinking, low, high)
        return self._checked(running, self._latest, MEAN_ROW, quantity)

    def reviewed(self, name: str, case: str, row: int, quantity: int) -> RunningEstimate:
        value, se, low, high = (column[:, row, quantity] for column in self._columns)
        n = self._review_counts * self._chains
        running = RunningEstimate(name, case, self._review_at, n, value, se, low, high, sparse=True, minor=True)
        return self._checked(running, slice(None), row, quantity)

    def figure(self, name: str, case: str, values: Sequence[float]) -> RunningEstimate:
        return _figure(name, case, self._review_at[1:], np.array(values), self._review_counts[1:] * self._chains)


def _figure(name: str, case: str, at: Counts, values: Array, n: Counts, minor: bool = True) -> RunningEstimate:
    nothing = np.full(len(at), np.nan)
    return RunningEstimate(name, case, at, n, values, nothing, nothing, nothing, minor=minor)


def _against(found: list[RunningEstimate], known: ExactValues) -> list[RunningEstimate]:
    """Returns one quantity's estimates with their exact values, and without the intervals that those rule out."""
    if known.defect:
        found[MOMENT_ROWS] = [
            running.withholding(True, diagnosis(known.defect, _ADVICE)) for running in found[MOMENT_ROWS]
        ]
    if known.square_defect and len(found) > SD_ROW:
        found[SD_ROW] = found[SD_ROW].withholding(True, Reason.INFINITE_KURTOSIS.given(where=known.square_defect.where))
    exacts = [known.mean, known.sd, *map(known.quantiles.get, QUANTILES.values())]
    # A quantile of counts has no width to judge a miss by.
    checked = [
        check_reference(running, exact, _ADVICE) for running, exact in zip(found[MOMENT_ROWS], exacts, strict=False)
    ]
    return checked + [
        replace(running, exact=exact)
        for running, exact in zip(found[QUANTILE_ROWS], exacts[QUANTILE_ROWS], strict=False)
    ]


def chain_estimates(
    problem: Problem, runs: Sequence[Recorded], known: Sequence[ExactValues] | None
) -> list[RunningEstimate]:
    """Returns each shown quantity's estimates by every sampler, then how well those mixed."""
    tables, estimates, figures = [_Table(problem, run) for run in runs], [], []
    for quantity, shown in enumerate(problem.target.shown):
        for index, table in enumerate(tables):
            run = table.run
            case, role = shown.label + f", {run.sampler}" * (len(runs) > 1), series_role(index)
            found = [table.mean(PROBABILITY if shown.is_condition else MEAN, case, quantity, run.means[:, quantity])]
            if not shown.is_condition:
                found += [
                    table.reviewed(name, case, row, quantity) for row, name in enumerate((SD, *QUANTILES), SD_ROW)
                ]
            found = _against(found, known[quantity]) if known else found
            estimates += [replace(running, role=role) for running in found] if role else found
            figures.append(table.figure(ESS, case, [review.estimates.ess[quantity] for review in run.reviews]))
            figures.append(table.figure(R_HAT, case, [review.estimates.r_hat[quantity] for review in run.reviews]))
    for index, table in enumerate(tables):
        rate = table.mean(ACCEPTANCE_RATE, table.run.sampler * (len(runs) > 1), ACCEPTED, table.run.acceptance)
        figures.append(replace(rate, minor=True, role=series_role(index)))
    return estimates + figures


def annealing_estimates(problem: Problem, run: Recorded) -> list[RunningEstimate]:
    at, best, target = problem.checkpoints[: len(run.best)], run.best, problem.target
    note = f"This is the greatest value of the {target.height_name} that was found, and a greater one may exist."
    if len(best) == len(problem.checkpoints) and _rises_beyond(target, best[-1, 1:, None]):
        best = np.vstack([best[:-1], np.full(best.shape[1], np.nan)])
        note = (
            f"The {target.height_name} still rises beyond the best point, so it may have no maximum. Bound the range."
        )
    maximum = replace(_figure(MAXIMUM, "", at, best[:, 0], 0 * at, minor=False), notes=(note,))
    positions = zip(target.shown, target.show(best[:, 1:].T), strict=True)
    return [maximum, *(_figure(POSITION, shown.label, at, values, 0 * at) for shown, values in positions)]


def _rises_beyond(target: Target, values: Array) -> bool:
    """Returns whether the target is much higher further out, or nearer to the end of a range."""
    further = target.free.values(_FURTHER * target.free.points(values))
    here, there = target.own.log_density(np.hstack([values, further])).tolist()
    return bool(there > here + _MUCH_HIGHER)
