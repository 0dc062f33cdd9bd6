"""Typed walks through `run`, against the script that a user would write: a loop over steps, vectorised over walkers."""

import numpy as np

from mcgui import Walk, run
from tests.benchmarks.simulations import number
from tests.benchmarks.timing import best, row, table

rng = np.random.default_rng(1)
WALKERS = 200_000


def autoregression(steps):
    x = np.full(WALKERS, 2.0)
    for _ in range(steps):
        x = 0.9 * x + rng.standard_normal(WALKERS)
    return number(x)


def asian_option(steps):
    price, total = np.full(WALKERS, 100.0), np.zeros(WALKERS)
    for _ in range(steps):
        price = price * np.exp(0.0001 + 0.0126 * rng.standard_normal(WALKERS))
        total += price
    return number(np.maximum(total / steps - 100, 0))


def coin(steps):
    x = np.zeros(WALKERS)
    for _ in range(steps):
        x += 2 * (rng.random(WALKERS) < 0.6) - 1
    return number(x)


def flight(steps):
    x = np.zeros(WALKERS)
    for _ in range(steps):
        x += rng.standard_cauchy(WALKERS)
    return number(x)


def urn(steps):
    x = np.zeros(WALKERS)
    for _ in range(steps):
        x += 1 - 2 * (rng.random(WALKERS) < x / 50)
    return number(x)


def wright_fisher(steps):
    x = np.full(WALKERS, 30)
    for _ in range(steps):
        x = rng.binomial(100, x / 100)
    return number(x)


def dice(steps):
    x = np.zeros(WALKERS)
    for _ in range(steps):
        x += rng.integers(1, 7, WALKERS)
    return number(x)


def until(steps, x, move, is_over):
    """Stopped walkers are masked, and the loop ends with the last of them."""
    going, times = np.ones(WALKERS, dtype=bool), np.zeros(WALKERS)
    for _ in range(steps):
        x += going * move()
        times += going
        going &= ~is_over(x)
        if not going.any():
            break
    return number(times)


def ruin(steps):
    def move():
        return np.where(rng.random(WALKERS) < 18 / 38, 1.0, -1.0)

    return until(steps, np.full(WALKERS, 10.0), move, lambda x: (x == 0) | (x == 20))


def passage(steps):
    return until(steps, np.zeros(WALKERS), lambda: rng.normal(0.1, 1, WALKERS), lambda x: x >= 3)


def race(steps):
    return until(steps, np.zeros(WALKERS), lambda: rng.integers(1, 7, WALKERS), lambda x: x >= 1000)


OPTION = "S = S exp(0.0001 + 0.0126 Normal(0, 1)); T = T + S"
JOBS = [
    ("Autoregression", autoregression, 500, ("x = 2", "x = 0.9 x + Normal(0, 1)", None, "x"), 2),
    ("Asian option", asian_option, 250, ("S = 100; T = 0", OPTION, None, "max(T/n - 100, 0)"), 2),
    ("Biased coin", coin, 1000, ("x = 0", "x = x + 2 Bernoulli(0.6) - 1", None, "x"), 2),
    ("Cauchy flight", flight, 250, ("x = 0", "x = x + Cauchy(0, 1)", None, "x"), 2),
    ("Ehrenfest urn", urn, 1000, ("x = 0", "x = x + 1 - 2 Bernoulli(x/50)", None, "x"), 2),
    ("Wright–Fisher", wright_fisher, 100, ("x = 30", "x = Binomial(100, x/100)", None, "x"), 2),
    ("Dice", dice, 1000, ("x = 0", "x = x + DiscreteUniform(1, 6)", None, "x"), 2),
    ("Dice, to 1,000", race, 1000, ("x = 0", "x = x + DiscreteUniform(1, 6)", "x >= 1000", "n"), 2),
    ("Gambler's ruin", ruin, 5000, ("x = 10", "x = x + 2 Bernoulli(18/38) - 1", "x == 0 or x == 20", "n"), 5),
    ("First passage", passage, 1000, ("x = 0", "x = x + Normal(0.1, 1)", "x >= 3", "n"), 5),
]


def main():
    table(f"Typed walks of {WALKERS:,} walkers", "Job", "Steps", "Script", "mcgui", "Ratio", "Target")
    for name, script, steps, (start, rule, stop, show), target in JOBS:
        settings = Walk(start=start, rule=rule, stop=stop, show=show, steps=steps, walkers=WALKERS)
        theirs = best(lambda script=script, steps=steps: script(steps), 2)
        ours = best(lambda settings=settings: run(settings))
        row(name, f"{steps:,}", f"{theirs:.2f} s", f"{ours:.2f} s", f"{theirs / ours:.1f}×", f"{target}×")
    alone = best(lambda: run(Walk(start="x = 0", rule="x = 0.9 x + Normal(0, 1)", steps=10**5, walkers=1)))
    row("Autoregression, one walker", "100,000", "", f"{alone:.2f} s", "", "2 s")
