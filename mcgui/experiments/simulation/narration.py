"""One run in words: the value of each line, and then of what is shown."""

import re
from collections.abc import Sequence

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.numbers import short, short_or_whole
from mcgui.experiments.simulation.runs import Simulated
from mcgui.language.syntax.notation import outside_brackets
from mcgui.language.writing import pretty, pretty_formula
from mcgui.probability.program.program import Shown

_DIGITS = 4
_MOST_ELEMENTS = 4  # of a vector; the plot of the run has the rest
_MOST_LINES = 6  # the last ones, which lead to the result


def _written(value: float | Array) -> str:
    if np.ndim(value) == 0:
        return short_or_whole(float(value), _DIGITS)
    elements = np.ravel(value).tolist()
    parts = [short(each, _DIGITS - 1) for each in elements[:_MOST_ELEMENTS]] + ["…"] * (len(elements) > _MOST_ELEMENTS)
    return f"[{', '.join(parts)}]"


def event_of(label: str) -> str:
    """Returns the hit of P(hit), which is what holds or fails in one run."""
    found = re.fullmatch(r"(?:P|Pr|E|mean)\s*[(\[](\0+)[)\]]", outside_brackets(label))
    return label[slice(*found.span(1))] if found else label


def narrate(shown: Sequence[Shown], state: Simulated, at: int) -> str:
    row = state.summaries[0].row(at)
    conditions = {event_of(each.label) for each in shown if each.is_condition}
    trace = [line for line in state.traces[row] if line.name not in conditions]
    parts = ["…"] * (len(trace) > _MOST_LINES)
    parts += [f"{pretty(line.name)} = {_written(line.value)}" for line in trace[-_MOST_LINES:]]
    named = {line.name for line in trace[-_MOST_LINES:]}
    results = []
    for each, summary in zip(shown, state.summaries, strict=False):
        if each.is_condition:
            results.append(f"{pretty_formula(event_of(each.label))} is {'true' if summary.latest[row] else 'false'}")
        elif each.label not in named:
            results.append(f"{pretty_formula(each.label)} = {_written(summary.latest[row])}")
    return f"Run {at:,}: {', so '.join(filter(None, (', '.join(parts), ' and '.join(results))))}."
