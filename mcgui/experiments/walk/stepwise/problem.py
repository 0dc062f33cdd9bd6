"""A walk as it was asked for: what moves it, what stops it, and what it shows."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from mcgui.base.errors import SettingsError
from mcgui.experiments.walk.rules import Brownian, Rule
from mcgui.experiments.walk.stepwise.movers import BuiltInMotion, Motion, TypedMotion
from mcgui.language.model_writing import one_below_another
from mcgui.probability.program.rules.recurrence import Recurrence
from mcgui.settings.scope import Scope

_ON_A_LINE = {"x": "x", "y": "0", "r": "abs(x)"}
_IN_A_PLANE = {"x": "x", "y": "y", "r": "sqrt(x^2 + y^2)"}


@dataclass(frozen=True)
class Problem:
    """Two are equal if they are the same walk, however many walkers take it and however it is drawn."""

    key: tuple[object, ...]
    steps: int
    recurrence: Recurrence = field(compare=False)
    motion: Motion = field(compare=False)
    built_in: Rule | None = field(default=None, compare=False)

    @property
    def unit(self) -> str:
        return " (μm)" if isinstance(self.built_in, Brownian) else ""

    @property
    def has_own_rule(self) -> bool:
        """Returns whether the recurrence's rule has the walk's distribution."""
        return self.built_in is None or self.built_in.typed is not None


def _key(scope: Scope, *rule: object) -> tuple[object, ...]:
    settings = scope.settings.values()
    return *rule, settings.get("stop"), settings.get("show"), *scope.values.items()


def typed_problem(scope: Scope, start: str, rule: str, steps: int) -> Problem:
    recurrence = scope.recurrence(start, rule)
    return Problem(_key(scope, start, rule), steps, recurrence, TypedMotion(recurrence))


def built_in_problem(scope: Scope, rule: Rule, steps: int) -> Problem:
    offered, start = (_ON_A_LINE, "x = 0") if rule.dimensions == 1 else (_IN_A_PLANE, "x = 0; y = 0")
    if taken := sorted(offered.keys() & scope.values.keys()):
        raise SettingsError(f"{taken[0]} says where a walker is. Give this parameter another name.", "parameters")
    # The model takes its own steps, so where it has no typed rule the recurrence need only name the state.
    recurrence = scope.recurrence(start, rule.typed or "x = x; y = y", offered)
    reading = one_below_another([rule.reading, recurrence.reading]) if recurrence.stop else rule.reading
    recurrence = replace(recurrence, reading=reading)
    return Problem(_key(scope, rule), steps, recurrence, BuiltInMotion(rule, steps), rule)
