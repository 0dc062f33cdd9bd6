"""The Fourier coefficients of a term's measure, and a bound on those that are not computed."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mcgui.base.arrays import Array, Indices, Mask, Range
from mcgui.base.caching import cached_property
from mcgui.reference.decomposition.budget import Budget
from mcgui.reference.decomposition.sums.atoms import Atoms

_NEGLIGIBLE_TAIL = 1e-17  # of the mass, on each side
_NEGLIGIBLE_ATOM = 1e-21  # even the most nodes that a rule has then add up to less than rounding
_RESOLUTION = 1e-9  # of the term's size; over a shorter stretch its density is mostly rounding
_MOST_PIECES = 1500  # a term that swings to and fro many times would need too many nodes
_JUMP = 1000  # resolutions; the mass of a flat stretch must not be spread over a longer step beside it
_CHUNK = 4096  # nodes at a time, to bound the memory
_CAPS = 2.0 ** np.arange(0, 34, 0.5)  # on the density, in units of its mean, up to what that resolution can show


def _powers(bases: NDArray[np.complex128], count: int) -> NDArray[np.complex128]:
    """Returns a row for each power from 0. `np.vander` is slower, since it runs along each base."""
    powers = np.ones((count, len(bases)), dtype=complex)
    for power in range(1, count):
        np.multiply(powers[power - 1], bases, out=powers[power])
    return powers


@dataclass(frozen=True)
class Spectrum:
    atoms: Atoms

    @cached_property
    def bulk(self) -> Range:
        """Returns the range of the term, less the tails that hold next to nothing."""
        order = np.argsort(self.atoms.values)
        values, sizes = self.atoms.values[order], np.abs(self.atoms.masses[order])
        first, last = (np.searchsorted(np.cumsum(way), _NEGLIGIBLE_TAIL) for way in (sizes, sizes[::-1]))
        return float(values[first]), float(values[-1 - last])

    def holds(self, values: Array) -> Mask:
        return (values >= self.bulk[0]) & (values <= self.bulk[1])

    @cached_property
    def _travel(self) -> Array:
        """Returns how far the term has moved, up or down within its bulk, by each node."""
        return np.append(0.0, np.cumsum(np.abs(np.diff(np.clip(self.atoms.values, *self.bulk)))))

    def coefficients(self, period: float, count: int, cycles: float, budget: Budget) -> NDArray[np.complex128] | None:
        """Returns the first `count` coefficients about the bulk's start, by a rule with so many cycles to a piece."""
        pieces = math.ceil(self._travel[-1] / period * count / cycles) + 1
        if pieces > _MOST_PIECES or (atoms := self.atoms.cut_at(self._cuts(pieces), budget)) is None:
            return None
        is_kept = np.abs(atoms.masses) > _NEGLIGIBLE_ATOM
        angles = (atoms.values[is_kept] - self.bulk[0]) * (math.tau / period)
        masses = atoms.masses[is_kept] * math.exp(atoms.log_total - self.atoms.log_total)
        # Frequency a·side + b is a product of two waves, so two small tables stand in for one of count × nodes.
        side = math.isqrt(count - 1) + 1
        budget.spend_on_arrays(len(angles) * (10 * side + count / 4))
        table = np.zeros((side, side), dtype=complex)
        for start in range(0, len(angles), _CHUNK):
            part = slice(start, start + _CHUNK)
            slow, fast = (_powers(np.exp(1j * step * angles[part]), side) for step in (1, side))
            table += (fast * masses[part]) @ slow.T
        return table.ravel()[:count]

    def _cuts(self, pieces: int) -> Array:
        """Returns places between which the term moves equally far, and where an infinite range leaves the bulk."""
        even = np.interp(np.linspace(0, self._travel[-1], pieces + 1)[1:-1], self._travel, self.atoms.x)
        ends = self.atoms.x[self.holds(self.atoms.values)][[0, -1]]
        return np.append(even, ends[np.isinf([self.atoms.line.low, self.atoms.line.high])])

    def _resolved_nodes(self, resolution: float) -> Indices:
        """Returns the indices of nodes that set the term's values apart, and of those on both sides of a jump."""
        firsts = np.unique(np.floor(self._travel / resolution), return_index=True)[1]
        jumps = np.flatnonzero(np.diff(self._travel) > _JUMP * resolution)
        return np.unique(np.concatenate([firsts[:-1], jumps, jumps + 1, [0, len(self._travel) - 1]]))

    def ceiling(self, frequencies: Array) -> Array:
        """Returns a bound on the size of the coefficient at each angular frequency, which never rises.

        The density is cut off at a cap. The rest counts in full, and what lies below the cap counts as its total
        variation over the frequency, by parts. The best of many caps is taken.
        """
        width = self.bulk[1] - self.bulk[0]
        if self.atoms.line.discrete or not width:
            return np.ones(len(frequencies))
        resolution = _RESOLUTION * (width + max(map(abs, self.bulk)))
        edges = self._resolved_nodes(resolution)
        below = np.cumsum(self.atoms.masses) - self.atoms.masses / 2
        below[[0, -1]] = 0.0, self.atoms.masses.sum()
        lengths = np.maximum(np.diff(self._travel[edges]), resolution)
        densities = np.diff(below[edges]) / np.copysign(lengths, np.diff(self.atoms.values[edges]))
        caps = _CAPS[:, None] / width
        capped = np.clip(densities, -caps, caps)
        rest = np.sum(np.abs(densities - capped) * lengths, axis=1)
        variation = np.abs(np.diff(capped, prepend=0.0, append=0.0)).sum(axis=1)
        return np.asarray(np.min(rest[:, None] + variation[:, None] / frequencies, axis=0, initial=1.0))
