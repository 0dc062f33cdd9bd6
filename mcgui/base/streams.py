"""Random streams. The seed and a block's place decide its numbers; nothing else does."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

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
_OFF_ZERO = 2.0**-55  # a quarter of the step between draws, so the largest does not round up to 1


def uniforms(rng: np.random.Generator, n: int) -> Array:
    """Returns uniform draws that are never 0, where quantiles and singular integrands are infinite."""
    u = rng.random(n)
    u += _OFF_ZERO
    return u
