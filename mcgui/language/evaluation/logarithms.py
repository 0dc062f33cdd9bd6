"""The logarithm of the size of each function that can leave floating point. It is used only where the function has."""

from functools import partial
from typing import Any

import numpy as np

from mcgui.base.arrays import Numeric
from mcgui.base.far_logarithms import log_bessel_i, log_bessel_k, log_beta_tail, log_gamma_above, log_gamma_below
from mcgui.base.special_functions import log_beta, log_choose, log_gamma, scipy_function
from mcgui.language.distributions.families import PROBABILITIES, UPPER
from mcgui.language.distributions.family import Rule

_log_ndtr = scipy_function("log_ndtr")


def _log_student_tail(x: Numeric, df: Numeric, loc: Numeric, scale: Numeric) -> Any:
    log_share = -2 * np.log(np.hypot(1, (x - loc) / (scale * np.sqrt(df))))
    return log_beta_tail(df / 2, 0.5, log_share) - np.log(2)


def _log_exponential_integral(x: Numeric) -> Any:
    """Returns log |E₁(x)| for large |x|, from its continued fraction."""
    return -x - np.log(np.abs(x + 1 - 1 / (x + 3 - 4 / (x + 5 - 9 / (x + 7)))))


LOGARITHMS: dict[str, Rule] = {
    **{
        name: partial(family.tail, "logsf" if name.endswith(UPPER) else "logcdf")
        for name, family in PROBABILITIES.items()
    },
    "pnorm": lambda x, mean, sd: _log_ndtr((x - mean) / sd),
    "pnorm_upper": lambda x, mean, sd: _log_ndtr((mean - x) / sd),
    # For these tails, SciPy takes the logarithm of the probability after it has underflowed.
    "pgamma": lambda x, shape, rate: log_gamma_below(shape, rate * x),
    "pgamma_upper": lambda x, shape, rate: log_gamma_above(shape, rate * x),
    "pchisq": lambda x, df: log_gamma_below(df / 2, x / 2),
    "pchisq_upper": lambda x, df: log_gamma_above(df / 2, x / 2),
    "ppois": lambda x, rate: log_gamma_above(np.floor(x) + 1, rate),
    "ppois_upper": lambda x, rate: log_gamma_below(np.floor(x) + 1, rate),
    "pbeta": lambda x, a, b: log_beta_tail(a, b, np.log(x)),
    "pbeta_upper": lambda x, a, b: log_beta_tail(b, a, np.log1p(-x)),
    "pbinom": lambda x, size, p: log_beta_tail(size - np.floor(x), np.floor(x) + 1, np.log1p(-p)),
    "pbinom_upper": lambda x, size, p: log_beta_tail(np.floor(x) + 1, size - np.floor(x), np.log(p)),
    "pt": _log_student_tail,
    "pt_upper": _log_student_tail,
    "gammainc": log_gamma_below,
    "gammaincc": log_gamma_above,
    "betainc": lambda a, b, x: log_beta_tail(a, b, np.log(x)),
    "gamma": log_gamma,
    "factorial": lambda x: log_gamma(x + 1),
    "beta": log_beta,
    "choose": log_choose,
    "cosh": lambda x: np.abs(x) - np.log(2),
    "sinh": lambda x: np.abs(x) - np.log(2),
    "sech": lambda x: np.log(2) - np.abs(x),
    "expm1": lambda x: x,
    "expit": lambda x: x,
    "erfc": lambda x: np.log(2) + _log_ndtr(-np.sqrt(2) * x),
    "erfcx": lambda x: x * x + np.log(2) + _log_ndtr(-np.sqrt(2) * x),
    "erfi": lambda x: x * x + np.log(2 / np.sqrt(np.pi) * np.abs(scipy_function("dawsn")(x))),
    "exp1": _log_exponential_integral,
    "expi": lambda x: _log_exponential_integral(-x),
    "i0": lambda x: log_bessel_i(0.0, np.abs(x)),
    "i1": lambda x: log_bessel_i(1.0, np.abs(x)),
    "iv": lambda order, x: log_bessel_i(order, np.abs(x)),
    "besseli": lambda x, order: log_bessel_i(order, np.abs(x)),
    "k0": lambda x: log_bessel_k(0.0, x),
    "k1": lambda x: log_bessel_k(1.0, x),
    "kv": log_bessel_k,
    "besselk": lambda x, order: log_bessel_k(order, x),
}

# Where those are not positive.
SIGNS: dict[str, Rule] = {
    **dict.fromkeys(("sinh", "expm1", "erfi", "expi", "i1"), np.sign),
    "exp1": lambda x: np.where(x > 0, 1.0, np.nan),
    "gamma": scipy_function("gammasgn"),
    "factorial": lambda x: scipy_function("gammasgn")(x + 1),
    "iv": lambda order, x: np.where(x < 0, np.power(-1.0, order), 1.0),
    "besseli": lambda x, order: np.where(x < 0, np.power(-1.0, order), 1.0),
}
