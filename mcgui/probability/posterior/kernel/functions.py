"""Functions that go element by element, with what is known of their values."""

import math
from functools import reduce

import numpy as np

from mcgui.base.arrays import Array, Range
from mcgui.base.special_functions import scipy_function
from mcgui.language.distributions.families import PROBABILITIES
from mcgui.language.evaluation.derivatives import STEPS
from mcgui.language.evaluation.functions import FUNCTIONS, OPERATORS, RELATIONS
from mcgui.language.tree import CONDITIONS
from mcgui.probability.posterior.kernel.arithmetic import Term, as_multiple, combine, multiply, product, scale, terms_of
from mcgui.probability.posterior.kernel.graph import (
    ANYTHING,
    ONE,
    TINY,
    ZERO,
    Node,
    Writer,
    constant,
    hull,
    node,
    writing,
)


def _expit(x: Array, out: Array) -> None:
    np.exp(np.negative(x, out), out)
    np.reciprocal(np.add(out, 1.0, out), out)


def _bend(x: Array, out: Array) -> None:
    np.log1p(np.exp(np.negative(np.abs(x, out), out), out), out)


def _log_abs(x: Array, out: Array) -> None:
    np.log(np.abs(x, out), out)


def _where(test: Array, yes: Array, no: Array, out: Array) -> None:
    out[...] = np.where(test != 0, yes, no)


_OWN: dict[str, Writer] = {
    **{name: writing(scipy_function(name)) for name in ("ndtr", "log_ndtr", "gammasgn")},
    "expit": _expit,
    "bend": _bend,  # log(eᵃ + eᵇ) is larger(a, b) + bend(a − b)
    "larger": np.maximum,
    "log_abs": _log_abs,
    "pow": np.power,
    "max": np.maximum,
    "min": np.minimum,
    "require": writing(lambda test: 0 / test),  # 0 where a condition holds, and undefined elsewhere
}
_BOUNDS: dict[str, Range] = {
    **dict.fromkeys((*CONDITIONS, *PROBABILITIES), (0.0, 1.0)),
    **dict.fromkeys(("expit", "ndtr", "sech", "bend", "i0e"), (TINY, 1.0)),
    **dict.fromkeys(("exp", "cosh", "erfc", "erfcx", "i0", "k0", "k1", "kv", "besselk"), (TINY, math.inf)),
    **dict.fromkeys(("sin", "cos", "tanh", "erf", "sign"), (-1.0, 1.0)),
    **dict.fromkeys(("abs", "sqrt"), (0.0, math.inf)),
    "log_ndtr": (-math.inf, -TINY),
}
_DEFINED_EVERYWHERE = {
    *CONDITIONS,
    *("exp", "expm1", "expit", "ndtr", "log_ndtr", "bend", "larger", "max", "min", "abs", "sign", "floor", "ceil"),
    *("round", "sin", "cos", "tanh", "sinh", "cosh", "atan", "erf", "erfc", "i0e"),
}
_DEFINED_IF_POSITIVE = {"log", "log1p", "lgamma", "betaln", "gamma", "pow"}


def call(op: str, *args: Node) -> Node:
    """Returns a function of the language, or one of the few that only this graph has."""
    if (simpler := _simplified(op, args)) is not None:
        return simpler
    if op in RELATIONS and all(arg.is_finite for arg in args):
        write: Writer = RELATIONS[op]
    else:
        write = _OWN.get(op) or writing((FUNCTIONS.get(op) or OPERATORS[op]).call)
    is_finite = op in _DEFINED_EVERYWHERE or (op in _DEFINED_IF_POSITIVE and all(arg.low > 0 for arg in args))
    is_smooth = op not in STEPS and op not in ("require", "gammasgn")
    return node(op, args, write, bounds=_bounds(op, args), is_finite=is_finite, is_smooth=is_smooth)


def _bounds(op: str, args: tuple[Node, ...]) -> Range:
    x = args[0]
    if op in ("max", "larger", "min"):
        choose = min if op == "min" else max
        return choose(arg.low for arg in args), choose(arg.high for arg in args)
    if op == "exp" and x.high <= 0:
        return TINY, 1.0
    if op in ("pow", "gamma", "beta") and all(arg.low > 0 for arg in (args[:1] if op == "pow" else args)):
        return TINY, math.inf
    return (0.0, math.inf) if op == "pow" and x.low >= 0 else _BOUNDS.get(op, ANYTHING)


def _simplified(op: str, args: tuple[Node, ...]) -> Node | None:
    x = args[0]
    if op in ("<", "<=", ">", ">="):
        small, large = args if "<" in op else args[::-1]
        return ONE if small.high < large.low or ("=" in op and small.high <= large.low) else None
    if op in ("max", "min") and len(args) != 2:
        return reduce(lambda left, right: call(op, left, right), args)
    if (op == "abs" and x.low >= 0) or (op == "sign" and x.op in CONDITIONS):
        return x
    if op == "sign" and x.low > 0:
        return ONE
    if op in ("tanh", "bend") and x.op == "sum" and np.ravel(x.data[0][0])[0] < 0:
        # So that the chances of success and of failure share their work.
        return scale(-1.0 if op == "tanh" else 1.0, call(op, scale(-1.0, x)))
    return None


def power(base: Node, exponent: Node) -> Node:
    number = exponent.number
    if number is not None and math.isfinite(number) and (number.is_integer() or base.low >= 0):
        return product([(base, number)])
    weight, inner = as_multiple(base)
    if isinstance(weight, np.ndarray) and not weight.all():
        # A dose of zero to any power has no slope, though the rule for powers gives 0 · ∞.
        zeros = node("zeros", [constant(np.abs(np.sign(weight))), exponent], np.power, bounds=(0, 1), is_smooth=False)
        return multiply(zeros, power(scale(np.where(weight == 0, 1.0, weight), inner), exponent))
    if number == 0.5:
        return call("sqrt", base)
    if base.low > 0 and base.rows < exponent.rows:
        # One logarithm and many exponentials are quicker than many powers, and the slope needs no more of them.
        return call("exp", multiply(exponent, call("log", base)))
    return call("pow", base, exponent)


def where(test: Node, yes: Node, no: Node, is_strict: bool = True) -> Node:
    """Returns `yes` where the test is not zero. If it `is_strict`, an undefined test gives neither branch."""
    if test.number is not None and test.is_finite:
        return yes if test.number else no
    if yes.key == no.key and test.is_finite:
        return yes
    is_strict = is_strict and not test.is_finite
    write = writing(FUNCTIONS["ifelse"].call) if is_strict else _where
    is_smooth = yes.is_smooth or no.is_smooth
    return node(
        "where", [test, yes, no], write, key=is_strict, bounds=hull([yes, no]), is_finite=True, is_smooth=is_smooth
    )


def times_log(factor: Node, logarithm: Node) -> Node:
    """Returns their product, with 0 · log 0 = 0."""
    if logarithm.is_finite or factor.low > 0 or factor.high < 0:
        return multiply(factor, logarithm)
    is_used = call("!=", factor, ZERO)
    terms, offset = terms_of(logarithm)
    parts: list[Term] = [(1.0, where(is_used, constant(offset), ZERO))]
    for weight, source in terms:
        parts.append((weight, source if source.is_finite else where(is_used, source, ZERO)))
    return multiply(factor, combine(parts))
