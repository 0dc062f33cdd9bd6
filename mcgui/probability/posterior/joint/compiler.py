"""Turns a model's lines into a joint density: a “~” declares an unknown, or is a likelihood if its name is data."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from mcgui.base.arrays import Array
from mcgui.base.errors import SettingsError
from mcgui.language.distributions.families import FAMILIES
from mcgui.language.reading.distribution import Term, as_draws
from mcgui.language.reading.model import Statement
from mcgui.language.syntax.vectors import INDEX, LIST, MODEL_FAMILIES, VECTOR_FAMILIES
from mcgui.language.tree import CONDITIONS, Apply, Name, Node, apply, descend, is_op
from mcgui.probability.posterior.joint import shares
from mcgui.probability.posterior.joint.conditions import add_condition, require
from mcgui.probability.posterior.joint.fresh_draws import is_plain_prior, refuse_unless_noise
from mcgui.probability.posterior.joint.joint import Variable
from mcgui.probability.posterior.joint.law_compiler import LawCompiler
from mcgui.probability.posterior.joint.laws import (
    FLAT,
    ZERO,
    Law,
    log,
    on_circle,
)
from mcgui.probability.posterior.joint.observations import refuse_impossible_data
from mcgui.probability.program.compiler import CANNOT_TRUNCATE
from mcgui.probability.program.draws import Bound
from mcgui.probability.program.shares import counts_in_turn, refuse_impossible_weights
from mcgui.probability.program.steps import NUMBER, Shape
from mcgui.probability.program.tape import Value, common_shape
from mcgui.probability.program.vector_calls import vector_call


@dataclass(frozen=True)
class Likelihood:
    name: str
    statement: Statement
    data: Value


class JointCompiler(LawCompiler):
    def __init__(self, parameters: Mapping[str, float], columns: Mapping[str, Array] | None = None) -> None:
        super().__init__(parameters, columns)
        self.likelihoods: list[Likelihood] = []
        self.is_complete = False  # from then on, formulas only read the unknowns
        self.stick_jacobians: list[Value] = []  # from a Dirichlet's unknowns to its shares, as logarithms
        self._is_in_definition = False

    def add(self, statement: Statement) -> None:
        draw = as_draws(statement.tree)  # as in x = Normal(0, 1)
        is_drawn = isinstance(draw, Apply) and is_op(draw, *FAMILIES, *MODEL_FAMILIES) and is_plain_prior(draw)
        if statement.sign == "=" and is_drawn and not (self.is_complete or any(map(self.is_data, statement.names))):
            statement = replace(statement, sign="~")
        self.tape.place, self._is_in_definition = statement.place, statement.sign == "="
        with statement.place.blamed():
            if statement.sign == "=":
                self._refuse_computed_data(statement)
                super().add(statement)
                return
            self.bind_letters(statement)
            if statement.sign and is_op(statement.tree, "Dirichlet", "Multinomial"):
                self._add_shares(statement)
            elif statement.sign:
                self._add_law(statement)
            else:
                add_condition(self, self.joint, statement.tree)

    def value(self, node: Node, at_least: Shape = NUMBER) -> Value:
        if any(is_op(part, *VECTOR_FAMILIES, "resample", "shuffle") for part in descend(node)):
            raise SettingsError("Chains cannot draw this afresh. Give each unknown a line, as in x ~ Normal(0, 1).")
        return super().value(node, at_least)

    def _family(self, node: Apply) -> tuple[Callable[[Shape], Value], Shape]:
        if self.is_complete:
            raise SettingsError(
                "A distribution here would be a fresh draw. Use the model's names; for a prediction, add a line such "
                "as new ~ Normal(mu, sigma) to the model."
            )
        refuse_unless_noise(node, self._is_in_definition)
        law = self.law(node, NUMBER)
        name = f"{node.op} draw {len(self.joint.variables) + 1}"
        return lambda shape: self.unknown(name, law, shape).value, law.shape

    def _refuse_computed_data(self, statement: Statement) -> None:
        for name in statement.names:
            if name in self._columns:
                law = "Bernoulli(Phi(a + b x))" if is_op(statement.tree, *CONDITIONS) else "Normal(a + b x, s)"
                raise SettingsError(
                    f"{name} is data, so it cannot be defined. For its likelihood, write {name} ~ {law}."
                )

    def left_side(self, statement: Statement, name: str) -> Value:
        """Returns the data or the unknowns, known already, that a line is about."""
        return self._stored(self.value(apply(INDEX, Name(name), statement.index) if statement.index else Name(name)))

    def _add_law(self, statement: Statement) -> None:
        lefts = [self._left(statement, name) for name in statement.names]
        for name, left, law in zip(statement.names, lefts, self.laws_for(statement, lefts), strict=True):
            bounds = self.bounds(statement, name)
            shape = common_shape([left.shape, law.shape, *(self.tape.value_of(limit).shape for _, limit in bounds)])
            if self.is_data(name):
                self._observe(Likelihood(name, statement, left), law if bounds else on_circle(law), bounds, shape)
            else:
                assert isinstance(left.tree, Name)
                self.tape.shapes[left.tree.name] = shape
                variable = self.unknown(name, law, shape, left.tree.name)
                for op, limit in bounds:
                    self.joint.bound(variable, op, limit)
                self._define(name, variable.value, statement)
            if bounds and law is not FLAT:
                self.joint.terms.append(self.joint.summed(apply("neg", log(self.chance(law, bounds))), shape))

    def _add_shares(self, statement: Statement) -> None:
        """Adds a Dirichlet or a Multinomial, of one vector or with a name for each category."""
        tree, names = statement.tree, statement.names
        assert isinstance(tree, Apply)
        if statement.truncation:
            raise SettingsError(CANNOT_TRUNCATE)
        *size, weights = (self._stored(self.value(arg)) for arg in tree.args)
        refuse_impossible_weights(self.tape, tree.op, weights)
        lefts = [self._left(statement, name) for name in names]
        if all(map(self.is_data, names)):
            data = self._stored(vector_call(self.tape, LIST, lefts))
            if data.shape != weights.shape:
                raise SettingsError(f"{tree.op} needs one value for each of its {weights.shape.length} categories.")
            if size:
                law = shares.multinomial_likelihood(self.tape, data, size[0], weights)
            else:
                law = shares.dirichlet_likelihood(self.tape, data, weights)
            self._observe(Likelihood(", ".join(names), statement, data), law, [], data.shape)
            return
        if any(map(self.is_data, names)):
            raise SettingsError(f"The categories of a {tree.op} must be all data or all unknown.")
        common_shape([lefts[0].shape, weights.shape])
        self.joint.require(ZERO, weights.tree)
        vector = self._unknown_counts(names, size[0], weights) if size else self._unknown_shares(names, weights)
        values = self._components(statement, vector) if len(names) > 1 else [self._stored(vector)]
        for name, value in zip(names, values, strict=True):
            self._define(name, value, statement)

    def _unknown_shares(self, names: Sequence[str], weights: Value) -> Value:
        law = self.stick_law(weights)
        sticks = self.unknown(shares.stick_name(names), law, law.shape)
        vector, jacobian = shares.shares_of(self.tape, sticks.value)
        self.stick_jacobians.append(jacobian)
        return vector

    def _unknown_counts(self, names: Sequence[str], size: Value, weights: Value) -> Value:
        def count(place: int, binomial: Apply) -> Node:
            return self.unknown("_".join([*names, str(place)]), self.law_of_terms([Term(binomial)]), NUMBER).value.tree

        return counts_in_turn(self.tape, size, weights, count)

    def _left(self, statement: Statement, name: str) -> Value:
        if self.is_data(name):
            return self.left_side(statement, name)
        if earlier := next((each.statement for each in self.definitions if each.name == name), None):
            advice = (
                "Left of “~” stand data or a new unknown, so move the unknowns to the right: y ~ Normal(a + b x, s)."
                if earlier.sign == "="
                else "Remove one of the two lines."
            )
            what = "worked out from unknowns" if earlier.sign == "=" else "given a distribution"
            raise SettingsError(f"{name} is {what} on line {earlier.place.line}. {advice}")
        shape = self.target_shape(statement)
        return Value(Name(self.tape.register(shape)), shape)

    def unknown(self, name: str, law: Law, shape: Shape, register: str | None = None) -> Variable:
        self._require_existence(law)
        variable = self.joint.declare(name, register or self.tape.register(shape), law)
        variable.may_be_recentred = True
        return variable

    def _require_existence(self, law: Law) -> None:
        self.joint.has_walls |= law.has_gaps
        for small, large in law.needs:
            try:
                self.joint.require(small, large)
            except SettingsError:
                family = FAMILIES[law.terms[0].call.op] if len(law.terms) == 1 else None
                need = (
                    f"{family.name} needs {family.requirement}" if family else "Weights and scales cannot be negative"
                )
                raise SettingsError(f"{need}, which the priors or the data rule out here.") from None

    def _observe(self, likelihood: Likelihood, law: Law, bounds: Sequence[Bound], shape: Shape) -> None:
        name, data = likelihood.name, likelihood.data
        if law is FLAT:
            raise SettingsError(f"{name} is data, and Flat is only a prior. Give {name} a distribution.")
        if shape != data.shape:
            raise SettingsError(f"{name} is one number, and its distribution is for {shape.length:,}.")
        if earlier := next((each for each in self.likelihoods if (each.name, each.data) == (name, data)), None):
            raise SettingsError(
                f"{name} has a likelihood on line {earlier.statement.place.line}. Remove one of the two."
            )
        self._require_existence(law)
        limits = [(">=", law.ends[0]), ("<=", law.ends[1]), *bounds]
        refuse_impossible_data(self.joint, name, data, law, limits)
        for op, limit in limits:
            if self.joint.unknowns_in(limit):
                require(self.joint, op, data.tree, limit)
        self.joint.terms.append(self.joint.summed(law.log_density(data), shape))
        self.likelihoods.append(likelihood)
        self.joint.observed.append(self.tape.numbers(data))
