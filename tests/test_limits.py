from itertools import product

import numpy as np
import pytest

from mcgui import Chains, SettingsError, Simulation, Walk, run
from mcgui.base.threads import Cancelled, stopped_by
from mcgui.experiments.walk.stepwise import pilot
from mcgui.probability.program.steps import run_steps
from mcgui.probability.program.vector_operations import category
from mcgui.settings.scope import Scope
from mcgui.study.planning import plan
from tests.limits import ABOVE, BELOW


@pytest.mark.parametrize("name", ABOVE)
def test_far_above_a_limit_is_refused_before_any_draw(name):
    make, words = ABOVE[name]
    with pytest.raises(SettingsError, match=words):
        plan(make())


@pytest.mark.parametrize("name", ["walk, vector", "walk, panels"])
def test_the_limit_that_is_named_is_allowed(name):
    assert plan(BELOW[name]()).checkpoints[-1] == 1000


def test_a_sweep_is_not_limited_as_panels_are():
    swept = Walk(start="b1..b9 ~ N(0, 1)", rule="b1 = b1 + a", walkers=10**6, parameters="a = 1..12 step 1")
    assert len(plan(swept).cases.models) == 12


def test_a_model_can_be_stopped_between_its_lines():
    program = Scope(Simulation(), {}).program("model", "data", "show")
    with stopped_by(lambda: True), pytest.raises(Cancelled):
        run_steps(program.steps, program.constants, np.random.default_rng(1), 1)


def test_a_costly_rule_has_a_short_pilot(monkeypatch):
    monkeypatch.setattr(pilot, "_MOST_WORK", 10**5)
    model = plan(Walk(rule="z[1..49] ~ N(0, 1); x = x + z[7]")).cases.models[0]
    assert pilot.pilot_of(model._problem).steps[-1] <= 10


@pytest.mark.parametrize("shape", [(3,), (50, 3)])
def test_categories_do_not_depend_on_the_number_of_runs(shape):
    rng = np.random.default_rng(1)
    weights, u = rng.integers(3, size=(9, 3)).astype(float), rng.random(shape)
    weights[0, 2] = -1
    np.testing.assert_array_equal(np.tile(category(weights, u), 4), category(np.tile(weights, 4), np.tile(u, 4)))


@pytest.mark.parametrize("suffix", [".gif", ".html"])
def test_an_animation_that_would_fill_the_memory_is_refused(suffix, tmp_path):
    with pytest.raises(SettingsError, match="3840x2160"):
        run(Simulation(draws=9)).save(tmp_path / f"film{suffix}", size="4000x2200", seconds=0.2)


@pytest.mark.parametrize(
    "settings",
    [
        Simulation(model="b ~ Gamma(1e300, 0.3)", draws=30),
        Walk(start="x = 1e308; y = 0", rule="x = n; y = y + N(0, 1)", steps=40, walkers=3),
        Chains(model="b ~ Beta(1e308, 3); d ~ Bernoulli(0.5)", chains=2, iterations=3, warmup=0),
    ],
)
def test_numbers_at_the_end_of_the_floats_are_run_and_drawn(settings):
    snapshot = plan(settings).run_to(None)
    for page, frame in product(snapshot.study.pages, (0, 20 % snapshot.frames, -1)):
        assert snapshot.view(frame, page.key).plots


def test_a_target_whose_total_overflows_is_refused():
    with pytest.raises(SettingsError, match="overflows"):
        plan(Chains(target="exp(-x^2/x) abs(x + 10)", over="x in R", start="1e300"))


@pytest.mark.parametrize("law", ["PointMass(3)", "DiscreteUniform(3, 3)"])
def test_a_sum_of_draws_that_have_one_value(law):
    mean = run(Simulation(model=f"b[1..4] ~ {law}", show="max(sum(b), 1)", draws=30)).estimates[0]
    assert mean.value == 12 and mean.exact in (None, pytest.approx(12))
