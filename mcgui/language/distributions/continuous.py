"""The continuous families."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from mcgui.base.arrays import Array, Numeric
from mcgui.base.special_functions import log_beta, log_gamma, logit, scipy_function, times_log
from mcgui.base.streams import uniforms
from mcgui.base.trigonometry import tan_pi
from mcgui.language.distributions.family import Family, half_line
from mcgui.language.distributions.large_counts import is_large, log_binomial, log_poisson
from mcgui.language.distributions.quantile_tables import tabled
from mcgui.language.tree import Node, Number, apply

_MANY_DEGREES = 1e3  # from here on z² is tiny and its factor large, so the density needs log1p
_VON_MISES_REACH = 12  # in units of 1/√κ, the sd of a concentrated distribution; the mass beyond is negligible
_VON_MISES_CELLS = 1 << 15  # many, because the quantile is only linear within each
_LOG_ROOT_TAU = 0.5 * math.log(math.tau)
_ndtri = scipy_function("ndtri")
_gammaincinv = tabled("gammaincinv")


def _shifted(z: Numeric, location: Numeric, scale: Numeric) -> Numeric:
    """Returns location + scale·z, and may overwrite z."""
    if np.ndim(scale) or np.ndim(location):
        return z * scale + location
    if scale != 1:
        z *= scale
    if location != 0:
        z += location
    return z


def _uniform_quantile(u: Numeric, low: Numeric, high: Numeric) -> Numeric:
    is_standard = np.ndim(width := high - low) == 0 and low == 0 and width == 1
    return u if is_standard else _shifted(u * width, low, 1.0)


def _normal(x: Numeric, mean: Numeric, sd: Numeric) -> Numeric:
    z = x - mean
    if np.ndim(sd) or sd != 1:
        z = z / sd
    z *= z
    z *= -0.5
    z -= np.log(sd) + _LOG_ROOT_TAU
    return z


def _log_one_plus_square(z: Numeric) -> Numeric:
    result = np.log(1 + z * z)
    return result if np.max(result, initial=0) < math.inf else 2 * np.log(np.hypot(1, z))


def _student(x: Numeric, df: Numeric, loc: Numeric, scale: Numeric) -> Any:
    z = (x - loc) / (scale * np.sqrt(df))
    kernel = _log_one_plus_square(z) if np.max(df, initial=0) < _MANY_DEGREES else np.log1p(z * z)
    return -(df + 1) / 2 * kernel - (log_beta(df / 2, 0.5) + np.log(scale * np.sqrt(df)))


def _gamma(x: Numeric, shape: Numeric, rate: Numeric) -> Any:
    if is_large(shape) and np.min(shape) >= 1:
        return log_poisson(shape - 1, rate * x) + np.log(rate)
    return times_log(shape - 1, np.log(x)) - rate * x + (shape * np.log(rate) - log_gamma(shape))


def _beta(x: Numeric, a: Numeric, b: Numeric) -> Any:
    if is_large(a + b) and np.min(np.minimum(a, b)) >= 1:
        return log_binomial(a - 1, b - 1, x) + np.log(a + b - 1)
    return times_log(a - 1, np.log(x)) + times_log(b - 1, np.log1p(-x)) - log_beta(a, b)


def _fisher(x: Numeric, m: Numeric, n: Numeric) -> Any:
    log_ratio = np.log(x) + np.log(m / n)
    kernel = times_log(m / 2 - 1, log_ratio) - (m + n) / 2 * np.logaddexp(0, log_ratio)
    return kernel + np.log(m / n) - log_beta(m / 2, n / 2)


def _triangular(x: Numeric, low: Numeric, mode: Numeric, high: Numeric) -> Any:
    return np.log(2 * np.fmin((x - low) / (mode - low), (high - x) / (high - mode)) / (high - low))


def _triangular_quantile(u: Numeric, low: Numeric, mode: Numeric, high: Numeric) -> Numeric:
    rising, falling = u * (high - low) * (mode - low), (1 - u) * (high - low) * (high - mode)
    return np.where(u * (high - low) < mode - low, low + np.sqrt(rising), high - np.sqrt(falling))


def _von_mises_quantile(u: Numeric, mu: Numeric, kappa: Numeric) -> Any:
    if np.ndim(kappa):
        return mu + np.vectorize(lambda v, k: _von_mises_quantile(v, 0.0, k))(u, kappa)
    return mu + np.interp(u, *_von_mises_table(float(kappa)))


@lru_cache(maxsize=16)
def _von_mises_table(kappa: float) -> tuple[Array, Array]:
    reach = min(math.pi, _VON_MISES_REACH / math.sqrt(max(kappa, 1)))
    edges = np.linspace(-reach, reach, _VON_MISES_CELLS + 1)
    mass = np.cumsum(np.exp(-2 * kappa * np.sin((edges[1:] + edges[:-1]) / 4) ** 2))
    return np.append(0.0, mass / mass[-1]), edges


def _reciprocal(node: Node) -> Node:
    return apply("div", Number(1.0), node)


def _root(node: Node) -> Node:
    return apply("sqrt", node)


_LOCATION_SCALE = {"location": "loc", "mu": "loc", "mean": "loc"}
CONTINUOUS = (
    Family(
        "Normal",
        {"mean": 0, "sd": 1},
        _normal,
        lambda u, mean, sd: _shifted(_ndtri(u), mean, sd),
        lambda mean, sd: ("norm", mean, sd),
        lambda rng, n, mean, sd: _shifted(rng.standard_normal(n), mean, sd),
        positive=("sd",),
        location="mean",
        r_name="norm",
        aliases=("n", "gaussian", "gauss", "norm"),
        keywords={"mu": "mean", "loc": "mean", "sigma": "sd", "scale": "sd", "std": "sd"},
        conversions={
            "var": ("sd", _root),
            "variance": ("sd", _root),
            "precision": ("sd", lambda node: _reciprocal(_root(node))),
        },
    ),
    Family(
        "Cauchy",
        {"loc": 0, "scale": 1},
        lambda x, loc, scale: -np.log(np.pi * scale) - _log_one_plus_square((x - loc) / scale),
        lambda u, loc, scale: _shifted(tan_pi(np.asarray(u) - 0.5), loc, scale),
        lambda loc, scale: ("cauchy", loc, scale),
        density=lambda x, loc, scale: (scale / np.pi) / (np.square(x - loc) + scale * scale),
        positive=("scale",),
        location="loc",
        r_name="cauchy",
        aliases=("c",),
        keywords=_LOCATION_SCALE,
    ),
    Family(
        "Uniform",
        {"min": 0, "max": 1},
        lambda x, low, high: np.zeros_like(x) - np.log(high - low),
        _uniform_quantile,
        lambda low, high: ("uniform", low, high - low),
        lambda rng, n, low, high: _shifted(uniforms(rng, n), low, high - low),
        density=lambda x, low, high: ((x >= low) & (x <= high)) / (high - low),
        support=lambda low, high: (low, high),
        condition=(lambda low, high: low < high, "min < max"),
        r_name="unif",
        aliases=("u", "unif"),
        keywords={"a": "min", "b": "max", "low": "min", "high": "max", "lower": "min", "upper": "max"},
    ),
    Family(
        "HalfNormal",
        {"sd": 1},
        lambda x, sd: _normal(x, 0.0, sd) + math.log(2),
        lambda u, sd: sd * math.sqrt(2) * scipy_function("erfinv")(u),
        lambda sd: ("halfnorm", 0, sd),
        lambda rng, n, sd: sd * np.abs(rng.standard_normal(n)),
        support=half_line,
        positive=("sd",),
        r_name="halfnorm",
        keywords={"sigma": "sd", "scale": "sd"},
    ),
    Family(
        "HalfCauchy",
        {"scale": 1},
        lambda x, scale: -np.log(np.pi / 2 * scale) - _log_one_plus_square(x / scale),
        lambda u, scale: scale * tan_pi(np.asarray(u) / 2),
        lambda scale: ("halfcauchy", 0, scale),
        support=half_line,
        positive=("scale",),
        r_name="halfcauchy",
    ),
    Family(
        "Exponential",
        {"rate": 1},
        lambda x, rate: np.log(rate) - rate * x,
        lambda u, rate: np.log1p(-u) / -rate,
        lambda rate: ("expon", 0, 1 / rate),
        lambda rng, n, rate: _shifted(rng.standard_exponential(n), 0, 1 / rate),
        support=half_line,
        centre=lambda rate: 1 / rate,
        positive=("rate",),
        r_name="exp",
        aliases=("expon", "expo"),
        keywords={"lambda": "rate"},
        conversions={"scale": ("rate", _reciprocal), "mean": ("rate", _reciprocal)},
    ),
    Family(
        "StudentT",
        {"df": None, "loc": 0, "scale": 1},
        _student,
        lambda u, df, loc, scale: _shifted(tabled("stdtrit")(df, u), loc, scale),
        lambda df, loc, scale: ("t", df, loc, scale),
        lambda rng, n, df, loc, scale: _shifted(rng.standard_t(df, n), loc, scale),
        centre=lambda df, loc, scale: loc,
        positive=("df", "scale"),
        location="loc",
        r_name="t",
        r_order=("df", "ncp"),
        aliases=("t", "student"),
        keywords={**_LOCATION_SCALE, "nu": "df"},
    ),
    Family(
        "Gamma",
        {"shape": None, "rate": 1},
        _gamma,
        lambda u, shape, rate: _gammaincinv(shape, u) / rate,
        lambda shape, rate: ("gamma", shape, 0, 1 / rate),
        lambda rng, n, shape, rate: rng.standard_gamma(shape, n) / rate,
        support=half_line,
        centre=lambda shape, rate: shape / rate,
        positive=("shape", "rate"),
        r_name="gamma",
        r_order=("shape", "rate", "scale"),
        aliases=("ga",),
        keywords={"alpha": "shape", "beta": "rate", "lambda": "rate"},
        conversions={"scale": ("rate", _reciprocal)},
    ),
    Family(
        "LogNormal",
        {"meanlog": 0, "sdlog": 1},
        lambda x, mu, sigma: np.where(x > 0, _normal(np.log(x), mu, sigma) - np.log(x), -math.inf),
        lambda u, mu, sigma: np.exp(_shifted(_ndtri(u), mu, sigma)),
        lambda mu, sigma: ("lognorm", sigma, 0, np.exp(mu)),
        lambda rng, n, mu, sigma: np.exp(_shifted(rng.standard_normal(n), mu, sigma)),
        support=half_line,
        centre=lambda mu, sigma: np.exp(mu),
        positive=("sdlog",),
        r_name="lnorm",
        aliases=("lognorm",),
        keywords={"mu": "meanlog", "sigma": "sdlog", "sd": "sdlog"},
        conversions={"var": ("sdlog", _root)},
    ),
    Family(
        "Beta",
        {"a": None, "b": None},
        _beta,
        lambda u, a, b: tabled("betaincinv")(a, b, u),
        lambda a, b: ("beta", a, b),
        lambda rng, n, a, b: rng.beta(a, b, n),
        support=lambda a, b: (0.0, 1.0),
        centre=lambda a, b: a / (a + b),
        positive=("a", "b"),
        r_name="beta",
        r_order=("a", "b", "ncp"),
        aliases=("be",),
        keywords={"alpha": "a", "beta": "b", "shape1": "a", "shape2": "b"},
    ),
    Family(
        "Laplace",
        {"loc": 0, "scale": 1},
        lambda x, loc, scale: np.abs(x - loc) / -scale - np.log(2 * scale),
        lambda u, loc, scale: _shifted(np.copysign(np.log(2 * np.minimum(u, 1 - u)), u - 0.5), loc, scale),
        lambda loc, scale: ("laplace", loc, scale),
        positive=("scale",),
        location="loc",
        r_name="laplace",
        aliases=("doubleexponential",),
        keywords={**_LOCATION_SCALE, "b": "scale"},
    ),
    Family(
        "Logistic",
        {"loc": 0, "scale": 1},
        lambda x, loc, scale: -2 * np.logaddexp((x - loc) / (2 * scale), (loc - x) / (2 * scale)) - np.log(scale),
        lambda u, loc, scale: _shifted(logit(u), loc, scale),
        lambda loc, scale: ("logistic", loc, scale),
        positive=("scale",),
        location="loc",
        r_name="logis",
        keywords=_LOCATION_SCALE,
    ),
    Family(
        "ChiSquared",
        {"df": None},
        lambda x, df: _gamma(x, df / 2, 0.5),
        lambda u, df: 2 * _gammaincinv(df / 2, u),
        lambda df: ("chi2", df),
        lambda rng, n, df: rng.chisquare(df, n),
        support=half_line,
        positive=("df",),
        r_name="chisq",
        r_order=("df", "ncp"),
        aliases=("chisq", "chisquare", "chi2"),
        keywords={"nu": "df", "k": "df"},
    ),
    Family(
        "Weibull",
        {"shape": None, "scale": 1},
        lambda x, k, scale: np.log(k / scale) + times_log(k - 1, np.log(x / scale)) - np.power(x / scale, k),
        lambda u, k, scale: scale * (-np.log1p(-u)) ** (1 / k),
        lambda k, scale: ("weibull_min", k, 0, scale),
        support=half_line,
        centre=lambda k, scale: scale,
        positive=("shape", "scale"),
        r_name="weibull",
        keywords={"k": "shape", "lambda": "scale"},
    ),
    Family(
        "Pareto",
        {"shape": None, "scale": 1},
        lambda x, shape, scale: np.log(shape / scale) - (shape + 1) * np.log(x / scale),
        lambda u, shape, scale: scale * (1 - u) ** (-1 / shape),
        lambda shape, scale: ("pareto", shape, 0, scale),
        support=lambda shape, scale: (scale, math.inf),
        centre=lambda shape, scale: scale,
        positive=("shape", "scale"),
        r_name="pareto",
        keywords={"alpha": "shape", "xm": "scale", "min": "scale"},
    ),
    Family(
        "InverseGamma",
        {"shape": None, "scale": 1},
        lambda x, a, b: np.where(x > 0, a * np.log(b) - log_gamma(a) - (a + 1) * np.log(x) - b / x, -math.inf),
        lambda u, shape, scale: scale / tabled("gammainccinv")(shape, u),
        lambda shape, scale: ("invgamma", shape, 0, scale),
        lambda rng, n, shape, scale: scale / rng.standard_gamma(shape, n),
        support=half_line,
        centre=lambda shape, scale: scale / (shape + 1),
        positive=("shape", "scale"),
        r_name="invgamma",
        aliases=("invgamma",),
        keywords={"alpha": "shape", "beta": "scale", "rate": "scale"},
    ),
    Family(
        "F",
        {"df1": None, "df2": None},
        _fisher,
        lambda u, m, n: tabled("fdtri")(m, n, u),
        lambda m, n: ("f", m, n),
        lambda rng, count, m, n: rng.f(m, n, count),
        support=half_line,
        centre=lambda m, n: 1.0,
        positive=("df1", "df2"),
        r_name="f",
        r_order=("df1", "df2", "ncp"),
    ),
    Family(
        "Rayleigh",
        {"scale": 1},
        lambda x, scale: np.log(x / scale) - np.log(scale) - np.square(x / scale) / 2,
        lambda u, scale: scale * np.sqrt(-2 * np.log1p(-u)),
        lambda scale: ("rayleigh", 0, scale),
        support=half_line,
        positive=("scale",),
        r_name="rayleigh",
        keywords={"sigma": "scale"},
    ),
    Family(
        "Gumbel",
        {"loc": 0, "scale": 1},
        lambda x, loc, scale: (loc - x) / scale - np.exp((loc - x) / scale) - np.log(scale),
        lambda u, loc, scale: _shifted(-np.log(-np.log(u)), loc, scale),
        lambda loc, scale: ("gumbel_r", loc, scale),
        positive=("scale",),
        location="loc",
        r_name="gumbel",
        keywords={"location": "loc", "mu": "loc", "beta": "scale"},
    ),
    Family(
        "Triangular",
        {"min": None, "mode": None, "max": None},
        _triangular,
        _triangular_quantile,
        lambda low, mode, high: ("triang", (mode - low) / (high - low), low, high - low),
        support=lambda low, mode, high: (low, high),
        centre=lambda low, mode, high: mode,
        condition=(lambda low, mode, high: (low <= mode) & (mode <= high) & (low < high), "min ≤ mode ≤ max"),
        r_name="tri",
        keywords={"left": "min", "right": "max"},
    ),
    Family(
        "VonMises",
        {"mu": 0, "kappa": 1},
        lambda x, mu, k: -2 * k * np.sin((x - mu) / 2) ** 2 - np.log(math.tau * scipy_function("i0e")(k)),
        _von_mises_quantile,
        lambda mu, k: ("vonmises_line", k, mu),
        lambda rng, n, mu, k: mu + rng.vonmises(0.0, k, n),
        support=lambda mu, k: (mu - math.pi, mu + math.pi),
        condition=(lambda mu, k: k >= 0, "kappa ≥ 0"),
        location="mu",
        r_name="vonmises",
        keywords={"mean": "mu", "loc": "mu"},
    ),
)
