"""Tables on disk."""

from contextlib import suppress
from pathlib import Path

from mcgui.base.errors import SettingsError
from mcgui.settings.tables.table import MAX_TABLE

_ENCODINGS = ["utf_8", "utf_16", "cp932", "cp1252"]  # what Excel saves in; among all encodings, guesses go wrong
_ANY_TEXT = 10.0  # a table of numbers and symbols is too messy for the library's usual limit
_BYTES_PER_CHARACTER = 4
_QUOTED_PATH = 200  # characters; what was taken for a path may be any text
_read: set[Path] = set()


def table_text(path: Path) -> str:
    from charset_normalizer import from_bytes

    try:
        with (path := path.expanduser()).open("rb") as file:
            content = file.read(_BYTES_PER_CHARACTER * MAX_TABLE)
    except (OSError, RuntimeError, ValueError) as error:
        raise SettingsError(
            f"{str(path)[:_QUOTED_PATH]} cannot be read: {getattr(error, 'strerror', error)}."
        ) from None
    # The likeliest comes first, but bytes are never valid UTF-8 by chance.
    candidates = from_bytes(content, cp_isolation=_ENCODINGS, threshold=_ANY_TEXT)
    decoded = min(candidates, key=lambda each: "utf_8" not in each.could_be_from_charset, default=None)
    if decoded is None or "\0" in str(decoded):
        raise SettingsError(f"{path.name} is not a text file. Save it as CSV.")
    _read.add(path.resolve())
    return str(decoded)


def is_input(path: Path) -> bool:
    """Returns whether this process has read its data from that file, which no export may then replace."""
    for each in tuple(_read):
        with suppress(OSError):
            if path.samefile(each):
                return True
    return False
