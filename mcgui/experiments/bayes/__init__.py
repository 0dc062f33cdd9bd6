"""The Bayes estimator, as a ratio of two integrals."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from mcgui.base.errors import naming
from mcgui.experiments.bayes.likelihood import takes_data, with_support
from mcgui.experiments.bayes.several_unknowns import refuse_several_unknowns
from mcgui.settings.fields import refuse_idle, setting, with_own_domain
from mcgui.settings.kinds import Choice, Count, Quantity, Text
from mcgui.settings.scope import Scope
from mcgui.settings.variants import Comparable
from mcgui.study.model import AnyModel
from mcgui.study.settings import StoppableSettings

_USUAL_CASES = {"x": "0, 2, 4"}


@dataclass(frozen=True, kw_only=True, repr=False)
class Bayes(StoppableSettings):
    """The posterior mean of `quantity`, by self-normalised importance sampling."""

    experiment = "bayes"
    title = "Bayes estimator"

    x: float | str | None = setting(
        Quantity("2   or   0, 2, 4   or   [8, 3, 4]", takes_sample=True),
        "Observation x",
        "One value, a list of cases, a range, or one sample in square brackets.",
    )
    prior: str = setting(
        Comparable(takes_range=True),
        "Prior",
        "A distribution, or a formula in theta. A; B compares two, with their Bayes factor.",
        "Cauchy(0, 1)",
    )
    likelihood: str = setting(
        Comparable(takes_range=True),
        "Likelihood",
        "A distribution of x, or a formula. A; B gives a Bayes factor, and B may fix the unknown.",
        "Normal(theta, 1)",
    )
    proposal: str | None = setting(
        Text("chosen for you"),
        "Draw from",
        "prior, likelihood, fitted or a distribution, split by ;.",
    )
    pairing: str = setting(
        Choice(options={"shared": "Shared draws", "independent": "Independent draws", "both": "Both, side by side"}),
        "Numerator and denominator",
        "Whether the two integrals use the same draws.",
        "shared",
    )
    draws: int = setting(Count(), "Draws", "Draws for each integral.", 100_000)
    quantity: str = setting(
        Comparable(), "Quantity", "The function of theta whose posterior mean is wanted.", "theta", folded=True
    )
    over: str | None = setting(Text("theta in [0, inf]"), "Over", "The range of a formula prior.", folded=True)

    def check_as_typed(self, given: Mapping[str, Any]) -> None:
        defaults = {name: spec.default for name, spec in self.specs().items() if spec.default}
        refuse_several_unknowns(defaults | _USUAL_CASES | dict(given))

    def complete(self, given: dict[str, Any]) -> dict[str, Any]:
        given = with_own_domain(super().complete(given), "prior")
        if "likelihood" in given:
            with naming("likelihood"):
                given["likelihood"] = with_support(given)
        if takes_data(given):
            return _USUAL_CASES | given
        refuse_idle(given, "x", "The likelihood does not use x. Write x in it, name a distribution, or remove this.")
        return given

    def build(self, scope: Scope) -> AnyModel:
        from mcgui.experiments.bayes.model import BayesModel
        from mcgui.experiments.bayes.posterior import TypedProblem

        typed = TypedProblem(self.x, self.likelihood, self.over, self.quantity)
        return BayesModel(scope, typed, self.proposal, self.pairing, self.draws, self.has_path_band)
