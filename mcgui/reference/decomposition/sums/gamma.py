"""Sums of gamma-like terms. With one rate the sum is gamma-like too, and with several it is a series of such laws."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mcgui.base.arrays import Array
from mcgui.reference.decomposition.sums.function_of_sum import FunctionOfSum
from mcgui.reference.decomposition.sums.gamma_terms import GammaTerm, gamma_term
from mcgui.reference.decomposition.sums.law import Law
from mcgui.reference.quadrature.line import LOG_SAFE, ROUNDING

_LEAST_TERMS, _MOST_TERMS = 100, 3000  # of the series; the most serves rates that differ some thirty times
_TAIL_SPAN = 60  # in units of the slowest term's scale: the series aims to reach this far beyond twice the mean
_LOG_NEGLIGIBLE = -45  # the last term's share of the series, where that counts as complete
_REACHES = np.geomspace(1e-3, 1, 100)  # tried as the reach, in units of the number of terms
_CHUNK = 1 << 18  # elements of the table of terms, to bound the memory


def gamma_law(problem: FunctionOfSum) -> Law | None:
    terms = [term for summand in problem.summands if (term := gamma_term(summand)) for _ in range(summand.copies)]
    if len(terms) < problem.count or len({term.scale > 0 for term in terms}) > 1:
        return None
    # In units of the narrowest term that has a rate, every rate is at most 1.
    unit = min((term.scale for term in terms if term.rate), key=abs, default=terms[0].scale)
    scales = np.array([term.scale / unit for term in terms])
    shapes, rates = np.array([term.shape for term in terms]), np.array([term.rate for term in terms]) / scales
    shape, slowest = float(shapes.sum()), float(rates.min())
    log_total = math.fsum(term.log_total - term.offset for term in terms) - float(np.sum(shapes * np.log(scales)))
    pull = float(np.sum(rates * [term.offset for term in terms]))

    def log_ceiling(t: Array) -> Array:
        """Returns the density if all the rates are equal and no term is off centre, and otherwise more."""
        power = (shape - 1) * np.log(t) if shape != 1 else 0.0
        return np.asarray(log_total - math.lgamma(shape) + power - slowest * t + 2 * np.sqrt(pull * t))

    mean = float(np.sum(scales * [term.rate * (term.shape + term.offset) for term in terms]))
    law = Law(
        log_ceiling,
        low=0.0,
        high=float(np.sum(scales * [term.top for term in terms])),
        breakpoints=[mean],
        shifts=[term.shift for term in terms],
        scale=unit,
        error=ROUNDING * (len(terms) + abs(log_total) + 2 * abs(math.lgamma(shape))),
        reach=float(np.min(scales * [term.reach for term in terms])),
    )
    if slowest == rates.max() and not pull:
        return law
    wanted = 2 * mean + _TAIL_SPAN / slowest if slowest else math.inf
    length = int(min(_LEAST_TERMS + 1.5 * min(wanted, law.reach), _MOST_TERMS))
    log_coefficients = _log_series(terms, rates, length) + log_total
    return _with_series(replace(law, log_ceiling=log_ceiling), log_coefficients, shape)


def _log_series(terms: list[GammaTerm], rates: Array, length: int) -> Array:
    """Returns the logs of the coefficients of the Laplace transform in powers of 1/(u + 1), as far as floats hold them.

    The transform's logarithm has a simple series, and exponentiating that adds only positive numbers.
    """
    order = np.arange(1, length)
    slopes = np.zeros(length - 1)
    for term, rate in zip(terms, rates, strict=True):
        slopes += (1 - rate) ** (order - 1) * (term.shape * (1 - rate) + term.offset * rate * order)
    coefficients = np.ones(length)
    for k in order:
        coefficients[k] = np.einsum("i,i", slopes[:k], coefficients[k - 1 :: -1]) / k
    logs = np.log(coefficients)
    return np.asarray(logs[np.logical_and.accumulate(np.abs(logs) < LOG_SAFE)])


def _with_series(law: Law, log_coefficients: Array, shape: float) -> Law | None:
    """Returns the law with a mixture of gamma densities of rising shapes, as far as that has converged."""
    shapes = shape + np.arange(len(log_coefficients))
    logs = log_coefficients - [math.lgamma(each) for each in shapes]

    def log_terms(t: Array) -> Array:
        return np.asarray(logs + np.multiply.outer(np.log(t), shapes - 1) - t[:, None])

    def log_density(t: Array) -> Array:
        return _in_chunks(lambda part: _log_row_sums(log_terms(part)), t, _CHUNK // len(shapes))

    reaches = _REACHES * shapes[-1]
    complete = np.logical_and.accumulate(log_terms(reaches)[:, -1] - log_density(reaches) < _LOG_NEGLIGIBLE)
    if not complete.any():
        return None
    error = law.error + ROUNDING * math.lgamma(shapes[-1])
    return replace(law, log_density=log_density, reach=min(law.reach, reaches[complete][-1]), error=error)


def _log_row_sums(logs: Array) -> Array:
    top = np.nan_to_num(logs.max(axis=1), neginf=0.0)
    return np.asarray(top + np.log(np.exp(np.maximum(logs - top[:, None], -LOG_SAFE)).sum(axis=1)))


def _in_chunks(call: Callable[[Array], Array], t: Array, size: int) -> Array:
    flat = np.ravel(t)
    return np.concatenate([call(part) for part in np.array_split(flat, 1 + len(flat) // size)]).reshape(np.shape(t))
