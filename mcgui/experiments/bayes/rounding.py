"""Finds posteriors that are mostly the rounding error of a typed prior, likelihood or quantity."""

import numpy as np

from mcgui.base.arrays import Array
from mcgui.experiments.bayes.likelihood import Likelihood
from mcgui.language.evaluation.formula import Formula
from mcgui.probability.distribution import Distribution
from mcgui.reference.density import Density
from mcgui.reference.rounding import SHARES, rounding_defect, size_and_error
from mcgui.reference.variance import Defect

_MOST_OBSERVATIONS = 32  # of a longer sample, these stand in for all
_TAIL_STEPS = np.array([0.1, 0.3, 1.0, 3.0])  # in widths of the bulk, beyond each of its ends


@np.errstate(all="ignore")
def posterior_rounding(
    prior: Density, source: Distribution | Formula, likelihood: Likelihood, joint: Density, quantity: Formula
) -> Defect | None:
    """Returns a defect if rounding may change the posterior or its mean by more than an exact value may be wrong."""
    theta, log_width = _nodes(prior, joint)
    points = {prior.name: theta}
    log_prior = prior.curve(theta).log
    log_size, log_error = log_prior + log_width, np.full(len(theta), -np.inf)
    if isinstance(source, Formula):
        log_error = size_and_error(source, points)[1] + log_width
    log_size, log_error = _product(log_size, log_error, *_likelihood(likelihood, theta))
    return rounding_defect(points, log_size, log_error) or rounding_defect(
        points, *_product(log_size, log_error, *size_and_error(quantity, points))
    )


def _nodes(prior: Density, joint: Density) -> tuple[Array, Array]:
    """Returns where to look, and the log of each place's width. The posterior may be zero by rounding alone."""
    bulks = [each.area.quantile(SHARES) for each in (prior, joint) if each.area.mass > 0] or [np.empty(0)]
    tails = [
        bulk[end] + side * np.ptp(bulk) * _TAIL_STEPS for bulk in bulks if len(bulk) for end, side in ((0, -1), (-1, 1))
    ]
    theta = np.concatenate([*bulks, *tails])
    theta = np.unique(np.round(theta) if prior.discrete else theta)
    theta = theta[(theta > prior.low) & (theta < prior.high)]
    # The nearer neighbour sets the width, so that a node at the edge of a narrow posterior does not stand for a gap.
    gaps = np.diff(theta, prepend=-np.inf, append=np.inf)
    return theta, np.log(np.minimum(gaps[1:], gaps[:-1])) if len(theta) > 1 else np.zeros(len(theta))


def _likelihood(likelihood: Likelihood, theta: Array) -> tuple[Array, Array]:
    """Returns the logs of the likelihood and of its error."""
    if not isinstance(likelihood.source, Formula):
        return likelihood(theta), np.full(len(theta), -np.inf)
    sample = np.sort(likelihood.sample)
    seen = sample[np.linspace(0, len(sample) - 1, min(len(sample), _MOST_OBSERVATIONS)).astype(int)]
    log, log_error = size_and_error(likelihood.source, {likelihood.name: theta[None, :], "x": seen[:, None]})
    each = len(sample) / len(seen)
    log_low, log_high = each * log.sum(axis=0), each * np.logaddexp(log, log_error).sum(axis=0)
    # The product's relative error, summed apart because the two totals are too large to subtract.
    log_relative = np.log(np.expm1(each * np.log1p(np.exp(log_error - log)).sum(axis=0)))
    return log_low, np.where(np.isfinite(log_relative + log_low), log_low + log_relative, log_high)


def _product(log_a: Array, log_a_error: Array, log_b: Array, log_b_error: Array) -> tuple[Array, Array]:
    return log_a + log_b, np.logaddexp(log_a_error + np.logaddexp(log_b, log_b_error), log_b_error + log_a)
