"""Settings, parameters, repeats and precision: what all experiments share."""

import math
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from mcgui import AcceptReject, Bayes, Classifiers, Distributions, Integration, SettingsError, Walk, run
from mcgui.study.planning import plan, revise
from tests.cases import METHODS, count_case


@pytest.mark.parametrize(
    "settings",
    [
        Integration(method=METHODS, draws=600_000),
        Integration(formula="x^a", parameters="a = 1..2", draws=5000),
        Integration(draws=5000, repeats=12),
        Bayes(x=2, pairing="both", draws=400_000),
        AcceptReject(parameters="a = 2", draws=200_000),
        Walk(model="turning", kappa=2, walkers=5000, steps=300),
        Walk(kappa="0..1 step 0.1", steps=4000),
        Distributions(draws=400_000),
    ],
    ids=lambda settings: settings.experiment,
)
def test_the_number_of_threads_changes_nothing(settings, monkeypatch):
    results = []
    for threads in "1", "3":
        monkeypatch.setenv("MCGUI_THREADS", threads)
        results.append(run(settings).estimates)
    assert results[0] == results[1]


def test_the_seed_decides_the_numbers():
    values = [run(Integration(seed=seed, draws=1000)).estimates[0].value for seed in (0, 0, 1)]
    assert values[0] == values[1] != values[2]


def test_a_panel_or_a_method_gives_what_it_gives_alone():
    together = run(Integration(formula="x^a", parameters="a = 1, 2", method="sobol, plain", draws=2000)).estimates
    alone = run(Integration(formula="x^2", draws=2000)).estimates[0]
    assert [each.case for each in together] == ["a = 1, sobol", "a = 1, plain", "a = 2, sobol", "a = 2, plain"]
    assert together[3].value == alone.value


def test_a_snapshot_stays_bounded():
    def size(draws):
        *_, last = plan(Integration(draws=draws)).snapshots()
        moments = last.content[0].state.parts[0].moments
        return moments.table.nbytes + moments.kept.nbytes

    assert size(2 * 10**7) < 1.5 * size(10**6) < 4e6


def test_settings_select_their_model():
    assert Walk(p=0.6).model == "simple"
    assert Walk(radius="500 nm").values().items() >= {"model": "brownian", "radius": 0.5}.items()
    assert Integration(proposal="Beta(2, 2)").method == "importance"
    assert Classifiers(gamma=2).model == "rbf"
    assert AcceptReject(target="Normal(0, 1)").parameters is None


@pytest.mark.parametrize(
    ("make", "setting"),
    [
        (lambda: Walk(model="lattice", p=0.6), "p"),
        (lambda: Walk(p=1.1), "p"),
        (lambda: Walk(walkers=10**6 + 1), "walkers"),
        (lambda: Walk(walkers=10**6, steps=10**7), "steps"),
        (lambda: Integration(method="plain", control="x"), "control"),
        (lambda: Integration(method="importance"), "proposal"),
        (lambda: Integration(parameters="a = 2"), "parameters"),
        (lambda: Integration(transform="2"), "transform"),
        (lambda: Integration(draws=10**12 + 1), "draws"),
        (lambda: Integration(draws=0), "draws"),
        (lambda: Integration(draws=True), "draws"),
        (lambda: Integration(seed=-1), "seed"),
        (lambda: Integration(repeats=10_001), "repeats"),
        (lambda: Integration(formula=""), "formula"),
        (lambda: Integration(formula=lambda x: x), "formula"),
        (lambda: Integration(formula="a b x", parameters="a = 1, 2, 3, 4; b = 1, 2, 3, 4"), "parameters"),
        (lambda: Integration(formula="a x", parameters="a = 1..2", repeats=5), "repeats"),
        (lambda: Bayes(x=math.nan), "x"),
        (lambda: Bayes(x=list(range(10_001))), "x"),
    ],
)
def test_nothing_is_silently_ignored(make, setting):
    with pytest.raises(SettingsError) as caught:
        run(make())
    assert caught.value.setting == setting


def test_an_edit_drops_only_what_it_strands():
    assert revise(Walk(kappa=2, steps=7), {"model": "simple"}).settings == Walk(model="simple", steps=7)
    both = Integration(formula="a x + b", parameters="a = 1; b = 2")
    assert revise(both, {"formula": "b x"}).settings.parameters == "b = 2"
    assert revise(Walk(), {"parameters": "kappa = 0, 1"}).settings.kappa == "kappa"


def test_a_sweep_of_log_gamma():
    settings = Integration(
        formula="x^(λ-1) e^(-x)",
        over="x > 0",
        parameters="λ = 0.01..10",
        transform="log",
        compare="lgamma(λ)",
        draws=10**4,
    )
    estimates = run(settings).estimates
    integrals, truths = estimates[::2], [math.lgamma(value) for value in np.linspace(0.01, 10, 49)]
    assert [each.exact for each in integrals] == pytest.approx(truths, abs=1e-9)
    assert [each.value for each in estimates[1::2]] == pytest.approx(truths)
    assert [each.se is None for each in integrals[:4]] == [True, True, True, False]
    assert all(abs(each.value - each.exact) < 4 * each.se for each in integrals if each.se)


def test_a_sweep_gives_its_largest_error_and_no_tally():
    snapshot = plan(Integration(formula="a x", parameters="a = 1..10", draws=1000)).run_to(None)
    (card,), last = snapshot.view().cards, snapshot.estimates()[-1]
    words, number = card.entries[0].text.rsplit(" ", 1)
    assert (words, float(number)) == ("largest error", pytest.approx(abs(last.value - last.exact), rel=0.05))
    assert "share one seed" in card.footer


def test_repeats_tally_both_bands():
    first, pointwise, path = run(Integration(draws=10**4, repeats=600)).estimates
    assert first == run(Integration(draws=10**4)).estimates[0]
    assert pointwise.n == 600
    assert 0.92 < pointwise.value < 0.975
    assert path.value >= 0.93


def test_precision_stops_early_and_still_covers():
    (found,) = run(Integration(precision=0.01)).estimates
    assert 0.009 < found.high - found.value <= 0.01
    assert found.n < 50_000
    (count,) = count_case("two_bumps", range(200), precision=0.005).values()
    assert count.stated == 200
    assert count.coverage > 0.91
    assert "ran out" in run(Integration(precision=1e-6, draws=2000)).estimates[0].notes[0]


def test_a_sweep_holds_only_its_results(monkeypatch):
    monkeypatch.setenv("MCGUI_THREADS", "1")  # two searches that overlap would raise the peak by chance
    monkeypatch.setattr("mcgui.study.planning._MOST_KEPT", 2)

    def peak(points):
        settings = Integration(
            formula="a sum(x1..x20)^2", over="x1..x20 in [0, 1]", parameters=f"a = 1..{points} step 1", method="sobol"
        )
        tracemalloc.start()
        run(replace(settings, draws=20_000))
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    peak(2)  # whatever is loaded on first use is no part of a sweep
    assert peak(28) - peak(18) < 10 * 100_000


def test_a_point_of_a_sweep_gives_what_it_gives_alone():
    swept = run(Integration(formula="x^a", parameters="a = 1..60 step 1", draws=300_000), at=200_000).estimates
    assert swept[-1].value == run(Integration(formula="x^60", draws=300_000), at=200_000).estimates[0].value
