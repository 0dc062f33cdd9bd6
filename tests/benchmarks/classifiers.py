"""The Classifiers tab through `run`, against the scikit-learn loop that a user would write."""

import numpy as np
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from mcgui import Classifiers, run
from tests.benchmarks.timing import best, row, table

LEARNERS = {
    "perceptron": Perceptron,
    "logistic": LogisticRegression,
    "svm": lambda: SVC(kernel="linear"),
    "rbf": lambda: SVC(gamma=1),
}
JOBS = [
    ("Perceptron, logistic and linear SVM", "perceptron, logistic, svm", 150, 200),
    ("Logistic", "logistic", 5000, 200),
    ("RBF SVM", "rbf", 2000, 40),
]


def clouds(count):
    labels = np.arange(count) % 2
    return (np.random.default_rng(1).normal(size=(count, 2)) + 1.5 * labels[:, None]).round(4), labels


def loop(points, labels, models, splits):
    scores = []
    for train, test in StratifiedShuffleSplit(splits, test_size=0.3, random_state=1).split(points, labels):
        scaled = StandardScaler().fit(points[train]).transform(points)
        fits = [LEARNERS[name]().fit(scaled[train], labels[train]) for name in models.split(", ")]
        scores.append([fit.score(scaled[test], labels[test]) for fit in fits])
    return np.mean(scores, axis=0)


def compare(name, models, count, splits):
    points, labels = clouds(count)
    data = "x,y,label\n" + "\n".join(f"{x},{y},{'ab'[label]}" for (x, y), label in zip(points, labels, strict=True))
    theirs = best(lambda: loop(points, labels, models, splits), 2)
    ours = best(lambda: run(Classifiers(data=data, model=models, splits=splits)), 2)
    row(name, f"{count:,}", splits, f"{theirs:.2f} s", f"{ours:.2f} s", f"{theirs / ours:.1f}×")


def main():
    table("Classifiers over random splits", "Models", "Points", "Splits", "scikit-learn", "mcgui", "Ratio")
    for job in JOBS:
        compare(*job)
