"""Where a note goes on its plot, and how it looks."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF

from mcgui.gui.drawing.scales import Scale
from mcgui.gui.drawing.shapes import pen
from mcgui.gui.drawing.theme import Theme
from mcgui.gui.drawing.words.rich import rich_lines, rich_width, write_rich
from mcgui.plots.marks import Note

_SIZE, _PITCH, _PAD, _WIDEST = 13, 20.0, 4.0, 240.0  # of the text, in pixels
_MOST_LINES = 16  # hold the longest note, in Japanese
_HEAD, _HEAD_WIDTH = 8.0, 0.38  # of the arrow: in pixels, and to each side as a share of that
_BACKING = 0.85  # opacity of the paper behind the text, so that it can be read over marks


def _area(x: Scale, y: Scale) -> QRectF:
    return QRectF(x.start, y.end, x.end - x.start, y.start - y.end)


def _lines(note: Note, x: Scale, text: float) -> tuple[str, ...]:
    width = min(_WIDEST * text, x.end - x.start - 2 * _PAD * text)
    return rich_lines(note.text, width, round(_SIZE * text), _MOST_LINES)


def _in_view(point: tuple[float, float], x: Scale, y: Scale) -> QPointF | None:
    across, down = x.place(point[0]), y.place(point[1])
    return QPointF(across, down) if x.start - 1 <= across <= x.end + 1 and y.end - 1 <= down <= y.start + 1 else None


def note_tip(note: Note, x: Scale, y: Scale) -> QPointF | None:
    return _in_view(note.tip, x, y)


def note_box(note: Note, x: Scale, y: Scale, text: float) -> QRectF | None:
    """Returns the room of the text, moved inside the axes. A note with neither end in view has none."""
    if _in_view(note.at, x, y) is None and note_tip(note, x, y) is None:
        return None
    lines, area = _lines(note, x, text), _area(x, y)
    width = max(rich_width(line, round(_SIZE * text)) for line in lines) + 2 * _PAD * text
    height = (_PITCH * len(lines) + _PAD) * text
    left = max(area.left(), min(x.place(note.at[0]) - width / 2, area.right() - width))
    top = max(area.top(), min(y.place(note.at[1]) - height / 2, area.bottom() - height))
    return QRectF(left, top, width, height)


def _paint_arrow(painter: QPainter, box: QRectF, tip: QPointF, theme: Theme, text: float) -> None:
    way = tip - box.center()
    reach = max(2 * abs(way.x()) / box.width(), 2 * abs(way.y()) / box.height())  # 1 at the edge of the box
    if reach <= 1:
        return
    shaft = QLineF(box.center() + way / reach, tip)
    head = way * (min(_HEAD * text, shaft.length()) / QLineF(QPointF(), way).length())
    side = QPointF(-head.y(), head.x()) * _HEAD_WIDTH
    painter.setPen(pen(theme.colour("ink"), 1.1 * text))
    painter.drawLine(QLineF(shaft.p1(), tip - head))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour("ink"))
    painter.drawPolygon(QPolygonF([tip, tip - head + side, tip - head - side]))


def paint_note(painter: QPainter, note: Note, x: Scale, y: Scale, theme: Theme, text: float) -> None:
    if (box := note_box(note, x, y, text)) is None:
        return
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if (tip := note_tip(note, x, y)) is not None:
        _paint_arrow(painter, box, tip, theme, text)
    paper = QColor(theme.paper)
    paper.setAlphaF(_BACKING)
    painter.fillRect(box, paper)
    for row, line in enumerate(_lines(note, x, text)):
        middle = box.top() + (_PAD / 2 + _PITCH * (row + 0.5)) * text
        write_rich(painter, box.left() + _PAD * text, middle, line, theme.ink, round(_SIZE * text))
