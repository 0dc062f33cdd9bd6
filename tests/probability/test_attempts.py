"""Integers, and leaving formulas until after the conditions, must give the runs that plain steps give."""

import numpy as np
import pytest

from mcgui import SettingsError
from mcgui.probability.program.dice import integer_steps
from mcgui.probability.program.program import value_in
from mcgui.probability.program.steps import run_steps
from tests.probability.models import program_of, values_of

DICE = "a, b ~ DiscreteUniform(-2, 6); d[1..4] ~ DiscreteUniform(1, 200)"


@pytest.mark.parametrize(
    "condition", ["", "a + b >= 7", "sum(d > 100) == 2; not (a < b or a == 0)", "u ~ U(0, 1); u a > 1"]
)
@pytest.mark.parametrize(
    "show",
    [
        "abs(a - 2 b) max(a, b, 1) - min(d)",
        "(a > 0) + (b > 0) - (a != b and b)",
        "any(d == 7 a) + all(d > 20) + sum(d - a) + max(d)",
        "sum(d d)",
        "30000 + 1000 a - 30000",
        "a/4 + mean(d)",
    ],
)
def test_runs_are_those_of_plain_steps(condition, show):
    program = program_of(f"{DICE}; {condition}", show)
    size = int(np.ceil((3000 + 32 * bool(condition)) / program.chance))
    plain = run_steps(program.steps, program.constants, np.random.default_rng(1), size)
    is_kept = np.all([np.ones(size), *(value_in(plain, each) for each in program.conditions)], axis=0)
    wanted = value_in(plain, program.shown[0].value)[is_kept][:3000]
    found = program.draw(np.random.default_rng(1), 3000).values[0]
    assert found.dtype == float
    np.testing.assert_array_equal(found[: len(wanted)], wanted)


def test_dice_and_their_tests_stay_in_integers():
    program = program_of("a, b ~ DiscreteUniform(1, 6); a + b >= 10", "a == 6")
    assert len(integer_steps(program._tape)) == len(program.steps)


def test_a_formula_after_a_condition_names_the_run_where_it_is_undefined():
    with pytest.raises(SettingsError, match="where a = 5"):
        values_of("a ~ DiscreteUniform(1, 6); a > 4; y = sqrt(a - 5.5)", "y")
