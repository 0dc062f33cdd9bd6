"""What every field of the form does, and the editors of settings that are chosen."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFileDialog, QGridLayout, QVBoxLayout, QWidget

from mcgui.base.errors import OtherExperimentError, SettingsError
from mcgui.experiments import EXPERIMENTS
from mcgui.gui.controls import Picker, button, label, named, row
from mcgui.gui.drawing.theme import Theme
from mcgui.gui.tab.form.sliders import ValueSlider
from mcgui.settings.fields import Spec
from mcgui.settings.kinds import Choice, Choices, ColumnNames, Data, chosen, column_names, joined_names

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".dat")
TABLE_FILES = f"Tables (*{' *'.join(TABLE_SUFFIXES)});;All files (*)"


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

    def sliders(self) -> list[ValueSlider]:
        """Returns its sliders, for showing while the form is hidden."""
        return []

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
        for index, (name, box) in enumerate(self.boxes.items()):
            box.clicked.connect(lambda _, name=name: self._clicked(name, kind.alone))
            grid.addWidget(box, index // 2, index % 2)
        self.body.addLayout(grid)

    def _clicked(self, name: str, alone: str) -> None:
        for other, box in self.boxes.items():
            if other != name and alone in (name, other) and self.boxes[name].isChecked():
                box.setChecked(False)
        self.committed.emit()

    def value(self) -> str:
        ticked = [name for name, box in self.boxes.items() if box.isChecked()]
        return ", ".join(name for name in dict.fromkeys([*self._order, *ticked]) if name in ticked)

    def show_value(self, value: Any) -> None:
        self._order = chosen(value)
        for name, box in self.boxes.items():
            box.setChecked(name in self._order)
