"""Scrambled Sobol points (Sobol's sequence with Matoušek's linear scramble and a digital shift).

SciPy's engine takes half a second to import, holds the GIL and makes one scramble at a time. Here a block of
every scramble is one XOR of a table, on any thread. Points have 52 bits: with 30, the mean is off by 2^-31.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from mcgui.base.arrays import Array
from mcgui.base.assets import RESOURCES

_BITS = 52
_LEVELS = 40
_TABLED_LEVELS = 12  # a longer table leaves the cache, and NumPy copies shorter rows through a buffer
_ONE = np.uint64(0x3FF << _BITS)  # the exponent of the floats in [1, 2)


@cache
def directions(dimensions: int) -> NDArray[np.uint64]:
    """Returns the direction numbers of each dimension, as fractions of 52 bits."""
    lines = [line for line in (RESOURCES / "sobol.txt").read_text(encoding="utf-8").splitlines() if line[0] != "#"]
    rows = [[1] * _LEVELS]
    for line in lines[: dimensions - 1]:
        polynomial, *numbers = map(int, line.split())
        degree = len(numbers)
        while len(numbers) < _LEVELS:
            following = numbers[-degree]
            for back in range(1, degree + 1):
                following ^= (polynomial >> (degree - back) & 1) * (numbers[-back] << back)
            numbers.append(following)
        rows.append(numbers)
    return np.array(rows, dtype=np.uint64) << np.arange(_BITS - 1, _BITS - 1 - _LEVELS, -1, dtype=np.uint64)


class Scrambles:
    """Independent scrambles of the first 2^levels points, to be taken in aligned blocks of at most `widest`."""

    def __init__(self, rng: np.random.Generator, dimensions: int, count: int, levels: int, widest: int) -> None:
        places = np.arange(_BITS - 1, _BITS - 1 - levels, -1, dtype=np.uint64)
        noise = rng.integers(0, 1 << _BITS, (dimensions, count, levels + 1), dtype=np.uint64)
        diagonal = np.uint64(1) << places
        columns = noise[..., :-1] & (diagonal - np.uint64(1)) | diagonal
        digits = directions(dimensions)[:, :levels, None] >> places & np.uint64(1)
        self._directions = np.bitwise_xor.reduce(columns[:, :, None, :] * digits[:, None], axis=-1)
        self._low = min(widest.bit_length() - 1, levels, _TABLED_LEVELS)
        self._table = _combinations(noise[..., -1] | _ONE, self._directions[..., : self._low])

    def points(self, first: int, size: int) -> Array:
        """Returns a row for each dimension, holding `size` points of each scramble in turn."""
        levels = [level for level in range(first.bit_length()) if first >> level & 1]
        start = np.bitwise_xor.reduce(self._directions[..., levels], axis=-1)
        offsets = _combinations(start, self._directions[..., self._low : size.bit_length() - 1])
        u: Array = (self._table[..., None, :size] ^ offsets[..., None]).view(np.float64)
        u -= 1 - 2.0**-53
        return u.reshape(len(u), -1)


def _combinations(start: NDArray[np.uint64], steps: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Returns `start` XOR each subset of the steps, in the order of the binary numbers."""
    table = np.empty((*start.shape, 1 << steps.shape[-1]), dtype=np.uint64)
    table[..., 0] = start
    for level in range(steps.shape[-1]):
        size = 1 << level
        np.bitwise_xor(table[..., :size], steps[..., level, None], out=table[..., size : 2 * size])
    return table
