"""Gibbs sampling: each unknown in turn is drawn from its distribution given the others."""

import numpy as np

from mcgui.base.arrays import Array, Mask
from mcgui.base.threads import raise_if_cancelled
from mcgui.experiments.chains.samplers.sampler import Position, Sampler, Transition, accept, first_path
from mcgui.experiments.chains.state import Move
from mcgui.probability.posterior.target import TypedLaw

_ROUGH_CELLS, _FINE_CELLS = 12, 20
_TRIES = 3  # about one in ten is refused, so nearly every chain moves
_EVEN_SHARE = 0.02  # of a grid's mass is spread over all its cells, so that any point can be reached and left


class _Grid:
    """For each chain, a distribution on a line: even within cells that are equally likely under a Cauchy."""

    def __init__(self, centre: Array, width: Array, cells: int) -> None:
        self.centre, self.width, self.cells = centre, width, cells
        standard = np.tan(np.pi * ((np.arange(cells)[:, None] + 0.5) / cells - 0.5))
        self.nodes, self.sizes = centre + width * standard, width * (1 + standard**2) * np.pi / cells

    def weigh(self, log_density: Array) -> None:
        masses = np.nan_to_num(np.exp(log_density - log_density.max(axis=0))) * self.sizes + np.finfo(float).tiny
        self.masses = masses / masses.sum(axis=0)
        self.shares = (1 - _EVEN_SHARE) * self.masses + _EVEN_SHARE / self.cells

    def refined(self) -> "_Grid":
        mean = (self.masses * self.nodes).sum(axis=0)
        variance = (self.masses * (np.square(self.nodes - mean) + np.square(self.sizes) / 12)).sum(axis=0)
        return _Grid(mean, np.sqrt(variance), _FINE_CELLS)

    def draw(self, rng: np.random.Generator, count: int) -> Array:
        choice, within = rng.random((2, count, len(self.centre)))
        cells = (self.shares[:-1].cumsum(axis=0)[:, None] < choice).sum(axis=0)
        return np.asarray(self.centre + self.width * np.tan(np.pi * ((cells + within) / self.cells - 0.5)))

    def log_density(self, places: Array) -> Array:
        standard = (places - self.centre) / self.width
        cells = np.clip(((np.arctan(standard) / np.pi + 0.5) * self.cells).astype(np.intp), 0, self.cells - 1)
        return np.asarray(np.log(np.take_along_axis(self.shares, cells, axis=0) / (1 + standard**2)))


class Gibbs(Sampler):
    """A Metropolis–Hastings test follows each draw, so that neither a grid nor a rounded number can bias it."""

    label = "Gibbs"
    iterations, warmup, slowing = 300, 60, 0.25
    is_local = False

    def step(self, rng: np.random.Generator, position: Position) -> Transition:
        typed = {row for law in self.target.conditionals for row in law.rows.tolist()}
        untyped = [row for row in range(self.metric.size) if row not in typed]
        corners, moved = [position.points[:, :1]], np.zeros(len(position.log_density), dtype=bool)
        parts: list[TypedLaw | int] = [*self.target.conditionals, *untyped]
        for part in parts:
            raise_if_cancelled()
            if isinstance(part, TypedLaw):
                position, accepted = self._by_law(rng, position, part)
            else:
                position, accepted = self._by_grid(rng, position, part)
            corners.append(position.points[:, :1].copy())
            moved |= accepted
        cost = len(self.target.conditionals) + len(untyped) * (_ROUGH_CELLS + _FINE_CELLS + _TRIES)
        return Transition(position, moved, Move(self.space, first_path(*corners)), cost)

    def _by_law(self, rng: np.random.Generator, position: Position, law: TypedLaw) -> tuple[Position, Mask]:
        proposed, log_ratio = redrawn(self, rng, position, law)
        accepted = accept(rng, log_ratio)[0]
        return proposed.where(accepted, position), accepted

    def _by_grid(self, rng: np.random.Generator, position: Position, row: int) -> tuple[Position, Mask]:
        points, grid = position.points.copy(), self._conditional(position.points, row)
        places = np.vstack([points[row], grid.draw(rng, _TRIES)])
        log_densities = np.vstack([position.log_density, self._along(points, row, places[1:])])
        log_weights, chains = log_densities - grid.log_density(places), np.arange(places.shape[1])
        taken = np.zeros(len(chains), dtype=np.intp)
        for attempt in range(1, _TRIES + 1):
            taken[accept(rng, log_weights[attempt] - log_weights[taken, chains])[0]] = attempt
        points[row] = places[taken, chains]
        return Position(points, log_densities[taken, chains]), taken > 0

    def _conditional(self, points: Array, row: int) -> _Grid:
        """Returns a grid fitted to the conditional. It must not depend on where this unknown now stands."""
        column = self.metric.inverse[:, row]
        precision = column @ column
        centre = points[row] - column @ self.metric.standardised(points) / precision
        rough = _Grid(centre, np.full(len(centre), precision**-0.5), _ROUGH_CELLS)
        rough.weigh(self._along(points, row, rough.nodes))
        fine = rough.refined()
        fine.weigh(self._along(points, row, fine.nodes))
        return fine

    def _along(self, points: Array, row: int, places: Array) -> Array:
        spread = np.tile(points, len(places))
        spread[row] = places.ravel()
        return self.space.log_density(spread).reshape(places.shape)


def redrawn(sampler: Sampler, rng: np.random.Generator, position: Position, law: TypedLaw) -> tuple[Position, Array]:
    """Returns a draw from a typed conditional, with a log ratio that is zero if it is the target's own."""
    points = position.points.copy()
    points[law.rows] = law.draw(rng, points)
    proposed = sampler.at(points)
    change = proposed.log_density - position.log_density
    return proposed, change - (law.log_density(points) - law.log_density(position.points))
