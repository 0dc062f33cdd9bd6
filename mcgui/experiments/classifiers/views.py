"""Decision regions, margins, and the accuracy of repeated splits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mcgui.core.charts import histogram, running_plot
from mcgui.core.estimate import Track
from mcgui.core.numbers import magnitude
from mcgui.core.plots import LEFT, RIGHT, Axis, Changes, Line, Mark, Plot, Points, Regions
from mcgui.core.ranges import padded
from mcgui.experiments.classifiers.learners import LABELS, Scaler
from mcgui.experiments.classifiers.table import Labelled
from mcgui.formula.tree import Array

_CELLS = 200
_MOST_SLACK = 60  # more lines than this would hide the points
_REACH = 7.0  # pixels within which a click removes a point


@dataclass(frozen=True)
class Fit:
    regions: Regions
    plane: Array | None = None  # weights and intercept, for a linear model of two classes
    support: Any = field(default_factory=lambda: np.empty(0, dtype=int))
    slack: Array = field(default_factory=lambda: np.empty(0))
    margin: float | None = None  # in standardised units


class Views:
    def __init__(
        self, data: Labelled, classes: Any, featured: Callable[[Array], Array], scaler: Scaler, brush: int
    ) -> None:
        self.data, self.classes, self.scaler, self.brush = data, classes, scaler, brush
        self.x, self.y = (
            Axis(name, padded(column, margin=0.1)) for name, column in zip(data.headings, data.points.T, strict=True)
        )
        centres = [np.linspace(*axis.range, 2 * _CELLS + 1)[1::2] for axis in (self.x, self.y)]
        self.grid = np.nan_to_num(
            scaler(featured(np.array(np.meshgrid(*centres)).reshape(2, -1).T)), posinf=1e6, neginf=-1e6
        )
        self.dots = tuple(
            Points(data.points[classes == role, 0], data.points[classes == role, 1], 6.0, role=role, label=name)
            for role, name in enumerate(data.classes)
        )

    def _regions(self, guesses: Any) -> Regions:
        return Regions(guesses.reshape(_CELLS, _CELLS).astype(np.uint8), self.x.range, self.y.range, opacity=0.18)

    def linear_fit(self, weights: Array) -> Fit:
        scores = np.einsum("kd,nd->kn", weights[:, :-1], self.grid) + weights[:, -1:]
        return (
            Fit(self._regions(scores[0] > 0), weights[0])
            if len(weights) == 1
            else Fit(self._regions(scores.argmax(axis=0)))
        )

    def fit(self, model: Any, scaled: Array) -> Fit:
        linear, support = (
            getattr(model, "kernel", "linear") == "linear",
            getattr(model, "support_", np.empty(0, dtype=int)),
        )
        if not linear or len(self.data.classes) > 2:
            return Fit(self._regions(model.predict(self.grid)), support=support)
        fit = self.linear_fit(np.column_stack([model.coef_, model.intercept_]))
        length = float(np.linalg.norm(model.coef_))
        if not len(support) or length < 1e-9:
            return fit
        slack = np.maximum(0, 1 - (2 * self.classes - 1) * model.decision_function(scaled))
        return replace(fit, support=support, slack=np.where(slack > 2e-3, slack, 0.0), margin=2 / length)

    def _level(self, plane: Array, level: float) -> Array:
        """The line on which the score is `level`, through enough points to bend on log axes."""
        normal = plane[:2] / (plane[:2] @ plane[:2])
        along = np.array([-normal[1], normal[0]]) / np.linalg.norm(normal)
        points = normal * (level - plane[2]) + np.sinh(np.linspace(-4.1, 4.1, 301))[:, None] * along
        return np.asarray((points * self.scaler.width + self.scaler.centre).T)

    def regions(self, name: str, fit: Fit) -> Plot:
        marks: list[Mark] = [fit.regions]
        if fit.plane is not None and len(fit.plane) == 3 and fit.plane[:2].any():
            x, y = self._level(fit.plane, 0)
            marks.append(Line(x, y, 1.8, label="Boundary", legend=False))
            if fit.margin:
                gap = np.full((2, 1), np.nan)
                x, y = np.hstack([self._level(fit.plane, -1), gap, self._level(fit.plane, 1)])
                marks.append(Line(x, y, 1.1, True, label="Margin"))
            if fit.margin and np.count_nonzero(fit.slack) <= _MOST_SLACK:
                marks.append(self._slack(fit.plane, fit.slack))
        marks += self.dots
        if len(fit.support):
            x, y = self.data.points[fit.support].T
            marks.append(Points(x, y, 11.0, "ring", opacity=0.6, label="Support"))
        return Plot(name, LABELS[name], self.x, self.y, tuple(marks), click=self._click)

    def _slack(self, plane: Array, slack: Array) -> Line:
        """From each point that is inside or beyond its margin, straight back to that margin."""
        rows = slack > 0
        push = ((2 * self.classes - 1) * slack)[rows, None] * plane[:2] / (plane[:2] @ plane[:2]) * self.scaler.width
        start = self.data.points[rows]
        x, y = np.stack([start, start + push, np.full(start.shape, np.nan)], axis=1).reshape(-1, 2).T
        return Line(x, y, 1.0, role="muted", label="Slack")

    def _click(self, x: float, y: float, pixel_x: float, pixel_y: float) -> Changes:
        data = self.data
        distances = np.hypot(*((data.points - (x, y)) / (pixel_x, pixel_y)).T)
        if distances.min() < _REACH:
            row = int(distances.argmin())
            edited = replace(
                data, points=np.delete(data.points, row, axis=0), labels=data.labels[:row] + data.labels[row + 1 :]
            )
        else:
            label = data.classes[self.brush - 1] if self.brush <= len(data.classes) else f"{data.classes[-1]}′"
            point = [round(value, -magnitude(pixel)) for value, pixel in ((x, pixel_x), (y, pixel_y))]
            edited = replace(data, points=np.vstack([data.points, point]), labels=(*data.labels, label))
        return {"data": edited.text()}


def accuracy_plots(tracks: Sequence[Track], accuracy: Array, at: int, total: int, tested: int) -> list[Plot]:
    named = [replace(track, case=LABELS[track.case]) for track in tracks]
    running = running_plot(named, at, Axis("splits", (0, total + 0.5)), "accuracy", "Mean test accuracy, 95% band")
    step = -(-tested // 60)  # each bin holds equally many of the possible scores
    edges = (tested + 0.5 - step * np.arange(tested // step + 1, -1, -1)) / tested
    bars = [
        replace(
            histogram(edges, np.histogram(column, edges)[0], at / np.diff(edges)[0], track.case, track.role),
            opacity=0.45,
        )
        for track, column in zip(named, accuracy.T, strict=True)
    ]
    x = Axis("test accuracy of one split", (np.floor(accuracy.min() * 5 - 0.2) / 5, float(edges[-1])))
    y = Axis("share of the splits", (0, np.ceil(max(bar.heights.max() for bar in bars) * 4.4) / 4))
    return [replace(running, cell=LEFT), Plot("spread", "Spread between splits", x, y, tuple(bars), RIGHT)]
