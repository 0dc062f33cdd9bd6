"""Typesets a user's TeX. ziamath cannot be interrupted, so what would take it long is refused beforehand."""

import re
from dataclasses import dataclass
from functools import lru_cache
from xml.etree import ElementTree

from mcgui.gui.drawing.header.typeset import SIZE, svg_of

_MACRO = re.compile(r"\\([egx]?def|let|(re)?new[ce]\w+|provide\w+|Declare\w+|begin)(?![A-Za-z])")  # these multiply
_LONG_LENGTH = re.compile(
    r"(?<![\d.])\d{2}|\d(e\d|in|cm|pc)"
)  # a bracket or a brace is built piece by piece to any length
_INTEGRAL = re.compile(r"\\int(?![A-Za-z])")  # as an operator, ziamath stretches it over two lines
_MOST_WORK = 1200  # symbols, each counted twice for each row that holds it, as ziamath's time grows
_TALLEST = 1.6  # ems; a taller formula is set smaller, or it would run into the next line
_FLAT = ("math", "mfrac", "msub", "msup", "msubsup")  # these set their parts once; a row sets its own twice
_FIRST_CJK, _FIRST_MATH_LETTER = "\u2e80", "\U0001d400"  # the mathematical typeface has nothing between these


@dataclass(frozen=True)
class Formula:
    """An SVG, with its box in ems from the start of its baseline."""

    svg: str
    top: float
    width: float
    height: float


def _work(node: ElementTree.Element) -> int:
    inside = sum(map(_work, node))
    return 1 + inside * (1 if node.tag.rpartition("}")[2] in _FLAT else 2)


def _can_be_set(root: ElementTree.Element) -> bool:
    text = "".join(root.itertext())
    if "\\" in text or any(_FIRST_CJK <= character < _FIRST_MATH_LETTER for character in text):
        return False  # an unknown command comes through as it was typed
    has_long_length = any(_LONG_LENGTH.search(value) for node in root.iter() for value in node.attrib.values())
    return not has_long_length and _work(root) <= _MOST_WORK


@lru_cache(maxsize=1024)
def formula(tex: str) -> Formula | None:
    """Returns TeX typeset, or None if it is wrong or too intricate."""
    from ziamath.tex import tex2mml

    if _MACRO.search(tex) or len(re.findall(r"(?<!\\){", tex)) != len(re.findall(r"(?<!\\)}", tex)):
        return None
    tex = _INTEGRAL.sub(r"\\text{∫}", tex)
    try:
        if not _can_be_set(ElementTree.fromstring(tex2mml(tex, inline=True))):
            return None
        svg, (_, top, width, height) = svg_of(tex, inline=True)
    except Exception:  # the converter has a dozen errors of its own, with no common base
        return None
    if width <= 0 or height <= 0:
        return None
    em = max(SIZE, height / _TALLEST)
    return Formula(svg, top / em, width / em, height / em)
