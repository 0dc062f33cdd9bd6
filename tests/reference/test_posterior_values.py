"""Exact values and marginals of targets in up to three unknowns."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from mcgui.reference.posterior.exact import QUANTILES, ExactValues, exact_values
from mcgui.reference.posterior.landscape import explore
from mcgui.reference.posterior.marginal import marginal
from mcgui.reference.variance import DefectKind
from tests.probability.targets import built, rng, table

PLANE = "x, y in R"
FUNNEL = {"target": "dnorm(v, 0, 3) dnorm(x, 0, exp(v/2))", "over": "v, x in R"}


def values_of(model=None, **texts):
    target = built(model, **texts)
    return exact_values(target, explore(target))


def holds(exact, truth, within=math.inf):
    return abs(exact.value - truth) <= exact.error <= within


def figures(values, law):
    quantiles = [(values.quantiles.get(share), law.ppf(share)) for share in QUANTILES]
    return [(values.mean, law.mean()), (values.sd, law.std()), *quantiles]


@pytest.mark.parametrize(
    ("texts", "law", "digits"),
    [
        ({"target": "Beta(2.7, 6.3)"}, stats.beta(2.7, 6.3), 6),
        ({"target": "Gamma(0.3, 1)"}, stats.gamma(0.3), 5),
        ({"target": "Normal(1e6, 0.01)"}, stats.norm(1e6, 0.01), 5),
        ({"target": "LogNormal(0, 2)"}, stats.lognorm(2), 6),
        ({"target": "exp(-abs(x - 2))"}, stats.laplace(2), 4),
        ({"target": "Poisson(4)"}, stats.poisson(4), 9),
        ({"target": "Geometric(0.001)"}, stats.geom(0.001, loc=-1), 4),
        ({"target": "exp(-(x^2 - 1.8 x y + y^2)/0.38)", "over": PLANE, "show": "x - y"}, stats.norm(0, 0.2**0.5), 3),
        ({"model": "a, b ~ Gamma(2, 1)", "show": "a/(a + b)"}, stats.beta(2, 2), 3),
        ({"model": "a, b, c ~ Normal(0, 1)", "show": "a + b + c"}, stats.norm(0, 3**0.5), 2),
        ({"model": "p ~ Beta(2, 4); k ~ Binomial(16, p)", "show": "p"}, stats.beta(2, 4), 4),
    ],
)
def test_every_figure_is_given_and_holds(texts, law, digits):
    for exact, truth in figures(values_of(**texts)[0], law):
        assert holds(exact, truth, 10.0**-digits * law.std())


@pytest.mark.parametrize(
    ("texts", "mean", "sd"),
    [
        ({"target": "exp(-x^2/2 - 2(y - x^2/2)^2)", "over": PLANE, "show": "y"}, 0.5, 0.75**0.5),
        (FUNNEL | {"show": "v"}, 0, 3),
        ({"target": "0.8 Normal(-10, 1) + 0.2 Normal(10, 1)"}, -6, 65**0.5),
        ({"target": "0.5 Normal(0, 10) + 0.5 Normal(3, 0.0001)"}, 1.5, (52.25 + 5e-9) ** 0.5),
        ({"target": "0.5 Poisson(3) + 0.5 Poisson(3000)"}, 1501.5, (1501.5 + 1498.5**2) ** 0.5),
    ],
)
def test_awkward_shapes_have_their_moments_to_five_digits(texts, mean, sd):
    (values,) = values_of(**texts)
    assert holds(values.mean, mean, 3e-5 * sd) and holds(values.sd, sd, 3e-5 * sd)


def test_a_regression_has_its_student_marginal():
    x = np.arange(1990.0, 2020)
    y = x / 2 + rng().normal(0, 3, 30)
    fit = stats.linregress(x, y)
    (slope,) = values_of("a, b, l ~ Flat; y ~ Normal(a + b x, exp(l))", data=table(x=x, y=y), show="b")
    for exact, truth in figures(slope, stats.t(28, fit.slope, fit.stderr)):
        assert holds(exact, truth, 3e-3 * fit.stderr)


def test_conditions_have_their_probabilities():
    band, tail = values_of(target="Normal(0, 1)", show="abs(x) < 1; x > 4")
    assert holds(band.mean, 1 - 2 * stats.norm.sf(1), 1e-6) and holds(tail.mean, stats.norm.sf(4), 1e-7)
    (order,) = values_of("a ~ Exponential(1); b ~ Exponential(3)", show="a > b")
    assert holds(order.mean, 0.75, 1e-4)


def test_a_condition_that_falls_between_the_nodes_is_not_called_impossible():
    assert values_of(target="Normal(0, 1)", show="abs(x - 0.7) < 1e-7")[0].mean is None


def test_a_quantile_that_could_be_anywhere_in_a_gap_is_left_out():
    assert set(values_of(target="0.5 Normal(-10, 1) + 0.5 Normal(10, 1)")[0].quantiles) == {0.025, 0.975}
    assert 0.5 not in values_of(target="Binomial(5, 0.5)")[0].quantiles


@pytest.mark.parametrize("seed", range(12))
def test_the_error_at_a_wall_a_kink_or_a_pole_is_owned_up_to(seed):
    start, width, slope = rng(seed).uniform(0.3, 0.9, 3).round(3)
    target, law = [
        (f"(x > {start}) (x < {start} + {width})", stats.uniform(start, width)),
        (f"max(0, 1 - abs(x - {start})/{width})", stats.triang(0.5, start - width, 2 * width)),
        (f"dgamma(x, {width}, 1)", stats.gamma(width)),
    ][seed % 3]
    texts = {"target": f"{target} * exp(-(y - {slope} x)^2)", "over": PLANE} if seed % 2 else {"target": target}
    assert all(holds(exact, truth) for exact, truth in figures(values_of(show="x", **texts)[0], law) if exact)


@pytest.mark.parametrize(
    ("texts", "kinds"),
    [
        ({"target": "StudentT(1)"}, (DefectKind.UNDEFINED_MEAN, DefectKind.UNDEFINED_MEAN)),
        ({"target": "StudentT(2)"}, (DefectKind.INFINITE_VARIANCE, DefectKind.UNDEFINED_MEAN)),
        ({"target": "StudentT(4)"}, (None, DefectKind.INFINITE_VARIANCE)),
        ({"target": "StudentT(4.2)"}, (None, None)),
        ({"target": "StudentT(1)", "show": "atan(x)"}, (None, None)),
        ({"target": "LogNormal(0, 4)"}, (None, None)),
        ({"target": "Gamma(2, 1)", "show": "1/x"}, (DefectKind.INFINITE_VARIANCE, DefectKind.UNDEFINED_MEAN)),
        ({"target": "Normal(3, 1)", "show": "1/x"}, (DefectKind.UNDEFINED_MEAN, DefectKind.UNDEFINED_MEAN)),
        ({"target": "Normal(10, 1)", "show": "1/x"}, (None, None)),
        ({"target": "Normal(1, 1)", "show": "abs(x)^-0.6"}, (DefectKind.INFINITE_VARIANCE, DefectKind.UNDEFINED_MEAN)),
        ({"target": "Normal(1, 1)", "show": "log(abs(x))"}, (None, None)),
        ({"target": "Normal(1, 1)", "show": "1/(x^2 + 0.0001)"}, (None, None)),
        ({"target": "x^2 exp(-x^2)", "show": "1/x"}, (None, DefectKind.INFINITE_VARIANCE)),
        ({"target": "(1 + x^2 + y^2)^-1.5", "over": PLANE}, (DefectKind.UNDEFINED_MEAN, DefectKind.UNDEFINED_MEAN)),
    ],
)
def test_infinite_moments_are_named_and_have_no_value(texts, kinds):
    values = values_of(**texts)[0]
    assert tuple(defect and defect.kind for defect in (values.defect, values.square_defect)) == kinds
    assert (values.mean is None) == (kinds[0] is DefectKind.UNDEFINED_MEAN)
    assert (values.sd is None) == (kinds[0] is not None)


def test_a_pole_is_placed_by_the_unknowns_that_make_it():
    ratio, shifted, safe = values_of("a, b ~ Normal(2, 1); c ~ Gamma(9, 3)", show="a/b; a/(c - 2); a/c")
    assert (ratio.defect.where, shifted.defect.where, safe.defect) == ("near b = 0", "near c = 2", None)


@pytest.mark.parametrize(
    "texts",
    [
        {"target": "Normal(1, 1)", "show": "1/x"},
        {"target": "Normal(1, 1)", "show": "log(x)"},
        {"target": "StudentT(5)", "show": "exp(x)"},
        {"target": "x^-2.002", "over": "x > 1"},  # half of the mean lies beyond the largest float
    ],
)
def test_a_mean_that_the_grids_cannot_reach_is_left_out(texts):
    assert values_of(**texts)[0].mean is None


def test_nothing_is_given_for_too_many_unknowns_too_much_work_or_an_improper_target():
    assert values_of("a, b, c, d ~ Normal(0, 1)") == (ExactValues(),) * 4
    assert values_of(target="1/x", over="x > 1") == (ExactValues(),)
    target = built("a, b, c ~ Normal(0, 1)")
    assert exact_values(replace(target, work=10**5), explore(target)) == (ExactValues(),) * 3


@pytest.mark.parametrize(
    ("texts", "row", "density"),
    [
        ({"target": "Gamma(3, 1)"}, 0, stats.gamma(3).pdf),
        ({"target": "exp(x)", "over": "x < 0"}, 0, np.exp),
        ({"target": "exp(-(x^2 - 1.8 x y + y^2)/0.38)", "over": PLANE}, 1, stats.norm.pdf),
        (FUNNEL, 0, stats.norm(0, 3).pdf),
        ({"target": "dnorm(x, -3, 1) + dnorm(x, 3, 1)"}, 0, lambda x: stats.norm.pdf(x, [[-3], [3]]).mean(axis=0)),
        ({"model": "p ~ Beta(2, 4); k ~ Binomial(16, p)"}, 1, stats.betabinom(16, 2, 4).pmf),
    ],
)
def test_a_marginal_is_in_the_unknowns_own_units(texts, row, density):
    target = built(**texts)
    x, found = marginal(target, explore(target), row)
    assert (np.diff(x) > 0).all() and found == pytest.approx(density(x), abs=2e-3)


def test_there_is_no_marginal_where_coordinates_mix_unknowns():
    target = built("a ~ Gamma(3, 1); b ~ Uniform(0, a)")
    assert marginal(target, explore(target), 1) is None
