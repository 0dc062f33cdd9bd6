"""The modes of a target, and whether it is proper."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from mcgui.base.errors import SettingsError
from mcgui.reference.posterior.climbing.climb import Climbers
from mcgui.reference.posterior.landscape import MOST_MODES, _peaks, explore
from mcgui.reference.posterior.surface import Surface
from tests.probability.targets import CENTRED, SCHOOLS, built, rng, table

PLANE = "x, y in R"


def modes_of(model=None, **texts):
    """Returns the modes' values, their sds in free coordinates and their shares, having checked them."""
    landscape = explore(built(model, **texts))
    assert not landscape.improper
    points = np.array([mode.point for mode in landscape.modes]).T
    assert np.isfinite(landscape.space.log_density(points)).all()
    for mode in landscape.modes:
        assert np.isfinite(mode.root).all() and (mode.root.diagonal() > 0).all() and not np.triu(mode.root, 1).any()
    sds = np.array([np.linalg.norm(mode.root, axis=1) for mode in landscape.modes])
    return landscape.space.values(points).T, sds, np.array([mode.share for mode in landscape.modes])


@pytest.mark.parametrize(("mean", "sd"), [(0, 1), (1e6, 0.01), (3e-12, 1e-13), (1e15, 1e13)])
def test_a_normal_is_found_at_any_scale(mean, sd):
    values, sds, _ = modes_of(target=f"Normal({mean}, {sd})")
    assert len(values) == 1 and abs(values[0, 0] - mean) < 0.01 * sd
    assert sds[0, 0] == pytest.approx(sd, rel=0.01, abs=0)


def test_an_uncentred_regression_has_the_covariance_of_least_squares():
    year, income = np.arange(1990.0, 2020), rng().normal(1e5, 2e4, 30)
    y = 2000 * year + income / 2 + rng(2).normal(0, 5000, 30)
    model = "a, b, c ~ Flat; y ~ Normal(a + b year + c income, 5000)"
    (mode,) = explore(built(model, data=table(year=year, income=income, y=y))).modes
    inverse = np.linalg.pinv(np.column_stack([np.ones(30), year, income]))
    assert mode.point == pytest.approx(inverse @ y, rel=1e-4)
    assert mode.root @ mode.root.T == pytest.approx(5000**2 * inverse @ inverse.T, rel=0.01)


@pytest.mark.parametrize(
    ("target", "places", "shares"),
    [
        ("0.8 Normal(-10, 1) + 0.2 Normal(10, 1)", [-10, 10], [0.8, 0.2]),
        ("0.6 Normal(0, 1) + 0.4 Normal(1000, 0.001)", [0, 1000], [0.6, 0.4]),
        ("0.6 Normal(0, 10) + 0.4 Normal(3, 0.001)", [0, 3], [0.6, 0.4]),
        ("0.1 Normal(0, 0.0001) + 0.9 Normal(5000, 1000)", [5000, 0], [0.9, 0.1]),
        ("exp(-x^2) + 1e-9 exp(-(x - 20)^2)", [0], [1]),
    ],
)
def test_modes_are_ranked_by_mass(target, places, shares):
    values, _, found = modes_of(target=target)
    assert values[:, 0] == pytest.approx(places, abs=0.1, rel=0.01) and found == pytest.approx(shares, abs=0.02)


def test_a_typed_start_leads_to_a_mode_that_no_guess_finds():
    target = "exp(-x^2 - y^2 + 3060 exp(-100 ((x - 55)^2 + (y - 5)^2)))"
    assert len(modes_of(target=target, over=PLANE)[0]) == 1
    assert len(modes_of(target=target, over=PLANE, start="x = 55.01; y = 5")[0]) == 2


BROAD, NARROW = "(x^2 + y^2)", "(10^4 ((x - 55)^2 + (y - 5)^2) - 9)"


@pytest.mark.parametrize(
    "texts",
    [
        {"target": f"exp(-min({BROAD}, {NARROW}))", "over": PLANE},
        {"target": f"max(exp(-{BROAD}), exp(-{NARROW}))", "over": PLANE},
        {"target": f"exp(-ifelse(abs(x - 55) < 0.05, {NARROW}, {BROAD})/2)", "over": PLANE},
        {"model": f"x, y ~ Flat; e = min({BROAD}, {NARROW}) + 9; z = [0]; z ~ Poisson(e)"},
    ],
)
def test_a_narrow_mode_is_found_in_a_branch(texts):
    assert sorted(modes_of(**texts)[0][:, 0]) == pytest.approx([0, 55], abs=0.01)


def test_no_more_than_so_many_modes_are_kept():
    assert 10 < len(modes_of(target="sin(200 x)^2", over="x in [0, 1]")[0]) <= MOST_MODES


@pytest.mark.parametrize(
    ("target", "over", "sd"),
    [
        ("abs(x - 1000) < 1", None, 0.58),
        ("exp(-abs(x)/100)", None, 141),
        ("exp(-x^8)", None, 0.56),
        ("x^2 + y^2 < 1", PLANE, 0.5),
        ("exp(-abs(x) - abs(y - 3))", PLANE, 1.41),
        ("dgamma(x, 0.6, 1) dnorm(y, x/3, 0.7)", PLANE, 0.77),
    ],
)
def test_a_peak_with_no_useful_hessian_has_about_its_true_spread(target, over, sd):
    _, sds, _ = modes_of(target=target, over=over)
    assert len(sds) == 1 and (sds > sd / 2).all() and (sds < 2 * sd).all()


def test_a_funnel_is_not_followed_down_its_neck():
    values, _, _ = modes_of(target="exp(-v^2/18 - 4.5 v - sum((x1..x9)^2) exp(-v)/2)", over="v, x1..x9 in R")
    assert len(values) == 1 and abs(values[0, 0]) < 6


def test_a_climber_that_stalled_on_a_flank_is_no_mode():
    target = built(target="exp(-(x^2 + y^2)/2)", over=PLANE)
    surface = Surface(target, target.free)
    climbers = Climbers.at(surface, np.array([[0.0, 0.0], [3.5, 0.0]]))
    climbers.is_level[:] = True  # as rounding can leave one, once its frame has collapsed
    with np.errstate(all="ignore"):
        assert [peak.place.tolist() for peak in _peaks(surface, climbers)] == [[0, 0]]


def test_a_slow_climb_is_not_taken_for_a_mode():
    assert len(modes_of(target="dnorm(v, 0, 3) dnorm(x, 0, exp(v/2))", over="v, x in R")[0]) == 1


def test_a_hierarchy_is_refitted_so_that_its_mode_is_in_its_bulk():
    values, sds, _ = modes_of(CENTRED)
    assert len(values) == 1 and 2 < values[0, 1] < 6 and sds[0, 2:] == pytest.approx(1, abs=0.2)


def test_a_hundred_unknowns_are_climbed():
    group = np.repeat(np.arange(1, 99), 5)
    y = rng().normal(300, 20, 98)[group - 1] + rng(2).normal(0, 1, len(group))
    model = "mu ~ Normal(0, 1000); tau ~ HalfCauchy(5); theta[1..98] ~ Normal(mu, tau); y ~ Normal(theta[g], 1)"
    values, _, _ = modes_of(model, data=table(g=group, y=y))
    assert len(values) == 1 and values[0, 2:] == pytest.approx(y.reshape(98, 5).mean(axis=1), abs=0.1)


def test_a_growth_curve_is_found_under_vague_priors():
    t = np.arange(1.0, 21)
    y = 200 / (1 + np.exp(5 - t / 2)) + rng().normal(0, 5, 20)
    model = "A, m, k ~ Normal(0, 1000); p ~ Gamma(0.001, 0.001); y ~ Normal(A/(1 + exp(-k (t - m))), 1/sqrt(p))"
    values, _, _ = modes_of(model, data=table(t=t, y=y))
    assert len(values) == 1 and values[0, :3] == pytest.approx([200, 10, 0.5], rel=0.1)


@pytest.mark.parametrize("centre", [0, 300])
def test_a_mixture_has_a_mode_for_each_labelling(centre):
    y = centre + np.concatenate([rng().normal(-2, 1, 15), rng(2).normal(3, 0.7, 25)])
    model = "a, b ~ Normal(0, 6000); s, t ~ HalfCauchy(5); w ~ Beta(1, 1); y ~ w Normal(a, s) + (1 - w) Normal(b, t)"
    values, _, shares = modes_of(model, data=table(y=y))
    assert shares[:2] == pytest.approx(0.5, abs=0.02) and values[0, :2] == pytest.approx(values[1, 1::-1], abs=0.01)


@pytest.mark.parametrize("frequency", [0.7, 2.9, 4.4])
def test_a_frequency_is_found_among_its_aliases(frequency):
    t = rng().uniform(0, 60, 40)
    y = 2 * np.sin(frequency * t + 2) + rng(2).normal(0, 0.5, 40)
    model = "w ~ Uniform(0, 5); A, s ~ HalfNormal(5); f ~ Uniform(0, 6.3); y ~ Normal(A sin(w t + f), s)"
    assert modes_of(model, data=table(t=t, y=y))[0][0, 0] == pytest.approx(frequency, abs=0.02)


def test_discrete_unknowns_are_climbed_but_not_across_a_valley():
    values, sds, _ = modes_of(target="Poisson(4000.5)")
    assert values.tolist() == [[4000]] and sds.size == 0
    assert modes_of(target="0.5 Poisson(3.5) + 0.5 Poisson(300.5)")[0].tolist() == [[3], [300]]


def test_latent_labels_make_no_modes_of_their_own():
    model = "y = [-3, -2, -2.5, 0.1, 2, 3, 2.5]; z[1..7] ~ Bernoulli(0.5); m ~ Gamma(2, 1); y ~ Normal(m (2z - 1), 1)"
    values, _, _ = modes_of(model)
    assert len(values) == 1 and values[0, 1:].tolist() == [0, 0, 0, 1, 1, 1, 1]


def test_a_density_that_is_nowhere_positive_is_refused():
    target = built(target="exp(-x^2)")
    nowhere = SimpleNamespace(points=lambda values: values, log_density=lambda points: points[0] - np.inf)
    with pytest.raises(SettingsError, match="start"):
        explore(replace(target, free=nowhere))


LOGISTIC = "a, b ~ Flat; y = [0, 0, 1, 1]; y ~ Bernoulli(expit(a + b x)); x = "


@pytest.mark.parametrize(
    ("texts", "where"),
    [
        ({"target": "1"}, "as x grows"),
        ({"target": "exp(-x)"}, "as x falls"),
        ({"target": "cos(x)^2"}, "as x grows"),
        ({"target": "1/(1 + abs(x))"}, "as x grows"),
        ({"target": "1/sqrt(x)", "over": "x > 1"}, "as x grows"),
        ({"target": "exp(-x)/x", "over": "x > 0"}, "as x nears 0"),
        ({"target": "1/(1 - x)", "over": "x in [0, 1]"}, "as x nears 1"),
        ({"target": "exp(-x^2)/abs(x - 1)"}, "near x = 1"),
        ({"target": "1/(1 + x^2 + y^2)", "over": PLANE}, "as x"),
        ({"model": "a, b ~ Flat; y = [1, 2]; y ~ Normal(a + 1.7 b, 1)"}, " and b "),
        ({"model": "a, b ~ Flat; y = [1, 2]; y ~ Normal(a b, 1)"}, "as "),
        ({"model": "a, b, c ~ Flat; x = [1, 2, 3]; y = [5, 9, 16]; y ~ Normal(c + a b x, 0.5)"}, "as "),
        ({"target": "exp(-(y - sin(x))^2)", "over": PLANE}, "as x"),
        ({"model": LOGISTIC + "[1, 2, 3, 4]"}, "as a falls and b grows"),
        ({"model": LOGISTIC + "[1, 2.7, 2.7, 4]"}, "as a falls and b grows"),
        ({"model": "m ~ Flat; s ~ Flat, s > 0; y = [1, 2]; y ~ Normal(m, s)"}, "as s grows"),
        ({"model": SCHOOLS + "m, l ~ Flat; theta[1..8] ~ Normal(m, exp(l)); y ~ Normal(theta, s)"}, "as l falls"),
    ],
)
def test_an_improper_target_is_named_and_has_a_moderate_mode(texts, where):
    landscape = explore(built(**texts))
    (mode,) = landscape.modes
    assert where in landscape.improper
    assert np.isfinite(landscape.space.log_density(mode.point[:, None])).all()
    assert np.abs(mode.point).max() < 50 and 0.01 < np.abs(mode.root).max() < 50


@pytest.mark.parametrize(
    "texts",
    [
        {"target": "Cauchy(0, 1)"},
        {"target": "Cauchy(0, 1e-30)"},
        {"target": "x^-1.02", "over": "x > 1"},
        {"target": "(sin(x)/x)^2"},
        {"target": "Gamma(0.001, 0.001)"},
        {"target": "Beta(0.05, 0.05)"},
        {"target": "dunif(x, -500, 500) dnorm(y, 0, 1)", "over": PLANE},
        {"model": SCHOOLS + "m, l ~ Normal(0, 100); theta[1..8] ~ Normal(m, exp(l)); y ~ Normal(theta, s)"},
        {"target": "exp(-x^2)/abs(x - 1)^0.9"},
        {"target": "exp(-x^2 - y^2)/abs(x + y - 1)^0.9", "over": PLANE},
        {"target": "dnorm(x, 0, y) dnorm(z, 0, y)/(1 + y^2)", "over": "x, z in R, y > 0"},
        {"model": "a, b ~ Normal(0, 10^6); y = [1, 2]; y ~ Normal(a + b, 0.1)"},
        {"model": "m ~ Flat; s ~ Flat, s > 0; y = [1, 2, 4]; y ~ Normal(m, s)"},
        {"model": "a, b ~ Normal(0, 10^6); y = [1, 2]; y ~ Normal(a b, 0.1)"},
        {"target": "exp(-100 (y - x^2)^2)/(1 + x^2)", "over": PLANE},
        {"model": LOGISTIC + "[1, 2.71, 2.7, 4]"},
    ],
)
def test_a_heavy_tail_a_long_ridge_or_a_mild_pole_is_proper(texts):
    assert not explore(built(**texts)).improper
