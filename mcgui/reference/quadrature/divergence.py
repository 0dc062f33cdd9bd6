"""Whether an integral converges at an end where the function does not plainly die away.

The evidence is the log mass, log(|f|·distance), at evenly spaced depths as far in as floats allow. The integral
diverges only if its steps follow a pattern that never turns down. Anything else that does not fall is left undecided.
"""

from __future__ import annotations

import math
from enum import Enum, auto

import numpy as np

from mcgui.base.arrays import Array
from mcgui.reference.quadrature.curve import LogScaledCurve, evaluate, is_legible, until_noise

_FLOAT_OCTAVES = 1020  # powers of two within this are normal floats
_RESOLVED = 2.0**-50  # a few floats from the anchor, relative to it
_LEAST_OCTAVES = 4  # a shorter approach shows no trend
_DEPTHS = 9  # over the deeper half of the approach, where other terms have died away
# At each depth the highest of many nearby values is taken, so that an oscillation is judged by its crests.
_WINDOW = 1 + 0.02 * np.sort(np.arange(128) ** 2 * (math.sqrt(5) - 1) / 2 % 1)
_CREST = 6  # the spread of this many highest values tells how well a crest was hit
_SAFETY = 3  # times the estimated noise of a step
_CLEAR, _SHARP = 10, 1000  # a step this many times its noise has a size; and has one that shows how it changes
_SHORTFALL = 0.2  # relative; a trend carried on from three steps is no more exact
_NEARLY_LEVEL = 0.05  # a slope of the log mass
_QUICK_RATIO, _SLOW_RATIO = 0.6, 0.8  # of a step to the last: those of a power die out faster, and a logarithm's slower
_STEADY_RATIO = 1.05  # two such ratios within this factor are alike
_LIMIT_SLACK = 1e-3  # relative to the last step; the limit of the steps is found about this well
_SLACK = 0.01  # relative, in the patterns of a logarithm, whose other terms die out slowly


class Verdict(Enum):
    CONVERGES = auto()
    DIVERGES = auto()
    UNDECIDED = auto()


def judge(curve: LogScaledCurve, anchor: float, side: float, first_octave: float, outward: bool) -> Verdict:
    """Follows the curve from 2**first_octave beside the anchor, in to the anchor or out to infinity."""
    last_octave = _last_legible(curve, anchor, side, first_octave, outward)
    if abs(last_octave - first_octave) < _LEAST_OCTAVES:
        return Verdict.CONVERGES  # Nothing speaks against it, and the error of the end still counts.
    octaves = np.linspace((first_octave + last_octave) / 2, last_octave, _DEPTHS)
    x = anchor + side * np.exp2(octaves)[:, None] * _WINDOW
    _, log, error = evaluate(curve, x)
    log_mass = np.where(is_legible(log, error), log + np.log(np.abs(x - anchor)), -np.inf)
    crest = np.argsort(-log_mass)[:, :_CREST]
    highest, error = np.take_along_axis(log_mass, crest, 1), np.take_along_axis(error, crest, 1)
    if not np.isfinite(highest).all():
        return Verdict.UNDECIDED
    is_monotone = np.all(np.abs(np.diff(crest)) == 1, axis=1)
    noise = np.where(is_monotone, 0.0, highest[:, 0] - highest[:, -1]) + error[:, 0] + np.spacing(np.abs(octaves))
    spacing = abs(octaves[1] - octaves[0]) * math.log(2)
    return _trend(np.diff(highest[:, 0]), _SAFETY * (noise[1:] + noise[:-1]), spacing)


def _last_legible(curve: LogScaledCurve, anchor: float, side: float, first_octave: float, outward: bool) -> float:
    """Returns the deepest octave at which the curve is neither rounding noise nor an overflow."""
    octaves = first_octave + np.arange(2 * _FLOAT_OCTAVES) * (1 if outward else -1)
    octaves = octaves[(np.abs(octaves) < _FLOAT_OCTAVES) & (np.exp2(octaves) >= _RESOLVED * abs(anchor))]
    _, log, error = evaluate(curve, anchor + side * np.exp2(octaves))
    # The octave before the last leaves room for the window.
    legible = octaves[:-1][(until_noise(is_legible(log, error)) & np.isfinite(log))[1:]]
    return float(legible[-1]) if len(legible) else first_octave


def _trend(steps: Array, noise: Array, spacing: float) -> Verdict:
    """Reads the steps of the log mass, which are `spacing` apart in log distance."""
    # Noise makes no even fall, so that counts however slight it is.
    if np.ptp(steps) < _SLACK * -steps.max():
        return Verdict.CONVERGES
    if np.all(np.abs(steps) <= noise):
        return Verdict.DIVERGES if noise.min() < _NEARLY_LEVEL * spacing else Verdict.UNDECIDED
    # Noise grows with depth, so the last three steps that stand clear of it tell the most.
    sharp, clear = (np.flatnonzero(np.abs(steps) > times * noise).max(initial=0) for times in (_SHARP, _CLEAR))
    last = sharp if sharp >= 2 else max(clear, 2)
    recent, blur = steps[last - 2 : last + 1], float(noise[last - 1 : last + 1].max())
    # The noisier steps that follow must not fall short of that trend.
    ratio = np.clip(recent[-1] / recent[-2], 0, 1) if recent[-1] > 0 else 1.0
    expected = recent[-1] * ratio ** np.arange(1, len(steps) - last)
    keeps_up = np.all(steps[last + 1 :] >= expected - _SHORTFALL * np.abs(expected) - noise[last + 1 :])
    if keeps_up and _never_turns(recent, blur, spacing):
        return Verdict.DIVERGES
    is_falling = steps[-1] < noise[-1] and recent[-1] < 0 and recent[-1] < _SLOW_RATIO * recent[-2]
    return Verdict.CONVERGES if is_falling else Verdict.UNDECIDED


def _never_turns(steps: Array, noise: float, spacing: float) -> bool:
    """Returns whether three steps belong to a mass that rises for ever, levels off, or falls as slowly as 1/log."""
    first, second, third = map(float, steps)
    if abs(third) <= _CLEAR * noise:
        # Level by now, if the steps have died out as a power does, and not merely sunk into the noise.
        return abs(second) < _QUICK_RATIO * abs(first) and abs(third - second * (second / first)) <= noise
    if third > 0 and min(second, first) > 0 and third >= second - noise:
        return True
    if min(first * second, second * third) <= 0:
        return False
    ratio, earlier_ratio = third / second, second / first
    is_geometric = 1 / _STEADY_RATIO < ratio / earlier_ratio < _STEADY_RATIO
    if is_geometric and ratio < _QUICK_RATIO and abs(third) < _NEARLY_LEVEL * spacing:
        # Steps that die out must leave no steady fall behind, as those of (1 + 100√x)·x^−0.9999 do.
        return third - (third - second) ** 2 / (third - 2 * second + first) > -noise - _LIMIT_SLACK * abs(third)
    if third < 0:
        # A mass like 1/log^p has steps whose reciprocals move by 1/p, and its integral diverges up to p = 1.
        return is_geometric and ratio > _SLOW_RATIO and third - second - noise >= (1 - _SLACK) * second * third
    # A rise that slows, as that of x^a log^p x does, has steps on a hyperbola whose limit has the sign of a.
    slowing, earlier_slowing = second - third, first - second
    if earlier_slowing <= slowing:
        return False
    return third - slowing * (earlier_slowing + slowing) / (earlier_slowing - slowing) > -_LIMIT_SLACK * third
