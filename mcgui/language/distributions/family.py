"""What a family of distributions must provide. Parameters are in R's order, and may be arrays."""

import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, cast

import numpy as np

from mcgui.base.arrays import Array, Numeric, Range
from mcgui.base.special_functions import scipy_distribution, times_log
from mcgui.language.tree import Node

Rule = Callable[..., Any]

_FEW_LEVELS = 200  # SciPy searches for each quantile of a count, so with more it pays to sort them first


def _staircase(function: Callable[[Array], Array], x: Array) -> Array:
    """Returns a monotone function of `x`, without calling it between two places at which it is equal."""
    order, stride = x.argsort(axis=None), math.isqrt(x.size)
    ordered = x.ravel()[order]
    ends = function(np.append(ordered[::stride], ordered[-1]))
    values, is_rising = ends[:-1].repeat(stride)[: x.size], np.repeat(ends[:-1] != ends[1:], stride)[: x.size]
    values[is_rising] = function(ordered[is_rising])
    result = np.empty(x.size)
    result[order] = values
    return result.reshape(x.shape)


@dataclass(frozen=True)
class Family:
    name: str
    parameters: Mapping[str, float | None]  # with defaults
    log_density: Rule  # (x, *parameters), inside the support
    quantile: Rule  # (u, *parameters)
    in_scipy: Rule  # (*parameters) to its name and arguments in scipy.stats, which gives its tail probabilities
    sample: Rule | None = None  # (rng, n, *parameters), where that beats the quantile
    density: Rule | None = None  # where that beats exp(log_density)
    trials: Rule | None = None  # (x, *others) to the successes and failures, where the last parameter is a chance
    support: Rule = lambda *_: (-math.inf, math.inf)
    centre: Rule = lambda first, *_: first  # a point in the bulk, where quadrature must look
    positive: tuple[str, ...] = ()
    condition: tuple[Rule, str] | None = None
    drawing_limit: tuple[Rule, str] | None = None  # beyond it there is still a density, but counts outgrow floats
    location: str = ""
    discrete: bool = False
    r_name: str = ""
    r_order: tuple[str, ...] = ()  # the parameters of R's d, p and q functions, where they differ from ours
    aliases: tuple[str, ...] = ()
    keywords: Mapping[str, str] = field(default_factory=dict)
    conversions: Mapping[str, tuple[str, Callable[[Node], Node]]] = field(default_factory=dict)

    def valid(self, *parameters: Any) -> Any:
        """Returns where this distribution exists and can be drawn from."""
        exists = self._exists(*parameters)
        return exists & self.drawing_limit[0](*parameters) if self.drawing_limit else exists

    def _exists(self, *parameters: Any) -> Any:
        tests = [self.condition[0](*parameters)] if self.condition else []
        for name, value in zip(self.parameters, parameters, strict=True):
            if name in self.positive:
                tests += [value > 0, value < math.inf]
            elif np.ndim(value) == 0 and not math.isfinite(value):  # an undefined array spreads its NaN by itself
                tests.append(False)
        return reduce(operator.and_, tests) if tests else True

    @property
    def requirement(self) -> str:
        conditions = [each[1] for each in (self.condition, self.drawing_limit) if each]
        return " and ".join([f"{name} > 0" for name in self.positive] + conditions)

    def log_pdf(self, x: Numeric, *parameters: Numeric) -> Any:
        """Returns the log density: −∞ outside the support, and NaN where the parameters are impossible."""
        parameters = tuple(np.asarray(value, dtype=float)[()] for value in parameters)
        with np.errstate(all="ignore"):
            result = self.log_density(x, *parameters)
            low, high = self.support(*parameters)
            if np.any(low > -math.inf):
                outside = (x < low) | (x > high)
                outside = outside | (x != np.floor(x)) if self.discrete else outside
                if np.any(outside):
                    result = np.where(outside, -math.inf, result)
            valid = self._exists(*parameters)
        return result if np.all(valid) else np.where(valid, result, np.nan)

    def log_pdf_of_chances(self, log_success: Numeric, log_failure: Numeric, x: Numeric, *others: Numeric) -> Any:
        """Returns the log density of a family of trials from log p and log(1 − p), for a p that rounds to 0 or 1."""
        successes, failures = cast(Rule, self.trials)(x, *others)
        even = self.log_pdf(x, *others, 0.5)
        odds = times_log(successes, log_success + math.log(2)) + times_log(failures, log_failure + math.log(2))
        return np.where(np.isnan(log_success + log_failure), np.nan, np.where(even > -math.inf, even + odds, even))

    def tail(self, method: str, x: Numeric, *parameters: Numeric) -> Any:
        """Returns SciPy's cdf, sf, logcdf, logsf, ppf or isf of this family at `x`."""
        name, *arguments = self.in_scipy(*parameters)
        function = scipy_distribution(name, method)
        if not (self.discrete and method in ("ppf", "isf")):
            return function(x, *arguments)
        if np.size(x) > _FEW_LEVELS and not any(map(np.ndim, arguments)):
            result = _staircase(lambda levels: function(levels, *arguments), np.asarray(x))
        else:
            result = function(x, *arguments)
        return np.maximum(result, self.support(*parameters)[0])  # SciPy puts the 0 quantile below the support


def half_line(*_: Numeric) -> Range:
    return 0.0, math.inf
