"""All the pins beside one frame of the present run."""

from collections.abc import Sequence
from dataclasses import replace

from mcgui.plots.marks import AnyCard, View
from mcgui.statistics.estimate import Estimate
from mcgui.study.pins.comparison import comparisons
from mcgui.study.pins.overlay import overlaid
from mcgui.study.pins.pin import PIN_ROLES, Pin
from mcgui.study.pins.rows import PinnedResults, with_pinned_rows
from mcgui.study.study import AnySnapshot


class PinBoard:
    """A pin that has yet to be replayed is left out."""

    def __init__(self, pins: Sequence[Pin], snapshot: AnySnapshot, index: int) -> None:
        self._study, settings = snapshot.study, snapshot.study.settings
        present = snapshot.estimates(index) if pins else []
        self._shown = [
            (
                replay,
                pin.label(number, settings),
                role,
                comparisons(present, replay.estimates, (settings, pin.settings)),
            )
            for number, (pin, role) in enumerate(zip(pins, PIN_ROLES, strict=False), 1)
            if (replay := pin.replay)
        ]

    def estimates(self) -> list[Estimate]:
        """Returns the pinned results, each with its difference and ratio."""
        estimates = [each for _, label, _, found in self._shown for one in found for each in one.estimates(label)]
        return list(dict.fromkeys(estimates))

    def cards(self, cards: Sequence[AnyCard], page: str) -> tuple[AnyCard, ...]:
        pins = [PinnedResults(label, role, found, run.view(page).cards) for run, label, role, found in self._shown]
        return with_pinned_rows(cards, pins)

    def applied(self, view: View, page: str) -> View:
        if not self._shown:
            return view
        page, plots = self._study.page(page).key, list(view.plots)
        for replay, label, role, _ in reversed(self._shown):
            plots = overlaid(plots, replay, page, label, role)
        return replace(view, plots=tuple(plots), cards=self.cards(view.cards, page))
