"""How often the intervals of Markov chains are stated, and hold: python -m tests.benchmarks.chain_coverage."""

import argparse
import json
import os
import re
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import mcgui
from mcgui.statistics.estimate import Estimate
from tests.benchmarks.timing import row, table
from tests.cases import CHAIN_CASES, Count

LEAST_STATED = 0.95
LEAST_COVERAGE = 0.92
MOST_MISSED = 0.08
OPTIMUM_TOLERANCE = 1e-4
REASON_LENGTH = 90


@dataclass
class Record(Count):
    """How one estimate fared over the seeds."""

    truth: float | None = None
    reasons: Counter = field(default_factory=Counter)

    def add(self, estimate):
        super().add(estimate, self.truth)
        if estimate.low is None:
            # Without its figures, one reason reads the same in every run.
            reason = re.sub(r"\d+(?:[.,]\d+)*", "#", next(iter(estimate.notes), "no reason is given"))
            self.reasons[reason[:REASON_LENGTH]] += 1


def read_cases(path):
    """Returns a file's cases of chains. A table that is named by a path lies beside the file."""
    content = json.loads(path.read_text(encoding="utf-8"))
    cases = content["cases"] if isinstance(content, dict) else content
    cases = [case for case in cases if case["experiment"] == "chains"]
    for settings in (case["settings"] for case in cases):
        if isinstance(settings.get("data"), str) and settings["data"].endswith(".csv"):
            settings["data"] = str(path.parent / settings["data"])
    return cases


def shown(case):
    return [formula.strip() for formula in case["settings"].get("show", "").split(";")]


def truths(case):
    """Returns the true values by the estimate's name and its place in `show`, or None for one of the whole run."""
    found = {}
    for name, expected in case["expect"].items():
        if name in ("acceptance rate", "maximum"):
            found[name, None] = expected
        else:
            found |= {
                (name, place): expected[place] if isinstance(expected, list) else expected
                for place in range(len(shown(case)))
            }
    return found


def estimates_of(case, seed):
    """Returns one run's estimates, keyed as `truths` are. A refusal withholds them all."""
    try:
        estimates = mcgui.run(mcgui.Chains(**case["settings"], seed=seed)).estimates
    except mcgui.SettingsError as error:
        estimates, note = [], f"refused: {error}"
    else:
        note = "there is no such estimate"
    formulas = list(dict.fromkeys(each.case for each in estimates))
    found = {(each.name, formulas.index(each.case)): each for each in estimates}
    found |= {(each.name, None): each for each in estimates}
    # A condition has no mean and a number has no probability, so nothing is counted for those.
    wanted = [key for key, truth in truths(case).items() if key in found or truth is not None or not estimates]
    return {key: found.get(key) or Estimate(key[0], "", None, notes=(note,)) for key in wanted}


def as_interval(optimum):
    if optimum.value is None:
        return optimum
    low, high = optimum.value - OPTIMUM_TOLERANCE, optimum.value + OPTIMUM_TOLERANCE
    return Estimate(optimum.name, optimum.case, optimum.value, low=low, high=high)


def measure(job):
    """Returns a case's records by label, and the seconds of one run."""
    case, seeds = job
    records, start = {}, time.process_time()
    for seed in range(1, seeds + 1):
        try:
            estimates = estimates_of(case, seed)
        except Exception as error:  # one crash should not cost the other cases' results
            return f"seed {seed} raised {error!r}", 0
        for (name, place), estimate in estimates.items():
            label = name if place is None else f"{name} of {shown(case)[place]}"
            record = records.setdefault(label, Record(truth=truths(case)[name, place]))
            record.add(as_interval(estimate) if case["kind"] == "optimum" else estimate)
    return records, (time.process_time() - start) / seeds


def is_below_target(kind, record):
    if kind == "no value":
        return record.stated > 0
    if kind == "optimum":
        return record.held < record.runs
    if record.missed > MOST_MISSED:
        return True
    if kind == "ordinary" and record.truth is not None:
        return record.stated < LEAST_STATED * record.runs or record.coverage < LEAST_COVERAGE
    return False


def shares(count):
    return f"{count.stated / count.runs:.1%}", f"{count.coverage:.1%}" if count.stated else "", f"{count.missed:.1%}"


def report(cases, results):
    table("Chains", "Case", "Kind", "Estimate", "Stated", "Coverage", "Missed", "Seconds", "Commonest reason")
    by_kind, faults = defaultdict(list), []
    for case, (records, seconds) in zip(cases, results, strict=True):
        name, kind = case["name"], case["kind"]
        if isinstance(records, str):
            faults.append(f"{name}: {records}")
            continue
        for label, record in records.items():
            reason = max(record.reasons, key=record.reasons.get, default="")
            row(name, kind, label, *shares(record), f"{seconds:.2f}", reason)
            by_kind[kind].append(record)
            if is_below_target(kind, record):
                faults.append(f"{name} ({kind}), {label}: {record.stated} of {record.runs} stated, {record.held} held")
    table("Pooled", "Kind", "Stated", "Coverage", "Missed")
    for kind, records in by_kind.items():
        totals = (sum(getattr(each, part) for each in records) for part in ("runs", "stated", "held"))
        row(kind, *shares(Count(*totals)))
    print("\nBelow the targets:", *faults or ["none"], sep="\n  ")


def hide_exact_values():
    """Makes every problem look too large for quadrature, wherever the function has been imported."""
    from mcgui.reference.posterior.exact import ExactValues, exact_values

    for name, module in list(sys.modules.items()):
        if name.startswith("mcgui") and vars(module).get("exact_values") is exact_values:
            module.exact_values = lambda target, *_: tuple(ExactValues() for _ in target.shown)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--only", nargs="+", default=[""], help="parts of the names of cases, or kinds")
    parser.add_argument("--cases", type=Path, help="a file to use in place of tests/chain_cases.json")
    parser.add_argument("--no-exact", action="store_true", help="judge the chains with no exact values to lean on")
    parser.add_argument("--processes", type=int)
    options = parser.parse_args()
    os.environ["MCGUI_THREADS"] = "1"
    cases = read_cases(options.cases) if options.cases else CHAIN_CASES.values()
    cases = [case for case in cases if any(text in case["name"] or text == case["kind"] for text in options.only)]
    with ProcessPoolExecutor(options.processes, initializer=hide_exact_values if options.no_exact else None) as pool:
        report(cases, pool.map(measure, [(case, options.seeds) for case in cases]))


if __name__ == "__main__":
    main()
