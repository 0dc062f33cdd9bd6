"""From the settings of Markov chains to the target that they sample."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.errors import IdleSettingError, SettingsError, UnknownNameError, naming
from mcgui.base.numbers import short
from mcgui.base.streams import PILOT
from mcgui.language.evaluation.formula import Formula
from mcgui.language.model_writing import one_below_another, write_model
from mcgui.language.reading.bugs import read_with_blocks
from mcgui.language.reading.distribution import names_in_terms, read_distribution
from mcgui.language.reading.domain import Clause, variables_of
from mcgui.language.reading.elements import Elements
from mcgui.language.reading.model import Expression, Statement, in_order, read_expressions, read_statements
from mcgui.language.reading.model_lines import Place
from mcgui.language.syntax.model_parser import parse_in_model
from mcgui.language.syntax.notation import GREEK, normalise
from mcgui.language.syntax.vectors import LIST, MODEL_FAMILIES, MODEL_WORDS
from mcgui.language.tree import Name, Node, Number, apply, descend, is_op, names_in
from mcgui.language.writing import ProblemStatement, write, write_domain
from mcgui.probability.distribution import Distribution
from mcgui.probability.posterior.assembly import assemble
from mcgui.probability.posterior.fit import fit_of
from mcgui.probability.posterior.guesses import Guesses
from mcgui.probability.posterior.joint.compiler import JointCompiler
from mcgui.probability.posterior.joint.laws import Law, plus
from mcgui.probability.posterior.joint.reading import write_joint
from mcgui.probability.posterior.layout import Layout
from mcgui.probability.posterior.target import MOST_UNKNOWNS, Target
from mcgui.probability.posterior.typed import density as typed_density
from mcgui.probability.posterior.typed.laws import conditionals_of, proposal_of
from mcgui.probability.posterior.typed.start import listed_start, named_start, refuse_impossible_start
from mcgui.probability.program.program import Shown
from mcgui.probability.program.steps import NUMBER
from mcgui.probability.program.tape import Value
from mcgui.settings.programs import Data, labelled

_TRIED = 512  # points at which a formula is looked at before it runs
_WEIGHT_TOLERANCE = 1e-6  # weights worked out from unknowns total 1 only to within rounding
_OVER_DATA = re.compile(
    r"\b(?:sum|prod)\(.*(?:\bc\(|(?<![\w{])(?<!in )\[[-\d.\s]+,)"
)  # as prod(dcauchy(c(1, 4), x, 1))
_ReadDensity = Callable[[Sequence[str]], tuple[Distribution | Formula, ProblemStatement]]


@dataclass(frozen=True)
class TargetTexts:
    target: str | None
    over: str | None
    model: str | None
    data: str | None
    show: str | None
    conditionals: str | None
    proposal: str | None
    start: str | None


class TargetReader:
    """Reads one target, and adds the names that its settings use to `used`."""

    def __init__(self, texts: TargetTexts, parameters: Mapping[str, float], used: set[str]) -> None:
        self._texts, self._parameters, self._used = texts, parameters, used
        with naming("data"):
            self._data = Data.of(texts.data if texts.model is not None else None)
        self._compiler = JointCompiler(parameters, self._data.values)

    def of_model(self, maximised: bool) -> Target:
        compiler, data = self._compiler, self._data
        with naming("model"):
            statements = self._model_statements()
            self._refuse_replaced_table(statements)
            self._used.update(*(each.names for each in statements))  # a parameter may be an observation
            elements = Elements(statements, self._parameters, data.lengths)
            ordered = in_order(elements.whole, [*self._parameters, *data.columns])
            compiler.learn_letters(ordered)
            for statement in ordered:
                compiler.add(statement)
            if not compiler.joint.variables:
                raise SettingsError("Nothing here is unknown. Give an unknown its prior, as in mu ~ Normal(0, 10).")
            if maximised:  # the peak of a density depends on its coordinates, and the user's are the shares
                compiler.joint.terms += [
                    replace(each, tree=apply("neg", each.tree)) for each in compiler.stick_jacobians
                ]
            layout = Layout(compiler.joint)
            reading = write_joint(compiler, elements.typed, data.factors(compiler.values), bool(data.columns))
            target = self._finished(layout, Guesses(layout), reading)
            fit = fit_of(compiler, layout, [name for name, column in data.columns.items() if column.levels])
        return replace(target, fit=fit, height_name="log joint density")

    def _refuse_replaced_table(self, statements: Sequence[Statement]) -> None:
        """Refuses a table whose only use would be to clash with numbers that are typed into the model."""
        typed = {name for each in statements if is_op(each.tree, LIST) and not each.uses for name in each.names}
        named = {name for each in statements for name in (*each.names, *each.uses)} & self._data.columns.keys()
        if named and named <= typed:
            raise IdleSettingError(
                f"The model gives {min(named)} its own numbers. Remove that line, or this table.", "data"
            )

    def _model_statements(self) -> list[Statement]:
        text = self._text("model")
        try:
            statements = self._statements("model")
        except UnknownNameError as error:
            if not re.search(rf"\b{re.escape(error.name)}\(", text):
                prior = f"If it is to be estimated, give it a prior, as in {error.name} ~ Normal(0, 10)."
                if error.as_parameters:
                    error.reason = f"{error.finding} {prior} If not, {error.as_parameters}."
                else:
                    error.reason += f" {prior}"
            raise
        is_named = "phi" in {*self._known, *(name for each in statements for name in each.names)}
        if not is_named and (found := re.search(r"(?m)^[^#\n]*?\b(phi)\s*\(", text)):
            raise Place("model", text, found.start(1)).error(
                "In BUGS phi is the normal's distribution function, and in books its density, so this is ambiguous. "
                "Write Phi(…) or dnorm(…)."
            )
        return statements

    def of_density(self, clauses: tuple[Clause, ...], read: _ReadDensity, maximised: bool) -> Target:
        compiler, variables = self._compiler, variables_of(clauses)
        compiler.tape.place = Place("target", self._texts.target or "", 0)
        with naming("target"):
            formula, law, reading = self._density(clauses, read)
            for clause in clauses:
                for name in clause.variables:
                    typed = law() if law and name == variables[-1] else None
                    with naming("over"):
                        typed_density.declare(compiler, name, clause, typed)
            domain = self._strict_range(clauses) or write_domain(clauses)
            layout = Layout(compiler.joint)
            guesses, is_logarithm = Guesses(layout), True
            if formula:
                tried = guesses(PILOT.generator(10), _TRIED)
                is_logarithm = typed_density.add_formula(layout, formula(), tried, maximised)
            reading = one_below_another([reading, *[domain] * bool(self._texts.over)])
            target = self._finished(layout, guesses, reading)
        return replace(target, height=partial(_exponential, target.height)) if is_logarithm else target

    def _strict_range(self, clauses: tuple[Clause, ...]) -> ProblemStatement | None:
        """Applies and returns the inequalities on a count, for which x > 0 is not x ≥ 0 as it is in a clause."""
        variable, *others = self._compiler.joint.variables.values()
        if others or not (variable.law.is_discrete and clauses[0].ordered):
            return None
        with naming("over"):
            for condition in (conditions := self._statements("over")):
                self._compiler.add(condition)
        return write_model(conditions)

    def _density(
        self, clauses: tuple[Clause, ...], read: _ReadDensity
    ) -> tuple[Callable[[], Node] | None, Callable[[], Law] | None, ProblemStatement]:
        """Returns the target as a formula or as a law, to be compiled once its variables are declared."""
        compiler, text, variables = self._compiler, self._texts.target or "", variables_of(clauses)
        names = [*variables, *self._parameters]
        if any(MODEL_WORDS.get(word.lower()) in MODEL_FAMILIES for word in re.findall(r"(\w+)\s*\(", text)):
            tree = parse_in_model(normalise(text), names)
            self._used |= names_in(tree)
            if not any(is_op(part, "MultiNormal") for part in descend(tree)):
                return None, lambda: compiler.law(tree, NUMBER), write(tree)
            if not self._texts.over:
                raise SettingsError("Name the elements of this MultiNormal, as in x, y in R.", "over")
            return lambda: typed_density.with_normal_densities(compiler, tree, variables), None, write(tree)
        if _OVER_DATA.search(text) and "c" not in names:
            tree = parse_in_model(normalise(text), names)
            self._used |= names_in(tree)
            return lambda: typed_density.of_vectors(compiler, tree), None, write(tree)
        try:
            density, reading = read(variables)
        except UnknownNameError as error:
            is_variable = error.name in GREEK or re.fullmatch(r"[a-z][0-9]*", error.name)
            if not self._texts.over and is_variable and "x" not in text.replace("exp", ""):
                error.reason = (
                    f"“{error.name}” is unknown. A target is in x, unless “over” names its variable and range, as in "
                    f"{error.name} in [0, 1] or {error.name} in R. For a constant, give it a value in the parameters."
                )
            elif not self._texts.over and re.fullmatch(r"[a-z]{1,2}[0-9]*|theta", error.name):
                other = error.name.replace("x", "") if len(error.name) == 2 and error.name.isalpha() else error.name
                error.reason += f" The target is in x alone, unless “over” names more, as in x, {other} in R."
            raise
        if isinstance(density, Formula):
            return lambda: typed_density.of_registers(compiler, density.tree), None, reading
        terms = read_distribution(text, names)
        ranged = [name for clause in clauses if clause.bounds for name in clause.variables if name != variables[-1]]
        if variables[-1] in names_in_terms(terms) or (ranged and names_in_terms(terms).isdisjoint(ranged)):
            raise SettingsError(
                f"This is the distribution of {variables[-1]} alone, and its parameters may use only the variables "
                "before it. For several variables, write a density, as in dnorm(x) dnorm(y, x, 1)."
            )
        return None, lambda: typed_density.law_of(compiler, terms), reading

    def _finished(self, layout: Layout, guesses: Guesses, reading: ProblemStatement) -> Target:
        compiler, texts = self._compiler, self._texts
        compiler.is_complete = True
        self._refuse_wrong_weights(layout, guesses)
        with naming("show"):
            values = labelled(compiler, self._expressions("show") or self._every_unknown(layout), MOST_UNKNOWNS)
        shown = [Shown(label, replace(value, shape=NUMBER)) for labels, value in values for label in labels]
        target = assemble(layout, guesses, shown, [value for _, value in values], reading)
        with naming("conditionals"):
            if lines := self._statements("conditionals"):
                target = replace(target, conditionals=conditionals_of(compiler, layout, lines))
        with naming("proposal"):
            if lines := self._statements("proposal"):
                target = replace(target, proposal=proposal_of(compiler, layout, lines))
        if not texts.start:
            return target
        with naming("start"):
            if re.search("=|<-|~", texts.start):
                start = named_start(compiler, layout, self._statements("start"))
            else:
                start = listed_start(compiler, layout, self._expressions("start"))
            refuse_impossible_start(target, start)
        return replace(target, start=start)

    def _text(self, setting: str) -> str:
        text = self._data.with_numbers(getattr(self._texts, setting) or "", setting)
        return re.sub(r"^\s*\(([^()]*,[^()]*)\)\s*$", r" \1", text) if setting == "start" else text

    @property
    def _known(self) -> list[str]:
        return [*self._compiler.values, *self._data.columns]

    def _statements(self, setting: str) -> list[Statement]:
        read = read_with_blocks if setting == "model" else read_statements
        statements = read(self._text(setting), setting, self._known)
        self._used.update(*(each.uses for each in statements))
        return statements

    def _expressions(self, setting: str) -> list[Expression]:
        expressions = read_expressions(self._text(setting), setting, self._known)
        self._used.update(*(names_in(each.tree) for each in expressions))
        return expressions

    def _every_unknown(self, layout: Layout) -> list[Expression]:
        """Returns each unknown, or what its line works out from it, as the s of log(s) ~ Flat."""
        places: dict[str, Place] = {}
        random = [each for each in self._compiler.definitions if not self._compiler.is_data(each.name)]
        for variable in layout.as_typed:
            line = [each for each in random if each.statement.place == variable.place]
            names = [each.name for each in line if each.statement.sign == "="] or [each.name for each in line]
            names = names or [variable.name]
            places |= dict.fromkeys(names, variable.place)
        return [Expression(place, name, Name(name)) for name, place in places.items()]

    def _refuse_wrong_weights(self, layout: Layout, guesses: Guesses) -> None:
        for place, law in self._compiler.laws:
            if all(isinstance(term.weight, Number) for term in law.terms):
                continue
            total = Value(plus(*(term.weight for term in law.terms)), law.shape)
            totals = layout.outputs([total])(guesses(PILOT.generator(12), 4))
            if (wrong := totals[np.abs(totals - 1) > _WEIGHT_TOLERANCE]).size:
                raise place.error(
                    f"The weights of a mixture must total 1, and these can total {short(wrong[0], 3)}. Write "
                    "w Normal(a, 1) + (1 - w) Normal(b, 1); or to rescale one distribution, 0 + s Laplace(0, 1)."
                )


def _exponential(logarithm: Callable[[Array], Array], logs: Array) -> Array:
    with np.errstate(over="ignore"):
        return np.exp(logarithm(logs))
