"""An exact value is right, or absent."""

import math

import numpy as np
import pytest

from mcgui import Integration, Simulation, run
from mcgui.reference import nested_integral
from mcgui.reference.quadrature.nested import Nodes
from tests.cases import CASES, named, settings_of

PI = math.pi


def estimate(formula, over):
    return run(Integration(formula=formula, over=over, draws=200)).estimates[0]


@pytest.mark.parametrize("name", named("integration", "ordinary", "hard", "infinite variance", "constant"))
def test_every_case_has_its_value(name):
    exact = run(settings_of(name, draws=200)).estimates[0].exact
    assert exact == pytest.approx(CASES[name]["expect"]["integral"], rel=1e-7, abs=0)


@pytest.mark.parametrize(
    ("formula", "over", "truth"),
    [
        ("x^3/(e^x - 1)", "x > 0", PI**4 / 15),
        ("(e^x - 1 - x)/x^2", "x in [0, 1]", 0.59962032299536),
        ("x^-0.99", "x in [0, 1]", 100),
        ("1/sqrt|x^2 - 2|", "x in [0, 2]", PI / 2 + math.acosh(2**0.5)),
        ("exp(-(x - 1000)^2)", "x in R", PI**0.5),
        ("exp(-1e12(x - 0.3)^2)", "x in [0, 1]", PI**0.5 * 1e-6),
        ("|x - 0.3| < 1e-7", "x in [0, 1]", 2e-7),
        ("floor(10x)", "x in [0, 1]", 4.5),
        ("x^100 e^-x", "x > 0", math.factorial(100)),
        ("1e-300 x", "x in [0, 1]", 5e-301),
        ("x", "x ~ 0.9 N(0, 1) + 0.1 N(100, 0.01)", 10),
        ("1/x", "x in [1, 1]", 0),
        ("1/(1 - x y)", "x, y in [0, 1]", PI**2 / 6),
        ("1 + 1e8 exp(-1e8((x + y - 0.9)^2 + (x - y + 0.3)^2))", "x, y in [0, 1]", 1 + PI / 2),
        ("1 + 1e6 exp(-1e6(x^2 - x y + y^2 - 0.9y + 0.27))", "x, y in [0, 1]", 1 + 2 * PI / 3**0.5),
        ("x + y + z < 1", "x, y, z in [0, 1]", 1 / 6),
        ("y", "x ~ Beta(2, 2); y ~ Binomial(10, x)", 5),
        ("sum(x1..x20)", "x1..x20 in [0, 1]", 10),
    ],
)
def test_awkward_integrals(formula, over, truth):
    assert estimate(formula, over).exact == pytest.approx(truth, rel=1e-6, abs=0)


@pytest.mark.parametrize(
    ("formula", "over"),
    [
        ("1/(x - 0.3)", "x in [0, 1]"),
        ("tan x", "x in [0, 2]"),
        ("1/(x log x)", "x > 2"),
        ("sin(x)/x", "x > 0"),
        ("e^x", "x ~ StudentT(5)"),
        ("1/(x^2 + y^2)", "x, y in [0, 1]"),
        ("x/y", "x, y ~ N(0, 1)"),
        ("x2 x3 x4/x1", "x1..x4 in [0, 1]"),
    ],
)
def test_divergence_is_called_that(formula, over):
    found = estimate(formula, over)
    assert (found.exact, found.low) == (None, None)
    assert "diverge" in found.notes[0]


def test_a_first_rule_that_no_second_could_follow_is_given_up(monkeypatch):
    def endless(region, critical, order):
        for _ in range(100):
            made.append(order)
            yield Nodes({axis.name: np.full(100, 0.5) for axis in region.axes}, np.ones(100), np.zeros(100))

    made = []
    monkeypatch.setattr(nested_integral, "_MOST_NODES", 3000)
    monkeypatch.setattr(nested_integral, "nodes", endless)
    run(Simulation(model="a, b ~ U(0, 1)", show="sin(a b + 0.123) > 0.4", draws=100))
    assert len(made) == 11
