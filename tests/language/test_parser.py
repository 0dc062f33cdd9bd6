import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcgui import SettingsError
from mcgui.language.evaluation.formula import Formula
from mcgui.language.reading.formula import read_formula
from mcgui.language.syntax.parser import parse
from mcgui.language.tree import Apply, Name, Number
from mcgui.language.writing import to_latex, to_text

X, Y = 0.7, -1.3
POINT = {"x": X, "y": Y, "theta": 2.0, "x1": 1.0, "x2": 2.0, "x3": 2.0}


def value(text, point=POINT):
    return float(Formula(read_formula(text, point))({name: np.array([at]) for name, at in point.items()})[0])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{cos(50x)+sin(20x)}**2", (math.cos(35) + math.sin(14)) ** 2),
        ("cos 50x + sin 20x", math.cos(35) + math.sin(14)),
        ("2πx", 2 * math.pi * X),
        ("x² + x⁻¹", X**2 + 1 / X),
        ("10²", 100),
        ("√x", math.sqrt(X)),
        ("e^-x", math.exp(-X)),
        ("|y||x| + ||y| - 2|", 1.3 * X + 0.7),
        ("θ theta", 4),
        ("np.exp(-x) ln(x)", math.exp(-X) * math.log(X)),
        ("ｘ＾２", X**2),
        ("−x^2", -(X**2)),
        ("2^3^2", 512),
        ("4(x^2+y^2 ≤ 3)", 4),
        ("0 < x < 0.5", 0),
        ("(x > 1) | (y < 0)", 1),
        ("max(y, 0) + gamma(5) + Γ(3) + 3!", 32),
        ("dnorm(x, mean=4)", math.exp(-(3.3**2) / 2) / math.sqrt(math.tau)),
        ("2e-3", 0.002),
        ("2e^x", 2 * math.exp(X)),
        ("2e - 3", 2 * math.e - 3),
        ("xy + xsinx", X * Y + X * math.sin(X)),
        ("sin²x + SIN(X)", math.sin(X) ** 2 + math.sin(X)),
        ("x^2y", X**2 * Y),
        ("norm(x1..x3) + sum((x1..x3 - 1)^2) + prod(x1..x3)", 9),
        (r"\frac{1}{\sqrt{2\pi}} e^{-x^2/2} dx", math.exp(-(X**2) / 2) / math.sqrt(math.tau)),
        ("f(x) = 1/sqrt(2pi) exp(x)", math.exp(X) / math.sqrt(math.tau)),
        ("x/beta(2, 3)", 12 * X),
        ("(y > 0) log(y)", 0),
        ("200!/199!", 200),
        (r"\sqrt[3]{y} + \sqrt[4]{x}", -(1.3 ** (1 / 3)) + X**0.25),
        ("√x e^-x + √2π", math.sqrt(X) * math.exp(-X) + math.sqrt(math.tau)),
        ("log_3 x + xlog₂x + log_{1/2}(x)", math.log(X, 3) + X * math.log2(X) - math.log2(X)),
        ("(x - 0.5)⁺ + (y)_+ + (y)^+", 0.2),
        ("⌊y⌋ + ⌈x⌉ + sin 30°", -0.5),
        ("50% x + 7%2 + 7 %% 4", 4.35),
        (r"x 1_{y < 0} + \mathbb{1}\{y > 0\} + I_{(0, 1)}(x)", 1.7),
        (r"\binom{5}{2} \dfrac{\mathrm{d}x}{\operatorname{abs}(y)}", 10 / 1.3),
        ("x1² + … + x3² + max(x1, ..., x3) + x1 × ⋯ × x3.", 15),
        ("x.^2 ./ y", X**2 / Y),
        ("xydxdy", X * Y),
        ("x₁x₂ Exp[-x]", 2 * math.exp(-X)),
        ("lambda x: stats.norm.cdf(x - 0.7) + φ(0)", 0.5 + 1 / math.sqrt(math.tau)),
        ("h <- function(x) x^2", X**2),
        ("exp(2000x)/(1 + exp(2000x))", 1),
    ],
)
def test_reads_what_people_type(text, expected):
    assert value(text) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("text", "fragments"),
    [
        ("1/2x", ["(1/2)x", "1/(2x)"]),
        ("e^-2x", ["e^(-2x)", "(e^-2)x"]),
        ("sin(0,5x)", ["0.5", "0, 5"]),
        ("e^-x^2/2", ["e^(-x^2/2)", "e^(-x^2)/2"]),
        ("x^1/2", ["x^(1/2)", "x^(1)/2"]),
        ("if (x < 1) x else 0", ["ifelse"]),
        ("sin^-1 x", ["asin", "1/sin"]),
        ("sine(x)", ["Did you mean sin"]),
        ("(x + 1", ["character 1", "never closed"]),
        ("x + .", ["At the end"]),
        ("x +", ["At the end"]),
        ("2 3", ["operator is missing"]),
        ("x^β", ["(beta = 2)"]),
        ("λ(1 - x)", ["(lambda = 2)"]),
        ("z", ["“z” is unknown"]),
        ("Normal(0, 1) x", ["dnorm"]),
        ("x1..x3", ["sum"]),
        ("N(0, 2^2)", ["var=2^2", "sd=2^2"]),
        ("E[x]", ["no meaning here"]),
        ("1e999", ["floating point"]),
        ("__import__('os')", ["no meaning"]),
        ("x+" * 1000 + "x", ["2,000"]),
        ("(" * 101 + "x" + ")" * 101, ["100 levels"]),
        ("x" + "/x" * 900, ["100 levels"]),
    ],
)
def test_refuses_with_the_place_and_the_fix(text, fragments):
    with pytest.raises(SettingsError) as caught:
        value(text)
    assert all(fragment in str(caught.value) for fragment in fragments)


def test_works_up_to_its_limits():
    assert value("x+" * 999 + "x") == pytest.approx(1000 * X)
    assert value("1/abs(" * 100 + "x" + ")" * 100) == pytest.approx(X)
    assert value("1+x(" * 100 + "1" + ")" * 100) == pytest.approx(1 / (1 - X))


leaves = st.sampled_from(
    [Name("x"), Name("y"), Number(1.0), Number(2.0), Number(0.5), Number(2e-20), Number(math.pi, "pi")]
)
trees = st.recursive(
    leaves,
    lambda inner: (
        st.builds(Apply, st.sampled_from(["neg", "sin", "abs", "exp", "sqrt"]), st.tuples(inner))
        | st.builds(Apply, st.sampled_from(["add", "mul", "div", "pow", "<", "max"]), st.tuples(inner, inner))
    ),
    max_leaves=10,
)


def assert_same_function(first, second):
    points = {"x": np.array([0.7, 2.1, -0.4]), "y": np.array([1.3, -0.6, 0.9])}
    np.testing.assert_allclose(Formula(first)(points), Formula(second)(points), rtol=1e-9)


@given(trees)
def test_the_printed_reading_reads_back(tree):
    assert_same_function(tree, parse(to_text(tree), ["x", "y"]))


@given(trees)
def test_typesetting_keeps_the_meaning(tree):
    latex = to_latex(tree).replace("{-}", "-").replace(r"\mathrm{max}", "max").replace(r"\mathbb{1}", "")
    # The parser would not know which bars pair up.
    latex = latex.replace(r"\left|", " abs(").replace(r"\right|", ")")
    assert_same_function(tree, parse(latex, ["x", "y"]))


PIECES = [*"xy012.,+-*/^()[]{}|<>=! eπ√²~;", "sin", "log", "N", "gamma", "x1..x3", "sum", "dnorm", "mean=", "\\frac"]
PIECES += [*"_%°⁺₂⌊⌋∫", "dx", "E", "P", "Exp", "sqrt", "\\binom"]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(max_size=12))
def test_any_text_gives_a_number_or_a_message(text):
    try:
        assert isinstance(value(text), float)
    except SettingsError as error:
        assert len(str(error)) > 15
