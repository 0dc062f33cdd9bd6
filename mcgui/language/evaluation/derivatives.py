"""The derivative of each function, as a formula of its arguments x, a, b and c and of its value f."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mcgui.base.arrays import Numeric
from mcgui.language.tree import CONDITIONS

_STEP = 6e-6  # the cube root of the rounding, where the two errors of a central difference balance
_LEAST_SCALE = 1e-2  # an argument that passes through zero still needs a step

# These are flat between their jumps.
STEPS = frozenset((*CONDITIONS, "sign", "floor", "ceil", "round"))

# One for each argument. With None, or no entry, a central difference is taken.
DERIVATIVES: dict[str, tuple[str | None, ...]] = {
    "exp": ("f",),
    "expm1": ("exp(x)",),
    "log": ("1/x",),
    "log1p": ("1/(1 + x)",),
    "sqrt": ("0.5/f",),
    "cbrt": ("1/(3*f^2)",),
    "pow": ("a*x^(a - 1)", "xlogy(f, x)"),
    "abs": ("sign(x)",),
    "mod": ("1", "(f - x)/a"),
    "sin": ("cos(x)",),
    "cos": ("-sin(x)",),
    "tan": ("1 + f^2",),
    "sec": ("f*tan(x)",),
    "csc": ("-f*cot(x)",),
    "cot": ("-1 - f^2",),
    "asin": ("1/sqrt(1 - x^2)",),
    "acos": ("-1/sqrt(1 - x^2)",),
    "atan": ("1/(1 + x^2)",),
    "atan2": ("a/(x^2 + a^2)", "-x/(x^2 + a^2)"),
    "sinh": ("cosh(x)",),
    "cosh": ("sinh(x)",),
    "tanh": ("1 - f^2",),
    "sech": ("-f*tanh(x)",),
    "asinh": ("1/sqrt(x^2 + 1)",),
    "acosh": ("1/sqrt(x^2 - 1)",),
    "atanh": ("1/(1 - x^2)",),
    "expit": ("f*(1 - f)",),
    "erf": ("2/sqrt(pi)*exp(-x^2)",),
    "erfc": ("-2/sqrt(pi)*exp(-x^2)",),
    "erfi": ("2/sqrt(pi)*exp(x^2)",),
    "erfinv": ("sqrt(pi)/2*exp(f^2)",),
    "erfcinv": ("-sqrt(pi)/2*exp(f^2)",),
    "dawsn": ("1 - 2*x*f",),
    "gamma": ("f*digamma(x)",),
    "lgamma": ("digamma(x)",),
    "beta": ("f*(digamma(x) - digamma(x + a))", "f*(digamma(a) - digamma(x + a))"),
    "betaln": ("digamma(x) - digamma(x + a)", "digamma(a) - digamma(x + a)"),
    "qnorm": ("b/dnorm((f - a)/b, 0, 1)", "1", "(f - a)/b"),
    "gammainc": (None, "dgamma(a, x, 1)"),
    "gammaincc": (None, "-dgamma(a, x, 1)"),
    "betainc": (None, None, "dbeta(b, x, a)"),
    "expi": ("exp(x)/x",),
    "exp1": ("-exp(-x)/x",),
    "j0": ("-j1(x)",),
    "i0": ("i1(x)",),
    "k0": ("-k1(x)",),
    "i0e": ("i1e(x) - sign(x)*f",),
}


def central_difference(function: Callable[[Numeric], Any], x: Numeric) -> Any:
    """Returns the slope at x. Beside the edge of the function's domain, the step shrinks to stay inside."""

    def slope(step: Numeric) -> Any:
        return (function(x + step) - function(x - step)) / (2 * step)

    found = slope(_STEP * np.maximum(np.abs(x), _LEAST_SCALE))
    return found if np.isfinite(found).all() else np.where(np.isfinite(found), found, slope(_STEP * np.abs(x)))
