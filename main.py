"""Opens mcgui. If its packages are missing, it first sets them up in .venv, beside this file.

python main.py [FILE]     the window; any other `mcgui` arguments work too
python main.py --test     the tests
"""

import os
import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
APP = ("numpy", "scipy", "PySide6", "pyqtgraph", "ziamath", "PIL", "sklearn")
TESTS = ("pytest", "pytestqt", "xdist", "hypothesis")


def set_up(testing: bool) -> int:
    if not PYTHON.exists() or subprocess.call([PYTHON, "-m", "pip", "--version"], stdout=subprocess.DEVNULL):
        venv.create(ENVIRONMENT, with_pip=True)
    print("Installing mcgui's packages into .venv. This happens once.", file=sys.stderr)
    return subprocess.call(
        [PYTHON, "-m", "pip", "install", "--quiet", "--editable", ".[test]" if testing else "."], cwd=ROOT
    )


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("mcgui needs Python 3.11 or newer.")
    testing = arguments[:1] == ["--test"]
    if not all(map(find_spec, (TESTS if testing else ()) + APP)):
        inside = Path(sys.prefix).resolve() == ENVIRONMENT.resolve()
        if os.environ.get("MCGUI_SET_UP") or ((inside or not PYTHON.exists()) and set_up(testing)):
            sys.exit("The packages could not be installed. See the messages above, or delete .venv and try again.")
        fresh = {"MCGUI_SET_UP": "1"} if inside else {}
        return subprocess.call([PYTHON, __file__, *arguments], env=os.environ | fresh)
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
