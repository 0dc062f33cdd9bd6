"""One frame of a run, as the user has it on screen, and how to put it on a page."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from mcgui.base.arrays import Range
from mcgui.base.caching import cached_property
from mcgui.base.errors import SettingsError
from mcgui.language.textbook import textbook_label
from mcgui.plots.marks import AnyCard, Axis, Plot, View
from mcgui.settings.fields import Settings
from mcgui.statistics.estimate import Estimate
from mcgui.study.annotations import Annotations
from mcgui.study.figure.composition import Composition
from mcgui.study.figure.sizes import USUAL_SIZE, read_size
from mcgui.study.pins.board import PinBoard
from mcgui.study.pins.pin import Pin
from mcgui.study.study import AnySnapshot

_LEAST_SECONDS, MOST_SECONDS = 0.2, 120  # of an animation, which bounds the work of an export
MOST_FPS = 50  # GIF counts in hundredths of a second, and this leaves two for each picture
_LOG_DECADES = 3  # shown when an axis that reaches zero is made logarithmic
_LEAST_LOG_END = 1e-307  # keeps that axis inside what floats can hold
_LONGEST_CAPTIONED = 70  # characters of one setting, so that a pasted sample cannot fill the caption


@dataclass(frozen=True)
class Zoom:
    """A user's own choices for one plot. None leaves the choice to the plot."""

    x: Range | None = None
    y: Range | None = None
    log_x: bool | None = None
    log_y: bool | None = None

    def applied(self, plot: Plot) -> Plot:
        x, y = _axis(plot.x, self.x, self.log_x), _axis(plot.y, self.y, self.log_y)
        return replace(plot, x=x, y=y, equal_aspect=plot.equal_aspect and not (x.log or y.log))


def _axis(axis: Axis, span: Range | None, log: bool | None) -> Axis:
    log = axis.log if log is None else log
    low, high = span or axis.range
    if log and low <= 0:
        high = high if high > 0 else 1.0
        low = max(10 ** (math.floor(math.log10(high)) - _LOG_DECADES), _LEAST_LOG_END)
    return replace(axis, range=(low, high), log=log)


@dataclass(frozen=True)
class Framing:
    page: str = ""
    plot: str = ""  # the key of a plot that fills the figure alone
    zooms: Mapping[str, Zoom] = field(default_factory=dict)
    annotations: Mapping[str, Annotations] = field(default_factory=dict)  # by the key of their plot, as zooms are
    pins: tuple[Pin, ...] = ()
    figure: Composition = field(default_factory=Composition, kw_only=True)  # applies to exports only

    def choosing(self, keys: Sequence[str]) -> Framing:
        """Returns this with only some plots in its figure. One alone is maximised, and no keys stand for all."""
        alone, several = (keys[0], ()) if len(keys) == 1 else ("", tuple(dict.fromkeys(keys)))
        return replace(self, plot=alone, figure=replace(self.figure, plots=several))

    def applied(self, view: View) -> View:
        plots = [self._framed(plot) for plot in view.plots]
        alone = [replace(plot, cell=(0, 0, 1, 1), column=None) for plot in plots if plot.key == self.plot]
        return replace(view, plots=tuple(alone or plots))

    def _framed(self, plot: Plot) -> Plot:
        zoom = self.zooms.get(plot.key)
        if own := self.annotations.get(plot.key):
            plot, zoom = own.applied(plot), zoom or Zoom()
            zoom = replace(zoom, x=zoom.x or own.x, y=zoom.y or own.y)
        return zoom.applied(plot) if zoom else plot


@dataclass(frozen=True)
class Frame:
    snapshot: AnySnapshot
    index: int
    framing: Framing = field(default_factory=Framing)
    stalled: int = 0  # steps taken since this frame's checkpoint, such as rejected proposals

    @property
    def at(self) -> int:
        return int(self.snapshot.checkpoints[self.index])

    @property
    def end(self) -> int:
        return int(self.snapshot.checkpoints[-1])

    @property
    def is_end(self) -> bool:
        return self.index == len(self.snapshot.checkpoints) - 1

    @cached_property
    def estimates(self) -> list[Estimate]:
        return self.snapshot.estimates(self.index) + self._pin_board().estimates()

    def _pin_board(self) -> PinBoard:
        return PinBoard(self.framing.pins, self.snapshot, self.index)

    def cards_by_page(self) -> list[Sequence[AnyCard]]:
        """Returns the latest cards of every page, with the rows of the pins."""
        board = PinBoard(self.framing.pins, self.snapshot, self.snapshot.frames - 1)
        pages = zip(self.snapshot.cards_by_page(), self.snapshot.study.pages, strict=True)
        return [board.cards(cards, page.key) for cards, page in pages]

    def view(self, passing: bool = False, hurried: bool = False) -> View:
        snapshot = self.snapshot.study.stepped(self.snapshot, self.stalled, hurried)
        view = snapshot.view(self.index, self.framing.page, passing)
        return self.framing.applied(self._pin_board().applied(view, self.framing.page, bool(self.framing.plot)))

    def composed(self, figure: Composition) -> Frame:
        return replace(self, framing=replace(self.framing, figure=figure))

    def figure_view(self, passing: bool = False) -> View:
        """Returns what an exported figure shows."""
        typed = {text for own in self.framing.annotations.values() for text in own.texts}
        return self.framing.figure.applied(self.view(passing), typed)


@dataclass(frozen=True)
class Look:
    """How a figure or an animation is drawn."""

    size: str = USUAL_SIZE  # a name, or such as 12x8cm or 1600x900
    theme: str = "light"
    scale: int = 2  # pixels of a PNG for each unit of the page
    seconds: float = 5.0
    fps: int = 25

    def __post_init__(self) -> None:
        read_size(self.size)
        for name, allowed in (("theme", ("light", "dark")), ("scale", (1, 2, 3, 4))):
            if getattr(self, name) not in allowed:
                raise SettingsError(f"Choose one of: {', '.join(map(str, allowed))}.", name)
        for name, least, most in (("seconds", _LEAST_SECONDS, MOST_SECONDS), ("fps", 1, MOST_FPS)):
            if not least <= getattr(self, name) <= most:
                raise SettingsError(f"This must be from {least} to {most}.", name)


def captioned(settings: Settings) -> list[str]:
    """Returns the numbers that the typeset problem leaves out."""
    specs, values = settings.specs(), settings.values()
    texts = {
        specs[name].label: specs[name].kind.one_line(value) for name, value in values.items() if specs[name].captioned
    }
    return [f"{label}: {textwrap.shorten(text, _LONGEST_CAPTIONED, placeholder=' …')}" for label, text in texts.items()]


def caption(frame: Frame) -> str:
    """Returns what a figure needs to stand alone."""
    study = frame.snapshot.study
    progress = f"{frame.end:,} {study.unit}" if frame.is_end else study.progress(frame.at, frame.end)
    text = " · ".join([*captioned(study.settings), f"seed {study.settings.seed}", progress])
    return textbook_label(text) if frame.framing.figure.bare else text
