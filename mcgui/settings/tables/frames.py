"""Tables from Python: a data frame, or a dict of columns."""

import math
from collections.abc import Iterable, Mapping
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from mcgui.base.errors import QUOTED_NAME, SettingsError
from mcgui.settings.tables.cells import is_missing, is_number, numbers
from mcgui.settings.tables.columns import Column, text_column, usable_names
from mcgui.settings.tables.table import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, check_rows

_LARGEST = 1e300  # as for a pasted cell


def named_columns(value: Any) -> list[tuple[object, object]] | None:
    """Returns the headings and contents of a dict, a data frame, a series or a record array; None for anything else."""
    if isinstance(value, Mapping):
        return list(value.items())
    if hasattr(value, "columns"):
        return list(value.items()) if hasattr(value, "items") else [(name, value[name]) for name in value.columns]
    if isinstance(value, np.ndarray) and value.dtype.names:
        return [(name, value[name]) for name in value.dtype.names]
    if hasattr(value, "name") and hasattr(value, "to_numpy"):
        return [(value.name or "", value)]
    return None


def _cell(value: object, name: str) -> str:
    if value is None or isinstance(value, bool | np.bool_):
        return "" if value is None else str(value)
    if isinstance(value, Real):
        if abs(value) >= _LARGEST:  # type: ignore[operator]
            raise SettingsError(f"Column {name} has a number that is infinite, or too large. Remove its row.")
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, Iterable) and not isinstance(value, str):
        raise SettingsError(f"Column {name} must hold one number or word in each row.")
    return " ".join(str(value).split())


def _column(name: str, content: object) -> Column:
    if not isinstance(content, Iterable) or isinstance(content, str | bytes | Mapping):
        raise SettingsError(f"Give column {name} as a list or an array. A single value belongs in the parameters.")
    if (
        isinstance(content, np.ndarray)
        and content.ndim == 1
        and content.dtype.char in "dlq"
        and np.isfinite(content).all()
    ):
        check_rows(len(content))
        return Column(name, content.astype(float))
    given = list(islice(np.atleast_1d(content) if isinstance(content, np.ndarray) else content, MAX_ROWS + 1))
    check_rows(len(given))
    cells = [_cell(each, name) for each in given]
    rows = [row for row, cell in enumerate(cells) if cell and not is_missing(cell)]
    filled, values = [cells[row] for row in rows], np.full(len(cells), math.nan)
    if all(isinstance(given[row], Real) and not isinstance(given[row], bool) for row in rows):
        values[rows] = list(map(float, filled))
    elif all(map(is_number, filled)):
        values[rows] = numbers(filled, [row + 1 for row in rows], f" of column {name}", {"."})
    else:
        return text_column(name, cells)
    return Column(name, values)


def columns_from(named: list[tuple[object, object]]) -> list[Column]:
    if len(named) > MAX_COLUMNS:
        raise SettingsError(f"The table has more than {MAX_COLUMNS:,} columns, which is the limit.")
    columns: list[Column] = []
    for name, (_, content) in zip(usable_names(str(heading) for heading, _ in named), named, strict=True):
        columns.append(_column(name, content))
        first, rows = columns[0], len(columns[-1].values)
        if rows != len(first.values):
            raise SettingsError(
                f"Column {name[:QUOTED_NAME]} has {rows:,} values, and {first.name} has {len(first.values):,}. "
                "Give them the same length, or type the shorter one in the model."
            )
        if rows * len(named) > MAX_CELLS:
            raise SettingsError(f"The table has more than {MAX_CELLS:,} cells, which is the limit.")
    if not columns or not len(columns[0].values):
        raise SettingsError("The table is empty.")
    return columns
