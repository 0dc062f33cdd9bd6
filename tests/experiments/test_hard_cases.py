"""Problems built to hide a part from the draws. `tests.benchmarks.hard_coverage` runs them at full size."""

import math

import pytest

from mcgui import run
from tests.cases import HARD_CASES, count_case, methods_for, settings_of

SEEDS = range(3)


@pytest.fixture(autouse=True)
def without_the_gross_miss_rule(monkeypatch):
    monkeypatch.setattr("mcgui.statistics.checks._GROSS_MISS", math.inf)


def estimates(name, seed):
    methods = [more["method"] for more in methods_for(name) if more]
    found = run(settings_of(name, draws=10**4, seed=seed, **{"method": methods} if methods else {})).estimates
    return [(each, HARD_CASES[name]["expect"][each.name]) for each in found if each.name in HARD_CASES[name]["expect"]]


@pytest.mark.parametrize("name", HARD_CASES)
def test_nothing_false_is_said(name):
    for each, truth in (pair for seed in SEEDS for pair in estimates(name, seed)):
        if truth is None:
            assert (each.low, each.exact) == (None, None)
            continue
        # A part that is unseen puts the truth many widths away, which chance does not.
        assert each.low is None or abs(each.value - truth) < 1.2 * (each.high - each.low) + 1e-9 * abs(truth)
        assert each.low is not None or HARD_CASES[name]["kind"] != "ordinary" or each.case not in ("plain", "")
        assert each.exact is None or each.exact == pytest.approx(truth, rel=1e-4, abs=1e-7 * (truth == 0))
        assert not any("diverge" in note and "either" not in note for note in each.notes)


@pytest.mark.parametrize(
    "name", ["second_peak_1", "corner_pole_2", "heavy_tail_1", "unseen_1", "peak_correlated_dip_6"]
)
def test_adaptive_starts_from_the_search(name):
    (count,) = count_case(name, range(40), method="adaptive", draws=10**4).values()
    assert count.stated >= 38
    assert count.stated - count.held <= 3


def test_a_mixture_is_not_trusted_on_the_sample_that_it_was_fitted_to():
    (count,) = count_case("region_min_12", range(100), method="adaptive", draws=10**4).values()
    assert count.stated >= 60
    assert count.stated - count.held <= 4


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("unseen_2", "A small region near (0.5, 0.5, 0.5, 0.5, 0.5) holds about 0.5"),
        ("peak_correlated_dip_6", "A dip near x₁ = 0.45, x₂ = 0.45, x₃ = 0.55, x₄ = 0.5 holds about −0."),
        ("second_region_1", "A small region near (−2"),
        ("heavy_tail_1", "The variance appears to be infinite"),
        ("pole_interior_4", "infinite towards (0.37, 0.37, 0.37, 0.37)"),
    ],
)
def test_a_withheld_interval_names_the_place(name, words):
    assert words in estimates(name, 1)[0][0].notes[0]


@pytest.mark.parametrize(
    "name",
    [
        "heavy_tail_2",
        "pole_corner_finite_variance_6",
        "heavy_lognormal_product_10",
        "lognormal_term",
        "square_of_t5",
        "false_diagnosis_1",
        "false_diagnosis_2",
    ],
)
def test_a_finite_variance_is_not_called_infinite(name):
    assert not any("infinite" in note for each, _ in estimates(name, 1) for note in each.notes)


def test_adaptive_names_what_no_proposal_reaches():
    assert "A small region" in estimates("unseen_4", 1)[-1][0].notes[0]


def test_a_learned_map_that_starves_the_skirts_of_a_peak_is_not_trusted():
    (count,) = count_case("false_diagnosis_1", range(20), method="adaptive", draws=10**5).values()
    assert count.stated - count.held <= 1


@pytest.mark.parametrize(("name", "method"), [("sliver_beside_a_cell", "stratified"), ("low_strip", "adaptive")])
def test_a_jump_with_a_few_hits_is_allowed_for(name, method):
    (count,) = count_case(name, range(1, 101), method=method, draws=10**5).values()
    assert count.stated == 100
    assert count.stated - count.held <= 4
