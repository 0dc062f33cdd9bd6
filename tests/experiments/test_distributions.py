import numpy as np
import pytest

from mcgui import Distributions, run
from mcgui.study.planning import plan


def test_the_normal_mean_settles_and_the_cauchy_mean_is_undefined():
    normal, cauchy = run(Distributions()).estimates
    assert normal.se == pytest.approx(0.01, rel=0.03)
    assert (cauchy.low, cauchy.exact) == (None, None)
    assert "undefined" in cauchy.notes[0]


def test_draws_beyond_the_axis_are_counted():
    *_, last = plan(Distributions(draws=300_007, sample_size=7)).snapshots()
    drawn = last.content[0].state.parts[1]
    np.testing.assert_array_equal(drawn.counts.sum(axis=1), last.checkpoints)
    np.testing.assert_array_equal(drawn.mean_counts.sum(axis=1), last.checkpoints // 7)
    assert f"{drawn.counts[-1, [0, -1]].sum():,.0f} beyond" in last.view().plots[1].marks[-1].text
