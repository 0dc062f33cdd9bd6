"""Finding a target's modes before any chain moves."""

from __future__ import annotations

import math

import numpy as np

from mcgui.base.arrays import Array, Indices, Mask
from mcgui.base.errors import SettingsError
from mcgui.base.streams import PILOT
from mcgui.probability.posterior.target import Target
from mcgui.reference.posterior.climbing.climb import Climbers, climb, newton_frames
from mcgui.reference.posterior.climbing.spread import Peak, measure
from mcgui.reference.posterior.climbing.starts import choose_starts, exchanges, neighbours, special_starts, start_count
from mcgui.reference.posterior.improper import describe, endless_direction, pole
from mcgui.reference.posterior.mode import Landscape, Mode
from mcgui.reference.posterior.ridges import endless_ridge
from mcgui.reference.posterior.surface import Surface

MOST_MODES = 32
_LEAST_SHARE = 1e-6
_LEAST_DOUBTFUL_SHARE = 0.01  # for a place that is not a summit, and may be only the flank of another mode
_MOST_SEARCHES = 3
_PROMISING = 25.0  # a place that is less far below the top may lie on the flank of a mode that matters
_MOST_REFITS = 2
_BETWEEN = np.array([0.03, 0.13, 0.29, 0.47, 0.62, 0.83, 0.96])  # uneven, so as not to land on a row of peaks
_MOST_DITHER = 0.49  # so that the ends of a path still round to themselves
_VALLEY = 0.5  # a shallower dip in the log density stops no chain
_DISCRETE_VALLEY = 3.0  # a straight path through discrete values is far from the easiest
_TERRACE = 2.0  # a summit this far below another is a mode of its own, as a wide one under a narrow one is
_SPIKE = 3.0  # a climb that lost this much log mass on its way up has gone into a funnel or a pole
_NUDGE, _RISE = 0.01, 1e-3  # in sds and in log density: ten times the slope at which a climb stops
_TIED, _UNLIKE = 0.01, 1.0  # in log density and in log volume; those of a plain summit agree far better
_WIDEST_LOGARITHM = 5.0  # an sd; starts that are spread wider in a log or a logit overflow
# Shares of a runaway peak's place, and of its way back along the endless direction, where a moderate start is sought.
_SHRUNK, _BACKED = np.geomspace(1e-12, 1, 49), np.linspace(0, 1, 17)
_FAR, _FAR_LOGARITHM = 1e12, 40.0  # a climber beyond these may have run away


def explore(target: Target) -> Landscape:
    """Returns the modes that hold the target's mass, or where that mass has no end."""
    with np.errstate(all="ignore"):
        rng, surface = PILOT.generator(), Surface(target, target.free)
        starts = choose_starts(surface, rng, start_count(surface))
        climbers = climb(surface, np.vstack([starts, special_starts(surface, rng, starts[0])]))
        has_ridge, climbers = _has_ridge(climbers), _distinct(surface, climbers)
        peaks = _peaks(surface, climbers)
        for _ in range(_MOST_REFITS):
            space = surface.space.refitted(peaks[0].place[:, None])
            if space is surface.space:
                break
            refitted = Surface(target, space)
            again = climb(refitted, refitted.places(surface.values(np.array([peak.place for peak in peaks]))))
            if not len(again.places):
                break
            surface, climbers = refitted, _distinct(refitted, again)
            peaks = _peaks(surface, climbers)
        if improper := _improper(surface, climbers, peaks[0], has_ridge, rng):
            return improper
        peaks = _searched(surface, climbers, peaks, rng)
        if not math.isfinite(peaks[0].log_mass):
            raise SettingsError(
                "The target's total overflows. Check that it falls off far out, and that any start is moderate."
            )
        weights = np.exp([peak.log_mass - peaks[0].log_mass for peak in peaks])
        shares = weights / weights.sum()
        modes = (_mode(surface, peak.place, peak.frame, share) for peak, share in zip(peaks, shares, strict=True))
        return Landscape(surface.space, tuple(modes))


def _searched(surface: Surface, climbers: Climbers, peaks: list[Peak], rng: np.random.Generator) -> list[Peak]:
    """Returns the peaks after more climbs, for as long as there is a sign of hills that have not been climbed."""
    known = 1
    for _ in range(_MOST_SEARCHES):
        starts = _promising(surface, climbers, neighbours(surface, rng, peaks[0].place), peaks[0].height)
        if len(peaks) >= MOST_MODES or not (len(starts) or max(climbers.is_level.sum(), len(peaks)) > known):
            break
        count = start_count(surface)
        starts = np.vstack([starts, choose_starts(surface, rng, count), exchanges(surface, rng, peaks[0].place, count)])
        climbers = _distinct(surface, climbers.joined(climb(surface, starts)))
        before, peaks = peaks, _peaks(surface, climbers)
        has_found = len(peaks) > len(before) or peaks[0].log_mass > before[0].log_mass + _SPIKE
        known = 0 if has_found else max(int(climbers.is_level.sum()), len(peaks))
    return peaks


def _promising(surface: Surface, climbers: Climbers, places: Array, top: float) -> Array:
    """Returns those places that are fairly high, and parted by a valley from every climber."""
    heights = surface.heights(places)
    high = np.argsort(-heights, kind="stable")[: (heights > top - _PROMISING).sum()]
    high = high[:: 1 + len(high) // (4 * start_count(surface))]
    count = len(climbers.places)
    places, heights = np.vstack([climbers.places, places[high]]), np.append(climbers.heights, heights[high])
    hills = _hills(surface, places, heights, np.zeros(len(places), dtype=bool), -np.arange(len(places), dtype=float))
    return places[np.array([hill[0] for hill in hills if hill[0] >= count], dtype=np.intp)]


def _distinct(surface: Surface, climbers: Climbers) -> Climbers:
    """Returns the highest climber on each hill. One that found no summit takes the best shoulder of the whole hill."""
    hills = _hills(surface, climbers.places, climbers.heights, climbers.is_level, climbers.heights)
    leaders = climbers.only(np.array([hill[0] for hill in hills]))
    for index in np.flatnonzero(~leaders.is_level):
        best = hills[index][climbers.shoulder_masses[hills[index]].argmax()]
        leaders.shoulders[index], leaders.shoulder_masses[index] = (
            climbers.shoulders[best],
            climbers.shoulder_masses[best],
        )
    return leaders


def _hills(surface: Surface, places: Array, heights: Array, is_summit: Mask, ranks: Array) -> list[Indices]:
    """Returns the places in groups, each led by the one of highest rank, from which no valley parts the others."""
    hills: list[Indices] = []
    rest = np.argsort(-ranks, kind="stable")
    size, dither = surface.continuous, _dither(surface)
    while len(rest) and len(hills) < 2 * MOST_MODES:
        first, rest = rest[0], rest[1:]
        gaps = places[first] - places[rest]
        lowest = surface.along(places[rest] + dither, gaps, np.tile(_BETWEEN, (len(rest), 1))).min(axis=1)
        is_discrete = gaps[:, size:].any(axis=1)
        depths = np.minimum(heights[rest], heights[first]) - lowest
        is_terrace = is_summit[rest] & ~is_discrete & (heights[rest] < heights[first] - _TERRACE)
        is_apart = (depths > np.where(is_discrete, _DISCRETE_VALLEY, _VALLEY)) | is_terrace
        hills.append(np.append(first, rest[~is_apart]))
        rest = rest[is_apart]
    return hills


def _dither(surface: Surface) -> Array:
    """Returns offsets under a half, so that each discrete unknown crosses over at its own point of a path."""
    dither = np.zeros(len(surface.target.unknowns))
    golden_steps = np.arange(len(dither) - surface.continuous) * (math.sqrt(5) - 1) / 2
    dither[surface.continuous :] = (golden_steps + 0.5) % 1 * 2 * _MOST_DITHER - _MOST_DITHER
    return dither


def _peaks(surface: Surface, climbers: Climbers) -> list[Peak]:
    """Returns the peaks that have mass, the heaviest first."""
    peaks = measure(surface, climbers.places, climbers.heights, climbers.frames)
    is_summit = climbers.is_level & ~_rises(surface, climbers, np.array([peak.frame for peak in peaks]))
    spikes = np.flatnonzero(climbers.shoulder_masses > np.array([peak.log_mass for peak in peaks]) + _SPIKE)
    if len(spikes):
        lower = Climbers.at(surface, climbers.shoulders[spikes])
        frames = newton_frames(surface, lower.places, lower.frames)[0]
        for index, shoulder in zip(spikes, measure(surface, lower.places, lower.heights, frames), strict=True):
            if shoulder.log_mass > peaks[index].log_mass + _SPIKE:
                peaks[index], is_summit[index] = shoulder, False
    masses = np.nan_to_num([peak.log_mass for peak in peaks], nan=-np.inf)
    least = np.log(np.where(is_summit, _LEAST_SHARE, _LEAST_DOUBTFUL_SHARE))
    heavy = np.flatnonzero(masses >= masses.max() + least)
    if len(spikes) and len(heavy) > 1:
        places, heights = np.array([peak.place for peak in peaks]), np.array([peak.height for peak in peaks])
        hills = _hills(surface, places[heavy], heights[heavy], is_summit[heavy], masses[heavy])
        heavy = heavy[[hill[0] for hill in hills]]
    return [peaks[index] for index in heavy[np.argsort(-masses[heavy], kind="stable")][:MOST_MODES]]


def _rises(surface: Surface, climbers: Climbers, frames: Array) -> Mask:
    """Returns who can still go up in these measured frames. In a frame that has collapsed, any slope looks level."""
    if not surface.continuous:
        return np.zeros(len(frames), dtype=bool)
    nearby = surface.moved(climbers.places[:, None], _NUDGE * np.hstack([frames, -frames]))
    return np.asarray((surface.heights(nearby) > climbers.heights[:, None] + _RISE).any(axis=1))


def _mode(surface: Surface, place: Array, frame: Array, share: float) -> Mode:
    if not surface.continuous:
        return Mode(place, frame, float(share))
    longest = np.abs(frame[:, surface.is_logarithm]).max(axis=1, keepdims=True, initial=_WIDEST_LOGARITHM)
    # QR gives the Cholesky factor without squaring the condition number.
    root = np.asarray(np.linalg.qr(frame * _WIDEST_LOGARITHM / longest, mode="r")).T
    if not (np.isfinite(root).all() and root.diagonal().all()):
        root = np.diag(surface.sizes(place))
    return Mode(place, root * np.sign(root.diagonal()), float(share))


def _is_far(surface: Surface, places: Array) -> Mask:
    limits = np.where(surface.is_logarithm, _FAR_LOGARITHM, _FAR)
    return np.asarray((np.abs(places[..., : surface.continuous]) > limits).any(axis=-1))


def _tops(climbers: Climbers) -> Climbers:
    summits = climbers.only(climbers.is_level)
    return summits.only(summits.heights > summits.heights.max(initial=-np.inf) - _TIED)


def _has_ridge(climbers: Climbers) -> bool:
    """Returns whether the highest summits differ in curvature. Those of one mode, or of its mirror images, do not."""
    volumes = _tops(climbers).log_volumes
    return climbers.frames.shape[1] > 1 and len(volumes) > 1 and bool(np.ptp(volumes) > _UNLIKE)


def _improper(
    surface: Surface, climbers: Climbers, main: Peak, has_ridge: bool, rng: np.random.Generator
) -> Landscape | None:
    """Returns a landscape for a target whose mass has no end, with a mode at a moderate place."""
    summit, start = climbers.places[0], climbers.starts[0]
    # Once a point separates the data of a classification, so does every multiple of it.
    travels = np.array([summit - start, summit, main.place])
    bases = [(main.place, main.frame)]
    if _is_far(surface, main.place) or _is_far(surface, summit) or not climbers.is_level[0]:
        bases.append((start, np.diag(surface.sizes(start))))
    for place, frame in bases:
        if (direction := endless_direction(surface, place, frame, travels, rng)) is not None:
            return Landscape(
                surface.space, (_moderate(surface, main, direction, rng),), describe(surface, place, direction)
            )
    if not climbers.is_level[0] and (where := pole(surface, summit, main.frame, rng)):
        start_mode = _mode(surface, start, np.diag(surface.sizes(start)), 1.0)
        return Landscape(surface.space, (start_mode,), where)
    if has_ridge and climbers.is_level.any():
        tops = _tops(climbers)
        nearest = np.abs(tops.places).max(axis=1).argmin()
        top = Peak(tops.places[nearest], tops.heights[nearest], tops.frames[nearest], 0.0)
        if (axis := endless_ridge(surface, top.place, top.frame)) is not None:
            return Landscape(surface.space, (_moderate(surface, top, axis, rng),), describe(surface, top.place, axis))
    return None


def _moderate(surface: Surface, main: Peak, direction: Array, rng: np.random.Generator) -> Mode:
    """Returns a mode for the chains to start from, though the true one is at no finite place."""
    guesses = choose_starts(surface, rng, start_count(surface))
    guesses = guesses[np.argsort(np.abs(guesses).max(axis=1))]
    shrunk = surface.moved(0 * main.place, _SHRUNK[:, None] * main.place)
    back = -direction * (main.place @ direction) / (direction @ direction)
    places = np.vstack([shrunk, surface.moved(main.place, _BACKED[:, None] * back)])
    places = places[np.argsort(np.abs(places).sum(axis=1), kind="stable")]
    places = np.vstack([places[~_is_far(surface, places)], guesses[:1]])
    heights = surface.heights(places)
    is_high = heights >= main.height - _TERRACE
    chosen = is_high.argmax() if is_high.any() else -1
    base = Climbers.at(surface, places[chosen][None])
    frames = newton_frames(surface, base.places, base.frames)[0] if surface.continuous else base.frames
    frame = measure(surface, base.places, base.heights, frames)[0].frame
    longest = (np.abs(frame) / surface.sizes(places[chosen])).max(axis=1, keepdims=True, initial=1)
    return _mode(surface, places[chosen], frame / longest, 1.0)
