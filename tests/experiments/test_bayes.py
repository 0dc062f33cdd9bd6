import math

import numpy as np
import pytest
from scipy import special, stats

from mcgui import Bayes, SettingsError, run

COUNTS = np.random.default_rng(1).poisson(4, 5000)
HEIGHTS = np.random.default_rng(2).normal(170, 8, 10_000)


def by_name(**settings):
    found = {}
    for each in run(Bayes(**settings)).estimates:
        found.setdefault(each.name, []).append(each)
    return found


def normal_posterior(sample, mean, sd, noise):
    precision = 1 / sd**2 + len(sample) / noise**2
    return stats.norm((mean / sd**2 + sum(sample) / noise**2) / precision, precision**-0.5)


@pytest.mark.parametrize(
    ("settings", "posterior"),
    [
        ({"x": 14, "prior": "Beta(2, 2)", "likelihood": "Binomial(20, theta)"}, stats.beta(16, 8)),
        (
            {"x": 7, "prior": "1/sqrt(p(1 - p))", "over": "p in [0, 1]", "likelihood": "Binomial(10, p)"},
            stats.beta(7.5, 3.5),
        ),
        ({"prior": "Uniform", "likelihood": "θ^7 (1 - θ)^3"}, stats.beta(8, 4)),
        ({"x": "[8, 3, 4]", "prior": "Gamma(2, 1)", "likelihood": "Poisson(λ)"}, stats.gamma(17, scale=1 / 4)),
        (
            {"x": COUNTS, "prior": "Gamma(2, 1)", "likelihood": "Poisson(θ)"},
            stats.gamma(2 + COUNTS.sum(), scale=1 / 5001),
        ),
        ({"x": HEIGHTS, "prior": "N(160, 10)", "likelihood": "N(θ, 8)"}, normal_posterior(HEIGHTS, 160, 10, 8)),
        ({"x": 80, "prior": "N(0, 1)", "proposal": "fitted"}, normal_posterior([80], 0, 1, 1)),
        ({"x": 2, "prior": "1"}, stats.norm(2, 1)),
        (
            {
                "x": [1, 5, 3],
                "prior": "Pareto(4, 1)",
                "likelihood": "Uniform(0, θ)",
                "proposal": "5 + Pareto(2, 1) - 1",
            },
            stats.pareto(7, scale=5),
        ),
        ({"x": 3, "prior": "Poisson(10)", "likelihood": "Binomial(θ, 0.5)"}, stats.poisson(5, loc=3)),
    ],
)
def test_conjugate_models_match_their_closed_forms(settings, posterior):
    found = by_name(**settings)
    for mean in found["posterior mean"]:
        assert mean.exact == pytest.approx(posterior.mean(), rel=1e-8)
        assert abs(mean.value - posterior.mean()) < 4 * mean.se
    ends = [found[name][0].value for name in ("credible low", "credible high")]
    assert ends == pytest.approx(posterior.ppf([0.025, 0.975]), abs=0.01 * posterior.std())


def test_marginal_likelihood_and_a_typed_quantity():
    found = by_name(x=14, prior="Beta(2, 2)", likelihood="Binomial(20, theta)", quantity="theta > 0.5")
    assert found["marginal likelihood"][0].exact == pytest.approx(stats.betabinom.pmf(14, 20, 2, 2))
    assert found["posterior mean"][0].exact == pytest.approx(stats.beta.sf(0.5, 16, 8))


def test_a_long_sample_gives_the_log_of_its_marginal_likelihood():
    found = by_name(x=HEIGHTS, prior="N(160, 10)", likelihood="N(θ, 8)", proposal="likelihood")
    joint = stats.norm.logpdf(HEIGHTS, 170, 8).sum() + stats.norm.logpdf(170, 160, 10)
    truth = joint - normal_posterior(HEIGHTS, 160, 10, 8).logpdf(170)
    assert found["marginal likelihood"][0].value is None
    assert found["log marginal likelihood"][0].value == pytest.approx(truth, abs=1e-3)


def test_a_sample_without_sufficient_statistics():
    sample, grid = np.random.default_rng(3).standard_cauchy(150) + 2, np.linspace(0, 4, 4001)
    log = stats.cauchy.logpdf(sample[:, None], grid).sum(axis=0) + stats.cauchy.logpdf(grid)
    mean = by_name(x=sample, likelihood="Cauchy(θ, 1)", draws=5000)["posterior mean"][1]
    assert mean.exact == pytest.approx(np.average(grid, weights=np.exp(log - log.max())))
    assert abs(mean.value - mean.exact) < 4 * mean.se


@pytest.mark.parametrize(
    ("settings", "fragment"),
    [
        ({"x": 0, "likelihood": "Cauchy(θ, 1)", "proposal": "N(0, 1)"}, "infinite"),
        ({"x": 40, "proposal": "prior", "draws": 5000}, "effective sample size"),
        ({"x": 2, "quantity": "1/θ"}, "undefined"),
        ({"x": 1e6, "proposal": "prior"}, "No draw"),
    ],
)
def test_withheld_with_the_reason(settings, fragment):
    mean = by_name(**settings)["posterior mean"][0]
    assert mean.low is None
    assert fragment in mean.notes[0]
    assert mean.value is None or math.isfinite(mean.value)


@pytest.mark.parametrize(
    ("settings", "setting"),
    [
        ({"likelihood": "Poisson(θ)"}, "likelihood"),
        ({"x": 2.5, "prior": "Gamma(1, 1)", "likelihood": "Poisson(θ)"}, "x"),
        ({"proposal": "Exponential(1)"}, "proposal"),
        ({"prior": "Gamma(1, 1)", "likelihood": "Poisson(θ)", "proposal": "likelihood"}, "proposal"),
        ({"prior": "1/θ", "over": "θ > 0"}, "prior"),
        ({"prior": "sin θ"}, "prior"),
        ({"quantity": "log θ"}, "quantity"),
    ],
)
def test_refusals(settings, setting):
    with pytest.raises(SettingsError) as caught:
        run(Bayes(**settings))
    assert caught.value.setting == setting


@pytest.mark.parametrize(
    ("likelihood", "x", "mean"),
    [
        ("Poisson(exp(theta))", [3, 0, 5], special.digamma(8) - math.log(3)),
        ("Normal(0, exp(theta))", [1, -2, 3], (math.log(7) - special.digamma(1.5)) / 2),
        ("Exponential(rate=exp(theta))", [1, 2], special.digamma(2) - math.log(3)),
    ],
)
def test_a_log_link_is_defined_where_its_argument_leaves_floating_point(likelihood, x, mean):
    found = run(Bayes(x=x, prior="1", likelihood=likelihood, draws=10_000)).estimates[0]
    assert found.exact == pytest.approx(mean, rel=1e-9)
    assert abs(found.value - mean) < 4 * found.se


def test_a_likelihood_that_does_not_vanish_with_its_argument_keeps_the_tail_of_the_prior():
    found = run(Bayes(x=[0, 0], likelihood="NegativeBinomial(exp(theta), 0.5)", draws=1000)).estimates[0]
    assert found.se is None
    assert "mean is undefined" in found.notes[0]


def test_a_scale_that_is_truly_zero_is_still_undefined():
    with pytest.raises(SettingsError, match="undefined or negative"):
        run(Bayes(x=[1, 2], likelihood="Normal(0, max(theta, 0))"))


def test_counts_have_a_likelihood_where_they_are_too_large_to_draw():
    settings = Bayes(x=[30, 80, 120], prior="Gamma(2, 1)", likelihood="NegativeBinomial(theta, 0.02)", draws=1000)
    theta = np.linspace(1e-3, 12, 4000)
    posterior = stats.gamma.pdf(theta, 2) * stats.nbinom.pmf([[30], [80], [120]], theta, 0.02).prod(axis=0)
    assert run(settings).estimates[0].exact == pytest.approx(np.average(theta, weights=posterior))
