import numpy as np
import pytest

from mcgui import AcceptReject, Bayes, Chains, Classifiers, Integration, SettingsError, run
from mcgui.base.errors import OtherExperimentError
from mcgui.language.reading.alternatives import split_alternatives
from mcgui.study.planning import plan, revise


@pytest.mark.parametrize(
    "parts",
    [
        ["x", "x^2", "(x + 1)"],
        ["x > 1", "x > 2"],
        ["x y; x in [0, 1]; y in [0, x]"],
        ["x y; x, y in [0, 1]"],
        ["x y; x > 0; y > 0"],
        ["x^2; [0, 2]"],
        ["x^2, x in [0, 1]", "x, x in [0, 2]"],
        ["x > 1; x ~ N(0, 1)", "x > 2, x ~ N(0, 2)"],
        ["∫_0^1 x dx", "∫_0^2 x dx"],
        ["f(x; a) = a x"],
        ["f（x；a） = a x"],
        [r"x \; y"],
        ["x ~ N(0, 1); y ~ N(0, 1)", "x ~ t(3); y ~ t(3)"],
        ["θ ~ N(0, 1)", "theta ~ t(3)"],
    ],
)
def test_only_a_semicolon_between_problems_splits(parts):
    assert list(split_alternatives("; ".join(parts), takes_range=True)) == parts


@pytest.mark.parametrize(
    ("kind", "name", "texts", "more"),
    [
        (Integration, "formula", ["x", "∫_0^2 x dx"], {}),
        (Integration, "formula", ["∫_0^2 x dx", "∫_0^2 x^2 dx"], {}),
        (Integration, "proposal", ["Beta(2, 1)", "U(0, 1)"], {"formula": "x"}),
        (Integration, "control", ["x", "x^2"], {"formula": "e^x"}),
        (Bayes, "prior", ["Normal(0, 1)", "1, theta > 0"], {"x": 1}),
        (Bayes, "likelihood", ["Normal(theta, 2)", "e^(theta - x), x > theta"], {"x": 1}),
        (Bayes, "quantity", ["theta", "theta > 0"], {"x": 1}),
        (AcceptReject, "target", ["Normal(0, 1)", "x, x in [0, 1]"], {}),
        (AcceptReject, "candidate", ["Cauchy(0, 1)", "Laplace(0, 1)"], {"target": "Normal(0, 1)"}),
    ],
)
def test_each_alternative_gives_what_it_gives_alone(kind, name, texts, more):
    settings = kind(**{name: "; ".join(texts)}, **more, draws=1000)
    assert kind(**settings.values()) == settings
    alone = [(text, each) for text in texts for each in run(kind(**{name: text}, **more, draws=1000)).estimates]
    own = [each for each in run(settings).estimates if each.name != "Bayes factor"]
    assert [(each.name, each.case, each.value, each.exact) for each in own] == [
        (each.name, f"{name} = {text}, {each.case}".removesuffix(", "), each.value, each.exact) for text, each in alone
    ]


@pytest.mark.parametrize(("text", "case"), [("x; x", "formula = x, plain"), ("x;", "plain"), (r"x \;", "plain")])
def test_a_repeated_or_unfinished_alternative_adds_no_case(text, case):
    assert [each.case for each in run(Integration(formula=text, draws=100)).estimates] == [case]


def test_every_problem_has_its_line():
    reading = plan(Integration(formula="sin(x); cos(x)")).reading
    assert ["sin" in line for line in reading.latex.split("\n")] == [True, False]
    assert "\n" not in plan(Integration(proposal="U(0, 1); U(0, 2)")).reading.text


def test_what_the_problems_share_is_typeset_once():
    latex = plan(Bayes(x=1, prior="Cauchy(0, 1); Laplace(0, 1)")).reading.latex
    assert [latex.count(word) for word in ("Normal", "Cauchy", "Laplace")] == [1, 1, 1]


def test_chains_share_a_timeline_whatever_they_sample():
    models = plan(Chains(target="Poisson(4); Normal(0, 1)", sampler="hmc")).cases.models
    assert np.array_equal(models[0].checkpoints, models[1].checkpoints)


@pytest.mark.parametrize(
    "settings",
    [
        Chains(target="exp(-x^2 - y^2), x, y in R; Normal(0, 1)", chains=8, warmup=10, iterations=20),
        Chains(target="Normal(0, 1)", proposal="t(3); Normal(0, 2)", chains=8, warmup=10, iterations=20),
        Classifiers(lift="x1^2; x1 x2", splits=2),
    ],
)
def test_every_page_shows_both_cases(settings):
    snapshot = plan(settings).run_to(None)
    for page in snapshot.study.pages:
        assert len({plot.case for plot in snapshot.view(page=page.key).plots}) == 2


def test_alternatives_are_swept_and_repeated():
    swept = run(Integration(formula="x; a x", parameters="a = 1..3 step 1", draws=100)).estimates
    assert [each.exact for each in swept] == pytest.approx([0.5, 0.5, 0.5, 0.5, 1, 1.5])
    repeated = run(Integration(formula="x; x^2", draws=1000, repeats=3)).estimates
    assert [each.case for each in repeated if each.name == "coverage"] == ["formula = x, plain", "formula = x^2, plain"]


def refusal(kind, **values):
    with pytest.raises(SettingsError) as caught:
        plan(kind(**values))
    return caught.value


def test_alternatives_count_as_panels():
    assert "13 panels" in refusal(Integration, formula="; ".join(f"x^{n}" for n in range(13))).reason
    assert "15 panels" in refusal(Bayes, prior="t(1); t(2); t(3); t(4); t(5)").reason


def test_an_error_points_into_its_alternative():
    error = refusal(Integration, formula="x^2;  x + qq")
    assert error.text[error.position :] == "qq"
    assert error.text == "x^2;  x + qq"
    assert refusal(Integration, formula="x; ∫_0 x^2 dx dy").reason.startswith("With formula ∫_0 x^2 dx dy: ")
    assert refusal(AcceptReject, candidate="Cauchy(0, 1); U(0, 1)").reason.startswith("With candidate U(0, 1): ")


def test_a_fault_names_only_the_values_that_cause_it():
    assert not refusal(Bayes, prior="-1").reason.startswith("With")
    assert refusal(Bayes, prior="Normal(0, s)", parameters="s = 1, -1").reason.startswith("With s = -1: ")


def test_a_tab_without_parameters_does_not_advise_them():
    assert "parameters" not in refusal(Classifiers, lift="x1; a x1").reason


def test_a_range_that_no_alternative_uses_is_idle():
    assert refusal(Integration, formula="∫_0^1 x dx; ∫_0^2 x dx", over="x in [0, 3]").setting == "over"
    assert revise(Integration(), {"formula": "∫_0^1 x dx; ∫_0^2 x dx"}).settings.over is None


def test_a_prior_for_each_of_two_unknowns_is_no_comparison():
    error = refusal(Bayes, prior="Normal(0, 10); Exponential(1)", likelihood="Normal(mu, sigma)")
    assert isinstance(error, OtherExperimentError)
    assert "guess" not in error.values["model"]
