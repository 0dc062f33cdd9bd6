"""Finding the zeros and peaks of a curve, at any scale."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from mcgui.base.arrays import Array, Indices, all_of, any_of, select

Curve = Callable[[Array], Array]
_MOST_ZEROS = 2000  # a periodic formula has zeros without end
_MOST_DIPS = 200  # fewer, because each takes a search for a peak
_EVEN_POINTS = 2049  # a power of two and one, so that the middle and the quarters are on the grid
_MOST_CENTRES = 12  # each adds a ladder of points on both its sides
_FLOAT_BITS = 64  # a round gains at least log2(sections) of them
_SECANT_MARGIN = 1e-4  # of the bracket; a good guess shrinks it to this in one round
_PEAK_SECTIONS = 16  # on each side of the best point, so a round gains four bits
_PEAK_ROUNDS = 13  # at four bits each, the 52 of a float's fraction
_FLAT_TOP = 1e-13  # a smaller relative fall from the peak is only rounding
_NEAR = 10.0 ** -np.append(np.arange(3, 16, 0.5), [30, 99])
_FAR = 10.0 ** np.concatenate([np.arange(-300, -12, 8), np.arange(-12, -2, 0.25), np.arange(-2, 4, 0.01)])
_FAR = np.concatenate([_FAR, 10.0 ** np.arange(4, 16, 0.1), 10.0 ** np.arange(16, 301, 2)])


def scan_grid(low: float, high: float, anchors: Iterable[float] = ()) -> Array:
    """Returns sorted points of the range: even, and closing in on zero, on its ends and on the anchors."""
    centres = {float(min(max(0.0, low), high)), *(point for point in (low, high, *anchors) if math.isfinite(point))}
    parts = [np.array(sorted(centres))]
    steps = _FAR if math.isinf(high - low) else (high - low) * _NEAR
    if math.isfinite(high - low):
        parts.append(np.linspace(low, high, _EVEN_POINTS))
    with np.errstate(over="ignore"):
        parts += [centre + side * steps for centre in sorted(centres)[:_MOST_CENTRES] for side in (-1, 1)]
    grid = np.sort(np.concatenate(parts), kind="stable")  # which merges sorted runs quickly
    is_new = np.concatenate([[True], grid[1:] != grid[:-1]])
    return np.asarray(grid[is_new & (grid >= low) & (grid <= high) & np.isfinite(grid)])


def refine_roots(curve: Callable[[Array, Indices], Array], left: Array, right: Array, sections: int = 16) -> Array:
    """Closes brackets around sign changes to neighbouring floats.

    `curve` takes a column of points for each bracket that is still open, and the numbers of those brackets.
    """
    roots = np.empty(len(left))
    which: Indices = np.arange(len(left))
    fractions = np.arange(1, sections)[:, None] / sections
    at_left, at_right = curve(np.array([left, right]), which)
    for _ in range(int(_FLOAT_BITS / math.log2(sections))):
        is_closed = (np.nextafter(left, right) >= right) | (at_left == 0) | (np.sign(at_left) == np.sign(at_right))
        if all_of(is_closed | (at_right == 0)):
            break
        if any_of(is_closed):
            roots[which] = _nearer(left, right, at_left, at_right)
            kept = np.flatnonzero(~is_closed)
            which, left, right, at_left, at_right = which[kept], left[kept], right[kept], at_left[kept], at_right[kept]
        # The secant's guess, and points just either side, finish a smooth zero in a few rounds.
        width, share = right - left, at_left / (at_left - at_right)
        guess = left + width * np.where(np.isnan(share), 0.5, share)
        near = [np.nextafter(guess, left), guess, np.nextafter(guess, right)]
        near += [guess + side * _SECANT_MARGIN * width for side in (-1, 1)]
        inner = np.minimum(np.maximum(np.concatenate([left + width * fractions, near]), left), right)
        x, y = np.concatenate([[left], inner, [right]]), np.concatenate([[at_left], curve(inner, which), [at_right]])
        right = select(np.sign(y[1:]) != np.sign(at_left), x[1:], right).min(axis=0)
        left = select(x < right, x, left).max(axis=0)
        at_left, at_right = (select(x == end, y, -np.inf).max(axis=0) for end in (left, right))
    roots[which] = _nearer(left, right, at_left, at_right)
    return roots


def _nearer(left: Array, right: Array, at_left: Array, at_right: Array) -> Array:
    return np.asarray(select(np.abs(at_left) <= np.abs(at_right), left, right))


def refine_peaks(curve: Curve, grid: Array, peaks: Indices) -> Array:
    """Returns the places of the maxima that lie around `grid[peaks]`."""
    left, best, right = grid[np.maximum(peaks - 1, 0)], grid[peaks], grid[np.minimum(peaks + 1, len(grid) - 1)]
    rows, fractions = np.arange(len(best)), np.linspace(0, 1, _PEAK_SECTIONS + 1)
    for _ in range(_PEAK_ROUNDS):
        x = np.hstack([a[:, None] + (b - a)[:, None] * fractions for a, b in ((left, best), (best, right))])
        x = np.delete(x, _PEAK_SECTIONS, axis=1)  # the best point is in both halves
        y = np.nan_to_num(curve(x.ravel()).reshape(x.shape), nan=-np.inf, neginf=-np.inf, posinf=np.inf)
        top = np.where(y[:, _PEAK_SECTIONS] >= y.max(axis=1), _PEAK_SECTIONS, y.argmax(axis=1))
        left, best, right = (x[rows, np.clip(top + step, 0, 2 * _PEAK_SECTIONS)] for step in (-1, 0, 1))
        if np.all(y[rows, top] - np.minimum(y[:, 0], y[:, -1]) <= _FLAT_TOP * np.abs(y[rows, top])):
            break
    return np.asarray(best)


def local_peaks(y: Array) -> Indices:
    padded = np.concatenate([[-np.inf], np.where(np.isnan(y), -np.inf, y), [-np.inf]])
    return np.flatnonzero((padded[1:-1] > padded[:-2]) & (padded[1:-1] >= padded[2:]))


def _thinned(indices: Indices, grid: Array) -> Indices:
    """Returns the indices nearest the origin, where the grid resolves the endless zeros of a periodic formula."""
    return np.sort(indices[np.argsort(np.abs(grid[indices]))[:_MOST_ZEROS]])


def zeros(curve: Curve, grid: Array) -> Array:
    """Returns the places where `curve` crosses zero, or dips sharply towards it."""
    y = curve(grid)
    size = np.abs(y)
    same_sign = (np.sign(y[:-2]) == np.sign(y[1:-1])) & (np.sign(y[2:]) == np.sign(y[1:-1]))
    lowest = (size[1:-1] < size[:-2]) & (size[1:-1] <= size[2:]) & (2 * size[1:-1] < np.maximum(size[:-2], size[2:]))
    found = [np.empty(0)]
    if len(dips := _thinned(np.flatnonzero(same_sign & lowest) + 1, grid)[:_MOST_DIPS]):
        bottoms = []
        for turned, side in ((curve, -1), (lambda x: -curve(x), 1)):  # turned so that the dips are peaks
            if len(on_side := dips[np.sign(y[dips]) == side]):
                bottoms.append(refine_peaks(turned, grid, on_side))
        found.append(np.concatenate(bottoms))
        grid = np.union1d(grid, found[-1])
        y = curve(grid)
    padded = np.concatenate([[False], y == 0, [False]])
    is_zero, after_zero, before_zero = padded[1:-1], padded[:-2], padded[2:]
    found.append(grid[is_zero & ~after_zero & ~before_zero])
    # A flat run of zeros, as cancellation leaves around a root, counts once.
    starts = np.flatnonzero(is_zero & ~after_zero & before_zero)
    ends = np.flatnonzero(is_zero & after_zero & ~before_zero)
    found.append(np.clip(0.0, grid[starts], grid[ends]))
    if len(crossings := _thinned(np.flatnonzero(np.sign(y[:-1]) * np.sign(y[1:]) < 0), grid)):
        found.append(refine_roots(lambda x, _: curve(x), grid[crossings], grid[crossings + 1]))
    return np.concatenate(found)
