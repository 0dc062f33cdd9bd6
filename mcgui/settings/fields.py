"""Frozen settings. A setting is declared once, and the form, the flags, the file and the constructor follow."""

from __future__ import annotations

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, ClassVar, Self

from mcgui.base.errors import QUOTED_NAME, IdleSettingError, SettingsError, naming
from mcgui.language.reading.statement import split_domain
from mcgui.settings.kinds import Count, Quantity, Text
from mcgui.settings.variants import Variant, chosen_settings, shared_values, variants_of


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
    """Returns a dataclass field. None means “not set”, so that a default can give way to the settings that are."""
    spec = Spec(kind, label, help, default, folded, captioned or isinstance(kind, Quantity))
    return field(default=None, metadata={"spec": spec})


@dataclass(frozen=True, kw_only=True, repr=False)
class Settings:
    """After construction each field holds its checked value, its default, or None where it does not apply."""

    experiment: ClassVar[str]
    title: ClassVar[str]

    seed: int = setting(Count(least=0, most=2**63 - 1, grouped=False), "Seed", "Decides every random number.", 1)

    def __post_init__(self) -> None:
        given = {}
        for name, spec in self.specs().items():
            value = getattr(self, name)
            is_blank = isinstance(value, str) and not value.strip()
            if value is not None and (spec.default or not is_blank):
                with naming(name):
                    given[name] = spec.kind.read(value)
        self.check_as_typed(given)
        if any(variants := self._variants_of(given)):
            values = dict.fromkeys(self.specs()) | shared_values(self.from_values, given, variants)
        else:
            values = {name: spec.default for name, spec in self.specs().items()} | self.complete(given)
        for name, value in values.items():
            object.__setattr__(self, name, value)

    def _variants_of(self, values: Mapping[str, Any]) -> list[Variant]:
        return variants_of(values, {name: spec.kind for name, spec in self.specs().items()})

    def variants(self) -> dict[Variant, Self]:
        """Returns plain settings for each choice among the alternatives, `A; B`."""
        values = self.values()
        return {
            variant: chosen_settings(self.from_values, values, variant)[0] if variant else self
            for variant in self._variants_of(values)
        }

    @classmethod
    @cache
    def specs(cls) -> Mapping[str, Spec]:
        """Returns the specs in the order shown: an experiment's own settings, then the shared ones."""
        own = next(each for each in cls.__mro__ if "experiment" in vars(each)).__annotations__
        places = {name: place for place, name in enumerate(dict.fromkeys([*own, "parameters"]))}
        ordered = sorted(fields(cls), key=lambda each: places.get(each.name, len(places)))
        return {each.name: each.metadata["spec"] for each in ordered}

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Self:
        for name in values:
            if name not in cls.specs():
                close = difflib.get_close_matches(name[:QUOTED_NAME], cls.specs(), 1)
                hint = f"Did you mean {close[0]}?" if close else f"It has: {', '.join(cls.specs())}."
                raise SettingsError(f"{cls.experiment} has no such setting. {hint}", name[:QUOTED_NAME])
        return cls(**values)

    def values(self) -> dict[str, Any]:
        return {name: value for name in self.specs() if (value := getattr(self, name)) is not None}

    def differences(self, other: Settings) -> set[str]:
        return {name for name, _ in self.values().items() ^ other.values().items()}

    def __repr__(self) -> str:
        specs = self.specs()
        arguments = [f"{name}={specs[name].kind.brief(value)}" for name, value in self.values().items()]
        return f"{type(self).__name__}({', '.join(arguments)})"

    def check_as_typed(self, given: Mapping[str, Any]) -> None:
        """Refuses what can be seen only before the settings are split into their alternatives."""

    def complete(self, given: dict[str, Any]) -> dict[str, Any]:
        """Returns `given`, which has no alternatives, with the defaults that depend on it."""
        return given

    def applies(self, name: str) -> bool:
        """Returns whether the form should offer this setting now."""
        return True

    def options(self, name: str) -> tuple[str, ...]:
        """Returns what the form should offer for a setting whose choices depend on the others."""
        return ()


def refuse_idle(given: Mapping[str, object], name: str, reason: str) -> None:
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
