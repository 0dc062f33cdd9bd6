"""The values along a slider."""

from __future__ import annotations

import math
from dataclasses import dataclass

from mcgui.base.numbers import magnitude
from mcgui.language.reading.parameters import Parameter

STEPS = 200
_FARTHEST = 1e306  # leaves room to round the reach up without overflow
_LEAST_WHOLE_REACH = 10.0  # gives a small count several values to slide over
_COUNTERS = ("n", "m", "k", "size", "trials")  # names that books keep for whole numbers


@dataclass(frozen=True)
class Slider:
    low: float
    high: float
    log: bool = False
    whole: bool = False

    @staticmethod
    def around(parameter: Parameter) -> Slider:
        """Returns a slider over the typed range, or a round one that reaches about twice the value."""
        value = parameter.values[0]
        whole = parameter.name.lower() in _COUNTERS and all(x.is_integer() for x in (value, *(parameter.slider or ())))
        if parameter.slider:
            return Slider(*parameter.slider, whole=whole)
        wanted = min(2 * abs(value or 2.0), _FARTHEST)
        unit = 10.0 ** magnitude(wanted)
        reach = next(multiple * unit for multiple in (1, 2, 5, 10) if multiple * unit >= wanted)
        if whole:
            return Slider(1.0 if value > 0 else min(2 * value, 0.0), max(reach, _LEAST_WHOLE_REACH), whole=True)
        if parameter.name == "p" and 0 <= value <= 1:
            return Slider(0.0, 1.0)
        return Slider(reach / STEPS if value > 0 else -reach, reach)

    def value_at(self, step: int) -> float:
        """Returns the value, rounded to the digits that a step can tell."""
        low, high = self.low, self.high
        if self.log:
            return float(f"{low * (high / low) ** (step / STEPS):.3g}")
        digits = -magnitude((high - low) / STEPS)
        exact = low + (high - low) * (step / STEPS)
        rounded = round(exact, 0 if self.whole else digits) + 0.0  # adding zero turns −0 into 0
        return min(max(rounded, low), high)

    def step_of(self, value: float) -> int:
        low, high = self.low, self.high
        value = min(max(value, low), high)
        fraction = math.log(value / low) / math.log(high / low) if self.log else (value - low) / (high - low)
        return round(STEPS * fraction)
