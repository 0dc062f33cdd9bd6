"""The steps of a tape as nodes of the graph."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from mcgui.base.errors import SettingsError
from mcgui.base.threads import raise_if_cancelled
from mcgui.language.tree import Name, names_in
from mcgui.probability.posterior.kernel.arithmetic import combine, divide, product, scale, subtract, terms_of
from mcgui.probability.posterior.kernel.formulas import translate
from mcgui.probability.posterior.kernel.functions import call, power, where
from mcgui.probability.posterior.kernel.graph import ANYTHING, ONE, ZERO, Node, constant, node, writing
from mcgui.probability.posterior.kernel.logarithms import NEVER
from mcgui.probability.posterior.kernel.vectors import cumulative, pick, spread, stack, take, total, transform
from mcgui.probability.program.steps import Call, Compute, Step, is_random
from mcgui.probability.program.tape import Tape, Value
from mcgui.probability.program.vector_operations import FUNCTIONS, SUMMARIES

_FLAT = (
    "argmin",
    "argmax",
    "any",
    "all",
    "distinct",
    "rank",
    "duplicated",
    "others",
    "category",
)  # between their jumps
_KEEP_BOUNDS = ("min", "max", "median", "quantile", "sort", "cummax", "cummin")


def read_terms(tape: Tape, leaves: Mapping[str, Node], terms: Sequence[Value]) -> list[Node]:
    """Returns the node of each term, given those of the registers that the caller fills."""
    needed = set[str]().union(*[names_in(term.tree) | {term.shape.mask or ""} for term in terms])
    steps = []
    for step in reversed(tape.steps):
        if step.register in needed and step.register not in leaves:
            steps.append(step)
            needed |= step.uses
    names = {name: constant(tape.constants[name]) for name in needed & tape.constants.keys()} | dict(leaves)
    try:
        for step in reversed(steps):
            raise_if_cancelled()
            names[step.register] = _read(step, tape, names)
        found = [_with_walls_apart(translate(term.tree, names)) for term in terms]
    except RecursionError:
        raise SettingsError(
            "Too many lines build on one another. Write a long recurrence with cumsum or cumprod."
        ) from None
    masks = [names[term.shape.mask] if term.shape.mask else ONE for term in terms]
    return [where(mask, term, ZERO) for mask, term in zip(masks, found, strict=True)]


def _with_walls_apart(term: Node) -> Node:
    """Returns a term with each test of a support as a term of its own, which the gradient can then do without."""
    terms, offset = terms_of(term)
    walled = {x for weight, x in terms if x.op == "where" and x.args[2].key == NEVER.key and np.all(weight)}
    if not walled:
        return term
    parts = [(weight, _with_walls_apart(x.args[1]) if x in walled else x) for weight, x in terms]
    return combine(parts + [(1.0, call("require", x.args[0])) for _, x in terms if x in walled], offset)


def _read(step: Step, tape: Tape, names: Mapping[str, Node]) -> Node:
    if tape.shapes[step.register].counter:
        raise step.place.error("The length of this vector depends on an unknown. Give it a fixed length.")
    if isinstance(step, Compute):
        return translate(step.tree, names)
    if is_random(step) or not isinstance(step, Call):
        raise step.place.error("A density cannot hold a random draw. Name the draw on a line of its own, with “~”.")
    args = [translate(arg, names) for arg in step.args]
    lengths = [tape.shapes[arg.name].length or 1 if isinstance(arg, Name) else 1 for arg in step.args]
    mask = names[step.mask] if step.mask else ONE
    if step.op in _SUMS:
        return _SUMS[step.op](_Elements(lengths[0], mask), *args)
    if step.op in ("prod", "min", "max") and not step.mask:
        x = spread(args[0], lengths[0])
        bounds = (x.low, x.high) if step.op != "prod" else (0.0, np.inf) if x.low >= 0 else ANYTHING
        summary = writing(lambda values: SUMMARIES[step.op](values, None))
        return node("prod" if step.op == "prod" else "extreme", [x], summary, rows=1, key=step.op, bounds=bounds)
    rows = tape.shapes[step.register].length or 1
    return _linear(step.op, args, lengths, rows) or _general(step, args, lengths, rows, mask)


def _linear(op: str, args: list[Node], lengths: list[int], rows: int) -> Node | None:
    x, length = args[0], lengths[0]
    if op == "index":
        places = args[1]
        if places.is_constant and places.low >= 1 and places.high <= length:
            return take(x, np.ravel(places.data).astype(np.intp) - 1)
        return pick(x, length, places)
    if op == "list":
        return stack([spread(arg, each) for arg, each in zip(args, lengths, strict=True)])
    if op == "diff":
        return subtract(take(x, np.arange(1, length)), take(x, np.arange(length - 1)))
    if op == "rev":
        return take(x, np.arange(length)[::-1])
    if op == "rep":
        return take(x, np.arange(rows) % length)
    if op == "transform" and x.is_constant:
        return transform(np.reshape(spread(x, length).data, (rows, -1)), args[1])
    return cumulative(x, length) if op == "cumsum" else None


def _general(step: Call, args: list[Node], lengths: list[int], rows: int, mask: Node) -> Node:
    """Returns an operation that has no rule here, whose gradient is taken by differences."""

    def run(*values: Any) -> Any:
        if step.op not in SUMMARIES:
            return FUNCTIONS[step.op](*values[:-1])
        arrays = [
            value[0] if at and length == 1 else value
            for at, (value, length) in enumerate(zip(values, lengths, strict=False))
        ]
        return SUMMARIES[step.op](*arrays, values[-1] != 0 if step.mask else None)

    full = [spread(arg, length) for arg, length in zip(args, lengths, strict=True)]
    full.append(spread(mask, lengths[0]) if step.mask else mask)
    bounds = (args[0].low, args[0].high) if step.op in _KEEP_BOUNDS else ANYTHING
    return node("general", full, writing(run), rows=rows, key=step.op, bounds=bounds, is_smooth=step.op not in _FLAT)


class _Elements:
    """Summaries of the elements that a mask keeps."""

    def __init__(self, length: int, mask: Node) -> None:
        self._length, self._mask = length, mask

    def sum(self, x: Node) -> Node:
        return total(where(self._mask, x, ZERO), self._length)

    def count(self, x: Node) -> Node:
        return self.sum(ONE)

    def mean(self, x: Node) -> Node:
        return divide(self.sum(x), self.count(x))

    def variance(self, x: Node) -> Node:
        squares = self.sum(product([(subtract(x, self.mean(x)), 2.0)]))
        return divide(squares, call("max", scale(1.0, self.count(x), -1.0), ZERO))

    def sd(self, x: Node) -> Node:
        return power(self.variance(x), constant(0.5))


_SUMS: dict[str, Callable[..., Node]] = {
    "sum": _Elements.sum,
    "length": _Elements.count,
    "mean": _Elements.mean,
    "var": _Elements.variance,
    "sd": _Elements.sd,
}
