"""Finding a direction in which a target's mass has no end.

A tube around a ray has infinite mass if the density along it falls no faster than 1/distance, and a cone in d
dimensions if it falls no faster than 1/distance^d. Rays start off the peak, since along the very middle of a funnel
the density may rise while the mass vanishes.
"""

from __future__ import annotations

import math

import numpy as np

from mcgui.base.arrays import Array, Indices, Mask
from mcgui.base.numbers import short
from mcgui.language.writing import pretty
from mcgui.reference.posterior.climbing.climb import newton_frames
from mcgui.reference.posterior.surface import Surface

_REACH = 1e11  # in widths; further out, rounding alone takes a ray off a ridge
_LEAST_TRAVEL = 1e3  # a ray that is measured in the widths of a pole may never leave it
_LOG_REACH = 30.0  # for a log or a logit: as far, and short of where 1 − x has no digits left
_LOG_REACH_AT_BOUND = 20.0  # the log of the gap to a bound other than 0 that still has seven digits
_LOG_ROOM = 18.0  # a ray starts at least this far short of that
_SAFE_EXPONENTS, _OVERFLOWING = (100.0, 200.0), 2000.0
_RUNGS = 12  # in three groups, of which the highest are compared, in case of waves
# Their shares of a ray. Either way they span about the last three decades of the unknown, or a little more.
_LOG_SHARES, _LINEAR_SHARES = np.linspace(0.7, 1, _RUNGS), np.geomspace(1e-3, 1, _RUNGS)
_STEADY = 0.98  # a rise in a logarithm that slows by more than this will turn, as a log-normal's does
LEAST_POWER = 0.01  # x^−1.01 is taken as proper, and x^−1.005 as not
_LEAST_LOG_SLOPE = 1e-5  # the log of a Gamma(0.001, 0.001) falls a hundred times as fast
_PLAIN_FALL = 30.0  # over the last half of a ray; more than a power or a wave explains
_OFFSET = 0.3  # in widths
_CONES, _MOST_SCALES = 4, 4
_SHARPEST, _LEAST_WIDTH = 1e-13, 1e-25  # a peak narrower than either, relatively or outright, may be a pole
_POLE_DISTANCES = (1e1, 1e3, 1e5)  # in that resolution; at a pole, both gaps between them show the same power
_RIDGE, _RIDGE_ROUNDS = 1e3, 2  # a direction of so many widths may be a ridge that the frame has not quite caught
_NAMED_SHARE, _MOST_NAMED = 1e-3, 3  # unknowns that take less part in a direction are not named


def endless_direction(
    surface: Surface, place: Array, frame: Array, others: Array, rng: np.random.Generator
) -> Array | None:
    """Returns a direction from `place` with infinite mass, among the axes, the frame's, `others` and a few cones."""
    size, count = surface.continuous, len(place)
    widths = np.ones(count)
    widths[:size] = _conditional_widths(surface, place, frame)
    offset = _OFFSET * widths[:size] * rng.uniform(0.5, 1, size) / math.sqrt(max(size, 1))
    origins = surface.moved(place, np.array([offset, -offset, 0 * offset]))
    least, greatest = _last_logs(surface)
    logs = np.flatnonzero(surface.is_logarithm)
    origins[:2, logs] = np.minimum(np.maximum(origins[:2, logs], least + _LOG_ROOM), greatest - _LOG_ROOM)
    origin = origins[np.isfinite(surface.heights(origins)).argmax()]

    is_open = np.isinf(surface.bounds).any(axis=0) | (np.arange(count) < size)
    is_linear = np.arange(count) >= size
    is_linear[:size] = ~surface.is_logarithm
    slanted = np.zeros((size + 1, count))
    slanted[:, :size] = np.vstack([frame, _ridge(surface, place, frame, widths[:size])])
    slanted = np.vstack([slanted, others])
    # Logarithms move alone and at one pace. One that crept along could still be gaining where the ray has to end.
    shares = np.abs(slanted) / widths
    logarithms = np.sign(slanted) * (~is_linear & (shares > shares.max(axis=1, keepdims=True) / 2))
    lines = np.vstack([slanted * is_linear, logarithms])
    lines = np.vstack([np.eye(count)[is_open], lines[np.count_nonzero(lines, axis=1) > 1]])
    cones = rng.standard_normal((_CONES if is_linear.sum() > 1 else 0, count)) * widths * is_linear
    rays = np.vstack([lines, -lines, cones])
    powers = np.concatenate([np.ones(2 * len(lines)), np.full(len(cones), is_linear.sum())])
    endless = np.flatnonzero(_never_falls(surface, origin, rays, widths, powers))
    if not len(endless):
        exponent = _endless_exponent(surface, origin)
        return _endless_scale(surface, origin, widths, rng) if exponent is None else exponent
    shares = np.abs(rays[endless[0]]) / widths
    return np.where(shares >= _NAMED_SHARE * shares.max(), rays[endless[0]], 0.0)


def _conditional_widths(surface: Surface, place: Array, frame: Array) -> Array:
    """Returns each coordinate's sd with the others held still, or its size if that is less."""
    sizes = surface.sizes(place)
    try:
        widths = 1 / np.linalg.norm(np.linalg.inv(frame), axis=1)
    except np.linalg.LinAlgError:
        return sizes
    return np.where((widths > 0) & (widths < sizes), widths, sizes)


def _ridge(surface: Surface, place: Array, frame: Array, widths: Array) -> Array:
    """Returns the longest direction as it is seen from far along it, where a ridge that bends has straightened."""
    ridge = np.zeros(surface.continuous)
    for _ in range(_RIDGE_ROUNDS if len(frame) > 1 else 0):
        lengths = (np.abs(frame) / widths).max(axis=1)
        if not (ridge.any() or lengths.max() > _RIDGE):
            break
        frame = frame / np.maximum(lengths[:, None] / _RIDGE**2, 1)
        longest = frame[lengths.argmax()]
        ends = surface.moved(place, np.array([longest, -longest]))
        place = ends[surface.heights(ends).argmax()]
        frame = newton_frames(surface, place[None], frame[None], difference=0.25)[0][0]
        ridge = frame[(np.abs(frame) / widths).max(axis=1).argmax()]
    return ridge


def _never_falls(surface: Surface, origin: Array, rays: Array, widths: Array, powers: Array) -> Mask:
    logs = np.flatnonzero(surface.is_logarithm)
    cannot_stray = (np.count_nonzero(rays, axis=1) == 1) | (powers > 1)
    reaches = _REACH * np.maximum(widths, cannot_stray[:, None])
    for side, last in zip((-1, 1), _last_logs(surface), strict=True):
        room = np.minimum(side * (last - origin[logs]), _LOG_REACH)
        reaches[:, logs] = np.where(side * rays[:, logs] > 0, np.where(room > _LOG_ROOM / 2, room, 0), reaches[:, logs])
    limits = reaches / np.abs(rays)
    ends, is_logarithmic = limits.min(axis=1), np.isin(limits.argmin(axis=1), logs)
    origins = np.broadcast_to(origin, rays.shape)

    is_endless = np.zeros(len(rays), dtype=bool)
    halfway, last = surface.along(origins, rays, ends[:, None] * [0.5, 1]).T
    travels = ends * (np.abs(rays) * (limits * _NAMED_SHARE <= ends[:, None])).max(axis=1)
    is_long = travels > np.where(is_logarithmic, 0, _LEAST_TRAVEL)
    slow = np.flatnonzero((halfway - last < _PLAIN_FALL + powers) & np.isfinite(halfway) & is_long)
    if len(slow):
        is_logarithmic = is_logarithmic[slow, None]
        shares = np.where(is_logarithmic, _LOG_SHARES, _LINEAR_SHARES)
        heights = surface.along(origins[slow], rays[slow], ends[slow, None] * shares)
        least_fall = np.where(
            is_logarithmic, _LEAST_LOG_SLOPE * _LOG_REACH * shares, (powers[slow, None] + LEAST_POWER) * np.log(shares)
        )
        masses = heights + least_fall
        first, middle, final = masses.reshape(len(slow), 3, -1).max(axis=2).T
        is_turning = is_logarithmic[:, 0] & (final - middle < _STEADY * (middle - first))
        is_endless[slow] = (final > first) & ~is_turning
    return is_endless


def _endless_exponent(surface: Surface, origin: Array) -> Array | None:
    """Returns an axis along which the density is level until it overflows, as when the unknown is inside an exp."""
    if surface.target.has_walls:
        return None
    axes = np.eye(len(origin))[np.flatnonzero(~surface.is_logarithm)]
    rays = np.vstack([axes, -axes])
    rays = rays[np.isinf(surface.heights(origin + _OVERFLOWING * rays))]
    far = surface.heights(origin * (rays == 0) + np.array(_SAFE_EXPONENTS)[:, None, None] * rays)
    level = np.flatnonzero(np.abs(far[1] - far[0]) < _LEAST_LOG_SLOPE)
    return np.asarray(rays[level[0]]) if len(level) else None


def _endless_scale(surface: Surface, origin: Array, widths: Array, rng: np.random.Generator) -> Array | None:
    """Returns the axis of a scale whose growth widens other unknowns as fast as it lowers the density."""
    axes = np.eye(len(origin))[: surface.continuous]
    linear = axes[~surface.is_logarithm] * widths
    scales = axes[surface.is_logarithm & np.isinf(surface.bounds[1] - surface.bounds[0])[: surface.continuous]]
    if not (len(linear) and len(scales)):
        return None
    reaches = _LOG_REACH * np.array([0.6, 0.7, 0.8])
    far = origin + reaches[:, None, None] * scales
    heights = surface.heights(far)
    slopes = (heights[2] - heights[1]) / (reaches[2] - reaches[1])
    for index in np.flatnonzero(slopes + len(linear) > -LEAST_POWER)[:_MOST_SCALES]:
        steps = _OFFSET * np.exp(reaches)[:, None, None] * linear
        widens = surface.heights(far[0, index] + steps[0]) > heights[0, index] - _PLAIN_FALL
        cone = surface.heights(far[:, index] + rng.uniform(0.5, 1, widens.sum()) @ steps[:, widens])
        rises = np.diff(cone + (widens.sum() + _LEAST_LOG_SLOPE) * reaches)
        if widens.any() and rises[1] > max(_STEADY * rises[0], 0):
            return np.asarray(scales[index])
    return None


def pole(surface: Surface, summit: Array, frame: Array, rng: np.random.Generator) -> str:
    """Returns where the density rises without end too fast to have a finite mass, if a summit is such a place."""
    size = surface.continuous
    resolution = np.maximum(_SHARPEST * np.abs(summit[:size]), _LEAST_WIDTH)
    rows = np.flatnonzero(np.abs(frame).max(axis=0, initial=0) < resolution)
    if not len(rows):
        return ""
    direction = np.zeros(size)
    direction[rows] = rng.uniform(0.5, 1, len(rows)) * resolution[rows]
    distances = np.array([_POLE_DISTANCES] * 2)
    heights = surface.along(np.array([summit, summit]), np.array([direction, -direction]), distances)
    powers = -np.diff(heights) / np.diff(np.log(distances))
    is_power = np.abs(powers[:, 0] - powers[:, 1]) < LEAST_POWER * powers[:, 1]
    if not (is_power & (powers[:, 1] > len(rows) - LEAST_POWER)).any():
        return ""
    values = surface.values(summit[None])[0]
    return near(surface, np.where(np.abs(values) < _LEAST_WIDTH, 0.0, values), rows)


def near(surface: Surface, values: Array, rows: Indices) -> str:
    """Returns where these unknowns are, as in “near a = 0”."""
    return "near " + ", ".join(f"{pretty(surface.target.unknowns[row].label)} = {short(values[row])}" for row in rows)


def _last_logs(surface: Surface) -> tuple[Array, Array]:
    """Returns the least and the greatest value of each logarithmic coordinate that rounding leaves usable."""
    low, high = (bound[: surface.continuous][surface.is_logarithm] for bound in surface.bounds)
    is_logit = np.isfinite(low) & np.isfinite(high)
    scale = np.where(is_logit, high - low, 1.0)
    nearest = np.where(np.isfinite(low), low, high)
    least = np.log(np.abs(nearest) / scale) - _LOG_REACH_AT_BOUND
    return least, np.where(is_logit, _LOG_REACH_AT_BOUND - np.log(np.maximum(np.abs(high) / scale, 1)), np.inf)


def describe(surface: Surface, place: Array, direction: Array) -> str:
    """Returns where a direction leads, as in “as a falls and b grows”."""
    rows = np.flatnonzero(direction)
    step = direction / np.abs(direction[rows] / np.maximum(np.abs(place[rows]), 1)).max()
    before, after = surface.values(surface.moved(place, np.array([0 * step, step])))
    parts = []
    for row in rows[:_MOST_NAMED]:
        unknown = surface.target.unknowns[row]
        is_rising = after[row] > before[row] if after[row] != before[row] else direction[row] > 0
        end = unknown.high if is_rising else unknown.low
        verb = f"nears {short(end)}" if math.isfinite(end) else "grows" if is_rising else "falls"
        parts.append(f"{pretty(unknown.label)} {verb}")
    if len(rows) > _MOST_NAMED:
        parts.append("others follow")
    return "as " + " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
