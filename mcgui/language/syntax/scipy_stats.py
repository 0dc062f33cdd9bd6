"""The distributions of scipy.stats, whose arguments are shapes, then `loc` and `scale`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mcgui.base.errors import SettingsError
from mcgui.language.distributions.families import FAMILIES
from mcgui.language.syntax.calls import Keywords, family_function
from mcgui.language.syntax.libraries import bound
from mcgui.language.tree import AS_DISTRIBUTION, Apply, Node, Number, apply, minus

_ZERO, _ONE = Number(0.0), Number(1.0)


@dataclass(frozen=True)
class Frozen:
    """The distribution of shift + scale · law."""

    law: Apply
    shift: Node = _ZERO
    scale: Node = _ONE

    def placed(self, z: Node) -> Node:
        scaled = z if self.scale == _ONE else apply("mul", self.scale, z)
        return apply("add", self.shift, scaled) if (self.shift, self.scale) != (_ZERO, _ONE) else z

    def tree(self) -> Node:
        return apply(AS_DISTRIBUTION, self.placed(self.law))

    def method(self, name: str, x: Node) -> Node:
        letter, upper = METHODS[name.removeprefix("log")]
        if letter == "q":
            return self.placed(family_function(letter, x, self.law, upper))
        if name.endswith(("pdf", "pmf")) and name.endswith("pmf") != FAMILIES[self.law.op].discrete:
            raise SettingsError(f"This distribution has no {name}: counts have a pmf, and the others a pdf.")
        z = x if self.shift == _ZERO else minus(x, self.shift)
        result = family_function(letter, z if self.scale == _ONE else apply("div", z, self.scale), self.law, upper)
        if letter == "d" and self.scale != _ONE:
            result = apply("div", result, self.scale)
        return apply("log", result) if name.startswith("log") else result


def _plus(left: Node, right: Node) -> Node:
    if isinstance(left, Number) and isinstance(right, Number):
        return Number(left.value + right.value)
    return right if left == _ZERO else apply("add", left, right)


def _rate(scale: Node) -> Node:
    return scale if scale == _ONE else apply("div", _ONE, scale)


def _located(family: str) -> Callable[..., Frozen]:
    """Returns the builder of a family whose last two parameters are SciPy's loc and scale."""
    return lambda *args: Frozen(apply(family, *args))


def _scaled(family: str) -> Callable[..., Frozen]:
    """Returns the builder of a family whose last parameter is SciPy's scale."""
    return lambda *args: Frozen(apply(family, *args[:-2], args[-1]), args[-2])


def _standard(family: str) -> Callable[..., Frozen]:
    """Returns the builder of a family that has only SciPy's shapes."""
    return lambda *args: Frozen(apply(family, *args[:-2]), *args[-2:])


def _counts(family: str) -> Callable[..., Frozen]:
    return lambda *args: Frozen(apply(family, *args[:-1]), args[-1])


def _triangular(c: Node, loc: Node, scale: Node) -> Frozen:
    return Frozen(apply("Triangular", loc, _plus(loc, apply("mul", c, scale)), _plus(loc, scale)))


# By SciPy's name: its parameters, and our distribution from their values.
_DISTRIBUTIONS: dict[str, tuple[str, Callable[..., Frozen]]] = {
    "norm": ("loc scale", _located("Normal")),
    "cauchy": ("loc scale", _located("Cauchy")),
    "laplace": ("loc scale", _located("Laplace")),
    "logistic": ("loc scale", _located("Logistic")),
    "gumbel_r": ("loc scale", _located("Gumbel")),
    "t": ("df loc scale", _located("StudentT")),
    "uniform": ("loc scale", lambda loc, scale: Frozen(apply("Uniform", loc, _plus(loc, scale)))),
    "expon": ("loc scale", lambda loc, scale: Frozen(apply("Exponential", _rate(scale)), loc)),
    "gamma": ("a loc scale", lambda a, loc, scale: Frozen(apply("Gamma", a, _rate(scale)), loc)),
    "lognorm": ("s loc scale", lambda s, loc, scale: Frozen(apply("LogNormal", apply("log", scale), s), loc)),
    "weibull_min": ("c loc scale", _scaled("Weibull")),
    "pareto": ("b loc scale", _scaled("Pareto")),
    "invgamma": ("a loc scale", _scaled("InverseGamma")),
    "rayleigh": ("loc scale", _scaled("Rayleigh")),
    "halfnorm": ("loc scale", _scaled("HalfNormal")),
    "halfcauchy": ("loc scale", _scaled("HalfCauchy")),
    "beta": ("a b loc scale", _standard("Beta")),
    "chi2": ("df loc scale", _standard("ChiSquared")),
    "f": ("dfn dfd loc scale", _standard("F")),
    "nct": ("df nc loc scale", _standard("NoncentralT")),
    "ncx2": ("df nc loc scale", _standard("NoncentralChiSquared")),
    "ncf": ("dfn dfd nc loc scale", _standard("NoncentralF")),
    "triang": ("c loc scale", _triangular),
    "vonmises_line": ("kappa loc scale", lambda kappa, *place: Frozen(apply("VonMises", _ZERO, kappa), *place)),
    "poisson": ("mu loc", _counts("Poisson")),
    "binom": ("n p loc", _counts("Binomial")),
    "nbinom": ("n p loc", _counts("NegativeBinomial")),
    "hypergeom": (
        "total marked drawn loc",
        lambda total, marked, drawn, loc: Frozen(apply("Hypergeometric", marked, minus(total, marked), drawn), loc),
    ),
    "bernoulli": ("p loc", _counts("Bernoulli")),
    "geom": ("p loc", lambda p, loc: Frozen(apply("Geometric", p), _plus(loc, _ONE))),
    "randint": (
        "low high loc",
        lambda low, high, loc: Frozen(apply("DiscreteUniform", low, _plus(high, Number(-1.0))), loc),
    ),
}
# The letter of R's function, and whether it is of the upper tail.
METHODS = {
    "pdf": ("d", False),
    "pmf": ("d", False),
    "cdf": ("p", False),
    "sf": ("p", True),
    "ppf": ("q", False),
    "isf": ("q", True),
}
METHOD_NAMES = (*METHODS, "logpdf", "logpmf", "logcdf", "logsf")
_PREFIXES = ("stats.", "scipy.stats.", "sp.stats.", "st.", "ss.", "sps.")

# Each spelling, with its distribution and its method. A method tells SciPy's names from ours without a prefix.
STATS_NAMES = {prefix + name: (name, "") for prefix in _PREFIXES for name in _DISTRIBUTIONS} | {
    f"{prefix}{name}.{method}": (name, method)
    for prefix in ("", *_PREFIXES)
    for name in _DISTRIBUTIONS
    for method in METHOD_NAMES
}


def frozen(name: str, args: Sequence[Node], keywords: Keywords) -> Frozen:
    names, build = _DISTRIBUTIONS[name]
    parameters = names.split()
    given = {"loc": _ZERO, "scale": _ONE} | bound(f"stats.{name}", parameters, parameters.index("loc"), args, keywords)
    return build(*(given[parameter] for parameter in parameters))


def stats_call(spelling: str, args: Sequence[Node], keywords: Keywords) -> Node:
    """Returns what `stats.gamma(2, 3)` or `stats.gamma.pdf(x, 2)` stands for."""
    name, method = STATS_NAMES[spelling]
    if not method:
        return frozen(name, args, keywords).tree()
    named = dict(keywords)
    args = [*(named.pop(key) for key in ("x", "k", "q") if key in named), *args]
    if not args:
        raise SettingsError(f"{spelling} needs the place to evaluate, as its first argument.")
    return frozen(name, args[1:], named).method(method, args[0])
