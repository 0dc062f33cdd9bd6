"""Nested rules are cut once at each plane."""

from mcgui import Simulation, run
from mcgui.language.tree import Name, Number, apply, minus, names_in
from mcgui.reference import nested_integral
from mcgui.reference.quadrature.planes import without_repeated_planes

X, Y = Name("x"), Name("y")


def test_multiples_and_constants_are_dropped():
    line = minus(X, apply("mul", Number(0.1), Y))
    multiples = [apply("neg", line), apply("div", line, Number(3.0)), minus(apply("mul", X, Number(10.0)), Y)]
    assert without_repeated_planes([line, *multiples, minus(line, line)]) == [line]


def test_close_planes_and_curves_are_kept():
    close = [minus(X, Number(value)) for value in (1e-20, 2e-20, 1e9, 1e9 + 1e-3)]
    expressions = [X, *close, apply("mul", X, Y), apply("div", X, Y), apply("abs", X), minus(X, Y)]
    assert without_repeated_planes(expressions) == expressions


def test_a_variable_that_cancels_is_left_out():
    (plane,) = without_repeated_planes([minus(apply("add", X, Y), Y)])
    assert names_in(plane) == {"x"}


def test_the_maximum_of_correlated_normals_needs_few_cuts(monkeypatch):
    def count_cuts(region, critical, order):
        counted.append(sum(map(len, critical)))
        return iter(())

    counted = []
    monkeypatch.setattr(nested_integral, "nodes", count_cuts)
    model = "x ~ MultivariateNormal([0, 0, 0], [[1, 0.4, 0.4], [0.4, 1, 0.4], [0.4, 0.4, 1]])"
    run(Simulation(model=model, show="max(x)", draws=100))
    assert max(counted) < 30
