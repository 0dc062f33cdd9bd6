"""A workbench for Monte Carlo methods. Importing it loads no Qt."""

from mcgui.api import Result, run
from mcgui.base.errors import SettingsError
from mcgui.experiments import AcceptReject, Bayes, Chains, Classifiers, Distributions, Integration, Simulation, Walk
from mcgui.files.atomic import SaveError
from mcgui.files.examples import example
from mcgui.files.experiment import load
from mcgui.statistics.estimate import Estimate

__all__ = [
    "AcceptReject",
    "Bayes",
    "Chains",
    "Classifiers",
    "Distributions",
    "Estimate",
    "Integration",
    "Result",
    "SaveError",
    "SettingsError",
    "Simulation",
    "Walk",
    "example",
    "load",
    "run",
]
