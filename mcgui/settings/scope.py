"""Parameters, and reading a setting's text with one set of their values."""

import itertools
import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import fields, replace

from mcgui.base.errors import SettingsError, UnknownNameError, naming
from mcgui.language.distributions.families import DENSITIES
from mcgui.language.evaluation.formula import Formula
from mcgui.language.reading.distribution import Term, is_distribution, names_in_terms, read_distribution, terms_of
from mcgui.language.reading.domain import Clause, read_domain
from mcgui.language.reading.formula import checked, read_formula
from mcgui.language.reading.model import (
    Expression,
    Statement,
    expression_of,
    read_expressions,
    read_statements,
    statements_of,
)
from mcgui.language.reading.model_lines import Piece, Place, lines_of
from mcgui.language.reading.parameters import MAX_PANELS, Parameter, read_parameters, read_values
from mcgui.language.reading.statement import has_mean, without_means
from mcgui.language.syntax.notation import normalise
from mcgui.language.syntax.parser import parse
from mcgui.language.tree import Apply, Node, descend, names_in
from mcgui.language.writing import ProblemStatement, write, write_distribution
from mcgui.probability.distribution import Distribution
from mcgui.probability.posterior.target import Target
from mcgui.probability.program.program import Program
from mcgui.probability.program.rules.recurrence import Recurrence
from mcgui.settings.fields import Settings
from mcgui.settings.kinds import Quantity
from mcgui.settings.programs import Data, build_program
from mcgui.settings.recurrences import build_recurrence
from mcgui.settings.tables.sample import read_sample
from mcgui.settings.targets import TargetReader, TargetTexts
from mcgui.settings.variants import Variant

_MOST_CASES = 600


def parameters_of(settings: Settings) -> list[Parameter]:
    """Returns the typed parameters, and each numeric setting that holds a list or a range."""
    with naming("parameters"):
        parameters = list(read_parameters(getattr(settings, "parameters", None) or ""))
    typed = {parameter.name for parameter in parameters}
    for name, spec in settings.specs().items():
        text = getattr(settings, name)
        if not isinstance(spec.kind, Quantity) or not isinstance(text, str):
            continue
        with naming(name):
            if spec.kind.takes_sample and read_sample(text):
                continue
            try:
                parameter = read_values(name, text)
            except UnknownNameError:
                continue  # a formula of the parameters
            if name in typed:
                raise SettingsError(f"{name} has a value here and another in the parameters. Remove one.")
            parameters.append(replace(parameter, slider=None))
    return parameters


def combinations(parameters: list[Parameter], variants: int = 1) -> list[dict[str, float]]:
    """Returns one set of values for each panel, or for each point of each swept curve, of one of the variants."""
    if sum(parameter.sweep for parameter in parameters) > 1:
        raise SettingsError("Only one parameter can be a range. Give the others a value or a list.", "parameters")
    panels = variants * math.prod(len(parameter.values) for parameter in parameters if not parameter.sweep)
    if panels > MAX_PANELS:
        lists = "lists and alternatives" if variants > 1 else "lists"
        raise SettingsError(f"These {lists} make {panels:,} panels, and the limit is {MAX_PANELS}.", "parameters")
    if (cases := variants * math.prod(len(parameter.values) for parameter in parameters)) > _MOST_CASES:
        raise SettingsError(
            f"These make {cases:,} runs, and the limit is {_MOST_CASES}. Use a larger step.", "parameters"
        )
    ordered = sorted(parameters, key=lambda parameter: parameter.sweep)
    names = [parameter.name for parameter in ordered]
    return [dict(zip(names, values, strict=True)) for values in itertools.product(*(p.values for p in ordered))]


def _refuse_constant_density(tree: Node, variables: Sequence[str]) -> None:
    """Refuses dnorm(0, 1), which BUGS writes for a distribution, but which here would make a flat density."""
    for part in descend(tree) if names_in(tree).isdisjoint(variables) else ():
        if isinstance(part, Apply) and part.op in DENSITIES:
            raise SettingsError(
                f"This does not depend on {variables[-1]}. Write {part.op}({variables[-1]}, …) for the density, or "
                f"{DENSITIES[part.op].name}(…) for the distribution. For a flat density, write 1."
            )


def scopes_of(settings: Settings) -> list["Scope"]:
    """Returns a scope for each case: every set of parameter values, for one variant after another."""
    variants = settings.variants()
    sets = combinations(parameters := parameters_of(settings), len(variants))
    panels = 1 if any(parameter.sweep for parameter in parameters) else len(variants) * len(sets)
    return [Scope(own, values, variant, settings, panels) for variant, own in variants.items() for values in sets]


class Scope:
    """Reads settings for one case, and notes which parameters they use."""

    def __init__(
        self,
        settings: Settings,
        values: Mapping[str, float],
        variant: Variant = (),
        whole: Settings | None = None,
        panels: int = 1,
    ) -> None:
        self.settings = settings
        self.variant, self.whole = variant, whole or settings  # the alternatives chosen, and what they are chosen from
        self.panels = panels  # cases that are held at once; those of a sweep take turns
        self.values = dict(values)
        self.used: set[str] = set()

    @property
    def is_one_of_many(self) -> bool:
        """Returns whether other cases run beside this one, as panels or in a sweep."""
        return bool(self.variant) or any(len(parameter.values) > 1 for parameter in parameters_of(self.settings))

    def _text(self, setting: str, text: str | None) -> str:
        return str(getattr(self.settings, setting)) if text is None else text

    def tree(self, setting: str, variables: Collection[str] = (), text: str | None = None) -> Node:
        try:
            with naming(setting):
                return self._used(read_formula(self._text(setting, text), [*variables, *self.values]))
        except UnknownNameError as error:
            if error.as_parameters and not hasattr(self.settings, "parameters"):
                error.reason = f"{error.finding} Write a number in its place."
            raise

    def averaged(self, setting: str, variables: Collection[str], text: str | None = None) -> tuple[Node, bool]:
        """Returns a formula whose mean is wanted, and whether it was typed inside E[…] or P(…)."""
        with naming(setting):
            typed = parse(self._text(setting, text), [*variables, *self.values])
            is_mean = has_mean(typed)
            tree = checked(without_means(typed, variables) if is_mean else typed)
            return self._used(tree), is_mean

    def _used(self, tree: Node) -> Node:
        self.used |= names_in(tree)
        return tree

    def formula(self, setting: str, variables: Collection[str] = ()) -> tuple[Formula, ProblemStatement]:
        tree = self.tree(setting, variables)
        return Formula(tree, self._fixed(variables)), write(tree)

    def _fixed(self, variables: Collection[str]) -> dict[str, float]:
        return {name: value for name, value in self.values.items() if name not in variables}

    def _law(self, terms: tuple[Term, ...], variables: Collection[str]) -> tuple[Distribution, ProblemStatement]:
        self.used |= names_in_terms(terms)
        return Distribution(terms, self._fixed(variables)), write_distribution(terms)

    def distribution(self, setting: str, text: str | None = None) -> tuple[Distribution, ProblemStatement]:
        with naming(setting):
            return self._law(read_distribution(self._text(setting, text), self.values), ())

    def density(
        self, setting: str, variables: Sequence[str], rewrite: Callable[[Node], Node] = lambda tree: tree
    ) -> tuple[Distribution | Formula, ProblemStatement]:
        """Returns the distribution or the formula in a setting, and its statement from before the `rewrite`."""
        with naming(setting):
            tree = parse(self._text(setting, None), [*variables, *self.values])
            if is_distribution(tree, variables):
                return self._law(terms_of(rewrite(tree)), variables)[0], write_distribution(terms_of(tree))
            _refuse_constant_density(tree, variables)
            tree = self._used(checked(tree))
            return Formula(rewrite(tree), self._fixed(variables)), write(tree)

    def domain(self, setting: str, variable: str = "x") -> tuple[Clause, ...]:
        with naming(setting):
            clauses = read_domain(self._text(setting, None), self.values, variable)
        self.used.update(*(clause.names for clause in clauses))
        return clauses

    def program(self, setting: str, data: str, show: str, shown_text: str | None = None) -> Program:
        """Returns the model in one setting, with its table and its quantities from two others."""
        with naming(data):
            table = Data.of(getattr(self.settings, data))
        with naming(setting):
            known = [*self.values, *table.columns]
            statements = read_statements(table.with_numbers(self._text(setting, None), setting), setting, known)
            declared = [*known, *(name for statement in statements for name in statement.names)]
            shown_text = shown_text or getattr(self.settings, show) or ""
            shown = read_expressions(table.with_numbers(shown_text, show), show, declared)
            return self._program(statements, shown, table)

    def inline_program(self, setting: str, text: str) -> Program:
        """Returns a formula with the draws that it needs after it, as in `-log(U), U ~ U(0, 1)`."""
        with naming(setting):
            first, *rest = Piece(text, Place(setting, text, 0)).split(",")
            if re.match(r"[\w\s.\[\]]+(?:~|=(?!=)|<-)", normalise(first.text)):
                return self._program(read_statements(text, setting, self.values), [], Data({}))
            lines = lines_of([Piece(text[rest[0].place.start :], rest[0].place)]) if rest else []
            declared = [*self.values, *(name for line in lines for name in line.names)]
            formula = expression_of(first, declared)
            program = self._program(statements_of(lines, self.values), [formula], Data({}))
            parts = write(formula.tree), program.reading
            program.reading = ProblemStatement("\n".join(p.text for p in parts), "\n".join(p.latex for p in parts))
            return program

    def _program(self, statements: Sequence[Statement], shown: Sequence[Expression], table: Data) -> Program:
        self.used.update(*(statement.uses for statement in statements), *(names_in(each.tree) for each in shown))
        self.used.update(*(names_in(each.given) for each in shown if each.given))
        return build_program(statements, shown, self.values, table)

    def recurrence(self, start: str, rule: str, offered: Mapping[str, str] | None = None) -> Recurrence:
        """Returns the recurrence of these two texts, with the settings `stop` and `show`."""
        stop, show = (getattr(self.settings, name) for name in ("stop", "show"))
        with naming("rule"):
            recurrence = build_recurrence(start, rule, stop, show, self.values, offered)
        self.used |= recurrence.uses
        return recurrence

    def target(self, maximised: bool = False) -> Target:
        """Returns what chains sample, from the settings in `TargetTexts`. If `maximised`, it may be negative."""
        texts = TargetTexts(**{field.name: getattr(self.settings, field.name) for field in fields(TargetTexts)})
        reader = TargetReader(texts, self.values, self.used)
        if texts.model is not None:
            return reader.of_model(maximised)
        with naming("parameters"):
            clauses = self.domain("over") if texts.over else read_domain("x in R", self.values)
        return reader.of_density(clauses, lambda variables: self.density("target", variables), maximised)

    def optional_number(self, setting: str) -> float | None:
        return None if getattr(self.settings, setting) is None else self.number(setting)

    def number(self, setting: str) -> float:
        value, kind = getattr(self.settings, setting), self.settings.specs()[setting].kind
        assert isinstance(kind, Quantity)
        if not isinstance(value, str):
            return float(value)
        with naming(setting):
            try:
                if setting in self.values:
                    read_values(setting, value)
                    value = setting  # its own list or range
            except UnknownNameError:
                pass
            return kind.checked(float(Formula(self.tree(setting, text=value), self.values)({})))
