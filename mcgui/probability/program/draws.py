"""Writes down the draws of a model: ordinary families, truncations, and families that are built from others."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.errors import SettingsError
from mcgui.language.distributions.families import FAMILIES
from mcgui.language.reading.distribution import Term
from mcgui.language.syntax.calls import family_function
from mcgui.language.syntax.parser import parse
from mcgui.language.tree import Apply, Name, Node, Number, apply, minus, names_in, operands, substitute
from mcgui.probability.program.shares import dirichlet_draw, multinomial_draw, refuse_impossible_weights
from mcgui.probability.program.steps import Shape
from mcgui.probability.program.tape import Tape, Value, common_shape

_ZERO, _ONE = Number(0.0), Number(1.0)
_ROUNDING = 1e-12  # of a covariance matrix's largest entry
_FLIPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
# The symmetric law with characteristic function exp(−|t|^α), by the method of Chambers, Mallows and Stuck.
_STABLE = "sin(a v)/cos(v)^(1/a) * (cos((1 - a) v)/w)^((1 - a)/a) * ifelse(0 < a <= 2, 1, nan)"

Bound = tuple[str, Node]  # as in (">", 3)


def _standard(tape: Tape, family: str, low: float, high: float | None, shape: Shape) -> Node:
    args = (Number(low),) if high is None else (Number(low), Number(high))
    return tape.sample((Term(Apply(family, args)),), shape).tree


def special_draw(tape: Tape, family: str, args: Sequence[Value], shape: Shape) -> Value:
    """Returns draws from one of `MODEL_FAMILIES`. MultiNormal's second argument has its matrix row after row."""
    if family == "Flat":
        raise SettingsError("Flat is only a prior: nothing can be drawn from it. Use Uniform(a, b).")
    if family == "Stable":
        (alpha,) = args
        if tape.is_constant(alpha) and not all(0 < each <= 2 for each in tape.numbers(alpha)):
            raise SettingsError("Stable(alpha) needs 0 < alpha ≤ 2.")
        shape = common_shape([shape, alpha.shape])
        angle = _standard(tape, "Uniform", -math.pi / 2, math.pi / 2, shape)
        parts = {"a": alpha.tree, "v": angle, "w": _standard(tape, "Exponential", 1.0, None, shape)}
        return Value(substitute(parse(_STABLE, parts), parts), shape)
    if family == "Categorical":
        (weights,) = args
        refuse_impossible_weights(tape, family, weights)
        return tape.call("category", [weights, Value(_standard(tape, "Uniform", 0.0, 1.0, shape), shape)], shape)
    if family == "Dirichlet":
        return dirichlet_draw(tape, *args)
    return multinomial_draw(tape, *args) if family == "Multinomial" else _multi_normal(tape, *args)


def covariance_size(means: Value, covariance: Value) -> int:
    size = math.isqrt(covariance.shape.length or 1)
    if size * size != covariance.shape.length or means.shape not in (Shape(), Shape(size)):
        raise SettingsError("MultiNormal needs a square covariance matrix, with a row for each mean.")
    return size


def constant_covariance(tape: Tape, covariance: Value) -> Array:
    matrix = tape.numbers(covariance).reshape(math.isqrt(covariance.shape.length or 1), -1)
    if not (np.abs(matrix - matrix.T) <= _ROUNDING * np.abs(matrix).max()).all():
        raise SettingsError("A covariance matrix must be symmetric.")
    return matrix


def _multi_normal(tape: Tape, means: Value, covariance: Value) -> Value:
    size = covariance_size(means, covariance)
    if not tape.is_constant(covariance):
        raise SettingsError("The covariance must be made of numbers and parameters. For a random one, draw in stages.")
    variances, axes = np.linalg.eigh(matrix := constant_covariance(tape, covariance))
    if variances[0] < -_ROUNDING * np.abs(matrix).max():
        raise SettingsError("No variables have this covariance matrix: it is not positive definite.")
    # The symmetric root is unique, so a seed gives the same draws everywhere.
    root = tape.constant((axes * np.sqrt(np.maximum(variances, 0)) @ axes.T).ravel())
    standard = Value(_standard(tape, "Normal", 0.0, 1.0, shape := Shape(size)), shape)
    return Value(apply("add", means.tree, tape.call("transform", [root, standard], shape).tree), shape)


def bounds_of(truncation: Node, name: str, names: Sequence[str]) -> list[Bound]:
    """Returns the bounds that a truncation sets on one of the names of its line."""
    bounds = []
    for test in (inner for outer in operands(truncation, "and") for inner in operands(outer, "and")):
        if isinstance(test, Apply) and test.op in _FLIPPED:
            op, (own, limit) = test.op, test.args
            op, own, limit = (op, own, limit) if names_in(own) & {*names} else (_FLIPPED[op], limit, own)
            own = own.args[0] if isinstance(own, Apply) and own.op == "index" else own
            if names_in(limit).isdisjoint(names) and isinstance(own, Name) and own.name in names:
                bounds += [(op, limit)] * (own.name == name)
                continue
            if names_in(limit).isdisjoint(names) and own in [apply("abs", Name(each)) for each in names] and "<" in op:
                bounds += [(op, limit), (_FLIPPED[op], apply("neg", limit))] * (name in names_in(own))
                continue
        raise SettingsError(
            f"A truncation is a bound, as in {name} > 0 or 0 < {name} < 1. Give any other condition its own line."
        )
    return bounds


def truncated_draw(tape: Tape, terms: tuple[Term, ...], bounds: Sequence[Bound], shape: Shape) -> Value:
    """Returns draws by inverting the distribution between the bounds, which is as quick in a far tail as anywhere."""
    term, family = terms[0], FAMILIES[terms[0].call.op]
    if len(terms) > 1 or term.shift is not None:
        raise SettingsError("Only a plain family can be truncated. Put the condition on a line of its own.")

    def last_below(op: str, limit: Node) -> Node:
        """Returns the limit as the x of P(X ≤ x)."""
        return minus(apply("ceil", limit), _ONE) if family.discrete and op in ("<", ">=") else limit

    def chance(x: Node, upper: bool) -> Node:
        return tape.stored(tape.value_of(family_function("p", x, term.call, upper)))

    lows = [last_below(*bound) for bound in bounds if ">" in bound[0]] or [Number(-math.inf)]
    highs = [last_below(*bound) for bound in bounds if "<" in bound[0]] or [Number(math.inf)]
    ends = apply("max", *lows), apply("min", *highs)
    below = chance(ends[0], False)
    u = _standard(tape, "Uniform", 0.0, 1.0, shape)

    def inverted(upper: bool) -> Node:
        start, stop = (chance(end, upper) for end in (ends[::-1] if upper else ends))
        width = tape.value_of(minus(stop, start))
        if tape.is_constant(width) and not (tape.numbers(width) > 0).all():
            raise SettingsError("The distribution has no chance, or too little for floating point, within this bound.")
        x = family_function("q", apply("add", start, apply("mul", u, width.tree)), term.call, upper)
        return apply("ifelse", apply(">", width.tree, _ZERO), x, Number(math.nan))

    # Chances near 1 have no digits left, so an upper tail is measured from above.
    if isinstance(below, Number):
        return Value(inverted(below.value > 0.5), shape)
    return Value(apply("ifelse", apply(">", below, Number(0.5)), inverted(True), inverted(False)), shape)
