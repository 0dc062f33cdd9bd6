"""Puts a target together from a joint density."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.streams import PILOT
from mcgui.language.tree import Apply, Node, is_op
from mcgui.language.writing import ProblemStatement
from mcgui.probability.posterior.blocks import discrete_blocks
from mcgui.probability.posterior.guesses import Guesses
from mcgui.probability.posterior.joint.laws import log
from mcgui.probability.posterior.layout import Layout
from mcgui.probability.posterior.spaces import FreeSpace, OwnSpace
from mcgui.probability.posterior.target import Space, Target
from mcgui.probability.posterior.transforms import transforms_of
from mcgui.probability.program.program import Shown
from mcgui.probability.program.tape import Value

_MOST_SUMMANDS = 16
_REFERENCE_POINTS = 64  # among which one is sought where the log density is small enough to keep its digits


def assemble(
    layout: Layout, guesses: Guesses, shown: Sequence[Shown], show: Sequence[Value], reading: ProblemStatement
) -> Target:
    """Returns the target. Its `height` gives the log density with all its constants."""
    joint, by_register = layout.joint, transforms_of(layout.joint)
    transforms = [by_register[each.register] for each in layout.variables]
    every_term = [*joint.terms, *(term for each in layout.variables for term in (each.prior, *each.fences))]

    def varying(terms: Sequence[Value]) -> list[Value]:
        return [term for term in terms if not joint.tape.is_constant(term)]

    terms, others = varying(every_term), varying(joint.terms)
    own = OwnSpace(layout, terms)
    transforms = [replace(each, terms=tuple(varying(each.terms))) for each in transforms]
    is_free = all(each.register == each.variable.register for each in transforms)

    def summands() -> Iterator[Space]:
        free_terms = [*others, *(term for each in transforms for term in each.terms)]
        bare = [replace(each, terms=()) for each in transforms]
        return (FreeSpace(layout, choice, bare) for choice in _choices(free_terms))

    has_walls = joint.has_walls or any(each.has_walls for each in transforms)
    needed = joint.needed(*(term.tree for term in terms))
    sizes = [joint.tape.shapes[name].length or 1 for name in needed if name not in joint.tape.constants]
    return Target(
        layout.unknowns,
        own,
        own if is_free else FreeSpace(layout, others, transforms),
        tuple(shown),
        layout.outputs(show),
        partial(guesses.within_walls, own) if has_walls else guesses,
        reading,
        work=sum(sizes) + sum((term.shape.length or 1) * _operations(term.tree) for term in terms),
        has_walls=has_walls,
        summands=tuple(summands()),
        discrete_blocks=tuple(discrete_blocks(layout, terms)),
        height=_with_constants(own, layout.outputs(every_term), guesses),
    )


def _operations(tree: Node) -> int:
    return 1 + sum(map(_operations, tree.args)) if isinstance(tree, Apply) else 0


def _with_constants(own: Space, terms: Callable[[Array], Array], guesses: Guesses) -> Callable[[Array], Array]:
    """Returns a function that gives back to a log density the constants that were dropped for speed."""

    @cache
    def dropped() -> float:
        values = guesses.within_walls(own, PILOT.generator(11), _REFERENCE_POINTS)
        logs = own.log_density(values)
        best = int(np.abs(logs).argmin())
        return float(terms(values[:, [best]]).sum()) - float(logs[best])

    return lambda logs: logs + dropped()


def _alternatives(tree: Node) -> list[Node]:
    """Returns the positive terms of a density, with its products multiplied out if that leaves few enough."""
    if not isinstance(tree, Apply) or tree.op not in ("add", "mul", "div"):
        return [tree]
    if tree.op == "add":
        terms = [term for term in tree.args if not is_op(term, "neg")]
        return [each for term in terms for each in _alternatives(term)] if len(terms) > 1 else [tree]
    options = [_alternatives(arg) if tree.op == "mul" or not at else [arg] for at, arg in enumerate(tree.args)]
    return [Apply(tree.op, tuple(args)) for args in _combinations(tree.args, options)] or [tree]


def _combinations(whole: Sequence[Node], options: Sequence[Sequence[Node]]) -> list[Sequence[Node]]:
    """Returns every choice among the options, or if those are too many, the whole with one part chosen at a time."""
    count = math.prod(map(len, options))
    if count <= _MOST_SUMMANDS:
        return list(itertools.product(*options)) if count > 1 else []
    singly = ([*whole[:at], one, *whole[at + 1 :]] for at, some in enumerate(options) if len(some) > 1 for one in some)
    return list(itertools.islice(singly, _MOST_SUMMANDS))


def _choices(terms: Sequence[Value]) -> list[list[Value]]:
    """Returns the terms with one summand in the place of each sum. A vector has too many such choices."""

    def options(term: Value) -> list[Node]:
        if term.shape.is_vector or not (isinstance(term.tree, Apply) and term.tree.op == "log"):
            return [term.tree]
        return [log(each) for each in _alternatives(term.tree.args[0])]

    choices = _combinations([term.tree for term in terms], [options(term) for term in terms])
    return [[replace(term, tree=tree) for term, tree in zip(terms, trees, strict=True)] for trees in choices]
