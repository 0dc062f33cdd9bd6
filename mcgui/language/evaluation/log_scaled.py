"""Careful evaluation: values that neither overflow nor underflow, with a bound on their rounding error.

Quadrature asks for values at 1e±100, where exp(x²)·exp(−x²) is inf·0 and eˣ − 1 is pure noise.
The logarithm carries the first, and the error bound exposes the second.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np

from mcgui.base.arrays import Mask, Numeric
from mcgui.base.special_functions import log_beta, log_gamma, scipy_function
from mcgui.language.distributions.families import DENSITIES, PROBABILITIES, UPPER
from mcgui.language.distributions.family import Rule
from mcgui.language.evaluation.functions import FUNCTIONS, OPERATORS
from mcgui.language.tree import CONDITIONS, Name, Node, Number, Values

_EPS = 2.0**-53
NORMAL_LOG = 690.0  # inside e^±690 a float holds the value to full precision


def _finite(log: Numeric) -> Numeric:
    """Returns the size of `log`, or 0 for an exact zero or infinity, which carries no rounding."""
    return np.where(np.isinf(log), 0.0, np.abs(log))


@dataclass(frozen=True)
class LogScaled:
    value: Any  # the nearest float, which may be 0 or ±inf
    sign: Any
    log: Any  # of the magnitude
    error: Any  # relative
    lost: Any = -np.inf  # where a sum cancelled to zero: the log of its absolute error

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

    def where(self, condition: Mask | bool, other: LogScaled) -> LogScaled:
        if np.all(condition):
            return self
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return LogScaled(*(np.where(condition, mine, theirs) for mine, theirs in pairs))

    def __neg__(self) -> LogScaled:
        return LogScaled(-self.value, -self.sign, self.log, self.error, self.lost)

    def __mul__(self, other: LogScaled) -> LogScaled:
        return self._scaled(other, self.value * other.value, self.log + other.log)

    def __truediv__(self, other: LogScaled) -> LogScaled:
        return self._scaled(other, self.value / other.value, self.log - other.log, other.sign == 0)

    def _scaled(self, other: LogScaled, value: Numeric, log: Numeric, pole: Mask | bool = False) -> LogScaled:
        sign, error = self.sign * (other.sign + pole), self.error + other.error + _EPS
        direct = LogScaled(value, sign, log, error)
        plain = self.normal & other.normal & direct.normal
        if np.all(plain):
            return direct
        return direct.where(plain, LogScaled.from_log(log, sign, error + _EPS * _finite(self.log)))

    def __add__(self, other: LogScaled) -> LogScaled:
        top = np.maximum(self.log, other.log)
        top = np.where(np.isinf(top), 0.0, top)
        mine, theirs = np.exp(self.log - top), np.exp(other.log - top)
        plain = np.abs(top) < NORMAL_LOG
        result = LogScaled.of(self.value + other.value)
        if not np.all(plain):
            total = self.sign * mine + other.sign * theirs
            result = result.where(plain, LogScaled.from_log(top + np.log(np.abs(total)), np.sign(total)))
        noise = np.where(mine > 0, mine * self.error, 0) + np.where(theirs > 0, theirs * other.error, 0)
        noise = noise + np.exp(np.maximum(self.lost, other.lost) - top)
        error = np.where(noise > 0, noise * np.exp(top - result.log), 0.0) + result.error
        cancelled = result.sign == 0
        lost = np.where(cancelled, top + np.log(noise), -np.inf) if np.any(cancelled) else -np.inf
        return LogScaled(result.value, result.sign, result.log, error, lost)

    def __pow__(self, other: LogScaled) -> LogScaled:
        log = np.where(other.value == 0, 0.0, other.value * self.log)
        sign = np.where(self.sign < 0, np.power(-1.0, other.value), 1.0) + 0 * self.sign
        error = np.abs(other.value) * self.error + _finite(log) * other.error
        direct = LogScaled(np.power(self.value, other.value), sign, log + 0 * sign, error + _EPS)
        return direct.where(self.normal & direct.normal, LogScaled.from_log(direct.log, sign, error))


ZERO = LogScaled(0.0, 0.0, -np.inf, 0.0)


def evaluate_log_scaled(node: Node, values: Values) -> LogScaled:
    """Evaluates a lowered tree. The fields of the result have the shape of the values."""
    with np.errstate(all="ignore"):
        result = _evaluate(node, values)
    shape = np.broadcast_shapes(*map(np.shape, values.values()))
    return LogScaled(*(np.broadcast_to(part, shape) for part in vars(result).values()))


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
            return args[1].where(args[0].value != 0, args[2])
        case _:
            return _call(node.op, args)
    # A false condition is a strong zero, so (x > 0)·log x is defined everywhere.
    for factor, arg in zip(node.args[: None if node.op == "mul" else 1], args, strict=False):
        if _is_guarded(factor):
            result = result.where(arg.sign != 0, ZERO)
    return result


def _is_guarded(node: Node) -> bool:
    if isinstance(node, Number | Name):
        return False
    if node.op in ("mul", "div", "neg"):
        return any(map(_is_guarded, node.args[: None if node.op == "mul" else 1]))
    return node.op in CONDITIONS or node.op in DENSITIES


def _call(op: str, args: list[LogScaled]) -> LogScaled:
    first, x = args[0], args[0].value
    plain = [arg.value for arg in args]
    if op == "exp":
        return LogScaled.from_log(x, error=_finite(x) * first.error)
    if op == "sqrt":
        return first ** LogScaled.of(0.5, 0.0)
    if op == "abs":
        return LogScaled(np.abs(x), np.abs(first.sign), first.log, first.error)
    if op == "log" and len(args) == 1:
        value = np.where(first.sign < 0, np.nan, np.where(first.normal, np.log(x), first.log))
        return LogScaled.of(value, _EPS + first.error / np.abs(value))
    if op in ("sin", "cos") and np.any(overflowed := np.isinf(x) & np.isfinite(first.log)):
        return _call(op, [LogScaled.of(1.0, np.inf).where(overflowed, first)])
    if op in DENSITIES:
        return LogScaled.from_log(DENSITIES[op].log_pdf(*plain))
    direct = LogScaled.of((FUNCTIONS.get(op) or OPERATORS[op]).call(*plain), 0.0)
    if op in CONDITIONS:
        return direct
    result = LogScaled(direct.value, direct.sign, direct.log, _EPS + sum(np.minimum(arg.error, 1.0) for arg in args))
    if op in _LOGARITHMS and not np.all(result.normal):
        log = _LOGARITHMS[op](*plain)
        return result.where(result.normal | ~(np.abs(log) >= NORMAL_LOG), LogScaled.from_log(log, _sign(op, x)))
    return result


def _sign(op: str, x: Numeric) -> Numeric:
    return np.sign(x) if op == "sinh" else 1.0


_LOGARITHMS: dict[str, Rule] = {
    **{
        name: partial(family.tail, "logsf" if name.endswith(UPPER) else "logcdf")
        for name, family in PROBABILITIES.items()
    },
    "pnorm_upper": lambda x, mean, sd: scipy_function("log_ndtr")((mean - x) / sd),
    "gamma": log_gamma,
    "factorial": lambda x: log_gamma(x + 1),
    "beta": log_beta,
    "choose": lambda n, k: -np.log(n + 1) - log_beta(n - k + 1, k + 1),
    "cosh": lambda x: np.abs(x) - np.log(2),
    "sinh": lambda x: np.abs(x) - np.log(2),
    "sech": lambda x: np.log(2) - np.abs(x),
    "expm1": lambda x: x,
    "erfc": lambda x: np.log(2) + scipy_function("log_ndtr")(-np.sqrt(2) * x),
    "pnorm": lambda x, mean, sd: scipy_function("log_ndtr")((x - mean) / sd),
}
