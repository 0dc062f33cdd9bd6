"""Keeps what the plots need of each checkpoint."""

from dataclasses import replace

import numpy as np

from mcgui.base.arrays import Array, Counts
from mcgui.experiments.chains.problem import Problem
from mcgui.experiments.chains.state import MOST_IN_CLOUD, MOST_OF_MOVE, MOST_TRACED, MOST_TRACED_CHAINS, Move

_MOST_DIVERGENT = 400


def _trimmed(move: Move) -> Move:
    rows, points = move.path.shape
    if move.path.size > MOST_OF_MOVE and points > 2:
        kept = np.linspace(0, points - 1, max(2, MOST_OF_MOVE // rows)).round().astype(int)
        return replace(move, path=move.path[:, kept], slices=move.slices[:1])
    return replace(move, root=None, centre=None) if move.root is not None and move.root.size > MOST_OF_MOVE else move


class Recorder:
    """Rows are filled in order and never changed, so states share them."""

    def __init__(self, problem: Problem) -> None:
        frames, target = len(problem.checkpoints), problem.target
        self.plotted = list(problem.plotted)
        self.cloud = np.empty((frames, len(self.plotted), min(problem.chains, MOST_IN_CLOUD)))
        self.refused = np.full((frames, len(self.plotted)), np.nan)
        self.traces = np.empty((frames, min(len(target.shown), MOST_TRACED), min(problem.chains, MOST_TRACED_CHAINS)))
        self.moves: list[Move] = []
        self.divergent = np.empty((0, 1 + len(self.plotted)))

    def add(self, values: Array, shown: Array, moves: list[Move], chosen: Counts) -> None:
        """Takes (row, iteration, chain) of both kinds, of which the chosen iterations are checkpoints."""
        rows = slice(len(self.moves), len(self.moves) + len(chosen))
        self.cloud[rows] = values[self.plotted][:, chosen, :MOST_IN_CLOUD].transpose(1, 0, 2)
        self.traces[rows] = shown[:MOST_TRACED, chosen, :MOST_TRACED_CHAINS].transpose(1, 0, 2)
        moves = [_trimmed(moves[index]) for index in chosen.tolist()]
        if refused := [index for index, move in enumerate(moves) if not move.accepted]:
            points = np.array([moves[index].path[:, -1] for index in refused]).T
            self.refused[rows][refused] = moves[0].space.values(points)[self.plotted].T
        self.moves += moves

    def add_divergent(self, places: Counts, values: Array) -> None:
        if len(self.divergent) < _MOST_DIVERGENT:
            self.divergent = np.vstack([self.divergent, np.vstack([places, values[self.plotted]]).T])[:_MOST_DIVERGENT]
