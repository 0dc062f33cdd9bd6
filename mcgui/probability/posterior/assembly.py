"""Puts a target together from a joint density."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.streams import PILOT
from mcgui.language.writing import ProblemStatement
from mcgui.probability.posterior.blocks import discrete_blocks
from mcgui.probability.posterior.guesses import Guesses
from mcgui.probability.posterior.layout import Layout
from mcgui.probability.posterior.spaces import FreeSpace, OwnSpace
from mcgui.probability.posterior.summands import summands
from mcgui.probability.posterior.target import Space, Target
from mcgui.probability.posterior.transforms import transforms_of
from mcgui.probability.program.program import Shown
from mcgui.probability.program.tape import Value

_REFERENCE_POINTS = 64  # among which one is sought where the log density is small enough to keep its digits


def assemble(
    layout: Layout, guesses: Guesses, shown: Sequence[Shown], show: Sequence[Value], reading: ProblemStatement
) -> Target:
    """Returns the target. Its `height` gives the log density with all its constants."""
    joint, by_register = layout.joint, transforms_of(layout.joint)
    transforms = [by_register[each.register] for each in layout.variables]
    every_term = [*joint.terms, *(term for each in layout.variables for term in (each.prior, *each.fences))]

    def varying(terms: Sequence[Value]) -> list[Value]:
        return [term for term in terms if not joint.tape.is_constant(term)]

    terms, others = varying(every_term), varying(joint.terms)
    own = OwnSpace(layout, terms)
    transforms = [replace(each, terms=tuple(varying(each.terms))) for each in transforms]
    is_free = all(each.register == each.variable.register for each in transforms)
    free = own if is_free else FreeSpace(layout, others, transforms)
    choices = summands(joint, [*others, *(term for each in transforms for term in each.terms)])
    bare = [replace(each, terms=()) for each in transforms]
    has_walls = joint.has_walls or any(each.has_walls for each in transforms)
    return Target(
        layout.unknowns,
        own,
        free,
        tuple(shown),
        layout.outputs(show),
        partial(guesses.within_walls, own) if has_walls else guesses,
        reading,
        work=free.kernel.work,
        has_walls=has_walls,
        summands=tuple(FreeSpace(layout, chosen, bare, steps) for chosen, steps in choices),
        discrete_blocks=tuple(discrete_blocks(layout, terms)),
        height=_with_constants(own, layout.outputs(every_term), guesses),
    )


def _with_constants(own: Space, terms: Callable[[Array], Array], guesses: Guesses) -> Callable[[Array], Array]:
    """Returns a function that gives back to a log density the constants that were dropped for speed."""

    @cache
    def dropped() -> float:
        values = guesses.within_walls(own, PILOT.generator(11), _REFERENCE_POINTS)
        logs = own.log_density(values)
        best = int(np.abs(logs).argmin())
        return float(terms(values[:, [best]]).sum()) - float(logs[best])

    return lambda logs: logs + dropped()
