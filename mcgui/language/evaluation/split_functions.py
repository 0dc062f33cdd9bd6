"""Functions of numbers in two parts: each as a simple head and a small rest, wherever it comes close to one.

Anywhere else, and for any other function, the whole value goes into the tail.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.polynomial.polynomial import polyval

from mcgui.base.arrays import any_of
from mcgui.language.distributions.families import DENSITIES, PROBABILITIES, QUANTILES, UPPER
from mcgui.language.distributions.family import Family
from mcgui.language.evaluation.log_scaled import LogScaled, call_log_scaled
from mcgui.language.evaluation.split import HALF, ONE, TWO, Split

_NEAR = 0.05  # further from its head, a function loses too few digits to it to matter
_TERMS = 16  # of a Taylor series; within that distance, the next is below rounding
_SERIES_ERROR = 1e-15
_ROOT_HALF = Split.of(math.sqrt(0.5))


def _series(coefficient: Callable[[int], float], first: int, step: int) -> list[float]:
    return [coefficient(k) if k >= first and (k - first) % step == 0 else 0.0 for k in range(_TERMS)]


def _alternating(series: list[float]) -> list[float]:
    """Returns the series of sin from that of sinh, and so on."""
    return [term * (-1) ** (k // 2) for k, term in enumerate(series)]


def _quotient(top: list[float], bottom: list[float]) -> list[float]:
    series: list[float] = []
    for k, term in enumerate(top):
        series.append(term - sum(earlier * bottom[k - j] for j, earlier in enumerate(series)))
    return series


_exponential = partial(_series, lambda k: 1 / math.factorial(k))
_SINH, _COSH = _exponential(1, 2), _exponential(0, 2)
_ASIN = _series(lambda k: math.comb(k - 1, k // 2) / (2 ** (k - 1) * k), 1, 2)
_ATANH = _series(lambda k: 1 / k, 1, 2)
_I0 = _series(lambda k: 1 / (2**k * math.factorial(k // 2) ** 2), 0, 2)
_EVEN_OR_ODD = {
    ("sinh", "sin"): _SINH,
    ("cosh", "cos"): _COSH,
    ("tanh", "tan"): _quotient(_SINH, _COSH),
    ("sech", "sec"): _quotient([1.0] + [0.0] * (_TERMS - 1), _COSH),
    ("asin", "asinh"): _ASIN,
    ("atanh", "atan"): _ATANH,
    ("i0", "j0"): _I0,
}
# Taylor series at 0. In each, the coefficients up to the first power of the argument are exact as floats.
_TAYLOR = {
    "exp": _exponential(0, 1),
    "expm1": _exponential(1, 1),
    "log1p": _series(lambda k: (-1) ** (k + 1) / k, 1, 1),
    **{name: series for (name, _), series in _EVEN_OR_ODD.items()},
    **{name: _alternating(series) for (_, name), series in _EVEN_OR_ODD.items()},
}


def _by_taylor(series: list[float], y: Split) -> Split:
    first, second = [k for k, term in enumerate(series) if k and term][:2]
    factor = LogScaled.of(polyval(y.whole.value, series[second:]), _SERIES_ERROR)
    rest = factor * y.whole ** LogScaled.of(second, 0.0)
    return Split.of(series[0], rest) + Split.of(series[first]) * y.power(first)


def _plain(op: str, *args: Split) -> Split:
    return Split(0.0, call_log_scaled(op, [arg.whole for arg in args]))


def _other_tail(op: str) -> str:
    return op.removesuffix(UPPER) if op.endswith(UPPER) else op + UPPER


def _less(op: str) -> Callable[..., Split]:
    return lambda *args: -_plain(op, *args)


def _normal_excess(x: Split, mean: Split, sd: Split) -> Split:
    return HALF * _plain("erf", _ROOT_HALF * (x - mean) / sd)


def _atan_rest(y: Split) -> Split:
    return -_by_taylor(_TAYLOR["atan"], ONE / y)


# The values that each function levels off at or passes through, each with how far the function is from it.
_RESTS: dict[str, dict[float, Callable[..., Split]]] = {
    **{op: {1: _less(_other_tail(op))} for op in PROBABILITIES},
    "pnorm": {1: _less("pnorm_upper"), 0.5: _normal_excess},
    "pnorm_upper": {1: _less("pnorm"), 0.5: lambda *args: -_normal_excess(*args)},
    "gammainc": {1: _less("gammaincc")},
    "gammaincc": {1: _less("gammainc")},
    "betainc": {1: lambda a, b, x: -_plain("betainc", b, a, ONE - x)},
    "erf": {1: _less("erfc"), -1: lambda y: _plain("erfc", -y)},
    "erfc": {1: _less("erf"), 2: lambda y: -_plain("erfc", -y)},
    "expit": {1: lambda y: -_plain("expit", -y), 0.5: lambda y: HALF * call_split("tanh", HALF * y)},
    "tanh": {1: lambda y: -TWO * _plain("expit", -TWO * y), -1: lambda y: TWO * _plain("expit", TWO * y)},
    "atan": {math.pi / 2: _atan_rest, -math.pi / 2: _atan_rest},
    "expm1": {-1: partial(_plain, "exp")},
}


def _log(y: Split, base: Split | None = None) -> Split:
    natural = call_split("log1p", y - ONE)
    return natural if base is None else natural / _plain("log", base)


def _opposite_quantile(op: str, p: Split, *parameters: Split) -> Split:
    return _plain(_other_tail(op), ONE - p, *parameters)


def _atanh(y: Split) -> Split:
    return HALF * (_plain("log", ONE + y) - _plain("log", ONE - y))


# Where the first argument is close to one of these values, the function in terms of the distance from it.
_NEAR_ARGUMENT: dict[str, dict[float, Callable[..., Split]]] = {
    **{op: {1: partial(_opposite_quantile, op)} for op in QUANTILES},
    "log": {1: _log},
    "log2": {1: lambda y: _log(y, TWO)},
    "log10": {1: lambda y: _log(y, Split.of(10.0))},
    "log1p": {-1: lambda y: _plain("log", ONE + y)},
    "logit": {1: lambda p: _plain("log", p / (ONE - p))},
    "atanh": {1: _atanh, -1: _atanh},
    "acos": {1: lambda y: TWO * _plain("asin", _plain("sqrt", HALF * (ONE - y)))},
    "acosh": {1: lambda y: TWO * _plain("asinh", _plain("sqrt", HALF * (y - ONE)))},
    "erfinv": {1: lambda y: _plain("erfcinv", ONE - y), -1: lambda y: -_plain("erfcinv", ONE + y)},
}
_RECIPROCALS = {"cot": "tan", "csc": "sin"}
_ROOTS = {"sqrt": 2, "cbrt": 3}


def _of_trials(family: Family, *args: Split) -> Split:
    *others, p = args
    failure = _plain("log", ONE - p).whole
    log = family.log_pdf_of_chances(_log(p).whole.value, failure.value, *(arg.whole.value for arg in others))
    return Split(0.0, LogScaled.from_log(log, error=np.nan_to_num(np.abs(log) * failure.error)))


def call_split(op: str, *args: Split) -> Split:
    """Returns a function's value in two parts."""
    y = args[0]
    if op in _RECIPROCALS:
        return ONE / call_split(_RECIPROCALS[op], y)
    if op == "abs":
        return (-y).where(y.whole.sign < 0, y)
    result = _plain(op, *args)
    if op in _ROOTS:
        return y.root(_ROOTS[op], result.tail)
    if op in DENSITIES and DENSITIES[op].trials:
        return _of_trials(DENSITIES[op], *args).where(np.abs(args[-1].whole.value - 1) < _NEAR, result)
    rough = result.tail.value
    if op in _TAYLOR and any_of(near := np.abs(y.whole.value) < _NEAR):
        result = _by_taylor(_TAYLOR[op], y).where(near, result)
    for level, rest in _RESTS.get(op, {}).items():
        if any_of(near := np.abs(rough - level) < _NEAR):
            result = (Split.of(level) + rest(*args)).where(near, result)
    for place, form in _NEAR_ARGUMENT.get(op, {}).items():
        if any_of(near := np.abs(y.whole.value - place) < _NEAR):
            result = form(*args).where(near, result)
    return result
