"""One tab, for any experiment: it joins the form, the player and the plots."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QTabBar, QVBoxLayout, QWidget

from mcgui.core.moment import Framing, Moment, Zoom
from mcgui.core.planning import plan, revise
from mcgui.core.settings import Settings
from mcgui.files.examples import example, examples_of
from mcgui.files.experiment import Saved
from mcgui.formula.errors import SettingsError
from mcgui.gui.canvas import Canvas
from mcgui.gui.controls import label, named, row, tooltip
from mcgui.gui.form import Form
from mcgui.gui.history import History
from mcgui.gui.player import Cue, Player
from mcgui.gui.results import Results
from mcgui.gui.transport import Transport
from mcgui.gui.worker import Request

_REPEATS = 200
_CARD_SECONDS = 0.12  # digits that change faster cannot be read


@dataclass(frozen=True)
class _Intent:
    """Why a run was asked for: an edit of the fields, or the opening of something saved."""

    request: Request
    sent: Mapping[str, str] | None = None
    live: bool = False
    saved: Saved | None = None
    place: int | None = None  # in the undo history


class Tab(QWidget):
    told = Signal(str)
    crashed = Signal(object)

    def __init__(self, kind: type[Settings]) -> None:
        super().__init__()
        self.kind = kind
        self.framing = Framing()
        self.first_example = next(iter(examples_of(kind.experiment).values()), None) or Saved(kind())
        self.source = self.first_example  # what was opened last, for its title and note
        self._source_reading: object = None
        self._history = History()
        self._intent: _Intent | None = None
        self._slid_again = False
        self._unchecked: Saved | None = None
        self._cards_at = 0.0
        self.player, self.form, self.results, self.canvas = Player(self), Form(kind), Results(), Canvas()
        self.transport = Transport(self.player, repeats="repeats" in kind.specs())
        self.pages = named(QTabBar(drawBase=False, expanding=False, usesScrollButtons=False), "Plots to show")
        self.pages.setObjectName("pages")
        self.notes = label(style="caption", wrap=True)
        self.notes.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.notes.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._lay_out()
        self.player.began.connect(self._began)
        self.player.failed.connect(self._failed)
        self.player.changed.connect(self.redraw)
        self.player.delayed.connect(lambda: self._show_notes("Preparing the run…"))
        self.form.edited.connect(self._edited)
        self.form.example_chosen.connect(lambda name: self.open(example(name)))
        self.transport.touched.connect(self.form.commit)
        self.transport.repeat_wanted.connect(self.toggle_repeat)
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
    def settings(self) -> Settings:
        return self.player.snapshot.study.settings if self.player.snapshot else self.source.settings

    @property
    def moment(self) -> Moment | None:
        snapshot = self.player.snapshot
        return (
            Moment(snapshot, min(self.player.frame, snapshot.frames - 1), self.framing)
            if snapshot and snapshot.frames
            else None
        )

    @property
    def heading(self) -> tuple[str, str]:
        """The title and the note of what was opened, while they still describe the problem on show."""
        same = self.settings.values() | {"seed": 0} == self.source.settings.values() | {"seed": 0}
        return (self.source.title, self.source.note) if same else ("", "")

    def open(self, saved: Saved, place: int | None = None) -> None:
        """A file with results goes to the moment it was saved at; anything else plays from the start."""
        cue = Cue(playing=False, share=1.0, at=saved.at) if saved.estimates or saved.at else Cue()
        request = self.player.start(lambda: plan(saved.settings), cue if place is None else self.player.in_place())
        self._intent, self._slid_again = _Intent(request, saved=saved, place=place), False

    def undo(self, steps: int = -1) -> None:
        place = self._intent.place if self._intent and self._intent.place is not None else self._history.place
        if self.form.changes() and self.player.snapshot and not self._intent:
            self.form.show_settings(self.settings, None)
        elif 0 <= place + steps < len(self._history.entries):
            self.open(self._history.entries[place + steps], place + steps)

    def toggle_repeat(self) -> None:
        if "repeats" in self.form.fields:
            self.form.enter({"repeats": 1 if self.settings.values()["repeats"] > 1 else _REPEATS}, live=False)

    def _edited(self, live: bool) -> None:
        if live and self._intent:
            self._slid_again = True  # one run at a time, or a quick drag would never show any
            return
        settings, sent = self.settings, self.form.changes()
        if not sent and not self._intent:
            self.form.show_error(None)
            return
        # An emptied field asks for its default.
        changes = {name: text or None for name, text in sent.items()}
        request = self.player.start(lambda: revise(settings, changes), self.player.in_place() if live else Cue())
        self._intent = _Intent(request, sent, live)

    def _began(self, request: Request) -> None:
        assert self.player.snapshot
        study = self.player.snapshot.study
        intent = (
            self._intent if self._intent and self._intent.request is request else _Intent(request, self.form.changes())
        )
        self._intent = None if self._intent is intent else self._intent
        previous = self._history.entries[self._history.place].settings.values() if self._history.entries else {}
        if intent.saved:
            self.source, self.framing, self._source_reading = intent.saved, intent.saved.framing, study.reading
            self._unchecked = intent.saved if intent.saved.estimates else None
        else:
            self._unchecked = None
            changed = {name for name, _ in previous.items() ^ study.settings.values().items()}
            if not intent.live and changed - {"seed", "draws", "band", "method"}:
                self.framing = replace(self.framing, zooms={})  # they framed another problem
        if intent.place is None:
            self._history.record(
                Saved(study.settings, None, Framing(self.framing.page), (), *self.heading), intent.live
            )
        else:
            self._history.go_to(intent.place)
        self.form.show_settings(study.settings, intent.sent)
        title = self.heading[0]
        name = next((name for name, each in examples_of(self.kind.experiment).items() if each.title == title), None)
        self.form.show_note(name, self.source.note if study.reading == self._source_reading else "")
        self._show_pages(study.pages)
        self.transport.show_run(f"{study.marks[-1]:,} of {study.marks[-1]:,} {study.unit}", study.unit == "repeats")
        self._cards_at = 0.0
        self._resume_slide()

    def _resume_slide(self) -> None:
        if self._slid_again:
            self._slid_again = False
            self._edited(live=True)

    def _failed(self, request: Request, error: Exception) -> None:
        intent = self._intent if self._intent and self._intent.request is request else None
        self._intent = None if intent else self._intent
        if not isinstance(error, SettingsError):
            self.crashed.emit(error)
        elif (intent and intent.saved) or error.setting not in self.form.fields:
            self.told.emit(f"That cannot be run. {error}")
        else:
            self.form.show_error(error)
            if self.form.isHidden():
                self.told.emit(str(error))
        if not self.player.snapshot and not self._intent and not (intent and intent.saved is self.first_example):
            self.open(self.first_example)
        self._show_notes("")
        self.redraw()
        self._resume_slide()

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
            self._show_notes(" ".join(view.notes[:2]) or (self.heading[0] if self.form.isHidden() else ""))
        if (
            (saved := self._unchecked)
            and player.is_settled
            and (moment.at == saved.at or (moment.is_end and not saved.at))
        ):
            self._unchecked = None
            if difference := saved.difference(moment.estimates):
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
