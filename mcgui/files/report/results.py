"""The results that the window leads with, as tables of text."""

from mcgui.language.textbook import textbook_label
from mcgui.plots.marks import Card, Table
from mcgui.study.frame import Frame

_MOST_ROWS = 10  # of a table; its rows come in order of importance


def main_results(frame: Frame) -> tuple[list[list[list[str]]], list[str]]:
    """Returns tables, each with its headings first, and the notes that go under them."""
    view = frame.view()
    tables = [
        [["", *table.headings], *([row.label, *(cell.text for cell in row.cells)] for row in table.rows)]
        for table in view.cards
        if isinstance(table, Table)
    ]
    if rows := [
        [f"{card.title}: {entry.label}" if entry.label else card.title, entry.text, card.footer]
        for card in view.cards
        if isinstance(card, Card)
        for entry in card.entries
    ]:
        tables.append([["", "Result", "Details"], *rows])
    notes = list(view.notes)
    if left_out := sum(max(len(table) - 1 - _MOST_ROWS, 0) for table in tables):
        notes.append(f"Rows left out: {left_out}.")
    if any("±" in cell for table in tables for row in table for cell in row):
        notes.append("± gives a 95% interval.")
    return [
        [[*map(textbook_label, row), *[""] * (len(table[0]) - len(row))] for row in table[: 1 + _MOST_ROWS]]
        for table in tables
    ], notes
