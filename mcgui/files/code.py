"""Python and shell commands that reproduce a moment. Users' text stays text in each."""

import re
import shlex
import sys
from typing import Any

from mcgui.core.moment import Moment


def _needed(moment: Moment) -> dict[str, Any]:
    """The settings worth spelling out: all but the folded ones that have their defaults."""
    settings = moment.snapshot.study.settings
    specs = settings.specs()
    return {n: v for n, v in settings.values().items() if not (specs[n].folded and v == specs[n].default)}


def as_python(moment: Moment) -> str:
    name = type(moment.snapshot.study.settings).__name__
    arguments = "".join(f"    {setting}={value!r},\n" for setting, value in _needed(moment).items())
    at = "" if moment.is_end else f", at={moment.at}"
    setup = f"from mcgui import {name}, run\n\nsettings = {name}(\n{arguments})\n"
    return f"{setup}result = run(settings{at})\nprint(result)\n"


def as_command(moment: Moment) -> str:
    """For a POSIX shell, or for PowerShell on Windows."""

    def quoted(value: object) -> str:
        if sys.platform == "win32":
            return "'" + re.sub("(['‘’‚‛])", r"\1\1", str(value)) + "'"
        return shlex.quote(str(value))

    values = _needed(moment) | ({} if moment.is_end else {"at": moment.at})
    flags = [f"--{name.replace('_', '-')} {quoted(value)}" for name, value in values.items()]
    return " ".join(["mcgui run", moment.snapshot.study.settings.experiment, *flags])
