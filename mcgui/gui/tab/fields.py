"""What every field of the form does, and the editors of the simple kinds of setting."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QCheckBox, QFileDialog, QGridLayout, QLineEdit, QVBoxLayout, QWidget

from mcgui.base.errors import OtherExperimentError, SettingsError
from mcgui.base.numbers import short, spell
from mcgui.experiments import EXPERIMENTS
from mcgui.gui.controls import Picker, Scrubber, button, label, named, row, tooltip
from mcgui.gui.drawing.theme import Theme
from mcgui.language.reading.parameters import Parameter, read_parameters, write_parameters
from mcgui.language.writing import pretty
from mcgui.settings.fields import Spec
from mcgui.settings.kinds import Choice, Choices, ColumnNames, Data, Quantity, chosen, column_names, joined_names
from mcgui.settings.slider import STEPS, Slider

TABLE_FILES = "Tables (*.csv *.tsv *.txt);;All files (*)"
_LONGEST_TEXT = 1_000_000  # characters; Qt's default would cut a pasted sample short
_MOST_SLIDERS = 12  # more would crowd the form


class ValueSlider(Scrubber):
    def __init__(self, name: str, span: Slider, moved: Callable[[float], None]) -> None:
        super().__init__(f"{name} slider", STEPS)
        self.span = span
        self.valueChanged.connect(lambda step: moved(self.span.value_at(step)))

    def show_number(self, value: float) -> None:
        self.show_value(self.span.step_of(value))


class Field(QWidget):
    """A setting's label, editor and error. `value` differs from the setting while an edit is waiting or wrong."""

    committed = Signal()
    slid = Signal()
    typed = Signal()  # by a field that runs at a pause, when its text changes
    paused = Signal()
    slider_wanted = Signal(str)  # for this unknown name
    carry_wanted = Signal(object)  # the error that says where to, and with which settings

    def __init__(self, spec: Spec) -> None:
        super().__init__()
        self.spec = spec
        self.error = label(style="error", wrap=True)
        self.error.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.body = QVBoxLayout()
        self.body.setSpacing(3)
        self.outer = outer = QVBoxLayout(self)
        outer.setContentsMargins(0, 0, 0, 0)
        outer.setSpacing(2)
        outer.addWidget(label(spec.label, "caption"))
        outer.addLayout(self.body)
        outer.addWidget(self.error)
        self.error.hide()
        self._fault: SettingsError | None = None
        self.carry_offer = button("", lambda: self.carry_wanted.emit(self._fault))
        outer.addWidget(self.carry_offer)
        self.carry_offer.hide()

    def value(self) -> str:
        raise NotImplementedError

    def show_value(self, value: Any) -> None:
        raise NotImplementedError

    def offer(self, options: tuple[str, ...]) -> None:
        """Takes the choices that depend on other settings, if this field has any."""

    def names(self) -> frozenset[str]:
        """Returns the names that it declares for other settings to use."""
        return frozenset()

    def know(self, names: frozenset[str]) -> None:
        """Takes the names that other settings declare, if this field colours or completes them."""

    def restyle(self, theme: Theme) -> None:
        """Takes the colours that a style sheet cannot give."""

    def show_error(self, error: SettingsError | None) -> None:
        self.error.setText(error.sentence if error else "")
        self.error.setVisible(error is not None)
        self._fault = error
        if isinstance(error, OtherExperimentError):
            self.carry_offer.setText(text := f"Carry it to {EXPERIMENTS[error.experiment].title}")
            self.carry_offer.setAccessibleName(text)
        self.carry_offer.setVisible(isinstance(error, OtherExperimentError))


class _Line(QLineEdit):
    def event(self, event: QEvent) -> bool:
        # With nothing typed, undo belongs to the settings, not to this text.
        if isinstance(event, QKeyEvent) and not self.isModified() and (
            event.matches(QKeySequence.StandardKey.Undo) or event.matches(QKeySequence.StandardKey.Redo)
        ):  # fmt: skip
            event.ignore()
            return False
        return super().event(event)


class TextField(Field):
    def __init__(self, spec: Spec) -> None:
        super().__init__(spec)
        self.line = _Line(placeholderText=spec.kind.placeholder, maxLength=_LONGEST_TEXT)
        self.line.setAcceptDrops(False)  # a dropped file belongs to the window
        self.line.setAccessibleName(spec.label)
        self.line.setToolTip(tooltip(spec.help))
        self.line.editingFinished.connect(self.committed)
        self.row = row(self.line)
        self.body.addLayout(self.row)
        self.slider: ValueSlider | None = None
        if isinstance(spec.kind, Quantity) and spec.kind.slider:
            self.slider = ValueSlider(spec.label, spec.kind.slider, lambda value: self.slide_to(spell(value)))
            self.line.setFixedWidth(96)
            self.row.addWidget(self.slider, 2)
        self.unset = button("Reset", lambda: self.slide_to(""), f"Back to “{spec.kind.placeholder}”", "link")
        self.row.addWidget(self.unset)
        self.unset.hide()

    def slide_to(self, text: str) -> None:
        self.line.setText(text)
        self.slid.emit()

    def value(self) -> str:
        return self.line.text().strip()

    def show_value(self, value: Any) -> None:
        text = value if isinstance(value, str) else "" if value is None else self.spec.kind.show(value)
        if text != self.line.text():
            self.line.setText(text)
            self.line.setCursorPosition(0)
        self.line.setModified(False)
        if self.slider and isinstance(value, float):
            self.slider.show_number(value)
        if self.slider and self.spec.default is None and self.spec.kind.placeholder.isalpha():
            # Its placeholder is a word, such as “tuned”, for a choice that no place on the slider stands for.
            self.unset.setVisible(True)
            self.unset.setEnabled(bool(text))
            if not text:
                self.slider.show_value(STEPS // 2)


class ParametersField(TextField):
    """Gives each parameter that has one value a slider."""

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec)
        self._parameters: tuple[Parameter, ...] = ()
        self._sliders: dict[str, tuple[QWidget, ValueSlider]] = {}

    def names(self) -> frozenset[str]:
        return frozenset(parameter.name for parameter in self._parameters)

    def _moved(self, name: str, value: float) -> None:
        self._parameters = tuple(replace(p, values=(value,)) if p.name == name else p for p in self._parameters)
        self.slide_to(write_parameters(self._parameters))

    def show_value(self, value: Any) -> None:
        super().show_value(value)
        with suppress(SettingsError):  # a draft may be half typed
            self._parameters = read_parameters(value or "")
        single = {p.name: p for p in self._parameters[:_MOST_SLIDERS] if len(p.values) == 1}
        for name in set(self._sliders) - set(single):
            gone = self._sliders.pop(name)[0]
            gone.hide()
            gone.deleteLater()
        for name, parameter in single.items():
            if name not in self._sliders:
                slider = ValueSlider(name, Slider.around(parameter), partial(self._moved, name))
                holder = QWidget()
                (caption := label(pretty(name))).setMinimumWidth(18)
                holder.setLayout(row(caption, slider, stretch=1))
                self.body.addWidget(holder)
                self._sliders[name] = holder, slider
            slider = self._sliders[name][1]
            number, span = parameter.values[0], slider.span
            if parameter.slider or not span.low <= number <= span.high or (span.whole and number % 1):
                slider.span = Slider.around(parameter)
            slider.setToolTip(f"{short(slider.span.low)} to {short(slider.span.high)}")
            slider.show_number(number)


class ChoiceField(Field):
    def __init__(self, spec: Spec, kind: Choice) -> None:
        super().__init__(spec)
        self.picker = Picker(spec.label, kind.options, spec.help)
        self.picker.activated.connect(self.committed)
        self.row = row(self.picker)
        self.body.addLayout(self.row)

    def value(self) -> str:
        return str(self.picker.currentData())

    def show_value(self, value: Any) -> None:
        self.picker.select(value)


class TableField(ChoiceField):
    def __init__(self, spec: Spec, kind: Data) -> None:
        super().__init__(spec, kind)
        self._built_in = len(kind.options)
        self.row.addWidget(button("CSV…", self._browse, "Load a table with two columns of numbers and a label"))

    def _browse(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Load points", "", TABLE_FILES)[0]:
            self.show_value(path)
            self.committed.emit()

    def show_value(self, value: Any) -> None:
        if self.picker.findData(value) < 0:
            self.picker.removeItem(self._built_in)
            self.picker.addItem("Your points", value)
        super().show_value(value)


class ColumnsField(Field):
    def __init__(self, spec: Spec, kind: ColumnNames) -> None:
        super().__init__(spec)
        self.pickers = [Picker(f"{role} column", {}, spec.help) for role in kind.roles]
        self._names = [""] * len(self.pickers)
        grid = QGridLayout()
        grid.setVerticalSpacing(3)
        grid.setColumnStretch(1, 1)
        for index, (role, picker) in enumerate(zip(kind.roles, self.pickers, strict=True)):
            picker.activated.connect(partial(self._picked, index))
            grid.addWidget(label(role), index, 0)
            grid.addWidget(picker, index, 1)
        self.body.addLayout(grid)

    def _picked(self, role: int, _: int) -> None:
        """Swaps two roles, if the column already had the other."""
        for picker in self.pickers:
            if picker is not self.pickers[role] and picker.currentIndex() == self.pickers[role].currentIndex():
                picker.select(self._names[role])
        self._names = [picker.currentData() for picker in self.pickers]
        self.committed.emit()

    def offer(self, options: tuple[str, ...]) -> None:
        for picker in self.pickers:
            if options != tuple(map(picker.itemData, range(picker.count()))):
                picker.clear()
                for name in options:
                    picker.addItem(name, name)

    def value(self) -> str:
        return joined_names(picker.currentData() for picker in self.pickers if picker.currentIndex() >= 0)

    def show_value(self, value: Any) -> None:
        self._names = column_names(value or "") or [""] * len(self.pickers)
        for picker, name in zip(self.pickers, self._names, strict=False):
            picker.select(name)


class ChoicesField(Field):
    def __init__(self, spec: Spec, kind: Choices) -> None:
        super().__init__(spec)
        self.boxes = {name: named(QCheckBox(text), text, spec.help) for name, text in kind.options.items()}
        self._order: list[str] = []
        grid = QGridLayout()
        grid.setSpacing(3)
        for index, box in enumerate(self.boxes.values()):
            box.clicked.connect(self.committed)
            grid.addWidget(box, index // 2, index % 2)
        self.body.addLayout(grid)

    def value(self) -> str:
        return ", ".join(name for name in dict.fromkeys([*self._order, *self.boxes]) if self.boxes[name].isChecked())

    def show_value(self, value: Any) -> None:
        self._order = chosen(value)
        for name, box in self.boxes.items():
            box.setChecked(name in self._order)
