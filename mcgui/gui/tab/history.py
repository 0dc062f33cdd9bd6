"""Undo and redo of a tab's settings and its framing."""

import time

from mcgui.files.experiment import Saved

_MOST = 200  # steps of undo, which bounds the memory of a long sitting
_ONE_DRAG = 0.7  # seconds between slider steps that undo together


class History:
    def __init__(self) -> None:
        self.entries: list[Saved] = []
        self.place = -1
        self._slid_at = 0.0

    def record(self, entry: Saved, sliding: bool, amending: bool = False) -> None:
        """Adds a step. One that is `amending` replaces the last, as the steps of one drag do."""
        now = time.perf_counter()
        merged = amending or (sliding and now < self._slid_at + _ONE_DRAG)
        self._slid_at = now if sliding else 0.0
        kept = self.place if merged else self.place + 1
        self.entries = [*self.entries[:kept], entry][-_MOST:]
        self.place = len(self.entries) - 1

    @property
    def current(self) -> Saved | None:
        return self.entries[self.place] if self.entries else None

    def go_to(self, place: int) -> None:
        self.place, self._slid_at = min(place, len(self.entries) - 1), 0.0
