"""Finds the draws behind a frame's estimates."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mcgui.base.columns import DrawSeries
from mcgui.base.errors import SettingsError
from mcgui.base.streams import Stream
from mcgui.study.frame import Frame
from mcgui.study.panels import Panels
from mcgui.study.repeat import Repeat


def _place(frame: Frame) -> int:
    """Returns the place on the cases' own timeline. Repeats report their first run, to its end."""
    study = frame.snapshot.study
    if not isinstance(study, Repeat):
        return frame.at
    if not study.cases.models[0].precision:
        return int(study.inner_checkpoints[-1])
    return int(deque(study.cases.run(0, detail=False), maxlen=1)[0][1][-1])


def replayed(frame: Frame) -> Iterator[list[DrawSeries]]:
    """Yields the series of each set of parameter values, named as the estimates' cases are."""
    study, at, has_draws = frame.snapshot.study, _place(frame), False
    stream = Stream(study.settings.seed, (0,))
    for index in range(len(study.cases.models)):
        with np.errstate(all="ignore"):
            found = study.cases.models[index].draws(stream, at, detail=isinstance(study, Panels))
        has_draws = has_draws or any(each.rows for each in found)
        yield [replace(each, case=study.cases.label(index, each.case)) for each in found]
    if not has_draws:
        raise SettingsError(f"No draw counts yet, after {at:,} {study.cases.models[0].unit}. Let the run go further.")
