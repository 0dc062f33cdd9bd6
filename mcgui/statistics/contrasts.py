"""The difference and the ratio of two estimates, with intervals made from theirs.

Independent errors add in quadrature, one side at a time (Zou and Donner's MOVER, 2008). Errors that may be correlated
add in full, since sd(a − b) ≤ sd(a) + sd(b). A ratio's interval holds each r for which that of a − r b holds 0, as in
Fieller's method.
"""

import math
from dataclasses import replace

from mcgui.base.numbers import LOG_LARGEST
from mcgui.statistics.estimate import Estimate

_INDEPENDENT = "The runs have different seeds, so their errors are combined as independent."
_CORRELATED = (
    "The runs share a seed or their data, so this interval allows for any correlation between them. "
    "It may be wider than it need be."
)
_WITHHELD = "There is no interval, because one of the two results has none."
_NEAR_ZERO = "There is no interval, because that of the pinned result includes 0."

Sides = tuple[float, float, float]  # a value, and how far its interval reaches below and above it


def _sides(estimate: Estimate) -> Sides | None:
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return None
    return estimate.value, max(estimate.value - estimate.low, 0.0), max(estimate.high - estimate.value, 0.0)


def _negated(sides: Sides) -> Sides:
    return -sides[0], sides[2], sides[1]


def _combined(first: float, second: float, independent: bool) -> float:
    return math.hypot(first, second) if independent else first + second


def _without_interval(value: float | None, reason: str) -> Estimate:
    if value is None or not math.isfinite(value):
        return Estimate("", "", None, notes=("The two results give this no finite value.",))
    return Estimate("", "", value, notes=(reason,))


def _with_interval(value: float, se: float | None, low: float, high: float, independent: bool) -> Estimate:
    if not all(map(math.isfinite, (value, se or 0.0, low, high))):
        return _without_interval(value, "There is no interval, because it is beyond floating point.")
    return Estimate("", "", value, se, low, high, notes=(_INDEPENDENT if independent else _CORRELATED,))


def difference(first: Estimate, second: Estimate, independent: bool) -> Estimate:
    """Returns first − second, with no name."""
    a, b = _sides(first), _sides(second)
    if not (a and b):
        value = None if first.value is None or second.value is None else first.value - second.value
        return _without_interval(value, _WITHHELD)
    value = a[0] - b[0]
    se = None if first.se is None or second.se is None else _combined(first.se, second.se, independent)
    low, high = value - _combined(a[1], b[2], independent), value + _combined(a[2], b[1], independent)
    return _with_interval(value, se, low, high, independent)


def _least_ratio(numerator: Sides, denominator: Sides, independent: bool) -> float:
    """Returns the lower limit of a ratio whose denominator is surely positive."""
    (a, below, _), b = numerator, denominator[0]
    if not (unit := max(abs(a), below)):
        return 0.0
    a, below = a / unit, below / unit  # so that no square overflows
    reach = denominator[2] / b if a > below else -denominator[1] / b
    if not independent:
        return (a - below) / (1 + reach) * unit / b
    gap = (a - below) * (a + below)
    root = math.sqrt(below * below + reach * reach * gap)
    return (gap / (a + root) if a > 0 else (a - root) / (1 - reach * reach)) * unit / b


def ratio(first: Estimate, second: Estimate, independent: bool) -> Estimate:
    """Returns first / second, with no name."""
    value = first.value / second.value if first.value is not None and second.value else None
    a, b = _sides(first), _sides(second)
    if not (a and b) or value is None:
        return _without_interval(value, _WITHHELD)
    if b[0] < 0:
        a, b = _negated(a), _negated(b)
    if b[1] >= b[0]:
        return _without_interval(value, _NEAR_ZERO)
    se = None
    if first.se is not None and second.se is not None:
        se = _combined(first.se / b[0], abs(value) * (second.se / b[0]), independent)
    low, high = _least_ratio(a, b, independent), -_least_ratio(_negated(a), b, independent)
    return _with_interval(value, se, min(low, value), max(high, value), independent)


def exponential(logarithm: Estimate) -> Estimate:
    """Returns the estimate whose logarithm is given."""
    numbers = (logarithm.value, logarithm.low, logarithm.high)
    if any(abs(number or 0.0) > LOG_LARGEST for number in numbers):
        return Estimate("", "", None, notes=("This is beyond floating point; see the difference of the logarithms.",))
    value, low, high = (None if number is None else math.exp(number) for number in numbers)
    se = None if logarithm.se is None or value is None else logarithm.se * value
    return replace(logarithm, value=value, se=se, low=low, high=high)
