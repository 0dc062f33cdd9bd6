"""The bar along the bottom: the playhead's controls, and the ways out of the window."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame

from mcgui.gui.controls import Scrubber, button, label, row
from mcgui.gui.drawing.theme import font, text_width
from mcgui.gui.keys import shown
from mcgui.gui.playback.player import Player
from mcgui.gui.tab.editor import REPEATS
from mcgui.gui.tab.pins import Pins

_ROOMY = 1200  # pixels; a narrower bar has shorter labels
_LEAST_WIDTH = 900  # at which the short labels still fit
_PIXELS, _LEAST_PIXELS = 13, 9  # of the count of draws, which shrinks if it has no room
_GAP = 8  # pixels after it
_SPEEDS = (1 / 64, 1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 8)


class Transport(QFrame):
    touched = Signal()  # before any command, so that text still being typed takes effect
    repeat_wanted = Signal()
    copy_wanted = Signal()
    export_wanted = Signal()

    def __init__(self, player: Player, pins: Pins, repeats: bool) -> None:
        super().__init__()
        self.setObjectName("bar")
        self.setMinimumWidth(_LEAST_WIDTH)
        self._player, self._widest, self._zoom, self._repeating = player, "", 1.0, False
        restart = button("Restart", player.restart, shown("Back to the first draw (Home)"))
        self.play = button("Pause", player.toggle, "Play or pause (Space)", "primary")
        self.play.setMinimumWidth(68)
        step, finish = (
            button("Step", player.step, "One step on (→); ← goes back"),
            button("Finish", player.finish, shown("Run flat out to the end (End)")),
        )
        for each in (restart, self.play, step, finish):
            each.pressed.connect(self.touched)
        self.timeline = Scrubber("Timeline", 1)
        self.timeline.setMinimumWidth(80)
        self.timeline.valueChanged.connect(player.seek)
        self.progress = label()
        self.speed = Scrubber("Speed", len(_SPEEDS) - 1, "From one draw at a time to eight times faster")
        self.speed.setValue(_SPEEDS.index(1))
        self.speed.valueChanged.connect(lambda index: setattr(player, "speed", _SPEEDS[index]))
        self.repeat = button("Repeat", self.repeat_wanted.emit, "Rerun many times, and count the intervals that hold")
        self.copy = button("Copy figure", self.copy_wanted.emit, "Copy the figure, to paste elsewhere")
        export = button("Export…", self.export_wanted.emit)
        layout = row(
            restart,
            self.play,
            step,
            finish,
            self.timeline,
            self.progress,
            label("Speed", "caption"),
            self.speed,
            pins,
            self.repeat,
            self.copy,
            export,
            stretch=4,
        )
        layout.setContentsMargins(14, 8, 14, 8)
        layout.setSpacing(6)
        self.setLayout(layout)
        self._row = layout
        self.repeat.setVisible(repeats)
        pins.resized.connect(self._fit)

    def show_run(self, widest: str, repeating: bool) -> None:
        self._widest, self._repeating = widest, repeating
        self._fit()

    def enlarge(self, zoom: float) -> None:
        self._zoom = zoom
        self._fit()

    def _fit(self) -> None:
        is_roomy = self.width() >= _ROOMY
        self.repeat.setText("Single run" if self._repeating else f"Repeat ×{REPEATS}" if is_roomy else "Repeat")
        self.copy.setText("Copy figure" if is_roomy else "Copy")
        self.speed.setFixedWidth(90 if is_roomy else 64)
        self.progress.setFixedWidth(_GAP)
        room, pixels = self.width() - self._row.minimumSize().width(), round(_PIXELS * self._zoom)
        while pixels > _LEAST_PIXELS and text_width(self._widest, pixels) > room:
            pixels -= 1
        self.progress.setFont(font(pixels))
        self.progress.setFixedWidth(round(text_width(self._widest, pixels)) + _GAP)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def show_playhead(self, progress: str) -> None:
        player = self._player
        self.play.setText("Pause" if player.playing or player.frame < player.target else "Play")
        self.timeline.blockSignals(True)
        self.timeline.setMaximum(player.last)
        self.timeline.blockSignals(False)
        self.timeline.show_value(player.frame)
        self.progress.setText(progress)
