"""Text pasted from R, Python and LaTeX means what it meant there, or is refused. R 4.2 gave the values for R."""

import math
import operator

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import special, stats

from mcgui import Bayes, Integration, SettingsError, run
from mcgui.language.distributions.families import FAMILIES
from mcgui.language.evaluation.formula import Formula
from mcgui.language.reading.distribution import read_distribution
from mcgui.language.reading.formula import read_formula
from mcgui.language.reading.parameters import read_count, read_parameters
from mcgui.language.syntax.libraries import LIBRARY_FUNCTIONS
from mcgui.language.writing import to_text
from mcgui.probability.distribution import Distribution

X, Y = 0.7, -1.3
POINT = {"x": X, "y": Y, "x1": 1.0, "x2": 2.0, "x3": 5.0}


def value(text, point=POINT):
    return float(Formula(read_formula(text, point))({name: np.array([at]) for name, at in point.items()})[0])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-x %% 3", 2.3),
        ("2*x %% 1", 1.4),
        ("2 - x %% 0.5 * 3", 1.4),
        ("5/x %% 0.25", 25),
        ("x * -y %% 1", 0.21),
        ("-7 %/% 2", -4),
        ("1 %/% 0.25", 4),
        ("-2^2 %% 3", 2),
        ("x < 0 || y < 0", 1),
        ("choose(-2, 3)", -4),
        ("choose(-3, 2) + choose(0.5, 2) + choose(3, 5)", 5.875),
        ("round(x/3, 2)", 0.23),
        ("dt(x, 5, 1)", 0.3587076147866),
        ("pt(x, df=5, ncp=1, lower.tail=FALSE)", 0.6281443660148),
        ("dchisq(x, 3, 2)", 0.1081804078092),
        ("df(x, 3, 5, 1)", 0.4307019979504),
        ("dnorm(x, 0, 2, TRUE)", -1.673335713765),
        ("dnorm(50, log=T)", -1250.918938533),
        ("dgamma(x, 2, scale=3, log=TRUE)", -2.787232854608),
        ("pnorm(q=9, lower.tail=FALSE)", 1.128588405954e-19),
        ("pnorm(-50, log.p=TRUE)", -1254.831361139),
        ("pnorm(x, 1, 2, FALSE, TRUE)", -0.5805014205894),
        ("qnorm(1e-20, lower.tail=F)", 9.262340089798),
        ("qnorm(-3, log.p=TRUE)", -1.646921720528),
        ("pgamma(2000, 2, lower=FALSE, log=TRUE) < -700", 1),
        ("pgamma(x, 2, 3) + qgamma(x, shape=2, rate=3)", 1.433457233509),
        ("pexp(x, 2) + qexp(x, 2)", 1.355389438221),
        ("punif(x, 0, 2) + qunif(x, min=1, max=3)", 2.75),
        ("pcauchy(x, 1, 2) + qcauchy(x, location=1, scale=2)", 2.905691913733),
        ("pt(x, 5) + qt(x, 5)", 1.301855170312),
        ("plnorm(x, 1, 2) + qlnorm(x, 1, 2)", 8.007372043841),
        ("pbeta(x, 2, 3) + qbeta(x, shape1=2, shape2=3)", 1.424704754873),
        ("plogis(x, 1, 2) + qlogis(x)", 1.309868015043),
        ("pchisq(x, 3) + qchisq(x, 3)", 3.791666834106),
        ("pweibull(x, 2, 3) + qweibull(x, 2, 3)", 3.344759717208),
        ("pf(x, 3, 5) + qf(x, 3, 5)", 2.013308878724),
        ("ppois(2.5, 3) + qpois(x, lambda=3) + qpois(0, 3)", 4.423190081127),
        ("pbinom(3, 10, x, lower.tail=FALSE) + qbinom(x, size=10, prob=0.3)", 4.9894079216),
        ("pnbinom(3, 2, x) + qnbinom(x, 2, 0.2)", 10.96922),
        ("pgeom(2, 0.25) + qgeom(0.5, 0.5)", 0.578125),
        ("besselK(x, 1) + besselY(x, nu=2) + besselI(x, 0, expon.scaled=TRUE)", -1.351888500007),
        ("stats::dexp(x, 2) + trigamma(x) + trunc(y)", 2.327243084578),
    ],
)
def test_r_means_what_r_means(text, expected):
    assert value(text) == pytest.approx(expected, rel=1e-9, abs=0)
    assert value(to_text(read_formula(text, POINT))) == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x[1] + x[3]^2 + 2x[2]", 30),
        (r"\sum_{i=1}^{3} x_i^2 + 1", 31),
        (r"\prod\limits_{k=1}^3 (1 + kx_k)", 160),
        (r"\sum_{i=1}^{2} \sum_{j=i}^{2} x_ix_{j+1}", 17),
        (r"\exp(-\sum_{i=1}^{3} \frac{x_{i}}{i!})", math.exp(-2 - 5 / 6)),
        ("∑ᵢ₌₁³ xᵢ", 8),
        (r"{\displaystyle \frac12x}", 0.35),
        ("np.max([x, 0.5]) + np.linalg.norm([3, 4]) + as.numeric(x > 0)", 6.7),
        (r"\begin{cases} 1 & (x < 0) \\ 2 & (\text{その他}) \end{cases}", 2),
        (r"\begin{cases} x & \text{if } y > 0 \\ 2x, & x \in (0, 1] \\ 0 & \text{otherwise} \end{cases}", 1.4),
        (r"f(x) = 3\begin{cases} 1 & 0 \le x < 1, y < 0 \\ 2 & x \geq 1 \end{cases}", 3),
        (r"p_\theta(x) = 2x", 1.4),
        (r"f_{X|Y}(x|y) = 2x", 1.4),
        (r"\phi(x) = 2x", 1.4),
        ("def f(x): return 2*x if x < 1 else 0", 1.4),
        ("(x > 0) | (y > 0) | (x < 0)", 1),
        ("|x| > 1 | |y| > 1", 1),
        ("(x > 0)|y|", 1.3),
        ("2x %% 1", 0.4),
        ("stats.norm(1, 2).sf(x) + norm(0, 1).pdf(0)", stats.norm.sf(X, 1, 2) + stats.norm.pdf(0)),
        ("gamma.pdf(x, 2, scale=3)", stats.gamma.pdf(X, 2, scale=3)),
        ("J_0(x) + expi(x) + kv(2, x)", special.j0(X) + special.expi(X) + special.kv(2, X)),
        ("np.clip(x, a_min=0, a_max=0.5) + np.heaviside(0, 0.25) + np.sinc(0) + 1_000", 1001.75),
    ],
)
def test_other_notations(text, expected):
    assert value(text) == pytest.approx(expected, rel=1e-12)


def test_declared_names_are_not_taken_by_functions_that_need_brackets():
    point = {"p": 2.0, "t": 3.0, "y1": 5.0}
    assert value("pt(1 - t) + y1(1 - y1) + pexp(-t)", point) == pytest.approx(-32 + 2 * math.exp(-3))
    assert value("pt(0, t)", point) == 0.5
    with pytest.raises(SettingsError, match="ambiguous"):
        value("pexp(t)", point)


@pytest.mark.parametrize(
    ("text", "fragments"),
    [
        ("1・(1+x)", ["/ or *"]),
        ("expx(2)", ["unknown"]),
        ("scipy.special.struve(0, x)", ["library names"]),
        ("torch.exp(x)", ["library names"]),
        ("np.max(x, 0)", ["do not fit"]),
        ("np.log(x, 2)", ["do not fit"]),
        ("x/stats.beta(2, 3)", [".pdf(x)"]),
        ("stats.poisson.pdf(x, 2)", ["pmf"]),
        ("sinc(x)", ["np.sinc", "sin(x)/x"]),
        ("besselj(0, x)", ["jv(0, …)", "nu="]),
        ("dt(x, 5, 0, 1)", ["dt(x, df, ncp, log)"]),
        ("dbeta(x, 2, 3, 1)", ["ncp"]),
        ("dnorm(x, lower.tail=FALSE)", ["no tail"]),
        ("pnorm(x, lower.tail=2)", ["TRUE or FALSE"]),
        ("y[2]", ["y2"]),
        ("1.5×10−3 x", ["10^-3"]),
        ("dbeta(x,2,3,ncp=1)", ["no “ncp”"]),
        ("x[0]", ["count as"]),
        (r"\sum_{i=1}^{3} x_i + i", ["outside its sum"]),
        (r"\sum_{i=1}^{x} i", ["whole numbers"]),
        (r"\sum_{i=1}^{1e9} i", ["limit"]),
        ("np.sinc(" * 30 + "x" + ")" * 30, ["limit"]),
        ("log(x) ~ N(0, 1)", ["Only a name"]),
    ],
)
def test_what_could_be_misread_is_refused(text, fragments):
    with pytest.raises(SettingsError) as caught:
        value(text)
    assert all(fragment in str(caught.value) for fragment in fragments)


MODULES = {"np": np, "math": math, "special": special}


@pytest.mark.filterwarnings("ignore:floating point number truncated")
@pytest.mark.parametrize("name", [name for name in LIBRARY_FUNCTIONS if name.partition(".")[0] in MODULES])
def test_a_prefixed_function_is_that_librarys(name):
    module, _, path = name.replace("np.math", "math").partition(".")
    if not hasattr(MODULES[module], path.partition(".")[0]):
        pytest.skip("newer than the installed library")
    theirs, count = operator.attrgetter(path)(MODULES[module]), len(LIBRARY_FUNCTIONS[name].parameters)
    compared = 0
    for args in ((0.35, 0.6, 0.2, 0.45), (3, 2, 0.5, 0.25), (-2, 3, 1, 0.5), (-1.75, 0.5, 2, 0.5), (0, 0.5, 1, 0.5)):
        with np.errstate(all="ignore"):
            try:
                expected = float(theirs([args[0]]) if path == "prod" else theirs(*args[:count]))
            except (ValueError, TypeError):
                continue
        if math.isfinite(expected):
            compared += 1
            assert value(f"{name}({', '.join(map(str, args[:count]))})") == pytest.approx(
                expected, rel=1e-12, abs=1e-15
            )
    assert compared


SCIPY_LAWS = {
    **dict.fromkeys(["norm", "cauchy", "laplace", "logistic", "gumbel_r", "uniform", "expon", "rayleigh"], (2, 3)),
    **dict.fromkeys(["t", "gamma", "lognorm", "weibull_min", "pareto", "invgamma", "chi2"], (1.5, 2, 3)),
    **dict.fromkeys(["beta", "f", "nct", "ncx2"], (3, 2.5, 2, 3)),
    **{"ncf": (3, 5, 1, 2, 3), "triang": (0.25, 2, 3), "vonmises_line": (2, 1, 3), "poisson": (3, 1)},
    **{"binom": (9, 0.3), "nbinom": (3, 0.4), "bernoulli": (0.3,), "geom": (0.25,), "randint": (1, 7)},
}


@pytest.mark.parametrize("name", SCIPY_LAWS)
def test_a_scipy_distribution_has_scipys_arguments(name):
    theirs, typed = getattr(stats, name)(*SCIPY_LAWS[name]), ", ".join(map(str, SCIPY_LAWS[name]))
    ours, u = Distribution(read_distribution(f"stats.{name}({typed})")), np.linspace(0.013, 0.987, 9)
    np.testing.assert_allclose(ours.from_unit(u), theirs.ppf(u), rtol=1e-6, atol=1e-7)
    draws = ours.sample(np.random.default_rng(1), 20_000)
    np.testing.assert_allclose((draws[:, None] <= theirs.ppf(u)).mean(axis=0), theirs.cdf(theirs.ppf(u)), atol=0.015)
    for method in ("pmf" if ours.discrete else "pdf", "cdf", "logsf", "ppf", "isf"):
        x = 0.41 if method in ("ppf", "isf") else float(theirs.ppf(0.41))
        assert value(f"stats.{name}.{method}({x}, {typed})") == pytest.approx(getattr(theirs, method)(x), rel=1e-8)


def test_every_family_is_compared_with_scipy():
    typed = [f"stats.{name}({', '.join(map(str, args))})" for name, args in SCIPY_LAWS.items()]
    assert {read_distribution(text)[0].call.op for text in typed} == set(FAMILIES)


@pytest.mark.parametrize("prior", ["stats.norm(0, 1)", "norm(0, 1)", "θ ~ scipy.stats.norm()", "np.exp(-θ**2/2)"])
def test_a_prior_never_becomes_flat(prior):
    assert run(Bayes(x=2, prior=prior, draws=100)).estimates[0].exact == pytest.approx(1)


@pytest.mark.parametrize("prior", ["dnorm(0, 1)", "log(θ) ~ N(0, 1)", "θ² ~ Gamma(2, 1)", "expon(2)", "lognorm(1)"])
def test_a_prior_that_may_mean_something_else_is_refused(prior):
    with pytest.raises(SettingsError) as caught:
        run(Bayes(x=2, prior=prior))
    assert caught.value.setting == "prior"


def test_gamma_with_one_argument_is_a_prior_too():
    assert run(Bayes(x=3, prior="Gamma(2)", likelihood="Poisson(θ)", draws=100)).estimates[0].exact == 2.5


@pytest.mark.parametrize(
    ("formula", "truth"),
    [
        ("-x %% 3, 0 < x < 3", 4.5),
        ("2*x %% 1, 0 < x < 1", 1),
        ("integrate(function(t) t^2, lower = 0, upper = 3)$value", 9),
        ("f <- function(x) exp(-x)\nintegrate(f, 0, Inf)", 1),
        ("integrate(dnorm, -Inf, 4, mean = 4)", 0.5),
        ("val, err = scipy.integrate.quad(lambda u: np.exp(-u), 0, np.inf)", 1),
        ("integrate(y, (y, 0, x), (x, 0, 2))", 4 / 3),
        ("NIntegrate[y, {x, 0, 2}, {y, 0, x}]", 4 / 3),
        ("2*integrate(\\(x) x^2, 0, 3)$value", 18),
        ("x[1] x[2], x[1] in [0, 2]; x[2] in [0, 1]", 1),
        ("integral(@(x) x.^2, 0, 3)", 9),
        ("dt(x, 5, 1) x, x in R", 1.189416077435181),
        ("ellipk(x), 0 < x < 1", 2),
        ("ppois(x, 2), 0 < x < 2", 4 * math.exp(-2)),
        ("x, x in 0〜2", 2),
    ],
)
def test_pasted_integrals(formula, truth):
    assert run(Integration(formula=formula, draws=100)).estimates[0].exact == pytest.approx(truth, rel=1e-6)


@pytest.mark.parametrize("text", ["a = 0〜5", "a = 0~5", "ａ＝０～５", "a = 0 ~ 5"])
def test_a_wave_dash_is_a_range(text):
    assert read_parameters(text) == read_parameters("a = 0..5")


@pytest.mark.parametrize("formula", [r"\int_0^12x\,dx", "quad(lambda x: x, 0, 2)[1]", "1 - integrate(dexp, 0, 2)"])
def test_an_integral_that_may_mean_something_else_is_refused(formula):
    with pytest.raises(SettingsError, match=r"ambiguous|one integral"):
        Integration(formula=formula)


def test_rs_parameters():
    assert read_parameters("a <- c(1,2); n = 1:3") == read_parameters("a = 1, 2; n = 1..3 step 1")
    with pytest.raises(SettingsError, match="1万〜3万"):
        read_parameters("a = 1〜3万")


@pytest.mark.parametrize(
    ("prior", "likelihood", "truth"),
    [
        ("Gamma(2, 1)", "theta^3 exp(-theta sum(x))", 5 / 7),
        ("N(0, 1)", "dnorm(mean(x), theta, 1/sqrt(3))", 1.5),
        ("N(0, 1)", "exp(-sum((x - theta)^2)/2)", 1.5),
        ("N(0, 1)", "prod(dnorm(x, theta))", 1.5),
        ("Pareto(2, 1)", "(theta > max(x))/theta^3", 3.75),
    ],
)
def test_a_summary_in_a_likelihood_is_of_the_whole_sample(prior, likelihood, truth):
    found = run(Bayes(x=[1, 2, 3], prior=prior, likelihood=likelihood, draws=100)).estimates[0]
    assert found.exact == pytest.approx(truth)


def test_a_dash_between_rising_numbers_is_ambiguous():
    assert read_parameters("a = 1-0.25")[0].values == (0.75,)
    with pytest.raises(SettingsError, match=r"0\.\.5 for a range, or \(0 - 5\)"):
        read_parameters("a = 0–5")


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("1万", 10**4),
        ("１０万", 10**5),
        ("2万5千", 25_000),
        ("1.5万", 15_000),
        ("百万", 10**6),
        ("1億2000万", 12 * 10**7),
    ],
)
def test_japanese_counts(text, count):
    assert read_count(text) == count


def test_a_likelihood_may_mix_the_data_into_its_arguments():
    found = run(Bayes(x=[1, 2, 3], prior="N(0, 1)", likelihood="Normal(2theta + x/10, 1)", draws=1000)).estimates[0]
    assert found.exact == pytest.approx(2 * 0.9 * 6 / 13)


# A Python expression as its text, its precedence, and a function that evaluates it with Python's own operators.
TERNARY, OR, AND, NOT, COMPARE, SUM, PRODUCT, SIGN, POWER, ATOM = range(10)
BINARY = {
    **{"+": (SUM, operator.add), "-": (SUM, operator.sub), "*": (PRODUCT, operator.mul), "**": (POWER, math.pow)},
    **{"/": (PRODUCT, operator.truediv), "%": (PRODUCT, operator.mod), "//": (PRODUCT, operator.floordiv)},
    **{"<": (COMPARE, operator.lt), ">=": (COMPARE, operator.ge), "!=": (COMPARE, operator.ne)},
    **{"and": (AND, lambda a, b: a and b), "or": (OR, lambda a, b: a or b)},
}
UNARY = {"-": (SIGN, operator.neg), "+": (SIGN, operator.pos), "not ": (NOT, operator.not_)}
CALLS = {
    **{"abs": abs, "round": round, "math.floor": math.floor, "math.trunc": math.trunc, "np.sign": np.sign},
    **{"math.exp": math.exp, "np.square": np.square, "math.atan": math.atan},
}


def bracketed(expression, least):
    return expression[0] if expression[1] >= least else f"({expression[0]})"


def binary(sign, left, right, space):
    level, function = BINARY[sign]
    sides = (ATOM, SIGN) if sign == "**" else (level + (level == COMPARE), level + 1)
    text = (f" {sign} " if space or sign.isalpha() else sign).join(map(bracketed, (left, right), sides))
    return text, level, lambda: function(left[2](), right[2]())


def unary(sign, inner):
    level, function = UNARY[sign]
    return sign + bracketed(inner, level), level, lambda: function(inner[2]())


def call(name, inner):
    return f"{name}({inner[0]})", ATOM, lambda: float(CALLS[name](float(inner[2]())))


def ternary(yes, test, no):
    text = f"{bracketed(yes, OR)} if {bracketed(test, OR)} else {no[0]}"
    return text, TERNARY, lambda: yes[2]() if test[2]() else no[2]()


# Dyadic numbers keep the sums and products exact, so that no rounding decides a comparison or a remainder.
PYTHON_POINT = {"x": 0.75, "y": -1.25}
LEAVES = {**PYTHON_POINT, "2": 2.0, "3": 3.0, "0.5": 0.5, "1": 1.0, "0": 0.0, "np.pi": math.pi}
expressions = st.recursive(
    st.sampled_from(list(LEAVES)).map(lambda text: (text, ATOM, lambda: LEAVES[text])),
    lambda inner: (
        st.builds(binary, st.sampled_from(list(BINARY)), inner, inner, st.booleans())
        | st.builds(binary, st.sampled_from(["-", "*", "%", "/", "**"]), inner, inner, st.booleans())
        | st.builds(unary, st.sampled_from(list(UNARY)), inner)
        | st.builds(call, st.sampled_from(list(CALLS)), inner)
        | st.builds(ternary, inner, inner, inner)
    ),
    max_leaves=8,
)


@settings(max_examples=max(1000, settings().max_examples))
@given(expressions)
def test_python_expressions_evaluate_as_in_python_or_are_refused(expression):
    text, _, evaluate = expression
    try:
        expected = float(evaluate())
    except (ArithmeticError, ValueError):
        assume(False)
    try:
        assert value(text, PYTHON_POINT) == pytest.approx(expected, rel=1e-9, abs=1e-12), text
    except SettingsError as error:
        assert "ambiguous" in error.reason, text
