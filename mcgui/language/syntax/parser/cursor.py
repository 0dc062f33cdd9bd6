"""A place in a formula's tokens, and the limits on how deep and how large the formula may be."""

from collections.abc import Collection

from mcgui.base.errors import SettingsError
from mcgui.language.syntax.tokens import Token
from mcgui.language.tree import (
    MAX_TERMS,
    Apply,
    Node,
    size_of,
)

MAX_LEVELS = 100
_MAX_TREE_DEPTH = 250  # one level of brackets can be several of the tree; this keeps recursion safe
CLOSERS = {"(": ")", "[": "]", "{": "}"}
_TOO_DEEP = f"This is nested more than {MAX_LEVELS} levels deep, which is the limit."


class Cursor:
    def __init__(self, text: str, declared: Collection[str], tokens: list[Token]) -> None:
        self.text = text
        self.declared = declared
        self.tokens = tokens
        self.index = 0
        self.level = 0
        self.in_bars = False
        self.letters_in_use: list[str] = []  # the indices of the sums around this place

    @property
    def token(self) -> Token:
        return self.tokens[self.index]

    def take(self) -> Token:
        self.index += 1
        return self.tokens[self.index - 1]

    def sees(self, *symbols: str) -> bool:
        return self.token.kind == "symbol" and self.token.text in symbols

    def skip(self, *symbols: str) -> bool:
        self.index += (found := self.sees(*symbols))
        return found

    def error(self, reason: str, token: Token | None = None) -> SettingsError:
        return SettingsError(reason, text=self.text, position=(token or self.token).start)

    def source(self, first: int, last: int) -> str:
        return self.text[self.tokens[first].start : self.tokens[last - 1].end]

    def enter(self) -> None:
        self.level += 1
        if self.level > MAX_LEVELS:
            raise self.error(_TOO_DEEP)

    def shallow(self, node: Node) -> Node:
        if isinstance(node, Apply) and node.depth > _MAX_TREE_DEPTH:
            raise self.error(_TOO_DEEP)
        if size_of(node) > MAX_TERMS:
            raise self.error(f"Written out, this has more than {MAX_TERMS:,} terms, which is the limit.")
        return node

    def decimal_comma(self, index: int, or_arguments: bool = False) -> SettingsError | None:
        before, comma, after = self.tokens[index - 1 : index + 2]
        if comma.text != "," or after.spaced or not (before.text.isdigit() and after.text.isdigit()):
            return None
        grouped = len(after.text) == 3 and not or_arguments
        other = before.text + after.text if grouped else f"{before.text}, {after.text} where two arguments are meant"
        return self.error(f"The comma is ambiguous. Write {before.text}.{after.text} for a decimal, or {other}.", comma)

    def close(self, opener: Token) -> None:
        closer = CLOSERS.get(opener.text, "|")
        if self.sees(",") and (error := self.decimal_comma(self.index)):
            raise error
        if not self.skip(closer):
            raise self.error(f"This “{opener.text}” is never closed. Add a “{closer}”.", opener)
        self.level -= 1
