"""Saves a frame in the format that a path's suffix names."""

from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote

from mcgui.base.errors import SettingsError
from mcgui.files.atomic import SaveError, replacing, unused
from mcgui.files.experiment import Saved
from mcgui.files.report.note import markdown
from mcgui.files.report.series import as_csv
from mcgui.settings.tables.files import is_input
from mcgui.study.frame import Frame

FORMATS = {
    ".png": "PNG picture",
    ".svg": "SVG drawing",
    ".pdf": "PDF drawing",
    ".gif": "GIF animation",
    ".mp4": "MP4 video",
    ".html": "HTML player",
    ".md": "Markdown note",
    ".csv": "CSV of the plotted series",
    ".json": "Experiment",
}
MOVING = (".gif", ".mp4", ".html")  # the formats that replay the run

# Draws into a file, in the format of a suffix. Only this needs Qt.
Draw = Callable[[str, BinaryIO], None]


def checked_suffix(path: Path) -> str:
    if (suffix := path.suffix.lower()) not in FORMATS:
        raise SettingsError(f"“{path.name}” does not end in one of: {', '.join(FORMATS)}.", "out")
    if suffix == ".mp4" and not find_spec("av"):
        raise SettingsError(
            'MP4 needs the video extra, which the built apps lack: run pip install ".[video]" in the project. '
            "GIF and HTML need nothing.",
            "out",
        )
    refuse_input(path, "out")
    return suffix


def refuse_lost_folder(path: Path) -> None:
    if not path.parent.is_dir():
        raise SaveError(f"{path.name} cannot be saved: its folder does not exist.")


def refuse_input(path: Path, setting: str) -> None:
    if is_input(path):
        raise SettingsError(
            f"The data were read from {path.name}, and this would replace them. Choose another name.", setting
        )


def save(frame: Frame, path: Path, draw: Draw, title: str = "", note: str = "") -> None:
    suffix = checked_suffix(path)
    with replacing(path) as file:
        if suffix == ".json":
            file.write(Saved.of(frame, title, note).text().encode())
        elif suffix == ".csv":
            file.write(as_csv(frame).encode("utf-8-sig"))  # without the mark, Excel assumes a legacy encoding
        elif suffix == ".md":
            figure = _figure_beside(path)
            file.write(markdown(frame, figure.name, title).encode())
            file.flush()
            save(frame, figure, draw)
        else:
            draw(suffix, file)


def _figure_beside(note: Path) -> Path:
    """Returns the path for a note's picture. A picture is replaced only along with the note that shows it."""
    figure = note.with_suffix(".png")
    with suppress(OSError):
        old = note.read_bytes()
        for candidate in (figure, *sorted(note.parent.glob("*-[0-9]*.png"))):
            if (
                candidate.stem.startswith(note.stem)
                and f"]({quote(candidate.name)})".encode() in old
                and b"from mcgui" in old
            ):
                return candidate
    return unused(figure)
