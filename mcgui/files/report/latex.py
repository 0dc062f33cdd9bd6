"""The problem and the main results as LaTeX, to paste into a document."""

import re

from mcgui.files.report.results import main_results
from mcgui.files.report.symbols import escaped, formula
from mcgui.language.textbook import textbook, textbook_label
from mcgui.study.frame import Frame, caption

_PACKAGES = r"% Needs \usepackage{amsmath, amssymb, booktabs, graphicx}"
_ENGINE = r"% Japanese needs xelatex, with \usepackage{fontspec}\setmainfont{Noto Serif CJK JP}"
_BEYOND_LATIN = re.compile("[^\x00-\u017f]")


def _fitted(content: str) -> str:
    """Returns a centred box, which shrinks if it is wider than the line."""
    box = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"
    return f"\\begin{{center}}\n{box}{{%\n{content}}}\n\\end{{center}}"


def _table(rows: list[list[str]]) -> str:
    heading, *body = (" & ".join(map(escaped, row)) + r" \\" for row in rows)
    start = rf"\begin{{tabular}}{{l{'r' * (len(rows[0]) - 1)}}}"
    return _fitted("\n".join([start, r"\toprule", heading, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]))


def as_latex(frame: Frame) -> str:
    lines = formula(textbook(frame.snapshot.study.reading).latex).split("\n")
    problem = "$\\begin{aligned}\n" + " \\\\\n".join(f"& {line}" for line in lines) + "\n\\end{aligned}$"
    tables, notes = main_results(frame)
    title = frame.framing.figure.title
    parts = [
        *[rf"\noindent\textbf{{{escaped(title)}}}"] * bool(title),
        _fitted(problem),
        *map(_table, tables),
        rf"\noindent{{\small {escaped(' '.join([*notes, textbook_label(caption(frame))]))}\par}}",
    ]
    body = "\n".join(parts)
    return "\n".join([_PACKAGES, *[_ENGINE] * bool(_BEYOND_LATIN.search(body)), body, ""])
