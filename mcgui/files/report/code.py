"""Python and shell commands that reproduce a frame. Users' text stays text in each."""

import json
import re
import shlex
import sys
from collections.abc import Mapping

from mcgui.files.experiment import Saved
from mcgui.settings.kinds import DataTable, ModelText
from mcgui.settings.tables.columns import summary
from mcgui.study.frame import Frame, Framing
from mcgui.study.settings import ExperimentSettings

_LONGEST_COMMAND = 8000  # characters; systems limit their arguments, so a longer one reads standard input
_LONGEST_TABLE = 4000  # characters that are quoted, which is some hundred rows; a longer table would bury the code
# Windows PowerShell drops an empty argument and its double quotes, and lets a last backslash escape its own quote.
_LOST_IN_POWERSHELL = re.compile(r'^$|"|\\$')
TABLE_FILE = "your-table.csv"  # stands for a longer one


def _needed(settings: ExperimentSettings) -> dict[str, object]:
    """Returns the settings worth spelling out: all but the folded ones that have their defaults."""
    specs = settings.specs()
    return {n: v for n, v in settings.values().items() if not (specs[n].folded and v == specs[n].default)}


def _long_tables(settings: ExperimentSettings) -> list[str]:
    specs, values = settings.specs(), _needed(settings)
    return [n for n, v in values.items() if isinstance(specs[n].kind, DataTable) and len(str(v)) > _LONGEST_TABLE]


def omissions(frame: Frame) -> list[str]:
    """Returns a sentence for each thing on show that copied code leaves out."""
    framing, omitted = frame.framing, []
    if any(map(_long_tables, (frame.snapshot.study.settings, *(pin.settings for pin in framing.pins)))):
        omitted.append(f"The table is too long to quote, so put its file in place of {TABLE_FILE}.")
    if framing.annotations:
        omitted.append("The code gives the numbers, without your labels and notes. Save the experiment to keep those.")
    return omitted


def _constructed(settings: ExperimentSettings, stored: str) -> str:
    """Returns the call that makes the settings. A long table comes from the expression `stored`, if there is one."""
    long, lines = _long_tables(settings), []
    for setting, value in _needed(settings).items():
        if setting in long:
            source = f"{stored}.{setting}" if stored else repr(TABLE_FILE)
            lines.append(f"{setting}={source},  # {summary(str(value))}")
        elif isinstance(settings.specs()[setting].kind, ModelText) and "\n" in str(value):
            lines += [f"{setting}=[", *(f"    {line!r}," for line in str(value).split("\n")), "],"]
        else:
            lines.append(f"{setting}={value!r},")
    arguments = "".join(f"    {line}\n" for line in lines)
    return f"{type(settings).__name__}(\n{arguments})"


def as_python(frame: Frame, saved_in: str = "") -> str:
    """Returns a script. It takes a long table from the file that the experiment is `saved_in`, if there is one."""
    settings, pins, file = frame.snapshot.study.settings, frame.framing.pins, saved_in and f"load({saved_in!r})"
    lines, pinned = [f"settings = {_constructed(settings, file and f'{file}.settings')}"], []
    for index, pin in enumerate(pins):
        name = f"pin_{index + 1}"
        lines.append(f"{name} = {_constructed(pin.settings, file and f'{file}.framing.pins[{index}].settings')}")
        pinned.append(name if pin.at is None else f"run({name}, at={pin.at})")
    options = ("" if frame.is_end else f", at={frame.at}") + (f", pin=[{', '.join(pinned)}]" if pins else "")
    loads = file and any(map(_long_tables, (settings, *(pin.settings for pin in pins))))
    imports = f"from mcgui import {type(settings).__name__}, {'load, ' * bool(loads)}run\n"
    return "\n".join([imports, *lines, f"result = run(settings{options})", "print(result)\n"])


def as_command(frame: Frame) -> str:
    """Returns a command for a POSIX shell, or for PowerShell on Windows."""
    is_powershell = sys.platform == "win32"

    def quoted(value: object) -> str:
        return "'" + re.sub("(['‘’‚‛])", r"\1\1", str(value)) + "'" if is_powershell else shlex.quote(str(value))

    def flags(values: Mapping[str, object]) -> str:
        return "".join(f" --{name.replace('_', '-')} {quoted(value)}" for name, value in values.items())

    settings, pins = frame.snapshot.study.settings, frame.framing.pins
    files, at = dict.fromkeys(_long_tables(settings), TABLE_FILE), {} if frame.is_end else {"at": frame.at}
    values = _needed(settings) | files | at
    command = f"mcgui run {settings.experiment}{flags(values)}"
    is_lost = is_powershell and any(_LOST_IN_POWERSHELL.search(str(value)) for value in values.values())
    if len(command) <= _LONGEST_COMMAND and "\n" not in command and not pins and not is_lost:
        return command
    content = json.loads(Saved(settings, at.get("at"), Framing(pins=pins)).text())
    for pin, stored in zip(pins, content.get("pins", ()), strict=True):
        stored["settings"] |= {name: getattr(pin.settings, name) for name in files}  # it cannot share a named table
    content["settings"] = {name: value for name, value in content["settings"].items() if name not in files}
    # One line of ASCII cannot end the quotation early, and survives any shell's encoding.
    experiment, command = json.dumps(content), f"mcgui run -{flags({**files, **at}) if files else ''}"
    return f"@'\n{experiment}\n'@ | {command}" if is_powershell else f"{command} <<'END'\n{experiment}\nEND\n"
