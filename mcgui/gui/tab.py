"""One tab, for any experiment: it shows what the player has, framed as the user likes."""

import time
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QTabBar, QVBoxLayout, QWidget

from mcgui.core.moment import Framing, Moment, Zoom
from mcgui.core.settings import Settings
from mcgui.files.experiment import Saved
from mcgui.gui.canvas import Canvas
from mcgui.gui.controls import label, named, row, tooltip
from mcgui.gui.editor import Editor
from mcgui.gui.form import Form
from mcgui.gui.player import Player
from mcgui.gui.results import Results
from mcgui.gui.transport import Transport

_CARD_SECONDS = 0.12  # digits that change faster cannot be read


class Tab(QWidget):
    told = Signal(str)

    def __init__(self, kind: type[Settings]) -> None:
        super().__init__()
        self.kind = kind
        self.framing = Framing()
        self._unchecked: Saved | None = None  # an opened file, until its replay has been compared with it
        self._cards_at = 0.0
        self.player, self.form, self.results, self.canvas = Player(self), Form(kind), Results(), Canvas()
        self.editor = Editor(kind, self.form, self.player, lambda: self.framing.page)
        self.transport = Transport(self.player, repeats="repeats" in kind.specs())
        self.pages = named(QTabBar(drawBase=False, expanding=False, usesScrollButtons=False), "Plots to show")
        self.pages.setObjectName("pages")
        self.notes = label(style="caption", wrap=True)
        self.notes.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.notes.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._lay_out()
        self.editor.began.connect(self._began)
        self.editor.refused.connect(self._refused)
        self.player.changed.connect(self.redraw)
        self.player.delayed.connect(lambda: self._show_notes("Preparing the run…"))
        self.transport.touched.connect(self.form.commit)
        self.transport.repeat_wanted.connect(self.editor.toggle_repeat)
        self.pages.currentChanged.connect(lambda index: self.reframe(page=self.pages.tabText(index), plot=""))
        self.canvas.zoomed.connect(self.zoom)
        self.canvas.edited.connect(lambda changes: self.form.enter(changes, live=True))
        self.canvas.maximise_wanted.connect(self.toggle_maximised)

    def _lay_out(self) -> None:
        self._strip = QWidget()
        self._strip.setLayout(strip := row(self.pages, self.notes, stretch=1))
        strip.setContentsMargins(18, 0, 18, 0)
        strip.setAlignment(self.pages, Qt.AlignmentFlag.AlignVCenter)
        stage, upper, whole = QVBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        for layout in (stage, upper, whole):
            layout.setContentsMargins(0, 0, 0, 0)
            layout.setSpacing(0)
        stage.addWidget(self.results)
        stage.addWidget(self._strip)
        stage.addWidget(self.canvas, 1)
        upper.addWidget(self.form)
        upper.addLayout(stage, 1)
        whole.addLayout(upper, 1)
        whole.addWidget(self.transport)

    def restyle(self, theme: str, presenting: bool) -> None:
        self.form.setVisible(not presenting)
        self._strip.setFixedHeight(52 if presenting else 38)
        self.notes.setStyleSheet("font-size: 16px" if presenting else "")
        self.results.restyle(theme, 1.3 if presenting else 1.0)
        self.canvas.restyle(theme, 1.35 if presenting else 1.0)
        self.redraw()

    @property
    def moment(self) -> Moment | None:
        snapshot = self.player.snapshot
        return (
            Moment(snapshot, min(self.player.frame, snapshot.frames - 1), self.framing)
            if snapshot and snapshot.frames
            else None
        )

    def _began(self, opened: Saved | None, another_problem: bool) -> None:
        assert self.player.snapshot
        study = self.player.snapshot.study
        if opened:
            self.framing = opened.framing
        elif another_problem:
            self.framing = replace(self.framing, zooms={})
        self._unchecked, self._cards_at = opened if opened and opened.estimates else None, 0.0
        self._show_pages(study.pages)
        self.transport.show_run(study.progress(study.marks[-1], study.marks[-1]), study.unit == "repeats")

    def _refused(self, message: str) -> None:
        if message:
            self.told.emit(message)
        self._show_notes("")
        self.redraw()

    def _show_pages(self, pages: tuple[str, ...]) -> None:
        self.pages.blockSignals(True)
        if pages != tuple(map(self.pages.tabText, range(self.pages.count()))):
            while self.pages.count():
                self.pages.removeTab(0)
            for page in pages:
                self.pages.addTab(page)
        self.pages.setCurrentIndex(pages.index(self.framing.page) if self.framing.page in pages else 0)
        self.pages.blockSignals(False)
        self.pages.setVisible(len(pages) > 1)

    def redraw(self) -> None:
        if not (moment := self.moment):
            return
        player, now = self.player, time.monotonic()
        moving = player.playing or player.frame < player.target
        view = moment.view(passing=moving)
        self.canvas.show_plots(view.plots)
        self.transport.show_playhead(view.progress)
        if player.problem:
            self.results.show_problem(player.problem)
        if not moving or now > self._cards_at + _CARD_SECONDS:
            self.results.show_cards(view.cards, steady=self._cards_at > 0 and not moment.is_end)
            self._cards_at = now
            self._show_notes(" ".join(view.notes[:2]) or (self.editor.heading[0] if self.form.isHidden() else ""))
        if self._unchecked and player.is_settled and moment.at == (self._unchecked.at or moment.end):
            difference, self._unchecked = self._unchecked.difference(moment.estimates), None
            if difference:
                self.told.emit(difference)

    def _show_notes(self, notes: str) -> None:
        if notes != self.notes.text():
            self.notes.setText(notes)
            self.notes.setToolTip(tooltip(notes))

    def reframe(self, **changes: object) -> None:
        self.framing = replace(self.framing, **changes)  # type: ignore[arg-type]
        self._cards_at = 0.0 if "page" in changes else self._cards_at
        self.redraw()

    def zoom(self, key: str, zoom: Zoom) -> None:
        self.reframe(zooms={**self.framing.zooms, key: zoom})

    def toggle_log(self, axis: str) -> None:
        if panel := self.canvas.panels.get(self.canvas.current):
            zoom = self.framing.zooms.get(panel.plot.key, Zoom())
            self.zoom(panel.plot.key, replace(zoom, **{axis: None, f"log_{axis}": not getattr(panel.plot, axis).log}))  # type: ignore[arg-type]

    def toggle_maximised(self) -> None:
        self.reframe(plot="" if len(self.canvas.panels) == 1 else self.canvas.current)

    def next_page(self) -> None:
        self.pages.setCurrentIndex((self.pages.currentIndex() + 1) % max(self.pages.count(), 1))

    def next_plot(self) -> None:
        """Maximises each plot in turn, then shows them all again."""
        if moment := self.moment:
            keys = ["", *(plot.key for plot in moment.snapshot.view(moment.frame, self.framing.page).plots)]
            self.reframe(
                plot=keys[(keys.index(self.framing.plot) + 1) % len(keys)] if self.framing.plot in keys else keys[1]
            )

    def showEvent(self, event: QShowEvent) -> None:
        self.player.set_active(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.player.set_active(False)
