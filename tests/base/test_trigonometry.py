import numpy as np
import pytest

from mcgui.base import trigonometry as elementary


def test_tabled_trigonometry_agrees_with_numpy():
    x = np.random.default_rng(1).uniform(-5000, 5000, 50_000)
    x[:1000] *= 1e-12
    np.testing.assert_array_max_ulp(elementary.sin(x), np.sin(x), 4)
    np.testing.assert_array_max_ulp(elementary.cos(x), np.cos(x), 4)


@pytest.mark.parametrize("tan_pi", [elementary.tan_pi_by_numpy, elementary.tan_pi_by_polynomial])
def test_a_tangent_keeps_its_digits_up_to_the_poles(tan_pi):
    t = np.random.default_rng(1).uniform(-0.45, 0.45, (2, 5000))
    np.testing.assert_allclose(tan_pi(t), np.tan(np.pi * t), rtol=1e-14)
    gaps = 2.0 ** -np.arange(2, 54)
    for side in (-1, 1):
        np.testing.assert_allclose(tan_pi(side * (0.5 - gaps)), side / np.tan(np.pi * gaps), rtol=1e-13)
