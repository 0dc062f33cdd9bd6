"""The value and the variances of an integral in two or three variables, or over counts."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from mcgui.base.arrays import Array, Numeric
from mcgui.base.threads import ordered_map
from mcgui.probability.region import Random, Region
from mcgui.reference.exact import Exact
from mcgui.reference.floors.extremes import Extremes
from mcgui.reference.integral_reference import IntegralReference
from mcgui.reference.integrand import Integrand
from mcgui.reference.quadrature.corners import critical_expressions_by_axis
from mcgui.reference.quadrature.line import SURE_ENOUGH
from mcgui.reference.quadrature.nested import Nodes, TooIntricateError, nodes
from mcgui.reference.variance import DefectKind, ReferenceVariance

_ORDERS = {1: (12, 24, 48, 96, 192, 384), 2: (12, 24, 48, 96, 192, 384, 768), 3: (12, 17, 24, 34, 48, 68, 96)}
_MOST_NODES = 12_000_000
_MOST_RARE = 500_000
_DEPTHS = np.array([8.0, 16.0, 24.0, 32.0])


def _sums(integrand: Integrand, drawn: Sequence[Region], mean: float, unit: float, chunk: Nodes) -> tuple[Array, Array]:
    """Rows: the integrand, its size, and a variance for each way of drawing. Columns: in all, by depth, and nodes.

    Also the rare values of a plain term, with their chances. With no ways of drawing, it gives only the totals,
    which is several times quicker.
    """
    with np.errstate(all="ignore"):
        region, points = integrand.region, chunk.points
        log_density: Numeric = sum(a.log_measure(points[a.name], points) for a in region.axes if isinstance(a, Random))
        density = np.exp(log_density) * region.sign(points)
        values = integrand.formula(points) * (density / unit)
        if not math.isfinite(values.sum()):
            values[(density == 0) | (np.isnan(values) & (chunk.depth > 20))] = 0.0
        rows, rare = [values, np.abs(values)], np.empty((2, 0))
        for each in drawn:
            q = np.exp(each.log_plain(points))
            rows.append(np.where(q > 0, np.square(values - mean * q) / q, 0.0))
            if each is region:
                (low, high), terms = integrand.usual_terms / unit, values / q
                outside = np.flatnonzero(((terms < low) | (terms > high)) & (q > 0))
                rare = np.array([terms[outside], (q * chunk.weights)[outside]])
        table = np.zeros((len(rows), 6))
        table[:, 0], table[:, 5] = [np.einsum("i,i", row, chunk.weights) for row in rows], len(values)
        # Overlapping triangular windows, so that the sums do not depend on where the nodes happen to lie.
        for column, depth in enumerate(_DEPTHS if drawn else (), 1):
            window = np.maximum(1 - np.abs(chunk.depth - depth) / _DEPTHS[0], 0) * chunk.weights
            table[1:, column] = [np.einsum("i,i", row, window) for row in rows[1:]]
    return table, rare


def _keeps_coming(row: Array, share: float) -> bool:
    """True if each stretch nearer an end or a pole adds at least this share of what the one before did."""
    return bool(row[3] > share * row[2] and row[2] > share * row[1] and row[3] > 1e-9 * row[0])


def nested_reference(integrand: Integrand, drawn: Sequence[Region]) -> IntegralReference:
    unit = float(np.abs(integrand.pilot[1]).max())
    unit = unit if 1e-100 < unit < math.inf else 1e-100
    value, changes, mean, thorough = 0.0, [math.inf], 0.0, np.empty(0)
    rare: list[Array] = []
    try:
        critical = critical_expressions_by_axis(integrand.formula.tree, integrand.region)
        for index, order in enumerate(_ORDERS[integrand.dimensions]):
            # Variances need few digits, so they are dropped once the integral has a few.
            wanted = drawn if index > 0 and (not len(thorough) or changes[-1] > 3e-3) else ()
            mean = value if wanted and math.isfinite(value) else mean
            work = partial(_sums, integrand, wanted, mean, unit)
            if not (parts := list(ordered_map(work, nodes(integrand.region, critical, order), index > 1))):
                raise TooIntricateError
            table = np.sum([sums for sums, _ in parts], axis=0)
            rare = [values for _, values in parts] if wanted else rare
            changes.append(abs(table[0, 0] - value) / table[1, 0] if table[1, 0] else math.inf)
            value, thorough = table[0, 0], table if wanted else thorough
            if wanted and order >= 24 and _keeps_coming(table[1], 0.8):
                return IntegralReference(
                    None, (ReferenceVariance.of_defect(DefectKind.DIVERGENT_INTEGRAL, "at an edge or a pole", False),)
                )
            settled = changes[-1] < 1e-8 and changes[-2] < 1e-3
            if settled or (index > 0 and not math.isfinite(table[1, 0])) or 3 * table[0, -1] > _MOST_NODES:
                break
    except TooIntricateError:
        return IntegralReference(None, (ReferenceVariance(),) * len(drawn))
    if not len(thorough) or not 0 < table[1, 0] < math.inf:
        return IntegralReference(None, (ReferenceVariance(),) * len(drawn))
    # Two rules can agree by luck, so the change before the last counts too; and so does what lies beyond the nodes.
    error = 3 * max(changes[-1], changes[-2] / (1e5 if settled else 8)) + 1e-13 + 2 * thorough[1, 4] / table[1, 0]
    exact = Exact(float(value * unit), float(error * table[1, 0] * unit)) if error <= SURE_ENOUGH else None
    variances = []
    for row in thorough[2:]:
        second_moment = max(row[0] - (value - mean) ** 2, 0)
        known = error < 0.1 and second_moment < math.inf
        variances.append(
            ReferenceVariance.of_defect(DefectKind.INFINITE_VARIANCE, "at an edge or a pole", False)
            if _keeps_coming(row, 0.7)
            else ReferenceVariance(math.sqrt(second_moment) * unit if known else None)
        )
    usual = np.array([integrand.usual_terms / unit, np.ones(2)])  # where each tail ends
    kept = error < 0.1 and sum(part.shape[1] for part in rare) < _MOST_RARE
    return IntegralReference(exact, tuple(variances), Extremes(unit, [*rare, usual]) if kept else None)
