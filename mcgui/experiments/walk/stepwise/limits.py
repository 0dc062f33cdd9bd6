"""Refuses a crowd that would not fit in memory."""

from mcgui.base.errors import SettingsError
from mcgui.experiments.walk.simulation import CLOUD
from mcgui.probability.program.rules.recurrence import Recurrence
from mcgui.study.sequential import split_runners

_MOST_VARIABLES = 200  # the pilot keeps each at every frame, which takes 1 MB
_MOST_KEPT = 25_000_000  # numbers of all walkers in all panels; each is held two or three times
_MOST_IN_STEP = 50_000_000  # numbers that one cohort works out at once
_MOST_WORK = 250_000  # numbers of one walker in a step, so that the pilot's 200 walkers keep within that too


def check_crowd(recurrence: Recurrence, walkers: int, panels: int) -> None:
    if (variables := len(recurrence.state)) > _MOST_VARIABLES:
        raise SettingsError(
            f"A walker would keep {variables:,} variables, and the limit is {_MOST_VARIABLES}.", "start"
        )
    if walkers > (most := _MOST_KEPT // (variables * panels)):
        beside = f" in each of {panels} panels" * (panels > 1)
        raise SettingsError(f"With {variables} variables{beside}, the limit is {most:,}.", "walkers")
    if recurrence.work > _MOST_WORK:
        raise SettingsError(
            f"A walker works out {recurrence.work:,} numbers at a step, and the limit is {_MOST_WORK:,}. "
            "Use shorter vectors.",
            "rule",
        )
    widest = max(part.stop - part.start for part in split_runners(walkers, CLOUD))
    if widest > (most := _MOST_IN_STEP // recurrence.work):
        raise SettingsError(f"With {recurrence.work:,} numbers in each step, the limit is {most:,}.", "walkers")
