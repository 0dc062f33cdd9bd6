"""Builds targets of Markov chains for tests."""

from dataclasses import fields
from types import SimpleNamespace

import numpy as np

from mcgui.settings.scope import Scope
from mcgui.settings.targets import TargetTexts

SCHOOLS = "y = [28, 8, -3, 7, -1, 1, 18, 12]; s = [15, 10, 16, 11, 9, 11, 10, 18]\n"
CENTRED = SCHOOLS + "mu ~ Normal(0, 5); tau ~ HalfCauchy(5); theta[1..8] ~ Normal(mu, tau); y ~ Normal(theta, s)"


def scope_of(parameters=None, **texts):
    unset = {field.name: None for field in fields(TargetTexts)}
    return Scope(SimpleNamespace(**unset | texts), parameters or {})


def built(model=None, maximised=False, parameters=None, **texts):
    return scope_of(parameters, model=model, **texts).target(maximised)


def rng(seed=1):
    return np.random.default_rng(seed)


def column(*values):
    return np.array(values, dtype=float)[:, None]


def table(**columns):
    return "\n".join([",".join(columns), *(",".join(map(str, row)) for row in zip(*columns.values(), strict=True))])
