"""Fits each guide to what the rest of the model says about its element: a parabola at the conditional mode."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from mcgui.base.arrays import Array, Indices
from mcgui.base.threads import raise_if_cancelled
from mcgui.probability.posterior.transforms import Guide

_MOST_ROUNDS = 30  # Newton's method needs two on a parabola, and about this many from far up an exponential
_NOISE = 1e-12  # of the log density; a second difference below this share of it is rounding
_MOST_CHANGE = 8.0  # factor by which the probes' spacing may change in a round
_MOST_PULL = 30.0  # prior sds by which a weak guide may move an element, since a flat parabola peaks anywhere
_WIDEST = 512  # columns in one call


def fitted_guides(
    log_density: Callable[[Array], Array], point: Array, guided: Sequence[tuple[Indices, Guide]], parts: Array
) -> dict[str, Array]:
    """Returns the registers of the guides. `parts` has their parts at `point`, which is one column."""
    cuts = np.cumsum([len(rows) * len(guide.parts) for rows, guide in guided])[:-1]
    tables = [
        table.reshape(len(guide.parts), -1) for table, (_, guide) in zip(np.split(parts, cuts), guided, strict=True)
    ]
    with np.errstate(all="ignore"):
        offsets, logs = _around_modes(log_density, point, np.concatenate([rows for rows, _ in guided]))
        given, start = {}, 0
        for (rows, guide), (theta, s, r, w, *shapes) in zip(guided, tables, strict=True):
            own = slice(start, start := start + len(rows))
            before, middle, after = logs[:, own] - guide.family.log_pdf(r + w * offsets[:, own], *shapes, 0.0, 1.0)
            spacing, bend = s * (offsets[2, own] - offsets[1, own]), 2 * middle - before - after
            precision = bend / spacing**2
            centre = theta + s * offsets[1, own] + (after - before) / (2 * spacing * precision)
            is_sound = (bend > _NOISE * np.abs(logs[1, own])) & np.isfinite(precision) & np.isfinite(centre)
            is_sound &= (bend > 0.5) | (np.abs(after - before) < 2 * _MOST_PULL)
            given[guide.precision], given[guide.centre] = np.where(is_sound, [precision, centre], 0.0)
    return given


def _around_modes(log_density: Callable[[Array], Array], point: Array, rows: Indices) -> tuple[Array, Array]:
    """Returns for each row three offsets from the point, about an sd apart around its mode, and the log densities."""
    centre, spacing = np.zeros(len(rows)), np.ones(len(rows))
    offsets, logs = np.zeros((2, 3, len(rows)))
    active = np.arange(len(rows))
    for _ in range(_MOST_ROUNDS):
        raise_if_cancelled()
        offsets[:, active] = centre[active] + spacing[active] * np.array([[-1.0], [0.0], [1.0]])
        logs[:, active] = _probed(log_density, point, np.tile(rows[active], 3), offsets[:, active].ravel()).reshape(
            3, -1
        )
        before, middle, after = logs[:, active]
        bend = 2 * middle - before - after
        is_bracketed = middle >= np.maximum(before, after)
        # Between probes that bracket the mode, zoom in on it; otherwise walk uphill, in steps that double.
        peak = np.nan_to_num((after - before) / (2 * bend), nan=0.0)
        is_parabolic = is_bracketed & (bend < _MOST_CHANGE**2)
        step = np.where(is_bracketed, peak * is_parabolic, np.where(after > before, 1.0, -1.0))
        zoom = np.where(is_bracketed, np.clip(1 / np.sqrt(bend), 1 / _MOST_CHANGE, _MOST_CHANGE), 2.0)
        centre[active] += step * spacing[active]
        spacing[active] *= np.nan_to_num(zoom, nan=1.0)
        active = active[~(is_bracketed & (bend < _MOST_CHANGE))]
        if not len(active):
            break
    return offsets, logs


def _probed(log_density: Callable[[Array], Array], point: Array, rows: Indices, offsets: Array) -> Array:
    """Returns the log density with one row of the point moved at a time."""
    logs = []
    for first in range(0, len(rows), _WIDEST):
        moved = rows[first : first + _WIDEST]
        points = point.repeat(len(moved), axis=1)
        points[moved, np.arange(len(moved))] += offsets[first : first + _WIDEST]
        logs.append(log_density(points))
    return np.concatenate(logs)
