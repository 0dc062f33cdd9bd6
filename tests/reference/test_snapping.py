"""A formula as it was meant."""

import math

import numpy as np
import pytest

from mcgui.language.evaluation.formula import Formula
from mcgui.language.tree import Name, Number, apply, minus
from mcgui.reference.quadrature.snapping import is_sound, snapped

X = Name("x")


@pytest.mark.parametrize(
    ("tree", "x", "value"),
    [
        (apply("cos", X), math.pi / 2, 0),
        (apply("tan", X), math.pi / 2, math.inf),
        (apply("acos", X), 1 + 2e-16, pytest.approx(0, abs=1e-7)),
        (minus(apply("pow", X, Number(2.0)), Number(2.0)), math.sqrt(2), 0),
        (apply("add", Number(1.0), apply("neg", X), Number(1e-20)), 1, 1e-20),
        (apply("floor", X), 1, 1),
    ],
)
def test_rounding_is_removed_and_nothing_else(tree, x, value):
    assert snapped(tree, np.array([float(x)])).value[0] == value


def test_only_a_fault_of_rounding_is_excused():
    root = apply("sqrt", minus(Number(0.3), X))
    assert is_sound(root, np.array([0.1 + 0.2, 0.3 + 1e-12])).tolist() == [True, False]


def test_a_function_magnifies_the_rounding_of_its_argument():
    error = Formula(apply("cos", minus(Number(math.pi / 2), X))).log_scaled({"x": np.array([1e-12, 1.0])}).error
    assert error[0] > 1e-5
    assert error[1] < 1e-14
