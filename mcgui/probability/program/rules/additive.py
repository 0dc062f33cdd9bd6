"""Walks by whole steps of a coin or a die, however typed. Where no one watches the way, only the total score counts."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.streams import even_integers
from mcgui.base.threads import raise_if_cancelled
from mcgui.language.evaluation.formula import plain_formula
from mcgui.language.tree import Name, Node, names_in, operands, size_of, substitute
from mcgui.probability.program.rules.noise import tosses
from mcgui.probability.program.rules.recurrence import Recurrence
from mcgui.probability.program.steps import Compute, Sample

_LARGEST = 2.0**50  # whole numbers up to this add exactly, in any order
_LARGEST_SMALL = 63  # a gain up to this, and the gap between two, fit in a signed byte
_LONGEST_SPAN = 255  # steps, whose heads a byte holds
_MOST_TERMS = 100  # of a line written out in full, which could otherwise double with each line

_State: TypeAlias = Mapping[str, Array]


@dataclass(frozen=True)
class AdditiveRule:
    """A throw scores 0, 1, 2, …, and each variable gains a whole number, and another for each point of the score."""

    gains: Mapping[str, tuple[int, int]]
    throw: _FixedThrow | _MovingCoin

    def leap(self, state: _State, steps: int, span: int, rng: np.random.Generator) -> dict[str, Array] | None:
        """Returns the state after some steps, with the draws of spans of this length; or None, with nothing drawn."""
        if span > _LONGEST_SPAN or not all(_is_whole(state[name]) for name in self.gains):
            return None
        if any(steps * (abs(base) + abs(each) * self.throw.top) > _LARGEST for base, each in self.gains.values()):
            return None
        if isinstance(self.throw, _MovingCoin):
            return self.throw.walk(state, self.gains, steps, rng)
        score = self.throw.total(len(next(iter(state.values()))), steps, span, rng)
        return {
            **state,
            **{name: state[name] + steps * base + each * score for name, (base, each) in self.gains.items()},
        }


@dataclass(frozen=True)
class _FixedThrow:
    top: int  # the highest score
    scores: Callable[[np.random.Generator, int], Any]
    dtype: type[np.integer]  # of the scores, which add up fastest without a change of type

    def total(self, walkers: int, steps: int, span: int, rng: np.random.Generator) -> Array:
        """Returns each walker's score over all the steps."""
        total, batch = np.zeros(walkers), np.iinfo(self.dtype).max // (self.top * span) * span
        for first in range(0, steps, batch):
            subtotal, last = np.zeros(walkers, dtype=self.dtype), min(first + batch, steps)
            for done in range(first, last, span):
                raise_if_cancelled()
                for row in self.scores(rng, min(span, last - done) * walkers).reshape(-1, walkers):
                    subtotal += row
            total += subtotal
        return total


@dataclass(frozen=True)
class _MovingCoin:
    """A coin whose chance depends on where the walker is, as in an urn."""

    chance: Callable[[_State], Array]
    top = 1

    def walk(
        self, state: _State, gains: Mapping[str, tuple[int, int]], steps: int, rng: np.random.Generator
    ) -> dict[str, Array] | None:
        """Returns the state after some steps. An impossible chance is left for stepping to explain."""
        moved, before = {name: values.copy() for name, values in state.items()}, rng.bit_generator.state
        walkers = len(next(iter(state.values())))
        for _ in range(steps):
            raise_if_cancelled()
            chances = self.chance(moved)
            if not (chances.min() >= 0 and chances.max() <= 1):
                rng.bit_generator.state = before
                return None
            heads = tosses(rng, walkers, chances).view(np.int8)
            for name, (base, each) in gains.items():
                moved[name] += heads * each + base
        return moved


def _is_whole(values: Array) -> bool:
    return bool(np.abs(values).max() < _LARGEST and (values == np.floor(values)).all())


@np.errstate(all="ignore")
def additive_rule(recurrence: Recurrence) -> AdditiveRule | None:
    """Returns the rule in that form, if it throws one coin or one fair die, and only adds to each variable."""
    others = [step for step in recurrence.rule_steps if not isinstance(step, Compute)]
    if len(others) != 1 or not isinstance(draw := others[0], Sample) or draw.shape.is_vector:
        return None
    written: dict[str, Node] = {}
    for step in recurrence.rule_steps:
        if isinstance(step, Compute):
            written[step.register] = substitute(step.tree, written)
            if size_of(written[step.register]) > _MOST_TERMS:
                return None
    if (throw := _throw(draw, written, recurrence.state)) is None:
        return None
    gains, scores = {}, np.arange(throw.top + 1.0)
    for name, register in recurrence.state.items():
        terms = _summands(substitute(recurrence.next_values[name].tree, written))
        if Name(register) not in terms:
            return None
        terms.remove(Name(register))
        if any(names_in(term) - {draw.register} for term in terms):
            return None
        values = [plain_formula(term)({draw.register: scores + draw.faces.start}) + 0 * scores for term in terms]
        if not all(map(_is_whole, values)):
            return None
        if values:
            gain = np.sum(values, axis=0)
            if np.diff(gain, 2).any() or (isinstance(throw, _MovingCoin) and np.abs(gain).max() > _LARGEST_SMALL):
                return None
            gains[name] = int(gain[0]), int(gain[1] - gain[0])
    return AdditiveRule(gains, throw)


def _throw(draw: Sample, written: Mapping[str, Node], state: Mapping[str, str]) -> _FixedThrow | _MovingCoin | None:
    if (faces := len(draw.faces)) > 1:
        return _FixedThrow(faces - 1, lambda rng, n: even_integers(rng, faces, n), np.int32)
    if len(draw.terms) > 1 or draw.terms[0].shift is not None or draw.terms[0].call.op != "Bernoulli":
        return None
    tree = substitute(draw.terms[0].call.args[0], written)
    chance = plain_formula(tree)
    if not draw.uses:
        fixed = float(chance({}))
        return _FixedThrow(1, lambda rng, n: tosses(rng, n, fixed).view(np.uint8), np.uint8)
    if not names_in(tree) or not names_in(tree) <= set(state.values()):
        return None
    return _MovingCoin(lambda values: chance({state[name]: each for name, each in values.items()}))


def _summands(tree: Node) -> list[Node]:
    terms = list(operands(tree, "add"))
    return terms if terms == [tree] else [inner for term in terms for inner in _summands(term)]
