"""Domains: `x in [0, 1]; y ~ Normal(x, 1)`."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from mcgui.formula.errors import SettingsError, UnknownNameError
from mcgui.formula.evaluate import read_formula
from mcgui.formula.parser import MAX_VARIABLES
from mcgui.formula.terms import Term, names_in_terms, read_distribution
from mcgui.formula.tokens import check_length, enumerate_names, normalise, read_name, split_outside_brackets
from mcgui.formula.tree import Node, names_in

_CLAUSE = re.compile(r"(?P<names>.+?)\s*(?:(?P<word>\b(?:in|from|on)\b|~|=)\s*)(?P<rest>.*)", re.IGNORECASE | re.DOTALL)
_BETWEEN = re.compile(r"(?P<low>[^<>]+?)\s*<=?\s*(?P<names>[^<>=]+?)\s*<=?\s*(?P<high>[^<>]+)")
_BEYOND = re.compile(r"(?P<names>[^<>=~(]+?)\s*(?P<sign>[<>])=?\s*(?P<bound>[^<>]+)")
_HELP = "Write it like x in [0, 1], x from 0 to pi or x ~ Normal(0, 1), with ; between variables."


@dataclass(frozen=True)
class Clause:
    """Variables that share a range, or a distribution."""

    variables: tuple[str, ...]
    bounds: tuple[Node, Node] | None = None
    terms: tuple[Term, ...] = ()

    @property
    def names(self) -> frozenset[str]:
        """The earlier variables and the parameters that it uses."""
        return names_in_terms(self.terms).union(*map(names_in, self.bounds or ()))


def variables_of(clauses: tuple[Clause, ...]) -> list[str]:
    return [name for clause in clauses for name in clause.variables]


def read_domain(text: str, parameters: Collection[str] = ()) -> tuple[Clause, ...]:
    check_length(text)
    clauses: tuple[Clause, ...] = ()
    parts = _clause_texts(normalise(text))
    for index, part in enumerate(parts):
        earlier = variables_of(clauses)
        try:
            clause = _read_clause(part, [*parameters, *earlier])
        except UnknownNameError as error:
            if any(re.match(rf"{re.escape(error.name)}\b", later) for later in parts[index:]):
                raise SettingsError(f"“{part}” uses {error.name}, so declare {error.name} before it.") from None
            raise
        for name in clause.variables:
            if name in (*earlier, *parameters) or clause.variables.count(name) > 1:
                raise SettingsError(f"“{name}” is declared twice. Give one of them another name.")
        clauses += (clause,)
        if len(earlier) + len(clause.variables) > MAX_VARIABLES:
            raise SettingsError(f"There are more than {MAX_VARIABLES} variables, which is the limit.")
    if not clauses:
        raise SettingsError(f"This is empty. {_HELP}")
    return clauses


def _clause_texts(text: str) -> list[str]:
    """A comma also separates clauses, once the one before it is complete: `x in [0, 1], y in [0, x]`."""
    text = re.sub(r"\s+and\s+", ";", text)
    text = re.sub(r"(\bin\s*)\]", r"\1(", text)
    text = re.sub(r"\[(?=\s*(?:[;,]|$))", ")", text)
    clauses = []
    for part in split_outside_brackets(text, ";\n"):
        pending: list[str] = []
        for piece in split_outside_brackets(part, ","):
            pending.append(piece)
            if _CLAUSE.fullmatch(piece) or re.search("[<>]", piece):
                clauses.append(", ".join(pending))
                pending = []
        if pending:
            raise SettingsError(f"“{part[:60]}” gives no range. {_HELP}")
    return clauses


def _read_names(text: str) -> tuple[str, ...]:
    names: list[str] = []
    text = re.sub(r",?\s*\.{2,3}\s*,?", "..", text.strip().strip("()"))
    for part in text.split(","):
        first, dots, last = part.partition("..")
        names += enumerate_names(read_name(first), read_name(last), MAX_VARIABLES) if dots else [read_name(part)]
        if len(names) > MAX_VARIABLES:
            break
    return tuple(names)


def _read_clause(text: str, declared: Collection[str]) -> Clause:
    def ranged(names: str, low: str, high: str) -> Clause:
        return Clause(_read_names(names), (read_formula(low, declared), read_formula(high, declared)))

    if match := _BETWEEN.fullmatch(text):
        return ranged(match["names"], match["low"], match["high"])
    if (match := _BEYOND.fullmatch(text)) and not _CLAUSE.fullmatch(match["names"]):
        return ranged(match["names"], *((match["bound"], "inf") if match["sign"] == ">" else ("-inf", match["bound"])))
    if not (match := _CLAUSE.fullmatch(text)):
        raise SettingsError(f"“{text[:60]}” gives no range. {_HELP}")
    names, rest = match["names"], match["rest"].strip()
    if match["word"] == "~":
        return Clause(_read_names(names), terms=read_distribution(re.sub(r"\s+i\.?i\.?d\.?$", "", rest), declared))
    if rest in ("R", "reals"):
        return ranged(names, "-inf", "inf")
    if (cube := re.fullmatch(r"(.*[\])])\s*\^\(?([0-9]{1,9})\)?", rest)) and int(cube[2]) == len(_read_names(names)):
        rest = cube[1]
    ends = re.split(r"\s+to\s+|\s*\.\.\s*", rest, flags=re.IGNORECASE)
    if (
        rest[:1] in ("[", "(")
        and rest[-1:] in ("]", ")")
        and len(inside := split_outside_brackets(rest[1:-1], ",;")) > 1
    ):
        ends = inside
    if len(ends) != 2:
        raise SettingsError(f"“{rest[:60]}” is not a range with two ends. Use a point for decimals. {_HELP}")
    return ranged(names, *ends)
