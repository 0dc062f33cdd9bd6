import tracemalloc

import numpy as np
import pytest
from scipy import special

from mcgui import Chains, SettingsError, run
from mcgui.statistics.chains import measures
from mcgui.study.planning import plan
from tests.benchmarks.chain_coverage import estimates_of, truths
from tests.cases import CHAIN_CASES, Count

ORDINARY = [name for name, case in CHAIN_CASES.items() if case["kind"] == "ordinary"]
NO_VALUE = [name for name, case in CHAIN_CASES.items() if case["kind"] == "no value"]


def named(result, name):
    return [each for each in result.estimates if each.name == name]


@pytest.mark.parametrize("name", ORDINARY)
def test_an_ordinary_problem_has_its_known_answers(name):
    expected = truths(CHAIN_CASES[name])
    for key, estimate in estimates_of(CHAIN_CASES[name], seed=1).items():
        if expected[key] is not None:
            assert estimate.low is not None, estimate
            assert abs(estimate.value - expected[key]) <= 1.1 * (estimate.high - estimate.low), estimate


@pytest.mark.parametrize("name", NO_VALUE)
def test_an_improper_target_has_no_interval(name):
    case = CHAIN_CASES[name]
    found = estimates_of(case | {"settings": case["settings"] | {"iterations": 30, "warmup": 10}}, seed=1).values()
    assert all(each.low is None and "no normalising constant" in each.notes[0] for each in found)


def coverage(**settings):
    gamma = {"mean": 3, "sd": 3**0.5, "median": 2.6740603, "2.5% quantile": 0.6186721, "97.5% quantile": 7.2246877}
    counts = {name: Count() for name in gamma}
    for seed in range(40):
        for estimate in run(Chains(target="Gamma(3, 1)", seed=seed, **settings)).estimates[:5]:
            counts[estimate.name].add(estimate, gamma[estimate.name])
    return sum(each.stated for each in counts.values()) / 200, sum(each.held for each in counts.values()) / 200


MANY_CHAINS = {"iterations": 150, "warmup": 60}


FEW_CHAINS = {"chains": 4, "iterations": 1500, "warmup": 100}
HASTINGS = MANY_CHAINS | {"sampler": "hastings", "proposal": "LogNormal(log(x), 1)"}


@pytest.mark.parametrize("settings", [MANY_CHAINS, FEW_CHAINS, HASTINGS], ids=str)
def test_intervals_cover(settings):
    stated, held = coverage(**settings)
    assert stated > 0.9
    assert held / stated > 0.9


def test_errors_that_take_the_draws_for_independent_are_rejected(monkeypatch):
    rng, unit_means = np.random.default_rng(0), measures._unit_means
    monkeypatch.setattr(measures, "_unit_means", lambda rows: unit_means(rng.permuted(rows, axis=2)))
    stated, held = coverage(**MANY_CHAINS)
    assert held < 0.8 * max(stated, 0.9)


def test_shown_estimates_come_first_and_in_order():
    result = run(Chains(target="Normal(0, 1)", show="x > 1; x^2", iterations=100))
    assert [(each.name, each.case) for each in result.estimates] == [
        ("probability", "x > 1"),
        *((name, "x^2") for name in ("mean", "sd", "median", "2.5% quantile", "97.5% quantile")),
        *((name, case) for case in ("x > 1", "x^2") for name in ("effective sample size", "r-hat")),
        ("acceptance rate", ""),
    ]


def test_samplers_side_by_side_cost_the_same():
    metropolis, langevin = named(run(Chains(sampler="metropolis, langevin", iterations=100)), "mean")[:2]
    assert (metropolis.case, langevin.case) == ("x, metropolis", "x, langevin")
    assert metropolis.n == 2 * langevin.n == 2 * 256 * 100


def test_a_typed_scale_is_in_the_users_units_and_is_not_tuned():
    (rate,) = named(run(Chains(target="Normal(50, 10)", over="x > 0", scale=5)), "acceptance rate")
    assert rate.value == pytest.approx(2 / np.pi * np.arctan(4), abs=0.005)


def test_precision_ends_the_run():
    (mean,) = named(run(Chains(target="Normal(0, 1)", precision=0.02)), "mean")
    assert 0.02 < mean.high - mean.low <= 0.04
    assert mean.n < 256 * 500


def test_watching_does_not_change_the_numbers():
    plain, repeated = (run(Chains(problem="model", repeats=count)).estimates for count in (1, 2))
    assert repeated[: len(plain)] == plain


def test_memory_is_flat_in_iterations(monkeypatch):
    monkeypatch.setattr("mcgui.experiments.chains.problem._MOST_FRAMES", 60)
    monkeypatch.setattr("mcgui.experiments.chains.review.reviewer._KEPT_DRAWS", 1 << 14)

    def peak(iterations):
        study = plan(Chains(target="Normal(0, 1)", iterations=iterations, warmup=20, seed=77))
        tracemalloc.start()
        try:
            study.run_to(None)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(3000) < 1.3 * peak(500)


@pytest.mark.parametrize(
    ("target", "over", "best", "place"),
    [
        ("(cos(50x) + sin(20x))^2", "x in [0, 1]", 3.8325442, None),
        ("3 - (1 - x)^2 - 100 (y - x^2)^2", "x, y in [-3, 3]", 3, 1),
        ("1e-30 exp(-(x - 40)^2)", "x in R", 1e-30, 40),
    ],
)
def test_annealing_finds_the_maximum(target, over, best, place):
    maximum, first, *_ = run(Chains(target=target, over=over, sampler="annealing")).estimates
    assert (maximum.name, first.name, first.case) == ("maximum", "position", "x")
    assert maximum.value == pytest.approx(best, rel=1e-6, abs=0)
    assert place is None or first.value == pytest.approx(place, abs=5e-3)


CORRELATED = {"target": "exp(-(x^2 - 1.8 x y + y^2)/0.38)", "over": "x, y in R"}


def test_rounded_conditionals_are_corrected():
    settings = Chains(**CORRELATED, conditionals="x ~ Normal(0.9 y, 0.45); y ~ Normal(0.9 x, 0.45)", iterations=3000)
    assert "corrects" in plan(settings).cases.models[0].remark
    assert named(run(settings), "sd")[0].value == pytest.approx(1, abs=0.012)  # uncorrected, it is 1.032


@pytest.mark.parametrize(
    ("settings", "setting", "words"),
    [
        (CORRELATED | {"conditionals": "x ~ Normal(0.9 y, 0.19)"}, "conditionals", "distribution of x given"),
        ({"target": "x", "model": "a ~ Normal(0, 1)"}, "target", "Remove one"),
        ({"sampler": "gibbs", "scale": 1}, "scale", "No chosen sampler"),
        ({"sampler": "hmc", "proposal": "Normal(0, 1)"}, "proposal", "independence"),
        ({"sampler": "annealing, slice"}, "sampler", "alone"),
        ({"target": "(x < 1) exp(-x^2)", "start": "x = 3"}, "start", "zero"),
        ({"target": "Normal(0, 1)", "show": "log(x)"}, "show", "undefined in a draw where x = −"),
        ({"model": "x[1..500] ~ Normal(0, 1)", "chains": 4000}, "chains", "limit is 512"),
    ],
)
def test_bad_settings_name_their_cause(settings, setting, words):
    with pytest.raises(SettingsError, match=words) as error:
        run(Chains(**settings))
    assert error.value.setting == setting


def test_a_sampler_that_cannot_take_counts_gives_way_to_one_that_can():
    model = plan(Chains(target="Poisson(4)", sampler="hmc")).cases.models[0]
    assert model.problem.samplers == ("metropolis",)
    assert "x is discrete" in model.remark


def test_a_count_moves_along_its_ridge():
    y, sizes = np.array([18, 22, 25, 17, 21]), np.arange(25, 501)
    log_weights = special.betaln(2 + y.sum(), 8 + 5 * sizes - y.sum()) - special.betaln(
        sizes[:, None] - y + 1, y + 1
    ).sum(1)
    truth = special.softmax(log_weights - 5 * np.log(sizes + 1)) @ sizes
    model = "N ~ DiscreteUniform(1, 500); p ~ Beta(2, 8); y ~ Binomial(N, p)"
    mean = run(Chains(model=model, data={"y": y}, show="N", iterations=300)).estimates[0]
    assert abs(mean.value - truth) < mean.high - mean.low < 10


def test_panels_share_a_timeline():
    means = named(run(Chains(target="Gamma(a, 1)", parameters="a = 0.5, 30", sampler="hmc")), "mean")
    assert [each.value for each in means] == pytest.approx([0.5, 30], rel=0.05)


def test_a_run_of_two_iterations_has_no_interval():
    result = run(Chains(target="Normal(0, 1)", sampler="Metropolis-Hastings, gibbs", iterations=2, warmup=0, chains=1))
    assert [each.low for each in named(result, "mean")] == [None, None]


@pytest.mark.parametrize(("target", "over"), [("x^2", "x in R"), ("1/x", "x in [0, 1]")])
def test_annealing_reports_no_maximum_where_there_is_none(target, over):
    maximum = run(Chains(target=target, over=over, sampler="annealing", iterations=100)).estimates[0]
    assert maximum.value is None and "may have no maximum" in maximum.notes[0]


def test_a_heavy_tail_costs_only_the_moments():
    mean, _, median = run(Chains(target="Cauchy(0, 1)")).estimates[:3]
    assert mean.low is None
    assert abs(median.value) < median.high - median.low
