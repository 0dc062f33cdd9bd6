"""One split, in marks and in words: the points held out, the fit to the rest, and its mistakes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mcgui.base.arrays import Array, Indices
from mcgui.base.numbers import told_apart
from mcgui.experiments.classifiers.fits import Plane
from mcgui.experiments.classifiers.learners import LABELS
from mcgui.plots.latest_draw import JUDGED, MEASURED, PLACED
from mcgui.plots.marks import Line, Mark, Plot, Points, Remark
from mcgui.plots.roles import HIGHLIGHT
from mcgui.statistics.estimate import RunningEstimate

_MOST_MARKED = 300  # points; the rest would hide the picture, and slow it


@dataclass(frozen=True, eq=False)
class Split:
    tested: Indices  # the points held out
    missed: Mapping[str, Indices]  # those of them that each model got wrong, if its fit converged
    planes: Mapping[str, Array | None]  # each model's boundary, where it is a straight line


def _halo(points: Array, label: str) -> Points:
    """Returns a glow behind the points that a step uses."""
    x, y = points[:_MOST_MARKED].T
    return Points(x, y, 13.0, "dot", role=HIGHLIGHT, opacity=0.3, label=label, legend=False, stage=PLACED)


def lesson_marks(points: Array) -> list[Mark]:
    return [_halo(points, "Just learnt from"), Remark("orange: the points just learnt from")]


def split_marks(split: Split, name: str, points: Array, plane: Plane) -> list[Mark]:
    if name not in split.missed:
        return []
    marks: list[Mark] = [_halo(points[split.tested], "Held out")]
    if (weights := split.planes[name]) is not None:
        x, y = plane.level(weights, 0)
        marks.append(Line(x, y, 1.4, role=HIGHLIGHT, label="Fit to the rest", legend=False, stage=MEASURED))
    x, y = points[split.missed[name][:_MOST_MARKED]].T
    # A remark explains them, since a legend that grew at each pause would move the plot.
    key = f"orange: held out{', and the fit to the rest' * (weights is not None)}; ×: missed"
    return [*marks, Points(x, y, 12.0, "cross", label="Missed", legend=False, stage=JUDGED), Remark(key)]


def with_step(plot: Plot, marks: Sequence[Mark]) -> Plot:
    """Returns the plot with the first mark, which is a glow, behind its points, and the others in front."""
    if not marks:
        return plot
    own = [mark for mark in plot.marks if not isinstance(mark, Remark)]  # the step's remark takes the corner
    first = next(index for index, mark in enumerate(own) if isinstance(mark, Points))
    return replace(plot, marks=(*own[:first], marks[0], *own[first:], *marks[1:]))


def narrate(split: Split, points: int, accuracies: Sequence[RunningEstimate], at: int) -> str:
    tested = len(split.tested)
    start = f"Split {at:,}: fitted to {points - tested:,} points and tested on {tested:,}"
    if not split.missed:
        return f"{start}, but no fit converged."
    line = f"{start}; " + ", ".join(
        f"{LABELS[name]} {'misses ' * (index == 0)}{len(missed):,}"
        for index, (name, missed) in enumerate(split.missed.items())
    )
    if len(accuracies) > 1 or at == 1:
        return f"{line}."
    before, after = told_apart(*np.asarray(accuracies[0].value[at - 2 : at]))
    return f"{line} (mean accuracy {before} → {after})."
