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
    stretch: Array  # the weight of each under the latest map
    sent: int = 0

    def joined(self, places: Array, terms: Array, vegas_map: VegasMap) -> "DefensiveSample":
        """Returns the sample with new draws. Only those that `vegas_map` serves worst are kept."""
        places, heights = np.hstack([self.places, places]), np.append(self.heights, np.abs(terms))
        neglect = heights * (stretch := vegas_map.rough_stretch(places))
        kept = neglect > np.sort(neglect)[-_MOST_KEPT:][0]
        return DefensiveSample(places[:, kept], heights[kept], stretch[kept], self.sent + len(terms))

    def weighted_terms(self, vegas_map: VegasMap, usual: float, draws: int) -> tuple[Array, Array]:
        """Returns the uniforms and terms of those that would be a surprise, to count beside `draws` of the map's."""
        rows = self.heights * self.stretch > _SURPRISE * usual
        places, heights, stretch = self.places[:, rows], self.heights[rows], self.stretch[rows]
        u = vegas_map.rough_inverse(places) if len(heights) else places
        return u, heights * stretch * np.sqrt(draws / (draws + self.sent * stretch))
