"""The Simulation tab through `run`, against the vectorised script that a user would write, and against SciPy."""

import numpy as np
from scipy import stats

from mcgui import Simulation, run
from tests.benchmarks.timing import best, row, table

rng = np.random.default_rng(1)
SAMPLE = np.random.default_rng(2).lognormal(size=100).round(3)
GROUPS = np.random.default_rng(3).normal(size=(2, 20)).round(3)


def number(x):
    return x.mean(), x.std(ddof=1), np.quantile(x, [0.025, 0.5, 0.975])


def box_muller(n):
    return number(np.sqrt(-2 * np.log(rng.random(n))) * np.cos(2 * np.pi * rng.random(n)))


def birthdays(n):
    days = np.sort(rng.integers(365, size=(n, 23)), axis=1)
    return (days[:, 1:] == days[:, :-1]).any(axis=1).mean()


def t_test(n):
    x = rng.normal(0.5, 1, (n, 10))
    return (np.abs(np.sqrt(10) * x.mean(axis=1) / x.std(axis=1, ddof=1)) > 2.262).mean()


def calibration(n):
    m, d, air = rng.normal(100000, 0.05, n), rng.normal(1.234, 0.02, n), rng.uniform(1.1, 1.3, n)
    w, r = rng.uniform(7000, 9000, n), rng.uniform(7950, 8050, n)
    return number((m + d) * (1 + (air - 1.2) * (1 / w - 1 / r)) - 100000)


def dice_given(n):
    a, b = rng.integers(1, 7, (2, 6 * n))
    return (a[a + b >= 10] == 6).mean()


def asian_option(n):
    prices = 100 * np.exp(rng.normal(0.0006, 0.0283, (n, 50)).cumsum(axis=1))
    return number(np.maximum(prices.mean(axis=1) - 100, 0))


def bootstrap(statistic):
    return lambda n: stats.bootstrap((SAMPLE,), statistic, n_resamples=n, method="percentile", batch=2**14, rng=rng)


def permutation_test(n):
    def difference(x, y, axis):
        return x.mean(axis=axis) - y.mean(axis=axis)

    return stats.permutation_test(GROUPS, difference, n_resamples=n, vectorized=True, batch=2**14, rng=rng)


def model(text, show=None, data=None):
    return {"model": text, "show": show, "data": data}


JOBS = [
    ("Inverse transform", 2**26, lambda n: number(-np.log(rng.random(n))), model("U ~ U(0, 1); X = -log(U)"), 2),
    ("Box–Muller", 2**24, box_muller, model("U, V ~ U(0, 1); X = sqrt(-2 log(U)) cos(2 pi V)"), 2),
    ("Birthdays", 2**23, birthdays, model("day[1..23] ~ DiscreteUniform(1, 365)", "distinct(day) < 23"), 2),
    ("Power of a t test", 2**22, t_test, model("x[1..10] ~ N(0.5, 1)", "abs(sqrt(10) mean(x)/sd(x)) > 2.262"), 2),
    (
        "Median of five",
        2**23,
        lambda n: number(np.median(rng.random((n, 5)), axis=1)),
        model("u[1..5] ~ U(0, 1)", "median(u)"),
        2,
    ),
    (
        "Mass calibration",
        2**25,
        calibration,
        model(
            "m ~ N(100000, 0.05); d ~ N(1.234, 0.02); air ~ U(1.1, 1.3); w ~ U(7000, 9000); r ~ U(7950, 8050)",
            "(m + d)(1 + (air - 1.2)(1/w - 1/r)) - 100000",
        ),
        2,
    ),
    ("Dice, given their sum", 2**24, dice_given, model("a, b ~ DiscreteUniform(1, 6); a + b >= 10", "a == 6"), 2),
    (
        "Asian option",
        2**21,
        asian_option,
        model("z[1..50] ~ N(0.0006, 0.0283); S = 100 exp(cumsum(z))", "max(mean(S) - 100, 0)"),
        2,
    ),
    ("`bootstrap` of a mean of 100", 2**21, bootstrap(np.mean), model("m = mean(resample(x))", data={"x": SAMPLE}), 5),
    (
        "`bootstrap` of a median of 100",
        2**21,
        bootstrap(np.median),
        model("m = median(resample(x))", data={"x": SAMPLE}),
        5,
    ),
    (
        "`permutation_test` of 20 against 20",
        2**21,
        permutation_test,
        model(
            "h = shuffle(g); d = mean(y[h == 1]) - mean(y[h == 0])",
            "abs(d) > 0.3",
            {"y": GROUPS.ravel(), "g": np.repeat([0, 1], 20)},
        ),
        5,
    ),
]


def main():
    table("Simulations, runs a second", "Job", "Runs", "Peer, M/s", "mcgui, M/s", "Ratio", "Target")
    for name, n, peer, settings, target in JOBS:
        theirs = best(lambda n=n, peer=peer: peer(n), 2)
        ours = best(lambda n=n, settings=settings: run(Simulation(**settings, draws=n)))
        rates = (f"{n / seconds / 1e6:.3g}" for seconds in (theirs, ours))
        row(name, f"2^{n.bit_length() - 1}", *rates, f"{theirs / ours:.1f}×", f"{target}×")
