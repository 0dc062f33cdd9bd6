import math
from dataclasses import replace

import numpy as np
import pytest

from mcgui import AcceptReject, Bayes, Chains, Distributions, Integration, Simulation, Walk, run
from mcgui.statistics.estimate import RunningEstimate
from mcgui.study.planning import plan
from mcgui.study.transform import Transform

BUFFON = {"model": "a ~ U(0, pi); d ~ U(0, 1/2); cross = d < sin(a)/2", "show": "cross", "draws": 2000}


def assert_finds_pi():
    *_, probability, pi = run(Simulation(**BUFFON, transform="2/P")).estimates
    assert pi.name == "transformed probability"
    assert pi.exact == pytest.approx(math.pi, rel=1e-5)
    assert (pi.value, pi.low, pi.high) == pytest.approx(
        (2 / probability.value, 2 / probability.high, 2 / probability.low)
    )
    assert pi.se == pytest.approx(2 * probability.se / probability.value**2, rel=0.01)


def assert_covers_pi():
    estimates = run(Simulation(**BUFFON, transform="2/y", repeats=200)).estimates
    (coverage,) = [each for each in estimates if each.case == "cross, transformed"]
    assert coverage.n == 200
    assert 0.9 < coverage.value < 0.99


def test_buffons_needle_gives_pi():
    assert_finds_pi()


def test_the_transformed_interval_covers():
    assert_covers_pi()


@pytest.mark.parametrize("check", [assert_finds_pi, assert_covers_pi])
def test_an_interval_that_is_only_moved_is_rejected(check, monkeypatch):
    applied = Transform.applied

    def moved(self, running):
        right = applied(self, running)
        shift = right.value - running.value
        return replace(right, low=running.low + shift, high=running.high + shift)

    monkeypatch.setattr(Transform, "applied", moved)
    with pytest.raises(AssertionError):
        check()


@pytest.mark.parametrize(
    ("text", "is_stated"),
    [("y^2", False), ("abs(y + 0.95)", False), ("1/y", False), ("log", False), ("sin(3y)", False), ("-y^3", True)],
)
def test_a_turn_or_a_gap_inside_the_interval_withholds_it(text, is_stated):
    (transform,) = plan(Integration(transform=text)).cases.transforms
    one = np.ones(1)
    running = RunningEstimate("mean", "", np.array([9]), np.array([9]), value=one, se=one, low=-one, high=3 * one)
    estimate = transform.applied(running).estimate(9)
    assert (estimate.low is not None) == is_stated
    assert ("turns back" in estimate.notes[0]) != is_stated


@pytest.mark.parametrize(
    "settings",
    [
        Integration(formula="x; x^2", method="plain, sobol", draws=1000),
        Bayes(draws=1000),
        AcceptReject(draws=300),
        Walk(steps=20, walkers=200),
        Walk(stop="abs(x) > 2", model="simple", steps=50, walkers=200),
        Chains(target="Normal(0, 1)", chains=16, warmup=20, iterations=40),
        Distributions(draws=500),
    ],
    ids=lambda settings: settings.experiment,
)
def test_every_tab_adds_the_transform_and_keeps_its_own_estimates(settings):
    plain = run(settings).estimates
    snapshot = plan(replace(settings, transform="1 - 2y")).run_to(None)
    estimates = snapshot.estimates()
    assert estimates[: len(plain)] == plain
    wanted = [None if each.value is None else 1 - 2 * each.value for each in plain if each.name == plain[0].name]
    assert [each.value for each in estimates[len(plain) :]] == pytest.approx(wanted)
    assert any(plot.key.startswith("transformed") for plot in snapshot.view().plots)
    assert snapshot.view(0).plots


@pytest.mark.parametrize(("text", "exact"), [("1/y", None), ("y^2", 0), ("exp", 1)])
def test_there_is_no_exact_value_at_a_pole(text, exact):
    assert run(AcceptReject(target="Normal(0, 1)", transform=text, draws=100)).estimates[-1].exact == exact


def test_an_exact_value_that_moves_is_drawn_as_a_curve():
    plot = plan(Walk(steps=16, walkers=100, transform="sqrt")).run_to(None).view().plots[1]
    assert plot.marks[0].y == pytest.approx(np.sqrt(plot.marks[0].x))
    assert plot.y.range[0] < 1 < 4 < plot.y.range[1]


def test_the_transformed_result_leads_the_table():
    (table,) = plan(Simulation(**BUFFON, transform="2/P")).run_to(None).view().cards
    assert table.rows[0].label == "2/P(cross)"
    assert table.rows[0].cells[table.headings.index("Exact")].text.startswith("3.1415")
