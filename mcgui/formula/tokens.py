"""Text as people type it, to tokens."""

import difflib
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

from mcgui.formula.errors import SettingsError, UnknownNameError
from mcgui.formula.families import FAMILY_SPELLINGS
from mcgui.formula.functions import SPELLINGS
from mcgui.formula.notation import GREEK, canonical_name

_WORD_SYMBOLS = {"√": "sqrt", "∛": "cbrt", "∞": "inf", "Γ": "gamma", "Φ": "pnorm", "∧": "and", "∨": "or"}
_CONSTANT_SPELLINGS = {"pi": "pi", "inf": "inf", "infinity": "inf", "infty": "inf", "oo": "inf", "e": "e"}
_SYMBOL_SPELLINGS = {"**": "^", "&": "and", "&&": "and", "...": "..", "<>": "!=", "%%": "%"}
_CALLED = {"I": "indicator", "Phi": "pnorm", "phi": "dnorm", "Exp": "Exp", "E": "E", "P": "P", "Pr": "P"}
_ADVICE = {
    "b": "Write beta(a, b) for the function, and Beta(a, b) or Binomial(n, p) for a distribution.",
    "var": "A run estimates one mean. For a variance, write (x - m)^2 with the mean for m.",
    **dict.fromkeys(("j0", "j1", "i0", "i1"), "Write besselj(x, order) or besseli(x, order)."),
}
_TOKEN = re.compile(
    r"""(?P<number>(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | (?P<positive>[_^](?:\(\+\)|\{\+\}|\+(?![\w(.])))
      | (?P<word>[A-Za-z][A-Za-z0-9_]*|[α-ω](?:_?[0-9]+)?|[√∛∞ΓΦ∧∨])
      | (?P<symbol>\*\*|<=|>=|==|!=|<>|&&|%%|\.\.\.?|[-+*/^()\[\]{}<>=,|!&%°])""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Token:
    kind: str  # number, name, constant, function, family, keyword, symbol or end
    text: str
    start: int
    end: int
    spaced: bool = False


def read_name(text: str) -> str:
    name = canonical_name(text.strip())
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,30}", name):
        raise SettingsError(f"“{text.strip()[:40]}” is not a name. Use letters, then digits if you like: x, x1, theta.")
    if name in ("pi", "inf", "and", "or", "not", "in") or (
        name in SPELLINGS and name not in (*GREEK, "mean", "df", "dt")
    ):
        raise SettingsError(f"“{name}” is built in. Choose another name.")
    return name


def _classify(word: str, declared: Collection[str], called: bool) -> tuple[str, str] | None:
    lower = word.lower()
    if word in declared and not (called and lower in SPELLINGS):
        return "name", word
    if lower in ("and", "or", "not"):
        return "symbol", lower
    if lower in _CONSTANT_SPELLINGS and word != "E":
        return "constant", _CONSTANT_SPELLINGS[lower]
    if called and word in _CALLED:
        return "function", _CALLED[word]
    if lower in SPELLINGS and (called or lower not in GREEK):
        return "function", SPELLINGS[lower]
    if lower in FAMILY_SPELLINGS and (called or len(lower) > 4) and not (len(word) == 1 and word in "cfnu"):
        return "family", FAMILY_SPELLINGS[lower].name
    if word.swapcase() in declared or lower in declared:
        return "name", lower if lower in declared else word.swapcase()
    return None


def _split(word: str, declared: Collection[str], called: bool) -> tuple[tuple[str, str], ...] | None:
    """Read a run of letters such as `xsinx` as known words, longest first."""

    @lru_cache
    def rest(start: int, after_function: bool) -> tuple[tuple[str, str], ...] | None:
        if start == len(word):
            return ()
        for end in range(min(len(word), start + 32), start, -1):
            part = word[start:end]
            if part.isdigit():
                found = ("number", part) if after_function and not word[end : end + 1].isdigit() else None
            else:
                found = _classify(part, declared, called and end == len(word))
            if found is None or (
                len(part) < len(word) and (found[0] in ("family", "symbol") or found == ("function", "df"))
            ):
                continue
            # “sine(x)” is a misspelt function, not sin(e·x).
            if after_function and (called or part == "e") and found[0] != "function":
                continue
            if (tail := rest(end, found[0] == "function")) is not None:
                return (found, *tail)
        return None

    return rest(0, False) if len(word) <= 200 else None


def _unknown(word: str, text: str, position: int, declared: Collection[str], called: bool) -> UnknownNameError:
    known, word = ", ".join(sorted(declared)[:8]), word[:40]
    if (digits := re.fullmatch(r"(.*?)([0-9]+)", word)) and digits[1] in declared:
        fix = f"Write {digits[1]}^{digits[2]} or {digits[2]}{digits[1]}."
    elif called and word.lower() in _ADVICE:
        fix = _ADVICE[word.lower()]
    elif word.lower() in ("if", "for", "else", "otherwise"):
        fix = "Write a formula in pieces as ifelse(x < 1, x, 2 - x)."
    elif word.startswith(("sum_", "prod_")):
        fix = "Write it without an index, as in sum(x1..x5)."
    elif word.lower() in ("flat", "constant", "improper"):
        fix = "For a flat density, write 1."
    elif called and f"d{word[1:]}" in SPELLINGS and word[0] in "pqr":
        fix = f"Of R's functions for this distribution, only the density d{word[1:]} is known."
    elif word in ("Beta", "Gamma"):
        fix = f"Give its arguments in brackets, as in {word}(2, 3)."
    elif (
        len(word) > 2
        and word not in GREEK
        and (close := difflib.get_close_matches(word.lower(), [*SPELLINGS, *FAMILY_SPELLINGS], 1, 0.7))
    ):
        fix = f"Did you mean {close[0]}?"
    elif called and len(word) > 1 and word not in GREEK:
        fix = "It is not a function or a distribution."
    else:
        is_product = len(word) == 2 and word.isalpha() and word not in GREEK
        names = [letter for letter in word if letter not in declared] if is_product else [word]
        values = "; ".join(f"{name} = 2" for name in names)
        fix = f"Declare it as a variable, or give it a value in the parameters ({values})."
        fix = f"Known here: {known}. {fix}" if known else fix
    error = UnknownNameError(f"“{word}” is unknown. {fix}", text=text, position=position)
    error.name = word
    return error


def tokenise(text: str, declared: Collection[str]) -> list[Token]:
    """`text` is already normalised. Words are resolved here, because `xy` depends on what is declared."""
    tokens: list[Token] = []
    position = 0
    while position < len(text):
        start = position
        while text[start].isspace():
            start += 1
        match = _TOKEN.match(text, start)
        if match is None:
            raise SettingsError(f"“{text[start]}” has no meaning here. Remove it.", text=text, position=start)
        spaced, position = start > position, match.end()
        following = text[position:].lstrip()[:2]
        parts: tuple[tuple[str, str], ...] | None
        if match.lastgroup == "positive":
            parts = (("symbol", "⁺"),)
        elif match[0].startswith("log_") and canonical_name(match[0]) not in declared and text[start + 4 :]:
            parts, position = (("function", "log"), ("symbol", "_")), start + 4
        elif match.lastgroup != "word":
            parts = ((match.lastgroup or "", _SYMBOL_SPELLINGS.get(match[0], match[0])),)
        else:
            word = _WORD_SYMBOLS.get(match[0]) or canonical_name(match[0])
            called = following[:1] in ("(", "[", "{") or match[0] == "Γ"
            opens_argument = bool(tokens) and tokens[-1].text in ("(", ",")
            if following[:1] == "=" and following != "==" and opens_argument and _in_call_with_keywords(tokens):
                parts = (("keyword", word.lower()),)
            elif (parts := _split(word, declared, called)) is None:
                raise _unknown(word, text, start, declared, called)
        tokens += [Token(kind, part, start, position, spaced and not i) for i, (kind, part) in enumerate(parts)]
    return [*tokens, Token("end", "", len(text), len(text))]


def _in_call_with_keywords(tokens: list[Token]) -> bool:
    """Tells `Normal(mean=1)` from the indicator `(x=1)`."""
    depth = 0
    for index in range(len(tokens) - 1, 0, -1):
        depth += (tokens[index].text == ")") - (tokens[index].text == "(")
        if depth < 0:
            caller = tokens[index - 1]
            return caller.kind in ("function", "family") and caller.text not in ("indicator", "ifelse", "E", "P")
    return False


def enumerate_names(first: str, last: str, most: int) -> list[str]:
    """The names that `x1..x10` stands for."""
    ends = [re.fullmatch(r"(.*?)([0-9]{1,30})", name) for name in (first, last)]
    if not ends[0] or not ends[1] or ends[0][1] != ends[1][1] or int(ends[0][2]) > int(ends[1][2]):
        raise SettingsError(f"“{first}..{last}” is not a run of names. Write it like x1..x10.")
    numbers = range(int(ends[0][2]), int(ends[1][2]) + 1)
    if len(numbers) > most:
        raise SettingsError(f"“{first}..{last}” is {len(numbers):,} variables, and the limit is {most}.")
    return [f"{ends[0][1]}{number}" for number in numbers]
