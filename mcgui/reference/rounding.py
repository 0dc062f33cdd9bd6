"""Finds problems whose answer is mostly the rounding error of their formula, even after careful evaluation."""

import math
from collections.abc import Mapping

import numpy as np

from mcgui.base.arrays import Array, Numeric
from mcgui.language.evaluation.formula import Formula
from mcgui.probability.region import place
from mcgui.reference.density import Density
from mcgui.reference.exact import Exact
from mcgui.reference.integrand import Integrand
from mcgui.reference.quadrature.line import SURE_ENOUGH
from mcgui.reference.variance import Defect, DefectKind

_MOST_WORK = 2_000_000  # array operations times points; a long formula is judged at fewer of them
_LEAST_POINTS = 64
_SWAMPED = 100 * SURE_ENOUGH  # with room for pilot draws that understate the integrand's size
SHARES = (np.arange(128) + 0.5) / 128  # the quantiles at which a density is judged


@np.errstate(all="ignore")
def find_rounding(integrand: Integrand) -> Defect | None:
    """Returns a defect if rounding may change the integral by more than an exact value may be wrong."""
    count = max(_LEAST_POINTS, _MOST_WORK // integrand.formula.cost)
    points = {name: column[:count] for name, column in integrand.pilot[0].items()}
    log_weight = integrand.region.log_measure(points) - integrand.region.log_plain(points)
    log_size, log_error = size_and_error(integrand.formula, points)
    return rounding_defect(points, log_size + log_weight, log_error + log_weight)


def is_swamped(exact: Exact, integrand: Integrand) -> bool:
    """Returns whether this value is what rounding left of far larger parts, as when 1 − Φ(x) is taken term by term."""
    return exact.error > _SWAMPED * max(abs(exact.value), float(np.abs(integrand.pilot[2]).mean())) > 0


@np.errstate(all="ignore")
def density_rounding(density: Density, formula: Formula) -> Defect | None:
    """Returns a defect if rounding may move that much of the mass of a density, which `formula` gives."""
    points = {density.name: density.area.quantile(SHARES)}
    log_size, log_error = size_and_error(formula, points)
    log_share = np.minimum(log_error - log_size, 0.0)  # each quantile stands for an equal share
    return rounding_defect(points, np.zeros(len(SHARES)), log_share)


@np.errstate(all="ignore")
def size_and_error(formula: Formula, points: Mapping[str, Numeric]) -> tuple[Array, Array]:
    """Returns the logs of the formula's size, and of how wrong the value that a draw gets may be."""
    best, drawn = formula.best(points), formula(points)
    log_gap = np.where(best.normal, np.log(np.abs(drawn - best.value)), -np.inf)
    return best.log, np.fmax(best.log_error, log_gap)


def _log_total(logs: Array) -> float:
    top = float(logs.max(initial=-np.inf))
    return top + math.log(np.exp(logs - top).sum()) if math.isfinite(top) else top


@np.errstate(all="ignore")
def rounding_defect(points: Mapping[str, Array], log_size: Array, log_error: Array) -> Defect | None:
    """Returns a defect if the errors of these terms add up to too much of their sizes."""
    is_counted = (log_size < np.inf) & ~np.isnan(log_error)
    log_size, log_error = (np.where(is_counted, log, -np.inf) for log in (log_size, log_error))
    if not _log_total(log_error) > _log_total(log_size) + np.log(SURE_ENOUGH):
        return None
    return Defect(DefectKind.ROUNDING, f"near {place(points, log_error.argmax())}")
