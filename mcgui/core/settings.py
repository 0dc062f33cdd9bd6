"""Frozen settings. A setting is declared once, and the form, the flags, the file and the constructor follow."""

from __future__ import annotations

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, ClassVar, Self

from mcgui.core.kinds import Choice, Count, Quantity, Text
from mcgui.formula.errors import IdleSettingError, SettingsError, naming
from mcgui.formula.parameters import read_parameters
from mcgui.formula.statement import split_domain

if TYPE_CHECKING:
    from mcgui.core.model import Model
    from mcgui.core.scope import Scope


@dataclass(frozen=True)
class Spec:
    kind: Text
    label: str
    help: str
    default: Any = None
    folded: bool = False
    captioned: bool = False  # named under a figure, because the typeset problem leaves it out


def setting(
    kind: Text, label: str, help: str, default: Any = None, *, folded: bool = False, captioned: bool = False
) -> Any:
    """A dataclass field. None means “not set”, so that a default can give way to the settings that are."""
    spec = Spec(kind, label, help, default, folded, captioned or isinstance(kind, Quantity))
    return field(default=None, metadata={"spec": spec})


@dataclass(frozen=True, kw_only=True, repr=False)
class Settings:
    """After construction each field holds its checked value, its default, or None where it does not apply."""

    experiment: ClassVar[str]
    title: ClassVar[str]
    seed_shapes_problem: ClassVar[bool] = False  # as it does where the data themselves are generated

    seed: int = setting(Count(least=0, most=2**63 - 1, grouped=False), "Seed", "Decides every random number.", 1)

    def __post_init__(self) -> None:
        given = {}
        for name, spec in self.specs().items():
            value = getattr(self, name)
            if value is not None and not (isinstance(value, str) and not value.strip() and not spec.default):
                with naming(name):
                    given[name] = spec.kind.read(value)
        values = {name: spec.default for name, spec in self.specs().items()} | self.complete(given)
        for name, value in values.items():
            object.__setattr__(self, name, value)

    @classmethod
    def specs(cls) -> dict[str, Spec]:
        """In the order shown: an experiment's own settings, then the shared ones."""
        shared = {each.name for each in fields(StoppableSettings)}
        ordered = sorted(fields(cls), key=lambda each: (each.name in shared, each.name != "parameters"))
        return {each.name: each.metadata["spec"] for each in ordered}

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Self:
        for name in values:
            if name not in cls.specs():
                close = difflib.get_close_matches(name[:40], cls.specs(), 1)
                hint = f"Did you mean {close[0]}?" if close else f"It has: {', '.join(cls.specs())}."
                raise SettingsError(f"{cls.experiment} has no such setting. {hint}", name[:40])
        return cls(**values)

    def values(self) -> dict[str, Any]:
        return {name: value for name in self.specs() if (value := getattr(self, name)) is not None}

    def differences(self, other: Settings) -> set[str]:
        return {name for name, _ in self.values().items() ^ other.values().items()}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self.values().items())})"

    def complete(self, given: dict[str, Any]) -> dict[str, Any]:
        """`given`, with the defaults that depend on it."""
        return given

    def applies(self, name: str) -> bool:
        """Whether the form should offer this setting now."""
        return True

    def options(self, name: str) -> tuple[str, ...]:
        """Returns what the form should offer for a setting whose choices depend on the others."""
        return ()

    def build(self, scope: Scope) -> Model[Any, Any]:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True, repr=False)
class MonteCarloSettings(Settings):
    parameters: str | None = setting(
        Text("a = 2   or   a = 0, 2, 4   or   a = 0..5"),
        "Parameters",
        "Named values: one gives a slider, a list gives panels, a range gives a curve.",
        captioned=True,
    )
    transform: str | None = setting(
        Text("log"), "Transform", "A function, or a formula in y, to apply to the result of a sweep.", folded=True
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
        Count(most=10_000), "Repeats", "Reruns the experiment and counts the intervals that hold.", 1, folded=True
    )

    def complete(self, given: dict[str, Any]) -> dict[str, Any]:
        """A parameter that is named after a numeric setting drives it."""
        with naming("parameters"):
            names = {parameter.name for parameter in read_parameters(given.get("parameters", ""))}
        numeric = {name for name, spec in self.specs().items() if isinstance(spec.kind, Quantity)}
        return {name: name for name in names & numeric} | given


@dataclass(frozen=True, kw_only=True, repr=False)
class StoppableSettings(MonteCarloSettings):
    """For experiments that can run until their intervals are narrow enough, with `draws` as a cap."""

    precision: float | str | None = setting(
        Quantity("0.001", least=1e-300), "Precision", "Stop once the 95% interval is ± this or less.", folded=True
    )

    def complete(self, given: dict[str, Any]) -> dict[str, Any]:
        given = super().complete(given)
        return ({"draws": 10**8} if "precision" in given else {}) | given


def refuse_idle(given: Mapping[str, Any], name: str, reason: str) -> None:
    if name in given:
        raise IdleSettingError(reason, name)


def with_own_domain(given: dict[str, Any], name: str) -> dict[str, Any]:
    """Moves a domain that is written into this setting, such as an integral's limits, to `over`."""
    if name not in given:
        return given
    with naming(name):
        formula, domain = split_domain(given[name])
    if domain is None:
        return given | {name: formula}
    refuse_idle(given, "over", f"The {name} has its own range. Remove one of them.")
    return given | {name: formula, "over": domain}
