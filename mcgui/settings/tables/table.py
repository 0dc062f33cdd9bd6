"""The one reader of tables, as spreadsheets, R and pandas save or print them."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import zip_longest

from mcgui.base.caching import cached_property
from mcgui.base.errors import QUOTED_NAME, SettingsError
from mcgui.settings.tables.cells import decimal_marks, is_name, is_number, numbers, plain
from mcgui.settings.tables.headings import Row, split_heading

MAX_ROWS, MAX_COLUMNS = 100_000, 1000
MAX_TABLE = 16_000_000  # characters: the most rows, in eight columns at full precision
MAX_CELLS = 2_000_000  # each is an object while it is read, so this bounds the memory
_MOST_LINES = 3 * MAX_ROWS  # some programs leave a blank line after each row
_LONGEST_LINE = 100_000  # characters; a line is split whole, before its cells can be counted
_SEPARATORS = "\t;|, "  # in order of preference
_JUDGED_LINES = 200  # are enough to tell the separator
_LEAST_COUNTED = 3  # rows, before 1, 2, 3 looks like their numbers
_LONGEST_NAME = 60  # characters; a column's name goes into labels and messages
_LISTED_COLUMNS = 12  # keeps the message about a missing column short
_FOOTER_LINES = 3  # pandas ends a Series with its dtype, but a paste may have blank lines after it
_NO_ROW = re.compile(
    r"""\s*(?: "?\#(?:\ .*|[,;\t]*)  # a comment; #DIV/0! is a damaged value instead
             | sep=.  # Excel's hint
             | ```\w* | [-|:=\ ]{3,}  # Markdown's fence and rule
             | \[\d+\ rows\ x\ \d+\ columns\]  # pandas's footer
             | (?:<\w+>\s+)+<\w+>  # the types of a tibble
             | >\ [A-Za-z].*  # R's prompt
        )?\s*""",
    re.VERBOSE,
)
_SERIES_FOOTER = re.compile(r"(?:(?:Name|Freq|Length): .*)?dtype: \w+\s*")
_FOOTERS = ("total", "totals", "sum", "mean", "average", "合計", "総計", "平均")
_INDEX_NAME = re.compile(r"x1|id|no\.?|row|obs\w*|[i#]|番号", re.IGNORECASE)
_INDEX_HEADINGS = ("", "unnamed: 0", "index")


@dataclass(frozen=True)
class Column:
    name: str
    cells: tuple[str, ...]

    @cached_property
    def is_numeric(self) -> bool:
        filled = [cell for cell in self.cells if cell]
        return 2 * sum(map(is_number, filled)) > len(filled)

    @property
    def counts_rows(self) -> bool:
        counts = [tuple(str(row + start) for row in range(len(self.cells))) for start in (0, 1)]
        return len(self.cells) >= _LEAST_COUNTED and self.cells in counts

    @property
    def has_index_name(self) -> bool:
        """Returns whether it is unnamed and first, or named as row numbers are. A frequency table's values are not."""
        return bool(_INDEX_NAME.fullmatch(self.name))

    @property
    def identifies_rows(self) -> bool:
        return self.has_index_name and all(map(str.isdecimal, self.cells)) and _is_index(self.cells)


@dataclass(frozen=True)
class Table:
    columns: tuple[Column, ...]
    lines: tuple[int, ...]  # where each row was in the text, for messages

    @cached_property
    def decimal_marks(self) -> set[str]:
        return decimal_marks(cell for column in self.columns if column.is_numeric for cell in column.cells)

    def numbers(self, column: Column) -> list[float]:
        where = f", column {column.name}" if len(self.columns) > 1 else ""
        return numbers(column.cells, self.lines, where, self.decimal_marks)

    def column(self, name: str) -> Column:
        for key in (str, lambda text: plain(text).casefold()):
            if len(found := [column for column in self.columns if key(column.name) == key(name)]) == 1:
                return found[0]
        names = ", ".join(column.name for column in self.columns[:_LISTED_COLUMNS])
        raise SettingsError(f"The table has no column “{name[:QUOTED_NAME]}”. It has: {names}.")

    def without_row(self, row: int) -> Table:
        columns = tuple(replace(each, cells=each.cells[:row] + each.cells[row + 1 :]) for each in self.columns)
        return Table(columns, self.lines[:-1])

    def with_row(self, cells: dict[str, str]) -> Table:
        columns = tuple(replace(each, cells=(*each.cells, cells.get(each.name, ""))) for each in self.columns)
        return Table(columns, (*self.lines, self.lines[-1] + 1))

    def text(self) -> str:
        """Returns CSV that reads back as this table. Quotes mark a heading that could pass for data."""
        names, out = [column.name for column in self.columns], io.StringIO()
        is_plain = all(map(is_name, names))
        csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_MINIMAL if is_plain else csv.QUOTE_ALL).writerow(names)
        csv.writer(out, lineterminator="\n").writerows(zip(*(column.cells for column in self.columns), strict=True))
        return out.getvalue().strip()


def _without_matrix_brackets(text: str) -> str:
    """Returns a matrix as NumPy or R prints it, as plain rows."""
    if re.match(r"\s*(?:(?:np\.)?array\()?\[\s*\[", text):
        return re.sub(r"(?:np\.)?array\(|\],?\)?|\[|'", "", re.sub(r"\], *\[", "\n", text))
    return re.sub(r"\[(\d+),\]", r"\1", re.sub(r"\[,(\d+)\]", r"V\1", text))


def _split(lines: Sequence[str], separator: str) -> list[Row]:
    """Returns the rows that are not empty, without their trailing empty cells."""
    lines = [line.strip() for line in lines] if separator == " " else lines
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    rows, count = [], 0
    try:
        for typed in reader:
            if (count := count + len(typed)) > MAX_CELLS + MAX_COLUMNS:
                raise SettingsError(f"The table has more than {MAX_CELLS:,} cells, which is the limit.")
            cells = [" ".join(cell.split()) for cell in typed]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                is_quoted = lines[reader.line_num - 1].count('"') >= 2 * len(typed)
                rows.append(Row(reader.line_num, tuple(cells), is_quoted))
    except csv.Error as error:
        raise SettingsError(f"Line {reader.line_num} is not a row of a table: {error}.") from None
    return rows


def _aligned(lines: Sequence[str]) -> list[Row]:
    """Returns the rows of a printed table. Where wide gaps alone make it regular, a single space is part of a cell."""
    narrow = _split(lines, " ")
    wide = _split([re.sub(" {2,}", "\t", line.strip()) for line in lines], "\t")
    splits_numbers = not any(" " in cell and is_number(cell.split()[0]) for row in wide[1:] for cell in row.cells)
    widths = {len(row.cells) for row in wide[1:]}
    is_regular = len(widths) == 1 and min(widths) > 1 and len(wide[0].cells) >= min(widths) - 1
    return wide if splits_numbers and is_regular else narrow


def _is_one_column(lines: Sequence[str], wanted: bool) -> bool:
    """Returns whether 1,5 and 1 200 are single values here. A heading over them tells, if there is one."""
    filled = [line.strip().strip('"') for line in lines if line.strip()]
    values = [line for line in filled if is_number(line) and not line.startswith(",")]
    bulk = filled[len(filled) // 2 :]
    if 2 * sum(line in values for line in bulk) <= len(bulk):
        return False
    above = filled[: filled.index(values[0])][-1:]
    if above and not re.match(r"[-+.0-9]", above[0]):
        return not re.search(r",(?! )", above[0]) and (wanted or not re.search("[, ]", above[0]))
    return wanted


def _separator(lines: Sequence[str], one_column: bool) -> str:
    """Returns the separator that leaves the most of the text as numbers."""
    judged = [line for line in lines if line.strip()][:_JUDGED_LINES]
    if _is_one_column(judged, one_column):
        return "\t"

    def merit(separator: str) -> tuple[int, int]:
        rows = [row.cells for row in _split(judged, separator) if separator in judged[row.line - 1]]
        digits = sum(len(cell) for cells in rows for cell in cells if is_number(cell))
        return digits, len(rows) * (separator != " ")

    return max(_SEPARATORS, key=merit)


def _without_footer(rows: list[Row], width: int) -> list[Row]:
    """Returns the rows above any totals and closing remarks."""
    while width > 1 and len(rows) > 1:
        last = [cell for cell in rows[-1].cells if cell]
        is_remark = len(last) == 1 and is_name(last[0]) and " " in last[0]
        totals = {cell for cell in last if cell.casefold().rstrip(":") in _FOOTERS}
        if not is_remark and not (totals and not any(totals & set(row.cells) for row in rows[:-1])):
            break
        rows = rows[:-1]
    return rows


def _is_index(cells: Sequence[str]) -> bool:
    return len(set(cells)) == len(cells) and all(cell.isdecimal() or not is_number(cell) for cell in cells)


def _named(names: Sequence[str]) -> list[str]:
    """Returns a different name for each column: x1, x2 and so on where it has none."""
    result: list[str] = []
    for index, name in enumerate(names, 1):
        name = name[:_LONGEST_NAME] or f"x{index}"
        while name in result:
            name += "_"
        result.append(name)
    return result


def check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise SettingsError(f"The table has more than {MAX_ROWS:,} rows, which is the limit.")


def _lines(text: str) -> list[str]:
    if len(text) > MAX_TABLE:
        raise SettingsError(f"The table is longer than {MAX_TABLE:,} characters, which is the limit.")
    if text.count("[") > _MOST_LINES:  # each row of a printed matrix has one
        check_rows(_MOST_LINES)
    lines = re.split(r"\r\n?|\n", _without_matrix_brackets(text.removeprefix("\ufeff")), maxsplit=_MOST_LINES)
    if len(lines) > _MOST_LINES:
        check_rows(len(lines))
    if max(map(len, lines)) > _LONGEST_LINE:
        raise SettingsError(f"A line of the table is longer than {_LONGEST_LINE:,} characters, which is the limit.")
    return lines


@lru_cache(maxsize=2)
def read_table(text: str, one_column: bool = False) -> Table:
    """Returns the table in `text`, without its title, its footer and its row names.

    With `one_column`, a line that is a number as it stands is one value.
    """
    typed = _lines(text)
    is_series = any(map(_SERIES_FOOTER.fullmatch, typed[-_FOOTER_LINES:]))
    lines = ["" if _NO_ROW.fullmatch(line) or _SERIES_FOOTER.fullmatch(line) else line for line in typed]
    separator = _separator(lines, one_column and not is_series)
    if not (rows := _aligned(lines) if separator == " " else _split(lines, separator)):
        raise SettingsError("The table is empty.")
    width = Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]
    if max(len(row.cells) for row in rows) > MAX_COLUMNS:
        raise SettingsError(f"The table has more than {MAX_COLUMNS:,} columns, which is the limit.")
    heading, body = split_heading(_without_footer(rows, width), width)
    if not body:
        raise SettingsError("The table has a heading, but no rows.")
    above = [row for row in rows if row.line == body[0].line - 1]
    if separator == " " and above and len(above[0].cells) not in (1, width - 1, width):
        raise SettingsError(
            f"Line {above[0].line} has {len(above[0].cells)} words over {width} columns, so the spaces are ambiguous. "
            "Save the table as CSV."
        )
    cells = list(zip_longest(*(row.cells for row in body), fillvalue=""))
    if heading and len(heading) == width - 1 and _is_index(cells[0]):
        heading = ("", *heading)  # R's write.table and pandas's print give the row names no heading
    if long := [row for row in body if len(row.cells) > max(width, len(heading))]:
        raise SettingsError(
            f"Line {long[0].line} has {len(long[0].cells)} values, and the others have {width}. Correct it."
        )
    columns = [(name or "", each) for name, each in zip_longest(heading, cells) if each and any(each)]
    while len(columns) > 1 and _is_index(columns[0][1]):
        if not (is_series or (heading and columns[0][0].lower() in _INDEX_HEADINGS)):
            break
        columns, is_series = columns[1:], False
    names = _named([name for name, _ in columns])
    return Table(tuple(map(Column, names, (each for _, each in columns))), tuple(row.line for row in body))
