import numpy as np
import pytest
from scipy import stats

from mcgui import SettingsError
from mcgui.language.distributions.discrete import _count_quantile
from mcgui.language.distributions.families import FAMILIES
from mcgui.language.reading.distribution import read_distribution
from mcgui.language.writing import write_distribution
from mcgui.probability.distribution import Distribution

LAWS = {
    "N(4, 2)": stats.norm(4, 2),
    "normal(sd=2, mean=4)": stats.norm(4, 2),
    "Normal(4, var=4)": stats.norm(4, 2),
    "Cauchy(1, 2)": stats.cauchy(1, 2),
    "Uniform": stats.uniform(),
    "Exp(4)": stats.expon(scale=0.25),
    "4.5 + Exponential(rate=1/3)": stats.expon(4.5, 3),
    "1 + 2 Laplace(0, 1)": stats.laplace(1, 2),
    "StudentT(df=5, loc=3, scale=0.5)": stats.t(5, 3, 0.5),
    "gamma(2, 4)": stats.gamma(2, scale=0.25),
    "Gamma(shape=2, scale=4)": stats.gamma(2, scale=4),
    "LogNormal(meanlog=1, sdlog=0.5)": stats.lognorm(0.5, scale=np.e),
    "Beta(2, 6)": stats.beta(2, 6),
    "Logistic(1, 2)": stats.logistic(1, 2),
    "ChiSquared(3)": stats.chi2(3),
    "Weibull(1.5, 2)": stats.weibull_min(1.5, scale=2),
    "Pareto(3, 2)": stats.pareto(3, scale=2),
    "VonMises(0, 2)": stats.vonmises(2),
    "InvGamma(3, 2)": stats.invgamma(3, scale=2),
    "F(5, 10)": stats.f(5, 10),
    "Rayleigh(2)": stats.rayleigh(scale=2),
    "Gumbel(1, 2)": stats.gumbel_r(1, 2),
    "Triangular(1, 2, 5)": stats.triang(0.25, 1, 4),
    "X ~ χ²(3)": stats.chi2(3),
    "t_5": stats.t(5),
    "NegativeBinomial(2.5, 0.02)": stats.nbinom(2.5, 0.02),
    "DiscreteUniform(-1, 6)": stats.randint(-1, 7),
    "Poisson(3.5)": stats.poisson(3.5),
    "Binomial(20, 0.3)": stats.binom(20, 0.3),
    "Bernoulli(0.3)": stats.bernoulli(0.3),
    "Geometric(0.2)": stats.geom(0.2, loc=-1),
}


@pytest.mark.parametrize("text", LAWS)
def test_distributions_agree_with_scipy(text):
    ours, theirs, u = Distribution(read_distribution(text)), LAWS[text], np.linspace(0.013, 0.987, 9)
    x = theirs.ppf(u)
    np.testing.assert_allclose(ours.from_unit(u), x, rtol=1e-6, atol=1e-7)
    np.testing.assert_allclose(ours.pdf(x), theirs.pmf(x) if ours.discrete else theirs.pdf(x), rtol=1e-10)
    draws = ours.sample(np.random.default_rng(1), 20_000)
    np.testing.assert_allclose((draws[:, None] <= x).mean(axis=0), theirs.cdf(x), atol=0.015)


@pytest.mark.parametrize("text", ["t_5", "gamma(2, 4)", "Beta(2, 6)", "F(5, 10)", "InvGamma(3, 2)", "Gamma(0.01, 1)"])
def test_long_arrays_of_quantiles_are_as_exact_as_short_ones(text):
    law, u = Distribution(read_distribution(text)), np.random.default_rng(1).random(30_000)
    short = np.concatenate([law.from_unit(part) for part in np.split(u, 30)])
    np.testing.assert_allclose(law.from_unit(u), short, rtol=2e-11, atol=1e-13 * (text == "t_5"))


def test_a_weighted_sum_is_a_mixture():
    terms = read_distribution("0.9 Normal(0, 1) + 0.1 Cauchy(5, 1)")
    assert write_distribution(terms).text.startswith("mixture")
    above = (Distribution(terms).sample(np.random.default_rng(1), 100_000) > 5).mean()
    assert above == pytest.approx(0.05, abs=0.003)


@pytest.mark.parametrize(
    ("text", "fragment"),
    [
        ("0.5 N(0, 1) + 0.6 N(1, 1)", "total 1"),
        ("Normal(0, -1)", "sd > 0"),
        ("N(rate=2)", "no “rate”"),
        ("3", "needed"),
    ],
)
def test_impossible_distributions_are_refused(text, fragment):
    with pytest.raises(SettingsError, match=fragment):
        Distribution(read_distribution(text))


@pytest.mark.parametrize("method", ["ppf", "isf"])
def test_many_quantiles_of_a_count_are_scipys_from_few_calls(method, monkeypatch):
    levels, asked = np.random.default_rng(1).random((2, 5000)), []
    levels[0, :5] = 0, 1, np.nan, -1, 2

    def counted(x, *arguments):
        asked.append(np.size(x))
        return getattr(stats.poisson, method)(x, *arguments)

    monkeypatch.setattr("mcgui.language.distributions.family.scipy_distribution", lambda *_: counted)
    found = FAMILIES["Poisson"].tail(method, levels, 1.7)
    assert sum(asked) < levels.size / 5
    np.testing.assert_array_equal(found, np.maximum(counted(levels, 1.7), 0))


def test_the_search_for_a_count_ends_where_floats_skip_whole_numbers():
    rates, calls = np.append(2.0, np.geomspace(1e16, 1e25, 50)), iter(range(200))

    def cdf(counts):
        next(calls)  # ends the test if the search does not end
        return stats.norm.cdf(counts + 0.5, rates, np.sqrt(rates))

    found = _count_quantile(np.full(len(rates), 0.6), cdf, rates, np.sqrt(rates), np.inf)
    np.testing.assert_allclose(found, rates, rtol=1e-7)


@pytest.mark.parametrize("name", FAMILIES)
def test_a_density_at_no_points_is_empty(name):
    assert FAMILIES[name].log_pdf(np.empty(0), *[np.empty(0)] * len(FAMILIES[name].parameters)).shape == (0,)
