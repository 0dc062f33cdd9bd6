"""Tokens to a tree, by recursive descent."""

from collections.abc import Collection

from mcgui.base.errors import SettingsError
from mcgui.language.syntax.notation import bare, check_length
from mcgui.language.syntax.parser.atoms import Parser
from mcgui.language.syntax.tokens import tokenise
from mcgui.language.tree import (
    Node,
)


def parse(text: str, declared: Collection[str] = ()) -> Node:
    """Reads a formula or a distribution in the `declared` names."""
    check_length(text)
    text = bare(text, declared)
    if not text:
        raise SettingsError("This is empty. Type a formula or a value.")
    return Parser(text, declared, tokenise(text, declared)).whole()
