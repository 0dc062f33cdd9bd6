"""The steps of a program. Each fills one register: a number for each run, or a vector with a row for each element."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mcgui.base.arrays import Array, Numeric
from mcgui.base.caching import cached_property
from mcgui.base.streams import even_integers
from mcgui.base.threads import raise_if_cancelled
from mcgui.language.evaluation.formula import Formula
from mcgui.language.reading.distribution import Term
from mcgui.language.reading.model_lines import Place
from mcgui.language.tree import Name, Node, Number, names_in
from mcgui.probability.distribution import Distribution
from mcgui.probability.program.vector_operations import FUNCTIONS, RANDOM_FUNCTIONS, SUMMARIES

MAX_LENGTH = 100_000
_MOST_ELEMENTS = 50_000_000  # in one register, which bounds the memory where lengths are random
Registers: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Shape:
    """A number, or a vector. Constant vectors have one column, and spread over the runs."""

    length: int | None = None
    mask: str | None = None  # the register that marks which elements count
    counter: str | None = None  # where the length is random: the register with 1, 2, … up to the longest

    @property
    def is_vector(self) -> bool:
        return self.length is not None


NUMBER = Shape()


@dataclass(frozen=True)
class Compute:
    """A formula, element by element."""

    register: str
    place: Place
    tree: Node

    @cached_property
    def _formula(self) -> Formula:
        return Formula(self.tree)

    @property
    def uses(self) -> frozenset[str]:
        return names_in(self.tree)

    def run(self, registers: Registers, rng: np.random.Generator, runs: int) -> Any:
        return self._formula({name: registers[name] for name in self.uses})


@dataclass(frozen=True)
class Sample:
    """Independent draws from a distribution whose arguments are formulas of registers."""

    register: str
    place: Place
    terms: tuple[Term, ...]
    law: Distribution
    shape: Shape

    @property
    def uses(self) -> frozenset[str]:
        return self.law.names | {self.shape.counter} if self.shape.counter else self.law.names

    def run(self, registers: Registers, rng: np.random.Generator, runs: int) -> Any:
        if not self.shape.is_vector:
            return self._draw(rng, runs, registers)
        shape = (len(registers[self.shape.counter]) if self.shape.counter else self.shape.length or 0, runs)
        given = {name: np.broadcast_to(registers[name], shape).ravel() for name in self.law.names}
        return self._draw(rng, shape[0] * runs, given).reshape(shape)

    @cached_property
    def faces(self) -> range:
        """Returns the values of a fair die, or none if this is anything else."""
        if len(self.terms) > 1 or self.terms[0].call.op != "DiscreteUniform" or self.law.names:
            return range(0)
        low, high = self.law.support()
        return range(int(low), int(high) + 1) if max(-low, high) < MAX_LENGTH else range(0)

    def _draw(self, rng: np.random.Generator, n: int, given: Registers) -> Array:
        # Dice are so common that they skip the family's quantile, whose draws other tabs' saved runs depend on.
        return self.roll(rng, n, float) if self.faces else self.law.sample(rng, n, given)

    def roll(self, rng: np.random.Generator, n: int, dtype: type) -> NDArray[Any]:
        drawn = even_integers(rng, len(self.faces), n)
        drawn += self.faces.start
        return drawn.astype(dtype, copy=False)


@dataclass(frozen=True)
class Call:
    """One of the vector operations, on registers and numbers."""

    register: str
    place: Place
    op: str
    args: tuple[Name | Number, ...]
    mask: str | None = None

    @property
    def uses(self) -> frozenset[str]:
        return frozenset([self.mask] if self.mask else []).union(*map(names_in, self.args))

    def run(self, registers: Registers, rng: np.random.Generator, runs: int) -> Any:
        args = [registers[arg.name] if isinstance(arg, Name) else arg.value for arg in self.args]
        if self.op in RANDOM_FUNCTIONS:
            return RANDOM_FUNCTIONS[self.op](rng, runs, *args)
        if self.op == "count up":
            return self._count_up(args[0], runs)
        if self.op not in SUMMARIES:
            return FUNCTIONS[self.op](*args)
        if self.mask is None:
            return SUMMARIES[self.op](*args, None)
        mask = registers[self.mask]
        # A condition that is undefined must not pass for true or false.
        return SUMMARIES[self.op](*args, mask != 0) + 0 * mask.sum(axis=0)

    def _count_up(self, lengths: Numeric, runs: int) -> Any:
        longest = float(np.nanmax(lengths, initial=1))
        if longest > MAX_LENGTH or longest * runs > _MOST_ELEMENTS:
            raise self.place.error(f"In one run this vector has {longest:,.0f} elements, which is past the limit.")
        return np.arange(1.0, int(longest) + 1)[:, None]


Step: TypeAlias = Compute | Sample | Call


def is_random(step: Step) -> bool:
    return isinstance(step, Sample) or (isinstance(step, Call) and step.op in RANDOM_FUNCTIONS)


def run_steps(steps: tuple[Step, ...], registers: Registers, rng: np.random.Generator, runs: int) -> Registers:
    """Runs the steps, adding to `registers`, which it returns."""
    with np.errstate(all="ignore"):
        for step in steps:
            raise_if_cancelled()
            registers[step.register] = step.run(registers, rng, runs)
    return registers
