"""Text as people type it, to tokens."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

from mcgui.base.errors import QUOTED_NAME, SettingsError
from mcgui.language.distributions.families import FAMILY_SPELLINGS
from mcgui.language.evaluation.functions import SPELLINGS
from mcgui.language.syntax.calls import CALLED_ONLY, arity
from mcgui.language.syntax.libraries import LIBRARY_CONSTANTS, LIBRARY_FUNCTIONS, UNPREFIXED, advice_for
from mcgui.language.syntax.notation import GREEK, canonical_name, outside_brackets
from mcgui.language.syntax.scipy_stats import METHOD_NAMES, STATS_NAMES
from mcgui.language.syntax.unknown import SHORTEST_DISTINCT, unknown_name

_WORD_SYMBOLS = {"√": "sqrt", "∛": "cbrt", "∞": "inf", "Γ": "gamma", "Φ": "pnorm", "∧": "and", "∨": "or"}
_CONSTANT_SPELLINGS = {"pi": "pi", "inf": "inf", "infinity": "inf", "infty": "inf", "oo": "inf", "e": "e"}
_SYMBOL_SPELLINGS = {"**": "^", "&": "and", "&&": "and", "...": "..", "<>": "!="}
_CALLED = {"I": "indicator", "Phi": "pnorm", "phi": "dnorm", "Exp": "Exp", "E": "E", "P": "P", "Pr": "P"}
# SciPy's names, whose arguments are not R's.
_NEEDS_PREFIX = {
    "expon": "Write stats.expon(…) for SciPy's loc and scale, or Exponential(…) for a rate.",
    "lognorm": "Write stats.lognorm(…) for SciPy's s, loc and scale, or LogNormal(…) for meanlog and sdlog.",
}
_MEANINGLESS = {
    "・": "A Japanese keyboard gives this for /, and books print it for ×, so it is ambiguous. Write / or *.",
    "~": "Only a name can stand before “~”, at the start. For a range, write 0..5.",
}
_BOOLEANS = {"TRUE": "TRUE", "True": "TRUE", "FALSE": "FALSE", "False": "FALSE"}
_SHORT_BOOLEANS = {"T": "TRUE", "F": "FALSE", "true": "TRUE", "false": "FALSE"}
_LONGEST_WORD = 200  # letters; splitting a word recurses once for each part
_LONGEST_PART = 32  # letters; no name that can be declared is longer
_SHORTEST_BARE_FAMILY = 5  # letters; without brackets, a shorter alias such as `be` may be a product
_KEYWORDLESS = ("indicator", "ifelse", "E", "P")  # inside these, = is a comparison
_LONG_FUNCTIONS = tuple(name for name in SPELLINGS if len(name) >= SHORTEST_DISTINCT and name not in GREEK)
TOKEN = re.compile(
    r"""(?P<number>(?:[0-9]+(?:_[0-9]{3})*(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | (?P<positive>[_^](?:\(\+\)|\{\+\}|\+(?![\w(.])))
      | (?P<series>(?:sum|prod)\s*_\s*[{(]\s*(?P<letter>[A-Za-z])\s*=)
      | (?P<word>[A-Za-z][A-Za-z0-9_]*(?:\.[A-Za-z][A-Za-z0-9_]*)*|[α-ω](?:_?[0-9]+|_)?|[√∛∞ΓΦ∧∨])
      | (?P<method>\.[a-z]+)
      | (?P<symbol>\*\*|<=|>=|==|!=|<>|&&|%%|%/%|//|\.\.\.?|[-+*/^()\[\]{}<>=,|!&%°])""",
    re.VERBOSE,
)

Part = tuple[str, str]  # a token's kind and its text


@dataclass(frozen=True)
class Token:
    kind: str  # number, name, stem, constant, function, family, library, method, series, keyword, symbol or end
    text: str
    start: int
    end: int
    spaced: bool = False


def read_name(text: str) -> str:
    name = canonical_name(re.sub(r"\[([0-9]+)\]$", r"\1", text.strip()))
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,30}", name):
        raise SettingsError(
            f"“{text.strip()[:QUOTED_NAME]}” is not a name. Use letters, then digits if you like: x, x1, theta."
        )
    if name in ("pi", "inf", "and", "or", "not", "in") or (
        name in SPELLINGS and name not in (*GREEK, "mean", "df", "dt")
    ):
        raise SettingsError(f"“{name}” is built in. Choose another name.")
    return name


def _classify(word: str, declared: Collection[str], called: bool) -> tuple[str, str] | None:
    lower = word.lower()
    if word in declared and not (called and lower in SPELLINGS):
        return "name", word
    if lower in ("and", "or", "not") or word in ("if", "else"):
        return "symbol", lower
    if lower in _CONSTANT_SPELLINGS and word != "E":
        return "constant", _CONSTANT_SPELLINGS[lower]
    if called and word in _CALLED:
        return "function", _CALLED[word]
    if lower in SPELLINGS and (called or lower not in GREEK):
        return "function", SPELLINGS[lower]
    if (
        lower in FAMILY_SPELLINGS
        and (called or len(lower) >= _SHORTEST_BARE_FAMILY)
        and not (len(word) == 1 and word in "cfnu")
    ):
        return "family", FAMILY_SPELLINGS[lower].name
    if word.swapcase() in declared or lower in declared:
        return "name", lower if lower in declared else word.swapcase()
    return None


def _split(word: str, declared: Collection[str], called: bool) -> tuple[tuple[str, str], ...] | None:
    """Reads a run of letters such as `xsinx` as known words, longest first."""

    @lru_cache
    def rest(start: int, after_function: bool) -> tuple[tuple[str, str], ...] | None:
        if start == len(word):
            return ()
        # A function's name is never broken up, or a misspelt `expi` would be e·x·π.
        shortest = SHORTEST_DISTINCT if word.startswith(_LONG_FUNCTIONS, start) else 1
        for end in range(min(len(word), start + _LONGEST_PART), start + shortest - 1, -1):
            part = word[start:end]
            if part.isdigit():
                found = ("number", part) if after_function and not word[end : end + 1].isdigit() else None
            else:
                found = _classify(part, declared, called and end == len(word))
            if found is None:
                continue
            stands_alone = found[0] in ("family", "symbol") or found == ("function", "df")
            if stands_alone and len(part) < len(word):
                continue
            # “sine(x)” is a misspelt function, not sin(e·x).
            if after_function and (called or part == "e") and found[0] != "function":
                continue
            if (tail := rest(end, found[0] == "function")) is not None:
                return (found, *tail)
        return None

    return rest(0, False) if len(word) <= _LONGEST_WORD else None


def argument_count(rest: str) -> int:
    """Returns how many arguments stand in the brackets that `rest` starts with."""
    inside = rest[1 : 1 + len(re.split("[^\0]", outside_brackets(rest)[1:])[0])]
    return outside_brackets(inside).count(",") + 1


class Tokeniser:
    """Words are resolved here, because `xy` depends on what is declared."""

    pattern = TOKEN

    def __init__(self, text: str, declared: Collection[str]) -> None:
        self.text = text
        self.letters = {found["letter"] for found in TOKEN.finditer(text) if found["series"]}
        self.declared = {*declared, *self.letters}
        self.stems = {name.rstrip("0123456789") for name in declared}
        self.tokens: list[Token] = []
        self.start = self.position = 0

    def error(self, reason: str) -> SettingsError:
        return SettingsError(reason, text=self.text, position=self.start)

    def run(self) -> list[Token]:
        text = self.text
        while self.position < len(text):
            self.start = len(text) - len(text[self.position :].lstrip())
            spaced = self.start > self.position
            if (match := self.pattern.match(text, self.start)) is None:
                character = text[self.start]
                raise self.error(_MEANINGLESS.get(character) or f"“{character}” has no meaning here. Remove it.")
            self.position = match.end()
            for index, (kind, part) in enumerate(self._parts(match)):
                self.tokens.append(Token(kind, part, self.start, self.position, spaced and not index))
        return [*self.tokens, Token("end", "", len(text), len(text))]

    def _parts(self, match: re.Match[str]) -> Sequence[Part]:
        typed = match[0]
        if match["positive"]:
            return [("symbol", "⁺")]
        if match["series"]:
            opener = "{" if "{" in typed else "("
            return [("series", typed[:4].strip(" _")), ("symbol", opener), ("name", match["letter"])]
        if match["method"]:
            if typed[1:] not in METHOD_NAMES:
                raise self.error(f"“{typed}” is not one of: {', '.join(METHOD_NAMES)}.")
            return [("method", typed[1:])]
        if not match["word"]:
            return [(match.lastgroup or "", _SYMBOL_SPELLINGS.get(typed, typed))]
        if typed.startswith("log_") and canonical_name(typed) not in self.declared and self.text[self.start + 4 :]:
            self.position = self.start + 4
            return [("function", "log"), ("symbol", "_")]
        return self._indexed(typed) or self._word(typed)

    def _indexed(self, typed: str) -> Sequence[Part]:
        """Returns the parts of `x_i`, `x_{i+1}` or `x[2]` up to the index, or nothing if this word has no index."""
        head, underscore, tail = typed.partition("_")
        rest, letters = self.text[self.position :], "".join(self.letters)
        if underscore:
            has_index = tail[:1] in self.letters if tail else rest.lstrip()[:1] in ("{", "(", *self.letters)
        else:
            has_index = bool(re.match(rf"\[\s*[0-9{letters}]+(?:\s*[-+*]\s*[0-9{letters}]+)*\s*\]", rest))
        if not has_index or (underscore and canonical_name(typed) in self.declared):
            return ()
        parts = _split(canonical_name(head), self.declared | self.stems, called=False)
        if not parts or parts[-1][0] != "name" or parts[-1][1] not in self.stems:
            return ()
        if strays := [part for kind, part in parts[:-1] if kind == "name" and part not in self.declared]:
            raise unknown_name(strays[0], self.text, self.start, self.declared, called=False)
        self.position = self.start + len(head) + len(underscore) + len(tail[:1])
        return [*parts[:-1], ("stem", parts[-1][1]), *([("name", tail[0])] if tail else [])]

    def _word(self, typed: str) -> Sequence[Part]:
        word, rest = _WORD_SYMBOLS.get(typed) or canonical_name(typed), self.text[self.position :].lstrip()
        called = rest[:1] in ("(", "[", "{") or typed == "Γ"
        previous = self.tokens[-1].text if self.tokens else ""
        if re.match("=(?!=)", rest) and previous in ("(", ",") and _in_call_with_keywords(self.tokens):
            return [("keyword", word.lower())]
        if "." in typed:
            if typed not in LIBRARY_FUNCTIONS and typed not in LIBRARY_CONSTANTS and typed not in STATS_NAMES:
                raise self.error(advice_for(typed, list(STATS_NAMES)))
            return [("library", typed)]
        if word not in self.declared:
            if called and word in _NEEDS_PREFIX:
                raise self.error(f"This is ambiguous. {_NEEDS_PREFIX[word]}")
            is_argument = previous in ("=", ",") and rest[:1] in (")", ",") and word.lower() not in self.declared
            if constant := _BOOLEANS.get(word) or (is_argument and _SHORT_BOOLEANS.get(word)):
                return [("constant", constant)]
            if word == "nan":
                return [("constant", word)]
        parts = _split(word, self.declared, called)
        if called and self._is_call(word, parts, rest):
            return [("library", word) if word in UNPREFIXED else ("function", word.lower())]
        if parts is None:
            raise unknown_name(word, self.text, self.start, self.declared, called)
        return parts

    def _is_call(self, word: str, product: Sequence[Part] | None, rest: str) -> bool:
        """Returns whether a word such as `pt` or `y1` is the function, where it may also be declared names."""
        if word.lower() not in CALLED_ONLY and word not in UNPREFIXED:
            return False
        if product is None:
            return True
        least = len(UNPREFIXED[word].parameters) if word in UNPREFIXED else arity(word.lower())[0]
        if (count := argument_count(rest)) > 1:
            return count >= least
        if least == 1 and len(product) > 1 and not rest[1:].lstrip().startswith("-"):
            factors = " ".join(part for _, part in product)
            raise self.error(f"This is ambiguous. Write {factors}(…) for a product, or {word}(…, rate=1) for R's.")
        return False


def tokenise(text: str, declared: Collection[str]) -> list[Token]:
    """Returns the tokens of text that is already normalised."""
    return Tokeniser(text, declared).run()


def _in_call_with_keywords(tokens: list[Token]) -> bool:
    """Tells `Normal(mean=1)` from the indicator `(x=1)`."""
    depth = 0
    for index in range(len(tokens) - 1, 0, -1):
        depth += (tokens[index].text == ")") - (tokens[index].text == "(")
        if depth < 0:
            caller = tokens[index - 1]
            return caller.kind in ("function", "family", "library") and caller.text not in _KEYWORDLESS
    return False


def enumerate_names(first: str, last: str, most: int) -> list[str]:
    """Returns the names that `x1..x10` stands for."""
    ends = [re.fullmatch(r"(.*?)([0-9]{1,30})", name) for name in (first, last)]
    if not ends[0] or not ends[1] or ends[0][1] != ends[1][1] or int(ends[0][2]) > int(ends[1][2]):
        raise SettingsError(f"“{first}..{last}” is not a run of names. Write it like x1..x10.")
    numbers = range(int(ends[0][2]), int(ends[1][2]) + 1)
    if len(numbers) > most:
        raise SettingsError(f"“{first}..{last}” is {len(numbers):,} variables, and the limit is {most}.")
    return [f"{ends[0][1]}{number}" for number in numbers]
