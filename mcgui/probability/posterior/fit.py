"""The mean of a response as a curve, where a model has one predictor."""

from __future__ import annotations

from collections.abc import Callable, Collection

import numpy as np

from mcgui.base.errors import SettingsError
from mcgui.language.distributions.families import FAMILIES
from mcgui.language.reading.distribution import ONE, as_draws
from mcgui.language.syntax.vectors import INDEX, MODEL_FAMILIES
from mcgui.language.tree import Apply, Name, Node, Number, apply, is_op, names_in, operands, substitute
from mcgui.language.writing import to_text
from mcgui.probability.posterior.joint.compiler import JointCompiler, Likelihood
from mcgui.probability.posterior.joint.laws import less, over, plus, times
from mcgui.probability.posterior.layout import Layout
from mcgui.probability.posterior.target import Fit
from mcgui.probability.program.tape import Value
from mcgui.probability.program.vector_calls import is_vector_call

_GRID_POINTS = 101
_HALF = Number(0.5)
_MEANS: dict[str, Callable[..., Node]] = {
    # The centre stands in for the mean where a symmetric family may have none.
    **dict.fromkeys(("Normal", "Cauchy", "Laplace", "Logistic", "StudentT"), lambda *args: args[-2]),
    **dict.fromkeys(("Poisson", "Bernoulli", "ChiSquared"), lambda mean: mean),
    "Binomial": times,
    "NegativeBinomial": lambda size, p: over(times(size, less(ONE, p)), p),
    "Geometric": lambda p: over(less(ONE, p), p),
    "Exponential": lambda rate: over(ONE, rate),
    "Gamma": over,
    "Beta": lambda a, b: over(a, plus(a, b)),
    "Uniform": lambda low, high: times(_HALF, plus(low, high)),
    "LogNormal": lambda mu, sd: apply("exp", plus(mu, times(_HALF, sd, sd))),
    "Weibull": lambda shape, scale: times(scale, apply("gamma", plus(ONE, over(ONE, shape)))),
}


class _NoCurveError(Exception):
    """The mean is not a function of one column."""


def fit_of(compiler: JointCompiler, layout: Layout, factors: Collection[str]) -> Fit | None:
    """Returns the fit of the one likelihood that has a single predictor. `factors` names the columns of text."""
    fits = []
    for likelihood in compiler.likelihoods:
        try:
            fits.append(_fit(compiler, layout, likelihood, factors))
        except (_NoCurveError, SettingsError):
            continue
    return fits[0] if len(fits) == 1 else None


def _fit(compiler: JointCompiler, layout: Layout, likelihood: Likelihood, factors: Collection[str]) -> Fit:
    tape, statement = compiler.tape, likelihood.statement
    if statement.truncation or not likelihood.data.shape.is_vector:
        raise _NoCurveError
    compiler.bind_letters(statement)
    response = likelihood.name
    law, y = as_draws(statement.tree, is_law=True), tape.numbers(likelihood.data)
    if isinstance(law, Apply) and law.op == "Binomial":
        if not tape.is_constant(size := compiler.value(law.args[0])):
            raise _NoCurveError
        response = to_text(over(Name(response), operands(law.args[0], INDEX)[0]))
        with np.errstate(invalid="ignore"):
            law, y = law.args[1], y / tape.numbers(size)
    mean = _of_columns(compiler, _mean(law))
    columns = [name for name in names_in(mean) if name not in tape.shapes]
    if len(columns) != 1 or columns[0] in (*factors, likelihood.name):
        raise _NoCurveError
    x = tape.numbers(compiler.value(Name(columns[0])))
    if len(x) != len(y) or not np.isfinite(x).all():
        raise _NoCurveError
    grid = tape.constant(np.linspace(x.min(), x.max(), _GRID_POINTS))
    curve = layout.outputs([Value(substitute(mean, {columns[0]: grid.tree}), grid.shape)])
    is_seen = np.isfinite(y)  # no trials give no share
    return Fit(columns[0], response, x[is_seen], y[is_seen], tape.numbers(grid), curve)


def _mean(law: Node) -> Node:
    """Returns a law with each family replaced by its mean, which serves for shifts and mixtures too."""
    if not isinstance(law, Apply):
        return law
    if law.op in _MEANS:
        return _MEANS[law.op](*law.args)
    if law.op in FAMILIES or law.op in MODEL_FAMILIES:
        raise _NoCurveError
    return Apply(law.op, tuple(map(_mean, law.args)))


def _of_columns(compiler: JointCompiler, node: Node) -> Node:
    """Returns a formula with its definitions written out, in which only columns that vary keep their names.

    Whatever is one number, as mean(x) is, keeps the value that it has on the data.
    """
    value, tape = compiler.value(node), compiler.tape
    if not value.shape.is_vector:
        return value.tree
    if tape.is_constant(value) and not np.ptp(numbers := tape.numbers(value)):
        return Number(float(numbers[0]))
    if isinstance(node, Apply) and not is_vector_call(node):
        return Apply(node.op, tuple(_of_columns(compiler, arg) for arg in node.args))
    if isinstance(node, Apply) and node.op == INDEX and compiler.value(node.args[0]).tree == value.tree:
        return _of_columns(compiler, node.args[0])  # as in x[i]
    if not isinstance(node, Name):
        raise _NoCurveError
    line = next((each.statement for each in compiler.definitions if each.name == node.name), None)
    if line and line.sign == "=" and names_in(line.tree) and not is_op(line.tree, "list", "range"):
        compiler.bind_letters(line)
        return _of_columns(compiler, line.tree)
    if not tape.is_constant(value):
        raise _NoCurveError
    return node
