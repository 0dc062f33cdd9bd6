"""Linear and kernel classifiers on points in a plane."""

from dataclasses import dataclass
from typing import Any

from mcgui.base.errors import IdleSettingError, SettingsError
from mcgui.experiments.classifiers.data import DATA_SETS
from mcgui.experiments.classifiers.learners import LABELS
from mcgui.experiments.classifiers.points import clean_table, default_columns
from mcgui.settings.fields import refuse_idle, setting
from mcgui.settings.kinds import Choices, ColumnNames, Count, Data, Quantity, chosen, column_names, joined_names
from mcgui.settings.scope import Scope
from mcgui.settings.slider import Slider
from mcgui.settings.tables.table import read_table
from mcgui.settings.variants import Comparable
from mcgui.study.model import AnyModel
from mcgui.study.settings import ExperimentSettings


@dataclass(frozen=True, kw_only=True, repr=False)
class Classifiers(ExperimentSettings):
    """Fits classifiers, and estimates their accuracy on new data from repeated random splits."""

    experiment = "classifiers"
    title = "Classifiers"
    seed_shapes_problem = True

    data: str = setting(
        Data(options=DATA_SETS, clean=clean_table),
        "Data",
        "A data set, or a CSV file with two columns of numbers and a label.",
        "iris",
    )
    columns: str | None = setting(
        ColumnNames(roles=("Across", "Up", "Label")),
        "Columns",
        "Two features and the label, by name. By default, the first two columns of numbers.",
        captioned=True,
    )
    model: str = setting(Choices(options=LABELS), "Models", "The classifiers to fit.")
    c: float | str | None = setting(
        Quantity(least=1e-6, most=1e6, slider=Slider(0.01, 1000, log=True)),
        "Penalty C",
        "The cost of a point on the wrong side. Larger follows the points more closely.",
    )
    gamma: float | str | None = setting(
        Quantity(least=1e-6, most=1e6, slider=Slider(0.01, 100, log=True)),
        "Kernel γ",
        "Larger shortens the reach of each point, so the boundary can bend more.",
    )
    lift: str | None = setting(Comparable("x1^2 + x2^2"), "Lift", "A third coordinate, as a formula in x1 and x2.")
    angle: float | str | None = setting(
        Quantity(slider=Slider(0, 360)), "View angle", "Turns the lifted view, in degrees."
    )
    brush: int = setting(
        Count(most=8),
        "Class of new points",
        "A click on the plot adds a point to this class: 1 is the first in the legend. A click on a point removes it.",
        1,
    )
    splits: int = setting(
        Count(most=10_000), "Splits", "Random splits, with 30% of each class for testing.", 200, folded=True
    )

    def complete(self, given: dict[str, Any]) -> dict[str, Any]:
        given = given | _columns(given.get("data", "iris"), given.get("columns"))
        implied = "rbf" if "gamma" in given else "svm" if "lift" in given else "perceptron, logistic, svm"
        models = chosen(given.setdefault("model", implied))
        uses = _uses(models, "lift" in given)
        for name, owner in (("c", "models other than the perceptron"), ("gamma", "the model rbf"), ("angle", "a lift")):
            if not uses[name]:
                refuse_idle(given, name, f"This belongs to {owner}. Add one, or remove this.")
        return {name: default for name, default in (("c", 1.0), ("gamma", 1.0), ("angle", 30.0)) if uses[name]} | given

    def applies(self, name: str) -> bool:
        return (_uses(chosen(self.model), bool(self.lift)) | {"columns": bool(self.columns)}).get(name, True)

    def options(self, name: str) -> tuple[str, ...]:
        return tuple(column.name for column in read_table(self.data).columns) if self.columns else ()

    def build(self, scope: Scope) -> AnyModel:
        from mcgui.experiments.classifiers.model import ClassifiersModel, Options

        options = Options(
            data=self.data,
            columns=self.columns,
            models=chosen(self.model),
            c=scope.optional_number("c") or 1.0,
            gamma=scope.optional_number("gamma") or 1.0,
            is_lifted=bool(self.lift),
            angle=scope.optional_number("angle") or 0.0,
            brush=self.brush,
            splits=self.splits,
            seed=self.seed,
        )
        return ClassifiersModel(scope, options)


def _columns(data: str, typed: str | None) -> dict[str, str]:
    """Returns the setting with the table's own spellings, wherever there is a choice to state."""
    if data in DATA_SETS:
        if typed:
            raise IdleSettingError("This chooses among the columns of your own table. Give one as data.", "columns")
        return {}
    table = read_table(data)
    if not typed:
        return {"columns": joined_names(default_columns(table))} if len(table.columns) > 3 else {}
    try:
        return {"columns": joined_names(table.column(name).name for name in column_names(typed))}
    except SettingsError as error:
        raise IdleSettingError(error.reason, "columns") from None


def _uses(models: list[str], lifted: bool) -> dict[str, bool]:
    return {"c": models != ["perceptron"], "gamma": "rbf" in models, "angle": lifted}
