"""Builds a program from a model's text, as the Simulation tab does."""

from types import SimpleNamespace

import numpy as np

from mcgui.settings.scope import Scope


def program_of(model, show=None, data=None, **parameters):
    settings = SimpleNamespace(model=model, show=show, data=data)
    return Scope(settings, parameters).program("model", data="data", show="show")


def values_of(model, show=None, data=None, runs=40_000, **parameters):
    return program_of(model, show, data, **parameters).draw(np.random.default_rng(1), runs).values[0]
