"""Quantiles that SciPy finds by iteration, ten times faster from a table of polynomials in logit(u)."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.special_functions import expit, logit, scipy_function

_REACH = 9.0  # beyond this logit, u itself is too coarse to fit to, and SciPy takes the few draws
_EDGE = 1e-9  # keeps rounding from carrying a logit past the last cell
_CELLS, _DEGREE = 512, 5
_TOLERANCE = 1e-11
_SHORT = 2048  # fewer values do not repay the table
_NODES = np.cos(np.pi * (np.arange(_DEGREE + 1) + 0.5) / (_DEGREE + 1)) / 2 + 0.5


@lru_cache(maxsize=64)
def _table(name: str, parameters: tuple[float, ...]) -> Array | None:
    """Returns a row for each power, highest first, and a column for each cell; or None if the fit fails its check."""
    logits = (np.arange(_CELLS) + np.append(_NODES, [0.0, 0.5])[:, None]) * (2 * _REACH / _CELLS) - _REACH
    exact = scipy_function(name)(*parameters, expit(logits))
    fitted, checks = exact[:-2] - exact[-2], exact[-2:]
    table = np.einsum("pn,nc->pc", np.linalg.inv(np.vander(_NODES)), fitted)
    table[-1] += checks[0]
    errors = np.abs(np.polyval(table, np.array([[0.0], [0.5]])) - checks)
    return table if np.all(errors <= _TOLERANCE * np.abs(exact).max(axis=0)) else None


def tabled(name: str) -> Callable[..., Any]:
    """Returns a faster form of SciPy's function of that name, which takes the parameters and then u."""

    def quantile(*arguments: Any) -> Any:
        *parameters, u = arguments
        worthwhile = np.size(u) >= _SHORT and not any(map(np.ndim, parameters))
        if not worthwhile or (table := _table(name, tuple(map(float, parameters)))) is None:
            return scipy_function(name)(*arguments)
        place = logit(u)
        tails = ~(np.abs(place) < _REACH - _EDGE)
        place[tails] = 0.0
        place += _REACH
        place *= _CELLS / (2 * _REACH)
        cells = place.astype(np.intp)
        place -= cells
        x = table[0].take(cells, mode="clip")
        for row in table[1:]:
            x *= place
            x += row.take(cells, mode="clip")
        x[tails] = scipy_function(name)(*parameters, u[tails])
        return x

    return quantile
