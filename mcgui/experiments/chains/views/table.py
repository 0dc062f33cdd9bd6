"""The table of results. It keeps the posterior's spread and the Monte Carlo error in columns of their own."""

from collections.abc import Sequence
from itertools import product

from mcgui.base.numbers import magnitude, percent, short, to_place
from mcgui.experiments.chains.estimates import ESS, R_HAT
from mcgui.experiments.chains.views.playhead import BEST, Playhead, written
from mcgui.plots.cards import EXACT_HEADING, estimate_cell, exact_text
from mcgui.plots.marks import MOST_TABLE_ROWS, Card, Cell, Entry, Table, TableRow
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.summary.estimates import PROBABILITY
from mcgui.statistics.summary.summary import HIGH_QUANTILE, LOW_QUANTILE

_NOTHING = "–"
_HUGE_R_HAT = 10  # its decimals would say nothing
_MOST_POSITIONS = 4  # lines of a card
_LEFT_OUT = TableRow("", ())  # is only counted


def spread_label(now: Playhead) -> str:
    return f"95% of the {'posterior' if now.problem.is_model else 'target'}"


def _spread(low: float | None, high: float | None) -> str:
    """Returns the ends to about a hundredth of the distance between them."""
    if low is None or high is None:
        return _NOTHING
    if low == high or (low.is_integer() and high.is_integer()):
        return f"{short(low, 7)} to {short(high, 7)}"
    place = magnitude(high / 100 - low / 100)
    return f"{to_place(low, place)} to {to_place(high, place)}"


def _r_hat_text(r_hat: float | None) -> str:
    if r_hat is None:
        return _NOTHING
    return f"{r_hat:.3f}" if r_hat < _HUGE_R_HAT else short(r_hat, 2)


def _cells(now: Playhead, mean: RunningEstimate, is_first: bool) -> list[Cell]:
    named = {each.name: each for each in now.estimates if each.case == mean.case}
    low, high, ess, r_hat = (
        named[name].estimate(now.at).value if name in named else None
        for name in (LOW_QUANTILE, HIGH_QUANTILE, ESS, R_HAT)
    )
    estimate, accepted = mean.estimate(now.at), float(now.run.acceptance[now.row])
    is_known = estimate.value is not None
    return [
        estimate_cell(mean, now.at, strong=True) if is_known else Cell("warming up"),
        Cell(exact_text([mean], now.at) or ""),
        Cell("" if mean.name == PROBABILITY else _spread(low, high)),
        Cell(_NOTHING if ess is None else f"{float(f'{ess:.2g}'):,.0f}"),
        Cell(_r_hat_text(r_hat)),
        Cell(percent(accepted, 2) if is_first else ""),
    ]


def results_table(samplers: Sequence[Playhead]) -> Table:
    problem, is_alone = samplers[0].problem, len(samplers) == 1
    shown = problem.target.shown
    rows = list(product(range(len(shown)), samplers))
    labelled = [
        (
            written(shown[index].label) + ("" if is_alone else f", {now.label}"),
            now,
            _cells(now, now.means[index], not index),
        )
        for index, now in rows[:MOST_TABLE_ROWS]
    ]
    first = "Probability" if all(each.is_condition for each in shown) else "Mean"
    headings = (f"{first} ± Monte Carlo error", EXACT_HEADING, spread_label(samplers[0]), "ESS", "R-hat", "Accepted")
    used = [column for column in range(len(headings)) if any(cells[column].text for *_, cells in labelled)]
    filled = [
        TableRow(label, tuple(cells[column] for column in used), None if is_alone else now.role)
        for label, now, cells in labelled
    ]
    return Table(tuple(headings[column] for column in used), (*filled, *[_LEFT_OUT] * (len(rows) - len(filled))))


def annealing_cards(now: Playhead) -> list[Card]:
    target, best = now.problem.target, now.run.best[now.row]
    height, position = float(best[0]), target.show(best[1:, None])[:_MOST_POSITIONS, 0].tolist()
    places = [Entry(written(each.label), short(value, 6)) for each, value in zip(target.shown, position, strict=False)]
    if len(places) == 1:
        places = [Entry("", f"{places[0].label} = {places[0].text}")]
    return [
        Card("Best so far", (Entry("", short(height, 8)),), "no proof that it is the maximum", BEST),
        Card("Found at", tuple(places)),
    ]
