"""The header above the plots: the typeset problem, and results that can be selected and that explain themselves."""

import html
from collections.abc import Sequence
from itertools import zip_longest

from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTransform,
)
from PySide6.QtWidgets import QLabel, QToolTip, QWidget

from mcgui.gui.controls import tooltip
from mcgui.gui.drawing.header.cards import card_size, paint_result, place
from mcgui.gui.drawing.header.room import Shape, arrange, shape_for
from mcgui.gui.drawing.header.table import Placed, Text
from mcgui.gui.drawing.header.typeset import Typeset
from mcgui.gui.drawing.theme import THEMES, font
from mcgui.plots.cards import compact
from mcgui.plots.marks import AnyCard
from mcgui.study.frame import Frame

PLOTS_SHARE = 0.65  # of the window's height above the transport, which the plots keep
_MARGIN, _TOP, _SLACK = 18, 6, 32
_LEAST_ALLOWED = 107  # a table of five rows, however low the window or large the text
_EXPANDED_SHARE = 0.55  # of the window's height
_LABEL_DROP = 0.4  # a label centres its text a little higher than `write` does
_MOST_TOOLTIP_LINES, _LONGEST_TOOLTIP_LINE = 40, 400  # more would not fit on a screen


def _is_selectable(text: Text) -> bool:
    return text.bold and text.role == "ink"


class Results(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Problem and results")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.cards: Sequence[AnyCard] = ()
        self.placed: list[Placed] = []
        self._theme, self._zoom = THEMES["light"], 1.0
        self._problem = Typeset("")
        self._sizes: list[QSizeF] = []
        self._pages: list[list[QSizeF]] = []  # the sizes of every page's results, for which room is kept
        self._measured: object = None
        self._allowed, self._is_expanded, self._can_toggle = 0.0, False, False
        self._shape, self._problem_room = Shape(), QRectF()
        self._picture = QImage()
        self._labels: list[QLabel] = []
        self._reshape()

    def restyle(self, theme_name: str, zoom: float) -> None:
        self._theme, self._zoom, self._picture = THEMES[theme_name], zoom, QImage()
        self._reshape()

    def allow(self, height: float) -> None:
        """Sets the most height that it takes, unless it is expanded."""
        self._allowed = height
        self._reshape()

    def make_room(self, frame: Frame) -> None:
        """Takes the height that every page of a run needs. Once the exact values have come, it keeps that height."""
        snapshot = frame.snapshot
        measured = snapshot.study, snapshot.examined, [pin.replay for pin in frame.framing.pins]
        if measured == self._measured:
            return
        pages = [list(map(card_size, compact(cards))) for cards in frame.cards_by_page()]
        # Until then the last run's room is kept too, or dragging a slider would shake the plots.
        self._pages = pages if snapshot.examined else pages + self._pages[-len(pages) :]
        self._measured = measured
        self._reshape()

    def show_problem(self, problem: Typeset) -> None:
        if problem != self._problem:
            self._is_expanded &= problem.text == self._problem.text
            self._problem, self._picture = problem, QImage()
            self.setAccessibleDescription(problem.text)
            self._reshape()

    def show_cards(self, cards: Sequence[AnyCard], steady: bool) -> None:
        """Shows the cards. While `steady` they are slow to shrink, so that changing digits do not shake the layout."""
        if (cards := compact(cards)) == self.cards and steady:
            return
        sizes = list(map(card_size, cards))
        if steady and len(sizes) == len(self._sizes):
            for new, old in zip(sizes, self._sizes, strict=True):
                if new.width() < old.width() < new.width() + _SLACK:
                    new.setWidth(old.width())
        self.cards, self._sizes = cards, sizes
        self._arrange()

    def toggle_expanded(self) -> None:
        """Takes more height for what does not fit, or gives it back."""
        if self._can_toggle:
            self._is_expanded = not self._is_expanded
            self._reshape()

    def _inner_width(self) -> float:
        return max(self.width() / self._zoom, 300) - 2 * _MARGIN

    def _reshape(self) -> None:
        height = _EXPANDED_SHARE * self.window().height() if self._is_expanded else self._allowed
        tallest = max(_LEAST_ALLOWED, int(height / self._zoom) - _TOP)
        pages = [*self._pages, self._sizes] if self._is_expanded else self._pages
        self._shape = shape_for(self._inner_width(), self._problem, pages, tallest)
        self.setFixedHeight(round((self._shape.height + _TOP) * self._zoom))
        self._arrange()

    def _arrange(self) -> None:
        room, rooms = arrange(self._shape, self._inner_width(), self._problem, self._sizes)
        if room != self._problem_room:
            self._problem_room, self._picture = room, QImage()
        invitation = "" if self._is_expanded else ": click to show"
        self.placed = [place(card, each, invitation) for card, each in zip(self.cards, rooms, strict=True)]
        is_whole = self._problem.is_whole(room.width(), room.height()) and all(each.is_whole for each in self.placed)
        if (can_toggle := self._is_expanded or not is_whole) != self._can_toggle:
            self._can_toggle = can_toggle
            self.setCursor(Qt.CursorShape.PointingHandCursor if can_toggle else Qt.CursorShape.ArrowCursor)
            self.setFocusPolicy(Qt.FocusPolicy.TabFocus if can_toggle else Qt.FocusPolicy.NoFocus)
        self._show_labels([text for each in self.placed for text in each.texts if _is_selectable(text)])
        self.update()

    def _show_labels(self, texts: list[Text]) -> None:
        while len(self._labels) < len(texts):
            label = QLabel(self, textFormat=Qt.TextFormat.PlainText)
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            self._labels.append(label)
        for label, text in zip_longest(self._labels, texts):
            label.setVisible(bool(text))
            if text:
                label.setText(text.text)
                label.setAccessibleName(text.whole)
                label.setAccessibleDescription(text.explanation)
                label.setFont(font(int(text.pixels * self._zoom), bold=True, tabular=True))
                side = Qt.AlignmentFlag.AlignRight if text.align else Qt.AlignmentFlag.AlignLeft
                label.setAlignment(side | Qt.AlignmentFlag.AlignVCenter)
                label.setGeometry(self._transform().mapRect(text.room.translated(0, _LABEL_DROP)).toRect())

    def _transform(self) -> QTransform:
        return QTransform().scale(self._zoom, self._zoom).translate(_MARGIN, _TOP)

    def tooltip_at(self, position: QPointF) -> str:
        """Returns the whole of the text under the pointer, with its explanation."""
        point = self._transform().inverted()[0].map(position)
        hint = f"Click to show {'less' if self._is_expanded else 'more'}." if self._can_toggle else ""
        if self._problem_room.contains(point):
            lines = self._problem.text.split("\n")[:_MOST_TOOLTIP_LINES]
            return "".join(tooltip(line[:_LONGEST_TOOLTIP_LINE]) for line in (*lines, hint))
        for text in (text for each in self.placed for text in each.texts if text.room.contains(point)):
            return f"<p><b>{html.escape(text.whole)}</b></p>{tooltip(text.explanation)}"
        return tooltip(hint)

    def _typeset_picture(self) -> QImage:
        scale, room = self.devicePixelRatioF() * self._zoom, self._problem_room
        if self._picture.isNull() or self._picture.devicePixelRatio() != scale:
            self._picture = QImage(((room.size() + QSizeF(2, 2)) * scale).toSize(), QImage.Format.Format_RGB32)
            self._picture.setDevicePixelRatio(scale)
            self._picture.fill(QColor(self._theme.paper))
            with QPainter(self._picture) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self._problem.paint(painter, room, self._theme)
        return self._picture

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), self.tooltip_at(QPointF(event.pos())), self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.toggle_expanded()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.toggle_expanded()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._reshape()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self._theme.paper))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setTransform(self._transform())
            painter.drawImage(0, 0, self._typeset_picture())
            for each in self.placed:
                texts = (text for text in each.texts if not _is_selectable(text))
                paint_result(painter, each, texts, self._theme, tabular=True)
