"""The same posteriors in three languages, each written as its users would write it for speed."""

import io
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from tests.cases import CHAIN_CASES


@dataclass(frozen=True)
class Posterior:
    name: str
    columns: dict
    unknowns: tuple  # a vector b stands for b[1], b[2], … or b1, b2, …
    mcgui: str
    stan: str
    jags: str
    from_stan: Callable = dict  # turns Stan's draws into those of the unknowns, outside the timing

    @property
    def peer_data(self):
        """Returns the columns with their length N, and the columns x1, x2, … as a matrix X of width K."""
        predictors = [name for name in self.columns if name[0] == "x" and name[1:].isdigit()]
        data = {name: column for name, column in self.columns.items() if name not in predictors}
        if predictors:
            data |= {"X": np.column_stack([self.columns[name] for name in predictors]), "K": len(predictors)}
        return data | {"N": len(data["y"])}


def columns_of(case, *names):
    table = np.genfromtxt(io.StringIO(CHAIN_CASES[case]["settings"]["data"]), delimiter=",", names=True, dtype=None)
    return {name: table[heading] for name, heading in zip(names, table.dtype.names, strict=True)}


def predictors(rng, rows, count):
    """Returns a matrix whose columns have correlation 0.5 and are not centred, and those columns by name."""
    x = (0.5 + (rng.normal(size=(rows, count)) + rng.normal(size=(rows, 1))) / np.sqrt(2)).round(3)
    return x, {f"x{k + 1}": x[:, k] for k in range(count)}


def eight_schools():
    return Posterior(
        "Eight schools, non-centred",
        columns_of("eight_schools_noncentred", "y", "s"),
        ("mu", "tau", "z"),
        "mu ~ Normal(0, 5); tau ~ HalfCauchy(5); z[1..8] ~ Normal(0, 1); y ~ Normal(mu + tau z, s)",
        """data { int N; vector[N] y, s; }
        parameters { real mu; real<lower=0> tau; vector[N] z; }
        model { mu ~ normal(0, 5); tau ~ cauchy(0, 5); z ~ std_normal(); y ~ normal(mu + tau * z, s); }""",
        """mu ~ dnorm(0, 1/25); tau ~ dt(0, 1/25, 1) T(0,)
        for (i in 1:N) { z[i] ~ dnorm(0, 1); y[i] ~ dnorm(mu + tau * z[i], 1/s[i]^2) }""",
    )


def pumps():
    return Posterior(
        "Pumps",
        columns_of("pumps", "t", "y"),
        ("alpha", "beta", "theta"),
        "alpha ~ Exponential(1); beta ~ Gamma(0.1, 1); theta[i] ~ Gamma(alpha, beta); y[i] ~ Poisson(theta[i] t[i])",
        """data { int N; vector[N] t; array[N] int y; }
        parameters { real<lower=0> alpha, beta; vector<lower=0>[N] theta; }
        model { alpha ~ exponential(1); beta ~ gamma(0.1, 1); theta ~ gamma(alpha, beta); y ~ poisson(theta .* t); }""",
        """alpha ~ dexp(1); beta ~ dgamma(0.1, 1)
        for (i in 1:N) { theta[i] ~ dgamma(alpha, beta); y[i] ~ dpois(theta[i] * t[i]) }""",
    )


def linear_predictor(count):
    return " + ".join(["a", *(f"b{k} x{k}" for k in range(1, count + 1))])


def flat_coefficients(count):
    return ", ".join(["a", *(f"b{k}" for k in range(1, count + 1))]) + " ~ Flat"


# JAGS has no flat prior, and its glm module needs normal ones.
JAGS_COEFFICIENTS = "a ~ dnorm(0, 1e-8); for (k in 1:K) { b[k] ~ dnorm(0, 1e-8) }"


def regression(name, columns):
    count = len(columns) - 1
    return Posterior(
        name,
        columns,
        ("a", "b", "sigma"),
        f"{flat_coefficients(count)}; sigma ~ HalfCauchy(2.5); y ~ Normal({linear_predictor(count)}, sigma)",
        """data { int N, K; matrix[N, K] X; vector[N] y; }
        parameters { real a; vector[K] b; real<lower=0> sigma; }
        model { sigma ~ cauchy(0, 2.5); y ~ normal_id_glm(X, a, b, sigma); }""",
        JAGS_COEFFICIENTS
        + """
        sigma ~ dt(0, 1/2.5^2, 1) T(0,); precision <- 1/sigma^2
        for (i in 1:N) { y[i] ~ dnorm(a + inprod(X[i,], b), precision) }""",
    )


def logistic_regression(name, columns):
    count = len(columns) - 1
    return Posterior(
        name,
        columns,
        ("a", "b"),
        f"{flat_coefficients(count)}; y ~ Bernoulli(expit({linear_predictor(count)}))",
        """data { int N, K; matrix[N, K] X; array[N] int y; }
        parameters { real a; vector[K] b; }
        model { y ~ bernoulli_logit_glm(X, a, b); }""",
        JAGS_COEFFICIENTS + "\nfor (i in 1:N) { logit(p[i]) <- a + inprod(X[i,], b); y[i] ~ dbern(p[i]) }",
    )


def scores():
    rng = np.random.default_rng(1)
    x = rng.normal(100, 15, 434).round(1)
    return regression("Regression, 434 rows", {"x1": x, "y": rng.normal(26 + 0.6 * x, 18).round()})


def six_predictors():
    rng = np.random.default_rng(2)
    x, columns = predictors(rng, 46, 6)
    y = rng.normal(5 + x @ [0.4, 1.1, 0.4, 0.4, 0.1, -0.6], 0.35).round(3)
    return regression("Regression, 8 unknowns", columns | {"y": y})


def growth_curve():
    rng = np.random.default_rng(3)
    age = np.geomspace(1, 32, 27).round(1)
    return Posterior(
        "Nonlinear growth curve",
        {"age": age, "y": rng.normal(2.65 - 0.97 * 0.87**age, 0.1).round(2)},
        ("a", "b", "g", "sigma"),
        "a, b ~ Normal(0, 3); g ~ Beta(5, 2); sigma ~ HalfNormal(1); y ~ Normal(a - b g^age, sigma)",
        """data { int N; vector[N] age, y; }
        parameters { real a, b; real<lower=0, upper=1> g; real<lower=0> sigma; }
        model {
          a ~ normal(0, 3); b ~ normal(0, 3); g ~ beta(5, 2); sigma ~ std_normal();
          y ~ normal(a - b * exp(log(g) * age), sigma);
        }""",
        """a ~ dnorm(0, 1/9); b ~ dnorm(0, 1/9); g ~ dbeta(5, 2); sigma ~ dnorm(0, 1) T(0,); precision <- 1/sigma^2
        for (i in 1:N) { y[i] ~ dnorm(a - b * g^age[i], precision) }""",
    )


def many_rows():
    rng = np.random.default_rng(4)
    x, columns = predictors(rng, 5000, 4)
    y = rng.binomial(1, expit(-0.5 + x @ [0.8, -0.5, 0.3, 0]))
    return logistic_regression("Logistic regression, 5,000 rows", columns | {"y": y})


def centred(draws):
    thetas = {f"theta{name[1:]}": draws["mu"] + draws["tau"] * z for name, z in draws.items() if name[0] == "z"}
    return {name: values for name, values in draws.items() if name[0] != "z"} | thetas


def many_unknowns():
    rng = np.random.default_rng(5)
    group = np.repeat(np.arange(1, 97), rng.integers(1, 9, 96))
    x = rng.normal(size=len(group)).round(3)
    y = rng.normal(rng.normal(1.5, 0.4, 96)[group - 1] - 0.7 * x, 0.8).round(3)
    return Posterior(
        "Random intercepts, 100 unknowns",
        {"group": group, "x1": x, "y": y},
        ("mu", "b", "tau", "sigma", "theta"),
        "mu, b1 ~ Normal(0, 10); tau, sigma ~ HalfNormal(2); theta[1..96] ~ Normal(mu, tau)\n"
        "y ~ Normal(theta[group] + b1 x1, sigma)",
        """data { int N, K; array[N] int group; matrix[N, K] X; vector[N] y; }
        parameters { real mu; vector[K] b; real<lower=0> tau, sigma; vector[96] z; }
        model {
          mu ~ normal(0, 10); b ~ normal(0, 10); tau ~ normal(0, 2); sigma ~ normal(0, 2); z ~ std_normal();
          y ~ normal_id_glm(X, (mu + tau * z)[group], b, sigma);
        }""",
        """mu ~ dnorm(0, 0.01); for (k in 1:K) { b[k] ~ dnorm(0, 0.01) }
        tau ~ dnorm(0, 1/4) T(0,); between <- 1/tau^2; sigma ~ dnorm(0, 1/4) T(0,); within <- 1/sigma^2
        for (j in 1:96) { theta[j] ~ dnorm(mu, between) }
        for (i in 1:N) { y[i] ~ dnorm(theta[group[i]] + inprod(X[i,], b), within) }""",
        centred,
    )


SMALL = [
    eight_schools(),
    pumps(),
    scores(),
    six_predictors(),
    logistic_regression("Challenger", columns_of("challenger", "x1", "y")),
    growth_curve(),
]
LARGE = [many_rows(), many_unknowns()]
