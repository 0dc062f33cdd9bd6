"""Plots and cards that several experiments share, and ways to choose calm ranges and layouts."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mcgui.core.estimate import Track
from mcgui.core.intervals import whole_path
from mcgui.core.plots import Axis, Band, Bars, Card, Entry, Line, Mark, Plot, Range, Remark, Role, Rule
from mcgui.core.sums import FIRST_BLOCK
from mcgui.formula.tree import Array


def padded(*columns: Any, margin: float = 0.06) -> Range:
    """A range around the finite values, never empty."""
    values = np.concatenate([np.empty(0), *map(np.ravel, columns)])
    values = np.clip(values[np.isfinite(values)], -1e305, 1e305)
    if not len(values):
        return 0.0, 1.0
    low, high = float(values.min()), float(values.max())
    if high - low <= max(1e-14 * abs(high), 1e-305):
        return low - (abs(low) * 0.1 or 1.0), high + (abs(high) * 0.1 or 1.0)
    return low - margin * (high - low), high + margin * (high - low)


def calm(span: Range) -> Range:
    """Rounds a range outward, so that it moves in rare steps while data stream in."""
    step = 2.0 ** math.floor(math.log2((span[1] - span[0]) / 6))
    return math.floor(span[0] / step) * step, math.ceil(span[1] / step) * step


def from_zero(top: float) -> Range:
    return 0.0, 1.12 * min(top, 1e305) if top > 1e-305 else 1.0


def decades(*columns: Any) -> Range:
    """Whole decades around the positive values."""
    values = np.concatenate([np.empty(0), *map(np.ravel, columns)])
    values = values[(values > 1e-305) & (values < 1e305)]
    if not len(values):
        return 0.1, 1.0
    low, high = math.floor(math.log10(values.min())), math.ceil(math.log10(values.max()))
    return 10.0**low, 10.0 ** max(high, low + 1)


def robust_top(y: Array) -> float:
    """The height to show of a curve that may have a pole."""
    finite = y[np.isfinite(y)]
    if not len(finite):
        return 1.0
    usual, top = float(np.quantile(finite, 0.98)), float(finite.max())
    return top if top <= 4 * usual or usual <= 0 else 2.5 * usual


def filled(x: Array, y: Array, label: str, role: Role = "ink") -> tuple[Mark, Mark]:
    return Band(x, np.zeros_like(y), y, role="muted" if role == "ink" else role, opacity=0.14), Line(
        x, y, label=label, role=role, width=1.4
    )


def histogram(edges: Array, counts: Any, total: float, label: str = "", role: Role = 0) -> Bars:
    """Scaled as a density of all `total` draws, so that those beyond the axis still count."""
    return Bars(edges, counts / (max(total, 1e-300) * np.diff(edges)), label=label, role=role, opacity=0.5)


def beyond(count: float) -> Remark:
    """Draws that a histogram's axis leaves out are counted, never dropped silently."""
    return Remark(f"{count:,.0f} beyond the axis" if count else "")


def bands(x: Array, low: Array, high: Array, stated: Any, role: Role, label: str) -> list[Mark]:
    """Solid where the interval is stated, and hatched where it is withheld."""
    doubted = ~stated
    doubted = doubted | np.append(False, doubted[:-1]) | np.append(doubted[1:], False)
    marks: list[Mark] = []
    for rows, hatched in ((stated, False), (doubted, True)):
        if rows.any():
            edges = np.where(rows, low, np.nan), np.where(rows, high, np.nan)
            marks.append(
                Band(x, edges[0], edges[1], hatched, role=role, opacity=0.2, label=f"{label} 95%", legend=False)
            )
    return marks


def track_marks(
    track: Track, at: int, label: str, path_band: bool = False, one_of_many: bool = False
) -> tuple[list[Mark], list[Mark]]:
    """The bands of a track so far, and its lines."""
    rows = track.rows(at)
    x = track.at[:rows].astype(float)
    under = bands(x, track.low[:rows], track.high[:rows], track.stated[:rows], track.role, label)
    over: list[Mark] = [
        Line(x, track.value[:rows], markers=track.sparse, shaped=one_of_many, label=label, role=track.role)
    ]
    if path_band and (path := whole_path(track)):
        edges = [np.where(track.stated, edge, np.nan)[:rows] for edge in path]
        both = np.concatenate([edges[0], [np.nan], edges[1]])
        over.append(Line(np.concatenate([x, [np.nan], x]), both, 1.0, True, role=track.role, label="Whole path"))
    return under, over


def settled_range(tracks: Iterable[Track], at: int) -> Range:
    """A range for running estimates that ignores their wild start, and looks a little ahead so as to stay put."""
    shown = []
    for track in tracks:
        rows = track.rows(max(at, FIRST_BLOCK))
        first = min(track.rows(40), rows // 2)
        shown += [track.value[first:rows], [track.exact.value] if track.exact else []]
        trusted = track.stated[first:rows] & np.isfinite(track.se[first:rows])
        if not trusted.any():
            trusted = track.stated[first:rows] & (track.at[first:rows] * 30 > track.at[rows - 1 : rows])
        shown += [track.low[first:rows][trusted], track.high[first:rows][trusted]]
    return calm(padded(*shown))


def count_axis(label: str, total: int) -> Axis:
    return Axis(label, (10.0 if total >= 1000 else 1.0, max(total * 1.15, 2.0)), log=True)


def from_first_draw(plot: Plot) -> Plot:
    """A count axis leaves out the first ten draws, except while they are all there is."""
    return (
        replace(plot, x=replace(plot.x, range=(1.0, plot.x.range[1]))) if plot.x.log and plot.x.range[0] == 10 else plot
    )


def running_plot(
    tracks: Sequence[Track], at: int, x: Axis, y_label: str, title: str, path_band: bool = False, key: str = "running"
) -> Plot:
    parts = [track_marks(track, at, capital(track.case or track.name), path_band, len(tracks) > 1) for track in tracks]
    exacts = {track.exact.value: None for track in tracks if track.exact}
    rules = [Rule(value, label="Exact") for value in exacts]
    marks = rules + [mark for under, _ in parts for mark in under] + [mark for _, over in parts for mark in over]
    return Plot(key, title, x, Axis(y_label, settled_range(tracks, at)), tuple(marks))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:] if text[:2].isascii() and text[1:2].isalpha() else text


def track_card(track: Track, at: int, title: str, remark: str = "") -> Card:
    estimate, doubt = track.estimate(at), track.doubt(at)
    footer = f"no interval: {doubt.label}" if doubt else "" if estimate.low is None else f"95% interval{remark}"
    return Card(capital(title), (Entry("", estimate.text),), footer, track.role)


def exact_text(tracks: Sequence[Track], at: int) -> str | None:
    """The exact value, with the digits that the narrowest interval needs."""
    widths = [
        e.high - e.low for e in (track.estimate(at) for track in tracks) if e.high is not None and e.low is not None
    ]
    return tracks[0].exact.text(min(widths, default=math.inf) / 2) if tracks[0].exact else None


def result_cards(tracks: Sequence[Track], at: int, remarks: Sequence[str] = ()) -> list[Card]:
    """A card for each track, then one for their exact value."""
    cards = [
        track_card(track, at, track.case or track.name, remarks[index] if remarks else "")
        for index, track in enumerate(tracks)
    ]
    if (text := exact_text(tracks, at)) and tracks[0].exact:
        cards.append(Card("Exact", (Entry("", text),), tracks[0].exact.source, "ink"))
    return cards


def joint_card(title: str, cards: Sequence[Card]) -> Card:
    """Several cards as the lines of one."""
    entries = []
    for card in cards:
        mark = " (no ±)" if card.footer.startswith("no interval") else ""
        role = "muted" if card.role is None else card.role
        entries += [Entry(entry.label or card.title, entry.text + mark, role) for entry in card.entries]
    return Card(title, tuple(entries))


def tiled(plots: Sequence[Plot], columns: int) -> list[Plot]:
    """Fills a grid, row by row."""
    rows = math.ceil(len(plots) / columns)
    return [
        replace(plot, cell=(index % columns / columns, index // columns / rows, 1 / columns, 1 / rows), column=None)
        for index, plot in enumerate(plots)
    ]
