"""Where a table's heading is. A row of data is never taken for one, however damaged it is."""

from collections.abc import Sequence
from dataclasses import dataclass

from mcgui.base.errors import SettingsError
from mcgui.settings.tables.cells import is_name, is_number, readings

LABEL_HEADINGS = ("label", "class", "target", "species", "group", "category", "type")
_JUDGED_ROWS = 200
_SEARCHED_ROWS = 25 * _JUDGED_ROWS  # in a sorted table, a label may recur only far down
_MOST_ABOVE = 50  # lines of title and remarks
_LEAST_REPEATS = 3  # of each value, on average, in a column of categories


@dataclass(frozen=True)
class Row:
    line: int
    cells: tuple[str, ...]
    is_quoted: bool  # in every cell

    def cell(self, index: int) -> str:
        return self.cells[index] if 0 <= index < len(self.cells) else ""


def _column(rows: Sequence[Row], index: int) -> list[str]:
    return [cell for row in rows if (cell := row.cell(index))]


def _recurs(row: Row, below: Sequence[Row]) -> bool:
    """Returns whether one of its words is a value further down, as a class label is."""
    return any(is_name(cell) and cell in _column(below, index) for index, cell in enumerate(row.cells))


def _is_words(row: Row, numeric: Sequence[int]) -> bool:
    """Returns whether it has only names over the columns of numbers."""
    cells = [cell for index, cell in enumerate(row.cells) if cell and (index in numeric or is_number(cell))]
    return all(map(is_name, cells)) and any(map(is_name, row.cells))


def _is_far_outside(cell: str, column: Sequence[str]) -> bool:
    """Returns whether this is a whole number, such as a year, that is unlike the column's values."""
    values = [min(readings(each).values()) for each in column if is_number(each)]
    if not cell.isdecimal() or len(values) < _LEAST_REPEATS:
        return False
    reach = _LEAST_REPEATS * (max(values) - min(values))
    return not min(values) - reach <= float(cell) <= max(values) + reach


def _is_heading_with_numbers(row: Row, below: Sequence[Row], numeric: Sequence[int]) -> bool:
    """Returns whether a first row such as `2019,2020,group` is a heading, and refuses one that may be either."""
    if not below or _recurs(row, below):
        return False
    columns = [_column(below, index) for index in range(len(row.cells))]
    filled = [cell for cell in row.cells if cell]
    if (row.is_quoted and not below[0].is_quoted) or any(cell.casefold() in LABEL_HEADINGS for cell in filled):
        return True
    if filled == list(map(str, range(len(filled)))) and len(row.cells) > 1:  # the headings that pandas makes up
        unlike = any(not all(map(str.isdecimal, column)) for column in columns)
        if unlike or not row.cells[0]:
            return True
    outside = [_is_far_outside(row.cell(index), columns[index]) for index in numeric if row.cell(index)]
    named = any(is_name(row.cell(index)) for index in numeric)
    odd_label = any(
        is_name(cell) and index not in numeric and len(columns[index]) >= _LEAST_REPEATS * len(set(columns[index])) > 0
        for index, cell in enumerate(row.cells)
    )
    if (odd_label and (named or all(outside))) or (named and any(outside)):
        return True
    if odd_label or (len(outside) > 1 and all(outside)):
        raise SettingsError(
            f"Line {row.line} is ambiguous: it may be the heading, or a row of data. Give the table a heading of words."
        )
    return False


def split_heading(rows: list[Row], width: int) -> tuple[tuple[str, ...], list[Row]]:
    """Returns the heading, which may be empty, and the rows of data."""
    bulk = rows[len(rows) // 2 :][:_JUDGED_ROWS]
    numeric = [i for i in range(width) if 2 * sum(map(is_number, _column(bulk, i))) >= len(_column(bulk, i)) > 0]
    if not numeric:
        return rows[0].cells, rows[1:]
    filled_width = sum(bool(_column(bulk, index)) for index in range(width))
    words: list[Row] = []
    for start, row in enumerate(rows[:_MOST_ABOVE]):
        below = rows[start + 1 :][:_SEARCHED_ROWS]
        filled = sum(map(bool, row.cells))
        if _is_words(row, numeric) and not (len(row.cells) == width > 1 and _recurs(row, below)):
            # A title may have commas too. Of the rows that touch the data, the fullest is the heading.
            words = [*words, row] if words and row.line == words[-1].line + 1 else [row]
            continue
        heading = max(words, key=lambda each: min(sum(map(bool, each.cells)), filled_width), default=None)
        if heading and sum(map(bool, heading.cells)) >= max(filled_width - 1, min(filled_width, 2)):
            return heading.cells, rows[start:]
        if len(row.cells) != width and below and _is_words(below[0], numeric) and not _recurs(below[0], below[1:]):
            continue  # a title with a number in it
        if filled < filled_width > 2 and filled == 1:
            continue
        if _is_heading_with_numbers(row, below, numeric):
            return row.cells, rows[start + 1 :]
        return (heading.cells if heading and len(heading.cells) >= width - 1 else ()), rows[start:]
    return (words[0].cells, []) if words else ((), rows)
