"""One variable: an exact value is right to its stated error, and a diagnosis or a refusal is true."""

import math
from math import e, log, pi, sqrt

import pytest
from scipy.special import beta, sici

from mcgui import Integration, SettingsError, run
from mcgui.reference.variance import DefectKind
from mcgui.study.planning import plan

UNIT, HALF_LINE, LINE = "x in [0, 1]", "x > 0", "x in R"


def reference(formula, over, **settings):
    (model,) = plan(Integration(formula=formula, over=over, draws=100, **settings)).cases.models
    return model.examine()


def defect(formula, over, **settings):
    found = reference(formula, over, **settings).variances[-1 if settings else 0].defect
    return found and found.kind


def over_sine(power):
    """Returns the integral of sin(x)^−power from 0 to π."""
    return beta(0.5, (1 - power) / 2)


@pytest.mark.parametrize(
    ("formula", "over", "truth", "accuracy"),
    [
        # Poles behind a shifted argument.
        ("1/sqrt(sin(pi (1 - x)))", UNIT, over_sine(0.5) / pi, 1e-8),
        ("cos(pi/2 - x)^-0.9", "x in [0, pi/2]", over_sine(0.9) / 2, 1e-6),
        ("abs(tan(pi (x - 1/2)))^0.9", UNIT, 1 / math.cos(0.45 * pi), 1e-6),
        ("abs(sin(pi (x - 7.3)))^-0.75", "x in [7.3, 9.3]", 2 * over_sine(0.75) / pi, 1e-6),
        ("(1 - sin(x))^-0.25", "x in [0, pi/2]", 3.012362296717479, 1e-5),
        # Power laws that start late, or end early.
        ("1/(x + 1e-20)", UNIT, log(1e20), 1e-11),
        ("exp(-1e-20 x)", HALF_LINE, 1e20, 1e-11),
        ("1/sqrt(abs(x - 0.5) + 1e-12)", UNIT, 4 * (sqrt(0.5 + 1e-12) - 1e-6), 1e-5),
        ("x^(1e-4 - 1) exp(-x)", HALF_LINE, math.gamma(1e-4), 1e-5),
        ("x^-1.001", "x > 1", 1000, 1e-6),
        ("x", "x ~ Gamma(1e-6, 1)", 1e-6, 1e-10),
        # Oscillating tails.
        ("sin(x)^2/x^2", HALF_LINE, pi / 2, 1e-9),
        ("(1 - cos(x))/x^2", LINE, pi, 1e-9),
        ("cos(5x)/(1 + x^2)", LINE, pi * e**-5, 1e-7),
        ("sin(x) sin(sqrt(2) x)/x^2", HALF_LINE, pi / 2, 1e-9),
        ("sin(100x)^2/x^2", HALF_LINE, 50 * pi, 1e-9),
        ("sin(x)^2/x^1.5", HALF_LINE, sqrt(pi), 1e-7),
        ("j1(x)^2/x", HALF_LINE, 0.5, 1e-9),
        ("exp(-x/1000) sin(x)", HALF_LINE, 1 / (1 + 1e-6), 1e-5),
        ("sin(x)^2", "x ~ Cauchy(0, 1)", (1 - e**-2) / 2, 1e-9),
        # Tails that sink into rounding.
        ("log(1 + exp(-x))", HALF_LINE, pi**2 / 12, 1e-8),
        ("(atan(2x) - atan(x))/x", HALF_LINE, pi / 2 * log(2), 1e-8),
        ("1 - tanh(x)", HALF_LINE, log(2), 1e-8),
        ("1 - (1 - exp(-x))^5", HALF_LINE, 137 / 60, 1e-8),
        ("sqrt(1 - tanh(x)^2)", LINE, pi, 1e-5),
        # Sums that agree by luck.
        ("x sin(1/x)", UNIT, (math.sin(1) + math.cos(1) + sici(1)[0] - pi / 2) / 2, 1e-6),
        ("floor(2.23 x) exp(-x)", HALF_LINE, 1 / math.expm1(1 / 2.23), 1e-9),
        # Undefined by rounding alone.
        ("sqrt((1.001 - x)^2 - 1) + 1", "x in [0, 0.001]", 2.9818711436731963e-05 + 0.001, 1e-9),
        ("log(-cos(pi/2 + x))", "x in [0, pi]", -pi * log(2), 1e-7),
        ("sqrt(0.3 - 0.1 - 0.2 + x)", UNIT, 2 / 3, 1e-9),
    ],
)
def test_the_value_is_given_and_right(formula, over, truth, accuracy):
    exact = reference(formula, over).exact
    assert abs(exact.value - truth) <= exact.error + 1e-15 * abs(truth) < accuracy * abs(truth)


@pytest.mark.parametrize(
    ("formula", "over", "truth"),
    [
        ("cos(pi/2 - x)^-0.99", "x in [0, pi/2]", over_sine(0.99) / 2),
        ("(abs(x - 0.5) + 1e-20)^-0.9", UNIT, 20 * (0.5**0.1 - 0.01)),
        ("(x - 1e11)^-0.1", "x in [1e11, 1e11 + 1]", 1 / 0.9),
        ("(1 - x)^-0.5 + 1e-6 (1 - x)^-0.999", UNIT, 2.001),
        ("(1 - tanh(111 x)^2)^0.45", HALF_LINE, beta(0.5, 0.45) / 222),
        ("sin(x) sin(1.0001 x)/x^2", HALF_LINE, pi / 2),
        ("sin(x)^2/x^2 + 1e-30 exp(-x/1e30)", HALF_LINE, pi / 2 + 1),
    ],
)
def test_the_value_is_right_or_absent(formula, over, truth):
    exact = reference(formula, over).exact
    assert exact is None or abs(exact.value - truth) <= exact.error


@pytest.mark.parametrize(
    ("formula", "over"),
    [
        ("tan(pi/2 - x)", UNIT),
        ("1/sin(pi (1 - x))", "x in [0, 0.5]"),
        ("1/(x^2 - 2)", "x in [0, 2]"),
        ("1/(x - 1e9)", "x in [1e9, 1e9 + 1]"),
        ("1/(1 + cos(x))", "x in [0, 4]"),
        ("1/sqrt(exp(x) - 1 - x)", UNIT),
        ("exp(-x) sinh(x^2)", HALF_LINE),
        ("1/j0(x)", "x in [0, 3]"),
        ("log(1 - x)/(1 - x)", UNIT),
        ("1/(x sqrt(log(x)))", "x > 2"),
        ("1/(x - 1) + 1/sqrt(x - 1)", "x in [1, 2]"),
        ("(1 + sqrt(x - 1)/10)/(x - 1)", "x in [1, 2]"),
        ("sin(x)^2/x", HALF_LINE),
        ("cos(x)/sqrt(x)", HALF_LINE),
        ("j0(x)", HALF_LINE),
    ],
)
def test_a_divergent_integral_is_called_that(formula, over):
    assert reference(formula, over).exact is None
    assert defect(formula, over) is DefectKind.DIVERGENT_INTEGRAL


def test_a_faint_pole_leaves_no_value():
    assert reference("1 + 1e-9/(1 - x)", UNIT).exact is None


@pytest.mark.parametrize(
    ("formula", "over"),
    [
        ("x^(1e-6 - 1)", UNIT),
        ("(1 - x)^(1e-8 - 1)", UNIT),
        ("(1 + 100 sqrt(x - 1)) (x - 1)^-0.9999", "x in [1, 2]"),
        ("1/(x log(x)^1.05)", "x > e"),
        ("log(x)^10 x^-0.99", UNIT),
        ("log(1 - x) (1 - x)^-0.97", UNIT),
        ("(2 + sin(log(x))) x^-0.99", UNIT),
        ("sin(x)^2/x^1.001", HALF_LINE),
    ],
)
def test_a_convergent_integral_is_not_called_divergent(formula, over):
    assert defect(formula, over) in (DefectKind.INFINITE_VARIANCE, DefectKind.UNDECIDED)


@pytest.mark.parametrize(
    ("formula", "over"),
    [
        ("4^-20/((x - pi/4)^2 + 16^-20)", UNIT),
        ("4^-30/((x - pi/4)^2 + 16^-30)", UNIT),
        ("1/(1 - x + 1e-20)", UNIT),
        ("1/(1.0000000001 - cos(x))", "x in [0, pi]"),
        ("1/x", "x in [1e-120, 1]"),
        ("log(1 - x)^2 (1 - x)^-0.45", UNIT),
        ("x", "x ~ Gamma(1e-6, 1)"),
        ("x", "x ~ Beta(1e-6, 1e-6)"),
        ("x", "x ~ LogNormal(0, 20)"),
        ("x", "x ~ Pareto(2.0001, 1)"),
    ],
)
def test_a_finite_variance_is_not_called_infinite(formula, over):
    assert defect(formula, over) in (None, DefectKind.UNDECIDED)


def test_an_undecided_end_withholds_the_interval_and_claims_nothing():
    (found,) = run(Integration(formula="1/(1 - x + 1e-20)", over=UNIT)).estimates
    assert (found.exact, found.low) == (None, None)
    assert "too extreme near x = 1" in found.notes[0]


@pytest.mark.parametrize(
    ("formula", "over", "proposal", "kind"),
    [
        ("x^-3", "x > 1", "Pareto(2, 1)", None),
        ("(1 - x)^-0.9", UNIT, "Beta(1, 0.1)", None),
        ("x + 1", UNIT, "Beta(1, 2)", DefectKind.INFINITE_VARIANCE),
    ],
)
def test_a_perfect_proposal_has_no_defect_and_a_thin_one_has(formula, over, proposal, kind):
    assert defect(formula, over, method="importance", proposal=proposal) is kind


@pytest.mark.parametrize(
    ("formula", "over"),
    [("sqrt(x - 1e-5)", UNIT), ("sqrt((x - 0.5)^2 - 1e-12)", UNIT), ("sqrt(x - 1e-12)", "x in [0, 1e-9]")],
)
def test_a_short_stretch_that_is_truly_undefined_is_refused(formula, over):
    with pytest.raises(SettingsError, match="undefined"):
        reference(formula, over)
