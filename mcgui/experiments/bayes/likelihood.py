"""The log likelihood of one observation or of a sample."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from mcgui.base.arrays import Array, Indices, Numeric
from mcgui.base.caching import cached_property
from mcgui.base.errors import SettingsError, UnknownNameError
from mcgui.base.roots import scan_grid, zeros
from mcgui.base.threads import ordered_map
from mcgui.experiments.bayes.interpolation import SumAtDraws, SumByGroups, Terms
from mcgui.language.evaluation.formula import Formula
from mcgui.language.evaluation.lowering import as_formula
from mcgui.language.reading.distribution import is_distribution
from mcgui.language.reading.parameters import read_parameters
from mcgui.language.reading.statement import split_domain
from mcgui.language.syntax.notation import GREEK, bare
from mcgui.language.syntax.parser import parse
from mcgui.language.tree import MAX_TERMS, Apply, Node, Number, bind, names_in, size_of
from mcgui.probability.distribution import Distribution
from mcgui.reference.breakpoints import find_breakpoints
from mcgui.reference.critical_expressions import critical_expressions

_CHUNK = 1 << 17  # terms evaluated at once, which bounds the memory
_MOST_STAND_INS = 6
_SUMMARIES: dict[str, Callable[[Array], float]] = {
    "sum": np.sum,
    "prod": np.prod,
    "mean": np.mean,
    "max": np.max,
    "min": np.min,
}
_MOST_SERIAL_CHUNKS = 4  # so few are not worth handing to threads
_LEAST_REMEMBERED = 100  # distinct observations; fewer are cheap enough to evaluate again
_LEAST_INTERPOLATED = 32  # distinct observations; with fewer, sorting the draws costs more than it saves
_LEAST_GROUPED = 2000  # distinct observations; fewer make too few groups to repay their nodes
_NEGLIGIBLE = 100  # a log likelihood this far below another weighs nothing beside it
_MOST_SEARCHED = 12  # each observation costs a search for breakpoints; beyond this, the extremes and median stand in
_LEAST_PROBES = 20  # well above the number of weights fitted, so that a match is no accident
_CONDENSING_ERROR = 1e-13  # for each observation: the stand-ins must match to within rounding


def unknown_of(text: str, parameters: Collection[str]) -> str:
    """Returns the likelihood's unknown: theta, unless it has one other free letter instead, as Poisson(λ) does."""

    def missing(unknown: str) -> str:
        try:
            parse(text, [unknown, "x", *parameters])
        except SettingsError as error:  # reported when the setting itself is read
            return error.name if isinstance(error, UnknownNameError) else ""
        return ""

    other = missing("theta")
    return other if (other in GREEK or re.fullmatch("[A-Za-z]", other)) and missing(other) != "theta" else "theta"


def _skimmed(text: str, given: Mapping[str, Any]) -> tuple[bool, bool]:
    """Returns whether `text` is a distribution, and whether it takes data. Its faults are reported later."""
    with suppress(SettingsError):
        names = [parameter.name for parameter in read_parameters(given.get("parameters", ""))]
        variables = [unknown_of(text, names), "x"]
        tree = parse(text, [*variables, *names])
        return (named := is_distribution(tree, variables)), named or "x" in names_in(tree)
    return False, True


def with_support(given: Mapping[str, Any]) -> str:
    """Returns the typed likelihood. `e^(θ − x), x > θ` is zero wherever the condition fails."""
    formula, condition = split_domain(given["likelihood"])
    if not (condition and re.search("[<>]", condition)):
        return str(given["likelihood"])
    if _skimmed(formula, given)[0]:
        raise SettingsError("A distribution has its own range. Remove this one, or give it to the prior.")
    return f"({bare(formula, ())}) I({condition})"


def takes_data(given: Mapping[str, Any]) -> bool:
    """Returns whether the likelihood uses x. A formula such as θ⁷(1 − θ)³ has the data written into it."""
    return "likelihood" not in given or _skimmed(given["likelihood"], given)[1]


def over_sample(tree: Node, sample: Array) -> Node:
    """Returns the tree to evaluate. A product around it all is the one that `Likelihood` takes anyway."""
    if isinstance(tree, Apply) and tree.op == "prod" and len(tree.args) == 1:
        tree = tree.args[0]
    return _with_summaries(tree, sample)


def _with_summaries(tree: Node, sample: Array) -> Node:
    """Returns the likelihood with sum(x), mean(x) and their kin taken over the whole sample."""
    if not isinstance(tree, Apply) or "x" not in tree.names:
        return tree
    args = [_with_summaries(arg, sample) for arg in tree.args]
    if tree.op not in _SUMMARIES or len(args) > 1 or len(sample) == 1:
        return Apply(tree.op, tuple(args))
    if names_in(args[0]) == {"x"} and tree.op != "prod":  # a product may overflow
        return Number(float(_SUMMARIES[tree.op](Formula(as_formula(args[0]))({"x": sample}))))
    if len(sample) * size_of(args[0]) > MAX_TERMS:
        raise SettingsError(f"{tree.op}(…) is too long for this sample. Give the likelihood of one observation.")
    return Apply(tree.op, tuple(bind(args[0], {"x": float(x)}) for x in sample))


class Likelihood:
    def __init__(self, source: Distribution | Formula, name: str, sample: Array) -> None:
        if isinstance(source, Formula) and "x" not in source.names:
            sample = sample[:1]  # the formula is already that of the whole sample
        self.source, self.name, self.sample = source, name, sample
        self.points, counts = np.unique(sample, return_counts=True)
        self.weights, self.offset = counts.astype(float), 0.0
        self._memory, self._negligible = (np.empty(0), np.empty(0)), -np.inf

    def _terms(self, theta: Array, x: Numeric) -> Array:
        source = self.source
        if self.name not in source.names:  # a point null, which gives the same at every value
            x = x + np.zeros(theta.shape)
        if isinstance(source, Formula):
            return source.log({self.name: theta, "x": x})
        return source.log_pdf(x, {self.name: theta, "x": x} if "x" in source.names else {self.name: theta})

    def __call__(self, theta: Array) -> Array:
        if len(self.sample) == 1:
            return self._terms(theta, self.points[0])
        if len(self.points) < _LEAST_GROUPED or self._negligible == -np.inf:
            return self._sum(theta, slice(None))
        found = self._by_groups(theta)
        # Quadrature may halve its step or not on the last bit of a sum, and a proposal is fitted to its nodes.
        is_weighty = ~(found < self._negligible)
        found[is_weighty] = self._sum(theta[is_weighty], slice(None))
        return found

    def at_draws(self, theta: Array) -> Array:
        """Returns the log likelihood at many values, in a time that hardly grows with the sample."""
        return self(theta) if len(self.points) < _LEAST_INTERPOLATED else self._at_draws(theta)

    @cached_property
    def _at_draws(self) -> SumAtDraws:
        return SumAtDraws(self._all_terms())

    @cached_property
    def _by_groups(self) -> SumByGroups:
        return SumByGroups(self._all_terms())

    def _all_terms(self) -> Terms:
        source = self.source
        formulas = [source] if isinstance(source, Formula) else source.formulas
        critical = [Formula(each) for formula in formulas for each in critical_expressions(formula.tree)]

        def critical_values(theta: Array, x: Array) -> Iterator[Numeric]:
            given = {self.name: theta, "x": x}
            yield from (each.raw(given) for each in critical)
            if isinstance(source, Distribution):
                # Only in a mixture can a peak be narrow and yet leave no trace on the log density around it.
                places = source.breakpoints(given)
                yield from (place - x for place in (places if len(source.components) > 1 else places[:2]))

        return Terms(self.points, self.weights, self._terms, critical_values, self._sum)

    def _sum(self, theta: Array, which: Indices | slice) -> Array:
        """Returns the log likelihood of some of the distinct observations, term by term."""
        points, weights = self.points[which], self.weights[which]
        if not len(points):
            return np.zeros(len(theta))

        def total(part: Array) -> Array:
            with np.errstate(all="ignore"):
                # The longer of the two runs along the rows, where NumPy is quick.
                if len(part) < len(points):
                    terms = self._terms(part[:, None], points[None, :]).T
                else:
                    terms = self._terms(part[None, :], points[:, None])
                found: Array = np.einsum("i,in->n", weights, terms) + self.offset
            if weights.min() < 0:
                found[terms.min(axis=0) == -np.inf] = -np.inf  # an impossible observation stays impossible
            return found

        step = max(1, _CHUNK // len(points))
        parts = [theta[start : start + step] for start in range(0, len(theta), step)]
        return np.concatenate([np.empty(0), *ordered_map(total, parts, parallel=len(parts) > _MOST_SERIAL_CHUNKS)])

    def remembered(self, theta: Array) -> Array:
        """Returns the log likelihood through a cache, because quadrature's integrals share most of their nodes."""
        if len(self.points) < _LEAST_REMEMBERED:
            return self(theta)
        known, values = self._memory
        if len(fresh := np.setdiff1d(theta, known)):
            order = np.argsort(known := np.append(known, fresh))
            self._memory = known, values = known[order], np.append(values, self(fresh))[order]
        return np.asarray(values[np.searchsorted(known, theta)])

    def breakpoints(self, low: float, high: float) -> Array:
        """Returns the values of the unknown that put an observation on an edge or at the centre of the likelihood."""
        observed = self.points if len(self.points) <= _MOST_SEARCHED else np.quantile(self.sample, [0, 0.5, 1])
        source, name = self.source, self.name
        if isinstance(source, Formula):
            return find_breakpoints([Formula(bind(source.tree, {"x": x})).tree for x in observed], name, low, high)
        parts = [part for component in source.components for part in (*component.args, component.shift)]
        found = [find_breakpoints([part.tree for part in parts if part.names == {name}], name, low, high)]
        grid = np.union1d(scan_grid(low, high), found[0])
        for x in observed:
            for index, places in enumerate(source.breakpoints({name: grid, "x": x})):
                if np.ndim(places):
                    found.append(zeros(lambda t, i=index, x=x: source.breakpoints({name: t, "x": x})[i] - x, grid))  # type: ignore[misc]
        return np.concatenate(found)

    def condense(self, probes: Array) -> None:
        """Replaces a long sample by a few weighted observations, if they give the same function at every probe.

        They do whenever the model has sufficient statistics, as the normal, gamma, Poisson and beta families have.
        """
        if len(self.points) <= 2 * _MOST_STAND_INS:
            return
        table = self._terms(probes[:, None], self.points[None, :])
        self._negligible = np.fmax.reduce(np.einsum("pi,i->p", table, self.weights), initial=-np.inf) - _NEGLIGIBLE
        table = table[~np.isnan(table).all(axis=1) & (table.max(axis=1) > -np.inf)]
        if len(table) < _LEAST_PROBES or not np.isfinite(table).all():
            return
        scale = np.abs(table).max(axis=1, keepdims=True) + 1
        constant, table = 1 / scale, table / scale
        wanted = np.einsum("pi,i->p", table, self.weights)
        chosen: list[int] = []
        left, direction = table, constant[:, 0]
        while len(chosen) < _MOST_STAND_INS:
            direction = direction / np.linalg.norm(direction)
            left = left - np.outer(direction, np.einsum("p,pi->i", direction, left))
            chosen.append(int(np.square(left).sum(axis=0).argmax()))
            direction = left[:, chosen[-1]]
            basis = np.column_stack([constant, table[:, chosen]])
            fitted = np.linalg.lstsq(basis, wanted, rcond=None)[0]
            if np.abs(basis @ fitted - wanted).max() < _CONDENSING_ERROR * len(self.sample):
                self.points, self.weights, self.offset = self.points[chosen], fitted[1:], float(fitted[0])
                return
