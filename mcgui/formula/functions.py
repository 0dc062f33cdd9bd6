"""The functions that a formula may call."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from mcgui.formula import elementary
from mcgui.formula.families import DENSITIES
from mcgui.formula.family import Family
from mcgui.formula.special import log_gamma, scipy_function

MANY = 10_000


@dataclass(frozen=True)
class Function:
    call: Callable[..., Any]
    least: int = 1
    most: int = 1


def _density(family: Family) -> Function:
    count = 1 + len(family.parameters)
    return Function(lambda *args: np.exp(family.log_pdf(*args)), count, count)


def _log(x: Any, base: Any = None) -> Any:
    return np.log(x) if base is None else np.log(x) / np.log(base)


def _test(relation: Callable[[Any, Any], Any]) -> Function:
    def call(left: Any, right: Any) -> Any:
        result = relation(left, right).astype(float)
        # A comparison with an undefined value is undefined, not false.
        if np.isnan(np.max(left, initial=0) + np.max(right, initial=0)):
            return np.where(np.isnan(left) | np.isnan(right), np.nan, result)
        return result

    return Function(call, 2, 2)


def _truth(x: Any) -> Any:
    return np.abs(np.sign(x))


_gamma = scipy_function("gamma")
_NUMPY = "tan sinh cosh tanh exp expm1 log1p log2 log10 sqrt cbrt abs sign floor ceil asin acos atan asinh acosh atanh"

FUNCTIONS: dict[str, Function] = {
    **{name: Function(getattr(np, name)) for name in _NUMPY.split()},
    **{name: Function(scipy_function(name)) for name in ("erf", "erfc", "digamma", "zeta", "expit", "logit")},
    **{name: _density(family) for name, family in DENSITIES.items()},
    "sin": Function(elementary.sin),
    "cos": Function(elementary.cos),
    "sec": Function(lambda x: 1 / elementary.cos(x)),
    "csc": Function(lambda x: 1 / elementary.sin(x)),
    "cot": Function(lambda x: 1 / np.tan(x)),
    "sech": Function(lambda x: 1 / np.cosh(x)),
    "round": Function(np.rint),
    "log": Function(_log, 1, 2),
    "atan2": Function(np.arctan2, 2, 2),
    "mod": Function(np.mod, 2, 2),
    "gamma": Function(_gamma),
    "lgamma": Function(log_gamma),
    "factorial": Function(lambda x: _gamma(x + 1)),
    "beta": Function(scipy_function("beta"), 2, 2),
    "choose": Function(scipy_function("binom"), 2, 2),
    "besseli": Function(lambda x, order: scipy_function("iv")(order, x), 2, 2),
    "besselj": Function(lambda x, order: scipy_function("jv")(order, x), 2, 2),
    "pnorm": Function(lambda x, mean, sd: scipy_function("ndtr")((x - mean) / sd), 3, 3),
    "qnorm": Function(lambda p, mean, sd: mean + sd * scipy_function("ndtri")(p), 3, 3),
    "ifelse": Function(lambda test, yes, no: np.where(test != 0, yes, no) + 0 * test, 3, 3),
    "max": Function(lambda *args: reduce(np.maximum, args), 1, MANY),
    "min": Function(lambda *args: reduce(np.minimum, args), 1, MANY),
}

# Written as functions, but rewritten to operators before evaluation.
REDUCTIONS = ("sum", "prod", "mean", "norm")

OPERATORS: dict[str, Function] = {
    "neg": Function(np.negative),
    "<": _test(np.less),
    "<=": _test(np.less_equal),
    ">": _test(np.greater),
    ">=": _test(np.greater_equal),
    "==": _test(np.equal),
    "!=": _test(np.not_equal),
    "and": Function(lambda *args: reduce(np.multiply, map(_truth, args)), 2, MANY),
    "or": Function(lambda *args: reduce(np.maximum, map(_truth, args)), 2, MANY),
    "not": Function(lambda x: 1 - _truth(x)),
}

SYNONYMS = {
    "ln": "log",
    "fabs": "abs",
    "absolute": "abs",
    "sgn": "sign",
    "ceiling": "ceil",
    "cosec": "csc",
    "arctan2": "atan2",
    "gammaln": "lgamma",
    "loggamma": "lgamma",
    "comb": "choose",
    "where": "ifelse",
    "maximum": "max",
    "pmax": "max",
    "minimum": "min",
    "pmin": "min",
    "product": "prod",
    "hypot": "norm",
    "power": "pow",
    "sigmoid": "expit",
    "plogis": "expit",
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
}

SPELLINGS = {name: name for name in (*FUNCTIONS, *REDUCTIONS, "pow", "frac", "indicator")} | SYNONYMS
