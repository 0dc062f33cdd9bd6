"""Finds the label or the note under the pointer. Places are measured from the plot's top left corner."""

from collections.abc import Iterator
from dataclasses import dataclass

from PySide6.QtCore import QLineF, QPointF, QRectF

from mcgui.gui.drawing.layout import LABEL, SUBTITLE_PITCH, TITLE, TITLE_PITCH, Layout
from mcgui.gui.drawing.words.notes import note_box, note_tip
from mcgui.gui.drawing.words.rich import rich_width
from mcgui.plots.marks import Note, Plot

_GRIP = 9.0  # pixels within which an arrow's tip can be picked up
_LEAST_WIDTH = 60.0  # pixels; a label that is short, or was removed, can still be hit


@dataclass(frozen=True)
class Label:
    name: str  # one of LABELS, or the label of a series
    room: QRectF
    in_legend: bool = False


@dataclass(frozen=True)
class Grip:
    index: int  # among the plot's notes
    is_tip: bool
    centre: QPointF  # of the part that is held


def _width(words: str, size: float, bold: bool = False) -> float:
    return max(_LEAST_WIDTH, *(rich_width(line, round(size), bold) for line in words.split("\n")))


def labels_in(plot: Plot, layout: Layout) -> Iterator[Label]:
    heading, area, text = layout.heading, layout.area, layout.text
    for x, y, key in heading.legend:
        yield Label(key.series, QRectF(x - heading.offset, y - 8 * text, key.width(text), 16 * text), in_legend=True)
    if layout.subtitle:
        height = SUBTITLE_PITCH * text * (layout.subtitle.count("\n") + 1)
        room = QRectF(area.left(), area.top() - 3 * text - height, _width(layout.subtitle, LABEL * text, True), height)
        yield Label("case" if layout.subtitle.split() == plot.case.split() else "title", room)
    height = (TITLE_PITCH * (heading.title.count("\n") + 1) + 6) * text
    left = (heading.left or area.left()) - heading.offset
    yield Label("title", QRectF(left, 0, _width(heading.title, TITLE * text), height))
    across, up = (_width(words, LABEL * text) for words in layout.labels)
    yield Label("x", QRectF(area.center().x() - across / 2, area.bottom() + 18 * text, across, 18 * text))
    yield Label("y", QRectF(2 * text, area.center().y() - up / 2, 20 * text, up))


def label_at(plot: Plot, layout: Layout, place: QPointF) -> Label | None:
    return next((label for label in labels_in(plot, layout) if label.room.contains(place)), None)


def grip_at(plot: Plot, layout: Layout, place: QPointF) -> Grip | None:
    notes = [mark for mark in plot.marks if isinstance(mark, Note)]
    for index, note in reversed(list(enumerate(notes))):
        box, tip = note_box(note, layout.x, layout.y, layout.text), note_tip(note, layout.x, layout.y)
        if box is not None and box.contains(place):
            return Grip(index, False, box.center())
        if tip is not None and QLineF(tip, place).length() < _GRIP:
            return Grip(index, True, tip)
    return None
