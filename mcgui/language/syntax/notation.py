"""One spelling for what books, LaTeX, R, NumPy and keyboards each write in their own way."""

import re
import unicodedata
from collections.abc import Collection, Container
from functools import lru_cache

from mcgui.base.errors import SettingsError
from mcgui.language.syntax.numerals import without_japanese_units

MAX_CHARACTERS = 2000
_GREEK_WORDS = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau phi chi psi omega"
)
GREEK = dict(zip(_GREEK_WORDS.split(), "αβγδεζηθικλμνξπρστφχψω", strict=True))
_GREEK_NAMES = {letter: name for name, letter in GREEK.items()}
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿˣ", "0123456789+-()nx")
_SYMBOLS = str.maketrans(
    {
        **dict.fromkeys("−–—‐‑ー", "-"),
        **dict.fromkeys("×·⋅∙∗", "*"),
        **dict.fromkeys("÷∕⁄", "/"),
        **dict.fromkeys("〜∼", "~"),
        **dict.fromkeys("≤≦⩽", "<="),
        **dict.fromkeys("≥≧⩾", ">="),
        **dict.fromkeys("$\u200b\ufeff", ""),
        **dict.fromkeys("⌋⌉", ")"),
        **{"⌊": " floor(", "⌈": " ceil(", "⋯": "...", "Σ": " sum", "∑": " sum", "∏": " prod"},
        **{"≠": "!=", "、": ",", "。": ".", "「": "[", "」": "]", "ˆ": "^", "∣": "|", "∈": " in "},
    }
)
_LATEX = {
    **dict.fromkeys(("left", "right", "big", "bigl", "bigr", "Big", "Bigl", "Bigr", "bigg", "Bigg"), ""),
    **dict.fromkeys(("displaystyle", "limits", "quad", "qquad"), ""),
    **dict.fromkeys(("mid", "vert", "lvert", "rvert"), "|"),
    **{"cdot": "*", "times": "*", "le": "<=", "leq": "<=", "ge": ">=", "geq": ">=", "ne": "!=", "neq": "!="},
    **{"lt": "<", "gt": ">", "sim": "~", "propto": "∝", "int": "∫", "iint": "∫∫", "iiint": "∫∫∫"},
    **{"dfrac": "frac", "tfrac": "frac", "binom": "choose", "ldots": "...", "dots": "...", "cdots": "..."},
    **{"lfloor": "floor(", "rfloor": ")", "lceil": "ceil(", "rceil": ")"},
}
# What typesetting or a language's habits leave open, with the two spellings.
_AMBIGUOUS = (
    (r"(\\int\s*_\S+?\^)([0-9])([0-9]+)(?=[A-Za-z(])", r"\1{\2}\3 or \1{\2\3}"),
    (r"× ?10−([0-9]+)(?![0-9.])", r"× 10^-\1 or × 10 − \1"),
    (r"(?<![\w.])([1-9１-９][0-9０-９]{0,2})[〜~～]([0-9０-９]+)([万億千])", r"\1\3〜\2\3 or \1..\2\3"),
)
_RULES = [
    (r"\\(?:math(?:rm|bb|bbm|bf|cal|it)|operatorname|text)\s*\{([^{}]*)\}", r" \1"),
    (r"\\(?:([A-Za-z]+)|[,;:! ]|(?=[{}]))", lambda m: " " + _LATEX.get(m[1], m[1] or "")),
    (r"_\{(\w+)\}(?=([0-9]?))", lambda m: f"_{m[1]}{' ' * len(m[2])}"),
    (r"\b(?:stats|base)::|\bas\.(?:numeric|double)(?=\()", ""),
    (r"(?<![\w.^])([0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?)\s*~", r"\1.."),  # the range 0〜5
    (r"(?:χ|\bchi)\s*\^\s*[({]?2[)}]?(?=\s*[(_])", "chisq"),
    (r"\bchisq\s*_([0-9]+|[a-zα-ω])", r"chisq(\1)"),
    (r"(?<=[A-Za-z0-9])(?=log_[0-9])", " "),
    (r"(?<!\.)\.(?=[*/^])", ""),  # MATLAB's x.^2
    (r"(?<![\w.^])(?:(?:1|I|indicator)_(?=[{(\[])|1(?=\{[^{}]*[<>=]))", " indicator"),
    (r"indicator\s*\{\s*[(\[]([^{},]+),([^{},]+)[)\]]\s*\}\s*\(([^()]+)\)", r"(\1 <= \3 <= \2)"),
]
_DEFINED = r"(?:\s*_\s*(?:\w+|\{[^{}]*\}))?\s*\([\w\s,|;]*\)"  # the _θ(x) of p_θ(x)
_IID = r"(?:\s*(?:are\s+)?i\.?i\.?d\b\.?)?"
_HEADS = (
    # X | θ ~, but not log X ~ or σ² ~, which give the distribution of something else.
    rf"\(?\w+(?:\[\w+\])?(?:\s*[,.][\s,.]*\w+)*(?:\s*\|[^~∝=<>]{{1,30}})?\)?{_IID}\s*[~∝]{_IID}",
    rf"(?:[fghpqLPπ]|pi){_DEFINED}\s*(?:[~∝]|=(?!=))",
    r"(?:\w+\s*(?:<-|=)\s*)?(?:(?:function|@)\s*\([\w\s,]*\)|lambda\s[\w\s,]+:)",
    r"def\s+\w+\s*\([\w\s,]*\)\s*:\s*return\b",
)
_OTHER_FUNCTIONS = (*"FGHSlmuvwφψρ", "phi", "psi", "rho", "ell", "pdf", "prior", "posterior", "likelihood")
_LETTER = rf"(?:{'|'.join(GREEK)}|[A-Za-zα-ω])(?:_?[0-9]+)?"
# After a letter only if that is a usual variable, so `xdx` is one and `mod x` is not.
_DIFFERENTIALS = re.compile(rf"(?<![A-Za-su-w_/])(?:d ?{_LETTER}\s*)+(?<!\s)(?![\w(])")


_ELLIPSIS = re.compile(
    r"(?P<stem>[A-Za-zα-ω])_?(?P<first>[0-9]{1,3})(?P<power>(?:\^[({]?[0-9][)}]?)?)"
    r" ?(?P<sign>[,+*]?) ?\.\.\. ?(?P=sign)"
    r"(?= ?(?P=stem)_?(?P<last>[0-9]{1,3})(?P=power)(?![0-9^]))"
)


_CASES = re.compile(r"\\begin\s*\{d?cases\}((?:(?!\\begin).)*?)\\end\s*\{d?cases\}", re.DOTALL)
_OTHERWISE = re.compile(r"otherwise|else(?:where)?|o\.?w|その他|それ以外|", re.IGNORECASE)


def _as_ifelse(found: re.Match[str]) -> str:
    """Returns LaTeX's `cases` as nested calls. Where no case applies, the value is undefined."""
    result = "nan"
    for row in reversed([row for row in re.split(r"\\\\(?:\[[^\]]*\])?", found[1]) if row.strip()]):
        value, ampersand, condition = re.sub(r"\\(?:text|mbox|mathrm)\w*\s*\{([^{}]*)\}", r" \1 ", row).partition("&")
        if not ampersand:
            raise SettingsError(r"Each row of \begin{cases} needs a value, then &, then its condition.")
        condition = re.sub(r"^\s*(?:if|for|when)\b", "", condition).strip(" \n\t,.;")
        condition = re.sub(r"(\w+)\s*(?:\\in|\bin)\s*([\[(])([^,]+),(.+?)([\])])$", _as_inequalities, condition)
        value = value.strip(" \n\t,;")
        if _OTHERWISE.fullmatch(condition.strip("( )")):
            result = value
        else:
            test = " and ".join(split_outside_brackets(condition, ","))
            result = f"ifelse({test}, {value}, {result})"
    return f" ({result})"


def _as_inequalities(found: re.Match[str]) -> str:
    name, opener, low, high, closer = found.groups()
    return f"{low} <{'=' * (opener == '[')} {name} <{'=' * (closer == ']')} {high}"


def check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise SettingsError(f"This has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}.")


@lru_cache(maxsize=32)
def normalise(text: str) -> str:
    for pattern, advice in _AMBIGUOUS:
        if found := re.search(pattern, text):
            raise SettingsError(f"“{found[0]}” is ambiguous. Write {found.expand(advice)}.")
    text = re.sub(r"^\s*\{\\displaystyle\b(.*)\}\s*$", r"\1", text, flags=re.DOTALL)  # as Wikipedia copies it
    text = re.sub(
        r"(\\[dt]?frac)\s*([0-9])\s*([0-9]|\{)",
        lambda m: f"{m[1]}{{{m[2]}}}" + (m[3] if m[3] == "{" else f"{{{m[3]}}}"),
        text,
    )
    text = re.sub(r"(?:^|(?<=[(,-])\s*)\\\((?=\w+\)\s*\S)", "function(", text)  # R's short form
    # These go first, because NFKC turns 10² into 102, 1½ into 11⁄2, and log₂ and 𝟙 into log2 and 1.
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿˣ]+", lambda run: f"^({run[0].translate(_SUPERSCRIPTS)})", text)
    text = re.sub("[₀-₉₊₋₌ᵢⱼₖₙ]+", lambda run: f"_{{{run[0]}}}", text)
    text = re.sub("([0-9]*)([¼½¾⅐-⅞])", lambda m: f"({m[1]}+{m[2]})" if m[1] else f"({m[2]})", text)
    text = re.sub(r"(?:𝟙|\\math(?:bb|bbm|bf)\s*\{1\})(?=\s*[_{(\[\\])", " indicator", text)
    text = without_japanese_units(unicodedata.normalize("NFKC", text).translate(_SYMBOLS))
    text = _CASES.sub(_as_ifelse, text)
    for pattern, replacement in _RULES:
        text = re.sub(pattern, replacement, text)  # type: ignore[call-overload]
    return text.strip()


def canonical_name(word: str) -> str:
    """Returns the one spelling of a name: θ and theta are the same, and so are x_1 and x1."""
    return re.sub(r"_(?=[0-9])", "", _GREEK_NAMES.get(word[:1], word[:1]) + word[1:])


def differentials(text: str) -> list[tuple[re.Match[str], list[str]]]:
    """Returns each stretch like `dy dx`, with its names."""
    return [
        (found, list(map(canonical_name, re.findall(f"d ?({_LETTER})", found[0]))))
        for found in _DIFFERENTIALS.finditer(text)
    ]


def _filled_in(found: re.Match[str], declared: Container[str]) -> str:
    """Returns the terms that the dots of `x1² + … + x5²` or `max(x1, …, x5)` stand for."""
    names = [f"{found['stem']}{number}" for number in range(int(found["first"]), int(found["last"]))]
    if not found["sign"] or not all(canonical_name(n) in declared for n in names):
        return found[0]  # x1...x5 is a run
    return "".join(f"{name}{found['power']} {found['sign']} " for name in names) or found[0]


def with_dots_filled(text: str, declared: Container[str]) -> str:
    return _ELLIPSIS.sub(lambda found: _filled_in(found, declared), text)


def bare(text: str, declared: Collection[str]) -> str:
    """Returns the formula without what books print around it (`f(x) =`, `θ ~`, `dx`), and with its dots filled in."""
    heads = [*_HEADS, *(rf"{name}\s*=(?!=)" for name in "yfhI" if name not in declared)]
    heads += [rf"{name}{_DEFINED}\s*(?:∝|=(?!=))" for name in _OTHER_FUNCTIONS if canonical_name(name) not in declared]
    text = re.sub(rf"^(?:{'|'.join(heads)})\s*|\s+i\.?i\.?d\.?$|\s*(?<!\.)[.,;]$", "", normalise(text))
    text = with_dots_filled(text, declared)
    for found, names in reversed(differentials(text) if "d" not in declared else []):
        if all(name in declared and f"d{name}" not in declared for name in names):
            before = text[: found.start()].rstrip()
            text = before + "1" * (before[-1:] in "({") + text[found.end() :]
    return f"t({text[2:]})" if re.fullmatch("t_[0-9]+", text) and canonical_name(text) not in declared else text


def outside_brackets(text: str) -> str:
    """Returns `text` with all that is inside brackets blanked. Brackets of any kind pair up, as in (0, 1]."""
    kept, depth = [], 0
    for part in filter(None, re.split(r"([()\[\]{}])", text)):
        depth -= part in ")]}"
        kept.append("\0" * len(part) if depth > 0 else part)
        depth += part in "([{"
    return "".join(kept)


def split_outside_brackets(text: str, separators: str) -> list[str]:
    """Returns the non-empty parts of `text`."""
    cuts = [found.start() for found in re.finditer(f"[{re.escape(separators)}]", outside_brackets(text))]
    parts = (text[start + 1 : stop].strip() for start, stop in zip([-1, *cuts], [*cuts, len(text)], strict=True))
    return [part for part in parts if part]
