"""A term's measure as point masses, at the nodes of a quadrature rule for its variable."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from mcgui.base.arrays import Array
from mcgui.language.evaluation.formula import Formula
from mcgui.language.tree import apply, size_of
from mcgui.probability.region import Random, Region
from mcgui.reference.breakpoints import distinct, find_breakpoints
from mcgui.reference.decomposition.budget import Budget
from mcgui.reference.decomposition.products import product_of
from mcgui.reference.decomposition.sums.function_of_sum import Summand
from mcgui.reference.density import Density
from mcgui.reference.integrand import Integrand
from mcgui.reference.quadrature.line import ROUNDING, SURE_ENOUGH

_OTHER_CUTS = (0.23, 0.61)  # quantiles that are unlikely to be breakpoints already


@dataclass(frozen=True)
class Atoms:
    line: Density  # of the variable, with its weights
    term: Formula
    x: Array  # in rising order
    values: Array  # of the term
    masses: Array  # signed, with sizes that total 1
    log_total: float
    error: float  # of the total, relative

    @staticmethod
    def of(summand: Summand, budget: Budget) -> Atoms | None:
        """Returns None unless the weights have a sure, finite integral that is not zero."""
        weight = product_of(summand.weights)
        budget.spend_on_quadrature(1, size_of(weight) + size_of(summand.term))
        line = _line(summand, Formula(weight))
        return _at_nodes(line, Formula(summand.term)) if line else None

    def cut_at(self, cuts: Array, budget: Budget) -> Atoms | None:
        """Returns the atoms of a rule with more pieces."""
        if self.line.discrete:
            return self
        budget.spend_on_quadrature(1, size_of(self.term.tree) + len(cuts))
        breakpoints = distinct(np.append(self.line.breakpoints, cuts), self.line.low, self.line.high)
        return _at_nodes(replace(self.line, breakpoints=breakpoints), self.term)

    def by_another_rule(self, budget: Budget) -> Atoms | None:
        """Returns atoms at other nodes, so that two results can be compared."""
        return self.cut_at(self.line.area.quantile(_OTHER_CUTS), budget)


def _line(summand: Summand, weight: Formula) -> Density | None:
    axis = summand.axis
    if isinstance(axis, Random) and axis.discrete:
        law = Density.of(axis.law, axis.name)
        return replace(law, curve=lambda x: law.curve(x) * weight.log_scaled({axis.name: x}))
    line = Integrand(weight, Region((axis,))).line
    # The root makes the term's zeros breakpoints too. Those are where a power of the sum has its pole.
    sharp = [apply("sqrt", summand.term)]
    return line and replace(line, breakpoints=find_breakpoints(sharp, axis.name, line.low, line.high, line.breakpoints))


def _at_nodes(line: Density, term: Formula) -> Atoms | None:
    area = line.area
    if not (0 < area.mass < np.inf and area.is_within(SURE_ENOUGH)):
        return None
    values, masses = term({line.name: area.x}), area.weights / area.mass
    # The outermost nodes round onto an end, where a term such as log x is infinite.
    is_finite = np.isfinite(values)
    lost = float(np.abs(masses[~is_finite]).sum())
    if lost > ROUNDING:
        return None
    error = area.error / area.mass + lost + ROUNDING * (1 + abs(area.log_unit))
    log_total = area.log_unit + float(np.log(area.mass))
    return Atoms(line, term, area.x[is_finite], values[is_finite], masses[is_finite], log_total, error)
