"""Python and shell commands that reproduce a frame. Users' text stays text in each."""

import json
import re
import shlex
import sys

from mcgui.files.experiment import Saved
from mcgui.study.frame import Frame

_LONGEST_COMMAND = 8000  # characters; systems limit their arguments, so a longer one reads standard input


def _needed(frame: Frame) -> dict[str, object]:
    """Returns the settings worth spelling out: all but the folded ones that have their defaults."""
    settings = frame.snapshot.study.settings
    specs = settings.specs()
    return {n: v for n, v in settings.values().items() if not (specs[n].folded and v == specs[n].default)}


def as_python(frame: Frame) -> str:
    name = type(frame.snapshot.study.settings).__name__
    arguments = "".join(f"    {setting}={value!r},\n" for setting, value in _needed(frame).items())
    at = "" if frame.is_end else f", at={frame.at}"
    setup = f"from mcgui import {name}, run\n\nsettings = {name}(\n{arguments})\n"
    return f"{setup}result = run(settings{at})\nprint(result)\n"


def as_command(frame: Frame) -> str:
    """Returns a command for a POSIX shell, or for PowerShell on Windows."""
    is_powershell = sys.platform == "win32"

    def quoted(value: object) -> str:
        return "'" + re.sub("(['‘’‚‛])", r"\1\1", str(value)) + "'" if is_powershell else shlex.quote(str(value))

    settings = frame.snapshot.study.settings
    values = _needed(frame) | ({} if frame.is_end else {"at": frame.at})
    flags = [f"--{name.replace('_', '-')} {quoted(value)}" for name, value in values.items()]
    command = " ".join(["mcgui run", settings.experiment, *flags])
    if len(command) <= _LONGEST_COMMAND and "\n" not in command:
        return command
    # One line of ASCII cannot end the quotation early, and survives any shell's encoding.
    experiment = json.dumps(json.loads(Saved(settings, None if frame.is_end else frame.at).text()))
    return f"@'\n{experiment}\n'@ | mcgui run -" if is_powershell else f"mcgui run - <<'END'\n{experiment}\nEND\n"
