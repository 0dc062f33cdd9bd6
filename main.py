"""Opens mcgui. If its packages are missing or out of date, it first sets them up in .venv, beside this file.

python main.py [FILE]     the window; any other `mcgui` arguments work too
python main.py --test     the tests
"""

import os
import re
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
INSTALLED = ENVIRONMENT / "mcgui-requirements.txt"  # those that were last installed there
FAILED = (
    "The packages could not be installed; see the messages above. Qt's package, PySide6, needs 64-bit Windows 10, "
    "macOS 14, or Linux with glibc 2.34 (2.39 on Arm), or newer. On one of those, check the network, or delete .venv "
    "and try again."
)


def requirements(testing: bool) -> set[str]:
    import tomllib  # not at the top, so that an older Python gets its message

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return {*project["dependencies"], *(project["optional-dependencies"]["test"] if testing else ())}


def is_present(requirement: str) -> bool:
    from importlib.metadata import distributions

    return any(distributions(name=re.split(r"[^\w.-]", requirement)[0]))


def is_set_up(wanted: set[str]) -> bool:
    return PYTHON.exists() and INSTALLED.exists() and wanted <= set(INSTALLED.read_text(encoding="utf-8").splitlines())


def set_up(testing: bool) -> None:
    if not PYTHON.exists() or subprocess.call([PYTHON, "-m", "pip", "--version"], stdout=subprocess.DEVNULL):
        venv.create(ENVIRONMENT, with_pip=True)
    print("Installing mcgui's packages into .venv. This happens again only if they change.", file=sys.stderr)
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "-e", ".[test]" if testing else "."], cwd=ROOT):
        sys.exit(FAILED)
    INSTALLED.write_text("\n".join(sorted(requirements(testing))), encoding="utf-8")


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("mcgui needs Python 3.11 or newer.")
    testing = arguments[:1] == ["--test"]
    wanted, inside = requirements(testing), Path(sys.prefix).resolve() == ENVIRONMENT.resolve()
    if not (is_set_up(wanted) if inside else all(map(is_present, wanted))):
        if not is_set_up(wanted):
            set_up(testing)
        return subprocess.call([PYTHON, __file__, *arguments])
    if testing:
        return subprocess.call(
            [sys.executable, "-m", "pytest", "-q", "-n", "auto", "--dist", "worksteal", *arguments[1:]], cwd=ROOT
        )
    from mcgui.cli import main as mcgui

    return mcgui(arguments)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
