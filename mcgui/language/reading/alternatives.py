"""Formulas or distributions typed side by side, as in `Normal(0, 1); Cauchy(0, 1)`."""

import re
from contextlib import suppress

from mcgui.base.errors import SettingsError
from mcgui.language.reading.statement import split_domain
from mcgui.language.syntax.notation import canonical_name, normalise, outside_brackets

_SEPARATOR = re.compile(r"(?<!\\)[;；]")  # LaTeX's \; is a space
_WIDE_BRACKETS = str.maketrans("（）［］｛｝", "()[]{}")
_DRAWN = re.compile(r"([^\W\d][\w\s,.\[\]]*?)\s*~")
_MORE_NAMES = re.compile(r"([^\W\d]\w*)\s*,(?!.*\b\1\b)")  # `x, y in R`, but not the problem `x, x in R`


def split_alternatives(text: str, takes_range: bool) -> dict[str, int]:
    """Returns each alternative with where it starts. A range, or a line for another variable, is part of the last."""
    cuts = [found.start() for found in _SEPARATOR.finditer(outside_brackets(text.translate(_WIDE_BRACKETS)))]
    spans: list[tuple[int, int]] = []
    for before, stop in zip([-1, *cuts], [*cuts, len(text)], strict=True):
        if part := text[before + 1 : stop].lstrip():
            is_more = bool(spans) and _continues(text[slice(*spans[-1])], part, takes_range)
            spans.append((spans.pop()[0] if is_more else stop - len(part), stop))
    return {text[start:stop].rstrip(): start for start, stop in spans}


def _continues(last: str, part: str, takes_range: bool) -> bool:
    with suppress(SettingsError):  # reported when the alternative is read
        last, part = normalise(last), normalise(part)
        if (drawn := _DRAWN.match(part)) and (first := _DRAWN.match(last)):
            return canonical_name(drawn[1]) != canonical_name(first[1])
        return takes_range and _is_range(part, split_domain(last)[0])
    return False


def _is_range(part: str, formula: str) -> bool:
    head, own_range = split_domain(part)
    if own_range and _MORE_NAMES.match(part):
        return True
    if "," not in head and not outside_brackets(head).strip("()[]\0"):
        return False  # a formula in brackets, and no interval
    return split_domain(f"{formula}; {head}")[1] is not None
