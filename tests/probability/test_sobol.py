import numpy as np
from scipy.stats import qmc

from mcgui.probability.sobol import Scrambles, directions


def test_direction_numbers_are_those_of_scipy():
    index, ours = np.arange(1024), np.zeros((100, 1024), dtype=np.uint64)
    for bit in range(10):
        ours ^= directions(100)[:, bit, None] * ((index ^ index >> 1) >> bit & 1).astype(np.uint64)
    np.testing.assert_array_equal(ours.T / 2.0**52, qmc.Sobol(100, scramble=False).random(1024))


def test_each_scramble_has_one_point_in_each_cell():
    sequence = Scrambles(np.random.default_rng(1), 5, 3, 8, 64)
    u = np.concatenate([sequence.points(first, 64).reshape(5, 3, 64) for first in range(0, 256, 64)], axis=2)
    assert (np.sort((u * 256).astype(int)) == np.arange(256)).all()
    assert len(np.unique((u[0, 0] * 16).astype(int) * 16 + (u[1, 0] * 16).astype(int))) == 256


def test_the_points_do_not_depend_on_the_size_of_the_blocks():
    def points(widest):
        sequence = Scrambles(np.random.default_rng(1), 2, 3, 15, widest)
        return np.dstack([sequence.points(first, widest).reshape(2, 3, -1) for first in range(0, 1 << 15, widest)])

    np.testing.assert_array_equal(points(1 << 14), points(1 << 9))
