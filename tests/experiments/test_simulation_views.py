"""What a simulation's pages show."""

import math

import numpy as np
import pytest
from scipy import stats

from mcgui import SettingsError, Simulation, run
from mcgui.plots.marks import Bars, Line, Points, Remark
from mcgui.study.planning import plan, revise

NEEDLE = "L = 1.5; d ~ U(0, 2); phi ~ U(0, pi/2); hit = d <= L sin(phi)"


def shown(**settings):
    view = plan(Simulation(draws=3000, **settings)).run_to(None).view()
    return {plot.key: plot for plot in view.plots}, view.cards[0]


def marks(plot, kind):
    return [mark for mark in plot.marks if isinstance(mark, kind)]


@pytest.mark.parametrize(
    ("settings", "label"),
    [
        ({"show": "phi; d; hit", "transform": "L/P"}, "L/P(hit)"),
        ({"show": "phi; d; L/P(hit)"}, "L/P(hit)"),
        ({"show": "1.5/mean(hit)"}, "1.5/mean(hit)"),
    ],
)
def test_a_function_of_a_probability_gives_pi_wherever_it_is_typed(settings, label):
    found = run(Simulation(model=NEEDLE, draws=3000, **settings)).estimates
    (pi,) = [each for each in found if each.name.startswith("transformed")]
    assert pi.exact == pytest.approx(math.pi) and pi.low < math.pi < pi.high
    assert shown(model=NEEDLE, **settings)[1].rows[0].label == label


@pytest.mark.parametrize("show", ["d P(hit)", "P(hit)/P(d < 1)", "exp(E[d]); phi", "Y - E[d]"])
def test_a_function_of_more_than_one_result_is_refused(show):
    with pytest.raises(SettingsError, match="A line is about one run"):
        plan(Simulation(model=f"{NEEDLE}; Y = d", show=show))


@pytest.mark.parametrize("compare", ["2x, 0 < x < 1", "y (0 < y < 1)", "dbeta(x, 2, 1)"])
def test_a_density_may_be_a_formula(compare):
    (line,) = marks(shown(model="y = sqrt(runif(1))", compare=compare)[0]["histogram 1"], Line)
    assert np.interp([0.25, 0.75], line.x, line.y) == pytest.approx([0.5, 1.5])


@pytest.mark.parametrize("compare", ["2x", "1/x, x > 0"])
def test_a_formula_that_is_no_density_is_asked_for_its_range(compare):
    with pytest.raises(SettingsError, match="Give its range"):
        plan(Simulation(compare=compare))


def test_a_sweep_drops_a_density():
    settings = Simulation(model="y ~ N(a, 1)", compare="dnorm(x)", parameters="a = 0", draws=100)
    assert revise(settings, {"parameters": "a = 0..1 step 1"}).settings.compare is None


def shaded_stretches(**settings):
    bars = marks(shown(**settings)[0]["histogram 2"], Bars)
    assert not any(each.outline for each in bars)
    return [end for each in bars if each.is_shading for end in each.counted.shown]


def test_the_histogram_shades_a_condition_that_its_number_decides():
    ends = shaded_stretches(model="T ~ t(9); p = 2 pt(-abs(T), 9)", show="p < 0.05; T")
    assert ends[1:3] == pytest.approx(stats.t(9).interval(0.95), abs=0.01)
    assert not shaded_stretches(model="T, V ~ t(9)", show="T > 1 and V < 1; T")


def test_a_scatter_gives_the_correlation_under_greek_names():
    scatter = shown(model="theta, z1 ~ MVN([0, 0], [[1, -0.6], [-0.6, 1]])", show="theta; z1")[0]["scatter"]
    assert (scatter.x.label, scatter.y.label) == ("θ", "z₁")
    (remark,) = marks(scatter, Remark)
    assert float(remark.text.removeprefix("correlation −")) == pytest.approx(0.6, abs=0.03)


def test_a_probability_shares_its_plot_only_with_a_mean_like_it():
    plots = shown(model="r ~ Gamma(3, 2); X ~ Poisson(r)", show="X == 0; exp(-r); exp(-r) + 0.1")[0]
    assert [line.label for line in marks(plots["running"], Line)] == ["X == 0", "exp(-r)"]


def test_a_condition_has_bars_for_false_and_true():
    assert [words for _, words in shown(model=NEEDLE)[0]["histogram 1"].x.named] == ["false", "true"]


def test_a_long_vector_is_not_passed_off_as_its_start():
    data, drawn = marks(shown(model="b = sample(365, 30, TRUE); m = max(b)")[0]["run"], Points)
    assert (len(data.x), len(drawn.x)) == (0, 30)
    plot = shown(model="x = rcauchy(300); m = median(x)")[0]["run"]
    assert plot.x.label == "element, of the first 200" and max(plot.y.range) < 50


def test_an_event_is_named_without_its_p_and_leaves_the_model_room():
    view = plan(Simulation(model=NEEDLE, show="phi; d; L/P(hit)", draws=100)).run_to(None).view()
    assert view.plots[0].marks[0].label == "hit" and ", so hit is " in view.narration
    assert view.cards[0].headings == ("Mean or probability", "Exact", "sd")


def test_a_pair_has_its_scatter_and_no_plot_of_one_run():
    assert shown(model="z ~ MVN([0, 0], diag(2))", show="z")[0].keys() & {"scatter", "run"} == {"scatter"}
