"""A table as a model sees it: named columns of numbers, and the clean text in which they are stored."""

import csv
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.errors import SettingsError
from mcgui.settings.tables.cells import is_missing, is_number, numbers, plain_numbers
from mcgui.settings.tables.table import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, MAX_TABLE, check_rows, read_table

_LONGEST_NAME = 30  # characters; the parser takes no longer name, once a repeated one has its number
_LISTED_NAMES = 6  # keeps a summary to one line
_TRUTH = {"true": 1.0, "false": 0.0}
_MISSING = "NA"
_QUOTED = r'"(?:[^"\n\r]|"")++"'
_CLEAN_CELL = rf"(?:-?[0-9]++(?:\.[0-9]++)?(?:e[-+][0-9]++)?|{_MISSING}|TRUE|FALSE|{_QUOTED})"


@dataclass(frozen=True, eq=False)
class Column:
    """A missing cell is NaN. A column of text is a factor: each value is a place in `levels`, counted from 1."""

    name: str
    values: Array
    levels: tuple[str, ...] = ()
    is_logical: bool = False  # it was written as TRUE and FALSE

    def __post_init__(self) -> None:
        self.values.setflags(write=False)  # the cache gives every run the same array


def usable_names(headings: Iterable[str]) -> list[str]:
    """Returns a different name for each heading, of letters, digits and _, that starts with a letter."""
    names: dict[str, None] = {}
    for place, heading in enumerate(headings, 1):
        letters = unicodedata.normalize("NFKC", heading[: 4 * _LONGEST_NAME])
        stem = "_".join("".join(each if f"a{each}".isidentifier() else " " for each in letters).split()).lstrip("_")
        stem = (stem if stem[:1].isalpha() else f"x{stem or place}")[:_LONGEST_NAME]
        name, copy = stem, 1
        while name in names:
            copy += 1
            name = f"{stem[: _LONGEST_NAME - len(str(copy)) - 1]}_{copy}"
        names[name] = None
    return list(names)


def _is_absent(cell: str) -> bool:
    return cell in ("", ".") or is_missing(cell)


def text_column(name: str, cells: Sequence[str]) -> Column:
    """Returns a column of words as truth values, or else as a factor."""
    words = sorted(cell for cell in set(cells) if not _is_absent(cell))
    is_logical = bool(words) and all(word.lower() in _TRUTH for word in words)
    codes = {word: _TRUTH[word.lower()] if is_logical else float(code) for code, word in enumerate(words, 1)}
    values = np.array([codes.get(cell, math.nan) for cell in cells])
    return Column(name, values, () if is_logical else tuple(words), is_logical)


def _read_as_typed(text: str) -> tuple[Column, ...]:
    table, columns = read_table(text), []
    for name, column in zip(usable_names(each.name for each in table.columns), table.columns, strict=True):
        absent = {cell for cell in set(column.cells) if _is_absent(cell)}
        rows = [row for row, cell in enumerate(column.cells) if cell not in absent]
        cells = [column.cells[row] for row in rows]
        found = plain_numbers(cells)
        if not found and 2 * sum(map(is_number, cells)) <= len(cells):
            columns.append(text_column(name, column.cells))
            continue
        values = np.full(len(column.cells), math.nan)
        lines = [table.lines[row] for row in rows]
        values[rows] = found or numbers(cells, lines, f", column {column.name}", table.decimal_marks)
        columns.append(Column(name, values))
    return tuple(columns)


def _read_as_stored(text: str) -> tuple[Column, ...] | None:
    """Reads what `clean_text` writes, or returns None. Nothing is guessed, so a last row named “Total” stays a row."""
    if len(text) > MAX_TABLE or text.count("\n") > MAX_ROWS or text.count(",") > MAX_CELLS:
        return None
    heading, *rows = text.split("\n")
    width = heading.count(",") + 1
    if not rows or width > MAX_COLUMNS or not re.fullmatch(rf"{_QUOTED}(?:,{_QUOTED})*+", heading):
        return None
    names = [name.strip('"') for name in heading.split(",")]
    row_pattern = re.compile(rf"{_CLEAN_CELL}(?:,{_CLEAN_CELL}){{{width - 1}}}")
    if names != usable_names(names) or not all(map(row_pattern.fullmatch, rows)):
        return None
    try:
        columns = list(zip(*csv.reader(rows), strict=True))
    except csv.Error:
        return None
    # The reader drops the quotes, which alone tell the level "1" from the number 1.
    quoted = {place for row in rows if '"' in row for place in _quoted_places(row)}
    read = [
        _stored_column(name, cells, place in quoted)
        for place, (name, cells) in enumerate(zip(names, columns, strict=True))
    ]
    return None if None in read else tuple(filter(None, read))


def _quoted_places(row: str) -> list[int]:
    return [place for place, cell in enumerate(re.findall(_CLEAN_CELL, row)) if cell[0] == '"']


def _stored_column(name: str, cells: Sequence[str], is_quoted: bool) -> Column | None:
    if is_quoted or set(cells) <= {"TRUE", "FALSE", _MISSING}:
        column = text_column(name, cells)
        # Numbers in quotes, as some programs write every cell, are left to the table reader.
        return None if column.levels and all(map(is_number, column.levels)) else column
    try:
        values = np.array([math.nan if cell == _MISSING else float(cell) for cell in cells])
    except ValueError:
        return None
    return None if np.isinf(values).any() else Column(name, values)


@lru_cache(maxsize=4)
def read_columns(text: str) -> tuple[Column, ...]:
    """Returns the columns of a table, pasted or stored. Blank text has none."""
    if not text.strip():
        return ()
    columns = _read_as_stored(text) or _read_as_typed(text)
    check_rows(len(columns[0].values))
    return columns


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _cells(column: Column) -> list[str]:
    values = column.values.tolist()
    if column.levels or column.is_logical:
        words = dict(enumerate(map(_quoted, column.levels), 1)) or {0: "FALSE", 1: "TRUE"}
        return [words.get(value, _MISSING) for value in values]
    return [_MISSING if math.isnan(value) else repr(value).removesuffix(".0") for value in values]


def clean_text(columns: Sequence[Column]) -> str:
    """Returns CSV that reads back as exactly these columns."""
    heading = ",".join(_quoted(column.name) for column in columns)
    text = "\n".join([heading, *map(",".join, zip(*map(_cells, columns), strict=True))])
    if len(text) > MAX_TABLE:
        raise SettingsError(f"The table is longer than {MAX_TABLE:,} characters, which is the limit.")
    return text


@lru_cache(maxsize=4)
def cleaned(text: str) -> str:
    """Returns a table as it is stored. Each change of any setting asks again, hence the cache."""
    return clean_text(read_columns(text))


def stored_names(stored: str) -> list[str]:
    return stored[: stored.index("\n")].replace('"', "").split(",") if "\n" in stored else []


def summary(stored: str) -> str:
    """Returns a stored table in a few words, such as “y, g: 10 rows”."""
    names, rows = stored_names(stored), stored.count("\n")
    listed = names if len(names) <= _LISTED_NAMES else [*names[: _LISTED_NAMES - 1], f"… ({len(names)} columns)"]
    return f"{', '.join(listed)}: {rows:,} row{'s' * (rows != 1)}" if rows else ""
