"""One spelling for what books, LaTeX, R, NumPy and keyboards each write in their own way."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

from mcgui.formula.errors import SettingsError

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
        **dict.fromkeys("×·⋅∙∗・", "*"),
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
_RULES = [
    (r"\\(?:math(?:rm|bb|bbm|bf|cal|it)|operatorname|text)\s*\{([^{}]*)\}", r" \1"),
    (r"\\(?:([A-Za-z]+)|[,;:! ]|(?=[{}]))", lambda m: " " + _LATEX.get(m[1], m[1] or "")),
    (r"_\{(\w+)\}(?=([0-9]?))", lambda m: f"_{m[1]}{' ' * len(m[2])}"),
    (r"(?<![A-Za-z_])(?:np|numpy|math|scipy|special|sp|stats|linalg)\.(?=[A-Za-z])", ""),
    (r"\bnorm\.(pdf|cdf|ppf)\b", lambda m: {"pdf": "dnorm", "cdf": "pnorm", "ppf": "qnorm"}[m[1]]),
    (r"(?:χ|\bchi)\s*\^\s*[({]?2[)}]?(?=\s*[(_])", "chisq"),
    (r"\bchisq\s*_([0-9]+|[a-zα-ω])", r"chisq(\1)"),
    (r"(?<=[A-Za-z0-9])(?=log_[0-9])", " "),
    (r"(?<!\.)\.(?=[*/^])", ""),  # MATLAB's x.^2
    (r"(?<![\w.^])(?:(?:1|I|indicator)_(?=[{(\[])|1(?=\{[^{}]*[<>=]))", " indicator"),
    (r"indicator\s*\{\s*[(\[]([^{},]+),([^{},]+)[)\]]\s*\}\s*\(([^()]+)\)", r"(\1 <= \3 <= \2)"),
]
_HEADS = (
    r"[^~∝=<>]{1,40}[~∝](?:\s*i\.?i\.?d\b\.?)?",  # X | θ ~, f(x) ∝
    r"(?:[fghpqLπ]|pi)\s*\([\w\s,|;]*\)\s*=(?!=)",
    r"(?:\w+\s*(?:<-|=)\s*)?(?:function\s*\([\w\s,]*\)|lambda\s[\w\s,]+:)",
)
_LETTER = rf"(?:{'|'.join(GREEK)}|[A-Za-zα-ω])(?:_?[0-9]+)?"
# After a letter only if that is a usual variable, so `xdx` is one and `mod x` is not.
_DIFFERENTIALS = re.compile(rf"(?<![A-Za-su-w_/])(?:d ?{_LETTER}\s*)+(?<!\s)(?![\w(])")


_ELLIPSIS = re.compile(
    r"(?P<stem>[A-Za-zα-ω])_?(?P<first>[0-9]{1,3})(?P<power>(?:\^[({]?[0-9][)}]?)?)"
    r" ?(?P<sign>[,+*]?) ?\.\.\. ?(?P=sign)"
    r"(?= ?(?P=stem)_?(?P<last>[0-9]{1,3})(?P=power)(?![0-9^]))"
)


def check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise SettingsError(f"This has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}.")


@lru_cache(maxsize=32)
def normalise(text: str) -> str:
    # These go first, because NFKC turns 10² into 102, 1½ into 11⁄2, and log₂ and 𝟙 into log2 and 1.
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿˣ]+", lambda run: f"^({run[0].translate(_SUPERSCRIPTS)})", text)
    text = re.sub("[₀-₉₊₋]+", lambda run: f"_{{{run[0]}}}", text)
    text = re.sub("([0-9]*)([¼½¾⅐-⅞])", lambda m: f"({m[1]}+{m[2]})" if m[1] else f"({m[2]})", text)
    text = re.sub(r"(?:𝟙|\\math(?:bb|bbm|bf)\s*\{1\})(?=\s*[_{(\[\\])", " indicator", text)
    text = unicodedata.normalize("NFKC", text).translate(_SYMBOLS)
    for pattern, replacement in _RULES:
        text = re.sub(pattern, replacement, text)  # type: ignore[call-overload]
    return text.strip()


def canonical_name(word: str) -> str:
    """θ and theta are one name, and so are x_1 and x1."""
    return re.sub(r"_(?=[0-9])", "", _GREEK_NAMES.get(word[:1], word[:1]) + word[1:])


def differentials(text: str) -> list[tuple[re.Match[str], list[str]]]:
    """Each stretch like `dy dx`, with its names."""
    return [
        (found, list(map(canonical_name, re.findall(f"d ?({_LETTER})", found[0]))))
        for found in _DIFFERENTIALS.finditer(text)
    ]


def _filled_in(found: re.Match[str], declared: Collection[str]) -> str:
    """The terms that the dots of `x1² + … + x5²` or `max(x1, …, x5)` stand for."""
    names = [f"{found['stem']}{number}" for number in range(int(found["first"]), int(found["last"]))]
    if not found["sign"] or not all(canonical_name(n) in declared for n in names):
        return found[0]  # x1...x5 is a run
    return "".join(f"{name}{found['power']} {found['sign']} " for name in names) or found[0]


def bare(text: str, declared: Collection[str]) -> str:
    """Without what books print around a formula, such as `f(x) =`, `θ ~` and `dx`, and with its dots filled in."""
    unknowns = "".join(name for name in "yfhI" if name not in declared)
    heads = (*_HEADS, f"[{unknowns}]\\s*=(?!=)") if unknowns else _HEADS
    text = re.sub(rf"^(?:{'|'.join(heads)})\s*|\s+i\.?i\.?d\.?$|\s*(?<!\.)[.,;]$", "", normalise(text))
    text = _ELLIPSIS.sub(lambda found: _filled_in(found, declared), text)
    for found, names in reversed(differentials(text) if "d" not in declared else []):
        if all(name in declared and f"d{name}" not in declared for name in names):
            before = text[: found.start()].rstrip()
            text = before + "1" * (before[-1:] in "({") + text[found.end() :]
    return f"t({text[2:]})" if re.fullmatch("t_[0-9]+", text) and canonical_name(text) not in declared else text


def outside_brackets(text: str) -> str:
    """`text` with all that is inside brackets blanked. Brackets of any kind pair up, as in (0, 1]."""
    kept, depth = [], 0
    for character in text:
        depth -= character in ")]}"
        kept.append("\0" if depth > 0 else character)
        depth += character in "([{"
    return "".join(kept)


def split_outside_brackets(text: str, separators: str) -> list[str]:
    """The non-empty parts of `text`."""
    cuts = [index for index, character in enumerate(outside_brackets(text)) if character in separators]
    parts = (text[start + 1 : stop].strip() for start, stop in zip([-1, *cuts], [*cuts, len(text)], strict=True))
    return [part for part in parts if part]
