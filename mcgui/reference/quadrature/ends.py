"""How a function behaves at the ends of each piece of a range.

Each end is probed, an octave at a time, for as long as rounding allows. The power law seen there stands in for the
function beyond. An end at which the function does not plainly die away is left to `divergence` to judge.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array, Indices, Mask
from mcgui.base.caching import cached_property
from mcgui.reference.breakpoints import edges_of
from mcgui.reference.quadrature.curve import LogScaledCurve, evaluate, is_legible, until_noise
from mcgui.reference.quadrature.divergence import Verdict, judge

SpikeTest = Callable[[Array], Mask]  # tells the places of finite peaks that are too narrow for floats to resolve
_LOG_2 = math.log(2)

# Where the probes lie. Distances are relative to the size of the anchor.
_OCTAVES = 330  # about a hundred powers of ten
_LARGEST_EXPONENT = 1020  # powers of two within this are normal floats
_FLOAT_SPACING = 2.0**-52
_RESOLVED = 2.0**-50  # a few floats from the anchor
_WELL_RESOLVED = 3.7e-16  # over the noise allowed: the least distance whose own rounding stays within that
_ENDLESS_WIDTH = 1e-3  # the least scale of an infinite piece, so that its nodes stand apart from a large anchor
_RELIABLE_ERROR = 1e-8  # `approaches` gives only values that keep half their digits
_TAIL_FALL = 40  # the mass is followed until it has fallen by e⁻⁴⁰, which is below rounding

# Reading a power law. The log mass has a slope of −1 where the function levels off, and of 0 at a pole like 1/x.
_BASELINE = 2  # octaves over which a slope is measured
_LEAST_OCTAVES = 2 * _BASELINE  # enough for two slopes
_LEAST_COARSE_OCTAVES = 8  # with fewer well-resolved probes than this, the deeper ones are kept
_SINGULAR_SLOPE = -0.99  # above this, the function is still growing
_STEADY_CHANGE = 0.02  # two successive slopes this close make one power law
_EMERGING = 1.1  # a probe this many times above the power law shows another pole
_EMERGING_LENGTH = 1e3  # the log distance for which that may go on: the mass of x^−0.999 falls by e over it
_PLAIN_FALL = -0.25  # a mass that falls with this slope needs no closer look

# Ends that follow no power law.
_STRETCHES = 6  # the probes are cut into this many stretches, and the crests of the last two are compared
_LONGEST_STRETCH = 40  # in octaves
_LAST_PROBES, _LOG_MARGIN = 4, 2  # the mass beyond is put at e² times the highest of the last few probes
_STEEP_FALL = -2.0  # of the log mass in an octave; a fall this steep that still quickens is an exponential's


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
    reach: Array  # how far the nodes must go, in log distance from the middle of the piece
    is_doubtful: Mask  # the mass does not plainly die away
    is_spike: Mask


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

    @cached_property
    def legible(self) -> Mask:
        return until_noise(is_legible(self.log, self.error))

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
    return table[np.arange(len(table))[:, None], np.maximum(octave, 0)]


def _deepest(allowed: Mask) -> Indices:
    """Returns the last allowed octave of each row, or 0 if there is none."""
    return np.asarray(np.where(allowed, np.arange(_OCTAVES), 0).max(axis=1, keepdims=True))


def approaches(curve: LogScaledCurve, low: float, high: float, breakpoints: Array) -> Iterator[tuple[float, Array]]:
    """Yields each end of each piece, with the reliable logs of the function an octave at a time towards it."""
    halves = Halves.between(edges_of(low, high, breakpoints))
    probes = _Probes.of(curve, halves)
    for end, row, reliable in zip(halves.end.ravel(), probes.log, probes.reliable(_RELIABLE_ERROR), strict=True):
        yield float(end), row[reliable]


def _last_usable(probes: _Probes, halves: Halves, reliable: Mask, noise: float) -> tuple[Indices, Mask]:
    """Returns the octave at which the power law takes over, and whether the end is singular."""
    last = _deepest(reliable)
    singular = probes.rise(last) > _SINGULAR_SLOPE * _BASELINE * _LOG_2
    # Near a pole away from 0, the nodes themselves round too coarsely to be used.
    well_resolved = np.exp2(probes.exponent) * noise >= _WELL_RESOLVED * np.abs(halves.anchor)
    coarse = _deepest(reliable & well_resolved)
    return np.where(singular & (coarse >= _LEAST_COARSE_OCTAVES), coarse, last), singular


def _power_law(probes: _Probes, last: Indices) -> tuple[Array, Array, Mask]:
    """Returns the slope of the log mass, how fast that bends, and whether it is steady enough to go by."""
    slope = probes.slope(last)
    change = slope - probes.slope(last - _BASELINE)
    bend = change / (_BASELINE * _LOG_2 * slope**2)
    steady = (last >= _LEAST_OCTAVES) & (np.abs(change) < _STEADY_CHANGE)
    return slope, bend, steady


def _fall(probes: _Probes, deepest: Indices) -> Array:
    """Returns the slope of the log mass at the deepest probe. If the crests fall more slowly, it is theirs."""
    slope, _, steady = _power_law(probes, deepest)
    length = np.clip(deepest // _STRETCHES, _BASELINE, _LONGEST_STRETCH)
    recent, older = probes.highest(deepest, length), probes.highest(deepest - length, length)
    of_crests = np.where(recent == -np.inf, -np.inf, (recent - older) / (length * _LOG_2))
    is_slowing = (slope > probes.slope(deepest - _BASELINE)) & (slope < 0) & (probes.rise(deepest - _BASELINE) < 0)
    return np.fmax(np.where(steady | is_slowing, slope, -np.inf), of_crests)


def _fades(probes: _Probes, last: Indices) -> Mask:
    """Returns whether the function falls faster and faster until it sinks into rounding, as 1 − tanh x does."""
    first, second, third = (_at(probes.log_mass, last - back) for back in (2, 1, 0))
    is_quickening = third - second < np.minimum(second - first, _STEEP_FALL)
    # One more octave will be evaluated, so that must neither overflow nor be undefined.
    can_go_on = (last < _OCTAVES - 1) & (_at(probes.log, np.minimum(last + 1, _OCTAVES - 1)) < np.inf)
    return np.asarray(is_quickening & np.isfinite(third) & (last >= 1) & can_go_on)


def _log_faded(probes: _Probes, last: Indices) -> Array:
    """Returns the log of a bound on the mass beyond the octave after `last`, where a function has faded."""
    after = np.minimum(last + 1, _OCTAVES - 1)
    carried_on = 2 * _at(probes.log_mass, last) - _at(probes.log_mass, last - 1)
    seen = _at(probes.log_mass, after) + np.log1p(_at(probes.error, after))
    # A trough of an oscillation can look like fading, but the probes beyond it rise again.
    beyond = np.where(probes.legible & (np.arange(_OCTAVES) > after), probes.log_mass + _LOG_MARGIN, -np.inf)
    return np.asarray(np.maximum(np.where(np.isfinite(seen), seen, carried_on), beyond.max(axis=1, keepdims=True)))


def _log_drift(probes: _Probes, last: Indices, slope: Array, bend: Array) -> Array:
    """Returns the log of the error in the area of a power law, mass/slope, that comes from its bend and rounding."""
    error = _at(probes.error, last)
    slope_error = error + _FLOAT_SPACING * np.abs(_at(probes.log, last))
    return np.asarray(_at(probes.log_mass, last) + np.log((2 * np.abs(bend) + error - slope_error / slope) / -slope))


def _log_misfit(probes: _Probes, last: Indices, deepest: Indices, slope: Array) -> Array:
    """Returns the log of the mass by which the deeper probes, noisy as they are, depart from the power law."""
    deeper = probes.legible & (np.arange(_OCTAVES) > last)
    rows, octaves = np.nonzero(deeper)
    seen = np.exp(probes.log_mass[deeper] - _at(probes.log_mass, last)[rows, 0])
    expected = np.exp(slope[rows, 0] * _LOG_2 * (octaves - last[rows, 0]))
    misfit = np.fmax(np.abs(seen - expected) - seen * probes.error[deeper], 0.0)
    # A stronger pole that only comes into sight at the end may go on for long.
    misfit[(octaves == deepest[rows, 0]) & (seen > _EMERGING * expected)] *= _EMERGING_LENGTH
    return np.asarray(_at(probes.log_mass, last) + np.log(np.bincount(rows, misfit, len(last)))[:, None])


def _log_misplaced(probes: _Probes, halves: Halves, last: Indices) -> Array:
    """Returns the log of the area that is in doubt because a jump is placed only to the nearest float."""
    log_height = _at(probes.log_mass, last) - probes.log_distance(last)
    return log_height + np.log(_FLOAT_SPACING * np.abs(halves.anchor))


def probe(curve: LogScaledCurve, halves: Halves, noise: float, is_spike: SpikeTest | None = None) -> Ends:
    """Returns the power law at each end, from the probes whose relative error is below `noise`."""
    probes = _Probes.of(curve, halves)
    reliable = probes.reliable(noise)
    last, singular = _last_usable(probes, halves, reliable, noise)
    deepest = np.maximum(_deepest(probes.legible), last)
    log_mass, fall = _at(probes.log_mass, last), _fall(probes, deepest)

    slope, bend, steady = _power_law(probes, last)
    modelled = steady & (slope < 0)
    fades = ~modelled & _fades(probes, last)

    log_model_error = np.logaddexp(_log_drift(probes, last, slope, bend), _log_misfit(probes, last, deepest, slope))
    log_left_out = probes.highest(last, _LAST_PROBES) + _LOG_MARGIN - np.log(np.clip(-fall, _FLOAT_SPACING, 1))
    log_error = np.where(modelled, log_model_error, np.where(fades, _log_faded(probes, last), log_left_out))
    log_misplaced = np.where(singular | halves.outward, -np.inf, _log_misplaced(probes, halves, last))
    log_error = np.logaddexp(log_error, log_misplaced)

    # A spike leaves the power law somewhere beyond the probes.
    spikes = np.zeros_like(singular)
    if is_spike and (growing := (fall > _SINGULAR_SLOPE) & ~halves.outward & (halves.anchor != 0)).any():
        spikes[growing] = is_spike(halves.anchor[growing])
        log_unseen = _at(probes.log_mass, deepest) - np.log(np.maximum(-fall, _FLOAT_SPACING))
        log_error = np.where(spikes, np.logaddexp(log_error, log_unseen), log_error)

    # With no reliable probe the function is all rounding noise, and every node may as well be evaluated.
    blind = ~reliable.any(axis=1, keepdims=True)
    cut = np.where(blind, _deepest(probes.resolved), last + fades)
    log_distance = probes.log_distance(cut)
    log_error = np.where(blind, np.where(halves.outward, -np.inf, _at(probes.log_mass, cut) + _LOG_MARGIN), log_error)
    modelled &= log_mass > -np.inf
    return Ends(
        log_distance=log_distance,
        log_mass=np.where(modelled, log_mass, -np.inf),
        slope=np.where(modelled, slope, -1.0),
        sign=_at(probes.sign, last),
        log_error=np.where(np.isnan(log_error) | (blind & (log_error == np.inf)), -np.inf, log_error),
        reach=np.where(modelled, _reach(probes, last, slope), np.abs(log_distance - halves.log_width)),
        is_doubtful=(fall > _PLAIN_FALL) & (probes.legible.sum(axis=1, keepdims=True) >= _LEAST_OCTAVES),
        is_spike=spikes,
    )


def _reach(probes: _Probes, last: Indices, slope: Array) -> Array:
    """Returns how far a power law must be followed. It may start late, as that of 1/(x + 1e-20) does."""
    log_mass = np.where(np.arange(_OCTAVES) <= last, probes.log_mass, -np.inf)
    matters = log_mass > np.fmax.reduce(log_mass, axis=1, keepdims=True) - _TAIL_FALL
    return np.asarray(np.maximum(-_TAIL_FALL / slope, _LOG_2 * _deepest(matters)))


def verdicts(curve: LogScaledCurve, halves: Halves, ends: Ends) -> Iterator[tuple[int, Verdict]]:
    """Yields the row of each doubtful end, with whether the integral converges there."""
    for row in map(int, np.flatnonzero(ends.is_doubtful)):
        anchor, side, log_width = (float(column[row, 0]) for column in (halves.anchor, halves.side, halves.log_width))
        first_octave = math.floor(log_width / _LOG_2) - 2
        verdict = judge(curve, anchor, side, first_octave, bool(halves.outward[row, 0]))
        yield row, Verdict.UNDECIDED if verdict is Verdict.DIVERGES and ends.is_spike[row, 0] else verdict
