"""The cards that show results above the plots."""

import math
from collections.abc import Sequence
from dataclasses import replace

from mcgui.base.numbers import capital, short
from mcgui.plots.glossary import explanation, meaning
from mcgui.plots.marks import AnyCard, Card, Cell, Entry, Table, TableRow
from mcgui.statistics.estimate import RunningEstimate

EXACT_HEADING = "Exact"  # of a table's column of exact values
_MOST_CARDS = 2  # more results go in a table, which leaves the plots their room
_MOST_CASE_COLUMNS = 4  # more cases would not fit across the table, so they go down it
_ROWS_IN_VIEW = 6  # of a table that has not been expanded
_PINNED_DIGITS = 6


def estimate_card(running: RunningEstimate, at: int, title: str, remark: str = "", kind: str = "interval") -> Card:
    estimate, diagnostic = running.estimate(at), running.diagnostic(at)
    if diagnostic:
        footer = f"no interval: {diagnostic.reason.label}"
    elif estimate.low is None:
        footer = ""
    else:
        footer = f"95% {kind}{remark}"
    text = estimate.text
    return Card(
        capital(title), (Entry("", text),), footer, running.role, bool(diagnostic), explanation(running, at, text)
    )


def estimate_cell(running: RunningEstimate, at: int, strong: bool) -> Cell:
    estimate = running.estimate(at)
    # A quantile of a few distinct values can have no width at all, and would be given to twelve digits.
    is_pinned = estimate.value is not None and estimate.low == estimate.high == estimate.value and not strong
    text = short(estimate.value or 0.0, _PINNED_DIGITS) if is_pinned else estimate.text
    return Cell(text, strong, running.diagnostic(at) is not None, explanation(running, at, text))


def exact_text(running_estimates: Sequence[RunningEstimate], at: int) -> str | None:
    """Returns the exact value, with the digits that the narrowest interval needs."""
    widths = [
        e.high - e.low
        for e in (running.estimate(at) for running in running_estimates)
        if e.high is not None and e.low is not None
    ]
    exact = running_estimates[0].exact_at(at)
    return exact.text(min(widths, default=math.inf) / 2) if exact else None


def result_cards(running_estimates: Sequence[RunningEstimate], at: int, remarks: Sequence[str] = ()) -> list[Card]:
    """Returns a card for each running estimate, then one for their exact value."""
    cards = [
        estimate_card(running, at, running.case or running.name, remarks[index] if remarks else "")
        for index, running in enumerate(running_estimates)
    ]
    if (text := exact_text(running_estimates, at)) and running_estimates[0].exact:
        cards.append(Card("Exact", (Entry("", text),), running_estimates[0].exact.source, "ink"))
    return cards


def card_explanation(card: Card) -> str:
    return card.explanation or meaning(card.title)


def _rows(cards: Sequence[Card]) -> list[TableRow]:
    """Returns a row for each result on the cards, with its value and its remark."""
    rows = []
    for card in cards:
        words, is_series = card_explanation(card), isinstance(card.role, int)
        remark = Cell(card.footer, withheld=card.withheld, explanation=words, remark=True)
        for entry in card.entries:
            label = f"{card.title}: {entry.label}" if entry.label else card.title
            rows.append(TableRow(label, (Cell(entry.text, is_series, card.withheld, words), remark), card.role))
    return rows


def compact(results: Sequence[AnyCard]) -> list[AnyCard]:
    """Returns the results as they are drawn: one or two on cards of their own, and more in a table."""
    cards = [each for each in results if isinstance(each, Card)]
    if len(cards) <= _MOST_CARDS and all(len(card.entries) == 1 for card in cards):
        return list(results)
    headings = ("Result", "Details") if any(card.footer for card in cards) else ("Result",)
    return [*(each for each in results if isinstance(each, Table)), Table(headings, tuple(_rows(cards)))]


def cases_table(cases: Sequence[tuple[str, Sequence[Card]]]) -> Table:
    """Returns the cards of several cases, each with its title, as a table. A card's footer goes in its tooltip."""
    roles, cells = {}, {}
    for title, cards in cases:
        for row in _rows(cards):
            value, remark = row.cells
            roles[row.label] = row.role
            words = f"{capital(remark.text)}. {value.explanation}" if remark.text else value.explanation
            cells[title, row.label] = replace(value, explanation=words)
    titles, blank = tuple(title for title, _ in cases), Cell("")
    if len(titles) > _MOST_CASE_COLUMNS:
        rows = [TableRow(title, tuple(cells.get((title, label), blank) for label in roles)) for title in titles]
        return Table(tuple(roles), tuple(rows))
    rows = [
        TableRow(label, tuple(cells.get((title, label), blank) for title in titles), roles[label]) for label in roles
    ]
    return Table(titles, tuple(rows))


def joint_table(tables: Sequence[tuple[str, Table]]) -> Table:
    """Returns the tables of several cases, each with its title, as one. If it is long, every case leads with a row."""
    headings = tuple(dict.fromkeys(heading for _, table in tables for heading in table.headings))
    is_long = sum(len(table.rows) for _, table in tables) > _ROWS_IN_VIEW
    ranked = []
    for title, table in tables:
        for rank, row in enumerate(table.rows):
            cells = dict(zip(table.headings, row.cells, strict=False))
            aligned = row.cells if table.headings == headings else tuple(cells.get(h, Cell("")) for h in headings)
            label = f"{title}: {row.label}" if row.label else title
            ranked.append((rank if is_long else 0, TableRow(label, aligned, row.role)))
    return Table(headings, tuple(row for _, row in sorted(ranked, key=lambda each: each[0])))
