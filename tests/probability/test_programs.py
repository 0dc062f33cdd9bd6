"""Models mean what a textbook means by them, or are refused with their place."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from mcgui import SettingsError
from mcgui.base.arrays import edges_passed
from mcgui.base.streams import even_integers
from mcgui.language.evaluation.formula import Formula
from mcgui.language.syntax.vectors import MODEL_WORDS
from mcgui.probability.program import vector_operations
from mcgui.reference.integral import integral_reference
from mcgui.reference.integrand import Integrand
from tests.probability.models import program_of, values_of

GROUPS = "y,g\n1,a\n2,a\n3,b\n6,b"

# A model, what it shows, and the true mean.
TEXTBOOK = {
    "two dice make seven": ("a, b ~ DiscreteUniform(1, 6)", "a + b = 7", 1 / 6),
    "de Méré": ("d[1..4] ~ DiscreteUniform(1, 6)", "any(d == 6)", 1 - (5 / 6) ** 4),
    "birthdays": ("day[1..23] ~ DiscreteUniform(1, 365)", "distinct(day) < 23", 0.5072972),
    "birthdays in R": ("b <- sample(1:365, 23, replace=TRUE)", "length(unique(b)) < 23", 0.5072972),
    "matching hats": ("hats = shuffle(1..10)", "any(hats == 1..10)", 0.6321205),
    "aces in a hand": ("hand = sample(52, 5)", "sum(hand <= 4)", 5 / 13),
    "an urn": ("X ~ Hypergeometric(5, 15, 4)", "X == 0", 1365 / 4845),
    "a medical test": (
        "ill ~ Bernoulli(0.01)\npos ~ Bernoulli(ifelse(ill, 0.9, 0.05))\npos == 1",
        "ill",
        0.009 / 0.0585,
    ),
    "two children": ("boy[1..2] ~ Bernoulli(1/2); any(boy)", "all(boy)", 1 / 3),
    "a broken stick": (
        "U, V ~ U(0, 1)\na = min(U, V); b = max(U, V) - a; c = 1 - a - b",
        "P(max(a, b, c) < 1/2)",
        0.25,
    ),
    "a meeting": ("X, Y iid ~ Uniform(0, 60)", "|X - Y| <= 15", 7 / 16),
    "a range": ("X1, ..., X5 ~ U(0, 1)", "max(X1..X5) - min(X1..X5)", 2 / 3),
    "an order statistic": ("u[1..7] ~ U(0, 1)", "sort(u)[2]", 0.25),
    "a compound Poisson sum": ("N ~ Poisson(3)\nx[1..N] ~ Exp(2)\nS = sum(x)", None, 1.5),
    "records": ("x[1..10] ~ N(0, 1)", "sum(x == cummax(x))", 2.9289683),
    "runs of tosses": ("x[1..10] ~ Bernoulli(0.5)", "1 + sum(diff(x) != 0)", 5.5),
    "the ballot": ("v = shuffle(c(rep(1, 6), rep(-1, 4)))", "all(cumsum(v) > 0)", 0.2),
    "coverage": ("x = rnorm(5, 10, 2)\nh = qt(0.975, 4) sd(x)/sqrt(5)", "mean(x) - h < 10 < mean(x) + h", 0.95),
    "a hierarchy": ("X | p ~ Binomial(10, p)\np ~ Beta(2, 3)", "X", 4),
    "a loaded die": ("X ~ Categorical([1, 1, 1, 1, 1, 5])", None, 4.5),
    "a table of values": ("X = sample([10, 20], 1, prob=[0.9, 0.1])", None, 11),
    "a mixture": ("X ~ 0.25 N(0, 1) + 0.75 N(4, 1)", None, 3),
    "a sum of draws": ("X = N(0, 1) + N(1, 2)", "X^2", 6),
    "noise for each element": ("x = 1..4\ny = 2x + Normal(0, 1)", "var(y - 2x)", 1),
    "a far tail": ("x ~ Normal(0, 1), x > 10", None, 10.0980932),
    "truncated counts": ("k ~ Poisson(2), k >= 1", None, 2 / (1 - math.exp(-2))),
    "a random bound": ("a ~ U(0, 1); x ~ Exponential(1), x > a", "x", 1.5),
    "an orthant": ("x, y ~ MultiNormal([0, 0], [[1, 0.5],\n [0.5, 1]])", "x > 0 and y > 0", 1 / 3),
    "a stable law": ("X ~ Stable(1.5)", "cos(2X)", math.exp(-(2**1.5))),
    "half laws": ("s ~ HalfNormal(2); c ~ HalfCauchy(3)", "s (c < 3)", math.sqrt(2 / math.pi)),
    "an index with limits": ("x_i ~ N(i, 1) for i in 1..4  # trend", "sum(x)", 10),
    "names of built-ins": ("beta, gamma, t ~ U(0, 1); e ~ N(1, 1)", "beta (gamma + t) e", 0.5),
    "the secretary": ("x = shuffle(1..3); i = 1..3", "x[argmax(x > x[1])] == 3 and x[1] < 3", 0.5),
    "ranks": ("x[1..5], y[1..5] ~ N(0, 1)", "cor(rank(x), rank(y))^2", 0.25),
    "a condition after a bar": ("D ~ Bern(0.01); T ~ Bern(0.05 + 0.85 D)", "P(D | T = 1)", 0.009 / 0.0585),
    "absolute values beside a bar": ("X, Y ~ U(-1, 1)", "E[|X| | |X| < |Y|]", 1 / 3),
    "a condition in words": ("(X, Y) ~ MVN([0, 0], [[1, 0], [0, 1]])\ngiven X + Y > 0", "mean(X)", math.pi**-0.5),
    "dots": ("X[1..10] iid Expo(1/10)", "(X_1 + ... + X_10)/10", 10),
    "sets": ("X ~ Uniform{1, ..., 6}", "P(X in {2, 3})", 1 / 3),
    "full-width typing": ("Ｘ〜Ｎ（２，１）；Ｙ＝２Ｘ　＃メモ", None, 4),
}


@pytest.mark.parametrize("name", TEXTBOOK)
def test_a_textbook_problem_has_its_mean(name):
    model, show, truth = TEXTBOOK[name]
    values = values_of(model, show)
    assert abs(values.mean() - truth) < 4 * values.std() / math.sqrt(len(values))


@pytest.mark.parametrize(
    ("model", "show", "truth"),
    [
        ("m = mean(resample(y[g == 2]))", None, 4.5),
        ("h = shuffle(g)", "mean(y[h == 1])", 3),
        ("m = mean(resample(y[g == 'b']))  # g == 'c' isn't there", None, 4.5),
        ("h = shuffle(g)", "median(y[h == 1]) + max(y[h == 1]) + length(y[h == 2])", 3 + 13 / 3 + 2),
        ("z[1..2] ~ N([10, 20], 1)", "mean(z[g] - y)", 12),
        ("θ[i] ~ N(0, 1)\nw[i] = θ[i] + y[i]", "sum(w)", 12),
    ],
)
def test_columns_are_vectors(model, show, truth):
    values = values_of(model, show, GROUPS)
    assert abs(values.mean() - truth) < 4 * values.std() / math.sqrt(len(values))


def test_the_reading_says_how_a_factor_is_numbered():
    assert program_of("h = shuffle(g)", data=GROUPS).reading.text == "h = shuffle(g)\ng: 1 = a, 2 = b"


def test_the_reading_says_what_a_geometric_counts():
    assert "counts failures" in program_of("X ~ Geom(1/6)").reading.text


def test_columns_may_have_any_name():
    assert set(values_of("X = sum(resample(身長, 1)) + Sepal.Length[1]", data="身長,Sepal.Length\n1,10\n2,20")) == {
        11,
        12,
    }


@pytest.mark.parametrize(
    ("model", "show", "line", "fragment"),
    [
        ("X = 0.5 N(0, 1) + 0.5 N(3, 1)", None, 1, "For a mixture"),
        ("p ~ U(0, 1)\nX = p N(0, 1) + (1 - p) N(3, 1)", None, 2, "For a mixture"),
        ("x[1..3] ~ N(0, 1)\ny[1..4] ~ N(x, 1)", None, 2, "equally long"),
        ("x[1..3] ~ N(0, 1)\n\ny = x[4]", None, 3, "no element 4"),
        ("x[10] ~ N(0, 1)", None, 1, "x[1..10]"),
        ("x[i] ~ N(0, 1)", None, 1, "how far i runs"),
        ("x ~ N(0, 1)\nx = 3", None, 1, "likelihood"),
        ("x ~ N(0, 1)\nx ~ N(0, 2)", None, 2, "also defined on line 1"),
        ("x = y + N(0, 1)\ny = x", None, 1, "depends on itself"),
        ("x ~ N(0, 1)\ny = log(x)", None, 2, "undefined in a run where x = −"),
        ("s ~ N(0, 1)\nx ~ N(0, s)", None, 2, "does not exist"),
        ("x[1..3] ~ N(0, 1)\nm = mean(x[x > 0])", None, 2, "Too few elements"),
        ("x[1..3] ~ N(0, 1); k ~ Poisson(2)\ny = x[k]", None, 2, "index"),
        ("x ~ N(0, 1)\nx > 5", None, 2, "chance is about 2."),
        ("x[1..200] ~ U(0, 1)\nmedian(x) == 0.5", None, 2, "below about"),
        ("x ~ N(0, 1)\nx + 1", None, 2, "neither names"),
        ("x[1..3] ~ N(0, 1)\nx > 0", None, 2, "all(…)"),
        ("x ~ N(0, 1), x^2 < 3", None, 1, "A truncation is a bound"),
        ("x ~ U(0, 1), x > 3", None, 1, "no chance"),
        ("a ~ Flat", None, 1, "only a prior"),
        ("x ~ N(0, 1)\ny ~ 2x", None, 2, "needs a distribution"),
        ("x = 1,5\ny ~ N(x, 1)", None, 1, "decimal"),
        ("x[1..200000] ~ N(0, 1)", None, 1, "100,000"),
        ("n = 5; x = 1:n-1", None, 1, "ambiguous"),
        ("z ~ MultiNormal([0, 0], [[1, 2], [2, 1]])", None, 1, "positive definite"),
        ("x ~ N(0, 1)\n" + "x > -9\n" * 200, None, 201, "limit is 200"),
        ("x ~ N(0, 1)", "Var(x)", 1, "square of the sd"),
        ("x ~ N(0, 1)", "mean(x^2) - mean(x)^2", 1, "one number in each run"),
        ("x ~ N(0, 1)\nd = x - mean(x)", None, 2, "one number in each run"),
        ("x ~ Poisson(1)", "P(x = 1 or 2)", 1, "always counts as true"),
        ("x, y ~ N(0, 1)", "E[x | y > 0]; y", 1, "the same condition"),
        ("x = np.random.rand()", None, 1, "Name the distribution"),
        ("x[1..30] ~ N(0, 1)", "x", 1, "mean(x)"),
    ],
)
def test_bad_input_names_its_line(model, show, line, fragment):
    with pytest.raises(SettingsError) as caught:
        program_of(model, show)
    error = caught.value
    assert fragment in error.reason
    assert error.text.count("\n", 0, error.position) + 1 == line


def test_an_unknown_name_is_marked_where_it_stands():
    with pytest.raises(SettingsError) as caught:
        program_of(text := "a ~ N(0, 1)  # first\nb = a + rho")
    assert (caught.value.name, text[caught.value.position :]) == ("rho", "rho")


def test_a_trace_is_of_the_run_whose_value_is_shown():
    program = program_of("x = [1, 2, 9]\nu ~ U(0, 1)\nu < 0.3\nm = mean(resample(x)) + u")
    runs = program.draw(np.random.default_rng(1), 50, traced=[0, 49])
    for value, (u, resample, m) in zip(runs.values[0][[0, 49]], runs.traces, strict=True):
        assert value == m.value == pytest.approx(resample.value.mean() + u.value)
        assert list(resample.source) == [1, 2, 9]


@pytest.mark.parametrize("name", ["two dice make seven", "a meeting", "a hierarchy", "a loaded die", "an orthant"])
def test_a_model_reduces_to_its_integral(name):
    model, show, truth = TEXTBOOK[name]
    reduction = program_of(model, show).as_integral(0)
    exact = integral_reference(Integrand(Formula(reduction.tree), reduction.region)).exact
    assert exact.value == pytest.approx(truth, rel=1e-5)


@pytest.mark.parametrize("length", [2, 5, 16, 23, 70])
@pytest.mark.parametrize("runs", [3, 300])
def test_summaries_agree_with_numpy(length, runs):
    rng = np.random.default_rng(length)
    x, mask = rng.integers(9, size=(length, runs)) * 1.0, rng.random((length, runs)) < 0.7
    mask[:2] = True
    oracles = {
        "median": np.median,
        "sd": lambda each: np.std(each, ddof=1),
        "distinct": lambda each: len(set(each)),
        "argmax": lambda each: np.argmax(each) + 1,
        "min": np.min,
        "prod": np.prod,
    }
    for name, oracle in oracles.items():
        summary = vector_operations.SUMMARIES[name]
        assert summary(x, None) == pytest.approx([oracle(run) for run in x.T])
        assert summary(x, mask) == pytest.approx([oracle(run[kept]) for run, kept in zip(x.T, mask.T, strict=True)])
    assert vector_operations.quantile(x, 0.3, None) == pytest.approx(np.quantile(x, 0.3, axis=0))
    assert vector_operations.rank(x) == pytest.approx(stats.rankdata(x, axis=0))


@pytest.mark.parametrize("length", [4, 20])
def test_a_shuffle_is_even(length):
    places = values_of(f"x = shuffle(1..{length})", f"x[1] + {length} x[{length}]")
    counts = np.unique(places, return_counts=True)[1]
    assert len(counts) == length * (length - 1)
    assert stats.chisquare(counts).pvalue > 0.001


WORDS = [
    *("x", "y", "i", "n", "1", "2", "0.5", "-1", "x[1]", "x[i]", "y[x>0]", "[1,2]", "1..3", "x[1..n]", "for", "in"),
    *"[](),;\n~=:+*/^>#|",
    *("<-", "..", "==", "and", "N(0,1)", "U(0,1)", "Poisson(2)", "Flat", "E["),
    *(f"{name}(" for name in ("sum", "mean", "max", "c", *MODEL_WORDS)),
]
STARTS = ["", "x[1..3] ~ N(0, 1)\ny = ", "n ~ Poisson(2); x[1..n] ~ U(0, 1); y ~ ", "x = [1, 2]; y ~ N(0, 1); n = "]
formulas = st.recursive(
    st.sampled_from(["x", "y", "n", "2", "0.5", "N(0, 1)", "[1, 2, 3]", "(1..n)", "x[1]"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [f"{name}({{}})" for name in (*vector_operations.SUMMARIES, "sort", "rank", "diff", "cumsum", "shuffle")]
            + ["resample({})", "({} + {})", "({} > {})", "({})[{}]", "[{}, {}]", "N({}, 1)", "Categorical({})"]
            + ["rep({}, {})", "cor({}, {})", "quantile({}, {})", "max({}, {})", "({}..{})", "Stable({})"]
        ),
        inner,
        inner,
    ),
    max_leaves=5,
)


def runs_or_is_refused(model, show=None):
    try:
        program = program_of(model, show)
        runs = program.draw(np.random.default_rng(1), 5, traced=[4])
    except SettingsError as error:
        return bool(error.sentence)
    program.as_integral(0)
    return all(values.shape == (5,) and not np.isnan(values).any() for values in runs.values)


@given(st.sampled_from(STARTS), st.lists(st.sampled_from(WORDS), max_size=9))
def test_any_text_runs_or_is_refused(start, words):
    assert runs_or_is_refused(start + " ".join(words))


@given(formulas)
def test_any_formula_of_vectors_runs_or_is_refused(formula):
    assert runs_or_is_refused(f"x[1..3] ~ N(0, 1); n ~ DiscreteUniform(1, 3); y[1..n] ~ U(0, 1); z = {formula}")


@pytest.mark.parametrize("count", [6, 1999, 5000])
def test_small_integers_are_even(count):
    counts = np.bincount(even_integers(np.random.default_rng(1), count, 4_000_001), minlength=count)
    assert len(counts) == count
    assert stats.chisquare(counts).pvalue > 0.001


@pytest.mark.parametrize("length", [1, 20, 64, 70])
@pytest.mark.parametrize("digits", [0, 15])
def test_ranks_of_many_runs_agree_with_scipy(length, digits):
    x = np.random.default_rng(1).normal(size=(length, 300)).round(digits)
    x[0, 0], x[-1, 1] = np.nan, np.inf
    np.testing.assert_array_equal(vector_operations.rank(x), stats.rankdata(x, axis=0))


@pytest.mark.parametrize("side", ["left", "right"])
def test_comparing_edges_in_turn_agrees_with_a_search(side):
    edges, values = np.array([1.0, 2.0, 2.0, 4.0]), np.random.default_rng(1).integers(6, size=5000).astype(float)
    np.testing.assert_array_equal(edges_passed(edges, values, side), np.searchsorted(edges, values, side))


def test_the_running_sums_of_a_path_are_added_once_and_to_the_same_bits(monkeypatch):
    formula = Formula(program_of("z[1..30] ~ N(0, 1)", "max(exp(cumsum(z))) + sum(z)").as_integral(0).tree)
    steps = np.random.default_rng(1).normal(size=(30, 5))
    additions, add = [], np.add
    monkeypatch.setattr(np, "add", lambda *args, **more: additions.append(1) or add(*args, **more))
    found = formula({f"z[{index + 1}]": row for index, row in enumerate(steps)})
    np.testing.assert_array_equal(found, np.exp(steps.cumsum(axis=0)).max(axis=0) + steps.cumsum(axis=0)[-1])
    assert 0 < len(additions) < 2 * len(steps)
