"""Results: an estimate at one moment, and the track of it through a run."""

from __future__ import annotations

import math
from bisect import bisect_right
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcgui.base.arrays import Array, Counts
from mcgui.base.diagnostic import Diagnostic
from mcgui.base.numbers import magnitude, plus_minus, short
from mcgui.reference.exact import Exact


@dataclass(frozen=True)
class Estimate:
    """One result. A field that has no honest value is None, and `notes` says why."""

    name: str
    case: str
    value: float | None
    se: float | None = None
    low: float | None = None
    high: float | None = None
    n: int | None = None
    exact: float | None = None
    notes: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        """The value with its 95% interval, rounded to it."""
        if self.value is None:
            return "no value"
        if self.low is None or self.high is None:
            return short(self.value, 4 if self.n else 6)
        above, below = self.high - self.value, self.value - self.low
        if self.se is None or abs(above - below) > 0.2 * (above + below) > 1e-12 * abs(self.value):
            digits = 2 + max(0, magnitude(self.high or 1.0) - magnitude((self.high - self.low) or 1.0))
            return f"{short(self.value, digits)} ({short(self.low, digits)} to {short(self.high, digits)})"
        return plus_minus(self.value, max(above, below))


@dataclass(frozen=True)
class RunningEstimate:
    """An estimate at each recorded moment. `low` and `high` are drawn everywhere, but stated only without a doubt."""

    name: str
    case: str
    at: Counts  # places on the timeline
    n: Counts
    value: Array
    se: Array
    low: Array
    high: Array
    role: int = 0
    exact: Exact | None = None
    curve: Array | None = None  # the exact value at each row, where it changes along the timeline
    notes: tuple[str, ...] = ()
    units: Counts | None = None  # how many independent terms are averaged, where a whole-path band applies
    sparse: bool = False  # known only at a few moments, which plots mark
    minor: bool = False  # reported, but left out of cards, sweeps and repeats
    diagnostics: tuple[Diagnostic, ...] = ()
    verdict: Any = field(default=None)  # for each row: 0, or one more than the index of its doubt

    def __post_init__(self) -> None:
        if self.verdict is None:
            object.__setattr__(self, "verdict", np.zeros(len(self.at), dtype=np.int64))

    @staticmethod
    def known(name: str, case: str, value: float, *notes: str) -> RunningEstimate:
        """A figure that has no sampling error."""
        start, nothing = np.zeros(1, dtype=np.int64), np.full(1, np.nan)
        return RunningEstimate(
            name, case, start, start, np.full(1, value), nothing, nothing, nothing, notes=notes, minor=True
        )

    def withholding(self, rows: Any, diagnostic: Diagnostic) -> RunningEstimate:
        """Withholds the interval on `rows`. An earlier doubt stands."""
        fresh = (self.verdict == 0) & rows
        if not fresh.any():
            return self
        return replace(
            self,
            diagnostics=(*self.diagnostics, diagnostic),
            verdict=np.where(fresh, len(self.diagnostics) + 1, self.verdict),
        )

    def scaled(self, factor: Any) -> RunningEstimate:
        return replace(self, **{name: getattr(self, name) * factor for name in ("value", "se", "low", "high")})

    def rows(self, at: int) -> int:
        """How many rows are known at this place on the timeline."""
        return bisect_right(
            self.at, at
        )  # searchsorted would give up the GIL, and a sweep asks thousands of times a frame

    def diagnostic(self, at: int) -> Diagnostic | None:
        rows = self.rows(at)
        return self.diagnostics[self.verdict[rows - 1] - 1] if rows and self.verdict[rows - 1] else None

    @property
    def stated(self) -> NDArray[np.bool_]:
        return np.asarray((self.verdict == 0) & np.isfinite(self.low) & np.isfinite(self.high))

    @property
    def stated_with_se(self) -> NDArray[np.bool_]:
        """Leaves out binomial bounds."""
        return np.asarray(self.stated & np.isfinite(self.se))

    def exact_at(self, at: int) -> Exact | None:
        if self.exact is None or self.curve is None or not self.rows(at):
            return self.exact
        return replace(self.exact, value=float(self.curve[self.rows(at) - 1]))

    def estimate(self, at: int) -> Estimate:
        exact = known.sure if (known := self.exact_at(at)) else None
        row = self.rows(at) - 1
        if row < 0:
            return Estimate(self.name, self.case, None, exact=exact, notes=("There are too few draws so far.",))
        diagnostic = self.diagnostic(at)
        value, se, low, high = (
            float(column[row]) if math.isfinite(column[row]) else None
            for column in (self.value, self.se, self.low, self.high)
        )
        if diagnostic or value is None or low is None or high is None:
            se = low = high = None
        notes = ((diagnostic.sentence,) if diagnostic else ()) + self.notes
        if se is None and low is not None:
            notes = ("The outcome is too rare for a ±, so the interval is a binomial bound.", *notes)
        if self.curve is not None and self.at[row] != at:
            notes = (*notes, f"This was last measured at {self.at[row]:,}, not at {at:,}.")
        return Estimate(self.name, self.case, value, se, low, high, int(self.n[row]) or None, exact, notes)
