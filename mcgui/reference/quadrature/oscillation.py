"""The integral of a tail that oscillates for ever, such as that of sin²x/x².

A moving average leaves an integral as it is, whatever its weights, and a bell-shaped one wipes out every wave that its
step suits. What remains is smooth, and can be followed for many powers of ten. A step that does not suit leaves waves
behind, which show in the error.
"""

import math

import numpy as np
from numpy.polynomial import legendre

from mcgui.base.arrays import Array
from mcgui.reference.quadrature.curve import LogScaledCurve, evaluate

# The average takes 193 points, out to 7 standard deviations. Waves of 0.5 to 5.8 radians a step fall by 10⁻¹⁰ or more.
_BELL = np.exp(-(np.linspace(-7, 7, 193) ** 2) / 2)
_BELL /= _BELL.sum()
_OFFSETS = np.arange(len(_BELL))

# The step is chosen by trial, far enough out for the tail to be smooth but for its waves.
_STEPS = 2.0 ** np.arange(-10, 10, 0.5)
_NEAREST_TRIAL, _FARTHEST_TRIAL = 1e4, 1e7  # nearer, slow waves look smooth; further, rounding blurs fast ones
_TRIAL_OFFSETS = np.sqrt(np.arange(9) ** 2 + np.arange(9)) / 4 - 1  # uneven, so that no wave is met at one phase
_TRIAL_PLACES = 1 + 0.03 * _TRIAL_OFFSETS
_ROUGHNESS = np.linalg.svd(legendre.legvander(_TRIAL_OFFSETS, 6))[0][:, -2:]  # what no polynomial of degree 6 fits
_QUIET = 1e-8  # of the tail's size; rounding at the trial places leaves about this much
_WORTH_FOLLOWING = 1e-3  # with more left than this, as of a chirp, the plain rule does as well
_CLEARANCE = 16  # steps between the last breakpoint, which may be a pole, and the start of the average

_PANELS, _PANEL_RATIO = 17, 4.0  # they reach 10¹¹ steps out, where floats still hold the phase of a wave
_NODES, _WEIGHTS = legendre.leggauss(14)
_LAST_COEFFICIENTS = legendre.legvander(_NODES, len(_NODES) - 1)[:, -2:] * (_WEIGHTS * len(_NODES))[:, None]
_SAFETY = 3  # the change between two extrapolations is an estimate of the error, and no bound


class OscillatingTail:
    """The curve from `edge` to infinity on one `side`, in units of exp(log_unit). Its mass ends near `reach`."""

    def __init__(self, curve: LogScaledCurve, edge: float, side: float, reach: float, log_unit: float) -> None:
        self._curve, self._edge, self._side, self._log_unit = curve, edge, side, log_unit
        self._step, self.can_be_smoothed = self._choose_step(min(max(reach, _NEAREST_TRIAL), _FARTHEST_TRIAL))

    @property
    def start(self) -> float:
        """Returns where the integral of the tail starts, a little beyond the edge."""
        return self._edge + self._side * _CLEARANCE * self._step

    def _values(self, distance: Array) -> Array:
        sign, log, _ = evaluate(self._curve, self._edge + self._side * distance)
        return sign * np.exp(log - self._log_unit)

    def _choose_step(self, distance: float) -> tuple[float, bool]:
        """Returns the least step that leaves no waves, or else the one that leaves the least; and whether it serves."""
        values = self._values(distance * _TRIAL_PLACES[:, None] + _STEPS[:, None, None] * _OFFSETS)
        waves = np.abs(values @ _BELL @ _ROUGHNESS).max(axis=1)
        left = np.nan_to_num(waves / np.abs(values).mean(), nan=0.0 if not values.any() else math.inf)
        # Two steps in a row must do well, which leaves a margin.
        left = np.maximum(left[:-1], left[1:])
        best = np.argmin(np.maximum(left, _QUIET))
        return float(_STEPS[best + 1]), bool(left[best] < _WORTH_FOLLOWING)

    def integral(self) -> tuple[float, float]:
        """Returns the integral from `start` on, and its error."""
        step, near = self._step, _CLEARANCE * self._step
        # The average takes up each of the first steps only in part.
        first_steps = self._values(near + step * (_OFFSETS[:, None] + (_NODES + 1) / 2))
        head, head_error = _gauss(step * (1 - np.cumsum(_BELL)) @ first_steps)
        # A power law is an exponential in the log of the distance, which suits the rule.
        distance = near * _PANEL_RATIO ** (np.arange(_PANELS)[:, None] + (_NODES + 1) / 2)
        averages = self._values(distance[..., None] + step * _OFFSETS) @ _BELL
        panels, errors = _gauss(averages * distance * math.log(_PANEL_RATIO))
        # The panels beyond the last are summed as a geometric series.
        ratio = panels[1:] / panels[:-1]
        gain = np.where((ratio > 0) & (ratio < 1), 1 / (1 - ratio), 1.0)
        totals = np.cumsum(panels)[:-1] + panels[1:] * gain
        doubt = _SAFETY * gain[-1] * np.abs(np.diff(totals)[-2:]).max() + errors[-1] * gain[-1] ** 2
        if ratio[-1] >= 1 and abs(panels[-1]) > _SAFETY * errors[-1]:
            doubt = math.inf
        return float(head + totals[-1]), float(head_error + errors.sum() + doubt)


def _gauss(values: Array) -> tuple[Array, Array]:
    """Returns the means of rows of values at the nodes, and their errors, judged by the last Legendre coefficients."""
    return values @ _WEIGHTS / 2, np.abs(values @ _LAST_COEFFICIENTS).sum(axis=-1)
