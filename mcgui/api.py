"""Running an experiment from Python."""

import base64
import io
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from mcgui.base.arrays import Array
from mcgui.base.errors import SettingsError, naming
from mcgui.files.draws.arrays import draw_arrays
from mcgui.files.draws.writing import write_draws
from mcgui.files.experiment import Saved, load
from mcgui.files.report.tables import html_table, plain_table
from mcgui.files.saving import save
from mcgui.settings.kinds import Count
from mcgui.statistics.estimate import Estimate
from mcgui.study.figure.composition import listed
from mcgui.study.figure.sizes import USUAL_SIZE
from mcgui.study.frame import Frame, Framing, Look
from mcgui.study.model import frame_at
from mcgui.study.pins.pin import Pin, checked_pins
from mcgui.study.planning import plan
from mcgui.study.settings import ExperimentSettings
from mcgui.study.study import AnyStudy

Progress = Callable[[int, int], None]
Pinnable: TypeAlias = "Result | ExperimentSettings | Saved | str | os.PathLike[str]"
Pins: TypeAlias = "Pinnable | Sequence[Pinnable] | None"


@dataclass(frozen=True, repr=False)
class Result:
    """What a run found. Printed, or in Jupyter, it is a table; Jupyter adds its figure."""

    settings: ExperimentSettings
    estimates: list[Estimate]
    reading: str  # the problem as it was understood
    warning: str | None  # set if the replay of a file differs from the results stored in it
    _frame: Frame
    _saved: Saved

    def __repr__(self) -> str:
        return "\n\n".join(filter(None, (self.reading, plain_table(self.estimates), self.warning)))

    def _repr_html_(self) -> str:
        table, picture = html_table(self.reading, self.estimates), io.BytesIO()
        try:
            from mcgui.gui.export import draw_without_window

            draw_without_window(self._frame, Look(), ".png", picture, (self._saved.title, self._saved.note))
        except (ImportError, SettingsError):  # Qt cannot start here
            return table
        source = f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
        return f'{table}<img alt="The plots of this run" style="width: 100%; max-width: 960px" src="{source}">'

    def draws(self, *, case: str | None = None, resample: int | str | None = None) -> dict[str, Array]:
        """Returns every draw by name, replayed from the seed. Chains are shaped (chain, iteration).

        With several cases, the first has the plain names and the others `name, case`; `case` picks one alone.
        `resample` returns so many draws instead, taken with replacement in proportion to their weights.
        """
        with naming("resample"):
            count = None if resample is None else Count().read(resample)
        return draw_arrays(self._frame, case, count)

    def save_draws(self, path: str | os.PathLike[str], progress: Callable[[float], None] = lambda _: None) -> None:
        """Streams every draw to a CSV file. `progress` is called with the share that is done."""
        write_draws(self._frame, Path(path), progress)

    def as_dict(self) -> dict[str, Any]:
        estimates = [asdict(estimate) | {"notes": list(estimate.notes)} for estimate in self.estimates]
        return {"experiment": self.settings.experiment, "settings": self.settings.values(), "estimates": estimates}

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        page: str = "",
        plot: str | Sequence[str] = "",
        title: str | None = None,
        bare: bool | None = None,
        parts: str | Sequence[str] | None = None,
        pin: Pins = None,
        **look: Any,
    ) -> None:
        """Writes the format that the suffix names. `look` takes size, theme, scale, seconds and fps."""
        frame = self._framed(page, plot)
        figure = frame.framing.figure
        look.setdefault("size", figure.size or USUAL_SIZE)
        style = Look(**look)
        frame = frame.composed(figure.changed(title, bare, parts).at_size(style.size))
        frame = replace(frame, framing=_pinned(frame.framing, pin, self.settings))

        def draw(suffix: str, file: BinaryIO) -> None:
            from mcgui.gui.export import draw_without_window

            draw_without_window(frame, style, suffix, file, (self._saved.title, self._saved.note))

        save(frame, Path(path), draw, self._saved.title, self._saved.note)

    def _framed(self, page: str, plot: str | Sequence[str]) -> Frame:
        frame = self._frame
        if page:
            key = frame.snapshot.study.page_named(page).key
            frame = replace(frame, framing=replace(frame.framing.choosing([]), page=key))
        if not plot:
            return frame
        keys = [each.key for each in frame.snapshot.view(frame.index, frame.framing.page).plots]
        chosen = [str(plot)] if plot in keys else listed(plot)
        if not set(chosen) <= set(keys):
            raise SettingsError(f"Choose one of: {', '.join(keys)}.", "plot")
        return replace(frame, framing=frame.framing.choosing(chosen))


def _pin(source: Pinnable) -> Pin:
    if isinstance(source, Result):
        return Pin.of(source._frame.snapshot, source._frame.index)
    if isinstance(source, str | os.PathLike):
        source = load(source)
    if isinstance(source, Saved):
        return Pin(source.settings, source.at)
    if isinstance(source, ExperimentSettings):
        return Pin(source)
    raise SettingsError("Give a result, settings, the path of a saved run, or a list of them.", "pin")


def _pinned(framing: Framing, pin: Pins, present: ExperimentSettings) -> Framing:
    """Returns the framing with these pins after its own, all replayed."""
    sources = [] if pin is None else pin if isinstance(pin, Sequence) and not isinstance(pin, str) else [pin]
    pins = checked_pins([*framing.pins, *map(_pin, sources)], present)
    for each in pins:
        each.run()
    return replace(framing, pins=pins)


def run(
    experiment: ExperimentSettings | Saved | str | os.PathLike[str],
    *,
    at: int | str | None = None,
    progress: Progress | None = None,
    pin: Pins = None,
) -> Result:
    """Runs settings, an example or a saved file.

    `at` stops at that place on the timeline; a file stops where it was saved. `progress` is called with how much
    is done, and of what. `pin` gives runs to compare with. Bad input raises `SettingsError`.
    """
    if isinstance(experiment, str | os.PathLike):
        experiment = load(experiment)
    if not isinstance(experiment, ExperimentSettings | Saved):
        raise SettingsError("Give settings, such as Integration(), or the path of a saved experiment.")
    saved = experiment if isinstance(experiment, Saved) else Saved(experiment)
    return run_study(plan(saved.settings), saved, at, progress, pin)


def run_study(
    study: AnyStudy, saved: Saved, at: int | str | None, progress: Progress | None, pin: Pins = None
) -> Result:
    if at is not None:
        with naming("at"):
            saved = replace(saved, at=Count().read(at), estimates=())
    framing = _pinned(saved.framing, pin, study.settings)
    snapshot = study.run_to(saved.at, progress)
    frame = Frame(snapshot, frame_at(snapshot.checkpoints, saved.at), framing)
    return Result(study.settings, frame.estimates, study.reading.text, saved.difference(frame.estimates), frame, saved)
