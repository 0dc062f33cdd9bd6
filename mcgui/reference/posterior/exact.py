"""Exact summaries of a target in up to three unknowns. A figure on which two grids disagree is left out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from mcgui.base.arrays import Array
from mcgui.probability.posterior.target import Target
from mcgui.reference.exact import Exact
from mcgui.reference.posterior.cubature.crossings import BISECTED, Lines
from mcgui.reference.posterior.cubature.refinement import MOST_DIMENSIONS, SETTLED, Level, levels
from mcgui.reference.posterior.defects import moment_defects
from mcgui.reference.posterior.mode import Landscape
from mcgui.reference.posterior.surface import Surface
from mcgui.reference.variance import Defect, DefectKind

QUANTILES = (0.5, 0.025, 0.975)
_SAFETY = 3.0  # times the gap between grids, since the error at a kink or a wall falls slowly and unevenly
_LUCK = 10.0  # chance does not narrow the gaps in the mass and a moment together by more than this
_USEFUL = 5e-3  # in sds; a larger error is no smaller than a run's own
_ROUNDING = 1e-11  # in sds, from the log density's own rounding
_UNSEEN = 3e-6  # in sds: what two grids may both miss, far down the neck of a funnel
_VALUE_ROUNDING = 1e-14  # relative
_SECANT_STEPS = 8
_FOUND = {1: 1e-9, 2: 3e-7, 3: 1e-6}  # by the dimensions: a quantile is found when the share below it is this near
_CLEAR = 1e-6  # a smaller change in a share may be mostly rounding, and tells no density
_NUDGE = 0.2  # the first secant reaches this share of the way to the nearer end of the distribution
_ATOM_MARGIN = 0.01  # the least share by which an atom must straddle a level, where nodes miscount its edges


@dataclass(frozen=True)
class ExactValues:
    """What is known of one quantity on show."""

    mean: Exact | None = None  # the probability, for a condition
    sd: Exact | None = None
    quantiles: Mapping[float, Exact] = field(default_factory=dict)
    defect: Defect | None = None  # of the mean
    square_defect: Defect | None = None  # of the mean of the square, and so of the sd


def exact_values(target: Target, landscape: Landscape) -> tuple[ExactValues, ...]:
    """Returns what can be had quickly and surely of each quantity on show."""
    if landscape.improper or len(target.unknowns) > MOST_DIMENSIONS or not target.shown:
        return tuple(ExactValues() for _ in target.shown)
    with np.errstate(all="ignore"):
        known = [ExactValues(defect=first, square_defect=second) for first, second in moment_defects(target, landscape)]
        orders = [0 if shown.is_condition else _order(each) for shown, each in zip(target.shown, known, strict=True)]
        found = levels(Surface(target, landscape.space), landscape.modes, orders)
        if len(found) < 2:
            return tuple(known)
        errors = (_UNSEEN if target.continuous > 1 else _ROUNDING) + found[-1].outside + _SAFETY * _gaps(found)
        return tuple(_completed(values, found, index, errors[:, index]) for index, values in enumerate(known))


def _order(values: ExactValues) -> int:
    """Returns the highest moment, up to the second, that may be finite."""
    if values.defect is None:
        return 2
    return 0 if values.defect.kind is DefectKind.UNDEFINED_MEAN else 1


def _gaps(found: Sequence[Level]) -> Array:
    """Returns the gaps between the last two levels. Wide ones may be narrow by chance, so the level before counts."""
    gaps = found[-1].gaps(found[-2])
    earlier = found[-1].gaps(found[-3]) / _SAFETY if len(found) > 2 else _SAFETY * gaps
    return np.where(gaps < SETTLED, gaps, np.clip(earlier, gaps, _LUCK * gaps))


def _exact(value: float, error: float, spread: float) -> Exact | None:
    if not error <= _USEFUL * spread:
        return None
    return Exact(float(value), float(error + _VALUE_ROUNDING * abs(value)))


def _completed(known: ExactValues, found: Sequence[Level], index: int, errors: Array) -> ExactValues:
    """Returns `known` with its figures, given the relative errors of the mass, the mean and the sd."""
    level = found[-1]
    if not errors[0] < _USEFUL:
        return known
    lines = [Lines(each.grid, index) for each in found[:-4:-1]]
    if level.grid.surface.target.shown[index].is_condition:
        return replace(known, mean=_probability(lines, errors[0], level.outside[0, index]))
    deviation, sd, order = level.deviations[index], level.sds[index], _order(known)
    return replace(
        known,
        mean=_exact(level.means[index], errors[1] * deviation, deviation) if order > 0 else None,
        sd=_exact(sd, errors[2] * sd, sd) if order > 1 else None,
        quantiles=_quantiles(lines, errors[0]),
    )


def _share_gaps(lines: Sequence[Lines], marks: Array, shares: Array, coarser: Array) -> Array:
    """Returns the errors of the finest grid's shares below these marks, given those of the grid before."""
    gaps = np.abs(coarser - shares)
    if not (gaps < SETTLED * np.minimum(shares, 1 - shares)).all():
        earlier = np.abs(lines[2].shares_below(marks) - shares) / _SAFETY if len(lines) > 2 else _SAFETY * gaps
        gaps = np.maximum(gaps, earlier)
    return np.asarray(_SAFETY * gaps)


def _probability(lines: Sequence[Lines], mass_error: float, outside: float) -> Exact | None:
    half = np.array([0.5])
    failing = lines[0].shares_below(half)
    rarer = min(failing[0], 1 - failing[0])
    # A condition that holds at no node may yet hold between them.
    if not rarer > _ROUNDING:
        return None
    gap = _share_gaps(lines, half, failing, lines[1].shares_below(half))[0]
    error = gap + (mass_error + BISECTED) * np.sqrt(rarer) + outside + _ROUNDING
    return _exact(1 - failing[0], error, min(np.sqrt(rarer), 10 * rarer))


def _quantiles(lines: Sequence[Lines], mass_error: float) -> dict[float, Exact]:
    finest, wanted = lines[0], np.array(QUANTILES)
    has_mass = finest.weights > _ROUNDING / finest.weights.size
    shown, weights = finest.shown[has_mass], finest.weights[has_mass]
    order = np.argsort(shown)
    shown, running = shown[order], np.append(0, weights[order].cumsum())

    def rough(shares: Array) -> Array:
        return shown[np.clip(np.searchsorted(running, shares) - 1, 0, len(shown) - 1)]

    marks = rough(wanted)
    is_atom = np.array([finest.is_atom(mark) for mark in marks])
    below, upto = running[np.searchsorted(shown, marks)], running[np.searchsorted(shown, marks, side="right")]
    margin = mass_error + (_ATOM_MARGIN * np.sqrt(4 * wanted * (1 - wanted)) if finest.grid.surface.continuous else 0)
    is_clear = is_atom & (below < wanted - margin) & (upto > wanted + margin)
    found = {share: Exact(float(mark)) for share, mark, clear in zip(QUANTILES, marks, is_clear, strict=True) if clear}
    if is_atom.all():
        return found

    wanted, marks = wanted[~is_atom], marks[~is_atom]
    tails = np.minimum(wanted, 1 - wanted)
    # The scale of the quantity about each level: for a normal one, between a third of an sd and two.
    spreads = rough(wanted + 0.9 * np.minimum(tails, 0.4)) - rough(wanted - 0.9 * np.minimum(tails, 0.4))
    # The search is on the coarser grid. The last step, to the finest, is about as long as the gap between them.
    marks, coarser, densities = _solved(lines[1], wanted, marks, spreads)
    shares = finest.shares_below(marks)
    errors = (np.abs(coarser - wanted) + _share_gaps(lines, marks, shares, coarser) + mass_error) / densities
    marks = marks + (wanted - shares) / densities
    for share, mark, error, spread, density in zip(wanted.tolist(), marks, errors, spreads, densities, strict=True):
        # Where there is next to no density, as between two modes, a quantile could be anywhere.
        if density > 0 and (exact := _exact(mark, error, 2 * spread)):
            found[share] = exact
    return found


def _solved(lines: Lines, wanted: Array, marks: Array, spreads: Array) -> tuple[Array, Array, Array]:
    """Returns the marks with these shares below them, by the secant method, their true shares, and the densities."""
    nudges, tolerance = _NUDGE * spreads, _FOUND[len(lines.grid.axes)]
    last = marks + np.where(wanted < 0.5, nudges, -nudges) / 4
    at_last, shares = lines.shares_below(np.concatenate([last, marks])).reshape(2, -1)
    densities = (shares - at_last) / (marks - last)
    for _ in range(_SECANT_STEPS):
        is_open = np.abs(shares - wanted) > tolerance
        if not is_open.any():
            break
        last, at_last = marks, shares
        marks = np.where(is_open, marks + np.clip((wanted - shares) / densities, -2 * nudges, 2 * nudges), marks)
        shares = lines.shares_below(marks)
        densities = np.where(np.abs(shares - at_last) > _CLEAR, (shares - at_last) / (marks - last), densities)
    return marks, shares, densities
