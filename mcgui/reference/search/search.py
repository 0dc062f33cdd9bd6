"""The search itself: it picks the features to follow, climbs each, and pools what it finds."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mcgui.base.arrays import Array, Range
from mcgui.base.special_functions import expit, logit
from mcgui.base.streams import PILOT, uniforms
from mcgui.language.evaluation.formula import Formula
from mcgui.language.tree import Node
from mcgui.probability.region import Points, Region
from mcgui.reference.integrand import Integrand
from mcgui.reference.search.cells import unit_breakpoints, whole_rule
from mcgui.reference.search.features import split_formula
from mcgui.reference.search.rare_draws import scores_of_rare_draws
from mcgui.reference.search.sample import Ascent, FeatureSample
from mcgui.reference.search.score import BOUNDARY, FeatureScore, Score, log_size
from mcgui.reference.search.splitting import PARTICLES, Climb, Level, climb

_PLAIN_DRAWS = 4096
_MOST_HIDDEN, _MOST_SEEN = 24, 2  # features followed, of those that the plain draws miss, and of the rest
_SEEN = 60  # effective plain draws on a feature
_MOST_TILTED = 2  # alternatives of the whole formula that are also followed under a proposal
_MOST_WORK = 2e7  # the cost of a score times its evaluations, over all features: some seconds
_MOST_SCREENED, _LEAST_SCREENED = 1e5, 4  # the cost of the features that are tried, once there are this many
_OVERHEAD = 1000  # the cost of a move itself
_FULL_LEVELS, _LEAST_KEPT = 14, 64  # a longer climb keeps fewer particles of each level, to bound the memory
_BOX_MARGIN = 0.3  # of the width of the box around a level's particles


@np.errstate(all="ignore")
def search(integrand: Integrand, proposal: Region | None = None) -> FeatureSample:
    """Follows each feature of the formula, and with a proposal also the terms that it would give.

    In one variable the features are the breakpoints, and a quadrature rule between them is the sample.
    """
    if (cuts := unit_breakpoints(integrand)) is not None:
        u, weights = whole_rule(cuts)
        return _sample(integrand, u[None], weights)
    d, rng = integrand.dimensions, PILOT.generator(7)
    plain = uniforms(rng, d * _PLAIN_DRAWS).reshape(d, -1)
    scores = _scores(integrand, proposal, integrand.region.from_unit(plain.copy())[0])
    chosen = _chosen([*scores_of_rare_draws(integrand, plain), *scores], plain)
    climbs, work = [], _MOST_WORK
    for index, (score, start) in enumerate(chosen):
        cost = score.cost + _OVERHEAD
        found = climb(score, start, rng, most_moves=int(work / min(len(chosen) - index, 2) / cost))
        work -= cost * found.moves
        if found.levels:
            climbs.append((score, _thinned(found)))
    return _pooled(integrand, plain, climbs, rng)


def _sample(integrand: Integrand, u: Array, weights: Array) -> FeatureSample:
    terms = integrand.at(u)
    is_finite = np.isfinite(terms)  # a point may round onto a pole
    return FeatureSample(integrand.region, u, weights * is_finite, np.where(is_finite, terms, 0.0))


def _scores(integrand: Integrand, proposal: Region | None, points: Points) -> list[Score]:
    region = integrand.region

    def seen_range(node: Node) -> Range:
        values = Formula(node).raw(points)
        return float(np.min(values)), float(np.max(values))

    def tilt(points: Points) -> Array:
        return np.asarray(region.log_plain(points) - (proposal or region).log_plain(points))

    whole, parts = split_formula(integrand.formula.tree, seen_range)
    scores: list[Score] = [FeatureScore(feature, region, points, tilt) for feature in whole[:_MOST_TILTED] if proposal]
    for feature in whole + parts:
        if sum(score.cost for score in scores) > _MOST_SCREENED and len(scores) >= _LEAST_SCREENED:
            break
        scores.append(FeatureScore(feature, region, points))
    return [score for score in scores if score.axes]


def _chosen(scores: Sequence[Score], plain: Array) -> list[tuple[Score, Level]]:
    """Returns the features to follow, each with its start."""
    logits = logit(plain)
    hidden, seen = list[tuple[Score, Level]](), list[tuple[Score, Level]]()
    for score in scores:
        start = Level(-math.inf, 0.0, logits[score.axes], score(plain[score.axes]))
        (seen if isinstance(score, FeatureScore) and _effective_draws(start.scores) >= _SEEN else hidden).append(
            (score, start)
        )
    return seen[:_MOST_SEEN] + hidden[:_MOST_HIDDEN]


def _effective_draws(scores: Array) -> float:
    sizes = log_size(scores[scores > BOUNDARY])
    shares = np.exp(sizes - sizes.max(initial=-math.inf))
    return float(shares.sum() ** 2 / np.square(shares).sum())


def _thinned(found: Climb) -> Climb:
    """Thins the levels beyond those that most runs reach."""
    kept = max(_LEAST_KEPT, PARTICLES * _FULL_LEVELS // len(found.levels))
    deep = [replace(each, logits=each.logits[:, :kept], scores=each.scores[:kept]) for each in found.levels]
    return replace(found, levels=(*found.levels[: _FULL_LEVELS // 2], *deep[_FULL_LEVELS // 2 :]))


def _pooled(
    integrand: Integrand, plain: Array, climbs: Sequence[tuple[Score, Climb]], rng: np.random.Generator
) -> FeatureSample:
    """Weights all points as draws from one mixture of the levels, so that a feature found twice counts once."""
    parts = [plain]
    for score, found in climbs:
        # Every level has the same values of the other variables, whose noise would hide how the terms grow.
        others = uniforms(rng, len(plain) * PARTICLES).reshape(len(plain), -1)
        for level in found.levels:
            parts.append(others[:, : len(level.scores)].copy())
            parts[-1][score.axes] = expit(level.logits)
    u = np.hstack(parts)
    all_scores = [score(u[score.axes]) for score, _ in climbs]
    density = np.full(u.shape[1], float(_PLAIN_DRAWS))
    for (score, found), scores in zip(climbs, all_scores, strict=True):
        density += _density(found.levels, u[score.axes], scores)
    sample, ascents, start = _sample(integrand, u, 1 / density), [], _PLAIN_DRAWS
    for (score, found), scores in zip(climbs, all_scores, strict=True):
        rows = start + np.cumsum([0, *(len(level.scores) for level in found.levels)])
        log_sizes = np.where(scores > BOUNDARY, log_size(scores), -math.inf)
        ascents.append(
            Ascent(
                score.axes,
                rows,
                np.array([level.log_chance for level in found.levels]),
                _centres(score, found.levels, len(u)),
                log_sizes[start : (start := rows[-1])],
                np.exp(log_sizes) if score.is_size else np.zeros(len(log_sizes)),
                score.is_region,
                found.is_unbounded,
            )
        )
    return replace(sample, ascents=tuple(ascents))


def _density(levels: Sequence[Level], u: Array, scores: Array) -> Array:
    """Returns how densely the levels' particles lie at each point.

    A high score is not enough: particles that climbed one of two peaks must not be credited with the other.
    """
    reached = np.searchsorted([level.threshold for level in levels], scores, side="right")
    for count in range(len(levels), 0, -1):
        rows, logits = np.flatnonzero(reached == count), np.ascontiguousarray(levels[count - 1].logits)
        low, high = logits.min(axis=1, keepdims=True), logits.max(axis=1, keepdims=True)
        margin = _BOX_MARGIN * (high - low)
        own = u.take(rows, axis=1)
        reached[rows] -= ((own < expit(low - margin)) | (own > expit(high + margin))).any(axis=0)
    return np.cumsum([0.0, *(len(level.scores) * math.exp(-level.log_chance) for level in levels)])[reached]


def _centres(score: Score, levels: Sequence[Level], dimensions: int) -> Array:
    """Returns the middle of each level, or its best particle where it has several parts or is curved."""
    middles = expit(np.array([level.logits.mean(axis=1) for level in levels]).T)
    best = expit(np.array([level.logits[:, level.scores.argmax()] for level in levels]).T)
    centres = np.full((dimensions, len(levels)), 0.5)
    centres[score.axes] = np.where(score(middles.copy()) >= [level.threshold for level in levels], middles, best)
    return centres
