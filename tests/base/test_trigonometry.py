import numpy as np

from mcgui.base import trigonometry as elementary


def test_tabled_trigonometry_agrees_with_numpy():
    x = np.random.default_rng(1).uniform(-5000, 5000, 50_000)
    x[:1000] *= 1e-12
    np.testing.assert_array_max_ulp(elementary.sin(x), np.sin(x), 4)
    np.testing.assert_array_max_ulp(elementary.cos(x), np.cos(x), 4)
    t = x / 11_000
    np.testing.assert_allclose(elementary.tan_pi(t), np.tan(np.pi * t), rtol=1e-14)
