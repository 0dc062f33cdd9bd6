"""Problems with known answers (closed forms or high-precision quadrature), and a count of how intervals fare."""

import json
from dataclasses import dataclass
from pathlib import Path

from mcgui import run
from mcgui.experiments import EXPERIMENTS


def _read(*files):
    texts = [Path(__file__).with_name(file).read_text(encoding="utf-8") for file in files]
    return {case["name"]: case for text in texts for case in json.loads(text)}


CASES = _read("cases.json")
# Built to hide a part from the draws, or to break the arithmetic.
HARD_CASES = _read("hard_cases.json", "fault_cases.json")
CHAIN_CASES = _read("chain_cases.json")
METHODS = ["plain", "antithetic", "stratified", "control", "sobol", "adaptive"]


def named(experiment=None, *kinds):
    return [
        name
        for name, case in CASES.items()
        if experiment in (None, case["experiment"]) and (not kinds or case["kind"] in kinds)
    ]


def methods_for(name):
    """Every method that can take a hard case, as settings."""
    case = HARD_CASES[name]
    if case["experiment"] != "integration":
        return [{}]
    return [{"method": method} for method in (["importance"] if "proposal" in case["settings"] else METHODS)]


def settings_of(name, **more):
    case = (CASES | HARD_CASES)[name]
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
    return count_intervals(
        lambda seed: settings_of(name, seed=seed, **more), (CASES | HARD_CASES)[name]["expect"], seeds
    )
