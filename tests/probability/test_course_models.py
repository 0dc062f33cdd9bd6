"""Models as courses type them: links, factors, shares and point masses, and the spellings that must be asked about."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logit

from mcgui.base.errors import SettingsError
from tests.probability.models import program_of, values_of
from tests.probability.targets import built, column, rng, table

X, Y = np.array([-1.0, 0.5, -2.0]), np.array([0, 1, 1])
DATA = table(x=X, y=Y, t=[0.5, 2, 3], g=["B", "A", "B"], order=[2, 3, 1])


def log_joint(target, *values):
    return target.height(target.own.log_density(column(*values)))[0]


def cloglog_inverse(x):
    return 1 - np.exp(-np.exp(x))


@pytest.mark.parametrize(
    ("lines", "inverse"),
    [
        *(
            (f"y[i] ~ Bernoulli({f}(a x[i]))", expit)
            for f in ("logistic", "inv_logit", "invlogit", "ilogit", "inv.logit")
        ),
        ("p = logistic(a x); y ~ Bernoulli(p)", expit),
        ("y ~ Bernoulli(p); logit(p) = a x", expit),
        ("logit(p[i]) <- a x[i], i = 1..3; y[i] ~ Bernoulli(p[i])", expit),
        ("y ~ logistic(a x) PointMass(1) + logistic(-a x) PointMass(0)", expit),
        ("y ~ Bernoulli(Phi(a x))", stats.norm.cdf),
        ("probit(p) = a x; y ~ Bernoulli(p)", stats.norm.cdf),
        ("cloglog(p) = a x; y ~ Bernoulli(p)", cloglog_inverse),
        ("y ~ Bernoulli(icloglog(cloglog(inv_probit(probit(expit(a x))))))", expit),
        ("log(odds) = a x; y ~ Bernoulli(odds/(1 + odds))", expit),
    ],
)
def test_a_link_gives_its_regression_and_no_other_unknown(lines, inverse):
    target = built(f"a ~ Flat; {lines}", data=DATA)
    assert [each.label for each in target.unknowns] == ["a"]
    assert log_joint(target, 0.7) == pytest.approx(stats.bernoulli.logpmf(Y, inverse(0.7 * X)).sum())


def test_logistic_is_the_curve_in_a_simulation_unless_it_is_the_law():
    assert logit(values_of("Z ~ Uniform(1, 2); p = logistic(Z)")).std() == pytest.approx(12**-0.5, rel=0.02)
    for spelling in ("X ~ logistic(2)", "X = logistic(2, 1)", "X = logistic(loc=2)", "X = Logistic(2)"):
        assert np.array_equal(values_of(spelling, runs=50), values_of("X ~ Logistic(2, 1)", runs=50))


def test_a_link_of_a_name_with_a_value_is_still_a_condition():
    assert program_of("X ~ DiscreteUniform(1, 3); log(X) = 0").reading.text.endswith("given log(X) == 0")


def test_a_link_may_have_a_prior_or_a_likelihood():
    target = built("log(s) ~ Flat; log(t) ~ Normal(0, s)", data=DATA)
    assert [each.label for each in target.shown] == ["s"]
    assert log_joint(target, 1) == pytest.approx(stats.norm.logpdf(np.log([0.5, 2, 3]), 0, np.e).sum())


def test_plain_noise_in_a_definition_is_an_unknown():
    target = built("s = Exp(1); theta = 2 + Normal(0, s)")
    assert [each.label for each in target.shown] == ["s", "theta"] and len(target.unknowns) == 2


def test_a_factor_gives_an_unknown_for_each_level():
    target = built("u = [1, 5]; mu[g] ~ Normal(u[g], 1); x ~ Normal(mu[g], 1)", data=DATA)
    expected = stats.norm.logpdf([2, 3], [1, 5]).sum() + stats.norm.logpdf(X, [3, 2, 3]).sum()
    assert log_joint(target, 2, 3) == pytest.approx(expected)


def test_a_zero_in_a_mixture_of_counts_is_a_point_mass():
    target = built("p ~ Beta(1, 1); y ~ p*0 + (1 - p) Poisson(2)", data=DATA)
    assert log_joint(target, 0.3) == pytest.approx(np.log(0.3 * (Y == 0) + 0.7 * stats.poisson.pmf(Y, 2)).sum())


@pytest.mark.parametrize("maximised", [False, True])
def test_a_dirichlet_has_its_density_in_sticks_and_its_peak_in_shares(maximised):
    target = built("n = [3, 0, 7]; w ~ Dirichlet(2, 3, 4); n ~ Multinomial(10, w)", maximised)
    shares = target.show(column(0.2, 0.25)).ravel()
    assert shares == pytest.approx([0.2, 0.2, 0.6])
    expected = stats.dirichlet.logpdf(shares, [2, 3, 4]) + stats.multinomial.logpmf([3, 0, 7], 10, shares)
    assert log_joint(target, 0.2, 0.25) == pytest.approx(expected + (0 if maximised else np.log(0.8)))


def test_shares_may_be_data_and_counts_unknown():
    target = built("w = [0.2, 0.3, 0.5]; k ~ Flat; w ~ Dirichlet(k*[1, 2, 3])")
    assert log_joint(target, 2) == pytest.approx(stats.dirichlet.logpdf([0.2, 0.3, 0.5], [2, 4, 6]))
    target = built("a, b, c ~ Multinomial(10, [1, 2, 2])")
    assert target.show(column(3, 5)).ravel().tolist() == [3, 5, 2]
    assert log_joint(target, 3, 5) == pytest.approx(stats.multinomial.logpmf([3, 5, 2], 10, [0.2, 0.4, 0.4]))


def test_a_start_and_a_conditional_take_the_shares():
    target = built("w ~ Dirichlet(1, 1, 1)", start="w = [0.2, 0.2, 0.6]", conditionals="w ~ Dirichlet(1, 2, 5)")
    assert target.start == pytest.approx({0: 0.2, 1: 0.25})
    drawn = target.conditionals[0].draw(rng(), np.full((2, 4000), 0.5))
    assert target.show(drawn).mean(axis=1) == pytest.approx([1 / 8, 2 / 8, 5 / 8], abs=0.01)


@pytest.mark.parametrize(
    ("model", "law"),
    [
        ("w ~ Dirichlet([1, 2, 5]); X = w[2]", stats.beta(2, 6)),
        ("X, b ~ Dirichlet(0.001, 0.001)", stats.beta(0.001, 0.001)),
        ("n ~ Multinomial(10, [1, 2, 5, 0, 0]); X = n[2]", stats.binom(10, 0.25)),
        ("N ~ Poisson(8); a, b, X ~ Multinomial(N, [1, 2, 5])", stats.poisson(5)),
        ("w ~ Dirichlet(1, 2); n = Multinomial(6, w); X = n[1]", stats.betabinom(6, 1, 2)),
    ],
)
def test_shares_and_counts_are_simulated(model, law):
    values = values_of(model, "X")
    assert (values.mean(), values.std()) == pytest.approx((law.mean(), law.std()), rel=0.02)


def test_guesses_reach_data_that_are_far_from_the_prior():
    guesses = built("y = [500.1, 500.9, 502.05]; mu ~ N(0, 10); y ~ Uniform(mu - 1, mu + 1)").guesses(rng(), 20)
    assert ((guesses > 501.05) & (guesses < 501.1)).all()


@pytest.mark.parametrize(
    ("lines", "advice"),
    [
        ("y ~ Bernoulli(Logistic(a x))", "write expit"),
        ("p = Logistic(a x); y ~ Bernoulli(p)", "write expit"),
        ("m = Exp(a x); y ~ Poisson(m)", "write exp("),
        ("b = 1/beta(2, 3); x ~ Normal(a b, 1)", "beta function"),
        ("x ~ Normal(a + gamma(2, 3), 1)", "one more unknown"),
        ("x ~ Normal(normal(0, 1), 1)", "one more unknown"),
        ("p = 0.5 normal(a x); y ~ Bernoulli(p)", "pnorm"),
        ("a > Normal(0, 1)", "one more unknown"),
        ("y ~ logistic(a x)", "Bernoulli(logistic"),
        ("y ~ Bernoulli(phi(a x))", "Phi(…) or dnorm"),
        ("y ~ Bernoulli(ilogit(a, x))", "one argument"),
        ("log(t) ~ Normal(a, 1), t > 0.2", "To truncate"),
        ("x ~ dnorm(a, 4)", "Normal(a, 4) for an sd, or Normal(a, 1/sqrt(4))"),
        ("y ~ dbinom(a, 5)", "Binomial(size, p). BUGS puts the chance first"),
        ("b ~ dgamma(1, 2) T(1,)", "truncation after a comma"),
        ("x ~ Normal(mu, 1)", "give it a prior, as in mu ~"),
        ("for (i in 1:3) { x ~ Normal(a, 1) }", "must set an element"),
        ("for (i in 1:3) { for (j in 1:3) { x[i] ~ Normal(a, 1) } }", "nested"),
        ("for (i in 1:3) { x[i] ~ Normal(mean(c(a, t[i])), 1) }", "cannot use i"),
        ("parameters { real a; }", "no loop or block"),
        ("x = [1, 2]; x ~ Normal(a, 1)", "its own numbers"),
        ("b[1..2] ~ Normal(0, 1); x ~ Normal(b[y], 1)", "a[g + 1]"),
        ("b[y] ~ Normal(0, 1)", "level = y + 1"),
        ("b[g] ~ Normal(x[g], 1)", "x has a value for each row"),
        ("b[order] ~ Normal(x, 1)", "x has a value for each row"),
        ("s ~ 1/s", "log(s) ~ Flat"),
        ("z[k] ~ Normal(z[k - 1], 1), k = 2..3", "needs a first element"),
        ("z[1] ~ Normal(0, 1); z[k] ~ Normal(z[k - 1], 1)", "k = 2..30"),
        ("z[1] ~ Normal(0, 1); z[k] ~ Normal(z[k - 2], 1), k = 2..3", "needs z[0]"),
        ("z[1] ~ Normal(0, 1); z[k] ~ Normal(z[k - 1], 1), k = 2..1000000000", "At most 200"),
        ("z[1] ~ Normal(0, 1); z[k] ~ Normal(z[k - 1] + x, 1), k = 2..3", "Index each vector"),
        ("z ~ Normal(a x, 1); y = z > 0", "Bernoulli(Phi("),
        ("z[1] ~ Normal(0, 1); z[3] ~ Normal(0, 1)", "No line sets z[2]"),
        ("y ~ a*3 + (1 - a) Poisson(2)", "PointMass"),
        ("x ~ a*0 + (1 - a) Normal(0, 1)", "cannot join counts"),
        ("y ~ Multinomial(3, [a, 1, 1])", "total 2"),
        ("y ~ Multinomial(2, [a, 1])", "each of its 2 categories"),
        ("t ~ Dirichlet(a, 1, 1)", "total 1"),
        ("w ~ Dirichlet(1, 0)", "above zero"),
        ("w ~ Dirichlet(3)", "a weight for each category"),
        ("w ~ Dirichlet(1, 1), w > 0.1", "cannot be truncated"),
        ("n ~ Multinomial([1, 1], [1, 1])", "one whole number"),
        ("n ~ Multinomial(5, 1..101)", "limit is 100"),
        ("m = 2; m, n ~ Multinomial(5, [1, 1])", "all data or all unknown"),
    ],
)
def test_a_refusal_says_what_to_type(lines, advice):
    with pytest.raises(SettingsError) as refusal:
        built(f"a ~ Flat; {lines}", data=DATA)
    assert advice in refusal.value.reason


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        (
            "model {\nfor (i in 1:N) {\ny[i] ~ dbern(p[i])\nlogit(p[i]) <- a + b*(x[i] - mean(x[]))\n}\n"
            "a ~ dnorm(0, 0.01)\nb ~ dgamma(2, 3)\n}",
            "y ~ Bernoulli(expit(a + b (x - mean(x)))); a ~ Normal(0, 10); b ~ Gamma(2, 3)",
        ),
        ("a ~ dbeta(2, 3); b ~ dexp(2); y ~ dbin(a, 5)", "a ~ Beta(2, 3); b ~ Exponential(2); y ~ Binomial(5, a)"),
        ("a, b ~ Flat; x[k] ~ Normal(a + b x[k - 1], 1)", "a, b ~ Flat; x[2..3] ~ Normal(a + b x[1..2], 1)"),
        (
            "a, b ~ Flat; for (k in 2:N) { m[k] <- a + b*x[k-1]; x[k] ~ dnorm(m[k], 4) }",
            "a, b ~ Flat; x[2..3] ~ Normal(a + b x[1..2], 0.5)",
        ),
        (
            "b[1] ~ Normal(0, 9); b[2] ~ Exponential(1); x ~ Normal(b[1], b[2])",
            "a ~ Normal(0, 9); b ~ Exponential(1); x ~ Normal(a, b)",
        ),
        *(
            (
                f"z[1] ~ Normal(0, 9); z[k] ~ Normal(z[k - 1], 2){span}; x[k] ~ Normal(z[k], 1)",
                "a ~ Normal(0, 9); b ~ Normal(a, 2); c ~ Normal(b, 2); x ~ Normal([a, b, c], 1)",
            )
            for span in ("", ", k = 2..3")
        ),
    ],
)
def test_loops_lags_and_single_elements_give_the_density_of_the_plain_model(typed, plain):
    targets = [built(model, data=DATA) for model in (typed, plain)]
    values = [0.3, 0.8, -0.5][: len(targets[1].unknowns)]
    assert log_joint(targets[0], *values) == pytest.approx(log_joint(targets[1], *values))


def test_a_target_in_another_letter_is_told_to_name_it():
    with pytest.raises(SettingsError, match=r"theta in \[0, 1\]"):
        built(target="theta^3 (1 - theta)^2")
