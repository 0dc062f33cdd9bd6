"""The field of a table: a summary, and a button that opens the dialog."""

from pathlib import Path

from mcgui.gui.controls import ElidedLabel, button, row
from mcgui.gui.tab.form.data.dialog import DataDialog
from mcgui.gui.tab.form.fields import Field
from mcgui.settings.fields import Spec
from mcgui.settings.tables.columns import stored_names, summary


class DataField(Field):
    """Its value is a stored table or, until the run has read it, the path of a dropped file."""

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec)
        self._value = ""
        self.summary = ElidedLabel(spec.label, "summary")
        self.body.addLayout(row(self.summary, button("Edit…", self.edit, spec.help)))
        self.show_value(None)

    @property
    def _is_path(self) -> bool:
        return bool(self._value) and "\n" not in self._value

    def edit(self) -> DataDialog:
        dialog = DataDialog(self, self.spec.label, "" if self._is_path else self._value)
        if self._is_path:
            dialog.load(Path(self._value))  # it was refused, and can be corrected here
        dialog.chosen.connect(self._chosen)
        dialog.open()
        return dialog

    def _chosen(self, stored: str) -> None:
        self.show_value(stored)
        self.committed.emit()

    def value(self) -> str:
        return self._value

    def show_value(self, value: str | None) -> None:
        if value != self._value:
            self._value = value or ""
            self.summary.show_text(Path(self._value).name if self._is_path else summary(self._value) or "No data")

    def names(self) -> frozenset[str]:
        return frozenset(stored_names(self._value))
