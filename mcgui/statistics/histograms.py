"""Histograms as they stood at every checkpoint. The first and last counts are of draws beyond the axis."""

import numpy as np

from mcgui.base.append_only import AppendOnlyTable
from mcgui.base.arrays import Array, Counts, Indices


def count_by_row(places: Array, rows: Indices | int, row_count: int, bins: int) -> Array:
    """Returns the counts in each row. `places` is in bin widths from the first edge, and is overwritten."""
    places += 1
    slots = np.clip(places, 0, bins + 1, out=places).astype(np.intp)
    if row_count > 1:
        slots += rows * (bins + 2)
    return np.bincount(slots.ravel(), minlength=row_count * (bins + 2)).reshape(row_count, -1).astype(float)


def counts_at(x: Array, edges: Array, cuts: Counts) -> Array:
    """Returns the counts in even bins after each cut, and after the whole of `x`."""
    places = (x - edges[0]) * ((len(edges) - 1) / (edges[-1] - edges[0]))
    rows = np.repeat(np.arange(len(cuts) + 1), np.diff([0, *cuts.tolist(), len(x)])) if len(cuts) else 0
    return count_by_row(places, rows, len(cuts) + 1, len(edges) - 1).cumsum(axis=0)


class RunningCounts(AppendOnlyTable):
    _total: Array | float = 0.0

    def add(self, counts: Array) -> Array:
        """Adds what `counts_at` gave for the next block, and returns the counts at every checkpoint so far."""
        counts = counts + self._total
        self._total = counts[-1]
        self.append(counts[:-1])
        return self.view()
