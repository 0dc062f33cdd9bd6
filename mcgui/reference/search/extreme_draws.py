"""For a model or a walk that is no integral: what one draw, taken far into its tail, does to each quantity."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array, Indices
from mcgui.base.errors import SettingsError
from mcgui.base.streams import PILOT
from mcgui.probability.program.program import value_in
from mcgui.probability.program.steps import Registers, Sample, Step, is_random, run_steps
from mcgui.probability.program.tape import Value
from mcgui.reference.search.rare_draws import rare_places
from mcgui.reference.search.rare_values import RARE, RareValues
from mcgui.reference.variance import Defect, DefectKind

_DISTANCES = 10.0 ** -np.arange(3, 12.5, 0.5)  # in the draw's uniform, from an end or a small part of a mixture
_SHARE = 1.2  # of its distance: the chance that each stands for
_WINDOWS = [2, 10, 18]  # the distances 1e-4, 1e-8 and 1e-12, between which growth is measured
_STEADY = 0.95  # of the earlier growth; a lognormal's falls by a quarter
_BORDER = 0.99  # growth within this share of a limit is on it
_RUNS, _MOST_ELEMENTS, _MOST_DRAWS = 8, 2_000_000, 12  # that are tried


@dataclass(frozen=True, eq=False)
class ExtremeDraws:
    """How far one quantity moves, for each draw and distance."""

    changes: Array
    chances: Array
    lines: Indices
    growth: float  # the steepest that is steady: the rise in log change for a fall of 1 in log chance
    steepest_line: int

    def rare(self, power: int) -> RareValues:
        """Returns the rare changes, to a power, beside the usual change of 0."""
        is_rare = self.chances < RARE
        return RareValues(np.append(self.changes**power, 0.0), np.append(self.chances * is_rare, 1.0))

    def defect(self, power: int) -> Defect | None:
        """Returns the defect of the mean of the quantity to a power."""
        if power * self.growth < _BORDER / 2:
            return None
        kind = DefectKind.UNDEFINED_MEAN if power * self.growth > _BORDER else DefectKind.INFINITE_VARIANCE
        return Defect(kind, f"in the tail of the draw on line {self.steepest_line}", is_certain=False)


@np.errstate(all="ignore")
def extreme_draws(
    steps: Sequence[Step],
    constants: Registers,
    quantities: Sequence[Value],
    conditions: Sequence[Value] = (),
    repeats: Callable[[Step], int] = lambda _: 1,
) -> list[ExtremeDraws | None]:
    """Returns the findings for each quantity. `repeats` says how often one run takes a step."""
    try:
        trials = list(_trials(steps, constants, quantities, conditions, repeats))
    except SettingsError:
        trials = []  # a random length outgrew its limit, which a run reports if it gets there
    if not trials:
        return [None] * len(quantities)
    changes, chances, lines = (np.array(column) for column in zip(*trials, strict=True))
    found: list[ExtremeDraws | None] = []
    for own in changes.swapaxes(0, 1):
        earlier, later = (np.diff(np.log(np.abs(own[:, _WINDOWS]))) / -np.diff(np.log(_DISTANCES[_WINDOWS]))).T
        growths = np.where((later > _STEADY * earlier) & np.isfinite(later), later, 0.0)
        each_line = np.repeat(lines, len(_DISTANCES))
        found.append(ExtremeDraws(own.ravel(), chances.ravel(), each_line, growths.max(), lines[growths.argmax()]))
    return found


def _trials(
    steps: Sequence[Step],
    constants: Registers,
    quantities: Sequence[Value],
    conditions: Sequence[Value],
    repeats: Callable[[Step], int],
) -> Iterator[tuple[Array, Array, int]]:
    """Yields, for each draw and each of its rare places: every quantity's changes, their chances, and the line."""
    rng, draws = PILOT.generator(11), [step for step in steps if isinstance(step, Sample)][:_MOST_DRAWS]
    width = max([step.shape.length or 1 for step in draws], default=1)
    runs = max(1, min(_RUNS, _MOST_ELEMENTS // (width * len(_DISTANCES))))
    first = run_steps(tuple(steps), dict(constants), rng, runs)
    usual = {step.register: np.tile(first[step.register], len(_DISTANCES)) for step in steps if is_random(step)}
    size = runs * len(_DISTANCES)

    def results(target: Sample | None, u: Array) -> Array:
        registers, changed = dict(constants), set[str]()
        for step in steps:
            is_changed = step is target or not changed.isdisjoint(step.uses)
            if target and step is target:
                registers[step.register] = _forced(target, usual[step.register], registers, u)
            elif is_random(step) and not is_changed:
                registers[step.register] = usual[step.register]
            else:
                registers[step.register] = step.run(registers, rng, size)
            changed |= {step.register} if is_changed else set()
        values = np.array([np.broadcast_to(value_in(registers, each), size) for each in quantities])
        is_kept = np.all([np.broadcast_to(value_in(registers, each), size) == 1 for each in conditions], axis=0)
        return np.where(is_kept | (target is None), values, np.nan)

    base = results(None, np.empty(0))
    for draw in draws:
        count = repeats(draw) * (len(usual[draw.register]) if draw.shape.is_vector else 1)
        for place in rare_places(draw.law):
            changes = results(draw, np.repeat(np.abs(place - _DISTANCES), runs)) - base
            changes = np.nan_to_num(changes, posinf=0.0, neginf=0.0).reshape(len(quantities), -1, runs)
            sizes = np.abs(changes).mean(axis=2) * np.where(changes.sum(axis=2) < 0, -1, 1)
            yield sizes, _SHARE * _DISTANCES * count, draw.place.line


def _forced(draw: Sample, usual: Array, registers: Registers, u: Array) -> Array:
    """Returns the usual draws, with the first of each run at the quantile `u`."""
    if not draw.shape.is_vector:
        return draw.law.from_unit(u, registers)
    given = {name: np.broadcast_to(registers[name], usual.shape)[0] for name in draw.law.names}
    return np.vstack([draw.law.from_unit(u, given), usual[1:]])
