"""A function of a result typed straight into `show`, as in 2/P(hit), which is the quantity hit with a transform."""

import re
from dataclasses import dataclass

from mcgui.language.reading.model_lines import pieces_of
from mcgui.study.model import TypedTransform

_MEAN = re.compile(r"(?<![A-Za-z_.])(?:P|Pr|E|mean)\s*[(\[]")


@dataclass(frozen=True)
class FunctionOfMean:
    show: str  # with all of that formula but its mean blanked, so that errors keep their places
    mean: str
    transform: TypedTransform


def _end_of_brackets(text: str, opening: int) -> int:
    depth = 0
    for place in range(opening, len(text)):
        if not (depth := depth + (text[place] in "([") - (text[place] in ")]")):
            return place + 1
    return len(text)


def function_of_mean(show: str) -> FunctionOfMean | None:
    """Returns the first formula that has a P(…), an E[…] or a mean(…) as only a part of it."""
    for piece in (part for line in pieces_of(show, "show") for part in line.split(",")):
        if not (found := _MEAN.search(piece.text)):
            continue
        before, end = piece.text[: found.start()], _end_of_brackets(piece.text, found.end() - 1)
        mean, after, start = piece.text[found.start() : end], piece.text[end:], piece.place.start
        if before or after:
            blanked = f"{show[:start]}{' ' * len(before)}{mean}{' ' * len(after)}{show[start + len(piece.text) :]}"
            label = " ".join(piece.text.split())
            return FunctionOfMean(blanked, " ".join(mean.split()), TypedTransform(f"{before}(y){after}", label))
    return None
