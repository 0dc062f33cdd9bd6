"""Random Python expressions, against Python's own operators."""

import math
import operator

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from mcgui import SettingsError
from tests.language.values import value

# A Python expression as its text, its precedence, and a function that evaluates it with Python's own operators.
TERNARY, OR, AND, NOT, COMPARE, SUM, PRODUCT, SIGN, POWER, ATOM = range(10)
BINARY = {
    **{"+": (SUM, operator.add), "-": (SUM, operator.sub), "*": (PRODUCT, operator.mul), "**": (POWER, math.pow)},
    **{"/": (PRODUCT, operator.truediv), "%": (PRODUCT, operator.mod), "//": (PRODUCT, operator.floordiv)},
    **{"<": (COMPARE, operator.lt), ">=": (COMPARE, operator.ge), "!=": (COMPARE, operator.ne)},
    **{"and": (AND, lambda a, b: a and b), "or": (OR, lambda a, b: a or b)},
}
UNARY = {"-": (SIGN, operator.neg), "+": (SIGN, operator.pos), "not ": (NOT, operator.not_)}
CALLS = {
    **{"abs": abs, "round": round, "math.floor": math.floor, "math.trunc": math.trunc, "np.sign": np.sign},
    **{"math.exp": math.exp, "np.square": np.square, "math.atan": math.atan},
}


def bracketed(expression, least):
    return expression[0] if expression[1] >= least else f"({expression[0]})"


def binary(sign, left, right, space):
    level, function = BINARY[sign]
    sides = (ATOM, SIGN) if sign == "**" else (level + (level == COMPARE), level + 1)
    text = (f" {sign} " if space or sign.isalpha() else sign).join(map(bracketed, (left, right), sides))
    return text, level, lambda: function(left[2](), right[2]())


def unary(sign, inner):
    level, function = UNARY[sign]
    return sign + bracketed(inner, level), level, lambda: function(inner[2]())


def call(name, inner):
    return f"{name}({inner[0]})", ATOM, lambda: float(CALLS[name](float(inner[2]())))


def ternary(yes, test, no):
    text = f"{bracketed(yes, OR)} if {bracketed(test, OR)} else {no[0]}"
    return text, TERNARY, lambda: yes[2]() if test[2]() else no[2]()


# Dyadic numbers keep the sums and products exact, so that no rounding decides a comparison or a remainder.
PYTHON_POINT = {"x": 0.75, "y": -1.25}
LEAVES = {**PYTHON_POINT, "2": 2.0, "3": 3.0, "0.5": 0.5, "1": 1.0, "0": 0.0, "np.pi": math.pi}
expressions = st.recursive(
    st.sampled_from(list(LEAVES)).map(lambda text: (text, ATOM, lambda: LEAVES[text])),
    lambda inner: (
        st.builds(binary, st.sampled_from(list(BINARY)), inner, inner, st.booleans())
        | st.builds(binary, st.sampled_from(["-", "*", "%", "/", "**"]), inner, inner, st.booleans())
        | st.builds(unary, st.sampled_from(list(UNARY)), inner)
        | st.builds(call, st.sampled_from(list(CALLS)), inner)
        | st.builds(ternary, inner, inner, inner)
    ),
    max_leaves=8,
)


@settings(max_examples=max(1000, settings().max_examples))
@given(expressions)
def test_python_expressions_evaluate_as_in_python_or_are_refused(expression):
    text, _, evaluate = expression
    try:
        expected = float(evaluate())
    except (ArithmeticError, ValueError):
        assume(False)
    try:
        assert value(text, PYTHON_POINT) == pytest.approx(expected, rel=1e-9, abs=1e-12), text
    except SettingsError as error:
        assert "ambiguous" in error.reason, text


@pytest.mark.parametrize("text", ["7%-2", "x*2%-x", "7%+x", "7%-2%x", "7%-"])
def test_a_sign_that_touches_a_percent_sign_is_ambiguous(text):
    with pytest.raises(SettingsError, match="ambiguous"):
        value(text, PYTHON_POINT)


@pytest.mark.parametrize(("text", "expected"), [("7% - 2", -1.93), ("7 % -2", -1), ("7%-2%", 0.05), ("1+7%", 1.07)])
def test_spaces_or_a_second_percentage_say_which_is_meant(text, expected):
    assert value(text) == pytest.approx(expected)
