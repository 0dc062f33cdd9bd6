"""Thin strips of several variables, such as x1 < 0.001, which evenly spread draws may all miss.

The formula says where they are. The jump into each is a floor under the error, until the draws resolve it.
"""

from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array, Counts
from mcgui.base.streams import PILOT
from mcgui.language.tree import descend, names_in
from mcgui.reference.breakpoints import find_breakpoints
from mcgui.reference.floors.cells import as_uniforms, root_mean_square
from mcgui.reference.integrand import Integrand

_THIN = 0.01
_MOST = 8  # in each variable
_PROBES = 64


@dataclass(frozen=True)
class NarrowJump:
    width: float  # its share of the draws
    jump: float  # the root mean square, against what lies beside it


def find_narrow_jumps(integrand: Integrand) -> tuple[NarrowJump, ...]:
    if integrand.dimensions == 1 or not integrand.jumps:
        return ()
    narrow_jumps, steps = [], [part for part in descend(integrand.formula.tree) if integrand.is_step(part)]
    for index, axis in enumerate(integrand.region.axes):
        if axis.names or axis.discrete or not (own := [step for step in steps if names_in(step) == {axis.name}]):
            continue
        low, high = map(float, axis.bounds({}))
        edges = np.union1d([0.0, 1.0], as_uniforms(axis, find_breakpoints(own, axis.name, low, high)))
        for piece in np.flatnonzero(np.diff(edges) < _THIN)[:_MOST]:
            start, width = edges[piece], edges[piece + 1] - edges[piece]
            u = PILOT.generator(5).uniform(0.001, 0.999, (integrand.dimensions, _PROBES))
            u[index] = start + width / 2
            inside = integrand.at(u)
            u[index] += width if start < 0.5 else -width
            jump = root_mean_square(np.nan_to_num(inside - integrand.at(u)), np.full(_PROBES, 1 / _PROBES))
            narrow_jumps.append(NarrowJump(float(width), jump))
    return tuple(narrow_jumps)


def narrow_jump_floor(narrow_jumps: tuple[NarrowJump, ...], cells: Counts, draws: Counts) -> Array:
    """The standard error that strips thinner than a cell give `draws` draws."""
    errors = [
        narrow_jump.jump * np.sqrt(narrow_jump.width / draws) * (narrow_jump.width * cells < 1)
        for narrow_jump in narrow_jumps
    ]
    return np.asarray(np.hypot.reduce([np.zeros(len(cells)), *errors]))
