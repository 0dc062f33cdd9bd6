"""The experiments, in the order of their tabs. Most import their model in `build`, so that mcgui starts sooner."""

from mcgui.experiments.accept_reject import AcceptReject
from mcgui.experiments.bayes import Bayes
from mcgui.experiments.chains import Chains
from mcgui.experiments.classifiers import Classifiers
from mcgui.experiments.distributions import Distributions
from mcgui.experiments.integration import Integration
from mcgui.experiments.simulation import Simulation
from mcgui.experiments.walk import Walk
from mcgui.study.settings import ExperimentSettings

__all__ = [
    "EXPERIMENTS",
    "AcceptReject",
    "Bayes",
    "Chains",
    "Classifiers",
    "Distributions",
    "Integration",
    "Simulation",
    "Walk",
]

EXPERIMENTS: dict[str, type[ExperimentSettings]] = {
    each.experiment: each
    for each in (Integration, Bayes, AcceptReject, Walk, Chains, Simulation, Distributions, Classifiers)
}
