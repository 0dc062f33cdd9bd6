"""A run as text: tables, a Markdown note, CSV, and code that reproduces it. Users' text stays text in each."""

import csv
import html
import io
import re
import shlex
import sys
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

import numpy as np

from mcgui.core.estimate import Estimate, Exact
from mcgui.core.moment import Moment
from mcgui.core.plots import Band, Bars, Line, Mark, Points, Rule

_HEADINGS = ("Estimate", "Case", "Value (95% interval)", "n", "Exact")


def _rows(estimates: Sequence[Estimate]) -> tuple[list[list[str]], list[str]]:
    """The table's cells, with its headings first, and the notes that they point to."""
    notes = list(dict.fromkeys(note for estimate in estimates for note in estimate.notes))
    rows = [list(_HEADINGS)]
    for e in estimates:
        width = np.inf if e.high is None or e.low is None else (e.high - e.low) / 2
        pointers = "".join(f" (note {notes.index(note) + 1})" for note in e.notes)
        rows.append(
            [
                e.name,
                e.case,
                e.text + pointers,
                f"{e.n:,}" if e.n else "",
                "" if e.exact is None else Exact(e.exact).text(width),
            ]
        )
    used = [column for column in range(len(_HEADINGS)) if any(row[column] for row in rows[1:])]
    return [[row[column] for column in used] for row in rows], [f"Note {i}: {note}" for i, note in enumerate(notes, 1)]


def plain_table(estimates: Sequence[Estimate]) -> str:
    rows, notes = _rows(estimates)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join(lines + [""] * bool(notes) + notes)


def html_table(reading: str, estimates: Sequence[Estimate]) -> str:
    rows, notes = _rows(estimates)
    lines = [
        "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row)
        for tag, row in zip(["th"] + ["td"] * len(rows), rows, strict=False)
    ]
    table = f"<table><caption>{html.escape(reading)}</caption>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"
    return table + "".join(f"<p>{html.escape(note)}</p>" for note in notes)


def caption(moment: Moment) -> str:
    """What a figure needs to stand alone: the numbers that its typeset problem leaves out."""
    study = moment.snapshot.study
    values = study.settings.values()
    specs = study.settings.specs()
    texts = {specs[name].label: specs[name].kind.show(value) for name, value in values.items() if specs[name].captioned}
    parts = [f"{label}: {textwrap.shorten(text, 70, placeholder=' …')}" for label, text in texts.items()]
    total = int(moment.snapshot.marks[-1])
    progress = f"{total:,}" if moment.is_end else f"{moment.at:,} of {total:,}"
    return " · ".join([*parts, f"seed {study.settings.seed}", f"{progress} {study.unit}"])


def _escaped(text: str) -> str:
    """Brackets become entities, because a backslash before them starts mathematics in some renderers."""
    text = re.sub(r"([\\`*_|$~#])", r"\\\1", html.escape(" ".join(text.split()), quote=False))
    return text.replace("[", "&#91;").replace("]", "&#93;")


def markdown(moment: Moment, figure: str, title: str = "") -> str:
    study = moment.snapshot.study
    rows, notes = _rows(moment.estimates)
    table = ["| " + " | ".join(map(_escaped, row)) + " |" for row in rows]
    table.insert(1, "|" + " --- |" * len(rows[0]))
    latex = study.reading.latex.replace("<", r"\lt ").replace(">", r"\gt ")
    code = as_python(moment)
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    parts = [
        f"# {_escaped(title or study.settings.title)}",
        f"$$\n{latex}\n$$",
        "\n".join(table),
        *map(_escaped, notes),
        f"![{_escaped(study.settings.title)}]({quote(figure)})",
        _escaped(caption(moment)),
        f"{fence}python\n{code}{fence}",
    ]
    return "\n\n".join(parts) + "\n"


def _series(mark: Mark) -> Iterator[Sequence[Any]]:
    """Rows of x, y, low and high."""
    nothing = np.nan
    if isinstance(mark, Line | Points):
        columns: tuple[Any, ...] = (mark.x, mark.y, nothing, nothing)
    elif isinstance(mark, Band) and not mark.hatched and mark.label:
        columns = (mark.x, nothing, mark.low, mark.high)
    elif isinstance(mark, Bars):
        columns = ((mark.edges[1:] + mark.edges[:-1]) / 2, mark.heights, nothing, nothing)
    elif isinstance(mark, Rule):
        columns = (
            ([mark.value], nothing, nothing, nothing) if mark.vertical else (nothing, [mark.value], nothing, nothing)
        )
    else:
        return
    table = np.column_stack(np.broadcast_arrays(*columns))
    for row in table[np.isfinite(table[:, 0 if isinstance(mark, Rule) else 1 :]).any(axis=1)].tolist():
        yield [value if np.isfinite(value) else "" for value in row]


def _inert(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{text}" if text.lstrip()[:1] in ("=", "+", "-", "@") else text


def as_csv(moment: Moment) -> str:
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(["plot", "series", "x", "y", "low", "high"])
    for plot in moment.view().plots:
        for mark in plot.marks:
            names = _inert(plot.title), _inert(mark.label or type(mark).__name__.lower())
            writer.writerows([*names, *row] for row in _series(mark))
    return out.getvalue()


def _needed(moment: Moment) -> dict[str, Any]:
    """The settings worth spelling out: all but the folded ones that have their defaults."""
    settings = moment.snapshot.study.settings
    specs = settings.specs()
    return {n: v for n, v in settings.values().items() if not (specs[n].folded and v == specs[n].default)}


def as_python(moment: Moment) -> str:
    name = type(moment.snapshot.study.settings).__name__
    arguments = "".join(f"    {setting}={value!r},\n" for setting, value in _needed(moment).items())
    at = "" if moment.is_end else f", at={moment.at}"
    setup = f"from mcgui import {name}, run\n\nsettings = {name}(\n{arguments})\n"
    return f"{setup}result = run(settings{at})\nprint(result)\n"


def as_command(moment: Moment) -> str:
    """For a POSIX shell, or for PowerShell on Windows."""

    def quoted(value: object) -> str:
        if sys.platform == "win32":
            return "'" + re.sub("(['‘’‚‛])", r"\1\1", str(value)) + "'"
        return shlex.quote(str(value))

    values = _needed(moment) | ({} if moment.is_end else {"at": moment.at})
    flags = [f"--{name.replace('_', '-')} {quoted(value)}" for name, value in values.items()]
    return " ".join(["mcgui run", moment.snapshot.study.settings.experiment, *flags])
