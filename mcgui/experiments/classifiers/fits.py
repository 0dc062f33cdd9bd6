"""What a fitted classifier decides across the plane, and its margin."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcgui.base.arrays import Array, Indices, Mask, Range
from mcgui.base.caching import cached_property
from mcgui.experiments.classifiers.learners import Scaler

_CELLS = 200
_FAR = 1e6  # stands in for an infinite lift, which scikit-learn would refuse
_LEAST_LENGTH = 1e-9  # shorter weights are as good as zero, and have no margin
_LEAST_SLACK = 2e-3  # the solver stops within a tolerance, so a point on the margin may show a little


@dataclass(frozen=True, eq=False)
class Fit:
    cells: NDArray[np.uint8]  # the class of each, with row 0 at the bottom
    plane: Array | None = None  # weights and intercept, for a linear model of two classes
    support: Indices = field(default_factory=lambda: np.empty(0, dtype=int))
    slack: Array = field(default_factory=lambda: np.empty(0))
    margin: float | None = None  # in standardised units


class Plane:
    """The points and a grid behind them, in the coordinates that the models see."""

    def __init__(
        self, points: Array, classes: Indices, featured: Callable[[Array], Array], box: tuple[Range, Range]
    ) -> None:
        self.classes, self._featured, self._box = classes, featured, box
        self.features = featured(points)
        self.scaler = Scaler.of(self.features)
        self.scaled = self.scaler(self.features)

    @cached_property
    def _grid(self) -> Array:
        centres = [np.linspace(*span, 2 * _CELLS + 1)[1::2] for span in self._box]
        with np.errstate(all="ignore"):
            grid = self.scaler(self._featured(np.array(np.meshgrid(*centres)).reshape(2, -1).T))
        return np.asfortranarray(np.nan_to_num(grid, posinf=_FAR, neginf=-_FAR))

    @staticmethod
    def _cells(guesses: Indices | Mask) -> NDArray[np.uint8]:
        return guesses.reshape(_CELLS, _CELLS).astype(np.uint8)

    def linear_fit(self, weights: Array) -> Fit:
        scores = np.einsum("kd,nd->kn", weights[:, :-1], self._grid) + weights[:, -1:]
        if len(weights) == 1:
            return Fit(self._cells(scores[0] > 0), weights[0])
        return Fit(self._cells(scores.argmax(axis=0)))

    def fit(self, model: Any) -> Fit:
        support = getattr(model, "support_", np.empty(0, dtype=int))
        if getattr(model, "kernel", "linear") != "linear" or len(model.classes_) > 2:
            return Fit(self._cells(model.predict(self._grid)), support=support)
        fit = self.linear_fit(np.column_stack([model.coef_, model.intercept_]))
        length = float(np.linalg.norm(model.coef_))
        if not len(support) or length < _LEAST_LENGTH:
            return fit
        slack = np.maximum(0, 1 - (2 * self.classes - 1) * model.decision_function(self.scaled))
        return replace(fit, support=support, slack=np.where(slack > _LEAST_SLACK, slack, 0.0), margin=2 / length)

    def line_of(self, model: Any, scaler: Scaler) -> Array | None:
        """Returns the straight boundary, if it has one, of a model that saw the points through another scaler."""
        weights = getattr(model, "coef_", np.empty(0))
        if weights.shape != (1, 2) or np.linalg.norm(weights) < _LEAST_LENGTH:
            return None
        intercept = model.intercept_ + weights @ scaler(self.scaler.centre)
        return np.append(weights * self.scaler.width / scaler.width, intercept)

    def level(self, plane: Array, score: float) -> Array:
        """Returns x and y of the line that has this score, through enough points to bend on log axes."""
        normal = plane[:2] / (plane[:2] @ plane[:2])
        along = np.array([-normal[1], normal[0]]) / np.linalg.norm(normal)
        points = normal * (score - plane[2]) + np.sinh(np.linspace(-4.1, 4.1, 301))[:, None] * along
        return np.asarray((points * self.scaler.width + self.scaler.centre).T)

    def pushes(self, plane: Array, slack: Array) -> Array:
        """Returns the move that would take each point straight back to its margin."""
        normal = plane[:2] / (plane[:2] @ plane[:2])
        return np.asarray(((2 * self.classes - 1) * slack)[:, None] * normal * self.scaler.width)
