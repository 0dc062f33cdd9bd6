"""The samplers, by their public names."""

from mcgui.experiments.chains.samplers.annealing import Annealing
from mcgui.experiments.chains.samplers.gibbs import Gibbs
from mcgui.experiments.chains.samplers.hastings import Hastings
from mcgui.experiments.chains.samplers.hmc import Hamiltonian
from mcgui.experiments.chains.samplers.independence import Independence
from mcgui.experiments.chains.samplers.langevin import Langevin
from mcgui.experiments.chains.samplers.metropolis import Metropolis
from mcgui.experiments.chains.samplers.sampler import Sampler
from mcgui.experiments.chains.samplers.slice import SliceSampler

SAMPLERS: dict[str, type[Sampler]] = {
    "metropolis": Metropolis,
    "independence": Independence,
    "gibbs": Gibbs,
    "slice": SliceSampler,
    "langevin": Langevin,
    "hmc": Hamiltonian,
    "annealing": Annealing,
    "hastings": Hastings,
}
LABELS = {name: sampler.label for name, sampler in SAMPLERS.items()}
ALIASES = {
    **dict.fromkeys(("Metropolis-Hastings", "MH", "random walk", "random-walk Metropolis"), "metropolis"),
    "MALA": "langevin",
    "Hamiltonian Monte Carlo": "hmc",
    "simulated annealing": "annealing",
}
