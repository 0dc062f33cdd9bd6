"""The lifted points and their separating plane, projected from three dimensions."""

import itertools
import math

import numpy as np

from mcgui.base.arrays import Array
from mcgui.experiments.classifiers.fits import Fit
from mcgui.experiments.classifiers.views import Views
from mcgui.plots.marks import Axis, Line, Mark, Plot, Points

_TILT = math.radians(14)


def lifted_plot(views: Views, fit: Fit | None, degrees: float) -> Plot:
    scaled = views.plane.scaled
    low, high = scaled.min(axis=0), scaled.max(axis=0)
    centre, half = (low + high) / 2, np.maximum((high - low) / 2, 1e-9)
    turn = math.radians(degrees)

    def project(box: Array) -> tuple[Array, Array]:
        """Projects points from the cube [−1, 1]³ to the page."""
        x, y, z = box.T
        away = x * math.sin(turn) + y * math.cos(turn)
        return x * math.cos(turn) - y * math.sin(turn), z * math.cos(_TILT) + away * math.sin(_TILT)

    gap = [math.nan] * 3
    corners = list(itertools.product((-1.0, 1.0), repeat=3))
    edges = [
        [a, b, gap]
        for a, b in itertools.combinations(corners, 2)
        if sum(p != q for p, q in zip(a, b, strict=True)) == 1
    ]
    marks: list[Mark] = [Line(*project(np.reshape(edges, (-1, 3))), 1.0, role="muted", opacity=0.5)]
    if fit and fit.plane is not None:
        weights, offset = fit.plane[:3] * half, fit.plane[3] + fit.plane[:3] @ centre
        marks.append(Line(*project(_mesh(weights, offset)), 1.0, opacity=0.55, label="Separating plane"))
    box = (scaled - centre) / half
    marks += [
        Points(*project(box[views.plane.classes == role]), 6.0, role=role, label=name)
        for role, name in enumerate(views.data.classes)
    ]
    x, y = Axis("x₁ and x₂, turning", (-1.5, 1.5), hidden=True), Axis("x₃, the lift", (-1.4, 1.4), hidden=True)
    return Plot("lift", "Lifted into three dimensions", x, y, tuple(marks), equal_aspect=True)


def _mesh(weights: Array, offset: float) -> Array:
    """Returns a grid on the plane weights·p + offset = 0, where it is inside the cube."""
    steepest = int(np.abs(weights).argmax())
    if not weights[steepest]:
        return np.empty((0, 3))
    others = [axis for axis in range(3) if axis != steepest]
    lines = np.array(np.meshgrid(np.append(np.linspace(-1, 1, 41), np.nan), np.linspace(-1, 1, 11))).reshape(2, -1)
    flat = np.hstack([lines, lines[::-1]]).T
    points = np.empty((len(flat), 3))
    points[:, others] = flat
    points[:, steepest] = -(flat @ weights[others] + offset) / weights[steepest]
    return np.where(np.abs(points[:, steepest : steepest + 1]) <= 1, points, np.nan)
