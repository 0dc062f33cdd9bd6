"""Builds the downloads for this system, in dist/. First run: python -m pip install ".[package]" """

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import PyInstaller.__main__
from contents import HERE, ROOT
from PIL import Image
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

sys.path.insert(0, str(ROOT))  # the checkout is built, whatever copy is installed

from mcgui.base.version import VERSION

WORK, DIST = ROOT / "build" / "app", ROOT / "dist"
APP = WORK / "mcgui"
ICON_SIZE = QSize(1024, 1024)  # the largest that macOS shows


def draw_icon() -> None:
    reader = QImageReader(str(ROOT / "resources" / "icon.svg"))
    reader.setScaledSize(ICON_SIZE)
    reader.read().save(str(WORK / "mcgui.png"))
    Image.open(WORK / "mcgui.png").save(WORK / "mcgui.ico")


def pack_for_linux() -> None:
    shutil.move(WORK / "mcgui-licences", APP)
    for file in (HERE / "mcgui.desktop", HERE / "add-to-menu.sh", ROOT / "resources" / "icon.svg"):
        shutil.copy(file, APP)
    archive = DIST / f"mcgui-{VERSION}-linux-{platform.machine()}.tar.xz"
    command = ["tar", "--create", "--use-compress-program=xz --threads=0", "--owner=0", "--group=0"]
    subprocess.run([*command, "--file", archive, "--directory", WORK, APP.name], check=True)


def pack_for_windows() -> None:
    shutil.move(WORK / "mcgui-licences", APP)
    name = DIST / f"mcgui-{VERSION}-windows"
    shutil.make_archive(str(name), "zip", WORK, APP.name)
    values = {"VERSION": VERSION, "APP": APP, "ICON": WORK / "mcgui.ico", "OUT": f"{name}-setup.exe"}
    definitions = [f"-D{key}={value}" for key, value in values.items()]
    subprocess.run([makensis(), "-V2", *definitions, HERE / "installer.nsi"], check=True)


def makensis() -> str:
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    found = shutil.which("makensis") or shutil.which("makensis", path=usual)
    return found or sys.exit("The installer needs NSIS. Run: winget install NSIS.NSIS")


def pack_for_macos() -> None:
    volume = WORK / "volume"
    volume.mkdir()
    shutil.move(WORK / "mcgui.app", volume)
    (volume / "Applications").symlink_to("/Applications")
    image = DIST / f"mcgui-{VERSION}-macos-{platform.machine()}.dmg"
    subprocess.run(
        ["hdiutil", "create", "-volname", "mcgui", "-srcfolder", volume, "-format", "ULMO", "-ov", image], check=True
    )


def main() -> None:
    if sys.platform == "win32":
        makensis()  # to fail now, and not after the slow part
    shutil.rmtree(WORK, ignore_errors=True)
    WORK.mkdir(parents=True)
    DIST.mkdir(exist_ok=True)
    draw_icon()
    PyInstaller.__main__.run(
        [str(HERE / "mcgui.spec"), f"--distpath={WORK}", f"--workpath={WORK / 'scratch'}", "--log-level=WARN"]
    )
    {"win32": pack_for_windows, "darwin": pack_for_macos}.get(sys.platform, pack_for_linux)()
    for download in sorted(DIST.glob(f"mcgui-{VERSION}-*")):
        print(f"{download.relative_to(ROOT)}: {download.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
