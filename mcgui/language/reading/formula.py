"""Reads a formula or a number."""

from __future__ import annotations

import math
from collections.abc import Collection

from mcgui.base.errors import QUOTED_NAME, SettingsError
from mcgui.language.evaluation.formula import Formula
from mcgui.language.evaluation.lowering import as_formula, lower
from mcgui.language.syntax.parser import parse
from mcgui.language.tree import Node


def checked(typed: Node) -> Node:
    """Returns the tree as a formula, and refuses it now if it could not be evaluated later."""
    lower(tree := as_formula(typed))
    return tree


def read_formula(text: str, declared: Collection[str] = ()) -> Node:
    return checked(parse(text, declared))


def read_number(text: str) -> float:
    """Reads a finite constant, such as `1/3` or `2π`."""
    value = float(Formula(read_formula(text))({}))
    if not math.isfinite(value):
        raise SettingsError(f"“{text.strip()[:QUOTED_NAME]}” is not a finite number.")
    return value
