"""A model or a walk that is no integral is still checked for one rare draw that would move its mean."""

import pytest

from mcgui import Simulation, Walk, run


def walk(rule, show="x"):
    return Walk(start="x = 0", rule=rule, show=show, steps=20)


@pytest.mark.parametrize(
    ("settings", "name", "words"),
    [
        (walk("z ~ N(0, 1)\nx = x + z + 1e6 Bernoulli(1e-7)"), "mean", "A rare value of the draw on line 2"),
        (walk("x = x + N(0, 1) + Cauchy(0, 1e-5)"), "mean", "The mean is undefined"),
        (walk("x = x + StudentT(3)"), "sd", "fourth moment"),
        (walk("x = x + N(0, 1) + 1e4 Bernoulli(1e-9)"), "sd", "fourth moment"),
        (Simulation(model="x[1..5] ~ 0.9999999 N(0, 1) + 1e-7 N(1e8, 1)", show="sort(x)[5]"), "mean", "A rare value"),
    ],
)
def test_an_unseen_draw_withholds_the_interval(settings, name, words):
    found = next(each for each in run(settings).estimates if each.name == name)
    assert found.low is None
    assert words in found.notes[0]


@pytest.mark.parametrize(
    "settings",
    [
        walk("x = x + Cauchy(0, 1)", "cos(x)"),
        walk("x = x + Exponential(1)"),
        Simulation(model="x[1..21] ~ Cauchy(0, 1)", show="median(x)"),
    ],
)
def test_a_draw_that_cannot_move_the_quantity_withholds_nothing(settings):
    mean, sd, *_ = run(settings).estimates
    assert mean.low < mean.high
    assert sd.low < sd.high
