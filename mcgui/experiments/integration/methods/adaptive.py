"""Learns a proposal from a small share of the budget, then freezes it and sends Sobol points through it.

The draws that taught it are left out of the estimate, which is therefore unbiased.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mcgui.base.arrays import Array, Counts
from mcgui.base.streams import PILOT, Stream, uniforms
from mcgui.base.threads import raise_if_cancelled
from mcgui.experiments.integration.methods.defensive_sample import DefensiveSample
from mcgui.experiments.integration.methods.method import ADVICE, NAME, Method, MethodOptions, Progress, plain_variance
from mcgui.experiments.integration.methods.replicates import RqmcReplicates, first_points
from mcgui.probability.region import Points
from mcgui.probability.sobol import Scrambles
from mcgui.probability.vegas_map import VegasMap
from mcgui.reference.floors.cells import root_mean_square
from mcgui.reference.integral_reference import IntegralReference
from mcgui.reference.integrand import Integrand
from mcgui.reference.variance import ReferenceVariance
from mcgui.statistics.checks import LeastVarianceEss, check_defect, check_variance
from mcgui.statistics.diagnostics import Reason
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.intervals import t_interval

_SHOWN = 256  # draws of each round that are kept for the plots
_LEARNING_SHARE = 0.15
_ROUNDS = [64, 64, 128, 128, 256, 256, 512, 512, 1024, 2048, 4096, 8192, 16384, 16384]
_MOST_DEFENSIVE = 1024  # in a round
_AUDIT = 16384  # even draws that are added where the defensive sample is too thin to judge the map
_ENOUGH = 30  # with this many defensive draws on the integral, no other part of its size can have escaped them
_LEAST_HITS = 10  # with fewer even draws that are not zero, the integrand is too rare to check
_LEAST_GAIN = 1.3  # a map must cut the standard deviation by this factor to be worth its roughness
_LEAST_BINS, _MOST_BINS = 8, 64  # of the map, which gets finer as the rounds grow
_DRAWS_PER_BIN_ON_LINE, _DRAWS_PER_BIN = 8, 32  # with several variables, the others add noise to each one's bins
_LEARNING_DOF = 100  # nominal, since no interval is stated while learning


@dataclass(frozen=True)
class Round:
    end: int
    vegas_map: VegasMap  # as it was after this round
    mean: float
    se: float
    shown: Array


@dataclass(frozen=True)
class Learned:
    rounds: tuple[Round, ...]
    vegas_map: VegasMap | None  # None if no proposal beat even draws by enough to be worth its roughness
    floors: Array
    blind: bool = False  # the integrand is zero at nearly every even draw, so another part of it may lie unseen


class Adaptive(Method[Learned]):
    name, label = "adaptive", "Adaptive"

    def __init__(self, integrand: Integrand, checkpoints: Counts, options: MethodOptions) -> None:
        super().__init__(integrand, checkpoints, options)
        # In one variable, quadrature knows what the proposal might miss.
        rounds = [(size, min(size // 2, _MOST_DEFENSIVE) * (integrand.dimensions > 1)) for size in _ROUNDS]
        self.rounds = rounds[: np.searchsorted(np.sum(rounds, axis=1).cumsum(), _LEARNING_SHARE * self.draws)]
        self.spent = sum(map(sum, self.rounds))
        self.replicates = RqmcReplicates.within(self.draws - self.spent, least=self.spent // 8)

    def _learn(self, stream: Stream) -> Learned:
        d = self.integrand.dimensions
        vegas_map, rounds, end, helps = VegasMap.even(d), list[Round](), 0, False
        defensive = DefensiveSample(np.empty((d, 0)), np.empty(0))
        for index, (size, defensive_size) in enumerate(self.rounds):
            raise_if_cancelled()
            rng = stream.generator(index)
            u = Scrambles(rng, d, 1, size.bit_length() - 1, size).points(0, size)
            stretch = vegas_map(moved := u.copy())
            points, weight = self.integrand.region.from_unit(moved)
            height, terms = self.integrand.evaluate(points, weight * stretch)
            mean, even = float(terms.mean()), np.full(size, 1 / size)
            sd = root_mean_square(terms - mean, even)
            helps = _LEAST_GAIN * sd < root_mean_square(terms / stretch - mean, stretch / size)
            if defensive_size:
                places = uniforms(rng, d * defensive_size).reshape(d, -1)
                defensive = defensive.joined(places, np.nan_to_num(self.integrand.at(places)), vegas_map)
                found, weighted = defensive.weighted_terms(vegas_map, math.hypot(mean, sd), size)
                u, terms = np.hstack([u, found]), np.append(terms, weighted)
            bins = size // (_DRAWS_PER_BIN_ON_LINE if d == 1 else _DRAWS_PER_BIN)
            vegas_map = vegas_map.refined(u, terms, min(_MOST_BINS, max(_LEAST_BINS, bins)))
            end += size + defensive_size
            shown = np.array([column[:_SHOWN] for column in self.integrand.shown(points, height)])
            rounds.append(Round(end, vegas_map, mean, sd / np.sqrt(size), shown))
        if not helps:
            return Learned(tuple(rounds), None, self.replicates.floors(self.integrand.at, self.cuts))
        if self.cuts is None:
            return self._audited(tuple(rounds), vegas_map, defensive, math.hypot(mean, sd))

        def mapped(u: Array) -> Array:
            stretch = vegas_map(moved := u.copy())
            return self.integrand.at(moved) * stretch

        return Learned(tuple(rounds), vegas_map, self.replicates.floors(mapped, vegas_map.inverse(self.cuts)))

    @cached_property
    def _pilot(self) -> tuple[Array, Array]:
        """Returns even draws that no seed changes. They judge a run, and are no part of its estimate."""
        places = uniforms(PILOT.generator(6), self.integrand.dimensions * _AUDIT).reshape(-1, _AUDIT)
        return places, np.nan_to_num(self.integrand.at(places))

    def _audited(
        self, rounds: tuple[Round, ...], vegas_map: VegasMap, defensive: DefensiveSample, usual: float
    ) -> Learned:
        if defensive.ess < _ENOUGH:
            defensive = defensive.joined(*self._pilot, vegas_map)
        floors, draws = defensive.floors(vegas_map, usual, self.replicates.ends), int(self.replicates.ends[-1])
        if floors[-1] > defensive.root_mean_square / math.sqrt(draws):
            return Learned(rounds, None, np.zeros(len(floors)))  # even draws would do better
        return Learned(rounds, vegas_map, floors, blind=defensive.hits < _LEAST_HITS)

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Progress[Learned]]:
        with np.errstate(all="ignore"):
            learned = self._learn(stream.child(0))
        for moments in self.replicates.simulate(self.integrand, stream.child(1), detail, learned.vegas_map):
            yield Progress(
                self.draws if moments.done == self.replicates.ends[-1] else self.spent + moments.done, moments, learned
            )

    def running_estimate(self, progress: Progress[Learned], reference: IntegralReference | None) -> RunningEstimate:
        moments, learned = progress.moments, progress.learned
        # Quadrature's floors are for even draws. Without them, the interval must be more cautious.
        floors = self.replicates.raised(learned.floors, reference, even=learned.vegas_map is None)
        caution = 3 if learned.vegas_map and self.cuts is None else 2
        running = self.replicates.running_estimate(self.name, self.integrand, moments, floors, self.spent, caution)
        if learned.vegas_map is None:
            running = self.check_terms(running, moments.terms, reference, self.replicates.scrambles)
        else:
            # In one variable, the floors already allow for the few terms that carry the variance.
            least_ess = LeastVarianceEss.LEARNED_PROPOSAL if self.cuts is None else LeastVarianceEss.NONE
            is_blind = learned.blind and not (reference and reference.exact)
            running = check_defect(running, plain_variance(reference), ADVICE)
            running = running.withholding(is_blind, Reason.TOO_RARE.given(ADVICE.too_few))
            running = check_variance(running, moments.terms, ReferenceVariance(), ADVICE, least_ess)
        return running.after(self._while_learning(learned.rounds))

    def _while_learning(self, rounds: Sequence[Round]) -> RunningEstimate:
        ends = np.array([each.end for each in rounds], dtype=np.int64)
        means, errors = np.array([each.mean for each in rounds]), np.array([each.se for each in rounds])
        return t_interval(NAME, self.name, ends, ends, means, errors, _LEARNING_DOF, 0.0).withholding(
            True, Reason.LEARNING.given()
        )

    def map_at(self, progress: Progress[Learned], at: int) -> VegasMap:
        learned = progress.learned
        vegas_maps = (
            [each.vegas_map for each in learned.rounds if each.end <= at] if at <= self.spent else [learned.vegas_map]
        )
        return (vegas_maps[-1] if vegas_maps else None) or VegasMap.even(self.integrand.dimensions)

    def latest(self, progress: Progress[Learned], at: int, count: int) -> Array:
        start = 0
        for each in progress.learned.rounds:
            if at <= each.end:
                return np.asarray(each.shown[:, : at - start][:, -count:])
            start = each.end
        return super().latest(progress, at - self.spent, count)

    def pattern(self, stream: Stream, progress: Progress[Learned], at: int) -> Points:
        self.map_at(progress, at)(u := first_points(stream, self.integrand.dimensions))
        return self.integrand.region.from_unit(u)[0]
