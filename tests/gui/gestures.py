"""Typing and pointing in a tab."""

from PySide6.QtCore import QPointF, Qt

Key, LEFT, CONTROL = Qt.Key, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier


def type_into(qtbot, tab, name, text):
    line = tab.form.fields[name].box
    line.setFocus()
    line.selectAll()
    qtbot.keyClicks(line, text)
    qtbot.keyClick(line, Key.Key_Return)


def place_of(tab, key, x, y):
    panel = tab.canvas.panels[key]
    return (panel.pos() + QPointF(panel.drawn.x.place(x), panel.drawn.y.place(y))).toPoint()


def is_whole(label):
    return label.visibleRegion().boundingRect().height() >= label.heightForWidth(label.width())
