"""How a function behaves at the ends of each piece of a range.

Each end is probed, an octave at a time, for as long as rounding allows. The power law seen there tells whether an
integral converges, and stands in for the function beyond.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.threads import raise_if_cancelled
from mcgui.language.evaluation.log_scaled import LogScaled
from mcgui.reference.breakpoints import edges_of

LogScaledCurve = Callable[[Array], LogScaled]
_OCTAVES = 330
_LOG_2 = math.log(2)
_CHUNK = 1 << 15


@dataclass(frozen=True)
class Halves:
    """Each piece as two halves, each running from the middle of the piece to one end. All fields are columns."""

    anchor: Array
    side: Array
    log_width: Array
    outward: Any  # runs to infinity, away from the anchor
    bounded: Any  # belongs to a finite piece

    @staticmethod
    def between(edges: Array) -> Halves:
        left, right = edges[:-1], edges[1:]
        bounded = np.isfinite(left) & np.isfinite(right)
        near = np.where(np.isfinite(left), left, right)
        width = np.where(bounded, right - left, np.maximum(1.0, 1e-3 * np.abs(near)))
        side = np.where(np.isfinite(left), 1.0, -1.0)
        pairs: tuple[tuple[Any, Any], ...] = (
            (near, np.where(bounded, right, near)),
            (side, np.where(bounded, -1.0, side)),
            (np.log(width), np.log(width)),
            (np.zeros_like(bounded), ~bounded),
            (bounded, bounded),
        )
        return Halves(*(np.concatenate(pair)[:, None] for pair in pairs))

    @property
    def end(self) -> Array:
        return np.where(self.outward, self.side * np.inf, self.anchor)

    @property
    def direction(self) -> Any:
        return np.where(self.outward, 1.0, -1.0)


@dataclass(frozen=True)
class Ends:
    """The power law at the end of each half. All fields are columns."""

    log_distance: Array  # from the anchor, where it takes over
    log_mass: Array  # log(|f|·distance) there
    slope: Array  # of that, for each unit of log distance further on
    sign: Array
    log_error: Array
    diverges: Any


def evaluate(curve: LogScaledCurve, x: Array, wanted: Any) -> tuple[Array, Array, Array]:
    sign, log, error = np.zeros(x.shape), np.full(x.shape, np.nan), np.zeros(x.shape)
    indices = np.flatnonzero(wanted)
    for start in range(0, len(indices), _CHUNK):
        raise_if_cancelled()
        part = indices[start : start + _CHUNK]
        values = curve(x.flat[part])
        sign.flat[part], log.flat[part], error.flat[part] = values.sign, values.log, values.error
    return sign, log, error


def _approach(halves: Halves) -> tuple[Array, Array, Any]:
    """Points that close in on each end, their distances as powers of two, and which of them floats can resolve."""
    exponent = np.floor(halves.log_width / _LOG_2) + halves.direction * np.arange(1, _OCTAVES + 1)
    distance = np.exp2(exponent)
    resolved = (distance >= 2.0**-50 * np.abs(halves.anchor)) & (np.abs(exponent) < 1020)
    return halves.anchor + halves.side * distance, exponent, resolved


def approaches(curve: LogScaledCurve, low: float, high: float, breakpoints: Array) -> Iterator[tuple[float, Array]]:
    """Each end of each piece, with the log of the function an octave at a time towards it, while that is reliable."""
    halves = Halves.between(edges_of(low, high, breakpoints))
    x, _, resolved = _approach(halves)
    _, log, error = evaluate(curve, x, resolved)
    for end, row, reliable in zip(halves.end.ravel(), log, (log < np.inf) & (error < 1e-8), strict=True):
        yield float(end), row[reliable]


def probe(curve: LogScaledCurve, halves: Halves, noise: float) -> Ends:
    octave = np.arange(_OCTAVES)
    x, exponent, resolved = _approach(halves)
    distance = np.exp2(exponent)
    sign, log, error = evaluate(curve, x, resolved)
    mass = log + exponent * _LOG_2
    reliable = (mass < np.inf) & (error < noise)
    rows = np.arange(len(x))[:, None]

    def deepest(allowed: Any) -> Any:
        return np.where(allowed, octave, 0).max(axis=1, keepdims=True)

    def before(last: Any, steps: Any) -> Array:
        return np.asarray(mass[rows, np.maximum(last - steps, 0)])

    last = deepest(reliable)
    # Near a pole away from 0, the nodes themselves round too coarsely to be used.
    singular = before(last, 0) - before(last, 2) > -1.98 * _LOG_2
    coarse = deepest(reliable & (distance >= 2.0**-28 * np.abs(halves.anchor)))
    last = np.where(singular & (coarse >= 8), coarse, last)
    here = before(last, 0)
    slope, earlier = (here - before(last, 2)) / (2 * _LOG_2), (before(last, 2) - before(last, 4)) / (2 * _LOG_2)
    bend = (slope - earlier) / (2 * _LOG_2 * slope**2)  # 1 for 1/(x log x), the slowest divergence we meet
    steady = (last >= 4) & (np.abs(slope - earlier) < 0.02)
    # An oscillating or exploding end has no one slope, so compare the highest probes of successive stretches.
    span = np.clip(last // 3, 1, 40)
    steps = np.arange(40)
    recent, older, oldest = (
        np.fmax.reduce(np.where(steps < span, before(last, steps + k * span), -np.inf), axis=1, keepdims=True)
        for k in range(3)
    )
    slack = np.where(span >= 30, 0.5, 0.0)
    rising = (last >= 4) & (recent >= older - slack) & (recent - older >= (older - oldest) * (span < 30) - 2 * slack)
    diverges = np.where(steady, (slope > -1e-4) | ((slope > -0.05) & (bend > 0.9)), rising & (oldest > -np.inf))
    modelled = steady & ~diverges
    unknown = np.fmax.reduce(before(last, np.arange(4)), axis=1, keepdims=True) + 2
    log_error = np.where(modelled, here + np.log((2 * np.abs(bend) + error[rows, last]) / -slope), unknown)
    log_distance = exponent[rows, last] * _LOG_2
    # A jump is placed only to the nearest float.
    misplaced = np.where(
        singular | halves.outward, -np.inf, here - log_distance + np.log(2.0**-52 * np.abs(halves.anchor))
    )
    log_error = np.logaddexp(log_error, misplaced)
    # With no reliable probe the function is all rounding noise, and every node may as well be evaluated.
    blind = ~reliable.any(axis=1, keepdims=True)
    return Ends(
        np.where(blind, exponent[rows, deepest(resolved)] * _LOG_2, log_distance),
        np.where(modelled, here, -np.inf),
        np.where(modelled, slope, -1.0),
        sign[rows, last],
        np.where(blind | np.isnan(log_error), -np.inf, log_error),
        diverges & ~blind,
    )
