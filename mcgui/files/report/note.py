"""A run as a Markdown note. Users' text stays text in it."""

import html
import re
from urllib.parse import quote

from mcgui.files.report.code import as_python
from mcgui.files.report.results import main_results
from mcgui.files.report.tables import table_rows
from mcgui.language.textbook import textbook, textbook_label
from mcgui.study.frame import Frame, caption

# Markdown takes a backslash before a sign as its own escape, even in mathematics.
_LETTER_NAMED = {
    **{"<": r"\lt ", ">": r"\gt ", r"\{": r"\lbrace ", r"\}": r"\rbrace "},
    **{r"\,": r"\thinspace ", r"\;": r"\enspace ", "\\ ": r"\space ", r"\_": r"\text{_}", "*": r"\ast ", "`": " "},
}


def _escaped(text: str) -> str:
    """Escapes Markdown. Brackets become entities, since a backslash before them can start mathematics."""
    text = re.sub(r"([\\`*_|~#])", r"\\\1", html.escape(" ".join(text.split()), quote=False))
    text = text.replace("$", "<span>$</span>")  # GitHub pairs dollars even after a backslash
    return text.replace("[", "&#91;").replace("]", "&#93;")


def _table(rows: list[list[str]]) -> str:
    lines = ["| " + " | ".join(map(_escaped, row)) + " |" for row in rows]
    return "\n".join([lines[0], "|" + " --- |" * len(rows[0]), *lines[1:]])


def _problem(frame: Frame) -> str:
    latex = textbook(frame.snapshot.study.reading).latex
    latex = re.sub("|".join(map(re.escape, _LETTER_NAMED)), lambda sign: _LETTER_NAMED[sign[0]], latex)
    if "\n" in latex:
        latex = "\\begin{array}{l}\n" + " \\cr\n".join(f"{{{line}}}" for line in latex.split("\n")) + "\n\\end{array}"
    return f"$$\n{latex}\n$$"


def _results(frame: Frame) -> list[str]:
    tables, notes = main_results(frame)
    return [*map(_table, tables), _escaped(" ".join([*notes, textbook_label(caption(frame))]))]


def as_markdown(frame: Frame) -> str:
    """Returns the problem and the main results, to paste into a document."""
    title = frame.framing.figure.title
    return "\n\n".join([*[f"**{_escaped(title)}**"] * bool(title), _problem(frame), *_results(frame)]) + "\n"


def markdown(frame: Frame, figure: str, title: str = "") -> str:
    """Returns a note that leads with its figure and main results. The full table is folded away."""
    title = _escaped(frame.framing.figure.title or title or frame.snapshot.study.settings.title)
    rows, notes = table_rows(frame.estimates)
    code = as_python(frame, saved_in=figure)
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    parts = [
        f"# {title}",
        f"![{_escaped(frame.snapshot.study.settings.title)}]({quote(figure)})",
        *_results(frame),
        _problem(frame),
        "<details><summary>All results</summary>",
        _table(rows),
        *map(_escaped, notes),
        "</details>",
        f"{fence}python\n{code}{fence}",
    ]
    return "\n\n".join(parts) + "\n"
