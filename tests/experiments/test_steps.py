"""A step's words and marks are the numbers that the run used."""

import re

import numpy as np
import pytest

from mcgui import AcceptReject, Bayes, Integration
from mcgui.base.numbers import told_apart
from mcgui.experiments.integration.model import METHODS
from mcgui.files.examples import examples
from mcgui.plots import roles
from mcgui.plots.marks import Line
from mcgui.study.frame import Frame, Framing
from mcgui.study.planning import plan


def frames(settings, page=""):
    snapshot = plan(settings).run_to(None)
    return [Frame(snapshot, index, Framing(page)) for index in range(snapshot.frames)]


def arrows(view):
    marks = [mark for plot in view.plots for mark in plot.marks]
    return [(mark.x[-1], mark.y[-1]) for mark in marks if isinstance(mark, Line) and mark.arrow and mark.stage]


def number_after(words, text):
    return float(re.search(re.escape(words) + r" (−?\d+(\.\d+)?)", text)[1].replace("−", "-"))


def steps(frame):
    stalls = frame.snapshot.study.stalls(frame.snapshot, frame.at)
    return [Frame(frame.snapshot, frame.index, stalled=count).view() for count in range(stalls + 1)]


def test_accept_reject_steps_through_every_proposal():
    run = frames(AcceptReject(target="2x", over="x in [0, 1]", candidate="Uniform(0, 1)", bound=3, draws=20))
    views, kept = [view for frame in run[:-1] for view in steps(frame)], []
    for number, view in enumerate(views, int(number_after("Proposal", views[0].narration))):
        ((x, level),) = arrows(view)
        assert view.narration.startswith(f"Proposal {number}")
        assert number_after("f(X) =", view.narration) == pytest.approx(2 * x, rel=0.01)
        assert number_after("g(X) =", view.narration) == pytest.approx(level, rel=0.01)
        assert view.narration.endswith("accepted." if level < 2 * x else "rejected.")
        kept += [x] * bool(level < 2 * x)
    assert len(kept) == 19 < len(views)
    assert np.mean(kept) == pytest.approx(run[-2].estimates[0].value)


def test_the_proposals_that_steps_count_add_up_to_all_that_were_made():
    run = frames(AcceptReject(target="Normal(0, 1)", bound=9, draws=300))
    views = [view for frame in run[:-1] for view in steps(frame)] + [run[-1].view()]
    counts = [re.search(r"last of (\d+)", view.narration) for view in views]
    assert sum(int(count[1]) if count else 1 for count in counts) == run[-1].estimates[1].n


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "weight 2 ="),
        ({"method": "antithetic"}, "average"),
        ({"control": "x"}, "control makes"),
        ({"proposal": "Triangular(0, 2, 2)"}, "="),
        ({"formula": "x + y z", "over": "x, y, z in [1, 2]"}, "gives"),
    ],
)
def test_the_term_in_the_words_is_what_moved_the_mean(settings, words):
    run = frames(Integration(**{"formula": "e^x", "over": "x in [0, 2]", "draws": 200} | settings))
    cost = 2 if words == "average" else 1
    old, new, terms = run[11 - cost].estimates[0].value, run[11].estimates[0].value, 12 // cost
    line = run[11].view().narration
    said = number_after(words, line[line.rindex(words) :])
    assert said == pytest.approx(terms * new - (terms - 1) * old, rel=0.01)
    assert line.endswith("The mean goes {} → {}.".format(*told_apart(old, new)))


@pytest.mark.parametrize("method", METHODS)
def test_every_method_points_at_its_latest_draw(method):
    proposal = {"proposal": "Beta(2, 1)"} if method == "importance" else {}
    run = frames(Integration(formula="e^x", method=method, draws=2000, **proposal))
    for before, frame in ((run[4], run[5]), (run[-61], run[-60])):
        view, added = frame.view(), frame.at - before.at
        places = arrows(view)
        assert len(places) == (2 if method == "antithetic" else 1)
        assert all(height == pytest.approx(np.exp(x)) for x, height in places)
        assert number_after("x =", view.narration) == pytest.approx(places[0][0], rel=0.01)
        assert method != "antithetic" or places[0][0] + places[1][0] == pytest.approx(1)
        assert added == 1 or method == "antithetic" or f"{frame.at} (last of {added} new)" in view.narration


def test_the_weights_on_show_give_the_posterior_mean():
    run = frames(Bayes(x=1, proposal="prior", draws=15), "Posterior")
    theta, weight = np.array([arrows(frame.view())[0] for frame in run]).T
    assert np.average(theta, weights=weight) == pytest.approx(run[-1].estimates[0].value)
    heaviest = run[weight.argmax()].view().narration
    assert number_after("weight", heaviest) == pytest.approx(weight.max(), rel=0.01)


def test_a_step_keeps_a_wild_early_mean_in_view():
    for frame in frames(Integration(formula="4(x^2 + y^2 <= 1)", over="x, y in [0, 1]", draws=1000))[:20]:
        low, high = next(plot for plot in frame.view().plots if plot.key == "running").y.range
        assert low <= frame.estimates[0].value <= high


def test_a_method_with_no_estimate_yet_says_when_it_comes():
    view = frames(Integration(method="sobol", draws=1000))[3].view()
    assert view.cards[0].footer == f"comes at draw {number_after('comes at draw', view.narration):.0f}"


def test_a_sweep_with_no_interval_yet_keeps_its_points_in_view():
    view = plan(examples()["log-gamma"].settings).run_to(5).view(4)
    assert view.plots[1].y.range[1] > 0.01


def test_close_numbers_get_the_digits_that_tell_them_apart():
    assert told_apart(0.67219, 0.67222) == ("0.67219", "0.67222")
    assert told_apart(1 / 3, 1 / 3) == ("0.333", "0.333")


@pytest.mark.parametrize("kind", [AcceptReject, Bayes, Integration])
def test_an_opening_page_has_few_plots_and_one_leads(kind):
    areas = sorted(plot.cell[2] * plot.cell[3] for plot in frames(kind(draws=10))[-1].view().plots)
    assert len(areas) <= 6
    assert areas[-1] > 1.3 * areas[-2]


def test_the_coin_shows_all_of_its_prior():
    posterior = plan(examples()["beta-binomial"].settings).run_to(1).view(0, "Posterior").plots[0]
    prior = next(mark for mark in posterior.marks if mark.label == "Prior")
    assert posterior.x.range == (0, 1)
    assert np.trapezoid(prior.y, prior.x) == pytest.approx(1, abs=1e-3)


def test_accept_reject_gives_each_meaning_its_own_colour():
    view = frames(AcceptReject(target="Normal(0, 1)", draws=10))[-1].view()
    colours = {mark.label: mark.role for plot in view.plots for mark in plot.marks}
    assert colours["Accepted"] == colours["Observed"] == roles.ACCEPTED
    assert len({colours[label] for label in ("Accepted", "Rejected", "Mean", "Envelope M·g", "U·M·g(X)")}) == 5


@pytest.mark.parametrize("kind", [AcceptReject, Bayes, Integration])
def test_fast_play_singles_out_no_draw(kind):
    frame = frames(kind(draws=10))[-1]
    assert arrows(frame.view())
    assert not arrows(frame.view(hurried=True))


@pytest.mark.parametrize("settings", [{"x": 1}, {"x": "0..1"}, {"x": 1, "repeats": 3}])
def test_no_result_is_named_as_if_it_were_the_priors(settings):
    cards = frames(Bayes(proposal="prior", draws=50, **settings))[-1].view().cards
    assert "prior draws" in repr(cards[0]).lower()
