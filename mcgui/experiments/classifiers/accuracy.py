"""The mean test accuracy, with an interval for the accuracy on new data of the fit to all the points.

More splits reuse the same points, so it is the number of points that limits the interval. docs/classifiers.md gives its
measured coverage.
"""

from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array
from mcgui.statistics.diagnostics import Reason
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.intervals import count_limits, t_quantile
from mcgui.statistics.moments import Moments

SCOPE = "The interval is for the accuracy on new data. More points narrow it; more splits hardly do."
_LEAST_SPLITS = 20  # fewer may not show how much one fit differs from the next


@dataclass(frozen=True)
class Scores:
    """The shares of points that one learner gets right. Each is NaN if its fit did not converge."""

    tested: Array  # by the fit of each split, of its test points
    overall: Array  # by the same fits, of all the points
    final: float  # by the fit to all the points, of them all


def running_accuracy(learner: str, scores: Scores, points: int) -> RunningEstimate:
    """Returns the estimate after each split. Its interval is lopsided near 1, so it has no standard error."""
    tested, overall = Moments.at_every_value(scores.tested), Moments.at_every_value(scores.overall)
    value, splits = tested.mean, tested.n.astype(np.int64)
    # Each point is tested again and again, but counts as evidence only once.
    least, most = count_limits(value * points, np.full(len(value), float(points)))
    t = t_quantile(splits - 1)
    split_error = t * tested.sd / np.sqrt(splits)
    below, above = np.hypot(value - least, split_error), np.hypot(most - value, split_error)
    # The final fit is one fit, not the mean of many. Each side allows for the larger of two signs of how it differs:
    # the scatter of the splits' fits, and its own gain over them, which may be real or only memorised.
    scatter, gain = t * overall.sd, scores.final - overall.mean
    low = value - np.maximum(np.hypot(below, scatter), below - gain)
    high = value + np.maximum(np.hypot(above, scatter), above + gain)
    no_se = np.full(len(value), np.nan)
    running = RunningEstimate(
        "accuracy", learner, splits, splits, value, no_se, np.maximum(low, 0), np.minimum(high, 1), bound_note=SCOPE
    )
    running = running.withholding(splits < _LEAST_SPLITS, Reason.FEW_SPLITS.given(least=str(_LEAST_SPLITS)))
    return running.withholding(np.isnan(gain), Reason.UNCONVERGED_FIT.given())
