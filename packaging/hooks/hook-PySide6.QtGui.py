"""Chooses Qt's plugins. Each one that is left out takes its libraries with it: QML, GTK, networking and more."""

import re
from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

# The desktops, typing in any language, the system's file dialogs and theme, and SVG icons.
USED = re.compile(
    r"qwindows|qcocoa|qxcb\.|qoffscreen|qwayland|xdg-shell|adwaita|bradient"
    r"|composeplatform|ibusplatform|qxdgdesktopportal|qsvg"
)

hiddenimports, plugins, datas = add_qt6_dependencies(__file__)
binaries = [(source, folder) for source, folder in plugins if USED.search(Path(source).name)]
