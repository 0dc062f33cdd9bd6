"""What a user has added to a plot, or changed in it. It outlasts any run."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from mcgui.base.arrays import Range
from mcgui.base.errors import SettingsError
from mcgui.plots.marks import Band, Bars, Mark, Note, Plot, Remark
from mcgui.plots.roles import HIGHLIGHT

LABELS = ("title", "case", "x", "y")
LONGEST_TEXT = 300  # characters of a label or a note; more would not fit on a plot
MOST_BINS = 200  # a run counts its draws in fewer than this
MOST_NOTES = 30  # on one plot, where each is painted in every frame
MOST_FORMULAS = 100  # in all of a tab's annotations, since a file opens only once each is typeset
_HEADROOM = 1.05  # above the tallest bar


@dataclass(frozen=True)
class Annotations:
    """Those of one plot. An empty label or legend entry is left out."""

    labels: Mapping[str, str] = field(default_factory=dict)  # by a name in LABELS
    legend: Mapping[str, str] = field(default_factory=dict)  # by the label of the series
    notes: tuple[Note, ...] = ()
    x: Range | None = None
    y: Range | None = None
    bins: int | None = None

    @property
    def texts(self) -> list[str]:
        return [*self.labels.values(), *self.legend.values(), *(note.text for note in self.notes)]

    def applied(self, plot: Plot) -> Plot:
        """Returns the plot with all of this but the limits, which a zoom may override."""
        plot = _rebinned(plot, self.bins, self.x) if self.bins else plot
        labels = labels_of(plot) | dict(self.labels)
        kept = (mark for mark in plot.marks if not (self.x and isinstance(mark, Remark) and mark.is_of_x_range))
        return replace(
            plot,
            title=": ".join(filter(None, (labels["case"], labels["title"]))),
            case=labels["case"],
            x=replace(plot.x, label=labels["x"]),
            y=replace(plot.y, label=labels["y"]),
            marks=(*kept, *self.notes),
            equal_aspect=plot.equal_aspect and not (self.x or self.y),
            renamed=self.legend,
        )


def labels_of(plot: Plot) -> dict[str, str]:
    return {"title": plot.own_title, "case": plot.case, "x": plot.x.label, "y": plot.y.label}


def has_bins(plot: Plot) -> bool:
    return any(isinstance(mark, Bars) and mark.counted for mark in plot.marks)


def _rebinned(plot: Plot, bins: int, limits: Range | None) -> Plot:
    if not has_bins(plot):
        return plot
    marks: list[Mark] = []
    top = plot.y.range[1]
    for mark in plot.marks:
        if isinstance(mark, Bars) and mark.counted:
            mark = _in_bins(mark, bins, limits)
            top = max(top, _HEADROOM * float(np.nan_to_num(mark.heights, posinf=0).max()))
        elif isinstance(mark, Band) and mark.role == HIGHLIGHT:
            continue  # the latest draw's share of a bar that is no longer there
        marks.append(mark)
    return replace(plot, marks=tuple(marks), y=replace(plot.y, range=(plot.y.range[0], top)))


def _in_bins(bars: Bars, bins: int, limits: Range | None) -> Bars:
    """Returns equal bars between the limits. A counted bin that an edge cuts is shared in proportion."""
    assert bars.counted
    fine, shares = bars.counted.edges, bars.counted.shares
    low, high = limits or (fine[0], fine[-1])
    low, high = max(low, fine[0]), min(high, fine[-1])
    edges = np.linspace(low, high, bins + 1)
    if not (np.diff(edges) > 0).all():
        return bars
    heights = np.diff(np.interp(edges, fine, np.append(0, shares.cumsum()))) / np.diff(edges)
    return replace(bars, edges=np.clip(edges, *bars.counted.shown), heights=heights)


def checked(annotations: Mapping[str, Annotations]) -> dict[str, Annotations]:
    """Returns the plots that have any annotations, if all are within the limits."""
    texts = {text for own in annotations.values() for text in own.texts}
    if any(len(text) > LONGEST_TEXT for text in texts):
        raise SettingsError(f"A label or a note may have {LONGEST_TEXT} characters. Shorten it.")
    if sum(text.count("$") // 2 for text in texts) > MOST_FORMULAS:
        raise SettingsError(f"Labels and notes may hold {MOST_FORMULAS} formulas in all. Remove some.")
    for own in annotations.values():
        if len(own.notes) > MOST_NOTES:
            raise SettingsError(f"A plot may have {MOST_NOTES} notes. Delete one.")
        if own.bins is not None and not 1 <= own.bins <= MOST_BINS:
            raise SettingsError(f"The number of bins must be from 1 to {MOST_BINS}.")
    return {key: own for key, own in annotations.items() if own != Annotations()}
