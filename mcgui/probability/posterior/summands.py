"""Simpler densities with one term in the place of a sum, or one branch in the place of a choice.

Each may have a mode of the whole, which is easier to find where nothing else hides it.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mcgui.language.tree import CONDITIONS, Apply, Node, is_op
from mcgui.probability.posterior.joint.joint import Joint
from mcgui.probability.program.steps import Compute
from mcgui.probability.program.tape import Value

_MOST_SUMMANDS = 16
_FIRST_BRANCH = {"max": 0, "min": 0, "ifelse": 1}  # among the arguments


def summands(joint: Joint, terms: Sequence[Value]) -> Iterator[tuple[list[Value], list[Compute]]]:
    """Yields the terms of each such density, and the steps that it replaces. A vector has too many choices."""
    needed = map(joint.step, joint.needed(*(term.tree for term in terms)))
    steps = [step for step in needed if isinstance(step, Compute)]
    parts = [*terms, *(Value(step.tree, joint.tape.shapes[step.register]) for step in steps)]
    options = [[part.tree] if part.shape.is_vector else _alternatives(joint, part.tree, False) for part in parts]
    whole = [part.tree for part in parts]
    for trees in _combinations(whole, options):
        if trees != whole:
            yield (
                [replace(term, tree=tree) for term, tree in zip(terms, trees, strict=False)],
                [
                    Compute(step.register, step.place, tree)
                    for step, tree in zip(steps, trees[len(terms) :], strict=True)
                ],
            )


def _alternatives(joint: Joint, tree: Node, is_density: bool) -> list[Node]:
    """Returns a formula with each of its branches, and if it `is_density`, with each of its positive terms."""
    if not isinstance(tree, Apply) or tree.op in CONDITIONS:
        return [tree]
    parts: list[Node] = []
    if tree.op in _FIRST_BRANCH:
        parts = [arg for arg in tree.args[_FIRST_BRANCH[tree.op] :] if joint.unknowns_in(arg)]
    elif tree.op == "add" and is_density:
        parts = [arg for arg in tree.args if not is_op(arg, "neg")]
        parts *= len(parts) > 1
    if parts:
        return [each for part in parts for each in _alternatives(joint, part, is_density)]
    factors = len(tree.args) if tree.op == "mul" else int(tree.op == "div")
    options = [
        _alternatives(joint, arg, tree.op == "log" or (is_density and at < factors)) for at, arg in enumerate(tree.args)
    ]
    whole = list(tree.args)
    return [tree if args == whole else Apply(tree.op, tuple(args)) for args in _combinations(whole, options)]


def _combinations(whole: list[Node], options: Sequence[Sequence[Node]]) -> list[list[Node]]:
    """Returns every choice among the options, or if those are too many, the whole with one part chosen at a time."""
    if math.prod(map(len, options)) <= _MOST_SUMMANDS:
        return list(map(list, itertools.product(*options)))
    singly = ([*whole[:at], one, *whole[at + 1 :]] for at, some in enumerate(options) if len(some) > 1 for one in some)
    return list(itertools.islice(singly, _MOST_SUMMANDS))
