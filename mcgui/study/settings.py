"""The settings that experiments share."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar

from mcgui.base.errors import naming
from mcgui.language.reading.parameters import read_parameters
from mcgui.settings.fields import Settings, setting
from mcgui.settings.kinds import Choice, Count, Quantity, Text
from mcgui.settings.scope import Scope
from mcgui.study.model import AnyModel

_MOST_REPEATS = 10_000  # each is a whole run, and its outcome is kept
_LEAST_PRECISION = 1e-300  # any positive number, but not zero
_DRAWS_FOR_PRECISION = 10**8  # the default cap, high so that it is usually the precision that ends the run


@dataclass(frozen=True, kw_only=True, repr=False)
class ExperimentSettings(Settings):
    """Settings that can be run."""

    seed_shapes_problem: ClassVar[bool] = False  # as it does where the data themselves are generated
    why_replays_differ: ClassVar[str] = ""  # a harmless cause, to tell the reader when one does

    def build(self, scope: Scope) -> AnyModel:
        """Returns the model for one set of parameter values."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True, repr=False)
class MonteCarloSettings(ExperimentSettings):
    compares_draws: ClassVar[bool] = False  # whether `compare` also has a meaning without a sweep

    parameters: str | None = setting(
        Text("a = 2  or  0, 2, 4  or  0..5"),
        "Parameters",
        "Named values: one gives a slider, a list gives panels, a range gives a curve.",
        captioned=True,
    )
    transform: str | None = setting(
        Text("log  or  2/y"), "Transform", "A function, or a formula in y, to apply to the main result.", folded=True
    )
    compare: str | None = setting(
        Text("lgamma(a)"), "Compare with", "A formula of the swept parameter to draw beside the result.", folded=True
    )
    band: str = setting(
        Choice(options={"pointwise": "Pointwise", "path": "Pointwise and whole path"}),
        "Band",
        "A pointwise band holds at any one draw; a whole-path band holds at all of them together.",
        "pointwise",
        folded=True,
    )
    repeats: int = setting(
        Count(most=_MOST_REPEATS),
        "Repeats",
        "Reruns the experiment and counts the intervals that hold.",
        1,
        folded=True,
    )

    @property
    def has_path_band(self) -> bool:
        return self.band == "path"

    def complete(self, given: dict[str, Any]) -> dict[str, Any]:
        """Returns the settings given, with each numeric one driven by any parameter that is named after it."""
        with naming("parameters"):
            names = {parameter.name for parameter in read_parameters(given.get("parameters", ""))}
        numeric = {name for name, spec in self.specs().items() if isinstance(spec.kind, Quantity)}
        return {name: name for name in names & numeric} | given


def precision_setting() -> Any:
    return setting(
        Quantity("0.001", least=_LEAST_PRECISION),
        "Precision",
        "Stop once the 95% interval is ± this or less.",
        folded=True,
    )


@dataclass(frozen=True, kw_only=True, repr=False)
class StoppableSettings(MonteCarloSettings):
    """For experiments that can run until their intervals are narrow enough, with `draws` as a cap."""

    precision: float | str | None = precision_setting()

    def complete(self, given: dict[str, Any]) -> dict[str, Any]:
        given = super().complete(given)
        return ({"draws": _DRAWS_FOR_PRECISION} if "precision" in given else {}) | given
