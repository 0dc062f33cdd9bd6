"""Decision regions, margins, and the accuracy of repeated splits."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mcgui.base.arrays import Array, Range
from mcgui.base.numbers import magnitude, spell
from mcgui.experiments.classifiers.fits import Fit, Plane
from mcgui.experiments.classifiers.learners import LABELS
from mcgui.experiments.classifiers.points import NEW_CLASS, Labelled
from mcgui.language.writing import pretty
from mcgui.plots.charts import apart, histogram, running_plot
from mcgui.plots.contours import outline
from mcgui.plots.marks import LEFT, RIGHT, Axis, Changes, Line, Mark, Plot, Points, Regions, Remark
from mcgui.statistics.estimate import RunningEstimate

_MOST_SLACK = 60  # more lines than this would hide the points
_REACH = 7.0  # pixels within which a click removes a point


class Views:
    def __init__(
        self, data: Labelled, plane: Plane, box: tuple[Range, Range], brush: int, load: Callable[[str], Labelled]
    ) -> None:
        self.data, self.plane, self.brush, self._load = data, plane, brush, load
        self.x, self.y = map(Axis, [pretty(name) if name in ("x1", "x2") else name for name in data.names], box)
        self.dots = tuple(
            Points(
                data.points[plane.classes == role, 0], data.points[plane.classes == role, 1], 6.0, role=role, label=name
            )
            for role, name in enumerate(data.classes)
        )
        self.regions = lru_cache(maxsize=len(LABELS))(self._regions)  # the same marks again are not painted again

    def _regions(self, name: str, fit: Fit | None, has_failed: bool) -> Plot:
        marks: list[Mark] = [Regions(fit.cells, self.x.range, self.y.range, opacity=0.18)] if fit else []
        if fit and fit.plane is not None and len(fit.plane) == 3 and fit.plane[:2].any():
            marks += self._boundary(fit, fit.plane)
        elif fit and name != "perceptron":  # whose regions are new in every frame
            marks.append(self._edges(fit))
        marks += [*self.dots, *[Remark("no boundary: the fit did not converge")] * has_failed]
        if fit and fit.cells.min() == fit.cells.max():
            marks.append(Remark(f"it predicts {self.data.classes[fit.cells.min()]} everywhere"))
        if fit and len(fit.support):
            x, y = self.data.points[fit.support].T
            marks.append(Points(x, y, 11.0, "ring", opacity=0.6, label="Support vector"))
        return Plot(name, LABELS[name], self.x, self.y, tuple(marks), click=self._click)

    def _edges(self, fit: Fit) -> Line:
        """Returns the lines between the regions, smoothed over neighbouring cells so that they have no stairs."""
        x, y = (np.linspace(*axis.range, 2 * len(fit.cells) + 1)[1::2] for axis in (self.x, self.y))
        rings = [np.empty((2, 0))]
        for each in np.unique(fit.cells)[1:]:
            near = sliding_window_view(np.pad(fit.cells == each, 1, "edge"), (3, 3)).mean(axis=(2, 3))
            rings.append(np.array(outline(x, y, near, 0.5)))
        across, up = np.hstack(rings)
        is_on_frame = np.isin(across, x[[0, -1]]) | np.isin(up, y[[0, -1]])
        return Line(np.where(is_on_frame, np.nan, across), up, 1.3, label="Boundary", legend=False)

    def _boundary(self, fit: Fit, plane: Array) -> list[Mark]:
        x, y = self.plane.level(plane, 0)
        marks: list[Mark] = [Line(x, y, 1.8, label="Boundary", legend=False)]
        if fit.margin:
            x, y = np.stack([self.plane.level(plane, side) for side in (-1, 1)], axis=1)
            marks.append(Line(*apart(x, y), 1.1, True, label="Margin"))
        if fit.margin and np.count_nonzero(fit.slack) <= _MOST_SLACK:
            ends = self.data.points, self.data.points + self.plane.pushes(plane, fit.slack)
            x, y = np.transpose(ends)[:, fit.slack > 0]
            marks.append(Line(*apart(x, y), 1.0, role="muted", label="Slack"))
        return marks

    def _click(self, x: float, y: float, pixel_x: float, pixel_y: float) -> Changes:
        def edited(present: str) -> str:
            data = self._load(present)
            distances = np.hypot(*((data.points - (x, y)) / (pixel_x, pixel_y)).T)
            if distances.min() < _REACH:
                return data.table.without_row(int(distances.argmin())).text()
            classes = self.data.classes
            label = classes[self.brush - 1] if self.brush <= len(classes) else classes[-1] + NEW_CLASS
            point = [spell(round(value, -magnitude(pixel))) for value, pixel in ((x, pixel_x), (y, pixel_y))]
            return data.table.with_row(dict(zip(data.names, (*point, label), strict=True))).text()

        return {"data": edited}


def accuracy_plots(
    running_estimates: Sequence[RunningEstimate], accuracy: Array, at: int, total: int, tested: int
) -> list[Plot]:
    named = [replace(running, case=LABELS[running.case]) for running in running_estimates]
    running_chart = running_plot(
        named, at, Axis("splits", (0, total + 0.5)), "accuracy", "Mean test accuracy, 95% band for new data"
    )
    step = -(-tested // 60)  # each bin holds equally many of the possible scores
    edges = (tested + 0.5 - step * np.arange(tested // step + 1, -1, -1)) / tested
    bars = [
        replace(
            histogram(
                edges,
                np.histogram(column[np.isfinite(column)], edges)[0],
                at / np.diff(edges)[0],
                running.case,
                running.role,
                draws=np.inf,
            ),
            opacity=0.45 if len(named) == 1 else 1.0,
            outline=len(named) > 1,
        )
        for running, column in zip(named, accuracy.T, strict=True)
    ]
    x = Axis("test accuracy of one split", (np.floor(np.nanmin(accuracy, initial=1) * 5 - 0.2) / 5, float(edges[-1])))
    y = Axis("share of the splits", (0, np.ceil(max(bar.heights.max() for bar in bars) * 4.4) / 4 or 1.0))
    return [replace(running_chart, cell=LEFT), Plot("spread", "Spread between splits", x, y, tuple(bars), RIGHT)]
