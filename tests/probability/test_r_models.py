"""Models as a user of R types them."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from mcgui import SettingsError, Simulation, run
from mcgui.settings.scope import Scope

X, Y = [5.1, 4.3, 6.2, 5.8, 4.3, 7.0], [4.0, 4.9, 3.1, 5.5, 2.2, 4.4]
DATA = f"x = {X}; y = {Y}; u ~ U(0, 1)"


def program(model, show=None, **more):
    return Scope(Simulation(model=model, show=show, **more), {}).program("model", "data", "show")


def drawn(model, show=None, runs=20_000, **more):
    return program(model, show, **more).draw(np.random.default_rng(1), runs).values


@pytest.mark.parametrize(
    ("show", "expected"),
    [
        ("t.test(x, mu=5)$p.value", stats.ttest_1samp(X, 5).pvalue),
        ("t.test(x, y)$p.value", stats.ttest_ind(X, Y, equal_var=False).pvalue),
        ("t.test(x, y[1:4])$statistic", stats.ttest_ind(X, Y[:4], equal_var=False).statistic),
        ("t.test(x, y[1:4], var.equal=TRUE)$p.value", stats.ttest_ind(X, Y[:4]).pvalue),
        ("t_statistic(x, y[1:4], FALSE)", stats.ttest_ind(X, Y[:4], equal_var=False).statistic),
        ("t.test(x, y, paired=TRUE, mu=1)$p.value", stats.ttest_1samp(np.subtract(X, Y), 1).pvalue),
        ("cov(y, x)", np.cov(X, Y)[0, 1]),
        ("IQR(y)", stats.iqr(Y)),
        ("weighted.mean(y, x)", np.average(Y, weights=X)),
        ("duplicated(x)", [0, 0, 0, 0, 1, 0]),
        ("anyDuplicated(x); anyDuplicated(y)", [5, 0]),
        ("head(x, 2); tail(y, 2); seq(3, 4)", [*X[:2], *Y[-2:], 3, 4]),
        ("x[-(1:4)]; y[-c(1, 2, 3, 4, 6)]", [*X[4:], Y[4]]),
    ],
)
def test_a_function_gives_what_r_gives(show, expected):
    assert np.ravel(drawn(DATA, show, runs=1)) == pytest.approx(expected)


def test_an_argument_that_is_random_is_drawn_once():
    (p,) = drawn("p <- t.test(rnorm(4))$p.value")
    assert stats.kstest(p, "uniform").pvalue > 0.01


def test_a_negative_index_leaves_out_what_was_drawn():
    inside, outside = drawn(f"y <- {Y}; n <- length(y); i <- sample(n, 2)", "sum(y[i]); sum(y[-i])", runs=300)
    assert inside + outside == pytest.approx(sum(Y)) and len(set(inside.round(6))) > 10


def test_birthdays_with_dotted_names():
    (shared,) = drawn("b.days <- sample.int(365, 30, replace=TRUE); is.shared <- any(duplicated(b.days))")
    assert shared.mean() == pytest.approx(1 - np.prod(1 - np.arange(30) / 365), abs=0.01)


@pytest.mark.parametrize(
    "model",
    [
        "S <- matrix(c(4, -1.2, -1.2, 1), 2, 2); a, b <- MASS::mvrnorm(1, c(1, 2), S)",
        "a, b <- rmvnorm(1, mean=c(1, 2), sigma=matrix(c(4, -1.2, -1.2, 1), nrow=2, byrow=TRUE))",
        "(a, b) ~ N([1, 2], [[4, -1.2], [-1.2, 1]])",
        "a, b ~ MVN([1, 2], diag(c(5.2, 2.2)) - 1.2)",
    ],
)
def test_a_bivariate_normal(model):
    expected = drawn("a, b ~ MultiNormal([1, 2], [[4, -1.2], [-1.2, 1]])", "a; b", runs=20)
    assert np.allclose(drawn(model, "a; b", runs=20), expected)


@pytest.mark.parametrize(
    ("show", "words"),
    [
        ("t.test(x)", "Say which part"),
        ("t.test(x, paired=TRUE)$p.value", "all but x"),
        ('t.test(x, alternative="less")$p.value', "one-sided"),
        ("t.test(u)$p.value", "needs a vector"),
        ("mvrnorm(100, c(0, 0), diag(2))", "Each run draws one"),
        ("matrix(c(1, 2, 3, 4, 5, 6), 2)", "square matrix"),
        ("diag(100000)", "at most 100 rows"),
        ("x[-7]", "1 to 6"),
        ("mean(x[-ceil(9u)])", "undefined in a run"),
    ],
)
def test_what_cannot_be_done_is_explained(show, words):
    with pytest.raises(SettingsError, match=words):
        program(DATA, show)


def test_draws_are_written_as_draws():
    text = program("u <- runif(1); x <- rnorm(3); m <- mean(x) + u").reading.text
    assert text.split("\n")[:2] == ["u ~ Uniform(min=0, max=1)", "x[1..3] ~ Normal(mean=0, sd=1)"]


A, B = [1.1, 2.3, 0.7, 1.9], [0.3, 0.6, 1.2, 0.1]
SHUFFLED = "z <- sample(c(a, b)); d <- mean(z[1:4]) - mean(z[5:8])"


def exact_share(holds):
    tenths = [round(10 * each) for each in A + B]
    return np.mean([holds(2 * sum(part) - sum(tenths)) for part in combinations(tenths, 4)])


@pytest.mark.parametrize("shift", [0, 1000])
def test_rounding_breaks_no_tie_in_a_permutation_test(shift):
    model = f"a <- {shift} + {A}; b <- {shift} + {B}; {SHUFFLED}; obs <- mean(a) - mean(b)"
    shares = np.mean(drawn(model, "abs(d) >= abs(obs); d > obs; d == obs; d >= 0"), axis=1)
    tests = (lambda d: abs(d) >= 38, lambda d: d > 38, lambda d: d == 38, lambda d: d >= 0)
    assert shares == pytest.approx([exact_share(test) for test in tests], abs=0.007)


def test_nor_in_a_tail_or_a_test_of_signs():
    tail = run(Simulation(model=f"a <- {A}; b <- {B}; {SHUFFLED}", tail=">= 0.95", draws=20_000)).estimates[-1]
    assert tail.value == pytest.approx(exact_share(lambda d: d >= 38), abs=0.005)
    (tied,) = drawn("s[1..3] ~ Bernoulli(0.5); t = sum(s [0.1, 0.2, 0.3])", "t == 0.3")
    assert tied.mean() == pytest.approx(2 / 8, abs=0.01)


def test_continuous_draws_are_compared_to_the_last_bit():
    (above,) = drawn(f"x = {X}; m = mean(resample(x)); v = 1 + 1e-13 m Normal(0, 1)", "v > 1")
    assert above.mean() == pytest.approx(0.5, abs=0.02)
