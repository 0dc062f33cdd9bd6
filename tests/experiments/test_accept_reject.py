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
