"""A pinned run, and the words that tell it from the present one."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from mcgui.base.caching import cached_property
from mcgui.base.errors import SettingsError
from mcgui.plots.marks import View
from mcgui.statistics.estimate import Estimate
from mcgui.study.model import frame_at
from mcgui.study.planning import plan
from mcgui.study.settings import ExperimentSettings
from mcgui.study.study import AnySnapshot

# Colours from the far end of the palette, which the present run's own series seldom reach.
PIN_ROLES = (6, 4, 5, 3)
MOST_PINS = len(PIN_ROLES)
TOO_MANY = f"Up to {MOST_PINS} runs can be pinned. Remove one first."
_LONGEST_VALUE, _MOST_NAMED = 40, 3  # characters of a setting, and settings, in a label that must fit a legend


def pin_name(number: int) -> str:
    return f"Pin {number}"


class Replay:
    """A pinned run at its frame. Each page is worked out once."""

    def __init__(self, snapshot: AnySnapshot, at: int | None) -> None:
        self.snapshot, self.index = snapshot, frame_at(snapshot.checkpoints, at)
        self._views: dict[str, View] = {}

    @cached_property
    def estimates(self) -> list[Estimate]:
        return self.snapshot.estimates(self.index)

    def view(self, page: str) -> View:
        if page not in self._views:
            self._views[page] = self.snapshot.view(self.index, page)
        return self._views[page]


@dataclass
class Pin:
    settings: ExperimentSettings
    at: int | None = None  # None is the end
    replay: Replay | None = field(default=None, compare=False, repr=False)  # a pin is not shown until it has one

    @staticmethod
    def of(snapshot: AnySnapshot, index: int) -> Pin:
        """Returns the pin of a frame, which needs no replay if its exact values have come."""
        at = None if index == len(snapshot.checkpoints) - 1 else int(snapshot.checkpoints[index])
        return Pin(snapshot.study.settings, at, Replay(snapshot, at) if snapshot.reaches(at) else None)

    def run(self) -> None:
        """Replays the run, unless that has been done."""
        if self.replay:
            return
        try:
            replay = Replay(plan(self.settings).run_to(self.at), self.at)
        except SettingsError as error:
            raise SettingsError(f"A pinned run cannot be replayed. {error}", "pin") from None
        for page in replay.snapshot.study.pages:
            replay.view(page.key)  # the first view is costly, and must not be left to the window's thread
        self.replay = replay

    def label(self, number: int, present: ExperimentSettings) -> str:
        """Returns its number, with those of its settings that differ from the present ones."""
        differing = self.settings.differences(present)
        parts = [self._setting(name, present) for name in self.settings.specs() if name in differing]
        if len(parts) > _MOST_NAMED:
            parts[_MOST_NAMED:] = [f"{len(parts) - _MOST_NAMED} more"]
        if self.at is not None:
            parts.append(f"at {self.at:,}")
        return f"{pin_name(number)}: {', '.join(parts) or 'same settings'}"

    def _setting(self, name: str, present: ExperimentSettings) -> str:
        spec, value, other = self.settings.specs()[name], getattr(self.settings, name), getattr(present, name)
        words = name.replace("_", " ")
        if value is None:
            return f"{words} not set"
        text, others = spec.kind.one_line(value), "" if other is None else spec.kind.one_line(other)
        if text == others:
            return f"other {words}"
        if "\n" in str(value):
            text = "; ".join(line for line in text.split("; ") if line not in others.split("; ")) or "fewer lines"
        elif len(text) > _LONGEST_VALUE:
            # Long texts often differ only near their ends.
            shared = next((i for i, pair in enumerate(zip(text, others, strict=False)) if pair[0] != pair[1]), 0)
            start = min(shared - _LONGEST_VALUE // 4, len(text) - _LONGEST_VALUE)
            text = f"…{text[start + 1 :]}" if start > 0 else text
        text = text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 1]}…"
        return text if name == "parameters" else f"{words} {text}"


def checked_pins(pins: Iterable[Pin], present: ExperimentSettings) -> tuple[Pin, ...]:
    """Returns each pin once, and refuses too many, or one from another tab."""
    kept: list[Pin] = []
    for pin in pins:
        if pin.settings.experiment != present.experiment:
            raise SettingsError(
                f"This is a run of {pin.settings.experiment}, so it cannot be laid over one of {present.experiment}. "
                f"Pin a run of {present.experiment}.",
                "pin",
            )
        if pin not in kept:
            kept.append(pin)
        if len(kept) > MOST_PINS:
            raise SettingsError(TOO_MANY, "pin")
    return tuple(kept)
