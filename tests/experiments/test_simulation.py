import math
import re
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from mcgui import SettingsError, Simulation, run
from mcgui.experiments.simulation import model
from mcgui.files.examples import examples_of
from mcgui.plots.marks import Bars, Points, Rule
from mcgui.statistics.summary import estimates as summary_estimates
from mcgui.statistics.summary import quantiles
from mcgui.study.planning import plan, revise
from tests.benchmarks.timing import forget
from tests.cases import count_case, count_intervals, settings_of

NUMBER = ["mean", "sd", "median", "2.5% quantile", "97.5% quantile"]
NORMAL, DICE = "X ~ Normal(0, 1)", "a, b ~ DiscreteUniform(1, 6); S = a + b"
UNREDUCED = "x[1..3] ~ {}; X = x[1] + 0 median(x)"  # a median has no formula, so only the draws can tell


def found(**settings):
    return {each.name: each for each in run(Simulation(**settings)).estimates}


def finished(**settings):
    return plan(Simulation(**settings)).run_to(None)


@pytest.fixture
def patch(monkeypatch):
    forget()
    yield monkeypatch.setattr
    forget()


def test_estimates_follow_show_with_the_formula_as_their_case():
    estimates = run(Simulation(model=NORMAL, show="X > 1; 2X", tail="<= -1", draws=1000)).estimates
    assert [(each.name, each.case) for each in estimates] == [
        ("probability", "X > 1"),
        *((name, "2X") for name in NUMBER),
        ("probability", "2X ≤ −1"),
    ]
    assert [estimates[0].exact, estimates[-1].exact] == pytest.approx(stats.norm.cdf([-1, -0.5]))


@pytest.mark.parametrize(
    ("text", "exact"),
    [
        ("U ~ Uniform(0, 1); X = -log(U)", [1, 1, *stats.expon.ppf([0.5, 0.025, 0.975])]),
        ("X ~ DiscreteUniform(1, 6)", [3.5, math.sqrt(35 / 12), 3, 1, 6]),
        ("Z ~ Normal(0, 1); X = Z^2", [1, math.sqrt(2), None, None, None]),
        ("Z ~ Normal(0, 1); Z > 0; X = sqrt(Z)^2", [stats.halfnorm.mean(), stats.halfnorm.std(), None, None, None]),
        ("X ~ Cauchy(0, 1)", [None, None, *stats.cauchy.ppf([0.5, 0.025, 0.975])]),
        ("u[1..5] ~ Uniform(0, 1); X = median(u)", [None] * 5),
    ],
)
def test_exact_values_are_given_only_where_they_are_known(text, exact):
    assert [each.exact for each in found(model=text, draws=1000).values()] == pytest.approx(exact, abs=1e-6)


def assert_covers(counts):
    for count in counts.values():
        assert count.stated >= 0.95 * count.runs
        assert count.coverage >= 0.88


def takes_the_draws_for_normal(patch):
    sd = summary_estimates._sd

    def by_chi_squared(*args):
        running = sd(*args)
        half = 1.96 * running.value / np.sqrt(2 * running.n)
        return replace(running, low=running.value - half, high=running.value + half)

    patch(summary_estimates, "_sd", by_chi_squared)


def narrows_the_ranks(patch):
    patch(quantiles, "Z", 1.0)


def test_every_interval_covers():
    assert_covers(count_case("inverse_transform", range(100), draws=10**4))
    assert_covers(count_case("dice_given", range(100), draws=2000))


@pytest.mark.parametrize("spoil", [takes_the_draws_for_normal, narrows_the_ranks])
def test_a_wrong_variant_does_not_cover(spoil, patch):
    spoil(patch)
    with pytest.raises(AssertionError):
        assert_covers(count_case("inverse_transform", range(40), draws=10**4))


def test_quantiles_of_counts_cover_even_on_a_jump():
    truths = {"median": 3, "2.5% quantile": 1}
    assert_covers(
        count_intervals(lambda s: Simulation(model="X ~ DiscreteUniform(1, 6)", draws=500, seed=s), truths, range(40))
    )


def test_a_quantile_on_a_lattice_of_decimals_has_no_rounding_noise():
    estimates = run(settings_of("permutation_test", show="d")).estimates
    assert (estimates[2].value, estimates[4].low) == (0, 2.72)


@pytest.mark.parametrize(
    ("text", "withheld", "fragment"),
    [
        ("a, b ~ Normal(0, 1); X = a/b", ["mean", "sd"], "The mean is undefined"),
        ("X ~ t(2)", ["mean", "sd"], "variance is infinite"),
        ("Z ~ Cauchy(0, 1); Z > 0; X = Z", ["mean", "sd"], "The mean is undefined"),
        ("X ~ t(3)", ["sd"], "fourth moment, which appears to be infinite"),
        (UNREDUCED.format("Cauchy(0, 1)"), ["mean", "sd"], "mean is undefined"),
        (UNREDUCED.format("t(3)"), ["sd"], "fourth moment"),
        ("k ~ Poisson(4.5); X = 1/k", ["mean", "sd"], "undefined|infinite"),
        ("x[1..3] ~ Poisson(2.5); X = 1/median(x)", ["mean", "sd"], "infinite value"),
        ("x1..x5 ~ Uniform(0, 1); X = x1 + 1e8 (x2 + x3 + x4 + x5 < 0.02)", ["mean", "sd"], "no draw has hit it"),
        ("x1..x5 ~ Normal(0, 1); X = x1 + x2 + x3 + x4 + 200 (x5 > 4.5)", ["sd"], "too rare"),
        ("Z ~ Normal(0, 1); X = Z + 100 (Z > 4.5)", ["sd"], "too rare"),
    ],
)
def test_a_withheld_interval_gives_its_reason_and_spares_the_others(text, withheld, fragment):
    estimates = found(model=text, draws=10**4)
    assert [name for name, each in estimates.items() if each.low is None] == withheld
    assert all(any(part in estimates[name].notes[0] for part in fragment.split("|")) for name in withheld)


def test_an_event_that_no_run_has_met_gets_a_bound():
    (rare,) = found(model=NORMAL, show="X > 6", draws=1000).values()
    assert (rare.value, rare.low, rare.se) == (0, 0, None)
    assert rare.high == pytest.approx(3.682e-3, rel=1e-3)


def test_the_first_frame_comes_before_any_quadrature_or_search(patch):
    patch(model, "quantity_reference", None)
    assert next(plan(Simulation()).snapshots()).view().plots


def test_threads_do_not_change_the_numbers(monkeypatch):
    results = []
    for threads in ("1", "3"):
        monkeypatch.setenv("MCGUI_THREADS", threads)
        results.append(found(draws=600_000))
    assert results[0] == results[1]


def test_memory_is_flat(monkeypatch):
    monkeypatch.setenv("MCGUI_THREADS", "1")
    peaks = []
    for draws in (10**6, 2 * 10**7):
        tracemalloc.start()
        found(draws=draws)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 10**7


def test_precision_repeat_panels_and_sweeps():
    mean = found(precision=0.02)["mean"]
    assert 0.015 < mean.high - mean.value < 0.02
    assert found(repeats=20, draws=1000)["coverage"].value >= 0.8
    shifted = {"model": "X ~ Normal(m, 1)", "draws": 2000}
    assert len(finished(**shifted, parameters="m = 0, 5", compare="Normal(m, 1)").view().plots) == 4
    swept = run(Simulation(**shifted, parameters="m = 0..2 step 1", compare="m")).estimates
    assert [each.value for each in swept if each.name == "comparison"] == [0, 1, 2]


def test_a_sweep_drops_an_overlay_that_it_strands():
    settings = Simulation(model="X ~ Normal(m, 1)", parameters="m = 0", compare="Normal(m, 1)")
    assert revise(settings, {"parameters": "m = 0..2"}).settings.compare is None


@pytest.mark.parametrize(
    ("settings", "fragment"),
    [
        ({"tail": "2"}, "tail: Say which tail of X: > 2 or < 2"),
        ({"tail": "> 1/0"}, "tail: A tail must start"),
        ({"show": "X > 1", "tail": "> 2"}, "tail: This belongs to a number"),
        ({"show": "X > 1", "compare": "Normal(0, 1)"}, "compare: This belongs to a number"),
        ({"compare": "2"}, "compare: Give a distribution"),
    ],
)
def test_bad_settings_are_refused(settings, fragment):
    with pytest.raises(SettingsError, match=fragment):
        run(Simulation(**settings))


@pytest.mark.parametrize(("text", "x", "tail"), [(NORMAL, 1.23456, "> 1.23"), (DICE, 9.4, ">= 10")])
def test_dragging_sets_the_tail_whose_bars_add_up_to_its_probability(text, x, tail):
    handle = [mark for mark in finished(model=text, draws=5000).view().plots[0].marks if isinstance(mark, Rule)][-1]
    assert handle.drag(x, 0.0) == {"tail": tail}
    snapshot = finished(model=text, draws=5000, tail=tail)
    plot = snapshot.view().plots[0]
    shaded = [mark for mark in plot.marks if isinstance(mark, Bars)][-1]
    area = np.nansum(shaded.heights * (np.diff(shaded.edges) if plot.y.label == "density" else 1))
    assert area == pytest.approx(snapshot.estimates()[-1].value, abs=0.005)


def test_step_shows_one_run_line_by_line_and_where_it_lands():
    view = finished(model=DICE, show="S; S > 1", draws=100).view(6)
    (dot,) = (mark for mark in view.plots[0].marks if isinstance(mark, Points))
    a, b = (int(view.narration.split(f"{name} = ")[1][0]) for name in "ab")
    assert view.narration == f"Run 7: a = {a}, b = {b}, S = {a + b}, so S > 1 is true."
    assert dot.x == [a + b]


def test_a_resample_stands_beside_its_data():
    snapshot = plan(settings_of("bootstrap_mean", draws=100)).run_to(None)
    histogram, _, resample = snapshot.view(9).plots
    data, drawn = resample.marks
    assert set(drawn.x) < set(data.x)
    assert histogram.marks[-2].x == pytest.approx(drawn.x.mean())


AWKWARD = [
    "U ~ Uniform(0, 1); X = 0 U",
    "U ~ Uniform(0, 1); X = 1e300 U",
    "U ~ Uniform(0, 1); X = 1e-300 U",
    "U ~ Uniform(0, 1); X = 1e15 + U",
    "U ~ Uniform(0, 1); X = 1/floor(U)",
    "k ~ Poisson(3); X = sqrt(k)",
    "X ~ LogNormal(0, 30)",
    "X ~ Bernoulli(1e-6)",
    "x[1..20000] ~ Normal(0, 1); X = median(x)",
    "x[1..9] ~ Normal(0, 1); X = sum(x[x > 1])",
]


@pytest.mark.parametrize(
    "settings",
    [replace(saved.settings, draws=6000) for saved in examples_of("simulation").values()]
    + [Simulation(model=text, draws=300 if "20000" in text else 6000) for text in AWKWARD]
    + [Simulation(model=DICE, show="a; b; S; S > 7", compare="Poisson(3)", tail="< 2.5", draws=1)],
    ids=lambda settings: settings.model[-24:],
)
def test_every_page_has_proper_axes_and_no_clipped_bar(settings):
    snapshot = plan(settings).run_to(None)
    for page in snapshot.study.pages:
        for frame in {0, *range(1, snapshot.frames, 40), snapshot.frames - 1}:
            for plot in snapshot.view(frame, page.key).plots:
                assert all(-math.inf < low < high < math.inf for low, high in (plot.x.range, plot.y.range))
                assert all(np.nanmax(mark.heights) <= plot.y.range[1] for mark in plot.marks if isinstance(mark, Bars))


def test_a_huge_value_is_narrated_with_a_few_digits():
    narration = run(Simulation(model="X ~ Uniform(1, 2)\nY = 1e100 X", draws=10))._frame.view().narration
    assert re.search(r"Y = 1\.?\d{,3} × 10¹⁰⁰", narration)
