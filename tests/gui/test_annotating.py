import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, QRectF, Qt

from mcgui import Distributions, Integration, load
from mcgui.files.experiment import Saved
from mcgui.gui.drawing.layout import arranged
from mcgui.gui.drawing.theme import text_width
from mcgui.gui.drawing.words import tex
from mcgui.gui.drawing.words.rich import rich_lines, rich_width
from mcgui.gui.drawing.words.tex import formula
from mcgui.gui.tab.targets import labels_in
from mcgui.plots.marks import Axis, Bars, Note, Plot
from mcgui.study.annotations import Annotations
from mcgui.study.frame import Framing, Zoom
from tests.gui.gestures import CONTROL, LEFT, Key, place_of, type_into


@pytest.fixture
def tab(open_window, settle):
    tab = open_window(Saved(Integration(formula="x^2", draws=2000))).tab
    settle(tab)
    return tab


def enter(qtbot, tab, text, key=Key.Key_Return):
    assert tab.annotator.box.isVisible()
    tab.annotator.box.setText(text)
    qtbot.keyClick(tab.annotator.box, key)


def rewrite(qtbot, tab, plot, name, text, key=Key.Key_Return):
    panel = tab.canvas.panels[plot]
    room = next(label.room for label in labels_in(panel.plot, panel.drawn) if label.name == name)
    qtbot.mouseDClick(tab.canvas.viewport(), LEFT, pos=(panel.pos() + room.center()).toPoint())
    enter(qtbot, tab, text, key)


def drag(qtbot, tab, start, end):
    view = tab.canvas.viewport()
    qtbot.mousePress(view, LEFT, pos=start)
    for place in ((start + end) / 2, end):
        qtbot.mouseMove(view, place)
    qtbot.mouseRelease(view, LEFT, pos=end)


def test_labels_outlast_edits_share_their_history_and_reopen(tab, qtbot, settle, tmp_path):
    window, panel = tab.window(), tab.canvas.panels["running"]
    for name, text in (("title", r"推定値 $\hat\theta_n$"), ("x", "<n>"), ("y", ""), ("Exact", "真の値")):
        rewrite(qtbot, tab, "running", name, text)
    rewrite(qtbot, tab, "running", "x", "dropped", Key.Key_Escape)
    annotated = tab.framing
    type_into(qtbot, tab, "formula", "x^3")
    frame = settle(tab)
    assert (panel.drawn.heading.title, *panel.drawn.labels) == (r"推定値 $\hat\theta_n$", "<n>", "")
    assert "真の値" in [key.label for *_, key in panel.drawn.heading.legend]
    window.sharing.save_to(path := tmp_path / "figure.svg", frame, window.preferences.export_look())
    qtbot.waitUntil(lambda: window.banner.errand is None, timeout=30_000)
    assert load(path).framing == annotated
    assert ">&lt;n&gt;</text>" in (drawn := path.read_text(encoding="utf-8"))
    assert ">推定値</text>" in drawn.replace(" </", "</")  # with no Japanese font, the space is in the same run
    assert "theta" not in drawn.partition("</metadata>")[2]
    tab.editor.undo()
    snapshot = settle(tab).snapshot
    assert (tab.editor.settings.formula, tab.framing) == ("x^2", annotated)
    for _ in range(4):
        tab.editor.undo()
    assert not tab.framing.annotations and tab.player.snapshot is snapshot and not tab.editor.is_waiting
    tab.editor.undo(+1)
    assert (panel.plot.title, panel.plot.x.label) == (r"推定値 $\hat\theta_n$", "draws")


def test_a_note_is_added_dragged_edited_and_deleted(tab, qtbot):
    def notes():
        return tab.framing.annotations["running"].notes

    view, tip = tab.canvas.viewport(), place_of(tab, "running", 100, 1 / 3)
    qtbot.mouseClick(view, Qt.MouseButton.RightButton, pos=tip)
    tab.window().menus.plot.close()
    tab.window().menus.actions["Add a note here"].trigger()
    enter(qtbot, tab, "here")
    (first,) = notes()
    assert first.tip == pytest.approx((100, 1 / 3), rel=0.02)
    drag(qtbot, tab, tip, place_of(tab, "running", 500, 1 / 3))
    drag(qtbot, tab, start := place_of(tab, "running", *first.at), end := start + QPoint(-60, 10))
    assert notes()[0].tip[0] == pytest.approx(500, rel=0.02) and not tab.framing.zooms
    assert (place_of(tab, "running", *notes()[0].at) - end).manhattanLength() <= 1
    qtbot.mouseDClick(view, LEFT, pos=end)
    enter(qtbot, tab, "there")
    assert notes()[0].text == "there" and not tab.framing.plot
    qtbot.mouseMove(view, end + QPoint(1, 0))
    qtbot.keyClick(tab.canvas, Key.Key_Delete)
    assert not tab.framing.annotations
    for _ in range(4):
        tab.editor.undo()
    assert notes() == (first,)


def test_limits_and_bins_are_typed(open_window, qtbot, settle):
    window = open_window(Saved(Distributions(distributions="Uniform(0, 1)", draws=2000)))
    settle(tab := window.tab)
    tab.canvas.current = key = "histogram 1"
    tab.zoom(key, Zoom(x=(0.2, 0.3)))
    window.menus.actions["Axis limits and bins…"].trigger()
    dialog = tab.annotator.dialog
    for name, text, fault in (
        ("x from", "2", "below"),
        ("x to", "1/", "x"),
        ("x to", "3", None),
        ("Bins", "999", "200"),
    ):
        dialog.boxes[name].setText(text)
        if fault:
            dialog.accept()
            assert fault in dialog.message.text() and not tab.framing.annotations
    for name, text in (("x from", "0"), ("x to", "1/2"), ("Bins", "7")):
        dialog.boxes[name].setText(text)
    qtbot.keyClick(dialog.boxes["Bins"], Key.Key_Return)
    assert tab.canvas.panels[key].plot.x.range == (0, 0.5)
    type_into(qtbot, tab, "distributions", "Uniform(0, 2)")
    settle(tab)
    plot = tab.canvas.panels[key].plot
    bars = next(mark for mark in plot.marks if isinstance(mark, Bars))
    assert plot.x.range == (0, 0.5) and bars.heights == pytest.approx([0.5] * 7, abs=0.2)


def test_undo_takes_back_a_zoom_and_turns_to_its_page(tab, qtbot):
    qtbot.keyClick(tab.window(), Key.Key_Equal, CONTROL)
    assert tab.framing.zooms
    tab.next_page()
    tab.editor.undo()
    assert not tab.framing.zooms and tab.pages.currentIndex() == 0


def test_like_panels_share_a_title_and_keep_their_cases(open_window, qtbot, settle):
    settle(tab := open_window(Saved(Integration(formula="x^a", parameters="a = 1, 2", draws=500))).tab)
    rewrite(qtbot, tab, "running 1", "title", "Both")
    rewrite(qtbot, tab, "running 2", "case", "Square")
    assert [tab.canvas.panels[f"running {n}"].plot.title for n in (1, 2)] == ["a = 1: Both", "Square: Both"]


@pytest.mark.parametrize(
    "tex",
    [
        r"\frac{1",
        r"\nosuch x",
        "x^",
        "{" * 12 + "x" + "}" * 12,
        r"\text{日本}",
        r"\sqrt" * 40 + " x",
        r"\left(" * 20 + "x" + r"\right)" * 20,
        r"\overbrace{\hspace{99999999em}}",
        r"\def\a{xx}\a",
    ],
)
def test_bad_or_slow_tex_is_refused(tex):
    assert formula(tex) is None


def test_only_mathematics_is_typeset(qapp):
    for plain in ("$5 and $6", "d$x + d$y", r"$\nosuch$"):
        assert rich_width(plain, 12) == pytest.approx(text_width(plain, 12), abs=0.5)
    assert rich_width(r"$\alpha$", 12) < 12
    assert rich_lines("the sum $a + b + c$", 75, 12, 9) == ("the sum", "$a + b + c$")


def test_a_long_title_wraps_above_the_data(qapp):
    plot = Plot("p", "A title that is far too long for one line of a narrow plot", *[Axis("", (0, 1))] * 2, ())
    (_, long), (_, short) = (
        arranged([each], QRectF(0, 0, 240, 300))[0] for each in (plot, replace(plot, title="Short"))
    )
    assert long.heading.title.split() == plot.title.split() and long.area.top() >= short.area.top() + 18


def test_an_integral_keeps_the_size_of_its_line():
    assert formula(r"\int_0^1 xxxx").width > formula("xxxx").width + 0.5


def test_a_files_formulas_are_typeset_off_the_windows_thread(open_window, settle, monkeypatch):
    threads, typeset = [], tex.svg_of

    def watched(*args, **options):
        threads.append(threading.current_thread())
        return typeset(*args, **options)

    monkeypatch.setattr(tex, "svg_of", watched)
    own = Annotations({"x": "$q_{71}$"}, notes=(Note("$q_{72}$ and $q_{73}$", (50, 0.3), (50, 0.3)),))
    tab = open_window(Saved(Integration(draws=100), framing=Framing(annotations={"running": own}))).tab
    settle(tab)
    tab.canvas.grab()
    assert len(threads) == 3 and threading.main_thread() not in threads
