"""One sampler's chains, from their starts through warm-up to the end."""

import math
from collections.abc import Iterator

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.columns import Columns, DrawSeries
from mcgui.base.errors import SettingsError
from mcgui.base.streams import Stream
from mcgui.base.threads import raise_if_cancelled
from mcgui.experiments.chains.modes import Modes
from mcgui.experiments.chains.mover import Mover
from mcgui.experiments.chains.problem import Problem
from mcgui.experiments.chains.recorder import Recorder
from mcgui.experiments.chains.review.reviewer import ACCEPTED, Reviewer
from mcgui.experiments.chains.samplers.sampler import Position, Transition
from mcgui.experiments.chains.state import Recorded
from mcgui.statistics.chains.review import Review

_MOST_HELD = 1 << 19  # numbers of points that wait to be summed up
_REPLAYED_MOVES = 200  # between blocks of a replay, so that its progress keeps moving
_LEAST_REVIEWED = 8  # draws of each chain
_RECENT = 0.1  # the weight of the latest iteration in the acceptance rate of warm-up


class Run:
    """Iterations are made one by one, and summed up in blocks."""

    def __init__(
        self, problem: Problem, sampler: str, modes: Modes, stream: Stream, detail: bool, is_replay: bool = False
    ) -> None:
        self._problem, self._name, self._modes, self._stream = problem, sampler, modes, stream
        self.mover = Mover(problem, sampler, modes, stream.generator(0))
        self.moves_per_iteration = 1
        self._starts = self.mover.sampler.space.values(self.mover.position.points)
        self._recorder = Recorder(problem) if detail else None
        self._replayed: list[Columns] | None = [] if is_replay else None
        self._reviewer: Reviewer | None = None
        self._reviews: tuple[Review, ...] = ()
        self._held: list[tuple[int, Transition, Position]] = []
        self._most_held = math.ceil(_MOST_HELD / problem.chains / max(len(self._starts), len(problem.target.shown)))
        frames = len(problem.checkpoints)
        self._counts, self._acceptance, self._divergences = np.zeros((3, frames))
        self._means = np.full((frames, len(problem.target.shown)), np.nan)
        self._best = np.empty((frames * problem.is_annealing, 1 + len(self._starts)))
        self._heights = np.empty(len(self._best))
        self._done = self._frames = 0
        self._recent_acceptance, self._highest = math.nan, np.array([-math.inf])

    @property
    def running(self) -> int:
        """Returns the moves of all its chains in one iteration, by which the driver judges the work."""
        return self._problem.chains * self.moves_per_iteration

    def advance(self, until: int) -> None:
        warmup = self._problem.warmup
        for at in range(self._done + 1, until + 1):
            for left in reversed(range(self.moves_per_iteration)):
                raise_if_cancelled()
                transition, position = self.mover.move(is_warming=at <= warmup)
                if self._held and (
                    transition.move.space is not self._held[0][1].move.space or len(self._held) >= self._most_held
                ):
                    self._sum_up()
                self._held.append((0 if left else at, transition, position))
        self._sum_up()
        self._done = until

    def _columns(self, values: Array, shown: Array) -> Columns:
        target = self._problem.target
        labels = [*(each.label for each in target.unknowns), *(each.label for each in target.shown)]
        return {label: rows.ravel() for label, rows in zip(labels, [*values, *shown], strict=True)}

    def replay(self, case: str, at: int) -> DrawSeries:
        """Returns the draws after warm-up, up to this iteration. The run is a replay, and has warmed up."""
        replayed, problem = self._replayed, self._problem
        assert replayed is not None
        moves = self._done - problem.warmup + (at - self._done) * self.moves_per_iteration

        def blocks() -> Iterator[Columns]:
            yield self._columns(np.empty((len(self._starts), 0)), np.empty((len(problem.target.shown), 0)))
            while replayed or self._done < at:
                if not replayed:
                    stage = min(_REPLAYED_MOVES, self._most_held) // self.moves_per_iteration
                    with np.errstate(all="ignore"):
                        self.advance(min(at, self._done + max(1, stage)))
                yield replayed.pop(0)

        return DrawSeries(case, max(0, moves) * problem.chains, blocks(), problem.chains)

    def _sum_up(self) -> None:
        """Takes the held iterations, which are all in one space, and all of warm-up or all after it."""
        held, self._held = self._held, []
        places, transitions = np.array([at for at, _, _ in held]), [transition for _, transition, _ in held]
        checkpoints = self._problem.checkpoints
        chosen = np.flatnonzero(checkpoints[checkpoints.searchsorted(places)] == places)
        rows, self._frames = slice(self._frames, self._frames + len(chosen)), self._frames + len(chosen)
        is_counted = self._done >= self._problem.warmup
        if not (is_counted or self._recorder):
            return
        space, target = transitions[0].move.space, self._problem.target
        points = np.stack([position.points for _, _, position in held], axis=1)
        values = space.values(points.reshape(len(points), -1))
        shown = target.show(values).reshape(-1, *points.shape[1:])
        values = values.reshape(points.shape)
        if self._replayed is not None:
            self._replayed.append(self._columns(values, shown))
            return
        if self._recorder:
            self._recorder.add(values, shown, [transition.move for transition in transitions], chosen)
        accepted = np.array([transition.accepted for transition in transitions])
        log_density = np.array([position.log_density for _, _, position in held])
        if self._problem.is_annealing:
            self._best[rows] = self._highest_so_far(values, log_density)[chosen]
            self._heights[rows] = self._problem.target.height(log_density[chosen, 0])
        if not is_counted or self._problem.is_annealing:
            self._acceptance[rows] = self._recently(accepted.mean(axis=1))[chosen]
            return
        self._refuse_undefined(values, shown)
        reviewer = self._reviewer = self._reviewer or self._new_reviewer()
        self._counts[rows] = reviewer.history.count + chosen + 1
        means = reviewer.add(space, points, values, np.concatenate([shown, [accepted, log_density]]))[chosen]
        self._means[rows], self._acceptance[rows] = means[:, :ACCEPTED], means[:, ACCEPTED]
        if transitions[0].diverged is not None:
            diverged = np.array([transition.diverged for transition in transitions])
            self._divergences[rows] = reviewer.divergences + diverged.sum(axis=1).cumsum()[chosen]
            reviewer.divergences += int(np.count_nonzero(diverged))
            if self._recorder and diverged.any():
                iterations = np.maximum(np.maximum.accumulate(places), self._done + 1)[diverged.nonzero()[0]]
                self._recorder.add_divergent(iterations, values[:, diverged])

    def _new_reviewer(self) -> Reviewer:
        moves = self._problem.iterations * self.moves_per_iteration
        return Reviewer(self._problem, self._name, self._modes, self._starts, moves, self._stream.child(1))

    def _recently(self, rates: Array) -> Array:
        for index, rate in enumerate(rates.tolist()):
            earlier = rate if math.isnan(self._recent_acceptance) else self._recent_acceptance
            rates[index] = self._recent_acceptance = earlier + _RECENT * (rate - earlier)
        return rates

    def _highest_so_far(self, values: Array, log_density: Array) -> Array:
        rows = []
        for iteration, chain in enumerate(log_density.argmax(axis=1).tolist()):
            if log_density[iteration, chain] > self._highest[0]:
                self._highest = np.append(log_density[iteration, chain], values[:, iteration, chain])
            rows.append(self._highest)
        best = np.array(rows)
        best[:, 0] = self._problem.target.height(best[:, 0])
        return best

    def _refuse_undefined(self, values: Array, shown: Array) -> None:
        if np.isnan(shown.max()) and not self._problem.landscape.improper:
            row, iteration, chain = np.argwhere(np.isnan(shown))[0]
            label, place = self._problem.target.shown[row].label, self._problem.place(values[:, iteration, chain])
            raise SettingsError(f"{label} is undefined in a draw where {place}.", "show")

    def review(self) -> None:
        if self._reviewer and self._reviewer.history.count >= _LEAST_REVIEWED:
            with np.errstate(all="ignore"):
                self._reviews += (self._reviewer.review(self._done),)

    def recorded(self) -> Recorded:
        rows, seen = slice(self._frames), self._recorder
        history, nothing = self._reviewer and self._reviewer.history, np.empty((0, 0, 0))
        plotted = list(self._problem.plotted)
        return Recorded(
            sampler=self._name,
            cloud=seen.cloud[rows] if seen else nothing,
            starts=self._starts[plotted, : seen.cloud.shape[2] if seen else 0],
            refused=seen.refused[rows] if seen else nothing,
            moves=tuple(seen.moves) if seen else (),
            traces=seen.traces[rows] if seen else nothing,
            counts=self._counts[rows],
            means=self._means[rows],
            acceptance=self._acceptance[rows],
            divergences=self._divergences[rows],
            divergent=seen.divergent if seen else nothing,
            draws=history.draws[:, :ACCEPTED] if history else np.empty((0, self._means.shape[1], self._problem.chains)),
            stride=history.stride if history else 1,
            reviews=self._reviews,
            moves_per_iteration=self.moves_per_iteration,
            best=self._best[rows],
            heights=self._heights[rows],
        )
