"""Why an interval is withheld."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Diagnostic:
    """Why there is no interval: a few words for the card, and a sentence with what to try."""

    label: str
    sentence: str
    lasting: bool = False  # more draws will not remove it


FEW = Diagnostic("too few draws", "There are too few draws to judge the error. Take more.")
OVERFLOW = Diagnostic("overflow", "The values overflow floating point. Divide the formula by a large constant.", True)
