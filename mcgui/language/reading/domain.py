"""Domains: `x in [0, 1]; y ~ Normal(x, 1)`."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

from mcgui.base.errors import QUOTED_CLAUSE, SettingsError, UnknownNameError
from mcgui.language.reading.distribution import Term, names_in_terms, read_distribution
from mcgui.language.reading.formula import read_formula
from mcgui.language.syntax.notation import (
    canonical_name,
    check_length,
    normalise,
    outside_brackets,
    split_outside_brackets,
)
from mcgui.language.syntax.parser.atoms import MAX_VARIABLES
from mcgui.language.syntax.tokens import enumerate_names, read_name
from mcgui.language.tree import Node, names_in

_CLAUSE = re.compile(r"(?P<names>.+?)\s*(?:(?P<word>\b(?:in|from|on)\b|~|=)\s*)(?P<rest>.*)", re.IGNORECASE | re.DOTALL)
_NAME = r"[^\W\d]\w*"
_NAMES = rf"\(?\s*{_NAME}(?:\s*(?:,|,?\s*\.{{2,3}}\s*,?)\s*{_NAME})*\s*\)?"
# In `0 < x, y < 1` both ends bound both names; in `0 < x, x < y` they do not.
_BOUNDS_ALL = re.compile(
    rf"((?:^|[;,])\s*-?(?:[0-9.]+|∞|inf|π|pi)\s*<=?)\s*(({_NAME})(?:\s*,\s*(?!\3\b){_NAME})+)\s*(?=<)"
)
_AXES = "xyz"
_HELP = "Write it like x in [0, 1], x from 0 to pi or x ~ Normal(0, 1), with ; between variables."


@dataclass(frozen=True)
class Clause:
    """Variables that share a range, or a distribution."""

    variables: tuple[str, ...]
    bounds: tuple[Node, Node] | None = None
    terms: tuple[Term, ...] = ()
    ordered: bool = False  # typed as inequalities, which reversed bounds would not satisfy

    @property
    def names(self) -> frozenset[str]:
        """Returns the earlier variables and the parameters that it uses."""
        return names_in_terms(self.terms).union(*map(names_in, self.bounds or ()))


def variables_of(clauses: tuple[Clause, ...]) -> list[str]:
    return [name for clause in clauses for name in clause.variables]


def read_domain(text: str, parameters: Collection[str] = (), variable: str = "x") -> tuple[Clause, ...]:
    """Returns the clauses of a domain. `variable` is the name for a range that is typed without one."""
    check_length(text)
    clauses: tuple[Clause, ...] = ()
    parts = [each for part in _clause_texts(_named(normalise(text), variable)) for each in _simple_clauses(part)]
    for index, part in enumerate(parts):
        earlier = variables_of(clauses)
        try:
            clause = _read_clause(part, [*parameters, *earlier])
        except UnknownNameError as error:
            if any(re.search(rf"^{error.name}\b|< {error.name} <", later) for later in parts[index + 1 :]):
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


def _named(text: str, variable: str) -> str:
    """Gives `[0, 1]`, `0 to 3`, `[0, 1]^2` and `[0, 1] × [0, 2]` their variables."""
    outside = outside_brackets(text)
    if re.search(r"[~=<>;,]|\b(?:in|on)\b|\sfrom\b", outside) or not re.search(r"^[(\[]|\sto\s|\.\.|^R$", outside):
        return text
    power = re.search(r"\^\(?([0-9]{1,3})\)?$", text) if outside[0] in "([" else None
    count = int(power[1]) if power else len(_factors(text))
    if count == 1:
        names = variable
    elif count <= len(_AXES):
        names = ", ".join(_AXES[:count])
    else:
        names = f"x1..x{count}"
    return f"{names} in {text.removeprefix('from ')}"


def _factors(text: str) -> list[str]:
    """Returns the intervals of `[0, 1] × [0, 2]`."""
    is_product = re.fullmatch(r"[(\[]\0+[)\]](?:\s*[*x]\s*[(\[]\0+[)\]])+", outside_brackets(text))
    return split_outside_brackets(text, "*x") if is_product else [text]


def _simple_clauses(text: str) -> list[str]:
    """Rewrites `0 < y < x < 1` and `x, y in [0, 1] × [0, 2]` as a clause for each variable."""
    if re.search("[<>]", outside_brackets(text)):
        if ">" in text and "<" in text:
            raise SettingsError(f"The signs in “{text[:QUOTED_CLAUSE]}” point both ways. {_HELP}")
        pieces = re.split(r"\s*[<>]=?\s*", text)
        if len(pieces) == 2:
            return [text]
        low, *names, high = pieces[:: 1 if "<" in text else -1]
        return [f"{low} < {name} < {end}" for name, end in zip(names, [*names[1:], high], strict=True)][::-1]
    if (match := _CLAUSE.fullmatch(text)) and len(factors := _factors(match["rest"].strip())) > 1:
        if len(variables := _read_names(match["names"])) != len(factors):
            raise SettingsError(f"“{text[:QUOTED_CLAUSE]}” needs one variable for each interval.")
        return [f"{name} in {factor}" for name, factor in zip(variables, factors, strict=True)]
    return [text]


def _clause_texts(text: str) -> list[str]:
    """Splits `text` into clauses. A comma also ends one that is complete: `x in [0, 1], y in [0, x]`."""
    text = re.sub(r"\s+and\s+", ";", text)
    text = re.sub(r"(?<=\w)\s+(?:are\s+)?i\.?i\.?d\b\.?\s*~?(?=\s*\w)", " ~ ", text)
    text = re.sub(r"(\bin\s*)\]", r"\1(", text)
    text = re.sub(r"\[(?=\s*(?:[;,]|$))", ")", text)
    text = _BOUNDS_ALL.sub(r"\1 (\2) ", text)
    clauses = []
    for part in split_outside_brackets(text, ";\n"):
        pending: list[str] = []
        for piece in split_outside_brackets(part, ","):
            pending.append(piece)
            if _CLAUSE.fullmatch(piece) or re.search("[<>]", piece):
                clauses.append(", ".join(pending))
                pending = []
        if pending:
            raise SettingsError(f"“{part[:QUOTED_CLAUSE]}” gives no range. {_HELP}")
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


def _inequality(text: str, declared: Collection[str]) -> tuple[str, str, str]:
    """Returns the names, and their two ends."""

    def is_new(piece: str) -> bool:
        return bool(re.fullmatch(_NAMES, piece)) and canonical_name(piece) not in (*declared, "pi", "inf")

    pieces = re.split(r"\s*[<>]=?\s*", text)
    if len(pieces) == 3 and re.fullmatch(_NAMES, pieces[1]):
        return pieces[1], pieces[0], pieces[2]
    for side in (0, 1) if len(pieces) == 2 else ():
        if is_new(names := pieces[side]):
            other = pieces[1 - side]
            return (names, "-inf", other) if ("<" in text) != side else (names, other, "inf")
    raise SettingsError(
        f"“{text[:QUOTED_CLAUSE]}” is not a range of new variables. For a region such as a disc, give a box around it "
        "here, and multiply the formula by the condition: (x^2 + y^2 ≤ 1) f."
    )


def _read_clause(text: str, declared: Collection[str]) -> Clause:
    def ranged(names: str, low: str, high: str) -> Clause:
        return Clause(_read_names(names), (read_formula(low, declared), read_formula(high, declared)))

    if re.search("[<>]", outside_brackets(text)):
        return replace(ranged(*_inequality(text, declared)), ordered=True)
    if not (match := _CLAUSE.fullmatch(text)):
        raise SettingsError(f"“{text[:QUOTED_CLAUSE]}” gives no range. {_HELP}")
    names, rest = match["names"], match["rest"].strip()
    if match["word"] == "~":
        return Clause(_read_names(names), terms=read_distribution(re.sub(r"^i\.?i\.?d\b\.?", "", rest), declared))
    if rest.startswith("{"):
        raise SettingsError(f"A set is not a range. For equally likely counts, write {names} ~ DiscreteUniform(1, 6).")
    if re.fullmatch(r"(?:R|reals)(?:\^\(?[0-9]+\)?)?", rest):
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
        raise SettingsError(f"“{rest[:QUOTED_CLAUSE]}” is not a range with two ends. Use a point for decimals. {_HELP}")
    return ranged(names, *ends)
