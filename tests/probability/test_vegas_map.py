import numpy as np
import pytest

from mcgui.probability.vegas_map import VegasMap


@pytest.mark.parametrize("bins", [2, 11, 64])
def test_the_inverse_finds_the_uniforms_and_the_weights_of_moved_points(bins):
    rng = np.random.default_rng(1)
    knots = np.pad(rng.uniform(0.2, 1, (3, bins)).cumsum(axis=1), ((0, 0), (1, 0)))
    vegas_map, u = VegasMap(knots / knots[:, -1:]), rng.random((3, 500))
    weights = vegas_map(x := u.copy())
    np.testing.assert_allclose(vegas_map.inverse(x), u, atol=1e-12)
    np.testing.assert_allclose(vegas_map.stretch(x), weights, rtol=1e-9)
