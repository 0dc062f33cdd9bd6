from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from mcgui.base.errors import SettingsError
from mcgui.language.syntax.parser import parse
from mcgui.language.tree import Name, apply, substitute
from mcgui.probability.posterior.kernel.log_density import LogDensity
from mcgui.probability.program.steps import Shape
from mcgui.probability.program.tape import Tape, Value
from tests.probability.kernel.densities import Typed

UNKNOWNS = "a b s t:12 u:12"
COLLAPSING = [
    "log(dnorm(y, a + b*x + s*x^2, exp(s)))",
    "log(dnorm(y, t[1] + t[2]*x, 1 + x^2))",
    "log(dnorm(y, b*x + (a + exp(s)*t)[g], exp(s)))",
    "log(dnorm(y, t[g] + u[g]*x + a, 2))",
    "log(dpois(k, exp(a))); log(dbern(d, expit(b))); log(dgamma(k + 1, exp(a), exp(s)))",
    "log(dbern(d, a^2/3))",
]
OTHERS = [
    "log(dbern(d, expit(a + b*x + t[g])))",
    "log(dbern(d, pnorm(a + b*x)))",
    "log(dbinom(k, k + 2*d, expit(a + b*x)))",
    "log(dpois(k, exp(a + b*x + t[g] + u[h])*(1 + d)))",
    "log(dnorm(y, t[g] + u[h], exp(u)[g]))",
    "log(dnorm(y, t[g] + u[h], 1))",
    "log(dcauchy(y, a*exp(b*x), exp(s)))",
    "log(expit(s)*dnorm(y, a, 1) + (1 - expit(s))*dnorm(y, b, exp(a)))",
    "log(expit(s)*(k == 0) + (1 - expit(s))*dpois(k, exp(a + b*x)))",
]


def model(terms, rows):
    rng = np.random.default_rng(3)
    (x, y), (g, h) = rng.normal(size=(2, rows)), rng.integers(1, 12, (2, rows))
    return Typed(terms, UNKNOWNS, x=x, y=y, g=g, h=h, k=rng.poisson(2, rows), d=rng.integers(0, 2, rows))


@pytest.mark.parametrize("terms", COLLAPSING + OTHERS)
@pytest.mark.parametrize(("rows", "chains"), [(9, 3), (300, 1), (300, 4), (200, 33)])
def test_regressions(terms, rows, chains):
    typed = model(terms, rows)
    assert typed.check(typed.points(chains)) == 1


@pytest.mark.parametrize("terms", COLLAPSING)
def test_sufficient_statistics_cost_nothing_for_each_row(terms):
    assert model(terms, 5000).density.work == model(terms, 500).density.work < 200


def test_a_regression_on_uncentred_data_keeps_its_digits():
    x = 1e7 + np.arange(100.0)
    typed = Typed("-(y - a - b*x)^2", "a b", x=x, y=3 * x + np.sin(x))
    assert typed.density(np.array([[0.0], [3.0]]))[0] == pytest.approx(-(np.sin(x) ** 2).sum(), abs=1e-5)


def test_chunks_and_threads_change_nothing(monkeypatch):
    typed = model(OTHERS[0], 20_000)
    points = typed.points(41)
    monkeypatch.setenv("MCGUI_THREADS", "1")
    value, gradient = typed.density.with_gradient(points)
    np.testing.assert_allclose(value[-2:], typed.plain(points[:, -2:]))
    np.testing.assert_allclose(gradient[:, -1:], typed.density.gradient(points[:, -1:]))
    typed.check(points[:, :1])
    monkeypatch.setenv("MCGUI_THREADS", "3")
    with ThreadPoolExecutor(3) as pool:
        for found in pool.map(typed.compiled().with_gradient, [points] * 3):
            assert np.array_equal(found[0], value) and np.array_equal(found[1], gradient)


def test_results_are_the_callers_at_any_number_of_chains():
    density = Typed("-x^2/2").density
    points = [np.linspace(1, 2, chains)[None] + at for at, chains in enumerate([5, 5, 0, 1, 300_001])]
    for each, (value, gradient) in zip(points, [density.with_gradient(each) for each in points], strict=True):
        assert np.array_equal(value, -(each[0] ** 2) / 2) and np.array_equal(gradient, -each)


def test_given_values_are_swapped_and_other_rows_have_no_gradient():
    tape = Tape()
    x, w = tape.register(Shape(2)), tape.register(Shape(2))
    term = Value(apply("mul", Name(x), Name(w)), Shape(2))
    first = LogDensity(tape, {x: slice(1, 3)}, [term], given={w: np.array([[1.0], [2.0]])})
    second, points = first.with_given({w: np.array([[3.0], [4.0]])}), np.ones((4, 2))
    assert second.gradient(points)[:, 0].tolist() == [0, 3, 4, 0]
    assert (first(points)[0], second(points)[0]) == (3, 7)


def test_by_element_keeps_an_impossible_element_apart():
    typed = Typed("log(dbern(z, 0.25)); a", "a z:3", "z")
    found = typed.density.by_element(np.array([[1.0], [0], [1], [2]]))
    np.testing.assert_allclose(found[:, 0], [1 + np.log(0.75), 1 + np.log(0.25), -np.inf])


def test_no_terms_are_a_flat_density():
    tape = Tape()
    value, gradient = LogDensity(tape, {tape.register(): 0}, []).with_gradient(np.ones((1, 2)))
    assert value.tolist() == [0, 0] and gradient.tolist() == [[0, 0]]


@pytest.mark.parametrize(("terms", "cause"), [("x + Normal(0, 1)", "random draw"), ("sum(1..x)", "fixed length")])
def test_what_has_no_density_is_refused(terms, cause):
    with pytest.raises(SettingsError, match=cause):
        Typed(terms)


def recurrence(rule, lines):
    tape = Tape()
    x = start = Name(tape.register())
    for _ in range(lines):
        x = tape.stored(Value(substitute(parse(rule, ["x", "a"]), {"x": x, "a": start})))
    return LogDensity(tape, {start.name: 0}, [Value(apply("log", apply("add", x, start)))])


def test_a_long_recurrence_is_compiled_or_refused():
    assert recurrence("2*x*(1 - x)", 80)(np.array([[0.3]]))[0] == pytest.approx(np.log(0.8))
    with pytest.raises(SettingsError, match="build on one another"):
        recurrence("x*expit(a) + exp(a)", 1000)
