"""Logarithms taken before a product or an exponential can leave floating point."""

import math
from collections.abc import Callable
from functools import reduce

import numpy as np

from mcgui.language.distributions.families import PROBABILITIES, UPPER
from mcgui.language.evaluation.formula import Formula
from mcgui.language.evaluation.logarithms import LOGARITHMS
from mcgui.language.tree import Apply, Name
from mcgui.probability.posterior.kernel.arithmetic import (
    Factor,
    Term,
    add,
    combine,
    equals,
    factors_of,
    multiply,
    product,
    scale,
    subtract,
    terms_of,
)
from mcgui.probability.posterior.kernel.functions import call, times_log, where
from mcgui.probability.posterior.kernel.graph import ONE, ZERO, Node, constant, node, writing
from mcgui.probability.posterior.kernel.vectors import pick, spread, stack, take, total

Split = tuple[Node, Node]  # a and b of eᵃ · b, where b carries any doubt about the sign
NEVER = constant(-math.inf)
_LOWEST = constant(-1e300)  # stands for the largest of logarithms that are all −∞, since ∞ − ∞ is undefined
# These leave floating point at ordinary arguments.
_STEEP = {"exp", "ndtr", "pow", "prod", "where", *LOGARITHMS}
_PASSING = {"take", "slice", "pick", "stack", "spread", "product", "sum"}  # and these do if an argument does


def log(x: Node) -> Node:
    """Returns the logarithm, which is undefined where x is negative."""
    logs, rest = _split(x)
    if rest.op == "product" and len(rest.args) == 1:
        return combine([(1.0, logs), (rest.data[0], call("log", rest.args[0]))])
    return logs if rest.number == 1 else add(logs, call("log", rest))


def log1p(x: Node) -> Node:
    whole = scale(1.0, x, 1.0)
    return call("log1p", x) if whole.op == "sum" and _is_plain_sum(whole) else log(whole)


def _log_abs(x: Node) -> Node:
    logs, rest = _split(x)
    return logs if rest.number == 1 else add(logs, call("log_abs", rest))


def _split(x: Node) -> Split:
    if x.table is None:
        return constant(np.log(np.abs(x.data))), constant(np.where(x.data < 0, -1.0, 1.0))
    if ("logs", x.key) not in x.table:
        found = _RULES[x.op](x) if x.op in _RULES else _of_special(x)
        x.table["logs", x.key], x.table["rest", x.key] = found or ((call("log", x), ONE) if x.low >= 0 else (ZERO, x))
    return x.table["logs", x.key], x.table["rest", x.key]


def _of_product(x: Node) -> Split:
    logs: list[Term] = []
    rests: list[Factor] = []
    for base, exponent in factors_of(x):
        own, rest = _split(base)
        logs.append((exponent, own))
        if rest.number != 1:
            # Two negative factors make a positive product, so an odd power leaves one behind.
            odd = math.copysign(exponent % 2 == 1, exponent)
            rests.append((rest, odd))
            logs += [(exponent - odd, call("log_abs", rest))] if exponent != odd else []
    return combine(logs), product(rests)


def _of_power(x: Node) -> Split:
    base, exponent = x.args
    if base.low >= 0 or (exponent.number is not None and not exponent.number.is_integer()):
        return times_log(exponent, log(base)), ONE
    sign = node("sign of power", [call("sign", base), exponent], np.power, is_smooth=False)
    return times_log(exponent, _log_abs(base)), sign


def _of_prod(x: Node) -> Split:
    vector = x.args[0]
    if (rest := _split(vector)[1]).number == 1:
        return total(log(vector), vector.rows), ONE
    signs = spread(call("sign", rest), vector.rows)
    return total(_log_abs(vector), vector.rows), node("sign of prod", [signs], x.write, rows=1, is_smooth=False)


def _of_choice(x: Node, choices: tuple[Node, ...], choose: Callable[..., Node]) -> Split | None:
    logs, rests = zip(*map(_split, choices), strict=True)
    if all(each.number == 0 for each in logs):
        return None
    return choose(*logs), ONE if all(rest.number == 1 for rest in rests) else choose(*rests)


def _of_stack(x: Node) -> Split | None:
    return _of_choice(x, x.args, lambda *parts: stack([spread(a, b.rows) for a, b in zip(parts, x.args, strict=True)]))


def _of_gamma(x: Node) -> Split:
    return call("lgamma", *x.args), ONE if x.low > 0 else call("gammasgn", *x.args)


def _of_beta(x: Node) -> Split:
    signs = [] if x.low > 0 else [call("gammasgn", each) for each in (*x.args, add(*x.args))]
    return call("betaln", *x.args), multiply(*signs)


def _of_choose(x: Node) -> Split:
    n, k = x.args
    left = combine([(1.0, n), (-1.0, k)], 1.0)
    logs = combine([(-1.0, call("log1p", n)), (-1.0, call("betaln", left, scale(1.0, k, 1.0)))])
    is_usual = multiply(call(">=", k, ZERO), call(">=", n, k))
    return where(is_usual, logs, ZERO), where(is_usual, ONE, x)


def _of_special(x: Node) -> Split | None:
    if x.op not in LOGARITHMS or not x.low >= 0:
        return None
    names = [str(at) for at in range(len(x.args))]
    formula = Formula(Apply(x.op, tuple(map(Name, names))))
    return node(f"log {x.op}", x.args, writing(lambda *args: formula.log(dict(zip(names, args, strict=True))))), ONE


def _complement(x: Node) -> Node | None:
    """Returns 1 − x for a chance that has a function of its own for that."""
    if x.op in ("expit", "ndtr"):
        return call(x.op, scale(-1.0, x.args[0]))
    if x.op in PROBABILITIES:
        return call(x.op.removesuffix(UPPER) if x.op.endswith(UPPER) else x.op + UPPER, *x.args)
    if x.op in ("take", "slice") and (inner := _complement(x.args[0])):
        return take(inner, x.data)
    return None


def _is_steep(x: Node) -> bool:
    parts = {x}
    while parts and not any(part.op in _STEEP for part in parts):
        parts = {arg for part in parts if part.op in _PASSING for arg in part.args}
    return bool(parts)


def _is_plain_sum(x: Node) -> bool:
    """Returns whether floating point holds this sum. Beside a constant, only an exponential's overflow matters."""
    terms, offset = terms_of(x)
    if np.all(offset):
        bases = [base for _, source in terms for base, _ in factors_of(source)]
        return not all(base.op == "exp" for base in bases) and not _is_complement(x)
    return not _is_steep(x)


def _is_complement(x: Node) -> bool:
    terms, offset = terms_of(x)
    return len(terms) == 1 and bool(np.all(terms[0][0] == -offset)) and _complement(terms[0][1]) is not None


def _of_term(term: Term) -> Split:
    (size, sign), (logs, rest) = _split(constant(term[0])), _split(term[1])
    return add(size, logs), multiply(sign, rest)


def _of_sum(x: Node) -> Split | None:
    terms, offset = terms_of(x)
    if len(terms) == 1 and equals(offset, 0):
        return _of_term(terms[0])
    if _is_complement(x) and (other := _complement(terms[0][1])):
        return _of_term((offset, other))
    if _is_plain_sum(x):
        return None
    if [source.op for _, source in terms] == ["ndtr", "ndtr"] and equals(terms[0][0] + terms[1][0], 0):
        # Φ(a) − Φ(b) is also Φ(−b) − Φ(−a), and the lower pair keeps its digits.
        a, b = (source.args[0] for _, source in terms)
        ends = call("min", a, scale(-1.0, b)), call("min", b, scale(-1.0, a))
        terms = [(weight, call("ndtr", end)) for (weight, _), end in zip(terms, ends, strict=True)]
    return _log_sum_exp([_of_term(term) for term in terms + [(offset, ONE)] * (not equals(offset, 0))])


def _log_sum_exp(parts: list[Split]) -> Split:
    if len(parts) == 2 and all(logs.is_finite and rest.number in (1, -1) for logs, rest in parts):
        (a, sign), (b, other_sign) = parts
        gap = subtract(a, b)
        if sign.number == other_sign.number:
            return add(call("larger", a, b), call("bend", gap)), sign
        share = scale(-1.0, call("expm1", scale(-1.0, call("abs", gap))))
        return add(call("max", a, b), call("log", share)), multiply(sign, call("sign", gap))
    # A term that is zero may have no slope, and as an untaken branch it passes none on.
    parts = [(logs if logs.is_finite else where(call(">", logs, NEVER), logs, NEVER), rest) for logs, rest in parts]
    largest = reduce(lambda left, right: call("max", left, right), [logs for logs, _ in parts], _LOWEST)
    shift = node("held", [largest], np.positive, is_finite=True, is_smooth=False)
    shares = add(*[multiply(rest, call("exp", subtract(logs, shift))) for logs, rest in parts])
    return (add(shift, call("log", shares)), ONE) if shares.low >= 0 else (shift, shares)


_RULES: dict[str, Callable[[Node], Split | None]] = {
    "sum": _of_sum,
    "product": _of_product,
    "pow": _of_power,
    "prod": _of_prod,
    "gamma": _of_gamma,
    "beta": _of_beta,
    "choose": _of_choose,
    "stack": _of_stack,
    "exp": lambda x: (x.args[0], ONE),
    "sqrt": lambda x: (scale(0.5, log(x.args[0])), ONE),
    "abs": lambda x: (_log_abs(x.args[0]), ONE),
    "expit": lambda x: (scale(-1.0, _log_sum_exp([(scale(-1.0, x.args[0]), ONE), (ZERO, ONE)])[0]), ONE),
    "ndtr": lambda x: (call("log_ndtr", *x.args), ONE),
    "spread": lambda x: _split(x.args[0]),
    "where": lambda x: _of_choice(x, x.args[1:], lambda yes, no: where(x.args[0], yes, no)),
    "take": lambda x: _of_choice(x, x.args, lambda part: take(part, x.data)),
    "slice": lambda x: _of_choice(x, x.args, lambda part: take(part, x.data)),
    "pick": lambda x: _of_choice(x, x.args[:1], lambda part: pick(part, x.args[0].rows, x.args[1])),
}
