"""The cells of a table: which are numbers, and what they are worth in their column's convention."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from mcgui.base.errors import QUOTED_VALUE, SettingsError
from mcgui.language.syntax.numerals import without_japanese_units

POINT, COMMA = ".", ","
_LARGEST = 1e300
_BARE = re.compile(r"-?[0-9]{1,30}(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,2})?")
_MISSING = re.compile(
    r"|[ol][.,][0-9]+|n\.?/?[ad]\.?|<na>|nan|nat|null|nil|none|missing|inf(?:inity)?|true|false|欠損値?|欠測|なし|不明",
    re.IGNORECASE,
)


def _pattern(decimal: str, group: str) -> re.Pattern[str]:
    mark, fraction = re.escape(decimal), r"\.[0-9]*" if decimal == POINT else ",[0-9]+"
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?P<group>[{group} '’])[0-9]{{3}}(?:(?P=group)[0-9]{{3}})*"
    return re.compile(rf"[-+]?(?:(?:{whole})(?:{fraction})?|{mark}[0-9]+)(?:[eE][-+]?[0-9]+)?(?: ?%)?")


_NUMBERS = {POINT: _pattern(POINT, COMMA), COMMA: _pattern(COMMA, POINT)}


def plain(cell: str) -> str:
    """Returns the cell in half-width characters. Superscripts stay, because 10² is not 102."""
    if cell.isascii() or re.search("[⁰¹²³⁴-⁹]", cell):
        return cell
    text = unicodedata.normalize("NFKC", cell).replace("−", "-")
    return without_japanese_units(text) if text[:1].isdecimal() else text


@lru_cache(maxsize=1 << 16)
def readings(cell: str) -> dict[str, float]:
    """Returns the cell's value under each decimal mark with which it is a number."""
    text, values = plain(cell), {}
    for decimal, pattern in _NUMBERS.items():
        if found := pattern.fullmatch(text):
            digits = (text.replace(found["group"], "") if found["group"] else text).replace(COMMA, POINT)
            value = float(digits.rstrip(" %")) / (100 if text.endswith("%") else 1)
            if abs(value) < _LARGEST:
                values[decimal] = value
    return values


def plain_numbers(cells: Sequence[str]) -> list[float] | None:
    """Returns the values of a column that has only bare numbers and can mean one thing. It is far quicker to read."""
    if not all(map(_BARE.fullmatch, cells)):
        return None
    pointed = [cell for cell in cells if POINT in cell]
    is_settled = not pointed or any(len(readings(cell)) == 1 for cell in pointed)
    return list(map(float, cells)) if is_settled else None


def is_number(cell: str) -> bool:
    return bool(readings(cell))


def is_missing(cell: str) -> bool:
    return plain(cell).lower() in ("na", "n/a", "#n/a", "nan", "<na>", "null")


def is_name(cell: str) -> bool:
    """Returns whether the cell could be a heading. NA, <0.5, 12 kg and #DIV/0! are damaged values instead."""
    text = plain(cell)
    return bool(re.match(r"(?:[(\[%°]|# )?\s*[^\W\d]|[(\[]?%", text)) and not _MISSING.fullmatch(text)


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """Returns the decimal marks that some of the cells must have."""
    return {next(iter(values)) for values in map(readings, set(cells)) if len(values) == 1}


def numbers(cells: Sequence[str], lines: Sequence[int], where: str, usual_marks: set[str]) -> list[float]:
    """Returns a column's values. `usual_marks`, of the whole table, settle a column that cannot settle itself."""
    for line, cell in zip(lines, cells, strict=True):
        if not is_number(cell):
            found = f"“{cell[:QUOTED_VALUE]}” is not a usable number" if cell else "the value is missing"
            raise SettingsError(f"Line {line}{where}: {found}. Correct it, or remove the row.")
    marks = decimal_marks(cells) or usual_marks
    ambiguous = [cell for cell in cells if len(set(readings(cell).values())) > 1]
    if len(decimal_marks(cells)) > 1:
        ambiguous = [cell for cell in cells if list(readings(cell)) == [COMMA]]
    elif len(marks) == 1 or not ambiguous or _are_decimals(ambiguous, cells):
        mark = next(iter(marks)) if len(marks) == 1 else POINT
        return [readings(cell)[mark] for cell in cells]
    line, cell = lines[cells.index(ambiguous[0])], plain(ambiguous[0])
    decimal, whole = readings(cell)[COMMA if COMMA in cell else POINT], re.sub("[.,]", "", cell)
    raise SettingsError(f"Line {line}{where}: “{cell}” is ambiguous. Write {decimal:g} for a decimal, or {whole}.")


def _are_decimals(ambiguous: Sequence[str], cells: Sequence[str]) -> bool:
    """Returns whether 1.200 is a decimal. Beside a bare 950 it is not: no program pads one and not the other."""
    if any(COMMA in plain(cell) for cell in ambiguous):
        return False
    return not (any(cell.endswith("0") for cell in ambiguous) and any(POINT not in plain(cell) for cell in cells))
