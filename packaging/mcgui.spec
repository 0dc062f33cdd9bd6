# PyInstaller's recipe. build.py runs it, after drawing the icon.
import sys
from pathlib import Path

from contents import HERE, HIDDEN_IMPORTS, ROOT, WITH_DATA, excluded_modules, is_bundled, write_licences
from PyInstaller.utils.hooks import collect_data_files

from mcgui.base.version import VERSION

ICON = None if sys.platform == "linux" else str(Path(DISTPATH, "mcgui.png"))

found = Analysis(
    [str(HERE / "start.py")],
    pathex=[str(ROOT)],
    datas=[(str(ROOT / "resources"), "resources"), *(file for name in WITH_DATA for file in collect_data_files(name))],
    hiddenimports=HIDDEN_IMPORTS,
    hookspath=[str(HERE / "hooks")],
    excludes=excluded_modules(),
)
files = [entry for entry in found.binaries + found.datas if is_bundled(*entry)]
licences = Path(DISTPATH, "mcgui-licences")
write_licences([source for _, source, kind in files if kind in ("BINARY", "EXTENSION")], licences)

modules = PYZ(found.pure)
# A macOS bundle opens the first of these.
programs = [
    EXE(modules, found.scripts, name=name, console=console, icon=ICON, exclude_binaries=True, contents_directory="mcgui-files")
    for name, console in (("mcgui-window", False), ("mcgui", True))
]
folder = COLLECT(*programs, files, name="mcgui")

if sys.platform == "darwin":
    documents = {
        "CFBundleTypeName": "Experiment or figure",
        "CFBundleTypeRole": "Viewer",
        "LSHandlerRank": "Alternate",
        "LSItemContentTypes": ["public.json", "public.png", "public.svg-image", "public.html"],
    }
    BUNDLE(
        folder,
        Tree(str(licences), prefix=licences.name),
        name="mcgui.app",
        icon=ICON,
        version=VERSION,
        bundle_identifier="org.mcgui.mcgui",
        info_plist={"LSBackgroundOnly": False, "NSHighResolutionCapable": True, "CFBundleDocumentTypes": [documents]},
    )
