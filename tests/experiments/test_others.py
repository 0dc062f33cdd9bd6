"""Sobol points, distributions and classifiers."""

import warnings

import numpy as np
import pytest
from scipy.stats import qmc

from mcgui import Classifiers, Distributions, Integration, Walk, run
from mcgui.experiments.classifiers import model
from mcgui.probability.sobol import Scrambles, directions
from mcgui.study.planning import plan
from tests.benchmarks.timing import forget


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


def accuracies(**settings):
    return [each.value for each in run(Classifiers(splits=40, **settings)).estimates]


def test_accuracies():
    assert accuracies() == [
        pytest.approx(0.86, abs=0.05),
        pytest.approx(0.96, abs=0.015),
        pytest.approx(0.96, abs=0.015),
    ]
    assert accuracies(data="circles", lift="x1^2 + x2^2")[0] > 0.99
    assert accuracies(data="xor", lift="x1^2 + x2^2")[0] < 0.65
    assert accuracies(data="xor", lift="x1 x2", c=100)[0] > 0.95
    assert accuracies(data="xor", c=10, gamma=0.1)[0] == pytest.approx(0.94, abs=0.04)


def test_accuracy_is_on_points_that_were_not_trained_on(monkeypatch):
    noise = "\n".join(
        f"{x},{y},{'ab'[index % 2]}" for index, (x, y) in enumerate(np.random.default_rng(1).random((60, 2)))
    )
    assert accuracies(data=noise, gamma=1000, c=1000)[0] < 0.6

    class Everything(np.ndarray):
        def __invert__(self):
            return np.ones(len(self), dtype=bool)

    split = model.split
    monkeypatch.setattr(model, "split", lambda *args: split(*args).view(Everything))
    forget()
    assert accuracies(data=noise, gamma=1000, c=1000)[0] > 0.9


def test_the_margin_narrows_as_c_grows():
    def margin(c):
        return (
            next(plan(Classifiers(data="iris-pair", model="svm", c=c)).snapshots()).content[0].state.fits["svm"].margin
        )

    assert margin(0.1) > margin(1) > margin(100)


def test_a_fit_that_did_not_converge_is_no_result():
    filters = list(warnings.filters)
    result = run(Classifiers(data="iris-pair", model="svm, logistic", c=1e6, splits=25))
    assert warnings.filters == filters
    svm, logistic = result.estimates
    assert (svm.value, svm.low) == (None, None)
    assert "did not converge" in svm.notes[0]
    assert logistic.value > 0.9
    assert all(result._frame.snapshot.view(-1, page).plots for page in ("Regions", "Accuracy"))


@pytest.mark.parametrize("model", ["svm", "rbf"])
def test_xor_converges_at_the_end_of_the_slider(model):
    assert accuracies(data="xor", model=model, c=1000)[0] > 0.4


def test_the_whole_path_band_holds_for_a_rare_event():
    *_, path = run(Integration(formula="P(Z > 3), Z ~ N(0, 1)", draws=30_000, repeats=200)).estimates
    assert (path.name, path.n) == ("whole-path coverage", 200)
    assert path.value > 0.93


def test_a_crowd_says_when_it_was_last_measured():
    estimate = run(Walk(walkers=10_000, steps=200), at=101).estimates[0]
    assert f"last measured at {estimate.exact:.0f}, not at 101" in estimate.notes[-1]
