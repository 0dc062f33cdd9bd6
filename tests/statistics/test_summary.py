import numpy as np
import pytest
from scipy import stats

from mcgui.base.blocks import blocks
from mcgui.reference.quantity import QuantityReference
from mcgui.statistics.empirical import Bins
from mcgui.statistics.summary.estimates import summary_estimates
from mcgui.statistics.summary.quantiles import QuantileWindow, interval_ranks
from mcgui.statistics.summary.summary import QUANTILES, Summariser
from mcgui.study.model import timeline

DRAWS = {
    "normal": lambda rng, n: rng.standard_normal(n),
    "cauchy": lambda rng, n: rng.standard_cauchy(n),
    "die": lambda rng, n: rng.integers(1, 7, n) * 1.0,
    "many counts": lambda rng, n: rng.poisson(4000, n) * 1.0,
    "an atom": lambda rng, n: np.maximum(rng.standard_normal(n), 0),
    "constant": lambda rng, n: np.full(n, 0.3),
    "infinities": lambda rng, n: np.where(rng.random(n) < 0.03, np.inf, rng.random(n)),
}


def summarise(values, frames=30, largest=7000, first=1000):
    summariser = Summariser(timeline(len(values), frames))
    for block in blocks(len(values), largest, first):
        summary = summariser.merge(summariser.reduce(block, values[block.start :][: block.size].copy()))
    return summary


def estimates(values):
    with np.errstate(all="ignore"):
        found = summary_estimates(summarise(values, frames=2), "X", QuantityReference())
    return {running.name: running.estimate(len(values)) for running in found}


@pytest.mark.parametrize("level", QUANTILES.values())
def test_the_ranks_cover_by_the_binomial_law_and_little_more(level):
    for n in [*range(1, 2000), 10**4, 10**6, 10**9]:
        low, _, high = interval_ranks(n, level)
        if low >= 1 and high <= n:
            coverage = stats.binom.cdf(high - 1, n, level) - stats.binom.cdf(low - 1, n, level)
            assert 0.9495 <= coverage <= (0.96 if n >= 10**4 else 1)


@pytest.mark.parametrize("name", DRAWS)
def test_every_checkpoint_agrees_with_sorting_all_the_draws(name):
    values = DRAWS[name](np.random.default_rng(1), 60_001)
    summary = summarise(values)
    for row, n in enumerate(summary.moments.n.tolist()):
        ordered = np.sort(values[:n])
        ranks = [rank for level in QUANTILES.values() for rank in interval_ranks(n, level)]
        np.testing.assert_array_equal(summary.quantiles[row], [ordered[k - 1] if 0 < k <= n else np.nan for k in ranks])
        found = summary.distribution(n)
        np.testing.assert_array_equal(found.below, ordered.searchsorted(found.bins.edges))
        np.testing.assert_array_equal(found.through, ordered.searchsorted(found.levels, "right"))
        assert summary.latest[row] == values[n - 1]


@pytest.mark.parametrize("name", ["normal", "many counts", "an atom"])
def test_a_full_window_is_thinned_and_its_error_widens_the_interval(name):
    values = DRAWS[name](np.random.default_rng(2), 400_000)
    window = QuantileWindow(0.5, capacity=500)
    for end in range(20_000, len(values) + 1, 20_000):
        window.add(np.sort(values[end - 20_000 : end]))
        low, middle, high = window.estimate()
        least, _, most = np.sort(values[:end])[np.array(interval_ranks(end, 0.5)) - 1]
        assert low <= least <= middle <= most <= high
        assert len(window._inner) <= 500
    assert name != "normal" or most - least < high - low < 1.5 * (most - least)


def test_a_quantile_that_leaves_its_window_is_not_guessed():
    assert np.isnan(summarise(np.arange(50_000.0)).quantiles[-1]).all()


@pytest.mark.parametrize(
    ("draw", "mean", "sd"),
    [
        (lambda rng, n: rng.exponential(size=n), True, True),
        (lambda rng, n: rng.integers(0, 2, n) * 1.0, True, True),
        (lambda rng, n: rng.poisson(0.05, n) * 1.0, True, True),
        (lambda rng, n: 1e9 + rng.random(n), True, True),
        (lambda rng, n: rng.standard_t(3.5, n), True, False),
        (lambda rng, n: rng.standard_t(1.8, n), False, False),
        (DRAWS["cauchy"], False, False),
        (DRAWS["infinities"], False, False),
    ],
)
def test_the_draws_alone_tell_which_moments_have_an_interval(draw, mean, sd):
    found = [estimates(draw(np.random.default_rng(seed), 50_000)) for seed in range(10)]
    for name, is_stated in (("mean", mean), ("sd", sd), ("median", True)):
        assert sum((each[name].low is not None) == is_stated for each in found) >= 8, name


def test_the_sd_has_the_error_of_its_fourth_moment():
    sd = estimates(np.random.default_rng(3).exponential(size=200_000))["sd"]
    assert sd.se == pytest.approx(np.sqrt((9 - 1) / 4 / 200_000), rel=0.08)


def test_counts_get_a_bar_each_and_means_of_counts_make_no_comb():
    rng = np.random.default_rng(4)
    dice = Bins.around(rng.integers(1, 7, 4096) * 1.0)
    assert dice.is_discrete
    np.testing.assert_array_equal(dice.edges, np.arange(-0.5, 8))
    edges = Bins.around(rng.poisson(2000, 4096) / 80).edges * 80
    np.testing.assert_allclose(edges % 1, 0.5, atol=1e-6)


def test_bins_split_as_draws_arrive_and_end_with_the_support():
    bins = Bins.around(np.random.default_rng(5).random(4096))
    assert (bins.edges[0], bins.edges[-1]) == (0, 1)
    assert [len(bins.split_for(n)) - 1 for n in (1, 10**4, 10**5, 10**6)] == [20, 40, 80, 160]


def test_no_bar_passes_a_cap_that_the_draws_pile_up_on():
    shares = np.random.default_rng(1).binomial(500, np.random.default_rng(2).beta(0.5, 0.5, 4000)) / 500
    assert Bins.around(shares).edges[[0, -1]] == pytest.approx([0, 1], abs=0.0011)
