"""The simple random walk, however it is typed. Where no one watches the way, its end needs only a count of heads."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.threads import raise_if_cancelled
from mcgui.language.evaluation.formula import plain_formula
from mcgui.language.tree import Name, Node, names_in, operands, size_of, substitute
from mcgui.probability.program.noise import tosses
from mcgui.probability.program.recurrence import Recurrence
from mcgui.probability.program.steps import Compute, Sample

_LARGEST = 2.0**50  # whole numbers up to this add exactly, in any order
_MOST_COUNTED = 255  # heads that a byte holds
_MOST_TERMS = 100  # of a line written out in full, which could otherwise double with each line


@dataclass(frozen=True)
class CoinRule:
    """Each variable gains one whole number on tails, and another on heads."""

    chance: float
    gains: Mapping[str, tuple[float, float]]

    def leap(
        self, state: Mapping[str, Array], steps: int, span: int, rng: np.random.Generator
    ) -> dict[str, Array] | None:
        """Returns the state after some steps, with the draws of spans of this length; or None unless it is whole."""
        if span > _MOST_COUNTED or not all(_is_whole(state[name]) for name in self.gains):
            return None
        if any(steps * max(map(abs, gains)) > _LARGEST for gains in self.gains.values()):
            return None
        walkers, batch = len(next(iter(state.values()))), _MOST_COUNTED // span * span
        heads = np.zeros(walkers)
        for first in range(0, steps, batch):
            raise_if_cancelled()
            counts, last = np.zeros(walkers, dtype=np.uint8), min(first + batch, steps)
            for done in range(first, last, span):
                drawn = tosses(rng, min(span, last - done) * walkers, self.chance)
                for row in drawn.view(np.uint8).reshape(-1, walkers):
                    counts += row
            heads += counts
        return {
            **state,
            **{name: state[name] + steps * low + (high - low) * heads for name, (low, high) in self.gains.items()},
        }


def _is_whole(values: Array) -> bool:
    return bool(np.abs(values).max() < _LARGEST and (values == np.floor(values)).all())


@np.errstate(all="ignore")
def coin_rule(recurrence: Recurrence) -> CoinRule | None:
    """Returns the rule in that form, if it tosses one fixed coin and only adds to each variable."""
    others = [step for step in recurrence.rule_steps if not isinstance(step, Compute)]
    if len(others) != 1 or not isinstance(coin := others[0], Sample) or coin.uses or coin.shape.is_vector:
        return None
    if len(coin.terms) > 1 or coin.terms[0].shift is not None or coin.terms[0].call.op != "Bernoulli":
        return None
    written: dict[str, Node] = {}
    for step in recurrence.rule_steps:
        if isinstance(step, Compute):
            written[step.register] = substitute(step.tree, written)
            if size_of(written[step.register]) > _MOST_TERMS:
                return None
    gains, sides = {}, {coin.register: np.array([0.0, 1.0])}
    for name, register in recurrence.state.items():
        terms = _summands(substitute(recurrence.next_values[name].tree, written))
        if Name(register) not in terms:
            return None
        terms.remove(Name(register))
        if any(names_in(term) - {coin.register} for term in terms):
            return None
        values = [np.broadcast_to(plain_formula(term)(sides), 2) for term in terms]
        if not all(map(_is_whole, values)):
            return None
        if values:
            tails, heads = np.sum(values, axis=0).tolist()
            gains[name] = tails, heads
    return CoinRule(float(plain_formula(coin.terms[0].call.args[0])({})), gains)


def _summands(tree: Node) -> list[Node]:
    terms = list(operands(tree, "add"))
    return terms if terms == [tree] else [inner for term in terms for inner in _summands(term)]
