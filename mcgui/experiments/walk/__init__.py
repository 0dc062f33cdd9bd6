"""Random walks and Brownian motion."""

from dataclasses import dataclass
from typing import Any

from mcgui.base.errors import SettingsError
from mcgui.experiments.walk.model import WalkModel
from mcgui.experiments.walk.rules import RULES
from mcgui.settings.fields import refuse_idle, setting
from mcgui.settings.kinds import Choice, Count, Quantity
from mcgui.settings.scope import Scope
from mcgui.settings.slider import Slider
from mcgui.study.settings import MonteCarloSettings

_DEFAULTS = {"p": 0.5, "kappa": 0.0, "temperature": 293.15, "viscosity": 1.002, "radius": 0.5, "interval": 0.1}
_MOST_STEPS = 10**12


@dataclass(frozen=True, kw_only=True, repr=False)
class Walk(MonteCarloSettings):
    """Many independent walkers, and how far they get."""

    experiment = "walk"
    title = "Random walk"

    model: str = setting(
        Choice(options={name: rule.label for name, rule in RULES.items()}), "Model", "How a step is chosen."
    )
    p: float | str | None = setting(
        Quantity(least=0, most=1, slider=Slider(0, 1)), "Probability p", "The chance of a step up."
    )
    kappa: float | str | None = setting(
        Quantity(least=0, most=1e7, slider=Slider(0, 10)), "Concentration κ", "0 is no preference; more is straighter."
    )
    temperature: float | str | None = setting(
        Quantity(least=1, most=1e5, slider=Slider(250, 400), units={"K": (1, 0), "°C": (1, 273.15), "C": (1, 273.15)}),
        "Temperature (K)",
        "Of the liquid, in kelvin.",
    )
    viscosity: float | str | None = setting(
        Quantity(
            least=5e-3,
            most=1e12,
            slider=Slider(0.1, 100, log=True),
            units={"mPas": (1, 0), "cP": (1, 0), "Pas": (1e3, 0)},
        ),
        "Viscosity (mPa·s)",
        "Of the liquid, in mPa·s; water has about 1.",
    )
    radius: float | str | None = setting(
        Quantity(
            least=1e-4,
            most=1e6,
            slider=Slider(0.05, 5, log=True),
            units={"μm": (1, 0), "um": (1, 0), "nm": (1e-3, 0), "m": (1e6, 0)},
        ),
        "Radius (μm)",
        "Of a particle, in micrometres.",
    )
    steps: int = setting(Count(), "Steps", "Steps of each walker.", 1000)
    walkers: int = setting(Count(most=10**6), "Walkers", "Independent walkers.", 1000, captioned=True)
    interval: float | str | None = setting(
        Quantity(least=1e-12, most=1e9, units={"s": (1, 0), "ms": (1e-3, 0)}),
        "Time step (s)",
        "Seconds in a step.",
        folded=True,
    )

    def complete(self, given: dict[str, Any]) -> dict[str, Any]:
        given = super().complete(given)
        implied = (name for name in ("heading", *RULES) if given.keys() & set(RULES[name].settings))
        rule = RULES[given.setdefault("model", next(implied, "heading"))]
        for name in _DEFAULTS:
            if name not in rule.settings:
                owners = " or ".join(model for model, other in RULES.items() if name in other.settings)
                refuse_idle(
                    given, name, f"This belongs to the model {owners}, not {given['model']}. Remove one of them."
                )
        if given.get("steps", 1000) * given.get("walkers", 1000) > _MOST_STEPS:
            raise SettingsError("Steps × walkers is above 10¹², which is the limit.", "steps")
        return {name: _DEFAULTS[name] for name in rule.settings} | given

    def applies(self, name: str) -> bool:
        return name not in _DEFAULTS or name in RULES[self.model].settings

    def build(self, scope: Scope) -> WalkModel:
        rule = RULES[self.model]
        return WalkModel(rule(*map(scope.number, rule.settings)), self.steps, self.walkers)
