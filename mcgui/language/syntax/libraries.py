"""What names with a prefix mean, such as np.clip and scipy.special.jv: that library's meaning, or none."""

import difflib
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from mcgui.base.errors import QUOTED_CLAUSE, SettingsError
from mcgui.language.evaluation.functions import SPECIAL, SYNONYMS
from mcgui.language.syntax.calls import Keywords, rounded
from mcgui.language.tree import ALSO_FAMILIES, AS_FUNCTION, CONSTANTS, Node, Number, apply, is_op, minus

_LIKENESS = 0.9  # high, because a shared prefix makes any two library names look alike
_ZERO, _ONE, _PI = Number(0.0), Number(1.0), Number(math.pi, "pi")


def bound(
    name: str, parameters: Sequence[str], required: int, args: Sequence[Node], keywords: Keywords
) -> dict[str, Node]:
    """Returns the arguments of a Python call by name. The first `required` parameters must have one."""
    given = dict(zip(parameters, args, strict=False))
    fits = len(args) <= len(parameters) and all(key in parameters[len(args) :] for key in keywords)
    given |= keywords
    if not fits or not all(parameter in given for parameter in parameters[:required]):
        raise SettingsError(f"These arguments do not fit {name}({', '.join(parameters)}).")
    return given


def _as_function(node: Node) -> Node:
    return apply(AS_FUNCTION, node) if is_op(node, *ALSO_FAMILIES) else node


@dataclass(frozen=True)
class LibraryFunction:
    build: Callable[..., Node]
    parameters: tuple[str, ...] = ("x",)
    defaults: Mapping[str, Node | None] = field(default_factory=dict)  # of the last parameters
    variadic: bool = False

    def __call__(self, name: str, args: Sequence[Node], keywords: Keywords) -> Node:
        if self.variadic and args and not keywords:
            return _as_function(self.build(*args))
        given = {
            **self.defaults,
            **bound(name, self.parameters, len(self.parameters) - len(self.defaults), args, keywords),
        }
        return _as_function(self.build(*(given[parameter] for parameter in self.parameters)))


def _op(op: str, *parameters: str) -> LibraryFunction:
    return LibraryFunction(partial(apply, op), parameters or ("x",))


def _same(names: str) -> dict[str, LibraryFunction]:
    return {name: _op(SYNONYMS.get(name, name)) for name in names.split()}


def _of_two(build: Callable[[Node, Node], Node]) -> LibraryFunction:
    return LibraryFunction(build, ("x1", "x2"))


def _trunc(x: Node) -> Node:
    return apply("mul", apply("sign", x), apply("floor", apply("abs", x)))


def _fmod(x: Node, y: Node) -> Node:
    return apply("mul", apply("sign", x), apply("mod", apply("abs", x), apply("abs", y)))


def _sinc(x: Node) -> Node:
    angle = apply("mul", _PI, x)
    return apply("ifelse", apply("==", x, _ZERO), _ONE, apply("div", apply("sin", angle), angle))


def _heaviside(x: Node, at_zero: Node) -> Node:
    return apply("ifelse", apply("==", x, _ZERO), at_zero, apply(">", x, _ZERO))


def _comb(n: Node, k: Node) -> Node:
    return apply("ifelse", apply("and", apply("<=", _ZERO, k), apply("<=", k, n)), apply("choose", n, k), _ZERO)


def _of_whole_order(op: str) -> LibraryFunction:
    def build(n: Node, x: Node) -> Node:
        return apply(op, Number(float(math.trunc(n.value))) if isinstance(n, Number) and not n.symbol else _trunc(n), x)

    return LibraryFunction(build, ("n", "x"))


def _normal(op: str) -> LibraryFunction:
    return LibraryFunction(lambda x: apply(op, x, _ZERO, _ONE))


_SHARED = {
    **_same("sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh exp expm1 log1p log2 log10 sqrt cbrt"),
    **_same("floor ceil fabs"),
    "atan2": _op("atan2", "y", "x"),
    "pow": _op("pow", "x", "y"),
    "exp2": LibraryFunction(lambda x: apply("pow", Number(2.0), x)),
    "trunc": LibraryFunction(_trunc),
    "fmod": _of_two(_fmod),
}
_MATH = {
    **_SHARED,
    **_same("erf erfc gamma lgamma factorial prod"),
    "log": LibraryFunction(lambda x, base: apply("log", *filter(None, (x, base))), ("x", "base"), {"base": None}),
    "hypot": LibraryFunction(partial(apply, "norm"), variadic=True),
    "comb": LibraryFunction(_comb, ("n", "k")),
}
_NUMPY = {
    **_SHARED,
    **_same("arcsin arccos arctan arcsinh arccosh arctanh log abs absolute sign i0 sum prod mean max min"),
    **{name: _op(op, "x1", "x2") for name, op in (("maximum", "max"), ("minimum", "min"), ("power", "pow"))},
    **{name: _op(op, "x1", "x2") for name, op in (("mod", "mod"), ("remainder", "mod"), ("hypot", "norm"))},
    **{name: _op(op, "x1", "x2") for name, op in (("logical_and", "and"), ("logical_or", "or"), ("arctan2", "atan2"))},
    "logical_not": _op("not"),
    "floor_divide": _op("floordiv", "x1", "x2"),
    "rint": _op("round"),
    "round": LibraryFunction(
        lambda x, digits: rounded(x, digits) if digits else apply("round", x), ("a", "decimals"), {"decimals": None}
    ),
    "where": _op("ifelse", "condition", "x", "y"),
    "square": LibraryFunction(lambda x: apply("pow", x, Number(2.0))),
    "clip": LibraryFunction(lambda x, low, high: apply("min", apply("max", x, low), high), ("a", "a_min", "a_max")),
    "heaviside": _of_two(_heaviside),
    "logaddexp": _of_two(lambda x, y: apply("log", apply("add", apply("exp", x), apply("exp", y)))),
    "sinc": LibraryFunction(_sinc),
    "linalg.norm": _op("norm"),
}
_SPECIAL = {
    **{name: _op(name, *(f"x{index + 1}" for index in range(each.least))) for name, each in SPECIAL.items()},
    **_same("erf erfc gamma gammaln loggamma digamma expit logit zeta cbrt expm1 log1p"),
    "psi": _op("digamma"),
    "jn": _op("jv", "n", "x"),
    "yn": _of_whole_order("yv"),
    "kn": _of_whole_order("kv"),
    "beta": _op("beta", "a", "b"),
    "binom": _op("choose", "x", "y"),
    "comb": _MATH["comb"],
    "factorial": LibraryFunction(lambda n: apply("ifelse", apply("<", n, _ZERO), _ZERO, apply("factorial", n))),
    "ndtr": _normal("pnorm"),
    "ndtri": _normal("qnorm"),
    "log_ndtr": LibraryFunction(lambda x: apply("log", apply("pnorm", x, _ZERO, _ONE))),
    "log_expit": LibraryFunction(lambda x: apply("log", apply("expit", x))),
    "cosm1": LibraryFunction(lambda x: minus(apply("cos", x), _ONE)),
    "sinc": _NUMPY["sinc"],
}
# `sp` may be SciPy or SymPy, so it has only the names on which they agree.
_SP = {name: each for name, each in (_SPECIAL | _MATH | _same("abs sign")).items() if name != "sinc"}
_MODULES = {
    **dict.fromkeys(("np", "numpy", "jnp"), _NUMPY),
    **dict.fromkeys(("math", "np.math"), _MATH),
    **dict.fromkeys(("special", "scipy.special", "sp.special", "sc", "sps"), _SPECIAL),
    **dict.fromkeys(("sp", "scipy"), _SP),
    **{name: {"norm": _NUMPY["linalg.norm"]} for name in ("linalg", "scipy.linalg")},
}
_CONSTANTS = {
    **{name: Number(CONSTANTS[name], name) for name in ("pi", "e", "inf", "nan")},
    **{name: Number(math.inf, "inf") for name in ("Inf", "infty", "oo")},
    "tau": Number(math.tau),
    "euler_gamma": Number(np.euler_gamma),
}

LIBRARY_FUNCTIONS = {f"{module}.{name}": each for module, names in _MODULES.items() for name, each in names.items()}
LIBRARY_CONSTANTS = {
    f"{module}.{name}": value
    for module in ("np", "numpy", "jnp", "math", "sp", "scipy")
    for name, value in _CONSTANTS.items()
}
# These mean the same wherever they are found, so they need no prefix.
UNPREFIXED = {
    name: (_NUMPY | _SPECIAL)[name] for name in ("clip", "heaviside", "trunc", "jn", "yn", "kn", "ndtr", "ndtri")
}


def advice_for(name: str, known: Sequence[str]) -> str:
    close = difflib.get_close_matches(name[:QUOTED_CLAUSE], [*LIBRARY_FUNCTIONS, *known], 1, _LIKENESS)
    hint = f"Did you mean {close[0]}?" if close else "Write it with the functions and distributions that mcgui has."
    return f"“{name[:QUOTED_CLAUSE]}” is not among the library names that mcgui knows. {hint}"
