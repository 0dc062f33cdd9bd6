"""Wrong intervals on the hard cases, with the gross-miss rule off: python -m tests.benchmarks.hard_coverage."""

import argparse
import math
import os
from concurrent.futures import ProcessPoolExecutor

from mcgui import SettingsError
from mcgui.statistics import checks
from tests.cases import HARD_CASES, count_case, methods_for

MOST_WRONG = 0.08
SCREENING = 25  # seeds; a method that states no interval on any of them is run no further


def measure(job):
    name, sizes, seeds = job
    checks._GROSS_MISS = math.inf
    rows = []
    for draws in sizes:
        for more in methods_for(name):
            try:
                counts = count_case(name, range(1, SCREENING + 1), draws=draws, **more)
            except SettingsError:
                assert HARD_CASES[name]["kind"] == "no value"
                continue
            if any(count.stated for count in counts.values()):
                counts = count_case(name, range(1, seeds + 1), draws=draws, **more)
            rows += [(name, more.get("method", key[0]), draws, count) for key, count in counts.items()]
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=400)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10**4, 10**5])
    parser.add_argument("--only", default="", help="part of the name of a case")
    parser.add_argument("--processes", type=int)
    options = parser.parse_args()
    os.environ["MCGUI_THREADS"] = "1"
    jobs = [(name, options.sizes, options.seeds) for name in HARD_CASES if options.only in name]
    stated = []
    with ProcessPoolExecutor(options.processes) as pool:
        for rows in pool.map(measure, jobs):
            for name, method, draws, count in (row for row in rows if row[-1].stated):
                stated.append(count)
                mark = " over the limit" * (count.missed > MOST_WRONG)
                print(f"{name}, {method}, {draws:,}: stated {count.stated}, wrong {count.missed:.1%}{mark}", flush=True)
    coverage = sum(count.held for count in stated) / sum(count.stated for count in stated)
    print(f"{len(jobs)} cases: {coverage:.1%} of stated intervals held; most wrong {max(c.missed for c in stated):.1%}")


if __name__ == "__main__":
    main()
