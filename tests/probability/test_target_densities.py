"""A target's log density agrees with SciPy's, in the user's coordinates and in the free ones."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from tests.probability.targets import CENTRED, built, column, rng

norm, log = stats.norm.logpdf, np.log
X, Y, K = np.array([-1.0, 0.5, 2.0]), np.array([0.4, 1.1, 2.5]), np.array([0, 2, 3])
DATA = "x = [-1, 0.5, 2]; y = [0.4, 1.1, 2.5]; k = [0, 2, 3]\n"
COVARIANCE = [[1, 0.8], [0.8, 2]]

MODELS = {
    "a, b ~ Flat; s ~ HalfCauchy(2); y ~ Normal(a + b x, s)": lambda a, b, s: (
        stats.halfcauchy.logpdf(s, 0, 2) + norm(Y, a + b * X, s).sum()
    ),
    "w = log(y); w[i] ~ StudentT(4, m, s); m ~ Normal(0, 3); s ~ Flat, s > 0": lambda m, s: (
        norm(m, 0, 3) + stats.t.logpdf(log(Y), 4, m, s).sum()
    ),
    "a ~ Logistic(0, 1); k ~ Binomial(3, expit(a x))": lambda a: (
        stats.logistic.logpdf(a) + stats.binom.logpmf(K, 3, expit(a * X)).sum()
    ),
    "a ~ Exponential(1); t[i] ~ Gamma(a, 2); k[i] ~ Poisson(t[i] y[i])": lambda a, *t: (
        -a + stats.gamma.logpdf(t, a, scale=0.5).sum() + stats.poisson.logpmf(K, t * Y).sum()
    ),
    "m ~ Normal(0, 1); t[1..2] ~ Normal(m, 2), t > 1": lambda m, *t: (
        norm(m) + (norm(t, m, 2) - stats.norm.logsf(1, m, 2)).sum()
    ),
    "m ~ Normal(0, 1); y ~ Normal(m, 1), 0 < y < 3": lambda m: norm(m) + stats.truncnorm.logpdf(Y, -m, 3 - m, m).sum(),
    "a ~ Uniform(0, 2); b ~ Normal(0, 1), b > a": lambda a, b: log(0.5) + norm(b) - stats.norm.logsf(a),
    "a ~ Normal(0, 1); b ~ Normal(1, 1); a < b": lambda a, b: norm(a) + norm(b, 1),
    "a ~ Exponential(1); b[1..2] ~ Uniform(-a, 2a)": lambda a, *b: -a - 2 * log(3 * a),
    "t ~ Pareto(2, 1); y ~ Uniform(0, t)": lambda t: stats.pareto.logpdf(t, 2) - 3 * log(t),
    "s ~ Normal(0, 1); t ~ Normal(0, s)": lambda s, t: norm(s) + norm(t, 0, s),
    "w ~ Beta(2, 3); m ~ Normal(0, 1); y ~ w Normal(m, 1) + (1 - w) Exponential(2)": lambda w, m: (
        stats.beta.logpdf(w, 2, 3) + norm(m) + log(w * stats.norm.pdf(Y, m) + (1 - w) * 2 * np.exp(-2 * Y)).sum()
    ),
    "r ~ Gamma(2, 1); n = k + 1; n ~ Poisson(r), n > 0": lambda r: (
        stats.gamma.logpdf(r, 2) + (stats.poisson.logpmf(K + 1, r) - log(1 - np.exp(-r))).sum()
    ),
    "g[1..4] ~ Exponential(1); n = k + 1; n ~ Categorical(g)": lambda *g: -sum(g) + log(np.take(g, K) / sum(g)).sum(),
    "b ~ Normal(0, 1); n = [1, 2, 2]; n ~ Categorical([1, exp(b x)])": lambda b: (
        norm(b) + stats.bernoulli.logpmf([0, 1, 1], expit(b * X)).sum()
    ),
    "z[1..3] ~ Categorical([1, 3]); m[1..2] ~ Normal(0, 2); y ~ Normal(m[z], 1)": lambda m1, m2, *z: (
        norm([m1, m2], 0, 2).sum()
        + sum(log(c / 2 - 0.25) + norm(y, m1 if c == 1 else m2) for c, y in zip(z, Y, strict=True))
    ),
    "c ~ DiscreteUniform(1, 3); r ~ Exponential(1); k ~ Poisson(ifelse((1..3) <= c, r, 2))": lambda r, c: (
        -r - log(3) + stats.poisson.logpmf(K, np.where(np.arange(1, 4) <= c, r, 2)).sum()
    ),
    "n ~ DiscreteUniform(1, 4); u ~ Uniform(0, n)": lambda u, n: -log(4 * n),
    "v ~ MultiNormal([0, 1], [[1, 0.8], [0.8, 2]])": lambda *v: stats.multivariate_normal.logpdf(v, [0, 1], COVARIANCE),
    "r ~ Uniform(-1, 1); x, y ~ MultiNormal([0, 1], [[1, r], [r, 1]])": lambda r: (
        log(0.5) + stats.multivariate_normal.logpdf(np.c_[X, Y], [0, 1], [[1, r], [r, 1]]).sum()
    ),
    "r ~ Uniform(0, 1); v = [1, 2]; v ~ MultiNormal(0, [[1, r], [r, 1]])": lambda r: stats.multivariate_normal.logpdf(
        [1, 2], [0, 0], [[1, r], [r, 1]]
    ),
    "s ~ HalfNormal(1); t[1..2] ~ LogNormal(0, s); g = [1, 2, 1]; y ~ Exponential(t[g])": lambda s, *t: (
        stats.halfnorm.logpdf(s)
        + stats.lognorm.logpdf(t, s).sum()
        + stats.expon.logpdf(Y, 0, 1 / np.take(t, [0, 1, 0])).sum()
    ),
    "m ~ Uniform(-3, 3); a = 2.5 y; a ~ VonMises(m, 2)": lambda m: stats.vonmises.logpdf(2.5 * Y, 2, m).sum() - log(6),
    "s ~ Exponential(1); t ~ 1 + s StudentT(3)": lambda s, t: -s + stats.t.logpdf(t, 3, 1, s),
    "m ~ Normal(0, 1); t = m + 2 Laplace(0, 1); y ~ Normal(t, 1)": lambda m, e: (
        norm(m) + stats.laplace.logpdf(e) + norm(Y, m + 2 * e).sum()
    ),
}
TYPED = {
    ("exp(-(2 - x)^2/2)/(1 + x^2)", None): lambda x: -((2 - x) ** 2) / 2 - log(1 + x * x),
    ("5 x y", "0 < y < x < 1"): lambda x, y: log(5 * x * y),
    ("exp(-y)", "x ~ Gamma(2, 1); y > x"): lambda x, y: stats.gamma.logpdf(x, 2) - y,
    ("Beta(2.7, 6.3)", None): lambda x: stats.beta.logpdf(x, 2.7, 6.3),
    ("Normal(0, 1)", "t < -1"): norm,
    ("3 - 2 Exponential(1)", None): lambda x: stats.expon.logpdf(3 - x, 0, 2),
    ("0.8 Normal(-2, 1) + 0.2 Normal(2, 1)", None): lambda x: log(stats.norm.pdf(x, [-2, 2]) @ [0.8, 0.2]),
    ("Poisson(3)", "x in [2, 6]"): lambda x: stats.poisson.logpmf(x, 3),
    ("Categorical([1, 3])", None): lambda x: log(x / 2 - 0.25),
    ("MultiNormal([0, 1], [[1, 0.8], [0.8, 2]])", "x, y in R"): lambda *v: stats.multivariate_normal.logpdf(
        v, [0, 1], COVARIANCE
    ),
}
CASES = [({"model": DATA + model}, exact) for model, exact in MODELS.items()]
CASES += [({"target": target, "over": over}, exact) for (target, over), exact in TYPED.items()]


def moderate_points(target, space):
    points = space.points(target.guesses(rng(), 6))
    points[: target.continuous] = rng(2).uniform(-1, 0.5, (target.continuous, 6))
    return points[:, np.isfinite(space.log_density(points))]


def log_jacobians(space, points, continuous):
    steps = 1e-6 * np.eye(len(points))[:, :continuous]
    slopes = [(space.values(p[:, None] + steps) - space.values(p[:, None] - steps)) / 2e-6 for p in points.T]
    return np.array([np.linalg.slogdet(slope[:continuous])[1] for slope in slopes])


@pytest.mark.parametrize(("texts", "exact"), CASES, ids=[*MODELS, *(target for target, _ in TYPED)])
def test_a_target_is_its_density_in_every_space(texts, exact):
    target = built(**texts)
    guesses = target.guesses(rng(), 20)
    lows, highs = (column(*(getattr(each, end) for each in target.unknowns)) for end in ("low", "high"))
    assert ((lows <= guesses) & (guesses <= highs)).all() and np.isfinite(target.own.log_density(guesses)).all()
    for space in dict.fromkeys([target.free, target.free.refitted(moderate_points(target, target.free))]):
        values = space.values(points := moderate_points(target, space))
        assert points.shape[1] >= 3
        own = target.own.log_density(values)
        height = target.height(own) if "model" in texts else log(target.height(own))
        assert height == pytest.approx([exact(*each) for each in values.T], abs=1e-8)
        assert space.points(values) == pytest.approx(points, abs=1e-8)
        assert np.ptp(space.log_density(points) - own - log_jacobians(space, points, target.continuous)) < 1e-6


@pytest.mark.parametrize(
    ("texts", "outside"),
    [
        ({"target": "Exponential(1)"}, [-1]),
        ({"target": "Beta(1, 1)"}, [2]),
        ({"target": "Poisson(2)"}, [-1]),
        ({"target": "Poisson(2)", "over": "0 < k <= 5"}, [0]),
        ({"target": "1", "over": "0 < y < x < 1"}, [0.4, 0.5]),
        ({"model": "a, b ~ Normal(0, 1); a < b"}, [1, 0]),
        ({"model": "a, b ~ Normal(0, 1); a^2 + b^2 < 1"}, [1, 1]),
        ({"model": "n ~ Poisson(3), n > 2"}, [2]),
        ({"model": "w ~ Normal(0, 1); t ~ w Normal(0, 1) + (1 - w) Normal(1, 1)"}, [-0.1, 1]),
        ({"model": "t ~ Flat; y = [1, 3]; y ~ Uniform(0, t)"}, [2]),
        ({"model": "z ~ Categorical([1, 2])"}, [3]),
    ],
)
def test_the_density_is_zero_outside_the_support(texts, outside):
    assert built(**texts).own.log_density(column(*outside))[0] == -np.inf


def test_a_scale_that_may_be_negative_is_a_wall_even_when_not_centred():
    target = built("a ~ Normal(0, 1); t ~ Normal(0, a + 1)")
    assert target.has_walls and target.free.log_density(column(-2, 0))[0] == -np.inf


@pytest.mark.parametrize(
    ("model", "bounds"),
    [
        ("t ~ Flat; y = [1, 3]; y ~ Uniform(0, t)", (3, np.inf)),
        ("p ~ Flat; y = 2; y ~ Binomial(5, p)", (0, 1)),
        ("n ~ Poisson(9); y = [2, 7]; y ~ Binomial(n, 0.5)", (7, np.inf)),
        ("b ~ Beta(1, 1); a ~ Beta(1, 1); a < b", (0, 1)),
        ("r, m ~ Exponential(1); y = 2; y ~ NegativeBinomial(r, r/(r + m))", (0, np.inf)),
        ("t ~ Normal(0, 1); y = [1, 3]; y ~ t + Exponential(1)", (-np.inf, 1)),
    ],
)
def test_a_condition_on_one_unknown_is_a_bound_and_no_wall(model, bounds):
    target = built(model)
    assert (target.unknowns[0].low, target.unknowns[0].high) == bounds and not target.has_walls


@pytest.mark.parametrize(
    ("formula", "has_walls"),
    [
        ("x^2 + y^2 < 1", True),
        ("sqrt(1 - x^2 - y^2)", True),
        ("dexp(x) dnorm(y)", True),
        ("dnorm(x, 0, 3) dnorm(y, 0, exp(x/2))", False),
        ("exp(-max(x^2, y^2))", False),
    ],
)
def test_a_formula_has_walls_where_it_is_cut_off_and_not_where_it_underflows(formula, has_walls):
    assert built(target=formula, over="x, y in R").has_walls == has_walls


def test_a_discrete_move_leaves_the_continuous_coordinates_alone():
    free = built("n ~ DiscreteUniform(1, 4); u ~ Uniform(0, n); t ~ Normal(n, n)").free
    assert np.array_equal(free.values(column(0.3, 1, 1))[:2], free.values(column(0.3, 1, 4))[:2])


def test_a_value_on_its_bound_has_a_finite_free_point():
    assert np.isfinite(built(target="Uniform(0, 1)").free.points(np.array([[0.0, 1.0]]))).all()


def curvatures(space, points, rows):
    """Returns minus the second derivative in each of the rows, and the place of its conditional mode."""
    slope = space.gradient(points)[rows]
    moved = points.copy()
    moved[rows] += 1e-4
    bend = (slope - space.gradient(moved)[rows]) / 1e-4
    return bend, points[rows] + slope / bend


@pytest.mark.parametrize("strength", [1.0, 1e-3])
def test_guides_make_each_group_standard_normal_whatever_the_spread(strength):
    free = built(CENTRED.replace("theta, s)", f"theta, {strength} s)")).free
    far = np.c_[rng().normal(0, 3, (10, 1)), np.full(10, np.nan)]
    points = rng(2).normal(0, 2, (10, 5))
    bend, mode = curvatures(free.refitted(far), points, slice(2, None))
    assert bend == pytest.approx(1, abs=1e-3) and mode == pytest.approx(0, abs=1e-2)


@pytest.mark.parametrize("start", [-30.0, 0.0, 30.0])
def test_guides_of_counts_are_found_from_far_away(start):
    free = built("k = [40, 90, 400]; tau ~ HalfNormal(3); t[1..3] ~ Normal(4, tau); k ~ Poisson(exp(t))").free
    fitted = free.refitted(column(0, start, start, start))
    bend, mode = curvatures(fitted, column(0.5, 0, 0, 0), slice(1, None))
    assert bend == pytest.approx(1, abs=0.3) and mode == pytest.approx(0, abs=0.5)


def test_a_parent_is_guided_by_what_its_children_pass_on():
    model = "y = [1, 3]; t ~ HalfNormal(1); m ~ Normal(0, t); u[1..2] ~ Normal(m, 2); y ~ Normal(u, 0.5)"
    bend, mode = curvatures(built(model).free.refitted(np.zeros((4, 1))), rng().normal(size=(4, 3)), 1)
    assert bend == pytest.approx(1, abs=1e-3) and mode == pytest.approx(0, abs=1e-3)


def test_a_funnel_with_no_data_stays_independent_and_a_plain_model_is_not_refitted():
    free = built("v ~ Normal(0, 3); x ~ Cauchy(0, exp(v/2))").free.refitted(rng().normal(size=(2, 9)))
    assert np.ptp(free.gradient(np.array([[-9.0, 0, 9], [1, 1, 1]]))[1]) < 1e-9
    plain = built("s ~ Exponential(1)").free
    assert plain.refitted(column(0)) is plain


def test_the_neck_of_a_funnel_keeps_its_digits():
    points = np.ones((10, 2))
    points[1] = -40, -90
    assert np.ptp(built(CENTRED).free.log_density(points) - points[1]) < 1e-9
