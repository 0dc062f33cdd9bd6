"""What every sampler has, and the test of Metropolis and Hastings that most of them end with."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mcgui.base.arrays import Array, Mask
from mcgui.experiments.chains.samplers.metric import Metric
from mcgui.experiments.chains.state import Move
from mcgui.probability.posterior.target import Space, Target

GRADIENT_COST = 2  # in evaluations of the density
_LARGEST_STEP = 1e3  # in units of the metric; on an improper target every step is accepted


@dataclass(frozen=True, eq=False)
class Position:
    """Where all the chains stand."""

    points: Array
    log_density: Array
    gradient: Array | None = None

    def where(self, chosen: Mask, other: Position) -> Position:
        """Returns this position for the chosen chains, and the other for the rest."""
        points = np.where(chosen, self.points, other.points)
        log_density = np.where(chosen, self.log_density, other.log_density)
        if self.gradient is None or other.gradient is None:
            return Position(points, log_density)
        return Position(points, log_density, np.where(chosen, self.gradient, other.gradient))


@dataclass(frozen=True, eq=False)
class Transition:
    position: Position
    accepted: Mask
    move: Move
    cost: float = 1.0  # evaluations of the density for each chain
    diverged: Mask | None = None
    unstable: Mask | None = None  # those, and others whose error in the energy shows that the step is too long


class Sampler(ABC):
    label: ClassVar[str]
    iterations: ClassVar[int]  # by default, for many chains and few unknowns
    warmup: ClassVar[int]
    slowing: ClassVar[float] = 0.0  # both grow as the number of unknowns to this power
    uses_gradient: ClassVar[bool] = False
    is_local: ClassVar[bool] = True  # its moves should suit one mode, not span them all

    def __init__(self, target: Target, space: Space, metric: Metric, scale: float | None = None) -> None:
        """With a typed `scale`, moves are of that size along the axes of `space`, and nothing is tuned."""
        self.target, self.space, self.is_tuned = target, space, scale is None
        self.metric = (
            metric if scale is None else Metric(metric.centre, np.eye(metric.size), float(metric.sd.max(initial=0)))
        )
        self.step_size = self.first_step_size() if scale is None else scale

    def first_step_size(self) -> float:
        """Returns the step size that would suit a normal target, in units of the metric."""
        return 1.0

    def best_acceptance(self) -> float | None:
        """Returns the acceptance rate that tuning aims at, or None if the step size is fixed."""
        return None

    def tune(self, transition: Transition, gain: float) -> None:
        if (best := self.best_acceptance()) is not None:
            change = math.exp(gain * (self.success(transition) - best))
            self.step_size = min(self.step_size * change, _LARGEST_STEP)

    def success(self, transition: Transition) -> float:
        return np.count_nonzero(transition.accepted) / len(transition.accepted)

    def at(self, points: Array) -> Position:
        if self.uses_gradient:
            return Position(points, *self.space.with_gradient(points))
        return Position(points, self.space.log_density(points))

    def normals(self, rng: np.random.Generator, position: Position) -> Array:
        return rng.standard_normal((self.metric.size, len(position.log_density)))

    @abstractmethod
    def step(self, rng: np.random.Generator, position: Position) -> Transition:
        """Returns one iteration of every chain. It leaves the target's distribution as it is."""


def shifted(points: Array, steps: Array) -> Array:
    """Returns the points with their continuous unknowns moved."""
    if len(steps) == len(points):
        return np.asarray(points + steps)
    return np.concatenate([points[: len(steps)] + steps, points[len(steps) :]])


def accept(rng: np.random.Generator, log_ratio: Array) -> tuple[Mask, Array]:
    """Returns which proposals are accepted, and the uniforms that decided it. An undefined ratio is refused."""
    uniforms = rng.random(log_ratio.shape)
    return uniforms < np.exp(log_ratio), uniforms


def half_squares(rows: Array) -> Array:
    """Returns half the squared length of each column."""
    return np.asarray(0.5 * np.einsum("ij,ij->j", rows, rows))


def first_path(*points: Array) -> Array:
    """Returns the first chain's points as columns."""
    return np.array([each[:, 0] for each in points]).T
