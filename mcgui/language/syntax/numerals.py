"""Numbers as they are written."""

import re
from decimal import Decimal

_KANJI_DIGITS = str.maketrans("〇一二三四五六七八九", "0123456789")
_SMALL_UNITS = {"十": 10, "百": 100, "千": 1000}
_LARGE_UNITS = {"万": 10**4, "億": 10**8, "兆": 10**12}
_DIGITS = r"[0-9]{1,15}(?:,[0-9]{3})*(?:\.[0-9]{1,15})?|[〇一二三四五六七八九]"
_JAPANESE = re.compile(rf"(?<![0-9A-Za-z.,])(?:(?:{_DIGITS})?[十百千万億兆]){{1,16}}(?:{_DIGITS})?")


def _in_digits(found: re.Match[str]) -> str:
    total = group = Decimal(0)
    for digits, unit in re.findall(r"([0-9.]*)([^0-9.]?)", found[0].translate(_KANJI_DIGITS).replace(",", "")):
        if unit in _SMALL_UNITS:
            group += Decimal(digits or 1) * _SMALL_UNITS[unit]
        else:
            group += Decimal(digits or int(bool(unit) and not group))
            total, group = total + group * _LARGE_UNITS.get(unit, 1), Decimal(0)
    return f"{total.normalize():f}"


def without_japanese_units(text: str) -> str:
    """Returns `text` with numbers such as 1万 and 2万5千 written out in digits."""
    return _JAPANESE.sub(_in_digits, text)
