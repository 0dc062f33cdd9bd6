"""From the settings `start`, `rule`, `stop` and `show` to a recurrence that runs."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from mcgui.base.errors import SettingsError, UnknownNameError
from mcgui.language.model_writing import one_below_another, write_model
from mcgui.language.reading.model import Expression, Statement, read_expressions, statements_of
from mcgui.language.reading.model_lines import Piece, lines_of, pieces_of
from mcgui.language.reading.subscripts import Subscripts
from mcgui.language.tree import Name, Number, names_in
from mcgui.language.writing import ProblemStatement, latex_condition, to_text
from mcgui.probability.program.compiler import Compiler
from mcgui.probability.program.rules.recurrence import STEP_NUMBER, Recurrence
from mcgui.probability.program.tape import Value
from mcgui.settings.programs import shown_by

_MOST_SHOWN_UNASKED = 3  # variables
_COMPOUND = re.compile(r"(\w+)\s*([-+*/])=(.+)")


def build_recurrence(
    start: str,
    rule: str,
    stop: str | None,
    show: str | None,
    parameters: Mapping[str, float],
    offered: Mapping[str, str] | None = None,
) -> Recurrence:
    """Returns the recurrence. With nothing to show, it shows its first variables.

    For a rule that the user did not type, `offered` has the only names that stop and show may use, each with its
    formula of the state.
    """
    if STEP_NUMBER in parameters:
        raise SettingsError("n is the number of the step. Give this parameter another name.", "parameters")
    texts = _Texts.of(start, rule, parameters)
    first, moves, started, changed = texts.first, texts.moves, _names(texts.first), _names(texts.moves)
    known = [*parameters, *(offered or texts.typed_names), STEP_NUMBER]
    tests, wanted = (texts.expressions(text, setting, known) for text, setting in ((stop, "stop"), (show, "show")))
    if not (variables := tuple(name for name in started if name in changed and name in texts.typed_names)):
        example = started[0] if started else "x"
        raise SettingsError(
            f"This changes nothing that the start defines. Write, say, {example} = {example} + Normal(0, 1).", "rule"
        )

    compiler = Compiler(parameters, is_sequential=True)
    for statement in first:
        compiler.add(statement)
    start_steps = compiler.take_steps()
    start_values = {name: compiler.values[name] for name in started if name in changed or not compiler.is_data(name)}
    _refuse_vectors(start_values, first)
    state = {name: compiler.declare(name) for name in start_values}
    for name, value in start_values.items():
        is_flag = value.is_condition or value.tree in (Number(0.0, "FALSE"), Number(1.0, "TRUE"))
        compiler.values[name] = Value(Name(state[name]), is_condition=is_flag)
    counter = compiler.declare(STEP_NUMBER)

    lines_before = len(compiler.definitions)
    for statement in moves:
        if unset := sorted(statement.uses & {*statement.names} - compiler.values.keys()):
            raise statement.place.error(f"{unset[0]} has no value yet. Give it one in the start, as in {unset[0]} = 0.")
        compiler.add(statement)
    rule_steps = compiler.take_steps()
    read = frozenset[str]().union(*(names_in(each.tree) for each in (*tests, *wanted)))
    carried = [name for name in changed if name in read and name not in state and not compiler.is_data(name)]
    next_values = {name: compiler.values[name] for name in (*state, *carried)}
    _refuse_vectors(next_values, moves)
    for name in carried:
        state[name], start_values[name] = compiler.declare(name), Value(Number(0.0))
    for name, register in state.items():
        compiler.values[name] = Value(Name(register), is_condition=next_values[name].is_condition)
    for name, formula in (offered or {}).items():
        compiler.values[name] = compiler.value(read_expressions(formula, "show", state)[0].tree)

    stop_value = _stop(compiler, tests)
    stop_steps = compiler.take_steps()
    unasked = [Expression(moves[0].place, name, Name(name)) for name in variables[:_MOST_SHOWN_UNASKED]]
    shown = shown_by(compiler, wanted or unasked)
    return Recurrence(
        constants=compiler.tape.constants,
        state=state,
        counter=counter,
        start_steps=start_steps,
        start_values=start_values,
        rule_steps=rule_steps,
        next_values=next_values,
        stop_steps=stop_steps,
        stop=stop_value,
        show_steps=compiler.take_steps(),
        shown=tuple(shown),
        variables=variables,
        reading=one_below_another([*([] if offered else _written_rule(*texts.typed)), *map(_written_stop, tests)]),
        tape=compiler.tape,
        lines=tuple(compiler.definitions[lines_before:]),
        uses=read.union(*(statement.uses for statement in (*first, *moves))),
    )


@dataclass(frozen=True)
class _Texts:
    """The start and the rule, as they were typed and as they run."""

    typed: tuple[list[Statement], list[Statement]]
    first: list[Statement]
    moves: list[Statement]
    subscripts: Subscripts | None

    @staticmethod
    def of(start: str, rule: str, parameters: Collection[str]) -> _Texts:
        opening, steps = pieces_of(start, "start"), [_written_out(piece) for piece in pieces_of(rule, "rule")]
        subscripts = Subscripts.of(steps, [*parameters, *(name for line in lines_of(opening) for name in line.names)])
        if subscripts:
            opening = [subscripts.in_brackets(piece, is_start=True) for piece in opening]
            steps = [subscripts.in_brackets(piece) for piece in steps]
        first = _lines(opening, parameters)
        known = {*parameters, *_names(first), STEP_NUMBER}
        typed = first, _lines(steps, [*known, subscripts.letter] if subscripts else known)
        first, moves = subscripts.resolved(*typed, STEP_NUMBER) if subscripts else typed
        # Where subscripts tell the old value from the new, the new one must be worked out before it is read.
        return _Texts(typed, first, _as_needed(moves, known - subscripts.names if subscripts else known), subscripts)

    @property
    def typed_names(self) -> list[str]:
        return _names([*self.typed[0], *self.typed[1]])

    def expressions(self, text: str | None, setting: str, known: Collection[str]) -> list[Expression]:
        text = self.subscripts.without_letter(text or "") if self.subscripts else text or ""
        with _with_advice():
            return read_expressions(text, setting, known)


@contextmanager
def _with_advice() -> Iterator[None]:
    try:
        yield
    except UnknownNameError as error:
        advice = "The number of the step is n. Use that" if error.name == "t" else "Define it in the start or the rule"
        if error.as_parameters:
            error.reason = f"{error.finding} {advice}, or {error.as_parameters}."
        raise


def _written_out(piece: Piece) -> Piece:
    """Returns x += 1 as x = x + (1)."""
    if not (found := _COMPOUND.fullmatch(piece.text)):
        return piece
    return Piece(found.expand(r"\1 = \1 \2 (\3)"), replace(piece.place, is_exact=False))


def _as_needed(statements: Sequence[Statement], known: Collection[str]) -> list[Statement]:
    """Returns the lines in order, except that one is brought forward if a name of its would be read with no value."""
    waiting, ordered = list(statements), list[Statement]()

    def add(statement: Statement) -> None:
        waiting.remove(statement)
        is_saving = isinstance(statement.tree, Name) and statement.names[0].endswith("]")  # of a value before the step
        for name in sorted(() if is_saving else statement.uses - {*known, *statement.names}):
            later = next((each for each in waiting if name in each.names), None)
            if later and name not in _names(ordered):
                add(later)
        ordered.append(statement)

    while waiting:
        add(waiting[0])
    return ordered


def _lines(pieces: list[Piece], known: Collection[str]) -> list[Statement]:
    with _with_advice():
        statements = statements_of(lines_of(pieces), known)
    for statement in statements:
        if not statement.sign:
            raise statement.place.error("This line gives nothing a value. Write x = …, or put a condition in “stop”.")
        if STEP_NUMBER in statement.names:
            raise statement.place.error("n is the number of the step, and counts by itself. Choose another name.")
    return statements


def _names(statements: Sequence[Statement]) -> list[str]:
    return list(dict.fromkeys(name for statement in statements for name in statement.names))


def _refuse_vectors(values: Mapping[str, Value], statements: Sequence[Statement]) -> None:
    for statement in reversed(statements):
        for name in statement.names:
            if name in values and values[name].shape.is_vector:
                raise statement.place.error(
                    f"{name} is a vector, and a walker keeps only numbers from step to step. Give each its own name."
                )


def _stop(compiler: Compiler, tests: Sequence[Expression]) -> Value | None:
    if not tests:
        return None
    if len(tests) > 1:
        raise tests[1].place.error("Join these with “or” to stop at either, or with “and” to stop only at both.")
    if tests[0].given:
        raise tests[0].place.error("“|” means “given”. To stop at either condition, write “or”.")
    value = compiler.expression(tests[0])
    if not value.is_condition:
        raise tests[0].place.error("This is not a condition. Write one such as x >= 10, or x == 0 or x == 20.")
    if value.shape.is_vector:
        raise tests[0].place.error("This is a condition for each element of a vector. Write any(…) around it.")
    return value


def _written_rule(first: Sequence[Statement], moves: Sequence[Statement]) -> list[ProblemStatement]:
    opening = write_model(first)
    text, latex = opening.text.replace("\n", ", "), opening.latex.replace("\n", r",\;")
    return [ProblemStatement(f"start {text}", rf"\mathrm{{start}}\;{latex}"), write_model(moves)]


def _written_stop(test: Expression) -> ProblemStatement:
    return ProblemStatement(f"until {to_text(test.tree)}", rf"\mathrm{{until}}\;{latex_condition(test.tree)}")
