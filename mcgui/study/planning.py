"""From settings to the study that runs them."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from mcgui.base.errors import IdleSettingError, SettingsError, naming
from mcgui.base.threads import raise_if_cancelled
from mcgui.language.reading.parameters import Parameter, read_parameters, write_parameters
from mcgui.settings.kinds import Choice, Quantity
from mcgui.settings.scope import Scope, parameters_of, scopes_of
from mcgui.study.cases import Cases
from mcgui.study.faults import attribute
from mcgui.study.model import AnyModel
from mcgui.study.panels import Panels
from mcgui.study.repeat import Repeat
from mcgui.study.settings import ExperimentSettings, MonteCarloSettings
from mcgui.study.study import AnyStudy
from mcgui.study.sweep import Sweep
from mcgui.study.transform import Transform

_MOST_KEPT = 50  # models; a sweep has 49 points unless it is given a step


def plan(settings: ExperimentSettings) -> AnyStudy:
    """Reads and checks everything that can be checked before the first draw."""
    parameters = parameters_of(settings)
    is_swept = any(parameter.sweep for parameter in parameters)
    if isinstance(settings, MonteCarloSettings):
        _refuse_idle_settings(settings, is_swept)
    unseeded = settings if settings.seed_shapes_problem else settings.from_values(settings.values() | {"seed": 0})
    scopes, models = _models(unseeded)
    has_transform = getattr(settings, "transform", None) or models[0].transform
    transforms = [Transform.read(scope, models[index]) for index, scope in enumerate(scopes) if has_transform]
    cases = Cases(settings, parameters, scopes, models, transforms)
    if not isinstance(settings, MonteCarloSettings):
        return Sweep(cases) if is_swept else Panels(cases)
    study: AnyStudy = Panels(cases)
    if is_swept:
        study = Sweep(cases, settings.compare)
    elif settings.repeats > 1:
        study = Repeat(cases, settings.repeats)
    _refuse_unused_parameters(settings, parameters, set().union(*(scope.used for scope in scopes)))
    return study


def _refuse_idle_settings(settings: MonteCarloSettings, is_swept: bool) -> None:
    if is_swept and settings.repeats > 1:
        raise IdleSettingError("A sweep cannot be repeated. Give the parameter one value or a list.", "repeats")
    if settings.compare and not (settings.compares_draws or is_swept):
        raise IdleSettingError("This belongs to a sweep. Give a parameter a range, as in a = 0..5.", "compare")


def _refuse_unused_parameters(settings: MonteCarloSettings, parameters: Sequence[Parameter], used: set[str]) -> None:
    if unused := [parameter.name for parameter in parameters if parameter.name not in used]:
        error = IdleSettingError(f"Nothing uses {unused[0]}. Use it in a formula, or remove it.", "parameters")
        typed = read_parameters(settings.parameters or "")
        error.remainder = write_parameters(each for each in typed if each.name in used) or None
        raise error


class _Models(Sequence[AnyModel]):
    """The first are kept. The others of a long sweep are checked now, and built again whenever they are wanted."""

    def __init__(self, scopes: Sequence[Scope]) -> None:
        self._scopes, self._kept = scopes, list[AnyModel]()
        for scope in scopes:
            try:
                model = _build(scope)
            except SettingsError as error:
                attribute(error, scope, scopes, _build)
                raise
            if len(self._kept) < _MOST_KEPT:
                self._kept.append(model)

    def __len__(self) -> int:
        return len(self._scopes)

    def __getitem__(self, index: Any) -> Any:
        return self._kept[index] if index < _MOST_KEPT else _build(self._scopes[index])


@lru_cache(maxsize=8)
def _models(settings: ExperimentSettings) -> tuple[list[Scope], _Models]:
    """Returns the scopes and their models, which are kept with their quadrature for the next seed and for undo."""
    scopes = scopes_of(settings)
    return scopes, _Models(scopes)


def _build(scope: Scope) -> AnyModel:
    raise_if_cancelled()
    assert isinstance(scope.settings, ExperimentSettings)
    with np.errstate(all="ignore"):
        return scope.settings.build(scope)


def revise(settings: ExperimentSettings, changes: Mapping[str, object], drops_drafts: bool = False) -> AnyStudy:
    """Plans `settings` with `changes`. An old setting that the changes leave with no effect is dropped."""
    values = settings.values() | dict(changes)
    if isinstance(typed := changes.get("parameters"), str):
        with naming("parameters"):
            values |= {each.name: None for each in read_parameters(typed) if each.name in _numeric(settings, changes)}
    is_chosen = drops_drafts and any(isinstance(settings.specs()[name].kind, Choice) for name in changes)
    while True:
        try:
            return plan(settings.from_values(values))
        except IdleSettingError as error:
            # What was half typed before a choice is left behind by it, as a target is on turning to a model.
            is_left = is_chosen and error.setting != "parameters" and settings.applies(error.setting)
            if (error.setting in changes and not is_left) or values.get(error.setting) in (None, error.remainder):
                raise
            values[error.setting] = error.remainder


def _numeric(settings: ExperimentSettings, changes: Mapping[str, object]) -> list[str]:
    return [name for name, spec in settings.specs().items() if isinstance(spec.kind, Quantity) and name not in changes]
