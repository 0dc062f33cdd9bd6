"""What goes into a figure: a title, some of the plots, and the parts around them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any

from mcgui.base.errors import SettingsError
from mcgui.plots.marks import View
from mcgui.study.figure.bare import bare_view
from mcgui.study.figure.sizes import USUAL_SIZE, read_size

PARTS = ("problem", "results", "caption")
LONGEST_TITLE = 500  # characters; more would leave the plots no room
_MOST_PLOTS, _LONGEST_KEY = 100, 200  # more than any page has
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]")  # XML cannot hold these


@dataclass(frozen=True)
class Composition:
    title: str = ""
    bare: bool = False  # no highlights of the latest step, and distributions as books print them
    plots: tuple[str, ...] = ()  # keys; with none, the figure has them all
    parts: tuple[str, ...] = PARTS
    size: str = ""  # at which it was last exported, unless that was the usual one

    def changed(self, title: object = None, bare: object = None, parts: object = None) -> Composition:
        """Returns this with the choices that are given, once they are checked. `bare` sets the parts too."""
        result = self
        if title is not None:
            if not isinstance(title, str) or len(title) > LONGEST_TITLE:
                raise SettingsError(f"Give text of at most {LONGEST_TITLE} characters.", "title")
            result = replace(result, title=" ".join(_UNPRINTABLE.sub(" ", title).split()))
        if bare is not None:
            if not isinstance(bare, bool):
                raise SettingsError("This must be True or False.", "bare")
            result = replace(result, bare=bare, parts=() if bare else PARTS)
        if parts is not None:
            names = [name for name in listed(parts) if name != "none"]
            if not set(names) <= set(PARTS):
                raise SettingsError(f"Choose from: {', '.join(PARTS)}; or none.", "parts")
            result = replace(result, parts=tuple(part for part in PARTS if part in names))
        return result

    def at_size(self, size: object) -> Composition:
        """Returns this with a size to remember, once it is checked."""
        is_usual = read_size(size) == read_size(USUAL_SIZE)
        return replace(self, size="" if is_usual else " ".join(str(size).lower().split()))

    def applied(self, view: View, typed: Collection[str] = ()) -> View:
        """Returns what the figure shows of a view. Words that the user `typed` on it stay as they are."""
        if "results" not in self.parts:
            view = replace(view, cards=(), notes=())
        if (chosen := [plot for plot in view.plots if plot.key in self.plots]) and len(chosen) < len(view.plots):
            view = replace(view, plots=tuple(replace(plot, cell=(0, 0, 1, 1), column=None) for plot in chosen))
        return bare_view(view, typed) if self.bare else view

    def stored(self) -> dict[str, Any]:
        usual = asdict(Composition())
        return {name: value for name, value in asdict(self).items() if value != usual[name]}

    @staticmethod
    def read(stored: dict[str, Any]) -> Composition:
        """Returns what a file holds, once it is checked."""
        plots = stored.get("plots", [])
        if not (
            isinstance(plots, list)
            and len(plots) <= _MOST_PLOTS
            and all(isinstance(key, str) and len(key) <= _LONGEST_KEY for key in plots)
        ):
            raise SettingsError("The file is damaged: its figure's “plots” are not a list of names.")
        try:
            sized = Composition(plots=tuple(plots)).at_size(stored.get("size", USUAL_SIZE))
            return sized.changed(stored.get("title"), stored.get("bare"), stored.get("parts", PARTS))
        except SettingsError as error:
            raise SettingsError(f"The file is damaged: its figure's “{error.setting}” is not valid.") from None


def listed(names: object) -> list[str]:
    """Returns the names in a list, or in text with commas between them."""
    each = names if isinstance(names, Iterable) and not isinstance(names, str) else str(names).split(",")
    return list(filter(None, (str(name).strip() for name in each)))
