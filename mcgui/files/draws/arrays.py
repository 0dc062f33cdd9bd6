"""The draws as a dict of arrays, whole or resampled."""

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.columns import WEIGHT, DrawSeries, length
from mcgui.base.errors import SettingsError
from mcgui.base.streams import Stream
from mcgui.files.draws.replay import replayed
from mcgui.study.frame import Frame

MOST_NUMBERS = 250_000_000  # 2 GB, which a laptop can spare
_RESAMPLING = 2**31 + 1  # a stream that no repeat and no pilot has
_MOST_LISTED = 12  # cases, in a message


def _refuse_beyond_memory(numbers: int) -> None:
    if numbers > MOST_NUMBERS:
        raise SettingsError(
            f"These draws would take more than {MOST_NUMBERS * 8 / 1e9:g} GB of memory. Stream them to a file with "
            'result.save_draws("draws.csv") or --draws-out, or ask for fewer with case= or resample=.'
        )


def _whole(series: DrawSeries, held: int, alike: int) -> dict[str, Array]:
    """Returns all the rows, unless `alike` such series are too much beside the numbers that are `held`."""
    _refuse_beyond_memory(held + alike * series.rows)
    arrays: dict[str, Array] = {}
    done = 0
    for block in series.columns():
        if not arrays:
            _refuse_beyond_memory(held + alike * series.rows * len(block))
            arrays = {name: np.empty(series.rows) for name in block}
        for name, column in block.items():
            arrays[name][done : done + len(column)] = column
        done += length(block)
    return {name: each.reshape(-1, series.chains).T for name, each in arrays.items()} if series.chains else arrays


def _resampled(series: DrawSeries, count: int, held: int, rng: np.random.Generator) -> dict[str, Array]:
    """Returns rows drawn with replacement, by weight. Each block takes places by its share of the weight so far."""
    arrays: dict[str, Array] = {}
    total = 0.0
    for block in series.columns():
        if not arrays:
            _refuse_beyond_memory(held + count * len(block))
            arrays = {name: np.empty(count) for name in block if name not in series.weighing}
        weights = np.abs(block[WEIGHT]) if series.weighing and WEIGHT in block else np.ones(length(block))
        total += (mass := float(weights.sum()))
        if 0 < mass <= total < np.inf:
            places = rng.choice(count, rng.binomial(count, mass / total), replace=False)
            rows = rng.choice(len(weights), len(places), p=weights / mass)
            for name, each in arrays.items():
                each[places] = block[name][rows]
    if not 0 < total < np.inf:
        raise SettingsError("The weights are all zero, or overflow. Take more draws, or another proposal.", "resample")
    return arrays


@np.errstate(all="ignore")
def draw_arrays(frame: Frame, case: str | None, resample: int | None) -> dict[str, Array]:
    """Returns the columns by name. Those of any case after the first have the case after their names."""
    study, cases = frame.snapshot.study, list[str]()
    arrays: dict[str, Array] = {}
    for index, group in enumerate(replayed(frame)):
        for series in group:
            cases.append(series.case)
            if case not in (None, series.case):
                continue
            held = sum(each.size for each in arrays.values())
            if resample is None:
                found = _whole(series, held, alike=len(study.cases.models) - index if case is None else 1)
            else:
                rng = Stream(study.settings.seed, (_RESAMPLING, len(cases))).generator()
                found = _resampled(series, resample, held, rng)
            arrays |= {f"{name}, {series.case}" if arrays else name: each for name, each in found.items()}
    if not arrays:
        listed = "; ".join(f"“{each}”" for each in cases[:_MOST_LISTED])
        raise SettingsError(f"Choose one of: {listed}." if any(cases) else "This run has one case. Omit this.", "case")
    return arrays
