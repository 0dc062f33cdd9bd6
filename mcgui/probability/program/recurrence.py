"""A state and the rule that moves it, as steps over arrays with a column for each walker."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from mcgui.base.arrays import Array
from mcgui.language.writing import ProblemStatement
from mcgui.probability.program.compiler import Definition
from mcgui.probability.program.program import Shown
from mcgui.probability.program.steps import Step
from mcgui.probability.program.tape import Tape, Value

STEP_NUMBER = "n"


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
