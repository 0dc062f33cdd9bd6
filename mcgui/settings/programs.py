"""From the settings that hold a model, its data and what to show, to a program that runs."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.errors import SettingsError
from mcgui.base.numbers import short
from mcgui.language.evaluation.formula import Formula
from mcgui.language.model_writing import write_model
from mcgui.language.reading.elements import Elements
from mcgui.language.reading.model import Expression, Statement, in_order
from mcgui.language.syntax.model_parser import model_name
from mcgui.language.syntax.vectors import DRAWS, INDEX, LIST, RANGE, VECTOR_FAMILIES, VECTOR_FUNCTIONS
from mcgui.language.tree import Apply, Name, Number, apply, descend, is_op
from mcgui.language.writing import ProblemStatement, latex_name, latex_text
from mcgui.probability.program.compiler import Compiler
from mcgui.probability.program.program import LEAST_CHANCE, Program, RareConditionError, Shown
from mcgui.probability.program.tape import Value
from mcgui.reference.integrand import Integrand
from mcgui.reference.search.search import search
from mcgui.settings.tables.columns import Column, read_columns

MOST_SHOWN = 12
# A comment is matched first, so that a label in it is left alone.
_LABEL = re.compile(r"""#.*|(?P<name>\w+)?\s*[=!]?=\s*(?P<quoted>["'“‘](?P<label>[^"'”’\n]*)["'”’])""")
_MOST_LEVELS = 6  # of a factor, in the reading


@dataclass(frozen=True)
class Data:
    """A table's columns, by the names that a model knows them by."""

    columns: Mapping[str, Column]

    @staticmethod
    def of(text: str | None) -> Data:
        return Data({model_name(column.name): column for column in read_columns(text)} if text else {})

    @property
    def values(self) -> dict[str, Array]:
        return {name: column.values for name, column in self.columns.items()}

    @property
    def lengths(self) -> dict[str, int]:
        return {name: len(column.values) for name, column in self.columns.items()}

    def with_numbers(self, text: str, setting: str) -> str:
        """Returns `text` with the label of g == "A" as its number, in the same room."""

        def number(found: re.Match[str]) -> str:
            own = self.columns.get(model_name(found["name"] or "")) if found["name"] else None
            columns = [own] if own else self.columns.values()
            numbers = {each.levels.index(found["label"]) + 1 for each in columns if found["label"] in each.levels}
            if len(numbers) != 1:
                reason = (
                    "Several columns have this label. Use its number."
                    if numbers
                    else "The data have no such label here."
                )
                raise SettingsError(reason, setting, text=text, position=found.start("quoted"))
            return found[0][: found.start("quoted") - found.start()] + str(*numbers).ljust(len(found["quoted"]))

        return _LABEL.sub(lambda found: number(found) if found["quoted"] else found[0], text) if self.columns else text

    def factors(self, used: Collection[str]) -> list[ProblemStatement]:
        """Returns how each column of text that is used was numbered."""
        lines = []
        for name, column in self.columns.items():
            if column.levels and name in used:
                levels = [f"{number} = {level}" for number, level in enumerate(column.levels[:_MOST_LEVELS], 1)]
                listed = ", ".join(levels + ["…"] * (len(column.levels) > _MOST_LEVELS))
                lines.append(ProblemStatement(f"{name}: {listed}", rf"{latex_name(name)}:\;{latex_text(listed)}"))
        return lines


def labelled(compiler: Compiler, expressions: Sequence[Expression], most: int) -> list[tuple[list[str], Value]]:
    """Returns each formula of `show` once, with a label for each of its elements."""
    values = {}
    for expression in expressions:
        if expression.given:
            raise expression.place.error("A condition after “|” has no meaning here. Show the two parts apart.")
        value = compiler.expression(_over_all_runs(compiler, expression))
        label = expression.label if isinstance(expression.tree, Name) else f"({expression.label})"
        if value.shape.mask or (value.shape.length or 0) > most:
            advice = f"Show one element, as {label}[1], or a summary, as mean({expression.label})."
            raise expression.place.error(f"This is a long vector. {advice}")
        labels = [f"{label}[{place + 1}]" for place in range(value.shape.length or 0)]
        values[expression.label] = labels or [expression.label], value
    if (count := sum(len(labels) for labels, _ in values.values())) > most:
        raise expressions[-1].place.error(f"This shows {count:,} quantities, and the limit is {most:,}.")
    elements = {label for labels, value in values.values() if value.shape.is_vector for label in labels}
    return [each for label, each in values.items() if label not in elements]


def shown_by(compiler: Compiler, expressions: Sequence[Expression]) -> list[Shown]:
    """Returns the quantities of `show`. A short vector stands for each of its elements."""
    shown = []
    for labels, value in labelled(compiler, expressions, MOST_SHOWN):
        for place, label in enumerate(labels, 1):
            element = (
                compiler.tape.call(INDEX, [value, Value(Number(float(place)))]) if value.shape.is_vector else value
            )
            shown.append(Shown(label, replace(element, is_condition=value.is_condition)))
    return shown


def _over_all_runs(compiler: Compiler, expression: Expression) -> Expression:
    """Returns X for mean(X), sd(X) or median(X) of a number, since the results give all three."""
    tree = expression.tree
    if not (isinstance(tree, Apply) and tree.op in ("mean", "sd", "median") and len(tree.args) == 1):
        return expression
    are_numbers = all(name in compiler.values and not compiler.values[name].shape.is_vector for name in tree.names)
    has_vectors = any(
        is_op(part, *VECTOR_FUNCTIONS, LIST, RANGE, DRAWS, *VECTOR_FAMILIES) for part in descend(tree.args[0])
    )
    return replace(expression, tree=tree.args[0]) if are_numbers and not has_vectors else expression


def _shared_condition(show: Sequence[Expression]) -> list[Statement]:
    """Returns the B of P(A | B) as a line of the model."""
    if others := [each for each in show if each.given != show[0].given]:
        raise others[0].place.error(
            "All that is shown comes from the same runs, so it needs the same condition after “|”."
        )
    return [Statement(each.place, "", (), each.given) for each in show[:1] if each.given]


def build_program(
    statements: Sequence[Statement], show: Sequence[Expression], parameters: Mapping[str, float], data: Data
) -> Program:
    """Returns the program, checked. With nothing to show, it shows the last name that is defined and random."""
    statements, show = [*statements, *_shared_condition(show)], [replace(each, given=None) for each in show]
    compiler = Compiler(parameters, data.values)
    elements = Elements(statements, parameters, data.lengths)
    ordered = in_order(elements.whole, [*parameters, *data.columns])
    compiler.learn_letters(ordered)
    for statement in ordered:
        compiler.add(statement)
    shown = shown_by(compiler, show or [_last_defined(compiler, elements.typed)])
    if not compiler.tape.steps:
        raise SettingsError("Nothing here is random. Draw something, as in X ~ Normal(0, 1).")
    program = Program(compiler, shown, write_model(elements.typed, data.factors(compiler.values)))
    try:
        return program.checked()
    except RareConditionError as error:
        error.reason = _too_rare(program, error.hits, error.runs)
        raise


def _last_defined(compiler: Compiler, statements: Sequence[Statement]) -> Expression:
    names = [(name, statement.place) for statement in statements for name in statement.names]
    if not (random := [(name, place) for name, place in names if not compiler.is_data(name)] or names):
        raise SettingsError("This defines nothing. Start with a line such as X ~ Normal(0, 1).")
    name, place = random[-1]
    if compiler.values[name].shape.mask:
        return Expression(place, f"sum({name})", apply("sum", Name(name)))
    if compiler.values[name].shape.is_vector:
        return Expression(place, f"{name}[1]", apply(INDEX, Name(name), Number(1.0)))
    return Expression(place, name, Name(name))


def _too_rare(program: Program, hits: int, runs: int) -> str:
    chance = hits / runs
    if (reduction := program.reduction(Number(1.0))) and reduction.condition:
        found = search(Integrand(Formula(reduction.condition), reduction.region))
        chance = float(np.sum(found.weights * found.terms)) or chance
    estimate = f"is about {short(chance, 2)}" if chance else f"is zero or below about {short(3 / runs, 1)}"
    return (
        f"The condition held in {hits or 'none'} of {runs:,} runs: its chance {estimate}, too rare to wait for "
        f"(the limit is {short(LEAST_CHANCE)}, or more for a long model). Loosen it, as in abs(x - 2) < 0.1 for "
        "x == 2, or truncate one draw, as in x ~ Normal(0, 1), x > 5."
    )
