"""What a target has besides its density, and what is refused."""

import numpy as np
import pytest
from scipy import stats

from mcgui.base.errors import SettingsError
from tests.probability.targets import CENTRED, built, column, rng, scope_of, table

PAIR = {"target": "exp(-(x^2 - 1.8 x y + y^2)/0.38)", "over": "x, y in R"}
PUMPS = "x = [5, 1]; t = [9, 2]; beta ~ Gamma(0.1, 1); theta[1..2] ~ Gamma(2, beta); x[i] ~ Poisson(theta[i] t[i])"


def test_every_unknown_is_shown_in_the_order_typed():
    target = built("n ~ Poisson(2); t[1..2] ~ Normal(m, 1); m ~ Flat")
    assert [each.label for each in target.unknowns] == ["t[1]", "t[2]", "m", "n"]
    assert [each.label for each in target.shown] == ["n", "t[1]", "t[2]", "m"]
    assert target.show(column(1, 2, 3, 4)).ravel().tolist() == [4, 1, 2, 3]


def test_show_takes_formulas_conditions_and_long_vectors_at_many_points():
    target = built("t[1..300] ~ Normal(0, 1); d = t[2] - t[1]", show="d; d > 0; max(t); 2t")
    values = rng().normal(size=(300, 6000))
    shown, difference = target.show(values), values[1] - values[0]
    assert np.array_equal(shown, np.vstack([difference, difference > 0, values.max(axis=0), 2 * values]))
    assert [each.is_condition for each in target.shown[:3]] == [False, True, False]


def test_the_reading_indexes_a_line_about_a_vector():
    lines = built("m ~ Flat; y ~ Normal(m x, 1)", data=table(x=[1, 2, 3], y=[2, 4, 5])).reading.text.split("\n")
    assert lines[1] == "y[i] ~ Normal(mean=m*x[i], sd=1), i = 1..3"
    assert "this is the prior" in built("Y ~ Normal(0, 1)", data=table(y=[1, 2])).reading.text


def test_the_parameters_of_every_setting_are_noted():
    values = dict.fromkeys("abcdef", 1.0)
    scope = scope_of(values, model="m ~ Normal(a, 1); b ~ Normal(m, 1)", show="c m", proposal="Normal(d, 1)", start="e")
    scope.target()
    assert scope.used & values.keys() == set("abcde")


def test_guesses_follow_the_priors_or_else_span_many_scales():
    flat, child, vague = built("a ~ Flat; b ~ Normal(a, 2); c ~ Gamma(0.001, 0.001)").guesses(rng(), 2000)
    assert flat.min() < -1e3 and flat.max() > 1e3 and np.abs(flat).min() < 0.02
    assert np.std(child - flat) == pytest.approx(2, rel=0.1) and vague.min() > 0


def test_each_term_of_a_sum_is_a_summand():
    target = built(target="(exp(-(x - 9)^2) + exp(-(x + 9)^2))/(1 + x^2)")
    assert [each.log_density(np.array([[9.0, -9.0]])).argmax() for each in target.summands] == [0, 1]
    assert len(built("a, b ~ 0.5 Normal(-5, 1) + 0.5 Normal(5, 1)").summands) == 4
    assert len(built("a1..a9 ~ 0.5 Normal(-5, 1) + 0.5 Normal(5, 1)").summands) == 16
    assert not built("y = [1, 2]; m ~ Flat; y ~ 0.5 Normal(m, 1) + 0.5 Normal(0, 1)").summands


@pytest.mark.parametrize(("formula", "value"), [("7 x^2", 1.75), ("3 - 8x", -1.0), ("-(x - 2)^2", -2.25)])
def test_the_height_of_a_maximised_formula_is_its_value(formula, value):
    target = built(target=formula, over="x in [0, 1]", maximised=True)
    assert target.height(target.own.log_density(column(0.5))) == pytest.approx(value)
    assert target.own.log_density(column(1.5))[0] == -np.inf


@pytest.mark.parametrize(
    ("lines", "sizes"),
    [
        ("m[1..2] ~ Normal(0, 1); y ~ Normal(m[z + 1], 1)", [3]),
        ("g = [1, 1, 3]; y ~ Normal(z[g], 1)", [3]),
        ("y ~ Normal(z[2], 1)", [3]),
        ("y ~ Normal(sum(z), 1)", [1, 1, 1]),
        ("y ~ Normal(z + z[1], 1)", [1, 1, 1]),
    ],
)
def test_a_discrete_vector_moves_at_once_only_if_its_elements_are_independent(lines, sizes):
    target = built(f"y = [1, 0.2, 3]; z[1..3] ~ Bernoulli(0.3); {lines}")
    assert [len(block.rows) for block in target.discrete_blocks] == sizes
    values = target.guesses(rng(), 4)
    for block in target.discrete_blocks:
        for at, row in enumerate(block.rows):
            flipped = values.copy()
            flipped[row] = 1 - flipped[row]
            change = (block.log_densities(flipped) - block.log_densities(values))[at]
            assert change == pytest.approx(target.own.log_density(flipped) - target.own.log_density(values))


def test_conditionals_draw_from_their_laws():
    lines = "theta[i] ~ Gamma(2 + x[i], beta + t[i]); total = sum(theta); beta ~ Gamma(4.1, 1 + total)"
    target = built(PUMPS, conditionals=lines)
    theta, beta = target.conditionals
    values = column(1, 0.5, 2).repeat(4000, axis=1)
    assert (theta.rows.tolist(), beta.rows.tolist()) == ([1, 2], [0])
    assert theta.draw(rng(), values).mean(axis=1) == pytest.approx([0.7, 1], rel=0.05)
    for law in target.conditionals:
        moved = values[:, :5].copy()
        moved[law.rows] = law.draw(rng(), moved)
        assert np.ptp(law.log_density(moved) - target.own.log_density(moved)) < 1e-9


@pytest.mark.parametrize(
    ("proposal", "covariance"),
    [("Normal(0, 2)", [[4, 0], [0, 4]]), ("MultiNormal([0, 0], [[2, 1], [1, 2]])", [[2, 1], [1, 2]])],
)
def test_a_bare_proposal_serves_for_every_unknown(proposal, covariance):
    (law,) = built(**PAIR, proposal=proposal).proposal
    drawn = law.draw(rng(), np.zeros((2, 8000)))
    assert np.cov(drawn) == pytest.approx(np.array(covariance), abs=0.2)
    assert np.ptp(law.log_density(drawn) - stats.multivariate_normal.logpdf(drawn.T, None, covariance)) < 1e-9


def test_a_truncated_proposal_keeps_to_its_bounds():
    (law,) = built(target="Exponential(1)", proposal="x ~ Cauchy(0, 1), x > 0").proposal
    assert law.draw(rng(), np.zeros((1, 99))).min() > 0 and law.log_density(column(-1))[0] == -np.inf


@pytest.mark.parametrize(
    ("start", "rows"),
    [
        ("3", {0: 3}),
        ("3, 2", {0: 3, 1: 2, 2: 2}),
        ("(3, 2, 1)", {0: 3, 1: 2, 2: 1}),
        ("theta = [1, 2]", {1: 1, 2: 2}),
        ("theta = 1/2, beta = 4", {0: 4, 1: 0.5, 2: 0.5}),
        ("theta[2] = 3; beta = mean(x)", {0: 3, 2: 3}),
    ],
)
def test_a_start_sets_the_rows_that_it_names(start, rows):
    assert built(PUMPS, start=start).start == rows


DOSES = table(x=[1, 2, 4, 9], n=[5, 5, 10, 4], k=[0, 1, 5, 4], g=[1, 2, 1, 2], one=[1, 1, 1, 1], f="abab")


def test_a_fit_is_the_mean_along_the_one_predictor():
    fit = built("a, b ~ Flat; c = x - mean(x); k[i] ~ Binomial(n[i], expit(a one[i] + b c[i]))", data=DOSES).fit
    assert (fit.predictor, fit.response, fit.y.tolist()) == ("x", "k/n", [0, 0.2, 0.5, 1])
    assert fit.mean(column(1, 2))[:, 0] == pytest.approx(stats.logistic.cdf(1 + 2 * (fit.grid - 4)))


@pytest.mark.parametrize("mean", ["a", "a x + n", "t[g]", "t[g] + a x", "a f"])
def test_there_is_no_fit_without_exactly_one_numeric_predictor(mean):
    assert built(f"a ~ Flat; t[1..2] ~ Flat; k ~ Normal({mean}, 1)", data=DOSES).fit is None


@pytest.mark.parametrize(
    ("texts", "setting", "words"),
    [
        ({"target": "exp(-x^2 - y^2)"}, "target", "x, y in R"),
        ({"target": "0 exp(-x^2)"}, "target", "zero or undefined"),
        ({"target": "1 > 2"}, "target", "zero or undefined"),
        ({"target": "x exp(-x)"}, "target", "negative at x"),
        ({"target": "Normal(0, 1)", "over": "x, y in R"}, "target", "of y alone"),
        ({"target": "Beta(2, 2)", "over": "x > 3"}, "over", "no room"),
        ({"target": "Poisson(2)", "over": "x ~ Normal(0, 1)"}, "over", "is a count"),
        ({"target": "MultiNormal([0, 0], [[1, 0], [0, 1]])"}, "over", "Name the elements"),
        ({"target": "MultiNormal([0, 0], [[1, 0], [0, 1]])", "over": "x in R"}, "target", "has 2 elements"),
        ({"model": "v ~ MultiNormal([0, 0], [[1, 1], [1, 1]])"}, "model", "positive definite"),
        ({"model": "y = [0, 2]; p ~ Beta(1, 1); y ~ Bernoulli(p)"}, "model", "y is 2 in row 2"),
        ({"model": "y = [1, 1.5]; r ~ Flat; y ~ Poisson(r)"}, "model", "whole numbers"),
        ({"model": "y = [1, 0]; m ~ Flat; y ~ LogNormal(m, 1)"}, "model", "values above 0"),
        ({"model": "y = [1, 4]; m ~ Flat; y ~ Normal(m, 1), y < 3"}, "model", "its truncation"),
        ({"model": "v = [1, 0]; y = log(v); m ~ Flat; y ~ Normal(m, 1)"}, "model", "finite number"),
        ({"model": "y = [1, 2]; s = [1, -1]; m ~ Flat; y ~ Normal(m, s)"}, "model", "sd > 0"),
        ({"model": "y = [1, 2]; m ~ Flat; r = y - m; r ~ Normal(0, 1)"}, "model", "move the unknowns"),
        ({"model": "m ~ Flat; y = m + Normal(0, 1)", "data": "y\n1\n2"}, "model", "For its likelihood"),
        ({"model": "y = 1; m ~ Flat; y ~ Normal(m, 1); y ~ Cauchy(m, 1)"}, "model", "has a likelihood"),
        ({"model": "y = 1; m[1..2] ~ Flat; y ~ Normal(m, 1)"}, "model", "is one number"),
        ({"model": "y = 1; m ~ Flat; y ~ Flat"}, "model", "only a prior"),
        ({"model": "m ~ Flat; m ~ Normal(0, 1)"}, "model", "Remove one"),
        ({"model": "m ~ Stable(1.5)"}, "model", "no density"),
        ({"model": "m ~ Flat; v = shuffle([1, 2])"}, "model", "afresh"),
        ({"model": "t[1..1001] ~ Flat"}, "model", "limit is 1,000"),
        ({"model": "n ~ Poisson(3); t[1..n] ~ Normal(0, 1)"}, "model", "must be fixed"),
        ({"model": "y = [1, 2]; s = [1, 0]; m ~ Flat; y ~ Normal(m, s)"}, "model", "sd is 0 in row 2"),
        ({"model": "y = 2; n ~ Uniform(0, 9); y ~ Binomial(n, 0.5)"}, "model", "prior for counts"),
        ({"model": "y = 2; m ~ Flat; y == 3"}, "model", "This is false"),
        ({"model": "y = 3"}, "model", "Nothing here is unknown"),
        ({"model": "a, b ~ Normal(0, 1); a + b == 1"}, "model", "no chance"),
        ({"model": "a ~ Beta(1, 1); a > 2"}, "model", "No values"),
        ({"model": "v, w ~ Beta(1, 1); t ~ v Normal(0, 1) + w Normal(1, 1)"}, "model", "must total 1"),
        ({"model": CENTRED, "show": "Normal(mu, tau)"}, "show", "fresh draw"),
        ({"model": CENTRED, "show": "P(mu > 0 | tau > 1)"}, "show", "“|”"),
        ({**PAIR, "conditionals": "m = x + y; x ~ Normal(m, 1)"}, "conditionals", "cannot depend on x"),
        ({**PAIR, "conditionals": "z ~ Normal(y, 1)"}, "conditionals", "not an unknown"),
        ({**PAIR, "conditionals": "x = y"}, "conditionals", "its distribution"),
        ({"model": PUMPS, "conditionals": "beta ~ Gamma(1, theta)"}, "conditionals", "sum(…)"),
        ({**PAIR, "proposal": "x ~ Normal(0, 1)"}, "proposal", "y has no lines"),
        ({**PAIR, "proposal": "Flat"}, "proposal", "Nothing can be drawn"),
        ({"target": "Poisson(3)", "proposal": "Normal(3, 2)"}, "proposal", "is a count"),
        ({"target": "Poisson(3)", "start": "1.5"}, "start", "whole number"),
        ({"target": "Gamma(2, 1)", "start": "-1"}, "start", "outside its range"),
        ({"target": "1", "over": "0 < y < x < 1", "start": "0.2, 0.5"}, "start", "density is zero"),
        ({**PAIR, "start": "1, 2, 3"}, "start", "3 numbers"),
        ({**PAIR, "start": "x = y"}, "start", "cannot use an unknown"),
        ({"model": PUMPS, "start": "theta = [1, 2, 3]"}, "start", "theta takes 2"),
    ],
)
def test_bad_input_is_refused_under_its_setting(texts, setting, words):
    with pytest.raises(SettingsError) as refusal:
        built(**texts)
    assert refusal.value.setting == setting and words in refusal.value.reason


def test_work_is_what_the_kernel_does_and_never_nothing():
    def regression(rows):
        x, y = rng().normal(size=(2, rows))
        return built("a, b ~ Flat; y ~ Normal(a + b x, 1)", data=table(x=x, y=y))

    assert regression(50).work == regression(500).work < 50
    assert built(target="1").work == 1
