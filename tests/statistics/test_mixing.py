import numpy as np
import pytest
from arviz_stats.base import array_stats

from mcgui.statistics.chains.history import History
from mcgui.statistics.chains.measures import measure


def autoregression(correlation, iterations, chains, apart=0.0):
    rng = np.random.default_rng(3)
    draws = rng.standard_normal((iterations, 1, chains))
    for row in range(1, iterations):
        draws[row] = correlation * draws[row - 1] + np.sqrt(1 - correlation**2) * draws[row]
    return 1e6 + draws + apart * rng.standard_normal(chains)


def measured(draws, capacity):
    history = History(capacity)
    for block in np.array_split(draws, 7):
        history.add(block)
    return history, measure(history, draws.mean(axis=(0, 2)), np.array([True]))


@pytest.mark.parametrize(
    "shape", [(0.0, 200, 128), (0.9, 1000, 4), (-0.4, 301, 16), (0.6, 5000, 1), (0.5, 400, 8, 1.0)], ids=str
)
def test_ess_and_r_hat_agree_with_arviz(shape):
    draws = autoregression(*shape)
    found, by_chain = measured(draws, len(draws))[1], draws[:, 0].T
    assert found.ess[0] == pytest.approx(array_stats.ess(by_chain, method="mean"), rel=1e-3)
    if shape[2] > 1:
        assert found.r_hat[0] == pytest.approx(array_stats.rhat(by_chain, method="split"), rel=1e-6)


@pytest.mark.parametrize("correlation", [0.0, 0.95])
def test_a_full_history_keeps_its_size_and_nearly_the_same_measures(correlation):
    draws = autoregression(correlation, 4100, 32)
    (history, found), whole = measured(draws, 100), measured(draws, len(draws))[1]
    assert len(history.draws) <= 100
    np.testing.assert_array_equal(history.draws, draws[:: history.stride])
    assert found.ess == pytest.approx(whole.ess, rel=0.12)
    assert found.r_hat == pytest.approx(whole.r_hat, abs=1e-3)
    np.testing.assert_allclose(found.se[:2], whole.se[:2], rtol=0.05)
    np.testing.assert_allclose(found.value[:2], whole.value[:2], rtol=2e-3)
