"""Each safeguard of an interval, with a problem on which the interval fails without it."""

import math

import pytest

from mcgui import AcceptReject, Bayes, Classifiers, Integration, Walk, run
from tests.cases import METHODS, count_intervals

LINE, SQUARE, CUBE_4, NORMAL_4 = "x in [0, 1]", "x, y in [0, 1]", "x1..x4 in [0, 1]", "x1..x4 ~ N(0, 1)"
HIDDEN_PEAK = "x + 100 exp(-20000((x - 0.3)^2 + (y - 0.6)^2))"
SMALL_PEAK = "x + y + 3 exp(-5000((x - 0.3)^2 + (y - 0.6)^2))"
UNSEEN_PEAK = "x1 + 1e8 exp(-10000 sum((x1..x4 - 0.3)^2))"
LOW_PEAK = "sum(x1..x4) + exp(-1e5 sum((x1..x4 - 0.3)^2))"
TWO_PEAKS = "exp(-100 sum((x1..x4 - 0.25)^2)) + exp(-100 sum((x1..x4 - 0.75)^2))"

# The formula, its domain, the method, the true value, and of 100 runs the least stated and the most missed.
PROBLEMS = {
    "rare values": ("(x + y)^-0.8", SQUARE, "sobol", (2**1.2 - 2) / 0.24, 70, 5),
    "a jump beside a cell's edge": ("x1 < 0.25005 + 0 x2 x3 x4", CUBE_4, "sobol", 0.25005, 95, 5),
    "skewed replicates": ("(x < 0.501)(y < 2)", SQUARE, "sobol", 0.501, 95, 6),
    "skewed replicates of a learned proposal": ("exp(sum(x1..x4)/2)", NORMAL_4, "adaptive", math.exp(0.5), 95, 5),
    "a pole in one cell": ("x^-0.3", LINE, "stratified", 1 / 0.7, 90, 5),
    "a thin strip": ("exp(sum(x1..x4)) + 30(x1 < 0.0002)", CUBE_4, "sobol", (math.e - 1) ** 4 + 0.006, 95, 5),
    "one cell's degrees of freedom": (SMALL_PEAK, SQUARE, "stratified", 1 + 3 * math.pi / 5000, 95, 7),
    "a neglected tail": ("abs(sum(x1..x4)) > 6", NORMAL_4, "adaptive", 0.0026998, 70, 5),
    "a starved peak": (TWO_PEAKS, CUBE_4, "adaptive", 0.00197231, 70, 2),
    "a peak that the draws missed": (HIDDEN_PEAK, SQUARE, "plain", 0.5 + math.pi / 200, 0, 3),
    "a peak that a learned proposal missed": (HIDDEN_PEAK, SQUARE, "adaptive", 0.5 + math.pi / 200, 0, 3),
    "a few draws carry the variance": ("exp(1.2 sum(x1..x4))", NORMAL_4, "plain", math.exp(2.88), 0, 5),
    "a strip that pairs miss": ("x + 0.01x^2 + 0.5(x < 0.0001)", LINE, "antithetic", 0.5 + 0.01 / 3 + 5e-5, 0, 5),
    "a strip that a control exposes": ("x^2 + 0.5(x < 0.0001)", LINE, "control", 1 / 3 + 0.00005, 0, 5),
    "a pole along one axis": ("x1^-0.6 x2 x3 x4", CUBE_4, "plain", 2.5 / 8, 0, 3),
    "a proposal that does worse than even draws": ("max(x1..x4) > 3", NORMAL_4, "adaptive", 0.00538868, 90, 5),
    "a jump that pairs nearly cancel": ("y + (x < 0.50003)", SQUARE, "antithetic", 1.00003, 50, 5),
    "a jump beside a stratum's edge": ("(x < 0.7501)(y < 0.5)", SQUARE, "stratified", 0.7501 / 2, 95, 5),
    "a low peak that a control exposes": (LOW_PEAK, CUBE_4, "control", 2 + (math.pi / 1e5) ** 2, 0, 5),
    "a pole that outruns the floats": ("(1 - x1)^-0.88 + 0 x2", "x1, x2 in [0, 1]", "adaptive", 1 / 0.12, 0, 5),
    "a part too rare to check": ("abs(sum(x1..x4)) > 7.4", NORMAL_4, "adaptive", 0.00021560, 0, 5),
}


@pytest.mark.parametrize("name", PROBLEMS)
def test_the_interval_holds_or_is_withheld(name, monkeypatch):
    monkeypatch.setattr("mcgui.statistics.checks._GROSS_MISS", math.inf)  # it would cover for any of the others
    formula, over, method, truth, least_stated, most_missed = PROBLEMS[name]
    (count,) = count_intervals(
        lambda seed: Integration(formula=formula, over=over, method=method, draws=10**4, seed=seed),
        {"integral": truth},
        range(100),
    ).values()
    assert count.stated >= least_stated
    assert count.stated - count.held <= most_missed


@pytest.mark.parametrize(
    ("settings", "fragment"),
    [
        (Integration(formula="x", draws=19), "too few draws"),
        (Integration(formula="1e308 (1 + x)", over="x in [0, 4]"), "overflow"),
        (Integration(formula="floor(x1 x2 x3 x4)", over=CUBE_4, draws=1000), "same value"),
        (Integration(formula="x^-0.6"), "infinite"),
        (Integration(formula="(x + y)^-1.2", over=SQUARE), "infinite"),
        (Integration(formula="x - a", parameters="a = 0.5..0.6 step 0.1", transform="y^2"), "turns back"),
        (Bayes(x=9, proposal="prior", draws=1500), "effective sample size"),
        (AcceptReject(target="Beta(2.7, 6.3)", candidate="Uniform", bound=1.5), "too small"),
        (Integration(formula=UNSEEN_PEAK, over=CUBE_4), "A peak near (0.3, 0.3, 0.3, 0.3) holds about"),
        (Walk(walkers=29), "too few walkers"),
        (Classifiers(splits=19), "too few splits"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_withheld_interval_gives_its_reason(settings, fragment):
    first = run(settings).estimates[0]
    assert first.low is None
    assert fragment in first.notes[0]


def test_an_interval_allows_for_rounding():
    (found,) = run(Integration(formula="0.1 + 0.2x", method="antithetic", draws=1000)).estimates
    assert found.low < 0.2 < found.high


def test_precision_is_reached_with_room_to_spare():
    (found,) = run(Integration(formula="x", precision=0.017)).estimates
    assert found.high - found.value < 0.017 / (1 + 2.9 / math.sqrt(found.n))


def test_a_formula_that_is_infinite_everywhere_gets_no_interval_by_any_method():
    found = run(Integration(formula="1/0 - x1 x2 x3 x4", over=CUBE_4, method=METHODS, draws=300)).estimates
    assert [each.low for each in found] == [None] * len(METHODS)
