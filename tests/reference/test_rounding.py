"""Runs get the right answer through cancellation and overflow, and say so where rounding still decides it."""

import math

import pytest

from mcgui import AcceptReject, Bayes, Integration, run

FAR_TAIL = 1.2247044352409438e-20  # of 1 − Φ over [9, 10]
FAR_MEAN = 8.061559530034447  # of a standard normal prior times Φ(θ − 16)


@pytest.mark.parametrize(
    ("settings", "truth"),
    [
        (Integration(formula="(1 - pnorm(x))/dnorm(x)", over="x in [0, 10]"), 2.9426938931440296),
        (Integration(formula="exp(x) log(1 + exp(-x))", over="x in [0, 50]"), 49.61370563888011),
        (Integration(formula="1 - pnorm(x)", over="x in [9, 10]"), FAR_TAIL),
        (Integration(formula="2y (1 - pnorm(x))", over="x in [9, 10]; y in [0, 1]"), FAR_TAIL),
        (Integration(formula="exp(x)/sqrt(1 + exp(2x))", over="x in [400, 600]"), 200),
        (Integration(formula="x exp(-(x^2 + 1)/2) besseli(x, 0)", over="x > 0"), 1),
        (Integration(formula="1/(exp(x) - 1) - 1/x", over="x in [0, 1]"), math.log(math.e - 1) - 1),
        (Bayes(x=16, prior="N(0, 1)", likelihood="1 - pnorm(x - theta)"), FAR_MEAN),
        (Bayes(x=1, prior="N(0, 1)", likelihood="Bernoulli(1 - pnorm(16 - theta))"), FAR_MEAN),
        (Bayes(x=0, prior="N(0, 1)", likelihood="Bernoulli(pnorm(16 - theta))"), FAR_MEAN),
        (Bayes(x=1, prior="N(0, 1)", likelihood="Bernoulli(expit(theta - 1000))"), 1),
        (AcceptReject(target="x exp(-(x^2 + 1)/2) besseli(x, 0)", over="x > 0", candidate="Cauchy"), 1.5485724605511),
    ],
)
def test_draws_and_quadrature_both_find_the_true_value(settings, truth):
    first = run(settings).estimates[0]
    assert first.exact == pytest.approx(truth, rel=1e-8, abs=0)
    assert abs(first.value - truth) <= first.high - first.low


@pytest.mark.parametrize(
    "settings",
    [
        Integration(formula="cosh(x)^2 - sinh(x)^2", over="x in [0, 30]"),
        Integration(formula="x^2 - 2e9 x + 1e18", over="x in [1e9, 1e9 + 1]"),
        Integration(formula="1e17 (sin(x + 1e-17) - sin(x)) y", over="x, y in [1, 2]", method="sobol"),
        Integration(formula="x2 x3 x4 exp(x1) (cosh(x1) - sinh(x1))", over="x1..x4 in [0, 40]", method="adaptive"),
        Integration(formula="cosh(x)^2 - sinh(x)^2", over="x ~ N(20, 1)", method="importance", proposal="N(20, 2)"),
        Bayes(x=3, prior="N(0, 1)", likelihood="abs(sin(x + 1e-15 - theta) - sin(x - theta))", draws=2000),
        Bayes(x=2, quantity="cosh(theta + 20)^2 - sinh(theta + 20)^2"),
        AcceptReject(target="abs(sin(x + 1e-15) - sin(x))", over="x in [0, 1]", candidate="U(0, 1)"),
    ],
)
def test_where_rounding_dominates_there_is_no_exact_value_and_no_interval(settings):
    first = run(settings).estimates[0]
    assert (first.exact, first.low) == (None, None)
    assert "loses too many digits to rounding" in first.notes[0]


def test_a_likelihood_that_rounds_to_nothing_is_refused_for_that_reason():
    with pytest.raises(ValueError, match="loses too many digits"):
        run(Bayes(x=60, prior="N(0, 1)", likelihood="cosh(x - theta) - sinh(x - theta)"))


def test_terms_that_cancel_give_no_exact_zero():
    formula = "1 - pnorm(x1) + pnorm(-x2) + pnorm(-x3) + pnorm(-x4)"
    first = run(Integration(formula=formula, over="x1..x4 in [9, 10]")).estimates[0]
    assert first.exact is None or first.exact == pytest.approx(4 * FAR_TAIL, rel=1e-5, abs=0)
