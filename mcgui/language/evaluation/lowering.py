"""Rewrites a tree as typed into the few operations that the evaluators know."""

from functools import lru_cache

from mcgui.base.errors import SettingsError
from mcgui.language.distributions.families import FAMILIES
from mcgui.language.evaluation.functions import REDUCTIONS
from mcgui.language.tree import (
    AS_DISTRIBUTION,
    AS_FUNCTION,
    MAX_TERMS,
    Apply,
    Node,
    Number,
    apply,
    is_op,
    minus,
    operands,
    size_of,
)

TAKES_RUNS = (*REDUCTIONS, "max", "min")


def as_formula(node: Node) -> Node:
    """Returns `node` with Beta(a, b) and Exp(x) read as the functions, and refuses any other distribution."""
    if not isinstance(node, Apply):
        return node
    if node.op == AS_FUNCTION:
        return as_formula(node.args[0])
    if node.op == AS_DISTRIBUTION:
        raise SettingsError("This is a distribution, and a formula is needed here. For its density, add .pdf(x).")
    if node.op in FAMILIES and node.op != "Beta":
        density = f"d{FAMILIES[node.op].r_name}"
        other = " For C(n, k), write choose(n, k)." * (node.op == "Cauchy")
        raise SettingsError(
            f"{node.op} is a distribution, and a formula is needed here. Its density is {density}(x).{other}"
        )
    if node.op == "E":
        raise SettingsError("E[…] and P(…) have no meaning here. Write only what is inside.")
    args = [element for arg in node.args for element in operands(arg, "list")]
    return Apply(node.op.lower(), tuple([as_formula(arg) for arg in args]))


def _elements(node: Node) -> list[Node] | None:
    """Returns the copies of `node` for each name of the run inside it: (x1..x3)² gives x1², x2², x3²."""
    if not isinstance(node, Apply) or node.op in TAKES_RUNS:
        return None
    if node.op == "run":
        return list(node.args)
    parts = [_elements(arg) for arg in node.args]
    lengths = {len(part) for part in parts if part}
    if len(lengths) > 1:
        raise SettingsError("Runs of names that are combined must be equally long.")
    return [
        Apply(node.op, tuple(part[i] if part else arg for part, arg in zip(parts, node.args, strict=True)))
        for i in range(max(lengths, default=0))
    ] or None


@lru_cache(maxsize=256)
def lower(node: Node) -> Node:
    return _lower(node)


def _lower(node: Node) -> Node:
    if not isinstance(node, Apply):
        return node
    if node.op == "run":
        raise SettingsError("A run such as x1..x10 belongs inside sum, prod, mean, norm, max or min.")
    args = node.args
    if node.op in TAKES_RUNS:
        args = tuple(element for arg in args for element in _elements(arg) or [arg])
    lowered: list[Node] = []
    size = 0
    for arg in args:
        lowered.append(part := _lower(arg))
        if (size := size + size_of(part)) > MAX_TERMS:
            raise SettingsError(f"Written out, this has more than {MAX_TERMS:,} terms, which is the limit.")
    return _rewrite(node.op, tuple(lowered))


def _rewrite(op: str, args: tuple[Node, ...]) -> Node:
    if op in ("sum", "prod"):
        return Apply("add" if op == "sum" else "mul", args) if len(args) > 1 else args[0]
    if op == "mean":
        return apply("div", _rewrite("sum", args), Number(len(args)))
    if op == "floordiv":
        # Not floor(a/b), which rounds 1/0.1 up to 10 where Python and R give 9.
        return apply("round", apply("div", minus(args[0], apply("mod", *args)), args[1]))
    if op == "norm":
        return apply("sqrt", _rewrite("sum", tuple(apply("pow", arg, Number(2.0)) for arg in args)))
    if op == "pow" and isinstance(args[0], Number) and args[0].symbol == "e":
        return apply("exp", args[1])
    if op == "mul" and any(is_op(arg, "mul") for arg in args):
        flat = [inner for arg in args for inner in (arg.args if isinstance(arg, Apply) and arg.op == op else [arg])]
        return Apply(op, tuple(flat))
    return Apply(op, args)
