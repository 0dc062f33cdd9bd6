"""One tab, for any experiment: it shows what the player has, framed as the user likes."""

import time
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QPoint, Signal
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSplitter, QWidget

from mcgui.files.experiment import Saved
from mcgui.gui.controls import column
from mcgui.gui.drawing.theme import THEMES
from mcgui.gui.playback.player import Player
from mcgui.gui.tab.annotating.annotator import Annotator
from mcgui.gui.tab.canvas import Canvas
from mcgui.gui.tab.editor import Editor
from mcgui.gui.tab.form.form import Form
from mcgui.gui.tab.form.sliders import SliderBar
from mcgui.gui.tab.pins import Pins
from mcgui.gui.tab.results import PLOTS_SHARE, Results
from mcgui.gui.tab.strip import WORDS_HEIGHT, Strip
from mcgui.gui.tab.transport import Transport
from mcgui.plots.marks import Plot
from mcgui.plots.stages import part_way
from mcgui.study.frame import Frame, Framing, Zoom, captioned
from mcgui.study.pins.pin import Pin
from mcgui.study.repeat import Repeat
from mcgui.study.settings import ExperimentSettings

_CARD_SECONDS = 0.12  # digits that change faster cannot be read
_NOT_SHARED = "Nothing was saved or copied, because the picture is not of what the form says. Correct it, or undo."
_LEAST_PRESENTING_ZOOM = 1.3  # presenting enlarges the text even in a small window


class Tab(QWidget):
    told = Signal(str)
    form_resized = Signal(int)

    def __init__(self, kind: type[ExperimentSettings]) -> None:
        super().__init__()
        self.kind = kind
        self.framing = Framing()
        self._unchecked: Saved | None = None  # an opened file, until its replay has been compared with it
        self._cards_at = 0.0
        self._plots: tuple[Plot, ...] = ()  # of the frame on show, with its whole step
        self._queued: list[Callable[[Frame], object]] = []
        self._theme, self._look = "light", ("", 0.0)
        self.player, self.form, self.results, self.canvas = Player(self), Form(kind), Results(), Canvas()
        self.editor = Editor(kind, self.form, self.player, lambda: self.framing)
        self.annotator = Annotator(self.canvas, lambda: self.framing)
        self.pins = Pins(lambda: self.frame)
        self.transport = Transport(self.player, self.pins, repeats="repeats" in kind.specs())
        self.strip = Strip()
        self.pages, self.notes = self.strip.pages, self.strip.notes
        self.slider_bar = SliderBar()
        self._lay_out()
        self.form.filled.connect(self._show_sliders)
        self.editor.began.connect(self._began)
        self.editor.refused.connect(self._refused)
        self.editor.reframed.connect(self._show_framing)
        self.annotator.changed.connect(self._set_framing)
        self.annotator.refused.connect(self.told)
        self.player.changed.connect(self.redraw)
        self.player.changed.connect(self._run_queued)
        self.player.phased.connect(self._show_plots)
        self.player.delayed.connect(lambda: self.strip.show_words("Preparing the run…"))
        self.transport.touched.connect(self.form.commit)
        self.transport.repeat_wanted.connect(self.editor.toggle_repeat)
        self.pins.pin_wanted.connect(lambda: self.with_frame(self.pins.add))
        self.pins.changed.connect(lambda pins: self.reframe(pins=pins))
        self.pins.replayed.connect(self.redraw)
        self.pins.replayed.connect(self._run_queued)
        self.pins.failed.connect(self._drop_pin)
        self.pins.told.connect(self.told)
        self.pages.currentChanged.connect(lambda index: self.reframe(page=self.pages.tabData(index), plot=""))
        self.canvas.zoomed.connect(self.zoom)
        self.canvas.edited.connect(lambda changes: self.form.enter(changes, live=True))
        self.canvas.maximise_wanted.connect(self.toggle_maximised)

    def _lay_out(self) -> None:
        self._split = QSplitter(childrenCollapsible=False, handleWidth=3)
        self._split.addWidget(self.form)
        self._split.addWidget(stage := QWidget())
        self._split.setStretchFactor(1, 1)
        self._split.splitterMoved.connect(lambda width: self.form_resized.emit(width))
        stage.setLayout(column(self.results, self.strip, self.canvas, self.notes, stretch=2))
        self.setLayout(column(self._split, self.slider_bar, self.transport))

    def set_form_width(self, width: int) -> None:
        self._split.setSizes([min(max(width, 0), self.form.maximumWidth()), 1])

    def restyle(self, theme: str, presenting: bool) -> None:
        self._theme = theme
        self.form.restyle(THEMES[theme])
        self.form.setVisible(not presenting)
        self._enlarge()

    def _enlarge(self) -> None:
        """Scales the text to the window while presenting, so an audience can read it at any resolution."""
        zoom = (
            round(max(_LEAST_PRESENTING_ZOOM, min(self.width() / 1050, self.height() / 520)), 1)
            if self.form.isHidden()
            else 1.0
        )
        self._share_height(zoom)
        if (self._theme, zoom) != self._look:
            self._look = self._theme, zoom
            self.strip.enlarge(zoom)
            self.transport.enlarge(zoom)
            self.results.restyle(self._theme, zoom)
            self.canvas.restyle(self._theme, zoom)
            self._show_sliders()
            self.redraw()

    def _show_sliders(self) -> None:
        self.slider_bar.show_sliders(self.form.sliders() if self.form.isHidden() else [], self._look[1])

    def _share_height(self, zoom: float) -> None:
        """Gives the results what the plots and the words can spare."""
        top = self._split.mapTo(self.window(), QPoint()).y()
        self.results.allow((1 - PLOTS_SHARE) * (top + self._split.height()) - top - zoom * WORDS_HEIGHT)

    @property
    def frame(self) -> Frame | None:
        snapshot = self.player.snapshot
        if not snapshot or not snapshot.frames:
            return None
        return Frame(snapshot, min(self.player.frame, snapshot.frames - 1), self.framing, self.player.stalled)

    def with_frame(self, action: Callable[[Frame], object]) -> None:
        """Acts on the problem that the form shows, once it is running. Text that is still being typed counts."""
        self.annotator.box.finish()
        self.editor.commit_in_place()
        if self.editor.is_waiting or self.pins.is_waiting or self._queued:
            self._queued.append(action)
        elif frame := self.frame:
            action(frame)

    def _run_queued(self) -> None:
        player = self.player
        if self.editor.is_waiting or not (player.snapshot and player.snapshot.examined) or player.frame < player.target:
            return
        queued, self._queued = self._queued, []
        for action in queued:
            self.with_frame(action)

    def _drop_pin(self, pin: Pin, reason: str) -> None:
        self.framing = replace(self.framing, pins=tuple(each for each in self.framing.pins if each is not pin))
        self._unchecked = None
        self.told.emit(reason)

    def _began(self, opened: Saved | None, another_problem: bool) -> None:
        assert self.player.snapshot
        study = self.player.snapshot.study
        if opened:
            self.framing = opened.framing
        elif another_problem:
            self.framing = replace(self.framing, zooms={})
        self._unchecked, self._cards_at = opened if opened and opened.estimates else None, 0.0
        self.strip.show_pages(study.pages, study.page(self.framing.page))
        self.transport.show_run(study.progress(study.checkpoints[-1], study.checkpoints[-1]), isinstance(study, Repeat))

    def _refused(self, message: str) -> None:
        if self._queued:
            self._queued, message = [], message or _NOT_SHARED
        if message:
            self.told.emit(message)
        self.strip.show_words("")
        self.redraw()

    def redraw(self) -> None:
        if not (frame := self.frame):
            return
        self.pins.show_pins(self.framing.pins)
        player, now = self.player, time.perf_counter()
        moving = player.playing or player.frame < player.target
        view = frame.view(passing=moving, hurried=player.is_hurried)
        self._plots = view.plots
        self._show_plots()
        self.transport.show_playhead(view.progress)
        if player.problem:
            self.results.show_problem(player.problem)
        if not moving or now > self._cards_at + _CARD_SECONDS:
            self.results.make_room(frame)
            self.results.show_cards(view.cards, steady=self._cards_at > 0 and not frame.is_end)
            self._cards_at = now
            narration = view.narration or frame.snapshot.study.narration(frame.snapshot, frame.at)
            self.strip.show_words(self._strip_text(view.notes), narration)
        is_settled = player.is_settled and not self.pins.is_waiting
        if self._unchecked and is_settled and frame.at == (self._unchecked.at or frame.end):
            difference, self._unchecked = self._unchecked.difference(frame.estimates), None
            if difference:
                self.told.emit(difference)

    def _show_plots(self) -> None:
        self.canvas.show_plots(part_way(self._plots, self.player.phase))

    def _strip_text(self, notes: tuple[str, ...]) -> str:
        """Returns the line under the plots. While the form is hidden, its title and numbers come before any note."""
        if not self.form.isHidden():
            return " ".join(notes[:2])
        origin = self.editor.source.origin
        title = self.editor.heading[0] or (origin.stem if origin else "")
        return " · ".join(filter(None, (title, *captioned(self.editor.settings), *notes[:1])))

    def reframe(self, **changes: object) -> None:
        self._set_framing(replace(self.framing, **changes))  # type: ignore[arg-type]

    def _set_framing(self, framing: Framing, continuing: bool = False) -> None:
        self._show_framing(framing)
        self.editor.note_framing(continuing)

    def _show_framing(self, framing: Framing) -> None:
        before, self.framing = self.framing, framing
        if framing.page != before.page and (snapshot := self.player.snapshot):
            self._cards_at = 0.0
            self.strip.show_pages(snapshot.study.pages, snapshot.study.page(framing.page))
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
        if frame := self.frame:
            keys = ["", *(plot.key for plot in frame.snapshot.view(frame.index, self.framing.page).plots)]
            self.reframe(
                plot=keys[(keys.index(self.framing.plot) + 1) % len(keys)] if self.framing.plot in keys else keys[1]
            )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._enlarge()

    def showEvent(self, event: QShowEvent) -> None:
        self.player.set_active(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.player.set_active(False)
