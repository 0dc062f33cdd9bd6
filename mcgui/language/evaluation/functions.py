"""The functions that a formula may call."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np

from mcgui.base import trigonometry as elementary
from mcgui.base.arrays import Numeric, select
from mcgui.base.special_functions import choose, log_gamma, scipy_function
from mcgui.language.distributions.families import DENSITIES, PROBABILITIES, QUANTILES, UPPER
from mcgui.language.distributions.family import Family

MANY = 10_000


@dataclass(frozen=True)
class Function:
    call: Callable[..., Any]
    least: int = 1
    most: int = 1


def _density(family: Family) -> Function:
    count = 1 + len(family.parameters)
    return Function(lambda *args: np.exp(family.log_pdf(*args)), count, count)


def _tail(name: str, family: Family) -> Function:
    lower, upper = ("cdf", "sf") if name in PROBABILITIES else ("ppf", "isf")
    count = 1 + len(family.parameters)
    return Function(partial(family.tail, upper if name.endswith(UPPER) else lower), count, count)


def _bessel(name: str) -> Function:
    """Returns SciPy's function with R's order of arguments."""
    return Function(lambda x, order: scipy_function(name)(order, x), 2, 2)


def _log(x: Numeric, base: Numeric | None = None) -> Numeric:
    return np.log(x) if base is None else np.log(x) / np.log(base)


def _has_nan(x: Numeric) -> bool:
    return math.isnan(x.max(initial=0) if isinstance(x, np.ndarray) else x)


def _test(relation: Callable[[Numeric, Numeric], Any]) -> Function:
    def call(left: Numeric, right: Numeric) -> Any:
        result = relation(left, right).astype(float)
        # A comparison with an undefined value is undefined, not false.
        if _has_nan(left) or _has_nan(right):
            return np.where(np.isnan(left) | np.isnan(right), np.nan, result)
        return result

    return Function(call, 2, 2)


def truth(x: Numeric) -> Numeric:
    return np.abs(np.sign(x))


_gamma = scipy_function("gamma")
_NUMPY = "tan sinh cosh tanh exp expm1 log1p log2 log10 sqrt cbrt abs sign floor ceil asin acos atan asinh acosh atanh"
_SPECIAL_BY_ARITY = {
    1: "j0 j1 y0 y1 i0 i1 k0 k1 i0e i1e k0e k1e ellipk ellipe ellipkm1 expi exp1 erfi erfcx erfinv erfcinv dawsn",
    2: "jv yv iv kv ive kve spherical_jn spherical_yn ellipkinc ellipeinc gammainc gammaincc betaln expn xlogy",
    3: "betainc hyp1f1",
    4: "hyp2f1",
}
# With SciPy's names and order of arguments.
SPECIAL = {
    name: Function(scipy_function(name), count, count)
    for count, names in _SPECIAL_BY_ARITY.items()
    for name in names.split()
}

_EVERYDAY: dict[str, Function] = {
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
    "choose": Function(choose, 2, 2),
    "besseli": _bessel("iv"),
    "besselj": _bessel("jv"),
    "pnorm": Function(lambda x, mean, sd: scipy_function("ndtr")((x - mean) / sd), 3, 3),
    "qnorm": Function(lambda p, mean, sd: mean + sd * scipy_function("ndtri")(p), 3, 3),
    "ifelse": Function(lambda test, yes, no: select(test != 0, yes, no) + 0 * test, 3, 3),
    "max": Function(lambda *args: reduce(np.maximum, args), 1, MANY),
    "min": Function(lambda *args: reduce(np.minimum, args), 1, MANY),
}
FUNCTIONS: dict[str, Function] = {
    **{name: _tail(name, family) for name, family in (PROBABILITIES | QUANTILES).items()},
    **SPECIAL,
    **_EVERYDAY,
    # The normal's tails are asked for so often that they go straight to their special functions.
    "pnorm_upper": Function(lambda x, mean, sd: scipy_function("ndtr")((mean - x) / sd), 3, 3),
    "qnorm_upper": Function(lambda p, mean, sd: mean - sd * scipy_function("ndtri")(p), 3, 3),
    "besselk": _bessel("kv"),
    "bessely": _bessel("yv"),
    "trigamma": Function(lambda x: scipy_function("zeta")(2.0, x)),
}

# Written as functions, but rewritten to operators before evaluation.
REDUCTIONS = ("sum", "prod", "mean", "norm")

RELATIONS: dict[str, np.ufunc] = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}
OPERATORS: dict[str, Function] = {
    "neg": Function(np.negative),
    **{sign: _test(relation) for sign, relation in RELATIONS.items()},
    "and": Function(lambda *args: reduce(np.multiply, map(truth, args)), 2, MANY),
    "or": Function(lambda *args: reduce(np.maximum, map(truth, args)), 2, MANY),
    "not": Function(lambda x: 1 - truth(x)),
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
    "plogis": "plogis",
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
}

# These words are functions wherever they stand. The other functions need their brackets, which leaves y1 and pt free.
SPELLINGS = {name: name for name in (*_EVERYDAY, *REDUCTIONS, "pow", "frac", "indicator")} | SYNONYMS
