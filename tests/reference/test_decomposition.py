"""Exact values in many variables: each is right to within its stated error, or absent."""

import json
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy import special, stats

from mcgui import Integration, run
from mcgui.base.errors import SettingsError
from mcgui.language.evaluation.formula import Formula
from mcgui.language.reading.domain import read_domain
from mcgui.language.syntax.parser import parse
from mcgui.probability.region import Region
from mcgui.reference.decomposition import budget, solver
from mcgui.reference.decomposition.bounded import Bounded
from mcgui.reference.integrand import Integrand

HARD = {case["name"]: case for case in json.loads((Path(__file__).parents[1] / "hard_cases.json").read_text("utf-8"))}
# Their variables are tied together by more than one sum, or by their ranges.
ENTANGLED = ("peak_correlated", "strip_smooth_wave", "strip_tube", "tail_equicorrelated", "dependent")
TRUTH_ROUNDING = 2e-14


def cube(d):
    return f"x1..x{d} in [0, 1]"


def normals(d):
    return f"x1..x{d} ~ N(0, 1)"


def below(n, s):
    """The chance that n uniforms add up to less than s."""
    terms = ((-1) ** k * math.comb(n, k) * (Fraction(s) - k) ** n for k in range(math.ceil(s)))
    return float(sum(terms) / math.factorial(n))


def exact_of(formula, over, most_nested=3):
    region = Region.of(read_domain(over), {})
    return solver.exact_by_decomposition(Integrand(Formula(parse(formula, region.names)), region), most_nested)


def is_right(exact, truth):
    return abs(exact.value - truth) <= exact.error + TRUTH_ROUNDING * abs(truth)


@pytest.mark.parametrize("name", HARD)
def test_a_hard_case_gets_its_true_value_or_none(name):
    settings, truth = HARD[name]["settings"], HARD[name]["expect"]["integral"]
    exact = exact_of(settings["formula"], settings["over"], most_nested=2)
    if truth is None:
        assert exact is None
    elif exact is None:
        assert name.startswith(ENTANGLED)
    else:
        assert is_right(exact, truth)


SUMS_AND_PRODUCTS = [
    ("sum(x1..x99 x2..x100) + sum(sin(x1..x100))", cube(100), 99 / 4 + 100 * (1 - math.cos(1))),
    ("x1 x2/(x3 (1 + x4))", "x1, x2, x4 in [0, 1]; x3 in [1, 2]", math.log(2) ** 2 / 4),
    ("sqrt(x1 x2 x3 x4)", cube(4), (2 / 3) ** 4),
    ("2^sum(x1..x5)", cube(5), math.log(2) ** -5),
    ("prod(x1..x5)", "x1..x5 in [1, 0]", -1 / 32),
    ("200! prod(x1..x100)", "x1..x100 in [0, 1/128]", math.factorial(200) / 2**1500),
    ("x1 x2 y1 y2", "x1, y1 in [0, 1]; x2 in [0, x1]; y2 in [0, y1]; w in [0, 3]", 3 / 64),
    ("sin(x1 x2) x3 x4", cube(4), (np.euler_gamma - special.sici(1)[1]) / 4),
    ("sum(x1..x100)^8", normals(100), 105e8),
    ("cos(sum(x1..x100))", cube(100), math.cos(50) * (2 * math.sin(0.5)) ** 100),
    ("sum(x1..x4)", normals(4), 0.0),
]
CONDITIONS_AND_EXTREMES = [
    ("max(x1..x100) > 8", normals(100), -math.expm1(100 * math.log1p(-special.ndtr(-8)))),
    ("0.25 >= min(x1..x6)", cube(6), 1 - 0.75**6),
    ("not (x1 < 0.5 and x2 < 0.5 or max(x3, x4) > 0.5)", cube(4), 3 / 16),
    ("ifelse(x1 + x2 < 1, x3, 2 x4^2)", cube(4), 7 / 12),
    ("max(x1..x100)", cube(100), 100 / 101),
    ("max(x1..x4)", "x1, x2 in [0, 1]; x3, x4 in [0, 2]", 4 * (2 - 1 / 20 - 7 / 12)),
    ("min(x1..x4)", "x1, x2 ~ Exp(1); x3, x4 ~ Exp(3)", 1 / 8),
]
CLOSED_FORMS = [
    ("sum(x1..x100) < 45", cube(100), below(100, 45)),
    ("sum(x1..x30) > 29.5", cube(30), below(30, 0.5)),
    ("x1 + 2 x2 - 3 x3 + 0.7 x4 < 0.35", "x1..x4 ~ U(0, 1)", 0.5),
    ("x1 + x2 > x3 + x4 + 30", normals(4), special.ndtr(-15)),
    ("abs(mean(x1..x10)) < 1", "x1..x10 ~ Cauchy(0, 1)", 0.5),
    ("x1 + x2/2 + x3/3 + x4/4 > 30", "x1..x4 ~ Exp(1)", -math.expm1(4 * math.log1p(-math.exp(-30)))),
    ("x1 + x2 + x3 + x4 < 7", "x1, x2 ~ Gamma(1.5, 0.5); x3, x4 ~ ChiSquared(2)", special.gammainc(5, 3.5)),
    ("x1 x2/(x3 x4) > 3", "x1..x4 ~ LogNormal(0, 1)", special.ndtr(-math.log(3) / 2)),
    ("prod(x1..x4) > 9", "x1..x4 ~ Pareto(2, 1)", special.gammaincc(4, 2 * math.log(9))),
    ("norm(x1..x10) < 1", "x1..x10 in [-1, 1]", math.pi**5 / 120),
    ("x1^2 + 4 x2^2 + (3 x3 - 1)^2 + x4^2 < 1", "x1..x4 in R", math.pi**2 / 12),
    ("sum(abs(x1..x5)) < 1", "x1..x5 in [-2, 3]", 32 / 120),
    ("exp(-norm(x1..x30))", "x1..x30 in [0, inf]", math.pi**15 * math.gamma(30) / math.gamma(15) / 2**29),
    ("norm(x1..x4) exp(-x1^2 - x2^2 - x3^2 - x4^2)", "x1..x4 in R", math.pi**2 * math.gamma(2.5)),
    ("sum((x1..x6 - 1)^2) < 2", normals(6), stats.ncx2.cdf(2, 6, 6)),
]
NUMERICAL = [
    ("sum(x1..x10 > 0.5) >= 8", cube(10), 56 / 1024),
    ("sum(floor(6 x1..x4) + 1) == 14", cube(4), 146 / 1296),
    ("mean(x1..x10) >= 0.7", "x1..x10 ~ Bernoulli(0.5)", 176 / 1024),
    ("sum(x1..x20) > 50", "x1..x20 ~ Geometric(0.5)", special.betainc(51, 20, 0.5)),
    ("norm(x1..x4)^(-3)", cube(4), 1.6116517404306),
    ("sum((x1..x4)^2) > 1", cube(4), 1 - math.pi**2 / 32),
    ("sum(x1..x6) > 3", "x1..x6 ~ Beta(0.5, 0.5)", 0.5),
    ("sum(x1..x5) > 2 sum(x6..x10)", "x1..x10 ~ Gamma(2, 1)", special.betainc(10, 10, 1 / 3)),
    ("abs(sum(x1..x8))", "x1..x8 ~ Laplace(0, 1)", 2 * math.gamma(8.5) / math.gamma(8) / math.sqrt(math.pi)),
    ("x1 (sum(x1..x5) > 1)", normals(5), math.exp(-0.1) / math.sqrt(10 * math.pi)),
    ("prod(dnorm(x1..x5)) (sum(x1..x5) > 4)", "x1..x5 in R", special.ndtr(-4 / math.sqrt(5))),
    ("sum(x1..x5) < 1", "x1..x5 in [1, 0]", -1 / 120),
]


@pytest.mark.parametrize(
    ("formula", "over", "truth"), SUMS_AND_PRODUCTS + CONDITIONS_AND_EXTREMES + CLOSED_FORMS + NUMERICAL
)
def test_an_integral_that_comes_apart_has_its_value(formula, over, truth):
    exact = exact_of(formula, over)
    assert is_right(exact, truth)
    assert exact.error <= 1e-5 * (abs(truth) or 1)


@pytest.mark.parametrize(
    ("formula", "over", "truth"),
    [
        # Terms with a mass at one value, whose Fourier coefficients never die away.
        ("1.5 (x1 > 0.5) + 1.5 (x2 > 0.5) + 0.7 (x3 > 0.5) + 0.7 (x4 > 0.5) > 1", cube(4), 13 / 16),
        ("sum(max(x1..x4, 0)) > 0", "x1..x4 in [-1, 1]", 15.0),
        ("abs(sum(floor(2 x1..x30)/2) - 7.5) < 0.1", cube(30), math.comb(30, 15) / 2**30),
        # Terms that cancel.
        ("1 - prod(pnorm(x1..x4))", "x1..x4 in [9, 10]", 4 * 1.2247044352409438e-20),
        ("(x1 - x2 + x3 - x4)^2", "x1..x4 ~ N(1e9, 1)", 4.0),
        # A product whose factors alone have no root or logarithm.
        ("sqrt(x1 x2 x3 x4)", "x1..x4 in [-1, 0]", (2 / 3) ** 4),
        ("prod(x1..x4) > 0.1", "x1..x4 in [-1, 1]", 8 * special.gammainc(4, math.log(10))),
        # A ball that the box cuts, and events far out in a tail.
        ("norm(x1..x4) < 1", "x1 in [0, 0.5]; x2..x4 in [0, 1]", math.pi * (9 * math.sqrt(3) + 4 * math.pi) / 384),
        ("sum(x1..x4) > 150", "x1..x4 ~ Poisson(1)", special.gammainc(151, 4)),
        ("prod(dnorm(x1..x4)) (sum(x1..x4) > 24)", "x1..x4 in R", special.ndtr(-12)),
        ("norm(x1..x4 - 1e-300) < 1", cube(4), math.pi**2 / 32),
    ],
)
def test_a_trap_for_a_rule_gives_no_wrong_value(formula, over, truth):
    exact = exact_of(formula, over)
    assert exact is None or (is_right(exact, truth) and exact.error <= 1e-4 * truth)


@pytest.mark.parametrize(
    ("formula", "over"),
    [
        ("x1 x2 x3/x4", "x1..x3 in [-1, 1]; x4 in [0, 1]"),
        ("x1 x2 x3", "x1..x3 in [0, 1]; x4 > 0"),
        ("sum(x1..x4)", "x1..x4 ~ Cauchy(0, 1)"),
        ("sum(x1..x4)^(-4)", cube(4)),
        ("sum(sin(x1..x4))^(-4)", cube(4)),
        ("1/sum(x1..x4)", normals(4)),
        ("norm(x1..x4) > 1", "x1..x4 in R"),
        ("exp(sum(x1..x4)^2/8)", normals(4)),
        ("exp(-100 sum((x1..x4)^2))/abs(sum((x1..x4)^2) - 3)", cube(4)),
        ("cosh(x1 + x2/2 + x3/3 + x4/4)", "x1..x4 ~ Exp(1)"),
        ("cosh(sum(x1..x8))", "x1..x8 ~ Laplace(0, 1)"),
        ("1/(sum(x1..x8) - 400)^2", "x1..x8 ~ Logistic(0, 1)"),
        ("factorial(sum(x1..x4))", "x1..x4 ~ Poisson(0.3)"),
    ],
)
def test_a_divergent_integral_has_no_value(formula, over):
    assert exact_of(formula, over) is None


@pytest.fixture
def quadratures(monkeypatch):
    """The formulas that are handed to quadrature."""
    formulas = []

    def recorded(formula, region):
        formulas.append(formula)
        return Integrand(formula, region)

    monkeypatch.setattr(solver, "Integrand", recorded)
    return formulas


def test_factors_that_are_alike_are_integrated_once(quadratures):
    assert exact_of("3 exp(-sum((x1..x100 - 0.3)^2)) + sum(x1..x99 x2..x100)", cube(100))
    assert len(quadratures) == 2


def test_the_search_ends_when_its_work_is_spent(quadratures, monkeypatch):
    formula = " + ".join(f"x{i}^{i}" for i in range(1, 101))
    assert is_right(exact_of(formula, cube(100)), math.fsum(1 / i for i in range(2, 102)))
    quadratures.clear()
    monkeypatch.setattr(budget, "_MOST_WORK", 60)
    assert exact_of(formula, cube(100)) is None
    assert len(quadratures) < 20


def test_a_bound_covers_both_operands_errors_beyond_the_floats():
    huge, tiny = Bounded.of(2.0, 0.1, 5000.0), Bounded.of(-3.0, 0.2, -5000.0)
    assert huge.exact() is None
    exact = (huge * tiny + Bounded(1.0, 0.01)).exact()
    assert (exact.value, exact.error) == pytest.approx((-5.0, 2.1 * 3.2 - 6 + 0.01))


def test_a_run_shows_the_value():
    (estimate,) = run(Integration(formula="x1 + 1e7 (sum(x1..x6) > 5.8)", over=cube(6), draws=100)).estimates
    assert estimate.exact == pytest.approx(25 / 18, rel=1e-9)


def test_a_control_variate_may_be_a_product_but_needs_a_value():
    settings = {"formula": "exp(prod(x1..x5))", "over": cube(5), "draws": 10_000}
    (estimate,) = run(Integration(**settings, control="prod(x1..x5)")).estimates
    assert estimate.value == pytest.approx(sum(1 / math.factorial(k) / (k + 1) ** 5 for k in range(12)), abs=1e-3)
    with pytest.raises(SettingsError, match="function of a sum or a norm"):
        run(Integration(**settings, control="sin(x1 x2 + x2 x3 + x3 x4 x5)"))
