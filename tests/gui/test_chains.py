"""Markov chains in the window."""

import pytest

from mcgui import Bayes, Chains, run
from mcgui.files.examples import example
from mcgui.files.experiment import Saved
from tests.gui.gestures import LEFT, place_of, type_into

SHORT = {"chains": 16, "warmup": 20, "iterations": 40}
PLANE = {"target": "exp(-x^2/2 - y^2/2)", "over": "x, y in R", **SHORT}


def test_a_click_sets_the_start_and_the_slider_the_scale(qtbot, open_window, settle):
    tab = open_window(Saved(Chains(**PLANE))).tab
    settle(tab)
    qtbot.mouseClick(tab.canvas.viewport(), LEFT, pos=place_of(tab, "chains", 2, -1))
    qtbot.waitUntil(lambda: tab.editor.settings.start is not None, timeout=10_000)
    starts = settle(tab).snapshot.content[0].state.runs[0].starts
    assert starts[:, 0] == pytest.approx([2, -1], abs=0.05)

    scale = tab.form.fields["scale"]
    assert not scale.unset.isEnabled()
    scale.slider.setValue(150)
    settle(tab)
    assert tab.editor.settings.scale == 10
    qtbot.mouseClick(scale.unset, LEFT)
    settle(tab)
    assert tab.editor.settings.scale is None


def test_every_page_and_a_step(open_window, settle):
    tab = open_window(Saved(Chains(**PLANE))).tab
    tab.player.seek(29)
    settle(tab, finish=False)
    tab.player.step()
    settle(tab, finish=False)
    assert tab.strip.narration.whole.startswith("Iteration 31: the density ratio is")
    for key in ("pair 1 2", "autocorrelation", "chains"):
        tab.next_page()
        assert key in tab.canvas.panels


@pytest.mark.parametrize("name", ["mean-and-spread", "gibbs", "eight-schools"])
def test_the_form_and_its_note_fit_a_laptop(qtbot, open_window, name):
    form = open_window(example(name)).tab.form
    qtbot.waitUntil(lambda: form.scroller.verticalScrollBar().maximum() == 0)
    assert form.fields["chains"].y() == form.fields["iterations"].y()


def test_bayes_carries_two_unknowns_with_the_data(qtbot, open_window, settle):
    window = open_window(Saved(Bayes(x="[4.3, 5.1, 3.8]", draws=100)))
    type_into(qtbot, window.tab, "likelihood", "Normal(mu, sigma)")
    offer = window.tab.form.fields["likelihood"].carry_offer
    qtbot.waitUntil(offer.isVisible, timeout=10_000)
    qtbot.mouseClick(offer, LEFT)
    qtbot.waitUntil(lambda: "# a guess" in (window.tab.editor.settings.model or ""), timeout=10_000)
    assert window.tab.editor.settings.data.split()[1:] == ["4.3", "5.1", "3.8"]


def test_contours_and_arrows_are_exported(qapp, tmp_path):
    result = run(Chains(**PLANE))
    for kind in ("svg", "pdf", "csv"):
        result.save(tmp_path / f"chains.{kind}")
    assert "<image" not in (tmp_path / "chains.svg").read_text(encoding="utf-8")
    assert (tmp_path / "chains.pdf").read_bytes().startswith(b"%PDF")
    assert "90% region" in (tmp_path / "chains.csv").read_text(encoding="utf-8")


def test_annealing_is_chosen_alone_and_a_faulty_target_does_not_bar_a_model(qtbot, open_window, settle):
    tab = open_window(Saved(Chains(**PLANE))).tab
    for name in ("annealing", "slice"):
        tab.form.fields["sampler"].boxes[name].click()
        qtbot.waitUntil(lambda name=name: tab.editor.settings.sampler == name, timeout=10_000)
    tab.form.enter({"target": "exp(-z^2)", "problem": "model"}, live=False)
    qtbot.waitUntil(lambda: tab.editor.settings.problem == "model", timeout=10_000)
