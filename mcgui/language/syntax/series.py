"""Indexed names and the sums and products over them, as in Σ_{i=1}^4 x_i², written out term by term."""

import math
from collections.abc import Collection

from mcgui.base.errors import SettingsError
from mcgui.language.tree import MAX_TERMS, Apply, Name, Node, Number, joined, size_of, substitute

# Its arguments are a stem, such as the x of x_i, and an index that still holds the letter of an outer sum.
INDEXED = "indexed"
# Their arguments are the letter, its two limits and the term.
SERIES = {"sum over": "add", "prod over": "mul"}


def _whole(node: Node) -> int | None:
    """Returns the value of arithmetic on whole numbers, or None for anything else."""
    if isinstance(node, Number):
        return int(node.value) if node.value.is_integer() else None
    if isinstance(node, Name) or node.op not in ("add", "mul", "neg"):
        return None
    values = [value for arg in node.args if (value := _whole(arg)) is not None]
    if len(values) < len(node.args):
        return None
    if node.op == "neg":
        return -values[0]
    return sum(values) if node.op == "add" else math.prod(values)


def _element(stem: str, index: Node, declared: Collection[str]) -> Node:
    if (number := _whole(index)) is None:
        raise SettingsError(f"The index of {stem} must be a whole number, or the letter of a sum around it.")
    if f"{stem}{number}" in declared:
        return Name(f"{stem}{number}")
    start = " Here indices count as the variables' names do." if number == 0 else ""
    raise SettingsError(f"{stem}[{number}] means {stem}{number}, which is unknown. Declare it as a variable.{start}")


def written_out(node: Node, declared: Collection[str]) -> Node:
    """Returns `node` with each series as its terms, and each indexed name as a plain one."""
    if not isinstance(node, Apply):
        return node
    if node.op == INDEXED:
        stem, index = node.args
        assert isinstance(stem, Number)
        return _element(stem.symbol, index, declared)
    if node.op not in SERIES:
        return Apply(node.op, tuple([written_out(arg, declared) for arg in node.args]))
    letter, first, last, body = node.args
    assert isinstance(letter, Name)
    low, high = _whole(first), _whole(last)
    if low is None or high is None:
        raise SettingsError("The limits of a sum or a product must be whole numbers, written out.")
    terms, size = list[Node](), 0
    for value in range(low, high + 1):
        terms.append(written_out(substitute(body, {letter.name: Number(float(value))}), declared))
        if (size := size + size_of(terms[-1])) > MAX_TERMS:
            raise SettingsError(f"Written out, this has more than {MAX_TERMS:,} terms, which is the limit.")
    op = SERIES[node.op]
    return joined(op, terms) if terms else Number(0.0 if op == "add" else 1.0)


def indexed(stem: str, index: Node) -> Node:
    """Returns x_i. The stem is held as a symbol, because it is no variable itself."""
    return Apply(INDEXED, (Number(0.0, stem), index))
