import math
from dataclasses import replace

import pytest
from scipy import stats

from mcgui import AcceptReject, SettingsError, run
from mcgui.experiments.accept_reject import problem
from tests.benchmarks.timing import forget


def found(**settings):
    return {each.name: each for each in run(AcceptReject(**settings)).estimates}


@pytest.mark.parametrize(
    ("target", "over", "candidate", "bound"),
    [
        ("1 + 50exp(-1e10(x - 0.77)^2)", "x in [0, 1]", "Uniform", 51),
        ("2 + x sin(1000x)", "x in [0, 1]", "Uniform", 2.9943146),
        ("1 - |x - 0.3|", "x in [0, 1]", "Uniform", 1),
        ("x < 1", "x > 0", "Exp(1)", math.e),
        ("exp(-x) x/(1 + x)", "x > 0", "Exp(1)", 1),
        ("Cauchy(0, 2)", "x in R", "Cauchy(0, 1)", 2),
        ("Poisson(3)", "x in R", "Geometric(0.25)", stats.poisson.pmf(4, 3) / (0.25 * 0.75**4)),
    ],
)
def test_the_least_bound_is_found_globally(target, over, candidate, bound):
    assert found(target=target, over=over, candidate=candidate, draws=100)["bound"].value == pytest.approx(
        bound, rel=1e-6
    )


@pytest.mark.parametrize(
    ("settings", "fragment"),
    [
        ({"target": "N(0, 1)", "candidate": "N(0, 0.999)"}, "No finite M"),
        ({"target": "exp(-x) log(2 + x)", "over": "x > 0", "candidate": "Exp(1)"}, "as x → ∞"),
        ({"target": "Beta(0.5, 0.5)", "candidate": "Uniform"}, "near x = 0"),
        ({"target": "sin x", "over": "x in [0, 6]"}, "negative for x between 3.142 and 6"),
        ({"target": "N(0, 1)", "candidate": "Uniform(-5, 5)"}, "never proposes"),
        ({"target": "x^-3 (x >= 1)", "candidate": "Geometric(0.5)"}, "No finite M"),
        ({"target": "Geometric(0.25)", "candidate": "Geometric(0.26)"}, "No finite M"),
        ({"target": "1/x", "over": "x in [0, 10]", "candidate": "Poisson(3)"}, "infinite for x = 0"),
        ({"target": "cos(pi/2 - x)^-0.5", "over": "x in [0, 1]", "candidate": "Uniform"}, "near x = 0"),
        ({"target": "1"}, "no finite integral"),
        ({"target": "N(0, 1)", "bound": 1e9}, "hopeless"),
    ],
)
def test_refusals_name_the_place(settings, fragment):
    with pytest.raises(SettingsError, match=fragment):
        found(**settings)


def test_the_sample_follows_its_target_unless_the_bound_is_too_small():
    good, bad = (found(target="Beta(2.7, 6.3)", candidate="Uniform", bound=bound) for bound in ("auto", 1.5))
    assert good["ks distance"].value < 1.63 / 100 < bad["ks distance"].value
    assert bad["mean"].low is None
    assert "too small" in bad["mean"].notes[0]
    assert bad["acceptance rate"].low < bad["acceptance rate"].exact * 1.02


def test_a_target_far_below_floating_point():
    mean = found(target="exp(-x^2/2)", over="x > 40", candidate="40 + Exp(40)")["mean"]
    assert abs(mean.value - stats.truncnorm.mean(40, math.inf)) < 4 * mean.se


def test_a_missed_peak_corrects_the_bound_and_restarts(monkeypatch):
    settings = {"target": "Beta(2.7, 6.3)", "candidate": "Uniform"}
    honest, search = found(**settings), problem.supremum
    forget()
    monkeypatch.setattr(
        problem,
        "supremum",
        lambda t, c, suspects=(): search(t, c, suspects) if suspects else replace(search(t, c), log=0.5),
    )
    corrected = found(**settings)
    forget()
    assert "corrected" in corrected["bound"].notes[0]
    assert corrected["mean"].value == honest["mean"].value


@pytest.mark.parametrize(
    ("target", "over", "candidate", "mean"),
    [
        ("exp(1e7 cos(x))", "x in [-pi, pi]", "Cauchy(0, 1/sqrt(1e7))", 0),
        ("x^1e7 (1 - x)^1e7", "x in [0, 1]", "Cauchy(0.5, 1e-4)", 0.5),
        ("cos(x)", "x in [-pi/2, pi/2]", "-pi/2 + pi Beta(2, 2)", 0),
        ("cos(x) - 1 + x^2/2", "x in [0, 1]", "Uniform", 0.8323397355132),
        ("(1e-40 + (x - 1)^2)^-0.1", "x in [0, 2]", "Uniform(0, 2)", 1),
        ("3^x/factorial(x)", "x in R", "Geometric(0.25)", 3),
        ("1/x", "x in [0, 10]", "1 + Poisson(3)", 25200 / 7381),
    ],
)
def test_a_valid_target_is_not_refused(target, over, candidate, mean):
    estimate = found(target=target, over=over, candidate=candidate, draws=1000)["mean"]
    assert abs(estimate.value - mean) < 4 * estimate.se
    assert estimate.exact == pytest.approx(mean, abs=1e-7)


def test_an_oscillating_ratio_has_a_bound():
    assert found(target="(1 - cos(x))/x^2", candidate="Cauchy(0, 1)", draws=100)["bound"].value < 7


def test_counts_that_no_run_reaches_need_no_cover_and_that_is_said():
    estimates = found(target="x^-6.6 (x >= 1)", candidate="Geometric(0.5)")
    assert abs(estimates["mean"].value - 1.01207964) < 4 * estimates["mean"].se
    assert estimates["bound"].value == pytest.approx(4)
    assert "No finite M covers the far tail" in estimates["bound"].notes[0]
