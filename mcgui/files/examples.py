"""The examples, which are ordinary experiment files, in the order of the course in chapters.toml."""

import difflib
import tomllib
from functools import cache

from mcgui.base.assets import RESOURCES
from mcgui.base.errors import SettingsError
from mcgui.files.experiment import Saved, from_text

_MOST_QUOTED = 60  # characters of an unknown name that are matched, and repeated in the message


@cache
def _by_number() -> dict[str, Saved]:
    found = sorted((RESOURCES / "examples").glob("*.json"))
    return {file.stem.partition("-")[2]: from_text(file.read_bytes()) for file in found}


@cache
def chapters() -> dict[str, list[str]]:
    """Returns the names of the examples in each chapter of a course."""
    listed = tomllib.loads((RESOURCES / "examples" / "chapters.toml").read_text(encoding="utf-8"))
    others = [name for name in _by_number() if not any(name in names for names in listed.values())]
    return listed | ({"More examples": others} if others else {})


@cache
def examples() -> dict[str, Saved]:
    return {name: _by_number()[name] for names in chapters().values() for name in names}


def first_example(experiment: str) -> Saved | None:
    """Returns the example that a tab opens on, which is the one whose file has the lowest number."""
    return next((saved for saved in _by_number().values() if saved.settings.experiment == experiment), None)


def examples_of(experiment: str) -> dict[str, Saved]:
    return {name: saved for name, saved in examples().items() if saved.settings.experiment == experiment}


def example(name: str) -> Saved:
    if (saved := examples().get(name.lower())) is None:
        close = difflib.get_close_matches(name[:_MOST_QUOTED], examples(), 1)
        hint = f"Did you mean {close[0]}?" if close else "“mcgui examples” lists them."
        raise SettingsError(f"There is no example “{name[:_MOST_QUOTED]}”. {hint}", "example")
    return saved
