"""The field of a typed setting: it shows where the text is wrong, and offers a slider for an unknown name."""

import re
from typing import Any

from PySide6.QtCore import QTimer

from mcgui.base.errors import SettingsError, UnknownNameError
from mcgui.gui.controls import button, row, tooltip
from mcgui.gui.drawing.theme import Theme
from mcgui.gui.keys import shown
from mcgui.gui.tab.form.fields import Field
from mcgui.gui.tab.form.text.box import FORMULA, MODEL, Manner, TextBox
from mcgui.gui.tab.form.text.words import declared_names
from mcgui.language.reading.parameters import read_parameters
from mcgui.settings.fields import Spec
from mcgui.settings.kinds import tidy_lines

_PAUSE_MS = 700  # longer than the gaps within a word or a number
_KEYS = {
    FORMULA: "Enter runs it, and Tab completes a name.",
    MODEL: "Enter makes a new line, Ctrl+Enter runs it, and Tab completes a name.",
}


def _marked(typed: str, stored: str, position: int) -> tuple[int, int]:
    """Returns the word or sign at a place in the stored text, as places in the typed text, which has more margins."""
    signs = [found.start() for found in re.finditer(r"\S", typed)]
    passed = len("".join(stored[:position].split()))
    if passed >= len(signs) or not stored[position:].partition("\n")[0].strip():
        return signs[passed - 1], signs[passed - 1] + 1  # the end of a line has nothing to mark but its last sign
    word = re.compile(r"\w+|.").match(typed, signs[passed])
    assert word
    return word.span()


def _slider_name(error: SettingsError | None) -> str:
    """Returns the unknown name, if a parameter could have it."""
    if not isinstance(error, UnknownNameError) or not error.name:
        return ""
    if re.match(r"\w+[(\[]", error.text[error.position or 0 :]):
        return ""  # a function or a vector
    try:
        read_parameters(f"{error.name} = 1")
    except SettingsError:
        return ""
    return error.name


class TextField(Field):
    """`has_parameters` and `has_models` say whether the tab has such settings."""

    def __init__(self, spec: Spec, manner: Manner, has_parameters: bool, has_models: bool) -> None:
        super().__init__(spec)
        self._offers_sliders, self._unknown, self._value = has_parameters, "", ""
        self.box = TextBox(manner, has_models)
        self.box.setPlaceholderText(spec.kind.placeholder)
        self.box.setAccessibleName(spec.label)
        self.box.setToolTip(tooltip(f"{spec.help} {shown(_KEYS.get(manner, ''))}"))
        self.box.typed.connect(self._typed)
        self.box.finished.connect(self._finished)
        self.row = row(self.box)
        self.body.addLayout(self.row)
        self.slider_offer = button("", lambda: self.slider_wanted.emit(self._unknown), style="link")
        self.outer.addWidget(self.slider_offer)
        self.slider_offer.hide()
        self.pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self.pause.timeout.connect(self.paused)

    def _typed(self) -> None:
        before, self._value = self._value, tidy_lines(self.box.toPlainText())
        if self._value == before:
            return
        self.show_error(None)  # it was about other text
        self.typed.emit()
        if self._value and not self.box.manner.enter_runs:
            self.pause.start()
        else:
            self.pause.stop()  # running nothing would bring the default back under the user's hands

    def _finished(self) -> None:
        self.pause.stop()
        self.committed.emit()

    def slide_to(self, text: str) -> None:
        self._show_text(text)
        self.slid.emit()

    def value(self) -> str:
        return self._value

    def _show_text(self, text: str) -> None:
        """Leaves the same text alone, with its cursor and the new line that has just been begun."""
        if tidy_lines(text) != self._value:
            self.pause.stop()
            self._value = tidy_lines(text)
            self.box.show_text(self._value)

    def show_value(self, value: Any) -> None:
        self._show_text(value if isinstance(value, str) else "" if value is None else self.spec.kind.show(value))
        if self.box.manner.enter_runs:
            self.box.document().clearUndoRedoStacks()  # it has been run, so undo is now the settings'

    def names(self) -> frozenset[str]:
        return declared_names(self._value) if self.box.manner.is_code else frozenset()

    def know(self, names: frozenset[str]) -> None:
        self.box.know(names)

    def restyle(self, theme: Theme) -> None:
        self.box.restyle(theme)

    def show_error(self, error: SettingsError | None) -> None:
        super().show_error(error)
        self.box.setExtraSelections([])
        if error and error.position is not None and error.text and error.text == self._value:
            self.box.mark(*_marked(self.box.toPlainText(), error.text, error.position))
        self._unknown = _slider_name(error) if self._offers_sliders else ""
        self.slider_offer.setText(text := f"Add a slider for {self._unknown}")
        self.slider_offer.setAccessibleName(text)
        self.slider_offer.setVisible(bool(self._unknown))
