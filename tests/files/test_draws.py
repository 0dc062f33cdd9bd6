import csv
import sys

import numpy as np
import pytest

from mcgui import (
    AcceptReject,
    Bayes,
    Chains,
    Classifiers,
    Distributions,
    Integration,
    SettingsError,
    Simulation,
    Walk,
    run,
)
from mcgui.base.threads import Cancelled, stopped_by
from mcgui.cli import main
from mcgui.files.draws import arrays
from mcgui.files.draws.digits import lines

EVERY_METHOD = "plain, antithetic, stratified, control, importance, sobol, adaptive"
CHAINS = {"target": "exp(-x^2/2 - y^2)", "over": "x in R; y in R", "chains": 4, "iterations": 60}
RUNS = [
    (
        Integration(
            formula="exp(-x) x", over="x in [0, 3]", method=EVERY_METHOD, proposal="Exponential(1)", draws=9001
        ),
        301,
    ),
    (
        Integration(
            formula="x y z", over="x in [0, 1]; y in [0, x]; z in [0, 2]", method="antithetic, sobol", draws=5000
        ),
        700,
    ),
    (Integration(formula="x^a", over="x in [0, 1]", parameters="a = 1, 2", precision=0.01), 50),
    (Integration(formula="x^a", over="x in [0, 1]", parameters="a = 1..2 step 0.5", draws=500), 50),
    (Integration(formula="x", over="x in [0, 1]", precision=0.01, repeats=3), 2),
    (
        Bayes(x=2, prior="Cauchy(0, 1)", likelihood="Normal(theta, 1)", quantity="theta^2", pairing="both", draws=5000),
        99,
    ),
    (AcceptReject(target="Beta(2, 3)", candidate="Uniform(0, 1)", draws=6000), 77),
    (Simulation(model="weight ~ Normal(70, 9)\nb ~ Poisson(3)", show="weight + b; b > 2", tail="> 80", draws=5000), 40),
    (Distributions(distributions="Normal(0, 1); Poisson(3)", draws=5000), 4200),
    (Walk(model="heading", steps=300, walkers=5000), 150),
    (Walk(model="brownian", steps=50, walkers=100), 20),
    (Walk(rule="x = x + Normal(0, 1)", stop="abs(x) > 2", show="x; n", steps=200, walkers=300), 150),
    (Chains(**CHAINS, sampler="metropolis, hmc", warmup=40), 70),
    (Chains(**CHAINS, warmup=0), 30),
]
MEANS = ("integral", "posterior mean", "mean", "probability", "stopped", "mean squared displacement")


def mean_behind(estimate, result):
    if estimate.name == "integral":
        return result.draws(case=estimate.case)["term"].mean()
    if estimate.name == "posterior mean":
        draws = result.draws(case=estimate.case)
        return draws["theta^2"] @ draws["weight"] / draws.get("denominator weight", draws["weight"]).sum()
    draws, name = result.draws(), estimate.case.removesuffix(", metropolis")
    unnamed = {"stopped": "stopped", "mean": "x", "mean squared displacement": "squared displacement"}
    return draws[name or unnamed[estimate.name]].mean()


@pytest.mark.parametrize(("settings", "early"), RUNS)
def test_the_mean_of_the_draws_is_the_estimate(settings, early):
    for at in (None, early):
        result = run(settings, at=at)
        estimates = [each for each in result.estimates if each.name in MEANS]
        assert estimates
        for estimate in estimates:
            assert mean_behind(estimate, result) == pytest.approx(estimate.value, rel=1e-9, abs=1e-30), (at, estimate)


def test_chains_are_shaped_for_arviz_and_written_with_their_places(tmp_path):
    from arviz_stats.base import array_stats

    result = run(Chains(**CHAINS, warmup=40))
    x = result.draws()["x"]
    assert x.shape == (4, 60)
    assert 1 < array_stats.ess(x, chain_axis=0, draw_axis=1) < x.size
    result.save_draws(tmp_path / "d.csv")
    table = np.genfromtxt(tmp_path / "d.csv", delimiter=",", names=True)
    assert table["x"].tolist() == x[table["chain"].astype(int) - 1, table["iteration"].astype(int) - 1].tolist()
    with pytest.raises(SettingsError, match="No draw counts yet"):
        run(Chains(**CHAINS, warmup=40), at=20).draws()


def test_resampling_follows_the_weights_and_the_seed():
    result = run(Bayes(x=2, prior="Normal(0, 1)", likelihood="Normal(theta, 1)", proposal="prior", draws=200_000))
    draws = result.draws(resample=20_000)
    assert list(draws) == ["theta"]
    assert (draws["theta"].mean(), draws["theta"].var()) == pytest.approx((1, 0.5), abs=0.025)
    assert np.array_equal(draws["theta"], result.draws(resample=20_000)["theta"])


def test_refusals_say_what_to_do(monkeypatch):
    result = run(Integration(formula="weight", over="weight in [0, 1]", draws=1000))
    assert list(result.draws()) == ["weight_", "term"]
    with pytest.raises(SettingsError, match="Choose one of: “plain”"):
        result.draws(case="sobol")
    with pytest.raises(SettingsError, match="no Monte Carlo draws"):
        run(Classifiers(), at=1).draws()
    monkeypatch.setattr(arrays, "MOST_NUMBERS", 1500)
    for options in ({}, {"resample": 10**6}):
        with pytest.raises(SettingsError, match="save_draws"):
            result.draws(**options)


def test_any_float_reads_back_exactly():
    rng = np.random.default_rng(1)
    powers = np.array([float(f"1e{power}") for power in range(-323, 309)])
    edges = [0, np.inf, -np.inf, np.nan, 5e-324, sys.float_info.max, *np.ldexp(1.0, np.arange(-1074, 1024))]
    near = [powers, np.nextafter(powers, 0), np.nextafter(powers, np.inf), powers * (1 - 1e-12), edges]
    wholes = np.array([0, -1, 7, 10_000, -100_000_001, 999_999_999_999_999.0])
    for values in (rng.integers(2**64, size=50_000, dtype=np.uint64).view(float), np.concatenate(near), wholes):
        assert np.array_equal([*map(float, lines([values], len(values)).split())], values, equal_nan=True)
    assert lines([b"a", wholes[:4]], 4) == b"\na,0\na,-1\na,7\na,10000"


def test_the_command_writes_each_case_with_its_draws(tmp_path, capsys):
    path = tmp_path / "d.csv"
    flags = ["--formula", "x^a", "--over", "x in [0, 1]", "--parameters", "a = 1, 2", "--method", "plain, stratified"]
    assert main(["run", "integration", *flags, "--draws", "300", "--draws-out", str(path)]) == 0
    rows = list(csv.DictReader(path.read_text().splitlines()))
    result = run(
        Integration(formula="x^a", over="x in [0, 1]", parameters="a = 1, 2", method="plain, stratified", draws=300)
    )
    for case in {each.case for each in result.estimates}:
        assert [float(row["term"]) for row in rows if row["case"] == case] == result.draws(case=case)["term"].tolist()
    assert main(["run", "integration", "--draws-out", str(tmp_path / "d.png")]) == 2
    assert main(["run", "integration", "--draws-out", str(path), "--out", str(path)]) == 2
    assert "names this file too" in capsys.readouterr().err


def test_headings_stay_text_and_cancel_leaves_the_old_file(tmp_path):
    result, path = run(Simulation(model="a ~ Normal(0, 1)", show="-a; max(a, 0)", draws=50_000)), tmp_path / "d.csv"
    result.save_draws(path)
    old, shares = path.read_bytes(), []
    assert old.startswith(b'\'-a,"max(a, 0)"\n')
    with pytest.raises(Cancelled), stopped_by(lambda: bool(shares)):
        result.save_draws(path, shares.append)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (old, [path])


def test_jupyter_shows_the_figure_or_only_the_table_without_qt(qapp, monkeypatch):
    result = run(Integration(draws=100))
    assert "data:image/png;base64,iVBOR" in result._repr_html_()
    monkeypatch.setitem(sys.modules, "mcgui.gui.export", None)
    assert result._repr_html_().endswith("</table>")
