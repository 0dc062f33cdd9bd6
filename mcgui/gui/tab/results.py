"""The strip above the plots: the typeset problem, and result cards whose figures can be selected."""

from collections.abc import Sequence
from itertools import zip_longest

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent, QTransform
from PySide6.QtWidgets import QLabel, QWidget

from mcgui.gui.drawing.header import arrange, card_size, figures, paint_card
from mcgui.gui.drawing.theme import THEMES, font
from mcgui.gui.drawing.typeset import Typeset
from mcgui.plots.marks import AnyCard

_MARGIN, _TOP, _SLACK = 18, 8, 32


class Results(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Problem and results")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.cards: Sequence[AnyCard] = ()
        self._theme, self._zoom = THEMES["light"], 1.0
        self._problem = Typeset("")
        self._sizes: list[QSizeF] = []
        self._problem_room, self._rooms = QRectF(), list[QRectF]()
        self._picture = QImage()
        self._labels: list[QLabel] = []
        self.setFixedHeight(82)

    def restyle(self, theme_name: str, zoom: float) -> None:
        self._theme, self._zoom, self._picture = THEMES[theme_name], zoom, QImage()
        self._arrange()

    def show_problem(self, problem: Typeset) -> None:
        if problem != self._problem:
            self._problem, self._picture = problem, QImage()
            self.setAccessibleDescription(problem.text)
            self._arrange()

    def show_cards(self, cards: Sequence[AnyCard], steady: bool) -> None:
        """Shows the cards. While `steady` they are slow to shrink, so that changing digits do not shake the layout."""
        if cards == self.cards and steady:
            return
        sizes = list(map(card_size, cards))
        if steady and len(sizes) == len(self._sizes):
            sizes = [
                new.expandedTo(old) if old.width() < new.width() + _SLACK else new
                for new, old in zip(sizes, self._sizes, strict=True)
            ]
        self.cards, self._sizes = cards, sizes
        self._arrange()

    def _arrange(self) -> None:
        zoom = self._zoom
        room, self._rooms, height = arrange(max(self.width(), 300) / zoom - 2 * _MARGIN, self._problem, self._sizes)
        if room != self._problem_room:
            self._problem_room, self._picture = room, QImage()
        self.setFixedHeight(round((max(height, 70) + _TOP + 2) * zoom))
        shown = [figure for card, room in zip(self.cards, self._rooms, strict=True) for figure in figures(card, room)]
        while len(self._labels) < len(shown):
            label = QLabel(self, textFormat=Qt.TextFormat.PlainText)
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            self._labels.append(label)
        for label, figure in zip_longest(self._labels, shown):
            label.setVisible(bool(figure))
            if figure:
                label.setText(figure.text)
                label.setAccessibleName(figure.name)
                label.setFont(font(round(figure.pixels * zoom), bold=True))
                label.setGeometry(self._transform().mapRect(figure.room).toRect())
        self.update()

    def _transform(self) -> QTransform:
        return QTransform().scale(self._zoom, self._zoom).translate(_MARGIN, _TOP)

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

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self._theme.paper))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setTransform(self._transform())
            painter.drawImage(0, 0, self._typeset_picture())
            for card, room in zip(self.cards, self._rooms, strict=True):
                paint_card(painter, card, room, self._theme, with_figures=False)
