"""Typed rules, and `stop` and `show` for every model."""

import math
import re
import tracemalloc

import numpy as np
import pytest

from mcgui import Walk, run
from mcgui.base.errors import SettingsError
from mcgui.experiments.walk.stepwise import estimates
from mcgui.experiments.walk.stepwise.boundaries import boundaries_in
from mcgui.probability.program.rules.stopping import Stops, StopTest
from mcgui.study.planning import plan, revise
from tests.cases import CASES, count_case, count_intervals, settings_of

RUIN = {"start": "x = 10", "rule": "x = x + 2 Bernoulli(18/38) - 1", "stop": "x == 0 or x == 20"}
ORDINARY = ["roulette_win", "roulette_duration", "reaches_ten", "return_in_a_plane"]
ORDINARY += ["autoregression", "call_option", "six_coupons"]


def found(**settings):
    return {(each.name, each.case): each for each in run(Walk(**settings)).estimates}


def finished(**settings):
    return plan(Walk(**settings)).run_to(None)


def picture(snapshot, frame=-1, page=""):
    return snapshot.view(frame, page).plots[0]


def is_near(estimate, truth):
    return abs(estimate.value - truth) <= 2 * (estimate.high - estimate.low) / 2 + 1e-12


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_cases_are_stated_and_hold(name):
    for count in count_case(name, range(20)).values():
        assert count.stated >= 19 and count.held >= 16


@pytest.mark.parametrize("name", ["roulette_win", "roulette_duration", "reaches_ten", "return_in_a_plane"])
def test_exact_values_come_with_the_estimates(name):
    ((quantity, truth),) = CASES[name]["expect"].items()
    estimate = next(each for each in run(settings_of(name)).estimates if each.name == quantity)
    assert estimate.exact == pytest.approx(truth, rel=1e-8)


def test_coverage():
    truths = {"mean": 2 * 0.9**5, "sd": math.sqrt((1 - 0.81**5) / 0.19), "median": 2 * 0.9**5}
    settings = {"start": "x = 2", "rule": "x = 0.9 x + Normal(0, 1)", "steps": 5, "walkers": 3000}
    for count in count_intervals(lambda seed: Walk(**settings, seed=seed), truths, range(200)).values():
        assert count.stated == 200 and 0.91 <= count.coverage <= 0.99


def test_a_stop_that_is_noticed_late_is_rejected(monkeypatch):
    first = StopTest.first

    def late(self, states, done, rng):
        stops = first(self, states, done, rng)
        return Stops(stops.columns, np.full_like(stops.rows, len(states["x"]) - 1))

    monkeypatch.setattr(StopTest, "first", late)
    assert count_case("roulette_duration", range(5))["mean", "n"].held == 0


@pytest.mark.parametrize(
    ("settings", "mean"),
    [
        ({"rule": "x = x + n"}, 55),
        ({"rule": "x = x + n Normal(1, 1)"}, 55),
        ({"rule": "x ~ Normal(x + 1, 1)"}, 10),
        ({"start": "x = 1", "rule": "x = Poisson(1.1 x)"}, 1.1**10),
        ({"start": "x = 1", "rule": "c[1..x] ~ Poisson(1.1); x = sum(c)"}, 1.1**10),
        ({"rule": "z[1..3] ~ Uniform(0, 1); x = x + max(z)"}, 7.5),
        ({"rule": "z[1..3] ~ Normal(x, 1); x = mean(z) + 1"}, 10),
        ({"start": "x = 0; gain = [1, 5]", "rule": "x = x + gain[Categorical([0.5, 0.5])]"}, 30),
        ({"rule": "z ~ Normal(0, 1), z > 0; x = x + z"}, 10 * math.sqrt(2 / math.pi)),
        ({"rule": "z ~ 0.5 Normal(0, 1) + 0.5 Normal(4, 1); x = x + z"}, 20),
        ({"start": "p ~ Uniform(0, 1); x = 0", "rule": "x = x + Bernoulli(p)", "show": "x p"}, 10 / 3),
        ({"start": "x = 0; y = 1", "rule": "t = x; x = y; y = t + Bernoulli(0.5)", "show": "x + y"}, 6),
        ({"rule": "x = x + 1", "stop": "Uniform(0, 1) < 0.5 or n == 10", "show": "x"}, 2 - 2**-9),
        ({"rule": "z ~ Uniform(0, 1); x = x + z", "stop": "z > 0.5 or n == 10", "show": "z"}, 0.75 - 2**-11),
        ({"start": "x = inf", "rule": "x = min(x, Uniform(0, 1))"}, 1 / 11),
        ({"start": "x = 800", "rule": "x = x + exp(x)/(1 + exp(x)) Bernoulli(0.5)"}, 805),
        ({"rule": "x = x + Bernoulli(p)", "parameters": "p = 0.3"}, 3),
    ],
)
def test_known_means(settings, mean):
    estimate = run(Walk(steps=10, **settings)).estimates[0]
    assert estimate.value == mean if estimate.low is None else is_near(estimate, mean)


def test_show_comes_first_and_each_result_names_its_step():
    results = run(Walk(**RUIN, show="x == 20; n", steps=50)).estimates
    names = ["probability", "mean", "sd", "median", "2.5% quantile", "97.5% quantile", "stopped"]
    assert [each.name for each in results] == names
    assert all("by step 50" in " ".join(each.notes) for each in results)


def test_a_rule_with_no_theory_shows_none():
    assert all(each.exact is None for each in found(rule="x = x + Normal(0, 1)", stop="x > 3", show="x").values())


def test_threads_detail_and_the_highlight_change_no_number(monkeypatch):
    settings = RUIN | {"show": "x; n", "steps": 200, "walkers": 70_000}
    usual = run(Walk(**settings)).estimates
    assert run(Walk(**settings, highlight=7)).estimates == usual
    assert run(Walk(**settings, repeats=2)).estimates[: len(usual)] == usual
    monkeypatch.setenv("MCGUI_THREADS", "1")
    assert run(Walk(**settings)).estimates == usual


@pytest.mark.parametrize(
    "model", [{"p": 0.3}, {"model": "lattice"}, {"kappa": 1}, {"model": "turning", "kappa": 3}, {"model": "brownian"}]
)
def test_built_in_models_keep_their_paths(model):
    settings = model | {"steps": 300, "walkers": 5000, "highlight": 3}
    plain = finished(**settings).content[0]
    state = finished(**settings, stop="r > 4").content[0].state
    going = np.isinf(state.stopped_at[:1000])
    places = np.array([table[-1] for table in state.recording.cloud.values()])
    free = plain.state.cloud[-1].reshape(len(places), -1) * plain.model.rule.drawn_length
    assert np.allclose(places[:, going], free[:, going])
    path = state.recording.path
    assert np.allclose(path[:, 1:], plain.state.path[: len(path), 1:] * plain.model.rule.drawn_length)
    unit = 1e12 if model.get("model") == "brownian" else 1
    assert run(Walk(**settings, show="r^2")).estimates[0].value == pytest.approx(plain.leading[0].value[-1] * unit)


def test_sweeps_and_repeats_follow_the_first_estimate():
    swept = finished(model="simple", stop="x >= b", parameters="b = 1..3 step 1", steps=1, walkers=500)
    assert [each.exact for each in swept.estimates()] == [0.5, 0, 0] and swept.view().plots
    repeated = finished(**RUIN, show="x == 20", steps=100, walkers=500, repeats=40)
    assert repeated.estimates()[-1].value >= 0.85 and repeated.view().plots


def test_memory_is_flat_in_the_steps():
    def peak(steps):
        tracemalloc.start()
        run(Walk(rule="x = 0.9 x + Normal(0, 1)", walkers=200, steps=steps))
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(80_000) < 1.3 * peak(20_000)


class TestSafeguards:
    def test_a_mean_time_is_a_lower_bound_while_walkers_remain(self):
        results = found(**RUIN, show="n", steps=200)
        for name in ("mean", "sd", "97.5% quantile"):
            assert results[name, "n"].low is None and results[name, "n"].exact is None
            assert "lower bound" in results[name, "n"].notes[0]
        assert results["median", "n"].low is not None

    def test_without_that_check_an_infinite_mean_would_be_stated(self, monkeypatch):
        assert count_case("time_to_reach_one", range(5))["mean", "n"].stated == 0
        monkeypatch.setattr(estimates, "_censored", lambda running, *_: running)
        assert count_case("time_to_reach_one", range(5))["mean", "n"].stated > 0

    @pytest.mark.parametrize(("show", "words"), [("t", "lower bound"), ("exp(-t/50)", "upper bound"), ("x/n", "no ±")])
    def test_any_clock_is_censored(self, show, words):
        rule = "x = x + Normal(0, 1); t = t + Exponential(1)"
        mean = found(start="x = 0; t = 0", rule=rule, stop="x > 5", show=show, steps=100)["mean", show]
        assert mean.low is None and words in mean.notes[0]

    def test_a_payoff_at_the_last_step_is_stated(self):
        show = "max(x, 0)"
        assert found(rule="x = x + Normal(0, 1)", stop="x < -3", show=show, steps=50)["mean", show].low is not None

    @pytest.mark.parametrize("walkers", [300, 10_000])
    @pytest.mark.parametrize(
        "rule", ["x = x + Cauchy(0, 1)", "x = x exp(Normal(0, 1))", "x = x ifelse(Bernoulli(0.5) == 1, 1.5, 0.6)"]
    )
    def test_no_interval_for_a_mean_that_no_walker_sees(self, rule, walkers):
        def settings(seed):
            return Walk(start="x = 1", rule=rule, steps=50, walkers=walkers, seed=seed)

        assert count_intervals(settings, {"mean": None}, range(25))["mean", "x"].stated == 0

    @pytest.mark.parametrize(
        ("settings", "message"),
        [
            ({"start": "x = 3", "rule": "z ~ Normal(0, 1)\nx = x^2"}, "rule: Line 2.*x overflows.*at step 10"),
            ({"start": "x = 3", "rule": "x = x - 1\ny = sqrt(x)\nx = x + 0 y"}, "rule: Line 2.*at step 4 where x = −1"),
            ({"start": "x = 2", "rule": "x = x - 1 + 0 Poisson(x)"}, "rule: .*does not exist at step 4 where x = −1"),
            ({"start": "x = 2", "rule": "x = x - 1", "stop": "sqrt(x) > 5"}, "stop: .*undefined at step 3"),
            ({"rule": "x = x - 1", "show": "sqrt(x)", "steps": 7}, "show: .*undefined at step 7"),
            ({"start": "x = sqrt(Normal(0, 1))"}, "start: .*undefined at the start"),
        ],
    )
    def test_a_fault_is_reported_with_its_step_and_line(self, settings, message):
        with pytest.raises(SettingsError) as caught:
            run(Walk(**settings))
        assert caught.match(message)

    def test_an_infinite_quantile_has_no_exact_value(self):
        assert found(model="simple", show="1/x", steps=10)["97.5% quantile", "1/x"].exact is None

    def test_what_would_follow_a_stop_is_no_fault(self):
        assert found(start="x = 2", rule="x = x^2", stop="x > 1e100", show="n")["median", "n"].value == 9

    def test_show_may_be_undefined_before_the_end(self):
        snapshot = finished(rule="x = x + 1", show="sqrt(x - 5)", steps=9)
        assert snapshot.estimates(0)[0].value is None and snapshot.view(0).plots
        assert snapshot.estimates()[0].value == 2


class TestSettings:
    def test_a_parameter_of_the_stop_selects_no_model(self):
        assert Walk(stop="r > radius", parameters="radius = 3").model == "heading"
        assert Walk(stop="x > 3", parameters="p = 0.4, 0.6").model == "simple"

    def test_a_flag_is_a_condition(self):
        rule = "x = x + Normal(0, 1); hit = hit or x > 3"
        assert ("probability", "hit") in found(start="x = 0; hit = FALSE", rule=rule, show="hit", steps=5)

    def test_a_rule_selects_the_typed_model(self):
        assert (Walk(rule="x = x + 1").model, Walk(stop="r > 1").walkers, Walk().walkers) == ("typed", 10_000, 1000)
        assert revise(Walk(rule="x = x + 1"), {"model": "lattice"}).settings.rule is None

    @pytest.mark.parametrize(
        ("settings", "setting"),
        [
            ({"model": "simple", "rule": "x = x + 1"}, "rule"),
            ({"rule": "x = x + 1", "p": 0.3}, "p"),
            ({"rule": "x = x + 1", "plot": "w"}, "plot"),
            ({"plot": "x"}, "plot"),
            ({"walkers": 5, "highlight": 6}, "highlight"),
            ({"model": "lattice", "show": "compass"}, "show"),
            ({"model": "lattice", "stop": "x > r", "parameters": "r = 2"}, "parameters"),
            ({"stop": "P(x > 1 | y > 0)"}, "stop"),
        ],
    )
    def test_refusals(self, settings, setting):
        with pytest.raises(SettingsError) as caught:
            plan(Walk(**settings))
        assert caught.value.setting == setting


class TestPicture:
    @pytest.mark.parametrize(
        "settings",
        [
            RUIN | {"show": "x == 20"},
            {"model": "brownian", "stop": "r > 3", "walkers": 1},
            {"model": "turning", "show": "r", "steps": 1},
            {"rule": "x = 1", "stop": "x == 1", "walkers": 2},
            {"start": "a = 0; b = 0; c = 1", "rule": "a = a + Cauchy(0, 1); b = b + c; c = -c", "plot": "b, a"},
            {"model": "lattice", "stop": "r > sqrt(n) + 2 or x < -4", "steps": 30},
        ],
    )
    def test_every_page_can_be_drawn(self, settings):
        snapshot = finished(**{"steps": 100, "walkers": 300} | settings)
        for page in snapshot.study.pages:
            for frame in (0, snapshot.frames // 2, -1):
                for plot in snapshot.view(frame, page.key).plots:
                    assert all(
                        np.isfinite(axis.range).all() and axis.range[0] < axis.range[1] for axis in (plot.x, plot.y)
                    )

    def test_walkers_freeze_in_the_colour_of_their_boundary(self):
        marks = [mark for mark in picture(finished(**RUIN)).marks if hasattr(mark, "size")]
        ruined, rich = (next(mark for mark in marks if mark.label == label) for label in ("x = 0", "x = 20"))
        assert (set(ruined.y), set(rich.y), len(ruined.y) + len(rich.y)) == ({0}, {20}, 1000)
        assert ruined.role != rich.role

    def test_paths_hold_still_as_a_boundary_moves(self):
        near, far = (finished(**RUIN | {"stop": f"x <= 0 or x >= {top}"}).content[0].state for top in (15, 25))
        ruined = near.recording.cloud["x"][-1] == 0
        assert np.array_equal(near.recording.cloud["x"][:, ruined], far.recording.cloud["x"][:, ruined])

    @pytest.mark.parametrize(
        ("stop", "index", "moved"),
        [
            ("x == 0 or x == 20", 1, "x == 0 or x == -7"),
            ("(3 < x) or n > 5", 0, "(-7 < x) or n > 5"),
            ("abs(x) >= 5", 1, "abs(x) >= 7"),
            ("x <= -b", 0, "b = 7 in [0, 9]"),
        ],
    )
    def test_a_drag_rewrites_the_number_or_the_parameter(self, stop, index, moved):
        ((setting, change),) = boundaries_in(stop, ["x"], {"b": 2})[index].moved_to(-7).items()
        assert change({"stop": stop, "parameters": "b = 2 in [0, 9]"}[setting]) == moved

    @pytest.mark.parametrize("stop", ["x > 2 and n > 5", "x > 2 n", "2 x > 1", "n > 5 and (y > 1 or x > 2)"])
    def test_part_of_a_condition_is_no_boundary(self, stop):
        assert not boundaries_in(stop, ["x"], {})

    def test_narration_gives_the_draw_that_made_the_move(self):
        snapshot = finished(**RUIN, steps=400, highlight=4)
        path = snapshot.content[0].state.recording.path
        (_, before), (step, after) = path[-2:].astype(int)
        told = f"Step {step}, walker 4: Bernoulli gives {int(after > before)}; x = {before} → {after}. It stops."
        assert snapshot.view(step - 1).narration == told
        assert snapshot.view().narration == f"At step {step}, walker 4 stopped with x = {after}."

    @pytest.mark.parametrize("settings", [{"model": "lattice"}, {"model": "lattice", "show": "r"}])
    def test_a_close_view_follows_the_head(self, settings):
        snapshot = finished(**settings)
        whole, close = picture(snapshot), picture(snapshot, page="Follow")
        head = close.marks[-1]
        assert close.x.range[0] < head.x[0] < close.x.range[1] and close.y.range[0] < head.y[0] < close.y.range[1]
        assert np.ptp(close.x.range) < np.ptp(whole.x.range) / 2


def test_early_results_keep_up_with_the_steps():
    (note,) = run(Walk(rule="x = x + Normal(0, 1)", steps=2000, walkers=300), at=30).estimates[0].notes
    assert int(note.removeprefix("This is the result by step ").rstrip(".")) >= 15


@pytest.mark.parametrize("part", ["z[2]", "median(z)", "length(z) - 1"])
def test_one_walker_can_take_a_part_of_a_vector(part):
    walk = Walk(rule=f"z = shuffle([2, 2, 2]); x = x + {part}", walkers=1, steps=5)
    assert run(walk).estimates[0].value == 10


def test_the_view_of_a_long_wait_draws_back_in_stages():
    snapshot = finished(model="simple", stop="x >= 10", steps=2000, walkers=50)
    early, late = (picture(snapshot, frame) for frame in (60, -1))
    assert early.x.range[1] < 500 < 2000 < late.x.range[1]
    assert early.y.range[0] > 0.7 * late.y.range[0]


def test_a_bar_of_r_joins_boundaries():
    assert [each.value for each in boundaries_in("x == 0 | x == 15", ["x"], {})] == [0, 15]


def test_one_move_with_a_vector_of_random_length_is_told_or_refused():
    claims = "N ~ Poisson(3); z[1..N] ~ Uniform(1, 1.000001); S = sum(z); x = x + "
    snapshot = run(Walk(rule=claims + "S", walkers=50, steps=20))._frame.snapshot
    for frame in range(20):
        count, total = re.search(r"N = (\S+), S = (\S+);", snapshot.view(frame).narration).groups()
        assert float(total) == pytest.approx(float(count), abs=1e-3)
    with pytest.raises(SettingsError, match="undefined"):
        run(Walk(rule=claims + "log(S - 2.5)", walkers=50))
