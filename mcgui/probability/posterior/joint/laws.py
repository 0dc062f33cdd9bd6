"""The right side of a “~”, as formulas of registers: its log density, its support, and a draw from it."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from mcgui.base.errors import SettingsError
from mcgui.language.distributions.families import FAMILIES
from mcgui.language.reading.distribution import ONE, Term
from mcgui.language.syntax.calls import family_function
from mcgui.language.syntax.vectors import INDEX
from mcgui.language.tree import Apply, Name, Node, Number, apply, joined, minus
from mcgui.probability.distribution import Distribution
from mcgui.probability.program.draws import special_draw
from mcgui.probability.program.steps import Shape
from mcgui.probability.program.tape import Tape, Value

ZERO, BOTTOM, TOP = Number(0.0), Number(-math.inf), Number(math.inf)
Ends = tuple[Node, Node]

# The supports that move with the parameters.
_SUPPORTS: dict[str, Callable[..., Ends]] = {
    "Uniform": lambda low, high: (low, high),
    "DiscreteUniform": lambda low, high: (low, high),
    "Triangular": lambda low, mode, high: (low, high),
    "Pareto": lambda shape, scale: (scale, TOP),
    "Binomial": lambda size, p: (ZERO, size),
    "Hypergeometric": lambda m, n, k: (apply("max", minus(k, n), ZERO), apply("min", m, k)),
    "VonMises": lambda mu, kappa: (minus(mu, Number(math.pi)), apply("add", mu, Number(math.pi))),
}
# Besides the positive parameters and the chances: values that must come in rising order.
_ORDERS: dict[str, Callable[..., Sequence[Node]]] = {
    **dict.fromkeys(("Uniform", "DiscreteUniform", "Triangular"), lambda *args: args),
    "Poisson": lambda rate: (ZERO, rate),
    "VonMises": lambda mu, kappa: (ZERO, kappa),
}


@dataclass(frozen=True)
class Law:
    shape: Shape
    log_density: Callable[[Value], Node]  # to be summed over the elements
    draw: Callable[[Shape], Value] | None = None
    arguments: tuple[Node, ...] = ()
    ends: Ends = (BOTTOM, TOP)
    needs: tuple[Ends, ...] = ()  # it exists only if the first of each pair is at most the second
    is_discrete: bool = False
    has_gaps: bool = False  # the density may be zero between the ends
    terms: tuple[Term, ...] = ()  # if it is made of ordinary families


FLAT = Law(Shape(), lambda x: ZERO)


def log(node: Node) -> Node:
    return apply("log", node)


def times(*factors: Node) -> Node:
    return joined("mul", [factor for factor in factors if factor != ONE] or [ONE])


def plus(*terms: Node) -> Node:
    return joined("add", [term for term in terms if term != ZERO] or [ZERO])


def less(left: Node, right: Node) -> Node:
    return left if right == ZERO else plus(left, apply("neg", right))


def over(above: Node, below: Node) -> Node:
    return above if below == ONE else apply("div", above, below)


def family_law(tape: Tape, terms: tuple[Term, ...], sign_of: Callable[[Node], int]) -> Law:
    """Returns the law of a family, a shifted one or a mixture. `sign_of` gives 0 where the sign is not fixed."""
    terms = tuple(replace(term, weight=tape.stored(tape.value_of(term.weight))) for term in terms)
    is_fixed = all(isinstance(term.weight, Number) for term in terms)
    even = tuple(replace(term, weight=Number(1 / len(terms))) for term in terms)
    is_discrete = Distribution(terms if is_fixed else even).discrete  # this refuses whatever cannot exist
    supports = [_support(term, sign_of(term.scale or ONE)) for term in terms]
    lows, highs = (list(dict.fromkeys(side)) for side in zip(*supports, strict=True))
    ends = BOTTOM if BOTTOM in lows else joined("min", lows), TOP if TOP in highs else joined("max", highs)
    arguments = tuple(part for term in terms for part in (*term.call.args, term.weight, term.shift, term.scale) if part)
    return Law(
        tape.value_of(Apply("add", arguments)).shape,
        lambda x: log(plus(*(_density(term, x.tree) for term in terms))),
        lambda shape: tape.sample(terms, shape) if is_fixed else _mixed_draw(tape, terms, shape),
        arguments,
        ends,
        tuple(pair for term in terms for pair in _needs(term)),
        is_discrete,
        ends not in supports or any(not sign_of(term.scale or ONE) and _is_bounded(term) for term in terms),
        terms,
    )


def _standardised(term: Term, x: Node) -> Node:
    return over(less(x, term.shift or ZERO), term.scale or ONE)


def _density(term: Term, x: Node) -> Node:
    density = family_function("d", _standardised(term, x), term.call)
    return times(term.weight, over(density, apply("abs", term.scale) if term.scale else ONE))


def _unmoved_support(call: Apply) -> Ends:
    if call.op in _SUPPORTS:
        return _SUPPORTS[call.op](*call.args)
    low, high = FAMILIES[call.op].support(*call.args)
    return Number(low), Number(high)


def _is_bounded(term: Term) -> bool:
    return _unmoved_support(term.call) != (BOTTOM, TOP)


def _support(term: Term, sign: int) -> Ends:
    if not sign:
        return BOTTOM, TOP

    def moved(end: Node, endless: Node) -> Node:
        stretched = ZERO if end == ZERO else times(term.scale or ONE, end)
        return endless if end in (BOTTOM, TOP) else plus(term.shift or ZERO, stretched)

    low, high = _unmoved_support(term.call)[::sign]
    return moved(low, BOTTOM), moved(high, TOP)


def _needs(term: Term) -> list[Ends]:
    family, args = FAMILIES[term.call.op], term.call.args
    orders: list[Sequence[Node]] = [(ZERO, term.weight)]
    orders += [(ZERO, arg) for name, arg in zip(family.parameters, args, strict=True) if name in family.positive]
    if family.trials:
        orders.append((ZERO, args[-1], ONE))
    if family.name in _ORDERS:
        orders.append(_ORDERS[family.name](*args))
    return [pair for order in orders for pair in pairwise(order)]


def _uniform(tape: Tape, shape: Shape) -> Node:
    return tape.sample((Term(apply("Uniform", ZERO, ONE)),), shape).tree


def _picked(tape: Tape, weights: Sequence[Node], choices: Sequence[Node], shape: Shape) -> Value:
    """Returns for each element one of the choices, with chances in proportion to the weights."""
    level = tape.stored(Value(times(_uniform(tape, shape), plus(*weights)), shape))
    picked = choices[-1]
    for count in range(len(choices) - 1, 0, -1):
        picked = apply("ifelse", apply("<", level, plus(*weights[:count])), choices[count - 1], picked)
    return Value(picked, shape)


def _mixed_draw(tape: Tape, terms: tuple[Term, ...], shape: Shape) -> Value:
    draws = [tape.sample((replace(term, weight=ONE),), shape).tree for term in terms]
    return _picked(tape, [term.weight for term in terms], draws, shape)


def chance_between(law: Law, low: Node, high: Node, sign_of: Callable[[Node], int]) -> Node:
    """Returns the chance of low < X ≤ high, which a truncated density is divided by."""

    def chance(term: Term) -> Node:
        if not (sign := sign_of(term.scale or ONE)):
            raise SettingsError("To truncate this, its scale must keep one sign. Give the scale a positive prior.")
        start, stop = [None if end in (BOTTOM, TOP) else _standardised(term, end) for end in (low, high)][::sign]
        below, above = (
            [end and family_function("p", end, term.call, upper) for end in (start, stop)] for upper in (False, True)
        )
        if not (below[0] and below[1] and above[0] and above[1]):
            return above[0] or below[1] or ONE
        # Chances near 1 have no digits left, so an upper tail is measured from above.
        return apply("ifelse", apply(">", below[0], Number(0.5)), minus(above[0], above[1]), minus(below[1], below[0]))

    return plus(*(times(term.weight, chance(term)) for term in law.terms))


def on_circle(law: Law) -> Law:
    """Returns the law of an observed angle, which counts the same however many whole turns it is from the mean."""
    if len(law.terms) != 1 or law.terms[0].call.op != "VonMises" or law.terms[0].shift:
        return law
    mu, turn = law.terms[0].call.args[0], Number(math.tau)

    def log_density(x: Value) -> Node:
        turns = apply("round", over(less(x.tree, mu), turn))
        return law.log_density(replace(x, tree=less(x.tree, times(turn, turns))))

    return replace(law, log_density=log_density, ends=(BOTTOM, TOP))


def categorical_law(tape: Tape, weights: Value) -> Law:
    special_draw(tape, "Categorical", [weights], Shape())  # this refuses impossible weights
    stored, total = tape.stored(weights), tape.call("sum", [weights]).tree
    return Law(
        Shape(),
        lambda x: log(over(tape.call(INDEX, [weights, x], x.shape).tree, total)),
        lambda shape: special_draw(tape, "Categorical", [weights], shape),
        (stored,),
        (ONE, Number(float(weights.shape.length or 1))),
        ((ZERO, stored),),
        is_discrete=True,
    )


def rowwise_categorical_law(tape: Tape, weights: Sequence[Name | Number], shape: Shape) -> Law:
    """Returns the law in which each category's weight may be a vector, with an element for each observation."""
    numbers = [Number(at + 1.0) for at in range(len(weights))]

    def log_density(x: Value) -> Node:
        chosen = (times(apply("==", x.tree, number), weight) for number, weight in zip(numbers, weights, strict=True))
        return log(over(plus(*chosen), plus(*weights)))

    return Law(
        shape,
        log_density,
        lambda shape: _picked(tape, weights, numbers, shape),
        tuple(weights),
        (ONE, numbers[-1]),
        tuple((ZERO, weight) for weight in weights),
        is_discrete=True,
    )
