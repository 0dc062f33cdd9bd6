from dataclasses import replace

import pytest
from scipy import stats

from mcgui import Bayes, SettingsError, run
from mcgui.statistics.contrasts import ratio
from mcgui.study.planning import plan

SAMPLE = [0.9, -0.2, 1.4, 0.6, 0.3]


def factors(**settings):
    return [each for each in run(Bayes(draws=4000, **settings)).estimates if each.name == "Bayes factor"]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (
            {"x": 14, "prior": "Beta(1, 1); Beta(30, 30)", "likelihood": "Binomial(20, p)"},
            stats.betabinom.pmf(14, 20, 1, 1) / stats.betabinom.pmf(14, 20, 30, 30),
        ),
        (
            {"x": 15, "prior": "p(1 - p), 0 < p < 1", "likelihood": "Binomial(20, 0.5); Binomial(20, p)"},
            stats.binom.pmf(15, 20, 0.5) / stats.betabinom.pmf(15, 20, 2, 2),
        ),
        (
            {"x": str(SAMPLE), "prior": "Normal(0, 2)", "likelihood": "Normal(mu, 1); Normal(0, 1)"},
            stats.norm.pdf(0.6, 0, 4.2**0.5) / stats.norm.pdf(0.6, 0, 0.2**0.5),
        ),
    ],
)
def test_alternatives_have_their_bayes_factor(settings, expected):
    (factor,) = factors(**settings)
    assert factor.exact == pytest.approx(expected) and factor.low < expected < factor.high


def coverage():
    # The priors pull opposite ways, so the errors of their shared draws add.
    truth = stats.norm.pdf(0, 1, 2**0.5) / stats.norm.pdf(0, -2, 2**0.5)
    found = [factors(x=0, prior="N(1, 1); N(-2, 1)", proposal="prior", seed=seed)[0] for seed in range(100)]
    return sum(each.low < truth < each.high for each in found) / len(found)


def test_its_intervals_cover():
    assert coverage() >= 0.9


def test_intervals_that_leave_out_the_error_of_one_model_are_rejected(monkeypatch):
    def wrong(top, bottom, is_independent):
        return ratio(top, replace(bottom, se=0.0, low=bottom.value, high=bottom.value), is_independent)

    monkeypatch.setattr("mcgui.study.bayes_factors.ratio", wrong)
    assert coverage() < 0.9


def test_only_other_models_of_the_same_data_have_one():
    assert len(factors(x="0, 2", prior="Normal(0, 1); Cauchy(0, 1)")) == 2
    assert not factors(x=1, quantity="theta; theta^2")
    assert not factors(x=1, prior="1; Normal(0, 1)")


def test_it_is_shown_over_panels_of_one_width():
    view = plan(Bayes(x=1, prior="Normal(0, 1); Cauchy(0, 1)", draws=2000)).run_to(None).view()
    assert [row.label for row in view.cards[0].rows[-2:]] == ["Bayes factor against it", "Exact Bayes factor"]
    assert {plot.cell[2] for plot in view.plots} == {0.5}


def test_a_fixed_likelihood_needs_an_alternative():
    with pytest.raises(SettingsError, match="give both"):
        plan(Bayes(x=1, likelihood="Normal(0, 1)"))
