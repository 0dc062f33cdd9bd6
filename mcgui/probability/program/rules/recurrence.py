"""A state and the rule that moves it, as steps over arrays with a column for each walker."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.streams import PILOT
from mcgui.language.tree import names_in
from mcgui.language.writing import ProblemStatement
from mcgui.probability.program.compiler import Definition
from mcgui.probability.program.program import Shown
from mcgui.probability.program.steps import Registers, Step, is_random, run_steps
from mcgui.probability.program.tape import Tape, Value

STEP_NUMBER = "n"


@dataclass(frozen=True)
class Move:
    """One step of one walker, with all that is needed to work it through again."""

    step: int
    before: Mapping[str, float]
    draws: Registers  # as in a run of one
    after: Mapping[str, float]


@dataclass(frozen=True, eq=False)
class Recurrence:
    """The caller fills the registers of `state` and `counter`, each with one number for each walker.

    The rule reads the state before a step. Stop and show read the same registers, once they hold the state after it.
    Each group of steps needs only those registers and `constants`, and every value is a register or a number.
    """

    constants: Mapping[str, Array]
    state: Mapping[str, str]  # from a name to its register
    counter: str  # the register of n
    start_steps: tuple[Step, ...]
    start_values: Mapping[str, Value]
    rule_steps: tuple[Step, ...]
    next_values: Mapping[str, Value]
    stop_steps: tuple[Step, ...]
    stop: Value | None
    show_steps: tuple[Step, ...]
    shown: tuple[Shown, ...]
    # The names that start defines and the rule changes. The rest of the state is drawn once and kept, or is a name
    # from the rule that stop or show reads; such a name starts at 0, which nothing sees.
    variables: tuple[str, ...]
    reading: ProblemStatement
    tape: Tape
    lines: tuple[Definition, ...]  # of the rule
    uses: frozenset[str]  # every name in the four texts

    @property
    def work(self) -> int:
        """Returns how many numbers a walker works out at the start or in a step, whichever is more."""
        groups = (self.start_steps, self.rule_steps + self.stop_steps)
        return max(1, *(sum(self.tape.shapes[step.register].length or 1 for step in steps) for steps in groups))

    def registers(self, state: Mapping[str, Array], n: Array) -> Registers:
        """Returns the registers that the caller fills, from the state by name."""
        return {**self.constants, **{self.state[name]: values for name, values in state.items()}, self.counter: n}

    def inputs(self, value: Value) -> frozenset[str]:
        """Returns every register that the value of stop or of show rests on."""
        needed = names_in(value.tree)
        for step in reversed((*self.stop_steps, *self.show_steps)):
            if step.register in needed:
                needed |= step.uses
        return needed

    @property
    def longest_shown(self) -> int:
        """Returns the length of the longest vector that `show` works out."""
        return max((self.tape.shapes[step.register].length or 1 for step in self.show_steps), default=1)

    def replay(self, move: Move) -> Registers:
        """Returns every register of the rule in one move."""
        state = {name: np.full(1, value) for name, value in move.before.items()}
        registers, rng = self.registers(state, np.full(1, float(move.step))), PILOT.generator()
        for step in self.rule_steps:
            if not is_random(step):
                run_steps((step,), registers, rng, 1)
            elif counter := self.tape.shapes[step.register].counter:
                # It was drawn as long as the longest of all the walkers'.
                registers[step.register] = move.draws[step.register][: len(registers[counter])]
            else:
                registers[step.register] = move.draws[step.register]
        return registers
