"""Where chains start, and the first shape of their moves."""

import math

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.errors import SettingsError
from mcgui.base.streams import PILOT
from mcgui.experiments.chains.modes import Modes
from mcgui.experiments.chains.samplers.metric import Metric
from mcgui.experiments.chains.samplers.sampler import half_squares
from mcgui.probability.posterior.target import Space, Target

_LEAST_SHARE = 1e-3  # of the mass; a chain stuck in a lesser mode would withhold more than the mode can change
_MOST_HALVINGS = 30
_STEEPER, _SLACK = 3, 5  # a start may lie so many times as far down as a normal's would, and so much more
_PILOT_POINTS = 128
_NEARLY_NORMAL = 1.2  # the spread of the log ratio to a normal; regressions have under 1, and eight schools 6
_NUDGE = 1e-4  # sds, over which a change of coordinates is taken as linear
_INSIDE = 1e-9  # of the way to the mode; free coordinates put the very end of a range at infinity


def scattered(modes: Modes, rng: np.random.Generator, chains: int, spread: float) -> Array:
    """Returns values around every mode. Chains that cannot cross between modes will then be seen to disagree."""
    weights = np.where(modes.shares >= _LEAST_SHARE, np.sqrt(modes.shares), 0.0)
    # The golden ratio deals the chains out evenly however few they are, with the first at the main mode.
    places = np.arange(chains) * (math.sqrt(5) - 1) / 2 % 1
    chosen = weights.cumsum().searchsorted(places * weights.sum(), side="right")
    first = np.flatnonzero(weights)[:chains]
    chosen[: len(first)] = first
    z = spread * rng.standard_normal((modes.metrics[0].size, chains))
    lowest = modes.space.log_density(modes.points)[chosen] - _STEEPER * half_squares(z) - _SLACK
    for _ in range(_MOST_HALVINGS):
        points = modes.placed(chosen, z)
        if not (is_too_low := modes.space.log_density(points) < lowest).any():
            return modes.space.values(points)
        z[:, is_too_low] /= 2
    return modes.space.values(modes.points[:, chosen])


def overdispersion(target: Target) -> float:
    """Returns how many sds wide the starts lie. In many unknowns, a little in each is already far out."""
    return 1 + math.sqrt(2 / max(target.continuous, 2))


def with_typed_start(target: Target, space: Space, modes: Modes, values: Array) -> Array:
    """Returns the points at these values, except for the unknowns whose start is typed."""
    if not target.start:
        return space.points(values)
    typed = values.copy()
    typed[list(target.start)] = np.array([*target.start.values()])[:, None]
    if space is not target.own:
        size, inner = target.continuous, modes.space.values(modes.points[:, :1])
        is_on_end = ~np.isfinite(space.points(typed)[:size])
        typed[:size] += _INSIDE * is_on_end * (inner - typed)[:size]
    points = space.points(typed)
    possible = np.flatnonzero(is_possible := space.log_density(points) > -math.inf)
    if not len(possible):
        raise SettingsError(
            "The target is zero here, so a chain could not tell which way to go. Start inside it.", "start"
        )
    return np.where(is_possible, points, points[:, np.resize(possible, len(is_possible))])


def first_metric(modes: Modes, space: Space) -> Metric:
    """Returns the main mode's normal approximation, in the coordinates of `space`."""
    main = modes.metrics[0]
    if space is modes.space:
        return main
    nudges = _NUDGE * np.eye(main.size, main.size + 1, 1)
    points = space.points_from(modes.space, modes.around_main(nudges))[: main.size]
    root = (points[:, 1:] - points[:, :1]) / _NUDGE
    is_usable = np.isfinite(root).all() and np.linalg.slogdet(root)[0] != 0
    return Metric(points[:, :1], root if is_usable else np.eye(main.size))


def is_nearly_normal(modes: Modes) -> bool:
    """Returns whether the one mode's normal approximation is good, so that chains start almost where they belong."""
    if len(modes) > 1 or not (size := modes.metrics[0].size):
        return False
    z = PILOT.generator(22).standard_normal((size, _PILOT_POINTS))
    log_ratios = np.sort(modes.space.log_density(modes.around_main(z)) + half_squares(z))
    return bool(log_ratios[-_PILOT_POINTS // 10] - log_ratios[_PILOT_POINTS // 10] < _NEARLY_NORMAL * math.sqrt(size))
