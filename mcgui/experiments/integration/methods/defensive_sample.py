"""Even draws that watch over a proposal while it learns.

A proposal only sees where it already draws, so it can settle on one peak and starve another. An even draw that
lands on the other pulls the proposal back.
"""

from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array
from mcgui.probability.vegas_map import VegasMap

_SURPRISE = 8.0  # times the size of a usual term
_MOST_KEPT = 128


@dataclass(frozen=True)
class DefensiveSample:
    places: Array  # in the unit cube, a row for each variable
    heights: Array  # the size of a plain term at each
    sent: int = 0

    def joined(self, places: Array, terms: Array, vegas_map: VegasMap) -> "DefensiveSample":
        """Returns the sample with new draws. Only those that `vegas_map` serves worst are kept."""
        places, heights = np.hstack([self.places, places]), np.append(self.heights, np.abs(terms))
        neglect = heights * vegas_map.traced(places)[1]
        kept = neglect > np.sort(neglect)[-_MOST_KEPT:][0]
        return DefensiveSample(places[:, kept], heights[kept], self.sent + len(terms))

    def weighted_terms(self, vegas_map: VegasMap, usual: float, draws: int) -> tuple[Array, Array]:
        """Returns the uniforms and terms of those that would be a surprise, to count beside `draws` of the map's."""
        u, stretch = vegas_map.traced(self.places)
        rows = self.heights * stretch > _SURPRISE * usual
        return u[:, rows], (self.heights * stretch * np.sqrt(draws / (draws + self.sent * stretch)))[rows]
