"""The latest draw of an integral, as marks and in words."""

from collections.abc import Sequence

import numpy as np

from mcgui.base.numbers import capital
from mcgui.experiments.integration.methods.draw import Draw
from mcgui.plots.latest_draw import JUDGED, LATEST, MEASURED, PLACED, movement, numbered, off_plot, rise, spot
from mcgui.plots.marks import Axis, Line, Mark, Points, Rule
from mcgui.plots.roles import HIGHLIGHT
from mcgui.statistics.estimate import RunningEstimate


def on_curve(draw: Draw, axis: Axis, y: Axis) -> list[Mark]:
    """Returns an arrow from the axis to the curve for each evaluation, and a chord between those of a pair."""
    base = min(max(0.0, y.range[0]), y.range[1])
    x, height = np.array([(each.place[0], each.height) for each in draw.evaluations]).T
    arrows = [mark for each in draw.evaluations for mark in rise(each.place[0], each.height, base)]
    chord = Line(x, height, 1.2, dashed=True, role=HIGHLIGHT, stage=JUDGED)
    return [*arrows, chord, spot(x, height, JUDGED), off_plot(x[0], axis)]


def in_plane(draw: Draw, axes: Sequence[Axis]) -> list[Mark]:
    """Returns lines from both axes that meet at the draw, and a chord to its mirror image if it has one."""
    x, y = np.array([each.place for each in draw.evaluations]).T
    left, bottom = axes[0].range[0], axes[1].range[0]
    return [
        Line(np.full(2, x[0]), np.array([bottom, y[0]]), 1.2, role=HIGHLIGHT, stage=PLACED),
        Line(np.array([left, x[0]]), np.full(2, y[0]), 1.2, role=HIGHLIGHT, stage=PLACED),
        Line(x, y, 1.2, dashed=True, role=HIGHLIGHT, stage=MEASURED),
        spot(x, y, MEASURED),
        Points(x, y, 16.0, "ring", label=LATEST, role=HIGHLIGHT, stage=MEASURED),
    ]


def among_values(draw: Draw) -> list[Mark]:
    return [
        Rule(each.height, True, dashed=False, label=LATEST, role=HIGHLIGHT, stage=MEASURED) for each in draw.evaluations
    ]


def narrate(method: str, draw: Draw | None, running: RunningEstimate, before: int, at: int) -> str:
    """Returns the draw and what the estimate did. Some methods move theirs only when a grid or a batch is whole."""
    rows = running.rows(at)
    if rows == running.rows(before) and rows < len(running.at):
        effect = f"The next estimate comes at draw {running.at[rows]:,}."
    else:
        effect = movement("The mean", running, before, at)
    if draw is None:
        return effect
    is_last = draw.number == at or draw.number in running.at[rows - 1 : rows]
    name = numbered(f"{method} draw".strip(), draw.number, draw.number - before if is_last else 1)
    return f"{capital(name)}: {draw.words}. {effect}"
