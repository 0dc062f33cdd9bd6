"""Asks for a plot's axis limits and its number of bins."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from mcgui.base.arrays import Range
from mcgui.base.errors import SettingsError, naming
from mcgui.base.numbers import spell, told_apart
from mcgui.files.fields import is_range
from mcgui.gui.controls import button, label, row
from mcgui.language.reading.formula import read_number
from mcgui.plots.marks import Axis, Plot
from mcgui.settings.kinds import Count
from mcgui.study.annotations import MOST_BINS, Annotations, has_bins


class AxesDialog(QDialog):
    chosen = Signal(object)  # the plot's new annotations

    def __init__(self, parent: QWidget, plot: Plot, own: Annotations) -> None:
        super().__init__(parent)
        self._plot, self._own = plot, own
        self.setWindowTitle("Axis limits and bins")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        form = QFormLayout(self)
        self.boxes: dict[str, QLineEdit] = {}
        for name, axis, limits in (("x", plot.x, own.x), ("y", plot.y, own.y)):
            typed = map(spell, limits) if limits else ("", "")
            ends = zip((f"{name} from", f"{name} to"), typed, told_apart(*axis.range), strict=True)
            low, high = (self._box(*end) for end in ends)
            form.addRow(f"{name} from", row(low, label("to"), high, stretch=-1))
        if has_bins(plot):
            form.addRow("Bins", self._box("Bins", str(own.bins or ""), "automatic"))
        self.message = label("Leave an axis empty, and it follows the run.", "caption", wrap=True)
        form.addRow(self.message)
        apply = button("Apply", self.accept, style="primary")
        form.addRow(row(QWidget(), button("Cancel", self.reject), apply))
        apply.setDefault(True)

    def _box(self, name: str, text: str, placeholder: str) -> QLineEdit:
        box = self.boxes[name] = QLineEdit(text, placeholderText=placeholder)
        box.setAccessibleName(name)
        return box

    def _limits(self, name: str, axis: Axis) -> Range | None:
        """Returns the typed limits. An end that is left empty stays where it is."""
        texts = [self.boxes[f"{name} {end}"].text().strip() for end in ("from", "to")]
        if not any(texts):
            return None
        with naming(name):
            low, high = (read_number(text) if text else end for text, end in zip(texts, axis.range, strict=True))
            if not is_range(low, high):
                raise SettingsError("The first limit must be below the second, by less than 1e308.")
            if axis.log and low <= 0:
                raise SettingsError("This axis is logarithmic, so its limits must be above 0.")
        return low, high

    def _bins(self) -> int | None:
        if "Bins" not in self.boxes:
            return self._own.bins
        with naming("Bins"):
            return Count(most=MOST_BINS).read(text) if (text := self.boxes["Bins"].text().strip()) else None

    def accept(self) -> None:
        try:
            x, y, bins = self._limits("x", self._plot.x), self._limits("y", self._plot.y), self._bins()
        except SettingsError as error:
            self.message.setText(str(error))
            self.adjustSize()
            return
        self.chosen.emit(replace(self._own, x=x, y=y, bins=bins))
        super().accept()
