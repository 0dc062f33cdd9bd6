"""scikit-learn's classifiers, on standardised coordinates. It takes half a second to import, so that waits for use."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from mcgui.base.arrays import Array, Indices, Mask
from mcgui.base.threads import abandoned_if_stopped
from mcgui.experiments.classifiers.one_thread import one_thread

LABELS = {"perceptron": "Perceptron", "logistic": "Logistic", "svm": "Linear SVM", "rbf": "RBF SVM"}
_EPOCHS = 8
# An iteration of an SVM costs in proportion to its points. This much lets XOR converge over the whole slider of C.
_SVM_WORK = 400_000_000
_LEAST_SVM_ITERATIONS = 200_000
_LOGISTIC_ITERATIONS = 10_000
_TEST_SHARE = 0.3  # of each class, so that a split keeps the classes in proportion


@dataclass(frozen=True)
class Scaler:
    centre: Array
    width: Array

    @staticmethod
    def of(features: Array) -> "Scaler":
        width = features.std(axis=0)
        return Scaler(features.mean(axis=0), np.where(width > 0, width, 1.0))

    def __call__(self, features: Array) -> Array:
        return (features - self.centre) / self.width


def is_loaded() -> bool:
    return "sklearn.svm" in sys.modules


@cache
def _quiet_svm() -> Any:
    """Returns SVC without its warning. `fitted` reports a failure itself, and warning filters belong to the caller."""
    from sklearn.svm import SVC

    return type("SVC", (SVC,), {"_warn_from_fit_status": lambda _: None})


def _learner(name: str, c: float, gamma: float, seed: int, points: int) -> Any:
    from sklearn.linear_model import LogisticRegression, Perceptron

    if name == "perceptron":
        return Perceptron(random_state=seed)
    if name == "logistic":
        model = LogisticRegression(max_iter=_LOGISTIC_ITERATIONS)
        # scikit-learn 1.10 replaces C with its reciprocal, and needs a newer Python than we do.
        return model.set_params(alpha=1 / c) if hasattr(model, "alpha") else model.set_params(C=c)
    iterations = max(_LEAST_SVM_ITERATIONS, _SVM_WORK // points)
    return _quiet_svm()(kernel="linear" if name == "svm" else "rbf", C=c, gamma=gamma, max_iter=iterations)


def _trusting(fit: Callable[..., Any], features: Array, targets: Indices, **more: Any) -> Any:
    """Returns a fit that is made on one thread, and without checking again what the settings have checked."""
    from sklearn import config_context

    with one_thread(), config_context(assume_finite=True, skip_parameter_validation=True):
        return fit(features, targets, **more)


def predicted(model: Any, features: Array) -> Indices:
    """Returns the class of each point. For a linear model, scikit-learn's checks would cost more than the product."""
    if hasattr(model, "kernel"):
        return np.asarray(model.predict(features))
    scores = features @ model.coef_.T + model.intercept_
    return np.asarray(model.classes_[(scores[:, 0] > 0).astype(int) if scores.shape[1] == 1 else scores.argmax(axis=1)])


def fitted(name: str, c: float, gamma: float, seed: int, features: Array, classes: Indices) -> Any:
    """Returns the fitted model, or None if it did not converge. A perceptron need not, which is its lesson."""
    model = _learner(name, c, gamma, seed, len(classes))
    abandoned_if_stopped(lambda: _trusting(model.fit, features, classes))
    return model if name == "perceptron" or np.max(model.n_iter_) < model.max_iter else None


def held_out(members: int) -> int:
    """Returns how many of a class are held out for testing, leaving at least one point to train on."""
    return min(members - 1, max(1, round(_TEST_SHARE * members)))


def split(classes: Indices, rng: np.random.Generator) -> Mask:
    """Returns which points are for testing."""
    testing = np.zeros(len(classes), dtype=bool)
    for each in np.unique(classes):
        members = rng.permutation(np.flatnonzero(classes == each))
        testing[members[: held_out(len(members))]] = True
    return testing


def _lessons(points: int, frames: int, rng: np.random.Generator) -> Indices:
    """Returns the order in which the pictured perceptron meets the points, over several passes."""
    return np.concatenate([rng.permutation(points) for _ in range(max(_EPOCHS, -(-frames // points)))])


def lessons(points: int, frames: int, rng: np.random.Generator) -> list[Indices]:
    """Returns the points that the pictured perceptron meets in each frame."""
    return np.array_split(_lessons(points, frames, rng), frames)


def _pupil() -> Any:
    return _learner("perceptron", 1.0, 1.0, 0, 0).set_params(shuffle=False)


def learning(features: Array, classes: Indices, frames: int, rng: np.random.Generator) -> Iterator[Array]:
    """Yields the perceptron's weights, with the intercept last, after each few points of several passes."""
    model, known = _pupil(), np.unique(classes)
    for rows in lessons(len(classes), frames, rng):
        _trusting(model.partial_fit, features[rows], classes[rows], classes=known)
        yield np.column_stack([model.coef_, model.intercept_])


def learned(features: Array, classes: Indices, frames: int, rng: np.random.Generator) -> Any:
    """Returns the perceptron with which `learning` ends."""
    rows = _lessons(len(classes), frames, rng)
    return _trusting(_pupil().partial_fit, features[rows], classes[rows], classes=np.unique(classes))
