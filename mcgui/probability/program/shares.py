"""Dirichlet and Multinomial, which share a total out among categories."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from mcgui.base.errors import SettingsError
from mcgui.language.reading.distribution import ONE, Term
from mcgui.language.syntax.vectors import INDEX, LIST, MODEL_FAMILIES
from mcgui.language.tree import Apply, Node, Number, apply, minus
from mcgui.probability.program.steps import NUMBER
from mcgui.probability.program.tape import Tape, Value

_ZERO = Number(0.0)
_MOST_IN_TURN = 100  # categories of a Multinomial that is drawn, since each takes steps of its own


def refuse_impossible_weights(tape: Tape, family: str, weights: Value) -> None:
    if (weights.shape.length or 0) < (1 if family == "Categorical" else 2) or weights.shape.mask:
        raise SettingsError(f"{family} needs a weight for each category, as in {MODEL_FAMILIES[family].usage}.")
    if not tape.is_constant(weights):
        return
    if not ((given := tape.numbers(weights)).min() >= 0 < given.sum() < np.inf):
        raise SettingsError(f"The weights of {family} must not be negative, nor all zero.")
    if family == "Dirichlet" and not given.all():
        raise SettingsError("The weights of Dirichlet must be above zero.")


def totals_from(tape: Tape, weights: Value) -> Value:
    """Returns for each category the total of its weight and those after it."""
    for op in ("rev", "cumsum", "rev"):
        weights = tape.call(op, [weights], weights.shape)
    return weights


def dirichlet_draw(tape: Tape, weights: Value) -> Value:
    """Returns Gamma draws over their total. They are made as logarithms, since a small weight's would underflow."""
    refuse_impossible_weights(tape, "Dirichlet", weights)
    shape = weights.shape
    positive = tape.stored(Value(apply("ifelse", apply(">", weights.tree, _ZERO), weights.tree, Number(np.nan)), shape))
    gamma = tape.sample((Term(apply("Gamma", tape.stored(Value(apply("add", positive, ONE), shape)), ONE)),), shape)
    drop = tape.sample((Term(apply("Exponential", ONE)),), shape)
    logs = Value(tape.stored(Value(minus(apply("log", gamma.tree), apply("div", drop.tree, positive)), shape)), shape)
    parts = Value(tape.stored(Value(apply("exp", minus(logs.tree, tape.call("max", [logs]).tree)), shape)), shape)
    return Value(apply("div", parts.tree, tape.call("sum", [parts]).tree), shape)


def counts_in_turn(tape: Tape, size: Value, weights: Value, count: Callable[[int, Apply], Node]) -> Value:
    """Returns a Multinomial's counts. `count` makes one from its place and its Binomial, given those before it."""
    refuse_impossible_weights(tape, "Multinomial", weights)
    if size.shape.is_vector or (tape.is_constant(size) and not _is_count(tape.numbers(size)[0])):
        raise SettingsError("The size of a Multinomial is one whole number, and it comes before the weights.")
    if (length := weights.shape.length or 0) > _MOST_IN_TURN:
        raise SettingsError(f"This Multinomial has {length:,} categories, and the limit is {_MOST_IN_TURN}.")
    totals = totals_from(tape, weights).tree
    share = apply("ifelse", apply("==", totals, _ZERO), _ZERO, apply("div", weights.tree, totals))
    left, counts = tape.stored(size), []
    for place in range(1, length):
        chance = tape.call(INDEX, [Value(share, weights.shape), Value(Number(float(place)))]).tree
        counts.append(Value(count(place, apply("Binomial", left, chance))))
        left = tape.stored(Value(minus(left, counts[-1].tree)))
    return tape.call(LIST, [*counts, Value(left)], weights.shape)


def _is_count(number: float) -> bool:
    return number >= 0 and float(number).is_integer()


def multinomial_draw(tape: Tape, size: Value, weights: Value) -> Value:
    return counts_in_turn(tape, size, weights, lambda _, binomial: tape.sample((Term(binomial),), NUMBER).tree)
