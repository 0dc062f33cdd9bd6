"""The bar along the bottom: the playhead's controls, and the ways out of the window."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from mcgui.gui.controls import Scrubber, button, label, row
from mcgui.gui.drawing.theme import font, text_width
from mcgui.gui.playback.player import Player
from mcgui.gui.tab.editor import REPEATS

_REPEAT = f"Repeat ×{REPEATS}"
_SPEEDS = (1 / 64, 1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 8)


class Transport(QFrame):
    touched = Signal()  # before any command, so that text still being typed takes effect
    repeat_wanted = Signal()
    copy_wanted = Signal()
    export_wanted = Signal()

    def __init__(self, player: Player, repeats: bool) -> None:
        super().__init__()
        self.setObjectName("bar")
        self._player, self._widest, self._zoom = player, "", 1.0
        restart = button("Restart", player.restart, "Back to the first draw (Home)")
        self.play = button("Pause", player.toggle, "Play or pause (Space)", "primary")
        self.play.setMinimumWidth(76)
        step, finish = (
            button("Step", player.step, "One step on (→); ← goes back"),
            button("Finish", player.finish, "Run flat out to the end (End)"),
        )
        for each in (restart, self.play, step, finish):
            each.pressed.connect(self.touched)
        self.timeline = Scrubber("Timeline", 1)
        self.timeline.setMinimumWidth(80)
        self.timeline.valueChanged.connect(player.seek)
        self.progress = label()
        self.speed = Scrubber("Speed", len(_SPEEDS) - 1, "From one draw at a time to eight times faster")
        self.speed.setFixedWidth(90)
        self.speed.setValue(_SPEEDS.index(1))
        self.speed.valueChanged.connect(lambda index: setattr(player, "speed", _SPEEDS[index]))
        self.repeat = button(_REPEAT, self.repeat_wanted.emit, "Rerun many times, and count the intervals that hold")
        copy, export = button("Copy figure", self.copy_wanted.emit), button("Export…", self.export_wanted.emit)
        layout = row(
            restart,
            self.play,
            step,
            finish,
            self.timeline,
            self.progress,
            label("Speed", "caption"),
            self.speed,
            self.repeat,
            copy,
            export,
            stretch=4,
        )
        layout.setContentsMargins(14, 8, 14, 8)
        self.setLayout(layout)
        self.repeat.setVisible(repeats)

    def show_run(self, widest: str, repeating: bool) -> None:
        self._widest = widest
        self.enlarge(self._zoom)
        self.repeat.setText("Single run" if repeating else _REPEAT)

    def enlarge(self, zoom: float) -> None:
        self._zoom, pixels = zoom, round(13 * zoom)
        self.progress.setFont(font(pixels, tabular=True))
        self.progress.setFixedWidth(round(text_width(self._widest, pixels, tabular=True)) + 14)

    def show_playhead(self, progress: str) -> None:
        player = self._player
        self.play.setText("Pause" if player.playing or player.frame < player.target else "Play")
        self.timeline.blockSignals(True)
        self.timeline.setMaximum(player.last)
        self.timeline.blockSignals(False)
        self.timeline.show_value(player.frame)
        self.progress.setText(progress)
