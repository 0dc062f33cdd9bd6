"""The cards that show results above the plots."""

import math
from collections.abc import Sequence

from mcgui.base.numbers import capital
from mcgui.plots.marks import MOST_TABLE_ROWS, Card, Cell, Entry, Table, TableRow
from mcgui.statistics.estimate import RunningEstimate


def estimate_card(running: RunningEstimate, at: int, title: str, remark: str = "", kind: str = "interval") -> Card:
    estimate, diagnostic = running.estimate(at), running.diagnostic(at)
    if diagnostic:
        footer = f"no interval: {diagnostic.reason.label}"
    elif estimate.low is None:
        footer = ""
    else:
        footer = f"95% {kind}{remark}"
    return Card(capital(title), (Entry("", estimate.text),), footer, running.role, withheld=bool(diagnostic))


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


def joint_card(title: str, cards: Sequence[Card]) -> Card:
    """Returns several cards as the lines of one."""
    entries = []
    for card in cards:
        mark = " (no ±)" if card.withheld else ""
        role = "muted" if card.role is None else card.role
        entries += [Entry(entry.label or card.title, entry.text + mark, role) for entry in card.entries]
    return Card(title, tuple(entries))


def joint_table(tables: Sequence[tuple[str, Table]]) -> Table:
    """Returns the tables of several cases, each with its title, as one. If it is long, every case leads with a row."""
    headings = tuple(dict.fromkeys(heading for _, table in tables for heading in table.headings))
    is_long = sum(len(table.rows) for _, table in tables) > MOST_TABLE_ROWS
    ranked = []
    for title, table in tables:
        for rank, row in enumerate(table.rows):
            cells = dict(zip(table.headings, row.cells, strict=False))
            aligned = row.cells if table.headings == headings else tuple(cells.get(h, Cell("")) for h in headings)
            label = f"{title}: {row.label}" if row.label else title
            ranked.append((rank if is_long else 0, TableRow(label, aligned, row.role)))
    return Table(headings, tuple(row for _, row in sorted(ranked, key=lambda each: each[0])))
