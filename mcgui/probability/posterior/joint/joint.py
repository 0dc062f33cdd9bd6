"""A joint density as it is built up: the unknowns, the terms of its logarithm, and the bounds that hold."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.errors import SettingsError
from mcgui.language.reading.distribution import ONE
from mcgui.language.reading.model_lines import Place
from mcgui.language.tree import Name, Node, Number, apply, joined, minus
from mcgui.probability.posterior.joint.graph import in_dependency_order, registers_in
from mcgui.probability.posterior.joint.laws import BOTTOM, TOP, ZERO, Law, log, times
from mcgui.probability.posterior.joint.ranges import ANYTHING, Interval, interval_of, interval_of_call
from mcgui.probability.posterior.target import MOST_UNKNOWNS
from mcgui.probability.program.steps import Call, Compute, Shape, Step
from mcgui.probability.program.tape import Tape, Value, common_shape


@dataclass(eq=False)
class Variable:
    """An unknown number or vector."""

    name: str
    register: str
    shape: Shape
    place: Place
    law: Law
    prior: Value  # its law's term in the log density
    may_be_recentred: bool = False
    low: Node = BOTTOM  # both ends are allowed, and may depend on other unknowns
    high: Node = TOP
    fences: list[Value] = field(default_factory=list)  # terms for the bounds that its law does not keep by itself

    @property
    def value(self) -> Value:
        return Value(Name(self.register), self.shape)

    @property
    def size(self) -> int:
        return self.shape.length or 1


class Joint:
    def __init__(self, tape: Tape) -> None:
        self.tape = tape
        self.variables: dict[str, Variable] = {}  # by register
        self.terms: list[Value] = []  # besides the variables' priors and fences
        self.observed: list[Array] = []  # the data of each likelihood
        self.has_walls = False
        self._size = 0
        self._steps: dict[str, Step] = {}
        self._intervals: dict[str, Interval] = {}

    def declare(self, name: str, register: str, law: Law) -> Variable:
        """Makes a register an unknown with this law."""
        shape = self.tape.shapes[register]
        if shape.mask:
            raise SettingsError("The number of unknowns must be fixed. Give this vector a length that is a number.")
        self._size += shape.length or 1
        if self._size > MOST_UNKNOWNS:
            raise SettingsError(f"This brings the unknowns to {self._size:,}, and the limit is {MOST_UNKNOWNS:,}.")
        prior = self.summed(law.log_density(Value(Name(register), shape)), shape)
        low, high = (self.stored(end) for end in law.ends)
        self.variables[register] = Variable(name, register, shape, self.tape.place, law, prior, False, low, high)
        self._intervals.pop(register, None)
        return self.variables[register]

    def stored(self, tree: Node) -> Name | Number:
        return self.tape.stored(self.tape.value_of(tree))

    def summed(self, tree: Node, shape: Shape) -> Value:
        """Returns a term that counts once for each element of `shape`, even if it is the same for all."""
        value = self.tape.value_of(tree)
        return value if value.shape.is_vector else Value(times(Number(float(shape.length or 1)), tree))

    def step(self, register: str) -> Step | None:
        self._steps.update((step.register, step) for step in self.tape.steps[len(self._steps) :])
        return self._steps.get(register)

    def _uses(self, register: str) -> Iterable[str]:
        return step.uses if (step := self.step(register)) else ()

    def _parents(self, register: str) -> Iterable[str]:
        if variable := self.variables.get(register):
            return registers_in([*variable.law.arguments, variable.low, variable.high])
        return self._uses(register)

    def needed(self, *trees: Node) -> list[str]:
        """Returns the registers that these formulas are worked out from, in order."""
        return in_dependency_order(registers_in(trees), self._uses)

    def unknowns_in(self, *trees: Node) -> list[Variable]:
        return [self.variables[name] for name in self.needed(*trees) if name in self.variables]

    def ancestors(self, *trees: Node) -> list[Variable]:
        """Returns the unknowns in these formulas and all that their laws and bounds rest on, parents first."""
        ordered = in_dependency_order(registers_in(trees), self._parents)
        return [self.variables[name] for name in ordered if name in self.variables]

    def interval(self, tree: Node) -> Interval:
        known = self._intervals
        for name in in_dependency_order(
            registers_in([tree]), lambda name: () if name in known else self._parents(name)
        ):
            if name not in known:
                known[name] = self._register_interval(name)
        return interval_of(tree, known)

    def _register_interval(self, name: str) -> Interval:
        known, step = self._intervals, self.step(name)
        if name in self.tape.constants:
            return self.tape.constants[name], self.tape.constants[name]
        if variable := self.variables.get(name):
            return interval_of(variable.low, known)[0], interval_of(variable.high, known)[1]
        if isinstance(step, Call):
            return interval_of_call(step.op, [interval_of(arg, known) for arg in step.args])
        return interval_of(step.tree, known) if isinstance(step, Compute) else ANYTHING

    def is_at_most(self, small: Node, large: Node) -> bool:
        """Returns whether this is sure to hold."""
        if small in (BOTTOM, large) or large == TOP:
            return True
        return bool(np.all(self.interval(small)[1] <= self.interval(large)[0]))

    def sign_of(self, tree: Node) -> int:
        """Returns 1 or −1, or 0 if the formula may have either sign."""
        return 1 if self.is_at_most(ZERO, tree) else -1 if self.is_at_most(tree, ZERO) else 0

    def add_wall(self, condition: Node) -> None:
        if self.tape.is_constant(value := self.tape.value_of(condition)):
            if not self.tape.numbers(value).all():
                raise SettingsError("This is false, whatever the unknowns are. Remove it.")
            return
        self.terms.append(self.tape.value_of(log(condition)))
        self.has_walls = True

    def require(self, small: Node, large: Node, is_strict: bool = False) -> None:
        """Rules out small > large: as a bound, where one unknown stands alone on a side, or else as a wall."""
        if not is_strict and self.is_at_most(small, large):
            return
        small, large = self.stored(small), self.stored(large)
        if np.any(self.interval(small)[0] > self.interval(large)[1]):
            raise SettingsError("No values of the unknowns allow this. Check it against their priors and the data.")
        sides: list[tuple[Node, str, Node]] = [(large, ">=", small), (small, "<=", large)]
        for alone, op, limit in sides:
            variable = self.variables.get(alone.name) if isinstance(alone, Name) else None
            if not variable or variable in self.ancestors(limit):
                continue
            if not variable.shape.is_vector and (vector := self.tape.value_of(limit)).shape.is_vector:
                if not self.tape.is_constant(vector):
                    continue
                limit = self.tape.call("max" if op == ">=" else "min", [vector]).tree
            self.bound(variable, op[0] if is_strict else op, limit)
            return
        self.add_wall(apply("<" if is_strict else "<=", small, large))

    def bound(self, variable: Variable, op: str, limit: Node) -> None:
        """Narrows an unknown, as in x > limit, leaving its density as it is between the bounds."""
        common_shape([variable.shape, self.tape.value_of(limit).shape])
        limit = self.stored(inclusive(op, limit) if variable.law.is_discrete else limit)
        is_low = ">" in op
        old = variable.low if is_low else variable.high
        inner, outer = ((limit, old) if is_low else (old, limit)), ((old, limit) if is_low else (limit, old))
        if self.is_at_most(*inner):
            return
        end = self.stored(joined("max" if is_low else "min", [limit] if self.is_at_most(*outer) else [old, limit]))
        variable.low, variable.high = (end, variable.high) if is_low else (variable.low, end)
        variable.fences.append(Value(log(apply(f"{op[0]}=", variable.value.tree, limit)), variable.shape))
        self._intervals = {}
        gap = self.interval(variable.high)[1] - self.interval(variable.low)[0]
        if np.any(gap < 0 if variable.law.is_discrete else gap <= 0):
            raise SettingsError(f"This leaves {variable.name} no room: its bounds meet or cross.")
        self.has_walls |= not self.is_at_most(variable.low, variable.high)

    def is_finite(self, tree: Node) -> bool:
        """Returns whether a bound is a number everywhere, and not an infinity in some or all of its elements."""
        low, high = self.interval(tree)
        return bool(np.all((low < math.inf) & (high > -math.inf)))


def inclusive(op: str, limit: Node) -> Node:
    """Returns the last whole number that a bound allows."""
    if op in (">=", "<="):
        return apply("ceil" if op == ">=" else "floor", limit)
    return apply("add", apply("floor", limit), ONE) if op == ">" else minus(apply("ceil", limit), ONE)
