"""The nodes of the tanh-sinh, or double-exponential, rule of Takahasi and Mori (1974).

Evenly spaced values of t are mapped to the places u in (0, 1) whose logit is π·sinh t, which crowd towards both ends.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.special_functions import expit


@dataclass(frozen=True)
class TanhSinh:
    """The midpoint rule in t, seen on the unit interval."""

    t: Array
    step: float

    @staticmethod
    def whole(order: int, step: float) -> TanhSinh:
        """Returns the rule with `order` nodes on each side of the middle."""
        return TanhSinh((np.arange(-order, order) + 0.5) * step, step)

    @staticmethod
    def half(reach: float, step: float) -> TanhSinh:
        """Returns the nodes from the middle towards one end, up to a logit of `reach`."""
        return TanhSinh(np.arange(step / 2, math.asinh(reach / math.pi), step), step)

    @property
    def logits(self) -> Array:
        return math.pi * np.sinh(self.t)

    @property
    def logit_steps(self) -> Array:
        """Returns the weight of each node in an integral over the logit."""
        return math.pi * np.cosh(self.t) * self.step

    def from_nearer_end(self) -> tuple[Array, Array]:
        """Returns each node's distance from the nearer end, which keeps its digits at both ends, and its weight."""
        gaps = expit(-np.abs(self.logits))
        return gaps, gaps * (1 - gaps) * self.logit_steps

    def from_zero(self) -> tuple[Array, Array]:
        """Returns the places and the weights of a whole rule, whose places in reverse are 1 − u."""
        places = expit(self.logits)
        return places, places * places[::-1] * math.pi * np.cosh(self.t) * self.step
