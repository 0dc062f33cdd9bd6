"""The table of what is shown: a row for each quantity, and a column for each of its estimates."""

from collections.abc import Sequence
from itertools import pairwise

from mcgui.base.numbers import capital
from mcgui.plots.cards import EXACT_HEADING, estimate_cell, exact_text
from mcgui.plots.glossary import meaning
from mcgui.plots.marks import Cell, Table, TableRow
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.summary.estimates import MEAN, PROBABILITY, SD

_MOST_WITH_EXACT_ROWS = 5  # a taller table would take too much from the plots


def _exact_cell(running: RunningEstimate, at: int) -> Cell:
    return Cell(exact_text([running], at) or "", explanation=meaning("exact"))


def summary_table(running_estimates: Sequence[RunningEstimate], at: int, is_one_of_many: bool = False) -> Table:
    """Returns a table of the estimates that `summary_estimates` gave, for one quantity after another.

    Exact values get rows of their own where there are several and there is room, and otherwise one column.
    """
    starts = [index for index, running in enumerate(running_estimates) if running.name in (MEAN, PROBABILITY)]
    quantities = [running_estimates[start:stop] for start, stop in pairwise([*starts, len(running_estimates)])]
    first = capital(" or ".join(sorted({each[0].name for each in quantities})))
    others = [running.name for running in max(quantities, key=len)[1:]]
    known = [each for each in quantities if any(running.exact for running in each)]
    has_more_than_means = any(running.exact for each in known for running in each[1:])
    has_room = not is_one_of_many and len(quantities) + len(known) <= _MOST_WITH_EXACT_ROWS
    in_rows = has_more_than_means and has_room
    in_column = bool(known) and not in_rows
    rows = []
    for each in quantities:
        blanks = (Cell(""),) * (1 + len(others) - len(each))
        cells = [estimate_cell(running, at, strong=running is each[0]) for running in each]
        if in_column:
            cells.insert(1, _exact_cell(each[0], at))
        rows.append(TableRow(each[0].case, (*cells, *blanks), each[0].role if len(quantities) > 1 else None))
        if in_rows and any(running.exact for running in each):
            rows.append(TableRow("exact", (*(_exact_cell(running, at) for running in each), *blanks), "muted"))
    headings = (first, *[EXACT_HEADING] * in_column, *(name if name == SD else capital(name) for name in others))
    return Table(headings, tuple(rows))
