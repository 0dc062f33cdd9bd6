"""`mcgui run`: runs an experiment without a window, prints its results and saves its files."""

import argparse
import json
import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from mcgui.api import run_study
from mcgui.base.errors import SettingsError
from mcgui.cli.console import ProgressLine, show
from mcgui.cli.flags import Flags, read_flags, take_png_scale
from mcgui.experiments import EXPERIMENTS
from mcgui.files.draws.writing import check_draws_path
from mcgui.files.embedding import MAX_EXPERIMENT
from mcgui.files.examples import example
from mcgui.files.experiment import Saved, from_text, load
from mcgui.files.saving import checked_suffix, refuse_lost_folder
from mcgui.settings.kinds import Choices
from mcgui.study.figure.composition import Composition
from mcgui.study.frame import Look
from mcgui.study.planning import plan, revise
from mcgui.study.settings import ExperimentSettings
from mcgui.study.study import AnyStudy


def _source(source: str | None, example_name: str | None) -> tuple[type[ExperimentSettings], Saved | None]:
    name = (source or "").lower().replace("_", "-")
    if example_name:
        saved: Saved | None = example(example_name)
    elif name in EXPERIMENTS:
        saved = None
    elif source == "-":
        saved = from_text(sys.stdin.buffer.read(MAX_EXPERIMENT + 1))
    elif source and (Path(source).suffix or os.path.lexists(source)):
        saved = load(source)
    else:
        raise SettingsError(f"Name an experiment ({', '.join(EXPERIMENTS)}), a saved file, or an --example.")
    kind = type(saved.settings) if saved else EXPERIMENTS[name]
    if example_name and source and name != kind.experiment:
        raise SettingsError(f"{example_name} is an example of {kind.experiment}, not of {source}.", "example")
    return kind, saved


def _study(kind: type[ExperimentSettings], saved: Saved | None, flags: Flags) -> tuple[AnyStudy, Saved]:
    changes: dict[str, str] = {}
    for setting, value in flags:
        if setting in changes and not (setting in kind.specs() and isinstance(kind.specs()[setting].kind, Choices)):
            raise SettingsError("This is given twice. Remove one.", setting)
        changes[setting] = f"{changes[setting]}, {value}" if setting in changes else value
    if saved and not changes:
        return plan(saved.settings), saved
    study = revise(saved.settings, changes) if saved else plan(kind.from_values(changes))
    return study, Saved(study.settings, framing=replace(saved.framing, zooms={})) if saved else Saved(study.settings)


def _given(options: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(options, name)) is not None}


def _figure_options(options: argparse.Namespace) -> dict[str, Any]:
    """Returns what `Result.save` is to be given, once it is checked."""
    look, content = _given(options, (each.name for each in fields(Look))), _given(options, ("title", "bare", "parts"))
    Look(**look)
    Composition().changed(**content)
    chosen = look | content | {name: value for name in ("page", "plot") if (value := getattr(options, name))}
    if chosen and not options.out:
        raise SettingsError(f"--{next(iter(chosen))} applies to a figure. Add --out FILE.")
    return chosen


def _check_outputs(options: argparse.Namespace, study: AnyStudy) -> None:
    """Refuses now what would otherwise fail only at the end of a long run."""
    if options.page:
        study.page_named(options.page)
    for path in options.out:
        checked_suffix(path)
        refuse_lost_folder(path)
    if options.draws_out:
        check_draws_path(options.draws_out)
        if options.draws_out.resolve() in [path.resolve() for path in options.out]:
            raise SettingsError("--out names this file too. Choose another name.", "draws-out")


def run_command(arguments: Sequence[str]) -> None:
    options, flags = read_flags(arguments)
    kind, opened = _source(options.source, options.example)
    if "scale" not in kind.specs():
        flags = take_png_scale(options, flags)
    figure = _figure_options(options)
    study, saved = _study(kind, opened, flags)
    _check_outputs(options, study)
    progress = ProgressLine(study) if sys.stderr.isatty() else None
    try:
        result = run_study(study, saved, options.at, progress, options.pin)
    finally:
        if progress:
            progress.clear()
    if result.warning:
        print(f"mcgui: {result.warning}", file=sys.stderr)
    printed = json.dumps(result.as_dict(), indent=1, allow_nan=False) if options.json else replace(result, warning=None)
    try:
        show(printed)
    finally:
        for path in options.out:
            result.save(path, **figure)
        if options.draws_out:
            result.save_draws(options.draws_out, progress.show if progress else lambda _: None)
            if progress:
                progress.clear()
