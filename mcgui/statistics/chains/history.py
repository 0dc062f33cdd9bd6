"""The draws of chains in bounded memory. Once it is full, neighbouring rows merge into batches twice as long."""

import numpy as np

from mcgui.base.arrays import Array


class History:
    """Arrays are (batch, quantity, chain). A batch has `stride` draws, of which the first is kept."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity + capacity % 2
        self.count, self.stride = 0, 1
        self._draws = np.empty((0, 0, 0))
        self._sums: Array | None = None  # then squares; while batches are single draws, there is no need of them

    def add(self, block: Array) -> Array:
        """Takes more draws, and returns their distances from the pivot."""
        if not self.count:
            self._draws = np.empty((self._capacity, *block.shape[1:]))
            # Sums are of distances from this, so that a large mean does not swamp a small spread.
            self.pivot = np.nan_to_num(np.sort(block[-1])[:, [block.shape[2] // 2]], posinf=0.0, neginf=0.0)
            self.least, self.greatest = block[0, :, 0], block[0, :, 0]
        self.least = np.minimum(self.least, block.min(axis=0).min(axis=1))
        self.greatest = np.maximum(self.greatest, block.max(axis=0).max(axis=1))
        while self.count + len(block) > self._capacity * self.stride:
            self._merge()
        kept, first = block[-self.count % self.stride :: self.stride], -(-self.count // self.stride)
        self._draws[first : first + len(kept)] = kept
        distances = block - self.pivot
        if self._sums is not None:
            self._add_sums(self._sums, distances)
        self.count += len(block)
        return np.asarray(distances)

    def _add_sums(self, sums: Array, distances: Array) -> None:
        for start in range(-(self.count % self.stride), len(distances), self.stride):
            part, batch = distances[max(start, 0) : start + self.stride], (self.count + start) // self.stride
            sums[0, batch] += part.sum(axis=0)
            sums[1, batch] += np.einsum("iqc,iqc->qc", part, part)

    def _merge(self) -> None:
        if self._sums is None:
            self._sums = np.zeros((2, *self._draws.shape))
            self._sums[0, : self.count] = self.draws - self.pivot
            self._sums[1] = np.square(self._sums[0])
        half = self._capacity // 2
        self._sums[:, :half] = self._sums[:, ::2] + self._sums[:, 1::2]
        self._sums[:, half:] = 0
        # A new array, since states share the old one.
        self._draws = np.concatenate([self._draws[::2], self._draws[:half]])
        self.stride *= 2

    @property
    def draws(self) -> Array:
        """Returns the kept draws, which never change."""
        return self._draws[: -(-self.count // self.stride)]

    def batches(self) -> tuple[Array, Array]:
        """Returns the sums of the whole batches, and their sums of squares, about the pivot."""
        if self._sums is None:
            return (distances := self.draws - self.pivot), np.square(distances)
        sums, squares = self._sums[:, : self.count // self.stride]
        return sums, squares
