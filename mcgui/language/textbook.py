"""Distributions as books print them: N(0, 10²) for Normal(mean=0, sd=10).

A normal's spread is always written as a square, or else called its variance. A rate keeps its name, since half the
books give a scale in its place.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from mcgui.base.errors import SettingsError
from mcgui.language.distributions.families import FAMILIES
from mcgui.language.reading.distribution import as_draws
from mcgui.language.syntax.notation import GREEK, normalise
from mcgui.language.syntax.parser import parse
from mcgui.language.tree import is_op
from mcgui.language.writing import ProblemStatement, pretty, to_text

_SHORT = {"Normal": "N", "Uniform": "U", "StudentT": "t", "Exponential": "Exp", "Binomial": "Bin"}
_SPREADS = ("sd", "sdlog")
_RATED = ("Exponential", "Gamma")
_FUNCTIONS = ("exp", "gamma", "beta", "logistic", "f")  # in a label, these are not the distributions of those names
_LONGEST_CALL = 300  # characters; a longer one is not seen whole in a label
_MOST_NESTED = 20  # distributions within distributions


@dataclass(frozen=True)
class _Notation:
    call: str  # patterns: a family up to its bracket, a named argument, a root, and what is squared without brackets
    argument: str
    root: str
    atom: str
    word: str  # templates
    named: str
    square: str
    bracketed: str
    chi_squared: str


_TEXT = _Notation(
    r"\b(\w+)(\()", r"(\w+)=(.*)", r"sqrt(\(.*\))", r"[\w.]+(\[\w+\])?", "%s", "%s %s", "%s²", "(%s)", "χ²"
)
_LATEX = _Notation(
    r"\\mathrm\{(\w+)\}(\(|\\left\()",
    r"\\mathrm\{(\w+)\}\{=\}(.*)",
    r"\\sqrt(\{.*\})",
    r"([0-9.]+|\\?[A-Za-z]+ ?|\\math(?:it|rm)\{[^{}]*\})(_\{[^{}]*\})?",
    r"\mathrm{%s}",
    r"\mathrm{%s}\;%s",
    "%s^{2}",
    r"\left(%s\right)",
    r"\chi^{2}",
)


def _arguments(text: str, start: int) -> tuple[list[str], int]:
    """Returns the arguments that begin at `start`, and the place after their bracket; or none, if it never closes."""
    arguments, depth, first = [], 0, start
    for place in range(start, len(text)):
        depth += (text[place] in "([{") - (text[place] in ")]}")
        if depth < 0 or (not depth and text.startswith(", ", place)):
            arguments.append(text[first:place].removesuffix(r"\right").strip())
            first = place + 1
        if depth < 0:
            return arguments, place + 1
    return [], start


def _variance(sd: str, notation: _Notation) -> str:
    if (root := re.fullmatch(notation.root, sd)) and _arguments(root[1], 1)[1] == len(root[1]):
        return notation.named % ("variance", root[1][1:-1])
    if sd == "1":
        return sd
    return notation.square % (sd if re.fullmatch(notation.atom, sd) else notation.bracketed % sd)


def _law(family: str, values: dict[str, str], notation: _Notation) -> tuple[str, str]:
    """Returns a distribution's name and its arguments."""
    if family == "StudentT" and (values["loc"], values["scale"]) == ("0", "1"):
        values = {"df": values["df"]}
    written = []
    for name, value in values.items():
        if name in _SPREADS:
            value = _variance(value, notation)
        elif name == "rate" and family in _RATED and value != "1":
            value = notation.named % (name, value)
        written.append(value)
    symbol = notation.chi_squared if family == "ChiSquared" else notation.word % _SHORT.get(family, family)
    return symbol, ", ".join(written)


def _replaced(text: str, call: str, write: Callable[[re.Match[str], list[str], int], str | None]) -> str:
    """Returns the text with each call for which `write` has other words replaced by them."""
    parts, done = [], 0
    for match in re.finditer(call, text):
        if match.start() >= done:
            arguments, end = _arguments(text, match.end())
            if arguments and (written := write(match, arguments, end)):
                parts += [text[done : match.start()], written]
                done = end
    return "".join(parts) + text[done:]


def _rewritten(text: str, notation: _Notation, depth: int = 0) -> str:
    """Returns what `writing` wrote, with its distributions in a book's notation."""

    def write(call: re.Match[str], arguments: list[str], _: int) -> str | None:
        pairs = [re.fullmatch(notation.argument, argument) for argument in arguments]
        if call[1] not in FAMILIES or [pair and pair[1] for pair in pairs] != list(FAMILIES[call[1]].parameters):
            return None
        values = {pair[1]: _rewritten(pair[2], notation, depth + 1) for pair in pairs if pair}
        name, inside = _law(call[1], values, notation)
        return name + (f"({inside})" if call[2] == "(" else notation.bracketed % inside)

    return _replaced(text, notation.call, write) if depth < _MOST_NESTED else text


def textbook(statement: ProblemStatement) -> ProblemStatement:
    return ProblemStatement(_rewritten(statement.text, _TEXT), _rewritten(statement.latex, _LATEX))


@lru_cache(maxsize=1024)
def textbook_label(label: str) -> str:
    """Returns a label with each distribution in it, however that was typed, in a book's notation."""

    def write(call: re.Match[str], _: list[str], end: int) -> str | None:
        # In a label, exp(x), gamma(x) and U(x) are functions.
        if end - call.start() > _LONGEST_CALL or re.fullmatch(r"\w+\([a-zα-ω]\)", label[call.start() : end]):
            return None
        try:
            typed = normalise(label[call.start() : end])
            names = set(re.findall(r"\b[A-Za-z]\w*\b(?!\s*[(=])", typed)) - {"pi", "e", "inf"}
            tree = as_draws(parse(typed, names), is_law=call[1] not in _FUNCTIONS)
        except SettingsError:
            return None
        if not is_op(tree, *FAMILIES):
            return None
        text = re.sub(r"(?<![0-9]e)-", "−", _rewritten(to_text(tree), _TEXT)).replace("*", "·")
        return re.sub(rf"\b({'|'.join(GREEK)})[0-9]*", lambda name: pretty(name[0]), text)

    return _replaced(label, _TEXT.call, write)
