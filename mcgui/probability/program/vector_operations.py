"""Summaries and functions of vectors. A vector has a row for each element, and a column for each run.

A summary also takes a mask, which is None or marks the elements that count, as in mean(y[g == 1]).
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from mcgui.base.arrays import Array, Mask, Numeric, edges_passed
from mcgui.base.streams import even_integers
from mcgui.language.evaluation.functions import truth

# Up to this many bytes in a vector, a sorting network on whole rows beats sorting each run apart.
_MOST_NETWORK_BYTES = 128
_MOST_PAIRED = 64  # elements; so many are compared in pairs sooner than they are sorted
_FEW_RUNS = 200  # with fewer, calls for each row cost more than the work in them


@cache
def _comparators(size: int) -> list[tuple[int, int]]:
    """Returns Batcher's odd–even merge network."""
    pairs, width = [], 1
    while width < size:
        gap = width
        while gap:
            for start in range(gap % width, size - gap, 2 * gap):
                lows = range(start, min(start + gap, size - gap))
                pairs += [(low, low + gap) for low in lows if low // (2 * width) == (low + gap) // (2 * width)]
            gap //= 2
        width *= 2
    return pairs


def sort(x: Any) -> Any:
    """Returns each run's elements in order. An undefined element makes them all undefined."""
    if len(x) * x.itemsize > _MOST_NETWORK_BYTES or x.shape[1] < _FEW_RUNS:
        runs = np.array(x.T, order="C")
        runs.sort()
        if runs.dtype.kind == "f":
            runs[np.isnan(runs[:, -1])] = np.nan
        return runs.T
    rows = list(x)
    for low, high in _comparators(len(rows)):
        rows[low], rows[high] = np.minimum(rows[low], rows[high]), np.maximum(rows[low], rows[high])
    return np.array(rows)


def _kept(x: Numeric, mask: Mask | None, otherwise: float) -> Any:
    return x if mask is None else np.where(mask, x, otherwise)


def length(x: Array, mask: Mask | None) -> Any:
    return float(len(x)) if mask is None else mask.sum(axis=0, dtype=float)


def total(x: Array, mask: Mask | None) -> Any:
    if mask is not None and x.shape[1] == 1 and np.isfinite(x).all():
        return np.einsum("k,kn->n", x[:, 0], mask)
    return _kept(x, mask, 0.0).sum(axis=0)


def mean(x: Array, mask: Mask | None) -> Any:
    return total(x, mask) / length(x, mask)


def _centred(x: Array, mask: Mask | None) -> Any:
    return _kept(x - mean(x, mask), mask, 0.0)


def _products(x: Array, y: Array) -> Any:
    return np.einsum("kn,kn->n", *np.broadcast_arrays(x, y))


def variance(x: Array, mask: Mask | None) -> Any:
    centred = _centred(x, mask)
    return _products(centred, centred) / np.maximum(length(x, mask) - 1, 0)


def correlation(x: Array, y: Array, mask: Mask | None) -> Any:
    x, y = _centred(x, mask), _centred(y, mask)
    return _products(x, y) / np.sqrt(_products(x, x) * _products(y, y))


def quantile(x: Array, p: Numeric, mask: Mask | None) -> Any:
    """Returns R's and NumPy's default quantile, which is linear between elements."""
    ordered = sort(_kept(x, mask, np.inf))
    place = (length(x, mask) - 1) * np.where((p >= 0) & (p <= 1), p, np.nan)
    low, high = (element(ordered, rounded(place) + 1) for rounded in (np.floor, np.ceil))
    return np.where(low == high, low, low + (place - np.floor(place)) * (high - low)) / (length(x, mask) > 0)


def _extreme(choose: np.ufunc, otherwise: float, x: Array, mask: Mask | None) -> Any:
    found = choose.reduce(_kept(x, mask, otherwise), axis=0)
    return found if mask is None else np.where(mask.any(axis=0), found, np.nan)


def _place_of(choose: Callable[..., Any], otherwise: float, x: Array, mask: Mask | None) -> Any:
    kept = _kept(x, mask, otherwise)
    chosen = choose(kept, axis=0)
    before = (
        chosen + 1.0 if mask is None else element(np.cumsum(np.broadcast_to(mask, kept.shape), axis=0), chosen + 1.0)
    )
    return np.where(np.isnan(kept).any(axis=0) | (before == 0), np.nan, before)


def distinct(x: Array, mask: Mask | None) -> Any:
    if mask is None and len(x) <= _MOST_PAIRED and np.array_equal(small := x.astype(np.int16, order="C"), x):
        is_repeat = np.zeros(small.shape, dtype=bool)
        for gap in range(1, len(x)):
            is_repeat[gap:] |= small[gap:] == small[:-gap]
        return np.subtract(len(x), is_repeat.view(np.uint8).sum(axis=0, dtype=np.uint8), dtype=float)
    ordered = sort(_kept(x, mask, np.inf))
    is_new = (ordered[1:] != ordered[:-1]) & (np.arange(1, len(x))[:, None] < length(x, mask))
    return np.where(np.isnan(ordered[0]), np.nan, is_new.sum(axis=0) + (length(x, mask) > 0))


def element(x: Array, index: Numeric) -> Any:
    """Returns the elements at places counted from 1, and NaN where there is none."""
    rows = np.asarray(index - 1).astype(np.intp)
    is_valid = (rows == index - 1) & (rows >= 0) & (rows < len(x))
    if x.shape[1] == 1 and rows.ndim:
        picked = x[:, 0].take(rows, mode="clip")
    elif rows.ndim == 0 or rows.shape[1:] == (1,):
        picked = x.take(rows[:, 0] if rows.ndim else rows, axis=0, mode="clip")
    else:
        picked = x[np.clip(rows, 0, len(x) - 1), np.arange(x.shape[1])]
    return picked if is_valid.all() else np.where(is_valid, picked, np.nan)


def rank(x: Array) -> Array:
    """Returns ranks from 1. Ties share their mean rank, as in R."""
    if len(x) <= _MOST_PAIRED and x.shape[1] >= _FEW_RUNS:
        return np.where(np.isnan(x.max(axis=0)), np.nan, _rank_by_pairs(np.ascontiguousarray(x)))
    runs = np.ascontiguousarray(x.T)
    order = runs.argsort() + np.arange(0, x.size, len(x))[:, None]
    ordered, places = runs.take(order), np.arange(1.0, len(x) + 1)
    is_new = np.ones((len(runs), len(x) + 1), dtype=bool)
    is_new[:, 1:-1] = ordered[:, 1:] != ordered[:, :-1]
    if not is_new.all():
        first = np.maximum.accumulate(np.where(is_new[:, :-1], places, 0), axis=1)
        last = np.minimum.accumulate(np.where(is_new[:, 1:], places, np.inf)[:, ::-1], axis=1)[:, ::-1]
        places = (first + last) / 2
    ranks = np.empty(x.size)
    ranks[order] = np.where(np.isnan(ordered[:, -1:]), np.nan, places)
    return np.ascontiguousarray(ranks.reshape(runs.shape).T)


def _rank_by_pairs(x: Array) -> Array:
    balance = np.zeros(x.shape, dtype=np.int8)  # how many elements are less, less how many are greater
    for gap in range(1, len(x)):
        sign = (x[gap:] > x[:-gap]).view(np.int8) - (x[gap:] < x[:-gap]).view(np.int8)
        balance[gap:] += sign
        balance[:-gap] -= sign
    return np.asarray(balance * 0.5 + (len(x) + 1) / 2)


def duplicated(x: Array) -> Array:
    """Returns 1 for each element that equals an earlier one."""
    order = np.argsort(x, axis=0, kind="stable")
    ordered, repeats = np.take_along_axis(x, order, axis=0), np.zeros(x.shape)
    np.put_along_axis(repeats, order[1:], ordered[1:] == ordered[:-1], axis=0)
    return np.where(np.isnan(ordered[-1]), np.nan, repeats)


def others(size: float, places: Numeric) -> Array:
    """Returns 1 for each of 1..size that is not among the places, and NaN in a run where one of those is outside."""
    rows = np.atleast_2d(places) - 1
    is_valid = (rows >= 0) & (rows < size) & (rows == np.floor(rows))
    kept = np.ones((int(size), rows.shape[1]))
    np.put_along_axis(kept, np.where(is_valid, rows, 0).astype(np.intp), 0.0, axis=0)
    return np.where(is_valid.all(axis=0), kept, np.nan)


def _accumulated(combine: np.ufunc, x: Array) -> Array:
    if x.shape[1] < _FEW_RUNS:
        return np.asarray(combine.accumulate(x, axis=0))
    result = np.empty(x.shape)
    result[0] = total = x[0]
    for row, out in zip(x[1:], result[1:], strict=True):
        total = combine(total, row, out=out)
    return result


def joined(*parts: Numeric) -> Array:
    rows = [np.atleast_2d(part) for part in parts]
    runs = max(row.shape[1] for row in rows)
    return np.concatenate([np.broadcast_to(row, (len(row), runs)) for row in rows])


def category(weights: Array, u: Array) -> Any:
    """Returns the number of the category that each uniform falls in."""
    cumulative = np.cumsum(weights, axis=0)
    is_valid = (weights >= 0).all(axis=0) & (cumulative[-1] > 0)
    chosen: Any
    if weights.shape[1] == 1:
        chosen = edges_passed(cumulative[:-1, 0], u * cumulative[-1, 0], "right")
    elif weights.shape[1] < len(weights):  # fewer runs than categories
        runs = zip(cumulative.T, (u * cumulative[-1]).T, strict=True)
        chosen = np.array([np.searchsorted(ends[:-1], scaled, side="right") for ends, scaled in runs]).T
    else:
        scaled = u * cumulative[-1]
        chosen = sum((scaled >= row for row in cumulative[:-1]), start=np.zeros(u.shape))
    return np.where(is_valid, chosen + 1.0, np.nan)


def resample(rng: np.random.Generator, runs: int, x: Array, size: Numeric) -> Array:
    # Each run's elements lie together, as a sort wants them, unless the vector is short.
    is_long = size * x.itemsize > _MOST_NETWORK_BYTES
    shape = (runs, int(size)) if is_long else (int(size), runs)
    rows = even_integers(rng, len(x), shape[0] * shape[1]).reshape(shape)
    if x.shape[1] == 1:
        picked = x[:, 0].take(rows, mode="wrap")  # the quickest mode, and no row is out of range
        return picked.T if is_long else picked
    return np.asarray(x[rows.T if is_long else rows, np.arange(runs)])


def shuffle(rng: np.random.Generator, runs: int, x: Array) -> Array:
    """Returns each run's elements in the order of random keys, which is quicker than swapping them one by one."""
    place_bits = np.uint64((1 << (len(x) - 1).bit_length()) - 1)
    is_long = len(x) * x.itemsize > _MOST_NETWORK_BYTES
    keys = rng.bit_generator.random_raw((runs, len(x)) if is_long else (len(x), runs))
    keys = keys.T if is_long else keys
    keys &= ~place_bits
    keys |= np.arange(len(x), dtype=np.uint64)[:, None]
    rows = sort(keys.view(np.int64))
    rows &= np.int64(place_bits)
    return np.asarray(x[:, 0][rows] if x.shape[1] == 1 else x[rows, np.arange(runs)])


SUMMARIES: dict[str, Callable[..., Any]] = {
    "sum": total,
    "prod": lambda x, mask: _kept(x, mask, 1.0).prod(axis=0),
    "mean": mean,
    "var": variance,
    "sd": lambda x, mask: np.sqrt(variance(x, mask)),
    "median": lambda x, mask: quantile(x, 0.5, mask),
    "quantile": quantile,
    "min": partial(_extreme, np.minimum, np.inf),
    "max": partial(_extreme, np.maximum, -np.inf),
    "argmin": partial(_place_of, np.argmin, np.inf),
    "argmax": partial(_place_of, np.argmax, -np.inf),
    "any": lambda x, mask: _kept(truth(x), mask, 0.0).max(axis=0),
    "all": lambda x, mask: _kept(truth(x), mask, 1.0).min(axis=0),
    "length": length,
    "distinct": distinct,
    "cor": correlation,
}
ACCUMULATIONS = {"cumsum": np.add, "cumprod": np.multiply, "cummax": np.maximum, "cummin": np.minimum}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: partial(_accumulated, combine) for name, combine in ACCUMULATIONS.items()},
    "sort": sort,
    "rank": rank,
    "duplicated": duplicated,
    "others": others,
    "diff": lambda x: x[1:] - x[:-1],
    "rev": lambda x: x[::-1],
    "rep": lambda x, times: np.tile(np.atleast_2d(x), (int(times), 1)),
    "list": joined,
    "index": element,
    "category": category,
    # The rows of a square matrix come one after another.
    "transform": lambda matrix, x: np.einsum("ij,jn->in", matrix.reshape(len(x), -1), x),
}
RANDOM_FUNCTIONS: dict[str, Callable[..., Any]] = {"resample": resample, "shuffle": shuffle}
