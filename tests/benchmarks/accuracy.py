"""Time to a given true error, against vegas and SciPy's qmc_quad.

The error to reach is the one that the better peer has after 2^20 evaluations. Each solver's budget doubles until
its root-mean-square error over eight seeds is below that, and the time is interpolated on log axes.
"""

import numpy as np
import vegas
from scipy.integrate import qmc_quad
from scipy.stats import qmc

from mcgui import run
from tests.benchmarks.timing import row, seconds, table
from tests.cases import CASES, settings_of

SEEDS = range(1, 9)
INTEGRANDS = {
    "toy_cos50_sin20": (1, lambda x: (np.cos(50 * x[0]) + np.sin(20 * x[0])) ** 2),
    "genz_oscillatory_3d": (3, lambda x: np.cos(np.pi / 2 + 1.5 * x[0] + 3 * x[1] + 4.5 * x[2])),
    "genz_product_peak_4d": (4, lambda x: 1 / (1 / 25 + (x - 0.5) ** 2).prod(axis=0)),
    "genz_corner_peak_5d": (5, lambda x: (1 + x.sum(axis=0)) ** -6.0),
    "genz_gaussian_6d": (6, lambda x: np.exp(-4 * ((x - 0.5) ** 2).sum(axis=0))),
    "genz_continuous_8d": (8, lambda x: np.exp(-2 * np.abs(x - 0.5).sum(axis=0))),
    "genz_discontinuous_10d": (10, lambda x: (x[0] < 0.5) * (x[1] < 0.75) * np.exp(0.5 * x.sum(axis=0))),
}


def solvers(name):
    d, f = INTEGRANDS[name]

    def with_vegas(n, seed):
        integrator = vegas.Integrator([[0, 1]] * d, ran_array_generator=np.random.default_rng(seed).random)
        batch = vegas.rbatchintegrand(f)
        integrator(batch, nitn=5, neval=n // 20)
        return integrator(batch, nitn=5, neval=3 * n // 20).mean

    def with_qmc(n, seed):
        points = qmc.Sobol(d, bits=52 if d == 1 else 30, seed=seed)
        return qmc_quad(lambda x: f(np.reshape(x, (d, -1))), [0] * d, [1] * d, n_points=n // 8, qrng=points).integral

    def ours(method):
        return lambda n, seed: run(settings_of(name, method=method, draws=n, seed=seed)).estimates[0].value

    return {"vegas": with_vegas, "qmc_quad": with_qmc, "sobol": ours("sobol"), "adaptive": ours("adaptive")}


def trial(solve, n, truth):
    values = []
    times = [seconds(lambda seed=seed: values.append(solve(n, seed))) for seed in SEEDS]
    return np.median(times), np.sqrt(np.mean((np.array(values) / truth - 1) ** 2))


def time_to(solve, target, truth, patience):
    previous = None
    for power in range(12, 27):
        time, error = trial(solve, 2**power, truth)
        if error <= target * (1 + 1e-9):
            if previous is None:
                return time
            share = np.log(previous[1] / target) / np.log(previous[1] / error)
            return previous[0] * (time / previous[0]) ** share
        if time > patience:
            break
        previous = time, error
    return np.inf


def main():
    table(
        "Time to a given true error", "Integrand", "Relative error", "vegas", "qmc_quad", "sobol", "adaptive", "Ratio"
    )
    ratios = []
    for name in INTEGRANDS:
        truth, all_solvers = CASES[name]["expect"]["integral"], solvers(name)
        patience, target = min(
            (trial(all_solvers[peer], 2**20, truth) for peer in ("vegas", "qmc_quad")), key=lambda t: t[1]
        )
        times = [time_to(solve, target, truth, 2.5 * patience) for solve in all_solvers.values()]
        ratios.append(min(times[:2]) / min(times[2:]))
        row(
            name,
            f"{target:.0e}",
            *(f"{t * 1e3:.0f} ms" if t < np.inf else "slower" for t in times),
            f"{ratios[-1]:.1f}×",
        )
    row("Geometric mean (target 4×, none below 1×)", *[""] * 5, f"{np.exp(np.mean(np.log(ratios))):.1f}×")
