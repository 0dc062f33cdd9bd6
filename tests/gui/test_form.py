from mcgui import Chains, Integration, Walk, run
from mcgui.files.experiment import Saved
from tests.gui.gestures import type_into


def test_bad_input_gets_a_sentence_and_the_picture_stays(window, qtbot, settle):
    tab = window.tab
    before = settle(tab).estimates
    type_into(qtbot, tab, "formula", "a x^2")
    qtbot.waitUntil(lambda: "“a” is unknown" in tab.form.fields["formula"].error.text())
    assert tab.frame.estimates == before
    type_into(qtbot, tab, "parameters", "a = 3")
    assert settle(tab).estimates[0].exact == 1
    assert not tab.form.fields["formula"].error.isVisible()


def test_a_slider_reruns_in_place_and_undoes_as_one(open_window, qtbot, settle):
    tab = open_window(Saved(Walk(steps=100))).tab
    settle(tab)
    for step in (20, 40, 60):
        tab.form.fields["kappa"].slider.setValue(step)
    qtbot.waitUntil(lambda: tab.editor.settings.kappa == 3, timeout=10_000)
    assert settle(tab, finish=False).estimates == run(Walk(steps=100, kappa=3)).estimates
    tab.editor.undo()
    assert settle(tab).snapshot.study.settings.kappa == 0
    tab.editor.undo(+1)
    settle(tab)
    assert tab.form.fields["kappa"].value() == "3"


def test_choosing_a_method_asks_for_what_it_needs(window, qtbot, settle):
    form = window.tab.form
    form.fields["method"].boxes["importance"].click()
    qtbot.waitUntil(form.fields["proposal"].error.isVisible)
    type_into(qtbot, window.tab, "proposal", "Beta(1, 1)")
    assert [each.case for each in settle(window.tab).estimates[:2]] == ["plain", "importance"]
    form.fields["method"].boxes["importance"].click()
    settle(window.tab)
    assert window.tab.editor.settings.proposal is None


def test_repeat_and_new_seed(window, qtbot, settle):
    type_into(qtbot, window.tab, "draws", "2k")
    first = settle(window.tab).estimates[0]
    window.tab.transport.repeat.click()
    assert settle(window.tab).estimates[1].n == 200
    assert window.tab.results.cards[0].entries[0].text.startswith("held in")
    window.tab.form.new_seed()
    assert settle(window.tab).estimates[0] != first


def test_a_whole_integral_is_split_between_the_fields(window, qtbot, settle):
    type_into(qtbot, window.tab, "formula", "\\int_1^3 2t dt")
    assert settle(window.tab).estimates[0].exact == 8
    assert [window.tab.form.fields[name].value() for name in ("formula", "over")] == ["2t", "t from 1 to 3"]


def test_the_slider_of_a_count_takes_whole_steps(open_window, qtbot, settle):
    tab = open_window(Saved(Integration(formula="x", over="x ~ Binomial(n, 0.5)", parameters="n = 10"))).tab
    (slider,) = tab.form.fields["parameters"].sliders()
    slider.setValue(137)
    assert settle(tab).estimates[0].exact == 7


def test_a_slider_stands_beside_its_field(open_window, settle):
    tab = open_window(Saved(Chains(iterations=10))).tab
    settle(tab)
    field = tab.form.fields["scale"]
    assert field.box.geometry().right() < field.slider.geometry().left()


def test_a_draft_with_no_box_ticked_can_be_shown(window, settle):
    settle(window.tab)
    field = window.tab.form.fields["method"]
    field.show_value("")
    assert field.value() == ""
