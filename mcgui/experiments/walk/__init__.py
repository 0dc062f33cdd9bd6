"""Random walks: built-in models and typed rules, with barriers and stopping times."""

import re
from dataclasses import dataclass
from typing import Any

from mcgui.base.errors import IdleSettingError, SettingsError
from mcgui.experiments.walk.rules import RULES
from mcgui.experiments.walk.simulation import CLOUD
from mcgui.settings.fields import refuse_idle, setting
from mcgui.settings.kinds import Choice, Count, ModelText, Quantity, Text
from mcgui.settings.scope import Scope
from mcgui.settings.slider import Slider
from mcgui.study.model import AnyModel
from mcgui.study.settings import MonteCarloSettings

_DEFAULTS = {"p": 0.5, "kappa": 0.0, "temperature": 293.15, "viscosity": 1.002, "radius": 0.5, "interval": 0.1}
_TYPED, _TYPED_DEFAULTS = "typed", {"start": "x = 0", "rule": "x = x + Normal(0, 1)"}
_MODELS = {name: rule.label for name, rule in RULES.items()} | {_TYPED: "Your own rule"}
_STEPS, _WALKERS = 1000, 1000
_STEPWISE_WALKERS = 10_000  # with 1,000, the sd of a waiting time is too often withheld
_MOST_STEPS = 10**12


@dataclass(frozen=True, kw_only=True, repr=False)
class Walk(MonteCarloSettings):
    """Many independent walkers, and how far they get."""

    experiment = "walk"
    title = "Random walk"

    model: str = setting(Choice(options=_MODELS), "Model", "How a step is chosen.")
    start: str | None = setting(ModelText(), "Start", "A walker's state at the start, as in x = 0.")
    rule: str | None = setting(ModelText(), "Rule", "Lines that run in order at each step; n is the step's number.")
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
    stop: str | None = setting(
        Text("x >= 10"), "Stop", "A condition that stops a walker. It is tested after each step."
    )
    show: str | None = setting(
        Text("x; n"),
        "Show",
        "Formulas or conditions, split by ;. Each is taken where a walker stops, or at the last step.",
    )
    steps: int = setting(Count(), "Steps", "Steps of each walker.", _STEPS)
    walkers: int = setting(
        Count(most=10**6), "Walkers", "Independent walkers: 1,000, or 10,000 with a rule, stop or show.", captioned=True
    )
    plot: str | None = setting(
        Text("x   or   x, y"), "Plot", "One variable to draw against time, or two to draw in the plane.", folded=True
    )
    highlight: int | None = setting(
        Count("1", most=CLOUD), "Highlighted walker", "Its number. A click on a walker sets it.", folded=True
    )
    interval: float | str | None = setting(
        Quantity(least=1e-12, most=1e9, units={"s": (1, 0), "ms": (1e-3, 0)}),
        "Time step (s)",
        "Seconds in a step.",
        folded=True,
    )

    def complete(self, given: dict[str, Any]) -> dict[str, Any]:
        typed, given = given, super().complete(given)
        # A parameter that stop or show uses, as in r > radius, is theirs and selects no model.
        spoken_for = set(re.findall(r"\w+", f"{given.get('stop', '')} {given.get('show', '')}")) - typed.keys()
        implied = (name for name in ("heading", *RULES) if (given.keys() - spoken_for) & set(RULES[name].settings))
        model = given.setdefault("model", _TYPED if given.keys() & _TYPED_DEFAULTS else next(implied, "heading"))
        own = _own_defaults(model)
        is_stepwise = model == _TYPED or "stop" in given or "show" in given
        if is_stepwise:
            # A formula may have its own use for a parameter that is named like another model's setting.
            given = {name: value for name, value in given.items() if name in typed or name in own or name == "model"}
        for name in (*_DEFAULTS, *_TYPED_DEFAULTS):
            if name not in own:
                owners = " or ".join(other for other in _MODELS if name in _own_defaults(other))
                refuse_idle(given, name, f"This belongs to the model {owners}, not {model}. Remove one of them.")
        if not is_stepwise:
            refuse_idle(given, "plot", "This belongs to a typed rule, or to a walk with “stop” or “show”.")
        walkers = given.setdefault("walkers", _STEPWISE_WALKERS if is_stepwise else _WALKERS)
        if given.get("highlight", 1) > walkers:
            raise IdleSettingError(f"There is no such walker. Choose one from 1 to {walkers:,}.", "highlight")
        if given.get("steps", _STEPS) * walkers > _MOST_STEPS:
            raise SettingsError("Steps × walkers is above 10¹², which is the limit.", "steps")
        return own | given

    @property
    def _is_stepwise(self) -> bool:
        return bool(self.model == _TYPED or self.stop or self.show)

    def applies(self, name: str) -> bool:
        if name == "plot":
            return self._is_stepwise
        return name not in _DEFAULTS | _TYPED_DEFAULTS or name in _own_defaults(self.model)

    def build(self, scope: Scope) -> AnyModel:
        from mcgui.experiments.walk.model import WalkModel
        from mcgui.experiments.walk.stepwise.model import StepwiseModel
        from mcgui.experiments.walk.stepwise.problem import built_in_problem, typed_problem

        highlighted = (self.highlight or 1) - 1
        if self.start and self.rule:
            problem = typed_problem(scope, self.start, self.rule, self.steps)
        else:
            kind = RULES[self.model]
            rule = kind(*map(scope.number, kind.settings))
            if not self._is_stepwise:
                return WalkModel(rule, self.steps, self.walkers, highlighted)
            problem = built_in_problem(scope, rule, self.steps)
        return StepwiseModel(problem, self.walkers, highlighted, self.plot, scope)


def _own_defaults(model: str) -> dict[str, Any]:
    return dict(_TYPED_DEFAULTS) if model == _TYPED else {name: _DEFAULTS[name] for name in RULES[model].settings}
