"""Seconds to an effective sample size of 10,000, warm-up included, against CmdStan and JAGS on the same cores.

The variable CMDSTAN names CmdStan's folder, and `jags` is on the PATH. Compiling Stan's models is left out.
"""

import math
import os
import shutil
import time
from dataclasses import replace
from functools import partial
from itertools import combinations
from statistics import geometric_mean

import mcgui
from tests.benchmarks.chain_models import LARGE, SMALL
from tests.benchmarks.chain_peers import CORES, Timed, plain, run_jags, run_stan
from tests.benchmarks.timing import forget, row, table

ESS = 10_000
MARGIN = 1.04  # an estimate of the ESS is noisy, so a run aims a little high
OVERSHOOT = 1.15  # a run that goes further past the ESS than this is tried shorter
ATTEMPTS = 8
LONGEST_SECONDS = 30  # the time of a longer run is extrapolated
SHORTEST = 10  # iterations; so few that the time is that of the warm-up
MOST_ERRORS_APART = 5  # chance gives up to about 4 among the 300 pairs of means of the largest model


def run_mcgui(posterior, iterations):
    forget()
    start = time.perf_counter()
    estimates = mcgui.run(mcgui.Chains(model=posterior.mcgui, data=posterior.columns, iterations=iterations)).estimates
    seconds = time.perf_counter() - start
    ess = min(each.value or 0 for each in estimates if each.name == "effective sample size")
    means = [each for each in estimates if each.name == "mean"]
    stated = {plain(each.case): (each.value, each.se) for each in means if each.low is not None}
    return Timed(seconds, ess, stated, "" if len(stated) == len(means) else "withheld")


def extrapolated(sample, capped):
    warmup = min(sample(SHORTEST).seconds, capped.seconds)
    seconds = warmup + (capped.seconds - warmup) * ESS / capped.ess
    return replace(capped, seconds=seconds, remark=f"extrapolated from an ESS of {capped.ess:,.0f}")


def time_to_ess(sample, iterations):
    """Returns the best of three timings of the shortest run found that reaches the ESS with its errors stated."""
    enough = {}
    for _ in range(ATTEMPTS):
        timed = sample(iterations)
        growth = MARGIN * ESS / timed.ess if timed.ess else 2
        if timed.remark:
            growth = max(growth, 1.5)
        elif timed.ess >= ESS:
            enough[iterations] = timed
            if timed.ess < OVERSHOOT * ESS:
                break
        elif timed.seconds > LONGEST_SECONDS / 2:
            return extrapolated(sample, timed)
        iterations = max(SHORTEST, math.ceil(iterations * min(growth, max(1, LONGEST_SECONDS / timed.seconds))))
    if not enough:
        return replace(timed, seconds=math.inf, remark=timed.remark or "fell short")
    iterations = min(enough)
    timed = enough[iterations]
    repeats = 2 if timed.seconds < LONGEST_SECONDS / 10 else 0
    return min([timed, *(sample(iterations) for _ in range(repeats))], key=lambda each: each.seconds)


def time_peers(posterior):
    """Returns CmdStan's result with its better metric, and that of JAGS."""
    by_metric = {metric: time_to_ess(partial(run_stan, posterior, metric), 2000) for metric in ("diag_e", "dense_e")}
    metric, stan = min(by_metric.items(), key=lambda pair: pair[1].seconds)
    return replace(stan, remark=f"{metric} {stan.remark}".strip()), time_to_ess(partial(run_jags, posterior), 2000)


def errors_apart(results):
    """Returns the widest gap between two programs' means of an unknown, in standard errors."""
    gaps = []
    for first, second in combinations([each.means for each in results], 2):
        if first.keys() != second.keys():
            return math.inf
        for name, (mean, se) in first.items():
            other, other_se = second[name]
            gaps.append(abs(mean - other) / math.hypot(se, other_se))
    return max(gaps)


def cell(timed):
    return f"{timed.seconds:.3g}" + (f" ({timed.remark})" if timed.remark else "")


def compare(title, posteriors):
    """Prints a table, and returns the better peer's time over ours for each model."""
    table(title, "Model", "CmdStan, s", "JAGS, s", "mcgui, s", "Ratio", "Means apart, in errors")
    ratios = []
    for posterior in posteriors:
        stan, jags = time_peers(posterior)
        ours = time_to_ess(partial(run_mcgui, posterior), 100)
        ratios.append(min(stan.seconds, jags.seconds) / ours.seconds)
        gap = errors_apart([stan, jags, ours])
        agreement = f"{gap:.1f} (they disagree)" if gap > MOST_ERRORS_APART else f"{gap:.1f}"
        row(posterior.name, *map(cell, (stan, jags, ours)), f"{ratios[-1]:.1f}×", agreement)
    return ratios


def main():
    if "CMDSTAN" not in os.environ or not shutil.which("jags"):
        print("\nMarkov chains are left out: they need `jags` on the PATH, and CmdStan's folder in CMDSTAN.")
        return
    ratios = compare(f"Markov chains, to an effective sample size of {ESS:,} on {CORES} cores", SMALL)
    every = ratios + compare("Markov chains, large models", LARGE)
    small, overall = (geometric_mean(each) if all(each) else 0 for each in (ratios, every))
    print(f"\nGeometric mean {overall:.1f}× (target 3×), and {small:.1f}× over the small models alone.")
    print(f"The least is {min(every):.1f}× (target 1.2×).")
