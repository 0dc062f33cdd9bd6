"""Choosing what to export and how, with a live preview."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from importlib.util import find_spec
from textwrap import shorten

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QScrollArea,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from mcgui.base.errors import SettingsError
from mcgui.files.saving import FORMATS, MOVING
from mcgui.gui.controls import Picker, button, label, named, row
from mcgui.gui.export.still import figure_image
from mcgui.plots.marks import Plot
from mcgui.study.figure.composition import LONGEST_TITLE, PARTS
from mcgui.study.figure.sizes import SIZES, USUAL_SIZE, read_size
from mcgui.study.frame import MOST_FPS, MOST_SECONDS, Frame, Look

_PREVIEW = (704, 420)
_OVERSAMPLED = 2  # so that the preview is sharp when it has been scaled to fit
_TALLEST_LIST, _LONGEST_NAME = 100, 36  # of the plots: four rows, and the characters that fit in one
_WINDOW = "\0window"
_NOTES = {
    ".png": "Carries its experiment: open it here to get the run back.",
    ".svg": "Vector lines and text. Carries its experiment.",
    ".pdf": "Vector lines and text, for LaTeX.",
    ".gif": "Replays the whole run, with steady axes.",
    ".mp4": "Replays the whole run, with steady axes.",
    ".html": "Plays and steps in a browser, offline. Carries its experiment.",
    ".md": "The figure, as a PNG beside it, with the results and the problem.",
    ".csv": "Every plotted series, as it is at this moment.",
    ".json": "The settings, this moment and its results.",
}
_LEAST_SECONDS = 0.5  # a shorter animation is over before it can be followed


def _check_box(text: str, is_checked: bool, name: str) -> QCheckBox:
    box = named(QCheckBox(text), name)
    box.setChecked(is_checked)
    return box


class ExportDialog(QDialog):
    def __init__(self, parent: QWidget, frame: Frame, window: QImage, look: Look, suffix: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self._frame, self._window = frame, window
        plots = frame.snapshot.view(frame.index, frame.framing.page).plots
        formats = {key: text for key, text in FORMATS.items() if key != ".mp4" or find_spec("av")}
        self.format = Picker("Format", formats, "MP4 appears with the video extra")
        self.what = Picker("Show", {"": "The figure", _WINDOW: "The whole window"})
        figure = frame.framing.figure
        self.title = QLineEdit(figure.title, maxLength=LONGEST_TITLE, placeholderText="None; $…$ is typeset")
        self.title.setAccessibleName("Title")
        self.plots: dict[str, QCheckBox] = {}
        self._plots_row = self._plot_list(plots, {plot.key for plot in frame.figure_view().plots})
        self.bare = _check_box("Plots alone, for a paper", figure.bare, "Bare")
        self.parts = {part: _check_box(part.title(), part in figure.parts, part) for part in PARTS}
        self._parts_row = QWidget(accessibleName="With")
        self._parts_row.setLayout(row(*self.parts.values(), stretch=2))
        sizes = {name: f"{name.title()}, {width} wide" for name, (width, _) in SIZES.items()}
        self.page = Picker("Size", {**sizes, "": "In cm or pixels"})
        self.sides = QLineEdit("12x8cm" if look.size in SIZES else look.size, placeholderText="12x8cm or 1600x900")
        self.sides.setAccessibleName("Width × height")
        self.theme = Picker("Theme", {"light": "Light", "dark": "Dark"})
        self.scale = Picker("Scale", {str(scale): f"{scale}×" for scale in (1, 2, 3, 4)})
        self.seconds = QDoubleSpinBox(
            minimum=_LEAST_SECONDS, maximum=MOST_SECONDS, decimals=1, suffix=" s", value=look.seconds
        )
        self.seconds.setAccessibleName("Length")
        self.fps = QSpinBox(minimum=1, maximum=MOST_FPS, value=look.fps)
        self.fps.setAccessibleName("Frames a second")
        self._form, self._note = QFormLayout(), label(style="caption", wrap=True)
        starts = (suffix, "", look.size if look.size in SIZES else "", look.theme, str(look.scale))
        for picker, start in zip((self.format, self.what, self.page, self.theme, self.scale), starts, strict=True):
            picker.setCurrentIndex(max(0, picker.findData(start)))
            picker.setMinimumWidth(210)
            picker.currentIndexChanged.connect(self._refresh)
        for field in (self.title, self.sides):
            field.textChanged.connect(self._refresh)
        for box in (*self.plots.values(), *self.parts.values()):
            box.toggled.connect(self._refresh)
        self.bare.toggled.connect(self._set_bare)
        self._lay_out()
        self._refresh()

    def _lay_out(self) -> None:
        self._content = (self.title, self._plots_row, self.bare, self._parts_row, self.page)
        for widget in (
            self.format,
            self.what,
            *self._content,
            self.sides,
            self.theme,
            self.scale,
            self.seconds,
            self.fps,
        ):
            self._form.addRow(widget.accessibleName(), widget)
        self.preview = label(style="side")
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.preview.setFixedSize(_PREVIEW[0] + 16, _PREVIEW[1] + 16)
        self.save = button("Save…", self.accept, style="primary")
        self.save.setDefault(True)
        column, whole = QVBoxLayout(), QHBoxLayout(self)
        column.addLayout(self._form)
        column.addWidget(self._note)
        column.addStretch()
        column.addLayout(row(button("Cancel", self.reject), self.save, stretch=1))
        whole.addWidget(self.preview)
        whole.addLayout(column)

    def _plot_list(self, plots: Sequence[Plot], chosen: Collection[str]) -> QScrollArea:
        content = QWidget()
        boxes = QVBoxLayout(content)
        boxes.setContentsMargins(0, 4, 0, 0)
        for plot in plots:
            text = shorten(plot.title or plot.key, _LONGEST_NAME, placeholder="…").replace("&", "&&")
            self.plots[plot.key] = _check_box(text, plot.key in chosen, plot.title)
            boxes.addWidget(self.plots[plot.key])
        area = named(QScrollArea(widgetResizable=True), "Plots")
        area.setFrameShape(QScrollArea.Shape.NoFrame)
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        area.setWidget(content)
        area.setFixedHeight(min(_TALLEST_LIST, content.sizeHint().height()))
        return area

    def _set_bare(self, is_bare: bool) -> None:
        for box in self.parts.values():
            with QSignalBlocker(box):
                box.setChecked(not is_bare)
        self._refresh()

    def _chosen(self) -> list[str]:
        return [key for key, box in self.plots.items() if box.isChecked()]

    @property
    def suffix(self) -> str:
        return ".png" if self.whole_window else str(self.format.currentData())

    @property
    def whole_window(self) -> bool:
        return bool(self.what.currentData() == _WINDOW)

    @property
    def look(self) -> Look:
        return Look(
            self.page.currentData() or (USUAL_SIZE if self.whole_window else self.sides.text()),
            self.theme.currentData(),
            int(self.scale.currentData()),
            self.seconds.value(),
            self.fps.value(),
        )

    @property
    def frame(self) -> Frame:
        if self.whole_window:
            return self._frame
        chosen, parts = self._chosen(), [part for part, box in self.parts.items() if box.isChecked()]
        framing = self._frame.framing.choosing(chosen if len(chosen) < len(self.plots) else [])
        figure = framing.figure.changed(self.title.text(), self.bare.isChecked(), parts).at_size(self.look.size)
        return replace(self._frame, framing=replace(framing, figure=figure))

    def _refresh(self) -> None:
        suffix, drawn = self.suffix, self.suffix not in (".csv", ".json") and not self.whole_window
        if self.whole_window:
            self.format.select(".png")
        self.format.setEnabled(not self.whole_window)
        moving = suffix in MOVING
        rows: dict[QWidget, bool] = {
            **dict.fromkeys(self._content, not self.whole_window),
            self.page: drawn,
            self.sides: drawn and not self.page.currentData(),
            self.theme: drawn,
            self.scale: suffix in (".png", ".md", ".html"),
            self.seconds: moving,
            self.fps: moving,
        }
        for widget, shown in rows.items():
            self._form.setRowVisible(widget, shown)
        self._note.setText(_NOTES[suffix])
        self._draw_preview()

    def _draw_preview(self) -> None:
        ratio = self.devicePixelRatioF()
        try:
            image = self._window if self.whole_window else self._figure_image(ratio)
        except SettingsError as error:
            self._note.setText(str(error))
            self.save.setEnabled(False)
            return
        self.save.setEnabled(True)
        fitted = image.scaled(
            *(round(side * ratio) for side in _PREVIEW),
            Qt.AspectRatioMode.KeepAspectRatio,
            Qt.TransformationMode.SmoothTransformation,
        )  # type: ignore[call-overload]
        fitted.setDevicePixelRatio(ratio)
        self.preview.setPixmap(QPixmap.fromImage(fitted))

    def _figure_image(self, ratio: float) -> QImage:
        if not self._chosen():
            raise SettingsError("Choose at least one plot.")
        size = read_size(self.look.size)
        if self.suffix in MOVING:
            size.film_scale(self.look.scale)  # refuses a size that is too large, before a name is asked for
        return figure_image(self.frame, self.look, ratio * _OVERSAMPLED * _PREVIEW[0] / max(size.width, size.height))
