"""Turns a model's lines into steps: definitions, draws and conditions, with the letters that index them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.errors import SettingsError
from mcgui.language.reading.distribution import refuse_weighted_sum
from mcgui.language.reading.elements import indexed_names
from mcgui.language.reading.model import Expression, Statement
from mcgui.language.syntax.vectors import DRAWS, INDEX, LIST, MODEL_FAMILIES, RANGE, VECTOR_FAMILIES
from mcgui.language.tree import Apply, Name, Node, Number, apply, bind, descend, is_op, operands
from mcgui.probability.program.draws import bounds_of, truncated_draw
from mcgui.probability.program.formulas import FormulaCompiler
from mcgui.probability.program.steps import NUMBER, Shape, Step
from mcgui.probability.program.tape import Value, common_shape

CANNOT_TRUNCATE = "This family cannot be truncated. Put the condition on a line of its own."


@dataclass(frozen=True)
class Definition:
    name: str
    value: Value
    statement: Statement


class Compiler(FormulaCompiler):
    """Statements are added in order. A name may be given a new value only if it `is_sequential`, as a walk's is."""

    def __init__(
        self, parameters: Mapping[str, float], columns: Mapping[str, Array] | None = None, is_sequential: bool = False
    ) -> None:
        super().__init__(parameters, columns)
        self.definitions: list[Definition] = []
        self.conditions: list[Definition] = []
        self._parameters, self._is_sequential = parameters, is_sequential
        self._letter_lengths: dict[str, int] = {}
        self._taken = 0

    def declare(self, name: str, shape: Shape = NUMBER) -> str:
        """Returns a register that the caller fills, such as a walk's state, and gives it a name."""
        self.values[name] = Value(Name(register := self.tape.register(shape)), shape)
        return register

    def take_steps(self) -> tuple[Step, ...]:
        """Returns the steps written since the last call. Later ones use none of their work: the state moves on."""
        self.tape.forget()
        steps, self._taken = tuple(self.tape.steps[self._taken :]), len(self.tape.steps)
        return steps

    def expression(self, expression: Expression) -> Value:
        """Returns the value of a formula, stored in a register unless it is a constant number."""
        self.tape.place, self._letters = expression.place, {}
        with expression.place.blamed():
            tree = expression.tree
            return self._stored(self.value(tree.args[0] if isinstance(tree, Apply) and tree.op == "E" else tree))

    def learn_letters(self, statements: list[Statement]) -> None:
        """Notes the data that each letter indexes, for a line such as θ[i] ~ … that has none of its own."""
        lengths = {name: len(column) for name, column in self._columns.items()}
        for each in statements:
            elements = operands(each.tree, LIST)
            if len(elements) > 1 and all(isinstance(element, Number) for element in elements):
                lengths |= dict.fromkeys(each.names, len(elements))
        for statement in statements:
            for name, letter in _indexed_by_letters(statement):
                if name in lengths:
                    self._letter_lengths.setdefault(letter, lengths[name])

    def add(self, statement: Statement) -> None:
        self.tape.place = statement.place
        with statement.place.blamed():
            self.bind_letters(statement)
            if not statement.sign:
                self.conditions.append(Definition("", self._one_condition(statement.tree), statement))
                return
            shape = self.target_shape(statement)
            if is_op(statement.tree, *VECTOR_FAMILIES) and len(statement.names) > 1 and not statement.truncation:
                values = self._components(statement, self.value(statement.tree))
            elif statement.sign == "~":
                values = [self._drawn(name, statement, shape) for name in statement.names]
            else:
                refuse_weighted_sum(bind(statement.tree, self._numbers()))
                values = [self._spread(self.value(statement.tree, shape), shape) for _ in statement.names]
            for name, value in zip(statement.names, values, strict=True):
                self._define(name, self._stored(value), statement)

    def _numbers(self) -> dict[str, float]:
        return {name: value.tree.value for name, value in self.values.items() if isinstance(value.tree, Number)}

    def _spread(self, value: Value, shape: Shape) -> Value:
        if common_shape([value.shape, shape]) == value.shape:
            return value
        places = Value(Name(shape.counter)) if shape.counter else self.tape.constant(np.zeros(shape.length or 1))
        return replace(value, tree=apply("add", value.tree, apply("mul", Number(0.0), places.tree)), shape=shape)

    def _define(self, name: str, value: Value, statement: Statement) -> None:
        if name in self._parameters:
            raise SettingsError(f"{name} has a value in the parameters too. Remove one of them.")
        if name.endswith("]") and value.shape.is_vector:
            raise SettingsError(f"{name} is one number, and this gives a vector. Index each vector, as in x[t].")
        earlier = next((each for each in self.definitions if each.name == name), None)
        is_repeated = earlier and (earlier.statement.sign, earlier.statement.tree) == ("=", statement.tree)
        if is_repeated and self.is_data(name) and not self._is_sequential:
            return  # as with “i = 1..10” after several lines
        if statement.sign == "~" and self.is_data(name) and not self._is_sequential:
            raise SettingsError(
                f"{name} is data, so this line is a likelihood, which cannot be simulated. To draw new data, give "
                f"them another name; for a condition, write {name} == …."
            )
        if (earlier or name in self._columns) and not self._is_sequential:
            where = f"on line {earlier.statement.place.line}" if earlier else "in the data"
            raise SettingsError(f"{name} is also defined {where}. Use a new name, or for a condition write == or <.")
        self.values[name] = value
        self.definitions.append(Definition(name, value, statement))

    def _one_condition(self, tree: Node) -> Value:
        if (value := self.condition(tree)).shape.is_vector:
            raise SettingsError("This is a condition for each element of a vector. Write all(…) or any(…) around it.")
        return self._stored(value)

    def bind_letters(self, statement: Statement) -> None:
        """Gives each letter that only indexes, as i does in y[i], the range of the vectors that it indexes."""
        self._letters = {}
        for letter in sorted(statement.uses - self.values.keys() - self._columns.keys()):
            indexed = [name for name, each in _indexed_by_letters(statement) if each == letter]
            shapes = [self._named(name).shape for name in indexed if name in self.values or name in self._columns]
            if length := common_shape(shapes).length or self._letter_lengths.get(letter):
                self._letter_lengths[letter] = length
                self._letters[letter] = self.tape.constant(np.arange(1.0, length + 1))
            elif indexed:
                raise SettingsError(f"Nothing says how far {letter} runs. Write {indexed[0]}[1..10] for ten values.")
        if statement.sign == "~" and isinstance(statement.index, Name) and not self.is_data(statement.names[0]):
            self._bind_levels(statement, statement.index.name)

    def _bind_levels(self, statement: Statement, factor: str) -> None:
        """Lets the group of mu[group] ~ … run over its levels, where the data have it for each row."""
        if not (self.tape.is_constant(column := self._named(factor)) and column.shape.is_vector):
            return
        levels = np.unique(rows := self.tape.numbers(column))
        if not np.array_equal(levels, np.arange(len(levels)) + 1):
            advice = f"Define level = {factor} + 1, and index by that." if levels[0] == 0 else "Number them so."
            raise SettingsError(f"The values of {factor} must run 1, 2, … with none left out. {advice}")
        if np.array_equal(levels, rows):
            return
        indexed = {name for name, index in _indexed_by_letters(statement) if index == factor}
        for name in sorted(statement.uses - {factor, *statement.names}):
            if self._named(name).shape.length == len(rows) and (name in indexed) == (len(rows) > len(levels)):
                raise SettingsError(f"{name} has a value for each row, and this line one for each level of {factor}.")
        self._letters[factor] = self.tape.constant(levels)

    def target_shape(self, statement: Statement) -> Shape:
        """Returns the shape that the left side of a line asks for."""
        if statement.index is None:
            return NUMBER
        places = self.value(statement.index)
        if places.shape.counter and is_op(statement.index, RANGE):
            return places.shape
        is_whole = self.tape.is_constant(places) and places.shape.is_vector
        if not (is_whole and np.array_equal(self.tape.numbers(places), np.arange(places.shape.length or 0) + 1)):
            name = statement.names[0]
            raise SettingsError(f"A line sets a whole vector, counted from 1. Write {name}[1..10] for ten values.")
        return places.shape

    def _components(self, statement: Statement, vector: Value) -> list[Value]:
        vector = self._stored(vector)
        if vector.shape.length != len(statement.names):
            raise SettingsError(f"This draws {vector.shape.length} values, for {len(statement.names)} names.")
        return [self.tape.call(INDEX, [vector, Value(Number(at + 1.0))]) for at in range(len(statement.names))]

    def _drawn(self, name: str, statement: Statement, shape: Shape) -> Value:
        if any(is_op(part, *MODEL_FAMILIES, DRAWS) for part in descend(statement.tree)):
            if statement.truncation:
                raise SettingsError(CANNOT_TRUNCATE)
            value = self.value(statement.tree, shape)
            return replace(value, shape=common_shape([value.shape, shape]))
        terms, own_shape = self.terms(statement.tree)
        shape = common_shape([shape, own_shape])
        if not (bounds := statement.truncation and bounds_of(statement.truncation, name, statement.names)):
            return self.tape.sample(terms, shape)
        limits = [(op, self.value(limit)) for op, limit in bounds]
        shape = common_shape([shape, *(limit.shape for _, limit in limits)])
        return truncated_draw(self.tape, terms, [(op, limit.tree) for op, limit in limits], shape)


def _indexed_by_letters(statement: Statement) -> list[tuple[str, str]]:
    """Returns each name that is indexed by a name, with that name."""
    return [(name, index.name) for name, index in indexed_names(statement) if isinstance(index, Name)]
