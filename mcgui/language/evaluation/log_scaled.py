"""Careful evaluation: values that neither overflow nor underflow, with a bound on their rounding error.

Quadrature asks for values at 1e±100, where exp(x²)·exp(−x²) is inf·0 and eˣ − 1 is pure noise.
The logarithm carries the first, and the error bound exposes the second.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from mcgui.base.arrays import Mask, Numeric, all_of, any_of, common_shape, spread_to
from mcgui.language.distributions.families import DENSITIES
from mcgui.language.evaluation.conditioning import STEPS, magnified_error
from mcgui.language.evaluation.functions import FUNCTIONS, OPERATORS, SPECIAL
from mcgui.language.evaluation.hazards import steep_argument
from mcgui.language.evaluation.logarithms import LOGARITHMS, SIGNS
from mcgui.language.tree import COMPARISONS, CONDITIONS, Apply, Name, Node, Number, Values

_EPS = 2.0**-53
NORMAL_LOG = 690.0  # inside e^±690 a float holds the value to full precision
_LOG_OVERFLOW = 709.0  # a function that gives infinity may be as small as e to this power
_NOISY = 1e-9  # a function is tried at both ends of the range of an argument with a larger relative error
_CLOSE_TO_ONE = 1e-4  # and, if it is steep at ±1, of one that is this close
_LIKE_ARGUMENT = ("sin", "tan", "asin", "atan", "sinh", "tanh", "asinh", "atanh", "expm1", "log1p")  # close to 0
_BESSELS = ("iv", "kv", "besseli", "besselk")
_LOG_BASES = {"log2": 2.0, "log10": 10.0}


def _finite(log: Numeric) -> Numeric:
    """Returns the size of `log`, or 0 for an exact zero or infinity, which carries no rounding."""
    return np.where(np.isinf(log), 0.0, np.abs(log))


@dataclass(frozen=True)
class LogScaled:
    value: Any  # the nearest float, which may be 0 or ±inf
    sign: Any
    log: Any  # of the magnitude
    error: Any  # relative
    lost: Any = -np.inf  # where the value is zero: the log of its absolute error

    @staticmethod
    def of(value: Numeric, error: Numeric = _EPS) -> LogScaled:
        value = np.asarray(value, dtype=float)
        return LogScaled(value, np.sign(value), np.log(np.abs(value)), error)

    @staticmethod
    def from_log(log: Numeric, sign: Numeric = 1.0, error: Numeric = 0.0) -> LogScaled:
        return LogScaled(sign * np.exp(log), sign * (log != -np.inf), log, error + 4 * _EPS * (1 + _finite(log)))

    @property
    def normal(self) -> Any:
        return np.abs(self.log) < NORMAL_LOG

    @property
    def log_error(self) -> Any:
        """Returns the log of the absolute error."""
        return np.where(self.sign == 0, self.lost, self.log + np.log(self.error))

    def blurred(self, log_error: Numeric) -> LogScaled:
        """Returns the same values, with this much more absolute error. An undefined amount adds none."""
        is_added = log_error > -np.inf
        if not any_of(is_added):
            return self
        error = self.error + np.where(is_added & (self.log < np.inf), np.exp(log_error - self.log), 0.0)
        lost = np.where(is_added & (self.sign == 0), np.logaddexp(self.lost, log_error), self.lost)
        return LogScaled(self.value, self.sign, self.log, error, lost)

    @property
    def _has_lost(self) -> bool:
        return isinstance(self.lost, np.ndarray) and any_of(self.lost > -np.inf)

    def where(self, condition: Mask | bool, other: LogScaled) -> LogScaled:
        if all_of(condition):
            return self
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return LogScaled(*(np.where(condition, mine, theirs) for mine, theirs in pairs))

    def __neg__(self) -> LogScaled:
        return LogScaled(-self.value, -self.sign, self.log, self.error, self.lost)

    def __mul__(self, other: LogScaled) -> LogScaled:
        product = self._scaled(other, self.value * other.value, self.log + other.log)
        if self._has_lost or other._has_lost:
            return product.blurred(np.fmax(self.lost + np.fmax(other.log, other.lost), other.lost + self.log))
        return product

    def __truediv__(self, other: LogScaled) -> LogScaled:
        quotient = self._scaled(other, self.value / other.value, self.log - other.log, other.sign == 0)
        if any_of(is_unknown := (other.log == np.inf) & (other.error == np.inf)):
            quotient = quotient.blurred(np.where(is_unknown, self.log - _LOG_OVERFLOW, -np.inf))
        return quotient.blurred(self.lost - other.log) if self._has_lost else quotient

    def _scaled(self, other: LogScaled, value: Numeric, log: Numeric, pole: Mask | bool = False) -> LogScaled:
        sign, error = self.sign * (other.sign + pole), self.error + other.error + _EPS
        direct = LogScaled(value, sign, log, error)
        plain = self.normal & other.normal & direct.normal
        if all_of(plain):
            return direct
        return direct.where(plain, LogScaled.from_log(log, sign, error + _EPS * _finite(self.log)))

    def __add__(self, other: LogScaled) -> LogScaled:
        result = LogScaled.of(self.value + other.value)
        if all_of(self.normal & other.normal & result.normal):  # as most sums are, with no zero and nothing to scale
            noise = np.abs(self.value) * self.error + np.abs(other.value) * other.error
            if all_of(noise < np.inf):
                return LogScaled(result.value, result.sign, result.log, noise / np.abs(result.value) + _EPS)
        top = np.maximum(self.log, other.log)
        top = np.where(np.isinf(top), 0.0, top)
        mine, theirs = np.exp(self.log - top), np.exp(other.log - top)
        plain = np.abs(top) < NORMAL_LOG
        if not all_of(plain):
            total = self.sign * mine + other.sign * theirs
            result = result.where(plain, LogScaled.from_log(top + np.log(np.abs(total)), np.sign(total)))
        noise = np.where(mine > 0, mine * self.error, 0) + np.where(theirs > 0, theirs * other.error, 0)
        error = np.where(noise > 0, noise * np.exp(top - result.log), 0.0) + result.error
        cancelled = result.sign == 0
        lost = np.where(cancelled, top + np.log(noise), -np.inf) if any_of(cancelled) else -np.inf
        summed = LogScaled(result.value, result.sign, result.log, error, lost)
        return summed.blurred(np.maximum(self.lost, other.lost)) if self._has_lost or other._has_lost else summed

    def __pow__(self, other: LogScaled) -> LogScaled:
        log = np.where(other.value == 0, 0.0, other.value * self.log)
        sign = np.where(self.sign < 0, np.power(-1.0, other.value), 1.0) + 0 * self.sign
        error = np.abs(other.value) * self.error + _finite(log) * other.error
        direct = LogScaled(np.power(self.value, other.value), sign, log + 0 * sign, error + _EPS)
        plain = self.normal & direct.normal
        result = direct if all_of(plain) else direct.where(plain, LogScaled.from_log(direct.log, sign, error))
        return result.blurred(self.lost * np.where(other.value > 0, other.value, np.nan)) if self._has_lost else result


ZERO = LogScaled(0.0, 0.0, -np.inf, 0.0)


def evaluate_log_scaled(node: Node, values: Values) -> LogScaled:
    """Evaluates a lowered tree. The fields of the result have the shape of the values."""
    with np.errstate(all="ignore"):
        result = _evaluate(node, values)
    shape = common_shape(values.values())
    return LogScaled(*(spread_to(np.asarray(part), shape) for part in vars(result).values()))


def _evaluate(node: Node, values: Values) -> LogScaled:
    if isinstance(node, Number):
        return LogScaled.of(node.value, 0.0)
    if isinstance(node, Name):
        return LogScaled.of(values[node.name])
    args = [_evaluate(arg, values) for arg in node.args]
    match node.op:
        case "add":
            return reduce(LogScaled.__add__, args)
        case "mul":
            result = reduce(LogScaled.__mul__, args)
        case "div":
            result = args[0] / args[1]
        case "neg":
            return -args[0]
        case "pow":
            return args[0] ** args[1]
        case "ifelse":
            return args[1].where(args[0].sign != 0, args[2])
        case _:
            return call_log_scaled(node.op, args, steep_argument(node))
    for index in strong_zeros(node):
        result = result.where(args[index].sign != 0, ZERO)
    return result


def strong_zeros(node: Apply) -> list[int]:
    """Returns the operands whose zero makes a product or quotient zero, so that (x > 0)·log x is defined everywhere."""
    return [index for index, arg in enumerate(node.args[: None if node.op == "mul" else 1]) if _is_guarded(arg)]


def _is_guarded(node: Node) -> bool:
    if isinstance(node, Number | Name):
        return False
    return bool(strong_zeros(node)) if node.op in ("mul", "div", "neg") else node.op in (*CONDITIONS, *DENSITIES)


def call_log_scaled(op: str, args: list[LogScaled], steep: int | None = None) -> LogScaled:
    """Returns a function's value, with the error that its arguments pass on. It is steep at ±1 in one, or none."""
    result = _call(op, args)
    if op in CONDITIONS:
        return result
    for index, arg in enumerate(args):
        is_noisy = (arg.error > _NOISY) | (arg.lost > -np.inf)
        if index == steep and op != "log":  # which knows its own slope
            is_noisy = is_noisy | (np.abs(arg.log) < _CLOSE_TO_ONE)
        if any_of(is_noisy):
            is_noisy = is_noisy & np.isfinite(arg.log_error)
            log_step = np.fmax(arg.log_error, arg.log + np.log(2 * _EPS))  # at least to the next float
            for side in (-1.0, 1.0):
                moved = LogScaled(arg.value, arg.sign, arg.log, 0.0) + LogScaled.from_log(log_step, side)
                change = _call(op, [*args[:index], moved, *args[index + 1 :]]) + -result
                result = result.blurred(np.where(is_noisy, change.log, -np.inf))
    return result


def _call(op: str, args: list[LogScaled]) -> LogScaled:
    first, x = args[0], args[0].value
    if op == "exp":
        return LogScaled.from_log(x, error=_finite(x) * np.where(x == 0, 0.0, first.error))
    if op == "sqrt":
        return first ** LogScaled.of(0.5, 0.0)
    if op == "abs":
        return LogScaled(np.abs(x), np.abs(first.sign), first.log, first.error, first.lost)
    if op == "log" and len(args) == 1:
        value = np.where(first.sign < 0, np.nan, np.where(first.normal, np.log(x), first.log))
        return LogScaled.of(value).blurred(np.log(first.error))
    if op in ("sin", "cos") and any_of(overflowed := np.isinf(x) & np.isfinite(first.log)):
        return _call(op, [LogScaled.of(1.0, np.inf).where(overflowed, first)])
    if op in DENSITIES:
        plain = [arg.value for arg in args]
        log = DENSITIES[op].log_pdf(*plain)
        if DENSITIES[op].trials and any_of(underflowed := (args[-1].log < -NORMAL_LOG) & (args[-1].sign > 0)):
            log = np.where(underflowed, DENSITIES[op].log_pdf_of_chances(args[-1].log, 0.0, *plain[:-1]), log)
        return LogScaled.from_log(log)
    result = _of_floats(op, args)
    is_beyond = reduce(np.logical_or, [~arg.normal & np.isfinite(arg.log) for arg in args])
    if not any_of(is_beyond):
        return result
    if beyond := _beyond_floats(op, args):
        return beyond.where(is_beyond, result)
    # A zero that comes of an argument's underflow is only known to be small.
    return result.blurred(np.where(is_beyond & (first.log < 0) & (result.sign == 0), -NORMAL_LOG, -np.inf))


def _of_floats(op: str, args: list[LogScaled]) -> LogScaled:
    """Returns a function of the nearest floats. The value itself may be beyond them."""
    plain = [arg.value for arg in args]
    value = (FUNCTIONS.get(op) or OPERATORS[op]).call(*plain)
    if op in CONDITIONS:
        return LogScaled.of(value, 0.0)
    error: Numeric = _EPS + sum(np.minimum(arg.error, 1.0) for arg in args)
    if op in FUNCTIONS and op not in STEPS:
        error = np.maximum(error, magnified_error(FUNCTIONS[op].call, plain, [arg.error for arg in args], value))
    result = LogScaled.of(value, error)
    if all_of(result.normal):
        return result
    if op in LOGARITHMS:
        log, sign = LOGARITHMS[op](*plain), SIGNS[op](*plain) if op in SIGNS else 1.0
        # SciPy's Bessel functions give up on large arguments. Any other undefined value stays so.
        is_far = (np.abs(log) >= NORMAL_LOG) & (np.isfinite(log) | (np.sign(log) == np.sign(result.log)))
        is_far &= ~np.isnan(value) | (op in _BESSELS)
        return result.where(result.normal | ~is_far, LogScaled.from_log(log, sign))
    if op in SPECIAL:
        return LogScaled.of(value, np.where(np.isinf(value), np.inf, result.error))
    return result


def _beyond_floats(op: str, args: list[LogScaled]) -> LogScaled | None:
    """Returns a function of arguments that no float can hold, or None if the nearest floats must do."""
    first = args[0]
    if op in COMPARISONS:
        return _of_floats(op, [LogScaled.of((first + -args[1]).sign), ZERO])
    if op in (*CONDITIONS, "sign"):
        return _of_floats(op, [LogScaled.of(arg.sign) for arg in args])
    if op in ("max", "min"):
        best, side = first, 1 if op == "max" else -1
        for other in args[1:]:
            best = best.where((side * (best + -other).sign >= 0) | np.isnan(best.sign), other)
        return best
    if op == "log" or op in _LOG_BASES:
        return _call("log", [first]) / _call("log", [args[1] if op == "log" else LogScaled.of(_LOG_BASES[op])])
    if op == "cbrt":
        return LogScaled.from_log(first.log / 3, first.sign, first.error)
    if op in ("log1p", "asinh", "acosh"):
        large = _call("log", [first]) if op == "log1p" else LogScaled.of(first.sign * (first.log + np.log(2)))
        large = large.where((first.sign > 0) | (op == "asinh"), LogScaled.of(np.nan))
        return large.where(first.log > 0, LogScaled.of(np.nan) if op == "acosh" else first)
    if op in _LIKE_ARGUMENT:
        return first.where(first.log < 0, _of_floats(op, args))
    return None
