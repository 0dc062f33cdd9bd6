"""A model's quantity as one formula of scalar draws, so that quadrature and the search can examine it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from mcgui.language.reading.distribution import Term
from mcgui.language.syntax.parser.atoms import MAX_VARIABLES
from mcgui.language.tree import (
    CONDITIONS,
    Apply,
    Name,
    Node,
    Number,
    apply,
    is_op,
    joined,
    minus,
    names_in,
    size_of,
    substitute,
)
from mcgui.probability.distribution import Distribution
from mcgui.probability.program.steps import Call, Compute, Sample, Step
from mcgui.probability.program.tape import Tape
from mcgui.probability.region import Random, Region

_MOST_TERMS, _DEEPEST = 4000, 120  # beyond these, examining a formula would take longer than drawing from it
_MOST_ELEMENTS = 1000
_ZERO = Number(0.0)
_CHAINED = {"cumsum": "add", "cumprod": "mul", "cummax": "max", "cummin": "min"}


@dataclass(frozen=True)
class Reduction:
    """The mean is E[tree · condition] / E[condition] over the region."""

    tree: Node
    condition: Node | None
    region: Region


class _Irreducible(Exception):
    """A step has no formula, as a sort has not, or the formula is too large."""


def reduce_to_integral(tape: Tape, tree: Node, conditions: Sequence[Node], names: dict[str, str]) -> Reduction | None:
    """Returns the reduction of a formula of registers, if it has one. `names` has what the user calls registers."""
    expansion = _Expansion(tape, names)
    try:
        expanded, *tests = (expansion.elements(each)[0] for each in (tree, *conditions))
    except _Irreducible:
        return None
    condition = joined("and", tests) if tests else None
    region = Region(tuple(expansion.axes)).needed_for(frozenset().union(*map(names_in, (expanded, *tests))))[0]
    return Reduction(expanded, condition, region) if region.axes else None


class _Expansion:
    """Each register as a list of formulas, one for each element, or a list of one for a number."""

    def __init__(self, tape: Tape, names: dict[str, str]) -> None:
        self.tape, self.names = tape, names
        self.steps = {step.register: step for step in tape.steps}
        self.known: dict[str, list[Node]] = {}
        self.axes: list[Random] = []

    def elements(self, tree: Node) -> list[Node]:
        parts = self._parts(names_in(tree))
        elements = [substitute(tree, each) for each in parts]
        if any(size_of(each) > _MOST_TERMS or (isinstance(each, Apply) and each.depth > _DEEPEST) for each in elements):
            raise _Irreducible
        return elements

    def _parts(self, registers: frozenset[str], count: int = 1) -> list[dict[str, Node]]:
        self._expand(registers)
        lists = {name: self.known[name] for name in registers}
        count = max([count, *map(len, lists.values())])
        return [{name: each[at % len(each)] for name, each in lists.items()} for at in range(count)]

    def _expand(self, registers: frozenset[str]) -> None:
        """Expands what these need in the program's order, which a loop does without deep recursion."""
        needed, pending = set[str](), list(registers - self.known.keys())
        while pending:
            needed.add(name := pending.pop())
            pending += self.steps[name].uses - needed - self.known.keys() if name in self.steps else []
        for name in sorted(needed, key=lambda name: int(name[1:])):
            shape = self.tape.shapes[name]
            if shape.counter or (shape.length or 0) > _MOST_ELEMENTS:
                raise _Irreducible
            if name in self.tape.constants:
                self.known[name] = [Number(value) for value in self.tape.constants[name][:, 0].tolist()]
            else:
                self.known[name] = self._of_step(self.steps[name])

    def _of_step(self, step: Step) -> list[Node]:
        if isinstance(step, Compute):
            return self.elements(step.tree)
        return self._drawn(step) if isinstance(step, Sample) else self._called(step)

    def _drawn(self, step: Sample) -> list[Node]:
        parts = self._parts(step.law.names, step.shape.length or 1)
        if len(self.axes) + len(parts) > MAX_VARIABLES:
            raise _Irreducible
        stem = self.names.get(step.register, f"draw {len(self.axes) + 1}")
        names = [f"{stem}[{at + 1}]" for at in range(len(parts))] if step.shape.is_vector else [stem]
        for name, given in zip(names, parts, strict=True):
            terms = tuple(_substituted(term, given) for term in step.terms)
            self.axes.append(Random(name, Distribution(terms) if given else step.law))
        return list(map(Name, names))

    def _called(self, step: Call) -> list[Node]:
        args = [self.elements(arg) for arg in step.args]
        x = args[0]
        if step.op in _SUMMARIES and not step.mask:
            return [_SUMMARIES[step.op](x)]
        if step.op in _CHAINED:
            return [joined(_CHAINED[step.op], x[: at + 1]) for at in range(len(x))]
        if step.op == "index":
            return [_element(x, index) for index in args[1]]
        if step.op == "list":
            return [each for arg in args for each in arg]
        if step.op == "diff":
            return [minus(later, earlier) for earlier, later in pairwise(x)]
        if step.op == "transform":
            rows = [x[at : at + len(args[1])] for at in range(0, len(x), len(args[1]))]
            return [joined("add", [apply("mul", *pair) for pair in zip(row, args[1], strict=True)]) for row in rows]
        if step.op == "category":
            *edges, whole = accumulate(x, lambda left, right: apply("add", left, right))
            tests = [[apply(">=", apply("mul", u, whole), edge) for edge in edges] for u in args[1]]
            return [joined("add", [Number(1.0), *each]) for each in tests]
        raise _Irreducible


def _substituted(term: Term, given: dict[str, Node]) -> Term:
    return replace(term, **{name: substitute(part, given) for name, part in vars(term).items() if part})  # type: ignore[arg-type]


def _element(x: list[Node], index: Node) -> Node:
    if isinstance(index, Number):
        return x[int(index.value) - 1]
    return joined("add", [apply("mul", apply("==", index, Number(at + 1.0)), each) for at, each in enumerate(x)])


def _mean(x: list[Node]) -> Node:
    return apply("div", joined("add", x), Number(float(len(x))))


def _variance(x: list[Node]) -> Node:
    squares = [apply("pow", minus(each, _mean(x)), Number(2.0)) for each in x]
    return apply("div", joined("add", squares), Number(len(x) - 1.0))


def _truths(x: list[Node]) -> list[Node]:
    return [each if is_op(each, *CONDITIONS) else apply("!=", each, _ZERO) for each in x]


_SUMMARIES: dict[str, Callable[[list[Node]], Node]] = {
    "sum": lambda x: joined("add", x),
    "prod": lambda x: joined("mul", x),
    "min": lambda x: joined("min", x),
    "max": lambda x: joined("max", x),
    "any": lambda x: joined("or", _truths(x)),
    "all": lambda x: joined("and", _truths(x)),
    "mean": _mean,
    "var": _variance,
    "sd": lambda x: apply("sqrt", _variance(x)),
}
