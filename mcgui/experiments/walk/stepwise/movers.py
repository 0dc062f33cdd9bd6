"""What moves one cohort of walkers: a typed rule, or the steps of a built-in model."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import Protocol

import numpy as np

from mcgui.base.arrays import Array, Indices
from mcgui.base.caching import cached_property
from mcgui.base.streams import Stream
from mcgui.experiments.walk.rules import Rule, Steps, accumulate_rows
from mcgui.experiments.walk.simulation import CLOUD, first_headings, tile_columns, tile_length, turned
from mcgui.experiments.walk.stepwise.faults import start_error
from mcgui.probability.program.program import value_in
from mcgui.probability.program.rules.additive import additive_rule
from mcgui.probability.program.rules.recurrence import Recurrence
from mcgui.probability.program.rules.spans import Span, SpanRule
from mcgui.probability.program.steps import run_steps
from mcgui.study.sequential import split_runners

_KEPT_TILES = 32  # of 4 MB at most; a larger crowd draws a tile again for each stage that reaches into it
_BUILT_IN_SPAN = 1 << 16  # positions


class Mover(Protocol):
    walkers: slice

    def start(self) -> dict[str, Array]: ...

    def longest(self, done: int, going: int) -> int:
        """Returns the most steps that the next span may have."""

    def move(self, state: Mapping[str, Array], going: Indices, done: int, steps: int) -> Span: ...

    def move_again(self, state: Mapping[str, Array], going: Indices, done: int, steps: int) -> Span:
        """Returns the last span with the same draws, and with care where a formula overflows only on its way."""

    def leap(self, state: Mapping[str, Array], steps: int) -> dict[str, Array] | None:
        """Returns the state that spans would reach after so many steps, if it can be had without those between."""


class Motion(Protocol):
    def movers(self, walkers: int, stream: Stream) -> list[Mover]: ...


class TypedMotion:
    def __init__(self, recurrence: Recurrence) -> None:
        self.recurrence, self.rule = recurrence, SpanRule(recurrence)
        self.additive_rule = additive_rule(recurrence)

    @cached_property
    def careful_rule(self) -> SpanRule:
        return SpanRule(self.recurrence, is_careful=True)

    def movers(self, walkers: int, stream: Stream) -> list[Mover]:
        return [_TypedMover(self, part, stream.generator(part.start)) for part in split_runners(walkers, CLOUD)]


class _TypedMover:
    def __init__(self, motion: TypedMotion, walkers: slice, rng: np.random.Generator) -> None:
        self._motion, self.walkers, self._rng = motion, walkers, rng
        self._size = walkers.stop - walkers.start
        # The walkers on show keep their noise whoever stops, so that their paths hold still as a boundary is dragged.
        self._keeps_noise = walkers.start == 0
        self._before_span = rng.bit_generator.state

    def start(self) -> dict[str, Array]:
        recurrence, state = self._motion.recurrence, {}
        registers = run_steps(recurrence.start_steps, dict(recurrence.constants), self._rng, self._size)
        for name, value in recurrence.start_values.items():
            state[name] = np.full(self._size, value_in(registers, value), dtype=float)
            if (undefined := np.isnan(state[name])).any():
                raise start_error(recurrence, name, registers, int(undefined.argmax()))
        return state

    def longest(self, done: int, going: int) -> int:
        return self._motion.rule.longest(self._size if self._keeps_noise else going)

    def _span(self, rule: SpanRule, state: Mapping[str, Array], going: Indices, done: int, steps: int) -> Span:
        return rule.run(state, done, steps, self._rng, (going, self._size) if self._keeps_noise else None)

    def move(self, state: Mapping[str, Array], going: Indices, done: int, steps: int) -> Span:
        self._before_span = self._rng.bit_generator.state
        return self._span(self._motion.rule, state, going, done, steps)

    def move_again(self, state: Mapping[str, Array], going: Indices, done: int, steps: int) -> Span:
        self._rng.bit_generator.state = self._before_span
        return self._span(self._motion.careful_rule, state, going, done, steps)

    def leap(self, state: Mapping[str, Array], steps: int) -> dict[str, Array] | None:
        rule = self._motion.additive_rule
        return rule.leap(state, steps, self.longest(0, self._size), self._rng) if rule else None


class BuiltInMotion:
    def __init__(self, rule: Rule, steps: int) -> None:
        self._rule, self._steps = rule, steps

    def movers(self, walkers: int, stream: Stream) -> list[Mover]:
        tiles = _Tiles(self._rule, self._steps, walkers, stream)
        headings = first_headings(self._rule, walkers, stream)
        return [_BuiltInMover(tiles, part, headings[part]) for part in tile_columns(walkers)]


class _Tiles:
    """The same tiles of steps that the model takes without `stop` and `show`, so that the paths are the same."""

    def __init__(self, rule: Rule, steps: int, walkers: int, stream: Stream) -> None:
        self.rule, self.length = rule, (length := tile_length(walkers))

        @lru_cache(maxsize=_KEPT_TILES if walkers > CLOUD else 1)
        def tile(index: int, first: int, size: int) -> Steps:
            return rule.steps(stream.generator(index, first), (min(length, steps - index * length), size))

        self.tile = tile


class _BuiltInMover:
    def __init__(self, tiles: _Tiles, walkers: slice, headings: Array) -> None:
        self._tiles, self.walkers, self._headings = tiles, walkers, headings
        self._size, self._names = walkers.stop - walkers.start, "xy"[: tiles.rule.dimensions]

    def start(self) -> dict[str, Array]:
        return {name: np.zeros(self._size) for name in self._names}

    def longest(self, done: int, going: int) -> int:
        return min(self._tiles.length - done % self._tiles.length, _BUILT_IN_SPAN // going)

    def move(self, state: Mapping[str, Array], going: Indices, done: int, steps: int) -> Span:
        index, first = divmod(done, self._tiles.length)
        tile = self._tiles.tile(index, self.walkers.start, self._size)
        parts = [part[first : first + steps] for part in (tile.x, tile.y) if part is not None]
        moves = np.array([part if len(going) == self._size else part.take(going, axis=1) for part in parts], float)
        if tile.turn is not None:
            moves = turned(moves, self._headings[going])
            if first + steps == len(tile.x):
                self._headings = (self._headings + tile.turn) % (2 * np.pi)
        if self._tiles.rule.drawn_length != 1:
            moves *= self._tiles.rule.drawn_length
        for name, rows in zip(self._names, moves, strict=True):
            rows[0] += state[name]
            accumulate_rows(rows)
        return Span(dict(zip(self._names, moves, strict=True)), {})

    def move_again(self, state: Mapping[str, Array], going: Indices, done: int, steps: int) -> Span:
        raise AssertionError("The steps of a built-in model are finite.")

    def leap(self, state: Mapping[str, Array], steps: int) -> None:
        return None
