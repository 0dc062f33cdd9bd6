"""Sine, cosine and tangent of long arrays, several times faster than NumPy's scalar loops.

Where NumPy vectorises the tangent, as it does with AVX-512, blocks of draws use that of half the angle. Elsewhere the
angle is split as k·(2π/SIZE) + r with |r| ≤ π/SIZE; a table gives the sine and cosine of the first part and two Taylor
terms those of r. The result is within a few ulp of NumPy's, and a small cosine within 1e-14 of its size.
"""

from typing import Any

import numpy as np
from numpy.lib.introspect import opt_func_info

from mcgui.base.arrays import Array, Counts

_SMALL_COSINE = 1 / 64  # below it, 1 − t² has lost six bits, and NumPy's own cosine is used
_SIZE = 1 << 13
_SHORT = 4096  # below this length, call overhead outweighs the gain
_LONG = 1 << 16  # a search for features has fewer points; its ties, and so saved runs, hang on the last bit
_LARGEST_ANGLE = 6e3  # keeps k below 2^23, so k times each leading part of the step is exact
# 2π in three parts, the first two of 30 bits (Cody and Waite's reduction).
_STEP = tuple(part / _SIZE for part in (6.283185303211212, 3.9683743166540886e-09, 2.068073192717642e-18))
_ROUNDER = 1.5 * 2.0**52  # adding it rounds to an integer and leaves that integer in the low bits

_quarter = np.sin(np.arange(_SIZE // 4 + 1) * (2 * np.pi / _SIZE))
_half = np.concatenate([_quarter, _quarter[-2:0:-1]])
_SINES = np.concatenate([_half, -_half])
_COSINES = np.roll(_SINES, -_SIZE // 4)
_MINUS_SINES = -_SINES
# Chebyshev fit of (1/4 − t²)·tan(πt)/t in t², highest power first; its error is below 1e-15.
_TANGENT = (
    -0.0006840931945004193,
    -0.0006843001468136772,
    -0.001994997722640045,
    -0.0043618610703329026,
    -0.009880986335100364,
    -0.022512862353590672,
    -0.05263664718783052,
    -0.13476940053235573,
    -0.5577362635652504,
    0.7853981633974488,
)
# With AVX-512, NumPy's tangent is four times as fast as the polynomial; without, it is a scalar loop.
_HAS_VECTOR_TANGENT = any(
    loops["dd"]["current"] in ("X86_V4", "AVX512_SKX") for loops in opt_func_info("^tan$", "float64").values() if loops
)
_STEEP = 256.0  # below this tangent, rounding the angle costs under 4e-14 of it


def _suits_tangent(x: Any) -> bool:
    return _HAS_VECTOR_TANGENT and np.size(x) >= _LONG


def _is_tabled(x: Any) -> bool:
    return np.size(x) >= _SHORT and bool(x.min() > -_LARGEST_ANGLE and x.max() < _LARGEST_ANGLE)


def _reduce(x: Array) -> tuple[Counts, Array]:
    k = x * (_SIZE / (2 * np.pi))
    k += _ROUNDER
    index = k.view(np.int64) & (_SIZE - 1)
    k -= _ROUNDER
    rest = k * -_STEP[0]
    rest += x
    rest -= k * _STEP[1]
    k *= _STEP[2]
    rest -= k
    return index, rest


def _rotate(x: Array, values: Array, slopes: Array) -> Array:
    index, rest = _reduce(x)
    value = values.take(index, mode="clip")
    slope = slopes.take(index, mode="clip")
    square = rest * rest
    slope *= rest
    # value·cos r + slope·sin r = value + s − r²·(value/2 + s/6 − value·r²/24), with s = slope·r
    np.multiply(square, -0.25, out=rest)
    rest += 3.0
    rest *= value
    rest += slope
    rest *= square
    rest *= -1 / 6
    rest += slope
    rest += value
    return rest


def _half_tangent(x: Array) -> Array:
    t = x * 0.5
    return np.tan(t, out=t)


def sin(x: Any) -> Any:
    if not _suits_tangent(x):
        return _rotate(x, _SINES, _COSINES) if _is_tabled(x) else np.sin(x)
    t = _half_tangent(x)
    below = t * t
    below += 1.0
    t += t
    t /= below
    return t


def cos(x: Any) -> Any:
    if not _suits_tangent(x):
        return _rotate(x, _COSINES, _MINUS_SINES) if _is_tabled(x) else np.cos(x)
    square = _half_tangent(x)
    square *= square
    result = 1.0 - square
    square += 1.0
    result /= square
    small = np.flatnonzero(np.abs(result, out=square) < _SMALL_COSINE)
    result.put(small, np.cos(x.take(small)))
    return result


def tan_pi(t: Array) -> Array:
    """Returns tan(πt) for |t| < 1/2."""
    if t.size < _SHORT:
        return np.tan(np.pi * t)
    return tan_pi_by_numpy(t) if _suits_tangent(t) else tan_pi_by_polynomial(t)


def tan_pi_by_numpy(t: Array) -> Array:
    """Returns NumPy's tangent, but near a pole the cotangent of the distance to it, which rounding cannot swamp."""
    result = np.multiply(t, np.pi, order="C")
    np.tan(result, out=result)
    steep = np.flatnonzero((result > _STEEP) | (result < -_STEEP))
    near = t.flat[steep]
    result.flat[steep] = np.copysign(1 / np.tan(np.pi * (0.5 - np.abs(near))), near)
    return result


def tan_pi_by_polynomial(t: Array) -> Array:
    """Returns P(t)/(1/4 − t²): the poles are exact and the rest is a polynomial in t²."""
    square = t * t
    result = square * _TANGENT[0]
    for coefficient in _TANGENT[1:-1]:
        result += coefficient
        result *= square
    result += _TANGENT[-1]
    result *= t
    np.subtract(0.5, t, out=square)
    result /= square
    np.add(0.5, t, out=square)
    result /= square
    return result
