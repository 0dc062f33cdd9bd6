"""Errors for a value that overflows or becomes undefined, each with its step and its line."""

from collections.abc import Mapping

import numpy as np

from mcgui.base.errors import SettingsError
from mcgui.base.streams import PILOT
from mcgui.language.tree import Name
from mcgui.language.writing import pretty
from mcgui.probability.program.compiler import Definition
from mcgui.probability.program.program import undefined_error, value_in
from mcgui.probability.program.rules.recurrence import STEP_NUMBER, Move, Recurrence
from mcgui.probability.program.steps import Registers, run_steps
from mcgui.probability.program.tape import Value

_ADVICE = "Change it, or stop the walker before this."


def _names(recurrence: Recurrence) -> list[Definition]:
    """Returns the state and the step's number as definitions, so that a message can give their values."""
    registers = {**recurrence.state, STEP_NUMBER: recurrence.counter}
    return [Definition(name, Value(Name(each)), recurrence.lines[0].statement) for name, each in registers.items()]


def start_error(recurrence: Recurrence, name: str, registers: Registers, walker: int) -> SettingsError:
    value = recurrence.start_values[name]
    if not isinstance(value.tree, Name):
        return SettingsError(f"{pretty(name)} is undefined at the start.", "start")
    return undefined_error(recurrence.tape, [], registers, value, walker, "at the start", "Change it.")


def rule_error(recurrence: Recurrence, name: str, move: Move) -> SettingsError:
    """Returns the error for a move that left this part of the state undefined or infinite."""
    registers, value = recurrence.replay(move), recurrence.next_values[name]
    when = f"at step {move.step:,}"
    if isinstance(value.tree, Name) and np.isnan(value_in(registers, value)).any():
        names = [*_names(recurrence), *recurrence.lines]
        return undefined_error(recurrence.tape, names, registers, value, 0, when, _ADVICE)
    own = [line for line in recurrence.lines if line.name == name][-1]
    line = next((each for each in recurrence.lines if not np.isfinite(value_in(registers, each.value)).all()), own)
    if np.isnan(value_in(registers, line.value)).any():
        return line.statement.place.error(f"This is undefined {when}. {_ADVICE}")
    advice = "Take fewer steps, stop the walker before this, or follow its logarithm."
    reason = f"{pretty(line.name)} overflows, or is divided by zero, {when}. {advice}"
    return line.statement.place.error(reason)


def stop_error(recurrence: Recurrence, state: Mapping[str, float], step: int) -> SettingsError:
    assert recurrence.stop
    registers = recurrence.registers({name: np.full(1, value) for name, value in state.items()}, np.full(1, step * 1.0))
    run_steps(recurrence.stop_steps, registers, PILOT.generator(), 1)
    return value_error(recurrence, recurrence.stop, registers, 0, step, "stop")


def value_error(
    recurrence: Recurrence, value: Value, registers: Registers, walker: int, step: int, setting: str
) -> SettingsError:
    """Returns the error for a formula of the state that is undefined for one walker."""
    if not isinstance(value.tree, Name):
        return SettingsError("This is undefined, wherever the walker is.", setting)
    when = f"at step {step:,}"
    return undefined_error(recurrence.tape, _names(recurrence), registers, value, walker, when, "Change it.")
