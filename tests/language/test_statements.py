"""Problems typed whole, as books print them."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcgui import AcceptReject, Bayes, Integration, SettingsError, Walk, run
from mcgui.language.reading.domain import read_domain
from mcgui.language.reading.statement import split_domain
from mcgui.study.planning import revise


@pytest.mark.parametrize(
    ("formula", "truth"),
    [
        ("I = 4∫₀¹ √(1 − x²) dx", math.pi),
        (r"\frac{1}{\sqrt{2\pi}} \int_{-\infty}^{0} e^{-t^2/2}\,\mathrm{d}t", 0.5),
        ("∫_0^2π sin²θ dθ", math.pi),
        ("∫_0^2 ∫_0^x y dy dx", 4 / 3),
        ("∫_{[0, 1] × [0, 2]} y dx dy", 2),
        ("∫_R e^(-|x|) dx", 2),
        ("∫_1^∞ dx/x³", 0.5),
        ("∫ x² dx", 1 / 3),
        ("f(x) = x², 0 < x < 3", 9),
        ("2 E[X²] − 1, X ~ N(0, 3)", 17),
        ("P(X > 0, Y > 0) for X, Y ~ N(0, 1)", 0.25),
    ],
)
def test_a_whole_integral_or_expectation(formula, truth):
    assert run(Integration(formula=formula, draws=100)).estimates[0].exact == pytest.approx(truth)


@pytest.mark.parametrize(
    ("formula", "fragment"),
    [
        ("1 + ∫_0^2 x dx", "one integral"),
        ("∫_0^2 dx/(1 + x) + 1", "one integral"),
        ("(∫_0^2 x dx)²", "one integral"),
        ("1/∫_0^2 x dx", "one integral"),
        ("∫02 x dx", "Write the limits"),
        ("∫_0 x dx", "both its limits"),
        ("∫_0^1 ∫_0^1 x dx", "one differential"),
        ("E[X²] − E[X]², X ~ N(0, 1)", "one mean"),
        ("X E[X], X ~ N(0, 1)", "one mean"),
        ("P(X > 2 | X > 1), X ~ N(0, 1)", "conditional"),
        ("1, 0 < x < 2, x < y < 1", "No y satisfies"),
        ("x, 2 < x < 1", "No x satisfies"),
        ("x, 0 < x < a", "in the parameters"),
        ("x, 0 < y < x, 0 ≤ x ≤ 1", "declare x before"),
        ("E[x], 0 < x < 2", "need a distribution"),
    ],
)
def test_what_is_not_one_mean_is_refused(formula, fragment):
    with pytest.raises(SettingsError, match=fragment):
        run(Integration(formula=formula))


def test_typed_limits_replace_an_old_domain_but_not_a_new_one():
    settings = revise(Integration(over="x in [0, 5]"), {"formula": "∫_1^2 t² dt"}).settings
    assert (settings.formula, settings.over) == ("t^2", "t from 1 to 2")
    with pytest.raises(SettingsError, match="its own range"):
        Integration(formula="∫_1^2 x dx", over="x in [0, 5]")
    with pytest.raises(SettingsError, match="its own range"):
        Bayes(likelihood="X ~ Exp(λ), λ > 0")


@pytest.mark.parametrize(
    ("settings", "truth"),
    [
        (Bayes(prior="λ ~ Gamma(2, 1)", likelihood="X | λ ~ Exp(λ)", x="x <- c(1.2, 0.4)"), 4 / 2.6),
        (Bayes(prior="Exp(a)", likelihood="Po(θ)", x=3, parameters="a = 3"), 1),
        (Bayes(prior="w Beta(1, 2) + (1 - w) Beta(2, 1)", likelihood="θ", parameters="w = 1"), 0.5),
        (Bayes(prior="π(θ) ∝ 1/θ, θ > 0", likelihood="Poisson(θ)", x=1, quantity="P(θ > 2 | x)"), math.exp(-2)),
        (Bayes(prior="Exp(1)", likelihood="f(x|θ) = e^(θ − x), x > θ", x=3), 1.5),
        (Bayes(prior="Exp(1)", likelihood="θ + Exp(1)", x=3), 1.5),
        (Bayes(prior="Exp(1)", likelihood="exp(λ)", x=3), 0.5),
        (Bayes(prior="Gamma(2, 1)", likelihood="N(0, precision=τ)", x=[1, 1]), 1.5),
        (Integration(formula="X1 + … + X5", over="X1, …, X5 iid Exp(2)"), 2.5),
        (AcceptReject(target="f(x) = 20x(1 − x)³, 0 < x < 1", candidate="U(0, 1)", bound="c = 135/64"), 1 / 3),
        (AcceptReject(target="0.5 Exp(1) + 0.5 Gamma(3, 1)"), 2),
        (Walk(p="60%", steps="n = 10"), 13.6),
    ],
)
def test_models_as_books_print_them(settings, truth):
    assert run(settings).estimates[0].exact == pytest.approx(truth)


def test_a_posterior_far_from_the_prior_is_found_by_default():
    first = run(Bayes(prior="Gamma(2, 1)", likelihood="Poisson(θ)", x=[30] * 99)).estimates[0]
    assert (first.case, first.value) == ("fitted", pytest.approx(29.72, abs=0.02))


PIECES = [*"xy012.,;-*^_()[]{}<>=~ ∫∞R", "dx", "dy", " in ", " to ", " for ", "N(0, 1)", "[0, 1]"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_statement_or_domain_is_read_or_gets_a_message(text):
    for read in (split_domain, read_domain):
        try:
            assert read(text)
        except SettingsError as error:
            assert len(str(error)) > 15
