"""Keeps the preferences up to date with the tabs, so that a crash or a lost session costs no work."""

from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy

from PySide6.QtCore import QObject, QTimer

from mcgui.base.errors import SettingsError
from mcgui.files.experiment import Saved
from mcgui.gui.shell.preferences import Preferences
from mcgui.gui.tab.tab import Tab

_INTERVAL_MS = 300
_CHARACTERS_PER_MS = 1000  # long tables are saved less often, so that writing them takes a few per cent of the time
_GAVE_UP = "mcgui stopped while it was starting your last problem, so it has not run that again. Undo brings it back."


class Autosave(QObject):
    def __init__(self, parent: QObject, preferences: Preferences, tabs: Mapping[str, Tab]) -> None:
        super().__init__(parent)
        self._preferences, self._tabs = preferences, tabs
        self._written = deepcopy(preferences)
        self._remembered: dict[str, Saved] = {}
        self._failed_to_resume, preferences.resuming = preferences.resuming, ""
        self._timer = QTimer(self, interval=_INTERVAL_MS)
        self._timer.timeout.connect(self._save)
        self._timer.start()

    def resume(self, name: str) -> None:
        """Starts a new tab on what was left in it. A problem that took the app down with it is not started again."""
        tab, left = self._tabs[name], self._preferences.left_in(name)
        if left and name == self._failed_to_resume:
            tab.editor.open(tab.editor.first_example)
            tab.editor.keep_for_undo(left)
            tab.told.emit(_GAVE_UP)
            return
        if left:
            self._preferences.resuming = name
            self._write()
        tab.editor.resume(left or tab.editor.first_example, self._preferences.draft_in(name))

    def close(self) -> None:
        self._timer.stop()
        self._preferences.resuming = ""
        self._save()

    def _save(self) -> None:
        preferences = self._preferences
        for name, tab in self._tabs.items():
            if not tab.player.snapshot:
                continue
            preferences.resuming = "" if preferences.resuming == name else preferences.resuming
            preferences.drafts[name] = dict(tab.editor.draft)
            saved = Saved(tab.editor.settings, None, tab.framing, (), *tab.editor.heading)
            if saved != self._remembered.get(name):
                self._remembered[name] = saved
                with suppress(SettingsError):
                    preferences.tabs[name] = saved.text()
        self._write()
        size = sum(len(text) for text in preferences.tabs.values() if isinstance(text, str))
        self._timer.setInterval(max(_INTERVAL_MS, size // _CHARACTERS_PER_MS))

    def _write(self) -> None:
        if self._preferences != self._written:
            self._written = deepcopy(self._preferences)
            self._preferences.save()
