"""Quick draws for the rules of walks, which spend most of their time on noise."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from mcgui.base.arrays import Array, Mask
from mcgui.base.streams import random_bits, uniforms
from mcgui.language.distributions.families import FAMILIES
from mcgui.language.distributions.family import Family
from mcgui.language.evaluation.formula import plain_formula
from mcgui.probability.program.steps import Registers, Sample, Step

_MANY = 2048  # draws; fewer do not repay the extra calls
_FAR_TAIL = 1 << 12  # of 2³² values; below it a radius is drawn again in full precision, so that no tail is cut off


def normals(rng: np.random.Generator, n: int, mean: Any, sd: Any) -> Array:
    """Returns draws by Box–Muller in float32, whose logarithms and sines make it three times as fast as NumPy's."""
    half = (n + 1) // 2
    words = random_bits(rng, (1, 2 * half), "<u4")[0]
    radii = words[:half].astype(np.float32)
    radii *= np.float32(2.0**-32)
    if words[:half].min() < _FAR_TAIL:
        far = np.flatnonzero(words[:half] < _FAR_TAIL)
        radii[far] = uniforms(rng, len(far)) * (_FAR_TAIL * 2.0**-32)
    np.log(radii, out=radii)
    radii *= np.float32(-2)
    np.sqrt(radii, out=radii)
    angles = words[half:].view("<i4").astype(np.float32)
    angles *= np.float32(math.tau * 2.0**-32)
    pairs = np.empty((2, half), dtype=np.float32)
    np.cos(angles, out=pairs[0])
    np.sin(angles, out=pairs[1])
    pairs *= radii
    drawn = pairs.ravel()[:n].astype(float)
    if np.ndim(sd) or sd != 1:
        drawn *= sd
    if np.ndim(mean) or mean:
        drawn += mean
    return drawn


def tosses(rng: np.random.Generator, n: int, p: Any) -> Mask:
    """Returns which coins fall heads. One random byte settles nearly every one, and a full uniform settles the ties."""
    if n < _MANY or np.ndim(p) or p == 1:
        return np.asarray(rng.random(n) < p)
    whole, rest = divmod(float(p) * 256, 1)
    first = random_bits(rng, (1, n), "u1")[0]
    heads, ties = first < int(whole), (first == int(whole)).nonzero()[0]
    heads[ties] = rng.random(len(ties)) < rest
    return np.asarray(heads)


def coins(rng: np.random.Generator, n: int, p: Any) -> Array:
    return tosses(rng, n, p).astype(float)


def _sample(family: Family, rng: np.random.Generator, n: int, parameters: list[Any]) -> Any:
    if family.name == "Bernoulli":
        return coins(rng, n, *parameters)
    if family.name == "Normal" and n >= _MANY:
        return normals(rng, n, *parameters)
    return family.sample(rng, n, *parameters) if family.sample else family.quantile(uniforms(rng, n), *parameters)


def direct_draw(step: Step) -> Callable[[Registers, np.random.Generator, int], Any] | None:
    """Returns a draw straight from the family, if a step is one plain family. It is NaN where that does not exist."""
    if not isinstance(step, Sample) or step.shape.is_vector or len(step.terms) > 1 or step.terms[0].shift is not None:
        return None
    family, args = FAMILIES[step.terms[0].call.op], [plain_formula(arg) for arg in step.terms[0].call.args]
    if family.name == "DiscreteUniform" and not step.uses:
        return None  # the step has a quicker way with dice

    def draw(registers: Registers, rng: np.random.Generator, runs: int) -> Any:
        parameters = [arg(registers) for arg in args]
        valid = np.asarray(family.valid(*parameters))
        if np.count_nonzero(valid) == valid.size:
            return _sample(family, rng, runs, parameters)
        drawn, kept = np.full(runs, np.nan), np.flatnonzero(np.broadcast_to(valid, runs))
        if len(kept):
            drawn[kept] = _sample(
                family, rng, len(kept), [each[kept] if np.ndim(each) else each for each in parameters]
            )
        return drawn

    return draw
