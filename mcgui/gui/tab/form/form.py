"""The settings column: an example picker, the fields, and a note on what to watch."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from secrets import randbelow

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QComboBox, QFrame, QWidget

from mcgui.base.errors import SettingsError, UnknownNameError
from mcgui.files.examples import examples_of
from mcgui.gui.controls import Picker, button, column, label, row, tooltip
from mcgui.gui.drawing.theme import Theme
from mcgui.gui.tab.form.arrangement import MARGIN, field_for, scrolling
from mcgui.gui.tab.form.data.field import DataField
from mcgui.gui.tab.form.fields import TableField
from mcgui.gui.tab.form.sliders import ValueSlider
from mcgui.gui.tab.form.text.field import TextField
from mcgui.gui.tab.form.text.words import declared_names
from mcgui.study.settings import ExperimentSettings

_SEEDS = 1_000_000  # a new seed is short enough to read from a caption and type again
_LAYOUT_MS = 30  # lets the form make room for an error before scrolling to it
_AROUND_ERROR = 36  # pixels kept in view, for the offer under a message
_TALLEST_NOTE = 170  # pixels; a file may have a note of any length, whose tooltip has the rest
# A new slider starts at 1, except where its name suggests a chance or a size.
_FIRST_VALUES = {"p": 0.5, "q": 0.5, "prob": 0.5, "rho": 0.5, "n": 10, "N": 10}
# Shared settings, where a tab's own would leave a laptop's screen no room for the note.
_ALSO_FOLDED = {"chains": ("parameters", "seed")}


class Form(QFrame):
    edited = Signal(bool)  # True from a slider
    paused = Signal()  # in typing, which may be half done
    typing_ended = Signal()
    filled = Signal()
    example_chosen = Signal(str)
    carry_wanted = Signal(object)

    def __init__(self, kind: type[ExperimentSettings]) -> None:
        super().__init__()
        self.setObjectName("side")
        self.setMaximumWidth(800)
        self._settings: ExperimentSettings | None = None
        self._shown: dict[str, str] = {}
        self._last_sent: dict[str, str] | None = {}
        self._unfolded = False
        self.examples = Picker("Example", {name: saved.title for name, saved in examples_of(kind.experiment).items()})
        self.examples.setPlaceholderText("Your own problem")
        self.examples.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.examples.setMinimumContentsLength(0)
        self.examples.activated.connect(lambda: self.example_chosen.emit(self.examples.currentData()))
        specs = dict(kind.specs())
        specs |= {name: replace(specs[name], folded=True) for name in _ALSO_FOLDED.get(kind.experiment, ())}
        self.fields = {name: field_for(name, specs) for name in specs}
        self._more = button("More settings", self._toggle_more, style="link")
        self.note = label(style="caption", wrap=True)
        self.note.setAlignment(Qt.AlignmentFlag.AlignTop)
        seed = self.fields["seed"]
        assert isinstance(seed, TextField)
        seed.row.addWidget(button("New seed", self.new_seed, "The same problem with other random numbers"))
        for field in self.fields.values():
            field.committed.connect(self.commit)
            field.slid.connect(lambda: self.edited.emit(True))
            field.typed.connect(self._forget_last_try)
            field.paused.connect(self.paused)
            field.slider_wanted.connect(self._add_slider)
            field.carry_wanted.connect(self.carry_wanted)
        self.scroller, self._foot = scrolling(self.fields.values(), self._more), QFrame()
        self._lay_out()
        self._show_fields()

    def _lay_out(self) -> None:
        """Keeps the picker and the note in view, however many fields scroll between them."""
        head = QWidget()
        head.setLayout(picker := row(self.examples))
        picker.setContentsMargins(MARGIN, 8, MARGIN, 6)
        self._foot.setObjectName("note")
        self._foot.setLayout(note := column(label("What to watch", "heading"), self.note))
        note.setContentsMargins(MARGIN, 6, MARGIN, 8)
        note.setSpacing(2)
        self.setLayout(column(head, self.scroller, self._foot, stretch=1))

    def changes(self) -> dict[str, str]:
        """Returns what the fields hold that the running settings do not."""
        return {
            name: value
            for name, field in self.fields.items()
            if (value := field.value()) != self._shown.get(name, value)
        }

    def commit(self) -> None:
        """Asks for a run, but only if a field has changed since the last try."""
        if (changes := self.changes()) != self._last_sent:
            self._last_sent = changes
            self._share_names()
            self.edited.emit(False)
        self.typing_ended.emit()

    def _forget_last_try(self) -> None:
        self._last_sent = None

    def _add_slider(self, name: str) -> None:
        parameters = self.fields["parameters"].value().rstrip(";, "), f"{name} = {_FIRST_VALUES.get(name, 1)}"
        self.enter({"parameters": "; ".join(filter(None, parameters))}, live=False)

    def load_table(self, path: Path) -> bool:
        """Runs with the table in this file, and returns whether the experiment takes one."""
        names = [name for name, field in self.fields.items() if isinstance(field, DataField | TableField)]
        if names:
            self.enter({names[0]: str(path)}, live=False)
        return bool(names)

    def restyle(self, theme: Theme) -> None:
        for field in self.fields.values():
            field.restyle(theme)

    def _share_names(self) -> None:
        names = {field: field.names() for field in self.fields.values()}
        for field in names:
            field.know(frozenset().union(*(each for other, each in names.items() if other is not field)))

    def enter(self, changes: Mapping[str, object], live: bool) -> None:
        for name, value in changes.items():
            self.fields[name].show_value(value(self.fields[name].value()) if callable(value) else value)
        self._last_sent = self.changes()
        self._share_names()
        self.edited.emit(live)

    def restore(self, draft: Mapping[str, str]) -> None:
        self.enter({name: text for name, text in draft.items() if name in self.fields}, live=False)

    def new_seed(self) -> None:
        self.enter({"seed": randbelow(_SEEDS)}, live=False)

    def show_settings(self, settings: ExperimentSettings, sent: Mapping[str, str] | None) -> None:
        """Fills the fields, except those typed in since `sent` went off. With None, every field is replaced."""
        expected = {} if sent is None else self._shown | dict(sent)
        waiting = {name for name, text in expected.items() if self.fields[name].value() != text}
        self._settings, self._last_sent = settings, {}
        for name, field in self.fields.items():
            value = getattr(settings, name)
            field.offer(settings.options(name))
            if name in waiting:
                self._shown[name] = "" if value is None else field.spec.kind.show(value)
            else:
                field.show_value(value)
                self._shown[name] = field.value()
        self._share_names()
        self.show_error(None)
        self.filled.emit()

    def sliders(self) -> list[ValueSlider]:
        return [slider for field in self.fields.values() if not field.isHidden() for slider in field.sliders()]

    def show_error(self, error: SettingsError | None) -> None:
        """Shows the error under its field, and a word under the field whose edit brought it about."""
        faults = [error, *self._causes(error)] if error and error.setting in self.fields else []
        by_setting = {fault.setting: fault for fault in faults}
        for name, field in self.fields.items():
            field.show_error(by_setting.get(name))
        self._show_fields()
        for name in by_setting:
            reveal = partial(self.scroller.ensureWidgetVisible, self.fields[name].error, 0, _AROUND_ERROR)
            QTimer.singleShot(_LAYOUT_MS, self, reveal)

    def _causes(self, error: SettingsError) -> list[SettingsError]:
        """Returns what to say under the text that was edited, if the fault was found in text that ran before."""
        edited, other = self.changes(), self.fields[error.setting].spec.label
        if error.setting in edited:
            return []
        typed = [name for name in edited if isinstance(self.fields[name], TextField)]
        for name in typed:
            if isinstance(error, UnknownNameError) and error.name in declared_names(self._shown[name]):
                reason = f"“{other}” uses {error.name}, which this no longer has. Change one to match the other."
                return [SettingsError(reason, name)]
        reason = f"This does not go with “{other}”. The message there says why."
        return [SettingsError(reason, name) for name in typed if len(edited) == 1]

    def show_note(self, example: str | None, note: str) -> None:
        self.examples.select(example)
        self.note.setText(re.sub(r"\n+", "\n", note))
        self.note.setToolTip(tooltip(note))
        self._foot.setVisible(bool(note))
        self._fit_note()

    def _fit_note(self) -> None:
        self.note.setMinimumHeight(0)  # or it would count towards the height that is asked for
        self.note.setFixedHeight(min(max(self.note.heightForWidth(self.width() - 2 * MARGIN), 0), _TALLEST_NOTE))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_note()

    def _toggle_more(self) -> None:
        self._unfolded = not self._unfolded
        self._show_fields()

    def _show_fields(self) -> None:
        """Shows the fields that apply. A folded setting stays in view while it is in use, or at fault."""
        self._more.setText("Fewer settings" if self._unfolded else "More settings…")
        for name, field in self.fields.items():
            applies = self._settings is None or self._settings.applies(name)
            in_use = self._settings is not None and getattr(self._settings, name) != field.spec.default
            field.setVisible(
                bool(field.error.text()) or (applies and (self._unfolded or in_use or not field.spec.folded))
            )
