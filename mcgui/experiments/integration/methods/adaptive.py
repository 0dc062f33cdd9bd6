"""Learns a proposal from a small share of the budget, then freezes it and sends Sobol points through it.

The draws that taught it are left out of the estimate, which is therefore unbiased. If it neglects something that
the search has found, a mixture fitted to the search takes its place.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mcgui.base.arrays import Array, Counts
from mcgui.base.caching import cached_property
from mcgui.base.columns import Columns
from mcgui.base.streams import Stream, uniforms
from mcgui.base.threads import raise_if_cancelled
from mcgui.experiments.integration.methods.defensive_sample import DefensiveSample
from mcgui.experiments.integration.methods.feature_proposal import fit_proposal
from mcgui.experiments.integration.methods.method import (
    ADVICE,
    NAME,
    TERM,
    Method,
    MethodOptions,
    Progress,
    last_end,
    term_columns,
)
from mcgui.experiments.integration.methods.replicates import Proposal, RqmcReplicates, first_points
from mcgui.probability.logistic_mixture import LogisticMixture
from mcgui.probability.region import Points
from mcgui.probability.sobol import Scrambles
from mcgui.probability.vegas_map import VegasMap
from mcgui.reference.integral_reference import IntegralReference
from mcgui.reference.integrand import Integrand
from mcgui.reference.search.cells import root_mean_square
from mcgui.reference.search.rare_values import RareValues
from mcgui.reference.variance import ReferenceVariance
from mcgui.statistics.checks import (
    FEW_HITS,
    UNSEEN_TOLERANCE,
    LeastVarianceEss,
    check_defect,
    check_unseen,
    check_variance,
)
from mcgui.statistics.diagnostics import Reason
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.intervals import t_interval
from mcgui.statistics.moments import RunningMoments

_SHOWN = 256  # draws of each round that are kept for the plots
_LEARNING_SHARE = 0.15
_ROUNDS = [64, 64, 128, 128, 256, 256, 512, 512, 1024, 2048, 4096, 8192, 16384, 16384]
_MOST_DEFENSIVE = 1024  # in a round
# In the standard errors of as many independent draws. The floors widen an interval for any less.
_STARVED, _NEGLECT, _HOPELESS_NEGLECT = 0.2, 1.0, 2.0
# Of the seen and the unseen error in choosing a proposal, since Sobol points shrink only the first.
_WEIGHTS = (1.0, 3.0)
# A mixture is judged on the sample that it was fitted to. Without this, min(x1..x12) > 0.7 misses in 10% of runs.
_OPTIMISM = 2.5
_RANGE_IN_SDS = 4  # roughly, of the values that are not rare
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
    proposal: Proposal | None  # None if none beat even draws by enough to be worth its roughness
    floors: Array | None = None  # None until the search has judged the proposal
    rare: RareValues | None = None  # of its terms, with several variables


class Adaptive(Method[Learned]):
    name, label = "adaptive", "Adaptive"

    def __init__(self, integrand: Integrand, checkpoints: Counts, options: MethodOptions) -> None:
        super().__init__(integrand, checkpoints, options)
        # In one variable, quadrature knows what the proposal might miss.
        rounds = [(size, min(size // 2, _MOST_DEFENSIVE) * (integrand.dimensions > 1)) for size in _ROUNDS]
        self.rounds = rounds[: np.searchsorted(np.sum(rounds, axis=1).cumsum(), _LEARNING_SHARE * self.draws)]
        self.spent = sum(map(sum, self.rounds))
        self.replicates = RqmcReplicates.within(self.draws - self.spent, least=self.spent // 8)

    def _learn(self, stream: Stream, drawn: dict[int, Columns] | None = None) -> Learned:
        """Returns what the rounds teach. Each round's draws are put in `drawn`, under its end."""
        d = self.integrand.dimensions
        vegas_map, rounds, end, helps = VegasMap.even(d), list[Round](), 0, False
        defensive = DefensiveSample(np.empty((d, 0)), np.empty(0), np.empty(0))
        for index, (size, defensive_size) in enumerate(self.rounds):
            raise_if_cancelled()
            rng = stream.generator(index)
            u = Scrambles(rng, d, 1, size.bit_length() - 1, size).points(0, size)
            stretch = vegas_map(moved := u.copy())
            points, weight = self.integrand.region.from_unit(moved)
            height, terms = self.integrand.evaluate(points, weight := weight * stretch)
            if drawn is not None:
                drawn[end + size + defensive_size] = term_columns(points, height, weight, terms)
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
            columns = (np.arange(end, end + size, dtype=float), *self.integrand.shown(points, height, weight))
            shown = np.array([column[:_SHOWN] for column in columns])
            end += size + defensive_size
            rounds.append(Round(end, vegas_map, mean, sd / np.sqrt(size), shown))
        return Learned(tuple(rounds), vegas_map if helps else None)

    def _rare_under(self, proposal: Proposal | None) -> RareValues:
        features = self.features
        if proposal is None:
            return features.plain
        stretch = proposal.stretch(features.u)
        return RareValues(features.terms * stretch, features.weights / stretch)

    def _errors(self, rare: RareValues) -> tuple[float, float]:
        """Returns the standard error of the whole run, from what its draws would see and from what they would not."""
        draws = float(self.replicates.ends[-1])
        return float(rare.seen_error(FEW_HITS / draws, draws)), float(rare.error(FEW_HITS / draws, draws))

    @cached_property
    def _fitted(self) -> tuple[LogisticMixture, RareValues]:
        return (mixture := fit_proposal(self.features, self.integrand.at)), self._rare_under(mixture)

    def _judged(self, learned: Learned) -> Learned:
        """Returns the learned proposal with its floors, or a better one if it neglects what the search found."""
        proposal, features, replicates = learned.proposal, self.features, self.replicates
        if self.cuts is not None and isinstance(vegas_map := proposal, VegasMap):

            def mapped(u: Array) -> Array:
                stretch = vegas_map(moved := u.copy())
                return self.integrand.at(moved) * stretch

            floors = replicates.floors(mapped, vegas_map.inverse(self.cuts[None])[0], features)
            # The map may also starve the skirts of a narrow peak, in cells that hold no breakpoint.
            rare = self._rare_under(vegas_map)
            if (errors := self._errors(rare))[1] > _STARVED * errors[0]:
                floors = np.maximum(floors, features.floor(replicates.sizes, replicates.ends, rare))
            return replace(learned, floors=floors)
        if self.cuts is None:
            seen, unseen = self._errors(rare := self._rare_under(proposal))
            if features.defect or unseen > (_NEGLECT if proposal else UNSEEN_TOLERANCE) * seen:
                others = [self._fitted] if features.defect else [(proposal, rare), (None, features.plain), self._fitted]
                proposal, rare = min(others, key=lambda other: sum(np.multiply(self._errors(other[1]), _WEIGHTS)))
            if proposal:
                optimism = _OPTIMISM if isinstance(proposal, LogisticMixture) else 1.0
                floors = optimism * features.floor(replicates.sizes, replicates.ends, rare)
                return Learned(learned.rounds, proposal, floors, rare)
        return Learned(learned.rounds, None, replicates.floors(self.integrand.at, self.cuts, features))

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Progress[Learned]]:
        def frozen(learned: Learned) -> Iterator[RunningMoments]:
            return self.replicates.simulate(self.integrand, stream.child(1), detail, learned.proposal)

        with np.errstate(all="ignore"):
            learned = self._learn(stream.child(0))
        if detail and self.cuts is None:
            yield Progress(0, next(frozen(learned)), learned)  # the first frame does not wait for the search
        with np.errstate(all="ignore"):
            learned = self._judged(learned)
        for moments in frozen(learned):
            yield Progress(
                self.draws if moments.done == self.replicates.ends[-1] else self.spent + moments.done, moments, learned
            )

    def replay(self, stream: Stream, at: int) -> tuple[int, Iterable[Columns]]:
        """Returns the draws of the frozen proposal or, before those give an estimate, of the latest round."""
        drawn: dict[int, Columns] = {}
        rows = last_end(self.replicates.ends, at - self.spent)
        learned = self._learn(stream.child(0), None if rows else drawn)
        if latest := drawn.get(last_end(np.array(list(drawn), dtype=np.int64), at)):
            return len(latest[TERM]), [latest]
        proposal = self._judged(learned).proposal
        return rows, self.replicates.drawing(self.integrand, stream.child(1), proposal, is_weighted=True).columns()

    def running_estimate(self, progress: Progress[Learned], reference: IntegralReference | None) -> RunningEstimate:
        moments, learned = progress.moments, progress.learned
        # A proposal evens out the terms, but leaves a jump as high as it was.
        plain_sd = self.features.plain.usual_range / _RANGE_IN_SDS if learned.rare else 0.0
        floors = self.jump_floor(moments.terms, self.replicates.scrambles, plain_sd)
        floors = floors if learned.floors is None else np.maximum(floors, learned.floors[: len(floors)])
        # A proposal in several variables skews the scrambles' means further.
        caution = 3 if learned.rare else 2
        running = self.replicates.running_estimate(self.name, moments, floors, self.spent, caution)
        if learned.proposal is None or reference is None:
            running = self.check_terms(running, moments.terms, reference, self.replicates.scrambles)
        else:
            # Only a fitted mixture follows a pole all the way in.
            is_fitted = isinstance(learned.proposal, LogisticMixture)
            variance = self.integral_defect(reference) if is_fitted else self.plain_variance(reference)
            running = check_defect(running, variance, ADVICE)
            if learned.rare:
                running = check_unseen(
                    running, moments.terms, learned.rare, self.features, ADVICE, tolerance=_HOPELESS_NEGLECT
                )
            # In one variable, the floors already allow for the few terms that carry the variance.
            least_ess = LeastVarianceEss.LEARNED_PROPOSAL if learned.rare else LeastVarianceEss.NONE
            running = check_variance(running, moments.terms, ReferenceVariance(), ADVICE, least_ess)
        return running.after(self._while_learning(learned.rounds))

    def _while_learning(self, rounds: Sequence[Round]) -> RunningEstimate:
        ends = np.array([each.end for each in rounds], dtype=np.int64)
        means, errors = np.array([each.mean for each in rounds]), np.array([each.se for each in rounds])
        return t_interval(NAME, self.name, ends, ends, means, errors, _LEARNING_DOF, 0.0).withholding(
            True, Reason.LEARNING.given()
        )

    def map_at(self, progress: Progress[Learned], at: int) -> Proposal:
        learned = progress.learned
        so_far = [each.vegas_map for each in learned.rounds if each.end <= at]
        latest = learned.proposal if at > self.spent else so_far[-1] if so_far else None
        return latest or VegasMap.even(self.integrand.dimensions)

    def recorded(self, progress: Progress[Learned], at: int, count: int) -> Array:
        start = 0
        for each in progress.learned.rounds:
            if at <= each.end:
                return np.asarray(each.shown[:, : at - start][:, -count:])
            start = each.end
        columns = super().recorded(progress, at - self.spent, count).copy()
        columns[:1] += self.spent
        return columns

    def pattern(self, stream: Stream, progress: Progress[Learned], at: int) -> Points:
        self.map_at(progress, at)(u := first_points(stream, self.integrand.dimensions))
        return self.integrand.region.from_unit(u)[0]
