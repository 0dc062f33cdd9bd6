import math

import numpy as np
import pytest

from mcgui.statistics.contrasts import difference, exponential, ratio
from mcgui.statistics.estimate import Estimate

Z = 1.959964


def normal(value, se):
    return Estimate("mean", "", value, se, value - Z * se, value + Z * se, 100)


def test_errors_add_in_quadrature_only_if_they_are_independent():
    apart, together = (difference(normal(5, 0.3), normal(2, 0.4), independent) for independent in (True, False))
    assert (apart.value, apart.se, apart.low, apart.high) == pytest.approx((3, 0.5, 3 - 0.5 * Z, 3 + 0.5 * Z))
    assert (together.se, together.low, together.high) == pytest.approx((0.7, 3 - 0.7 * Z, 3 + 0.7 * Z))


@pytest.mark.parametrize("unit", [1, 1e-300, 1e300])
@pytest.mark.parametrize(("a", "b"), [(5, 2), (-5, 2), (5, -2), (0.1, 2), (0, 2), (-0.1, -2)])
def test_a_ratio_has_fiellers_limits_or_else_the_extremes_of_the_two_intervals(a, b, unit):
    first, second = normal(a * unit, 0.3 * unit), normal(b * unit, 0.4 * unit)
    fieller = sorted(np.roots([b * b - (0.4 * Z) ** 2, -2 * a * b, a * a - (0.3 * Z) ** 2]))
    corners = [top / bottom for top in (first.low, first.high) for bottom in (second.low, second.high)]
    apart, together = ratio(first, second, True), ratio(first, second, False)
    assert [apart.low, apart.high] == pytest.approx(fieller)
    assert [together.low, together.high] == pytest.approx([min(corners), max(corners)])


def coverage(contrast, truth, correlation, independent):
    errors = np.random.default_rng(1).multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], 3000)
    found = [contrast(normal(3 + 0.3 * u, 0.3), normal(2 + 0.25 * v, 0.25), independent) for u, v in errors.tolist()]
    return np.mean([each.low <= truth <= each.high for each in found])


@pytest.mark.parametrize(("contrast", "truth"), [(difference, 1), (ratio, 1.5)])
def test_intervals_cover_and_those_that_wrongly_assume_independence_do_not(contrast, truth):
    assert 0.938 < coverage(contrast, truth, 0, independent=True) < 0.962
    assert all(coverage(contrast, truth, correlation, independent=False) > 0.938 for correlation in (-1, 0, 0.9))
    assert coverage(contrast, truth, -1, independent=True) < 0.87


@pytest.mark.parametrize("contrast", [difference, ratio])
def test_an_interval_is_withheld_if_either_is(contrast):
    withheld = Estimate("mean", "", 2.0)
    for found in (contrast(withheld, normal(1, 0.1), True), contrast(normal(1, 0.1), withheld, False)):
        assert found.value is not None
        assert (found.se, found.low, found.high) == (None, None, None)
        assert "has none" in found.notes[0]


def test_a_ratio_has_no_interval_if_its_denominator_may_be_zero_and_no_value_beyond_floats():
    assert ratio(normal(1, 0.1), normal(0.1, 0.1), True).low is None
    assert ratio(normal(1, 0.1), normal(0, 0), True).value is None
    assert ratio(normal(1e300, 1), normal(1e-300, 1e-303), True).value is None
    assert exponential(normal(800, 1)).value is None
    assert exponential(normal(1, 0.1)).high == pytest.approx(math.exp(1 + 0.1 * Z))
