import numpy as np
import pytest

from mcgui.base import trigonometry as elementary


@pytest.mark.parametrize(("has_fast_tangent", "cosine_ulps"), [(False, 4), (True, 100)])
def test_long_arrays_agree_with_numpy_even_beside_the_zeros(monkeypatch, has_fast_tangent, cosine_ulps):
    monkeypatch.setattr(elementary, "_HAS_VECTOR_TANGENT", has_fast_tangent)
    x = np.random.default_rng(1).uniform(-5000, 5000, 70_000)
    x[:1000] *= 1e-12
    x[1000:2000] = x[:1000] * 1e3 + np.pi / 2 * np.arange(1000)
    x = x.reshape(100, -1).T
    np.testing.assert_array_max_ulp(elementary.sin(x), np.sin(x), 4)
    np.testing.assert_array_max_ulp(elementary.cos(x), np.cos(x), cosine_ulps)
    np.testing.assert_allclose(elementary.cos(x), np.cos(x), rtol=0, atol=5e-16)


@pytest.mark.parametrize("tan_pi", [elementary.tan_pi_by_numpy, elementary.tan_pi_by_polynomial])
def test_a_tangent_keeps_its_digits_up_to_the_poles(tan_pi):
    t = np.random.default_rng(1).uniform(-0.45, 0.45, (2, 5000))
    np.testing.assert_allclose(tan_pi(t), np.tan(np.pi * t), rtol=1e-14)
    gaps = 2.0 ** -np.arange(2, 54)
    for side in (-1, 1):
        np.testing.assert_allclose(tan_pi(side * (0.5 - gaps)), side / np.tan(np.pi * gaps), rtol=1e-13)
