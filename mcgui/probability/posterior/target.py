"""What a sampler needs of a problem. Points have a row for each unknown and a column for each chain."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array, Indices
from mcgui.language.writing import ProblemStatement
from mcgui.probability.program.program import Shown

MOST_UNKNOWNS = 1000


@dataclass(frozen=True)
class Unknown:
    """One row of a point. Its bounds hold whatever the other unknowns are."""

    name: str
    label: str  # the name, or for an element of a vector, as in theta[3]
    low: float = -math.inf
    high: float = math.inf
    is_discrete: bool = False


class Space(ABC):
    """A target in one system of coordinates. Discrete unknowns are their own coordinates, and have no gradient.

    The coordinates of the continuous unknowns never depend on the discrete ones.
    """

    @abstractmethod
    def log_density(self, points: Array) -> Array:
        """Returns it up to a constant, with the Jacobian. It is −∞ wherever it is zero or undefined, and never NaN."""

    @abstractmethod
    def with_gradient(self, points: Array) -> tuple[Array, Array]:
        """Returns the log density and its gradient, which may be anything where the density is zero."""

    def gradient(self, points: Array) -> Array:
        return self.with_gradient(points)[1]

    def values(self, points: Array) -> Array:
        """Returns the unknowns as the user knows them."""
        return points

    def points(self, values: Array) -> Array:
        """Returns the inverse of `values`."""
        return values

    def points_from(self, other: Space, points: Array) -> Array:
        """Returns another space's points in this one."""
        return points if other is self else self.points(other.values(points))

    def refitted(self, points: Array) -> Space:
        """Returns coordinates that suit a hierarchical model better near these points, or else itself."""
        return self


@dataclass(frozen=True, eq=False)
class DiscreteBlock:
    """Discrete unknowns that are independent, given all the others, so that they can move at once."""

    rows: Indices
    log_densities: Callable[[Array], Array]  # from values to a row for each: the terms that it takes part in


@dataclass(frozen=True, eq=False)
class TypedLaw:
    """A line such as x ~ Normal(0.9 y, 0.44), from `conditionals` or `proposal`. Both calls take values."""

    rows: Indices
    text: str
    draw: Callable[[np.random.Generator, Array], Array]  # gives new values for its rows
    log_density: Callable[[Array], Array]  # of its rows together, up to a constant
    # For a proposal that uses the unknowns, both calls take the new values with the present ones stacked below.
    is_relative: bool = False


@dataclass(frozen=True, eq=False)
class Fit:
    """A response against its one predictor."""

    predictor: str
    response: str  # for counts out of a size, their quotient
    x: Array
    y: Array  # on the scale of the mean, so counts out of a size are shares
    grid: Array
    mean: Callable[[Array], Array]  # from values to the mean response, with a row for each point of the grid


@dataclass(frozen=True, eq=False)
class Target:
    unknowns: tuple[Unknown, ...]  # the continuous ones come first
    own: Space  # the user's coordinates
    free: Space  # unbounded ones; this is `own` itself if those are unbounded already
    shown: tuple[Shown, ...]
    show: Callable[[Array], Array]  # from values to a row for each of `shown`
    guesses: Callable[[np.random.Generator, int], Array]  # values from the priors, or over many scales without one
    reading: ProblemStatement
    work: int = 1  # array elements that one chain's log density passes through in the kernel; at least 1
    has_walls: bool = False  # the density drops to zero somewhere in the free coordinates
    summands: tuple[Space, ...] = ()  # `free` with one term of a sum or one branch of a choice; each may have a mode
    discrete_blocks: tuple[DiscreteBlock, ...] = ()
    conditionals: tuple[TypedLaw, ...] = ()
    proposal: tuple[TypedLaw, ...] = ()  # covers every unknown, or is empty
    start: Mapping[int, float] | None = None  # typed values, by row
    fit: Fit | None = None
    # For annealing: from the log density in `own` to the value of what was typed, which may be negative.
    height: Callable[[Array], Array] = np.exp
    height_name: str = "target"  # what `height` gives; for a model, "log joint density"

    @property
    def continuous(self) -> int:
        return sum(not unknown.is_discrete for unknown in self.unknowns)
