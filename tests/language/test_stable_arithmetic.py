"""Formulas that cancel, overflow or underflow inside have the right value, or an error bound that says they do not."""

import math

import numpy as np
import pytest
from scipy import special, stats

from mcgui.language.evaluation import formula as formula_module
from mcgui.language.evaluation.formula import Formula
from mcgui.language.reading.formula import read_formula


def formula_of(text):
    return Formula(read_formula(text, ["x"]))


def tail(x):
    return math.erfc(x / math.sqrt(2)) / 2


CANCELLING = [
    ("1 - pnorm(x)", 9, tail(9)),
    ("-3 pnorm(x) + 3", 30, 3 * tail(30)),
    ("pnorm(x + 1) - pnorm(x)", 9, tail(9) - tail(10)),
    ("pnorm(10) - pnorm(x)", 9, tail(9) - tail(10)),
    ("x (1 - pnorm(9))", 2, 2 * tail(9)),
    ("pnorm(x) - pnorm(-x)", 1e-20, 2e-20 / math.sqrt(math.tau)),
    ("1 - 0.3 pnorm(x) - 0.7 pnorm(x - 1)", 10, 0.3 * tail(10) + 0.7 * tail(9)),
    ("1 - 0.5 (1 + erf(x/sqrt(2)))", 12, tail(12)),
    ("sqrt(pi)/2 - sqrt(pi)/2 * erf(x)", 20, math.sqrt(math.pi) / 2 * math.erfc(20)),
    ("1 + erf(-x)", 7, math.erfc(7)),
    ("(1 - pnorm(x))/dnorm(x)", 50, special.erfcx(50 / math.sqrt(2)) * math.sqrt(math.pi / 2)),
    ("1 - pnorm(x)^2.5", 10, 2.5 * tail(10)),
    ("log(pnorm(x))", 10, -tail(10)),
    ("log(1 - pnorm(x))", 50, special.log_ndtr(-50)),
    ("log1p(-pnorm(x))", 10, math.log(tail(10))),
    ("qnorm(pnorm(x))", 20, 20),
    ("1 - gammainc(2, x)", 60, 61 * math.exp(-60)),
    ("1 - pexp(x, 2)", 60, math.exp(-120)),
    ("1 - betainc(1, 3, 1 - x)", 1e-20, 1e-60),
    ("dbinom(0, 2, pnorm(x))", 10, tail(10) ** 2),
    ("1 - expit(x)", 50, math.exp(-50)),
    ("1 - 1/(1 + exp(-x))", 50, math.exp(-50)),
    ("1 - exp(x)/(1 + exp(x))", 50, math.exp(-50)),
    ("1 - tanh(x)^2", 50, 4 * math.exp(-100)),
    ("atanh(tanh(x))", 50, 50),
    ("pi/2 - atan(x)", 1e20, 1e-20),
    ("exp(x) log(1 + exp(-x))", 1000, 1),
    ("log(1 + exp(x)) - x", 50, math.exp(-50)),
    ("log(x + 1) - log(x)", 1e20, 1e-20),
    ("log10(1 + x)", 1e-20, 1e-20 / math.log(10)),
    ("exp(1 + x) - exp(1)", 1e-20, math.e * 1e-20),
    ("2^x - 1", 1e-20, math.log(2) * 1e-20),
    ("(exp(x) - 1 - x)/x^2", 1e-10, 0.5 + 1e-10 / 6),
    ("(1 - cos(x))/x^2", 1e-20, 0.5),
    ("(1 - cos(x))/x^2 - 0.5", 1e-3, -1e-6 / 24 + 1e-12 / 720),
    ("(x - sin(x))/x^3", 1e-20, 1 / 6),
    ("1/x - cot(x)", 1e-9, 1e-9 / 3),
    ("acos(1 - x)", 2e-20, 2e-10),
    ("sqrt(1 + x) - 1", 1e-40, 5e-41),
    ("sqrt(x^2 + 1) - x", 1e10, 5e-11),
    ("cbrt(8 + x) - 2", 1e-20, 1e-20 / 12),
    ("1 - (1 - x)^1000", 1e-20, 1e-17),
    ("(1 + x)^(1/x)", 1e-20, math.e),
]
LEAVING_THE_RANGE = [
    ("exp(x)/sqrt(1 + exp(2x))", 400, 1),
    ("(1 + exp(x))^(-2) exp(x) exp(x)", 400, 1),
    ("exp(x)^(-0.01)", 1000, math.exp(-10)),
    ("sqrt(exp(-2x)) exp(x)", 400, 1),
    ("x^100 exp(-x)", 800, math.exp(100 * math.log(800) - 800)),
    ("exp(-2x)/exp(-x)", 400, math.exp(-400)),
    ("gamma(x)/gamma(x + 5)", 169, 1 / math.prod(range(169, 174))),
    ("exp(x^2) erfc(x)", 26.6, special.erfcx(26.6)),
    ("1e300 pnorm(-x)", 40, math.exp(special.log_ndtr(-40) + 300 * math.log(10))),
    ("exp(x) > exp(x - 1)", 1000, 1),
    ("exp(-x) > 0", 1000, 1),
    ("max(exp(x - 1), exp(x))/exp(x)", 1000, 1),
    ("log10(exp(x))", 1000, 1000 / math.log(10)),
    ("log1p(exp(x))", 1000, 1000),
    ("exp(x) sin(exp(-x))", 1000, 1),
    ("exp(-x) besseli(x, 2)", 1000, special.ive(2, 1000)),
    ("exp(x) besselk(x, 2.5)", 1000, special.kve(2.5, 1000)),
    ("i1(x)/i0(x)", -1000, -special.i1e(1000) / special.i0e(1000)),
    ("x (iv(300, x) kv(301, x) + iv(301, x) kv(300, x))", 2, 1),
    ("exp(x) exp1(x)", 1000, sum(math.factorial(k) * (-1e-3) ** k for k in range(8)) / 1000),
    ("exp(x) (1 - pgamma(x, 3))", 1000, 1 + 1000 + 1000**2 / 2),
    ("(1 - ppois(x, 1))/dpois(x + 1, 1)", 300, sum(1 / math.prod(range(302, 302 + k)) for k in range(8))),
    ("2^x pbinom(1, x, 0.5)", 2000, 2001),
    ("x^2 (1 - pt(x, 2))", 1e200, 0.5),
]


@pytest.mark.parametrize(("text", "x", "truth"), CANCELLING + LEAVING_THE_RANGE)
def test_every_way_of_evaluating_gives_the_true_value(text, x, truth):
    formula, values = formula_of(text), {"x": np.array([x, 0.75])}
    careful = formula.log_scaled(values)
    assert careful.error[0] < 1e-9
    found = [formula(values)[0], careful.value[0]]
    found += [value for value in formula.mended(values)[:1] if math.isfinite(value)]
    found += [math.exp(formula.log(values)[0])] if truth > 0 else []
    assert found == pytest.approx([truth] * len(found), rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("text", "x", "truth"),
    [
        ("cosh(x)^2 - sinh(x)^2", 30, 1),
        ("1e20 (sin(x + 1e-20) - sin(x))", 1, math.cos(1)),
        ("erf(abs(sin(x + 1e-20) - sin(x))^0.5)", 1, math.erf(math.sqrt(1e-20 * math.cos(1)))),
        ("exp(700)/hyp1f1(1, 2, x)", 800, 800 * math.exp(-100)),
        ("exp(x) erf(exp(-x))", 800, 2 / math.sqrt(math.pi)),
    ],
)
def test_the_error_bound_covers_what_cannot_be_won_back(text, x, truth):
    found = formula_of(text).log_scaled({"x": np.array([x])})
    with np.errstate(all="ignore"):
        assert abs(found.value[0] - truth) <= np.exp(found.log_error[0])


@pytest.mark.parametrize(
    "text", ["(cos(50x) + sin(20x))^2", "x^2 exp(-x^2)", "max(exp(x/1e4), 1) - 1", "abs(x) - x", "dnorm(x)/(1 + x^2)"]
)
def test_ordinary_formulas_stay_in_plain_floating_point(text, monkeypatch):
    formula, values = formula_of(text), {"x": np.linspace(-1e3, 1e3, 1000)}
    monkeypatch.setattr(formula_module, "evaluate_log_scaled", None)
    np.testing.assert_array_equal(formula(values), formula.raw(values))


@pytest.mark.parametrize(
    ("text", "x", "sd"),
    [
        ("dpois(1e14, x)", 1e14, 1e7),
        ("dgamma(x, 1e14)", 1e14, 1e7),
        ("dbinom(5e13, 1e14, x)", 0.5, 5e6),
        ("dbeta(x, 5e13, 5e13)", 0.5, 5e-8),
    ],
)
def test_densities_with_huge_counts_approach_the_normal(text, x, sd):
    assert formula_of(text)({"x": np.array([x])})[0] == pytest.approx(stats.norm.pdf(0, 0, sd), rel=1e-9, abs=0)


def test_large_counts_agree_with_scipy_away_from_the_mode():
    x = np.array([0, 3, 1999, 1.9e6, 2e6 + 4000, 4e6])
    np.testing.assert_allclose(formula_of("dpois(x, 2e6)").log({"x": x}), stats.poisson.logpmf(x, 2e6), atol=1e-7)
    found = formula_of("dbinom(x, 4e6, 0.5)").log({"x": x})
    np.testing.assert_allclose(found, stats.binom.logpmf(x, 4e6, 0.5), atol=1e-7)
