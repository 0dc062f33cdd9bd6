"""Draws a second through `run`, exact value included, against the NumPy script that a user would write."""

from functools import cache, partial

import numpy as np
from scipy import special

from mcgui import AcceptReject, Bayes, Distributions, Integration, Simulation, Walk, run
from tests.benchmarks.timing import best, row, seconds, table

N = 2**24
SIDE = 2**12
rng = np.random.default_rng(1)


def running(y):
    n = np.arange(1, len(y) + 1)
    mean = np.cumsum(y) / n
    return mean, np.sqrt(np.abs(np.cumsum(y * y) / n - mean**2) / n)


def default_integrand():
    x = rng.random(N)
    return running((np.cos(50 * x) + np.sin(20 * x)) ** 2)


def gaussian():
    x, y, z = rng.random((3, N))
    return running(np.exp(-(x**2 + y**2 + z**2)))


def bayes():
    theta = rng.standard_cauchy(N)
    w = np.exp(-((2 - theta) ** 2) / 2)
    total = np.cumsum(w)
    delta = np.cumsum(w * theta) / total
    w2 = w * w
    spread = np.cumsum(w2 * theta**2) - 2 * delta * np.cumsum(w2 * theta) + delta**2 * np.cumsum(w2)
    return delta, np.sqrt(np.abs(spread)) / total


def long_sample(sample, log_density, draws=10**5):
    """Draws near the median, and sums the terms of a few draws at a time, so that they stay in the cache."""
    z = rng.standard_t(5, draws)
    theta = np.median(sample) + 1.5 * z / np.sqrt(len(sample))
    log_w = np.concatenate([log_density(sample - part[:, None]).sum(axis=1) for part in np.split(theta, draws // 4)])
    log_w += 3 * np.log1p(z * z / 5) - np.log1p(theta * theta)
    w = np.exp(log_w - log_w.max())
    return np.cumsum(w * theta) / np.cumsum(w)


def accept_reject():
    x = rng.standard_cauchy(N)
    keep = rng.random(N) * np.pi / (np.pi * (1 + x**2)) < np.exp(-((2 - x) ** 2) / 2) / (1 + x**2)
    return running(x[keep]), np.cumsum(keep) / np.arange(1, N + 1)


def walk(kappa, turning=False):
    angles = rng.vonmises(0, kappa, (SIDE, SIDE)) if kappa else rng.uniform(-np.pi, np.pi, (SIDE, SIDE))
    angles = angles.cumsum(axis=1) if turning else angles
    return spread_of(np.cos(angles).cumsum(axis=1) ** 2 + np.sin(angles).cumsum(axis=1) ** 2)


def spread_of(squared):
    return squared.mean(axis=0), squared.std(axis=0) / np.sqrt(SIDE)


def walk_of(model, **more):
    return Walk(model=model, steps=SIDE, walkers=SIDE, **more)


def over_cube(formula, dimensions, function):
    names = ", ".join("xyz"[:dimensions]) if dimensions <= 3 else f"x1..x{dimensions}"
    settings = Integration(formula=formula, over=f"{names} in [0, 1]", draws=N)
    return formula, lambda: running(function(*rng.random((dimensions, N)))), settings, 4


BOXES = [
    over_cube("4(x^2 + y^2 <= 1)", 2, lambda x, y: 4.0 * (x**2 + y**2 <= 1)),
    over_cube("x^0.3 cos(7x)/(2 + x)", 1, lambda x: x**0.3 * np.cos(7 * x) / (2 + x)),
    over_cube("erf(x - y) log(2 + x y)", 2, lambda x, y: special.erf(x - y) * np.log(2 + x * y)),
    over_cube("ifelse(x + y > z, sin(x z), y^3)", 3, lambda x, y, z: np.where(x + y > z, np.sin(x * z), y**3)),
    over_cube("sqrt(1 + sum((x1..x12)^2))", 12, lambda *x: np.sqrt(1 + sum(each**2 for each in x))),
]

TARGETS = [
    ("Default integrand", default_integrand, Integration(draws=N), 4),
    ("3-D Gaussian", gaussian, Integration(formula="exp(-(x^2+y^2+z^2))", over="x, y, z in [0, 1]", draws=N), 4),
    ("Bayes, Cauchy draws", bayes, Bayes(x=2, proposal="prior", draws=N), 6),
    ("Accept–reject", accept_reject, AcceptReject(parameters="a = 2", draws=round(N * 0.227389)), 4),
    ("2-D walk, κ = 0", lambda: walk(0), walk_of("heading"), 10),
    ("2-D walk, κ = 2", lambda: walk(2), walk_of("heading", kappa=2), 3),
    ("2-D walk, κ = 500", lambda: walk(500), walk_of("heading", kappa=500), 3),
]

OTHERS = [
    (
        "x^1.7 log(1 + x), x ~ Gamma(2, 1)",
        lambda: running((x := rng.standard_gamma(2, N)) ** 1.7 * np.log(1 + x)),
        Integration(formula="x^1.7 log(1 + x)", over="x ~ Gamma(2, 1)", draws=N),
    ),
    (
        "Importance, normal tail",
        lambda: running(np.exp(-((x := 4.5 + rng.standard_exponential(N)) ** 2) / 2 + x - 4.5) / np.sqrt(2 * np.pi)),
        Integration(formula="x > 4.5", over="x ~ N(0, 1)", proposal="4.5 + Exponential(1)", draws=N),
    ),
    *(
        (f"Default integrand, {m}", default_integrand, Integration(method=m, draws=N))
        for m in ("antithetic", "stratified", "control", "sobol", "adaptive")
    ),
    ("Turning walk, κ = 2", lambda: walk(2, turning=True), walk_of("turning", kappa=2)),
    (
        "±1 walk, p = 0.6",
        lambda: spread_of(np.where(rng.random((SIDE, SIDE)) < 0.6, 1.0, -1.0).cumsum(axis=1) ** 2),
        walk_of("simple", p=0.6),
    ),
    (
        "Lattice walk",
        lambda: spread_of(
            (np.array([[1.0, -1, 0, 0], [0, 0, 1, -1]])[:, rng.integers(4, size=(SIDE, SIDE))].cumsum(axis=2) ** 2).sum(
                axis=0
            )
        ),
        walk_of("lattice"),
    ),
    (
        "Brownian walk",
        lambda: spread_of((rng.standard_normal((2, SIDE, SIDE)).cumsum(axis=2) ** 2).sum(axis=0)),
        walk_of("brownian"),
    ),
    (
        "Laplace draws, with a histogram",
        lambda: (running(x := rng.laplace(size=N)), np.histogram(x, 80, (-8, 8))),
        Distributions(distributions="Laplace(0, 1)", draws=N),
    ),
]

LONG_SAMPLES = [
    ("Cauchy", 3 + rng.standard_cauchy(10_000), lambda d: -np.log1p(d * d)),
    ("Laplace", rng.laplace(3, 1, 10_000), lambda d: -np.abs(d)),
]


@cache
def script_time(script):
    return best(script, 2)


def main():
    table("Draws a second, 2^24 draws", "Job", "Script, M/s", "mcgui, M/s", "Ratio", "Target")
    for name, script, settings, *target in TARGETS + BOXES + OTHERS:
        with np.errstate(all="ignore"):
            theirs, ours = script_time(script), best(lambda settings=settings: run(settings))
        row(
            name,
            f"{N / theirs / 1e6:.0f}",
            f"{N / ours / 1e6:.0f}",
            f"{theirs / ours:.1f}×",
            f"{target[0] if target else 3}×",
        )

    table("Bayes with 10,000 observations, 10^5 draws", "Likelihood", "Script", "mcgui", "Ratio", "Target")
    for family, sample, log_density in LONG_SAMPLES:
        settings = Bayes(x=list(sample), likelihood=f"{family}(theta, 1)", proposal="fitted")
        theirs, ours = best(partial(long_sample, sample, log_density), 2), best(partial(run, settings))
        row(family, f"{theirs:.2f} s", f"{ours:.2f} s", f"{theirs / ours:.1f}×", "2×")

    table("Small jobs, warm", "Job", "Time", "Target")
    fresh = [
        seconds(lambda k=k: run(Integration(formula=f"exp(-{k}x) sqrt(1 + x^{k})", draws=10**4))) for k in range(2, 13)
    ]
    row("10^4 draws of a new formula, with its exact value", f"{np.median(fresh) * 1e3:.0f} ms", "20 ms")
    small = best(lambda: run(Simulation(model="U ~ U(0, 1); X = -log(U)", draws=10**4)))
    row("10^4 runs of a simulation, with its exact values", f"{small * 1e3:.0f} ms", "")
    row("Repeat ×200 of the default integral", f"{best(lambda: run(Integration(repeats=200))):.2f} s", "2 s")
    row(
        "A sweep of δ(x) at 49 values, 10^5 draws each",
        f"{best(lambda: run(Bayes(x='-6..6', proposal='likelihood')), 1):.2f} s",
        "",
    )
    sample = list(rng.normal(3, 1, 10_000))
    row("Bayes with 10,000 normal observations", f"{best(lambda: run(Bayes(x=sample))):.2f} s", "")
