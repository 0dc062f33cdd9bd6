"""Poles of the quantities on show, such as that of a/b at b = 0, where a chain may well come upon them."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array
from mcgui.reference.posterior.improper import LEAST_POWER, near
from mcgui.reference.posterior.mode import Mode
from mcgui.reference.posterior.surface import Surface

_LENGTHS = 3 * np.sinh(np.linspace(-4, 4, 96))  # in sds, and ever further apart, for heavy tails
_OFF_CENTRE = np.array([0.031, 0.047, 0.019])  # in sds, since lines through a mode may meet at a pole of no width
_TOO_LOW = 10.0  # below the peak, as at 4.5 sds of a normal; a pole there moves a mean by far less than its error
_MOST_TRIED = 8  # crests of one quantity
_SECTIONS, _ZOOMS = np.linspace(-1, 1, 33), 8  # each zoom is 16-fold, so the last is to 2·10⁻¹⁰ of the first span
_ROUNDED = 1e-3  # a crest that falls by less than this, relatively, over a whole span is smooth
_DISTANCES = np.array([1e-6, 1e-5, 1e-4])  # in first spans: the power of a pole is measured between them
_NUDGE, _BLUR = 1e-3, 1e-6  # in sds: enough to leave a pole, and too little to tell from none


@dataclass(frozen=True)
class Pole:
    where: str
    powers: tuple[float, float]  # of 1/distance: the density's and the quantity's

    def is_endless(self, order: int) -> bool:
        return self.powers[0] + order * self.powers[1] > 1 - LEAST_POWER


def poles(surface: Surface, modes: Sequence[Mode], indices: Sequence[int]) -> dict[int, list[Pole]]:
    """Returns the poles of these quantities that lines through the modes meet, in up to three unknowns."""
    found: dict[int, list[Pole]] = {index: [] for index in indices}
    size = surface.continuous
    ways = np.array([way for way in itertools.product((1, 0, -1), repeat=size) if way > (0,) * size], dtype=float)
    for mode in modes if size else ():
        directions = ways / np.linalg.norm(ways, axis=1, keepdims=True) @ mode.root.T
        origin = surface.moved(mode.point, mode.root @ _OFF_CENTRE[:size])
        places = surface.moved(origin, _LENGTHS[:, None, None] * directions)
        sizes = _sizes(surface, places)
        inner, before, after = sizes[:, 1:-1], sizes[:, :-2], sizes[:, 2:]
        is_crest = (inner >= np.maximum(before, after)) & (inner > (1 + _ROUNDED) * np.minimum(before, after))
        if not is_crest[list(indices)].any():
            continue
        spans = np.gradient(_LENGTHS)
        masses = surface.heights(places) + np.log(spans)[:, None]
        # The density may end or vanish at the pole itself, so its neighbours count too.
        nearby = np.maximum.reduce([masses[:-2], masses[1:-1], masses[2:]]) - masses.max()
        for index in indices:
            nodes, lines = np.nonzero(is_crest[index] & (nearby > -2 * _TOO_LOW))
            for at in np.argsort(-nearby[nodes, lines], kind="stable")[:_MOST_TRIED]:
                node, line = nodes[at] + 1, lines[at]
                if nearby[node - 1, line] < -_TOO_LOW:
                    break
                if pole := _pole(surface, mode, index, places[node, line], spans[node] * directions[line]):
                    found[index].append(pole)
    return found


def _sizes(surface: Surface, places: Array) -> Array:
    shown = surface.target.show(surface.values(places.reshape(-1, places.shape[-1])).T)
    return np.asarray(np.fmax(np.abs(shown), 0).reshape(-1, *places.shape[:-1]))


def _pole(surface: Surface, mode: Mode, index: int, place: Array, span: Array) -> Pole | None:
    """Returns the pole within a span of this place, unless the quantity has only a crest there."""
    for zoom in range(_ZOOMS):
        places = surface.moved(place, _SECTIONS[:, None] * span * (_SECTIONS[1] - _SECTIONS[0]) ** zoom)
        sizes = _sizes(surface, places)[index]
        if sizes.max() < (1 + _ROUNDED) * sizes.min():
            return None
        place = places[sizes.argmax()]
    sides = surface.moved(place, np.array([_DISTANCES, -_DISTANCES])[:, :, None] * span)
    logs = np.array([surface.heights(sides), np.log(_sizes(surface, sides)[index])])
    powers = (-np.diff(logs) / np.diff(np.log(_DISTANCES))).min(axis=2)
    side = np.nan_to_num(powers.sum(axis=0), nan=-np.inf).argmax()
    if not powers[1, side] > LEAST_POWER:
        return None
    values = surface.values(place[None])[0]
    sds = np.abs(surface.values(surface.moved(place, mode.root.T)) - values).max(axis=0)
    nudged = np.abs(surface.target.show(values[:, None] + _NUDGE * np.diag(sds))[index])
    rows = np.flatnonzero(~(nudged > np.exp(logs[1, side, 0])))
    where = near(surface, np.where(np.abs(values) < _BLUR * sds, 0.0, values), rows)
    return Pole(where, (powers[0, side], powers[1, side]))
