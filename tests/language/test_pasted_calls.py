"""Whole integrals as R, Python, MATLAB and Mathematica write them."""

import math

import pytest

from mcgui import Integration, SettingsError, run


@pytest.mark.parametrize(
    ("formula", "truth"),
    [
        ("-x %% 3, 0 < x < 3", 4.5),
        ("2*x %% 1, 0 < x < 1", 1),
        ("integrate(function(t) t^2, lower = 0, upper = 3)$value", 9),
        ("f <- function(x) exp(-x)\nintegrate(f, 0, Inf)", 1),
        ("integrate(dnorm, -Inf, 4, mean = 4)", 0.5),
        ("val, err = scipy.integrate.quad(lambda u: np.exp(-u), 0, np.inf)", 1),
        ("integrate(y, (y, 0, x), (x, 0, 2))", 4 / 3),
        ("NIntegrate[y, {x, 0, 2}, {y, 0, x}]", 4 / 3),
        ("2*integrate(\\(x) x^2, 0, 3)$value", 18),
        ("x[1] x[2], x[1] in [0, 2]; x[2] in [0, 1]", 1),
        ("integral(@(x) x.^2, 0, 3)", 9),
        ("dt(x, 5, 1) x, x in R", 1.189416077435181),
        ("ellipk(x), 0 < x < 1", 2),
        ("ppois(x, 2), 0 < x < 2", 4 * math.exp(-2)),
        ("x, x in 0〜2", 2),
    ],
)
def test_pasted_integrals(formula, truth):
    assert run(Integration(formula=formula, draws=100)).estimates[0].exact == pytest.approx(truth, rel=1e-6)


@pytest.mark.parametrize("formula", [r"\int_0^12x\,dx", "quad(lambda x: x, 0, 2)[1]", "1 - integrate(dexp, 0, 2)"])
def test_an_integral_that_may_mean_something_else_is_refused(formula):
    with pytest.raises(SettingsError, match=r"ambiguous|one integral"):
        Integration(formula=formula)
