"""The highlighted walker's move in words: what was drawn, what each line made of it, and whether it stopped."""

import numpy as np

from mcgui.base.numbers import short_or_whole, told_apart
from mcgui.experiments.walk.highlight import until
from mcgui.experiments.walk.step import step_in_words
from mcgui.experiments.walk.stepwise.problem import Problem
from mcgui.experiments.walk.stepwise.run import Progress
from mcgui.language.tree import Name
from mcgui.language.writing import pretty
from mcgui.probability.program.rules.recurrence import Move, Recurrence
from mcgui.probability.program.steps import Call, Sample

_MOST_DRAWS, _MOST_CHANGES = 2, 3  # there is one line for it all


def narrate(problem: Problem, state: Progress, at: int, highlighted: int) -> str:
    assert state.recording
    move = next(move for move in reversed(state.recording.moves) if move.step <= at)
    walker, variables = f"walker {highlighted + 1:,}", problem.recurrence.variables[:_MOST_CHANGES]
    if move.step < at:
        place = ", ".join(f"{pretty(name)} = {short_or_whole(move.after[name])}" for name in variables)
        return f"At step {move.step:,}, {walker} stopped with {place}."
    ending = " It stops." * bool(state.stopped_at[highlighted] == at)
    if problem.built_in:
        places = [[*move.before.values()], [*move.after.values()]]
        if tuple(state.recording.cloud) == variables:
            path = until(state.recording.path, at)[-3:]
            places = path[path[:, 0] == at - 2, 1:].tolist() + places
        return f"Step {at:,}: {walker} {step_in_words(problem.built_in, places)}.{ending}"
    changes = ", ".join(_change(name, move) for name in variables)
    drawn = _drawn(problem.recurrence, move)
    return f"Step {at:,}, {walker}: {f'{drawn}; ' * bool(drawn)}{changes}.{ending}"


def _change(name: str, move: Move) -> str:
    before, after = move.before[name], move.after[name]
    if before == after:
        return f"{pretty(name)} stays {short_or_whole(after)}"
    ends = short_or_whole(before), short_or_whole(after)
    return f"{pretty(name)} = {' → '.join(told_apart(before, after) if ends[0] == ends[1] else ends)}"


def _drawn(recurrence: Recurrence, move: Move) -> str:
    """Returns the rule's own names with their values, and each draw that has no name."""
    registers = recurrence.replay(move)
    lines = [line for line in recurrence.lines if line.name not in recurrence.state]
    named = {line.value.tree: line.name for line in lines}
    # A Categorical is made from a uniform, which would only puzzle.
    categories = [step for step in recurrence.rule_steps if isinstance(step, Call) and step.op == "category"]
    hidden, parts = {name for step in categories for name in step.uses}, []
    for step in recurrence.rule_steps:
        if np.ndim(value := registers[step.register]) > 1 or (isinstance(step, Sample) and step.register in hidden):
            continue
        if Name(step.register) in named:
            parts.append(f"{pretty(named[Name(step.register)])} = {short_or_whole(value.item())}")
        elif isinstance(step, Sample) and not any(line.statement.place == step.place for line in lines):
            parts.append(f"{step.terms[0].call.op} gives {short_or_whole(value.item())}")
    return ", ".join(parts[:_MOST_DRAWS] + ["…"] * (len(parts) > _MOST_DRAWS))
