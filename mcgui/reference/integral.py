"""What quadrature can tell of an integral before any draw: its value, and whether draws can estimate it."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mcgui.language.tree import Number
from mcgui.probability.region import Region
from mcgui.reference.decomposition.solver import exact_by_decomposition
from mcgui.reference.density import Density, towards
from mcgui.reference.exact import Exact
from mcgui.reference.integral_reference import IntegralReference
from mcgui.reference.integrand import Integrand
from mcgui.reference.nested_integral import nested_reference
from mcgui.reference.quadrature.line import LOG_SAFE, ROUNDING
from mcgui.reference.rounding import find_rounding, is_swamped
from mcgui.reference.variance import DefectKind, ReferenceVariance

MOST_DIMENSIONS = 3  # the nodes of nested rules multiply with each variable


@np.errstate(all="ignore")
def integral_reference(integrand: Integrand, proposal: Region | None = None) -> IntegralReference:
    """Returns what is known, with the variances of plain draws, then of draws from the proposal."""
    needed, volume = integrand.region.needed_for(integrand.formula.names)
    whole = len(needed.axes) == integrand.dimensions
    inner = integrand if whole else Integrand(integrand.formula, needed, integrand.setting)
    drawn = [inner.region, *([proposal] if proposal and whole else [])]
    if not needed.axes or integrand.formula.tree == Number(0.0):
        value = (integrand.formula.constant or 0.0) * volume + 0.0
        exact = Exact(value, ROUNDING * abs(value), "the formula is constant") if math.isfinite(value) else None
        return IntegralReference(
            exact, (ReferenceVariance(0.0), ReferenceVariance() if value else ReferenceVariance(0.0))
        )
    # A divergent integrand is often too large for its digits to be sure, and the divergence is the cause.
    is_divergent_line = inner.line and inner.line.area.diverges_at is not None
    if not is_divergent_line and (rounding := find_rounding(integrand)):
        return IntegralReference(None, (ReferenceVariance(defect=rounding),) * 2)
    if inner.line:
        found = _on_line(inner.line, drawn)
    elif len(needed.axes) <= MOST_DIMENSIONS:
        found = nested_reference(inner, drawn)
    else:
        found = IntegralReference(None, (ReferenceVariance(),) * len(drawn))
    plain, *others = found.variances
    if plain.sd is not None:
        plain = replace(plain, sd=plain.sd * abs(volume))
    diverges = bool(plain.defect and plain.defect.kind is DefectKind.DIVERGENT_INTEGRAL)
    exact = None if diverges else found.exact
    if not (exact or diverges or inner.dimensions == 1):
        exact = exact_by_decomposition(inner, min(inner.dimensions - 1, MOST_DIMENSIONS))
    exact = exact and replace(exact, value=exact.value * volume, error=exact.error * abs(volume))
    return IntegralReference(
        exact if exact and math.isfinite(exact.value) and not is_swamped(exact, integrand) else None,
        (plain, plain if diverges else [*others, ReferenceVariance()][0]),
    )


def _on_line(line: Density, drawn: Sequence[Region]) -> IntegralReference:
    area = line.area
    if area.diverges_at is not None:
        return IntegralReference(
            None, (ReferenceVariance.of_defect(DefectKind.DIVERGENT_INTEGRAL, towards(line.name, area.diverges_at)),)
        )
    mean = area.value * math.exp(min(area.log_unit, LOG_SAFE)) if math.isfinite(area.value) else 0.0

    def variance_under(region: Region) -> ReferenceVariance:
        density = line if region is drawn[0] else line.with_breakpoints(region.axes[0].breakpoints({}))
        return density.variance(line.curve, mean, lambda x: region.log_plain({line.name: x}))

    return IntegralReference(area.exact(), tuple(map(variance_under, drawn)))
