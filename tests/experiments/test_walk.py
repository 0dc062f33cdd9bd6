import numpy as np
import pytest
from scipy import special

from mcgui import Walk, run
from mcgui.experiments.walk.rules import Heading
from mcgui.study.planning import plan
from tests.cases import count_intervals

RHO = special.i1(2) / special.i0(2)


@pytest.mark.parametrize(
    ("settings", "truth"),
    [
        ({"model": "simple"}, 0.5),
        ({"model": "lattice"}, 0.25),
        ({"model": "turning", "kappa": 2}, (1 + RHO) / (1 - RHO) / 4),
        ({"model": "brownian"}, 4.2858e-13),
    ],
)
def test_diffusion_coefficients_cover(settings, truth):
    (count,) = count_intervals(
        lambda seed: Walk(steps=100, seed=seed, **settings), {"diffusion coefficient": truth}, range(100)
    ).values()
    assert count.stated == 100
    assert count.coverage >= 0.89


@pytest.mark.parametrize("settings", [{"p": 0.6}, {"kappa": 1}, {"model": "turning", "kappa": 1e6}])
def test_no_coefficient_without_diffusion(settings):
    squared, diffusion = run(Walk(**settings)).estimates
    assert abs(squared.value - squared.exact) < 2 * (squared.high - squared.value)
    assert diffusion.value is None


def test_avogadro_is_recovered_as_a_demonstration():
    number = run(Walk(temperature="25 °C", radius=1, walkers=20_000, steps=50)).estimates[2]
    assert number.value == pytest.approx(6.022e23, rel=0.03)
    assert "demonstration" in number.notes[0]


def test_certain_walks_are_exact_and_one_walker_has_no_interval():
    for p in (0, 1):
        certain = run(Walk(p=p, steps=30, walkers=5)).estimates[0]
        assert certain.low <= certain.value == 900 <= certain.high
    assert run(Walk(walkers=1)).estimates[0].se is None


@pytest.mark.parametrize("kappa", [0.3, 5, 1e4])
def test_tabled_angles_have_von_mises_moments(kappa):
    angles = Heading(kappa).angles(np.random.default_rng(1), (2000, 2000)).astype(float)
    for order in (1, 2):
        loss = 1 - np.cos(order * angles)
        assert abs(loss.mean() - (1 - special.ive(order, kappa) / special.ive(0, kappa))) < 4 * loss.std() / 2000


@pytest.mark.parametrize(
    "settings", [Walk(model="turning", kappa=3, walkers=5000, steps=400), Walk(walkers=1, steps=2 * 10**6)]
)
def test_the_drawn_path_is_one_of_the_measured_walkers(settings):
    *_, last = plan(settings).snapshots()
    history = last.content[0].state
    np.testing.assert_allclose(history.path[-1, 1:], history.cloud[-1].reshape(2, -1)[:, 0], atol=1e-6)
    assert len(history.path) < 3000
    assert (history.counts.sum(axis=1) == settings.walkers).all()


def test_a_crowd_says_when_it_was_last_measured():
    estimate = run(Walk(walkers=10_000, steps=200), at=101).estimates[0]
    assert f"last measured at {estimate.exact:.0f}, not at 101" in estimate.notes[-1]
