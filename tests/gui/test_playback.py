import pytest
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QComboBox, QPlainTextEdit, QScrollBar

from mcgui import AcceptReject, Integration, run
from mcgui.experiments import EXPERIMENTS
from mcgui.experiments.integration.model import IntegrationModel
from mcgui.files.experiment import Saved
from tests.gui.gestures import Key, type_into


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_each_tab_plays_and_ends_on_the_numbers_of_python(name, window, qtbot, settle):
    window.show_tab(name)
    tab, player = window.tab, window.tab.player
    qtbot.waitUntil(lambda: player.frame > 3, timeout=30_000)
    for key in (Key.Key_Space, Key.Key_Right, Key.Key_Left):
        qtbot.keyClick(window, key)
    tab.transport.timeline.setValue(player.last // (8 if name == "classifiers" else 2))
    halfway = settle(tab, finish=False)
    assert halfway.estimates == run(tab.editor.settings, at=halfway.at).estimates
    if name != "classifiers":
        tab.transport.speed.setValue(9)
        player.restart()
        assert settle(tab).estimates == run(tab.editor.settings).estimates
    assert window.minimumSizeHint().width() <= 1024
    assert window.minimumSizeHint().height() <= 700
    kinds = (QAbstractButton, QAbstractSlider, QComboBox, QPlainTextEdit)
    controls = [each for kind in kinds for each in tab.findChildren(kind) if each.isVisible()]
    assert all(each.accessibleName() for each in controls if not isinstance(each, QScrollBar))


def test_keys_do_not_work_the_transport_while_typing(window, qtbot, settle):
    settle(window.tab)
    line = window.tab.form.fields["formula"].box
    line.setFocus()
    for key in (Key.Key_Left, Key.Key_Space):
        qtbot.keyClick(line, key)
    assert settle(window.tab, finish=False).is_end


def test_a_hidden_tab_does_no_work(open_window, qtbot):
    window = open_window(Saved(Integration(draws=10**12), at=10**12))
    worker = window.tab.player._worker
    window.show_tab("walk")
    qtbot.wait(300)
    done = worker.latest[1].done
    qtbot.wait(300)
    assert worker.latest[1].done == done


def test_a_fault_in_the_worker_leaves_the_app_usable(window, qtbot, settle, monkeypatch):
    settle(window.tab)
    with monkeypatch.context() as patch:
        patch.setattr(IntegrationModel, "simulate", lambda *_: 1 / 0)
        type_into(qtbot, window.tab, "formula", "x")
        qtbot.waitUntil(lambda: "ZeroDivisionError" in window.banner.message.text())
    type_into(qtbot, window.tab, "formula", "2x")
    assert settle(window.tab).estimates[0].exact == 1


def test_restart_leaves_a_paused_run_paused_and_a_playing_one_playing(window, settle):
    player = window.tab.player
    settle(window.tab)
    player.seek(5)
    player.restart()
    assert (player.target, player.playing) == (0, False)
    player.seek(5, playing=True)
    player.restart()
    assert (player.target, player.playing) == (0, True)


@pytest.mark.parametrize(
    ("move", "speed", "is_played"),
    [("step", 1, True), ("toggle", 1 / 16, True), ("toggle", 1, False), ("finish", 1 / 16, False)],
)
def test_a_step_is_played_after_step_and_at_low_speed(move, speed, is_played, window, qtbot, settle):
    player, phases = window.tab.player, []
    player.seek(5)
    settle(window.tab, finish=False)
    player.changed.connect(lambda: phases.append(player.phase))
    player.speed = speed
    getattr(player, move)()
    qtbot.waitUntil(lambda: player.frame > 5, timeout=30_000)
    assert (0 in phases) == is_played
    qtbot.waitUntil(lambda: player.phase > 0, timeout=30_000)


@pytest.mark.parametrize("move", ["step", "toggle"])
def test_rejected_proposals_are_steps_that_leave_the_timeline_alone(move, open_window, qtbot, settle):
    tab = open_window(Saved(AcceptReject(target="Normal(0, 1)", bound=50, draws=50))).tab
    player = tab.player
    player.seek(3)
    assert settle(tab, finish=False).view().narration.endswith("accepted.")
    getattr(player, move)()
    qtbot.waitUntil(lambda: tab.frame.view().narration.endswith("rejected."), timeout=30_000)
    assert player.frame == 3
    player.step(-1)
    assert (settle(tab, finish=False).index, player.stalled) == (3, 0)


def test_a_run_that_is_catching_up_is_drawn_only_after_a_pause(open_window, qtbot, monkeypatch):
    monkeypatch.setattr("mcgui.gui.playback.player._FLAT_OUT_PAUSE", 1e6)
    player, frames = open_window(Saved(Integration(draws=10**7), at=1)).tab.player, set()
    player.changed.connect(lambda: frames.add(player.frame))
    player.finish()
    qtbot.waitUntil(lambda: player.is_settled, timeout=30_000)
    assert len(frames) <= 2 and player.last in frames
