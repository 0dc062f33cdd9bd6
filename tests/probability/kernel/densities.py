"""Builds a log density from typed terms, beside the plain evaluation of the same tape."""

import numpy as np

from mcgui.language.evaluation.formula import Formula
from mcgui.language.reading.model import read_expressions
from mcgui.language.tree import Node
from mcgui.probability.posterior.kernel.log_density import LogDensity
from mcgui.probability.program.compiler import Compiler
from mcgui.probability.program.steps import Shape, run_steps
from mcgui.probability.program.tape import Value


class Typed:
    """`unknowns` is as in "a b theta:8". Terms are a text with semicolons, or one tree of the unknowns."""

    def __init__(self, terms, unknowns="x", fixed="", **columns):
        compiler = Compiler({}, {name: np.asarray(column, dtype=float) for name, column in columns.items()})
        self.tape, self.inputs, self.height, registers = compiler.tape, {}, 0, {}
        for name, _, length in (each.partition(":") for each in unknowns.split()):
            registers[name] = compiler.declare(name, Shape(int(length) if length else None))
            self.inputs[registers[name]] = slice(self.height, self.height + int(length)) if length else self.height
            self.height += int(length or 1)
        if isinstance(terms, Node):
            self.terms = [Value(compiler.value(terms).tree)]
        else:
            typed = read_expressions(terms, "model", [*registers, *columns])
            self.terms = [compiler.value(each.tree) for each in typed]
        self.fixed = [registers[name] for name in fixed.split()]
        self.density = self.compiled()

    def compiled(self):
        return LogDensity(self.tape, self.inputs, self.terms, self.fixed)

    def points(self, chains=7, low=-1.5, high=1.5):
        return np.random.default_rng(1).uniform(low, high, (self.height, chains))

    def plain(self, points):
        filled = {name: points[rows] for name, rows in self.inputs.items()}
        registers = run_steps(tuple(self.tape.steps), self.tape.constants | filled, None, points.shape[1])
        total = np.zeros(points.shape[1])
        with np.errstate(all="ignore"):
            for term in self.terms:
                formula = Formula(term.tree)
                values = formula({name: registers[name] for name in formula.names})
                total = total + (values.sum(axis=0) if term.shape.is_vector else values)
        return np.where(np.isfinite(total), total, -np.inf)

    def check(self, points=None, step=1e-6):
        """Holds the value to the plain one, and the gradient to its differences. Returns the share that is finite."""
        points = self.points() if points is None else points
        value, gradient = self.density.with_gradient(points)
        np.testing.assert_allclose(value, self.plain(points), rtol=1e-9, atol=1e-9)
        np.testing.assert_allclose(self.density(points), value, rtol=1e-11, atol=1e-11)
        np.testing.assert_allclose(self.density.gradient(points), gradient, rtol=1e-11, atol=1e-11)
        inside, expected = np.isfinite(value), np.zeros(points.shape)
        rows = np.delete(np.arange(self.height), np.r_[(*[self.inputs[name] for name in self.fixed], 0)][:-1])
        for row in rows:
            move = step * (np.arange(self.height) == row)[:, None]
            with np.errstate(invalid="ignore"):
                expected[row] = (self.density(points + move) - self.density(points - move)) / (2 * step)
        noise = 1e-6 + 1e-14 / step * np.abs(value[inside]).max(initial=0)
        np.testing.assert_allclose(gradient[:, inside], expected[:, inside], rtol=2e-5, atol=noise)
        return inside.mean()
