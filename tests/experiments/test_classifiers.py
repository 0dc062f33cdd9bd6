import warnings

import numpy as np
import pytest
from scipy import stats

from mcgui import Classifiers, run
from mcgui.experiments.classifiers import learners, model
from mcgui.experiments.classifiers.accuracy import Scores, running_accuracy
from mcgui.statistics.intervals import running_mean
from mcgui.statistics.moments import Moments
from mcgui.study.planning import plan
from tests.benchmarks.classifier_coverage import as_table, measure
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


def interval(tested, overall, final):
    estimate = running_accuracy("svm", Scores(np.array(tested), np.array(overall), final), 100).estimate(len(tested))
    return estimate.low, estimate.high


def test_fits_that_agree_get_the_binomial_limits_of_the_points():
    limits = stats.binomtest(80, 100).proportion_ci()
    assert interval([0.8] * 20, [0.8] * 20, 0.8) == pytest.approx(limits)
    assert interval([0.8] * 2000, [0.8] * 2000, 0.8) == pytest.approx(limits)


def test_the_interval_reaches_out_to_a_final_fit_that_differs():
    low, high = stats.binomtest(80, 100).proportion_ci()
    assert interval([0.8] * 20, [0.85] * 20, 0.9) == pytest.approx((low, high + 0.05))
    assert interval([0.8] * 20, [0.85] * 20, 0.7) == pytest.approx((low - 0.15, high))
    assert interval([0.8] * 20, [0.85] * 20, np.nan) == (None, None)


def test_the_scatter_of_the_fits_does_not_average_away():
    low, high = stats.binomtest(70, 100).proportion_ci()
    scores = [0.6, 0.8] * 5000
    expected = 0.7 - np.hypot(0.7 - low, 0.196), 0.7 + np.hypot(high - 0.7, 0.196)
    assert interval(scores, scores, 0.7) == pytest.approx(expected, abs=1e-4)


def test_a_perfect_score_is_no_certainty():
    classes = np.arange(40) % 2
    points = np.random.default_rng(1).random((40, 2)) + 10 * classes[:, None]
    (estimate,) = run(Classifiers(data=as_table(points, classes), model="svm", splits=20)).estimates
    assert (estimate.value, estimate.se, estimate.high) == (1, None, 1)
    assert estimate.low == pytest.approx(0.025 ** (1 / 40))
    assert "on new data" in estimate.notes[0]


def assert_covers(problem, size, learner, widest):
    found = measure(problem, size, sets=40, splits=20, model=learner)[learner]
    assert found.held >= 0.9
    assert found.width < widest


@pytest.mark.parametrize(
    ("problem", "size", "learner", "widest"),
    [
        ("overlapping", 100, "svm", 0.2),
        ("near-separable", 30, "logistic", 0.15),
        ("three unequal classes", 100, "perceptron", 0.3),
        ("overfitted", 100, "rbf", 0.35),
    ],
)
def test_the_interval_covers_the_accuracy_on_new_data(problem, size, learner, widest):
    assert_covers(problem, size, learner, widest)


def test_an_interval_for_the_mean_over_splits_does_not(monkeypatch):
    def over_splits(learner, scores, points):
        moments = Moments.at_every_value(scores.tested)
        return running_mean("accuracy", learner, moments.n.astype(int), moments)

    monkeypatch.setattr(model, "running_accuracy", over_splits)
    with pytest.raises(AssertionError):
        assert_covers("overlapping", 100, "svm", 0.2)


@pytest.mark.parametrize("count", [2, 3])
def test_the_final_perceptron_is_the_one_in_the_last_picture(count):
    points, classes = np.random.default_rng(1).standard_normal((50, 2)), np.arange(50) % count
    *_, pictured = learners.learning(points, classes, 30, np.random.default_rng(2))
    final = learners.learned(points, classes, 30, np.random.default_rng(2))
    np.testing.assert_allclose(np.column_stack([final.coef_, final.intercept_]), pictured)


def test_a_point_of_a_sweep_has_the_interval_that_it_has_alone():
    swept, alone = (
        run(Classifiers(data="iris-pair", model="perceptron, svm", c=c, splits=20)).estimates[-2:]
        for c in ("1..2 step 1", 2)
    )
    assert [(each.low, each.high) for each in swept] == [(each.low, each.high) for each in alone]


def test_a_sweep_has_room_for_its_band():
    snapshot = plan(Classifiers(data="iris-pair", model="svm", c="1..2 step 1", splits=20)).run_to(None)
    bottom, top = snapshot.view().plots[0].y.range
    assert all(bottom <= each.low < each.high <= top for each in snapshot.estimates())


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


def test_a_fit_has_one_thread_of_each_library_and_restores_the_callers_limits(monkeypatch):
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_info, threadpool_limits

    def threads():
        return [library["num_threads"] for library in threadpool_info()]

    seen, fit = [], LogisticRegression.fit
    monkeypatch.setattr(LogisticRegression, "fit", lambda *args: seen.append(threads()) or fit(*args))
    with threadpool_limits(1):
        limited = threads()  # all 1, except that Wine's OpenMP reports its cores whatever the limit
    with threadpool_limits(2):
        before = threads()
        run(Classifiers(model="logistic", c="1, 2", splits=2))
        assert threads() == before
    assert limited != before
    assert seen == [limited] * 6


def test_splits_on_several_threads_give_the_same_estimates(monkeypatch):
    monkeypatch.setattr(model, "_LEAST_SHARED", 0)
    found = []
    for threads in "13":
        monkeypatch.setenv("MCGUI_THREADS", threads)
        found.append(run(Classifiers(model="perceptron, rbf", splits=12)).estimates)
    assert found[0] == found[1]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", ["perceptron", "logistic"])
def test_a_linear_model_predicts_as_scikit_learn_does(name, classes):
    points = np.random.default_rng(1).normal(size=(90, 2))
    fit = learners.fitted(name, 1.0, 1.0, 0, points, 1 + points[:, 0].argsort().argsort() * classes // 90)
    np.testing.assert_array_equal(learners.predicted(fit, points), fit.predict(points))
