"""The command line."""

import atexit
import gc
import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from mcgui.base.errors import SettingsError
from mcgui.base.version import VERSION
from mcgui.cli.console import prepare_streams, show
from mcgui.cli.run import run_command
from mcgui.files.atomic import SaveError
from mcgui.files.examples import examples
from mcgui.files.experiment import load

_USAGE = """usage: mcgui [FILE]                  open the window
       mcgui run EXPERIMENT|FILE ...   run without one (mcgui run --help)
       mcgui examples [--json]         list the examples"""
_INTERRUPTED = 130  # the shell's exit status for Ctrl+C
_MOST_QUOTED = 80  # characters of the arguments that a message repeats


def main(arguments: Sequence[str] | None = None) -> int:
    return _guarded(_dispatch, arguments)


def window(arguments: Sequence[str] | None = None) -> int:
    """Opens the window for a desktop's launcher, which has no console, so the window tells of a bad file."""
    return _guarded(_open_window, arguments)


def _open_window(files: list[str]) -> int:
    from mcgui.gui.shell.launch import launch

    return launch(None, [Path(file) for file in files])


def _guarded(command: Callable[[list[str]], int], arguments: Sequence[str] | None) -> int:
    """Runs a command, and turns the failures that are expected into a message and an exit status."""
    prepare_streams()
    atexit.register(gc.freeze)  # or Python searches all that is loaded for garbage, a sixth of a short run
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


def _dispatch(arguments: list[str]) -> int:
    match arguments:
        case ["run", *rest]:
            run_command(rest)
        case ["examples"]:
            for name, saved in examples().items():
                show(f"{name:26}{saved.settings.experiment:15}{saved.title}")
        case ["examples", "--json"]:
            listed = [{"name": n, "experiment": e.settings.experiment, "title": e.title} for n, e in examples().items()]
            show(json.dumps(listed, indent=1))
        case ["-h" | "--help"] | ["examples", "-h" | "--help"]:
            show(_USAGE)
        case ["--version"]:
            show(f"mcgui {VERSION}")
        case [] | [_] if not any(each.startswith("-") for each in arguments):
            saved_file = load(arguments[0]) if arguments else None
            from mcgui.gui.shell.launch import launch

            return launch(saved_file)
        case _:
            raise SettingsError(f"I do not understand “{' '.join(arguments)[:_MOST_QUOTED]}”.\n{_USAGE}")
    return 0
