"""scikit-learn's classifiers, on standardised coordinates. It takes half a second to import, so that waits for use."""

import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcgui.formula.tree import Array

LABELS = {"perceptron": "Perceptron", "logistic": "Logistic", "svm": "Linear SVM", "rbf": "RBF SVM"}
_EPOCHS = 8
_MOST_ITERATIONS = 200_000  # an SVM cannot be interrupted, so a hopeless fit must end by itself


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


def learner(name: str, c: float, gamma: float, seed: int) -> Any:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression, Perceptron
    from sklearn.svm import SVC

    # A perceptron on classes that overlap never converges, which is the lesson.
    warnings.filterwarnings("ignore", category=ConvergenceWarning)
    # scikit-learn 1.10 renames C, and keeps it until 1.14; versions for Python 3.11 know no other name.
    warnings.filterwarnings("ignore", "'C' was deprecated", FutureWarning)
    if name == "perceptron":
        return Perceptron(random_state=seed)
    if name == "logistic":
        return LogisticRegression(C=c)
    return SVC(kernel="linear" if name == "svm" else "rbf", C=c, gamma=gamma, max_iter=_MOST_ITERATIONS)


def held_out(members: int) -> int:
    """30% of a class, leaving at least one point to train on."""
    return min(members - 1, max(1, round(0.3 * members)))


def split(classes: Any, rng: np.random.Generator) -> Any:
    """Which points are for testing."""
    testing = np.zeros(len(classes), dtype=bool)
    for each in np.unique(classes):
        members = rng.permutation(np.flatnonzero(classes == each))
        testing[members[: held_out(len(members))]] = True
    return testing


def learning(features: Array, classes: Any, frames: int, rng: np.random.Generator) -> Iterator[Array]:
    """The perceptron's weights, with the intercept last, after each few points of several passes."""
    model, known = learner("perceptron", 1.0, 1.0, 0).set_params(shuffle=False), np.unique(classes)
    passes = max(_EPOCHS, -(-frames // len(classes)))
    order = np.concatenate([rng.permutation(len(classes)) for _ in range(passes)])
    for rows in np.array_split(order, frames):
        model.partial_fit(features[rows], classes[rows], classes=known)
        yield np.column_stack([model.coef_, model.intercept_])
