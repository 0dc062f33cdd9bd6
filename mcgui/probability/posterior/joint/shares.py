"""Dirichlet and Multinomial in a joint density: the likelihood of data, and the parts that an unknown is made of."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.errors import SettingsError
from mcgui.base.numbers import short
from mcgui.language.reading.distribution import ONE
from mcgui.language.syntax.vectors import INDEX, LIST
from mcgui.language.tree import Apply, Node, Number, apply
from mcgui.probability.posterior.joint.laws import TOP, ZERO, Law, less, log, over, plus, times
from mcgui.probability.program.shares import refuse_impossible_weights, totals_from
from mcgui.probability.program.steps import Shape
from mcgui.probability.program.tape import Tape, Value

_ROUNDED_SHARE = 0.005  # how far each observed share may be off, if it is typed to two decimals


def _refuse_unless_shares(shares: Array) -> None:
    if not (shares.min() > 0 and abs(shares.sum() - 1) <= _ROUNDED_SHARE * math.sqrt(len(shares))):
        raise SettingsError("A Dirichlet's shares are above 0 and total 1, and these are not. Divide by their sum.")


def dirichlet_likelihood(tape: Tape, data: Value, weights: Value) -> Law:
    shares = tape.numbers(data)
    _refuse_unless_shares(shares)
    each_part = over(apply("lgamma", tape.call("sum", [weights]).tree), Number(float(len(shares))))
    stored = tape.stored(weights)
    term = less(plus(times(less(stored, ONE), log(data.tree)), each_part), apply("lgamma", stored))
    return Law(weights.shape, lambda _: term, None, (stored,), (ZERO, ONE), ((ZERO, stored),))


def multinomial_likelihood(tape: Tape, data: Value, size: Value, weights: Value) -> Law:
    counts = tape.numbers(data)
    if not (tape.is_constant(size) and np.array_equal(tape.numbers(size), [counts.sum()])):
        raise SettingsError(
            f"These counts total {short(counts.sum())}, so that must be the size of their Multinomial. For an unknown "
            "size, use Binomial or Poisson."
        )
    stored = tape.stored(weights)
    ways = less(over(apply("lgamma", plus(size.tree, ONE)), Number(float(len(counts)))), _log_factorial(data.tree))
    term = plus(apply("xlogy", data.tree, over(stored, tape.call("sum", [weights]).tree)), ways)
    return Law(weights.shape, lambda _: term, None, (stored,), (ZERO, TOP), ((ZERO, stored),), is_discrete=True)


def _log_factorial(x: Node) -> Node:
    return apply("lgamma", plus(x, ONE))


def stick_name(names: Sequence[str]) -> str:
    """Returns the name of the unknown that these shares are worked out from."""
    return "_".join([*names, "stick"])


def stick_betas(tape: Tape, weights: Value) -> Apply:
    """Returns the independent Betas of a Dirichlet: the part that each share but the last takes of what is left."""
    refuse_impossible_weights(tape, "Dirichlet", weights)
    places = np.arange(1.0, weights.shape.length or 0)
    shape = Shape(len(places))
    own = tape.call(INDEX, [weights, tape.constant(places)], shape)
    later = tape.call(INDEX, [totals_from(tape, weights), tape.constant(places + 1)], shape)
    return apply("Beta", own.tree, later.tree)


def sticks_of(shares: Array) -> Array:
    _refuse_unless_shares(shares)
    return np.asarray(shares / np.cumsum(shares[::-1])[::-1])[:-1]


def shares_of(tape: Tape, sticks: Value) -> tuple[Value, Value]:
    """Returns the shares that the sticks make, and the logarithm of the Jacobian, to be summed."""
    shape = Shape((sticks.shape.length or 0) + 1)
    logs_left = tape.call("cumsum", [Value(log(less(ONE, sticks.tree)), sticks.shape)], sticks.shape)
    before = tape.call(LIST, [Value(ZERO), logs_left], shape)
    taken = tape.call(LIST, [sticks, Value(ONE)], shape)
    jacobian = tape.call(INDEX, [before, tape.constant(np.arange(1.0, shape.length or 0))], sticks.shape)
    return Value(times(taken.tree, apply("exp", before.tree)), shape), jacobian
