"""The parts of a formula that may hide from draws. Each is a product of factors, where some inequalities hold."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from mcgui.base.arrays import Range
from mcgui.language.distributions.families import DENSITIES
from mcgui.language.tree import COMPARISONS, CONDITIONS, Apply, Node, Number, apply, minus, names_in

_MOST = 64  # of any list of features or alternatives, since products of sums multiply them
_ZERO, _ONE = Number(0.0), Number(1.0)
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_STEPS = {"floor": 0.0, "ceil": 0.0, "round": 0.5}  # where each jumps, between whole numbers
_GENTLE, _GENTLE_POWER = ("add", "mul", "neg", "abs", "sqrt", "sin", "cos"), 4
_LEVELLING = ("sign", "tanh", "atan", "erf")  # flat on both sides of zero, so that their size gives no direction


@dataclass(frozen=True)
class Feature:
    factors: tuple[Node, ...] = ()
    inequalities: tuple[Apply, ...] = ()  # each is a > b, a >= b or a == b

    def __mul__(self, other: Feature) -> Feature:
        return Feature(self.factors + other.factors, tuple(dict.fromkeys(self.inequalities + other.inequalities)))

    @property
    def names(self) -> frozenset[str]:
        return frozenset().union(*map(names_in, self.factors + self.inequalities))


@dataclass(frozen=True)
class _Split:
    whole: list[Feature]  # alternatives that together make up a node
    parts: list[Feature]  # what may hide inside it


def split_formula(tree: Node, seen_range: Callable[[Node], Range]) -> tuple[list[Feature], list[Feature]]:
    """Returns the features that make up the whole formula, and those inside it.

    `seen_range` gives the values that an expression takes at plain draws.
    """
    found = _Splitter(seen_range).split(tree)
    return found.whole, [part for part in found.parts if part not in found.whole]


def _first(features: Iterable[Feature]) -> list[Feature]:
    return list(dict.fromkeys(itertools.islice(features, _MOST)))


def _products(choices: Sequence[Sequence[Feature]]) -> list[Feature]:
    return _first(math.prod(chosen, start=Feature()) for chosen in itertools.product(*choices))


def _where(test: Node, holds: bool = True) -> list[Feature]:
    """Returns the regions whose union is where a test holds, or fails. They are searched apart, so none is lost."""
    if not isinstance(test, Apply) or test.op not in (*CONDITIONS, "mul"):
        return _where(apply("!=", test, _ZERO), holds)
    if test.op == "not":
        return _where(test.args[0], not holds)
    if test.op not in COMPARISONS:
        return _combined([_where(arg, holds) for arg in test.args], needs_all=(test.op != "or") == holds)
    op, (left, right) = test.op if holds else _OPPOSITE[test.op], test.args
    if op == "!=":
        return _above(">", left, right) + _above(">", right, left)
    if op == "==":
        return [Feature(inequalities=(apply(op, left, right),))]
    return _above(op, left, right) if ">" in op else _above(op.replace("<", ">"), right, left)


def _combined(regions: Sequence[list[Feature]], needs_all: bool) -> list[Feature]:
    return _products(regions) if needs_all else _first(itertools.chain(*regions))


def _above(op: str, high: Node, low: Node) -> list[Feature]:
    if isinstance(high, Apply) and high.op == "abs":
        return _above(op, high.args[0], low) + _above(op, apply("neg", high.args[0]), low)
    if isinstance(high, Apply) and high.op in ("max", "min"):
        return _combined([_above(op, arg, low) for arg in high.args], needs_all=high.op == "min")
    if isinstance(low, Apply) and low.op in ("max", "min"):
        return _combined([_above(op, high, arg) for arg in low.args], needs_all=low.op == "max")
    return [Feature(inequalities=(apply(op, high, low),))]


class _Splitter:
    def __init__(self, seen_range: Callable[[Node], Range]) -> None:
        self.seen_range = cache(seen_range)

    def split(self, node: Node) -> _Split:
        itself = Feature((node,))
        if not isinstance(node, Apply) or self._is_gentle(node):
            return _Split([] if node == _ZERO else [itself], [])
        first, last = node.args[0], node.args[-1]
        if node.op in CONDITIONS:
            return _Split(_where(node), _first([*_where(node, False), *self._each(node.args)]))
        if node.op == "neg":
            return self.split(first)
        if node.op == "abs":
            inner, low = self.split(first), self.seen_range(first)[0]
            unseen = _above(">", first, _ZERO) if low < 0 else _above(">", _ZERO, first)
            return _Split(inner.whole, _first(inner.parts + unseen))
        if node.op == "mul":
            return self._product([self.split(arg) for arg in node.args])
        if node.op == "div":
            below = _Split([Feature((apply("div", _ONE, last),))], self._inside([last]))
            return self._product([self.split(first), below])
        if node.op == "add":
            return _Split([itself], self._each(node.args))
        if node.op == "ifelse":
            return self._branches(first, *node.args[1:])
        if node.op in ("max", "min") and len(node.args) == 2:
            return self._clipped(node)
        if node.op == "dunif":
            return _Split(
                [itself * region for region in _products([_above(">", first, node.args[1]), _above(">", last, first)])],
                [],
            )
        if node.op == "sqrt" or (node.op == "pow" and isinstance(last, Number) and last.value > 0):
            base = self.split(first)
            return _Split([Feature((node,), way.inequalities) for way in base.whole], base.parts)
        if node.op in ("exp", "pow", *DENSITIES):
            return _Split([itself], self._inside(node.args))
        return _Split([itself], _first([*self._plateaus(node), *self._each(node.args)]))

    def _is_gentle(self, node: Node) -> bool:
        """Returns whether this is like a polynomial, which hides nothing but its tails."""
        if not isinstance(node, Apply) or not node.names:
            return True
        first, last = node.args[0], node.args[-1]
        if node.op in ("div", "pow"):
            is_low = isinstance(last, Number) and (node.op == "div" or 0 <= last.value <= _GENTLE_POWER)
            return is_low and self._is_gentle(first)
        if node.op == "abs" and not (seen := self.seen_range(first))[0] < 0 < seen[1]:
            return False  # its other branch is unseen
        return node.op in _GENTLE and all(map(self._is_gentle, node.args))

    def _each(self, nodes: Iterable[Node]) -> list[Feature]:
        splits = [self.split(node) for node in nodes if not self._is_gentle(node)]
        wholes = (feature for split in splits for feature in split.whole)
        return _first(itertools.chain(wholes, *(split.parts for split in splits)))

    def _inside(self, nodes: Iterable[Node]) -> list[Feature]:
        """Returns what may hide in arguments whose own size the search follows already."""
        splits = [self.split(node) for node in nodes]
        regions = (way for split in splits for way in split.whole if way.inequalities)
        return _first(itertools.chain(regions, *(split.parts for split in splits)))

    @staticmethod
    def _product(factors: Sequence[_Split]) -> _Split:
        leading = [factor.whole[:1] for factor in factors]
        parts = (
            product
            for index, factor in enumerate(factors)
            if factor.parts
            for product in _products([*leading[:index], factor.parts, *leading[index + 1 :]])
        )
        return _Split(_products([factor.whole for factor in factors]), _first(parts))

    def _branches(self, test: Node, yes: Node, no: Node) -> _Split:
        sides = [
            self._product([_Split(_where(test, holds), []), self.split(side)])
            for holds, side in ((True, yes), (False, no))
        ]
        jumps = _products([[Feature((minus(yes, no),))], _where(test) + _where(test, False)])
        return _Split(_first(sides[0].whole + sides[1].whole), _first(jumps + sides[0].parts + sides[1].parts))

    def _clipped(self, node: Apply) -> _Split:
        left, right = node.args
        test = apply(">" if node.op == "max" else "<", left, right)
        found = self._branches(test, left, right)
        return _Split(found.whole, _first(self._each(node.args) + found.parts))

    def _plateaus(self, node: Apply) -> list[Feature]:
        """Returns the regions beyond the next step, either way, of a function that is flat at plain draws."""
        inner = node.args[0]
        if node.op in _LEVELLING:
            return _where(apply("!=", inner, _ZERO))
        if node.op not in _STEPS or not math.isfinite(sum(seen := self.seen_range(inner))):
            return []
        offset = _STEPS[node.op]
        below, above = math.floor(seen[0] - offset) + offset, math.floor(seen[1] - offset) + offset + 1
        return _above(">", Number(below), inner) + _above(">", inner, Number(above))
