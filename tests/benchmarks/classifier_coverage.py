"""How often the accuracy's interval holds on new data.

python -m tests.benchmarks.classifier_coverage [--sets N] [--splits N] [--sizes N ...] [--only TEXT]
"""

import argparse
from dataclasses import dataclass

import numpy as np

from mcgui import Classifiers
from mcgui.base.numbers import capital
from mcgui.experiments.classifiers.learners import LABELS, fitted
from mcgui.study.planning import plan
from tests.benchmarks.timing import row, table

NEW_POINTS = 10_000  # they give the true accuracy to within 0.01


def normals(centres, shares=None):
    def draw(rng, n):
        classes = rng.choice(len(centres), n, p=shares)
        return np.array(centres)[classes] + rng.standard_normal((n, 2)), classes

    return draw


def noisy_xor(rng, n):
    points = rng.uniform(-1, 1, (n, 2))
    return points, ((points.prod(axis=1) > 0) ^ (rng.random(n) < 0.1)).astype(int)


# How to draw points with their classes, and the settings of the learners.
PROBLEMS = {
    "overlapping": (normals([(0, 0), (1.2, 1.2)]), {}),
    "near-separable": (normals([(0, 0), (3.3, 3.3)]), {}),
    "three unequal classes": (normals([(0, 0), (2.5, 0), (1, 2.5)], [0.7, 0.2, 0.1]), {}),
    "noisy XOR": (noisy_xor, {}),
    "overfitted": (normals([(0, 0), (2, 2)]), {"model": "rbf", "c": 100, "gamma": 100}),
    "underfitted": (normals([(0, 0), (2, 2)], [0.6, 0.4]), {"model": "logistic, svm", "c": 0.005}),
}


@dataclass(frozen=True)
class Coverage:
    held: float  # share of all the data sets, so a withheld interval counts as a miss
    width: float  # the median


def as_table(points, classes):
    return "x,y,label\n" + "\n".join(f"{x:.6f},{y:.6f},c{each}" for (x, y), each in zip(points, classes, strict=True))


def trial(problem, size, seed, splits, **more):
    """Returns each learner's estimate from a fresh data set, with the accuracy on new points of its fit to them all."""
    draw, settings = PROBLEMS[problem]
    rng = np.random.default_rng([seed, size])
    points, classes = draw(rng, size)
    new_points, new_classes = draw(rng, NEW_POINTS)
    settings = {"model": ", ".join(LABELS), **settings, **more}
    snapshot = plan(Classifiers(data=as_table(points, classes), splits=splits, seed=seed, **settings)).run_to(None)
    case = snapshot.content[0]
    model, present = case.model, np.unique(classes)
    scaled = model.plane.scaler(new_points)
    for estimate in snapshot.estimates():
        if estimate.case == "perceptron":  # the one in the last picture
            weights = case.state.weights[-1]
            scores = scaled @ weights[:, :-1].T + weights[:, -1]
            guesses = scores.argmax(axis=1) if len(weights) > 1 else (scores[:, 0] > 0).astype(int)
        else:
            fit = fitted(estimate.case, model.options.c, model.options.gamma, 0, model.plane.scaled, model.classes)
            guesses = fit.predict(scaled)
        yield estimate, np.mean(present[guesses] == new_classes)


def measure(problem, size, sets, splits, **more):
    """Returns the coverage of each learner, over seeds 1 to `sets`."""
    outcomes = {}
    for seed in range(1, sets + 1):
        for estimate, truth in trial(problem, size, seed, splits, **more):
            low, high = (np.nan, np.nan) if estimate.low is None else (estimate.low, estimate.high)
            outcomes.setdefault(estimate.case, []).append((low <= truth <= high, high - low))
    columns = {name: np.transpose(rows) for name, rows in outcomes.items()}
    return {name: Coverage(held.mean(), np.nanmedian(widths)) for name, (held, widths) in columns.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=200)
    parser.add_argument("--splits", type=int, default=20)
    parser.add_argument("--sizes", type=int, nargs="+", default=[30, 300])
    parser.add_argument("--only", default="")
    args = parser.parse_args()
    table("Held (median width)", "Data", "Points", *LABELS.values())
    for problem in PROBLEMS:
        for size in args.sizes if args.only in problem else ():
            found = measure(problem, size, args.sets, args.splits)
            cells = {name: f"{each.held:.1%} ({each.width:.2f})" for name, each in found.items()}
            row(capital(problem), f"{size:,}", *(cells.get(name, "") for name in LABELS))


if __name__ == "__main__":
    main()
