import numpy as np
from scipy import stats

from mcgui.statistics.intervals import count_limits, t_quantile


def test_t_quantiles():
    dof = np.array([1, 2, 3, 7.5, 30, 1e6])
    np.testing.assert_allclose(t_quantile(dof), stats.t.ppf(0.975, dof), rtol=0.007)


def test_count_limits_cover_small_proportions():
    hits = np.arange(60.0)
    low, high = count_limits(hits, np.full(60, 1000.0))
    for p in np.linspace(1e-4, 0.02, 80):
        assert stats.binom.pmf(hits, 1000, p)[(low <= p) & (p <= high)].sum() > 0.945
