"""Places and paints a result: a card with one value, or a table."""

import math
from collections.abc import Iterable

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter

from mcgui.gui.drawing.header.table import Placed, Text, fitting, number_width, place_table, table_size
from mcgui.gui.drawing.shapes import paint_markers, pen
from mcgui.gui.drawing.theme import Theme, write
from mcgui.plots.cards import card_explanation
from mcgui.plots.marks import AnyCard, Role, Table

CARD_HEIGHT = 70.0
_PAD, _SWATCH = 11.0, 16.0
_TITLE, _VALUE, _FOOTER, _SMALLEST = 12, 19, 11, 9  # pixels of text
_WIDEST_TITLE = 230


def card_size(card: AnyCard) -> QSizeF:
    if isinstance(card, Table):
        return table_size(card)
    title = min(number_width(card.title, _TITLE), _WIDEST_TITLE) + _SWATCH
    width = max(title, number_width(card.entries[0].text, _VALUE, True), number_width(card.footer, _FOOTER))
    return QSizeF(8 * math.ceil(width / 8) + 2 * _PAD, CARD_HEIGHT)


def place(card: AnyCard, room: QRectF, invitation: str = "") -> Placed:
    """Returns a result in its room. In a narrow one, text is set smaller before it is cut."""
    if isinstance(card, Table):
        return place_table(card, room, invitation)
    value, words = card.entries[0].text, card_explanation(card)
    whole = ", ".join(filter(None, (f"{card.title}: {value}", card.footer)))

    def line(text: str, indent: float, top: float, height: float, pixels: int, role: Role = "ink") -> Text:
        space = QRectF(room.left() + _PAD + indent, room.top() + top, room.width() - _PAD - indent - 3, height)
        bold = pixels == _VALUE
        pixels = max(_SMALLEST, min(pixels, int(pixels * space.width() / max(number_width(text, pixels, bold), 1))))
        return Text(fitting(text, space.width(), pixels, bold), space, pixels, whole, words, role, bold)

    texts = [
        line(card.title, 0 if card.role is None else _SWATCH, 6, 16, _TITLE),
        line(value, 0, 22, 27, _VALUE),
        line(card.footer, 0, 49, 16, _FOOTER, "bad" if card.withheld else "muted"),
    ]
    swatches = [] if card.role is None else [(room.topLeft() + QPointF(_PAD + 5, 14), card.role)]
    return Placed(texts, swatches, room.adjusted(0.5, 0.5, -0.5, -0.5))


def paint_result(painter: QPainter, placed: Placed, texts: Iterable[Text], theme: Theme, tabular: bool) -> None:
    """Paints a result's lines and swatches, and the given ones of its texts."""
    painter.setPen(pen(QColor(theme.border), 1))
    if isinstance(placed.outline, QLineF):
        painter.drawLine(placed.outline)
    else:
        painter.setBrush(QColor(theme.paper))
        painter.drawRoundedRect(placed.outline, 7, 7)
    for centre, role in placed.swatches:
        if role == "ink":
            painter.setPen(pen(theme.colour(role), 1.4, dashed=True))
            painter.drawLine(centre - QPointF(5, 0), centre + QPointF(7, 0))
        elif role != "muted":
            paint_markers(painter, [(centre.x(), centre.y())], "dot", 9, theme.colour(role))
    for each in texts:
        x, y = each.room.right() if each.align else each.room.left(), each.room.center().y()
        write(painter, x, y, each.text, theme.colour(each.role), each.pixels, each.align, each.bold, tabular)
