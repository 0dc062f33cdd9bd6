"""Labelled points as spreadsheets save them."""

import csv
import io
import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np

from mcgui.core.kinds import MAX_TABLE
from mcgui.formula.errors import SettingsError
from mcgui.formula.numerals import spell
from mcgui.formula.tree import Array

MOST_POINTS = 5000
MOST_CLASSES = 8
_NUMBER = re.compile(r"[-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?")
_COMMENT = re.compile(r"#( |$)")  # but #DIV/0! is a damaged value
_LABEL_HEADINGS = ("label", "class", "target", "species", "group", "category", "type")

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Labelled:
    points: Array  # a row for each
    labels: tuple[str, ...]
    headings: tuple[str, str] = ("x₁", "x₂")

    @property
    def classes(self) -> list[str]:
        return sorted(set(self.labels))

    def text(self) -> str:
        out = io.StringIO()
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow([*self.headings, "label"])
        writer.writerows([spell(x), spell(y), label] for (x, y), label in zip(self.points, self.labels, strict=True))
        return out.getvalue().strip()


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).replace("−", "-")


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(_plain(cell)))


def _is_data(cells: list[str]) -> bool:
    return sum(map(bool, cells)) >= 3 and sum(map(_is_number, cells)) >= 2


def _rows(text: str) -> list[Row]:
    """The non-empty rows with their line numbers, split at whichever separator gives the most rows of data."""

    def split(separator: str) -> list[Row]:
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
        rows = [(reader.line_num, [" ".join(cell.split()) for cell in cells]) for cells in reader]
        return [(line, cells) for line, cells in rows if any(cells) and not _COMMENT.match(cells[0])]

    try:
        return max(map(split, "\t;|, "), key=lambda rows: sum(_is_data(cells) for _, cells in rows))
    except csv.Error as error:
        raise SettingsError(f"This is not a CSV table: {error}.") from None


def _numbers(column: list[str], lines: list[int], heading: str) -> list[float]:
    cells = list(map(_plain, column))
    for line, cell in zip(lines, cells, strict=True):
        if not _NUMBER.fullmatch(cell) or not abs(float(cell.replace(",", "."))) < 1e100:
            found = f"“{cell[:30]}” is not a usable number" if cell else "the value is missing"
            raise SettingsError(f"Line {line}, column {heading}: {found}. Correct it, or remove the row.")
    commas = [(line, cell) for line, cell in zip(lines, cells, strict=True) if "," in cell]
    grouped = all(re.fullmatch(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}", cell) for _, cell in commas)
    if commas and (grouped or any("." in cell for cell in cells)):
        line, cell = commas[0]
        raise SettingsError(
            f"Line {line}: “{cell}” is ambiguous. Write {cell.replace(',', '.')} or {cell.replace(',', '')}."
        )
    return [float(cell.replace(",", ".")) for cell in cells]


def read_table(text: str) -> Labelled:
    if len(text) > MAX_TABLE:
        raise SettingsError(f"The table is longer than {MAX_TABLE:,} characters, which is the limit.")
    rows = _rows(text)
    first = next((index for index, (_, cells) in enumerate(rows) if _is_data(cells)), None)
    if first is None:
        raise SettingsError("No row has two numbers and a label. The table needs those three columns.")
    # A row with some number in it is damaged data, not a heading, and must not be dropped silently.
    while (
        first
        and sum(map(bool, rows[first - 1][1])) >= 2
        and any(map(_is_number, rows[first - 1][1]))
        and len(rows[first - 1][1]) == len(rows[first][1])
    ):
        first -= 1
    # A row of units may stand between the headings and the data.
    above = [cells for _, cells in rows[max(0, first - 2) : first] if sum(map(bool, cells)) >= 3]
    header = next((cells for cells in above if len(cells) == len(rows[first][1])), above[-1] if above else [])
    lines, body = [line for line, _ in rows[first:]], [cells for _, cells in rows[first:]]
    if len(body) > MOST_POINTS:
        raise SettingsError(f"The table has {len(body):,} rows, and the limit is {MOST_POINTS:,}.")
    width = max(map(len, body))
    if width > 100:
        raise SettingsError(f"The table has {width:,} columns. Keep two of numbers and one of labels.")
    columns = {index: [cells[index] if index < len(cells) else "" for cells in body] for index in range(width)}
    columns = {index: column for index, column in columns.items() if any(column)}
    leading = next(iter(columns))
    if len(columns) == 4 and columns[leading] in ([str(row + start) for row in range(len(body))] for start in (0, 1)):
        del columns[leading]  # row numbers, as R and pandas write them
    if len(columns) != 3:
        usual = Counter(sum(map(bool, cells)) for cells in body).most_common(1)[0][0]
        odd = [line for line, cells in zip(lines, body, strict=True) if sum(map(bool, cells)) > 3]
        where = (
            f"Line {odd[0]} has more than three values"
            if usual == 3 and odd
            else f"The table has {len(columns)} columns"
        )
        raise SettingsError(f"{where}. Keep two of numbers and one of labels.")
    headings = {index: header[index] if index < len(header) else "" for index in columns}
    label = _label_column(columns, headings)
    x, y = (index for index in columns if index != label)
    names = (headings[x][:40] or "x₁", headings[y][:40] or "x₂")
    points = np.column_stack([_numbers(columns[index], lines, name) for index, name in zip((x, y), names, strict=True)])
    return Labelled(points, _labels(columns[label], lines), names)


def _label_column(columns: dict[int, list[str]], headings: dict[int, str]) -> int:
    def rank(index: int) -> tuple[bool, bool, bool, int]:
        column = columns[index]
        worded = 2 * sum(map(_is_number, column)) < len(column)
        return worded, headings[index].lower() in _LABEL_HEADINGS, len(set(column)) <= MOST_CLASSES, index

    return max(columns, key=rank)


def _labels(column: list[str], lines: list[int]) -> tuple[str, ...]:
    """Labels that differ only in letter case, or as 1 and 1.0 do, are one class."""
    if "" in column:
        raise SettingsError(f"Line {lines[column.index('')]} has no label. Add one, or remove the row.")
    numeric = all(_is_number(cell) and math.isfinite(float(_plain(cell).replace(",", "."))) for cell in set(column))
    spellings: dict[str, str] = {}
    cells = [spell(float(_plain(cell).replace(",", "."))) if numeric else cell for cell in column]
    labels = tuple(spellings.setdefault(_plain(cell).casefold().rstrip("."), cell) for cell in cells)
    if len(spellings) > MOST_CLASSES:
        raise SettingsError(f"The labels name {len(spellings):,} classes, and the limit is {MOST_CLASSES}.")
    return labels


def clean_table(text: str) -> str:
    return read_table(text).text()
