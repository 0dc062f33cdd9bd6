"""Legends, hatches and what the pointer reads."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter

from mcgui import example, run
from mcgui.gui.drawing.damage import damage
from mcgui.gui.drawing.hover import reading_at
from mcgui.gui.drawing.layout import TITLE, arranged
from mcgui.gui.drawing.legend import WITHHELD, keys_of
from mcgui.gui.drawing.marks import Brush
from mcgui.gui.drawing.plot import PlotPainter
from mcgui.gui.drawing.scales import Scale
from mcgui.gui.drawing.theme import THEMES, text_width
from mcgui.plots.charts import bands, tiled
from mcgui.plots.marks import Axis, Band, Bars, Line, Plot, Rule
from tests.gui.gestures import place_of

pytestmark = pytest.mark.usefixtures("qapp")
X, UNIT = np.linspace(0, 1, 11), Axis("x", (0.0, 1.0))
ROOM = QRectF(0, 0, 900, 400)
TIES = [(start, error) for start in (0, 0.5) for error in (-3e-14, 0, 3e-14)]


def plot_of(*marks, title="Curves"):
    return Plot("plot", title, UNIT, UNIT, marks)


def lines(*labels):
    return [Line(X, X, label=label, role=role) for role, label in enumerate(labels)]


def panels(count, columns):
    plots = [
        replace(plot_of(*lines("Numerator", "Denominator"), title=f"x = {x}: Curves"), case=f"x = {x}")
        for x in range(count)
    ]
    return [replace(plot, column=(index % columns, columns)) for index, plot in enumerate(tiled(plots, columns))]


def painted(plots, quick):
    image = QImage(ROOM.size().toSize(), QImage.Format.Format_RGB32)
    image.fill("white")
    with QPainter(image) as painter:
        for plot, (cell, layout) in zip(plots, arranged(plots, ROOM), strict=True):
            painter.resetTransform()
            painter.translate(cell.topLeft())
            each = PlotPainter(quick)
            each.show(plot, layout, THEMES["light"])
            each.paint(painter)
    return np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)[..., :3].astype(int)


def reading(plot, x, y):
    ((_, layout),) = arranged([replace(plot, cell=(0, 0, 1, 1))], ROOM)
    return reading_at(plot, layout, QPointF(layout.x.place(x), layout.y.place(y)))


def running_plot(name):
    result = run(example(name))
    return next(plot for plot in result._frame.view().plots if plot.key == "running"), result.estimates[0]


@pytest.mark.parametrize(("count", "columns"), [(2, 2), (3, 3), (6, 3)])
def test_a_row_of_panels_has_one_heading(count, columns):
    layouts = [layout for _, layout in arranged(panels(count, columns), ROOM)]
    assert [layout.subtitle for layout in layouts] == [f"x = {x}" for x in range(count)]
    (heading,) = {replace(layout.heading, offset=0) for layout in layouts[:columns]}
    assert heading.title == "Curves" and [key.label for *_, key in heading.legend] == ["Numerator", "Denominator"]
    assert not any(layout.heading.legend for layout in layouts[columns:])


def test_a_legend_across_panels_is_painted_whole_and_once():
    plots = [replace(plot, marks=tuple(lines(*(f"A long name {n}" for n in range(5))))) for plot in panels(4, 4)]
    on_screen, exported = (painted(plots, quick)[:22] for quick in (True, False))
    assert (on_screen < 128).any() and np.abs(on_screen - exported).max() < 30


@pytest.mark.parametrize("text", [1.0, 1.5])
def test_a_legend_keeps_clear_of_the_title_and_the_data(text):
    plot = plot_of(*lines("Plain", "Control variate", "Exact"), title="Standard error against draws")
    for width in range(260, 1000, 7):
        ((_, layout),) = arranged([plot], QRectF(0, 0, width, 300), text)
        title_end = layout.heading.left + text_width(layout.heading.title, round(TITLE * text))
        assert len(layout.heading.legend) == 3
        for x, y, key in layout.heading.legend:
            assert y > 26 * text or x > title_end + 20 * text
            assert x + key.width(text) <= width and y + 6 * text < layout.area.top()


def hatch(role, stated=X < 0):
    return bands(X, 0 * X + 0.2, 0 * X + 0.8, stated, role, "Mean")


def test_a_hatch_in_view_is_in_the_legend():
    early = plot_of(*hatch(0, X > 0.2))
    assert keys_of([early]) == (WITHHELD,)
    assert not keys_of([replace(early, x=Axis("x", (0.5, 1.0)))])


def test_two_hatches_make_no_mesh():
    one, two = (
        (painted([plot_of(*marks)], quick=True)[150:250, 200:700] < 235).any(axis=2).mean()
        for marks in (hatch(0), hatch(0) + hatch(1))
    )
    assert 0.05 < one <= two < 1.3 * one


def test_a_new_reason_alone_repaints_nothing_but_the_end():
    before, after = (bands(X, X, X + 1, X < 0, 0, "Mean", lambda _: "Why") for _ in range(2))
    assert damage(tuple(before), tuple(after))[0] > 0.5


def test_the_pointer_reads_an_estimate_with_its_interval():
    plot, estimate = running_plot("first-integral")
    found = reading(plot, estimate.n, estimate.value)
    assert found.name == "Plain" and found.lines == (
        f"estimate: {estimate.text}, 95% interval",
        f"draws: {estimate.n:,}",
    )
    assert reading(plot, estimate.n, plot.y.range[1]) is None


def test_the_pointer_reads_the_reason_on_a_hatch():
    plot, _ = running_plot("infinite-variance")
    (band,) = [mark for mark in plot.marks if getattr(mark, "hatched", False)]
    row = band.x.searchsorted(1000)
    found = reading(plot, band.x[row], 0.9 * band.low[row] + 0.1 * band.high[row])
    assert "variance is infinite" in found.lines[-1] and "±" not in found.lines[0]


def test_the_pointer_reads_bars_and_the_middle_of_a_segment():
    bars = Bars(np.array([0, 0.25, 0.5]), np.array([0.5, 0.75]), label="Draws")
    line = Line(np.array([0.6, 1, np.nan]), np.array([0.1, 0.9, np.nan]), label="Target")
    plot = replace(plot_of(bars, line), y=Axis("density", (0.0, 1.0)))
    assert reading(plot, 0.3, 0.6).lines == ("density: 0.75", "x: 0.25 to 0.5")
    assert reading(plot, 0.9, 0.7).point == (1, 0.9)
    assert reading(plot, 0.1, 0.6) is None


def test_the_pointer_reads_the_end_of_a_line_from_any_side():
    plot = plot_of(Line(np.array([0.5]), np.array([0.5]), label="Path"))
    assert {reading(plot, x, y).point for x in (0.498, 0.502) for y in (0.498, 0.502)} == {(0.5, 0.5)}


def test_hovering_shows_the_reading(window, qtbot, settle):
    estimate = settle(tab := window.tab).estimates[0]
    before = tab.canvas.grab().toImage()
    qtbot.mouseMove(tab.canvas.viewport(), place_of(tab, "running", estimate.n, estimate.value))
    qtbot.waitUntil(lambda: tab.canvas.panels["running"].reading is not None)
    assert tab.canvas.panels["running"].reading.name == "Plain" and tab.canvas.grab().toImage() != before


@pytest.mark.parametrize("kind", ["band", "rule"])
def test_an_edge_on_half_a_pixel_falls_the_same_way_wherever_the_plot_lies(kind):
    """The screen, a kept picture and a whole repaint each have their own origin, and must agree."""
    places = np.array([10 * n + start + error for n, (start, error) in enumerate(TIES, 1)])
    marks = [
        Band(np.array([x, x + 3]), np.zeros(2), np.full(2, 128.0)) if kind == "band" else Rule(x, dashed=False)
        for x in places
    ]
    pictures = set()
    for origin in (0, 131, 900):
        image = QImage(1028, 1028, QImage.Format.Format_RGB32)
        image.fill("white")
        with QPainter(image) as painter:
            painter.translate(origin, origin)
            scales = Scale(0, 128, False, 0, 128), Scale(0, 128, False, 128, 0)
            for mark in marks:
                Brush(painter, *scales, THEMES["light"], True, 1.0, (0, 128)).paint(mark)
        part = image.copy(origin, origin, 128, 128)
        pictures.add(bytes(part.constBits()))
    assert len(pictures) == 1


def test_bars_on_screen_cover_what_exported_ones_do():
    bars = Bars(X, np.array([0.2, np.nan, 0.9, 5, np.inf, 0, -0.5, -np.inf, 0.01, 0.6]), role=0)
    plot = replace(plot_of(bars), y=Axis("y", (-1.0, 1.0)))
    on_screen, exported = (painted([plot], quick)[..., 2] < 128 for quick in (True, False))
    assert on_screen.mean() > 0.1 and (on_screen != exported).mean() < 0.003
