"""A typed target and its ranges, as a joint density."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.errors import SettingsError
from mcgui.base.numbers import short
from mcgui.language.distributions.families import DENSITIES
from mcgui.language.evaluation.formula import Formula
from mcgui.language.reading.distribution import Term
from mcgui.language.reading.domain import Clause
from mcgui.language.tree import CONDITIONS, Apply, Node, apply, descend, is_op, names_in, substitute
from mcgui.probability.posterior.joint.compiler import JointCompiler
from mcgui.probability.posterior.joint.laws import FLAT, ZERO, Law, log, plus, times
from mcgui.probability.posterior.joint.multi_normal import density_of
from mcgui.probability.posterior.layout import Layout
from mcgui.probability.program.steps import NUMBER
from mcgui.probability.program.tape import Value

_CLEARLY = 1e-9  # of the largest size seen; a negative value that is nearer to zero may be rounding
_MODERATE = 300.0  # further out, a formula may be undefined only because an exponential in it overflows
_CUTS = (*CONDITIONS, "ifelse", "max", "min", "floor", "ceil", "round", "sign")  # may be exactly zero


def of_registers(compiler: JointCompiler, tree: Node) -> Node:
    return substitute(tree, {name: value.tree for name, value in compiler.values.items()})


def of_vectors(compiler: JointCompiler, tree: Node) -> Node:
    """Returns a formula that sums or multiplies over listed data."""
    if (value := compiler.value(_through_logarithms(tree))).shape.is_vector:
        raise SettingsError("This has a value for each number in its list. Put all of it inside prod(…) or sum(…).")
    return value.tree


def _through_logarithms(node: Node) -> Node:
    """Returns a formula with each product of densities as a sum of their logarithms, which does not underflow."""
    if not isinstance(node, Apply):
        return node
    if node.op == "prod" and len(node.args) == 1 and is_op(node.args[0], *DENSITIES):
        return apply("exp", apply("sum", log(node.args[0])))
    return Apply(node.op, tuple(map(_through_logarithms, node.args)))


def law_of(compiler: JointCompiler, terms: Sequence[Term]) -> Law:
    """Returns the law of terms that were read outside a model."""

    def stored(tree: Node) -> Node:
        return compiler.joint.stored(Formula(of_registers(compiler, tree)).tree)

    return compiler.law_of_terms(
        [
            Term(
                Apply(term.call.op, tuple(map(stored, term.call.args))),
                stored(term.weight),
                term.shift and stored(term.shift),
                term.scale and stored(term.scale),
            )
            for term in terms
        ]
    )


def declare(compiler: JointCompiler, name: str, clause: Clause, typed: Law | None = None) -> None:
    """Declares a variable of `over`. If it has a `typed` law from the target, that multiplies its clause's."""
    joint = compiler.joint
    own = law_of(compiler, clause.terms) if clause.terms else None
    variable = compiler.unknown(name, typed or own or FLAT, NUMBER)
    variable.may_be_recentred = False  # a typed target is sampled as it stands, for its shape is the lesson
    ends = [Formula(of_registers(compiler, end)).tree for end in clause.bounds or ()]
    if typed and own:
        if typed.is_discrete != own.is_discrete:
            raise SettingsError(f"The target and this distribution disagree on whether {name} is a count.")
        joint.terms.append(Value(own.log_density(variable.value)))
        ends = list(own.ends)
    for op, end in zip((">=", "<="), ends, strict=False):
        joint.bound(variable, op, end)
    compiler.values[name] = variable.value


def with_normal_densities(compiler: JointCompiler, tree: Node, variables: Sequence[str]) -> Node:
    """Returns a target with each MultiNormal written as the density of the variables."""
    if not isinstance(tree, Apply) or not any(is_op(part, "MultiNormal") for part in descend(tree)):
        return compiler.value(tree).tree
    if tree.op != "MultiNormal":
        return Apply(tree.op, tuple(with_normal_densities(compiler, arg, variables) for arg in tree.args))
    elements = [compiler.values[name].tree for name in variables]
    return density_of(compiler.normals_in_turn(tree, elements), elements)


def add_formula(layout: Layout, tree: Node, tried: Array, maximised: bool) -> bool:
    """Adds a formula to the joint density, and returns whether as its logarithm, which a negative one has not."""
    joint = layout.joint
    heights, logs = layout.outputs([Value(tree), Value(log(tree))])(tried)
    is_negative = heights < -_CLEARLY * np.abs(heights[np.isfinite(heights)]).max(initial=0)
    is_cut = np.isneginf(logs).any() and any(_may_cut(part) for part in descend(tree))
    is_zero = np.isneginf(logs).all() and not is_cut
    if is_zero or (not names_in(tree) and not np.isfinite(logs[0]) and not is_negative[0]):
        raise SettingsError("This is zero or undefined all over its range. Check it, and its parameters.")
    joint.has_walls |= bool(is_cut or np.isnan(heights[np.abs(tried).max(axis=0) < _MODERATE]).any())
    if not is_negative.any():
        joint.terms.append(Value(log(tree)))
        return True
    if not maximised:
        mildest = tried[:, is_negative][:, np.abs(tried[:, is_negative]).max(axis=0).argmin()]
        at = ", ".join(f"{each.name} = {short(x, 3)}" for each, x in zip(layout.variables, mildest, strict=True))
        raise SettingsError(
            f"This is negative at {at}, and a density cannot be. Narrow the range in “over”; or if this is the "
            "logarithm of the density, put it inside exp(…)."
        )
    priors = [each.prior.tree for each in layout.variables if each.law is not FLAT]
    joint.terms.append(Value(times(tree, apply("exp", plus(*priors))) if priors else tree))
    for each in layout.variables:
        each.prior = Value(ZERO)
        each.fences = [Value(log(apply(op, each.value.tree, end))) for op, end in ((">=", each.low), ("<=", each.high))]
    return False


def _may_cut(node: Node) -> bool:
    if isinstance(node, Apply) and node.op in DENSITIES:
        family = DENSITIES[node.op]
        return bool(family.support(*[1.0] * len(family.parameters))[0] > -math.inf)
    return is_op(node, *_CUTS)
