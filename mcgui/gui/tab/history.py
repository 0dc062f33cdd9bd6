"""Undo and redo of a tab's settings and its framing."""

import time
from dataclasses import replace

from mcgui.files.experiment import Saved
from mcgui.study.pins.pin import Pin

_MOST = 200  # steps of undo, which bounds the memory of a long sitting
_ONE_DRAG = 0.7  # seconds between slider steps that undo together
_RECENT = 5  # steps that keep the runs of removed pins, each of which can hold hundreds of megabytes


def _lightened(entry: Saved, in_use: tuple[Pin, ...]) -> Saved:
    """Returns the step without the runs of pins that are no longer in use. An undo to it replays them."""
    if all(pin in in_use or not pin.replay for pin in entry.framing.pins):
        return entry
    pins = tuple(pin if pin in in_use else replace(pin, replay=None) for pin in entry.framing.pins)
    return replace(entry, framing=replace(entry.framing, pins=pins))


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
        self.entries[:-_RECENT] = [_lightened(each, entry.framing.pins) for each in self.entries[:-_RECENT]]
        self.place = len(self.entries) - 1

    @property
    def current(self) -> Saved | None:
        return self.entries[self.place] if self.entries else None

    def go_to(self, place: int) -> None:
        self.place, self._slid_at = min(place, len(self.entries) - 1), 0.0
