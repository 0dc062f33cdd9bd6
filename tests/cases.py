"""Problems with known answers (closed forms or high-precision quadrature), and a count of how intervals fare."""

import json
from dataclasses import dataclass
from pathlib import Path

from mcgui import run
from mcgui.experiments import EXPERIMENTS

CASES = {case["name"]: case for case in json.loads(Path(__file__).with_name("cases.json").read_text(encoding="utf-8"))}
METHODS = ["plain", "antithetic", "stratified", "control", "sobol", "adaptive"]


def named(experiment=None, *kinds):
    return [
        name
        for name, case in CASES.items()
        if experiment in (None, case["experiment"]) and (not kinds or case["kind"] in kinds)
    ]


def settings_of(name, **more):
    case = CASES[name]
    return EXPERIMENTS[case["experiment"]](**case["settings"] | more)


@dataclass
class Count:
    runs: int = 0
    stated: int = 0
    held: int = 0

    def add(self, estimate, truth):
        self.runs += 1
        if estimate.low is not None:
            self.stated += 1
            # The true values are known to 15 digits.
            slack = 0 if truth is None else 1e-14 * abs(truth)
            self.held += truth is not None and estimate.low - slack <= truth <= estimate.high + slack

    @property
    def coverage(self):
        return self.held / self.stated

    @property
    def missed(self):
        return (self.stated - self.held) / self.runs


def count_intervals(make_settings, truths, seeds):
    """A `Count` for each (estimate name, case) that has a true value."""
    counts = {}
    for seed in seeds:
        for estimate in run(make_settings(seed)).estimates:
            if estimate.name in truths and estimate.name != "bound":
                counts.setdefault((estimate.name, estimate.case), Count()).add(estimate, truths[estimate.name])
    return counts


def count_case(name, seeds, **more):
    return count_intervals(lambda seed: settings_of(name, seed=seed, **more), CASES[name]["expect"], seeds)
