"""Plots as plain descriptions. The window and every export draw these, and nothing else."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from numpy.typing import NDArray

from mcgui.base.arrays import Array, Range

# A colour role: a series number, which also picks a marker, or a fixed meaning. `roles.py` names them.
Role: TypeAlias = int | Literal["ink", "muted", "bad"]
# New values of settings. A function gives its value from the text now in the field, so quick edits add up.
Changes: TypeAlias = Mapping[str, object]
Drag: TypeAlias = Callable[[float, float], Changes]  # gives the settings that put a mark through a point


@dataclass(frozen=True, eq=False, kw_only=True)
class Mark:
    label: str = ""  # for the legend and the CSV
    role: Role = "ink"
    legend: bool = True
    opacity: float = 1.0
    # Its turn, from 1, when a step is played: after Step and at low speed, marks appear in order of stage, and lines
    # grow from their first point. Stage 0 is always there. Exports and fast play show every stage that they are given.
    stage: int = 0


@dataclass(frozen=True, eq=False)
class Line(Mark):
    """NaN lifts the pen."""

    x: Array
    y: Array
    width: float = 1.6
    dashed: bool = False
    markers: bool = False  # at every point
    shaped: bool = False  # a marker now and then, so that colour is not all that tells it from others
    drag: Drag | None = None
    arrow: bool = False  # a head at its last point
    is_trail: bool = False  # it is always there, yet shows only the latest steps


@dataclass(frozen=True, eq=False)
class Band(Mark):
    x: Array
    low: Array
    high: Array
    hatched: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Interval(Band):
    """The 95% interval of an estimate, hatched where it is withheld."""

    series: str  # the label of the line or the points that it goes with
    reason: Callable[[float], str] | None = None  # why it is withheld at some x


@dataclass(frozen=True, eq=False)
class Area(Mark):
    """Filled rings, with NaN between them. A ring inside another is a hole."""

    x: Array
    y: Array


@dataclass(frozen=True, eq=False)
class Points(Mark):
    x: Array
    y: Array
    size: float = 5.0
    shape: Literal["series", "dot", "cross", "ring"] = "series"


@dataclass(frozen=True, eq=False)
class Counted:
    """The finest bins behind a histogram of densities, from which other bars can be made."""

    edges: Array
    shares: Array  # of all draws, in each bin
    shown: Range = (-math.inf, math.inf)  # the stretch that the bars cover, if they shade only a tail


@dataclass(frozen=True, eq=False)
class Bars(Mark):
    """A height of NaN is a gap."""

    edges: Array
    heights: Array
    outline: bool = False  # a line along the tops, so that what lies behind shows
    counted: Counted | None = None
    is_shading: bool = False  # it colours a part of the bars under it


@dataclass(frozen=True)
class Remark(Mark):
    """A few words in the top right corner."""

    text: str
    is_of_x_range: bool = False  # it is true only of the limits that the plot chose


@dataclass(frozen=True)
class Note(Mark):
    """A user's words, with an arrow. Both places are in the units of the axes."""

    text: str
    at: tuple[float, float]  # the middle of the text
    tip: tuple[float, float]


@dataclass(frozen=True)
class Rule(Mark):
    value: float
    vertical: bool = False
    dashed: bool = True
    drag: Drag | None = None  # of a vertical one
    height: float = 1.0  # of a vertical one, as a share of the plot


@dataclass(frozen=True, eq=False)
class Regions(Mark):
    """An image of series numbers or, if its cells are floats, of shades from 0 to 1. Row 0 is at the bottom."""

    cells: NDArray[Any]
    x: Range
    y: Range


@dataclass(frozen=True)
class Axis:
    label: str
    range: Range
    log: bool = False
    hidden: bool = False
    whole: bool = False  # only whole numbers have ticks
    named: tuple[tuple[float, str], ...] = ()  # places with their words, as the only ticks
    is_mass: bool = False  # its heights are the probabilities of single values, and not a density


@dataclass(frozen=True)
class Plot:
    key: str
    title: str
    x: Axis
    y: Axis
    marks: tuple[Mark, ...]  # put those that never change first, as the same objects, and they are drawn once
    cell: tuple[float, float, float, float] = (0, 0, 1, 1)  # left, top, width, height, as shares of the figure
    equal_aspect: bool = False
    case: str = ""  # the parameter values of its panel, which its title starts with
    column: tuple[int, int] | None = None  # its place in a row of like plots, and their number; they share a heading
    # The settings after a click at (x, y), given the size of a pixel in x and in y.
    click: Callable[[float, float, float, float], Changes] | None = None
    renamed: Mapping[str, str] = field(default_factory=dict)  # a user's names for the labels of its marks

    @property
    def own_title(self) -> str:
        """Returns the title without the panel's parameter values."""
        return "" if self.title == self.case else self.title.removeprefix(f"{self.case}: ")


@dataclass(frozen=True)
class Entry:
    label: str
    text: str


@dataclass(frozen=True)
class Card:
    title: str
    entries: tuple[Entry, ...]
    footer: str = ""
    role: Role | None = None
    withheld: bool = False  # the footer says why there is no interval
    explanation: str = ""  # for its tooltip; without one, the glossary explains its title


@dataclass(frozen=True)
class Cell:
    text: str
    strong: bool = False  # a main result
    withheld: bool = False  # it has no interval, and a note says why
    explanation: str = ""  # for its tooltip; without one, the glossary explains its heading
    remark: bool = False  # words about a result, set small


@dataclass(frozen=True)
class TableRow:
    label: str
    cells: tuple[Cell, ...]  # one for each heading
    role: Role | None = None  # a series has its dot before the label


@dataclass(frozen=True)
class Table:
    """Results in rows. The labels have no heading. Put first what matters most, since a small room cuts the rest."""

    headings: tuple[str, ...]
    rows: tuple[TableRow, ...]


MOST_TABLE_ROWS = 24  # are drawn when the table is expanded
AnyCard: TypeAlias = Card | Table


@dataclass(frozen=True)
class View:
    """Everything on show in one frame."""

    plots: tuple[Plot, ...]
    cards: tuple[AnyCard, ...]
    notes: tuple[str, ...]  # why an interval is withheld
    progress: str
    narration: str = ""  # what the last step did


TOP_LEFT, TOP_RIGHT, BOTTOM = (0, 0, 0.55, 0.45), (0.55, 0, 0.45, 0.45), (0, 0.45, 1, 0.55)
LEFT, RIGHT = (0, 0, 0.5, 1), (0.5, 0, 0.5, 1)
UPPER, LOWER = (0, 0, 1, 0.5), (0, 0.5, 1, 0.5)
UPPER_RIGHT, LOWER_RIGHT = (0.5, 0, 0.5, 0.5), (0.5, 0.5, 0.5, 0.5)
