"""Conditions on several variables, in terms of `and` and `or`."""

from mcgui.language.tree import CONDITIONS, Apply, Node, Number, apply, is_op, joined, names_in

_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "==", "and": "or", "or": "and"}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def truth(node: Node) -> Node:
    """Returns a formula that is 1 where `node` is not 0."""
    return node if is_op(node, *CONDITIONS) else apply("!=", node, Number(0.0))


def negation(node: Node) -> Node:
    match node:
        case Apply("not", (inner,)):
            return truth(inner)
        case Apply("and" | "or" as op, args):
            return joined(_OPPOSITE[op], [negation(arg) for arg in args])
        case Apply(op, args) if op in _OPPOSITE:
            return Apply(_OPPOSITE[op], args)
    return apply("==", node, Number(0.0))


def spelled_out(node: Node) -> Node:
    """Returns max(a, b) < c as a < c and b < c, and its kin likewise, and moves `not` inwards."""
    match node:
        case Apply("not", (inner,)):
            return spelled_out(negation(inner))
        case Apply(op, (limit, Apply("max" | "min") as extreme)) if op in _MIRRORED and not names_in(limit):
            return spelled_out(apply(_MIRRORED[op], extreme, limit))
        case Apply(op, (Apply("max" | "min" as extreme_op, args), limit)) if op in _MIRRORED and not names_in(limit):
            needs_all = (extreme_op == "max") == (op in ("<", "<="))
            return joined("and" if needs_all else "or", [apply(op, arg, limit) for arg in args])
    return node
