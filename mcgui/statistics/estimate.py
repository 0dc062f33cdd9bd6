"""Results: an estimate at one checkpoint, and the same estimate all through a run."""

from __future__ import annotations

import math
from bisect import bisect_right
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mcgui.base.arrays import Array, Counts, Mask, Numeric
from mcgui.base.numbers import magnitude, plus_minus, short
from mcgui.reference.exact import Exact
from mcgui.statistics.diagnostics import RANKS, Diagnostic

ACCEPTANCE_RATE = "acceptance rate"  # the name of an estimate of accept–reject, and of chains
_COLUMNS = ("at", "n", "value", "se", "low", "high")
_SKEWED = 0.2  # an interval whose sides differ by more than this share is written with its ends
_ROUNDING_SKEW = 1e-12  # of the value; sides that differ by less may do so through rounding alone
_BINOMIAL_NOTE = "There are too few hits, or too few misses, for a ±, so the interval has exact binomial limits."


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
        """Returns the value with its 95% interval, rounded to it."""
        if self.value is None:
            return "no value"
        if self.low is None or self.high is None:
            return short(self.value, 4 if self.n else 6)
        above, below = self.high - self.value, self.value - self.low
        if self.se is None or abs(above - below) > _SKEWED * (above + below) > _ROUNDING_SKEW * abs(self.value):
            digits = 2 + max(0, magnitude(self.high or 1.0) - magnitude((self.high - self.low) or 1.0))
            return f"{short(self.value, digits)} ({short(self.low, digits)} to {short(self.high, digits)})"
        return plus_minus(self.value, max(above, below))


@dataclass(frozen=True)
class RunningEstimate:
    """An estimate at each checkpoint. `low` and `high` are drawn everywhere, but stated only if no check fails."""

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
    curve: Array | None = None  # the exact value at each row, where it changes along the timeline; or NaN
    notes: tuple[str, ...] = ()
    bound_note: str = _BINOMIAL_NOTE  # explains an interval that is stated with no standard error
    units: Counts | None = None  # how many independent terms are averaged, where a whole-path band applies
    sparse: bool = False  # known only at a few checkpoints, which plots mark
    minor: bool = False  # reported, but left out of cards, sweeps and repeats
    by_step: bool = False  # each row answers for its own horizon, and says so
    failures: tuple[tuple[Diagnostic, Mask], ...] = ()  # each check that fails, with the rows on which it does

    @staticmethod
    def known(name: str, case: str, value: float, *notes: str) -> RunningEstimate:
        """Returns a figure that has no sampling error."""
        start, nothing = np.zeros(1, dtype=np.int64), np.full(1, np.nan)
        return RunningEstimate(
            name, case, start, start, np.full(1, value), nothing, nothing, nothing, notes=notes, minor=True
        )

    def withholding(self, rows: Mask | bool, diagnostic: Diagnostic) -> RunningEstimate:
        """Returns this estimate with no interval on `rows`."""
        if not np.any(rows):
            return self
        return replace(self, failures=(*self.failures, (diagnostic, np.broadcast_to(rows, self.at.shape))))

    def stating(self, rows: Mask) -> RunningEstimate:
        """Returns this estimate with its interval on `rows` stated, whichever checks have failed so far."""
        return replace(self, failures=tuple((diagnostic, failed & ~rows) for diagnostic, failed in self.failures))

    def after(self, earlier: RunningEstimate) -> RunningEstimate:
        """Returns this estimate with the rows of an earlier stage before its own."""
        before, own = len(earlier.at), len(self.at)
        failures = [(diagnostic, np.pad(rows, (0, own))) for diagnostic, rows in earlier.failures]
        failures += [(diagnostic, np.pad(rows, (before, 0))) for diagnostic, rows in self.failures]
        columns = {name: np.append(getattr(earlier, name), getattr(self, name)) for name in _COLUMNS}
        return replace(self, failures=tuple(failures), **columns)  # type: ignore[arg-type]

    def ended(self) -> RunningEstimate:
        """Returns its last row, as if that had been known from the start."""
        columns: dict[str, Any] = {name: getattr(self, name)[-1:] for name in _COLUMNS} | {"at": 0 * self.at[-1:]}
        return replace(self, failures=tuple((diagnostic, rows[-1:]) for diagnostic, rows in self.failures), **columns)

    def scaled(self, factor: Numeric) -> RunningEstimate:
        return replace(self, **{name: getattr(self, name) * factor for name in ("value", "se", "low", "high")})

    def rows(self, at: int) -> int:
        """Returns how many rows are known at this place on the timeline."""
        # searchsorted would give up the GIL, and a sweep asks thousands of times a frame.
        return bisect_right(self.at, at)

    def diagnostic(self, at: int) -> Diagnostic | None:
        """Returns the foremost reason for withholding the interval at this place on the timeline, if there is one."""
        row = self.rows(at) - 1
        failed = [diagnostic for diagnostic, rows in self.failures if row >= 0 and rows[row]]
        return min(failed, key=lambda diagnostic: RANKS[diagnostic.reason], default=None)

    def reason(self, at: float) -> str:
        """Returns the sentence that says why the interval is withheld at this place on the timeline, or nothing."""
        diagnostic = self.diagnostic(int(at))
        return diagnostic.sentence if diagnostic else ""

    @property
    def stated(self) -> Mask:
        stated: Mask = np.isfinite(self.low) & np.isfinite(self.high)
        for _, rows in self.failures:
            stated &= ~rows
        return stated

    @property
    def stated_with_se(self) -> Mask:
        """Returns the rows whose interval is stated, leaving out binomial bounds."""
        return np.asarray(self.stated & np.isfinite(self.se))

    def exact_at(self, at: int) -> Exact | None:
        if self.exact is None or self.curve is None or not self.rows(at):
            return self.exact
        value = float(self.curve[self.rows(at) - 1])
        return None if math.isnan(value) else replace(self.exact, value=value)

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
            notes = (self.bound_note, *notes)
        if self.by_step:
            notes = (*notes, f"This is the result by step {self.at[row]:,}.")
        elif self.curve is not None and self.at[row] != at:
            notes = (*notes, f"This was last measured at {self.at[row]:,}, not at {at:,}.")
        return Estimate(self.name, self.case, value, se, low, high, int(self.n[row]) or None, exact, notes)
