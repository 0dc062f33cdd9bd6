"""Each family's log density as a formula of x and of its parameters a, b and c, for whatever must differentiate it.

The noncentral families have no closed form.
"""

from typing import NamedTuple


class LogDensityFormula(NamedTuple):
    inside: str  # holds within the support, where the parameters are possible
    support: tuple[str, ...] = ()  # besides being whole, for a discrete family
    requires: tuple[str, ...] = ()  # besides the family's positive parameters


_POSITIVE, _NOT_NEGATIVE = ("x > 0",), ("x >= 0",)
_BETWEEN = ("x >= a", "x <= b")
_LOG_CHOOSE = "(-log1p({0}) - betaln({0} - ({1}) + 1, {1} + 1))".format

LOG_DENSITIES = {
    "Normal": LogDensityFormula("-((x - a)/b)^2/2 - log(b) - log(2*pi)/2"),
    "Cauchy": LogDensityFormula("-log1p(((x - a)/b)^2) - log(b) - log(pi)"),
    "Uniform": LogDensityFormula("-log(b - a)", _BETWEEN, ("a < b",)),
    "HalfNormal": LogDensityFormula("-(x/a)^2/2 - log(a) - log(pi/2)/2", _NOT_NEGATIVE),
    "HalfCauchy": LogDensityFormula("-log1p((x/a)^2) - log(a) - log(pi/2)", _NOT_NEGATIVE),
    "Exponential": LogDensityFormula("log(a) - a*x", _NOT_NEGATIVE),
    "StudentT": LogDensityFormula("-(a + 1)/2*log1p(((x - b)/c)^2/a) - betaln(a/2, 0.5) - log(c) - log(a)/2"),
    "Gamma": LogDensityFormula("xlogy(a - 1, x) - b*x + a*log(b) - lgamma(a)", _NOT_NEGATIVE),
    "LogNormal": LogDensityFormula("-((log(x) - a)/b)^2/2 - log(b) - log(x) - log(2*pi)/2", _POSITIVE),
    "Beta": LogDensityFormula("xlogy(a - 1, x) + xlogy(b - 1, 1 - x) - betaln(a, b)", ("x >= 0", "x <= 1")),
    "Laplace": LogDensityFormula("-abs(x - a)/b - log(b) - log(2)"),
    "Logistic": LogDensityFormula("log(expit((x - a)/b)) + log(expit(-(x - a)/b)) - log(b)"),
    "ChiSquared": LogDensityFormula("xlogy(a/2 - 1, x) - x/2 - a/2*log(2) - lgamma(a/2)", _NOT_NEGATIVE),
    "Weibull": LogDensityFormula("log(a) + xlogy(a - 1, x) - a*log(b) - (x/b)^a", _NOT_NEGATIVE),
    "Pareto": LogDensityFormula("log(a) + a*log(b) - (a + 1)*log(x)", ("x >= b",)),
    "InverseGamma": LogDensityFormula("a*log(b) - lgamma(a) - (a + 1)*log(x) - b/x", _POSITIVE),
    "F": LogDensityFormula(
        "xlogy(a/2 - 1, x) + a/2*log(a/b) - (a + b)/2*log1p(a*x/b) - betaln(a/2, b/2)", _NOT_NEGATIVE
    ),
    "Rayleigh": LogDensityFormula("log(x) - 2*log(a) - (x/a)^2/2", _NOT_NEGATIVE),
    "Gumbel": LogDensityFormula("(a - x)/b - exp((a - x)/b) - log(b)"),
    "Triangular": LogDensityFormula(
        "log(ifelse(x < b, (x - a)/(b - a), ifelse(x > b, (c - x)/(c - b), 1))) - log((c - a)/2)",
        ("x >= a", "x <= c"),
        ("a <= b", "b <= c", "a < c"),
    ),
    "VonMises": LogDensityFormula(
        "-2*b*sin((x - a)/2)^2 - log(i0e(b)) - log(2*pi)", ("x >= a - pi", "x <= a + pi"), ("b >= 0",)
    ),
    "Poisson": LogDensityFormula("xlogy(x, a) - a - lgamma(x + 1)", _NOT_NEGATIVE, ("a >= 0",)),
    "Binomial": LogDensityFormula(
        f"xlogy(x, b) + xlogy(a - x, 1 - b) + {_LOG_CHOOSE('a', 'x')}",
        ("x >= 0", "x <= a"),
        ("a >= 0", "a == floor(a)", "b >= 0", "b <= 1"),
    ),
    "NegativeBinomial": LogDensityFormula(
        "a*log(b) + xlogy(x, 1 - b) - log(x + a) - betaln(a, x + 1)", _NOT_NEGATIVE, ("b > 0", "b <= 1")
    ),
    "Hypergeometric": LogDensityFormula(
        f"{_LOG_CHOOSE('a', 'x')} + {_LOG_CHOOSE('b', 'c - x')} - {_LOG_CHOOSE('a + b', 'c')}",
        ("x >= 0", "x >= c - b", "x <= a", "x <= c"),
        ("min(a, b, c) >= 0", "a == floor(a)", "b == floor(b)", "c == floor(c)", "c <= a + b", "a + b > 0"),
    ),
    "DiscreteUniform": LogDensityFormula("-log(b - a + 1)", _BETWEEN, ("a <= b", "a == floor(a)", "b == floor(b)")),
    "Bernoulli": LogDensityFormula("xlogy(x, a) + xlogy(1 - x, 1 - a)", ("x >= 0", "x <= 1"), ("a >= 0", "a <= 1")),
    "Geometric": LogDensityFormula("log(a) + xlogy(x, 1 - a)", _NOT_NEGATIVE, ("a > 0", "a <= 1")),
}

# The tails that censored and truncated data ask for most, where they are elementary.
TAILS = {
    "pexp": "1 - exp(-a*max(x, 0))",
    "pexp_upper": "exp(-a*max(x, 0))",
    "pweibull": "ifelse(x > 0, 1 - exp(-(x/b)^a), 0)",
    "pweibull_upper": "ifelse(x > 0, exp(-(x/b)^a), 1)",
    "plogis": "expit((x - a)/b)",
    "plogis_upper": "expit((a - x)/b)",
    "pcauchy": "atan2(b, a - x)/pi",
    "pcauchy_upper": "atan2(b, x - a)/pi",
    "plnorm": "ifelse(x > 0, pnorm(log(x), a, b), 0)",
    "plnorm_upper": "ifelse(x > 0, pnorm(-log(x), -a, b), 1)",
}
