"""The named families of distributions. Parameters are in R's order, and may be arrays."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from mcgui.formula.elementary import tan_pi
from mcgui.formula.special import log_beta, log_gamma, scipy_function, times_log
from mcgui.formula.tree import Node, Number, apply

Rule = Callable[..., Any]
_INF = math.inf
_LOG_ROOT_TAU = 0.5 * math.log(math.tau)
_ndtri = scipy_function("ndtri")
_gammaincinv = scipy_function("gammaincinv")


@dataclass(frozen=True)
class Family:
    name: str
    parameters: Mapping[str, float | None]  # with defaults
    log_density: Rule  # (x, *parameters), inside the support
    quantile: Rule  # (u, *parameters)
    sample: Rule | None = None  # (rng, n, *parameters), where that beats the quantile
    density: Rule | None = None  # where that beats exp(log_density)
    support: Rule = lambda *_: (-_INF, _INF)
    centre: Rule = lambda first, *_: first  # a point in the bulk, where quadrature must look
    positive: tuple[str, ...] = ()
    condition: tuple[Rule, str] | None = None
    location: str = ""
    discrete: bool = False
    r_name: str = ""
    aliases: tuple[str, ...] = ()
    keywords: Mapping[str, str] = field(default_factory=dict)
    conversions: Mapping[str, tuple[str, Callable[[Node], Node]]] = field(default_factory=dict)

    def valid(self, *parameters: Any) -> Any:
        valid: Any = True
        for name, value in zip(self.parameters, parameters, strict=True):
            if name in self.positive:
                valid = (value > 0) & (value < _INF) & valid
            elif np.ndim(value) == 0:
                valid = valid & math.isfinite(value)  # an undefined array spreads its NaN by itself
        return valid & self.condition[0](*parameters) if self.condition else valid

    @property
    def requirement(self) -> str:
        needs = [f"{name} > 0" for name in self.positive] + ([self.condition[1]] if self.condition else [])
        return " and ".join(needs)

    def log_pdf(self, x: Any, *parameters: Any) -> Any:
        """The log density: −∞ outside the support, and NaN where the parameters are impossible."""
        parameters = tuple(np.asarray(value, dtype=float)[()] for value in parameters)
        with np.errstate(all="ignore"):
            result = self.log_density(x, *parameters)
            low, high = self.support(*parameters)
            if np.any(low > -_INF):
                outside = (x < low) | (x > high)
                outside = outside | (x != np.floor(x)) if self.discrete else outside
                if np.any(outside):
                    result = np.where(outside, -_INF, result)
            valid = self.valid(*parameters)
        return result if np.all(valid) else np.where(valid, result, np.nan)


def _shifted(z: Any, location: Any, scale: Any) -> Any:
    if np.ndim(scale) or scale != 1:
        z = z * scale
    return z + location if np.ndim(location) or location != 0 else z


def _normal(x: Any, mean: Any, sd: Any) -> Any:
    z = x - mean
    if np.ndim(sd) or sd != 1:
        z = z / sd
    z *= z
    z *= -0.5
    z -= np.log(sd) + _LOG_ROOT_TAU
    return z


def _log_one_plus_square(z: Any) -> Any:
    result = np.log(1 + z * z)
    return result if np.max(result, initial=0) < _INF else 2 * np.log(np.hypot(1, z))


def _student(x: Any, df: Any, loc: Any, scale: Any) -> Any:
    z = (x - loc) / (scale * np.sqrt(df))
    kernel = _log_one_plus_square(z) if np.max(df) < 1e3 else np.log1p(z * z)
    return -(df + 1) / 2 * kernel - (log_beta(df / 2, 0.5) + np.log(scale * np.sqrt(df)))


def _gamma(x: Any, shape: Any, rate: Any) -> Any:
    return times_log(shape - 1, np.log(x)) - rate * x + (shape * np.log(rate) - log_gamma(shape))


def _binomial(x: Any, size: Any, p: Any) -> Any:
    ways = log_gamma(size + 1) - log_gamma(x + 1) - log_gamma(size - x + 1)
    return ways + times_log(x, np.log(p)) + times_log(size - x, np.log1p(-p))


def _count_quantile(u: Any, cdf: Rule, mean: Any, sd: Any, most: Any) -> Any:
    """The least count whose cumulative probability reaches u."""
    low, high = np.maximum(np.floor(mean - 9 * sd - 20), 0), np.minimum(np.ceil(mean + 9 * sd + 20), most)
    if np.ndim(high) == 0 and high - low < np.size(u):
        return low + np.searchsorted(cdf(np.arange(low, high)), u)
    while np.any(low < high):
        middle = np.floor((low + high) / 2)
        reached = cdf(middle) >= u
        low, high = np.where(reached, low, np.minimum(middle + 1, high)), np.where(reached, middle, high)
    return high + np.zeros_like(u)


def _von_mises_quantile(u: Any, mu: Any, kappa: Any) -> Any:
    if np.ndim(kappa):
        return mu + np.vectorize(lambda v, k: _von_mises_quantile(v, 0.0, k))(u, kappa)
    return mu + np.interp(u, *_von_mises_table(float(kappa)))


@lru_cache(maxsize=16)
def _von_mises_table(kappa: float) -> tuple[Any, Any]:
    reach = min(math.pi, 12 / math.sqrt(max(kappa, 1)))
    edges = np.linspace(-reach, reach, 32769)
    mass = np.cumsum(np.exp(-2 * kappa * np.sin((edges[1:] + edges[:-1]) / 4) ** 2))
    return np.append(0.0, mass / mass[-1]), edges


def _half_line(*_: Any) -> tuple[float, float]:
    return 0.0, _INF


def _reciprocal(node: Node) -> Node:
    return apply("div", Number(1.0), node)


def _root(node: Node) -> Node:
    return apply("sqrt", node)


_LOCATION_SCALE = {"location": "loc", "mu": "loc", "mean": "loc"}
_PROBABILITY = {"prob": "p", "theta": "p"}

FAMILIES = {
    family.name: family
    for family in (
        Family(
            "Normal",
            {"mean": 0, "sd": 1},
            _normal,
            lambda u, mean, sd: _shifted(_ndtri(u), mean, sd),
            lambda rng, n, mean, sd: _shifted(rng.standard_normal(n), mean, sd),
            positive=("sd",),
            location="mean",
            r_name="norm",
            aliases=("n", "gaussian", "gauss", "norm"),
            keywords={"mu": "mean", "loc": "mean", "sigma": "sd", "scale": "sd", "std": "sd"},
            conversions={"var": ("sd", _root), "variance": ("sd", _root)},
        ),
        Family(
            "Cauchy",
            {"loc": 0, "scale": 1},
            lambda x, loc, scale: -np.log(np.pi * scale) - _log_one_plus_square((x - loc) / scale),
            lambda u, loc, scale: _shifted(tan_pi(np.asarray(u) - 0.5), loc, scale),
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
            lambda u, low, high: _shifted(u, low, high - low),
            density=lambda x, low, high: ((x >= low) & (x <= high)) / (high - low),
            support=lambda low, high: (low, high),
            condition=(lambda low, high: low < high, "min < max"),
            r_name="unif",
            aliases=("u", "unif"),
            keywords={"a": "min", "b": "max", "low": "min", "high": "max", "lower": "min", "upper": "max"},
        ),
        Family(
            "Exponential",
            {"rate": 1},
            lambda x, rate: np.log(rate) - rate * x,
            lambda u, rate: np.log1p(-u) / -rate,
            lambda rng, n, rate: _shifted(rng.standard_exponential(n), 0, 1 / rate),
            support=_half_line,
            centre=lambda rate: 1 / rate,
            positive=("rate",),
            r_name="exp",
            aliases=("expon",),
            keywords={"lambda": "rate"},
            conversions={"scale": ("rate", _reciprocal), "mean": ("rate", _reciprocal)},
        ),
        Family(
            "StudentT",
            {"df": None, "loc": 0, "scale": 1},
            _student,
            lambda u, df, loc, scale: _shifted(scipy_function("stdtrit")(df, u), loc, scale),
            lambda rng, n, df, loc, scale: _shifted(rng.standard_t(df, n), loc, scale),
            centre=lambda df, loc, scale: loc,
            positive=("df", "scale"),
            location="loc",
            r_name="t",
            aliases=("t", "student"),
            keywords={**_LOCATION_SCALE, "nu": "df"},
        ),
        Family(
            "Gamma",
            {"shape": None, "rate": 1},
            _gamma,
            lambda u, shape, rate: _gammaincinv(shape, u) / rate,
            lambda rng, n, shape, rate: rng.standard_gamma(shape, n) / rate,
            support=_half_line,
            centre=lambda shape, rate: shape / rate,
            positive=("shape", "rate"),
            r_name="gamma",
            aliases=("ga",),
            keywords={"alpha": "shape", "beta": "rate", "lambda": "rate"},
            conversions={"scale": ("rate", _reciprocal)},
        ),
        Family(
            "LogNormal",
            {"meanlog": 0, "sdlog": 1},
            lambda x, mu, sigma: np.where(x > 0, _normal(np.log(x), mu, sigma) - np.log(x), -_INF),
            lambda u, mu, sigma: np.exp(_shifted(_ndtri(u), mu, sigma)),
            lambda rng, n, mu, sigma: np.exp(_shifted(rng.standard_normal(n), mu, sigma)),
            support=_half_line,
            centre=lambda mu, sigma: np.exp(mu),
            positive=("sdlog",),
            r_name="lnorm",
            aliases=("lognorm",),
            keywords={"mu": "meanlog", "sigma": "sdlog"},
        ),
        Family(
            "Beta",
            {"a": None, "b": None},
            lambda x, a, b: times_log(a - 1, np.log(x)) + times_log(b - 1, np.log1p(-x)) - log_beta(a, b),
            lambda u, a, b: scipy_function("betaincinv")(a, b, u),
            lambda rng, n, a, b: rng.beta(a, b, n),
            support=lambda a, b: (0.0, 1.0),
            centre=lambda a, b: a / (a + b),
            positive=("a", "b"),
            r_name="beta",
            aliases=("be",),
            keywords={"alpha": "a", "beta": "b", "shape1": "a", "shape2": "b"},
        ),
        Family(
            "Laplace",
            {"loc": 0, "scale": 1},
            lambda x, loc, scale: np.abs(x - loc) / -scale - np.log(2 * scale),
            lambda u, loc, scale: _shifted(np.copysign(np.log(2 * np.minimum(u, 1 - u)), u - 0.5), loc, scale),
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
            lambda u, loc, scale: _shifted(np.log(u / (1 - u)), loc, scale),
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
            lambda rng, n, df: rng.chisquare(df, n),
            support=_half_line,
            positive=("df",),
            r_name="chisq",
            aliases=("chisq", "chisquare", "chi2"),
            keywords={"nu": "df", "k": "df"},
        ),
        Family(
            "Weibull",
            {"shape": None, "scale": 1},
            lambda x, k, scale: np.log(k / scale) + times_log(k - 1, np.log(x / scale)) - np.power(x / scale, k),
            lambda u, k, scale: scale * (-np.log1p(-u)) ** (1 / k),
            support=_half_line,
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
            support=lambda shape, scale: (scale, _INF),
            centre=lambda shape, scale: scale,
            positive=("shape", "scale"),
            r_name="pareto",
            keywords={"alpha": "shape", "xm": "scale", "min": "scale"},
        ),
        Family(
            "VonMises",
            {"mu": 0, "kappa": 1},
            lambda x, mu, k: -2 * k * np.sin((x - mu) / 2) ** 2 - np.log(math.tau * scipy_function("i0e")(k)),
            _von_mises_quantile,
            lambda rng, n, mu, k: mu + rng.vonmises(0.0, k, n),
            support=lambda mu, k: (mu - math.pi, mu + math.pi),
            condition=(lambda mu, k: k >= 0, "kappa ≥ 0"),
            location="mu",
            r_name="vonmises",
            keywords={"mean": "mu", "loc": "mu"},
        ),
        Family(
            "Poisson",
            {"rate": 1},
            lambda x, rate: times_log(x, np.log(rate)) - rate - log_gamma(x + 1),
            lambda u, rate: _count_quantile(u, lambda k: scipy_function("pdtr")(k, rate), rate, np.sqrt(rate), _INF),
            lambda rng, n, rate: rng.poisson(rate, n).astype(float),
            support=_half_line,
            condition=(lambda rate: (rate >= 0) & (rate <= 1e15), "0 ≤ rate ≤ 1e15"),
            discrete=True,
            r_name="pois",
            aliases=("pois",),
            keywords={"lambda": "rate", "mean": "rate", "mu": "rate", "lam": "rate"},
        ),
        Family(
            "Binomial",
            {"size": None, "p": 0.5},
            _binomial,
            lambda u, size, p: _count_quantile(
                u, lambda k: scipy_function("betainc")(size - k, k + 1, 1 - p), size * p, np.sqrt(size * p), size
            ),
            lambda rng, n, size, p: rng.binomial(np.asarray(size, dtype=np.int64), p, n).astype(float),
            support=lambda size, p: (0.0, size),
            centre=lambda size, p: size * p,
            condition=(
                lambda size, p: (size >= 0) & (size <= 1e15) & (size == np.floor(size)) & (p >= 0) & (p <= 1),
                "a whole size and 0 ≤ p ≤ 1",
            ),
            discrete=True,
            r_name="binom",
            aliases=("binom", "bin"),
            keywords={**_PROBABILITY, "n": "size"},
        ),
        Family(
            "Bernoulli",
            {"p": 0.5},
            lambda x, p: times_log(x, np.log(p)) + times_log(1 - x, np.log1p(-p)),
            lambda u, p: (u > 1 - p) * 1.0,
            support=lambda p: (0.0, 1.0),
            condition=(lambda p: (p >= 0) & (p <= 1), "0 ≤ p ≤ 1"),
            discrete=True,
            r_name="bern",
            aliases=("bern",),
            keywords=_PROBABILITY,
        ),
        Family(
            "Geometric",
            {"p": 0.5},
            lambda x, p: np.log(p) + times_log(x, np.log1p(-p)),
            lambda u, p: np.floor(np.log1p(-u) / np.log1p(-p)),
            support=_half_line,
            centre=lambda p: (1 - p) / p,
            condition=(lambda p: (p > 0) & (p <= 1), "0 < p ≤ 1"),
            discrete=True,
            r_name="geom",
            aliases=("geom",),
            keywords=_PROBABILITY,
        ),
    )
}

FAMILY_SPELLINGS = {
    spelling: family for family in FAMILIES.values() for spelling in (family.name.lower(), *family.aliases)
}
DENSITIES = {f"d{family.r_name}": family for family in FAMILIES.values()}
