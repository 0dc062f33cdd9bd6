import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from mcgui import Integration, Walk
from mcgui.files.experiment import Saved
from mcgui.gui.shell.preferences import Preferences
from tests.gui.gestures import CONTROL, Key, type_into


def test_it_reopens_as_it_was_left(open_window, qtbot, settle):
    first = open_window()
    first.tab.form_resized.emit(420)
    qtbot.keyClick(first, Key.Key_4, CONTROL)
    settle(first.tab)
    type_into(qtbot, first.tab, "steps", "77")
    settle(first.tab)
    first.set_theme("dark")
    first.close()
    second = open_window()
    assert second.tab.form.width() == 420
    assert (second.tab.editor.settings, second.preferences.theme) == (Walk(steps=77), "dark")


UNRUNNABLE = json.dumps({"tabs": {"integration": Saved(Integration(formula="sqrt(-x)")).text()}})


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        "\0\xff{",
        '{"tab": 3, "theme": "plaid", "geometry": "é", "recent": [1]}',
        '{"look": {"scale": "x"}, "tabs": {"integration": 5}}',
        UNRUNNABLE,
    ],
)
def test_damaged_preferences_do_not_stop_it(text, open_window, own_preferences):
    own_preferences.parent.mkdir(parents=True)
    own_preferences.write_text(text, encoding="utf-8")
    window = open_window()
    assert window.tab.editor.settings == Integration()
    assert window.preferences.export_look().scale == 2
    window.close()
    assert Preferences.load().tab == "integration"


def test_two_copies_never_leave_half_a_preferences_file():
    def save_and_load(theme):
        Preferences(theme=theme, tabs={"walk": theme * 50_000}).save()
        found = Preferences.load()
        return found.tabs == {"walk": found.theme * 50_000}

    Preferences(theme="dark", tabs={"walk": "dark" * 50_000}).save()
    with ThreadPoolExecutor(2) as copies:
        assert all(copies.map(save_and_load, ["light", "dark"] * 10))


def test_preferences_that_are_held_for_a_moment_are_not_lost(monkeypatch):
    def refuse_once(*_):
        monkeypatch.setattr(Path, "open", usual)
        raise PermissionError

    Preferences(theme="dark").save()
    usual = Path.open
    monkeypatch.setattr(Path, "open", refuse_once)
    assert Preferences.load().theme == "dark"
