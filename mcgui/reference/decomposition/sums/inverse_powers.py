"""A negative power of a sum of positive terms, such as a pole in a box.

As S⁻ᵖ = ∫ uᵖ⁻¹ exp(−uS) du / Γ(p), and exp(−uS) is a product, only integrals in one variable remain.
"""

import math
from collections.abc import Sequence

import numpy as np

from mcgui.base.arrays import Array
from mcgui.language.tree import Apply, Node, Number
from mcgui.reference.decomposition.bounded import Bounded
from mcgui.reference.decomposition.budget import Budget
from mcgui.reference.decomposition.linear import affine
from mcgui.reference.decomposition.sums.atoms import Atoms
from mcgui.reference.decomposition.sums.function_of_sum import FunctionOfSum
from mcgui.reference.quadrature.line import LOG_SAFE, ROUNDING

# The range of log(u·typical S). Further up, a square's zero is narrower than floats resolve.
_FIRST, _LAST = -45.0, 60.0
_STEP, _STEP_POWER = 0.16, 4  # in log u; the kernel narrows as 1/√p, so the step does from this power on
_MOST_POWER = 200  # higher ones need too many steps
_SLOPE_SPAN = 4.0  # of log u, over which the last fall is measured
_LEAST_FALL = 0.05  # per unit of log u; a slower one may be a divergence
_SAFETY = 3  # the change between two rules, and the tail, are estimates and no bounds


def by_laplace_transform(problem: FunctionOfSum, atoms: Sequence[Atoms], budget: Budget) -> Bounded | None:
    base, exponent = _as_power(problem.outer)
    if (line := affine(base)) is None or not 0 < (power := -exponent) <= _MOST_POWER:
        return None
    slope, constant = line[0], line[0] * problem.constant + line[1]
    if constant < 0 or any(np.any(slope * each.values < 0) for each in atoms):
        return None
    others = [other for each in atoms if (other := each.by_another_rule(budget))]
    copies = [summand.copies for summand in problem.summands]
    typical = constant + slope * sum(n * _median(each) for n, each in zip(copies, atoms, strict=True))
    if len(others) < len(atoms) or not 0 < typical < math.inf:
        return None
    step = _STEP / math.sqrt(max(1, power / _STEP_POWER))
    log_u = np.arange(_FIRST, _LAST, step)
    u = np.exp(log_u) / typical
    kernel = power * log_u - constant * u
    signs, logs = _product_of_transforms(atoms, copies, slope * u, budget)
    other_signs, other_logs = _product_of_transforms(others, copies, slope * u, budget)
    top = float(np.max(kernel + logs))
    terms, other_terms = signs * np.exp(kernel + logs - top), other_signs * np.exp(kernel + other_logs - top)

    # Below the first step the transforms are all but constant, so the terms form a geometric series.
    head = terms[0] / math.expm1(power * step)
    span = round(_SLOPE_SPAN / step)
    head_error = abs(head * (logs[0] - logs[span])) if head else 0.0
    change = np.abs(terms - other_terms).sum() + head_error + _tail(np.abs(terms), span)
    rounding = sum(n * each.error for n, each in zip(copies, atoms, strict=True)) + ROUNDING * (abs(top) + power)
    error = _SAFETY * change + rounding * (np.abs(terms).sum() + abs(head))
    log_total = sum(n * each.log_total for n, each in zip(copies, atoms, strict=True))
    log_unit = top + log_total - power * math.log(typical) - math.lgamma(power)
    return Bounded.of(float(step * (terms.sum() + head)), float(step * error), log_unit)


def _as_power(node: Node) -> tuple[Node, float]:
    """Returns a base and an exponent that give `node` wherever that base is positive."""
    match node:
        case Apply("sqrt", (inner,)):
            power = 0.5
        case Apply("pow", (inner, Number(power))):
            pass
        case _:
            return node, 1.0
    base, exponent = _as_power(inner)
    return base, exponent * power


def _median(atoms: Atoms) -> float:
    order = np.argsort(atoms.values)
    return float(atoms.values[order][np.searchsorted(np.cumsum(np.abs(atoms.masses[order])), 0.5)])


def _product_of_transforms(atoms: Sequence[Atoms], copies: list[int], u: Array, budget: Budget) -> tuple[Array, Array]:
    """Returns the sign and the log size of the mean of exp(−uS), for each u."""
    signs, logs = np.ones(len(u)), np.zeros(len(u))
    for count, each in zip(copies, atoms, strict=True):
        budget.spend_on_arrays(3 * len(u) * len(each.values))
        # Rows one by one, since a rule may have very many nodes. Underflow is slow, so the exponent is cut short.
        transform = np.array([np.einsum("i,i", _decay(rate * each.values), each.masses) for rate in u])
        signs, logs = signs * np.sign(transform) ** count, logs + count * np.log(np.abs(transform))
    return signs, logs


def _decay(exponent: Array) -> Array:
    return np.asarray(np.exp(-exponent, out=np.zeros_like(exponent), where=exponent < LOG_SAFE))


def _tail(sizes: Array, span: int) -> float:
    """Returns the sum of the terms beyond the last, if they go on falling as they do there."""
    if not sizes[-1]:
        return 0.0
    fall = float(np.log(sizes[-1 - span] / sizes[-1]))
    return float(sizes[-1] * span / fall) if fall > _LEAST_FALL * _SLOPE_SPAN else math.inf
