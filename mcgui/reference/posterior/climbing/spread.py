"""How wide a peak is, from how far the log density takes to drop. A Hessian says nothing of a wall, kink or plateau."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array, Mask
from mcgui.reference.posterior.climbing.climb import newton_frames
from mcgui.reference.posterior.surface import Surface

_DROP, _DROP_SDS = 2.0, 2.0  # a normal log density drops by this much in so many sds
_NEARLY_NORMAL = 2.0  # a drop within this factor of the expected one needs no search
_LADDER = np.array([1.0, 2, 3, 5, 8, 12, 18, 26, 40, 64, 100])  # doublings of the distance, outwards or inwards
_SECTIONS = np.arange(1, 4) / 4
_FINE = 0.3  # doublings, to which a distance is found
_SURPRISE = math.log(3)  # a width further than this from the frame's casts doubt on its directions too
_MOST_TURNS = 3
_LOPSIDED = 4.0  # a peak whose one side is so many times the other may be against a wall


@dataclass(frozen=True, eq=False)
class Peak:
    place: Array
    height: float
    frame: Array  # principal directions, one to a row and each one sd long
    log_mass: float  # up to a constant


def measure(surface: Surface, places: Array, heights: Array, frames: Array) -> list[Peak]:
    """Returns the peaks at these places, given a guess at the frame of each."""
    if not surface.continuous:
        return [Peak(p, float(h), f, float(h)) for p, h, f in zip(places, heights, frames, strict=True)]
    places, heights = places.copy(), heights.copy()
    frames, is_doubtful = _fitted(surface, places, heights, _principal(frames))
    volumes = np.linalg.slogdet(frames)[1]
    doubtful = np.flatnonzero(is_doubtful)
    for _ in range(_MOST_TURNS):
        if not len(doubtful):
            break
        moved, reached = places[doubtful], heights[doubtful]
        turned = newton_frames(surface, moved, frames[doubtful], difference=1.0)[0]
        turned = _fitted(surface, moved, reached, _principal(turned))[0]
        # Of all frames that reach to one contour, those with no cross terms have the most volume.
        gains = np.linalg.slogdet(turned)[1] - volumes[doubtful]
        is_better = gains + reached > heights[doubtful]
        better = doubtful[is_better]
        places[better], heights[better], frames[better] = moved[is_better], reached[is_better], turned[is_better]
        volumes[better] += gains[is_better]
        doubtful = doubtful[is_better & (gains > _SURPRISE)]
    return [Peak(p, float(h), f, float(h + v)) for p, h, f, v in zip(places, heights, frames, volumes, strict=True)]


def _principal(frames: Array) -> Array:
    """Returns frames of the same covariance whose directions are at right angles."""
    scaled = np.nan_to_num(frames / np.abs(frames).max(axis=(1, 2), keepdims=True))
    return np.asarray(np.linalg.eigh(scaled @ scaled.swapaxes(1, 2))[1].swapaxes(1, 2) @ frames)


def _fitted(surface: Surface, places: Array, heights: Array, frames: Array) -> tuple[Array, Mask]:
    """Returns the frames at their measured lengths, and which were far out. It moves places off walls, in place."""
    count, size = frames.shape[:2]
    owners = np.repeat(np.arange(count), 2 * size)
    rays = _DROP_SDS * np.hstack([frames, -frames]).reshape(-1, size)
    distances = _distances(surface, places[owners], heights[owners], rays).reshape(count, 2, size)
    ahead, behind = distances[:, 0], distances[:, 1]
    is_lopsided = np.maximum(ahead, behind) > _LOPSIDED * np.minimum(ahead, behind)
    if surface.target.has_walls and is_lopsided.any():
        # An average of points inside a convex region is inside it too.
        shifts = is_lopsided * (ahead - behind) / np.maximum(is_lopsided.sum(axis=1, keepdims=True), 2)
        tries = surface.moved(places, (shifts[:, None] @ frames)[:, 0])
        reached = surface.heights(tries)
        is_inside = reached > heights - _DROP
        places[is_inside], heights[is_inside] = tries[is_inside], reached[is_inside]
    widths = (ahead + behind) / 2
    return frames * widths[:, :, None], np.asarray((np.abs(np.log(widths)) > _SURPRISE).any(axis=1))


def _distances(surface: Surface, origins: Array, heights: Array, rays: Array) -> Array:
    """Returns how many of its own lengths each ray goes before the log density has dropped by `_DROP`."""
    drops = heights - surface.along(origins, rays, np.ones((len(rays), 1)))[:, 0]
    distances = np.sqrt(_DROP / drops)
    odd = np.flatnonzero(~(np.abs(np.log(drops / _DROP)) < math.log(_NEARLY_NORMAL)))
    if not len(odd):
        return np.asarray(distances)
    is_short = drops[odd] < _DROP
    # In doublings from the ray's own length: the drop is on one side of the mark at `near`, and on the other at `far`.
    near, far = np.zeros(len(odd)), np.where(is_short, 1, -1) * _LADDER[-1]
    rungs, open_ = np.sign(far)[:, None] * _LADDER, np.arange(len(odd))
    while len(open_):
        ray = odd[open_]
        has_dropped = surface.along(origins[ray], rays[ray], 2**rungs) <= heights[ray, None] - _DROP
        has_crossed = np.column_stack([has_dropped == is_short[open_, None], np.ones(len(ray), dtype=bool)])
        first, rows = has_crossed.argmax(axis=1), np.arange(len(ray))
        rungs = np.column_stack([near[open_], rungs, far[open_]])
        near[open_], far[open_] = rungs[rows, first], rungs[rows, first + 1]
        open_ = np.flatnonzero(np.abs(far - near) > _FINE)
        rungs = near[open_, None] + (far - near)[open_, None] * _SECTIONS
    distances[odd] = 2 ** ((near + far) / 2)
    return np.asarray(distances)
