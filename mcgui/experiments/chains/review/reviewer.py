"""Keeps a sampler's draws after warm-up, and from time to time says what they show and what cannot be trusted."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mcgui.base.arrays import Array, Mask
from mcgui.base.numbers import percent, short
from mcgui.base.streams import Stream
from mcgui.experiments.chains.modes import Modes
from mcgui.experiments.chains.problem import Problem
from mcgui.experiments.chains.review.advice import advice_for
from mcgui.experiments.chains.review.probes import TailProbes, mode_probes
from mcgui.experiments.chains.state import MOST_IN_CLOUD
from mcgui.language.writing import pretty
from mcgui.probability.posterior.target import Space
from mcgui.statistics.chains import checks
from mcgui.statistics.chains.history import History
from mcgui.statistics.chains.measures import LEAST_UNITS, MEAN_ROW, MOMENT_ROWS, Measures, measure
from mcgui.statistics.chains.mixing import bounded_r_hat, split_r_hat
from mcgui.statistics.chains.review import Review
from mcgui.statistics.chains.unseen import Unseen, allow_for
from mcgui.statistics.diagnostics import Diagnostic, Reason
from mcgui.statistics.intervals import count_limits
from mcgui.statistics.summary.estimates import MEDIAN_EXISTS

ACCEPTED, _LOG_DENSITY = -2, -1  # these follow the shown quantities
_KEPT_DRAWS, _LEAST_KEPT, _MOST_KEPT = 1 << 19, 64, 1 << 16  # numbers in all, and iterations
_KEPT_POINTS, _LEAST_KEPT_POINTS = 1024, 16  # points of all chains, and iterations
_MOST_LAGS = 200
_FEW_HITS = 20  # effective ones; with fewer, a t interval for a probability covers too little

Failure = tuple[Diagnostic, Mask]


class Reviewer:
    def __init__(self, problem: Problem, sampler: str, modes: Modes, starts: Array, moves: int, stream: Stream) -> None:
        """Takes the values at which the chains started, and how many moves they will make after warm-up."""
        self._problem, self._target, self._modes, self._stream = problem, problem.target, modes, stream
        self._advice = advice_for(problem, sampler)
        shown, chains = problem.target.shown, problem.chains
        self.history = History(max(min(moves, _KEPT_DRAWS // (len(shown) * chains), _MOST_KEPT), _LEAST_KEPT))
        self._points = History(max(_KEPT_POINTS // chains, _LEAST_KEPT_POINTS))
        self._is_number = np.array([*(not each.is_condition for each in shown), False, False])
        # The lesser value of each quantity that has only two: a condition, or an unknown that is a switch.
        switches = {
            each.label: each.low for each in self._target.unknowns if each.is_discrete and each.high == each.low + 1
        }
        lesser = [0.0 if each.is_condition else switches.get(each.label, np.nan) for each in shown]
        self._failure_values = np.array([*lesser, np.nan, np.nan])
        self._starts = np.append(np.median(self._target.show(starts), axis=1), [np.nan, np.nan])
        self._sums = np.zeros(len(self._is_number))
        self._is_missed = np.ones(len(modes), dtype=bool)
        self._probes: TailProbes | None = None
        self.divergences = 0

    def add(self, space: Space, points: Array, values: Array, quantities: Array) -> Array:
        """Takes (row, iteration, chain) of each kind, and returns the mean of the quantities after each iteration."""
        self._space = space
        if space is self._target.own and self._target.free is not space:
            self._space = self._modes.space
            points = self._space.points(values.reshape(len(values), -1)).reshape(values.shape)
        self._points.add(points.transpose(1, 0, 2))
        if len(self._modes) > 1 and self._is_missed.any():
            visited = self._modes.space.points_from(self._space, points.reshape(len(points), -1))
            self._is_missed[self._modes.nearest(visited)] = False
        counts = self.history.count + np.arange(1, points.shape[1] + 1)
        sums = self._sums + self.history.add(quantities.transpose(1, 0, 2)).mean(axis=2).cumsum(axis=0)
        self._sums, self._latest = sums[-1], values[:, -1, :MOST_IN_CLOUD].copy()
        means: Array = self.history.pivot[:, 0] + sums / counts[:, None]
        self._mean = means[-1]
        return means

    def review(self, at: int) -> Review:
        history = self.history
        found = measure(history, self._mean, self._is_number)
        found = self._with_count_limits(found)
        failures = self._of_the_chains(found)
        is_hopeless = any(mask.all() for _, mask in failures)
        failures += self._of_each_quantity(found)
        if not is_hopeless:
            for diagnostic, unseen in self._unseen():
                found, moved = self._allow_for(unseen, found)
                failures.append((diagnostic, moved))
        return Review(
            at,
            history.count,
            found.alone(),
            found.correlation[:, :_MOST_LAGS].copy(),
            history.stride,
            self._latest,
            tuple(
                (diagnostic, np.broadcast_to(mask, found.value.shape)) for diagnostic, mask in failures if mask.any()
            ),
        )

    @property
    def _total(self) -> int:
        return self.history.count * self._problem.chains

    def _of_the_chains(self, found: Measures) -> list[Failure]:
        """Returns what is wrong with the run as a whole. A slow unknown can bias any quantity that depends on it."""
        advice, everything = self._advice, np.ones(1, dtype=bool)
        failures = [(Reason.FEW_ITERATIONS.given(advice.mixing), checks.has_few_draws(found, self._total))]
        failures += self._disagreement(found)
        is_early = checks.is_drifting(found) & np.isfinite(found.se[MEAN_ROW])
        is_early |= checks.remembers_start(found, self._starts, self._problem.warmup, self.history.count, self._total)
        failures.append((Reason.UNFORGOTTEN_START.given(advice.start), is_early | is_early[_LOG_DENSITY]))
        is_divergent = checks.diverges(found, self.divergences / self._total)[:ACCEPTED].any() & everything
        return [*failures, (Reason.DIVERGENT_PATHS.given(advice.divergence), is_divergent)]

    def _disagreement(self, found: Measures) -> list[Failure]:
        hidden, is_apart = split_r_hat(*self._points.batches(), self._points.stride), found.r_hat > checks.MOST_R_HAT
        is_apart[ACCEPTED:] = False
        is_stuck = not found.value[MEAN_ROW, ACCEPTED]
        if not (is_stuck or is_apart.any() or (hidden > checks.MOST_R_HAT).any()):
            return []
        advice, has_modes = self._advice, np.count_nonzero(~self._is_missed) > 1
        fix, limit = advice.modes if has_modes else f"Run more iterations. {advice.mixing}", short(checks.MOST_R_HAT)
        label = self._target.unknowns[int(np.nan_to_num(hidden).argmax())].label
        about = f" about {pretty(label)}" * (len(hidden) > 1 and not is_apart.any())
        diagnostic = Reason.CHAINS_DISAGREE.given(fix, about=about, limit=limit)
        # In one mode with a heavy tail, the bulk may be mixed well, and then only the moments are lost.
        if not (is_stuck or has_modes or self._problem.chains < LEAST_UNITS):
            draws = (self._points.draws, self.history.draws[:, :ACCEPTED])
            if not any((bounded_r_hat(each) > checks.MOST_R_HAT).any() for each in draws):
                return [(diagnostic, checks.estimates_of(MOMENT_ROWS, self._is_number))]
        return [(diagnostic, np.ones(1, dtype=bool))]

    def _with_count_limits(self, found: Measures) -> Measures:
        """Returns the measures with binomial limits for each probability that rests on few hits or few misses."""
        # With no hits there is no autocorrelation to measure, so the chains' slowest pace stands in for it.
        chance = found.value[MEAN_ROW] - self._failure_values
        draws = np.fmin(found.ess, np.fmin.reduce(found.ess, initial=self._total))
        few = np.minimum(chance, 1 - chance) * np.where(found.ess > 0, found.ess, 0) < _FEW_HITS
        if not few.any():
            return found
        se, low, high = found.se.copy(), found.low.copy(), found.high.copy()
        least = self._failure_values[few]
        limits = count_limits(np.clip(chance[few], 0, 1) * draws[few], draws[few])
        low[MEAN_ROW, few] = least + np.clip(low[MEAN_ROW, few] - least, 0, limits[0])
        high[MEAN_ROW, few] = least + np.clip(high[MEAN_ROW, few] - least, limits[1], 1)
        se[MEAN_ROW, few] = np.nan
        return replace(found, se=se, low=low, high=high)

    def _of_each_quantity(self, found: Measures) -> list[Failure]:
        is_infinite = np.isinf(self.history.least) | np.isinf(self.history.greatest)
        is_constant = self._is_number & (self.history.least == self.history.greatest) & np.isnan(self._failure_values)
        return [
            (Reason.INFINITE_DRAW.given(MEDIAN_EXISTS), checks.estimates_of(MOMENT_ROWS, is_infinite)),
            (Reason.HEAVY_TAIL.given(MEDIAN_EXISTS, what="the mean"), checks.has_heavy_tail(found, checks.NO_MEAN)),
            (
                Reason.HEAVY_TAIL.given(MEDIAN_EXISTS, what="the variance"),
                checks.has_heavy_tail(found, checks.NO_VARIANCE),
            ),
            (Reason.EQUAL_DRAWS.given(), checks.estimates_of(MOMENT_ROWS, is_constant)),
            (Reason.UNSURE_KURTOSIS.given(), checks.has_no_fourth_moment(found)),
        ]

    def _unseen(self) -> Iterator[tuple[Diagnostic, Unseen]]:
        if self._probes is None:
            points = self._points.draws.transpose(1, 0, 2).reshape(len(self._target.unknowns), -1)
            self._probes = TailProbes(self._target, self._space, points, self._stream.generator(0))
        yield (
            Reason.MISSED_TAIL.given(self._advice.tail),
            self._probes.beyond(self._points.least, self._points.greatest),
        )
        if len(self._modes) > 1 and self._is_missed.any():
            mode = int(self._is_missed.argmax())
            values = self._modes.space.values(self._modes.points[:, [mode]])[:, 0]
            place = self._problem.place(values)
            missed = Reason.MISSED_MODE.given(
                self._advice.modes, place=place, share=percent(self._modes.shares[mode], 1)
            )
            yield missed, mode_probes(self._target, self._modes, self._is_missed, self._stream.generator(1))

    def _allow_for(self, unseen: Unseen, found: Measures) -> tuple[Measures, Mask]:
        shown, mean = np.vstack([unseen.shown, np.full((2, len(unseen.weights)), np.nan)]), found.value[MEAN_ROW]
        reach = np.where(self._is_number, np.maximum(self.history.greatest - mean, mean - self.history.least), 1.0)
        found, moved = allow_for(replace(unseen, shown=shown), found, reach, self._total)
        moved[:, ACCEPTED] = moved[MEAN_ROW].any()
        return found, moved
