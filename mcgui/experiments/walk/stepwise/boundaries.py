"""The plain boundaries in `stop`, such as x >= 10, and how a drag rewrites one."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mcgui.base.arrays import Array, Mask
from mcgui.base.numbers import short, spell
from mcgui.language.reading.parameters import read_parameters, write_parameters
from mcgui.language.syntax.model_parser import model_name
from mcgui.language.writing import pretty
from mcgui.plots.marks import Changes

_NAME, _NUMBER = r"[^\W\d]\w*", r"[-−+]?\s*[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?"
_SIDE = rf"abs\(\s*{_NAME}\s*\)|\|{_NAME}\||{_NUMBER}|[-−]?{_NAME}"
_OR = r"\bor\b|\|\||(?<=\s)\|(?=\s)"
# A comparison that stops a walker by itself: nothing but “or” stands beside it.
_CLAUSE = re.compile(rf"(?:^|{_OR})\s*\(?\s*({_SIDE})\s*(<=|>=|==|[<>=≤≥])\s*({_SIDE})\s*\)?\s*(?=$|{_OR})")
_SIGNS = {"<=": "≤", ">=": "≥", "==": "="}
_FLIPPED = {"<": ">", ">": "<", "≤": "≥", "≥": "≤", "=": "="}
_TESTS = {"<": np.less, ">": np.greater, "≤": np.less_equal, "≥": np.greater_equal, "=": np.equal}
RADIUS = "r"


@dataclass(frozen=True)
class Boundary:
    variable: str  # a plotted one, or `RADIUS`
    comparison: str
    value: float
    clause: int  # which of the plain comparisons in the text it is
    side: int  # the group of that match which holds the limit
    parameter: str | None  # whose value the limit is
    factor: float  # the value is this times the typed number or the parameter; −1 for the lower side of abs(x)

    @property
    def label(self) -> str:
        return f"{pretty(self.variable)} {self.comparison} {short(self.value, 6)}"

    def holds(self, places: Mapping[str, Array]) -> Mask:
        values = places[self.variable] if self.variable in places else np.hypot(*places.values())
        return np.asarray(_TESTS[self.comparison](values, self.value))

    def moved_to(self, value: float) -> Changes:
        """Returns the settings that put it there: a new number in `stop`, or a new value of its parameter."""
        number = value / self.factor + 0.0

        def in_stop(text: str) -> str:
            matches = list(_CLAUSE.finditer(text))
            if self.clause >= len(matches):
                return text
            start, end = matches[self.clause].span(self.side)
            return text[:start] + spell(number) + text[end:]

        def in_parameters(text: str) -> str:
            moved = []
            for each in read_parameters(text):
                if each.name == self.parameter and len(each.values) == 1:
                    low, high = each.slider or (-math.inf, math.inf)
                    each = replace(each, values=(min(max(number, low), high),))
                moved.append(each)
            return write_parameters(moved)

        return {"parameters": in_parameters} if self.parameter else {"stop": in_stop}


def boundaries_in(stop: str, variables: Sequence[str], parameters: Mapping[str, float]) -> list[Boundary]:
    """Returns the comparisons of one of these variables, or of its size, with a number or a parameter."""
    found = []
    for clause, match in enumerate(_CLAUSE.finditer(stop)):
        before = stop[: match.start()]
        if before.count("(") > before.count(")"):
            continue  # inside brackets it may be only part of a condition
        typed = _SIGNS.get(match[2], match[2])
        for own, side, comparison in ((match[1], 3, typed), (match[3], 1, _FLIPPED[typed])):
            name = model_name(re.sub(r"abs\(|[)|\s]", "", own))
            if name not in variables or not (limit := _limit(match[side], parameters)):
                continue
            boundary = Boundary(name, comparison, limit[0], clause, side, *limit[1:])
            found.append(boundary)
            if own.endswith((")", "|")):
                found.append(
                    replace(boundary, comparison=_FLIPPED[comparison], value=-boundary.value, factor=-boundary.factor)
                )
    return found


def _limit(text: str, parameters: Mapping[str, float]) -> tuple[float, str | None, float] | None:
    """Returns a limit's value, its parameter if it has one, and the factor of that."""
    text = text.replace("−", "-").replace(" ", "")
    if re.fullmatch(_NUMBER, text):
        return float(text), None, 1.0
    name, factor = model_name(text.lstrip("-")), -1.0 if text.startswith("-") else 1.0
    return (factor * parameters[name], name, factor) if name in parameters else None
