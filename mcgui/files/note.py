"""A run as a Markdown note. Users' text stays text in it."""

import html
import re
from urllib.parse import quote

from mcgui.files.code import as_python
from mcgui.files.tables import table_rows
from mcgui.study.frame import Frame, caption

# Markdown takes a backslash before a sign as its own escape, even in mathematics.
_LETTER_NAMED = {
    **{"<": r"\lt ", ">": r"\gt ", r"\{": r"\lbrace ", r"\}": r"\rbrace "},
    **{r"\,": r"\thinspace ", r"\;": r"\enspace "},
}


def _escaped(text: str) -> str:
    """Escapes Markdown. Brackets become entities, since a backslash before them can start mathematics."""
    text = re.sub(r"([\\`*_|$~#])", r"\\\1", html.escape(" ".join(text.split()), quote=False))
    return text.replace("[", "&#91;").replace("]", "&#93;")


def markdown(frame: Frame, figure: str, title: str = "") -> str:
    study = frame.snapshot.study
    rows, notes = table_rows(frame.estimates)
    table = ["| " + " | ".join(map(_escaped, row)) + " |" for row in rows]
    table.insert(1, "|" + " --- |" * len(rows[0]))
    latex = re.sub("|".join(map(re.escape, _LETTER_NAMED)), lambda sign: _LETTER_NAMED[sign[0]], study.reading.latex)
    if "\n" in latex:
        latex = "\\begin{array}{l}\n" + " \\cr\n".join(f"{{{line}}}" for line in latex.split("\n")) + "\n\\end{array}"
    code = as_python(frame, saved_in=figure)
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    parts = [
        f"# {_escaped(title or study.settings.title)}",
        f"$$\n{latex}\n$$",
        "\n".join(table),
        *map(_escaped, notes),
        f"![{_escaped(study.settings.title)}]({quote(figure)})",
        _escaped(caption(frame)),
        f"{fence}python\n{code}{fence}",
    ]
    return "\n\n".join(parts) + "\n"
