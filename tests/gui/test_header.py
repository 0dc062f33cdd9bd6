"""A problem of several lines, a table of results and the narration."""

import html

import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QApplication, QLabel, QToolTip

from mcgui import Integration, Simulation, example, run
from mcgui.files.experiment import Saved
from mcgui.gui.drawing.figure import FigurePainter
from mcgui.gui.drawing.header.table import place_table
from mcgui.plots.glossary import meaning
from mcgui.plots.marks import Card, Table
from mcgui.study.figure.sizes import SIZES
from mcgui.study.frame import Look
from mcgui.study.planning import plan


def model_of(count):
    return [f"x{line} ~ Normal({line}, 1)" for line in range(count)]


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("count", [1, 3, 9, 200])
def test_the_header_clips_nothing_and_leaves_the_plots_their_room(sums, qapp, size, count):
    study = plan(sums(model=model_of(count)))
    view = study.run_to(None).view()
    figure = FigurePainter(study.reading, [view], Look(size=size))
    problem, (table,) = figure.problem_room, figure.card_rooms
    assert QRectF(0, 0, figure.inner + 1, figure.header).contains(problem.united(table))
    assert not problem.intersects(table)
    assert figure.top < (0.5 if size == "column" else 0.3) * figure.height
    assert not any(each.text.endswith("…") for each in place_table(view.cards[0], table).texts)
    if count > 1:
        lines = figure.problem.fitted(problem.width(), problem.height())
        assert QRectF(problem).adjusted(0, 0, 0.01, 0.01).contains(QRectF(problem.topLeft(), lines.size))
        assert lines.is_whole == (count < 200)


@pytest.mark.parametrize(
    ("values", "labels"),
    [("1, 2", ["a = 1: u", "a = 1: v", "a = 2: u", "a = 2: v"]), ("1, 2, 3, 4", [f"a = {a}: u" for a in "1234"])],
)
def test_panels_share_one_table_and_each_leads_a_long_one(sums, values, labels):
    view = plan(sums(model="u = a\nv = 1", parameters=f"a = {values}")).run_to(None).view()
    (table,) = view.cards
    assert [row.label for row in table.rows[:4]] == labels
    assert view.narration.startswith("With a = 1: Draw 1,000")


def test_the_window_narrates_each_step_and_its_results_can_be_selected(sums, open_window, settle):
    tab = open_window(Saved(sums())).tab
    tab.player.seek(2)
    frame = settle(tab, finish=False)
    assert tab.strip.narration.text() == "Draw 3 is <b>added</b> to the sum."
    assert [each.text() for each in tab.results.findChildren(QLabel)] == [frame.estimates[0].text] * 3
    tab.strip.show_words("", "word " * 200)
    assert tab.strip.narration.text().endswith("…")
    assert tab.strip.narration.toolTip().count("word") == 200


def tooltip_of(results, start):
    """Returns the tooltip that hovering shows over the first text that starts so."""
    text = next(text for each in results.placed for text in each.texts if text.text.startswith(start))
    point = results._transform().map(text.room.center()).toPoint()
    widget = results.childAt(point) or results
    at = widget.mapFrom(results, point)
    QApplication.sendEvent(widget, QHelpEvent(QEvent.Type.ToolTip, at, widget.mapToGlobal(at)))
    return QToolTip.text()


@pytest.mark.parametrize(("method", "kinds"), [("plain", [Card, Card]), ("plain, sobol", [Table])])
def test_three_results_take_a_table_and_each_explains_itself(open_window, settle, method, kinds):
    tab = open_window(Saved(Integration(formula="x^2", method=method, draws=5000))).tab
    frame = settle(tab)
    assert list(map(type, tab.results.cards)) == kinds
    assert "The ± is the Monte Carlo error" in tooltip_of(tab.results, frame.estimates[0].text)
    assert "without random draws" in tooltip_of(tab.results, "by quadrature")


def test_a_withheld_result_says_why_and_a_heading_what_it_is(open_window, settle):
    tab = open_window(example("normal-against-cauchy")).tab
    withheld = next(each for each in settle(tab).estimates if each.name == "mean" and each.low is None)
    assert withheld.notes[0] in html.unescape(tooltip_of(tab.results, withheld.text))
    assert "Half of the values" in tooltip_of(tab.results, "Median")


def test_a_parameter_is_not_taken_for_a_term():
    assert "proposal" in meaning("M")
    assert meaning("m = 2") == meaning("sd = 1") == ""


def test_a_click_shows_the_rows_and_lines_that_do_not_fit(sums, open_window, settle, qtbot):
    tab = open_window(Saved(sums(model=model_of(18)))).tab
    settle(tab)
    results, height = tab.results, tab.results.height()
    assert results.placed[0].texts[-1].text == "and 13 more rows: click to show"
    assert "x17" in results.tooltip_at(QPointF(30, 30))
    qtbot.mouseClick(results, Qt.MouseButton.LeftButton, pos=QPoint(30, 30))
    assert "x17" in [text.text for text in results.placed[0].texts]
    qtbot.keyClick(results, Qt.Key.Key_Return)
    assert results.height() == height


@pytest.mark.parametrize(("count", "headings", "rows"), [(2, ("a = 1", "a = 2"), 2), (5, ("Plain", "Exact"), 5)])
def test_the_cards_of_panels_make_one_table(count, headings, rows):
    values = ", ".join(map(str, range(1, count + 1)))
    (table,) = plan(Integration(formula="x^a", parameters=f"a = {values}", draws=1000)).run_to(None).view().cards
    assert (table.headings, len(table.rows)) == (headings, rows)


def test_a_drawing_has_the_table_as_text(sums, qapp, tmp_path):
    run(sums()).save(path := tmp_path / "figure.svg")
    assert path.read_text(encoding="utf-8").count(">0.025 to 0.975<") == 3


def test_a_narrow_table_gives_up_its_lesser_columns_before_it_cuts_a_label(qapp):
    label = "abs(d) >= abs(mean(a) - mean(b))"
    study = plan(Simulation(model="a = [1, 2]; b = [2, 4]; d ~ N(0, 1)", show=f"{label}; d", draws=100_000))
    view = study.run_to(None).view()
    (room,) = FigurePainter(study.reading, [view], Look(size="column")).card_rooms
    assert label in [each.text for each in place_table(view.cards[0], room).texts]
