"""Multilevel splitting: particles climb a score through nested sets, each an eighth of the one before.

Each level is a sample of the points that score above its threshold, with their chance. Particles move in the logits
of the unit cube, where a pole at a corner and a far tail are both a steady drift.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mcgui.base.arrays import Array, Mask
from mcgui.base.special_functions import expit
from mcgui.base.threads import raise_if_cancelled
from mcgui.reference.search.score import BOUNDARY, log_size

PARTICLES = 512
_SPLIT = 8  # one particle in this many survives a level
_LOG_SPLIT = math.log(_SPLIT)
_SHARES = [slice(*ends) for ends in pairwise((0, 170, 256, 342, 427, PARTICLES))]  # of each kind of local move

# When to stop. Growth is the rise in log size for a fall of 1 in log chance: from 1/2 on, the variance is infinite.
_LEVELLED_GROWTH, _LEVELLED_APPROACH = 0.05, 0.002  # of a size, and of the way to a region that may not exist
_SLOWING = 0.7  # growth that is under this share of the level before is ending
# The chance, the growth, and the levels that it is measured over. The best particles are 500 times rarer still.
_FADED = ((5e-4, 0.2, 2), (1e-6, 0.35, 3))
_FARTHEST_LOGIT, _FINEST_STEP = 31.0, 1e-12  # floats resolve little more
_MOST_LEVELS = 160  # a chance of 1e-144
_WALL = 36.0  # expit is 1 from here

# The moves. They go on until the particles' ranks by score are no more correlated with their first than `_MIXED`.
_MOST_MOVES, _MIXED = 30, 0.25
_GENTLE_GROWTH, _FEW_MOVES = 0.2, 5  # such growth hides little, so rough levels will do
_INDEPENDENT_MOVES = (0, 2)
_RANDOM_WALK = 2.4  # over √d, the best step of a random walk on a normal law
_TARGET_ACCEPTANCE, _ADAPTATION = 0.35, 3.0  # quick, since a thin strip needs steps 8 times shorter at each level
_WIDENING = 1.1  # of the fitted normal law, whose tails are lighter than the particles'
_LEAST_EFFECTIVE = 40  # draws from the fitted law; with these, they measure a level better than the product of shares


@dataclass(frozen=True)
class Level:
    threshold: float
    log_chance: float
    logits: Array  # a row for each variable
    scores: Array


@dataclass(frozen=True)
class Climb:
    levels: tuple[Level, ...]
    moves: int
    is_unbounded: bool  # it was still rising where it had to stop


def climb(score: Callable[[Array], Array], start: Level, rng: np.random.Generator, most_moves: int) -> Climb:
    """Climbs from a sample of the whole cube until the score levels off, stops mattering, or outruns the floats."""
    mover, levels, level = _Mover(score, rng), list[Level](), start
    while not _has_levelled(level) and not _has_faded(levels):
        raise_if_cancelled()
        chosen = _survivors(level.scores)
        is_at_edge = np.abs(level.logits[:, chosen]).max(axis=0).mean() > _FARTHEST_LOGIT
        is_infinite = np.isinf(level.scores[chosen]).any()
        if (
            is_at_edge
            or is_infinite
            or mover.finest < _FINEST_STEP
            or len(levels) >= _MOST_LEVELS
            or mover.moves >= most_moves
        ):
            return Climb(tuple(levels), mover.moves, is_unbounded=True)
        is_gentle = bool(levels) and _rise(level) < _GENTLE_GROWTH * _LOG_SPLIT
        levels.append(level := mover.next_level(level, chosen, _FEW_MOVES if is_gentle else _MOST_MOVES))
    return Climb(tuple(levels), mover.moves, is_unbounded=False)


def _survivors(scores: Array) -> Mask:
    threshold = np.partition(scores, -PARTICLES // _SPLIT)[-PARTICLES // _SPLIT]
    return np.asarray(scores >= threshold if threshold > scores.min() else scores > threshold)


def _has_levelled(level: Level) -> bool:
    ranked = np.sort(level.scores)
    if ranked[0] == ranked[-1]:
        return True
    # A plain sample has no threshold, so its median stands in for one.
    lowest = 0 if level.log_chance else len(ranked) // 2
    marks = ranked[[lowest, -len(ranked) // _SPLIT, -len(ranked) // _SPLIT**2]]
    if marks[0] < BOUNDARY < ranked[-1] and (level.log_chance or marks[1] < BOUNDARY):
        return False
    behind, ahead = np.diff(log_size(marks)) / _LOG_SPLIT
    if marks[1] < BOUNDARY:
        return bool(0 < ahead < min(_LEVELLED_APPROACH, _SLOWING * behind))
    if marks[0] < BOUNDARY:
        behind = math.inf
    return bool(ahead < _LEVELLED_GROWTH and ahead <= _SLOWING * behind and (ahead > 0 or marks[1] == ranked[-1]))


def _rise(level: Level) -> float:
    """Returns the rise in log size up to the next level, or infinity outside the feature's region."""
    ranked = np.sort(level.scores)[[0, -PARTICLES // _SPLIT]]
    return float(np.diff(log_size(ranked))[0]) if ranked[0] > BOUNDARY else math.inf


def _growth(earlier: Level, later: Level) -> float:
    if earlier.threshold < BOUNDARY:
        return math.inf
    rise = np.diff(log_size(np.array([earlier.threshold, later.threshold])))[0]
    return float(rise / (earlier.log_chance - later.log_chance))


def _has_faded(levels: list[Level]) -> bool:
    """Returns whether a rare feature grows too slowly for anything further on to matter."""
    return any(
        len(levels) > trend
        and levels[-1].log_chance < math.log(chance)
        and _growth(levels[-1 - trend], levels[-1]) < most
        for chance, most, trend in _FADED
    )


def _log_prior(u: Array) -> Array:
    return np.asarray(np.log(u * (1 - u)).sum(axis=0))


@dataclass
class _Particles:
    logits: Array
    scores: Array
    log_prior: Array


class _Mover:
    """Metropolis moves that keep particles evenly spread above a threshold."""

    def __init__(self, score: Callable[[Array], Array], rng: np.random.Generator) -> None:
        self.score, self.rng = score, rng
        self.step = 0.5  # as a share of the particles' spread
        self.finest = 1.0  # in logits
        self.moves = 0
        self.drift: Array = np.zeros(1)  # along the latest climb, as far as makes the chance fall about tenfold

    def next_level(self, level: Level, chosen: Mask, most_moves: int) -> Level:
        threshold, log_chance = float(level.scores[chosen].min()), level.log_chance + math.log(chosen.mean())
        parents = np.resize(self.rng.permutation(np.flatnonzero(chosen)), PARTICLES)
        logits = level.logits[:, parents]  # its layout fixes the rounding of means, on which ties and saved runs hang
        particles = _Particles(logits, level.scores[parents], _log_prior(expit(logits)))
        earlier_centre, earlier_sd = _mean_and_sd(level.logits)
        drift = logits.mean(axis=1, keepdims=True) - earlier_centre
        self.drift = drift * (_RANDOM_WALK * np.abs(drift).max() / np.square(drift).sum() if drift.any() else 0.0)
        ranked = np.sort(particles.scores)
        first_ranks = _centred_ranks(ranked, particles.scores)
        # With a single survivor there is no spread to fit, so the level before lends some.
        least_spread = earlier_sd / _SPLIT**2 + _FINEST_STEP**2
        for move in range(most_moves):
            if move % 2 == 0:
                centre, sd = _mean_and_sd(particles.logits)
                spread = _WIDENING * np.maximum(sd, least_spread)
            if move in _INDEPENDENT_MOVES:
                log_chance = self._move_independently(particles, threshold, centre, spread) or log_chance
            else:
                self._move_locally(particles, threshold, centre, spread)
            self.moves += 1
            is_due = move > _INDEPENDENT_MOVES[-1]
            if is_due and _are_mixed(first_ranks, _centred_ranks(ranked, particles.scores)):
                break
        self.finest = self.step * float(spread.min())
        return Level(threshold, log_chance, particles.logits, particles.scores)

    def _try(self, particles: _Particles, threshold: float, logits: Array, log_odds: Array) -> tuple[_Particles, Mask]:
        """Returns the proposals, and which were accepted. `log_odds` makes up for their not being symmetric."""
        logits = np.minimum(np.maximum(logits, -_WALL), _WALL)
        log_prior = _log_prior(u := expit(logits))
        proposed = _Particles(logits, self.score(u), log_prior)
        is_likely = log_prior - particles.log_prior + log_odds > -self.rng.standard_exponential(PARTICLES)
        accepted = (proposed.scores >= threshold) & is_likely
        moved = accepted.nonzero()[0]
        particles.logits[:, moved] = logits.take(moved, axis=1)
        particles.scores[moved], particles.log_prior[moved] = proposed.scores[moved], log_prior[moved]
        return proposed, accepted

    def _move_independently(
        self, particles: _Particles, threshold: float, centre: Array, spread: Array
    ) -> float | None:
        """Proposes from the fitted law. Returns the level's log chance, if those draws measure it reliably.

        Measured so, errors do not pile up from one level to the next.
        """
        fresh = self.rng.standard_normal(particles.logits.shape)
        depth = _depth(fresh)
        log_odds = depth - _depth((particles.logits - centre) / spread)
        proposed, _ = self._try(particles, threshold, centre + spread * fresh, log_odds)
        log_weights = (proposed.log_prior + depth)[proposed.scores >= threshold]
        weights = np.exp(log_weights - log_weights.max(initial=-math.inf))
        if weights.sum() ** 2 <= _LEAST_EFFECTIVE * np.square(weights).sum():
            return None
        return float(log_weights.max() + np.log(math.sqrt(math.tau) * spread).sum() + np.log(weights.sum() / PARTICLES))

    def _move_locally(self, particles: _Particles, threshold: float, centre: Array, spread: Array) -> None:
        """Makes moves of five kinds, since no one kind suits peaks, strips, slanted ridges, corners and tails alike."""
        standard = (particles.logits - centre) / spread
        noise = self.rng.standard_normal(standard.shape)
        order = self.rng.permutation(PARTICLES)
        whole, single, along, outward, onward = (order[share] for share in _SHARES)
        # Crank–Nicolson steps leave the fitted law as it is, so they are accepted in any dimension.
        steps = np.minimum(self.step * np.exp(self.rng.standard_normal(PARTICLES)), 1.0)
        steps[order[len(whole) :]] = 0.0
        moved = np.sqrt(1 - steps**2) * standard + steps * noise
        rows = self.rng.integers(len(standard), size=len(single))
        moved[rows, single] = noise[rows, single]
        log_odds = _depth(moved) - _depth(standard)
        # The line between two particles lies along any ridge that they share.
        reach = np.exp(-self.rng.standard_exponential(len(along))) * _RANDOM_WALK / math.sqrt(len(standard))
        line = standard.take(single[: len(along)], axis=1) - standard.take(whole[: len(along)], axis=1)
        moved[:, along] = moved.take(along, axis=1) + reach * line
        logits = centre + spread * moved
        # The fitted law is too light in the direction of the climb, where a pole or a tail goes on and on.
        logits[:, onward] = logits.take(onward, axis=1) + self.drift * noise[0][onward]
        # Whichever corner a particle is in, this keeps the ratios of its distances from the faces.
        cornered = logits.take(outward, axis=1)
        sizes = np.abs(cornered) + _RANDOM_WALK * noise[0][outward] / len(standard)
        logits[:, outward] = np.where(sizes.min(axis=0) > 0, np.copysign(sizes, cornered), cornered)
        _, accepted = self._try(particles, threshold, logits, log_odds)
        acceptance = np.count_nonzero(accepted[whole]) / len(whole)
        self.step = min(1.0, self.step * math.exp(_ADAPTATION * (acceptance - _TARGET_ACCEPTANCE)))


def _mean_and_sd(logits: Array) -> tuple[Array, Array]:
    mean = logits.sum(axis=1, keepdims=True) / logits.shape[1]
    return mean, np.sqrt(np.square(logits - mean).sum(axis=1, keepdims=True) / logits.shape[1])


def _centred_ranks(ranked: Array, scores: Array) -> Array:
    ranks = ranked.searchsorted(scores)
    return np.asarray(ranks - ranks.sum() / len(ranks))


def _are_mixed(first: Array, latest: Array) -> bool:
    return not first @ latest > _MIXED * math.sqrt((first @ first) * (latest @ latest))


def _depth(standard: Array) -> Array:
    """Returns how far the standard normal's log density at each point is below its peak."""
    return np.asarray(np.einsum("in,in->n", standard, standard) / 2)
