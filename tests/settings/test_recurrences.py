"""Reading the four texts of a typed walk."""

import numpy as np
import pytest

from mcgui import Walk, run
from mcgui.base.errors import SettingsError
from mcgui.probability.program.program import value_in
from mcgui.probability.program.steps import run_steps
from mcgui.settings.recurrences import build_recurrence


def after_one_step(start, rule, stop=None, show=None):
    """Returns the state, the stop and what is shown, with each group of steps run on registers of its own."""
    walk, rng = build_recurrence(start, rule, stop, show, {"a": 3.0}), np.random.default_rng(1)

    def run(steps, state):
        given = {walk.state[name]: np.full(1, value) for name, value in state.items()}
        return run_steps(steps, {**walk.constants, **given, walk.counter: np.ones(1)}, rng, 1)

    def numbers(registers, values):
        return {name: float(np.ravel(value_in(registers, value))[0]) for name, value in values.items()}

    state = numbers(run(walk.start_steps, {}), walk.start_values)
    state = numbers(run(walk.rule_steps, state), walk.next_values)
    stops = numbers(run(walk.stop_steps, state), {"stop": walk.stop} if walk.stop else {})
    return state | stops | numbers(run(walk.show_steps, state), {each.label: each.value for each in walk.shown})


def test_lines_run_in_order():
    assert after_one_step("x = 1; y = a", "x = x + y; y = x + n; x = 2 x") == {"x": 8, "y": 5}


def test_a_repeated_line_runs_twice():
    assert after_one_step("x = 0", "k = 1; k = 2 k; k = 2 k; x = x + k") == {"x": 4}


def test_stop_and_show_read_the_state_after_the_step():
    found = after_one_step("x = 0", "low = x < 1; x = x + 1", "x < 1", "x + 1; low")
    assert found == {"x": 1, "low": 1, "stop": 0, "x + 1": 2}


@pytest.mark.parametrize(
    ("start", "rule", "after"),
    [
        ("x = 1", "x[n] = 2 x[n - 1]", [32]),
        ("θ₀ = 1", "θₙ₊₁ = 2θₙ", [32]),
        ("x_0 = 1", "x_{t+1} = x_t + t", [1 + 0 + 1 + 2 + 3 + 4]),
        ("x[1] = 1", "x[t] = x[t - 1] + t", [1 + 2 + 3 + 4 + 5 + 6]),
        ("x[0] = 0; x[1] = 1", "x[n] = x[n - 1] + x[n - 2]", [8]),
        ("x = 1", "x(n + 1) = x(n) + x(n - 1)", [13]),
        ("x = 1; y = 0", "x[t + 1] = -y[t]; y[t + 1] = x[t]", [0, 1]),
        ("x = 0; y = 0", "x[t] = y[t]; y[t] = y[t - 1] + 1", [5, 5]),
        ("x_t = 0", "x_t = x_t + 1", [5]),
        ("x = 1", "x_n = x + 1; x = ifelse(n > 3, x_n, x)", [3]),
        ("x = 1", "x = x + (n %in% c(2, 4))", [3]),
        ("x = 1", "x *= 1 + 1", [32]),
        ("x = 0", "x = x + e; e = 2 n", [30]),
    ],
)
def test_a_rule_may_be_written_as_in_a_book(start, rule, after):
    result = run(Walk(start=start, rule=rule, steps=5, walkers=2))
    assert [each.value for each in result.estimates if each.name == "mean"] == after


def test_a_constant_of_the_start_is_no_part_of_the_state():
    walk = build_recurrence("k = 2; p ~ Uniform(0, 1); x = 0", "x = x + k Bernoulli(p)", None, None, {})
    assert (list(walk.state), walk.variables) == (["p", "x"], ("x",))


@pytest.mark.parametrize(
    ("texts", "setting", "words"),
    [
        (("x = 0", "y = 1", None), "rule", "changes nothing"),
        (("n = 0", "n = n + 1", None), "start", "number of the step"),
        (("x = 0", "x = x + 1; x > 0", None), "rule", "“stop”"),
        (("x = 0", "x = x + 1; y = y + 1", None), "rule", "Give it one in the start"),
        (("x[0] = 1", "x[t] = x[t - 2]", None), "start", r"needs x\[-1\]"),
        (("x = 0", "x[t] = x[t + 1]", None), "rule", "never ahead"),
        (("x = 0", "x = x + t", None), "rule", "number of the step is n"),
        (("x = 0", "x = x ± 1", None), "rule", "sample"),
        (("x = 0", "x = x + Levy(1.5)", None), "rule", "Stable"),
        (("x = 0", "x' = x + 1", None), "rule", "prime"),
        (("x = [0, 0]", "x = x + 1", None), "start", "vector"),
        (("x = 0", "x = x + 1", "x + 1"), "stop", "not a condition"),
        (("x = 0", "x = x + 1", "x > 1; x < 0"), "stop", "“or”"),
    ],
)
def test_refusals(texts, setting, words):
    with pytest.raises(SettingsError, match=words) as caught:
        build_recurrence(*texts, None, {})
    assert caught.value.setting == setting
