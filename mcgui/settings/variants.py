"""Settings with alternatives, `A; B`, as one plain set of settings for each choice among them."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from mcgui.base.errors import QUOTED_CLAUSE, IdleSettingError, SettingsError
from mcgui.language.reading.alternatives import split_alternatives
from mcgui.language.reading.parameters import MAX_PANELS
from mcgui.settings.kinds import Text


@dataclass(frozen=True)
class Comparable(Text):
    """A formula or a distribution, or several to compare, split by `;`."""

    takes_range: bool = False  # as in `x^2; x in [0, 1]`, which is one problem


@dataclass(frozen=True)
class Alternative:
    setting: str
    text: str
    typed: str  # all of the setting
    start: int
    number: int  # from 1

    def brief(self, most: int = QUOTED_CLAUSE) -> str:
        """Returns its name on screen. One that is cut short has its number, since others may start alike."""
        text = " ".join(self.text.split())
        return f"{self.setting} {text}" if len(text) <= most else f"{self.setting} {self.number}, {text[:most]}…"


Variant = tuple[Alternative, ...]  # one of each setting that has several


class _HasValues(Protocol):
    def values(self) -> dict[str, Any]: ...


S = TypeVar("S", bound=_HasValues)


def variants_of(values: Mapping[str, Any], kinds: Mapping[str, Text]) -> list[Variant]:
    """Returns every choice among the alternatives. If there are none, that is one empty choice."""
    lists = []
    for name, kind in kinds.items():
        if isinstance(kind, Comparable) and (typed := values.get(name)):
            parts = split_alternatives(typed, kind.takes_range).items()
            # One that is typed twice still has to be split off.
            if any(text not in (typed, re.sub(r"\s*[;；]$", "", typed)) for text, _ in parts):
                lists.append([Alternative(name, text, typed, start, n) for n, (text, start) in enumerate(parts, 1)])
    if (panels := math.prod(map(len, lists))) > MAX_PANELS:
        raise SettingsError(
            f"These alternatives make {panels:,} panels, and the limit is {MAX_PANELS}. Remove some.",
            max(lists, key=len)[0].setting,
        )
    return list(itertools.product(*lists))


def chosen_settings(
    make: Callable[[Mapping[str, Any]], S], values: Mapping[str, Any], variant: Variant
) -> tuple[S, dict[str, IdleSettingError]]:
    """Returns the settings of one variant, and those left out because it has no use for them, though another may."""
    texts = {each.setting: each.text for each in variant}
    idle: dict[str, IdleSettingError] = {}
    while True:
        try:
            return make({name: value for name, value in values.items() if name not in idle} | texts), idle
        except IdleSettingError as error:
            if error.setting in {*idle, *texts} or error.setting not in values:
                raise
            idle[error.setting] = error


def shared_values(
    make: Callable[[Mapping[str, Any]], S], given: Mapping[str, Any], variants: list[Variant]
) -> dict[str, Any]:
    """Returns the alternatives as typed, with the other settings that any of them needs."""
    values = {each.setting: each.typed for each in variants[0]}
    unused = []
    for variant in variants:
        with _blamed(variant):
            settings, idle = chosen_settings(make, given, variant)
            # What an alternative says for itself, such as its range, is not for the others.
            own = chosen_settings(make, settings.values(), variant)[1]
        values = {name: value for name, value in settings.values().items() if name not in own} | values
        unused.append(idle)
    for name, error in unused[0].items():
        if all(name in idle for idle in unused):
            raise error
    return values


@contextmanager
def _blamed(variant: Variant) -> Iterator[None]:
    try:
        yield
    except SettingsError as error:
        for each in variant:
            if (
                each.setting == error.setting
                and not isinstance(error, IdleSettingError)
                and not point_into(error, each)
            ):
                error.reason = f"With {each.brief()}: {error.reason}"
        raise


def point_into(error: SettingsError, alternative: Alternative) -> bool:
    """Moves an error's place from an alternative to the whole setting, and returns whether it could."""
    offset = alternative.text.find(error.text)
    if error.setting != alternative.setting or error.position is None or not error.text or offset < 0:
        return False
    error.text, error.position = alternative.typed, alternative.start + offset + error.position
    return True
