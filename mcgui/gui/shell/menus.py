"""The menus, and the keys that go with them."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from mcgui.experiments import EXPERIMENTS
from mcgui.files.report.code import as_command, as_python
from mcgui.files.report.latex import as_latex
from mcgui.files.report.note import as_markdown
from mcgui.files.report.tables import plain_table
from mcgui.gui.keys import bound, shown
from mcgui.gui.shell.preferences import Preferences
from mcgui.gui.shell.sharing import Sharing
from mcgui.gui.tab.tab import Tab

_Key = QKeySequence.StandardKey
_Role = QAction.MenuRole

_MOVES = (
    ("Zoom in", "Ctrl++; Ctrl+=", 0.8, 0.0, 0.0),
    ("Zoom out", "Ctrl+-", 1.25, 0.0, 0.0),
    ("Pan left", "Alt+Left", 1.0, -0.1, 0.0),
    ("Pan right", "Alt+Right", 1.0, 0.1, 0.0),
    ("Pan up", "Alt+Up", 1.0, 0.0, 0.1),
    ("Pan down", "Alt+Down", 1.0, 0.0, -0.1),
)


class Commands(Protocol):
    """What the menus ask of the window."""

    preferences: Preferences
    sharing: Sharing

    @property
    def tab(self) -> Tab: ...
    def browse(self) -> None: ...
    def open_path(self, path: Path) -> None: ...
    def close(self) -> bool: ...
    def copy(self) -> None: ...
    def turn_page(self, step: int) -> None: ...
    def show_tab(self, name: str) -> None: ...
    def show_gallery(self) -> object: ...
    def show_guide(self) -> object: ...
    def show_about(self) -> None: ...
    def showMinimized(self) -> None: ...
    def set_theme(self, choice: str) -> None: ...
    def toggle_presentation(self) -> None: ...
    def toggle_full_screen(self) -> None: ...


class Menus:
    def __init__(self, window: Commands, bar: QMenuBar) -> None:
        self._window, self._owner = window, bar.window()
        self.plain_keys: dict[int, QAction] = {}  # which the window takes only if the focused control does not
        self.actions: dict[str, QAction] = {}
        self.plot = QMenu(self._owner)
        self._file(bar.addMenu("&File"))
        self._edit(bar.addMenu("&Edit"))
        self._run(bar.addMenu("&Run"))
        self._view(bar.addMenu("&View"))
        if sys.platform == "darwin":  # where ⌘M does nothing unless the app has this item
            self._add(bar.addMenu("Window"), "Minimise", window.showMinimized).setShortcut("Ctrl+M")
        self._add(menu := bar.addMenu("&Help"), "Example gallery…", window.show_gallery, "Ctrl+G")
        self._add(menu, "Functions, typing and keys…", window.show_guide, "F1")
        self._add(menu, "About mcgui", window.show_about).setMenuRole(_Role.AboutRole)

    def _add(self, menu: QMenu | None, text: str, act: Callable[[], object], key: str | _Key = "") -> QAction:
        name, tab, hint = text.partition("\t")
        action = self.actions[name] = QAction(name + tab + shown(hint), self._owner)
        action.setMenuRole(_Role.NoRole)  # or macOS would take it for Quit, About or Preferences by its first word
        action.setShortcuts(
            QKeySequence.listFromString(bound(key)) if isinstance(key, str) else QKeySequence.keyBindings(key)
        )
        action.triggered.connect(lambda: act())
        self._owner.addAction(action)  # so that its key works while the menus are hidden
        if menu:
            menu.addAction(action)
        return action

    def _file(self, menu: QMenu) -> None:
        window = self._window
        self._add(menu, "Open…", window.browse, _Key.Open)
        recent = menu.addMenu("Open recent")
        recent.aboutToShow.connect(lambda: self._list_recent(recent))
        self._add(menu, "Save experiment…", window.sharing.save_experiment, _Key.Save)
        menu.addSeparator()
        self._add(menu, "Export…", window.sharing.export, "Ctrl+Shift+S")
        self._add(menu, "Save draws…", window.sharing.save_draws)
        self._add(menu, "Save figure to the last folder", window.sharing.quick_save, "F12")
        menu.addSeparator()
        self._add(menu, "Quit", window.close, "Ctrl+Q").setMenuRole(_Role.QuitRole)

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in map(Path, self._window.preferences.recent):
            menu.addAction(path.name.replace("&", "&&"), partial(self._window.open_path, path)).setMenuRole(
                _Role.NoRole
            )
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)

    def _edit(self, menu: QMenu) -> None:
        window, sharing = self._window, self._window.sharing
        self._add(menu, "Undo", lambda: window.tab.editor.undo(), _Key.Undo)
        self._add(menu, "Redo", lambda: window.tab.editor.undo(+1), _Key.Redo)
        menu.addSeparator()
        self._add(menu, "Add a note", lambda: window.tab.annotator.add_note(), "Ctrl+T")
        self._add(self.plot, "Add a note here", lambda: window.tab.annotator.add_note(at_menu=True))
        self.plot.addAction(self._add(menu, "Axis limits and bins…", lambda: window.tab.annotator.ask_for_axes()))
        self.plot.addAction(self._add(menu, "Remove this plot's annotations", lambda: window.tab.annotator.clear()))
        self.plot.addSeparator()
        menu.addSeparator()
        self._add(menu, "Copy figure", window.copy, _Key.Copy)
        self.plot.addAction(self._add(menu, "Copy this plot", lambda: sharing.copy_picture("plot")))
        self._add(menu, "Copy the window", lambda: sharing.copy_picture("window"))
        self._add(
            menu,
            "Copy results",
            lambda: sharing.copy_text(lambda frame: plain_table(frame.estimates)),
            "Ctrl+Shift+C",
        )
        self._add(menu, "Copy as Markdown", lambda: sharing.copy_text(as_markdown))
        self._add(menu, "Copy as LaTeX", lambda: sharing.copy_text(as_latex))
        self._add(menu, "Copy as Python", lambda: sharing.copy_code(as_python))
        self._add(menu, "Copy as command", lambda: sharing.copy_code(as_command))

    def _run(self, menu: QMenu) -> None:
        window = self._window
        self.plain_keys[Qt.Key.Key_Space] = self._add(menu, "Play or pause\tSpace", lambda: window.tab.player.toggle())
        self.plain_keys[Qt.Key.Key_Right] = self._add(menu, "Step\t→", lambda: window.tab.player.step())
        self.plain_keys[Qt.Key.Key_Left] = self._add(menu, "Step back\t←", lambda: window.tab.player.step(-1))
        self.plain_keys[Qt.Key.Key_Home] = self._add(menu, "Restart\tHome", lambda: window.tab.player.restart())
        self.plain_keys[Qt.Key.Key_End] = self._add(menu, "Finish\tEnd", lambda: window.tab.player.finish())
        menu.addSeparator()
        self._add(menu, "New seed", lambda: window.tab.form.new_seed(), "Ctrl+N")
        self._add(menu, "Repeat, or single run", lambda: window.tab.editor.toggle_repeat(), "Ctrl+R")
        self._add(menu, "Pin this run", lambda: window.tab.pins.pin_wanted.emit(), "Ctrl+K")
        self._add(menu, "Unpin…", lambda: window.tab.pins.offer_removal(), "Ctrl+Shift+K")
        self.plain_keys[Qt.Key.Key_PageDown] = self._add(
            menu, "Next example or file\tPgDown", lambda: window.turn_page(+1)
        )
        self.plain_keys[Qt.Key.Key_PageUp] = self._add(
            menu, "Previous example or file\tPgUp", lambda: window.turn_page(-1)
        )

    def _nudge(self, factor: float, right: float, up: float) -> None:
        self._window.tab.canvas.nudge(factor, right, up)

    def _view(self, menu: QMenu) -> None:
        window = self._window
        for number, name in enumerate(EXPERIMENTS, 1):
            self._add(None, EXPERIMENTS[name].title, partial(window.show_tab, name), f"Ctrl+{number}")
        self._add(menu, "Next page of plots", lambda: window.tab.next_page(), "Ctrl+P")
        self._add(menu, "Maximise the next plot", lambda: window.tab.next_plot(), "Ctrl+]")
        menu.addSeparator()
        for text, act, key in (
            ("Maximise or restore this plot", lambda: window.tab.toggle_maximised(), "Ctrl+M"),
            ("Log or linear x", lambda: window.tab.toggle_log("x"), "Ctrl+Shift+L"),
            ("Log or linear y", lambda: window.tab.toggle_log("y"), "Ctrl+L"),
            ("Reset zoom and axes", lambda: window.tab.reframe(zooms={}), "Ctrl+0"),
        ):
            self.plot.addAction(self._add(menu, text, act, key))
        moves = menu.addMenu("Zoom and pan")
        for text, key, *move in _MOVES:
            self._add(moves, text, partial(self._nudge, *move), key)
        menu.addSeparator()
        themes = QActionGroup(menu)
        for name in ("system", "light", "dark"):
            action = themes.addAction(self._add(menu, f"{name.title()} theme", partial(window.set_theme, name)))
            action.setCheckable(True)
            action.setChecked(name == window.preferences.theme)
        menu.addSeparator()
        self._add(menu, "Presentation mode", window.toggle_presentation, "F5")
        self._add(menu, "Full screen", window.toggle_full_screen, "F11")
