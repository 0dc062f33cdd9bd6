"""What Step shows and says on the tabs of walks, simulations, distributions, classifiers and chains."""

import re

import numpy as np
import pytest

from mcgui import Chains, Classifiers, Distributions, Simulation, Walk
from mcgui.experiments.chains.views.density import smoothed_contours
from mcgui.plots.marks import Area, Bars, Remark
from mcgui.study.planning import plan

SHORT = {"chains": 16, "warmup": 12, "iterations": 40}


def finished(settings):
    return plan(settings).run_to(None)


def marked(plot, label):
    return [mark for mark in plot.marks if mark.label == label]


def numbers(text):
    return [float(each) for each in re.findall(r"-?[0-9]+(?:\.[0-9]+)?", text.replace("−", "-"))]


def in_order(view):
    """Returns the labels of the marks that are played, each once, in their turns."""
    staged = sorted((mark for plot in view.plots for mark in plot.marks if mark.stage), key=lambda mark: mark.stage)
    return list(dict.fromkeys(mark.label for mark in staged if mark.label))


@pytest.mark.parametrize("more", [{}, {"show": "x"}])
def test_a_walk_names_the_coin_the_direction_and_the_turn_that_it_drew(more):
    coin, lattice, turning = (
        finished(Walk(model=model, steps=12, walkers=5, **own, **more))
        for model, own in (("simple", {}), ("lattice", {}), ("turning", {"kappa": 2}))
    )
    compass = {(1, 0): "east", (-1, 0): "west", (0, 1): "north", (0, -1): "south"}
    for frame in range(1, 12):
        *_, before, after = numbers(line := coin.view(frame).narration)
        assert ("heads" if after > before else "tails") in line
        *_, x, y, next_x, next_y = numbers(line := lattice.view(frame).narration)
        assert compass[next_x - x, next_y - y] in line
        *_, turn, heading, x, y, next_x, next_y = numbers(line := turning.view(frame).narration)
        assert np.degrees(np.arctan2(next_y - y, next_x - x)) == pytest.approx(heading, abs=0.7)
        earlier = numbers(turning.view(frame - 1).narration)[-5]
        assert (earlier + turn * (1 if "left" in line else -1) - heading) % 360 == 0


@pytest.mark.parametrize("more", [{}, {"show": "x"}])
def test_the_first_steps_are_close_up_and_take_one_of_the_possible_places(more):
    snapshot = finished(Walk(model="lattice", walkers=5, **more))
    view = snapshot.view(4)
    assert in_order(view) == ["Possible steps", "Latest step", "Head"]
    (possible,), (head,) = marked(view.plots[0], "Possible steps"), marked(view.plots[0], "Head")
    assert (head.x[0], head.y[0]) in zip(possible.x, possible.y, strict=True)
    assert np.ptp(view.plots[0].x.range) < np.ptp(snapshot.view().plots[0].x.range) / 3


def test_a_run_shows_its_vector_and_then_lands():
    view = finished(Simulation(model="m = mean(resample(y))", data="y\n1\n2\n4\n8", draws=20)).view(5)
    assert in_order(view) == ["Drawn", "Latest"]


def test_a_draw_is_told_with_its_bar_and_the_move_of_the_mean():
    snapshot = finished(Distributions(distributions="Normal(0, 1)", draws=30))
    draws = snapshot.content[0].state.parts[0].summary.first
    for count in range(2, 20):
        view = snapshot.view(count - 1)
        draw, *bar, before, after = numbers(view.narration.split("gives")[1])
        assert bar[0] <= draw <= bar[1] if bar else "beyond the axis" in view.narration
        expected = draws[count - 1], draws[: count - 1].mean(), draws[:count].mean()
        assert (draw, before, after) == pytest.approx(expected, abs=0.01)
        assert marked(view.plots[0], "Latest")[0].x == draws[count - 1]


@pytest.mark.parametrize("count", [1, 2, 6])
def test_distributions_open_on_six_plots_at_most_and_one_leads(count):
    snapshot = finished(Distributions(distributions="; ".join(f"Poisson({k + 1})" for k in range(count)), draws=20))
    *others, second, first = sorted(plot.cell[2] * plot.cell[3] for plot in snapshot.view().plots)
    assert len(others) <= 4
    assert first > 1.3 * second
    pages = [snapshot.view(page=page.key) for page in snapshot.study.pages]
    assert any(plot.key == f"histogram {count}" for view in pages for plot in view.plots)


def test_a_split_shows_the_fit_that_missed_the_points_it_names():
    snapshot = finished(Classifiers(data="iris-pair", model="logistic", splits=8))
    accuracy = snapshot.content[0].state.accuracy[:, 0]
    for frame in range(7):
        view = snapshot.view(frame)
        assert in_order(view) == ["Held out", "Fit to the rest", "Missed"]
        held, line, missed = (marked(view.plots[0], label)[0] for label in in_order(view))
        assert numbers(view.narration)[:4] == [frame + 1, 70, len(held.x), len(missed.x)]
        assert 1 - len(missed.x) / len(held.x) == pytest.approx(accuracy[frame])
        model = snapshot.content[0].model
        x, y = model.data.points[tested := snapshot.content[0].state.splits[frame].tested].T
        is_above = y > np.interp(x, *np.array([line.x, line.y])[:, line.x.argsort()])
        assert np.count_nonzero(is_above != model.classes[tested]) == len(missed.x)
    assert not in_order(snapshot.view())


def test_models_have_other_colours_than_classes_and_their_histograms_are_outlines():
    snapshot = finished(Classifiers(splits=3))
    bars = [mark for mark in snapshot.view(page="Accuracy").plots[1].marks if isinstance(mark, Bars)]
    assert [(each.role, each.outline) for each in bars] == [(3, True), (4, True), (5, True)]


@pytest.mark.parametrize(
    ("sampler", "order"),
    [("metropolis", ["Proposal", "Move"]), ("slice", ["Level", "Bracket", "Missed", "Move"]), ("hmc", ["Move"])],
)
def test_a_chain_moves_in_the_order_of_its_algorithm_and_the_verdict_is_last(sampler, order):
    view = finished(Chains(target="Normal(0, 1)", sampler=sampler, **SHORT)).view(20)
    assert in_order(view)[: len(order)] == order
    assert marked(view.plots[0], "One chain")[0].stage == max(mark.stage for mark in view.plots[0].marks)


@pytest.mark.parametrize("slope", [0, 3])
def test_contours_of_draws_keep_within_their_bounds(slope):
    x, noise = np.random.default_rng(1).exponential(size=(2, 2000))
    areas = smoothed_contours(np.array([x, noise + slope * x]), [(-2, 8), (-4, 20)], [(0, np.inf)] * 2)
    assert all(isinstance(area, Area) and np.nanmin([area.x, area.y]) >= 0 for area in areas)
    assert np.nanmin(areas[0].x) < 0.05


@pytest.mark.parametrize("problem", [{"target": "Normal(0, 1)"}, {"model": "a, b ~ Exponential(1)"}])
def test_no_rejected_point_is_on_the_edge(problem):
    snapshot, count = finished(Chains(**problem, sampler="metropolis", scale=4, **SHORT)), 0
    for frame in range(snapshot.frames):
        plot = snapshot.view(frame).plots[0]
        for mark in marked(plot, "Rejected") + marked(plot, "Proposed"):
            count += len(mark.x)
            for values, (low, high) in ((mark.x, plot.x.range), (mark.y, plot.y.range)):
                assert (np.abs((values - low) / (high - low) - 0.5) < 0.49).all()
    assert count


def test_the_contours_of_a_pair_stop_at_the_bound_of_an_unknown_or_a_formula():
    snapshot = finished(Chains(model="s ~ Exponential(1); m ~ Normal(0, 1)", show="s; m^2", **SHORT))
    (pair,) = (plot for plot in snapshot.view(page="posterior").plots if plot.key.startswith("pair"))
    assert 0 <= min(np.nanmin([mark.x, mark.y]) for mark in pair.marks if isinstance(mark, Area)) < 0.05


def test_a_plot_says_why_something_is_missing():
    def remarks(view):
        return {mark.text for plot in view.plots for mark in plot.marks if isinstance(mark, Remark)}

    wild = finished(Chains(target="Normal(0, 1)", scale=1e4, **SHORT))
    assert {"the proposal is off the plot", "starts after warm-up"} <= remarks(wild.view(3))
    assert "starts after warm-up" not in remarks(wild.view())
    assert "the first mean needs 20 draws" in remarks(finished(Distributions(draws=30)).view(3, "Sample means"))


def test_a_curved_boundary_is_drawn_between_the_classes():
    (plot,) = finished(Classifiers(data="circles", model="rbf", splits=1)).view().plots
    (line,) = marked(plot, "Boundary")
    radii = np.hypot(line.x, line.y)
    assert 0.5 < np.nanmin(radii) < np.nanmax(radii) < 0.8


def test_a_walker_that_has_stopped_takes_no_more_steps():
    snapshot = finished(Walk(rule="x = x + Uniform(1, 1.1)", stop="x > 2", show="n", steps=6, walkers=5))
    assert [bool(in_order(snapshot.view(frame))) for frame in range(4)] == [True, True, False, False]
    assert snapshot.view(0).plots[1].marks[-1].text == "includes those still walking"


def test_fast_play_singles_out_no_split():
    snapshot = finished(Classifiers(splits=3))
    assert in_order(snapshot.view(1))
    assert not in_order(snapshot.study.stepped(snapshot, 0, hurried=True).view(1))


def test_the_line_of_several_distributions_keeps_to_its_room():
    snapshot = finished(Distributions(distributions="StudentT(df=1); StudentT(df=2); StudentT(df=8)", draws=2000))
    assert max(len(snapshot.view(frame).narration) for frame in range(0, snapshot.frames, 20)) <= 101


def test_a_fit_with_no_boundary_says_so():
    (plot,) = finished(Classifiers(data="xor", model="svm", c=10, splits=1)).view().plots
    assert [mark.text for mark in plot.marks if isinstance(mark, Remark)] == ["it predicts same sign everywhere"]


def test_the_table_of_a_walk_that_stops_keeps_its_rows_when_exact_values_come():
    snapshot = finished(Walk(model="simple", stop="x >= 2", show="n", steps=20, walkers=200))
    assert [row.label for row in snapshot.view().cards[0].rows] == ["n", "stopped"]
