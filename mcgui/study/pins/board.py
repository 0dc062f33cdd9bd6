"""All the pins beside one frame of the present run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from mcgui.plots.marks import AnyCard, View
from mcgui.statistics.estimate import Estimate
from mcgui.study.pins.comparison import Comparison, comparisons
from mcgui.study.pins.overlay import overlaid
from mcgui.study.pins.pin import PIN_ROLES, Pin, Replay, pin_name
from mcgui.study.pins.rows import PinnedResults, with_pinned_rows
from mcgui.study.study import AnySnapshot

_MOST_SPELLED_OUT = 2  # pins; the whole labels of more would push a small plot's own entries out of its legend
_MOST_ROWS = 24  # of one pin; no table shows more, and those of a long sweep would slow every frame


@dataclass(frozen=True)
class _Shown:
    replay: Replay
    name: str
    label: str
    role: int


class PinBoard:
    """A pin that has yet to be replayed is left out."""

    def __init__(self, pins: Sequence[Pin], snapshot: AnySnapshot, index: int) -> None:
        self._study = snapshot.study
        self._shown = [
            _Shown(pin.replay, pin_name(number), pin.label(number, snapshot.study.settings), role)
            for number, (pin, role) in enumerate(zip(pins, PIN_ROLES, strict=False), 1)
            if pin.replay
        ]
        self._present = snapshot.estimates(index) if self._shown else []

    def _comparisons(self, replay: Replay) -> Iterator[Comparison]:
        return comparisons(self._present, replay.estimates, (self._study.settings, replay.snapshot.study.settings))

    def estimates(self) -> list[Estimate]:
        """Returns the pinned results, each with its difference and ratio."""
        found = [each.estimates(pin.label) for pin in self._shown for each in self._comparisons(pin.replay)]
        return list(dict.fromkeys(estimate for estimates in found for estimate in estimates))

    def cards(self, cards: Sequence[AnyCard], page: str) -> tuple[AnyCard, ...]:
        pins = []
        for pin in self._shown:
            leading = list(islice(self._comparisons(pin.replay), _MOST_ROWS))
            pins.append(PinnedResults(pin.name, pin.label, pin.role, leading, pin.replay.view(page).cards))
        return with_pinned_rows(cards, pins)

    def applied(self, view: View, page: str, is_maximised: bool) -> View:
        if not self._shown:
            return view
        page, plots = self._study.page(page).key, list(view.plots)
        crowded = len(self._shown) > _MOST_SPELLED_OUT and not is_maximised
        for pin in reversed(self._shown):
            plots = overlaid(plots, pin.replay, page, pin.name, pin.label, pin.role, crowded)
        return replace(view, plots=tuple(plots), cards=self.cards(view.cards, page))
