import gc
import threading
import weakref
from dataclasses import replace

from mcgui import Integration, load, run
from mcgui.files.experiment import Saved
from mcgui.study.frame import Framing
from mcgui.study.pins import overlay, pin
from mcgui.study.pins.pin import Pin

LINE = Integration(formula="x", over="x in [0, 1]", draws=300)


def labels(tab):
    return [row.label for card in tab.results.cards for row in getattr(card, "rows", ()) if "Pin" in row.label]


def test_four_runs_are_pinned_and_each_can_be_removed(open_window, settle):
    tab, said = open_window(Saved(LINE)).tab, []
    tab.told.connect(said.append)
    for seed in range(2, 7):
        settle(tab)
        tab.pins.pin.click()
        tab.form.enter({"seed": seed}, live=False)
    settle(tab)
    assert labels(tab) == [f"Pin {seed}: seed {seed}" for seed in range(1, 5)]
    assert said == [pin.TOO_MANY]
    tab.pins.unpin.click()
    tab.pins.menu.actions()[1].trigger()
    tab.pins.menu.close()
    assert labels(tab) == ["Pin 1: seed 1", "Pin 2: seed 3", "Pin 3: seed 4"]


def test_pins_reopen_off_the_windows_thread(open_window, settle, qtbot, tmp_path, monkeypatch):
    run(LINE).save(tmp_path / "a.json", pin=run(replace(LINE, formula="x^2"), at=100))
    threads, plan, frames = [], pin.plan, []
    monkeypatch.setattr(pin, "plan", lambda settings: threads.append(threading.get_ident()) or plan(settings))
    tab = open_window(load(tmp_path / "a.json")).tab
    tab.with_frame(frames.append)
    qtbot.waitUntil(lambda: bool(frames), timeout=30_000)
    assert frames[0].estimates[-1].name == "integral ratio"
    settle(tab)
    assert labels(tab) == ["Pin 1: formula x^2, at 100"]
    assert len(threads) == 1
    assert threads != [threading.get_ident()]


def test_a_pin_that_cannot_be_replayed_is_dropped_with_a_word(window, qtbot):
    window.open(Saved(LINE, framing=Framing(pins=(Pin(replace(LINE, formula="a x")),))))
    with qtbot.waitSignal(window.tab.told, timeout=30_000) as told:
        pass
    assert "A pinned run cannot be replayed" in told.args[0]
    assert window.tab.framing.pins == ()


def test_pinning_and_unpinning_have_undo(open_window, settle):
    tab = open_window(Saved(LINE)).tab
    settle(tab)
    tab.pins.pin.click()
    tab.form.enter({"formula": "x^2"}, live=False)
    settle(tab)
    tab.pins.unpin.click()
    seen = [labels(tab)]
    for steps in (-1, -1, -1, +1):
        tab.editor.undo(steps)
        settle(tab)
        seen.append(labels(tab))
    assert seen == [[], ["Pin 1: formula x"], ["Pin 1: same settings"], [], ["Pin 1: same settings"]]


def test_old_undo_steps_let_go_of_a_removed_pin_and_replay_it(open_window, settle, qtbot):
    tab = open_window(Saved(LINE)).tab
    settle(tab)
    tab.pins.pin.click()
    replay = weakref.ref(tab.framing.pins[0].replay)
    tab.pins.unpin.click()
    for seed in range(2, 8):
        tab.form.enter({"seed": seed}, live=False)
        settle(tab)
    overlay._faint_plots.cache_clear()
    gc.collect()
    assert replay() is None
    tab.editor.undo(-7)
    qtbot.waitUntil(lambda: labels(tab) == ["Pin 1: same settings"], timeout=30_000)
