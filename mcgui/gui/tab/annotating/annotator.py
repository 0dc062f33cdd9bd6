"""Turns gestures on the plots into annotations. It sees the mouse before the plots do."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QMenu

from mcgui.base.errors import SettingsError
from mcgui.gui.tab.annotating.axes_dialog import AxesDialog
from mcgui.gui.tab.annotating.text_box import TextBox
from mcgui.gui.tab.canvas import Canvas, Panel
from mcgui.gui.tab.targets import Grip, Label, grip_at, label_at
from mcgui.plots.marks import Note
from mcgui.study.annotations import Annotations, checked, labels_of
from mcgui.study.frame import Framing

_Type, _Button = QEvent.Type, Qt.MouseButton
_ACROSS, _UP = 70.0, 40.0  # pixels from a new note's tip to its text, toward the middle of the plot


@dataclass
class _Drag:
    key: str
    grip: Grip
    start: QPointF
    has_moved: bool = False


def _value_inside(panel: Panel, place: QPointF) -> tuple[float, float]:
    area = panel.drawn.area
    x, y = min(max(place.x(), area.left()), area.right()), min(max(place.y(), area.top()), area.bottom())
    return panel.value_at(QPointF(x, y))


class Annotator(QObject):
    changed = Signal(object, bool)  # the new framing, and whether it continues the last change
    refused = Signal(str)

    def __init__(self, canvas: Canvas, framing: Callable[[], Framing]) -> None:
        super().__init__(canvas)
        self._canvas, self._framing = canvas, framing
        self._drag: _Drag | None = None
        self._menu_place = QPointF()  # of the last right-click, on the canvas
        self.box, self.note_menu = TextBox(canvas), QMenu(canvas)
        self.dialog: AxesDialog | None = None
        canvas.viewport().installEventFilter(self)
        canvas.installEventFilter(self)

    def _own(self, key: str) -> Annotations:
        return self._framing().annotations.get(key, Annotations())

    def _change(self, changes: Mapping[str, Annotations], continuing: bool = False) -> None:
        framing = self._framing()
        try:
            annotations = checked({**framing.annotations, **changes})
        except SettingsError as error:
            self.refused.emit(str(error))
            return
        zooms = dict(framing.zooms)
        for key in changes.keys() & zooms.keys():
            if (changes[key].x, changes[key].y) != (self._own(key).x, self._own(key).y):
                zooms[key] = replace(zooms[key], x=None, y=None)  # or the zoom would hide the new limits
        self.changed.emit(replace(framing, annotations=annotations, zooms=zooms), continuing)

    def _put_note(self, key: str, index: int, note: Note | None, continuing: bool = False) -> None:
        """Replaces a note, adds one after the last, or deletes one."""
        own = self._own(key)
        notes = (*own.notes[:index], *([note] if note and note.text else []), *own.notes[index + 1 :])
        self._change({key: replace(own, notes=notes)}, continuing)

    def _write_note(self, panel: Panel, index: int, note: Note, centre: QPointF) -> None:
        key = panel.plot.key
        self.box.open(
            note.text, panel.pos() + centre, lambda text: self._put_note(key, index, replace(note, text=text))
        )

    def add_note(self, at_menu: bool = False) -> None:
        """Starts a note that points to where the plot's menu was opened, or else to its middle."""
        if panel := self._canvas.panels.get(self._canvas.current):
            middle = panel.drawn.area.center()
            tip = self._menu_place - panel.pos() if at_menu else middle
            at = tip + QPointF(_ACROSS if tip.x() <= middle.x() else -_ACROSS, -_UP if tip.y() >= middle.y() else _UP)
            note = Note("", _value_inside(panel, at), _value_inside(panel, tip))
            self._write_note(panel, len(self._own(panel.plot.key).notes), note, at)

    def ask_for_axes(self) -> None:
        if panel := self._canvas.panels.get(key := self._canvas.current):
            self.dialog = AxesDialog(self._canvas, panel.plot, self._own(key))
            self.dialog.chosen.connect(lambda own: self._change({key: own}))
            self.dialog.open()

    def clear(self) -> None:
        self._change({self._canvas.current: Annotations()})

    def _write_label(self, panel: Panel, label: Label) -> None:
        plot, name = panel.plot, label.name
        keys = [plot.key]
        if plot.column and (label.in_legend or name == "title"):  # like plots share their heading
            keys = [each.key for each in self._canvas.plots if each.column and each.own_title == plot.own_title]
        if label.in_legend and plot.column:
            keys += [each.key for each in self._canvas.plots if each.column and each.cell[1] == plot.cell[1]]
        shown = plot.renamed.get(name, name) if label.in_legend else labels_of(plot)[name]

        def rewritten(own: Annotations, text: str) -> Annotations:
            if label.in_legend:
                return replace(own, legend={**own.legend, name: text})
            return replace(own, labels={**own.labels, name: text})

        def keep(text: str) -> None:
            if text != shown:
                self._change({key: rewritten(self._own(key), text) for key in keys})

        self.box.open(shown, panel.pos() + label.room.center(), keep)

    def _pressed(self, event: QMouseEvent) -> bool:
        self.box.finish()
        self._drag = None
        panel = next(
            (each for each in self._canvas.panels.values() if each.geometry().contains(event.position())), None
        )
        if panel is None:
            return False
        key, place, is_double = (
            panel.plot.key,
            event.position() - panel.pos(),
            event.type() == _Type.MouseButtonDblClick,
        )
        grip = grip_at(panel.plot, panel.drawn, place)
        if event.button() == _Button.RightButton:
            self._menu_place = event.position()
            if grip:
                self._offer_menu(panel, grip, event)
        elif event.button() != _Button.LeftButton:
            return False
        elif grip and is_double:
            self._write_note(panel, grip.index, self._own(key).notes[grip.index], grip.centre)
        elif grip:
            self._drag = _Drag(key, grip, event.position())
        elif is_double and (label := label_at(panel.plot, panel.drawn, place)):
            self._write_label(panel, label)
            return True
        return grip is not None

    def _offer_menu(self, panel: Panel, grip: Grip, event: QMouseEvent) -> None:
        key, menu = panel.plot.key, self.note_menu
        note = self._own(key).notes[grip.index]
        menu.clear()
        menu.addAction("Edit this note", lambda: self._write_note(panel, grip.index, note, grip.centre))
        menu.addAction("Delete this note\tDel", lambda: self._put_note(key, grip.index, None))
        menu.popup(event.globalPosition().toPoint())

    def _moved(self, drag: _Drag, place: QPointF) -> None:
        panel, notes, way = self._canvas.panels.get(drag.key), self._own(drag.key).notes, place - drag.start
        is_click = not drag.has_moved and way.manhattanLength() < QApplication.startDragDistance() / 2
        if panel is None or drag.grip.index >= len(notes) or is_click:
            return
        note, value = notes[drag.grip.index], _value_inside(panel, drag.grip.centre + way)
        moved = replace(note, tip=value) if drag.grip.is_tip else replace(note, at=value)
        if moved != note:
            self._put_note(drag.key, drag.grip.index, moved, drag.has_moved)
            drag.has_moved = True

    def _delete_pointed(self) -> bool:
        for key, panel in self._canvas.panels.items():
            if panel.pointer is not None and (grip := grip_at(panel.plot, panel.drawn, panel.pointer)):
                self._put_note(key, grip.index, None)
                return True
        return False

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == _Type.KeyPress:
            return event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and self._delete_pointed()
        if not isinstance(event, QMouseEvent) or watched is self._canvas:
            return False
        if event.type() in (_Type.MouseButtonPress, _Type.MouseButtonDblClick):
            return self._pressed(event)
        if not (drag := self._drag):
            return False
        self._moved(drag, event.position())
        if event.type() == _Type.MouseButtonRelease:
            self._drag = None
        return True
