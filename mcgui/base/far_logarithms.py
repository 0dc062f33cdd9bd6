"""Logarithms of special functions, for arguments so far out that the functions themselves leave floating point."""

from typing import Any

import numpy as np
from numpy.polynomial.polynomial import polyval

from mcgui.base.arrays import Numeric
from mcgui.base.special_functions import log_beta, log_gamma

_FRACTION_DEPTH = 20  # some thirty standard deviations out, a tail's continued fraction has settled by then
_LEADING_TERM_BELOW = 1e-6  # here the first term of a Bessel function's power series is right to twelve digits
# Debye's polynomials u_k(p)/p^k, in p² (DLMF 10.41.10).
_DEBYE = (
    np.array([3, -5]) / 24,
    np.array([81, -462, 385]) / 1152,
    np.array([30375, -369603, 765765, -425425]) / 414720,
    np.array([4465125, -94121676, 349922430, -446185740, 185910725]) / 39813120,
)


def log_gamma_above(a: Numeric, x: Numeric) -> Any:
    """Returns log Q(a, x) for x far above a, from Legendre's continued fraction."""
    rest: Any = 0.0
    for k in range(_FRACTION_DEPTH, 0, -1):
        rest = k * (a - k) / (x - a + 2 * k + 1 + rest)
    return np.where(x > a, a * np.log(x) - x - log_gamma(a) - np.log(x - a + 1 + rest), np.nan)


def log_gamma_below(a: Numeric, x: Numeric) -> Any:
    """Returns log P(a, x) for x far below a (DLMF 8.9.1)."""
    rest: Any = 0.0
    for k in range(_FRACTION_DEPTH, 0, -1):
        rest = -(a + k - 1) * x / (a + 2 * k - 1 + k * x / (a + 2 * k + rest))
    return np.where(x < a, a * np.log(x) - x - log_gamma(a) - np.log(a + rest), np.nan)


def log_beta_tail(a: Numeric, b: Numeric, log_x: Numeric) -> Any:
    """Returns log Iₓ(a, b) for x far below the mean (DLMF 8.17.22)."""
    x = np.exp(log_x)
    rest: Any = 0.0
    for k in range(_FRACTION_DEPTH, 0, -1):
        rest = k * (b - k) * x / ((a + 2 * k - 1) * (a + 2 * k)) / (1 + rest)
        rest = -(a + k - 1) * (a + b + k - 1) * x / ((a + 2 * k - 2) * (a + 2 * k - 1)) / (1 + rest)
    log = a * log_x + b * np.log(-np.expm1(log_x)) - np.log(a) - log_beta(a, b) - np.log1p(rest)
    return np.where((a > 0) & (b > 0), log, np.nan)


def _debye(order: Numeric, x: Numeric, sign: int) -> Any:
    """Returns the expansion of log I (sign 1) or log K (sign −1) that holds when the order or x is large."""
    size = np.hypot(order, x)
    series = sum(polyval(np.square(order / size), u) * (sign / size) ** k for k, u in enumerate(_DEBYE, 1))
    return sign * (size - np.abs(order) * np.arcsinh(np.abs(order) / x)) - np.log(2 * size) / 2 + np.log1p(series)


def log_bessel_i(order: Numeric, x: Numeric) -> Any:
    # A negative order that is not whole adds a multiple of K, which is negligible only for larger x.
    order = np.where((order == np.floor(order)) | (x > -2 * order), np.abs(order), np.where(order > 0, order, np.nan))
    leading = order * np.log(x / 2) - log_gamma(order + 1)
    return np.where(x < _LEADING_TERM_BELOW, leading, _debye(order, x, 1) - np.log(np.pi) / 2)


def log_bessel_k(order: Numeric, x: Numeric) -> Any:
    leading = log_gamma(np.abs(order)) - np.log(2) - np.abs(order) * np.log(x / 2)
    return np.where(x < _LEADING_TERM_BELOW, leading, _debye(order, x, -1) + np.log(np.pi) / 2)
