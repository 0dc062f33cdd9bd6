"""How often intervals are stated, and hold: python -m tests.benchmarks.coverage [--seeds N] [--only TEXT]."""

import argparse
import os
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor

from mcgui import Integration, run
from tests.benchmarks.timing import row, table
from tests.cases import CASES, METHODS, count_case, named, settings_of


def jobs(sizes):
    for name, case in CASES.items():
        if case["kind"] == "refused":
            continue
        if case["experiment"] == "walk":
            yield name, {"walkers": settings_of(name).walkers}
            continue
        more = {"integration": {"method": case["settings"].get("method", METHODS)}, "bayes": {"pairing": "both"}}
        for draws in sizes:
            yield name, {"draws": draws, **more.get(case["experiment"], {})}


def measure(job):
    name, more, seeds = job
    return name, more.get("draws") or more["walkers"], count_case(name, range(1, seeds + 1), **more)


def summarise(results):
    groups, faults = defaultdict(list), []
    for name, size, counts in results:
        case = CASES[name]
        for (estimate, variant), count in counts.items():
            method = variant if case["experiment"] == "integration" else f"{case['experiment']}: {estimate}"
            groups[method, size].append((case["kind"] == "ordinary", count))
            least = 0.9 if case["experiment"] == "integration" and variant != "plain" else 0.95
            if count.missed > 0.08 or (
                case["kind"] == "ordinary" and (count.stated < least * count.runs or count.coverage < 0.92)
            ):
                faults.append(f"{name}, {estimate}, {variant}, {size:,}: {count}")
    table("Coverage", "Method", "Size", "Least stated", "Pooled coverage", "Least coverage", "Most missed, any case")
    for (method, size), rows in groups.items():
        ordinary = [count for is_ordinary, count in rows if is_ordinary and count.stated]
        if ordinary:
            stated, coverage = min(c.stated / c.runs for c in ordinary), min(c.coverage for c in ordinary)
            pooled = sum(c.held for c in ordinary) / sum(c.stated for c in ordinary)
            row(
                method,
                f"{size:,}",
                *(f"{share:.1%}" for share in (stated, pooled, coverage, max(c.missed for _, c in rows))),
            )
    print("\nBelow the targets:", *faults or ["none"], sep="\n  ")


def others(seeds):
    print()
    for estimate in run(Integration(repeats=max(seeds, 2))).estimates[1:]:
        print(f"Default integral, {estimate.name}: {estimate.notes[0]}")
    print("gamma_5 at 10^6 draws:", *count_case("gamma_5", range(1, seeds + 1), draws=10**6).values())
    for name, precision in (("toy_cos50_sin20", 0.02), ("two_bumps", 0.003), ("t5_exp_minus_x2", 0.001)):
        print(f"{name} to ±{precision}:", *count_case(name, range(1, seeds + 1), precision=precision).values())
    lacking = [
        n
        for n in named("integration", "ordinary", "hard", "infinite variance")
        if run(settings_of(n, draws=100)).estimates[0].exact is None
    ]
    print("No exact value:", ", ".join(lacking))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=400)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10**4, 10**5])
    parser.add_argument("--only", default="", help="part of the name of a case or an experiment")
    options = parser.parse_args()
    os.environ["MCGUI_THREADS"] = "1"
    chosen = [
        (name, more, options.seeds)
        for name, more in jobs(options.sizes)
        if options.only in name + CASES[name]["experiment"]
    ]
    with ProcessPoolExecutor() as pool:
        summarise(list(pool.map(measure, chosen)))
    if not options.only:
        others(options.seeds)


if __name__ == "__main__":
    main()
