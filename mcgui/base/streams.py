"""Random streams. The seed and a block's place decide its numbers; nothing else does."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcgui.base.arrays import Array


@dataclass(frozen=True)
class Stream:
    seed: int
    path: tuple[int, ...] = ()

    def child(self, *steps: int) -> Stream:
        return Stream(self.seed, self.path + steps)

    def generator(self, *steps: int) -> np.random.Generator:
        return np.random.Generator(np.random.SFC64(np.random.SeedSequence(self.seed, spawn_key=self.path + steps)))


# For looking at a problem before it runs: what is found must not depend on the user's seed.
PILOT = Stream(0, (2**31,))
_MOST_SMALL, _FEW = 2048, 2048  # with a larger count too many are drawn again, and fewer draws do not repay the calls
_OFF_ZERO = 2.0**-55  # a quarter of the step between draws, so the largest does not round up to 1


def uniforms(rng: np.random.Generator, n: int) -> Array:
    """Returns uniform draws that are never 0, where quantiles and singular integrands are infinite."""
    u = rng.random(n)
    u += _OFF_ZERO
    return u


def random_bits(rng: np.random.Generator, shape: tuple[int, int], dtype: str) -> Any:
    """Returns small integers, cutting several from each 64-bit draw."""
    count = shape[0] * shape[1]
    words = rng.bit_generator.random_raw(-(-count * np.dtype(dtype).itemsize // 8))
    return np.asarray(words, dtype="<u8").view(dtype)[:count].reshape(shape)


def even_integers(rng: np.random.Generator, count: int, n: int) -> NDArray[np.integer]:
    """Returns `n` draws from 0 to `count` − 1, by Lemire's method on whole arrays, with four from each random word."""
    if count > _MOST_SMALL or n < _FEW:
        return rng.integers(count, size=n)
    words = rng.bit_generator.random_raw((n + 3) // 4).view(np.uint16)[:n]
    drawn = words.astype(np.uint32)
    drawn *= count
    drawn >>= 16
    words *= count  # which leaves the low half of each product
    (uneven,) = (words < (1 << 16) % count).nonzero()
    if len(uneven):
        drawn[uneven] = rng.integers(count, size=len(uneven))
    return drawn.view(np.int32)  # which becomes a float twice as fast
