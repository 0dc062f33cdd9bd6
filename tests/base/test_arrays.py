import numpy as np
import pytest

from mcgui.base.arrays import all_of, any_of, select


@pytest.mark.parametrize(
    "values", [True, 0.0, np.nan, np.False_, np.array(2.0), np.empty(0), np.eye(2), np.ones(3) > 0]
)
def test_any_and_all_agree_with_numpy(values):
    assert (any_of(values), all_of(values)) == (np.any(values), np.all(values))


@pytest.mark.parametrize("length", [5, 5000])
def test_selecting_keeps_every_bit_and_broadcasts(length):
    rng = np.random.default_rng(1)
    condition = (rng.random((length, 2)) < 0.5).T
    row = rng.choice([np.nan, np.inf, -0.0, 5e-324, -1.5], length)
    for yes, no in ((row, 2), (-np.inf, row[::-1]), (1.0, 0.0), (row, np.ones((3, 1, 1)))):
        assert select(condition, yes, no).tobytes() == np.where(condition, yes, no).tobytes()
