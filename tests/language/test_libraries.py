"""A name from NumPy, SciPy or math gives what that library gives."""

import math
import operator

import numpy as np
import pytest
from scipy import special, stats

from mcgui.language.distributions.families import FAMILIES
from mcgui.language.reading.distribution import read_distribution
from mcgui.language.syntax.libraries import LIBRARY_FUNCTIONS
from mcgui.probability.distribution import Distribution
from tests.language.values import value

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
    **{"halfnorm": (2, 3), "halfcauchy": (2, 3), "hypergeom": (20, 7, 12)},
    **{"binom": (9, 0.3), "nbinom": (3, 0.4), "bernoulli": (0.3,), "geom": (0.25,), "randint": (1, 7)},
}


@pytest.mark.filterwarnings("ignore:divide by zero encountered in _nct")  # within SciPy 1.13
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
