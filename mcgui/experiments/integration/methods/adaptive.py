"""Learns a proposal from a small share of the budget, then freezes it and sends Sobol points through it.

The draws that taught it are left out of the estimate, which is therefore unbiased.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mcgui.base.arrays import Array, Counts
from mcgui.base.diagnostic import Doubt
from mcgui.base.streams import PILOT, Stream, uniforms
from mcgui.base.threads import checkpoint
from mcgui.experiments.integration.methods.defensive_sample import Scouts
from mcgui.experiments.integration.methods.method import ADVICE, NAME, Method, Progress, plain_spread
from mcgui.experiments.integration.methods.replicates import Ladder, first_points
from mcgui.probability.region import Points
from mcgui.probability.sobol import Scrambles
from mcgui.probability.vegas_map import Warp
from mcgui.reference.findings import Survey
from mcgui.reference.floors.cells import root_mean_square
from mcgui.reference.integrand import Integrand
from mcgui.reference.variance import Spread
from mcgui.settings.scope import Scope
from mcgui.statistics.checks import flawed, judge
from mcgui.statistics.estimate import Track
from mcgui.statistics.intervals import interval_track

_LEARNING_SHARE = 0.15
_ROUNDS = [64, 64, 128, 128, 256, 256, 512, 512, 1024, 2048, 4096, 8192, 16384, 16384]
_MOST_SCOUTS = 1024  # in a round
_AUDIT = 16384
_ENOUGH = 30  # with this many scouts on the integral, no other part of its size can have escaped them
_LEAST_HITS = 10
_BLIND = Doubt("too rare to check", f"The integrand is zero so often that a part of it may be unseen. {ADVICE}")
_LEARNING = Doubt("still learning", "The proposal is still learning; the estimate proper starts once it is frozen.")


@dataclass(frozen=True)
class Round:
    end: int
    warp: Warp  # as it was after this round
    mean: float
    se: float
    shown: Array


@dataclass(frozen=True)
class Learned:
    rounds: tuple[Round, ...]
    warp: Warp | None  # None if no proposal beat even draws by enough to be worth its roughness
    floors: Array
    blind: bool = False  # the integrand is zero at nearly every even draw, so another part of it may lie unseen


class Adaptive(Method):
    name, label = "adaptive", "Adaptive"

    def __init__(self, integrand: Integrand, marks: Counts, scope: Scope) -> None:
        super().__init__(integrand, marks, scope)
        # In one variable, quadrature knows what the proposal might miss.
        rounds = [(size, min(size // 2, _MOST_SCOUTS) * (integrand.dimensions > 1)) for size in _ROUNDS]
        self.rounds = rounds[: np.searchsorted(np.sum(rounds, axis=1).cumsum(), _LEARNING_SHARE * self.draws)]
        self.spent = sum(map(sum, self.rounds))
        self.ladder = Ladder.within(self.draws - self.spent, least=self.spent // 8)

    def _learn(self, stream: Stream) -> Learned:
        d = self.integrand.dimensions
        warp, rounds, end, helps = Warp.even(d), list[Round](), 0, False
        scouts = Scouts(np.empty((d, 0)), np.empty(0))
        for index, (size, scouting) in enumerate(self.rounds):
            checkpoint()
            rng = stream.generator(index)
            u = Scrambles(rng, d, 1, size.bit_length() - 1, size).points(0, size)
            stretch = warp(moved := u.copy())
            points, weight = self.integrand.region.from_unit(moved)
            height, terms = self.integrand.evaluate(points, weight * stretch)
            mean, even = float(terms.mean()), np.full(size, 1 / size)
            sd = root_mean_square(terms - mean, even)
            helps = 1.3 * sd < root_mean_square(terms / stretch - mean, stretch / size)
            if scouting:
                places = uniforms(rng, d * scouting).reshape(d, -1)
                scouts = scouts.joined(places, np.nan_to_num(self.integrand.at(places)), warp)
                found, weighted = scouts.lessons(warp, math.hypot(mean, sd), size)
                u, terms = np.hstack([u, found]), np.append(terms, weighted)
            warp, end = warp.refined(u, terms, min(64, max(8, size // (8 if d == 1 else 32)))), end + size + scouting
            shown = np.array([column[:256] for column in self.integrand.shown(points, height)])
            rounds.append(Round(end, warp, mean, sd / np.sqrt(size), shown))
        if not helps:
            return Learned(tuple(rounds), None, self.ladder.floors(self.integrand.at, self.cuts))
        if self.cuts is None:
            return self._audited(tuple(rounds), warp, scouts, math.hypot(mean, sd))

        def warped(u: Array) -> Array:
            stretch = warp(moved := u.copy())
            return self.integrand.at(moved) * stretch

        return Learned(tuple(rounds), warp, self.ladder.floors(warped, warp.inverse(self.cuts)))

    @cached_property
    def _pilot(self) -> tuple[Array, Array]:
        """Even draws that no seed changes. Like quadrature, they judge a run and are no part of its estimate."""
        places = uniforms(PILOT.generator(6), self.integrand.dimensions * _AUDIT).reshape(-1, _AUDIT)
        return places, np.nan_to_num(self.integrand.at(places))

    def _audited(self, rounds: tuple[Round, ...], warp: Warp, scouts: Scouts, usual: float) -> Learned:
        if scouts.carriers < _ENOUGH:
            scouts = scouts.joined(*self._pilot, warp)
        floors, draws = scouts.floors(warp, usual, self.ladder.ends), int(self.ladder.ends[-1])
        if floors[-1] > scouts.root_mean_square / math.sqrt(draws):
            return Learned(rounds, None, np.zeros(len(floors)))  # even draws would do better
        return Learned(rounds, warp, floors, blind=scouts.hits < _LEAST_HITS)

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Progress]:
        with np.errstate(all="ignore"):
            learned = self._learn(stream.child(0))
        for tally in self.ladder.climb(self.integrand, stream.child(1), detail, learned.warp):
            yield Progress(
                self.draws if tally.done == self.ladder.ends[-1] else self.spent + tally.done, tally, learned
            )

    def track(self, progress: Progress, survey: Survey | None) -> Track:
        tally = progress.tally
        learned: Learned = progress.own
        # Quadrature's floors are for even draws. Without them, the interval must be more cautious.
        floors = self.ladder.raised(learned.floors, survey, even=learned.warp is None)
        caution = 3 if learned.warp and self.cuts is None else 2
        track = self.ladder.track(self.name, self.integrand, tally, floors, self.spent, caution)
        if learned.warp is None:
            track = self.vouched(track, tally.a, survey, self.ladder.scrambles)
        else:
            # Under a good proposal most terms are alike, so it is normal for a few to carry the variance.
            # In one variable the floors already allow for those.
            carriers = 4 if self.cuts is None else 0
            track = flawed(track, plain_spread(survey)).doubting(
                learned.blind and not (survey and survey.exact), _BLIND
            )
            track = judge(track, tally.a.n, tally.a.sd, tally.a.effective, Spread(), ADVICE, carriers)
        ends = np.array([each.end for each in learned.rounds], dtype=np.int64)
        means, errors = (np.array([getattr(each, name) for each in learned.rounds]) for name in ("mean", "se"))
        early = interval_track(NAME, self.name, ends, ends, means, errors, 100, 0.0)
        columns = {
            name: np.append(getattr(early, name), getattr(track, name))
            for name in ("at", "n", "value", "se", "low", "high")
        }
        verdict = np.append(np.full(len(ends), len(track.doubts) + 1), track.verdict)
        return replace(track, **columns, doubts=(*track.doubts, _LEARNING), verdict=verdict)  # type: ignore[arg-type]

    def warp_at(self, progress: Progress, at: int) -> Warp:
        learned: Learned = progress.own
        warps = [each.warp for each in learned.rounds if each.end <= at] if at <= self.spent else [learned.warp]
        return (warps[-1] if warps else None) or Warp.even(self.integrand.dimensions)

    def latest(self, progress: Progress, at: int, count: int) -> Array:
        start = 0
        for each in progress.own.rounds:
            if at <= each.end:
                return np.asarray(each.shown[:, : at - start][:, -count:])
            start = each.end
        return super().latest(progress, at - self.spent, count)

    def pattern(self, stream: Stream, progress: Progress, at: int) -> Points:
        self.warp_at(progress, at)(u := first_points(stream, self.integrand.dimensions))
        return self.integrand.region.from_unit(u)[0]
