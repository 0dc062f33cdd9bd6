"""One proposal, as marks and in words."""

from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.numbers import short, told_apart
from mcgui.experiments.accept_reject.sampler import MOST_FOLLOWING, Sample
from mcgui.plots.latest_draw import DIGITS, JUDGED, MEASURED, off_plot, rise
from mcgui.plots.marks import Axis, Line, Mark, Points
from mcgui.plots.roles import EXACT, HIGHLIGHT


@dataclass(frozen=True)
class Proposal:
    number: int
    x: float
    level: float  # U·M·g(X)
    height: float  # f(X)

    @property
    def is_accepted(self) -> bool:
        return self.level < self.height

    def marks(self, axis: Axis) -> list[Mark]:
        """Returns X on the axis, an arrow up to U·M·g(X) against a bar up to f(X), and the verdict."""
        x, level = np.array([self.x]), np.array([self.level])
        bar = Line(x.repeat(2), np.array([0, self.height]), 4.0, role=EXACT, opacity=0.25, stage=MEASURED)
        return [
            bar,
            Points(x, np.array([self.height]), 9.0, "ring", role=EXACT, stage=MEASURED),
            *rise(self.x, self.level, label="U·M·g(X)"),
            off_plot(self.x, axis),
            Points(x, level, 11.0, "dot" if self.is_accepted else "cross", role=HIGHLIGHT, stage=JUDGED),
        ]

    def words(self) -> str:
        level, height = told_apart(self.level, self.height)
        side, verdict = ("under", "accepted") if self.is_accepted else ("over", "rejected")
        return f"X = {short(self.x, DIGITS)}, and U·M·g(X) = {level} is {side} f(X) = {height}, so it is {verdict}."


def rows_until(state: Sample, row: int) -> int:
    """Returns how many of the recorded proposals had been made at a checkpoint."""
    return int(np.searchsorted(state.shown[:, 0], state.proposals[row]))


def rejections_after(state: Sample, row: int) -> int:
    """Returns how many proposals in a row were rejected just after a checkpoint, as far as they are recorded."""
    following: Array = state.shown[rows_until(state, row) :][:MOST_FOLLOWING]
    number, _, level, height = following.T
    is_next = number == state.proposals[row] + np.arange(len(following))
    return int(np.cumprod(is_next & (level >= height)).sum())


def proposal_at(state: Sample, row: int, rejections: int, unit: float) -> Proposal:
    """Returns the proposal accepted at a checkpoint, or the last of some rejections after it. `unit` is M."""
    index, x, level, height = state.shown[rows_until(state, row) - 1 + rejections].tolist()
    return Proposal(int(index) + 1, x, level * unit, height * unit)
