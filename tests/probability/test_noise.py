"""The quick draws of typed walks, against their distributions."""

import numpy as np
import pytest
from scipy import stats

from mcgui.probability.program.rules import noise


def test_normals_are_normal_and_independent():
    z = (noise.normals(np.random.default_rng(1), 2_000_001, 3.0, 2.0) - 3) / 2
    assert len(z) == 2_000_001
    assert stats.kstest(z[::10], "norm").pvalue > 0.001
    assert stats.binomtest(int((np.abs(z) > 4).sum()), len(z), 2 * stats.norm.sf(4)).pvalue > 0.001
    # The two halves share their radii.
    assert abs(np.corrcoef(z[:1_000_000] ** 2, z[1_000_001:] ** 2)[0, 1]) < 0.004


def test_redrawing_the_far_tail_keeps_the_distribution(monkeypatch):
    monkeypatch.setattr(noise, "_FAR_TAIL", 1 << 30)
    assert stats.kstest(noise.normals(np.random.default_rng(1), 100_000, 0.0, 1.0), "norm").pvalue > 0.001


@pytest.mark.parametrize("p", [0.0, 1e-4, 18 / 38, 0.5, 0.999, 1.0])
def test_coins_have_their_chance(p):
    heads = noise.coins(np.random.default_rng(2), 4_000_000, p)
    assert stats.binomtest(int(heads.sum()), len(heads), p).pvalue > 0.001
