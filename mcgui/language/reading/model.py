"""Reads a model: lines that draw, define, or state a condition."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from mcgui.language.reading.laws import read_law
from mcgui.language.reading.model_lines import Line, Piece, Place, lines_of, normalised, pieces_of, with_link
from mcgui.language.syntax.links import LINKS
from mcgui.language.syntax.model_parser import parse_in_model
from mcgui.language.syntax.notation import outside_brackets
from mcgui.language.syntax.vectors import INDEX
from mcgui.language.tree import Apply, Name, Node, Number, apply, joined, names_in, operands

_MEAN = re.compile(r"((?:E|P|Pr)\s*)[(\[]\0+[)\]]")  # matched with the insides of brackets blanked
_INDEX_LETTER = re.compile(r"\[\s*([a-z])\s*(?:[-+]\s*[0-9]+\s*)?\]|(?<=\w)_([ijk])\b")


@dataclass(frozen=True)
class Loop:
    """The range of a letter that holds for one line only."""

    letter: str
    first: Node
    last: Node


@dataclass(frozen=True)
class Statement:
    """`names[index] ~ tree, truncation`, `names[index] = tree`, or a condition, which has no sign."""

    place: Place
    sign: str
    names: tuple[str, ...]
    tree: Node
    index: Node | None = None
    truncation: Node | None = None
    loop: Loop | None = None

    @property
    def uses(self) -> frozenset[str]:
        used = names_in(self.tree) | (names_in(self.index) if self.index else frozenset())
        if self.loop:
            used |= names_in(self.loop.first) | names_in(self.loop.last)
        return used | (names_in(self.truncation) - set(self.names) if self.truncation else frozenset())


@dataclass(frozen=True)
class Expression:
    """One of the formulas in a setting such as `show`."""

    place: Place
    label: str  # as typed
    tree: Node
    given: Node | None = None  # the B of P(A | B)


def read_statements(text: str, setting: str, known: Collection[str]) -> list[Statement]:
    """Returns the statements as typed. `known` has the names from outside: parameters, columns, a walk's state."""
    return statements_of(lines_of(pieces_of(text, setting)), known)


def statements_of(lines: Sequence[Line], known: Collection[str]) -> list[Statement]:
    declared = {*known, *(name for line in lines for name in line.names)}
    # log(x) = 2 is a condition if x has a value from elsewhere.
    lines = [
        linked if (linked := with_link(line)) and (linked.sign == "~" or linked.names[0] not in declared) else line
        for line in lines
    ]
    every_name = declared | {name for line in lines for name in (*line.names, *_linked_names(line))}
    return [each for line in lines for each in _unlinked(line, _statement(line, every_name), declared)]


def _linked_names(line: Line) -> tuple[str, ...]:
    """Returns the log_s that log(s) ~ … is about."""
    return (f"{line.link}_{line.names[0]}",) if line.link and line.sign == "~" else ()


def _unlinked(line: Line, statement: Statement, declared: Collection[str]) -> list[Statement]:
    """Returns statements with only names on the left. `declared` has those that other lines or the data give."""
    if not line.link:
        return [statement]
    link, inverse = LINKS[line.link]
    if line.sign == "=":
        return [replace(statement, tree=inverse(statement.tree))]
    drawn = replace(statement, names=_linked_names(line))
    if line.names[0] in declared:
        return [Statement(line.place, "=", drawn.names, link(Name(line.names[0]))), drawn]
    return [drawn, Statement(line.place, "=", line.names, inverse(Name(drawn.names[0])))]


def read_expressions(text: str, setting: str, declared: Collection[str]) -> list[Expression]:
    """Returns the formulas between semicolons or commas."""
    pieces = [part for piece in pieces_of(text, setting) for part in _listed(piece)]
    return [expression_of(piece, declared) for piece in pieces]


def expression_of(piece: Piece, declared: Collection[str]) -> Expression:
    label, piece = " ".join(piece.text.split()), normalised(piece)
    if not (mean := _MEAN.fullmatch(outside_brackets(piece.text))):
        return Expression(piece.place, label, _parsed(piece, declared))
    inside = piece.part(mean.end(1) + 1, -1)
    bars = [found.start() for found in re.finditer(r"\|", outside_brackets(inside.text))]
    if len(bars) % 2 == 0:
        return Expression(piece.place, label, _parsed(piece, declared))
    # The others are absolute values. One that closes touches its argument, and the bar of a condition seldom does.
    bar = max(bars[::2], key=lambda at: inside.text[at - 1 : at + 2] == " | ")
    tests = [_parsed(part, declared) for part in inside.part(bar + 1).split(",")]
    given = [apply("!=", test, Number(0.0)) if isinstance(test, Name) else test for test in tests]
    shown = Piece(f"{mean[1]}({inside.text[:bar]})", piece.place)
    return Expression(piece.place, label, _parsed(shown, declared), joined("and", given) if given else None)


def _listed(piece: Piece) -> list[Piece]:
    """Returns the parts between commas, unless one may be a decimal comma, which the parser then asks about."""
    return [piece] if re.search(r"(?<![\w.])[0-9]+,[0-9]", piece.text) else piece.split(",")


def _parsed(piece: Piece, declared: Collection[str]) -> Node:
    with piece.place.blamed():
        return parse_in_model(piece.text, declared)


def _statement(line: Line, declared: set[str]) -> Statement:
    # A letter that only indexes, such as the i of y[i], needs no declaration.
    text = f"{line.body.text} [{line.index.text if line.index else ''}]"
    declared = declared | {letter for pair in _INDEX_LETTER.findall(text) for letter in pair if letter}
    tails = [_parsed(tail, declared) for tail in line.tails]
    with line.body.place.blamed():
        body = line.body.text
        tree = (
            read_law(body, line.names, declared, line.is_bugs) if line.sign == "~" else parse_in_model(body, declared)
        )
    return Statement(
        line.place,
        line.sign,
        line.names,
        tree,
        _parsed(line.index, declared) if line.index else None,
        joined("and", tails) if tails else None,
    )


def offset_from(letter: str, index: Node) -> int | None:
    """Returns the −1 of t − 1, or with no letter the index itself. It is None for any other index."""
    terms, total = list(operands(index, "add")), 0.0
    if letter:
        if Name(letter) not in terms:
            return None
        terms.remove(Name(letter))
    for term in terms:
        (number,) = operands(term, "neg")
        if not isinstance(number, Number):
            return None
        total += number.value if number is term else -number.value
    return int(total) if total.is_integer() else None


def with_elements(tree: Node, names: Collection[str], element: Callable[[str, Node], Node]) -> Node:
    """Returns the tree with each name[index] of these names replaced."""
    if not isinstance(tree, Apply) or tree.names.isdisjoint(names):
        return tree
    if tree.op == INDEX and isinstance(vector := tree.args[0], Name) and vector.name in names:
        return element(vector.name, tree.args[1])
    return Apply(tree.op, tuple(with_elements(arg, names, element) for arg in tree.args))


def _refuse_recurrences(statements: Sequence[Statement], known: Collection[str]) -> None:
    """Refuses x[t] ~ Normal(x[t − 1], q), unless x has a first element, or is given whole as data are."""
    whole = {*known, *(name for each in statements if each.sign == "=" and not each.index for name in each.names)}
    for statement in statements:
        if statement.index and (own := sorted(names_in(statement.tree) & {*statement.names} - whole)):
            raise statement.place.error(
                f"{own[0]} depends on itself, so it needs a first element. Add a line such as {own[0]}[1] ~ "
                "Normal(0, 10), and run the index from 2."
            )


def in_order(statements: Sequence[Statement], known: Collection[str]) -> list[Statement]:
    """Returns the statements with each after those that it uses, so that a prior may follow its likelihood."""
    definitions: dict[str, Statement] = {}
    for statement in statements:
        for name in statement.names:
            first = definitions.setdefault(name, statement)
            if first.sign == "~" and statement.sign == "=":
                definitions[name] = statement  # data, typed after their likelihood
    _refuse_recurrences(statements, known)
    ordered: dict[int, Statement] = {}

    def add(statement: Statement, waiting: tuple[Statement, ...]) -> None:
        if id(statement) in ordered:
            return
        if any(statement is other for other in waiting):
            raise statement.place.error(
                f"{statement.names[0]} depends on itself. Give the new value a new name; for steps that build on "
                "the one before, use cumsum, or the Random walk tab."
            )
        earlier = [name for name in statement.names if definitions[name] is not statement]
        for name in [*sorted(statement.uses - set(known)), *earlier]:
            if name in definitions:
                add(definitions[name], (*waiting, statement))
        ordered[id(statement)] = statement

    for statement in statements:
        add(statement, ())
    return list(ordered.values())
