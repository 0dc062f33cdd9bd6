"""The ways out of the window: files and the clipboard."""

import sys
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

from PySide6.QtCore import QByteArray, QMimeData, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from mcgui.base.errors import SettingsError
from mcgui.files.atomic import unused
from mcgui.files.draws.writing import write_draws
from mcgui.files.experiment import REOPENING
from mcgui.files.report.code import omissions
from mcgui.files.saving import FORMATS, MOVING, save
from mcgui.gui.export import draw
from mcgui.gui.export.still import figure_image, png_of
from mcgui.gui.shell.banner import Banner
from mcgui.gui.shell.export_dialog import ExportDialog
from mcgui.gui.shell.preferences import Preferences
from mcgui.gui.tab.tab import Tab
from mcgui.study.frame import Frame, Look
from mcgui.study.model import frame_at

Progress = Callable[[float], None]
# Windows' programs look for a PNG under a name of their own. Without it they paste a bitmap, which holds no experiment.
PNG_TYPES = ("image/png", *['application/x-qt-windows-mime;value="PNG"'] * (sys.platform == "win32"))


def _completed(frame: Frame, to_end: bool, progress: Progress) -> Frame:
    """Returns the same frame with its exact values, or the end of the run. Usually the worker has them already."""
    snapshot, at = frame.snapshot, None if to_end else frame.at
    if not snapshot.reaches(at):
        snapshot = snapshot.study.run_to(at, lambda done, total: progress(done / total))
    return replace(frame, snapshot=snapshot, index=frame_at(snapshot.checkpoints, at))


class Sharing:
    def __init__(self, window: QWidget, tab: Callable[[], Tab], banner: Banner, preferences: Preferences) -> None:
        self._window, self._tab, self._banner, self._preferences = window, tab, banner, preferences

    def window_image(self, scale: float) -> QImage:
        """Returns the window drawn again at `scale`, not enlarged."""
        self._banner.setVisible(self._banner.errand is not None)
        image = QImage(self._window.size() * scale, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(scale)
        self._window.render(image)
        return image

    def _as_last_exported(self, frame: Frame) -> tuple[Frame, Look]:
        """Returns the frame and the last export's look. A figure that has a size of its own keeps it."""
        look, figure = self._preferences.export_look(), frame.framing.figure
        look = replace(look, size=figure.size or look.size)
        return frame.composed(figure.at_size(look.size)), look

    def copy_picture(self, what: str = "figure") -> None:
        """Copies a picture of `what`: the figure, the plot or the window."""
        self._tab().with_frame(partial(self._copy_picture, what))

    def _copy_picture(self, what: str, frame: Frame) -> None:
        if what == "plot":
            frame = replace(frame, framing=replace(frame.framing, plot=self._tab().canvas.current))
        frame, look = self._as_last_exported(frame)
        try:
            image = self.window_image(look.scale) if what == "window" else figure_image(frame, look)
        except SettingsError as error:  # the last export's size may be too small for this figure
            self._banner.tell(str(error))
            return
        content, png = QMimeData(), QByteArray(png_of(image, frame))
        for name in PNG_TYPES:
            content.setData(name, png)
        content.setImageData(image)
        QApplication.clipboard().setMimeData(content)
        self._banner.tell(f"Copied the {what}.", briefly=True)

    def copy_text(self, write: Callable[[Frame], str]) -> None:
        def copy(frame: Frame) -> None:
            QApplication.clipboard().setText(write(frame))
            self._banner.tell("Copied.", briefly=True)

        self._tab().with_frame(copy)

    def copy_code(self, write: Callable[[Frame], str]) -> None:
        def explain(frame: Frame) -> None:
            if omitted := omissions(frame):
                self._banner.tell(" ".join(["Copied.", *omitted]))

        self.copy_text(write)
        self._tab().with_frame(explain)

    def _suggestion(self, suffix: str) -> Path:
        return unused(self._preferences.export_folder() / f"{self._tab().kind.experiment}{suffix}")

    def _ask_path(self, suffix: str, content: str = "") -> Path | None:
        """Asks where to save. The dialog adds the suffix, so it warns of the file that would really be replaced."""
        suggestion = self._suggestion(f"-{content}{suffix}" if content else suffix)
        kind = f"{content.capitalize() or FORMATS[suffix]} (*{suffix})"
        dialog = QFileDialog(self._window, "Save", str(suggestion), kind)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(suffix)
        path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
        dialog.deleteLater()
        return path if path is None or path.suffix.lower() in FORMATS else unused(path.with_name(path.name + suffix))

    def save_experiment(self) -> None:
        def ask_and_save(frame: Frame) -> None:
            if path := self._ask_path(".json"):
                self.save_to(path, frame, self._preferences.export_look())

        self._tab().with_frame(ask_and_save)

    def save_draws(self) -> None:
        def ask_and_save(frame: Frame) -> None:
            if path := self._ask_path(".csv", "draws"):
                self._banner.run(
                    f"Saving the draws to {path.name}…",
                    lambda progress: write_draws(_completed(frame, False, progress), path, progress),
                    lambda _: self._banner.tell(f"Saved the draws{'' if frame.is_end else ' so far'} to {path}"),
                )

        self._tab().with_frame(ask_and_save)

    def quick_save(self) -> None:
        suffix = self._preferences.suffix if self._preferences.suffix in (".png", ".svg", ".pdf") else ".png"
        self._tab().with_frame(lambda frame: self.save_to(self._suggestion(suffix), *self._as_last_exported(frame)))

    def export(self) -> None:
        tab = self._tab()
        if tab.player.playing:
            tab.player.toggle()
            tab.redraw()
        tab.with_frame(self._open_dialog)

    def _open_dialog(self, frame: Frame) -> None:
        preferences, last_look = self._preferences, self._as_last_exported(frame)[1]
        dialog = ExportDialog(self._window, frame, self.window_image(1), last_look, preferences.suffix)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        def accepted() -> None:
            chosen, look, whole_window = dialog.frame, dialog.look, dialog.whole_window
            self._tab().reframe(figure=chosen.framing.figure)
            preferences.look, preferences.suffix = asdict(look), dialog.suffix
            if path := self._ask_path(preferences.suffix):
                self.save_to(path, chosen, look, self.window_image(look.scale) if whole_window else None)

        dialog.accepted.connect(accepted)
        dialog.open()

    def save_to(self, path: Path, frame: Frame, look: Look, picture: QImage | None = None) -> None:
        title, note = self._tab().editor.heading

        def job(progress: Progress) -> None:
            whole = _completed(frame, path.suffix.lower() in MOVING, progress)

            def paint(suffix: str, file: BinaryIO) -> None:
                if picture and suffix == ".png":
                    file.write(png_of(picture, whole))
                else:
                    draw(whole, look, suffix, file, progress, (title, note))

            save(whole, path, paint, title, note)

        def done(_: object) -> None:
            self._preferences.folder = str(path.absolute().parent)
            if path.suffix.lower() in REOPENING:
                self._preferences.remember(path)
            self._banner.tell(f"Saved {path}", briefly=True)

        self._banner.run(f"Saving {path.name}…", job, done)
