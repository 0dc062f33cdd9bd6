import re
from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

# In Qt's spelling: Ctrl is ⌘, and Meta is Control.
OWNED_BY_MACOS = QKeySequence.listFromString(
    "Ctrl+H; Ctrl+Alt+H; Ctrl+M; Ctrl+Alt+M; Ctrl+Q; Ctrl+Shift+Q; Meta+Ctrl+Q; Ctrl+W; Ctrl+Alt+W; Ctrl+,; Ctrl+.; "
    "Ctrl+Space; Ctrl+Alt+Space; Meta+Space; Meta+Ctrl+Space; Ctrl+`; Ctrl+Tab; Ctrl+Shift+Tab; Ctrl+?; Ctrl+Alt+D; "
    "Ctrl+Alt+Esc; Ctrl+Shift+3; Ctrl+Shift+4; Ctrl+Shift+5; Ctrl+F5; F11; Meta+Ctrl+F; "
    "Meta+Left; Meta+Right; Meta+Up; Meta+Down"
)


@pytest.fixture
def window_on(monkeypatch, open_window):
    def make(platform):
        for module in ("mcgui.gui.keys", "mcgui.gui.shell.menus"):
            monkeypatch.setattr(f"{module}.sys", SimpleNamespace(platform=platform))
        return open_window()

    return make


def bindings(window):
    pairs = [(key.toString(), name) for name, action in window.menus.actions.items() for key in action.shortcuts()]
    pairs = [(key, name) for key, name in pairs if key]
    assert len(dict(pairs)) == len(pairs)
    return dict(pairs)


def test_the_keys_of_macos_do_only_what_they_do_in_every_app(window_on, qtbot):
    window = window_on("darwin")
    taken = {key: name for key, name in bindings(window).items() if QKeySequence(key) in OWNED_BY_MACOS}
    assert taken == {"Ctrl+Q": "Quit", "Ctrl+M": "Minimise", "Meta+Ctrl+F": "Full screen"}
    qtbot.waitUntil(window.isActiveWindow)
    before = window.tab.framing
    qtbot.keyClick(window, Qt.Key.Key_E, Qt.KeyboardModifier.ControlModifier)
    assert window.tab.framing != before


def test_other_systems_keep_their_keys(window_on):
    window = window_on("win32")
    keys = bindings(window)
    assert (keys["Ctrl+M"], keys["F11"]) == ("Maximise or restore this plot", "Full screen")
    assert "Alt+arrows, Ctrl+M" in window.show_guide().keys.toPlainText()


def test_macos_is_shown_only_keys_that_it_has(window_on):
    window = window_on("darwin")
    window.show_tab("chains")
    window.toggle_presentation()
    texts = [window.show_guide().keys.toPlainText(), window.banner.message.text()]
    texts += [widget.toolTip() for widget in window.findChildren(QWidget)]
    texts += [action.text() for action in window.findChildren(QAction)]
    text = "\n".join(texts)
    assert not re.findall(r"\b(?:Ctrl|Alt|Enter|F11|Home|End|PgUp|PgDown)\b", text)
    assert "⌥+arrows, ⌘+E" in text
    assert "⌘+Return runs it" in text


def test_only_about_and_quit_move_to_the_application_menu(window_on):
    window = window_on("darwin")
    window.preferences.recent = ["settings.json", "exit times.json"]
    menus = window.menuBar().findChildren(QMenu)
    for menu in menus:
        menu.aboutToShow.emit()
    roles = {action.text(): action.menuRole() for menu in menus for action in menu.actions() if action.text()}
    submenus = {menu.title() for menu in menus}
    moved = {text: role for text, role in roles.items() if role != QAction.MenuRole.NoRole and text not in submenus}
    assert moved == {"About mcgui": QAction.MenuRole.AboutRole, "Quit": QAction.MenuRole.QuitRole}
    assert "exit times.json" in roles
    window.menus.actions["About mcgui"].trigger()
    assert re.match(r"mcgui \d", window.banner.message.text())
