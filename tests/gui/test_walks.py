"""Typed walks in the window."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from mcgui import Walk
from mcgui.files.experiment import Saved
from tests.gui.gestures import LEFT, place_of, type_into

RUIN = {"start": "x = 10", "rule": "x = x + 2 Bernoulli(0.5) - 1", "steps": 200, "walkers": 500}


def drag(qtbot, tab, start, end):
    viewport = tab.canvas.viewport()
    qtbot.mouseMove(viewport, start)
    qtbot.mousePress(viewport, LEFT, pos=start)
    for place in ((start + end) / 2, end + QPoint(1, 0), end):
        qtbot.wait(30)
        qtbot.mouseMove(viewport, place)
    qtbot.mouseRelease(viewport, LEFT, pos=end)


def test_choosing_a_rule_of_ones_own_and_a_stop(qtbot, open_window, settle):
    tab = open_window(Saved(Walk(steps=50))).tab
    assert tab.form.fields["rule"].isHidden()
    tab.form.enter({"model": "typed"}, live=False)
    settle(tab)
    assert not tab.form.fields["rule"].isHidden()
    type_into(qtbot, tab, "stop", "x > 3")
    settle(tab)
    assert "walking" in tab.canvas.panels


@pytest.mark.parametrize(
    ("settings", "name", "moved"),
    [
        ({"stop": "x <= 0 or x >= 20"}, "stop", "x <= 0 or x >= 15"),
        ({"stop": "x <= 0 or x >= goal", "parameters": "goal = 20"}, "parameters", "goal = 15"),
    ],
)
def test_dragging_a_boundary(qtbot, open_window, settle, settings, name, moved):
    tab = open_window(Saved(Walk(**RUIN, **settings))).tab
    settle(tab)
    start, end = (place_of(tab, "walk", 100, x) for x in (20, 15))
    drag(qtbot, tab, start, end)
    qtbot.waitUntil(lambda: getattr(tab.editor.settings, name) == moved, timeout=10_000)


@pytest.mark.parametrize("settings", [{}, {"show": "r"}])
def test_a_click_highlights_a_walker(qtbot, open_window, settle, settings):
    tab = open_window(Saved(Walk(walkers=8, steps=100, **settings))).tab
    settle(tab)
    crowd = next(mark for mark in tab.canvas.panels["walk"].plot.marks if mark.label == "Walkers")
    qtbot.mouseClick(tab.canvas.viewport(), LEFT, pos=place_of(tab, "walk", crowd.x[4], crowd.y[4]))
    qtbot.waitUntil(lambda: tab.editor.settings.highlight == 5, timeout=10_000)
    settle(tab)
    head = tab.canvas.panels["walk"].plot.marks[-1]
    assert np.allclose((head.x[0], head.y[0]), (crowd.x[4], crowd.y[4]))


def test_an_overflow_is_shown_under_the_rule(qtbot, open_window, settle):
    tab = open_window(Saved(Walk(**RUIN))).tab
    tab.form.enter({"rule": "x = x^2"}, live=False)
    qtbot.waitUntil(lambda: "at step 9" in tab.form.fields["rule"].error.text(), timeout=10_000)


def test_a_drag_ends_when_its_plot_leaves_the_page(qtbot, open_window, settle):
    tab = open_window(Saved(Walk(**RUIN))).tab
    settle(tab)
    viewport, start = tab.canvas.viewport(), place_of(tab, "walk", 100, 10)
    qtbot.mousePress(viewport, LEFT, pos=start)
    for way in (20, 40):
        qtbot.wait(30)
        qtbot.mouseMove(viewport, start + QPoint(way, 0))
    assert tab.canvas.scene().dragItem
    tab.next_page()
    qtbot.wait(30)
    qtbot.mouseRelease(viewport, LEFT, pos=start)
    assert list(tab.framing.zooms) == ["walk"]
