"""Learns a proposal from a small share of the budget, then freezes it and sends Sobol points through it.

The draws that taught it are left out of the estimate, which is therefore unbiased.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mcgui.core.estimate import Counts, Doubt, Track
from mcgui.core.intervals import Spread, flawed, interval_track, judge
from mcgui.core.region import Points
from mcgui.core.scope import Scope
from mcgui.core.streams import Stream
from mcgui.core.work import checkpoint
from mcgui.experiments.integration.cells import root_mean_square
from mcgui.experiments.integration.findings import Survey
from mcgui.experiments.integration.integrand import Integrand
from mcgui.experiments.integration.ladder import Ladder, first_points
from mcgui.experiments.integration.method import ADVICE, NAME, Method, Progress, plain_spread
from mcgui.experiments.integration.sequence import Scrambles
from mcgui.experiments.integration.warp import Warp
from mcgui.formula.tree import Array

_LEARNING_SHARE = 0.15
_ROUNDS = [64, 64, 128, 128, 256, 256, 512, 512, 1024, 2048, 4096, 8192, 16384, 16384]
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


class Adaptive(Method):
    name, label = "adaptive", "Adaptive"

    def __init__(self, integrand: Integrand, marks: Counts, scope: Scope) -> None:
        super().__init__(integrand, marks, scope)
        self.rounds = _ROUNDS[: np.searchsorted(np.cumsum(_ROUNDS), _LEARNING_SHARE * self.draws)]
        self.spent = sum(self.rounds)
        self.ladder = Ladder.within(self.draws - self.spent, least=self.spent // 8)

    def _learn(self, stream: Stream) -> Learned:
        d = self.integrand.dimensions
        warp, rounds, end, helps = Warp.even(d), list[Round](), 0, False
        for index, size in enumerate(self.rounds):
            checkpoint()
            u = Scrambles(stream.generator(index), d, 1, size.bit_length() - 1, size).points(0, size)
            stretch = warp(moved := u.copy())
            points, weight = self.integrand.region.from_unit(moved)
            height, terms = self.integrand.evaluate(points, weight * stretch)
            mean, even = float(terms.mean()), np.full(size, 1 / size)
            sd = root_mean_square(terms - mean, even)
            helps = 1.3 * sd < root_mean_square(terms / stretch - mean, stretch / size)
            warp, end = warp.refined(u, terms, min(64, max(8, size // (8 if d == 1 else 32)))), end + size
            shown = np.array([column[:256] for column in self.integrand.shown(points, height)])
            rounds.append(Round(end, warp, mean, sd / np.sqrt(size), shown))
        if not helps:
            return Learned(tuple(rounds), None, self.ladder.floors(self.integrand.at, self.cuts))

        def warped(u: Array) -> Array:
            stretch = warp(moved := u.copy())
            return self.integrand.at(moved) * stretch

        return Learned(
            tuple(rounds), warp, self.ladder.floors(warped, None if self.cuts is None else warp.inverse(self.cuts))
        )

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
        floors = learned.floors if learned.warp else self.ladder.raised(learned.floors, survey)
        caution = 3 if learned.warp and self.cuts is None else 2
        track = self.ladder.track(self.name, self.integrand, tally, floors, self.spent, caution)
        if learned.warp is None:
            track = self.vouched(track, tally.a, survey, self.ladder.scrambles)
        else:
            # Under a good proposal most terms are alike, so it is normal for a few to carry the variance.
            # In one variable the floors already allow for those.
            carriers = 4 if self.cuts is None else 0
            track = flawed(track, plain_spread(survey))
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
