"""A typed model, run many times: the distribution of whatever it shows."""

from collections.abc import Callable
from dataclasses import dataclass

from mcgui.base.errors import IdleSettingError, SettingsError
from mcgui.experiments.simulation.compared import density_formula
from mcgui.settings.fields import setting
from mcgui.settings.kinds import Count, DataTable, ModelText, Text
from mcgui.settings.scope import Scope, parameters_of
from mcgui.study.model import AnyModel
from mcgui.study.settings import StoppableSettings


@dataclass(frozen=True, kw_only=True, repr=False)
class Simulation(StoppableSettings):
    """Runs `model` many times, and estimates the distribution of each formula in `show`."""

    experiment = "simulation"
    title = "Simulation"
    compares_draws = True

    model: str = setting(
        ModelText(), "Model", "Draws with ~ and definitions with =, one to a line.", "U ~ Uniform(0, 1)\nX = -log(U)"
    )
    data: str | None = setting(DataTable(), "Data", "A table. Each column is a vector that the model can use.")
    show: str | None = setting(Text("the last name defined"), "Show", "Formulas or conditions, split by ;.")
    compare: str | None = setting(
        Text("Normal(0, 1)"),
        "Compare with",
        "A distribution or a density in x, to draw over the first number. In a sweep, a formula of its parameter.",
    )
    tail: str | None = setting(
        Text("> 2"),
        "Tail",
        "Adds the probability that the first number shown lies beyond a value. Drag a dashed line to set it.",
        folded=True,
    )
    draws: int = setting(Count(), "Runs", "Runs of the model that meet its conditions.", 100_000)

    def build(self, scope: Scope) -> AnyModel:
        from mcgui.experiments.simulation.model import SimulationModel

        problem = (self.model, self.data, self.show, *scope.values.items())
        return SimulationModel(scope, problem, self.draws, self._overlaid(scope), self.tail, self.has_path_band)

    def _overlaid(self, scope: Scope) -> str | None:
        """Returns `compare`, unless it belongs to a sweep. One of the wrong kind is idle, so the window can drop it."""
        if not self.compare:
            return None
        is_swept = any(parameter.sweep for parameter in parameters_of(self))
        is_law, is_formula = _reads(scope.distribution), _reads(scope.formula)
        if is_swept and (is_law or density_formula(scope, self.compare)) and not is_formula:
            raise IdleSettingError("A sweep has no histogram. Give a formula of the swept parameter.", "compare")
        if not is_swept and is_formula and not is_law:
            raise IdleSettingError("Give a distribution, such as Normal(0, 1), or a density in x.", "compare")
        return None if is_swept else self.compare


def _reads(reader: Callable[[str], object]) -> bool:
    try:
        reader("compare")
    except SettingsError:
        return False
    return True
