"""Counting heads must give the very walkers that stepping gives."""

import numpy as np
import pytest

from mcgui import Walk, run
from mcgui.probability.program.coin_rule import CoinRule, coin_rule
from mcgui.settings.recurrences import build_recurrence


@pytest.mark.parametrize(
    ("start", "rule", "is_counted"),
    [
        ("x = 0", "x = x + 2 Bernoulli(0.6) - 1", True),
        ("x = 0", "x = x + Bernoulli(0.999)", True),
        ("x ~ Poisson(4); y = 0", "up ~ Bernoulli(0.3); x = ifelse(up, 3, -2) + x; y = y - up", True),
        ("x = 0.1", "x = x + 2 Bernoulli(0.6) - 1", False),
    ],
)
def test_counting_heads_changes_no_walker(monkeypatch, start, rule, is_counted):
    result = run(Walk(start=start, rule=rule, steps=4000 if "999" in rule else 40, walkers=21_000))
    leaps, leap = [], CoinRule.leap
    monkeypatch.setattr(CoinRule, "leap", lambda *args: leaps.append(leap(*args)) or leaps[-1])
    counted = result.draws()
    assert all(leaps) == is_counted
    assert leaps
    monkeypatch.setattr(CoinRule, "leap", lambda *_: None)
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
    ],
)
def test_any_other_rule_is_taken_step_by_step(rule):
    assert coin_rule(build_recurrence("x = 0", rule, None, None, {})) is None
