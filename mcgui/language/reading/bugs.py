"""Reads a model that is pasted from BUGS or JAGS, with its `model { }` and its loops."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from mcgui.language.reading.elements import indexed_by
from mcgui.language.reading.model import Loop, Statement, expression_of, statements_of
from mcgui.language.reading.model_lines import Line, Piece, Place, lines_of, pieces_of, with_link
from mcgui.language.syntax.vectors import LIST, VECTOR_FUNCTIONS
from mcgui.language.tree import Apply, Name, Node, apply, descend, names_in

_OPENING = re.compile(r"\b(?:model|for\s*\(\s*([a-z]\w*)\s+in\s([^:{}\n]+):([^:{}\n]+)\))\s*\{")


def read_with_blocks(text: str, setting: str, known: Collection[str]) -> list[Statement]:
    """Returns the statements, each with the loop that it is in. Within a block, dnorm takes a precision."""
    code = re.sub("#.*", lambda comment: " " * len(comment[0]), text)
    blocks = [(found, end) for found in _OPENING.finditer(code) if (end := _closing(code, found.end()))]
    for found, end in blocks:
        code = f"{code[: found.start()]}{';'.ljust(len(found[0]))}{code[found.end() : end]};{code[end + 1 :]}"
    pieces = pieces_of(code.replace("[]", "  ") if blocks else text, setting)
    lines = lines_of([Piece(piece.text, replace(piece.place, text=text)) for piece in pieces])
    loops = [(found, end) for found, end in blocks if found[1]]
    letters = [found[1] for found, _ in loops]
    statements = statements_of([replace(line, is_bugs=bool(blocks)) for line in lines], [*known, *letters])
    declared = {*known, *(name for each in statements for name in each.names)}
    for found, end in loops:
        inside = [at for at, each in enumerate(statements) if found.end() <= each.place.start < end]
        data = _data_names(lines, known)
        loop = _loop(found, Place(setting, text, 0), declared, [statements[at] for at in inside], data)
        for at in inside:
            _refuse_unless_elementwise(statements[at], loop.letter)
            statements[at] = replace(statements[at], loop=loop)
    return statements


def _closing(code: str, start: int) -> int | None:
    depth = 1
    for brace in re.compile("[{}]").finditer(code, start):
        if not (depth := depth + (1 if brace[0] == "{" else -1)):
            return brace.start()
    return None


def _data_names(lines: Sequence[Line], known: Collection[str]) -> set[str]:
    typed = (line for line in lines if line.sign == "=" and not line.index and not with_link(line))
    return {*known, *(name for line in typed for name in line.names)}


def _loop(found: re.Match[str], place: Place, declared: set[str], body: Sequence[Statement], data: set[str]) -> Loop:
    """Returns the loop. BUGS has its N among the data, so here an N with no value is the length of the data."""
    letter = found[1]
    vectors = [name for each in body for name, _ in indexed_by(each, letter) if name in data]

    def end(group: int) -> Node:
        return expression_of(Piece(found[group], place.moved(found.start(group))), declared).tree

    is_unset = found[3].strip().isidentifier() and found[3].strip() not in declared
    return Loop(letter, end(2), apply("length", Name(vectors[0])) if is_unset and vectors else end(3))


def _refuse_unless_elementwise(statement: Statement, letter: str) -> None:
    if statement.loop:
        raise statement.place.error("Loops cannot be nested. Give the data one row for each observation.")
    if not statement.index or letter not in names_in(statement.index):
        raise statement.place.error(f"A line in this loop must set an element, as y[{letter}] ~ Normal(mu, 1) does.")
    for part in descend(statement.tree):
        is_whole = isinstance(part, Apply) and (
            part.op in (*VECTOR_FUNCTIONS, LIST) or (part.op in ("sum", "prod", "max", "min") and len(part.args) == 1)
        )
        if is_whole and letter in names_in(part) and statement.tree != apply("Categorical", part):
            raise statement.place.error(f"In a loop, a list or a summary cannot use {letter}. Write out its terms.")
