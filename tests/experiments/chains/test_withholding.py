"""Each safeguard has a problem on which it is the reason given, with no exact value to lean on."""

import numpy as np
import pytest

from mcgui import Chains, run
from mcgui.experiments.chains import model
from mcgui.experiments.chains.review import reviewer
from mcgui.experiments.chains.starts import scattered
from mcgui.statistics.chains import checks
from mcgui.statistics.chains.history import History
from mcgui.statistics.chains.measures import measure
from mcgui.statistics.chains.unseen import Unseen, allow_for

NORMAL = {"target": "Normal(0, 1)", "iterations": 300}
FAR_MODES = {"target": "0.8 Normal(-10, 1) + 0.2 Normal(10, 1)", "scale": 1, "iterations": 300}
BANANA = {"target": "exp(-x^2/2 - 2(y - x^2/2)^2)", "over": "x, y in R", "sampler": "hmc"}
HIDDEN_RIDGE = {"target": "exp(-x^2/2 - y^2/20000)", "over": "x, y in R", "scale": 1, "show": "x", "iterations": 400}
TAIL = {"target": "Cauchy(0, 1)", "proposal": "Uniform(-3, 3)", "start": "x = 0", "iterations": 200}
CASES = {
    "modes apart": (FAR_MODES, "mean", "chains disagree"),
    "a slow unknown that is not shown": (HIDDEN_RIDGE, "mean", "disagree about y"),
    "no move at all": (NORMAL | {"scale": 1e12, "start": "x = 1", "show": "x > 0"}, "probability", "chains disagree"),
    "a missed mode": (FAR_MODES | {"start": "x = -10"}, "mean", "mode near x = 10"),
    "a far start": (NORMAL | {"scale": 2.4, "start": "x = 4", "warmup": 0}, "mean", "not forgotten"),
    "a spread that starts too small": (
        NORMAL | {"scale": 0.5, "start": "x = 0", "warmup": 0, "chains": 2000},
        "mean",
        "not forgotten",
    ),
    "divergences": (BANANA | {"scale": 0.4, "show": "x", "iterations": 1000}, "mean", "paths diverge"),
    "one short chain": (NORMAL | {"chains": 1}, "mean", "effective sample size is too small"),
    "a missed tail": (TAIL, "mean", "far beyond"),
    "a missed tail's probability": (TAIL | {"show": "x > 5"}, "probability", "far beyond"),
    "no mean": (NORMAL | {"show": "1/x"}, "mean", "thin out so slowly"),
    "a far quantile of a short chain": (NORMAL | {"chains": 1, "iterations": 1100}, "2.5% quantile", "too small"),
    "an infinite value": (NORMAL | {"show": "1/(x > 0)"}, "mean", "infinite value"),
    "a constant": (NORMAL | {"show": "max(x, 1e9)"}, "mean", "same value"),
}


@pytest.fixture(autouse=True)
def no_exact_values(monkeypatch):
    monkeypatch.setattr(model.ChainsModel, "reference", ())


@pytest.mark.parametrize("name", CASES)
def test_an_interval_is_withheld_with_its_reason(name):
    settings, estimate_name, words = CASES[name]
    estimate = next(each for each in run(Chains(**settings)).estimates if each.name == estimate_name)
    assert estimate.low is None
    assert words in estimate.notes[0]


def test_the_pull_of_a_start_is_found_even_if_no_drift_shows(monkeypatch):
    monkeypatch.setattr(checks, "is_drifting", lambda found: np.zeros(len(found.ess), dtype=bool))
    assert "not forgotten" in run(Chains(**CASES["a far start"][0])).estimates[0].notes[0]


def test_the_probes_alone_find_that_there_is_no_fourth_moment(monkeypatch):
    monkeypatch.setattr(checks, "_NO_FOURTH_MOMENT", 9)
    mean, sd = run(Chains(target="t(3.5)", sampler="hmc")).estimates[:2]
    assert mean.low is not None and "far beyond" in sd.notes[0]


def test_the_tail_index_alone_finds_that_there_is_no_fourth_moment(monkeypatch):
    monkeypatch.setattr(reviewer.Reviewer, "_unseen", lambda self: ())
    mean, sd = run(Chains(target="Uniform(0, 1)", show="x^-0.3", sampler="slice")).estimates[:2]
    assert mean.low is not None and "fourth moment" in sd.notes[0]


def test_warm_up_gives_a_lost_chain_a_new_start(monkeypatch):
    def one_lost(*arguments):
        values = scattered(*arguments)
        values[:, -1] = 1e6
        return values

    monkeypatch.setattr("mcgui.experiments.chains.mover.scattered", one_lost)
    assert run(Chains(**NORMAL)).estimates[0].low is not None


def test_a_mode_too_light_to_matter_withholds_nothing():
    mean = run(Chains(**NORMAL | {"target": "0.99999 Normal(0, 1) + 0.00001 Normal(12, 1)"})).estimates[0]
    assert mean.low < 0.03 and mean.high > -0.03


def test_a_probability_with_no_hits_has_an_upper_bound():
    probability = run(Chains(**NORMAL, show="x > 6")).estimates[0]
    assert probability.low == probability.value == 0
    assert 1e-4 < probability.high < 2e-3


def test_a_model_jumps_between_its_modes():
    mean = run(Chains(model="x ~ 0.8 Normal(-10, 1) + 0.2 Normal(10, 0.1)")).estimates[0]
    assert mean.high - mean.low < 0.3
    assert mean.value == pytest.approx(-6, abs=0.2)


def measured(draws):
    history = History(len(draws))
    history.add(draws)
    return measure(history, draws.mean(axis=(0, 2)), np.array([True]))


def test_an_interval_reaches_further_on_the_side_of_the_skew():
    found = measured(np.random.default_rng(0).lognormal(0, 1.5, (20, 1, 128)))
    assert found.high[0] - found.value[0] > 1.1 * (found.value[0] - found.low[0]) > 1.1 * 1.96 * found.se[0]


def test_a_little_unseen_mass_widens_an_interval_on_its_side():
    found = measured(np.random.default_rng(0).standard_normal((100, 1, 128)))
    widened, moved = allow_for(
        Unseen(np.full(50, 1e-6), np.full((1, 50), 4.5), np.empty((50, 0))), found, np.array([4.0]), 12_800
    )
    assert not moved.any()
    assert (widened.high[:2] > found.high[:2]).all() and (widened.low[:2] == found.low[:2]).all()
