"""Formula trees as nodes of the graph."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache

from mcgui.language import tree as trees
from mcgui.language.distributions.families import DENSITIES, PROBABILITIES
from mcgui.language.distributions.family import Family
from mcgui.language.distributions.formulas import LOG_DENSITIES, TAILS
from mcgui.language.evaluation.formula import Formula
from mcgui.language.evaluation.lowering import lower
from mcgui.language.syntax.parser import parse
from mcgui.probability.posterior.kernel.arithmetic import add, combine, divide, equals, multiply, scale, subtract
from mcgui.probability.posterior.kernel.functions import call, power, times_log, where
from mcgui.probability.posterior.kernel.graph import ONE, ZERO, Node, constant, node, writing
from mcgui.probability.posterior.kernel.logarithms import NEVER, log, log1p

_ARGUMENTS = ("x", "a", "b", "c")


def translate(tree: trees.Node, names: Mapping[str, Node]) -> Node:
    return _translated(lower(tree), names)


def by_rule(text: str, args: Sequence[Node], **others: Node) -> Node:
    """Returns a formula from one of the language's tables, in which the arguments are x, a, b and c."""
    return _translated(_parsed(text), dict(zip(_ARGUMENTS, args, strict=False), **others))


@cache
def _parsed(text: str) -> trees.Node:
    return lower(parse(text, (*_ARGUMENTS, "f")))


def _translated(tree: trees.Node, names: Mapping[str, Node]) -> Node:
    if isinstance(tree, trees.Number):
        return constant(tree.value)
    if isinstance(tree, trees.Name):
        return names[tree.name]
    if tree.op == "log" and len(tree.args) == 1:
        return _log_of(tree.args[0], names)
    if tree.op == "add":
        signed = [
            (-1.0, arg.args[0]) if isinstance(arg, trees.Apply) and arg.op == "neg" else (1.0, arg) for arg in tree.args
        ]
        return combine([(sign, _translated(arg, names)) for sign, arg in signed])
    args = [_translated(arg, names) for arg in tree.args]
    if tree.op in DENSITIES:
        return call("exp", _log_density(DENSITIES[tree.op], args))
    if tree.op in TAILS:
        return multiply(by_rule(TAILS[tree.op], args), call("exp", _check(PROBABILITIES[tree.op], args, ())))
    return _REWRITTEN[tree.op](*args) if tree.op in _REWRITTEN else call(tree.op, *args)


def _log_of(tree: trees.Node, names: Mapping[str, Node]) -> Node:
    """Returns the logarithm, in which a constant factor may be beyond floating point, as 200! is."""
    if isinstance(tree, trees.Apply) and tree.op in ("mul", "div"):
        signs = [1.0] + [1.0 if tree.op == "mul" else -1.0] * (len(tree.args) - 1)
        logs = [_log_of_number(arg) for arg in tree.args]
        if any(map(math.isfinite, logs)):
            kept = [trees.Number(1.0) if math.isfinite(own) else arg for own, arg in zip(logs, tree.args, strict=True)]
            shift = sum(sign * own for sign, own in zip(signs, logs, strict=True) if math.isfinite(own))
            return scale(1.0, _log_of(trees.Apply(tree.op, tuple(kept)), names), shift)
        if tree.op == "div" and tree.args[1] == trees.Number(1.0):
            return _log_of(tree.args[0], names)
    return log(_translated(tree, names))


def _log_of_number(tree: trees.Node) -> float:
    return float(Formula(tree).log({})) if isinstance(tree, trees.Apply) and not tree.names else math.nan


def _check(family: Family, args: Sequence[Node], requires: Sequence[str]) -> Node:
    """Returns 0 where the parameters are possible, and is undefined elsewhere."""
    named = zip(family.parameters, args[1:], strict=True)
    tests = [call(">", value, ZERO) for name, value in named if name in family.positive]
    holds = multiply(*tests, *[by_rule(text, args) for text in requires])
    return ZERO if holds.number == 1 else call("require", holds)


def _log_density(family: Family, args: Sequence[Node]) -> Node:
    if family.name not in LOG_DENSITIES:
        return node(f"log d{family.r_name}", args, writing(family.log_pdf))
    formula, x, last = LOG_DENSITIES[family.name], args[0], args[-1]
    tests = [by_rule(text, args) for text in formula.support]
    inside = multiply(*tests, *([call("==", x, call("floor", x))] if family.discrete else []))
    if family.name == "Bernoulli" and last.op in ("expit", "ndtr") and last.rows > 1:
        # These links are symmetric, so one call serves successes and failures.
        logs = log(call(last.op, multiply(scale(2.0, x, -1.0), last.args[0])))
    else:
        logs = by_rule(formula.inside, args)
    return add(where(inside, logs, NEVER), _check(family, args, formula.requires))


def _quotient(above: Node, below: Node) -> Node:
    """Returns it, with a logistic function that is written out read as one."""
    if below.op == "sum" and [arg.op for arg in below.args] == ["exp"] and equals(below.data[0][0], 1):
        growth = below.args[0]
        if equals(below.data[1], 1) and above is growth:
            return call("expit", growth.args[0])
        if equals(below.data[1], 1):
            return multiply(above, call("expit", scale(-1.0, growth.args[0])))
    return divide(above, below)


def _normal_tail(sign: float, x: Node, mean: Node, sd: Node) -> Node:
    if x.number is not None and math.isinf(x.number):
        return ONE if sign * x.number > 0 else ZERO
    return call("ndtr", divide(combine([(sign, x), (-sign, mean)]), sd))


_REWRITTEN: dict[str, Callable[..., Node]] = {
    "neg": lambda x: scale(-1.0, x),
    "mul": multiply,
    "div": _quotient,
    "pow": power,
    "sqrt": lambda x: power(x, constant(0.5)),
    "ifelse": where,
    "log": lambda x, base: divide(log(x), log(base)),
    "log2": lambda x: scale(1 / math.log(2), log(x)),
    "log10": lambda x: scale(1 / math.log(10), log(x)),
    "log1p": log1p,
    "logit": lambda x: subtract(log(x), log(scale(-1.0, x, 1.0))),
    "xlogy": lambda factor, x: times_log(factor, log(x)),
    "factorial": lambda x: call("gamma", scale(1.0, x, 1.0)),
    "pnorm": lambda *args: _normal_tail(1.0, *args),
    "pnorm_upper": lambda *args: _normal_tail(-1.0, *args),
}
