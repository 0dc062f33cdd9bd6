"""What is settled before any chain moves: the target, its modes, the samplers and the timeline."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array, Counts
from mcgui.base.caching import cached_property
from mcgui.base.numbers import short
from mcgui.experiments.chains.samplers.table import SAMPLERS
from mcgui.language.writing import pretty
from mcgui.probability.posterior.target import Space, Target, TypedLaw
from mcgui.reference.posterior.mode import Landscape

_MOST_FRAMES = 3000  # every iteration has one, up to so many
_MANY_CHAINS = 128  # with fewer, tuning and the estimates need more iterations of each
_EASY_UNKNOWNS = 3  # beyond these, the defaults grow as a sampler slows
_MOST_GROWTH = 10
_IF_HARD = 2.5  # times as long, since chains must find their way into tails that their starts did not cover


@dataclass(frozen=True, eq=False)
class Problem:
    target: Target
    landscape: Landscape
    samplers: tuple[str, ...]
    chains: int
    warmup: int
    iterations: int
    scale: float | None
    is_model: bool
    is_one_of_many: bool = False

    @property
    def is_annealing(self) -> bool:
        return self.samplers == ("annealing",)

    @property
    def costs_known_at(self) -> int:
        """Returns the iteration at which samplers are brought to equal cost: the last of warm-up, or the first."""
        return max(self.warmup, 1)

    @cached_property
    def checkpoints(self) -> Counts:
        total = self.warmup + self.iterations
        if total <= _MOST_FRAMES:
            return np.arange(1, total + 1)
        first = _MOST_FRAMES // 3
        later = np.geomspace(first, total, _MOST_FRAMES - first).round().astype(np.int64)
        return np.unique(np.concatenate([np.arange(1, first), later[:-1], [self.costs_known_at, total]]))

    @cached_property
    def plotted(self) -> tuple[int, ...]:
        """Returns the rows of the cloud's unknowns: a target's first two, or a model's first two on show."""
        unknowns = self.target.unknowns
        labels = [unknown.label for unknown in unknowns]
        scalars_first = sorted(range(len(unknowns)), key=lambda row: unknowns[row].label != unknowns[row].name)
        shown = [labels.index(each.label) for each in self.target.shown if self.is_model and each.label in labels]
        return tuple(dict.fromkeys([*shown, *scalars_first]))[:2]

    def place(self, values: Array) -> str:
        """Returns a point in words, by its plotted unknowns."""
        return ", ".join(f"{pretty(self.target.unknowns[row].label)} = {short(values[row], 3)}" for row in self.plotted)

    def scale_for(self, sampler: str) -> float | None:
        """Returns the typed scale, unless this sampler has no use for one."""
        return None if sampler == "gibbs" else self.scale

    def space_for(self, sampler: str) -> Space:
        """Returns the user's coordinates wherever something typed or drawn is in them, and else the free ones."""
        is_typed = bool(typed_laws(self.target, sampler)) or self.scale_for(sampler) is not None
        is_drawn_on_axes = sampler in ("gibbs", "slice") and not self.is_model
        is_own = is_typed or is_drawn_on_axes or sampler == "annealing" or not self.target.continuous
        return self.target.own if is_own else self.landscape.space

    @property
    def jumps_between_modes(self) -> bool:
        """Returns whether chains are helped across. A typed target or scale is there to show the sampler as it is."""
        may_help = self.is_model and self.scale is None and not self.is_annealing
        return may_help and len(self.landscape.modes) > 1 and self.target.continuous > 0


def typed_laws(target: Target, sampler: str) -> tuple[TypedLaw, ...]:
    """Returns the typed lines that this sampler draws from."""
    return {"gibbs": target.conditionals, "independence": target.proposal, "hastings": target.proposal}.get(sampler, ())


def default_lengths(samplers: tuple[str, ...], target: Target, chains: int, is_easy: bool) -> tuple[int, int]:
    """Returns the warm-up and the iterations that the samplers need. The cheaper ones of several get more moves."""
    longer = math.sqrt(max(1.0, _MANY_CHAINS / chains)) * (1 if is_easy else _IF_HARD)
    kinds = [SAMPLERS[name] for name in samplers] + [SAMPLERS["gibbs"]] * bool(target.discrete_blocks)
    growths = [min(max(1.0, target.continuous / _EASY_UNKNOWNS) ** kind.slowing, _MOST_GROWTH) for kind in kinds]
    warmups = [kind.warmup * growth for kind, growth in zip(kinds, growths, strict=True)]
    lengths = [kind.iterations * growth for kind, growth in zip(kinds, growths, strict=True)]
    iterations = max(min(lengths[: len(samplers)]), *lengths[len(samplers) :], 0)
    return _rounded(max(warmups) * longer), _rounded(iterations * longer)


def _rounded(count: float) -> int:
    return int(float(f"{count:.1e}"))
