import numpy as np
import pytest

from mcgui.language.distributions.families import DENSITIES, FAMILIES, PROBABILITIES
from mcgui.language.distributions.formulas import LOG_DENSITIES, TAILS
from mcgui.language.distributions.noncentral import NONCENTRAL
from mcgui.language.evaluation.derivatives import DERIVATIVES
from mcgui.language.evaluation.functions import FUNCTIONS
from mcgui.language.tree import Apply, Name, Number, apply
from tests.probability.kernel.densities import Typed

NAMES = ("x", "a", "b", "c")
OPS = "add add add mul mul div pow exp exp log sqrt neg expit abs max ifelse pnorm dnorm"
VECTOR_FORMS = (
    *("{} + {}", "{} - {}", "{}*{}", "{}^2", "({} - {})^2", "sin({})", "mean({} + w)", "rev({} + w)", "max({}, {})"),
    *("ifelse(d, {}, {})", "log(dnorm({}, {}, 2))", "log(exp({}) + expit({}))", "log(dbern(d, expit({})))"),
)
WHOLE = {"Binomial": "a", "Hypergeometric": "a b c", "DiscreteUniform": "a b"}


def call_of(op, count):
    return Apply(op, tuple(map(Name, NAMES[:count]))), " ".join(NAMES[:count])


@pytest.mark.parametrize("op", sorted({*DERIVATIVES, "log2", "logit", "digamma", "besselk", "factorial", "xlogy"}))
def test_each_function_has_the_slope_of_its_values(op):
    typed = Typed(*call_of(op, FUNCTIONS[op].least if op in FUNCTIONS else 2))
    assert typed.check(typed.points(30, -1.9, 1.9)) + typed.check(typed.points(10, 0.1, 0.9)) > 0


def test_every_family_with_a_closed_form_has_a_formula():
    assert FAMILIES.keys() - LOG_DENSITIES.keys() == {family.name for family in NONCENTRAL.values()}


@pytest.mark.parametrize("op", DENSITIES)
def test_each_density_is_that_of_its_family_inside_the_support_and_out(op):
    family = DENSITIES[op]
    tree, unknowns = call_of(op, 1 + len(family.parameters))
    whole = f"x {WHOLE.get(family.name, '')}" * family.discrete
    typed = Typed(apply("log", tree), unknowns, whole)
    points = typed.points(300, -0.5, 2.5)
    for name in whole.split():
        points[NAMES.index(name), 20:] = np.round(2 * points[NAMES.index(name), 20:])
    points[(points != 0) & (np.abs(points) < 0.05)] = 0.05  # differences cannot follow a narrower density
    expected = family.log_pdf(*points)
    np.testing.assert_allclose(typed.density(points), np.where(np.isfinite(expected), expected, -np.inf), atol=1e-9)
    assert typed.check(points, 1e-7) > 0.02


@pytest.mark.parametrize("op", [*TAILS, "pnorm", "pnorm_upper", "pgamma", "pt_upper"])
def test_tails_and_their_complements(op):
    tree, unknowns = call_of(op, 1 + len(PROBABILITIES[op].parameters))
    for inner in (tree, apply("add", Number(1.0), apply("neg", tree))):
        typed = Typed(apply("log", inner), unknowns)
        points = typed.points(12, 0.5, 2)
        points[0, 0] = -1
        assert typed.check(points) > 0.5


def random_tree(rng, depth):
    if depth == 0 or rng.random() < 0.1:
        return Name(str(rng.choice(["x", "a"]))) if rng.random() < 0.75 else Number(float(rng.choice([-2, 0.5, 1, 3])))
    op = str(rng.choice(OPS.split()))
    args = [random_tree(rng, depth - 1) for _ in range(3)]
    if op == "pow":
        return apply(op, args[0], Number(float(rng.choice([-2, -1, 0.5, 1.5, 2, 3]))))
    if op == "ifelse":
        return apply(op, apply(">", Name("x"), Number(0.2)), *args[:2])
    if op in ("pnorm", "dnorm"):
        return apply(op, args[0], Name("a"), Number(2.0))
    return Apply(op, tuple(args[: 2 if op in ("add", "mul", "div", "max") else 1]))


def test_random_formulas_and_their_logarithms():
    rng = np.random.default_rng(5)
    trees = [random_tree(rng, 3) for _ in range(150)]
    typed = [Typed(each, "x a") for tree in trees for each in (tree, apply("log", tree))]
    # A formula such as (a − a)·√x is simplified to a number, which is defined everywhere.
    shares = [each.check() for each in typed if each.density.work > 1]
    assert np.mean(shares) > 0.5


@pytest.mark.parametrize(
    "terms",
    [
        *(f"sin({op}(v*a))" for op in ["sum", "mean", "var", "sd", "min", "max", "prod", "median", "length", "argmax"]),
        *(f"w*sin({op}(v*a))" for op in ["cumsum", "cumprod", "cummax", "sort", "rev", "rank"]),
        *(f"sin({op}((v*w)[v > -1]))" for op in ["sum", "mean", "var", "max", "prod", "length"]),
        "quantile(v, expit(a)); cor(v, w + a*v^2)",
        "diff(v)^2*a; diff(diff(v))^3; cumsum(a + 0*w)^2",
        "sin(rep(v, 2)*a); sin(rep(a, 3))",
        "v[g]*a*g; sin(v[g]) + v[2]*v[3]; v[2..4]^3",
        "sin([a, v, 2, a^2])*(1..8); log([exp(a), a^2, 3][g])",
        "log(prod(dnorm(w, v, exp(a)))); log(prod(v))",
        "a + 0*w; (v - mean(v))^2; a*sum(w*v)^2",
    ],
)
def test_vector_operations(terms):
    assert Typed(terms, "a v:5", w=[1, -2, 0.5, 3, 4], g=[3, 1, 1, 2, 3, 3, 1]).check() > 0.2


def test_an_index_that_is_unknown():
    terms = "log(dnorm(y, m[z], exp(m)[z])); log([expit(a), 1 - expit(a)][z]); log([0.5, 0.5][k])"
    typed = Typed(terms, "a m:2 z:3 k", "z k", y=[1, 2, 4])
    points = typed.points(20)
    points[3:] = np.random.default_rng(2).choice([1, 2, 3], (4, 20), p=[0.45, 0.45, 0.1])
    assert 0.3 < typed.check(points) < 1


@pytest.mark.parametrize(
    "terms",
    [
        "ifelse(x > 0, sqrt(x), x^2)",
        "ifelse(x > 0, x*log(x), exp(sqrt(-x)))",
        "sqrt(max(x, 0)) + x",
        "ifelse(dose > 0, x/dose, 0)",
        "log(dbern(dose > 1, expit(x + exp(x)*log(dose))))",
        "ifelse(x > 0, max(x, sqrt(x)), x)",
        "log(0.3*dgamma(x, 2 + x^2, 1) + 0.3*dlnorm(x, 0, 1) + 0.4*dnorm(x, 0, 1))",
        "log(1/(1 + (dose/exp(x))^expit(x)))",
        "log(dpois(dose, exp(x)*dose))",
    ],
)
def test_what_has_no_part_in_the_value_has_none_in_the_gradient(terms):
    assert Typed(terms, dose=[0, 1, 2]).check() == 1


def random_vector_formula(rng, depth):
    if depth == 0:
        return str(rng.choice(["a", "b", "w", "d", "v[g]", "v[g]", "v[h]", "v[2]", "2"]))
    return str(rng.choice(VECTOR_FORMS)).format(*[f"({random_vector_formula(rng, depth - 1)})" for _ in range(2)])


def test_random_formulas_of_vectors():
    rng = np.random.default_rng(6)
    columns = {
        "w": rng.normal(size=30),
        "d": np.arange(30) % 2,
        "g": np.arange(30) % 3 + 1,
        "h": np.arange(30) // 10 + 1,
    }
    shares = [Typed(random_vector_formula(rng, 3), "a b v:3", **columns).check() for _ in range(100)]
    assert np.mean(shares) > 0.9
