"""Every page of every example, in a window of 1366 by 768."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from mcgui import Integration
from mcgui.experiments import EXPERIMENTS
from mcgui.files.examples import examples
from mcgui.files.experiment import Saved
from mcgui.gui.drawing import plot
from tests.gui.legibility import text_faults

FEWER = {"splits": 8, "repeats": 20, "walkers": 1000}  # these only make a run longer


def shortened(saved):
    values = saved.settings.values()
    fewer = {name: most for name, most in FEWER.items() if (values.get(name) or 0) > most}
    return replace(saved, settings=replace(saved.settings, **fewer))


def show_frame(tab, qtbot, share):
    player = tab.player
    qtbot.waitUntil(lambda: not player.awaited and player.snapshot.examined, timeout=30_000)
    player.seek(round(share * player.last))
    reading = player.snapshot.study.reading
    qtbot.waitUntil(lambda: player.is_settled and player._worker.problem == (reading, player.problem), timeout=60_000)
    tab.redraw()


def layout_faults(window, qtbot):
    """Returns what is wrong on any page, early in the run or at its end."""
    tab, faults, heights = window.tab, [], set()
    for share in (0.05, 1):
        show_frame(tab, qtbot, share)
        for page in range(tab.pages.count()):
            tab.pages.setCurrentIndex(page)
            QApplication.sendPostedEvents()
            found = text_faults(tab)
            if tab.canvas.height() < 0.65 * tab.transport.mapTo(window, QPoint()).y():
                found.append(f"the plots have only {tab.canvas.height()} pixels")
            faults += [f"{tab.pages.tabText(page)} at {share:.0%}: {fault}" for fault in found]
            heights.add(tab.canvas.y())
    return faults + ["the header changes its height"] * (len(heights) > 1)


@pytest.mark.parametrize("experiment", EXPERIMENTS)
def test_the_plots_keep_their_share_and_all_text_can_be_read(window, qtbot, experiment):
    window.setUpdatesEnabled(False)  # the checks paint what they need
    faults = []
    for name, saved in examples().items():
        if saved.settings.experiment == experiment:
            window.open(shortened(saved))
            faults += [f"{name}, {fault}" for fault in layout_faults(window, qtbot)]
    assert not faults, "\n".join(faults)


def test_a_tall_formula_is_whole(open_window, qtbot):
    formula = "(1/(1 + 1/(1 + x^2/(2 + 1/x))))^(1/(1 + x))/sqrt(1 + x/(1 + x))"
    window = open_window(Saved(Integration(formula=formula, draws=1000)))
    assert layout_faults(window, qtbot) == []
    assert window.tab.results._problem.svg


def test_two_lines_of_japanese_fit_under_the_plots(window, qtbot):
    show_frame(window.tab, qtbot, 1)
    window.tab.strip.show_words("点を増やすと、誤差は小さくなります。" * 7)
    QApplication.sendPostedEvents()
    assert text_faults(window.tab) == []


def test_clipped_and_overlapping_text_is_caught(window, qtbot, monkeypatch):
    tab = window.tab
    show_frame(tab, qtbot, 1)
    assert text_faults(tab) == []
    tab.strip.show_words("A long note. " * 60, "A step.")
    tab.strip.narration.setFixedHeight(8)
    tab.results.setFixedHeight(40)
    monkeypatch.setattr(plot, "TICK", 40)
    faults = "\n".join(text_faults(tab))
    for expected in ("is cut short", "“A step.” is clipped", "“the problem” is clipped", "overlaps"):
        assert expected in faults
