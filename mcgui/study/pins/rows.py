"""The rows that pinned runs have among the results."""

from collections.abc import Sequence
from dataclasses import dataclass

from mcgui.base.numbers import capital
from mcgui.plots.cards import compact
from mcgui.plots.glossary import meaning
from mcgui.plots.marks import AnyCard, Cell, Table, TableRow
from mcgui.plots.roles import GUIDE
from mcgui.statistics.estimate import Estimate
from mcgui.statistics.weights import BAYES_FACTOR, LOG_MARGINAL, MARGINAL
from mcgui.study.pins.comparison import Comparison

_PINNED, _DIFFERENCE, _RATIO = "Pinned", "Now − pin", "Now ÷ pin"
_BLANK = Cell("")


@dataclass(frozen=True)
class PinnedResults:
    name: str
    label: str
    role: int
    comparisons: Sequence[Comparison]
    cards: Sequence[AnyCard]  # its own, on the page that is shown


def _cell(estimate: Estimate | None, words: str) -> Cell:
    if estimate is None:
        return _BLANK
    words = " ".join(filter(None, (f"{capital(estimate.name)}.", words, *estimate.notes)))
    return Cell(estimate.text, withheld=estimate.low is None and bool(estimate.notes), explanation=words)


def _cells(each: Comparison) -> dict[str, Cell]:
    return {
        _PINNED: _cell(each.pinned, meaning(each.pinned.name)),
        _DIFFERENCE: _cell(each.difference, "This is the present result minus the pinned one."),
        _RATIO: _cell(each.ratio, "This is the present result divided by the pinned one."),
    }


def _label(pin: PinnedResults, each: Comparison) -> str:
    """Returns the pin's label, or its number and what tells this row from its others."""
    if len(pin.comparisons) == 1:
        return pin.label
    words = [each.case] if any(other.case != each.case for other in pin.comparisons) else []
    if each.pinned.name in (MARGINAL, LOG_MARGINAL):
        is_factor = each.ratio and each.ratio.name == BAYES_FACTOR
        words.append(f"{'log ' * (each.pinned.name == LOG_MARGINAL)}m(x){f', {BAYES_FACTOR}' if is_factor else ''}")
    elif each.pinned.name != pin.comparisons[0].pinned.name:
        words.append(each.pinned.name)
    name = pin.label if each is pin.comparisons[0] else pin.name
    return " · ".join(filter(None, (name, *words)))


def _own_row(pin: PinnedResults, each: Comparison, table: Table) -> tuple[str, dict[str, Cell]] | None:
    """Returns the label and the cells of the row that shows a result, in the pin's own table of this kind."""
    text = each.pinned.text
    for own in compact(pin.cards):
        if isinstance(own, Table) and own.headings[:1] == table.headings[:1]:
            rows = [row for row in own.rows if row.cells and row.cells[0].text == text]
            if row := next((row for row in rows if row.label == each.pinned.case), rows[0] if rows else None):
                return row.label, dict(zip(own.headings, row.cells, strict=False))
    return None


def _is_in_a_column(pin: PinnedResults, each: Comparison) -> bool:
    """Returns whether a lesser result is shown along the row of another, as a chain's acceptance rate is."""
    headings = [heading for own in pin.cards if isinstance(own, Table) for heading in own.headings[1:]]
    return bool(words := meaning(each.pinned.name)) and words in map(meaning, headings)


def _merged(table: Table, results: Sequence[tuple[PinnedResults, Comparison]]) -> Table | None:
    """Returns the table with each pinned row under its like, unless some result has no place in it."""
    first, *others = table.headings
    headings = (first, _DIFFERENCE, _RATIO, *others)
    guides = {place for place, row in enumerate(table.rows) if row.role == GUIDE}  # exact values of the row above
    places = {row.label: place + (place + 1 in guides) for place, row in enumerate(table.rows)}
    rows = [
        (place, TableRow(row.label, (*row.cells[:1], _BLANK, _BLANK, *row.cells[1:]), row.role))
        for place, row in enumerate(table.rows)
    ]
    for pin, each in results:
        if not (own := _own_row(pin, each, table)):
            if _is_in_a_column(pin, each):
                continue
            return None
        cells = own[1] | (contrasts := _cells(each)) | {first: contrasts[_PINNED]}
        row = TableRow(_label(pin, each), tuple(cells.get(heading, _BLANK) for heading in headings), pin.role)
        rows.append((places.get(own[0], len(table.rows)), row))
    return Table(headings, tuple(row for _, row in sorted(rows, key=lambda each: each[0])))


def with_pinned_rows(cards: Sequence[AnyCard], pins: Sequence[PinnedResults]) -> tuple[AnyCard, ...]:
    """Returns the results with the pins' rows: in the present table if they fit it, or else in one of their own."""
    ranked = [(rank, pin, each) for pin in pins for rank, each in enumerate(pin.comparisons)]
    results = [(pin, each) for _, pin, each in sorted(ranked, key=lambda each: each[0])]  # every pin leads with a row
    if not results:
        return tuple(cards)
    cards = compact(cards)
    if cards and isinstance(cards[0], Table) and cards[0].headings and (merged := _merged(cards[0], results)):
        return (merged, *cards[1:])
    rows = [TableRow(_label(pin, each), tuple(_cells(each).values()), pin.role) for pin, each in results]
    return (*cards, Table((_PINNED, _DIFFERENCE, _RATIO), tuple(rows)))
