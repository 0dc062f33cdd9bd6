"""Sums of terms that take whole values, such as counts and conditions, by direct convolution."""

from collections.abc import Sequence

import numpy as np

from mcgui.base.arrays import Array
from mcgui.language.evaluation.formula import Formula
from mcgui.reference.decomposition.bounded import Bounded
from mcgui.reference.decomposition.budget import Budget
from mcgui.reference.decomposition.sums.atoms import Atoms
from mcgui.reference.decomposition.sums.function_of_sum import SUM, FunctionOfSum
from mcgui.reference.quadrature.line import ROUNDING

# Rarer values of a term are left out. The sum is taken with both limits, and differs if its tail matters.
_LEAST_MASS, _LEAST_CHECKED_MASS = 1e-80, 1e-40
_MOST_VALUES = 200_000  # of the sum
_LARGEST_WHOLE = 1e13  # a hundred such values still add up exactly
_SAFETY = 3  # the change between two sums is an estimate of the error, and no bound


def by_convolution(problem: FunctionOfSum, atoms: Sequence[Atoms], budget: Budget) -> Bounded | None:
    held = [each.values[np.abs(each.masses) > _LEAST_MASS] for each in atoms]
    if not all(np.all((values == np.rint(values)) & (np.abs(values) < _LARGEST_WHOLE)) for values in held):
        return None
    spans = [summand.copies * np.ptp(values) for summand, values in zip(problem.summands, held, strict=True)]
    if sum(spans) > _MOST_VALUES:
        return None
    others = [other for each in atoms if (other := each.by_another_rule(budget))]
    if len(others) < len(atoms):
        return None
    value = _total(problem, atoms, _LEAST_MASS, budget)
    check = _total(problem, others, _LEAST_CHECKED_MASS, budget)
    if value is None or check is None:
        return None
    change = value + Bounded(-check.value, 0.0, check.exponent)
    return value + Bounded(0.0, _SAFETY * abs(change.value), change.exponent)


def _total(problem: FunctionOfSum, atoms: Sequence[Atoms], least_mass: float, budget: Budget) -> Bounded | None:
    masses, sizes = np.ones(1), np.ones(1)
    least, log_total, error = 0.0, 0.0, 0.0
    for summand, each in zip(problem.summands, atoms, strict=True):
        first, own = _on_lattice(each, least_mass)
        for _ in range(summand.copies):
            budget.spend_on_arrays(len(masses) * len(own) / 2)
            masses, sizes = np.convolve(masses, own), np.convolve(sizes, np.abs(own))
        least += summand.copies * first
        log_total += summand.copies * each.log_total
        error += summand.copies * (each.error + _mass_rounding(each))
    reached = np.flatnonzero(sizes)
    outer = Formula(problem.outer).log_scaled({SUM: problem.constant + (least + reached)})
    logs = outer.log + np.log(sizes[reached])
    # With no term at all, the event may only be rarer than the values that were kept.
    if not np.isfinite(top := logs.max()):
        return None
    terms = np.exp(logs - top)
    value = np.sum(terms * outer.sign * (masses[reached] / sizes[reached]))
    bound = np.sum(terms * (error + outer.error + ROUNDING * np.abs(logs)), where=terms > 0)
    return Bounded.of(float(value), float(bound), float(top) + log_total)


def _on_lattice(atoms: Atoms, least_mass: float) -> tuple[float, Array]:
    """Returns the least value, and the mass at each whole number from there on."""
    is_kept = np.abs(atoms.masses) > least_mass
    values = atoms.values[is_kept]
    return float(values.min()), np.bincount((values - values.min()).astype(int), atoms.masses[is_kept]).astype(float)


def _mass_rounding(atoms: Atoms) -> float:
    """Returns the relative error of the chance of a count, which is a difference of logs of factorials."""
    largest = float(np.abs(atoms.x[np.abs(atoms.masses) > _LEAST_MASS]).max()) if atoms.line.discrete else 0.0
    return ROUNDING * largest * float(np.log1p(largest))
