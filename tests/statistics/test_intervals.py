import numpy as np
import pytest
from scipy import stats

from mcgui.statistics import intervals
from mcgui.statistics.intervals import count_limits, t_interval, t_quantile, with_binomial_bound


def test_t_quantiles():
    dof = np.array([1, 2, 3, 7.5, 30, 1e6])
    np.testing.assert_allclose(t_quantile(dof), stats.t.ppf(0.975, dof), rtol=0.007)


def proportion(hits, n, height=1.0):
    hits, counts = np.array([float(hits)]), np.array([n])
    share = hits / n
    running = t_interval("share", "", counts, counts, height * share, np.sqrt(share * (1 - share) / n), n - 1, 0.0)
    return with_binomial_bound(running, hits, counts.astype(float), height).estimate(n)


@pytest.mark.parametrize(("hits", "n"), [(4, 7), (0, 1), (1, 1), (19, 38), (0, 10**6), (3, 1000), (997, 1000), (9, 9)])
def test_few_hits_or_misses_get_the_exact_limits(hits, n):
    estimate = proportion(hits, n)
    assert (estimate.low, estimate.high) == pytest.approx(stats.binomtest(hits, n).proportion_ci(), rel=1e-6)
    assert estimate.se is None
    assert "too few hits, or too few misses" in estimate.notes[0]


@pytest.mark.parametrize("n", [10**9, 10**12])
def test_the_limits_of_a_very_long_run_are_poissons(n):
    for hits in range(1, 20):
        poisson = stats.gamma.ppf([0.025, 0.975], [hits, hits + 1])
        rare, usual = proportion(hits, n), proportion(n - hits, n)
        np.testing.assert_allclose([n * rare.low, n * rare.high], poisson, rtol=1e-6)
        np.testing.assert_allclose([n * (1 - usual.high), n * (1 - usual.low)], poisson, rtol=0.01)


def test_a_negative_height_keeps_the_limits_in_order():
    estimate = proportion(4, 7, height=-2.0)
    assert (estimate.low, estimate.high) == pytest.approx((-2 * 0.90101, -2 * 0.18405), abs=1e-4)


@pytest.mark.parametrize("n", [1, 7, 38, 1000])
def test_count_limits_cover_every_proportion(n):
    hits = np.arange(n + 1.0)
    low, high = count_limits(hits, np.full(n + 1, float(n)))
    for p in np.linspace(1e-4, 1 - 1e-4, 200):
        assert stats.binom.pmf(hits, n, p)[(low <= p) & (p <= high)].sum() >= 0.95


@pytest.mark.parametrize("hits", [0, 20, 500, 1000])
def test_scipy_is_left_alone_where_no_row_needs_it(hits, monkeypatch):
    monkeypatch.setattr(intervals, "_beta_quantile", None)
    assert proportion(hits, 1000).low is not None
