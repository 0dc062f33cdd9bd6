"""A walk's rule as books write it, such as x[t] = 0.8 x[t − 1] + e[t], as lines that run in order."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from mcgui.base.errors import SettingsError
from mcgui.language.reading.model import Statement, offset_from, with_elements
from mcgui.language.reading.model_lines import Piece, normalised
from mcgui.language.syntax.model_parser import model_name
from mcgui.language.tree import Name, Node, Number, apply, substitute

_NAME = r"[^\W\d]\w*"
_LEFT = re.compile(rf"({_NAME}?)(?:\[\s*|_\{{?\s*|\(\s*)([ntki])\s*(?:[-+]\s*[0-9]+\s*)?[\]}})]?\s*(?:~|<-|:?=(?!=))")
_FIRST = r"_?(?:\[\s*(-?[0-9]+)\s*\]|\{\s*(-?[0-9]+)\s*\}|\(\s*(-?[0-9]+)\s*\)|([0-9]+)\b)"
_LONGEST_LAG = 24  # two years of months; each lag is one more number in every walker


@dataclass(frozen=True)
class Subscripts:
    letter: str
    names: frozenset[str]  # that the rule sets with that letter

    @staticmethod
    def of(rule: Sequence[Piece], started: Collection[str]) -> Subscripts | None:
        """Returns the letter that counts a rule's steps, if any. With no x_{t-1} beside it, x_t is a plain name."""
        texts = [normalised(piece).text for piece in rule]
        lefts = [found for text in texts if (found := _LEFT.match(text))]
        for letter in dict.fromkeys(found[2] for found in lefts):
            names = frozenset(model_name(found[1]) for found in lefts if found[2] == letter)
            is_state = any(name in names or name.rstrip("0123456789") in names for name in started)
            subscripted = re.findall(rf"({_NAME}?)(?:\[\s*{letter}\b|(?:_\{{|\()\s*{letter}\s*[-+])", ";".join(texts))
            if is_state and letter not in started and not names.isdisjoint(map(model_name, subscripted)):
                return Subscripts(letter, names)
        return None

    def in_brackets(self, piece: Piece, is_start: bool = False) -> Piece:
        """Returns the text with x_t, x_{t-1} and x(t), or in the start x_0, all written as x[…]."""
        index = rf"\s*{self.letter}\s*(?:[-+]\s*[0-9]+\s*)?"
        subscript = _FIRST if is_start else rf"(?:_\{{({index})\}}|\(({index})\)|_({self.letter})\b)"

        def bracketed(found: re.Match[str]) -> str:
            inside = next(filter(None, found.groups()[1:]))
            return f"{found[1]}[{inside}]" if model_name(found[1]) in self.names else found[0]

        piece = normalised(piece)
        text = re.sub(rf"(?<![^\W\d])({_NAME}?){subscript}", bracketed, piece.text)
        return Piece(text, replace(piece.place, is_exact=piece.place.is_exact and len(text) == len(piece.text)))

    def without_letter(self, text: str) -> str:
        """Returns `stop` or `show` with x[t] as x, in the same room."""
        pattern = rf"({_NAME}?)(?:\[{self.letter}\]|_{self.letter}\b)"
        return re.sub(pattern, lambda m: m[1].ljust(len(m[0])) if model_name(m[1]) in self.names else m[0], text)

    def resolved(
        self, start: Sequence[Statement], rule: Sequence[Statement], counter: str
    ) -> tuple[list[Statement], list[Statement]]:
        """Returns both without subscripts. Each earlier value that the rule reads is kept under a name of its own."""
        leads = {name: self._offset(each, each.index) for each in rule if each.index for name in self._own(each)}
        newest: dict[str, int] = {}
        for each in start:
            for name in self._own(each) if each.index else ():
                newest[name] = max(index := _whole_index(each), newest.get(name, index))
        started = [name for each in start for name in self._own(each)]
        # The first step works out the element after the start's last.
        shift = newest.get(started[0], 0) - leads.get(started[0], 0) if started else 0
        count = apply("add", Name(counter), Number(float(shift))) if shift else Name(counter)
        deepest: dict[str, int] = {}

        def moved(statement: Statement) -> Statement:
            def element(name: str, index: Node) -> Node:
                lag = leads[name] - self._offset(statement, index)
                if not 0 <= lag <= _LONGEST_LAG:
                    raise statement.place.error(f"A rule can look back up to {_LONGEST_LAG} steps, and never ahead.")
                deepest[name] = max(lag, deepest.get(name, 0))
                return Name(_earlier(name, lag) if lag else name)

            tree = substitute(with_elements(statement.tree, leads, element), {self.letter: count})
            limits = statement.truncation and with_elements(statement.truncation, leads, element)
            return replace(
                statement, tree=tree, truncation=limits, index=None if self._own(statement) else statement.index
            )

        moves, first, shifts = [*map(moved, rule)], [self._started(each, newest) for each in start], []
        given = {name for each in first for name in each.names}
        for name, lags in deepest.items():
            for lag in range(lags):
                if _earlier(name, lag) in given:
                    continue
                if name not in given or name in newest:
                    wanted = f"{name}[{newest.get(name, 0) - lag}]"
                    raise SettingsError(f"The first step needs {wanted}. Add it, as in {wanted} = 0.", "start")
                first.append(Statement(start[0].place, "=", (_earlier(name, lag),), Name(name)))
            for lag in range(lags, 0, -1):
                shifts.append(Statement(rule[0].place, "=", (_earlier(name, lag),), Name(_earlier(name, lag - 1))))
        return first, [*shifts, *moves]

    def _own(self, statement: Statement) -> list[str]:
        return [name for name in statement.names if name in self.names]

    def _offset(self, statement: Statement, index: Node) -> int:
        if (offset := offset_from(self.letter, index)) is None:
            raise statement.place.error(f"Count the steps from {self.letter}, as in [{self.letter} - 1].")
        return offset

    def _started(self, statement: Statement, newest: dict[str, int]) -> Statement:
        def element(name: str, index: Node) -> Node:
            return Name(_earlier(name, newest[name] - _whole_index(replace(statement, index=index))))

        statement = replace(statement, tree=with_elements(statement.tree, newest, element))
        if not (statement.index and self._own(statement)):
            return statement
        names = tuple(_earlier(name, newest[name] - _whole_index(statement)) for name in statement.names)
        return replace(statement, names=names, index=None)


def _earlier(name: str, lag: int) -> str:
    return f"{name}[n - {lag}]" if lag else name


def _whole_index(statement: Statement) -> int:
    assert statement.index
    if (index := offset_from("", statement.index)) is None:
        raise statement.place.error("Give each first value its own line, as in x[0] = 1.")
    return index
