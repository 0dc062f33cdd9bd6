"""The command line."""

import argparse
import errno
import io
import json
import os
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from pathlib import Path

from mcgui.api import run_study
from mcgui.base.errors import SettingsError
from mcgui.base.version import VERSION
from mcgui.experiments import EXPERIMENTS
from mcgui.files.atomic import SaveError
from mcgui.files.draws.writing import check_draws_path
from mcgui.files.embedding import MAX_EXPERIMENT
from mcgui.files.examples import example, examples
from mcgui.files.experiment import Saved, from_text, load
from mcgui.files.saving import FORMATS, checked_suffix
from mcgui.settings.fields import Spec
from mcgui.settings.kinds import Choice, Choices
from mcgui.study.figure.composition import Composition
from mcgui.study.frame import Look
from mcgui.study.planning import plan, revise
from mcgui.study.settings import ExperimentSettings
from mcgui.study.study import AnyStudy

_SWITCHES = ("--json", "--help", "--bare")
_USAGE = """usage: mcgui [FILE]                  open the window
       mcgui run EXPERIMENT|FILE ...   run without one (mcgui run --help)
       mcgui examples [--json]         list the examples"""
_INTERRUPTED = 130  # the shell's exit status for Ctrl+C
_MOST_QUOTED = 80  # characters of the arguments that a message repeats
_QUIET_SECONDS = 0.3  # a run that ends sooner shows no progress line
_REFRESH_SECONDS = 0.1  # digits that change faster cannot be read


def main(arguments: Sequence[str] | None = None) -> int:
    return _guarded(_dispatch, arguments)


def window(arguments: Sequence[str] | None = None) -> int:
    """Opens the window for a desktop's launcher, which has no console, so the window tells of a bad file."""
    return _guarded(_open_window, arguments)


def _open_window(files: list[str]) -> int:
    from mcgui.gui.shell.launch import launch

    return launch(None, [Path(file) for file in files])


def _prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # there is no console, and libraries write without asking
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # On Windows, redirected output would be in a legacy code page, which has no θ and no minus sign.
            keeps_encoding = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=None if keeps_encoding else "utf-8", errors="backslashreplace")


def _guarded(command: Callable[[list[str]], int], arguments: Sequence[str] | None) -> int:
    """Runs a command, and turns the failures that are expected into a message and an exit status."""
    _prepare_streams()
    try:
        return command(list(sys.argv[1:] if arguments is None else arguments))
    except (SettingsError, SaveError) as error:
        print(f"mcgui: {error}", file=sys.stderr)
        return 2
    except MemoryError:
        print("mcgui: There is not enough memory for this. Close other programs, or ask for less.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return _INTERRUPTED


def _show(text: object) -> None:
    """Prints to standard output. A reader that has had enough, as `head` has, is no failure."""
    try:
        print(text, flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would try again as it exits
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows reports a closed pipe as the second
            raise SaveError(f"The output could not be written: {error.strerror}.") from None


def _dispatch(arguments: list[str]) -> int:
    match arguments:
        case ["run", *rest]:
            _run(rest)
        case ["examples"]:
            for name, saved in examples().items():
                _show(f"{name:26}{saved.settings.experiment:15}{saved.title}")
        case ["examples", "--json"]:
            listed = [{"name": n, "experiment": e.settings.experiment, "title": e.title} for n, e in examples().items()]
            _show(json.dumps(listed, indent=1))
        case ["-h" | "--help"] | ["examples", "-h" | "--help"]:
            _show(_USAGE)
        case ["--version"]:
            _show(f"mcgui {VERSION}")
        case [] | [_] if not any(each.startswith("-") for each in arguments):
            saved_file = load(arguments[0]) if arguments else None
            from mcgui.gui.shell.launch import launch

            return launch(saved_file)
        case _:
            raise SettingsError(f"I do not understand “{' '.join(arguments)[:_MOST_QUOTED]}”.\n{_USAGE}")
    return 0


def _default(spec: Spec) -> str:
    return spec.kind.one_line(spec.default) if isinstance(spec.default, str) else str(spec.default)


def _settings_help(named: Sequence[str]) -> str:
    lines = []
    for name in named:
        lines.append(f"\nsettings of {name}:")
        for setting, spec in EXPERIMENTS[name].specs().items():
            options = f" ({', '.join(spec.kind.options)})" if isinstance(spec.kind, Choice) else ""
            default = "" if spec.default is None else f" Default: {_default(spec)}"
            lines.append(f"  --{setting.replace('_', '-'):16}{spec.help}{options}{default}")
    return "\n".join(lines)


def _parser(arguments: Sequence[str]) -> argparse.ArgumentParser:
    named = [name for name in EXPERIMENTS if name in arguments]
    parser = argparse.ArgumentParser(
        "mcgui run",
        usage="mcgui run EXPERIMENT|FILE [--example NAME] [--SETTING VALUE ...] [--json] [--out FILE]...",
        epilog=_settings_help(named) or "“mcgui run EXPERIMENT --help” lists its settings.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument(
        "source", nargs="?", help=f"{', '.join(EXPERIMENTS)}, a saved JSON, PNG, SVG or HTML, or - for standard input"
    )
    parser.add_argument("--example", metavar="NAME", help="start from an example")
    parser.add_argument("--json", action="store_true", help="print the results as JSON")
    parser.add_argument("--out", action="append", default=[], type=Path, metavar="FILE", help=" ".join(FORMATS))
    parser.add_argument("--draws-out", type=Path, metavar="FILE.csv", help="write every draw")
    parser.add_argument("--at", metavar="N", help="stop at this place on the timeline")
    parser.add_argument("--pin", action="append", metavar="FILE", help="compare with a saved run; up to four")
    parser.add_argument("--page", default="", help="which page of plots to draw")
    parser.add_argument("--plot", default="", help="draw only these plots, with commas between them")
    parser.add_argument("--title", metavar="TEXT", help="of a figure; $...$ is typeset")
    parser.add_argument("--bare", action="store_true", default=None, help="draw the plots alone, for a paper")
    parser.add_argument("--parts", metavar="LIST", help="around the plots: problem, results, caption, or none")
    parser.add_argument("--size", help="of a figure: slide, page, column, or such as 12x8cm or 1600x900 (slide)")
    parser.add_argument("--theme", choices=("light", "dark"), help="of a figure (light)")
    parser.add_argument(
        "--png-scale", dest="scale", type=int, help="from 1 to 4 (2); also --scale, if no setting has that name"
    )
    parser.add_argument("--seconds", type=float, help="of an animation (5)")
    parser.add_argument("--fps", type=int, help="of an animation (25)")
    return parser


def _joined(arguments: Sequence[str]) -> list[str]:
    """Joins each flag to its value with =, or argparse would take the -x^2 of `--formula -x^2` for a flag."""
    joined, rest = [], iter(arguments)
    for argument in rest:
        if argument.startswith("--") and "=" not in argument and argument not in _SWITCHES:
            if (value := next(rest, None)) is None or value in _SWITCHES:
                raise SettingsError("This needs a value.", argument)
            argument = f"{argument}={value}"
        joined.append(argument)
    return joined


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


def _study(kind: type[ExperimentSettings], saved: Saved | None, flags: list[tuple[str, str]]) -> tuple[AnyStudy, Saved]:
    changes: dict[str, str] = {}
    for setting, value in flags:
        if setting in changes and not (setting in kind.specs() and isinstance(kind.specs()[setting].kind, Choices)):
            raise SettingsError("This is given twice. Remove one.", setting)
        changes[setting] = f"{changes[setting]}, {value}" if setting in changes else value
    if saved and not changes:
        return plan(saved.settings), saved
    study = revise(saved.settings, changes) if saved else plan(kind.from_values(changes))
    return study, Saved(study.settings, framing=replace(saved.framing, zooms={})) if saved else Saved(study.settings)


class _ProgressLine:
    def __init__(self, study: AnyStudy) -> None:
        self.study, self.next = study, time.monotonic() + _QUIET_SECONDS

    def __call__(self, done: int, total: int) -> None:
        self.show(done / total, self.study.progress(done, total))

    def show(self, share: float, words: str = "of the draws written") -> None:
        if time.monotonic() > self.next:
            self.next = time.monotonic() + _REFRESH_SECONDS
            print(f"\r{share:4.0%}  {words}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        print("\r" + " " * 70, end="\r", file=sys.stderr, flush=True)


def _run(arguments: Sequence[str]) -> None:
    parser, joined = _parser(arguments), _joined(arguments)
    own = [
        argument
        for argument in joined
        if argument.partition("=")[0] in parser._option_string_actions or argument[:2] != "--"
    ]
    options = parser.parse_args(own)
    kind, opened = _source(options.source, options.example)
    flags = [argument[2:].partition("=") for argument in joined if argument not in own]
    if "scale" not in kind.specs():
        options = parser.parse_args([*own, *(f"--png-scale={value}" for name, _, value in flags if name == "scale")])
        flags = [flag for flag in flags if flag[0] != "scale"]
    look = {each.name: value for each in fields(Look) if (value := getattr(options, each.name)) is not None}
    # A long run should not end in a mistake that was there at the start.
    Look(**look)
    figure = {name: value for name in ("title", "bare", "parts") if (value := getattr(options, name)) is not None}
    Composition().changed(**figure)
    look |= figure
    if (look or options.page or options.plot) and not options.out:
        raise SettingsError(
            f"--{next(iter(look), 'page' if options.page else 'plot')} applies to a figure. Add --out FILE."
        )
    study, saved = _study(kind, opened, [(name.replace("-", "_"), value) for name, _, value in flags])
    for path in options.out:
        checked_suffix(path)
        if not path.parent.is_dir():
            raise SaveError(f"{path.name} cannot be saved: its folder does not exist.")
    if options.draws_out:
        check_draws_path(options.draws_out)
        if options.draws_out.resolve() in [path.resolve() for path in options.out]:
            raise SettingsError("--out names this file too. Choose another name.", "draws-out")
    progress = _ProgressLine(study) if sys.stderr.isatty() else None
    try:
        result = run_study(study, saved, options.at, progress, options.pin)
    finally:
        if progress:
            progress.clear()
    if result.warning:
        print(f"mcgui: {result.warning}", file=sys.stderr)
    printed = json.dumps(result.as_dict(), indent=1, allow_nan=False) if options.json else replace(result, warning=None)
    try:
        _show(printed)
    finally:
        for path in options.out:
            result.save(path, page=options.page, plot=options.plot, **look)
        if options.draws_out:
            result.save_draws(options.draws_out, progress.show if progress else lambda _: None)
            if progress:
                progress.clear()
