"""The cards that show results above the plots."""

import math
from collections.abc import Sequence

from mcgui.base.numbers import capital
from mcgui.plots.marks import Card, Entry
from mcgui.statistics.estimate import Track


def track_card(track: Track, at: int, title: str, remark: str = "") -> Card:
    estimate, doubt = track.estimate(at), track.doubt(at)
    footer = f"no interval: {doubt.label}" if doubt else "" if estimate.low is None else f"95% interval{remark}"
    return Card(capital(title), (Entry("", estimate.text),), footer, track.role, withheld=bool(doubt))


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
        mark = " (no ±)" if card.withheld else ""
        role = "muted" if card.role is None else card.role
        entries += [Entry(entry.label or card.title, entry.text + mark, role) for entry in card.entries]
    return Card(title, tuple(entries))
