"""How a table was read, in words."""

from dataclasses import dataclass

import numpy as np

from mcgui.base.errors import QUOTED_VALUE
from mcgui.base.numbers import short
from mcgui.settings.kinds import DataTable
from mcgui.settings.tables.columns import Column, read_columns

_LISTED_LEVELS = 12  # a column of names or dates has a level for every row


@dataclass(frozen=True)
class Report:
    stored: str
    rows: tuple[tuple[str, str, str], ...]  # a column's name, how it was read, and how many cells it lacks


def _reading(column: Column) -> str:
    if column.is_logical:
        return "TRUE is 1, FALSE is 0"
    if column.levels:
        codes = [f"{code} = {level[:QUOTED_VALUE]}" for code, level in enumerate(column.levels[:_LISTED_LEVELS], 1)]
        rest = f", … ({len(column.levels):,} levels)" * (len(column.levels) > _LISTED_LEVELS)
        return f"A factor: {', '.join(codes)}{rest}"
    if not len(values := column.values[~np.isnan(column.values)]):
        return "No values"
    kind = "Numbers" if (values % 1).any() else "Whole numbers"
    return f"{kind} from {short(values.min(), 6)} to {short(values.max(), 6)}"


def report_on(text: str) -> Report:
    stored, rows = DataTable().read_saved(text), []
    for column in read_columns(stored):
        missing = int(np.isnan(column.values).sum())
        rows.append((column.name, _reading(column), f"{missing:,}" if missing else ""))
    return Report(stored, tuple(rows))
