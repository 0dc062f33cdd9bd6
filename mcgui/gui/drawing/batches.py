"""Arrays of lines, rectangles and sprites, which Qt paints in one call."""

import threading
from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter
from shiboken6 import Shiboken

from mcgui.base.arrays import Array


class Batch(threading.local):
    """A table that Qt reads as an array of one of its structures. Each thread that paints keeps its own."""

    def __init__(self, structure: type, fields: int) -> None:
        self._structure, self._table = structure, np.empty((0, fields))
        self.first: Any = None  # the first row, as Qt sees it

    def rows(self, count: int) -> Array:
        """Returns this many rows to be filled."""
        if count > len(self._table):
            self._table = np.empty((2 * count, self._table.shape[1]))
            self.first = Shiboken.wrapInstance(self._table.ctypes.data, self._structure)
        return self._table[:count]


LINES = Batch(QLineF, 4)  # x and y of each end
RECTANGLES = Batch(QRectF, 4)  # left, top, width and height
SPRITES = Batch(QPainter.PixmapFragment, 10)  # middle, rectangle of the source, scales, turn and opacity
