"""Log-scaled arithmetic agrees with floats where they suffice, and with known answers where they do not."""

import math
import operator
from fractions import Fraction

import numpy as np
import pytest

from mcgui.language.evaluation.formula import Formula
from mcgui.language.evaluation.log_scaled import LogScaled, evaluate_log_scaled
from mcgui.language.reading.formula import read_formula

ARITHMETIC = [operator.add, operator.mul, operator.truediv]
LOG_2, LOG_10 = math.log(2), math.log(10)


@pytest.fixture(autouse=True)
def quiet_overflow():
    """The operators leave this to their caller."""
    with np.errstate(all="ignore"):
        yield


def pairs(decades, count=500):
    rng = np.random.default_rng(1)
    return rng.choice([-1.0, 1.0], (2, count)) * 10 ** rng.uniform(-decades, decades, (2, count))


def at(text, x):
    return Formula(read_formula(text, ["x"])).log_scaled({"x": np.asarray(x, dtype=float)})


def assert_matches(found, expected, rtol=0.0):
    np.testing.assert_allclose(found.value, expected, rtol=rtol)
    np.testing.assert_array_equal(found.sign, np.sign(expected))
    np.testing.assert_allclose(found.log, np.log(np.abs(expected)), rtol=1e-13, atol=1e-12)


@pytest.mark.parametrize("operation", ARITHMETIC)
@pytest.mark.parametrize("decades", [1, 140])
def test_ordinary_numbers_give_the_very_same_floats(operation, decades):
    a, b = pairs(decades)
    assert_matches(operation(LogScaled.of(a), -LogScaled.of(b)), operation(a, -b))


@pytest.mark.parametrize("operation", ARITHMETIC)
def test_zeros_infinities_and_nan_behave_as_in_floats(operation):
    a, b = np.meshgrid(*[[0.0, 2.0, -3.0, np.inf, -np.inf, np.nan]] * 2)
    np.testing.assert_array_equal(operation(LogScaled.of(a), LogScaled.of(b)).value, operation(a, b))


def test_powers_agree_with_floats_and_are_undefined_where_they_are():
    base, exponent = pairs(1)
    exponent[::2] = exponent[::2].round()
    base[:20] = 0
    assert_matches(LogScaled.of(base[20:]) ** LogScaled.of(exponent[20:]), base[20:] ** exponent[20:])
    np.testing.assert_array_equal((LogScaled.of(base) ** LogScaled.of(exponent)).value, base**exponent)


@pytest.mark.parametrize("shift", [-5000, -720, 720, 5000])
def test_a_detour_beyond_floating_point_comes_back_within_its_error_bound(shift):
    (a, b), scale = pairs(2), LogScaled.from_log(float(shift))
    found = (LogScaled.of(a) * scale + LogScaled.of(b) * scale) / scale
    assert (np.abs(found.value / (a + b) - 1) <= found.error).all()
    assert np.median(found.error) < 1e-10


def test_the_error_bound_holds_against_exact_fractions():
    a, b = pairs(6)
    x, y = LogScaled.of(a, 0.0), LogScaled.of(b, 0.0)
    found = ((x + y) * (x + y) + -(x * x)) / y
    for index, (p, q) in enumerate(zip(map(Fraction, a), map(Fraction, b), strict=True)):
        assert abs(Fraction(found.value[index]) / (2 * p + q) - 1) <= found.error[index]


@pytest.mark.parametrize(
    ("text", "x", "sign", "log"),
    [
        ("x^5", -1e200, -1, 1000 * LOG_10),
        ("x^(-4)", -1e200, 1, -800 * LOG_10),
        ("exp(x) + exp(x)", 1000, 1, 1000 + LOG_2),
        ("exp(x) - 3 exp(x)", -1000, -1, -1000 + LOG_2),
        ("sqrt(abs(-exp(x)))", 4000, 1, 2000),
        ("factorial(x)", 500, 1, math.log(math.factorial(500))),
        ("gamma(x)", 501, 1, math.log(math.factorial(500))),
        ("choose(2x, x)", 1000, 1, math.log(math.comb(2000, 1000))),
        ("beta(x + 1, x + 1)", 1000, 1, -math.log(2001 * math.comb(2000, 1000))),
        ("sinh(x)", -2000, -1, 2000 - LOG_2),
        ("cosh(x)", -2000, 1, 2000 - LOG_2),
        ("dnorm(x)", 100, 1, -5000 - math.log(2 * math.pi) / 2),
        ("pnorm(x)", -50, 1, -1254.831361139),
        ("pexp(x, 2, lower.tail=FALSE)", 1000, 1, -2000),
    ],
)
def test_values_beyond_floating_point_keep_their_sign_and_logarithm(text, x, sign, log):
    found = at(text, x)
    assert not found.normal
    assert found.value == sign * (math.inf if log > 0 else 0)
    assert found.sign == sign
    assert found.log == pytest.approx(log, rel=1e-12)


@pytest.mark.parametrize(
    ("text", "x", "truth"),
    [
        ("exp(x^2) exp(-x^2)", 100, 1),
        ("exp(x)/(1 + exp(x))", 1000, 1),
        ("log(1 + exp(x))", 5000, 5000),
        ("sinh(x)/cosh(x)", -1000, -1),
        ("factorial(x)/factorial(x - 2)", 300, 300 * 299),
        ("choose(2x, x)/4^x", 1000, math.comb(2000, 1000) / 4**1000),
        ("sqrt(x^2 + x^2)/x", 1e200, math.sqrt(2)),
        ("dnorm(x + 1)/dnorm(x)", 60, math.exp(-60.5)),
    ],
)
def test_an_ordinary_result_survives_parts_that_overflow(text, x, truth):
    found = at(text, x)
    assert abs(found.value / truth - 1) < 1e-10
    assert found.error < 1e-10


def test_cancellation_shows_in_the_error_bound():
    x = np.array([1, 1e-6, 1e-12, 1e-15])
    found = evaluate_log_scaled(read_formula("exp(x) - 1", ["x"]), {"x": x})
    assert (np.abs(found.value / np.expm1(x) - 1) <= found.error).all()
    assert found.error[0] < 1e-14
    assert found.error[-1] > 0.1


def test_a_sum_that_cancelled_to_zero_remembers_what_it_may_have_lost():
    big, one = LogScaled.of(1e20), LogScaled.of(1.0)
    nothing = big + one + -big
    assert nothing.value == 0
    assert 1 <= np.exp(nothing.lost) < 1e5
    assert (nothing + one).error >= 1


def test_the_sine_of_an_overflowed_number_is_bounded_but_worthless():
    found = at("sin(exp(x))", [1, 1000])
    assert found.value[0] == pytest.approx(math.sin(math.e))
    assert found.error[0] < 1e-14
    assert abs(found.value[1]) <= 1 <= found.error[1]


def test_only_a_condition_or_a_density_hides_an_undefined_factor():
    x = [-1, 0, math.e]
    np.testing.assert_allclose(at("(x > 0) log(x)", x).value, [0, 0, 1])
    assert at("dexp(x, 1) log(x)", -1).value == 0
    assert np.isnan(at("(x + 1) log(x)", -1).value)
