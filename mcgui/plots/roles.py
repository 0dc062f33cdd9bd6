"""One meaning has one colour, on every tab. A role names the meaning, and the theme gives it a colour.

Compared series take the roles 0, 1, 2… None of them has the colour of the highlight, of a tail or of a fault.
"""

from typing import Final

DRAWS: Final = 0  # the first series, or the only one
HIGHLIGHT: Final = -1  # the latest draw, or the one runner that is followed
TAIL: Final = -2
EXACT: Final = "ink"
FAULT: Final = "bad"  # a divergence, a violated bound, an interval that missed
GUIDE: Final = "muted"  # what only helps to read a plot

ACCEPTED: Final = DRAWS
REJECTED: Final = GUIDE  # a rejection is part of the method, not a fault
PROPOSAL: Final = 1  # the density that draws come from, or its envelope

POSTERIOR: Final = DRAWS
CREDIBLE: Final = POSTERIOR  # a pale band of it
PRIOR: Final = GUIDE
LIKELIHOOD: Final = 2


def series_role(index: int) -> int:
    """Returns the role of one among several series that are compared."""
    return DRAWS + index
