"""Which of several cases a fault belongs to."""

import math
from collections.abc import Callable, Sequence

from mcgui.base.errors import SettingsError
from mcgui.language.reading.parameters import MAX_PANELS
from mcgui.settings.scope import Scope
from mcgui.settings.variants import point_into


def _marks(scope: Scope) -> list[str]:
    return [*(each.brief() for each in scope.variant), *(f"{name} = {value:g}" for name, value in scope.values.items())]


def attribute(error: SettingsError, scope: Scope, scopes: Sequence[Scope], build: Callable[[Scope], object]) -> None:
    """Points the error into its alternative, or starts it with those choices without which it would not arise."""
    if any(point_into(error, each) for each in scope.variant):
        return

    def fails_alike(other: Scope) -> bool:
        try:
            build(other)
        except SettingsError as fault:
            return str(fault) == str(error)
        return False

    marks, causes = _marks(scope), []
    for place, mark in enumerate(marks):
        others = [
            other
            for other in scopes
            if [index for index, theirs in enumerate(_marks(other)) if theirs != marks[index]] == [place]
        ]
        # A few points stand for a sweep, so that a refusal stays quick.
        if not all(map(fails_alike, others[:: -max(1, math.ceil(len(others) / MAX_PANELS))])):
            causes.append(mark)
    if causes:
        error.reason = f"With {', '.join(causes)}: {error.reason}"
