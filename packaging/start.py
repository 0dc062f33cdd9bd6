"""The script of both programs in a built app: `mcgui` has a console, and `mcgui-window` has none."""

import os
import sys
from pathlib import Path

from mcgui import cli

# A file dialog or a file manager that we start must load the system's libraries, not ours.
if sys.platform == "linux":
    os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG", "")

sys.exit(cli.window() if Path(sys.executable).stem.lower() == "mcgui-window" else cli.main())
