"""A weighted sample of the unit cube that is dense wherever an integrand has a feature, however rare."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from mcgui.base.arrays import Array, Counts
from mcgui.base.caching import cached_property
from mcgui.base.numbers import magnitude, short
from mcgui.language.writing import pretty
from mcgui.probability.region import Region
from mcgui.reference.search.rare_values import Excess, RareValues
from mcgui.reference.variance import Defect, DefectKind, ReferenceVariance

_MOST_NAMED = 6  # variables of a place, to keep a sentence short
_FOR_SPREAD = 64  # plain draws that show how finely to round a place
_NEAR_FACE = 0.49  # from the middle of the cube; a top so far out may be a tail

# Growth is the rise in the log of the terms for a fall of 1 in log chance. It is measured to about 5%.
_INFINITE_VARIANCE_GROWTH = 0.54  # in theory 1/2
_BARELY_INTEGRABLE_GROWTH, _DIVERGENT_GROWTH = 0.86, 1.12  # in theory both 1
_STEADY = 0.88  # of the earlier growth; that of exp(x) under a normal law falls by a quarter, and is no pole
_EVEN = 0.55  # the least of three short stretches, over the greatest
_LEAST_LEVELS = 9  # to measure them
_LAST_LEVELS = 2  # of an endless ascent; they stand for all that lies beyond

# Evenly spread draws do nothing for what is smaller than this share of a cell, and may all miss it.
_UNRESOLVED = 0.5
_BIAS_WEIGHT = 2.5  # a bias of 0.4 standard errors leaves a 95% interval 93%


@dataclass(frozen=True, eq=False)
class Ascent:
    """What the search for one feature found."""

    axes: list[int]  # of the variables that it depends on
    rows: Counts  # where each level starts in the sample, and where the last ends
    log_chances: Array  # of each level
    centres: Array  # a column for each level: a typical point of the unit cube
    log_sizes: Array  # of the feature itself, at its own rows
    sizes: Array  # of the feature itself, at every row; 0 if it is no part of the integrand
    is_region: bool
    is_unbounded: bool


@dataclass(frozen=True, eq=False)
class FeatureSample:
    region: Region
    u: Array  # a row for each variable: plain draws, then each ascent's particles
    weights: Array  # they total about 1
    terms: Array
    ascents: tuple[Ascent, ...] = ()

    @cached_property
    @np.errstate(all="ignore")
    def plain(self) -> RareValues:
        return RareValues(self.terms, self.weights)

    @property
    def plain_rows(self) -> slice:
        return slice(self.ascents[0].rows[0] if self.ascents else None)

    def floor(self, cells: Counts, draws: Counts, mapped: RareValues | None = None) -> Array:
        """Returns the least standard error that `draws` draws can claim, if they are spread over `cells` cells.

        `mapped` has their values, if they then pass through a learned proposal.
        """
        sources = [mapped] if mapped else [self.plain, *self._alone]
        errors = [source.error(_UNRESOLVED / cells, draws.astype(float), _BIAS_WEIGHT) for source in sources]
        return np.asarray(np.maximum(np.max(errors, axis=0), _BIAS_WEIGHT * self._unexplored))

    @cached_property
    @np.errstate(all="ignore")
    def _alone(self) -> list[RareValues]:
        """Returns each feature's own sizes, since it may lie within the range of the usual values."""
        # Inside a function, a part's size is not what it adds. Whatever exceeds the usual range shows in the terms.
        return [RareValues(np.minimum(each.sizes, self.plain.usual_range), self.weights) for each in self.ascents]

    @cached_property
    def _unexplored(self) -> float:
        ends = [slice(each.rows[-1 - _LAST_LEVELS :][0], each.rows[-1]) for each in self.ascents if each.is_unbounded]
        return sum(float(np.abs(self.weights[rows] * self.terms[rows]).sum()) for rows in ends)

    @np.errstate(all="ignore")
    def _growth(self, ascent: Ascent) -> float:
        """Returns how fast the terms grow along an ascent, if they do so steadily to its end; otherwise 0."""
        count = len(ascent.log_chances)
        if not ascent.is_unbounded or count < _LEAST_LEVELS:
            return 0.0
        kept = np.diff(ascent.rows).min()
        medians = [np.median(np.abs(self.terms[start : start + kept])) for start in ascent.rows[:-1]]

        def growths(first: int, windows: int) -> Array:
            levels = np.linspace(first, count - 2, windows + 1).round().astype(int)  # the last level feels rounding
            return np.asarray(np.diff(np.log(medians)[levels]) / -np.diff(ascent.log_chances[levels]))

        # It may have risen above the background only halfway, but must neither slow down nor come in one step.
        (earlier, later), last = growths(count // 5, 2), growths(2 * count // 5, 3)
        is_steady = later > _STEADY * earlier and last.min() > _EVEN * last.max()
        return float(last.mean()) if is_steady else 0.0

    @cached_property
    def defect(self) -> Defect | None:
        """Returns what steady growth towards a pole, or along a tail, says of plain draws."""
        steep = [ascent for ascent in self.ascents if self._growth(ascent) > _INFINITE_VARIANCE_GROWTH]
        if not steep:
            return None
        growth = max(map(self._growth, steep))
        steepest = [ascent for ascent in steep if self._growth(ascent) > _STEADY * growth][-1]
        if growth < _BARELY_INTEGRABLE_GROWTH:
            kind = DefectKind.INFINITE_VARIANCE
        else:
            kind = DefectKind.DIVERGENT_INTEGRAL if growth > _DIVERGENT_GROWTH else DefectKind.BARELY_INTEGRABLE
        return Defect(kind, f"towards {self._place(steepest.centres[:, -1], steepest.axes)}", is_certain=False)

    def added_to(self, known: ReferenceVariance, is_exact: bool) -> ReferenceVariance:
        """Returns what quadrature knows of plain draws, unless the search has found a defect that tells more."""
        if self.defect is None or (known.defect and known.defect.kind is DefectKind.DIVERGENT_INTEGRAL):
            return known
        # An exact value shows that the integral converges, however steep its pole.
        kind = DefectKind.INFINITE_VARIANCE if is_exact else self.defect.kind
        return ReferenceVariance(defect=replace(self.defect, kind=kind))

    def describe(self, excess: Excess) -> str:
        """Returns what holds an excess, and where, as in “A peak near (0.3, 0.3)”."""
        masses = np.bincount(excess.rows, excess.shares, len(self.terms))
        by_level = [np.add.reduceat(masses[: each.rows[-1]], each.rows[:-1]) for each in self.ascents]
        if not any(levels.any() for levels in by_level):
            return f"A peak or a tail near {self._place(self.u[:, masses.argmax()], list(range(len(self.u))))}"
        # The whole formula leads to the same places as its parts, which know better what they are.
        totals = np.array([levels.sum() for levels in by_level])
        index = np.flatnonzero(totals >= totals.max() / 3)[-1]
        ascent, level = self.ascents[index], int(by_level[index].argmax())
        if ascent.is_region:
            what = "A small region"
        elif ascent.is_unbounded:
            what = "A pole or a tail"
        elif np.abs(ascent.centres[:, -1] - 0.5).max() > _NEAR_FACE:
            what = "A peak or a tail"
        else:
            what, level = "A peak" if excess.mass > 0 else "A dip", -1
        return f"{what} near {self._place(ascent.centres[:, level], ascent.axes)}"

    def _place(self, u: Array, axes: list[int]) -> str:
        plain = self.u[:, self.plain_rows]
        columns = self.region.from_unit(np.column_stack([u, plain[:, :: 1 + plain.shape[1] // _FOR_SPREAD]]))[0]
        named = [self.region.names[axis] for axis in axes[:_MOST_NAMED]]
        values = [_rounded(columns[name][0], columns[name][1:]) for name in named]
        more = ["…"] * (len(axes) > _MOST_NAMED)
        if len(axes) == len(u) > 1:
            return f"({', '.join(values + more)})"
        return ", ".join([f"{pretty(name)} = {value}" for name, value in zip(named, values, strict=True)] + more)


def _rounded(value: float, usual: Array) -> str:
    """Returns a coordinate to two digits of its variable's spread, or of its distance if it lies far out."""
    low, middle, high = np.sort(usual)[[len(usual) // 4, len(usual) // 2, -len(usual) // 4]]
    scale = max(high - low, abs(value - middle))
    return short(round(value, 1 - magnitude(scale)) if 0 < scale < math.inf else value, 9)
