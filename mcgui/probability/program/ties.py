"""Comparisons in which rounding must not break a tie.

A permutation test counts the shuffles whose statistic is at least the observed one. Those that equal it add the same
data in another order, and would fall on either side of it by their last bit.
"""

from collections.abc import Mapping

from mcgui.language.distributions.families import FAMILIES
from mcgui.language.tree import Apply, Name, Node, Number, apply, minus, names_in
from mcgui.probability.program.steps import Call, Compute, Sample, Step
from mcgui.probability.program.tape import Tape, Value
from mcgui.probability.program.vector_operations import RANDOM_FUNCTIONS

_TIE = 1e-12  # of the terms' sizes: far above the rounding of a long sum, and far below the digits that data have
_ROUNDING_CALLS = ("sum", "prod", "mean", "var", "sd", "median", "quantile", "cor", "cumsum", "cumprod")


def _steps_behind(tape: Tape, tree: Node) -> list[Step]:
    """Returns the steps that a formula's value is worked out by, in order, from the draws on."""
    needed, steps = set(names_in(tree)), []
    for step in reversed(tape.steps):
        if step.register in needed:
            steps.append(step)
            if not (isinstance(step, Sample) or (isinstance(step, Call) and step.op == "category")):
                needed |= step.uses
    return steps[::-1]


def can_tie(tape: Tape, tree: Node) -> bool:
    """Returns whether this sums up rearranged or fractional data, with no continuous draw to keep its values apart."""
    steps = _steps_behind(tape, tree)
    calls = {step.op for step in steps if isinstance(step, Call)}
    families = {term.call.op for step in steps if isinstance(step, Sample) for term in step.terms}
    if calls.isdisjoint(_ROUNDING_CALLS) or not all(FAMILIES[family].discrete for family in families):
        return False
    used = {name for step in steps for name in step.uses}
    if not used <= {*tape.constants, *(step.register for step in tape.steps)}:
        return False  # a walk's state, or a chain's unknown
    is_fractional = any((values != values.round()).any() for name, values in tape.constants.items() if name in used)
    return is_fractional or not calls.isdisjoint(RANDOM_FUNCTIONS)


def _size(tree: Node, known: Mapping[str, Node]) -> Node:
    """Returns what the rounding of a formula is in proportion to: its value, were nothing in it to cancel."""
    if isinstance(tree, Name) and tree.name in known:
        return known[tree.name]
    if not isinstance(tree, Apply) or tree.op not in ("add", "mul", "div", "neg", "abs"):
        return apply("abs", tree)
    if tree.op == "div":
        return apply("div", _size(tree.args[0], known), apply("abs", tree.args[1]))
    sizes = tuple(_size(arg, known) for arg in tree.args)
    return sizes[0] if len(sizes) == 1 else Apply(tree.op, sizes)


def _snapped(tape: Tape, value: Node, other: Node) -> Node:
    """Returns `value`, made equal to `other` in the runs where they differ only by rounding."""
    sizes: dict[str, Node] = {}
    for step in _steps_behind(tape, minus(value, other)):
        if isinstance(step, Compute):
            sizes[step.register] = tape.stored(Value(_size(step.tree, sizes), tape.shapes[step.register]))
    slack = apply("mul", Number(_TIE), _size(minus(value, other), sizes))
    is_tied = apply("<", apply("abs", minus(value, other)), slack)
    return apply("ifelse", apply("==", value, other), value, apply("ifelse", is_tied, other, value))


def with_ties(tape: Tape, comparison: Apply) -> Apply:
    """Returns the comparison, with sides that can tie counted as equal where they differ only by rounding."""
    left, right = comparison.args
    return apply(comparison.op, _snapped(tape, left, right), right) if can_tie(tape, comparison) else comparison
