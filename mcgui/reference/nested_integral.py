"""The value and the variances of an integral in two or three variables, or over counts."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import cast

import numpy as np

from mcgui.base.arrays import Array, Numeric
from mcgui.base.threads import ordered_map
from mcgui.probability.region import Random, Region
from mcgui.reference.exact import Exact
from mcgui.reference.integral_reference import IntegralReference
from mcgui.reference.integrand import Integrand
from mcgui.reference.quadrature.corners import critical_expressions_by_axis
from mcgui.reference.quadrature.line import SURE_ENOUGH
from mcgui.reference.quadrature.nested import Nodes, TooIntricateError, nodes
from mcgui.reference.variance import DefectKind, ReferenceVariance

_ORDERS = {1: (12, 24, 48, 96, 192, 384), 2: (12, 24, 48, 96, 192, 384, 768), 3: (12, 17, 24, 34, 48, 68, 96)}
_MOST_NODES = 12_000_000
_NODE_GROWTH = 3  # about how many times more nodes the next order has
_LEAST_UNIT = 1e-100  # the unit of the sums where the pilot draws give none
_DEPTHS = np.array([8.0, 16.0, 24.0, 32.0])  # the centres of the windows that follow the way to an end
_ROUNDED_DEPTH = 20  # an undefined value deeper than this is put down to rounding beside an end

# Changes from one order to the next, and errors, relative to the integral of the size.
_ROUGH_CHANGE = 3e-3  # variances need few digits, so they are not summed again once the integral has these
_SETTLED_CHANGE, _SETTLED_EARLIER_CHANGE = 1e-8, 1e-3  # both must hold, since two rules can agree by luck
_SLOW_GAIN, _FAST_GAIN = 8, 1e5  # the most that an order is trusted to gain, before and after settling
_SAFETY = 3  # the change between two rules is an estimate of the error, and no bound
_SUM_ROUNDING = 1e-13  # an allowance for adding up millions of terms
_USABLE_ERROR = 0.1  # with a larger error, the variances cannot judge the draws

# A window that adds this share of the one before means divergence. At a pole like 1/x the share is 1.
_DIVERGENT_SHARE, _INFINITE_VARIANCE_SHARE = 0.8, 0.7
_LEAST_TELLING_ORDER = 24  # lower orders leave too few nodes in each window
_SOMEWHERE = "at an edge or a pole"

# A table of sums has rows for the integrand, its size, and the variance of each way of drawing.
_VALUE, _SIZE, _FIRST_VARIANCE = 0, 1, 2
# Its columns are the total, then the sum in each window.
_TOTAL, _DEEPEST = 0, len(_DEPTHS)


@dataclass(frozen=True)
class _Sums:
    """What a rule, or a chunk of one, adds up to."""

    table: Array
    node_count: int

    @property
    def value(self) -> float:
        return cast(float, self.table[_VALUE, _TOTAL])

    @property
    def size(self) -> float:
        return cast(float, self.table[_SIZE, _TOTAL])


def _values(integrand: Integrand, unit: float, chunk: Nodes) -> Array:
    """Returns formula × density at the nodes, in units of `unit`."""
    region, points = integrand.region, chunk.points
    log_density: Numeric = sum(a.log_measure(points[a.name], points) for a in region.axes if isinstance(a, Random))
    density = np.exp(log_density) * region.sign(points)
    values: Array = integrand.formula(points) * (density / unit)
    if not math.isfinite(values.sum()):
        values[(density == 0) | (np.isnan(values) & (chunk.depth > _ROUNDED_DEPTH))] = 0.0
    return values


def _table(rows: list[Array], chunk: Nodes, by_depth: bool) -> Array:
    """Returns the weighted sum of each row: in all, and in each window if `by_depth`."""
    table = np.zeros((len(rows), 1 + len(_DEPTHS)))
    table[:, _TOTAL] = [np.einsum("i,i", row, chunk.weights) for row in rows]
    if by_depth:
        # Overlapping triangular windows, so that the sums do not depend on where the nodes happen to lie.
        for column, depth in enumerate(_DEPTHS, 1):
            window = np.maximum(1 - np.abs(chunk.depth - depth) / _DEPTHS[0], 0) * chunk.weights
            table[_SIZE:, column] = [np.einsum("i,i", row, window) for row in rows[_SIZE:]]
    return table


def _sum_chunk(integrand: Integrand, drawn: Sequence[Region], mean: float, unit: float, chunk: Nodes) -> _Sums:
    """Returns the sums over one chunk. With no ways of drawing there are only totals, several times quicker."""
    with np.errstate(all="ignore"):
        values = _values(integrand, unit, chunk)
        rows = [values, np.abs(values)]
        for region in drawn:
            density = np.exp(region.log_plain(chunk.points))
            rows.append(np.where(density > 0, np.square(values - mean * density) / density, 0.0))
        return _Sums(_table(rows, chunk, by_depth=bool(drawn)), len(values))


def _sum_rule(work: Callable[[Nodes], _Sums], chunks: Iterator[Nodes], in_parallel: bool) -> _Sums:
    """Returns the sums over all the chunks of a rule."""
    parts = list(ordered_map(work, chunks, in_parallel))
    if not parts:
        raise TooIntricateError
    return _Sums(
        table=np.sum([part.table for part in parts], axis=0),
        node_count=sum(part.node_count for part in parts),
    )


def _next_is_too_large(node_count: int) -> bool:
    return _NODE_GROWTH * node_count > _MOST_NODES


def _while_refinable(chunks: Iterator[Nodes]) -> Iterator[Nodes]:
    """Yields the chunks of the first rule, and gives up once no second can follow, since one alone tells nothing."""
    node_count = 0
    for chunk in chunks:
        node_count += len(chunk.weights)
        if _next_is_too_large(node_count):
            raise TooIntricateError
        yield chunk


def _keeps_coming(row: Array, share: float) -> bool:
    """Returns whether each stretch nearer an end or a pole adds at least this share of what the one before did."""
    return bool(row[3] > share * row[2] and row[2] > share * row[1] and row[3] > 1e-9 * row[0])


@dataclass
class _Refinement:
    """What the rules of rising order have shown so far."""

    value: float = 0.0
    size: float = 0.0
    changes: list[float] = field(default_factory=lambda: [math.inf])  # of the value, relative to the size
    detailed: _Sums | None = None  # the last sums that had variances and windows
    mean: float = 0.0  # about which those variances were taken
    diverges: bool = False

    @property
    def wants_detail(self) -> bool:
        return self.detailed is None or self.changes[-1] > _ROUGH_CHANGE

    @property
    def is_settled(self) -> bool:
        return self.changes[-1] < _SETTLED_CHANGE and self.changes[-2] < _SETTLED_EARLIER_CHANGE

    def add(self, sums: _Sums) -> None:
        self.changes.append(abs(sums.value - self.value) / sums.size if sums.size else math.inf)
        self.value, self.size = sums.value, sums.size

    def relative_error(self, detailed: _Sums) -> float:
        """Returns the error of the value, relative to the size."""
        # Two rules can agree by luck, so the change before the last counts too.
        gain = _FAST_GAIN if self.is_settled else _SLOW_GAIN
        change = max(self.changes[-1], self.changes[-2] / gain)
        beyond_nodes = 2 * detailed.table[_SIZE, _DEEPEST] / self.size
        return float(_SAFETY * change + _SUM_ROUNDING + beyond_nodes)


def _refine(integrand: Integrand, drawn: Sequence[Region], unit: float) -> _Refinement:
    """Returns what rules of rising order show, once they settle, diverge or grow too large."""
    critical = critical_expressions_by_axis(integrand.formula.tree, integrand.region)
    found = _Refinement()
    for index, order in enumerate(_ORDERS[integrand.dimensions]):
        # The first rule gives only the mean about which the next takes its variances.
        wanted = drawn if index > 0 and found.wants_detail else ()
        if wanted and math.isfinite(found.value):
            found.mean = found.value
        work = partial(_sum_chunk, integrand, wanted, found.mean, unit)
        chunks = nodes(integrand.region, critical, order)
        sums = _sum_rule(work, chunks if index else _while_refinable(chunks), in_parallel=index > 1)
        found.add(sums)
        if wanted:
            found.detailed = sums
            found.diverges = order >= _LEAST_TELLING_ORDER and _keeps_coming(sums.table[_SIZE], _DIVERGENT_SHARE)
        is_lost = index > 0 and not math.isfinite(sums.size)
        if found.diverges or found.is_settled or is_lost or _next_is_too_large(sums.node_count):
            break
    return found


def _variance(row: Array, offset: float, unit: float, is_usable: bool) -> ReferenceVariance:
    """Returns the variance from a row of squares that were taken about a point `offset` from the true mean."""
    variance = max(row[_TOTAL] - offset**2, 0)
    if _keeps_coming(row, _INFINITE_VARIANCE_SHARE):
        return ReferenceVariance.of_defect(DefectKind.INFINITE_VARIANCE, _SOMEWHERE, is_certain=False)
    return ReferenceVariance(math.sqrt(variance) * unit if is_usable and variance < math.inf else None)


def _unit(integrand: Integrand) -> float:
    """Returns a typical size of the formula, in units of which its squares stay within the floats."""
    _, heights, _ = integrand.pilot
    largest = float(np.abs(heights).max())
    return largest if _LEAST_UNIT < largest < math.inf else _LEAST_UNIT


def nested_reference(integrand: Integrand, drawn: Sequence[Region]) -> IntegralReference:
    """Returns what nested rules can tell of the integral, with a variance for each way of drawing."""
    unknown = IntegralReference(None, (ReferenceVariance(),) * len(drawn))
    unit = _unit(integrand)
    try:
        found = _refine(integrand, drawn, unit)
    except TooIntricateError:
        return unknown
    if found.diverges:
        divergent = ReferenceVariance.of_defect(DefectKind.DIVERGENT_INTEGRAL, _SOMEWHERE, is_certain=False)
        return IntegralReference(None, (divergent,))
    detailed = found.detailed
    if detailed is None or not 0 < found.size < math.inf:
        return unknown

    error = found.relative_error(detailed)
    is_usable = error < _USABLE_ERROR
    exact = Exact(float(found.value * unit), float(error * found.size * unit)) if error <= SURE_ENOUGH else None
    offset = found.value - found.mean
    variances = tuple(_variance(row, offset, unit, is_usable) for row in detailed.table[_FIRST_VARIANCE:])
    return IntegralReference(exact, variances)
