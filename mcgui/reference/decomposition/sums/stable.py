"""Weighted sums of normal variables, or of Cauchy ones, which keep their family."""

import math

from mcgui.language.distributions.families import FAMILIES
from mcgui.language.tree import Apply, Name
from mcgui.reference.decomposition.axes import plain_law
from mcgui.reference.decomposition.linear import one_multiple
from mcgui.reference.decomposition.sums.function_of_sum import FunctionOfSum, Summand
from mcgui.reference.decomposition.sums.law import Law


def stable_law(problem: FunctionOfSum) -> Law | None:
    parts = [part for summand in problem.summands if (part := _part(summand)) for _ in range(summand.copies)]
    if len(parts) < problem.count:
        return None
    families, centres, scales = zip(*parts, strict=True)
    scale = math.hypot(*scales) if families[0] == "Normal" else sum(scales)
    if len(set(families)) > 1 or not 0 < scale < math.inf:
        return None
    family = FAMILIES[families[0]]
    return Law(lambda t: family.log_pdf(t, 0.0, 1.0), -math.inf, math.inf, [0.0], centres, scale)


def _part(summand: Summand) -> tuple[str, float, float] | None:
    """Returns the family, the centre and the scale of a term."""
    if (found := one_multiple(summand.term)) is None:
        return None
    multiple, inner, constant = found
    match inner, plain_law(summand.axis):
        case Name(), ("Normal" | "Cauchy" as family, [centre, scale]):
            return family, constant + multiple * centre, abs(multiple) * scale
        case Apply("log", (Name(),)), ("LogNormal", [centre, scale]):
            return "Normal", constant + multiple * centre, abs(multiple) * scale
    return None
