"""What the rules need to know of a variable's range or law."""

import math
from collections.abc import Hashable, Mapping

from mcgui.base.arrays import Range
from mcgui.language.tree import Node, substitute
from mcgui.probability.region import Axis, Random, Span


def fixed_length(axis: Axis) -> float | None:
    """Returns the signed length of a finite range with constant ends."""
    if isinstance(axis, Random) or axis.start.constant is None or axis.stop.constant is None:
        return None
    length = axis.stop.constant - axis.start.constant
    return length if math.isfinite(length) else None


def plain_law(axis: Axis) -> tuple[str, list[float]] | None:
    """Returns the family's name and parameters, for a fixed law that is neither moved nor a mixture."""
    if isinstance(axis, Span) or axis.names or len(axis.law.components) > 1 or axis.law.components[0].moved:
        return None
    component = axis.law.components[0]
    return component.family.name, [float(value) for value in component.parameters({})]


def flat_range(axis: Axis) -> tuple[Range, float] | None:
    """Returns the ends and the density of a fixed, rising range or a uniform law."""
    if isinstance(axis, Span):
        start, stop = axis.start.constant, axis.stop.constant
        return ((start, stop), 1.0) if start is not None and stop is not None and start < stop else None
    match plain_law(axis):
        case "Uniform", [low, high]:
            return (low, high), 1 / (high - low)
    return None


def signature(axis: Axis, renamed: Mapping[str, Node]) -> Hashable:
    """Returns a key that variables with the same range or law share."""
    if isinstance(axis, Span):
        return substitute(axis.start.tree, renamed), substitute(axis.stop.tree, renamed)
    return tuple(
        (part.family.name, part.weight, *(substitute(f.tree, renamed) for f in (*part.args, part.shift, part.scale)))
        for part in axis.law.components
    )
