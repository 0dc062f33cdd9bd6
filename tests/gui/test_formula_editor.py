import pytest

from mcgui import example
from mcgui.gui.tab.form.text.words import completions
from tests.gui.gestures import CONTROL, LEFT, Key, is_whole, type_into


def test_a_formula_grows_and_enter_runs_it(window, qtbot, settle):
    field = window.tab.form.fields["formula"]
    height = field.box.height()
    type_into(qtbot, window.tab, "formula", " + ".join(["2x"] * 20))
    assert field.box.height() > height
    assert not field.pause.isActive()
    assert settle(window.tab).estimates[0].exact == 20
    qtbot.keyClick(field.box, Key.Key_Z, CONTROL)
    assert settle(window.tab, finish=False).snapshot.study.settings == example("first-integral").settings


def test_a_formula_completes_names_and_offers_a_slider(window, qtbot, settle):
    field = window.tab.form.fields["formula"]
    field.box.setFocus()
    field.box.selectAll()
    qtbot.keyClicks(field.box, "k sq")
    qtbot.keyClick(field.box.completer.list, Key.Key_Tab)
    qtbot.keyClicks(field.box, "x)")
    qtbot.keyClick(field.box, Key.Key_Return)
    qtbot.waitUntil(field.slider_offer.isVisible)
    qtbot.mouseClick(field.slider_offer, LEFT)
    settings = settle(window.tab).snapshot.study.settings
    assert (settings.formula, settings.parameters) == ("k sqrt(x)", "k = 1")


def test_the_words_of_models_are_offered_only_where_there_are_models():
    assert completions("shu", (), in_models=True) == ["shuffle(x)"]
    assert completions("shu", (), in_models=False) == []


@pytest.mark.parametrize(
    ("name", "setting", "text", "words"),
    [
        ("first-integral", "over", "t in [0, 1]", "“Formula” uses x"),
        ("expectation", "parameters", "b = 2", "“Formula” uses a"),
        ("beta-binomial", "prior", "Normal(0, 1)", "does not go with “Likelihood"),
        ("share-options", "show", "asain", "Did you mean asian?"),
        ("monty-hall", "model", "x ~ Nromal(0, 1)", "Did you mean Normal?"),
        ("loose-envelope", "bound", "0", "above 0"),
    ],
)
def test_a_mistake_is_explained_where_it_was_made(open_window, qtbot, name, setting, text, words):
    form = open_window(example(name)).tab.form
    field = form.fields[setting]
    before = field.value()
    field.box.setPlainText(text)
    field.box.finished.emit()
    qtbot.waitUntil(lambda: words in field.error.text())
    qtbot.waitUntil(lambda: is_whole(field.error))
    field.box.setPlainText(before)
    field.box.finished.emit()
    assert not any(each.error.text() for each in form.fields.values())
