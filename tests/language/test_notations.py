"""Text pasted from R, Python and LaTeX means what it meant there, or is refused. R 4.2 gave the values for R."""

import math

import pytest
from scipy import special, stats

from mcgui import SettingsError
from mcgui.language.reading.formula import read_formula
from mcgui.language.writing import to_text
from tests.language.values import POINT, X, value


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
