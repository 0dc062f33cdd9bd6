"""Labelled points in a plane, from three columns of a table."""

import difflib
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.caching import cached_property
from mcgui.base.errors import SettingsError
from mcgui.base.numbers import spell
from mcgui.settings.tables.cells import is_missing, is_number, plain
from mcgui.settings.tables.headings import LABEL_HEADINGS
from mcgui.settings.tables.table import Column, Table, read_table

MOST_POINTS = 5000
MOST_CLASSES = 8
NEW_CLASS = "′"  # ends the label of a class that a click started
_LARGEST = 1e100  # beyond it, squares of coordinates overflow
_RARE = 0.1  # a label this much rarer than its near-duplicate looks like a slip
_ALIKE = 0.8  # difflib's ratio for one wrong letter in five
_GENOTYPE = re.compile(r"(?:([a-z])\1)+", re.IGNORECASE)
_COMPARED = 60  # characters of a label, because difflib is slow on long text


@dataclass(frozen=True)
class Labelled:
    table: Table
    names: tuple[str, str, str]  # of the columns with x, y and the label
    points: Array  # a row for each
    labels: tuple[str, ...]

    @cached_property
    def classes(self) -> list[str]:
        return sorted(set(self.labels))

    @property
    def remark(self) -> str:
        """Returns a sentence, if a label looks like a missing value or a misspelling."""
        counts = Counter(self.labels)
        if missing := next(filter(is_missing, counts), None):
            return f"“{missing}” is a class of its own here. If it means a missing label, remove those rows."
        for rare, usual in permutations(counts, 2):
            alike = difflib.SequenceMatcher(None, rare[:_COMPARED], usual[:_COMPARED]).ratio() >= _ALIKE
            if alike and counts[rare] <= _RARE * counts[usual] and not re.search(f"[0-9{NEW_CLASS}]$", rare):
                return f"“{rare}” is a class of its own here, though it looks like a slip for “{usual}”."
        return ""


def default_columns(table: Table) -> tuple[str, str, str]:
    """Returns the first two columns of numbers, and the one that is most like a label."""
    if len(table.columns) < 3:
        names = ", ".join(column.name for column in table.columns)
        raise SettingsError(f"A classifier needs three columns, two of numbers and a label. This has only: {names}.")

    def likeness(column: Column) -> tuple[bool, ...]:
        is_few = 1 < len(set(column.cells) - {""}) <= MOST_CLASSES
        is_named = column.name.lower() in LABEL_HEADINGS
        return (
            is_few and not column.is_numeric,
            is_few and is_named,
            is_few,
            "" not in column.cells,
            not column.is_numeric,
        )

    label = max(reversed(table.columns), key=likeness)
    others = [column for column in table.columns if column is not label]
    index = table.columns[0] if table.columns[0].identifies_rows else None
    best = sorted(others, key=lambda each: (not each.is_numeric, each is index or each.counts_rows))
    x, y = sorted(best[:2], key=others.index)
    return x.name, y.name, label.name


def labelled(table: Table, names: Sequence[str] = ()) -> Labelled:
    x, y, label = map(table.column, names or default_columns(table))
    if len({x.name, y.name, label.name}) < 3:
        raise SettingsError("Choose three different columns.", "columns")
    points = np.column_stack([table.numbers(x), table.numbers(y)])
    if (huge := np.abs(points).max(axis=1) >= _LARGEST).any():
        raise SettingsError(f"Line {table.lines[huge.argmax()]} has a number beyond {_LARGEST:g}, which is the limit.")
    return Labelled(table, (x.name, y.name, label.name), points, _labels(table, label))


def _labels(table: Table, column: Column) -> tuple[str, ...]:
    """Returns the labels as typed, except that 1 and 1.0 are one class, and so are Ａ and A."""
    if "" in column.cells:
        raise SettingsError(f"Line {table.lines[column.cells.index('')]} has no label. Add one, or remove the row.")
    if all(map(is_number, column.cells)):
        labels = tuple(map(spell, table.numbers(column)))
    else:
        spellings: dict[str, str] = {}
        labels = tuple(spellings.setdefault(plain(cell), cell) for cell in column.cells)
    counts = Counter(labels)
    for (rare, few), (usual, many) in permutations(counts.most_common(4 * MOST_CLASSES)[::-1], 2):
        if few <= many and _is_slip(rare, usual, few <= _RARE * many):
            raise SettingsError(
                f"Line {table.lines[labels.index(rare)]}: “{rare}” is ambiguous. Write “{usual}” if that is meant, "
                "or give this class a name of its own."
            )
    if len(counts) > MOST_CLASSES:
        raise SettingsError(f"Column {column.name} names {len(counts):,} classes, and the limit is {MOST_CLASSES}.")
    return labels


def _is_slip(label: str, other: str, is_rare: bool) -> bool:
    """Returns whether two labels differ only as Setosa and setosa do. The case of Aa, or of a letter, has a meaning."""
    if plain(label).casefold().rstrip(".") != plain(other).casefold().rstrip("."):
        return False
    return not _GENOTYPE.fullmatch(label) and (is_rare or len(label) > 1)


def clean_table(text: str) -> str:
    """Returns the whole table as plain CSV, with every column of sound numbers in one spelling."""
    table = read_table(text)
    if len(table.lines) > MOST_POINTS:
        raise SettingsError(f"The table has {len(table.lines):,} rows, and the limit is {MOST_POINTS:,}.")
    if len(table.columns) <= 3:
        labelled(table)  # its faults are reported now, while the lines are still those of the user's file
    columns = list(table.columns)
    for index, column in enumerate(columns):
        with suppress(SettingsError):
            columns[index] = replace(column, cells=tuple(map(spell, table.numbers(column))))
    return replace(table, columns=tuple(columns)).text()
