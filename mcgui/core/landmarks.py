"""Where a formula does something sudden: its jumps, kinks, poles and narrow peaks.

No grid is fine enough for every peak, but the formula gives them away: exp(−((x − 0.3)/1e-9)²) can only
be sharp where x − 0.3 vanishes. So we find the zeros of its inner expressions, and integrate between them.
"""

import itertools
import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from mcgui.core.work import checkpoint
from mcgui.formula.evaluate import Formula
from mcgui.formula.families import DENSITIES
from mcgui.formula.tree import COMPARISONS, CONDITIONS, Apply, Array, Node, Number, apply, is_op, minus, names_in

Curve = Callable[[Array], Any]

_MOST_WATCHES = 120
_MOST_PER_WATCH = 2000
_PI = Number(math.pi)
_HALF = Number(0.5)
_FAR = 10.0 ** np.concatenate([np.arange(-300, -12, 8), np.arange(-12, -2, 0.25), np.arange(-2, 4, 0.01)])
_FAR = np.concatenate([_FAR, 10.0 ** np.arange(4, 16, 0.1), 10.0 ** np.arange(16, 301, 2)])


def watches(node: Node) -> list[Node]:
    """The inner expressions whose zeros matter, innermost first."""
    found: dict[Node, None] = {}

    def visit(part: Node, sharp: bool) -> None:
        if not names_in(part):
            return
        if isinstance(part, Apply):
            for index, arg in enumerate(part.args):
                visit(arg, _sharpens(part, index, sharp))
            found.update(dict.fromkeys(_switches(part)))
        if sharp and not is_op(part, "mul", "div", "neg", "pow", "exp", "abs", "sqrt", *CONDITIONS, *DENSITIES):
            found[part] = None

    visit(node, False)
    return [part for part in found if names_in(part) and not _is_sum_of_sizes(part)][:_MOST_WATCHES]


def _is_sum_of_sizes(node: Node) -> bool:
    """A sum such as x² + |y| + 1 is small only where its terms are, and their own insides are watched."""

    def is_size(term: Node) -> bool:
        if isinstance(term, Apply) and term.op == "mul":
            return all(map(is_size, term.args))
        square = isinstance(term, Apply) and term.op == "pow" and term.args[1] == Number(2.0)
        return square or is_op(term, "abs") or (isinstance(term, Number) and term.value >= 0)

    return isinstance(node, Apply) and node.op == "add" and all(map(is_size, node.args))


def _sharpens(node: Apply, index: int, sharp: bool) -> bool:
    if node.op in ("add", "mul", "neg", "sin", "cos") or (node.op == "div" and index == 0):
        return sharp
    exponent = node.args[-1]
    gentle = node.op == "pow" and isinstance(exponent, Number) and exponent.value in range(13)
    return sharp or not gentle


def _switches(node: Apply) -> list[Node]:
    """Expressions that vanish where this operation jumps, bends or blows up."""
    first = node.args[0]
    if node.op in (*COMPARISONS, "max", "min"):
        return [minus(left, right) for left, right in itertools.islice(itertools.combinations(node.args, 2), 45)]
    if node.op in ("tan", "sec", "cot", "csc"):
        return [apply("cos" if node.op in ("tan", "sec") else "sin", first)]
    if node.op in ("floor", "ceil", "round", "mod"):
        steps = apply("div", *node.args) if node.op == "mod" else first
        return [apply("cos" if node.op == "round" else "sin", apply("mul", _PI, steps))]
    if node.op in ("gamma", "lgamma", "digamma"):
        return [apply("sin", apply("mul", _PI, apply("min", first, _HALF)))]
    if node.op in ("asin", "acos", "atanh", "acosh", "log1p", "logit", "qnorm", "zeta", "dbeta"):
        return [minus(apply("abs", first), Number(1.0))]
    if node.op in (*DENSITIES, "pnorm"):
        return [minus(first, parameter) for parameter in node.args[1:]]
    return []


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
    return np.sort(indices[np.argsort(np.abs(grid[indices]))[:_MOST_PER_WATCH]])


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


def find_landmarks(trees: Iterable[Node], name: str, low: float, high: float, known: Iterable[Any] = ()) -> Array:
    """The sorted landmarks inside (low, high) of formulas in one variable, with those already `known`."""
    marks = np.array([float(point) for point in known if low < point < high])
    grid = scan_grid(low, high, marks)
    for watch in dict.fromkeys(watch for tree in trees for watch in watches(tree)):
        checkpoint()
        formula = Formula(watch)
        with np.errstate(all="ignore"):
            found = zeros(lambda x, formula=formula: formula.raw({name: x}), grid)  # type: ignore[misc]
        if len(found) > 50 and math.isinf(high - low):
            found = found[np.abs(found) < 200]  # further out the grid is too coarse for a periodic formula
        marks = np.append(marks, found)
        grid = np.union1d(grid, found)
    return distinct(marks, low, high)


def distinct(marks: Array, low: float, high: float) -> Array:
    """Drops landmarks that only rounding sets apart from a neighbour or an end."""
    edges = np.unique(np.concatenate([[low, high], marks[(marks > low) & (marks < high)]]))
    with np.errstate(over="ignore"):
        apart = np.diff(edges) > 2e-14 * np.minimum(np.abs(edges[1:]), np.abs(edges[:-1]))
    keep = apart[:-1].copy()
    keep[-1:] &= apart[-1]
    return np.asarray(edges[1:-1][keep])
