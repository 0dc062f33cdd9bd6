"""Every tab through the window, the command line and Python, on inputs that nothing else uses.

Each route has its own process, so that none finds another's exact values. The window and Python have run the tab's
first example, while a command pays for starting up.
"""

import multiprocessing
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from itertools import cycle

import numpy as np

from mcgui import AcceptReject, Bayes, Chains, Classifiers, Distributions, Integration, Simulation, Walk, run
from mcgui.experiments import EXPERIMENTS
from mcgui.files.experiment import Saved
from tests.benchmarks.timing import as_installed, row, table


def two_rings(rows):
    rng, kind = np.random.default_rng(5), np.arange(rows) % 2
    places = (1 + kind + rng.normal(0, 0.4, rows)) * np.exp(1j * rng.uniform(0, 4, rows))
    return "u,v,ring\n" + "\n".join(f"{z.real:.2f},{z.imag:.2f},{'ab'[k]}" for z, k in zip(places, kind, strict=True))


SAMPLERS = "metropolis, independence, gibbs, slice, langevin, hmc"
STOCK = "demand[1..30] ~ Poisson(4)\ndelivery ~ Binomial(150, 0.85)\nshort = max(sum(demand) - delivery, 0)"
INPUTS = (
    (
        Integration(formula="log(2 + sin(3x)) / (1 + x^3)", over="x in [0, 4]", draws=20_000),
        Integration(formula="sqrt(1 + x y + z^2) cos(w - x)", over="x, y, z, w in [0, 2]", draws=5 * 10**7),
    ),
    (
        Bayes(x="1.3", prior="Laplace(0, 2)", likelihood="Logistic(theta, 1)", draws=20_000),
        Bayes(x="2, 5, 11", prior="LogNormal(1, 0.7)", likelihood="Poisson(theta)", draws=10**7),
    ),
    (
        AcceptReject(target="x^2 (1 - x) (2 + cos(9x))", over="x in [0, 1]", candidate="Beta(2, 1.5)", parameters=""),
        AcceptReject(target="exp(-x^4 + x^2)", candidate="Normal(0, 1.1)", parameters="", draws=2 * 10**7),
    ),
    (
        Walk(model="lattice", steps=700, walkers=300),
        Walk(model="typed", rule="x = x - 0.1 sin(x) + Laplace(0, 0.4)", steps=1500, walkers=60_000),
    ),
    (
        Chains(target="exp(-x^4/4 - (y - x)^2)", over="x, y in R", sampler=SAMPLERS, chains=32, iterations=100),
        Chains(
            model="a ~ Normal(0, 3); b ~ Normal(0, 3); y ~ Poisson(exp(a + b t))",
            data={"t": np.linspace(-1, 1, 200).round(2), "y": np.random.default_rng(6).poisson(3, 200)},
            iterations=1500,
        ),
    ),
    (
        Simulation(model="A ~ Weibull(1.5, 2); B ~ Gamma(3, 1); life = min(A, B)", draws=20_000),
        Simulation(model=STOCK, draws=10**6),
    ),
    (
        Distributions(distributions="Gumbel(1, 2); Poisson(6)", draws=5000),
        Distributions(distributions="Weibull(0.8, 1); Logistic(0, 1); Beta(2, 7)", draws=10**7),
    ),
    (Classifiers(data=two_rings(60), splits=50), Classifiers(data=two_rings(1000), splits=60)),
)
JOBS = [settings for pair in INPUTS for settings in pair]


def timed(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def in_python():
    for kind in EXPERIMENTS.values():
        run(kind(), at=1)
    return [timed(lambda settings=settings: run(settings)) for settings in JOBS]


def in_window():
    """The seconds from each request to its first picture, and to its last with the problem typeset."""
    from tests.benchmarks.window import opened, shown_window, spin

    times = []
    with shown_window() as window:
        for settings in JOBS:
            if settings.experiment not in window.tabs or not times:
                window.show_tab(settings.experiment)
                opened(window, window.tab.editor.first_example)
            player, start = window.tab.player, time.perf_counter()
            window.open(Saved(settings, at=1))
            player.finish()
            spin(lambda player=player: not player.awaited)
            first = time.perf_counter() - start
            spin(lambda player=player: player.is_settled and player.problem)
            assert window.tab.frame.is_end and player.snapshot.study.settings == settings
            times.append((first, time.perf_counter() - start))
    return times


def on_command_line(settings):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.values().items()]
    command = [sys.executable, "-m", "mcgui", "run", settings.experiment, *flags]
    return timed(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))


def in_new_process(route):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(route).result()


def load_libraries():
    """Imports all that the routes will, so that none of them pays for writing bytecode."""
    import_module("tests.benchmarks.window")
    import_module("mcgui.cli")
    import_module("ziamath")
    for small, _ in INPUTS:
        run(small, at=1)


def main():
    table("Every tab, by each route", "Tab", "Input", "Python", "Command", "Window", "Its first picture")
    with as_installed():
        _, python, window = map(in_new_process, (load_libraries, in_python, in_window))
        for settings, size, alone, (first, last) in zip(JOBS, cycle(("small", "large")), python, window):
            row(settings.title, size, *(f"{each:.2f} s" for each in (alone, on_command_line(settings), last, first)))
