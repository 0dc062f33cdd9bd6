"""What PgDown and PgUp page through: the examples, or the saved experiments of one folder."""

import re
from contextlib import suppress
from pathlib import Path

from mcgui.base.errors import SettingsError
from mcgui.files.examples import examples, first_example
from mcgui.files.experiment import REOPENING, Saved, load

_MOST_TRIED = 200  # a folder of photographs should not stall the window


def _order(path: Path) -> tuple[str, str]:
    """Returns a key that sorts by name, with 2 before 10, and walk before walk-2."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), path.stem.casefold()), path.name


def _in_folder(origin: Path, step: int) -> Saved | None:
    with suppress(OSError):
        paths = {path for path in origin.parent.iterdir() if path.suffix.lower() in REOPENING}
        ordered = sorted(paths | {origin}, key=_order)[::step]
        for path in ordered[ordered.index(origin) + 1 :][:_MOST_TRIED]:
            with suppress(SettingsError):
                return load(path)
    return None


def neighbour(shown: Saved, step: int) -> Saved | None:
    """Returns the next experiment (+1) or the previous (−1). A folder has ends; the examples go round."""
    if shown.origin:
        return _in_folder(shown.origin, step)
    course = list(examples().values())
    for index, each in enumerate(course):
        if each.title == shown.title:
            return course[(index + step) % len(course)]
    return first_example(shown.settings.experiment)
