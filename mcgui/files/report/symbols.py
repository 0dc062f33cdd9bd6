"""Text for LaTeX: what it would act on is escaped, and symbols are spelled so that pdflatex knows them."""

import re
import unicodedata

from mcgui.language.syntax.notation import GREEK

_ESCAPES = {sign: "\\" + sign for sign in "{}$&#_%"} | {
    **{"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "`": r"\textasciigrave{}"},
    **{"–": "--", "—": "---", "“": "``", "”": "''", "‘": "`", "’": "'", "…": r"\dots{}"},
}
_SIGN_NAMES = (
    "times pm cdot le ge ne approx infty to leftarrow surd int sum prod in propto sim partial nabla div varphi"
    " Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega upsilon varsigma mu"
)
_MATHEMATICS = {
    **{sign: "\\" + name for sign, name in zip("×±·≤≥≠≈∞→←√∫∑∏∈∝∼∂∇÷ϕΓΔΘΛΞΠΣΦΨΩυςµ", _SIGN_NAMES.split(), strict=True)},
    **{letter: "\\" + name for name, letter in GREEK.items()},
    **{"−": "-", "′": "'", "½": r"\frac12"},
}
_ACCENTS = {"\u0302": r"\hat", "\u0304": r"\bar", "\u0303": r"\tilde"}
_RAISED, _LOWERED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ", "₀₁₂₃₄₅₆₇₈₉₊₋ₙᵢⱼₖₜ"
_PIECES = re.compile(f"[{_RAISED}]+|[{_LOWERED}]+|.[{''.join(_ACCENTS)}]?")


def _piece(match: re.Match[str]) -> str:
    first, piece = match[0][0], match[0]
    if first in _RAISED + _LOWERED:
        plain = unicodedata.normalize("NFKC", piece).replace("−", "-")
        return rf"\ensuremath{{{{}}{'^' if first in _RAISED else '_'}{{{plain}}}}}"
    if piece[1:] and (first in _MATHEMATICS or (first.isascii() and first.isalpha())):
        return rf"\ensuremath{{{_ACCENTS[piece[1]]}{{{_MATHEMATICS.get(first, first)}}}}}"
    if first in _MATHEMATICS:
        return rf"\ensuremath{{{_MATHEMATICS[first]}}}"
    return _ESCAPES.get(first, first) if first.isprintable() else ""


def escaped(text: str) -> str:
    return _PIECES.sub(_piece, " ".join(unicodedata.normalize("NFC", text).split()))


def formula(latex: str) -> str:
    """Returns one of our formulas as LaTeX proper needs it, with its words escaped and a 1 that its fonts have."""
    latex = latex.replace(r"\mathbb{1}", r"\mathbf{1}")
    return re.sub(r"[^\x00-\x7f]+", lambda signs: rf"\text{{{escaped(signs[0])}}}", latex)
