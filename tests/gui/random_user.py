"""A user who acts at random, from a seed, on any part of the window."""

import os
from contextlib import suppress

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox, QComboBox, QDialog, QLineEdit, QMenu

from mcgui.base.errors import SettingsError
from mcgui.experiments import EXPERIMENTS
from mcgui.files.examples import examples
from mcgui.files.experiment import Saved
from mcgui.gui.drawing.words.notes import note_box, note_tip
from mcgui.gui.tab.form.data.field import DataField
from mcgui.gui.tab.form.fields import ChoiceField, ChoicesField
from mcgui.gui.tab.form.text.field import TextField
from mcgui.gui.tab.targets import labels_in
from mcgui.plots.marks import Line, Note, Rule
from mcgui.study.frame import Look, Zoom
from tests.gui.gestures import CONTROL, LEFT, Key
from tests.random_problems import MAKERS, NOTES, problem, table

NUMBERS = ["0", "1", "2", "0.5", "30", "1000", "1e300", "1e-300", "-1", "0, 1", "0..1 step 0.5", "", "?"]
TEXTS = {
    "formula": ["x^2", "1/x", "x y", "a x", "sqrt(-x)", "1e300 x", "1e-300 x", "x > 9", "3", "(", "e^(9x)"],
    "over": [
        "x in [0, 1]",
        "x, y in [-1, 1]",
        "x ~ Cauchy",
        "x > 0",
        "x in [1, 1]",
        "x ~ Poisson(2)",
        "x, y, z, w ~ N(0, 1)",
        "",
    ],
    "parameters": ["a = 1", "a = 1, 2, 3", "a = 1..2 step 0.5", "a = 1, 2, 3, 4, 5", "kappa = 1", ""],
    "draws": ["1", "2", "50", "10k", "10^7", "10^12"],
    "repeats": ["1", "3", "20"],
    "x": ["[1, 2, 3]", "1e6", *NUMBERS],
    "target": ["N(0, 1)", "exp(-a x^2)", "x", "Poisson(2)"],
    "lift": ["x1 x2", "log x1", ""],
    "transform": ["log", "1/y", ""],
    "compare": ["a", ""],
}
LAWS = ["N(0, 1)", "Beta(0.5, 0.5)", "Cauchy(0, 3)", "Gamma(2, 1)", "Poisson(theta)", "fitted", "N(theta, 1)", ""]
TEXTS |= dict.fromkeys(["prior", "likelihood", "proposal", "candidate", "distributions"], LAWS)
TEXTS["target"] += ["N(0, 1); Cauchy"]
TEXTS |= {
    "model": ["x ~ N(a, 1)", "m ~ N(0, 1)\nx ~ N(m, 1)", "b = mean(resample(y))", "x[1..3] ~ Exp(1)", "x ~", ""],
    "start": ["x = 1", "x = 0; y = 0", "x ~ N(0, 1)", "3, 2", ""],
    "rule": ["x = x + N(0, 1)", "x = x + 2 Bernoulli(0.5) - 1", "x = x + N(0, 1)\ny = y + x", "x = 9 x^2", ""],
    "stop": ["x > 3", "abs(x) >= a", "r > 5 or n == 20", "x", ""],
    "show": ["x", "x > 1; n", "x; y", "1/x", "m", ""],
    "tail": ["> 1", "<= 0", ""],
    "plot": ["x", "x, y", ""],
    "conditionals": ["x ~ N(y/2, 0.866)\ny ~ N(x/2, 0.866)", ""],
}
TYPED = ["no", "ga", " + 1", "z ~ N(0, 1)", "(", "]", "#", ";", "b"]
KEYS = [Key.Key_Return, Key.Key_Tab, Key.Key_Backspace, Key.Key_Down, Key.Key_Up, Key.Key_Escape, Key.Key_Home]
# These wait for a dialog of the system's, or leave the window.
BLOCKING = ("Open…", "Save experiment…", "Save draws…", "Quit", "Minimise")
BLOCKING += ("Full screen",) * (os.environ.get("QT_QPA_PLATFORM") == "offscreen")  # which has no real screen to fill
REOPENED = ["export.png", "export.svg", "export.json", "export.html", "export.csv"]


class User:
    """`wait` runs the event loop for so many milliseconds."""

    def __init__(self, window, rng, folder, wait):
        self.window, self.rng, self.folder, self.wait = window, rng, folder, wait
        self.weights = {
            self.edit: 20,
            self.use_menu: 22,
            self.scrub: 6,
            self.switch_tab: 3,
            self.open_example: 6,
            self.open_random_problem: 3,
            self.open_export: 2,
            self.resize: 1,
            self.export: 3,
            self.zoom: 2,
            self.click: 3,
            self.type_keys: 5,
            self.give_table: 3,
            self.pin: 4,
            self.add_note: 4,
            self.rewrite_label: 2,
            self.set_limits: 2,
            self.handle_note: 5,
            self.drag_line: 4,
            self.undo: 3,
        }

    @property
    def tab(self):
        return self.window.tab

    def act(self):
        """Does one thing, answers whatever that opened, and returns its name."""
        action = self.rng.choices(list(self.weights), list(self.weights.values()))[0]
        action()
        self.wait(self.rng.choice([1, 1, 10, 40]))
        self.answer()
        return action.__name__

    def answer(self):
        """Chooses from an open menu, and tries a dialog's controls before it cancels."""
        rng = self.rng
        while isinstance(menu := QApplication.activePopupWidget(), QMenu):
            menu.close()
            rng.choice(menu.actions()).trigger()
        for dialog in filter(QDialog.isVisible, self.window.findChildren(QDialog)):
            controls = [each for kind in (QCheckBox, QComboBox, QLineEdit) for each in dialog.findChildren(kind)]
            for control in rng.sample(controls, min(3, len(controls))):
                if isinstance(control, QCheckBox):
                    control.click()
                elif isinstance(control, QComboBox):
                    control.setCurrentIndex(rng.randrange(control.count()))
                else:
                    control.setText(rng.choice([*NUMBERS, *NOTES, "400x300"]))
                self.wait(rng.choice([1, 40]))
            dialog.reject()
            self.window.activateWindow()

    def _field(self, kind=object):
        fields = [each for each in self.tab.form.fields.items() if isinstance(each[1], kind)]
        return self.rng.choice([each for each in fields if each[1].isVisible() or self.rng.random() < 0.2] or fields)

    def edit(self):
        rng, (name, field) = self.rng, self._field()
        if field.sliders() and rng.random() < 0.5:
            rng.choice(field.sliders()).setValue(rng.randrange(200))
        elif isinstance(field, TextField) and not field.slider_offer.isHidden():
            field.slider_offer.click()
        elif isinstance(field, TextField):
            field.box.setPlainText(rng.choice(TEXTS.get(name, NUMBERS)))
            field.box.finished.emit()
        elif isinstance(field, ChoicesField):
            rng.choice(list(field.boxes.values())).click()
        elif isinstance(field, ChoiceField):
            field.picker.setCurrentIndex(rng.randrange(field.picker.count()))
            field.picker.activated.emit(0)

    def type_keys(self):
        """Types in a box, and then runs it, pauses, undoes or just leaves it."""
        rng, field = self.rng, self._field(TextField)[1]
        model = self.tab.form.fields.get("rule") or self.tab.form.fields.get("model")
        if isinstance(model, TextField) and rng.random() < 0.6:
            field = model
        field.box.setFocus()
        field.box.moveCursor(field.box.textCursor().MoveOperation.End)
        for _ in range(rng.randint(1, 3)):
            QTest.keyClicks(field.box, rng.choice(TYPED))
            QTest.keyClick(field.box, rng.choice(KEYS))
        if (key := rng.choice([Key.Key_Return, Key.Key_Z, None, None])) is not None:
            QTest.keyClick(field.box, key, CONTROL)
        elif field.pause.isActive():
            field.pause.start(1)

    def give_table(self):
        """Drops a table on the window, or pastes one into the data editor."""
        text, fields = table(self.rng), self.tab.form.fields.values()
        field = next((each for each in fields if isinstance(each, DataField)), None)
        if field is None or self.rng.random() < 0.4:
            (path := self.folder / "table.csv").write_text(text, encoding="utf-8")
            self.window.receive(path)
            return
        dialog = field.edit()
        dialog.box.show_table(self.rng.choice([text, text, ""]))
        for _ in range(self.rng.choice([0, 15, 15])):
            self.wait(20)
        dialog.use.click()

    def use_menu(self):
        self.rng.choice([each for name, each in self.window.menus.actions.items() if name not in BLOCKING]).trigger()

    def undo(self):
        for _ in range(self.rng.randint(1, 3)):
            self.tab.editor.undo(self.rng.choice([-1, -1, +1]))

    def scrub(self):
        self.tab.transport.timeline.setValue(self.rng.randrange(self.tab.player.last + 1))

    def switch_tab(self):
        self.window.show_tab(self.rng.choice(list(EXPERIMENTS)))

    def open_example(self):
        self.window.open(self.rng.choice(list(examples().values())))

    def open_random_problem(self):
        name = self.rng.choice(list(MAKERS))
        with suppress(SettingsError):
            self.window.open(Saved(EXPERIMENTS[name](**problem(self.rng, name))))

    def open_export(self):
        self.window.open_path(self.folder / self.rng.choice(REOPENED))

    def resize(self):
        self.window.resize(self.rng.randrange(900, 1500), self.rng.randrange(500, 900))

    def export(self):
        if frame := self.tab.frame:
            suffix = self.rng.choice([".png", ".svg", ".pdf", ".json", ".csv", ".md", ".gif", ".html"])
            look = Look(self.rng.choice(["slide", "page", "column"]), scale=1, seconds=0.2)
            self.window.sharing.save_to(self.folder / f"export{suffix}", frame, look)

    def zoom(self):
        rng = self.rng
        x, y = (
            sorted(rng.choice([-1, 1]) * 10 ** rng.uniform(-reach, reach) for _ in range(2))
            for reach in (rng.choice([1, 300]), 2)
        )
        self.tab.zoom(self.tab.canvas.current, Zoom(tuple(x), tuple(y)))

    def pin(self):
        self.tab.pins.pin.click()
        self.rng.choice([self.tab.form.new_seed, self.edit])()

    def _anywhere(self):
        return QPoint(self.rng.randrange(self.tab.canvas.width()), self.rng.randrange(self.tab.canvas.height()))

    def click(self):
        button = self.rng.choice([LEFT, LEFT, Qt.MouseButton.RightButton])
        QTest.mouseClick(self.tab.canvas.viewport(), button, pos=self._anywhere())

    def _write(self):
        """Fills the box of a label or a note, and sometimes leaves it open."""
        if (box := self.tab.annotator.box).isVisible():
            box.setText(self.rng.choice(NOTES))
            QTest.keyClick(box, self.rng.choice([Key.Key_Return] * 4 + [Key.Key_Escape, Key.Key_End]))

    def add_note(self):
        self.tab.annotator.add_note(at_menu=self.rng.random() < 0.3)
        self._write()

    def set_limits(self):
        self.tab.annotator.ask_for_axes()
        for dialog in filter(QDialog.isVisible, self.tab.canvas.findChildren(QDialog)):
            for name in self.rng.sample(list(dialog.boxes), 2):
                dialog.boxes[name].setText(self.rng.choice(NUMBERS))
            dialog.accept()

    def _place_among(self, places_in):
        """Returns a point of the canvas, among those that `places_in` finds in each panel."""
        found = [panel.pos() + each for panel in self.tab.canvas.panels.values() for each in places_in(panel)]
        found = [each.toPoint() for each in found if self.tab.canvas.rect().toRectF().contains(each)]
        return self.rng.choice(found) if found else None

    def rewrite_label(self):
        if place := self._place_among(
            lambda panel: [each.room.center() for each in labels_in(panel.plot, panel.drawn)]
        ):
            QTest.mouseDClick(self.tab.canvas.viewport(), LEFT, pos=place)
            self._write()

    def _drag(self, start):
        """Drags from a point, and may press a key on the way."""
        view, end = self.tab.canvas.viewport(), self._anywhere()
        QTest.mouseMove(view, start)
        QTest.mousePress(view, LEFT, pos=start)
        for place in ((start + end) / 2, end):
            self.wait(15)
            QTest.mouseMove(view, place)
            if self.rng.random() < 0.15:
                self.rng.choice([self.undo, self.tab.next_page, self.open_example])()
        QTest.mouseRelease(view, LEFT, pos=end)

    def handle_note(self):
        if not (place := self._place_among(_note_places)):
            self.add_note()
        elif (chance := self.rng.random()) < 0.6:
            self._drag(place)
        elif chance < 0.8:
            QTest.mouseDClick(self.tab.canvas.viewport(), LEFT, pos=place)
            self._write()
        else:
            QTest.mouseClick(self.tab.canvas.viewport(), Qt.MouseButton.RightButton, pos=place)

    def drag_line(self):
        """Drags a boundary, a tail or an envelope if there is one, and else pans."""
        self._drag(self._place_among(_line_places) or self._anywhere())


def _note_places(panel):
    x, y = panel.drawn.x, panel.drawn.y
    for note in (mark for mark in panel.plot.marks if isinstance(mark, Note)):
        if (box := note_box(note, x, y, panel.drawn.text)) is not None:
            yield from filter(None, (box.center(), note_tip(note, x, y)))


def _line_places(panel):
    x, y = panel.drawn.x, panel.drawn.y
    for mark in panel.plot.marks:
        if isinstance(mark, Rule) and mark.drag:
            yield QPointF(x.place(mark.value), panel.drawn.area.center().y())
        elif isinstance(mark, Line) and mark.drag:
            middle = [float(each[(len(each) - 1) // 2] + each[len(each) // 2]) / 2 for each in (mark.x, mark.y)]
            yield QPointF(x.place(middle[0]), y.place(middle[1]))
