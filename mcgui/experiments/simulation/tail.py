"""The tail of a shown number whose probability is wanted: as it is typed, tested and dragged."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.errors import QUOTED_VALUE, SettingsError
from mcgui.base.numbers import magnitude, short, spell
from mcgui.language.evaluation.formula import Formula
from mcgui.language.evaluation.functions import RELATIONS
from mcgui.language.syntax.notation import normalise
from mcgui.plots.distribution import Tail
from mcgui.plots.marks import Changes, Drag
from mcgui.settings.scope import Scope
from mcgui.statistics.empirical import Bins

_SIGNS = {"<=": "≤", ">=": "≥"}
_DRAG_STEPS = 100  # at least, across the histogram; finer steps would only add digits
_TIE = 1e-10  # of the threshold, which may be a small difference of large sums
_BESIDE_VALUE = 1e-6  # of a bar's width; it tells > 3 from ≥ 3 despite rounding


@dataclass(frozen=True)
class TailCondition:
    comparison: str
    threshold: float
    can_tie: bool = False  # values that differ from the threshold only by rounding count as equal to it

    @staticmethod
    def read(scope: Scope, text: str, label: str, can_tie: bool) -> TailCondition:
        """Reads `> 2`, with or without the quantity's label before it."""
        typed = normalise(text).strip().removeprefix(normalise(label))
        if not (match := re.fullmatch(r"\s*([<>]=?)(.+)", typed, re.DOTALL)):
            value = typed[:QUOTED_VALUE] if re.fullmatch(r"[-+.\d\se]+", typed) else "2"
            raise SettingsError(f"Say which tail of {label}: > {value} or < {value}.", "tail")
        threshold = float(Formula(scope.tree("tail", text=match[2]), scope.values)({}))
        if not math.isfinite(threshold):
            raise SettingsError("A tail must start at a finite number.", "tail")
        return TailCondition(match[1], threshold, can_tie)

    def label(self, quantity: str) -> str:
        return f"{quantity} {_SIGNS.get(self.comparison, self.comparison)} {short(self.threshold, 12)}"

    def holds(self, values: Array) -> Array:
        if self.can_tie:
            values = np.where(np.isclose(values, self.threshold, rtol=_TIE, atol=0), self.threshold, values)
        return np.asarray(RELATIONS[self.comparison](values, self.threshold), dtype=float)

    def shaded(self, quantity: str, bins: Bins) -> Tail:
        is_upper, threshold = self.comparison[0] == ">", self.threshold
        if bins.is_discrete:
            centres = (bins.edges[1:] + bins.edges[:-1]) / 2
            nudge = _BESIDE_VALUE * (bins.edges[1] - bins.edges[0]) * (1 if self.comparison in (">", "<=") else -1)
            if bins.edges[0] < threshold < bins.edges[-1]:
                threshold = float(bins.edges[centres.searchsorted(threshold + nudge)])
        return Tail(threshold, is_upper, self.label(quantity), dragging(is_upper, bins))


def dragging(is_upper: bool, bins: Bins) -> Drag:
    """Returns how a drag sets the tail: to a round number, and for counts to the first value that is inside."""

    def drag(x: float, _: float) -> Changes:
        edges, sign = bins.edges, ">" if is_upper else "<"
        x = min(max(x, edges[0]), edges[-1])
        if bins.is_discrete:
            nearest, step = float(edges[np.abs(edges - x).argmin()]), float(edges[1] - edges[0])
            if (value := nearest + (step if is_upper else -step) / 2).is_integer():
                return {"tail": f"{sign}= {spell(value)}"}
            # A value such as 0.3 may be off by rounding, so the tail starts between two of them.
            return {"tail": f"{sign} {spell(round(nearest, 1 - magnitude(step)))}"}
        return {"tail": f"{sign} {spell(round(x, -magnitude((edges[-1] - edges[0]) / _DRAG_STEPS)) + 0.0)}"}

    return drag
