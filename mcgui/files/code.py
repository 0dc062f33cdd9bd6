"""Python and shell commands that reproduce a frame. Users' text stays text in each."""

import json
import re
import shlex
import sys
from collections.abc import Mapping

from mcgui.files.experiment import Saved
from mcgui.settings.kinds import DataTable, ModelText
from mcgui.settings.tables.columns import summary
from mcgui.study.frame import Frame

_LONGEST_COMMAND = 8000  # characters; systems limit their arguments, so a longer one reads standard input
_LONGEST_TABLE = 4000  # characters that are quoted, which is some hundred rows; a longer table would bury the code
TABLE_FILE = "your-table.csv"  # stands for a longer one


def _needed(frame: Frame) -> dict[str, object]:
    """Returns the settings worth spelling out: all but the folded ones that have their defaults."""
    settings = frame.snapshot.study.settings
    specs = settings.specs()
    return {n: v for n, v in settings.values().items() if not (specs[n].folded and v == specs[n].default)}


def long_tables(frame: Frame) -> list[str]:
    """Returns the settings whose tables are named, not quoted."""
    specs, values = frame.snapshot.study.settings.specs(), _needed(frame)
    return [n for n, v in values.items() if isinstance(specs[n].kind, DataTable) and len(str(v)) > _LONGEST_TABLE]


def as_python(frame: Frame, saved_in: str = "") -> str:
    """Returns a script. It takes a long table from the file that the experiment is `saved_in`, if there is one."""
    settings, long = frame.snapshot.study.settings, long_tables(frame)
    name, lines = type(settings).__name__, []
    for setting, value in _needed(frame).items():
        if setting in long:
            source = f"load({saved_in!r}).settings.{setting}" if saved_in else repr(TABLE_FILE)
            lines.append(f"{setting}={source},  # {summary(str(value))}")
        elif isinstance(settings.specs()[setting].kind, ModelText) and "\n" in str(value):
            lines += [f"{setting}=[", *(f"    {line!r}," for line in str(value).split("\n")), "],"]
        else:
            lines.append(f"{setting}={value!r},")
    arguments = "".join(f"    {line}\n" for line in lines)
    at = "" if frame.is_end else f", at={frame.at}"
    setup = f"from mcgui import {name}, {'load, ' * bool(long and saved_in)}run\n\nsettings = {name}(\n{arguments})\n"
    return f"{setup}result = run(settings{at})\nprint(result)\n"


def as_command(frame: Frame) -> str:
    """Returns a command for a POSIX shell, or for PowerShell on Windows."""
    is_powershell = sys.platform == "win32"

    def quoted(value: object) -> str:
        return "'" + re.sub("(['‘’‚‛])", r"\1\1", str(value)) + "'" if is_powershell else shlex.quote(str(value))

    def flags(values: Mapping[str, object]) -> str:
        return "".join(f" --{name.replace('_', '-')} {quoted(value)}" for name, value in values.items())

    settings = frame.snapshot.study.settings
    files, at = dict.fromkeys(long_tables(frame), TABLE_FILE), {} if frame.is_end else {"at": frame.at}
    command = f"mcgui run {settings.experiment}{flags(_needed(frame) | files | at)}"
    if len(command) <= _LONGEST_COMMAND and "\n" not in command:
        return command
    content = json.loads(Saved(settings, at.get("at")).text())
    content["settings"] = {name: value for name, value in content["settings"].items() if name not in files}
    # One line of ASCII cannot end the quotation early, and survives any shell's encoding.
    experiment, command = json.dumps(content), f"mcgui run -{flags({**files, **at}) if files else ''}"
    return f"@'\n{experiment}\n'@ | {command}" if is_powershell else f"{command} <<'END'\n{experiment}\nEND\n"
