"""An exact value, and the digits of it that are sure."""

from __future__ import annotations

import math
from dataclasses import dataclass

from mcgui.base.numbers import magnitude, short, to_place


@dataclass(frozen=True)
class Exact:
    """A reference value, and a bound on how wrong it can be."""

    value: float
    error: float = 0.0
    source: str = "by quadrature"

    @property
    def _last_place(self) -> int:
        """Returns the last place of the digits that are sure: those on which both ends of its range agree."""
        error = max(self.error, abs(self.value) * 2e-15, 5e-324)
        place = magnitude(error) + 1
        while place < 300 and round(self.value - error, -place) != round(self.value + error, -place):
            place += 1
        return place

    @property
    def sure(self) -> float:
        """Returns the value, rounded so that its error is below one unit of the last digit."""
        return self.value if self.error == 0 else round(self.value, -magnitude(self.error) - 1) + 0.0

    def text(self, finer_than: float = math.inf) -> str:
        """Returns seven digits, or as many more as an interval of half-width `finer_than` needs, if they are sure."""
        if self.sure == 0:
            return "0"
        wanted = magnitude(self.value) - 6
        if 0 < finer_than < math.inf:
            wanted = max(min(wanted, magnitude(finer_than) - 1), magnitude(self.value) - 13)
        place = max(wanted, self._last_place)
        if place == wanted and round(self.value, -place) == round(self.value, -self._last_place):
            return short(self.value, magnitude(self.value) - place + 1)
        return to_place(self.value, place)
