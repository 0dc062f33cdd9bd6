"""From an unbounded coordinate to an unknown: through its bounds, or its place in a hierarchy.

A line θ ~ Normal(μ, τ) whose μ or τ is unknown makes a funnel if the data say little about θ, and so does the
non-centred θ = μ + τz if they say much. A guide is a pseudo-observation of θ, with precision q and centre y, that
stands in for the data. Then θ = μ + (y − μ)qs² + sz with s = (1/τ² + q)^(−1/2), so z is θ standardised by what the
prior and the guide say together. With q = 0 that is the non-centred form, and with a large q the centred one.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mcgui.language.distributions.families import FAMILIES
from mcgui.language.distributions.family import Family
from mcgui.language.reading.distribution import ONE
from mcgui.language.syntax.calls import family_function
from mcgui.language.tree import Apply, Name, Node, Number, apply
from mcgui.probability.posterior.joint.joint import Joint, Variable
from mcgui.probability.posterior.joint.laws import BOTTOM, TOP, ZERO, less, log, over, plus, times
from mcgui.probability.program.tape import Value

# Their last two parameters are a location and a scale.
_LOCATION_SCALE = ("Normal", "StudentT", "Cauchy", "Laplace", "Logistic", "Gumbel")
_MOST_LEVELS = 3  # of a hierarchy that are told apart when guides are fitted


@dataclass(frozen=True)
class Guide:
    precision: str  # the registers of q and y
    centre: str
    family: Family
    # For each element: θ, dθ/dz, (θ − μ)/τ and its derivative, and then any shape parameters of the family.
    parts: tuple[Value, ...]
    level: int  # 1, or more if it rests on other unknowns with guides


@dataclass(frozen=True)
class Transform:
    variable: Variable
    register: str  # of the free coordinate
    value: Node  # the unknown, from the free coordinate
    point: Node  # the free coordinate, from the unknown
    terms: tuple[Value, ...]  # the unknown's prior, with the Jacobian
    guide: Guide | None = None
    has_walls: bool = False


def transforms_of(joint: Joint) -> dict[str, Transform]:
    """Returns the transform of each unknown, by its register."""
    transforms: dict[str, Transform] = {}
    for variable in joint.ancestors(*map(Name, joint.variables)):
        transforms[variable.register] = _guided(joint, variable, transforms) or _bounded(joint, variable)
    return transforms


def _rests_on_counts(joint: Joint, *trees: Node) -> bool:
    """Returns whether a move of a discrete unknown would change these, and so move a continuous one with it."""
    return any(each.law.is_discrete for each in joint.unknowns_in(*trees))


def _usable(joint: Joint, end: Node, side: int) -> Node:
    """Returns a bound, or a looser one if a transform cannot be built on it."""
    if _rests_on_counts(joint, end):
        loosest = joint.interval(end)[side]
        end = Number(float(np.max(loosest) if side else np.min(loosest)))
    return end if joint.is_finite(end) else (BOTTOM, TOP)[side]


def _bounded(joint: Joint, variable: Variable) -> Transform:
    x = variable.value.tree
    if variable.law.is_discrete:
        return Transform(variable, variable.register, x, x, (variable.prior, *variable.fences))
    low, high = _usable(joint, variable.low, 0), _usable(joint, variable.high, 1)
    has_walls = (low, high) != (variable.low, variable.high)
    terms = (variable.prior, *(variable.fences if has_walls else ()))
    if (low, high) == (BOTTOM, TOP):
        return Transform(variable, variable.register, x, x, terms, None, has_walls)
    u = Name(joint.tape.register(variable.shape))
    jacobian: list[Node] = [u]
    if high == TOP:
        value, point = plus(low, apply("exp", u)), log(less(x, low))
    elif low == BOTTOM:
        value, point = less(high, apply("exp", u)), log(less(high, x))
    else:
        width = joint.stored(less(high, low))
        value, point = plus(low, times(width, apply("expit", u))), less(log(less(x, low)), log(less(high, x)))
        jacobian = [log(apply("expit", u)), log(apply("expit", apply("neg", u)))]
        jacobian += [log(width)] * bool(joint.unknowns_in(width))
    terms += tuple(joint.summed(term, variable.shape) for term in jacobian)
    return Transform(variable, u.name, value, point, terms, None, has_walls)


def _guided(joint: Joint, variable: Variable, earlier: dict[str, Transform]) -> Transform | None:
    law, shape = variable.law, variable.shape
    if (
        not variable.may_be_recentred
        or len(law.terms) != 1
        or variable.fences
        or _rests_on_counts(joint, *law.arguments)
    ):
        return None
    term = law.terms[0]
    is_logarithmic = term.call.op == "LogNormal" and term.shift is None
    if term.call.op not in _LOCATION_SCALE and not is_logarithmic:
        return None
    *shapes, location, scale = term.call.args
    mu = joint.stored(plus(term.shift or ZERO, ZERO if location == ZERO else times(term.scale or ONE, location)))
    tau = joint.stored(times(term.scale or ONE, scale))
    if not joint.unknowns_in(mu, tau):
        return None

    def stored(tree: Node) -> Node:
        return joint.tape.stored(Value(tree, shape))

    z, q, y = (Name(joint.tape.register(shape)) for _ in range(3))
    gain = stored(times(q, joint.stored(times(tau, tau))))  # of precision, over the prior's
    shrinkage = stored(apply("sqrt", plus(ONE, gain)))
    s = over(tau, shrinkage)
    pull = stored(times(less(y, mu), q, s))
    r = stored(over(plus(z, pull), shrinkage))  # (θ − μ)/τ, which a subtraction would lose where τ is tiny
    theta = stored(plus(mu, times(tau, r)))
    standard = Apply("Normal" if is_logarithmic else term.call.op, (*shapes, ZERO, ONE))
    parts = tuple(Value(part, shape) for part in (theta, s, r, over(ONE, shrinkage), *shapes))
    terms = log(family_function("d", r, standard)), times(Number(-0.5), apply("log1p", gain))
    guides = [earlier[each.register].guide for each in joint.ancestors(mu, tau)]
    level = min(1 + max((guide.level for guide in guides if guide), default=0), _MOST_LEVELS)
    x = variable.value.tree
    return Transform(
        variable,
        z.name,
        apply("exp", theta) if is_logarithmic else theta,
        less(over(less(log(x) if is_logarithmic else x, mu), s), pull),
        tuple(joint.summed(each, shape) for each in terms),
        Guide(q.name, y.name, FAMILIES[standard.op], parts, level),
    )
