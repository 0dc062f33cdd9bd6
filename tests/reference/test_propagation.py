"""Propagated chances against closed forms."""

import math

import pytest

from mcgui.reference import propagation
from mcgui.reference.propagation import propagate
from mcgui.settings.recurrences import build_recurrence

COIN = "x = x + 2 Bernoulli(0.5) - 1"
ROULETTE = "x = x + 2 Bernoulli(18/38) - 1"
LATTICE = "d ~ Categorical([1, 1, 1, 1]); x = x + [1, -1, 0, 0][d]; y = y + [0, 0, 1, -1][d]"


def exact(start, rule, stop, show, steps):
    return propagate(build_recurrence(start, rule, stop, show, {}), steps)


@pytest.mark.parametrize(
    ("start", "rule", "stop", "show", "steps", "mean"),
    [
        ("x = 10", ROULETTE, "x == 0 or x == 20", "x == 20", 5000, 0.258533413),
        ("x = 10", ROULETTE, "x == 0 or x == 20", "n", 5000, 91.75730308),
        ("k = 0", "k = k + Bernoulli(1 - k/6)", "k == 6", "n", 1000, 14.7),
        ("x = 0", COIN, None, "exp(x)", 200, math.cosh(1) ** 200),
        ("r = 1", "r = r + Bernoulli(r/(n + 1))", None, "r^2", 9, 38.5),
        ("x ~ DiscreteUniform(1, 3)", "x = Binomial(x, 0.5)", None, "x", 2, 0.5),
        ("x = 0", "x = x + 1", "Bernoulli(0.25) == 1", "x", 500, 4),
    ],
)
def test_a_shown_mean_is_exact(start, rule, stop, show, steps, mean):
    ((values, chances),) = exact(start, rule, stop, show, steps).shown
    assert chances.sum() == pytest.approx(1)
    assert values @ chances == pytest.approx(mean, rel=1e-8)


def test_stopping_chances_are_exact():
    assert exact("x = 0", COIN, "x >= 10", None, 100).stopped[-1] == pytest.approx(0.3197273207)
    assert exact("x = 0; y = 0", LATTICE, "x == 0 and y == 0", None, 100).stopped[-1] == pytest.approx(0.5832221934)


def test_a_fair_game_keeps_its_mean_when_stopped():
    assert exact("x = 3", COIN, "x == 0", None, 50).means["x"] == pytest.approx([3] * 51)


@pytest.mark.parametrize(
    "rule",
    [
        "x = x + Normal(0, 1)",
        "x = x + Bernoulli(0.5)/2",
        "x = Poisson(x)",
        "x = x (1 + Bernoulli(0.5))",
        "x = x + sum(resample([1, 2]))",
    ],
)
def test_a_walk_beyond_reach_gets_no_theory(rule):
    assert exact("x = 1", rule, None, None, 100) is None


def test_states_are_explored_many_steps_ahead(monkeypatch):
    calls, one_step = [], propagation._one_step
    monkeypatch.setattr(propagation, "_one_step", lambda *args: calls.append(args) or one_step(*args))
    ((values, chances),) = exact("x = 0", COIN, None, "x^2", 500).shown
    assert values @ chances == pytest.approx(500)
    assert len(calls) < 30


def test_a_rule_need_not_be_defined_where_no_walker_goes():
    walk = exact("x = 0", "x = x + Bernoulli(1 - x/20)", None, "x", 60)
    assert walk.means["x"][-1] == pytest.approx(20 * (1 - 0.95**60))
