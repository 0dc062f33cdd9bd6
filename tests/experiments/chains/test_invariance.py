"""Chains that start as exact draws must still be exact draws after some steps, whatever the sampler."""

import numpy as np
import pytest
from scipy import stats

from mcgui import Chains
from mcgui.experiments.chains import modes
from mcgui.experiments.chains.mover import Mover
from mcgui.experiments.chains.samplers import discrete, gibbs, hastings, hmc, independence, langevin, metropolis, ridge
from mcgui.experiments.chains.samplers.sampler import accept
from mcgui.experiments.chains.samplers.slice import SliceSampler
from mcgui.study.planning import plan

CHAINS, STEPS, LEAST_P = 12_000, 5, 1e-4
SKEWED = {"target": "x^2 exp(-x - 2 (y - x/2)^2)", "over": "x > 0; y in R"}
COUNTED = {"model": "p ~ Beta(2, 4)\nk ~ Binomial(6, p)"}
TWO_MODES = {"model": "x ~ 0.3 Normal(-6, 0.3) + 0.7 Normal(3, 2)"}


def skewed(rng):
    x = rng.gamma(3, size=CHAINS)
    return np.array([x, rng.normal(x / 2, 0.5)]), lambda x, y: [stats.gamma.cdf(x, 3), stats.norm.cdf(y, x / 2, 0.5)]


def counted(rng):
    def uniforms(p, k):
        return [stats.beta.cdf(p, 2, 4), stats.binom.cdf(k, 6, p) - rng.random(CHAINS) * stats.binom.pmf(k, 6, p)]

    p = rng.beta(2, 4, CHAINS)
    return np.array([p, rng.binomial(6, p)]), uniforms


def two_modes(rng):
    x = np.where(rng.random(CHAINS) < 0.3, rng.normal(-6, 0.3, CHAINS), rng.normal(3, 2, CHAINS))
    return x[None], lambda x: [0.3 * stats.norm.cdf(x, -6, 0.3) + 0.7 * stats.norm.cdf(x, 3, 2)]


def lenient(rng, log_ratio):
    return accept(rng, log_ratio / 2)


def fixed_bracket(self, rng, points, row, level):
    return points[row] + self.metric.sd[row] * np.array([[-0.5], [1.0]])


# Each with a fault that a textbook warns of.
VARIANTS = {
    "metropolis": (SKEWED, skewed, (metropolis, "accept", lenient)),
    "metropolis, typed scale": (SKEWED | {"scale": 1.5}, skewed, (metropolis, "accept", lenient)),
    "independence": (SKEWED, skewed, (independence.Independence, "_log_weight", lambda _, at: at.log_density)),
    "independence, typed": (
        SKEWED | {"proposal": "x ~ Exponential(0.3); y ~ Normal(1.5, 1.5)"},
        skewed,
        (independence.Independence, "_log_weight", lambda _, at: at.log_density),
    ),
    "hastings": (
        SKEWED | {"proposal": "x ~ LogNormal(log(x), 0.4); y ~ Uniform(y - 0.5, y + 0.7)"},
        skewed,
        (hastings, "log_proposal", lambda target, new, old: 0.0),
    ),
    "hastings, jointly": (
        SKEWED | {"proposal": "x, y ~ MultiNormal([0.8 x, y], [[1, 0.5], [0.5, 0.5]])"},
        skewed,
        (hastings, "log_proposal", lambda target, new, old: 0.0),
    ),
    "gibbs": (SKEWED, skewed, (gibbs._Grid, "log_density", lambda _, places: 0 * places)),
    "gibbs, typed": (
        SKEWED | {"conditionals": "y ~ Normal(x/2, 0.5)"},
        skewed,
        (gibbs, "redrawn", lambda sampler, rng, at, law: (sampler.at(at.points * [[1], [1.05]]), 0 * at.log_density)),
    ),
    "slice": (SKEWED, skewed, (SliceSampler, "_bracket", fixed_bracket)),
    "langevin": (SKEWED, skewed, (langevin, "half_squares", lambda rows: 0.0)),
    "hmc": (SKEWED, skewed, (hmc, "half_squares", lambda rows: 0.0)),
    "hmc, with a count": (COUNTED, counted, (discrete, "accept", lenient)),
    "hmc, along a ridge": (COUNTED, counted, (ridge, "accept", lenient)),
    "hmc, with jumps": (TWO_MODES, two_modes, (modes, "accept", lenient)),
}


def least_p_value(name):
    settings, exact, _ = VARIANTS[name]
    sampler, rng = name.split(",")[0], np.random.default_rng(1)
    problem = plan(Chains(**settings, sampler=sampler)).cases.models[0].problem
    mover, (values, uniforms) = Mover(problem, sampler, modes.Modes(problem.landscape), rng), exact(rng)
    space = mover.sampler.space
    with np.errstate(all="ignore"):
        mover.position = mover.sampler.at(space.points(values))
        if "ridge" in name:
            mover._warmup.ridge_jumps = [ridge.RidgeJump(space, mover.position.points, row=1, continuous=1)]
        for _ in range(STEPS):
            mover.move(is_warming=False)
    moved = space.values(mover.position.points)
    return min(stats.kstest(each, "uniform").pvalue for each in uniforms(*moved)), (moved != values).mean()


@pytest.mark.parametrize("name", VARIANTS)
def test_a_sampler_moves_and_keeps_the_target(name):
    p_value, moved = least_p_value(name)
    assert p_value > LEAST_P
    assert moved > 0.6


@pytest.mark.parametrize("name", VARIANTS)
def test_a_broken_sampler_is_rejected(name, monkeypatch):
    monkeypatch.setattr(*VARIANTS[name][2])
    assert least_p_value(name)[0] < LEAST_P
