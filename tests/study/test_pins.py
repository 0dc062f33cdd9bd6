import json
import math
import runpy
from dataclasses import replace

import pytest

from mcgui import Bayes, Integration, SettingsError, Simulation, load, run
from mcgui.cli import main
from mcgui.files.experiment import from_text
from mcgui.files.report.code import as_command, as_python
from mcgui.study.pins.comparison import comparisons

RISING = Integration(formula="x", over="x in [0, 1]", draws=400)
FALLING = replace(RISING, formula="1 - x")


def named(result, name):
    return next(each for each in result.estimates if each.name == name)


@pytest.mark.parametrize("sample", ["3", "[8, 3, 4]"])
def test_the_bayes_factor_of_two_conjugate_priors(sample):
    counts = json.loads(sample) if "[" in sample else [3]

    def log_marginal(shape):
        return math.lgamma(shape + sum(counts)) - math.lgamma(shape) - (shape + sum(counts)) * math.log(1 + len(counts))

    settings = Bayes(x=sample, prior="Gamma(2, 1)", likelihood="Poisson(theta)", proposal="prior", draws=20_000)
    result = run(settings, pin=replace(settings, prior="Gamma(5, 1)"))
    factor, gap = named(result, "Bayes factor"), named(result, "posterior mean difference")
    assert factor.low < math.exp(log_marginal(2) - log_marginal(5)) < factor.high < 1.2 * factor.low
    assert gap.low < -3 / (1 + len(counts)) < gap.high < 0
    assert factor.case.endswith("Pin 1: prior Gamma(5, 1)")
    assert "Bayes factor" not in [each.name for each in run(settings, pin=replace(settings, x=1)).estimates]


def test_coverage_with_one_seed_and_with_two_rejects_a_rule_that_ignores_seeds():
    """With one seed, x and 1 − x have exactly opposite errors."""
    seeds = range(300)
    rising, falling = ([run(replace(each, seed=seed)) for seed in seeds] for each in (RISING, FALLING))

    def covered(shift, pinned_as):
        held = 0
        for now, then in zip(rising, falling[shift:] + falling[:shift], strict=True):
            found = next(comparisons(now.estimates, then.estimates, (now.settings, pinned_as(then.settings))))
            held += found.difference.low < 0 < found.difference.high and found.ratio.low < 1 < found.ratio.high
        return held / len(seeds)

    assert covered(0, lambda settings: settings) > 0.9
    assert 0.9 < covered(1, lambda settings: settings) < 0.99
    assert covered(0, lambda settings: replace(settings, seed=999)) < 0.9


def test_a_pin_is_overlaid_saved_and_replayed_in_place(tmp_path):
    early = run(FALLING, at=100)
    run(RISING).save(tmp_path / "a.json", pin=[early, replace(RISING, seed=2)])
    again = run(tmp_path / "a.json")
    assert again.warning is None
    assert named(again, "pinned integral").value == early.estimates[0].value
    assert again.estimates[0] == run(RISING).estimates[0]
    again.save(tmp_path / "a.csv")
    assert "Pin 2" in (tmp_path / "a.csv").read_text(encoding="utf-8")
    view = again._frame.view()
    labels = ["Pin 1: formula 1 - x, at 100", "Pin 2: seed 2"]
    assert [row.label for row in view.cards[-1].rows] == labels
    assert all([mark.label for mark in plot.marks if mark.legend][:2] == labels for plot in view.plots)


def test_a_shared_table_is_stored_once(tmp_path):
    settings = Simulation(model="k ~ Normal(mean(y), 1)", data="y\n1234.5\n2\n3", draws=100)
    run(settings).save(tmp_path / "a.json", pin=replace(settings, seed=2))
    assert (tmp_path / "a.json").read_text(encoding="utf-8").count("1234.5") == 1
    assert load(tmp_path / "a.json").framing.pins[0].settings == replace(settings, seed=2)


def test_the_command_line_compares_and_refuses_another_tab(tmp_path, capsys):
    run(FALLING).save(path := str(tmp_path / "a.json"))
    assert main(["run", "integration", "--draws", "100", "--pin", path, "--pin", path, "--json"]) == 0
    names = [each["name"] for each in json.loads(capsys.readouterr().out)["estimates"]]
    assert names[-3:] == ["pinned integral", "integral difference", "integral ratio"]
    assert main(["run", "bayes", "--pin", path]) == 2
    assert "a run of integration, so it cannot be laid over one of bayes" in capsys.readouterr().err


@pytest.mark.parametrize("pin", [3, [replace(RISING, seed=seed) for seed in range(5)]])
def test_what_cannot_be_pinned_is_refused(pin):
    with pytest.raises(SettingsError, match=r"^pin: "):
        run(RISING, pin=pin)


@pytest.mark.parametrize("pins", [{}, [1], [{}] * 5, [{"at": "x"}], [{"settings": []}], [{"settings": {"draws": -1}}]])
def test_damaged_pins_are_refused(pins):
    with pytest.raises(SettingsError, match="pin"):
        from_text(json.dumps({"version": 2, "experiment": "integration", "pins": pins}))


def test_copied_code_gives_the_pins_too(tmp_path):
    result = run(RISING, pin=[run(FALLING, at=100), replace(RISING, seed=2)])
    (script := tmp_path / "copied.py").write_text(as_python(result._frame), encoding="utf-8")
    assert runpy.run_path(str(script))["result"].estimates == result.estimates
    assert run(from_text(as_command(result._frame).splitlines()[1])).estimates == result.estimates


def test_panels_pair_by_their_case():
    settings = replace(RISING, formula="a x", parameters="a = 1, 2")
    result = run(settings, pin=replace(settings, parameters="a = 2, 3"))
    plots = result._frame.view().plots
    assert {plot.case for plot in plots if any(mark.label.startswith("Pin") for mark in plot.marks)} == {"a = 2"}
    assert [each.value for each in result.estimates if each.name == "integral difference"] == [0]


def test_many_pins_are_spelled_out_only_in_the_leading_plot():
    first, second, *_ = run(RISING, pin=[replace(RISING, seed=seed) for seed in (2, 3, 4)])._frame.view().plots
    assert (first.marks[0].label, second.marks[0].label) == ("Pin 1: seed 2", "Pin 1")


def test_a_pinned_row_joins_the_table_after_the_present_exact_values():
    settings = Simulation(model="X ~ Uniform(0, 1)", draws=500)
    (table,) = run(settings, pin=replace(settings, seed=2))._frame.view().cards
    assert [row.label for row in table.rows] == ["X", "exact", "Pin 1: seed 2"]


@pytest.mark.parametrize(("transform", "is_compared"), [("log", True), ("exp", False)])
def test_transformed_results_are_compared_under_one_transform_only(transform, is_compared):
    result = run(replace(RISING, transform="log"), pin=replace(FALLING, transform=transform))
    assert ("transformed integral difference" in [each.name for each in result.estimates]) == is_compared
