"""Holds typed conditionals against the target."""

import numpy as np

from mcgui.base.errors import SettingsError
from mcgui.base.streams import PILOT
from mcgui.experiments.chains.modes import Modes
from mcgui.experiments.chains.samplers.gibbs import Gibbs, redrawn
from mcgui.experiments.chains.starts import first_metric, scattered
from mcgui.language.writing import pretty
from mcgui.probability.posterior.target import Target

_POINTS = 256
# Mean sizes of the log ratio. An sd rounded to two digits gives up to 0.03, and one that is a tenth out gives 0.13.
_EXACT, _ROUNDED = 1e-6, 0.06


def are_exact(target: Target, modes: Modes) -> bool:
    """Returns whether the conditionals are the target's to the last digit. Refuses one that is more than rounded."""
    rng, gibbs = PILOT.generator(20), Gibbs(target, target.own, first_metric(modes, target.own))
    position, misfits = gibbs.at(scattered(modes, rng, _POINTS, 1.0)), [0.0]
    for law in target.conditionals:
        proposed, log_ratio = redrawn(gibbs, rng, position, law)
        misfits.append(float(np.fmin(np.abs(log_ratio), 1).mean()) / np.sqrt(len(law.rows)))
        if misfits[-1] > _ROUNDED:
            name = pretty(target.unknowns[law.rows[0]].name)
            raise SettingsError(
                f"“{law.text}” is not the target's distribution of {name} given the others. Check its numbers: Normal "
                f"takes an sd, and Gamma a rate. Without this line, {name} is drawn numerically.",
                "conditionals",
            )
        position = proposed.where(np.isfinite(log_ratio), position)
    return max(misfits) < _EXACT
