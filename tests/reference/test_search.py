"""The search measures what it finds, and leaves ordinary problems alone."""

import numpy as np
import pytest

from mcgui import Integration
from mcgui.base.streams import uniforms
from mcgui.probability.logistic_mixture import Logistic, LogisticMixture
from mcgui.probability.vegas_map import VegasMap
from mcgui.reference.search.rare_values import RareValues
from mcgui.reference.search.search import search
from mcgui.statistics.checks import check_unseen
from mcgui.statistics.diagnostics import Advice
from mcgui.statistics.intervals import running_mean
from mcgui.statistics.moments import Moments
from mcgui.study.planning import plan
from tests.cases import HARD_CASES, settings_of


def found_in(settings):
    return search(plan(settings).cases.models[0].integrand)


@pytest.mark.parametrize(
    "name",
    [
        "unseen_1",
        "unseen_3",
        "strip_tube_4",
        "region_simplex_10",
        "peak_narrow_in_12",
        "peak_five_of_them_5",
        "rare_count",
    ],
)
def test_the_sample_gives_the_hidden_mass(name):
    sample, truth = found_in(settings_of(name)), HARD_CASES[name]["expect"]["integral"]
    background = np.median(sample.terms[sample.plain_rows])
    assert sample.weights.sum() == pytest.approx(1, abs=0.02)
    assert (sample.weights * sample.terms).sum() == pytest.approx(truth, abs=0.4 * abs(truth - background))


def test_a_flat_problem_needs_no_climb():
    assert not found_in(Integration(formula="4(x^2 + y^2 < 1)", over="x, y in [0, 1]")).ascents


def test_a_value_that_no_draw_will_see_costs_only_its_mass():
    values, chances = np.append(np.linspace(0, 1, 1000), 1e9), np.append(np.full(1000, 1e-3), 1e-12)
    rare = RareValues(values, chances)
    assert rare.error(6e-4, 1e4) == pytest.approx(1e-3, rel=0.01)
    assert rare.error(6e-4, 1e14) == pytest.approx(1e-4, rel=0.01)
    assert rare.seen_error(6e-4, 1e4) == pytest.approx((1 / 12 / 1e4) ** 0.5, rel=0.01)


def test_a_mixture_weighs_its_draws_back_to_even():
    narrow = Logistic(np.array([[2.0], [-1.0]]), np.array([[0.3, 0.0], [0.2, 0.1]]))
    u = uniforms(np.random.default_rng(1), 400_000).reshape(2, -1)
    weights = LogisticMixture((Logistic.even(2), narrow), np.array([0.3, 0.7]))(u)
    assert np.mean(weights * u[0] ** 2 * u[1]) == pytest.approx(1 / 6, rel=0.02)


def test_a_learned_map_is_inverted():
    u = uniforms(np.random.default_rng(1), 2000).reshape(2, -1)
    learned = VegasMap.even(2).refined(u, np.exp(-9 * u.sum(axis=0)), 16)
    weights = learned(moved := u.copy())
    assert learned.inverse(moved) == pytest.approx(u)
    assert learned.stretch(moved) == pytest.approx(weights)


def test_a_climb_is_not_credited_with_a_feature_that_it_passed_by():
    sample = found_in(Integration(formula="x1^-0.7 + 1e9 (x1 > 0.5)(sum(x2..x7) > 5.8)", over="x1..x7 in [0, 1]"))
    assert (sample.weights * sample.terms).sum() == pytest.approx(1 / 0.3 + 0.5e9 * 0.2**6 / 720, rel=0.3)


def test_the_search_overrules_a_variance_that_left_out_its_finding():
    sample = found_in(settings_of("unseen_1"))
    draws = Moments.at_every_value(np.linspace(0, 1, 1000)[np.random.default_rng(1).permutation(1000)])
    running = running_mean("mean", "", draws.n, draws)
    assert not check_unseen(running, draws, sample.plain, sample, Advice(), known_sd=0.29).stated[-1]
