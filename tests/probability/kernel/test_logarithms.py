import numpy as np
import pytest
from scipy.special import gammaln, log_ndtr

from mcgui.language.tree import Name, apply
from tests.probability.kernel.densities import Typed


@pytest.mark.parametrize(
    ("formula", "x", "value", "slope"),
    [
        ("exp(-x^2/2)/(1 + x^2)", 1e4, -5e7 - np.log(1e8 + 1), -1e4 - 2e-4),
        ("0.3*dnorm(x, 0, 1) + 0.7*dnorm(x, 5, 1)", -1e4, -5e7 + np.log(0.3 / np.sqrt(2 * np.pi)), 1e4),
        ("exp(-x^2) + exp(-2*x^2) + x^2*exp(-3*x^2)", 1e4, -1e8, -2e4),
        ("sqrt(exp(x))^3", 1e4, 1.5e4, 1.5),
        ("expit(x)", -1e4, -1e4, 1),
        ("1 - expit(x)", 1e4, -1e4, -1),
        ("1 - 1/(1 + exp(-x))", 1e4, -1e4, -1),
        ("1 - exp(x)/(1 + exp(x))", 1e4, -1e4, -1),
        ("1 + exp(x)", 1e4, 1e4, 1),
        ("1 - pnorm(x)", 1e4, log_ndtr(-1e4), -1e4 - 1e-4),
        ("pnorm(x + 1) - pnorm(x)", 1e4, log_ndtr(-1e4), -1e4 - 1e-4),
        ("1 - exp(-x)", 1e-30, np.log(1e-30), 1e30),
        ("1 - pexp(x, 2)", 1e4, -2e4, -2),
        ("x^1001*(1 - x)^1999", 0.5, 3000 * np.log(0.5), -1996),
        ("200!*x^2", -3, gammaln(201) + np.log(9), -2 / 3),
        ("gamma(x + 1)/gamma(x)", 1e3, np.log(1e3), 1e-3),
        ("choose(2000, x)", 1e3, gammaln(2001) - 2 * gammaln(1001), 0),
        ("ifelse(x > 0, exp(-x), 0)", 1e4, -1e4, -1),
        ("prod(exp(-x*[1, 2, 3]))", 1e4, -6e4, -6),
        ("dbinom(3, 10, expit(x))", 1e4, -7e4 + np.log(120), -7),
        ("dbern(1, expit(x))", 1e18, 0, 0),
    ],
)
def test_a_far_point_keeps_its_value_and_slope(formula, x, value, slope):
    found, gradient = Typed(f"log({formula})").density.with_gradient(np.array([[float(x)]]))
    assert (found[0], gradient[0, 0]) == pytest.approx((value, slope), rel=1e-9, abs=1e-9)


@pytest.mark.parametrize(
    "formula",
    [
        *("x*a", "x^2", "x^3*a^5", "x/a", "sqrt(x)^2", "sqrt(x*a)", "(x^2)^1.5", "x^k", "-x*exp(a)", "gamma(3*x)"),
        *("exp(x) - exp(a)", "x*dnorm(a) + (1 - x)*dnorm(a, 1)", "x > a", "1 - exp(x)", "choose(x, a)"),
        "dnorm(1, 0, x) + dnorm(a)",
    ],
)
def test_signs_are_respected(formula):
    typed = Typed(f"log({formula})", "x a", k=[2, 4])
    assert typed.check(typed.points(20)) > 0.2


def test_the_beta_function():
    typed = Typed(apply("log", apply("beta", Name("x"), Name("a"))), "x a")
    assert 0.2 < typed.check(typed.points(20)) < 1
    assert typed.density(np.full((2, 1), 1e4))[0] == pytest.approx(2 * gammaln(1e4) - gammaln(2e4))


def test_a_chance_of_zero_or_one_is_possible():
    ends = np.array([[0.0, 1.0]])
    assert list(Typed("log(dbern(y, x))", y=[0, 0]).density(ends)) == [0, -np.inf]
    assert list(Typed("log(dbinom(y, y, x))", y=[0, 2]).density(ends)) == pytest.approx([-np.inf, 0])


def test_what_is_infinite_or_undefined_has_no_density():
    points = np.array([[0.0, -1.0, np.nan, np.inf]])
    assert (Typed("log(dgamma(x, 0.5, 1))").density(points) == -np.inf).all()
    assert Typed("log(dpois(y, exp(x)))", y=[1, 2.5]).density(np.zeros((1, 1))) == -np.inf
