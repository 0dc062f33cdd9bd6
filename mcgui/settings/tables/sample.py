"""A sample of observations: a list in brackets, or a pasted column."""

import re

from mcgui.base.errors import SettingsError
from mcgui.language.reading.parameters import quick_number, refuse_comma_in_number
from mcgui.language.syntax.notation import normalise, split_outside_brackets
from mcgui.settings.tables.cells import is_number, readings
from mcgui.settings.tables.table import read_table

MAX_SAMPLE = 10_000
_LONGEST_VALUE = 40  # characters, on average
_QUOTED_OBSERVATION = 20  # characters; its position in the list already identifies it
_LIST = re.compile(r"(?:(?:np\.)?array\s*\()?[\[{](.*)[\]}]\)?|(?:c\s*|(?=\([^()]*,))\((.*)\)", re.DOTALL)
_R_POSITION = re.compile(r"^[ \t]*\[[0-9]+\](?=[ \t]+\S)", re.MULTILINE)  # R prints [1] before a vector


def read_sample(text: str) -> tuple[float, ...] | None:
    """Returns the values of `[8, 3, 4]`, `c(8, 3, 4)` or a pasted column; None if `text` is not written as a sample."""
    if len(text) > _LONGEST_VALUE * MAX_SAMPLE:
        raise SettingsError(f"This is too long for a sample, which may have up to {MAX_SAMPLE:,} observations.")
    text = re.sub(r"\bnp\.(?:float|int)[0-9]+\(([^()]*)\)|^> [A-Za-z].*\n", r"\1", text)  # NumPy's repr and R's prompt
    if _R_POSITION.match(text):
        values = _listed(_R_POSITION.sub("", text))
    elif "[,1]" not in text and (match := _LIST.fullmatch(normalise(text))):
        values = _listed(match[1] or match[2] or "")
    elif re.search(r"[\n\r\t]", text.strip()):
        values = _pasted(text)
    else:
        return None
    if not 0 < len(values) <= MAX_SAMPLE:
        raise SettingsError(f"A sample needs from 1 to {MAX_SAMPLE:,} observations, and this has {len(values):,}.")
    return tuple(values)


def _listed(body: str) -> list[float]:
    """Returns the values of a list. Spaces separate them only where nothing else does, so [1 200, 950] has two."""
    if re.search(r"[\s;]", body := body.strip()):
        refuse_comma_in_number(body)
    parts = split_outside_brackets(body, ",;\n") if re.search("[,;]", body) else body.split()
    values = []
    for index, part in enumerate(parts):
        try:
            values.append(min(readings(part).values()) if " " in part and is_number(part) else quick_number(part))
        except SettingsError:
            raise SettingsError(
                f"Observation {index + 1}, “{part[:_QUOTED_OBSERVATION]}”, is not a number. Remove it."
            ) from None
    return values


def _pasted(text: str) -> list[float]:
    if not re.search(r"[\n\r]", text.strip()):
        text = text.replace("\t", "\n")  # a row of a spreadsheet
    table = read_table(text, one_column=True)
    columns = list(table.columns)
    if len(columns) == 2 and columns[0].counts_rows and columns[0].has_index_name:
        del columns[0]
    if len(columns) > 1:
        raise SettingsError(
            f"This has {len(columns)} columns, and a sample is one value a line. Paste one column, or put [ ] around "
            "it all to take every number."
        )
    if _may_start_with_row_numbers(cells := columns[0].cells, has_heading=table.lines[0] > 1):
        raise SettingsError(
            f"“{cells[0]}” is ambiguous. Write it without a space or a comma, or remove the row numbers."
        )
    return table.numbers(columns[0])


def _may_start_with_row_numbers(cells: tuple[str, ...], has_heading: bool) -> bool:
    """Returns whether the column runs as 1 200, 2 350 or 0,5, 1,7, 2,4 do, which may be numbered rows."""
    pairs = [re.fullmatch("([0-9]+)([ ,])([0-9]+)", cell) for cell in cells]
    if len(matched := [pair for pair in pairs if pair]) < max(len(cells), 2):
        return False
    firsts = [int(pair[1]) for pair in matched]
    if matched[0][2] == ",":  # as pandas saves a Series with no heading
        return not has_heading and firsts == list(range(max(len(cells), 3))) and len({pair[3] for pair in matched}) > 1
    # R prints the numbers of the rows that a filter left.
    return firsts == (sorted(set(firsts)) if has_heading else list(range(1, len(cells) + 1)))
