import pytest

from mcgui.files.experiment import Saved
from mcgui.gui.tab.form.text.words import coloured_spans, declared_names
from tests.gui.gestures import CONTROL, LEFT, Key
from tests.sums import MODEL


@pytest.fixture
def tab(sums, open_window, settle):
    tab = open_window(Saved(sums())).tab
    settle(tab)
    field = tab.form.fields["model"]
    field.pause.setInterval(10**6)  # the tests say when typing pauses
    field.box.setFocus()
    field.box.moveCursor(field.box.textCursor().MoveOperation.End)
    return tab


@pytest.fixture
def field(tab):
    return tab.form.fields["model"]


@pytest.fixture
def press(qtbot, field):
    """Types as a keyboard does: into the list of names while that is open."""

    def press(*keys):
        for key in (each for part in keys for each in (part if isinstance(part, str) else [part])):
            target = field.box.completer.list if field.box.completer.list.isVisible() else field.box
            qtbot.keyClick(target, Key.Key_Return if key == "\n" else key)

    return press


@pytest.fixture
def pause(qtbot, tab, field):
    def pause():
        assert field.pause.isActive()
        field.pause.stop()
        field.pause.timeout.emit()
        qtbot.waitUntil(lambda: not tab.editor.is_waiting, timeout=30_000)

    return pause


def marked(field):
    return [each.cursor.selectedText() for each in field.box.extraSelections()]


def test_words_are_coloured_by_what_they_are():
    declared = declared_names("a, beta ~ N(0, 1); x[i] <- 2\nq + r >= 1\nu != 2 # v = 3")
    assert declared == {"a", "beta", "x"}
    line = "x ~ Gamma(2beta, 1e-3) + gamma(a) + sum(q) + sd(Flat) # Normal(a)"
    assert [f"{line[start:end]} {kind}" for start, end, kind in coloured_spans(line, declared | {"e"})] == [
        "x declared",
        "Gamma distribution",
        "beta declared",
        "gamma function",
        "a declared",
        "sum function",
        "sd function",
        "Flat distribution",
        "# Normal(a) comment",
    ]


def test_enter_makes_a_line_and_control_enter_runs(tab, field, press, qtbot, settle):
    height = field.box.height()
    press("\nz = mu + 1", Key.Key_Right, Key.Key_End)
    assert field.box.height() > height
    assert not tab.editor.is_waiting
    assert not tab.player.playing
    qtbot.keyClick(field.box, Key.Key_Return, CONTROL)
    assert settle(tab).snapshot.study.settings.model == MODEL + "\nz = mu + 1"


def test_escape_runs_it_and_gives_the_keys_back(tab, press, qtbot, settle):
    press("\nz = 1", Key.Key_Escape)
    assert settle(tab).snapshot.study.settings.model.endswith("z = 1")
    qtbot.keyClick(tab.window().focusWidget(), Key.Key_Space)
    assert tab.player.playing


def test_a_pause_runs_valid_text_and_leaves_the_cursor(tab, field, press, pause):
    press("\nz = 1\n")
    pause()
    assert tab.editor.settings.model.endswith("z = 1")
    press("w = 2")
    assert field.box.toPlainText().endswith("z = 1\nw = 2")


def test_a_pause_in_invalid_text_says_nothing(tab, field, press, pause, qtbot):
    before = tab.frame.estimates
    press("\nz = 1 +")
    pause()
    assert (field.error.text(), marked(field), tab.frame.estimates) == ("", [], before)
    qtbot.keyClick(field.box, Key.Key_Return, CONTROL)
    qtbot.waitUntil(lambda: field.error.text().startswith("Line 4, at the end"))
    assert marked(field) == ["+"]
    press(" 2")
    assert (field.error.text(), marked(field)) == ("", [])


def test_an_unknown_name_is_marked_and_offered_a_slider(tab, field, qtbot, settle):
    field.box.setPlainText("\n\n  u = 1  # 𝜇\n  v = rate + p")
    field.box.finished.emit()
    for name in ("rate", "p"):
        qtbot.waitUntil(lambda name=name: marked(field) == [name])
        qtbot.mouseClick(field.slider_offer, LEFT)
    assert settle(tab).snapshot.study.settings.parameters == "rate = 1; p = 0.5"
    assert not field.slider_offer.isVisible()
    assert {"rate", "p", "u"} <= field.box.highlighter.declared


def test_a_spell_of_typing_keeps_its_parameters_and_undoes_as_one(sums, tab, field, press, pause, settle):
    tab.editor.open(Saved(first := sums(model="z = a", parameters="a = 3")))
    settle(tab)
    field.box.selectAll()
    press("z = 1")
    pause()
    assert tab.editor.settings.parameters is None
    press(" + a")
    pause()
    assert tab.editor.settings == sums(model="z = 1 + a", parameters="a = 3")
    tab.editor.undo()
    assert settle(tab).snapshot.study.settings == first
    assert field.box.toPlainText() == "z = a"


def test_undo_takes_back_typing_and_then_settings(tab, field, press, qtbot, settle):
    tab.form.new_seed()
    settle(tab)
    press("!")
    qtbot.keyClick(field.box, Key.Key_Z, CONTROL)
    assert (field.value(), tab.editor.is_waiting) == (MODEL, False)
    qtbot.keyClick(field.box, Key.Key_Z, CONTROL)
    assert settle(tab).snapshot.study.settings.seed == 1


@pytest.mark.parametrize(
    ("keys", "ending"),
    [
        (("\nz ~ Poi", Key.Key_Tab), "z ~ Poisson("),
        (("\nz = resa", Key.Key_Tab), "z = resample("),
        (("\nz = sigm", Key.Key_Down, "\n"), "z = sigma"),
        (("\nz = si\n",), "z = si\n"),
        (("\nz = si", Key.Key_Escape, "g"), "z = sig"),
    ],
)
def test_names_are_completed_only_when_asked(tab, field, press, keys, ending):
    press(*keys)
    assert field.box.toPlainText().endswith(ending)
    assert not tab.editor.is_waiting
    field.box.completer.list.hide()


def test_half_typed_text_is_there_at_the_next_launch(tab, press, open_window, qtbot):
    press("\nz = 1 +")
    tab.window().close()
    field = open_window().tab.form.fields["model"]
    qtbot.waitUntil(lambda: field.value() == MODEL + "\nz = 1 +")
