"""Climbing from many starts at once, by a damped Newton method.

Each climber has a frame: directions, one to a row, along which the log density has unit curvature and no cross terms.
A Hessian is taken along the last frame, so each improves on the one before, however badly the problem is scaled.
"""

from __future__ import annotations

from dataclasses import dataclass, fields

import numpy as np

from mcgui.base.arrays import Array, Indices, Mask
from mcgui.reference.posterior.climbing.discrete import improve_discrete
from mcgui.reference.posterior.surface import Surface

_DIFFERENCE = 1e-5  # of a direction of the frame, or of a coordinate's size if that is less
_LEAST_CURVATURE = 1e-6  # in the last frame, so that a flat direction grows by a bounded factor
_LONGEST = 1e8  # a direction's length, in sizes
_LONGEST_STEP = 3.0  # in sizes, before the line search stretches it
_STRIDES = np.array([1.0, 0.4, 2.5, 8.0, 0.1, 0.01])  # Newton's own comes first, to win a tie
_SHORTEST_STRIDE = 1e-7  # where steps this short gain nothing, the climber is at a wall or a kink
_LEVEL = 1e-4  # the squared gradient in the frame at a summit, which is then 0.01 sd away
_LEAST_GAIN = 1e-5
_MOST_STEPS, _SPARE_STEPS = 100, 6  # the hopeless get twice the steps that the highest took, and so many more
_HOPELESS = 10.0  # less log mass than the highest; one with more would pass for a mode if it were stopped on the way
_NEWTON_ELEMENTS = 20_000  # a Hessian that costs more is taken less often, with BFGS updates between
_FIRST_HESSIAN = 16  # the doubling starts at the period over this, so that it adds only a few
# A climber is stopped in a funnel or a pole once so many steps of this gain have left it with this much less log mass.
_DIVE_STEPS, _DIVE_GAIN, _DIVE_LOSS = 8, 0.1, 6.0
_MOST_DISCRETE_ROUNDS = 5
_NEAR_SUMMIT, _PARABOLIC = 4.0, 0.4  # a drop in log density, and the share of it by which a parabola may miss


@dataclass(eq=False)
class Climbers:
    """Every field has an entry for each climber."""

    starts: Array
    places: Array
    heights: Array
    frames: Array
    log_volumes: Array  # of the frames
    is_level: Mask  # the gradient vanishes
    # The place on the way with the most mass around it. In a funnel or at a pole, that is not the highest.
    shoulders: Array
    shoulder_masses: Array

    @staticmethod
    def at(surface: Surface, places: Array) -> Climbers:
        count, sizes = len(places), surface.sizes(places)
        return Climbers(
            places.copy(),
            places.copy(),
            surface.heights(places),
            sizes[:, :, None] * np.eye(surface.continuous),
            np.log(sizes).sum(axis=1),
            np.full(count, surface.continuous == 0),
            places.copy(),
            np.full(count, -np.inf),
        )

    def only(self, chosen: Indices | Mask) -> Climbers:
        return Climbers(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def note_shoulders(self, chosen: Indices, places: Array, masses: Array) -> Mask:
        """Keeps each place that has more mass around it than its climber has met so far, and returns which do."""
        is_heavier = masses > self.shoulder_masses[chosen]
        self.shoulders[chosen[is_heavier]] = places[is_heavier]
        self.shoulder_masses[chosen[is_heavier]] = masses[is_heavier]
        return is_heavier

    def joined(self, other: Climbers) -> Climbers:
        return Climbers(*(np.concatenate([getattr(self, f.name), getattr(other, f.name)]) for f in fields(self)))


@dataclass(frozen=True, eq=False)
class _Summit:
    place: Array
    height: float
    whitening: Array

    @staticmethod
    def at(place: Array, height: float, frame: Array) -> _Summit | None:
        try:
            return _Summit(place, height, np.asarray(np.linalg.inv(frame)))
        except np.linalg.LinAlgError:
            return None

    def holds(self, places: Array, heights: Array) -> Mask:
        """Returns which climbers are near it and as high as its parabola says, so that they could only end on it."""
        gaps, size = places - self.place, len(self.whitening)
        drops = np.square(gaps[:, :size] @ self.whitening).sum(axis=1) / 2
        is_on_parabola = np.abs(self.height - heights - drops) < _PARABOLIC * drops
        return np.asarray(is_on_parabola & (drops < _NEAR_SUMMIT) & ~gaps[:, size:].any(axis=1))


def climb(surface: Surface, starts: Array) -> Climbers:
    """Returns climbers that have gone as high as they can from each start where the density is positive."""
    climbers = Climbers.at(surface, starts)
    climbers = climbers.only(np.isfinite(climbers.heights))
    moving = np.arange(len(climbers.places))
    improve_discrete(surface, climbers.places, climbers.heights)
    for _ in range(_MOST_DISCRETE_ROUNDS):
        if not (surface.continuous and len(moving)):
            break
        _ascend(surface, climbers, moving)
        moving = improve_discrete(surface, climbers.places, climbers.heights)
    return climbers


def newton_frames(
    surface: Surface, places: Array, frames: Array, difference: float | None = None
) -> tuple[Array, Array, Array]:
    """Returns better frames, the logs of the factors by which their volumes grew, and the gradients.

    With a `difference`, in units of the frame, the curvature is the average over that distance on both sides.
    """
    sizes = surface.sizes(places)[:, None]
    if difference is None:
        lengths = _DIFFERENCE / np.maximum(_in_sizes(frames, sizes), 1)
        slopes = surface.slopes(surface.moved(places[:, None], np.hstack([0 * sizes, lengths * frames])))
        gradients, changes = slopes[:, 0], (slopes[:, :1] - slopes[:, 1:]) / lengths
    else:
        behind, ahead = (surface.slopes(surface.moved(places[:, None], side * difference * frames)) for side in (-1, 1))
        gradients, changes = (behind + ahead).mean(axis=1) / 2, (behind - ahead) / (2 * difference)
    curvature = changes @ frames.swapaxes(1, 2)
    curvature = (curvature + curvature.swapaxes(1, 2)) / 2
    if not np.isfinite(curvature).all():
        curvature = np.where(np.isfinite(curvature), curvature, np.eye(surface.continuous))
    scales = np.maximum(np.abs(curvature.diagonal(axis1=1, axis2=2)), _LEAST_CURVATURE)[:, :, None] ** -0.5
    eigenvalues, turns = np.linalg.eigh(_finite(scales * curvature * scales.swapaxes(1, 2)))
    frames = turns.swapaxes(1, 2) @ (scales * frames)
    stretches = np.maximum(np.abs(eigenvalues), _LEAST_CURVATURE)[:, :, None] ** -0.5
    if difference is None:
        stretches = np.minimum(stretches, _LONGEST / _in_sizes(frames, sizes))
    return stretches * frames, np.log(scales * stretches).sum(axis=(1, 2)), gradients


def _finite(numbers: Array) -> Array:
    return np.where(np.isfinite(numbers), numbers, 0.0)


def _in_sizes(directions: Array, sizes: Array) -> Array:
    return np.asarray((np.abs(directions) / sizes).max(axis=2, keepdims=True))


def _times(frames: Array, vectors: Array) -> Array:
    return np.asarray((frames @ vectors[:, :, None])[:, :, 0])


def _bfgs_frames(frames: Array, steps: Array, falls: Array) -> tuple[Array, Array]:
    """Returns frames that agree with the fall of the gradient over a step, both given in the frame, and the growth."""
    bend, length = (steps * falls).sum(axis=1, keepdims=True), (steps * steps).sum(axis=1, keepdims=True)
    is_curved = (bend > _LEAST_CURVATURE * length) & (bend < length / _LEAST_CURVATURE)
    change = np.where(is_curved, steps / np.sqrt(length * bend) - falls / bend, 0.0)
    growth = np.where(is_curved, np.log(length / bend) / 2, 0.0)
    return frames + change[:, :, None] * (steps[:, None] @ frames), growth[:, 0]


def _takes_hessian(step: int, period: int) -> bool:
    """Returns whether one is due. The first frames are soon out of date, so the gaps double up to the period."""
    is_doubling = step.bit_count() == 1 and period // _FIRST_HESSIAN <= step < period
    return step % period == 0 or is_doubling


def _line_search(surface: Surface, places: Array, moves: Array) -> tuple[Array, Array, Array]:
    """Returns the highest place along each move, its height, and the multiple of the move that reaches it."""
    tries = surface.moved(places[:, None], _STRIDES[:, None] * moves)
    reached = surface.heights(tries)
    rows, best = np.arange(len(places)), reached.argmax(axis=1)
    return tries[rows, best], reached[rows, best], _STRIDES[best]


def _ascend(surface: Surface, climbers: Climbers, moving: Indices) -> None:
    """Moves these climbers' continuous coordinates uphill until each gains no more."""
    size = surface.continuous
    period = 1 + min(size * (surface.cost + 5 * size) // _NEWTON_ELEMENTS, size // 2)
    places, heights, frames = climbers.places[moving], climbers.heights[moving], climbers.frames[moving]
    strides, losses = np.ones((len(moving), 1)), np.zeros(len(moving))
    steps = pulls = np.zeros((len(moving), size))
    most_steps = last_step = _MOST_STEPS + period
    summit: _Summit | None = None
    summit_height = summit_mass = -np.inf
    for step in range(most_steps):
        if _takes_hessian(step, period):
            frames, growth, gradients = newton_frames(surface, places, frames)
        else:
            gradients = surface.slopes(places)
            frames, growth = _bfgs_frames(frames, steps, pulls - _times(frames, _finite(gradients)))
        pulls = _times(frames, _finite(gradients))
        climbers.log_volumes[moving] += growth
        masses = heights + climbers.log_volumes[moving]
        is_heavier = climbers.note_shoulders(moving, places, masses)

        longest = _LONGEST_STEP / _in_sizes(frames, surface.sizes(places)[:, None])[:, :, 0]
        steps = strides * np.minimum(np.maximum(pulls, -longest), longest)
        ends, reached, taken = _line_search(surface, places, steps[:, None] @ frames)
        gains = reached - heights
        has_gained = gains > 0
        places, heights = np.where(has_gained[:, None], ends, places), np.maximum(heights, reached)
        steps = steps * (has_gained * taken)[:, None]
        is_slow = gains < _LEAST_GAIN
        strides = np.where(is_slow[:, None], strides * _STRIDES.min() / 4, np.minimum(10 * strides, 1))

        is_level = ((pulls * pulls).sum(axis=1) < _LEVEL) & np.isfinite(gradients).all(axis=1)
        losses = np.where(is_heavier, 0, losses + (gains > _DIVE_GAIN))
        is_diving = (losses > _DIVE_STEPS) & (masses < climbers.shoulder_masses[moving] - _DIVE_LOSS)
        is_done = (is_level & (gains < _LEVEL)) | (strides[:, 0] < _SHORTEST_STRIDE) | is_diving
        is_done |= summit.holds(places, heights) if summit else False
        is_hopeless = (step >= last_step) & (heights < summit_height) & (masses < summit_mass - _HOPELESS)
        is_done |= is_hopeless | (step == most_steps - 1)
        if is_done.any():
            climbers.places[moving], climbers.heights[moving], climbers.frames[moving] = places, heights, frames
            climbers.is_level[moving] = is_level
            if (has_arrived := is_done & is_level & (heights > summit_height + _LEVEL)).any():
                last_step, summit_height = 2 * step + _SPARE_STEPS, heights[has_arrived].max()
                summit_mass = masses[has_arrived].min()
                first = np.where(has_arrived, heights, -np.inf).argmax()
                summit = _Summit.at(places[first], summit_height, frames[first])
                is_done |= summit.holds(places, heights) if summit else False
            if is_done.all():
                return
            going = ~is_done
            moving, places, heights, frames = moving[going], places[going], heights[going], frames[going]
            strides, steps, pulls, losses = strides[going], steps[going], pulls[going], losses[going]
