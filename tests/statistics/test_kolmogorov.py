import math

import numpy as np
import pytest
from scipy import stats

from mcgui import AcceptReject, Distributions
from mcgui.statistics.kolmogorov import ks_distance, ks_limit
from mcgui.study.planning import plan

SAMPLES = 20_000  # a level of 5% shows to within 0.5%
COUNTS = {
    "Bernoulli(0.5)": stats.bernoulli(0.5),
    "Bernoulli(0.002)": stats.bernoulli(0.002),
    "Poisson(3)": stats.poisson(3),
    "Binomial(20, 0.3)": stats.binom(20, 0.3),
    "Poisson(100)": stats.poisson(100),
}


def law(text):
    return plan(Distributions(distributions=text)).cases.models[0].sources[0].density


def true_distances(counts, n):
    chances = counts.pmf(np.arange(counts.ppf(1e-9), counts.isf(1e-9) + 1))
    seen = np.random.default_rng(1).multinomial(n, chances / chances.sum(), SAMPLES).cumsum(axis=1) / n
    return np.abs(seen - chances.cumsum()).max(axis=1)


@pytest.mark.parametrize("n", [1, 2, 3, 5, 10, 30, 100, 10_000])
def test_the_level_for_a_continuous_law(n):
    assert stats.kstwo.sf(ks_limit(n, law("Normal(0, 1)")), n) == pytest.approx(0.05, abs=0.002)


@pytest.mark.parametrize("n", [1, 5, 30, 1000, 50_000])
@pytest.mark.parametrize("text", COUNTS)
def test_the_limit_for_counts_is_the_least_that_keeps_the_level(text, n):
    distances, limit = true_distances(COUNTS[text], n), ks_limit(n, law(text))
    assert np.mean(distances > limit) < 0.056
    # The distance takes few values, so no limit need have a level of just 5%. But a lower one must be too low.
    assert np.mean(distances > limit - 0.002 / math.sqrt(n)) > 0.044


def test_the_continuous_limit_is_too_high_for_counts():
    assert np.mean(true_distances(COUNTS["Poisson(3)"], 1000) > ks_limit(1000, law("Normal(0, 1)"))) < 0.02


def test_a_law_with_many_steps_is_nearly_continuous():
    assert 0.035 < np.mean(true_distances(stats.poisson(2000), 500) > ks_limit(500, law("Poisson(2000)"))) < 0.05


def test_ten_tosses_of_a_coin():
    # From 2 to 8 heads has chance 0.979, and from 3 to 7 only 0.891.
    coin = law("Bernoulli(0.5)")
    assert ks_limit(10, coin) == pytest.approx(0.3, abs=0.001)
    assert ks_distance(np.repeat([0.0, 1.0], [2, 8]), coin) <= ks_limit(10, coin)


def test_a_law_with_one_value_allows_no_distance():
    assert ks_limit(10, law("Bernoulli(1)")) == 0


def test_the_fit_page_shows_the_limit_of_its_target():
    settings = AcceptReject(target="Poisson(3)", candidate="Geometric(0.25)", draws=100)
    card = plan(settings).run_to(None).view(page="Fit").cards[-1]
    assert float(card.entries[0].text) == pytest.approx(ks_limit(100, law("Poisson(3)")), abs=0.005)
