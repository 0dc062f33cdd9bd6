"""A pasted prior or likelihood keeps its meaning, or is refused."""

import pytest

from mcgui import Bayes, SettingsError, run


@pytest.mark.parametrize("prior", ["stats.norm(0, 1)", "norm(0, 1)", "θ ~ scipy.stats.norm()", "np.exp(-θ**2/2)"])
def test_a_prior_never_becomes_flat(prior):
    assert run(Bayes(x=2, prior=prior, draws=100)).estimates[0].exact == pytest.approx(1)


@pytest.mark.parametrize("prior", ["dnorm(0, 1)", "log(θ) ~ N(0, 1)", "θ² ~ Gamma(2, 1)", "expon(2)", "lognorm(1)"])
def test_a_prior_that_may_mean_something_else_is_refused(prior):
    with pytest.raises(SettingsError) as caught:
        run(Bayes(x=2, prior=prior))
    assert caught.value.setting == "prior"


def test_gamma_with_one_argument_is_a_prior_too():
    assert run(Bayes(x=3, prior="Gamma(2)", likelihood="Poisson(θ)", draws=100)).estimates[0].exact == 2.5


@pytest.mark.parametrize(
    ("prior", "likelihood", "truth"),
    [
        ("Gamma(2, 1)", "theta^3 exp(-theta sum(x))", 5 / 7),
        ("N(0, 1)", "dnorm(mean(x), theta, 1/sqrt(3))", 1.5),
        ("N(0, 1)", "exp(-sum((x - theta)^2)/2)", 1.5),
        ("N(0, 1)", "prod(dnorm(x, theta))", 1.5),
        ("Pareto(2, 1)", "(theta > max(x))/theta^3", 3.75),
    ],
)
def test_a_summary_in_a_likelihood_is_of_the_whole_sample(prior, likelihood, truth):
    found = run(Bayes(x=[1, 2, 3], prior=prior, likelihood=likelihood, draws=100)).estimates[0]
    assert found.exact == pytest.approx(truth)


def test_a_likelihood_may_mix_the_data_into_its_arguments():
    found = run(Bayes(x=[1, 2, 3], prior="N(0, 1)", likelihood="Normal(2theta + x/10, 1)", draws=1000)).estimates[0]
    assert found.exact == pytest.approx(2 * 0.9 * 6 / 13)
