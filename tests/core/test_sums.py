import numpy as np
import pytest
from scipy import stats

from mcgui.base.blocks import blocks
from mcgui.base.numbers import plus_minus, short
from mcgui.reference.exact import Exact
from mcgui.statistics.accumulation import Batch, accumulate
from mcgui.statistics.intervals import count_limits, t_quantile
from mcgui.study.model import timeline


@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1e9, 1), (0, 1e-200), (0, 1e200)])
def test_running_moments_match_direct_ones(offset, scale):
    rng = np.random.default_rng(1)
    a = rng.exponential(size=30_000)
    a[20_000:] *= 1e3  # a later block in another unit
    b, checkpoints = a + rng.normal(size=len(a)), timeline(len(a))

    def draw(block):
        rows = slice(block.start, block.start + block.size)
        return Batch(offset + scale * a[rows], b[rows].copy())

    *_, moments = accumulate(blocks(len(a), 7000), checkpoints, draw, detail=False)
    for row in (50, 300, -1):
        head = a[: checkpoints[row]]
        centred = head - head.mean()
        assert moments.terms.mean[row] == pytest.approx(offset + scale * head.mean(), rel=1e-12, abs=0)
        assert moments.terms.sd[row] == pytest.approx(scale * head.std(ddof=1), rel=1e-6, abs=0)
        assert moments.terms.variance_ess[row] == pytest.approx((centred**2).sum() ** 2 / (centred**4).sum(), rel=1e-5)
        assert moments.correlation[row] == pytest.approx(np.corrcoef(head, b[: len(head)])[0, 1], abs=1e-6)


def test_t_quantiles():
    dof = np.array([1, 2, 3, 7.5, 30, 1e6])
    np.testing.assert_allclose(t_quantile(dof), stats.t.ppf(0.975, dof), rtol=0.007)


def test_count_limits_cover_small_proportions():
    hits = np.arange(60.0)
    low, high = count_limits(hits, np.full(60, 1000.0))
    for p in np.linspace(1e-4, 0.02, 80):
        assert stats.binom.pmf(hits, 1000, p)[(low <= p) & (p <= high)].sum() > 0.945


def test_numbers_are_rounded_to_their_uncertainty():
    assert plus_minus(0.97013, 0.01149) == "0.970 ± 0.011"
    assert plus_minus(1000000000.49921, 0.0018) == "1000000000.4992 ± 0.0018"
    assert plus_minus(2.6912e-89, 2.4e-90) == "(2.69 ± 0.24) × 10⁻⁸⁹"
    assert plus_minus(-0.00001, 0.02) == "0.000 ± 0.020"
    assert [short(-1234.56), short(0.99999), short(1e300)] == ["−1235", "1", "1 × 10³⁰⁰"]


def test_an_exact_value_shows_only_sure_digits():
    assert Exact(0.965200936, 1e-12).text() == "0.9652009"
    assert Exact(0.965200936, 2e-5).text() == "0.9652"
    assert Exact(1e-17, 1e-15).text() == "0"
