"""Adding up scores must give the very walkers that stepping gives."""

import numpy as np
import pytest

from mcgui import SettingsError, Walk, run
from mcgui.probability.program.rules.additive import AdditiveRule, additive_rule
from mcgui.settings.recurrences import build_recurrence


@pytest.mark.parametrize(
    ("start", "rule", "is_counted"),
    [
        ("x = 0", "x = x + 2 Bernoulli(0.6) - 1", True),
        ("x = 0", "x = x + Bernoulli(0.999)", True),
        ("x ~ Poisson(4); y = 0", "up ~ Bernoulli(0.3); x = ifelse(up, 3, -2) + x; y = y - up", True),
        ("x = 0", "x = x + DiscreteUniform(1, 6)", True),
        ("x = 0; y = 5", "d ~ DiscreteUniform(-900, 1000); x = x + 3 d - 1; y = y - d", True),
        ("x = 0", "x = x + DiscreteUniform(1, 90000)", True),
        ("x = 0", "x = x + 1 - 2 Bernoulli(x/50)", True),
        ("r = 1; b = 2", "p = r/(r + b); red ~ Bernoulli(p); r = r + 63 red; b = b + 63 - 126 red + 63 red", True),
        ("x = 0; p ~ Beta(2, 2)", "x = x + 63 - 126 Bernoulli(p)", True),
        ("x = 0.1", "x = x + 2 Bernoulli(0.6) - 1", False),
    ],
)
def test_adding_up_scores_changes_no_walker(monkeypatch, start, rule, is_counted):
    result = run(Walk(start=start, rule=rule, steps=4000 if "999" in rule else 40, walkers=21_000))
    leaps, leap = [], AdditiveRule.leap
    monkeypatch.setattr(AdditiveRule, "leap", lambda *args: leaps.append(leap(*args)) or leaps[-1])
    counted = result.draws()
    assert all(leaps) == is_counted
    assert leaps
    monkeypatch.setattr(AdditiveRule, "leap", lambda *_: None)
    np.testing.assert_equal(counted, result.draws())


@pytest.mark.parametrize(
    "rule",
    [
        "x = x + Bernoulli(0.5)/10",
        "x = 2 x + Bernoulli(0.5)",
        "x = x + x + Bernoulli(0.5)",
        "x = x + n Bernoulli(0.5)",
        "x = x + Bernoulli(1/n)",
        "x = x + Bernoulli(0.5) - Bernoulli(0.5)",
        "x = x + 1/Bernoulli(0.5)",
        "x = x + Poisson(1)",
        "x = x + DiscreteUniform(1, 6)^2",
        "x = x + DiscreteUniform(1, 1 + abs(x))",
        "x = x + Bernoulli(x/n)",
        "x = x + 200 Bernoulli(1/(1 + x))",
    ],
)
def test_any_other_rule_is_taken_step_by_step(rule):
    assert additive_rule(build_recurrence("x = 0", rule, None, None, {})) is None


def test_an_impossible_chance_is_reported_as_stepping_reports_it(monkeypatch):
    def message():
        with pytest.raises(SettingsError, match="at step") as caught:
            run(Walk(start="x = 1", rule="x = x + Bernoulli(x/20)", steps=400, walkers=21_000))
        return str(caught.value)

    leaping = message()
    monkeypatch.setattr(AdditiveRule, "leap", lambda *_: None)
    assert leaping == message()


def test_a_leap_that_gives_up_has_drawn_nothing():
    rule = additive_rule(build_recurrence("x = 1", "x = x + Bernoulli(x/2)", None, None, {}))
    rng, state = np.random.default_rng(1), {"x": np.ones(100)}
    assert rule.leap(state, 10, 1, rng) is None
    assert rng.random() == np.random.default_rng(1).random()
    assert (state["x"] == 1).all()
