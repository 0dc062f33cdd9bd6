"""A view as a paper would print it: with no trace of the latest step, and distributions in a book's notation."""

from collections.abc import Callable, Collection
from dataclasses import replace

from mcgui.language.textbook import textbook_label
from mcgui.plots.marks import AnyCard, Card, Interval, Line, Mark, Plot, Points, Remark, View
from mcgui.plots.roles import HIGHLIGHT


def _shows_a_step(mark: Mark) -> bool:
    if mark.stage:
        return True
    if mark.role == HIGHLIGHT:
        return isinstance(mark, Points) or (isinstance(mark, Line) and mark.is_trail)
    is_halo = isinstance(mark, Points) and len(mark.x) == 1 and not (mark.label or mark.legend)
    return is_halo and mark.role == "ink"


def _plot(plot: Plot, words: Callable[[str], str]) -> Plot:
    marks = [mark for mark in plot.marks if not _shows_a_step(mark)]
    if len(marks) < len(plot.marks):  # its remark is about the step
        marks = [mark for mark in marks if not isinstance(mark, Remark)] or list(plot.marks)
    marks = [replace(mark, series=words(mark.series)) if isinstance(mark, Interval) else mark for mark in marks]
    return replace(
        plot,
        title=words(plot.title),
        case=words(plot.case),
        x=replace(plot.x, label=words(plot.x.label)),
        y=replace(plot.y, label=words(plot.y.label)),
        marks=tuple(
            mark if words(mark.label) == mark.label else replace(mark, label=words(mark.label)) for mark in marks
        ),
    )


def _card(card: AnyCard) -> AnyCard:
    if isinstance(card, Card):
        entries = tuple(replace(entry, label=textbook_label(entry.label)) for entry in card.entries)
        return replace(card, title=textbook_label(card.title), entries=entries)
    rows = tuple(replace(row, label=textbook_label(row.label)) for row in card.rows)
    return replace(card, headings=tuple(map(textbook_label, card.headings)), rows=rows)


def bare_view(view: View, typed: Collection[str]) -> View:
    def words(text: str) -> str:
        return text if text in typed else textbook_label(text)

    plots = tuple(_plot(plot, words) for plot in view.plots)
    return replace(view, plots=plots, cards=tuple(map(_card, view.cards)), notes=tuple(map(words, view.notes)))
