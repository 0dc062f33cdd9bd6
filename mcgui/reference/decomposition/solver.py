"""Takes an integral apart, by whichever rules apply, until quadrature can do each piece."""

import math
from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from mcgui.base.errors import SettingsError
from mcgui.language.evaluation.formula import Formula
from mcgui.language.evaluation.log_scaled import evaluate_log_scaled
from mcgui.language.tree import Node, Number, names_in, size_of
from mcgui.probability.region import Axis, Region
from mcgui.reference.decomposition.axes import fixed_length
from mcgui.reference.decomposition.bounded import EPSILON, Bounded
from mcgui.reference.decomposition.budget import Budget, NoValueError
from mcgui.reference.decomposition.expansions import expansion
from mcgui.reference.decomposition.extremes import by_extreme_variable
from mcgui.reference.decomposition.groups import Group, separate
from mcgui.reference.decomposition.products import finest_factors, product_of, written_factors
from mcgui.reference.decomposition.sums.atoms import Atoms
from mcgui.reference.decomposition.sums.fourier import by_fourier_series
from mcgui.reference.decomposition.sums.function_of_sum import FunctionOfSum, as_function_of_sum
from mcgui.reference.decomposition.sums.gamma import gamma_law
from mcgui.reference.decomposition.sums.inverse_powers import by_laplace_transform
from mcgui.reference.decomposition.sums.law import integral_under
from mcgui.reference.decomposition.sums.stable import stable_law
from mcgui.reference.decomposition.sums.uniform import uniform_law
from mcgui.reference.decomposition.sums.whole import by_convolution
from mcgui.reference.exact import Exact
from mcgui.reference.integrand import Integrand
from mcgui.reference.nested_integral import nested_reference
from mcgui.reference.quadrature.line import SURE_ENOUGH

_GOOD_ENOUGH = SURE_ENOUGH / 10  # a piece this sure leaves room for the others' errors, so no other rule is tried
_LEAST_FOURIER_TERMS = 3  # with fewer, the series converges too slowly


@np.errstate(all="ignore")
def exact_by_decomposition(integrand: Integrand, most_nested: int) -> Exact | None:
    """Returns the integral if it comes apart, with nested rules for pieces of up to `most_nested` variables."""
    axes = integrand.region.axes
    try:
        mean = _Solver(most_nested).mean(integrand.formula.tree, axes)
    except (NoValueError, OverflowError, ZeroDivisionError, RecursionError):
        return None  # the last three come from parameters at the edge of the floats, and the deepest of formulas
    exact = (mean * _volume(axes, 1)).exact() if mean else None
    if exact is None:
        return None
    # Pieces may cancel to zero, but not to an error that is large beside the integrand itself.
    is_sure = exact.error <= SURE_ENOUGH * abs(exact.value) or exact.error <= SURE_ENOUGH * _typical_size(integrand)
    return exact if is_sure else None


def _typical_size(integrand: Integrand) -> float:
    size = float(np.abs(integrand.pilot[2]).mean())
    return size if math.isfinite(size) else 0.0


def _volume(axes: Sequence[Axis], power: int) -> Bounded:
    """Returns a power of the product of the fixed lengths."""
    volume = Bounded(1.0)
    for length in map(fixed_length, axes):
        if length is not None and length != 1:
            fraction, exponent = math.frexp(length)
            volume *= Bounded(fraction**power, EPSILON, exponent * power)
    return volume


def _as_mean(integral: Bounded | None, group: Group) -> Bounded | None:
    return integral and integral * _volume(group.axes, -1)


def _constant(node: Node) -> Bounded | None:
    if isinstance(node, Number):
        return Bounded.of(node.value)
    found = evaluate_log_scaled(node, {})
    if not found.sign:
        return Bounded.of(0.0, float(np.exp(found.lost)))
    value, log_unit = (found.value, 0.0) if found.normal else (found.sign, found.log)
    return Bounded.of(float(value), float(abs(value) * found.error), float(log_unit))


class _Solver:
    """Finds means: integrals over the lengths of the fixed ranges, so that an unused variable changes nothing."""

    def __init__(self, most_nested: int) -> None:
        self._most_nested = most_nested
        self._budget = Budget()
        self._known: dict[Hashable, Bounded | None] = {}

    def mean(self, tree: Node, axes: Sequence[Axis]) -> Bounded | None:
        self._budget.spend_on_tree(size_of(tree) + len(axes))
        factors = written_factors(tree)
        product = Bounded(1.0)
        for group in separate(factors, axes):
            if (key := group.key) not in self._known:
                self._known[key] = self._best(group)
            if (part := self._known[key]) is None:
                return None
            product *= part
        for factor in factors:
            if not names_in(factor):
                if (part := _constant(factor)) is None:
                    return None
                product *= part
        return product

    def _best(self, group: Group) -> Bounded | None:
        found = []
        for mean in self._attempts(group):
            if mean is not None:
                found.append(mean)
                if mean.is_within(_GOOD_ENOUGH) or not mean.is_within(1):
                    break  # a mean that cancels to zero is no surer by another rule
        return min(found, key=lambda mean: mean.log_error, default=None)

    def _attempts(self, group: Group) -> Iterator[Bounded | None]:
        """Yields the mean by each rule in turn, the cheaper and surer ones first."""
        if len(group.axes) == 1:
            yield self._by_quadrature(group)
            return
        finest = Group(tuple(finest_factors(group.tree)), group.axes)
        if len(separate(finest.factors, group.axes)) != 1:
            yield self.mean(finest.tree, group.axes)
            return
        joint = [factor for factor in finest.factors if len(names_in(factor)) > 1]
        # Expanding one factor takes the group apart. Among several, it may only multiply the work.
        if len(joint) == 1:
            yield self._by_expansion(finest)
        if terms := by_extreme_variable(group):
            yield self._sum(terms, group.axes)
        problem = as_function_of_sum(group) or as_function_of_sum(finest)
        if problem:
            yield from (_as_mean(found, group) for found in self._by_law(problem))
        if len(joint) > 1:
            yield self._by_expansion(finest)
        atoms = self._atoms(problem) if problem else None
        if problem and atoms:
            yield _as_mean(by_convolution(problem, atoms, self._budget), group)
            yield _as_mean(by_laplace_transform(problem, atoms, self._budget), group)
        if len(group.axes) <= self._most_nested:
            yield self._by_quadrature(group)
        if problem and atoms and problem.count >= _LEAST_FOURIER_TERMS:
            yield _as_mean(by_fourier_series(problem, atoms, self._budget), group)

    def _by_expansion(self, group: Group) -> Bounded | None:
        for index, factor in sorted(enumerate(group.factors), key=lambda each: -len(names_in(each[1]))):
            if len(names_in(factor)) > 1 and (terms := expansion(factor)):
                others = group.factors[:index] + group.factors[index + 1 :]
                return self._sum([product_of([term, *others]) for term in terms], group.axes)
        return None

    def _sum(self, terms: list[Node], axes: Sequence[Axis]) -> Bounded | None:
        total = Bounded(0.0)
        # The widest term is the likeliest to have no value, which spares the work on the others.
        for term in sorted(terms, key=lambda each: -len(names_in(each))):
            if (part := self.mean(term, axes)) is None:
                return None
            total += part
        return total

    def _by_law(self, problem: FunctionOfSum) -> Iterator[Bounded | None]:
        if not any(summand.weights for summand in problem.summands):
            for law_of in (stable_law, uniform_law, gamma_law):
                if law := law_of(problem):
                    yield integral_under(law, problem, self._budget)

    def _atoms(self, problem: FunctionOfSum) -> list[Atoms] | None:
        found = []
        for summand in problem.summands:
            if (atoms := Atoms.of(summand, self._budget)) is None:
                return None
            found.append(atoms)
        return found

    def _by_quadrature(self, group: Group) -> Bounded | None:
        self._budget.spend_on_quadrature(len(group.axes), size_of(group.tree))
        integrand = Integrand(Formula(group.tree), Region(group.axes))
        if integrand.line:
            if integrand.line.area.diverges_at is not None:
                raise NoValueError
            found = Bounded.of_area(integrand.line.area)
        else:
            try:
                exact = nested_reference(integrand, [integrand.region]).exact
            except SettingsError:
                return None  # a piece may be undefined where the whole is not
            found = Bounded.of(exact.value, exact.error) if exact else None
        return _as_mean(found, group)
