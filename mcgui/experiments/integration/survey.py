"""What quadrature can tell of an integral before any draw: its value, and whether draws can estimate it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mcgui.core.density import Density, towards
from mcgui.core.estimate import Doubt, Exact
from mcgui.core.intervals import Spread
from mcgui.core.line import SURE_ENOUGH
from mcgui.core.nested import Nodes, TooIntricateError, nodes, watches_by_axis
from mcgui.core.region import Random, Region
from mcgui.core.streams import PILOT
from mcgui.core.work import ordered_map
from mcgui.experiments.integration.extremes import Extremes
from mcgui.experiments.integration.integrand import Integrand
from mcgui.formula.evaluate import Formula
from mcgui.formula.tree import Array, Number, Numeric, is_op, operands

MOST_DIMENSIONS = 3
_ORDERS = {1: (12, 24, 48, 96, 192, 384), 2: (12, 24, 48, 96, 192, 384, 768), 3: (12, 17, 24, 34, 48, 68, 96)}
_MOST_NODES = 12_000_000
_MOST_RARE = 500_000
_DEPTHS = np.array([8.0, 16.0, 24.0, 32.0])
_PROPOSAL_ADVICE = "Try importance sampling from a proposal that is heavier there."


@dataclass(frozen=True)
class Survey:
    exact: Exact | None
    spreads: tuple[Spread, ...]  # of one term, for each way of drawing
    extremes: Extremes | None = None


def _divergence(where: str, certain: bool = True) -> Spread:
    verb = "diverges" if certain else "appears to diverge"
    sentence = (
        f"The integral of the absolute value {verb} {where}, so the mean of the draws is undefined and never "
        "settles. Leave that part out of the range, or change the formula."
    )
    return Spread(flaw=Doubt("the integral diverges", sentence, lasting=True))


def _heavy(where: str) -> Spread:
    sentence = f"The variance appears to be infinite {where}, so no ± can hold. {_PROPOSAL_ADVICE}"
    return Spread(flaw=Doubt("infinite variance", sentence, lasting=True))


@np.errstate(all="ignore")
def survey(integrand: Integrand, proposal: Region | None = None) -> Survey:
    """Spreads are of plain draws, then of draws from the proposal."""
    needed, volume = integrand.region.needed_for(integrand.formula.names)
    whole = len(needed.axes) == integrand.dimensions
    inner = integrand if whole else Integrand(integrand.formula, needed, integrand.setting)
    drawn = [inner.region, *([proposal] if proposal and whole else [])]
    if not needed.axes or integrand.formula.tree == Number(0.0):
        value = (integrand.formula.constant or 0.0) * volume + 0.0
        exact = Exact(value, 1e-15 * abs(value), "the formula is constant") if math.isfinite(value) else None
        return Survey(exact, (Spread(0.0), Spread() if value else Spread(0.0)))
    if inner.line:
        found = _on_line(inner.line, drawn)
    elif len(needed.axes) <= MOST_DIMENSIONS:
        found = _nested(inner, drawn)
    else:
        found = Survey(_by_terms(inner), (Spread(),) * len(drawn))
    plain, *others = found.spreads
    if not inner.line and not plain.flaw and (edge := _along_axes(inner)).flaw:
        plain = edge
    if plain.sd is not None:
        plain = replace(plain, sd=plain.sd * abs(volume))
    extremes = found.extremes and replace(found.extremes, unit=found.extremes.unit * abs(volume))
    diverges = bool(plain.flaw and plain.flaw.label == "the integral diverges")
    exact = None if diverges else found.exact
    exact = exact and replace(exact, value=exact.value * volume, error=exact.error * abs(volume))
    return Survey(
        exact if exact and math.isfinite(exact.value) else None,
        (plain, plain if diverges else [*others, Spread()][0]),
        extremes,
    )


def _on_line(line: Density, drawn: Sequence[Region]) -> Survey:
    area = line.area
    if area.diverges_at is not None:
        return Survey(None, (_divergence(towards(line.name, area.diverges_at)),))
    mean = area.value * math.exp(min(area.log_unit, 700)) if math.isfinite(area.value) else 0.0
    spreads = []
    for region in drawn:
        own = region.axes[0].landmarks({})
        marked = line if region is drawn[0] else line.marked(own)
        spreads.append(
            marked.spread(line.curve, mean, lambda x, q=region: q.log_plain({line.name: x}), _PROPOSAL_ADVICE)
        )
    return Survey(area.exact(), tuple(spreads))


def _by_terms(integrand: Integrand) -> Exact | None:
    """A sum whose terms each have few variables is exact in any dimension."""
    terms = [Formula(term) for term in operands(integrand.formula.tree, "add")]
    if not is_op(integrand.formula.tree, "add") or any(len(term.names) > 1 for term in terms[12:]):
        return None
    if any(len(integrand.region.needed_for(term.names)[0].axes) > MOST_DIMENSIONS for term in terms):
        return None
    parts = [survey(Integrand(term, integrand.region, integrand.setting)).exact for term in terms]
    sure = [part for part in parts if part]
    return (
        Exact(sum(part.value for part in sure), sum(part.error for part in sure)) if len(sure) == len(parts) else None
    )


def _along_axes(integrand: Integrand) -> Spread:
    """Follows each variable to both its ends, from one typical point, and measures the power law there."""
    d, steps = integrand.dimensions, np.array([1e-4, 1e-9, 1e-14])
    start = PILOT.generator(1).uniform(0.2, 0.8, (d, 64))
    u = np.repeat(start[:, np.nan_to_num(np.abs(integrand.at(start))).argmax(), None], 6 * d, axis=1)
    u[np.repeat(np.arange(d), 6), np.arange(6 * d)] = np.tile(np.append(steps, 1 - steps), d)
    points, weight = integrand.region.from_unit(u)
    sizes = np.abs(integrand.formula(points) * weight).reshape(2 * d, 3)
    powers = np.nan_to_num(np.diff(np.log(sizes)) / math.log(1e5), nan=0.0, posinf=0.0)
    # Growth that slows towards the end, as that of exp(x) under a normal law does, is no pole.
    power = np.where(powers[:, 1] > 0.95 * powers[:, 0], powers.min(axis=1), 0.0)
    where = f"at an end of the range of {integrand.region.names[int(power.argmax()) // 2]}"
    return (
        _divergence(where, certain=False) if power.max() > 0.995 else _heavy(where) if power.max() > 0.495 else Spread()
    )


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


def _nested(integrand: Integrand, drawn: Sequence[Region]) -> Survey:
    unit = float(np.abs(integrand.pilot[1]).max())
    unit = unit if 1e-100 < unit < math.inf else 1e-100
    value, changes, mean, thorough = 0.0, [math.inf], 0.0, np.empty(0)
    rare: list[Array] = []
    try:
        watched = watches_by_axis(integrand.formula.tree, integrand.region)
        for index, order in enumerate(_ORDERS[integrand.dimensions]):
            # Variances need few digits, so they are dropped once the integral has a few.
            wanted = drawn if index > 0 and (not len(thorough) or changes[-1] > 3e-3) else ()
            mean = value if wanted and math.isfinite(value) else mean
            work = partial(_sums, integrand, wanted, mean, unit)
            if not (parts := list(ordered_map(work, nodes(integrand.region, watched, order), index > 1))):
                raise TooIntricateError
            table = np.sum([sums for sums, _ in parts], axis=0)
            rare = [values for _, values in parts] if wanted else rare
            changes.append(abs(table[0, 0] - value) / table[1, 0] if table[1, 0] else math.inf)
            value, thorough = table[0, 0], table if wanted else thorough
            if wanted and order >= 24 and _keeps_coming(table[1], 0.8):
                return Survey(None, (_divergence("at an edge or a pole", certain=False),))
            settled = changes[-1] < 1e-8 and changes[-2] < 1e-3
            if settled or (index > 0 and not math.isfinite(table[1, 0])) or 3 * table[0, -1] > _MOST_NODES:
                break
    except TooIntricateError:
        return Survey(None, (Spread(),) * len(drawn))
    if not len(thorough) or not 0 < table[1, 0] < math.inf:
        return Survey(None, (Spread(),) * len(drawn))
    # Two rules can agree by luck, so the change before the last counts too; and so does what lies beyond the nodes.
    error = 3 * max(changes[-1], changes[-2] / (1e5 if settled else 8)) + 1e-13 + 2 * thorough[1, 4] / table[1, 0]
    exact = Exact(float(value * unit), float(error * table[1, 0] * unit)) if error <= SURE_ENOUGH else None
    spreads = []
    for row in thorough[2:]:
        variance = max(row[0] - (value - mean) ** 2, 0)
        known = error < 0.1 and variance < math.inf
        spreads.append(
            _heavy("at an edge or a pole")
            if _keeps_coming(row, 0.7)
            else Spread(math.sqrt(variance) * unit if known else None)
        )
    usual = np.array([integrand.usual_terms / unit, np.ones(2)])  # where each tail ends
    kept = error < 0.1 and sum(part.shape[1] for part in rare) < _MOST_RARE
    return Survey(exact, tuple(spreads), Extremes(unit, [*rare, usual]) if kept else None)
