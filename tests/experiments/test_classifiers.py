import warnings

import numpy as np
import pytest

from mcgui import Classifiers, run
from mcgui.experiments.classifiers import model
from mcgui.study.planning import plan
from tests.benchmarks.timing import forget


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


def test_the_points_show_before_scikit_learn_has_loaded(monkeypatch):
    monkeypatch.setattr("mcgui.experiments.classifiers.model.is_loaded", lambda: False)
    study = plan(Classifiers(lift="x1 x2", model="perceptron, svm", splits=2))
    first = next(study.snapshots())
    assert all(first.view(0, page.key).plots for page in study.pages)
    assert first.estimates()[0].value is None
    assert study.run_to(1).estimates(0)[0].value > 0.3
