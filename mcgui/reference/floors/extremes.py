"""In two or three variables: the variance of the rarest values that a term can take.

Spreading points evenly does nothing for a peak or a corner that is smaller than a cell, and the draws may all
miss it. What quadrature finds there is a floor under the error of such methods.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mcgui.base.arrays import Array, Counts
from mcgui.reference.integrand import RARE


@dataclass(frozen=True, eq=False)
class Extremes:
    unit: float
    parts: list[Array]  # rows of values, in that unit, and of their chances

    @cached_property
    def tails(self) -> tuple[Array, Array]:
        """From the highest value down, and from the lowest up."""
        table = np.hstack(self.parts)
        table = table[:, np.argsort(table[0])]
        return table[:, ::-1], table

    def floor(self, cells: Counts, draws: Counts) -> Array:
        """The standard error that values rarer than half a cell give `draws` draws."""
        variances = np.zeros(len(cells))
        for values, chances in self.tails:
            ends = np.searchsorted(chances.cumsum(), 0.5 / cells)
            for row, end in enumerate(ends.tolist()):
                if 0 < end < len(values) and 0.5 / cells[row] < RARE:
                    variances[row] += np.einsum("i,i", chances[:end], np.square(values[:end] - values[end]))
        return np.asarray(np.sqrt(variances / draws) * self.unit)
