"""History that snapshots share without copying it."""

from __future__ import annotations

import numpy as np

from mcgui.base.arrays import Array


class AppendOnlyTable:
    """An append-only table. What `view` returned never changes, so snapshots can share it."""

    def __init__(self) -> None:
        self._buffer = np.empty((0, 0))
        self._length = 0

    def append(self, rows: Array) -> None:
        end = self._length + len(rows)
        if end > len(self._buffer):
            grown = np.empty((2 * end, rows.shape[1]), order="F")  # rows arrive, and are read, as columns
            if self._length:
                grown[: self._length] = self.view()
            self._buffer = grown
        if len(rows):
            self._buffer[self._length : end] = rows
        self._length = end

    def view(self) -> Array:
        return self._buffer[: self._length]
