"""Results as a table, for a terminal or for Jupyter."""

import html
from collections.abc import Sequence

import numpy as np

from mcgui.reference.exact import Exact
from mcgui.statistics.estimate import Estimate

_HEADINGS = ("Estimate", "Case", "Value (95% interval)", "n", "Exact")


def table_rows(estimates: Sequence[Estimate]) -> tuple[list[list[str]], list[str]]:
    """Returns the table's cells, with its headings first, and the notes that they point to."""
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
    rows, notes = table_rows(estimates)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join(lines + [""] * bool(notes) + notes)


def html_table(statement: str, estimates: Sequence[Estimate]) -> str:
    rows, notes = table_rows(estimates)
    lines = [
        "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row)
        for tag, row in zip(["th"] + ["td"] * len(rows), rows, strict=False)
    ]
    caption = html.escape(statement).replace("\n", "<br>")
    table = f"<table><caption>{caption}</caption>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"
    return table + "".join(f"<p>{html.escape(note)}</p>" for note in notes)
