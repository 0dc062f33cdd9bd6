"""What goes into an app, what stays out, and the licences of what goes in."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent

# Imported on first use, by name, where PyInstaller cannot see it.
HIDDEN_IMPORTS = ["scipy.sparse", "scipy.special", "scipy.stats"]
WITH_DATA = ["latex2mathml", "ziafont", "ziamath"]  # typefaces and a table of symbols
# Named by some import in a dependency, but never reached from mcgui. readline is under the GPL.
_UNUSED = {
    "": "readline curses sqlite3 tkinter ssl _ssl _hashlib pydoc_data xmlrpc",
    "PySide6.": "QtDBus QtNetwork QtUiTools QtPrintSupport",
    "PIL.": "_avif _webp _imagingft _imagingcms _imagingtk",
    "scipy.": "cluster datasets io odr signal",
    "sklearn.": "cluster covariance datasets decomposition ensemble feature_extraction feature_selection "
    "gaussian_process inspection manifold mixture neighbors neural_network tree",
}
# Qt's translations, its software OpenGL, and the C runtime that is part of Windows 10.
_UNUSED_FILES = re.compile(r"/translations/|opengl32sw|ucrtbase|api-ms-win-")
# Python's modules need the first, and desktops often lack the second. The rest, such as fonts and graphics drivers,
# must be the user's own.
_CARRIED_ON_LINUX = re.compile(
    r"lib(python|bz2|expat|ffi|lzma|mpdec|uuid|z\.|zstd)|libxcb-(cursor|icccm|image|keysyms|render-util|shape|util|xkb)"
)
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_IN_README = {"latex2mathml", "pyside6-essentials", "shiboken6"}  # licences/README.txt speaks for these


def dependencies() -> dict[str, metadata.Distribution]:
    """Returns the packages that mcgui requires, and those that they require, by name."""
    waiting = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    found: dict[str, metadata.Distribution] = {}
    while waiting:
        requirement = Requirement(waiting.pop())
        name = canonicalize_name(requirement.name)
        if name not in found and (not requirement.marker or requirement.marker.evaluate({"extra": ""})):
            found[name] = metadata.distribution(name)
            waiting += found[name].requires or []
    return found


def excluded_modules() -> list[str]:
    """Returns the unused modules, and all of every other installed package, such as `av` with its GPL encoder."""
    wanted = {"mcgui", *dependencies()}
    owners = metadata.packages_distributions()
    others = [module for module, names in owners.items() if wanted.isdisjoint(map(canonicalize_name, names))]
    return others + [package + name for package, names in _UNUSED.items() for name in names.split()]


def _is_from_a_wheel(source: Path) -> bool:
    return "site-packages" in source.parts or "dist-packages" in source.parts


def is_bundled(name: str, source: str, kind: str) -> bool:
    """Returns whether to keep an entry of PyInstaller's list of files."""
    if sys.platform == "linux" and kind == "BINARY" and not _is_from_a_wheel(Path(source)):
        return bool(_CARRIED_ON_LINUX.match(Path(name).name))
    return not _UNUSED_FILES.search(Path(name).as_posix())


def _wheel_licences(package: metadata.Distribution) -> dict[str, Path]:
    files = [each for each in package.files or [] if ".dist-info" in each.parts[0] and _LICENCE_FILE.search(str(each))]
    return {"-".join(each.parts[1:]).removeprefix("licenses-"): Path(str(each.locate())) for each in files}


def _library_licences(library: Path) -> tuple[str, list[Path]]:
    """Returns the owner and the licences of a library from conda, from Python itself, or from Debian."""
    prefix = Path(sys.base_prefix).resolve()
    for record in prefix.glob("conda-meta/*.json"):
        package = json.loads(record.read_text(encoding="utf-8"))
        if any(prefix / name == library.resolve() for name in package["files"]):
            folder = Path(package["extracted_package_dir"], "info", "licenses")
            return package["name"], [each for each in folder.rglob("*") if each.is_file()]
    if library.resolve().is_relative_to(prefix) and prefix != Path("/usr"):
        return "python", [*prefix.glob("LICENSE.txt"), *Path(sysconfig.get_path("stdlib")).glob("LICENSE.txt")]
    if shutil.which("dpkg"):
        found = subprocess.run(["dpkg", "--search", f"*/{library.resolve().name}"], capture_output=True, text=True)
        name = found.stdout.partition(":")[0]
        return name, list(Path("/usr/share/doc", name).glob("copyright"))
    return library.name, []


def write_licences(libraries: Iterable[str], folder: Path) -> None:
    """Copies the licences of all that is bundled. What has none stops the build."""
    own = [ROOT / "LICENSE", ROOT / "resources" / "sobol.txt", *ROOT.glob("resources/fonts/*-licence.txt")]
    licences = {"mcgui": {each.name: each for each in own}}
    for name, package in (dependencies() | {"pyinstaller": metadata.distribution("pyinstaller")}).items():
        licences[name] = _wheel_licences(package)
    for library in (Path(each) for each in libraries if not _is_from_a_wheel(Path(each))):
        name, files = _library_licences(library)
        licences[name or library.name] = {each.name: each for each in files}
    if unlicensed := [name for name, files in licences.items() if not files and name not in _IN_README]:
        sys.exit(f"No licence was found for {', '.join(unlicensed)}. Leave it out, or add it to licences/README.txt.")
    shutil.copytree(HERE / "licences", folder, copy_function=shutil.copyfile)
    for owner, files in licences.items():
        for name, file in files.items():
            (folder / owner).mkdir(exist_ok=True)
            shutil.copyfile(file, folder / owner / name)
