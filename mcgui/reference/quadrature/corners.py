"""The critical expressions along each of several variables, so that nested rules are cut at every corner."""

import math

import numpy as np

from mcgui.base.streams import PILOT
from mcgui.language.evaluation.formula import Formula
from mcgui.language.tree import Name, Node, Number, apply, minus, names_in, substitute
from mcgui.probability.region import Region, Span
from mcgui.reference.critical_expressions import critical_expressions
from mcgui.reference.quadrature.nested import pieces
from mcgui.reference.quadrature.planes import without_repeated_planes

_MOST_EXPRESSIONS = 40
_MOST_CENTRES = 4
_MOST_STOPS = 6  # each is put into every critical expression, so the work multiplies
_SEARCH_ORDER = 64  # sets how fine a grid is searched for the stops
_TRIAL_POINTS = 1.7 * np.arange(-3.0, 4.0) + 0.21  # evenly spaced for differences, and clear of 0 and the integers
_DIFFERENCE_NOISE = 1e-11  # a difference this small beside the values is rounding
_NOISY_ERROR, _NOISY_SIZE = 1e-6, 1e-6  # values with a larger relative error and a smaller size are a rounded 0
_CONSTANT_WITHIN = 1e-12  # values that agree this well differ only by rounding


def _degree(expression: Node, name: str) -> float:
    """Returns the degree in `name`, or infinity above 2. It is measured, because higher terms may cancel."""
    rng, formula = PILOT.generator(4), Formula(expression)
    points = {other: rng.uniform(0.1, 2, (4, 1)) for other in sorted(formula.names)}
    values = formula(points | {name: _TRIAL_POINTS[None]})
    noise = _DIFFERENCE_NOISE * np.abs(values).max()
    return next((degree for degree in range(3) if np.abs(np.diff(values, degree + 1)).max() <= noise), math.inf)


def _simplified(node: Node) -> Node:
    """Returns a number if `node` is constant but for rounding, whose sign changes would be false breakpoints."""
    rng = PILOT.generator(3)
    formula = Formula(node)
    values = formula.log_scaled({name: rng.uniform(-2, 2, 16) for name in sorted(formula.names)})
    if np.all((values.error > _NOISY_ERROR) | (values.value == 0)) and not np.any(np.abs(values.value) > _NOISY_SIZE):
        return Number(0.0)
    first = float(np.ravel(values.value)[0])
    return Number(first) if np.all(np.abs(values.value - first) <= _CONSTANT_WITHIN * abs(first)) else formula.tree


def _centre(expression: Node, name: str, degree: float) -> Node:
    """Returns where an expression that is linear in `name` vanishes, or where a quadratic one turns."""
    below, at, above = (substitute(expression, {name: Number(value)}) for value in (-1.0, 0.0, 1.0))
    if degree == 1:
        return _simplified(apply("div", at, _simplified(minus(at, above))))
    bend = apply("mul", Number(2.0), minus(apply("add", above, below), apply("mul", Number(2.0), at)))
    return _simplified(apply("div", _simplified(minus(below, above)), _simplified(bend)))


def critical_expressions_by_axis(tree: Node, region: Region) -> list[list[Formula]]:
    """Returns the critical expressions along each variable.

    An inner breakpoint that meets an end or another breakpoint leaves a kink further out.
    """
    pending, result = without_repeated_planes(critical_expressions(tree)), list[list[Formula]]()
    for axis in reversed(region.axes):
        name = axis.name
        mine = [expression for expression in pending if name in names_in(expression)][:_MOST_EXPRESSIONS]
        pending = [expression for expression in pending if name not in names_in(expression)]
        # A quadratic can dip to zero without crossing it, and two slanted lines can cross each other.
        degrees = {expression: 1 if isinstance(expression, Name) else _degree(expression, name) for expression in mine}
        turns = list(dict.fromkeys(_centre(expression, name, 2) for expression in mine if degrees[expression] == 2))[
            :_MOST_CENTRES
        ]
        slanted = [expression for expression in mine if len(names_in(expression)) > 1]
        lines = [expression for expression in slanted if len(slanted) > 1 and degrees[expression] == 1][:_MOST_CENTRES]
        mine += [minus(Name(name), turn) for turn in turns if turn != Number(0.0) or Name(name) not in mine]
        result.insert(0, formulas := [Formula(expression) for expression in mine])
        stops: list[Node] = [axis.start.tree, axis.stop.tree] if isinstance(axis, Span) else []
        pending += [expression for stop in stops for expression in critical_expressions(stop)]
        if isinstance(axis, Span) and axis.names and not axis.infinite:
            pending.append(minus(*stops))
        if not axis.names:
            own = [formula for formula in formulas if len(formula.names) == 1]
            stops = [Number(float(point)) for point in np.unique(pieces(axis, own, {}, 1, _SEARCH_ORDER))[:_MOST_STOPS]]
        stops = [stop for stop in stops if not isinstance(stop, Number) or math.isfinite(stop.value)]
        stops += [stop for stop in (*turns, *(_centre(line, name, 1) for line in lines)) if names_in(stop)]
        meetings = dict.fromkeys(substitute(expression, {name: stop}) for expression in mine for stop in stops)
        pending += [_simplified(meeting) for meeting in without_repeated_planes(meetings) if names_in(meeting)]
        pending = without_repeated_planes(each for each in dict.fromkeys(pending) if names_in(each))
    return result
