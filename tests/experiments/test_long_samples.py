"""The interpolated log likelihood of a long sample, against its plain sum."""

import numpy as np
import pytest

from mcgui.experiments.bayes.likelihood import Likelihood
from mcgui.language.evaluation.formula import Formula
from mcgui.language.reading.distribution import read_distribution
from mcgui.language.syntax.parser import parse
from mcgui.probability.distribution import Distribution

RNG = np.random.default_rng(1)
SAMPLE = 3 + RNG.standard_cauchy(400)
DRAWS = np.concatenate([3 + 0.3 * RNG.standard_cauchy(3000), [0.0, 1e-310, -1e305, np.inf], np.full(100, 2.0)])


def law(text):
    return Distribution(read_distribution(text, ["theta", "x"]))


def formula(text):
    return Formula(parse(text, ["theta", "x"]))


@pytest.mark.parametrize(
    ("source", "sample"),
    [
        (law("Cauchy(theta, 1)"), SAMPLE),
        (law("Laplace(theta, 1)"), SAMPLE),
        (law("Weibull(theta, 2)"), np.abs(SAMPLE)),
        (law("Uniform(0, theta)"), np.abs(SAMPLE) % 3),
        (formula("1/(1 + abs(x - theta)^3)"), SAMPLE),
    ],
)
def test_interpolation_agrees_with_the_plain_sum(source, sample):
    likelihood = Likelihood(source, "theta", sample)
    np.testing.assert_allclose(likelihood.at_draws(DRAWS), likelihood(DRAWS), rtol=1e-12)


@pytest.mark.parametrize(
    "source", [law("0.5 N(theta, 1e-9) + 0.5 N(0, 100)"), formula("1 + exp(-((x - theta)/1e-9)^2)")]
)
def test_a_peak_between_the_nodes_is_not_smoothed_away(source):
    likelihood, draws = Likelihood(source, "theta", SAMPLE), np.append(DRAWS[:3000], SAMPLE)
    np.testing.assert_allclose(likelihood.at_draws(draws), likelihood(draws), rtol=1e-12, atol=1e-11)


def test_few_terms_are_evaluated_and_earlier_calls_change_nothing(monkeypatch):
    sample, draws = 3 + RNG.standard_cauchy(5000), RNG.normal(3, 0.02, 4096)
    terms, evaluate = [], Likelihood._terms
    monkeypatch.setattr(Likelihood, "_terms", lambda *args: terms.append(evaluate(*args)) or terms[-1])
    fresh, used = (Likelihood(law("Cauchy(theta, 1)"), "theta", sample) for _ in range(2))
    first = fresh.at_draws(draws)
    assert sum(each.size for each in terms) < len(sample) * len(draws) / 10
    used.at_draws(DRAWS)
    np.testing.assert_array_equal(used.at_draws(draws), first)


@pytest.mark.parametrize(
    "source", [law("Cauchy(theta, 1)"), law("Laplace(theta, 1)"), law("0.5 N(theta, 1e-9) + 0.5 Cauchy(theta, 1)")]
)
def test_groups_give_the_plain_sum_far_out_and_its_very_bits_in_the_bulk(source):
    sample = 3 + np.random.default_rng(2).standard_cauchy(2500)
    grouped, plain = Likelihood(source, "theta", sample), Likelihood(source, "theta", sample)
    grouped.condense(np.linspace(0, 6, 25))
    theta = np.concatenate([np.linspace(2.9, 3.1, 20), sample[:100], np.geomspace(1e-9, 1e200, 100)])
    np.testing.assert_allclose(grouped(theta), plain(theta), rtol=1e-12)
    np.testing.assert_allclose(grouped._by_groups(theta), plain(theta), rtol=1e-12)
    np.testing.assert_array_equal(grouped(theta[:20]), plain(theta[:20]))
