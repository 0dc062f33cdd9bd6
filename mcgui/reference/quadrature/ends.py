"""How a function behaves at the ends of each piece of a range.

Each end is probed, an octave at a time, for as long as rounding allows. The power law seen there tells whether an
integral converges, and stands in for the function beyond.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array, Indices, Mask
from mcgui.base.threads import raise_if_cancelled
from mcgui.language.evaluation.log_scaled import LogScaled
from mcgui.reference.breakpoints import edges_of

LogScaledCurve = Callable[[Array], LogScaled]
_LOG_2 = math.log(2)
_CHUNK = 1 << 15  # points evaluated between two looks for a cancellation

# Where the probes lie. Distances are relative to the size of the anchor.
_OCTAVES = 330  # about a hundred powers of ten
_LARGEST_EXPONENT = 1020  # powers of two within this are normal floats
_FLOAT_SPACING = 2.0**-52
_RESOLVED = 2.0**-50  # a few floats from the anchor
_WELL_RESOLVED = 2.0**-28  # this far out, a distance keeps about seven digits
_ENDLESS_WIDTH = 1e-3  # the least scale of an infinite piece, so that its nodes stand apart from a large anchor
_RELIABLE_ERROR = 1e-8  # `approaches` gives only values that keep half their digits

# Reading a power law. The log mass has a slope of −1 where the function levels off, and of 0 at a pole like 1/x.
_BASELINE = 2  # octaves over which a slope is measured
_LEAST_OCTAVES = 2 * _BASELINE  # enough for two slopes
_LEAST_COARSE_OCTAVES = 8  # with fewer well-resolved probes than this, the deeper ones are kept
_SINGULAR_SLOPE = -0.99  # above this, the function is still growing
_STEADY_CHANGE = 0.02  # two successive slopes this close make one power law
_FLAT_SLOPE = -1e-4  # above this, each octave adds as much as the one before
_SHALLOW_SLOPE, _LOGARITHMIC_BEND = -0.05, 0.9  # together they tell 1/(x log x), whose bend is 1

# Ends that follow no power law.
_LONGEST_STRETCH = 40  # in octaves
_LONG_STRETCH = 30  # from this length, a mass that merely fails to fall counts as rising
_STRETCH_SLACK = 0.5  # in log mass, since probes meet an oscillation at chance phases
_LAST_PROBES, _LOG_MARGIN = 4, 2  # the mass beyond is put at e² times the highest of the last few probes


@dataclass(frozen=True)
class Halves:
    """Each piece as two halves, each running from the middle of the piece to one end. All fields are columns."""

    anchor: Array
    side: Array
    log_width: Array
    outward: Mask  # runs to infinity, away from the anchor
    bounded: Mask  # belongs to a finite piece

    @staticmethod
    def between(edges: Array) -> Halves:
        left, right = edges[:-1], edges[1:]
        bounded = np.isfinite(left) & np.isfinite(right)
        anchor = np.where(np.isfinite(left), left, right)
        side = np.where(np.isfinite(left), 1.0, -1.0)
        width = np.where(bounded, right - left, np.maximum(1.0, _ENDLESS_WIDTH * np.abs(anchor)))
        # The second half of a finite piece starts from its other end. That of an infinite one shares the anchor.
        return Halves(
            anchor=np.concatenate([anchor, np.where(bounded, right, anchor)])[:, None],
            side=np.concatenate([side, np.where(bounded, -1.0, side)])[:, None],
            log_width=np.tile(np.log(width), 2)[:, None],
            outward=np.concatenate([np.zeros_like(bounded), ~bounded])[:, None],
            bounded=np.tile(bounded, 2)[:, None],
        )

    @property
    def end(self) -> Array:
        return np.where(self.outward, self.side * np.inf, self.anchor)

    @property
    def direction(self) -> Array:
        """Returns 1 where the distance from the anchor grows towards the end, and −1 where it shrinks."""
        return np.where(self.outward, 1.0, -1.0)


@dataclass(frozen=True)
class Ends:
    """The power law at the end of each half. All fields are columns."""

    log_distance: Array  # from the anchor, where it takes over
    log_mass: Array  # log(|f|·distance) there
    slope: Array  # of the log mass, for each unit of log distance further on
    sign: Array
    log_error: Array
    diverges: Mask


def evaluate(curve: LogScaledCurve, x: Array, wanted: Mask) -> tuple[Array, Array, Array]:
    """Returns the sign, the log and the relative error of the curve. The log is NaN where it is not wanted."""
    sign, log, error = np.zeros(x.shape), np.full(x.shape, np.nan), np.zeros(x.shape)
    indices = np.flatnonzero(wanted)
    for start in range(0, len(indices), _CHUNK):
        raise_if_cancelled()
        part = indices[start : start + _CHUNK]
        values = curve(x.flat[part])
        sign.flat[part], log.flat[part], error.flat[part] = values.sign, values.log, values.error
    return sign, log, error


@dataclass(frozen=True)
class _Probes:
    """The function at points that close in on each end: a row for each half, and a column for each octave."""

    exponent: Array  # the distance from the anchor is 2 to this power
    resolved: Mask  # floats can hold the point, and tell it from the anchor
    sign: Array
    log: Array
    error: Array
    log_mass: Array  # log(|f|·distance)

    @staticmethod
    def of(curve: LogScaledCurve, halves: Halves) -> _Probes:
        exponent = np.floor(halves.log_width / _LOG_2) + halves.direction * np.arange(1, _OCTAVES + 1)
        distance = np.exp2(exponent)
        resolved = (distance >= _RESOLVED * np.abs(halves.anchor)) & (np.abs(exponent) < _LARGEST_EXPONENT)
        sign, log, error = evaluate(curve, halves.anchor + halves.side * distance, resolved)
        return _Probes(exponent, resolved, sign, log, error, log + exponent * _LOG_2)

    def reliable(self, noise: float) -> Mask:
        return (self.log < np.inf) & (self.error < noise)

    def log_distance(self, octave: Indices) -> Array:
        return _at(self.exponent, octave) * _LOG_2

    def rise(self, octave: Indices) -> Array:
        """Returns how much the log mass rises over the baseline that ends at this octave."""
        return _at(self.log_mass, octave) - _at(self.log_mass, octave - _BASELINE)

    def slope(self, octave: Indices) -> Array:
        """Returns the slope of the log mass on the way to this octave."""
        return self.rise(octave) / (_BASELINE * _LOG_2)

    def highest(self, octave: Indices, length: Indices | int) -> Array:
        """Returns the highest log mass in the stretch of `length` probes that ends at this octave."""
        steps = np.arange(_LONGEST_STRETCH)
        stretch = np.where(steps < length, _at(self.log_mass, octave - steps), -np.inf)
        return np.asarray(np.fmax.reduce(stretch, axis=1, keepdims=True))


def _at(table: Array, octave: Indices) -> Array:
    """Returns each row's entries at its own octaves. The first octave stands in for any before it."""
    return np.take_along_axis(table, np.maximum(octave, 0), axis=1)


def _deepest(allowed: Mask) -> Indices:
    """Returns the last allowed octave of each row, or 0 if there is none."""
    return np.asarray(np.where(allowed, np.arange(_OCTAVES), 0).max(axis=1, keepdims=True))


def approaches(curve: LogScaledCurve, low: float, high: float, breakpoints: Array) -> Iterator[tuple[float, Array]]:
    """Yields each end of each piece, with the reliable logs of the function an octave at a time towards it."""
    halves = Halves.between(edges_of(low, high, breakpoints))
    probes = _Probes.of(curve, halves)
    for end, row, reliable in zip(halves.end.ravel(), probes.log, probes.reliable(_RELIABLE_ERROR), strict=True):
        yield float(end), row[reliable]


def _last_usable(probes: _Probes, halves: Halves, reliable: Mask) -> tuple[Indices, Mask]:
    """Returns the octave at which the power law takes over, and whether the end is singular."""
    last = _deepest(reliable)
    singular = probes.rise(last) > _SINGULAR_SLOPE * _BASELINE * _LOG_2
    # Near a pole away from 0, the nodes themselves round too coarsely to be used.
    well_resolved = np.exp2(probes.exponent) >= _WELL_RESOLVED * np.abs(halves.anchor)
    coarse = _deepest(reliable & well_resolved)
    return np.where(singular & (coarse >= _LEAST_COARSE_OCTAVES), coarse, last), singular


def _power_law(probes: _Probes, last: Indices) -> tuple[Array, Array, Mask]:
    """Returns the slope of the log mass, how fast that bends, and whether it is steady enough to go by."""
    slope = probes.slope(last)
    change = slope - probes.slope(last - _BASELINE)
    bend = change / (_BASELINE * _LOG_2 * slope**2)
    steady = (last >= _LEAST_OCTAVES) & (np.abs(change) < _STEADY_CHANGE)
    return slope, bend, steady


def _falls_too_slowly(slope: Array, bend: Array) -> Mask:
    """Returns whether the integral of a steady end diverges."""
    logarithmic = (slope > _SHALLOW_SLOPE) & (bend > _LOGARITHMIC_BEND)
    return (slope > _FLAT_SLOPE) | logarithmic


def _keeps_rising(probes: _Probes, last: Indices) -> Mask:
    """Returns whether the integral of an oscillating or exploding end diverges.

    Such an end has no one slope, so this compares the highest probes of three successive stretches.
    """
    length = np.clip(last // 3, 1, _LONGEST_STRETCH)
    recent, older, oldest = (probes.highest(last - back * length, length) for back in range(3))
    slack = np.where(length >= _LONG_STRETCH, _STRETCH_SLACK, 0.0)
    holds_up = recent >= older - slack
    # Over short stretches, a rise that slows may be only the near side of a peak.
    least_rise = (older - oldest) * (length < _LONG_STRETCH)
    keeps_pace = recent - older >= least_rise - 2 * slack
    return np.asarray((last >= _LEAST_OCTAVES) & holds_up & keeps_pace & (oldest > -np.inf))


def _log_misplaced(probes: _Probes, halves: Halves, last: Indices) -> Array:
    """Returns the log of the area that is in doubt because a jump is placed only to the nearest float."""
    log_height = _at(probes.log_mass, last) - probes.log_distance(last)
    return log_height + np.log(_FLOAT_SPACING * np.abs(halves.anchor))


def probe(curve: LogScaledCurve, halves: Halves, noise: float) -> Ends:
    """Returns the power law at each end, from the probes whose relative error is below `noise`."""
    probes = _Probes.of(curve, halves)
    reliable = probes.reliable(noise)
    last, singular = _last_usable(probes, halves, reliable)
    log_mass = _at(probes.log_mass, last)

    slope, bend, steady = _power_law(probes, last)
    diverges = np.where(steady, _falls_too_slowly(slope, bend), _keeps_rising(probes, last))
    modelled = steady & ~diverges

    log_model_error = log_mass + np.log((2 * np.abs(bend) + _at(probes.error, last)) / -slope)
    log_left_out = probes.highest(last, _LAST_PROBES) + _LOG_MARGIN
    log_misplaced = np.where(singular | halves.outward, -np.inf, _log_misplaced(probes, halves, last))
    log_error = np.logaddexp(np.where(modelled, log_model_error, log_left_out), log_misplaced)

    # With no reliable probe the function is all rounding noise, and every node may as well be evaluated.
    blind = ~reliable.any(axis=1, keepdims=True)
    return Ends(
        log_distance=probes.log_distance(np.where(blind, _deepest(probes.resolved), last)),
        log_mass=np.where(modelled, log_mass, -np.inf),
        slope=np.where(modelled, slope, -1.0),
        sign=_at(probes.sign, last),
        log_error=np.where(blind | np.isnan(log_error), -np.inf, log_error),
        diverges=diverges & ~blind,
    )
