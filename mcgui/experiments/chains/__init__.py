"""Markov chains on a typed target, or on the posterior of a model with data."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from mcgui.base.errors import SettingsError, naming
from mcgui.experiments.chains.modes import Modes
from mcgui.experiments.chains.problem import Problem, default_lengths, typed_laws
from mcgui.experiments.chains.samplers.table import ALIASES, LABELS
from mcgui.experiments.chains.starts import is_nearly_normal
from mcgui.language.writing import pretty
from mcgui.probability.posterior.target import Target
from mcgui.reference.posterior.landscape import explore
from mcgui.reference.posterior.mode import Landscape
from mcgui.settings.fields import refuse_idle, setting, with_own_domain
from mcgui.settings.kinds import Choice, Choices, Count, DataTable, ModelText, Quantity, Text, chosen
from mcgui.settings.scope import Scope, scopes_of
from mcgui.settings.slider import Slider
from mcgui.settings.variants import Comparable
from mcgui.study.model import AnyModel
from mcgui.study.settings import MonteCarloSettings, precision_setting

_OWN_SETTINGS = {"target": ("target", "over"), "model": ("model", "data")}
_DEFAULT_TARGET = {"target": "exp(-(x^2 - x y + y^2)/1.5)", "over": "x, y in R"}
_DEFAULT_MODEL = (
    "y = [4.1, 5.6, 6.9, 3.8, 5.2, 7.1, 4.4, 5.1]\nmu ~ Normal(0, 10)\nsigma ~ Exponential(1)\ny ~ Normal(mu, sigma)"
)
_SAMPLER_SETTINGS = {"proposal": ("independence", "hastings"), "conditionals": ("gibbs",)}
_NOT_FOR_ANNEALING = ("show", "warmup", "precision")
_ITERATIONS_FOR_PRECISION = 10**6  # the default cap, high so that it is usually the precision that ends the run
_MOST_NUMBERS = 256_000  # chains × unknowns, which bounds the memory
_MOST_NUMBERS_IN_ALL = 2 * _MOST_NUMBERS  # of all samplers and panels; each keeps up to 1.5 kB for every one


@dataclass(frozen=True, kw_only=True, repr=False)
class Chains(MonteCarloSettings):
    """Samples `target`, or the posterior of `model`, by many independent Markov chains."""

    experiment = "chains"
    title = "Markov chains"
    why_replays_differ = "Another kind of computer rounds differently, which can send chains down other, valid paths."

    problem: str = setting(
        Choice(options={"target": "A density", "model": "A model with data"}), "Sample from", "What the chains explore."
    )
    target: str | None = setting(
        Comparable(takes_range=True), "Target", "A formula proportional to the density, or a distribution."
    )
    over: str | None = setting(Text("x in R"), "Over", "The target's variables and their ranges.")
    model: str | None = setting(ModelText(), "Model", "Priors and likelihoods with ~, and definitions with =.")
    data: str | None = setting(DataTable(), "Data", "A table. Each column is a vector that the model can use.")
    show: str | None = setting(Text("every unknown"), "Show", "Formulas or conditions, split by ;.", folded=True)
    sampler: str = setting(
        Choices(options=LABELS, aliases=ALIASES, alone="annealing"),
        "Samplers",
        "Several run side by side, at equal cost.",
        captioned=True,
    )
    scale: float | str | None = setting(
        Quantity("tuned", least=1e-100, most=1e100, slider=Slider(0.01, 100, log=True)),
        "Proposal scale",
        "The sd of a proposal, a leapfrog step, or a slice's first width. Without one, warm-up tunes it.",
    )
    proposal: str | None = setting(
        Comparable("fitted in warm-up"),
        "Proposal",
        "A distribution, or a line for each unknown. For Hastings it may use them, as Uniform(x - 1, x + 1) does.",
        captioned=True,
    )
    conditionals: str | None = setting(
        ModelText("found numerically"),
        "Conditionals",
        "For Gibbs: lines such as x ~ Normal(0.9 y, 0.44).",
        captioned=True,
    )
    start: str | None = setting(
        Text("scattered"), "Start", "Of every chain, as in x = 3; y = 0. A click sets it.", folded=True, captioned=True
    )
    chains: int = setting(Count(most=4096), "Chains", "Independent chains.", 256, captioned=True)
    iterations: int | None = setting(Count("automatic", most=10**9), "Iterations", "Of each chain, after warm-up.")
    warmup: int | None = setting(
        Count("automatic", least=0, most=10**9),
        "Warm-up",
        "Iterations that tune the sampler, and do not count.",
        folded=True,
    )
    precision: float | str | None = precision_setting()

    def complete(self, given: dict[str, Any]) -> dict[str, Any]:
        typed, given = given, with_own_domain(super().complete(given), "target")
        problem = given.setdefault("problem", "model" if given.keys() & {"model", "data"} else "target")
        for other, names in _OWN_SETTINGS.items():
            for name in names if other != problem else ():
                refuse_idle(given, name, f"This belongs to a {other}, and the chains sample a {problem}. Remove one.")
        if problem == "model":
            given.setdefault("model", _DEFAULT_MODEL)
        elif "target" not in given:
            given = _DEFAULT_TARGET | given
        implied = [owners[0] for name, owners in _SAMPLER_SETTINGS.items() if name in given]
        samplers = chosen(
            given.setdefault("sampler", ", ".join(implied) or ("hmc" if problem == "model" else "metropolis"))
        )
        for name, owners in _SAMPLER_SETTINGS.items():
            if {*owners}.isdisjoint(samplers):
                refuse_idle(
                    given, name, f"This belongs to the sampler {' or '.join(owners)}. Choose that, or remove this."
                )
        if not _takes_scale(samplers, "proposal" in given):
            refuse_idle(typed, "scale", "No chosen sampler has a scale. Remove it, or choose metropolis.")
            given.pop("scale", None)  # a parameter of that name is the target's
        if "annealing" in samplers:
            if len(samplers) > 1:
                raise SettingsError(
                    "Annealing seeks a maximum, and the others draw a sample. Choose it alone.", "sampler"
                )
            for name in _NOT_FOR_ANNEALING:
                refuse_idle(given, name, "Annealing only seeks the maximum, so it has no use for this. Remove it.")
        if given.get("band") == "path":
            refuse_idle(given, "band", "The draws of a chain depend on each other, so there is no whole-path band.")
        return given

    def applies(self, name: str) -> bool:
        samplers = chosen(self.sampler)
        if name in _SAMPLER_SETTINGS:
            return any(owner in samplers for owner in _SAMPLER_SETTINGS[name])
        if name == "scale":
            return _takes_scale(samplers, bool(self.proposal))
        if name in _NOT_FOR_ANNEALING:
            return "annealing" not in samplers
        return name != "band" and all(
            name not in names for other, names in _OWN_SETTINGS.items() if other != self.problem
        )

    def build(self, scope: Scope) -> AnyModel:
        from mcgui.experiments.chains.model import ChainsModel

        target = scope.target(maximised=self.sampler == "annealing")
        if "independence" in chosen(self.sampler) and any(law.is_relative for law in target.proposal):
            raise SettingsError(
                "An independent proposal cannot depend on an unknown. Choose the sampler hastings instead.", "proposal"
            )
        samplers, remarks = _able_samplers(chosen(self.sampler), target)
        _check_chains(self.chains, max(len(target.unknowns), len(target.shown)), len(samplers) * scope.panels)
        with naming(self.problem):
            landscape = explore(target)
        warmup, iterations = self._lengths(scope, samplers, target, landscape)
        if self.warmup is not None or self.sampler == "annealing":
            warmup = self.warmup or 0
        problem = Problem(
            target,
            landscape,
            samplers,
            self.chains,
            warmup,
            self.iterations or (_ITERATIONS_FOR_PRECISION if self.precision else iterations),
            scope.optional_number("scale"),
            is_model=self.problem == "model",
            is_one_of_many=scope.is_one_of_many,
        )
        return ChainsModel(problem, scope.optional_number("precision"), remarks)

    def _lengths(
        self, scope: Scope, samplers: tuple[str, ...], target: Target, landscape: Landscape
    ) -> tuple[int, int]:
        """Returns the default warm-up and iterations. Cases share the longest that a variant starts with."""
        if not scope.is_one_of_many:
            is_easy = not target.start and is_nearly_normal(Modes(landscape))
            return default_lengths(samplers, target, self.chains, is_easy)
        return _shared_lengths(scope.whole)


@lru_cache(maxsize=2)  # every case asks
def _shared_lengths(whole: Chains) -> tuple[int, int]:
    scopes, lengths = scopes_of(whole), [(0, 1)]
    for scope in (each for each in scopes if each.values == scopes[0].values):
        with suppress(SettingsError):  # reported when that case is built
            target = scope.target(maximised=whole.sampler == "annealing")
            samplers = _able_samplers(chosen(whole.sampler), target)[0]
            lengths.append(default_lengths(samplers, target, whole.chains, is_easy=False))
    return max(warmup for warmup, _ in lengths), max(iterations for _, iterations in lengths)


def _check_chains(chains: int, rows: int, runs: int) -> None:
    if chains > (most := min(_MOST_NUMBERS, _MOST_NUMBERS_IN_ALL // runs) // rows):
        beside = f" in each of {runs} runs side by side" * (runs > 1)
        raise SettingsError(f"With {rows:,} unknowns or quantities{beside}, the limit is {most:,}.", "chains")


def _takes_scale(samplers: list[str], has_proposal: bool) -> bool:
    unscaled = ("gibbs", *_SAMPLER_SETTINGS["proposal"]) if has_proposal else ("gibbs",)
    return any(sampler not in unscaled for sampler in samplers)


def _able_samplers(wanted: list[str], target: Target) -> tuple[tuple[str, ...], list[str]]:
    """Returns the samplers that will run, and a sentence if discrete unknowns make a difference."""
    names = list(dict.fromkeys(pretty(unknown.name) for unknown in target.unknowns if unknown.is_discrete))
    if not names:
        return tuple(wanted), []
    subject = f"{', '.join(names)} {'are' if len(names) > 1 else 'is'} discrete"
    if wanted == ["annealing"]:
        raise SettingsError(
            f"{subject}, and annealing moves by normal steps. Use round(x) of a continuous x.", "sampler"
        )
    if target.continuous:
        is_typed = all(typed_laws(target, name) for name in wanted)
        return tuple(wanted), [f"{subject}, so Metropolis steps are added for that."] * (not is_typed)
    able = tuple(dict.fromkeys(name if typed_laws(target, name) else "metropolis" for name in wanted))
    return able, [f"{subject}, so the chains move by Metropolis steps."] * (able != tuple(wanted))
