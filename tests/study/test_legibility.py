from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from mcgui import example, run
from mcgui.plots.charts import bands, histogram
from mcgui.plots.legibility import legible
from mcgui.plots.marks import Axis, Bars, Plot
from mcgui.plots.roles import TAIL

UNIT = Axis("", (0.0, 1.0))


def plot_of(*marks):
    return Plot("plot", "", UNIT, UNIT, marks)


def histogram_of(draws, edges, **options):
    return histogram(edges, np.histogram(draws, edges)[0], len(draws), **options)


@pytest.mark.parametrize("count", [5, 23, 60, 150])
def test_bins_split_as_draws_arrive_and_keep_their_area(count):
    draws, edges = np.random.default_rng(1).random(10**6), np.linspace(0, 1, count + 1)
    stages = [histogram_of(draws[:n], edges) for n in (1, 20, 10**3, 10**4, 10**6)]
    assert min(count, 7) <= len(stages[1].heights) <= 20 and len(stages[-1].heights) == count
    for before, after in pairwise(stages):
        assert set(before.edges) <= set(after.edges)
        assert before.heights @ np.diff(before.edges) == pytest.approx(1)


def test_whole_numbers_keep_a_bar_each():
    assert len(histogram_of([3, 4, 20], np.arange(41) - 0.5).heights) == 40


def test_weighted_draws_count_by_their_effective_number():
    edges, weights = np.linspace(0, 1, 65), np.full(64, 1e6)
    assert len(histogram(edges, weights, weights.sum(), draws=10).heights) == 8


def test_the_axis_gives_way_only_to_a_bar_in_view():
    bars = Bars(np.array([0, 0.5, 1, 2]), np.array([3, np.nan, 50]))
    assert 3 < legible(plot_of(bars)).y.range[1] < 4
    low = plot_of(replace(bars, heights=bars.heights / 5))
    assert legible(low) is low


@pytest.mark.parametrize("at", [1, 3, 20, 200])
def test_no_early_histogram_is_a_clipped_barcode(at):
    plots = run(example("many-peaks"), at=at)._frame.view().plots
    ((plot, bars),) = [(plot, mark) for plot in plots for mark in plot.marks if isinstance(mark, Bars)]
    assert len(bars.heights) <= 20 and bars.heights.max() < plot.y.range[1]


def test_compared_histograms_are_outlines_but_a_tail_is_not():
    first, second, tail = (Bars(np.array([0.0, 1]), np.array([0.5]), role=role) for role in (0, 1, TAIL))
    assert [bars.outline for bars in legible(plot_of(first, second, tail)).marks] == [True, True, False]
    assert not any(bars.outline for bars in legible(plot_of(first, tail)).marks)


@pytest.mark.parametrize("stated", [True, False])
def test_a_band_fades_when_it_would_flood_its_plot(stated):
    def opacity(width, count=1):
        ones = np.ones(5)
        marks = bands(np.linspace(0, 1, 5), (0.5 - width) * ones, (0.5 + width) * ones, ones == stated, 0, "Mean")
        return legible(plot_of(*marks * count)).marks[0].opacity

    assert opacity(0.01) == opacity(0.1) > 1.5 * opacity(40) > 0
    assert opacity(0.1, count=6) < opacity(0.1)


def test_repeat_leaves_warm_up_off_its_axis():
    settings = replace(example("mean-and-spread").settings, repeats=2, chains=8, iterations=400)
    fan = run(settings)._frame.view().plots[0]
    paths = fan.marks[0]
    assert not fan.x.log and fan.x.range == (paths.x[np.isfinite(paths.y)].min(), paths.x[-2])
    assert run(replace(example("first-integral").settings, repeats=2))._frame.view().plots[0].x.log
