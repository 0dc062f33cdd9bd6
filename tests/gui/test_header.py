"""A problem of several lines, a table of results and the narration."""

import pytest
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QLabel

from mcgui import run
from mcgui.files.experiment import Saved
from mcgui.gui.drawing.figure import FigurePainter
from mcgui.gui.drawing.table import placed_cells
from mcgui.study.frame import SIZES, Look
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
    assert all(each.text == each.cell.text for each in placed_cells(view.cards[0], table))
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


def test_a_drawing_has_the_table_as_text(sums, qapp, tmp_path):
    run(sums()).save(path := tmp_path / "figure.svg")
    assert path.read_text(encoding="utf-8").count(">0.025 to 0.975<") == 3
