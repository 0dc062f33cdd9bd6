"""The contract that an experiment fulfils. It knows nothing of Qt, threads of control or the clock."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any, Generic, Protocol, TypeAlias, TypeVar

import numpy as np

from mcgui.base.arrays import Counts
from mcgui.base.blocks import FIRST_BLOCK
from mcgui.base.caching import cached_property
from mcgui.base.columns import DrawSeries
from mcgui.base.errors import SettingsError
from mcgui.base.streams import Stream
from mcgui.language.writing import ProblemStatement
from mcgui.plots.cards import result_cards
from mcgui.plots.marks import AnyCard, Plot
from mcgui.statistics.estimate import RunningEstimate

# Geometric steps would grow too long, so a long run takes even ones after its first tenth.
_LONG_RUN, _EVEN_STEPS = 10**7, 360
_VERY_LONG_RUN, _MORE_EVEN_STEPS = 3e8, 901


@dataclass(frozen=True)
class Page:
    """A page of plots. Saved files hold its key, so only its label may be reworded."""

    key: str
    label: str


@dataclass(frozen=True)
class TypedTransform:
    """A transform that is part of the problem as typed."""

    formula: str  # in y, the result
    label: str


class State(Protocol):
    @property
    def done(self) -> int:
        """Returns how far along the timeline the simulation is."""


S = TypeVar("S", bound=State)
R = TypeVar("R")


class Model(ABC, Generic[S, R]):
    """One case of an experiment. A state holds the whole history, so any earlier frame can be drawn from it."""

    unit = "draws"
    pages: tuple[Page, ...]
    panel_rows = 2  # how many of a page's plots a case keeps when it stands beside others
    panel_lead = 1.3  # the size of the first row and column of panels, against the others
    checkpoints: Counts  # the places on the timeline where the run can be shown
    reading: ProblemStatement
    precision: float | None = None
    least_for_precision = 1000  # on the timeline, before a narrow interval may stop a run
    remark = ""  # a sentence to show when no interval has a diagnostic
    transform: TypedTransform | None = None
    constants: Mapping[str, float] = MappingProxyType({})  # that the problem defines, for a transform to use

    @abstractmethod
    def simulate(self, stream: Stream, detail: bool) -> Iterator[S]:
        """Yields immutable states of bounded size. Without `detail` they need only serve `running_estimates`.

        With it, a first state that has done nothing may stand in for the first frame while slow work begins.
        """

    @abstractmethod
    def examine(self) -> R:
        """Returns slow knowledge that no seed changes, such as exact values. It is asked for after the first state."""

    @cached_property
    def reference(self) -> R:
        with np.errstate(all="ignore"):
            return self.examine()

    @abstractmethod
    def running_estimates(self, state: S, reference: R | None) -> list[RunningEstimate]:
        """Returns the estimates. Those named like the first are the ones that sweeps and repeats follow."""

    @abstractmethod
    def plots(self, case: Case[S, R], at: int, page: Page) -> list[Plot]:
        """Returns one page, most important plot first."""

    def draws(self, stream: Stream, at: int, detail: bool) -> list[DrawSeries]:
        """Returns the draws behind the estimates that `simulate` gives at this place, to be made by the same code."""
        raise SettingsError("This experiment has no Monte Carlo draws. Export its plotted series as CSV instead.")

    def cards(self, case: Case[S, R], at: int, page: Page) -> Sequence[AnyCard]:
        return result_cards(case.leading, at)

    def case_words(self, case: str) -> str:
        """Returns what a sweep or a repeat calls an estimate's `case` on screen."""
        return case

    def narration(self, case: Case[S, R], at: int) -> str:
        """Returns one line that says what the step to `at` did, with its numbers."""
        return ""

    def stalls(self, case: Case[S, R], at: int) -> int:
        """Returns how many steps after `at` leave the timeline where it is, as rejected proposals do."""
        return 0

    def before(self, at: int) -> int:
        """Returns the checkpoint before `at`, or 0."""
        frame = frame_at(self.checkpoints, at)
        return int(self.checkpoints[frame - 1]) if frame else 0


@dataclass(frozen=True)
class Outcome:
    """A case's results so far, without the model and the state that gave them."""

    running_estimates: list[RunningEstimate]
    done: int
    precision: float | None

    @property
    def leading(self) -> list[RunningEstimate]:
        return [running for running in self.running_estimates if running.name == self.running_estimates[0].name]


@dataclass(frozen=True)
class Case(Generic[S, R]):
    model: Model[S, R]
    state: S
    reference: R | None
    stream: Stream
    stalled: int = 0  # how many of `Model.stalls` have been taken
    hurried: bool = False  # frames pass too fast to follow a single draw, so plots may leave it out

    @cached_property
    def running_estimates(self) -> list[RunningEstimate]:
        with np.errstate(all="ignore"):
            return self.model.running_estimates(self.state, self.reference)

    def stepped(self, stalled: int, hurried: bool) -> Case[S, R]:
        """Returns the case as the player has it, sharing the estimates that were costly to work out."""
        twin = replace(self, stalled=stalled, hurried=hurried)
        vars(twin)["running_estimates"] = self.running_estimates
        return twin

    def named(self, name: str) -> list[RunningEstimate]:
        return [running for running in self.running_estimates if running.name == name]

    @cached_property
    def leading(self) -> list[RunningEstimate]:
        return self.outcome.leading

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.running_estimates, self.state.done, self.model.precision)


@dataclass(frozen=True)
class Together(Generic[S]):
    """The states of simulations that run side by side."""

    done: int
    parts: tuple[S, ...]


def in_step(runs: Iterable[Iterator[Any]], total: int) -> Iterator[Together[Any]]:
    """Yields the runs' states, always advancing the one furthest behind. Each must end with `done` at `total`."""
    runs = list(runs)
    states = [next(run) for run in runs]
    while True:
        behind = min(range(len(runs)), key=lambda index: states[index].done)
        done = states[behind].done
        # Plots choose their ranges from the first block, unless a run has slow work to do before it.
        if done == 0 or done >= min(total, FIRST_BLOCK):
            yield Together(done, tuple(states))
        if done >= total:
            return
        states[behind] = next(runs[behind])


def timeline(total: int, frames: int = 640) -> Counts:
    """Returns checkpoints: each draw at first, then round geometric steps, never over 1/400 of a long run."""
    places = np.geomspace(1, total, frames)
    if total > _LONG_RUN:
        even_steps = _EVEN_STEPS if total < _VERY_LONG_RUN else _MORE_EVEN_STEPS
        places = np.append(places[places < total / 10], np.linspace(total / 10, total, even_steps))
    step = 10.0 ** np.maximum(np.floor(np.log10(places)) - 2, 0)
    return np.unique(np.append(np.minimum(np.round(places / step) * step, total), total)).astype(np.int64)


def frame_at(checkpoints: Counts, at: int | None) -> int:
    """Returns the last frame at or before a place on the timeline. None is the end."""
    return len(checkpoints) - 1 if at is None else max(0, int(checkpoints.searchsorted(at, side="right")) - 1)


# For code that serves every experiment, whatever its state and its reference.
AnyModel: TypeAlias = Model[Any, Any]
AnyCase: TypeAlias = Case[Any, Any]
