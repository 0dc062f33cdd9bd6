"""Dice, and sums and tests of them, in 16-bit integers. These give what floats would, from a quarter of the memory."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, TypeAlias

import numpy as np

from mcgui.language.evaluation.functions import RELATIONS
from mcgui.language.tree import Apply, Name, Node, Number
from mcgui.probability.program.steps import Call, Compute, Registers, Sample, Step
from mcgui.probability.program.tape import Tape

IntegerStep: TypeAlias = Callable[[Registers, np.random.Generator, int], Any]

_LARGEST = np.iinfo(np.int16).max
_TESTS = {**RELATIONS, "and": np.logical_and, "or": np.logical_or, "not": np.logical_not}
# Each operation, and a bound on the size of its result and of every partial result, from those of its operands.
_ARITHMETIC: dict[str, tuple[np.ufunc, Callable[[Sequence[int]], int]]] = {
    "add": (np.add, sum),
    "mul": (np.multiply, math.prod),
    "neg": (np.negative, max),
    "abs": (np.abs, max),
    "max": (np.maximum, max),
    "min": (np.minimum, max),
}
_SUMMARIES = {"sum": "add", "max": "max", "min": "min", "any": "or", "all": "and"}


@dataclass(frozen=True)
class _Bounded:
    run: IntegerStep
    size: int  # at least 1, and no value is further from 0


class _NeedsFloats(Exception):
    """A value may be a fraction, undefined or too large."""


def integer_steps(tape: Tape) -> dict[str, IntegerStep]:
    """Returns, by register, the steps that can be taken in integers. They read only each other's registers."""
    found: dict[str, _Bounded] = {}
    for step in tape.steps:
        try:
            found[step.register] = _checked(_of_step(step, tape, found))
        except _NeedsFloats:
            continue
    return {register: each.run for register, each in found.items()}


def _checked(found: _Bounded) -> _Bounded:
    if found.size > _LARGEST:
        raise _NeedsFloats
    return found


def _of_step(step: Step, tape: Tape, known: Mapping[str, _Bounded]) -> _Bounded:
    if isinstance(step, Compute):
        return _of_tree(step.tree, known)
    if isinstance(step, Sample) and step.faces and not step.shape.counter:
        rows = (step.shape.length,) if step.shape.length else ()

        def roll(_: Registers, rng: np.random.Generator, runs: int) -> Any:
            return step.roll(rng, math.prod(rows) * runs, np.int16).reshape(*rows, runs)

        return _Bounded(roll, max(1, -step.faces[0], step.faces[-1]))
    if isinstance(step, Call) and step.op in _SUMMARIES and not step.mask and isinstance(name := step.args[0], Name):
        vector, length = _of_tree(name, known), tape.shapes[name.name].length or 1
        call, dtype, size = _operation(_SUMMARIES[step.op], [vector.size] * length)
        return _Bounded(lambda *given: call.reduce(vector.run(*given), axis=0, dtype=dtype), size)
    raise _NeedsFloats


def _operation(op: str, sizes: Sequence[int]) -> tuple[np.ufunc, type | None, int]:
    """Returns an operation with the type that it must work in, and the size of its result."""
    if op in _TESTS:
        return _TESTS[op], None, 1
    if op not in _ARITHMETIC:
        raise _NeedsFloats
    call, bound = _ARITHMETIC[op]
    return call, np.int16, bound(sizes)


def _of_tree(tree: Node, known: Mapping[str, _Bounded]) -> _Bounded:
    if isinstance(tree, Name) and tree.name in known:
        return _Bounded(lambda registers, *_: registers[tree.name], known[tree.name].size)
    if isinstance(tree, Number) and abs(tree.value) <= _LARGEST and tree.value % 1 == 0:
        number = np.int16(tree.value)
        return _Bounded(lambda *_: number, max(1, abs(int(number))))
    if not isinstance(tree, Apply):
        raise _NeedsFloats
    args = [_checked(_of_tree(arg, known)) for arg in tree.args]
    call, dtype, size = _operation(tree.op, [arg.size for arg in args])
    if call.nin == 1:
        return _Bounded(lambda *given: call(args[0].run(*given), dtype=dtype), size)
    return _Bounded(lambda *given: reduce(partial(call, dtype=dtype), (arg.run(*given) for arg in args)), size)
