"""What the Markov chains tab shows."""

import re

import numpy as np
import pytest

from mcgui import Bayes, Chains, SettingsError, run
from mcgui.base.errors import OtherExperimentError
from mcgui.plots.contours import filled_contours, outline
from mcgui.study.planning import plan

SHORT = {"chains": 16, "warmup": 12, "iterations": 24}
PLANE = {"target": "exp(-(x^2 - x y + y^2)/1.5)", "over": "x, y in R"}
LINE = {
    "model": "a, b ~ Normal(0, 10); s ~ Exponential(1); y ~ Normal(a + b x, s)",
    "data": "x,y\n1,3.1\n2,4.8\n3,7.2\n4,9",
}


def finished(**settings):
    return plan(Chains(**SHORT | settings)).run_to(None)


def plots(snapshot, frame=-1, page=""):
    return {plot.key: plot for plot in snapshot.view(frame, page).plots}


def marked(plot, label):
    return next(mark for mark in plot.marks if mark.label == label)


def enclosed(x, y):
    return abs(np.nansum(x[:-1] * y[1:] - x[1:] * y[:-1])) / 2


def test_contours_hold_their_mass_and_have_holes():
    nodes = np.linspace(-5, 5, 120)
    squares = nodes**2 + nodes[:, None] ** 2
    ninety = filled_contours(nodes, nodes, -squares / 2)[1]
    assert enclosed(ninety.x, ninety.y) == pytest.approx(-2 * np.pi * np.log(0.1), rel=0.02)
    ring = outline(nodes, nodes, -np.abs(np.sqrt(squares) - 3), -1)
    assert enclosed(*ring) == pytest.approx(np.pi * (4**2 - 2**2), rel=0.01)


@pytest.mark.parametrize(
    "settings",
    [
        {"target": "Normal(0, 1)", "chains": 1, "iterations": 1, "warmup": 0},
        {"target": "Gamma(0.2, 1)", "sampler": "slice", "chains": 1},
        {"target": "Poisson(3)", "show": "x > 2; x"},
        {"target": "exp(x/100)", "sampler": "hmc"},
        {"target": "x + y", "over": "x, y in [0, 1]", "sampler": "annealing", "warmup": None},
        PLANE | {"sampler": "metropolis, independence, gibbs, slice, langevin, hmc"},
        {"model": "z[1..100] ~ Normal(0, 1)"},
        {"model": "k ~ Poisson(4); x ~ Normal(k, 1)", "scale": "0.5, 1"},
    ],
)
def test_every_page_can_be_shown_at_any_time(settings):
    snapshot = finished(**settings)
    for page in snapshot.study.pages:
        for frame in (0, snapshot.frames // 2, -1):
            view = snapshot.view(frame, page.key)
            assert 1 <= len({plot.key for plot in view.plots}) == len(view.plots) <= 6
            assert np.isfinite([(plot.x.range, plot.y.range) for plot in view.plots]).all()
            assert "Iteration" in view.narration


@pytest.mark.parametrize(("target", "at", "density"), [("Cauchy(0, 1)", 0, 1 / np.pi), ("Gamma(0.5, 1)", 1, 0.20755)])
def test_the_curve_is_a_density_though_a_tail_or_a_pole_holds_much_of_it(target, at, density):
    line = marked(plots(finished(target=target))["chains"], "Target")
    assert np.interp(at, line.x, line.y) == pytest.approx(density, rel=0.01)


def test_the_axes_hold_still_and_take_in_the_start_and_what_the_chains_miss():
    snapshot = finished(**PLANE, start="x = 20; y = 0", scale=0.01)
    first, last = (plots(snapshot, frame)["chains"] for frame in (0, -1))
    assert (first.x, first.y) == (last.x, last.y)
    assert first.x.range[0] < -2
    assert first.x.range[1] > 20
    assert first.marks[0] is last.marks[0]


def test_a_click_outside_the_support_sets_no_start():
    click = plots(finished(target="Beta(2, 3)"))["chains"].click
    assert click(0.31234, 1, 0.002, 0.01) == {"start": "x = 0.312"}
    assert click(-0.1, 1, 0.002, 0.01) == {}


def test_the_narration_has_the_numbers_that_decided_each_move():
    snapshot = finished(target="Normal(0, 1)", scale=2)
    verdicts = set()
    for frame, move in enumerate(snapshot.content[0].state.runs[0].moves):
        if found := re.search(r"is ([0-9.]+) and u = ([0-9.]+), so the move is (\w+)", snapshot.view(frame).narration):
            ratio, uniform, verdict = float(found[1]), float(found[2]), found[3]
            assert ratio == pytest.approx(np.exp(-np.diff(move.path[0] ** 2).item() / 2), rel=0.05)
            assert verdict == ("accepted" if uniform < ratio else "rejected")
            verdicts.add(verdict)
    assert len(verdicts) == 2


def test_the_proposal_is_drawn_at_one_sd_and_gibbs_moves_along_the_axes():
    plot = plots(finished(**PLANE, scale=0.7))["chains"]
    ellipse, move = marked(plot, "Proposal"), marked(plot, "Move")
    assert np.hypot(ellipse.x - move.x[0], ellipse.y - move.y[0]) == pytest.approx(0.7)
    move = marked(plots(finished(**PLANE, sampler="gibbs"))["chains"], "Move")
    assert (np.diff(move.x) == 0).tolist() == (np.diff(move.y) != 0).tolist() == [False, True]


def test_a_slice_takes_a_point_above_its_level_and_misses_the_others():
    snapshot = finished(target="Normal(0, 1)", sampler="slice")
    for frame in range(12):
        plot = plots(snapshot, frame)["chains"]
        level, missed = marked(plot, "Bracket").y, marked(plot, "Missed").x
        assert level == pytest.approx(level[0])
        assert (np.exp(-(missed**2) / 2) / np.sqrt(2 * np.pi) < level[0]).all()
        assert marked(plot, "One chain").y[0] > level[0]


def test_each_of_six_samplers_has_its_own_row():
    snapshot = finished(target="Normal(0, 1)", sampler="metropolis, independence, gibbs, slice, langevin, hmc")
    means = [estimate.text for estimate in snapshot.estimates() if estimate.name == "mean"]
    assert [row.cells[0].text for row in snapshot.view().cards[0].rows] == means


def test_the_fit_and_the_table_keep_the_spread_apart_from_the_error():
    snapshot = finished(**LINE, chains=128, warmup=None, iterations=None)
    page = plots(snapshot, page="posterior")
    band, data = marked(page["fit"], "95% band"), marked(page["fit"], "Data")
    assert (np.interp(data.x, band.x, band.low) < data.y).all()
    assert (np.interp(data.x, band.x, band.high) > data.y).all()
    assert np.ptp(marked(page["marginal 1"], "95% of the posterior").x) > 2
    (table,) = snapshot.view().cards
    cells = dict(zip(table.headings, table.rows[1].cells, strict=True))
    assert re.fullmatch(r"[12]\.\d+ ± 0\.0\d+", cells["Mean ± Monte Carlo error"].text)
    assert re.fullmatch(r"1\.\d+ to 2\.\d+", cells["95% of the posterior"].text)


@pytest.mark.parametrize(
    "typed",
    [
        {"prior": "μ ~ Normal(0, 100), σ ~ Exponential(1)", "likelihood": "Normal(mu, sigma)"},
        {"prior": "exp(-s), s > 0", "likelihood": "exp(-(x - m)^2/(2 s^2))/s"},
        {"prior": "exp(-sigma)", "likelihood": "Normal(mu, sigma)"},
    ],
)
def test_what_bayes_carries_has_the_same_posterior(typed):
    with pytest.raises(OtherExperimentError) as caught:
        Bayes(x="[4, 5, 3, 7, 6]", **typed)
    estimates = run(Chains(**caught.value.values | SHORT)).estimates
    (exact,) = (each.exact for each in estimates if each.name == "mean" and each.case in ("mu", "m"))
    assert exact == pytest.approx(5, abs=0.001)


def test_bayes_takes_a_slip_for_no_second_unknown():
    with pytest.raises(SettingsError, match="“sgima” is unknown"):
        run(Bayes(likelihood="Normal(theta, sgima)"))


def test_annealing_reports_shares_and_shows_one_chain_below_the_best():
    settings = {"model": "w ~ Dirichlet([2, 3, 5])", "sampler": "annealing", "warmup": None, "iterations": 400}
    positions = {each.case: each.value for each in run(Chains(**SHORT | settings)).estimates[1:]}
    assert positions == pytest.approx({"w[1]": 1 / 7, "w[2]": 2 / 7, "w[3]": 4 / 7}, abs=1e-3)
    plot = plots(finished(**settings))["running"]
    assert plot.y.label == "log joint density"
    assert (marked(plot, "One chain").y <= marked(plot, "Best so far").y).all()


def test_a_long_trace_is_thinned_evenly_and_keeps_to_the_support():
    trace = plots(finished(target="Beta(2, 2)", chains=2, iterations=6000))["trace"]
    gaps = np.diff(marked(trace, "Chain 1").x)
    assert gaps[-100:].mean() == pytest.approx(gaps[:100].mean(), rel=0.05)
    assert trace.y.range == (0, 1)


def test_a_fit_to_counts_names_the_share_that_it_plots():
    model = "a, b ~ Normal(0, 3); logit(p) = a + b x; k ~ Binomial(n, p)"
    snapshot = finished(model=model, data="x,n,k\n1,9,2\n2,8,4\n3,9,8")
    assert plots(snapshot, page="posterior")["fit"].y.label == "k/n"
    assert r"p_{i} = " in snapshot.study.reading.latex


def test_hastings_draws_its_proposal_from_where_the_chain_stood():
    snapshot = finished(target="Gamma(3, 1)", sampler="hastings", proposal="Uniform(x - 1, x + 1)")
    plot = plots(snapshot)["chains"]
    proposal, stood = marked(plot, "Proposal"), marked(plot, "From").x[0]
    assert proposal.x[proposal.y > 0].max() == pytest.approx(stood + 1, abs=0.05)


def test_the_independence_sampler_refuses_a_proposal_that_moves_with_the_chain():
    with pytest.raises(SettingsError, match="Choose the sampler hastings"):
        finished(target="Gamma(3, 1)", proposal="Normal(x, 1)")


def test_a_target_may_multiply_over_many_observations():
    result = run(Chains(target="prod(dnorm(c(1:500), x, 100))", sampler="hmc", chains=16, iterations=60))
    assert result.estimates[0].value == pytest.approx(250.5, abs=1)


def test_frames_keep_coming_beside_a_costly_sampler():
    study = plan(Chains(**SHORT | PLANE, sampler="metropolis, langevin, gibbs"))
    done = [snapshot.done for snapshot in study.snapshots()]
    assert done[-1] == 36 and np.diff(done).max() < 20
