"""Every estimator faces the same two tests, and a wrong variant of each must fail one of them."""

from dataclasses import replace

import numpy as np
import pytest

from mcgui import Distributions, SettingsError, run
from mcgui.experiments.accept_reject.problem import Problem
from mcgui.experiments.bayes.ratio import Ratio
from mcgui.experiments.distributions.source import LawSource, Source
from mcgui.experiments.integration.methods import control, reduced, stratified
from mcgui.experiments.walk import rules
from mcgui.probability import sobol as sequence
from mcgui.probability import vegas_map as vegas_map
from mcgui.reference.integrand import Integrand
from mcgui.study import planning
from tests.benchmarks.timing import forget
from tests.cases import CASES, METHODS, count_case, count_intervals, named, settings_of


def assert_lands(name, **more):
    truths = CASES[name]["expect"]
    estimates = [each for each in run(settings_of(name, **more)).estimates if each.name in truths]
    assert {each.name for each in estimates} == set(truths)
    for each in estimates:
        if each.name == "bound":
            assert each.value == pytest.approx(truths["bound"], rel=1e-8)
        else:
            assert each.se is not None
            assert abs(each.value - truths[each.name]) <= 2.2 * (each.high - each.value)
    return estimates


def assert_covers(counts, most=1.0):
    for count in counts.values():
        assert count.stated >= 0.9 * count.runs
        assert 0.89 <= count.coverage <= most


@pytest.mark.parametrize("name", named(None, "ordinary"))
def test_ordinary_cases_land_with_the_right_error(name):
    spread = CASES[name].get("sd_per_draw")
    for each in assert_lands(name, **({"pairing": "both"} if isinstance(spread, dict) else {})):
        sd = spread.get(each.case.removesuffix(", shared")) if isinstance(spread, dict) else spread
        if sd and each.name != "marginal likelihood":
            assert each.se * each.n**0.5 == pytest.approx(sd, rel=0.07)


@pytest.mark.parametrize("name", [n for n in named("integration", "ordinary") if "method" not in CASES[n]["settings"]])
def test_every_method_lands_within_its_budget(name):
    assert all(0.85 * 20_000 <= each.n <= 20_000 for each in assert_lands(name, method=METHODS, draws=20_000))


@pytest.mark.parametrize("name", named(None, "refused"))
def test_refused_cases_name_the_place(name):
    with pytest.raises(SettingsError, match=r"x between|x →|hopeless|mixture"):
        run(settings_of(name))


@pytest.mark.parametrize("name", named(None, "infinite variance", "no value"))
def test_no_method_states_an_interval_without_a_variance(name):
    for each in run(settings_of(name, method=METHODS, draws=10**4)).estimates:
        assert (each.se, each.low, each.high) == (None, None, None)
        assert ("infinite" if CASES[name]["expect"]["integral"] else "diverges") in each.notes[0]


ALWAYS_WITHHELD = ("narrow_peak", "hidden_peak_on_slope", "ex3.8_numerator", "genz_corner_peak_5d")  # at 10^4 draws


@pytest.mark.parametrize("name", named("integration", "hard"))
def test_hard_cases_are_right_or_withheld(name):
    counts = count_case(name, range(40), method="plain, stratified, sobol", draws=10**4)
    assert all(count.missed <= 0.15 for count in counts.values())
    assert any(count.stated for count in counts.values()) or name in ALWAYS_WITHHELD


def test_a_hard_case_gets_its_interval_in_the_end():
    assert_lands("gamma_5", draws=10**6)
    assert_lands("hidden_peak_on_slope", draws=5 * 10**6)


def test_zero_hits_give_a_bound_and_a_constant_is_exact():
    (tail,) = run(settings_of("normal_tail_4.5_naive", draws=1000)).estimates
    assert (tail.value, tail.se, tail.low) == (0, None, 0)
    assert tail.high == pytest.approx(3.682e-3, rel=1e-3)
    for each in run(settings_of("constant", method=METHODS)).estimates:
        assert each.low <= 472.392 <= each.high < each.low + 1e-10


def test_ordinary_misses_stay_on_show():
    assert_covers(count_case("toy_cos50_sin20", range(400), draws=2000), most=0.975)


def forgets_the_weight(patch):
    evaluate = Integrand.evaluate
    patch(Integrand, "evaluate", lambda self, points, weight: evaluate(self, points, 1.0))


def counts_points_as_independent(patch):
    running = reduced.running_mean

    def narrowed(*args):
        found = running(*args)
        return replace(found, low=found.value - 1.96 * found.se / 2**0.5, high=found.value + 1.96 * found.se / 2**0.5)

    patch(reduced, "running_mean", narrowed)


def misjudges_the_control(patch):
    controls = control.Control._controls
    patch(control.Control, "_controls", lambda self, u: controls(self, u) + 0.02)


def skips_a_cell(patch):
    place = stratified.Stratified._place
    patch(stratified.Stratified, "_place", lambda self, *args: place(self, *args) * 0.97)


def reuses_one_scramble(patch):
    points = sequence.Scrambles.points
    patch(
        sequence.Scrambles,
        "points",
        lambda self, first, size: np.tile(points(self, first, size)[:, :size], self._table.shape[1]),
    )


def forgets_the_stretch(patch):
    move = vegas_map.VegasMap.__call__
    patch(vegas_map.VegasMap, "__call__", lambda self, u: move(self, u) ** 0.9)


def shifts_the_numerator(patch):
    drawing = Ratio.drawing
    patch(Ratio, "drawing", lambda self, *args: drawing(replace(self, centre=self.centre + 0.05), *args))


def lowers_the_envelope(patch):
    automatic = Problem.automatic
    patch(
        Problem,
        "automatic",
        lambda self, *_: replace(found := automatic(self), log_bound=found.log_bound - 0.5, violated=True),
    )


def never_turns(patch):
    patch(rules.Turning, "steps", rules.Heading.steps)


ESTIMATORS = {
    "plain": ("triangle", {"draws": 2000}, forgets_the_weight),
    "antithetic": ("two_bumps", {"method": "antithetic", "draws": 10**4}, counts_points_as_independent),
    "control": ("pi_sqrt", {"method": "control", "draws": 2000}, misjudges_the_control),
    "importance": ("proposal_wider_than_domain", {"draws": 2000}, forgets_the_weight),
    "stratified": ("pi_quarter_circle", {"method": "stratified", "draws": 2000}, skips_a_cell),
    "sobol": ("genz_gaussian_6d", {"method": "sobol", "draws": 2000}, reuses_one_scramble),
    "adaptive": ("genz_product_peak_4d", {"method": "adaptive", "draws": 10**4}, forgets_the_stretch),
    "ratio": ("normal_cauchy_x2", {"pairing": "both", "draws": 2000}, shifts_the_numerator),
    "accept-reject": ("beta_from_uniform", {"draws": 1000}, lowers_the_envelope),
    "walk": ("turning_angle_kappa2_n100", {"walkers": 500}, never_turns),
}


@pytest.fixture
def patch(monkeypatch):
    forget()
    yield monkeypatch.setattr
    forget()


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_intervals_cover_and_a_wrong_variant_does_not(estimator, patch):
    name, more, spoil = ESTIMATORS[estimator]
    assert_covers(count_case(name, range(150), **more))
    spoil(patch)
    forget()
    with pytest.raises(AssertionError):
        assert_covers(count_case(name, range(100), **more))


def test_means_of_distributions_cover_and_a_wrong_variant_does_not(patch):
    def counts():
        return count_intervals(
            lambda seed: Distributions(distributions="Gamma(3, 2)", draws=2000, seed=seed), {"mean": 1.5}, range(150)
        )

    assert_covers(counts())
    simulate = Source.simulate
    patch(
        Source,
        "simulate",
        lambda self, stream, *rest: simulate(LawSource("", plan_law("Gamma(3, 2.1)"), 20), stream, *rest),
    )
    with pytest.raises(AssertionError):
        assert_covers(counts())


def plan_law(text):
    return planning.plan(Distributions(distributions=text)).cases.models[0].sources[0].law
