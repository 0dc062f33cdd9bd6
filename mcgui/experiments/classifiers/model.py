"""Classifiers fitted to all the points for the pictures, and to random splits for the accuracy."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from mcgui.base.arrays import Array, Indices, Mask
from mcgui.base.errors import SettingsError, naming
from mcgui.base.numbers import short
from mcgui.base.streams import Stream
from mcgui.base.threads import ordered_map
from mcgui.experiments.classifiers.accuracy import SCOPE, Scores, running_accuracy
from mcgui.experiments.classifiers.data import DATA_SETS, load
from mcgui.experiments.classifiers.fits import Fit, Plane
from mcgui.experiments.classifiers.learners import (
    LABELS,
    Scaler,
    fitted,
    held_out,
    is_loaded,
    learned,
    learning,
    lessons,
    predicted,
    split,
)
from mcgui.experiments.classifiers.lifted import lifted_plot
from mcgui.experiments.classifiers.splits import Split, lesson_marks, narrate, split_marks, with_step
from mcgui.experiments.classifiers.views import Views, accuracy_plots
from mcgui.language.evaluation.formula import Formula
from mcgui.language.tree import Name, substitute
from mcgui.language.writing import ProblemStatement, write
from mcgui.plots.cards import estimate_card
from mcgui.plots.charts import led, said_once
from mcgui.plots.marks import Card, Entry, Mark, Plot
from mcgui.plots.ranges import padded
from mcgui.settings.kinds import column_names
from mcgui.settings.scope import Scope
from mcgui.statistics.estimate import RunningEstimate
from mcgui.study.model import Case, Model, Page

_LIFT_PAGE = Page(key="Lift", label="Lift")
_REGIONS_PAGE = Page(key="Regions", label="Regions")
_ACCURACY_PAGE = Page(key="Accuracy", label="Accuracy")

_LARGEST_FEATURE = 1e100  # beyond it, squares overflow
_LEAST_SHARED = 500  # points; with fewer, an SVM spends most of its time in Python, which threads cannot share


@dataclass(frozen=True)
class Options:
    """The settings, with each number at this case's value."""

    data: str
    columns: str | None
    models: list[str]
    c: float
    gamma: float
    is_lifted: bool
    angle: float
    brush: int
    splits: int
    seed: int


@dataclass(frozen=True)
class Trials:
    done: int
    accuracy: Array  # a row for each split, a column for each model; NaN from its first failure to converge
    overall: Array  # likewise, on all the points and not only those for testing
    final: Mapping[str, float]  # the accuracy of each fit to all the points, on them
    fits: Mapping[str, Fit | None]  # None where the fit did not converge
    weights: tuple[Array, ...]  # the perceptron's, at each checkpoint
    splits: tuple[Split, ...] = ()  # the last before each checkpoint
    lessons: Sequence[Indices] = ()  # the points that gave the perceptron each of its weights


ClassifiersCase = Case[Trials, None]


class ClassifiersModel(Model[Trials, None]):
    unit = "splits"
    panel_rows = 3

    def __init__(self, scope: Scope, options: Options) -> None:
        self.options, self.names = options, options.models
        self.load = partial(load, seed=options.seed, columns=column_names(options.columns or ""))
        with naming("data"):
            self.data = self.load(options.data)
        self.remark = self.data.remark or SCOPE
        self.classes = np.searchsorted(self.data.classes, self.data.labels)
        if len(self.data.classes) < 2 or np.bincount(self.classes).max() < 2:
            raise SettingsError(
                "A classifier needs at least two classes, and more than one point in one of them.", "data"
            )
        if options.brush > len(self.data.classes) + 1:
            raise SettingsError(
                f"Choose one of the {len(self.data.classes)} classes, or the next number for a new one.", "brush"
            )
        self.lift: Formula | None = None
        title = DATA_SETS.get(options.data, "Your points")
        self.reading = ProblemStatement(
            f"{title}: {len(self.classes)} points", rf"\text{{{title}: {len(self.classes)} points}}"
        )
        if options.columns:
            self.reading = replace(self.reading, text=f"{self.reading.text}, in the columns {options.columns}")
        if options.is_lifted:
            tree = substitute(scope.tree("lift", ["x1", "x2", "x", "y"]), {"x": Name("x1"), "y": Name("x2")})
            self.lift, third = Formula(tree, scope.values), write(tree)
            self.reading = ProblemStatement(
                f"{self.reading.text}, x3 = {third.text}", rf"{self.reading.latex},\quad x_3 = {third.latex}"
            )
        box = padded(self.data.points[:, 0], margin=0.1), padded(self.data.points[:, 1], margin=0.1)
        self.plane = Plane(self.data.points, self.classes, self.featured, box)
        if (lost := ~(np.abs(self.plane.features) < _LARGEST_FEATURE).all(axis=1)).any():
            x, y = self.data.points[lost.argmax()]
            raise SettingsError(f"This is undefined, or too large, at the point ({x:g}, {y:g}).", "lift")
        self.pages = (_LIFT_PAGE,) * bool(self.lift) + (_REGIONS_PAGE, _ACCURACY_PAGE)
        self.checkpoints = np.unique(np.linspace(1, options.splits, 400).round().astype(np.int64))
        self.views = Views(self.data, self.plane, box, options.brush, self.load)

    def featured(self, points: Array) -> Array:
        return np.column_stack([points, self.lift({"x1": points[:, 0], "x2": points[:, 1]})]) if self.lift else points

    def _fitted(self, name: str, features: Array, classes: Indices, seed: int) -> Any:
        return fitted(name, self.options.c, self.options.gamma, seed, features, classes)

    def _final_model(self, name: str, stream: Stream) -> Any:
        """Returns the fit to all the points, as the last picture shows it."""
        if name == "perceptron":
            return learned(self.plane.scaled, self.classes, len(self.checkpoints), stream.generator())
        return self._fitted(name, self.plane.scaled, self.classes, 0)

    def _hits(self, model: Any, features: Array) -> Mask | Array:
        """Returns whether it gets each point right, or NaN if it did not converge."""
        return np.asarray(predicted(model, features) == self.classes) if model else np.full(len(features), np.nan)

    def _trial(
        self, rng: np.random.Generator, failed: Collection[str], detail: bool
    ) -> tuple[Mask, dict[str, tuple[Mask | Array, Array | None]]]:
        """Returns the points that one split tests on, and the hits and the line of each fit that converges."""
        testing, seed = split(self.classes, rng), int(rng.integers(2**31))
        scaler = Scaler.of(self.plane.features[~testing])
        features, outcomes = scaler(self.plane.features), {}
        for name in self.names:
            if name not in failed and (model := self._fitted(name, features[~testing], self.classes[~testing], seed)):
                outcomes[name] = self._hits(model, features), self.plane.line_of(model, scaler) if detail else None
        return testing, outcomes

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Trials]:
        scaled, total = self.plane.scaled, int(self.checkpoints[-1])
        accuracy, overall = np.empty((2, total, len(self.names)))
        if detail and not is_loaded():
            yield Trials(0, accuracy[:0], overall[:0], {}, {}, ())  # the points need not wait for scikit-learn
        models = {name: self._final_model(name, stream) for name in self.names}
        final = {name: float(self._hits(model, scaled).mean()) for name, model in models.items()}
        shown = [name for name in self.names if detail and name != "perceptron"]
        fits = {name: models[name] and self.plane.fit(models[name]) for name in shown}
        learning_steps = learning(scaled, self.classes, len(self.checkpoints), stream.generator())
        met = lessons(len(scaled), len(self.checkpoints), stream.generator())
        weights, splits = list[Array](), list[Split]()
        failed: set[str] = set()
        is_slow = len(scaled) >= _LEAST_SHARED and not {"svm", "rbf"}.isdisjoint(self.names)
        trials = ordered_map(lambda index: self._trial(stream.generator(index), failed, detail), range(total), is_slow)
        for index, (testing, outcomes) in enumerate(trials):
            # Leaving out only the splits that fail would bias the mean, so one failure ends the estimate.
            failed.update(set(self.names) - outcomes.keys())
            outcomes = {name: outcome for name, outcome in outcomes.items() if name not in failed}
            for column, name in enumerate(self.names):
                hits = outcomes[name][0] if name in outcomes else self._hits(None, scaled)
                accuracy[index, column], overall[index, column] = hits[testing].mean(), hits.mean()
            if detail and index + 1 in self.checkpoints:
                missed = {name: np.flatnonzero(testing & (hits == 0)) for name, (hits, _) in outcomes.items()}
                planes = {name: plane for name, (_, plane) in outcomes.items()}
                splits.append(Split(np.flatnonzero(testing), missed, planes))
                weights += [next(learning_steps)] if "perceptron" in self.names else []
            done = index + 1
            yield Trials(done, accuracy[:done], overall[:done], final, fits, tuple(weights), tuple(splits), met)

    def examine(self) -> None:
        return

    def running_estimates(self, state: Trials, reference: None) -> list[RunningEstimate]:
        return [self._accuracy(state, column, name) for column, name in enumerate(self.names)]

    def _accuracy(self, state: Trials, column: int, name: str) -> RunningEstimate:
        scores = Scores(state.accuracy[:, column], state.overall[:, column], state.final.get(name, np.nan))
        running = running_accuracy(name, scores, len(self.classes))
        role = len(self.data.classes) + column  # the first colours mean the classes
        return replace(running, role=role, notes=tuple(filter(None, [self.data.remark])))

    def _fit(self, state: Trials, name: str, at: int) -> Fit | None:
        if name == "perceptron" and state.weights:
            return self.plane.linear_fit(state.weights[self.checkpoints.searchsorted(at)])
        return state.fits.get(name)

    def _step_marks(self, state: Trials, name: str, at: int) -> list[Mark]:
        """Returns what the latest step did. The last picture is left to the fit to all the points."""
        row = int(self.checkpoints.searchsorted(at))
        if row >= len(state.splits) or at == self.checkpoints[-1]:
            return []
        if name == "perceptron":
            return lesson_marks(self.data.points[state.lessons[row]])
        return split_marks(state.splits[row], name, self.data.points, self.plane) if state.fits[name] else []

    def narration(self, case: ClassifiersCase, at: int) -> str:
        row, splits = int(self.checkpoints.searchsorted(at)), case.state.splits
        return narrate(splits[row], len(self.classes), case.running_estimates, at) if row < len(splits) else ""

    def plots(self, case: ClassifiersCase, at: int, page: Page) -> list[Plot]:
        if page == _ACCURACY_PAGE:
            tested = sum(map(held_out, np.bincount(self.classes)))
            return accuracy_plots(
                case.running_estimates, case.state.accuracy[:at], at, int(self.checkpoints[-1]), tested
            )
        names = self.names[-1:] if page == _LIFT_PAGE else self.names
        fits = [self._fit(case.state, name, at) for name in names]
        failures = [name in case.state.fits and fit is None for name, fit in zip(names, fits, strict=True)]
        plots = list(map(self.views.regions, names, fits, failures))
        if not case.hurried:
            plots = [with_step(plot, self._step_marks(case.state, plot.key, at)) for plot in plots]
        if page != _LIFT_PAGE:
            # The perceptron's regions are painted anew in every frame, so it does not take the largest plot.
            return led(said_once(sorted(plots, key=lambda plot: plot.key == "perceptron")))
        solid = lifted_plot(self.views, fits[0], self.options.angle + 360 * (at / self.checkpoints[-1] - 1))
        return led(said_once([solid, plots[0]]))

    def cards(self, case: ClassifiersCase, at: int, page: Page) -> list[Card]:
        cards = [
            estimate_card(running, at, f"{LABELS[running.case]} accuracy", " on new data")
            for running in case.running_estimates
        ]
        if (fit := case.state.fits.get("svm")) and fit.margin:
            footer = f"{len(fit.support)} support vectors, slack {short(float(fit.slack.sum()), 3)}"
            cards.append(Card("Width of the margin", (Entry("", short(fit.margin, 3)),), footer))
        return cards
