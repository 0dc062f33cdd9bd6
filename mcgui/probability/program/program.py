"""Runs a model many times, keeping the runs that meet its conditions."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from mcgui.base.arrays import Array, Counts, Mask
from mcgui.base.blocks import BLOCK
from mcgui.base.errors import SettingsError
from mcgui.base.numbers import short
from mcgui.base.streams import PILOT
from mcgui.base.threads import raise_if_cancelled
from mcgui.language.tree import Name, Node, Number, names_in
from mcgui.language.writing import ProblemStatement, pretty
from mcgui.probability.program.attempts import Schedule
from mcgui.probability.program.compiler import Compiler, Definition
from mcgui.probability.program.reduction import Reduction, reduce_to_integral
from mcgui.probability.program.steps import Call, Compute, Registers, Sample, run_steps
from mcgui.probability.program.tape import Tape, Value
from mcgui.probability.program.ties import can_tie
from mcgui.probability.program.vector_operations import RANDOM_FUNCTIONS

_CHUNK = 3 << 17  # elements of the longest vector in one pass; with a third as many, threads wait for the GIL
_MOST_LIVE = 1 << 23  # elements of all registers in one pass
_BLOCK_WORK = 1 << 22  # elements in a block, so that frames keep coming
_FIRST_PILOT = 32  # runs that show how long the vectors are
LEAST_CHANCE = 1e-4  # of a model's conditions; at this, 10,000 draws take 10⁸ runs
_PILOT_RUNS, _PILOT_WORK, _PILOT_HITS, _LEAST_HITS = 300_000, 30_000_000, 100, 5
_MOST_TRACED = 200  # elements of a vector
_DECIDING_RUNS = 200  # that must agree, before a number is taken to decide a condition alone
_MOST_NAMED = 4  # values in a message


@dataclass(frozen=True)
class Shown:
    label: str
    value: Value

    @property
    def is_condition(self) -> bool:
        return self.value.is_condition


@dataclass(frozen=True)
class Traced:
    """What one name was in one run."""

    name: str
    value: float | Array
    source: Array | None = None  # what a resample or a shuffle on its line came from; empty if that is too long to keep
    is_cut: bool = False  # the value is only the start of a long vector


@dataclass(frozen=True)
class Runs:
    values: list[Array]  # for each quantity on show
    traces: list[tuple[Traced, ...]]


class RareConditionError(SettingsError):
    """The conditions held in too few of the pilot runs."""

    hits = runs = 0


class Program:
    def __init__(self, compiler: Compiler, shown: Sequence[Shown], reading: ProblemStatement) -> None:
        self.shown, self.reading = tuple(shown), reading
        self._tape, self._definitions, self._conditions = compiler.tape, compiler.definitions, compiler.conditions
        self.steps = tuple(self._tape.steps)
        self._schedule = Schedule(self._tape, self.conditions)
        self._traced = [each for each in self._definitions if not self._tape.is_constant(each.value)]
        pilot = _FIRST_PILOT if self._has_random_length else 1
        registers = run_steps(self.steps, self.constants, PILOT.generator(8), pilot)
        filled = [registers[step.register] for step in self.steps]
        lengths = [len(value) if np.ndim(value) > 1 else 1 for value in filled] or [1]
        self._chunk = max(1, min(_CHUNK // max(lengths), _MOST_LIVE // sum(lengths)))
        self._work = max(lengths) + sum(lengths) // 4
        self.chance = 1.0

    @property
    def _has_random_length(self) -> bool:
        return any(shape.counter for shape in self._tape.shapes.values())

    @property
    def constants(self) -> Registers:
        return dict(self._tape.constants)

    @property
    def conditions(self) -> list[Value]:
        return [each.value for each in self._conditions]

    @property
    def block(self) -> int:
        return max(1, min(BLOCK, int(_BLOCK_WORK * self.chance / self._work)))

    def checked(self) -> Program:
        """Returns itself, knowing the chance of its conditions. Refuses one too rare, or seen to be undefined."""
        rng, hits, runs = PILOT.generator(9), 0, 0
        most = max(_PILOT_HITS, min(_PILOT_RUNS, _PILOT_WORK // self._work))
        while hits < _PILOT_HITS and runs < most:
            raise_if_cancelled()
            size = min(self._chunk, max(_PILOT_HITS, 2 * runs))
            registers, kept = self._attempt(rng, size, size)
            if count := size if kept is None else len(kept):
                self._results(registers, count)
            hits += count
            runs += size
        if hits < max(_LEAST_HITS, LEAST_CHANCE * runs):
            place = self._conditions[-1].statement.place
            error = RareConditionError("", place.setting, text=place.text, position=place.start)
            error.hits, error.runs = hits, runs
            raise error
        self.chance = hits / runs
        return self

    def draw(self, rng: np.random.Generator, n: int, traced: Sequence[int] | Counts = ()) -> Runs:
        """Returns `n` runs that meet the conditions, with every line's value in those whose numbers are `traced`."""
        parts, found, done = [], list[tuple[Traced, ...]](), 0
        wanted = np.asarray(traced, dtype=np.int64)
        while done < n:
            raise_if_cancelled()
            size = min(self._chunk, math.ceil((n - done + _FIRST_PILOT * bool(self._conditions)) / self.chance))
            registers, kept = self._attempt(rng, size, n - done)
            if count := size if kept is None else len(kept):
                parts.append(self._results(registers, count))
                here = wanted[(wanted >= done) & (wanted < done + count)] - done
                found += traces(self._tape, self._traced, registers, here)
            done += count
        return Runs([np.concatenate(columns) for columns in zip(*parts, strict=True)], found)

    @property
    def numbers(self) -> dict[str, float]:
        """Returns the names that the model defines as plain numbers."""
        return {each.name: each.value.tree.value for each in self._definitions if isinstance(each.value.tree, Number)}

    def can_tie(self, index: int) -> bool:
        return can_tie(self._tape, self.shown[index].value.tree)

    def decided_by(self, condition: int, number: int, values: Array) -> Mask | None:
        """Returns whether a shown condition holds at these values of a shown number, if nothing else has a say."""
        cause, effect = (self.shown[index].value.tree for index in (number, condition))
        if not (isinstance(cause, Name) and isinstance(effect, Name)) or self._chunk < _DECIDING_RUNS:
            return None
        rng = PILOT.generator(10)
        registers = run_steps(self.steps, self.constants, rng, _DECIDING_RUNS) | {cause.name: values[:, None]}
        changed = {cause.name}
        for step in self.steps:
            if isinstance(step, Compute) and step.uses & changed and not self._tape.shapes[step.register].is_vector:
                run_steps((step,), registers, rng, _DECIDING_RUNS)
                changed.add(step.register)
        holds = registers[effect.name] == 1
        return np.asarray(holds[:, 0]) if effect.name in changed and (holds == holds[:, :1]).all() else None

    def as_integral(self, index: int) -> Reduction | None:
        return self.reduction(self.shown[index].value.tree)

    def reduction(self, tree: Node) -> Reduction | None:
        names = {
            each.value.tree.name: each.name for each in self._definitions[::-1] if isinstance(each.value.tree, Name)
        }
        return reduce_to_integral(self._tape, tree, [each.value.tree for each in self._conditions], names)

    def _attempt(self, rng: np.random.Generator, size: int, most: int) -> tuple[Registers, Counts | None]:
        """Returns the registers of the first runs that meet the conditions, and their places unless all do."""
        attempts = self._schedule.attempt(rng, size)
        if not self._conditions:
            return attempts, None
        holds = reduce(np.logical_and, (attempts.holds(each) for each in self.conditions))
        kept = np.flatnonzero(np.broadcast_to(holds, size))
        for each in self.conditions:
            if not names_in(each.tree) & attempts.integers.keys():
                self._refuse_undefined(attempts, each, np.broadcast_to(value_in(attempts, each), size)[kept], kept)
        return self._schedule.finish(attempts, kept[:most], size, rng), kept[:most]

    def _results(self, registers: Registers, count: int) -> list[Array]:
        results = [np.broadcast_to(value_in(registers, each.value), count) for each in self.shown]
        for each, values in zip(self.shown, results, strict=True):
            self._refuse_undefined(registers, each.value, values, None)
        return results

    def _refuse_undefined(self, registers: Registers, value: Value, results: Array, kept: Counts | None) -> None:
        if np.isnan(results.max(initial=0)):
            run = int(np.isnan(results).argmax())
            raise undefined_error(self._tape, self._traced, registers, value, run if kept is None else int(kept[run]))


def value_in(registers: Registers, value: Value) -> Any:
    """Returns a stored value."""
    assert isinstance(value.tree, Name | Number)
    return value.tree.value if isinstance(value.tree, Number) else registers[value.tree.name]


def _in_run(registers: Registers, value: Value, run: int, most: int | None = _MOST_TRACED) -> float | Array:
    held = np.asarray(value_in(registers, value))
    own = held[..., min(run, held.shape[-1] - 1)] if held.ndim else held
    if not value.shape.is_vector:
        return float(own)
    if value.shape.mask:
        own = own[registers[value.shape.mask][:, run] != 0]
    return np.array(own[:most], dtype=float)


def traces(
    tape: Tape, definitions: Sequence[Definition], registers: Registers, runs: Counts
) -> list[tuple[Traced, ...]]:
    """Returns what each name was in each of some runs. A resample that has no name of its own is listed too."""

    def in_runs(value: Value) -> list[Any]:
        if value.shape.is_vector or np.size(held := value_in(registers, value)) == 1:
            return [_in_run(registers, value, run) for run in runs.tolist()]
        return list(held[runs].tolist())

    named = {each.value.tree: each for each in definitions}
    lines = []
    for step in tape.steps if len(runs) else ():
        definition, value = named.get(Name(step.register)), Value(Name(step.register), tape.shapes[step.register])
        is_cut = (value.shape.length or 0) > _MOST_TRACED
        name = definition.name if definition else step.op if isinstance(step, Call) else ""
        is_rearranged = isinstance(step, Call) and step.op in RANDOM_FUNCTIONS
        if isinstance(step, Call) and is_rearranged and not is_cut:
            source = tape.value_of(step.args[0])
            sources = in_runs(source) if (source.shape.length or 0) <= _MOST_TRACED else [np.empty(0)] * len(runs)
            lines.append([Traced(name, *pair) for pair in zip(in_runs(value), sources, strict=True)])
        elif definition or is_rearranged:
            each_run = in_runs(definition.value if definition else value)
            lines.append([Traced(name, each, is_cut=is_cut) for each in each_run])
    return list(zip(*lines, strict=True)) or [()] * len(runs)


def undefined_error(
    tape: Tape,
    definitions: Sequence[Definition],
    registers: Registers,
    value: Value,
    run: int,
    when: str = "in a run",
    advice: str = "Change it, or rule that out with a condition.",
) -> SettingsError:
    """Returns an error at the line where a value first became undefined in one run, with what that line used."""
    steps = {step.register: step for step in tape.steps}

    def is_undefined(register: str) -> bool:
        return bool(np.isnan(_in_run(registers, Value(Name(register), tape.shapes[register]), run, None)).any())

    if not isinstance(value.tree, Name) or value.tree.name not in steps:
        return tape.place.error("This is undefined, whatever is drawn.")
    step = steps[value.tree.name]
    while causes := [name for name in sorted(step.uses) if name in steps and is_undefined(name)]:
        step = steps[causes[0]]
    own_line = [each for each in tape.steps if each.place == step.place]
    used = {Name(name) for each in own_line for name in each.uses} - {Name(each.register) for each in own_line}
    given = [(each.name, _in_run(registers, each.value, run)) for each in definitions if each.value.tree in used]
    values = ", ".join([f"{pretty(name)} = {short(at)}" for name, at in given if isinstance(at, float)][:_MOST_NAMED])
    if isinstance(step, Call) and step.op == "index":
        cause = "This index is not one of the vector's"
    elif isinstance(step, Call) and step.mask:
        cause = "Too few elements are picked for this summary"
    else:
        cause = "This distribution does not exist" if isinstance(step, Sample) else "This is undefined"
    return step.place.error(f"{cause} {when}{f' where {values}' * bool(values)}. {advice}")
