"""A condition that stands alone on a line, as bounds or walls of a joint density."""

from __future__ import annotations

from mcgui.base.errors import SettingsError
from mcgui.language.tree import Apply, Node, descend, is_op
from mcgui.probability.posterior.joint.joint import Joint
from mcgui.probability.program.compiler import Compiler
from mcgui.probability.program.tape import common_shape

_STEPPED = ("floor", "ceil", "round", "sign", "ifelse", "max", "min", "<", "<=", ">", ">=")  # may equal a number


def require(joint: Joint, op: str, left: Node, right: Node) -> None:
    small, large = (left, right) if "<" in op else (right, left)
    joint.require(small, large, is_strict="=" not in op)


def add_condition(compiler: Compiler, joint: Joint, tree: Node) -> None:
    if isinstance(tree, Apply) and tree.op in ("and", "all"):
        for part in tree.args:
            add_condition(compiler, joint, part)
        return
    if isinstance(tree, Apply) and tree.op in ("<", "<=", ">", ">="):
        left, right = (compiler.value(side) for side in tree.args)
        common_shape([left.shape, right.shape])
        require(joint, tree.op, left.tree, right.tree)
        return
    value = compiler.condition(tree)
    is_equation = is_op(tree, "==") and not any(is_op(part, *_STEPPED) for part in descend(tree))
    if is_equation and not all(each.law.is_discrete for each in joint.unknowns_in(value.tree)):
        raise SettingsError(
            "An equation of continuous unknowns has no chance of holding. Define one of them with “=”; or to "
            "observe y, write y = 2 and y ~ Normal(mu, 1)."
        )
    joint.add_wall(value.tree)
