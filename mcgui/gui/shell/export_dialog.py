"""Choosing what to export and how, with a live preview."""

from dataclasses import replace
from importlib.util import find_spec

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QDialog, QDoubleSpinBox, QFormLayout, QHBoxLayout, QSpinBox, QVBoxLayout, QWidget

from mcgui.files.saving import FORMATS, MOVING
from mcgui.gui.controls import Picker, button, label, row
from mcgui.gui.export.still import figure_image
from mcgui.study.frame import MOST_FPS, MOST_SECONDS, SIZES, Frame, Look

_PREVIEW = (704, 420)
_WINDOW = "\0window"
_NOTES = {
    ".png": "Carries its experiment: open it here to get the run back.",
    ".svg": "Vector lines and text. Carries its experiment.",
    ".pdf": "Vector lines and text, for LaTeX.",
    ".gif": "Replays the whole run, with steady axes.",
    ".mp4": "Replays the whole run, with steady axes.",
    ".html": "Plays and steps in a browser, offline. Carries its experiment.",
    ".md": "The problem in LaTeX and a table of results, with a PNG beside it.",
    ".csv": "Every plotted series, as it is at this moment.",
    ".json": "The settings, this moment and its results.",
}
_LEAST_SECONDS = 0.5  # a shorter animation is over before it can be followed


class ExportDialog(QDialog):
    def __init__(self, parent: QWidget, frame: Frame, window: QImage, look: Look, suffix: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self._frame, self._window = frame, window
        plots = frame.snapshot.view(frame.index, frame.framing.page).plots
        formats = {key: text for key, text in FORMATS.items() if key != ".mp4" or find_spec("av")}
        self.format = Picker("Format", formats, "MP4 appears with the video extra")
        self.what = Picker(
            "Show", {"": "The whole figure", **{plot.key: plot.title for plot in plots}, _WINDOW: "The whole window"}
        )
        self.page = Picker("Size", {name: f"{name.title()}, {width} wide" for name, (width, _) in SIZES.items()})
        self.theme = Picker("Theme", {"light": "Light", "dark": "Dark"})
        self.scale = Picker("Scale", {str(scale): f"{scale}×" for scale in (1, 2, 3, 4)})
        self.seconds = QDoubleSpinBox(
            minimum=_LEAST_SECONDS, maximum=MOST_SECONDS, decimals=1, suffix=" s", value=look.seconds
        )
        self.seconds.setAccessibleName("Length")
        self.fps = QSpinBox(minimum=1, maximum=MOST_FPS, value=look.fps)
        self.fps.setAccessibleName("Frames a second")
        self._form, self._note = QFormLayout(), label(style="caption", wrap=True)
        starts = (suffix, frame.framing.plot, look.size, look.theme, str(look.scale))
        for picker, start in zip((self.format, self.what, self.page, self.theme, self.scale), starts, strict=True):
            picker.setCurrentIndex(max(0, picker.findData(start)))
            picker.setMinimumWidth(210)
            picker.currentIndexChanged.connect(self._refresh)
        for widget in (self.format, self.what, self.page, self.theme, self.scale, self.seconds, self.fps):
            self._form.addRow(widget.accessibleName(), widget)
        self.preview = label(style="side")
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.preview.setFixedSize(_PREVIEW[0] + 16, _PREVIEW[1] + 16)
        save = button("Save…", self.accept, style="primary")
        save.setDefault(True)
        column, whole = QVBoxLayout(), QHBoxLayout(self)
        column.addLayout(self._form)
        column.addWidget(self._note)
        column.addStretch()
        column.addLayout(row(button("Cancel", self.reject), save, stretch=1))
        whole.addWidget(self.preview)
        whole.addLayout(column)
        self._refresh()

    @property
    def suffix(self) -> str:
        return ".png" if self.whole_window else str(self.format.currentData())

    @property
    def whole_window(self) -> bool:
        return bool(self.what.currentData() == _WINDOW)

    @property
    def look(self) -> Look:
        return Look(
            self.page.currentData(),
            self.theme.currentData(),
            int(self.scale.currentData()),
            self.seconds.value(),
            self.fps.value(),
        )

    @property
    def frame(self) -> Frame:
        plot = self._frame.framing.plot if self.whole_window else self.what.currentData()
        return replace(self._frame, framing=replace(self._frame.framing, plot=plot))

    def _refresh(self) -> None:
        suffix, drawn = self.suffix, self.suffix not in (".csv", ".json") and not self.whole_window
        if self.whole_window:
            self.format.select(".png")
        self.format.setEnabled(not self.whole_window)
        moving = suffix in MOVING
        rows = {
            self.page: drawn,
            self.theme: drawn,
            self.scale: suffix in (".png", ".md"),
            self.seconds: moving,
            self.fps: moving,
        }
        for widget, shown in rows.items():
            self._form.setRowVisible(widget, shown)
        self._note.setText(_NOTES[suffix])
        ratio = self.devicePixelRatioF()
        image = self._window if self.whole_window else figure_image(self.frame, self.look, ratio)
        fitted = image.scaled(
            *(round(side * ratio) for side in _PREVIEW),
            Qt.AspectRatioMode.KeepAspectRatio,
            Qt.TransformationMode.SmoothTransformation,
        )  # type: ignore[call-overload]
        fitted.setDevicePixelRatio(ratio)
        self.preview.setPixmap(QPixmap.fromImage(fitted))
