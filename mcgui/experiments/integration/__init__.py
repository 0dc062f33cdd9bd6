"""Monte Carlo integration, by several methods side by side."""

from dataclasses import dataclass
from typing import Any

from mcgui.base.errors import SettingsError
from mcgui.experiments.integration.model import METHODS, IntegrationModel
from mcgui.settings.fields import refuse_idle, setting, with_own_domain
from mcgui.settings.kinds import Choices, Count, Text, chosen
from mcgui.settings.scope import Scope
from mcgui.settings.variants import Comparable
from mcgui.study.settings import StoppableSettings

_OWNERS = {"proposal": "importance", "control": "control"}


@dataclass(frozen=True, kw_only=True, repr=False)
class Integration(StoppableSettings):
    """The integral of `formula` over a domain, or its expectation under distributions."""

    experiment = "integration"
    title = "Integration"

    formula: str = setting(
        Comparable(takes_range=True),
        "Formula",
        "The integrand, as a book prints it. A; B compares two.",
        "(cos(50x) + sin(20x))^2",
    )
    over: str = setting(Text(), "Over", "x in [0, 1]; y in [0, x], or x ~ Normal(0, 1).", "x in [0, 1]")
    method: str = setting(
        Choices(options={name: method.label for name, method in METHODS.items()}),
        "Methods",
        "One or more ways to place the draws, at equal cost.",
        "plain",
    )
    proposal: str | None = setting(
        Comparable("Normal(0, 1)"),
        "Proposal",
        "Where importance sampling draws from: one distribution, or x ~ …; y ~ ….",
        captioned=True,
    )
    control: str | None = setting(
        Comparable("a quadratic in each variable"),
        "Control variate",
        "A formula that resembles the integrand.",
        captioned=True,
    )
    draws: int = setting(Count(), "Draws", "Evaluations of the formula, for each method.", 100_000)

    def complete(self, given: dict[str, Any]) -> dict[str, Any]:
        given = with_own_domain(super().complete(given), "formula")
        implied = [method for name, method in _OWNERS.items() if name in given]
        methods = chosen(given.setdefault("method", ", ".join(implied) or "plain"))
        for name, method in _OWNERS.items():
            if method not in methods:
                refuse_idle(given, name, f"This belongs to the method “{method}”. Add that method, or remove this.")
        if "importance" in methods and "proposal" not in given:
            raise SettingsError(
                "Importance sampling needs a distribution to draw from, such as Normal(0, 1).", "proposal"
            )
        return given

    def applies(self, name: str) -> bool:
        return name not in _OWNERS or _OWNERS[name] in chosen(self.method)

    def build(self, scope: Scope) -> IntegrationModel:
        return IntegrationModel(scope, chosen(self.method), self.draws, self.proposal, self.control, self.has_path_band)
