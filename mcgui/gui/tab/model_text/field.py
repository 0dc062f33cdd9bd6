"""The field of a model: it runs what is typed, shows where it is wrong, and offers a slider for an unknown name."""

import re

from PySide6.QtCore import QTimer

from mcgui.base.errors import SettingsError, UnknownNameError
from mcgui.gui.controls import button, tooltip
from mcgui.gui.drawing.theme import Theme
from mcgui.gui.tab.fields import Field
from mcgui.gui.tab.model_text.box import ModelBox
from mcgui.gui.tab.model_text.words import declared_names
from mcgui.language.reading.parameters import read_parameters
from mcgui.settings.fields import Spec
from mcgui.settings.kinds import tidy_lines

_PAUSE_MS = 700  # longer than the gaps within a word or a number
_KEYS = "Enter makes a new line, Ctrl+Enter runs it, and Tab completes a name."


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


class ModelField(Field):
    def __init__(self, spec: Spec, offers_sliders: bool) -> None:
        super().__init__(spec)
        self._offers_sliders, self._unknown = offers_sliders, ""
        self.box = ModelBox()
        self.box.setPlaceholderText(spec.kind.placeholder)
        self.box.setAccessibleName(spec.label)
        self.box.setToolTip(tooltip(f"{spec.help} {_KEYS}"))
        self.box.typed.connect(self._typed)
        self.box.finished.connect(self._finished)
        self.body.addWidget(self.box)
        self.slider_offer = button("", lambda: self.slider_wanted.emit(self._unknown), style="link")
        self.outer.addWidget(self.slider_offer)
        self.slider_offer.hide()
        self._value = ""
        self.pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self.pause.timeout.connect(self.paused)

    def _typed(self) -> None:
        before, self._value = self._value, tidy_lines(self.box.toPlainText())
        if self._value == before:
            return
        self.show_error(None)  # it was about other text
        self.typed.emit()
        if self._value:
            self.pause.start()
        else:
            self.pause.stop()  # running nothing would bring the default back under the user's hands

    def _finished(self) -> None:
        self.pause.stop()
        self.committed.emit()

    def value(self) -> str:
        return self._value

    def show_value(self, value: str | None) -> None:
        """Leaves the same text alone, with its cursor, its undo and the new line that has just been begun."""
        if tidy_lines(value or "") != self._value:
            self.pause.stop()
            self._value = tidy_lines(value or "")
            self.box.show_text(self._value)

    def names(self) -> frozenset[str]:
        return declared_names(self._value)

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
