"""Finding the zeros and peaks of a curve, at any scale."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from mcgui.base.arrays import Array

Curve = Callable[[Array], Any]
_MOST_ZEROS = 2000
_FAR = 10.0 ** np.concatenate([np.arange(-300, -12, 8), np.arange(-12, -2, 0.25), np.arange(-2, 4, 0.01)])
_FAR = np.concatenate([_FAR, 10.0 ** np.arange(4, 16, 0.1), 10.0 ** np.arange(16, 301, 2)])


def scan_grid(low: float, high: float, anchors: Iterable[float] = ()) -> Array:
    """Sorted points of the range: even, and closing in on zero, on its ends and on the anchors."""
    centres = {float(np.clip(0.0, low, high)), *(point for point in (low, high, *anchors) if math.isfinite(point))}
    parts = [np.array(sorted(centres))]
    steps = _FAR if math.isinf(high - low) else (high - low) * 10.0 ** -np.append(np.arange(3, 16, 0.5), [30, 99])
    if math.isfinite(high - low):
        parts.append(np.linspace(low, high, 2049))
    with np.errstate(over="ignore"):
        parts += [centre + side * steps for centre in sorted(centres)[:12] for side in (-1, 1)]
    grid = np.unique(np.concatenate(parts))
    return np.asarray(grid[(grid >= low) & (grid <= high) & np.isfinite(grid)])


def refine_roots(curve: Curve, left: Array, right: Array, sections: int = 16) -> Array:
    """Closes brackets around sign changes to neighbouring floats. `curve` takes a row of points for each."""
    rows, fractions = np.arange(len(left)), np.arange(1, sections) / sections
    x = np.column_stack([left, right])
    y = curve(x)
    for _ in range(int(64 / math.log2(sections))):
        (left, right), (at_left, at_right) = x.T, y.T
        if np.all((np.nextafter(left, right) >= right) | (at_left == 0) | (at_right == 0)):
            break
        # The secant's guess, and points just either side, finish a smooth zero in a few rounds.
        guess = left + (right - left) * np.nan_to_num(at_left / (at_left - at_right), nan=0.5)
        near = [np.nextafter(guess, left), guess, np.nextafter(guess, right)]
        near += [guess + side * 1e-4 * (right - left) for side in (-1, 1)]
        inner = np.column_stack([left[:, None] + (right - left)[:, None] * fractions, *near])
        inner = np.sort(np.clip(inner, left[:, None], right[:, None]))
        x, y = np.column_stack([left, inner, right]), np.column_stack([at_left, curve(inner), at_right])
        crossed = np.maximum(np.argmax(np.sign(y) != np.sign(y[:, :1]), axis=1), 1)
        pair = (rows[:, None], np.column_stack([crossed - 1, crossed]))
        x, y = x[pair], y[pair]
    return np.asarray(np.where(np.abs(y[:, 0]) <= np.abs(y[:, 1]), x[:, 0], x[:, 1]))


def refine_peaks(curve: Curve, grid: Array, peaks: Any) -> Array:
    """The places of the maxima that lie around `grid[peaks]`."""
    left, best, right = grid[np.maximum(peaks - 1, 0)], grid[peaks], grid[np.minimum(peaks + 1, len(grid) - 1)]
    rows, fractions = np.arange(len(best)), np.linspace(0, 1, 17)
    for _ in range(13):
        x = np.hstack([a[:, None] + (b - a)[:, None] * fractions for a, b in ((left, best), (best, right))])
        x = np.delete(x, 16, axis=1)
        y = np.nan_to_num(curve(x.ravel()).reshape(x.shape), nan=-np.inf, neginf=-np.inf, posinf=np.inf)
        top = np.where(y[:, 16] >= y.max(axis=1), 16, y.argmax(axis=1))
        left, best, right = (x[rows, np.clip(top + step, 0, 32)] for step in (-1, 0, 1))
        if np.all(y[rows, top] - np.minimum(y[:, 0], y[:, -1]) <= 1e-13 * np.abs(y[rows, top])):
            break
    return np.asarray(best)


def local_peaks(y: Array) -> Any:
    padded = np.concatenate([[-np.inf], np.where(np.isnan(y), -np.inf, y), [-np.inf]])
    return np.flatnonzero((padded[1:-1] > padded[:-2]) & (padded[1:-1] >= padded[2:]))


def _thinned(indices: Any, grid: Array) -> Any:
    """A periodic formula has zeros without end; those nearest the origin are the ones that the grid resolves."""
    return np.sort(indices[np.argsort(np.abs(grid[indices]))[:_MOST_ZEROS]])


def zeros(curve: Curve, grid: Array) -> Array:
    """Where `curve` crosses zero, or dips sharply towards it."""
    y = curve(grid)
    size = np.abs(y)
    same_sign = (np.sign(y[:-2]) == np.sign(y[1:-1])) & (np.sign(y[2:]) == np.sign(y[1:-1]))
    lowest = (size[1:-1] < size[:-2]) & (size[1:-1] <= size[2:]) & (2 * size[1:-1] < np.maximum(size[:-2], size[2:]))
    found = [np.empty(0)]
    if len(dips := _thinned(np.flatnonzero(same_sign & lowest) + 1, grid)[:200]):
        found.append(np.concatenate([
            refine_peaks(lambda x, side=side: -side * curve(x), grid, mine)  # type: ignore[misc]
            for side in (-1, 1) if len(mine := dips[np.sign(y[dips]) == side])
        ]))  # fmt: skip
        grid = np.union1d(grid, found[-1])
        y = curve(grid)
    flat = np.concatenate([[False], y == 0, [False]])
    found.append(grid[flat[1:-1] & ~flat[:-2] & ~flat[2:]])
    # A flat run of zeros, as cancellation leaves around a root, is marked once.
    starts, ends = (
        np.flatnonzero(flat[1:-1] & ~flat[:-2] & flat[2:]),
        np.flatnonzero(flat[1:-1] & flat[:-2] & ~flat[2:]),
    )
    found.append(np.clip(0.0, grid[starts], grid[ends]))
    if len(crossings := _thinned(np.flatnonzero(np.sign(y[:-1]) * np.sign(y[1:]) < 0), grid)):
        found.append(refine_roots(curve, grid[crossings], grid[crossings + 1]))
    return np.concatenate(found)
