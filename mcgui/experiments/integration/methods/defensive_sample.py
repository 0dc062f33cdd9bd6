"""Even draws that watch over a proposal while it learns.

A proposal only sees where it already draws, so it can settle on one peak and starve another. A scout that
lands on the other pulls the proposal back; one that it still neglects at the end widens the interval.
"""

import math
from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array, Counts
from mcgui.probability.vegas_map import VegasMap
from mcgui.reference.floors.cells import root_mean_square

_SURPRISE = 8.0  # times the size of a usual term
_MOST_KEPT = 128


@dataclass(frozen=True)
class DefensiveSample:
    places: Array  # in the unit cube, a row for each variable
    heights: Array  # the size of a plain term at each
    sent: int = 0
    hits: int = 0  # of all that were sent, those with a term that is not zero
    total: float = 0.0  # the sum of their sizes
    length: float = 0.0  # the root of the sum of their squares

    @property
    def root_mean_square(self) -> float:
        return self.length / math.sqrt(self.sent)

    @property
    def ess(self) -> float:
        """Roughly how many of them carry the integral."""
        return (self.total / self.length) ** 2 if self.length else 0.0

    def joined(self, places: Array, terms: Array, vegas_map: VegasMap) -> "DefensiveSample":
        """With new ones. Only those that `vegas_map` serves worst are kept."""
        places, heights = np.hstack([self.places, places]), np.append(self.heights, np.abs(terms))
        neglect = heights * vegas_map.traced(places)[1]
        kept = neglect > np.sort(neglect)[-_MOST_KEPT:][0]
        length = math.hypot(self.length, root_mean_square(terms, np.ones(len(terms))))
        hits = self.hits + int(np.count_nonzero(terms))
        return DefensiveSample(
            places[:, kept],
            heights[kept],
            self.sent + len(terms),
            hits,
            self.total + float(np.abs(terms).sum()),
            length,
        )

    def _neglected(self, vegas_map: VegasMap, usual: float) -> tuple[Array, Array, Array]:
        """The uniforms, heights and weights of those whose term under `vegas_map` would be a surprise."""
        u, stretch = vegas_map.traced(self.places)
        rows = self.heights * stretch > _SURPRISE * usual
        return u[:, rows], self.heights[rows], stretch[rows]

    def weighted_terms(self, vegas_map: VegasMap, usual: float, draws: int) -> tuple[Array, Array]:
        """The uniforms and terms of the neglected ones, weighted to count alongside `draws` of the proposal's own."""
        u, heights, stretch = self._neglected(vegas_map, usual)
        return u, heights * stretch * np.sqrt(draws / (draws + self.sent * stretch))

    def floors(self, vegas_map: VegasMap, usual: float, draws: Counts) -> Array:
        """The error from the part of the integral that the neglected ones stand for, after each number of draws."""
        _, heights, stretch = self._neglected(vegas_map, usual)
        shares = heights / self.sent
        # A share has a relative error of 1/√(its expected hits), but those with under one hit can all be missed.
        hits = draws[:, None] / (self.sent * stretch)
        errors, rare = shares / np.sqrt(hits), hits < 1
        missed = np.minimum(np.hypot.reduce(errors * rare, axis=1, initial=0.0), (shares * rare).sum(axis=1))
        return np.asarray(np.hypot(missed, np.hypot.reduce(errors * ~rare, axis=1, initial=0.0)))
