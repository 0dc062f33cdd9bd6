"""Each check, on both sides of its limit, with draws whose moments can be worked out by hand."""

from dataclasses import replace

import numpy as np
import pytest

from mcgui.reference.exact import Exact
from mcgui.reference.variance import DefectKind, ReferenceVariance
from mcgui.statistics.checks import LEAST_DRAWS, LeastVarianceEss, check_defect, check_reference, check_variance
from mcgui.statistics.diagnostics import Advice, Reason
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.moments import Moments

ADVICE = Advice(too_few="Try more.", infinite_variance="Try a wider proposal.")
UNKNOWN = ReferenceVariance()
INFINITE = ReferenceVariance.of_defect(DefectKind.INFINITE_VARIANCE, "near x = 0")


def moments(n, carriers, mean=0.0, sd=1.0):
    """Of `n` draws, all at the mean but for `carriers`, which lie equally far on either side. That is their ESS."""
    square = sd**2 * (n - 1) / carriers
    sums = np.array([[0.0], [carriers * square], [0.0], [carriers * square**2]])
    return Moments(np.array([float(n)]), mean, np.ones(1), sums)


def estimate_of(draws):
    """Has a half-width of 1 on every row, so that only the check under test can withhold it."""
    n = draws.n.astype(int)
    return RunningEstimate("mean", "", n, n, draws.mean, np.full(len(n), 0.5), draws.mean - 1, draws.mean + 1)


def last_reason(running):
    diagnostic = running.diagnostic(running.at[-1])
    assert running.stated[-1] == (diagnostic is None)
    return diagnostic and diagnostic.reason


def verdict(draws, variance=UNKNOWN, **more):
    return last_reason(check_variance(estimate_of(draws), draws, variance, ADVICE, **more))


@pytest.mark.parametrize(
    ("variance", "reason"),
    [(None, Reason.CHECKING), (INFINITE, Reason.INFINITE_VARIANCE), (UNKNOWN, None), (ReferenceVariance(1.0), None)],
)
def test_good_draws_are_withheld_only_for_a_defect_or_while_one_is_sought(variance, reason):
    draws = moments(1000, 1000)
    assert last_reason(check_defect(estimate_of(draws), variance, ADVICE)) is reason
    assert verdict(draws, variance) is reason


def test_a_defect_comes_before_any_fault_of_the_draws():
    assert verdict(moments(4, 2), INFINITE) is Reason.INFINITE_VARIANCE
    assert verdict(moments(1000, 2, sd=0), INFINITE) is Reason.INFINITE_VARIANCE


@pytest.mark.parametrize("variance", [UNKNOWN, ReferenceVariance(1.0)])
def test_the_first_draws_are_too_few_however_good(variance):
    draws = Moments.at_every_value(np.tile([1.0, -1.0], 20))
    running = check_variance(estimate_of(draws), draws, variance, ADVICE, LeastVarianceEss.NONE)
    np.testing.assert_array_equal(running.stated, draws.n >= LEAST_DRAWS)
    assert {running.diagnostic(at).reason for at in range(1, LEAST_DRAWS)} == {Reason.FEW_DRAWS}


@pytest.mark.parametrize(
    ("sd", "reason"), [(0, Reason.MISSED_VARIANCE), (1.49, Reason.MISSED_VARIANCE), (1.51, None), (20, None)]
)
def test_the_draws_must_show_three_quarters_of_a_known_sd(sd, reason):
    assert verdict(moments(1000, 1000, sd=sd), ReferenceVariance(2.0)) is reason


@pytest.mark.parametrize(
    ("mean", "sd", "reason"),
    [(0, 0, Reason.EQUAL_DRAWS), (1e9, 1e-6, Reason.EQUAL_DRAWS), (1e9, 1e-4, None), (0, 1e-30, None)],
)
def test_a_spread_that_is_only_rounding_counts_as_none(mean, sd, reason):
    assert verdict(moments(1000, 1000, mean, sd)) is reason


@pytest.mark.parametrize("true_sd", [0.0, 1e-15])
@pytest.mark.parametrize("n", [2, 1000])
def test_a_known_constant_needs_neither_spread_nor_many_draws(n, true_sd):
    assert verdict(moments(n, n, mean=3, sd=0), ReferenceVariance(true_sd)) is None


def test_only_the_rows_that_are_meant_to_agree_may():
    draws = Moments.at_every_value(np.full(40, 3.0))
    running = check_variance(estimate_of(draws), draws, UNKNOWN, ADVICE, is_exact=draws.n > 30)
    np.testing.assert_array_equal(running.stated, draws.n > 30)
    assert running.diagnostic(30).reason is Reason.EQUAL_DRAWS


@pytest.mark.parametrize("least", [each for each in LeastVarianceEss if each], ids=lambda each: each.name)
def test_enough_draws_must_carry_the_variance(least):
    assert verdict(moments(1000, least - 2), least_ess=least) is Reason.LOW_VARIANCE_ESS
    assert verdict(moments(1000, least + 2), least_ess=least) is None


def test_a_known_variance_lets_fewer_draws_carry_it():
    assert verdict(moments(1000, 12)) is Reason.LOW_VARIANCE_ESS
    assert verdict(moments(1000, 12), ReferenceVariance(1.0)) is None
    assert verdict(moments(1000, 8), ReferenceVariance(1.0)) is Reason.LOW_VARIANCE_ESS


def test_a_short_run_is_blamed_on_its_length_and_a_long_one_on_its_tails():
    assert verdict(moments(99, 4)) is Reason.FEW_DRAWS
    assert verdict(moments(100, 4)) is Reason.LOW_VARIANCE_ESS


def test_one_huge_draw_takes_a_stated_interval_away():
    draws = Moments.at_every_value(np.append(np.tile([1.0, -1.0], 100), 1000))
    running = check_variance(estimate_of(draws), draws, UNKNOWN, ADVICE)
    assert running.stated[-2:].tolist() == [True, False]
    assert running.diagnostic(201) == Reason.LOW_VARIANCE_ESS.given("Try more.")


@pytest.mark.parametrize(
    ("exact", "reason"),
    [
        (None, None),
        (Exact(0), None),
        (Exact(2.9), None),
        (Exact(3.1), Reason.GROSS_MISS),
        (Exact(-3.1), Reason.GROSS_MISS),
        (Exact(3.9, error=0.5), None),
        (Exact(4.1, error=0.5), Reason.GROSS_MISS),
    ],
)
def test_only_a_miss_of_three_half_widths_is_withheld(exact, reason):
    running = check_reference(estimate_of(moments(1000, 1000)), exact, ADVICE)
    assert last_reason(running) is reason
    assert running.exact == exact


def test_a_binomial_bound_is_never_a_gross_miss():
    bound = replace(estimate_of(moments(1000, 1000)), se=np.array([np.nan]))
    assert last_reason(check_reference(bound, Exact(100), ADVICE)) is None
