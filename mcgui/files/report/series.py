"""The plotted series as CSV."""

import csv
import io
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from mcgui.plots.marks import Area, Band, Bars, Line, Mark, Note, Points, Rule
from mcgui.study.frame import Frame


def _series(mark: Mark) -> Iterator[Sequence[float | str]]:
    """Yields rows of x, y, low and high."""
    nothing = np.nan
    if isinstance(mark, Line | Points | Area):
        columns: tuple[ArrayLike, ...] = (mark.x, mark.y, nothing, nothing)
    elif isinstance(mark, Band) and not mark.hatched and mark.label:
        columns = (mark.x, nothing, mark.low, mark.high)
    elif isinstance(mark, Bars):
        columns = ((mark.edges[1:] + mark.edges[:-1]) / 2, mark.heights, nothing, nothing)
    elif isinstance(mark, Rule):
        columns = (
            ([mark.value], nothing, nothing, nothing) if mark.vertical else (nothing, [mark.value], nothing, nothing)
        )
    elif isinstance(mark, Note):
        columns = ([mark.tip[0]], mark.tip[1], nothing, nothing)
    else:
        return
    table = np.column_stack(np.broadcast_arrays(*columns))
    for row in table[np.isfinite(table[:, 0 if isinstance(mark, Rule) else 1 :]).any(axis=1)].tolist():
        yield [value if np.isfinite(value) else "" for value in row]


def inert(text: str) -> str:
    """Returns text that a spreadsheet will not run as a formula."""
    return f"'{text}" if text.lstrip()[:1] in ("=", "+", "-", "@") else text


def as_csv(frame: Frame) -> str:
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(["plot", "series", "x", "y", "low", "high"])
    for plot in frame.view().plots:
        for mark in plot.marks:
            name = mark.text if isinstance(mark, Note) else plot.renamed.get(mark.label) or mark.label
            names = inert(plot.title), inert(name or type(mark).__name__.lower())
            writer.writerows([*names, *row] for row in _series(mark))
    return out.getvalue()
