"""Rough draws of a target with few unknowns. They set the axes, so that these hold still however the chains fare."""

import numpy as np

from mcgui.base.arrays import Array
from mcgui.probability.posterior.target import Target
from mcgui.reference.posterior.mode import Landscape

_WORK = 6_000_000  # array elements for each part of a picture, which is a few hundredths of a second
_MOST_UNKNOWNS = 3  # with more, so short a walk from the modes says little
_POINTS, _MOST_STEPS = 768, 48
_MOST_IMPROPER_STEPS = 12  # the points would soon outrun any chain
_LEAST_SHARE = 0.04  # of the points start in each mode, so that the axes take it in
_SHORTEST, _LONGEST = 0.1, 2.0  # steps, as multiples of the gap between two other points
_MOVED_SHARE = 0.75  # of the unknowns in one step, so that a refused count does not hold back the others
_LONGEST_JUMP = 1000.0  # of a discrete unknown


def affordable(target: Target) -> int:
    """Returns at how many points one part of a picture may evaluate the density."""
    return _WORK // target.work


def pilot_values(target: Target, landscape: Landscape) -> Array | None:
    """Returns values from around the modes, after Metropolis steps along the gaps between them (ter Braak, 2006)."""
    if len(target.unknowns) > _MOST_UNKNOWNS:
        return None
    rng, space, size = np.random.default_rng(0), landscape.space, target.continuous
    shares = np.fmax([mode.share for mode in landscape.modes], _LEAST_SHARE)
    parts = []
    for mode, share in zip(landscape.modes, shares / shares.sum(), strict=True):
        parts.append(around := mode.point[:, None].repeat(int(share * _POINTS) + 1, axis=1))
        around[:size] += mode.root @ rng.standard_normal((size, around.shape[1]))
    points = np.hstack(parts)
    steps, count = min(_MOST_STEPS, affordable(target) // _POINTS), points.shape[1]
    steps = min(steps, _MOST_IMPROPER_STEPS) if landscape.improper else steps
    here = space.log_density(points) if steps else np.zeros(count)
    for _ in range(steps):
        gaps = points[:, rng.permutation(count)] - points[:, rng.permutation(count)]
        gaps *= _SHORTEST * (_LONGEST / _SHORTEST) ** rng.random(count)
        gaps[size:] = np.rint(rng.standard_normal(gaps[size:].shape) * _LONGEST_JUMP ** rng.random(count) ** 2)
        proposed = points + gaps * (rng.random(gaps.shape) < _MOVED_SHARE)
        there = space.log_density(proposed)
        accepted = np.log(rng.random(count)) < there - here
        points, here = np.where(accepted, proposed, points), np.where(accepted, there, here)
    is_inside = here > -np.inf
    return space.values(points[:, is_inside] if is_inside.any() else points)
