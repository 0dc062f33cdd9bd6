"""How a function magnifies the rounding of its argument.

In floats π/2 − x is right to sixteen digits, yet at x = 1e-15 its cosine is right to one. Quadrature must know that, or
it takes the rounding for the shape of the function.
"""

from collections.abc import Callable

import numpy as np

from mcgui.base.arrays import Array, Numeric

STEPS = ("floor", "ceil", "round", "sign", "mod")  # a jump is no magnified error
# Errors grow much only beside a zero, a pole, or the edge of a domain at ±1, as for acos and the quantile functions.
_CLOSE = 1e-3
_LARGEST_ARGUMENT = 1e6  # beyond it, rounding only moves a wave to another phase, which samples it as well
_LEAST_SHAKE, _MOST_SHAKE = 2.0**-50, 0.5  # relative; the first is enough to reach another float


def magnified_error(call: Callable[..., Array], args: list[Array], errors: list[Numeric], value: Array) -> Numeric:
    """Returns the relative error in `value` that the relative errors of the arguments cause, where that is large."""
    if not np.ndim(value):
        return 0.0
    is_extreme = (np.abs(value) < _CLOSE) | (np.abs(value) > 1 / _CLOSE)
    magnified = np.zeros(value.shape)
    for index, arg in enumerate(args):
        size = np.abs(arg)
        at_risk = (is_extreme | (np.abs(size - 1) < _CLOSE)) & (size < _LARGEST_ARGUMENT)
        if np.ndim(arg) and at_risk.any():
            error, *shaken = (np.broadcast_to(part, value.shape)[at_risk] for part in (errors[index], *args))
            shake = np.clip(error, _LEAST_SHAKE, _MOST_SHAKE)
            shaken[index] = shaken[index] * (1 - shake)
            change = np.abs(call(*shaken) / value[at_risk] - 1) * error / shake
            magnified[at_risk] = np.fmax(magnified[at_risk], change)
    return magnified
