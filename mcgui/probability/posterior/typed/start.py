"""The typed start of the chains."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.errors import SettingsError
from mcgui.base.numbers import short
from mcgui.language.reading.model import Expression, Statement
from mcgui.language.tree import Node
from mcgui.language.writing import write_range
from mcgui.probability.posterior.joint.compiler import JointCompiler
from mcgui.probability.posterior.joint.shares import stick_name, sticks_of
from mcgui.probability.posterior.layout import Layout
from mcgui.probability.posterior.target import Target
from mcgui.probability.posterior.typed.laws import rows_set_by


def _numbers(compiler: JointCompiler, tree: Node) -> Array:
    if not compiler.tape.is_constant(value := compiler.value(tree)):
        raise SettingsError("A start is made of numbers, parameters and data, and cannot use an unknown.")
    return compiler.tape.numbers(value)


def listed_start(compiler: JointCompiler, layout: Layout, expressions: Sequence[Expression]) -> dict[int, float]:
    """Returns bare numbers by row. They go to the unknowns in the order in which those were typed."""
    numbers = [float(number) for each in expressions for number in _numbers(compiler, each.tree)]
    if len(numbers) > layout.size:
        raise SettingsError(f"This has {len(numbers):,} numbers, for {layout.size:,} unknown{'s' * (layout.size > 1)}.")
    variables = layout.as_typed
    if len(numbers) <= len(variables):
        return {int(row): number for each, number in zip(variables, numbers, strict=False) for row in layout.rows(each)}
    return dict(zip((int(row) for each in variables for row in layout.rows(each)), numbers, strict=False))


def named_start(compiler: JointCompiler, layout: Layout, statements: Sequence[Statement]) -> dict[int, float]:
    start: dict[int, float] = {}
    for statement in statements:
        with statement.place.blamed():
            if statement.sign != "=":
                raise SettingsError(f"Write each start as a name and a value: {next(iter(layout.named))} = 1.")
            compiler.bind_letters(statement)
            numbers = _numbers(compiler, statement.tree)
            if (sticks := layout.named.get(stick_name(statement.names))) and statement.index is None:
                if len(numbers) != sticks.size + 1:
                    raise SettingsError(f"Give all {sticks.size + 1} shares, as a list.")
                start.update(zip(layout.rows(sticks).tolist(), sticks_of(numbers).tolist(), strict=True))
                continue
            for name in statement.names:
                rows = rows_set_by(compiler, layout, statement, name)
                if len(numbers) not in (1, len(rows)):
                    raise SettingsError(f"This has {len(numbers):,} numbers, and {name} takes {len(rows):,}.")
                start.update(zip(rows.tolist(), np.broadcast_to(numbers, len(rows)).tolist(), strict=True))
    return start


def refuse_impossible_start(target: Target, start: Mapping[int, float]) -> None:
    for row, value in start.items():
        unknown = target.unknowns[row]
        if not (unknown.low <= value <= unknown.high and math.isfinite(value)):
            allowed = write_range(unknown.low, unknown.high).text
            raise SettingsError(f"{unknown.label} = {short(value)} is outside its range. Start within {allowed}.")
        if unknown.is_discrete and not value.is_integer():
            raise SettingsError(f"{unknown.label} is a count, so it must start at a whole number.")
    if len(start) == len(target.unknowns):
        point = np.array([[start[row]] for row in range(len(start))])
        if not np.isfinite(target.own.log_density(point)[0]):
            raise SettingsError("The density is zero, infinite or undefined here. Start where it is positive.")
