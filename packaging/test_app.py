"""Unpacks or installs each download in dist/, and uses it as a student would. Run: python -m pytest packaging"""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from mcgui import load, run
from mcgui.base.version import VERSION
from mcgui.experiments import EXPERIMENTS
from mcgui.files.examples import examples
from mcgui.files.saving import FORMATS

DIST = Path(__file__).resolve().parent.parent / "dist"
WINDOWS = sys.platform == "win32"
DOWNLOADS = {"win32": ["windows.zip", "windows-setup.exe"], "darwin": ["macos-*.dmg"], "linux": ["linux-*.tar.xz"]}
LARGEST_DOWNLOAD = 120e6
PATIENCE = 120  # seconds; a virus scanner can hold up the first start


def wait_until(holds):
    deadline = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.fixture(scope="module", params=DOWNLOADS[sys.platform])
def download(request):
    (found,) = DIST.glob(f"mcgui-{VERSION}-{request.param}")
    return found


@pytest.fixture(scope="module")
def app(download, tmp_path_factory):
    """The folder of the two programs."""
    place = tmp_path_factory.mktemp("app") / "授業 の資料"
    place.mkdir()
    if download.suffix == ".dmg":
        subprocess.run(["hdiutil", "attach", download, "-mountpoint", place, "-nobrowse"], check=True)
        yield place / "mcgui.app" / "Contents" / "MacOS"
        subprocess.run(["hdiutil", "detach", "-force", place], check=True)
    elif download.suffix == ".exe":
        (place / "notes.txt").write_text("mine")
        subprocess.run(f'"{download}" /S /D={place}', check=True)  # NSIS takes the folder with no quotes
        yield place
        subprocess.run([place / "uninstall-mcgui.exe", "/S"], check=True)
        wait_until(lambda: list(place.iterdir()) == [place / "notes.txt"])
    else:
        shutil.unpack_archive(download, place)
        yield place / "mcgui"


@pytest.fixture
def folder(tmp_path):
    (made := tmp_path / "図 と表").mkdir()
    return made


@pytest.fixture
def start(app, folder):
    """Starts a program of the app, with no Python to be found and with preferences of its own."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "QT_", "LD_", "WINEP"))}
    environment = kept | {"PATH": str(folder), "MCGUI_CONFIG_DIR": str(folder)}
    started = []

    def start(program, *arguments, **streams):
        started.append(subprocess.Popen([app / program, *arguments], cwd=folder, env=environment, **streams))
        return started[-1]

    yield start
    for process in started:
        process.kill()


@pytest.fixture
def mcgui(start):
    def mcgui(*arguments, status=0):
        process = start("mcgui", *arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8")
        output, errors = process.communicate(timeout=PATIENCE)
        assert process.returncode == status, errors
        return output if status == 0 else errors

    return mcgui


def assert_same_numbers(printed, settings):
    expected = [estimate.value for estimate in run(settings).estimates]
    assert [each["value"] for each in json.loads(printed)["estimates"]] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("tab", EXPERIMENTS)
def test_an_example_of_each_tab_gives_the_numbers_that_the_source_gives(mcgui, folder, tab):
    name, saved = next((name, saved) for name, saved in examples().items() if saved.settings.experiment == tab)
    assert_same_numbers(mcgui("run", "--example", name, "--json", "--out", "図.png"), saved.settings)
    assert load(folder / "図.png").settings.experiment == tab


def test_the_libraries_that_load_on_first_use_are_there(mcgui, folder):
    (folder / "身長.csv").write_bytes("身長,組\n158,1\n171,2\n164,1\n180,2\n".encode("cp932"))
    for arguments in (
        ["distributions", "--distributions", "NoncentralT(5, 1)"],
        ["classifiers", "--model", "perceptron, logistic, svm, rbf", "--splits", "5"],
        ["chains", "--data", "身長.csv", "--model", "a[組] ~ N(170, 10); 身長 ~ N(a[組], 5)"],
    ):
        assert_same_numbers(mcgui("run", *arguments, "--json", "--out", "run.json"), load(folder / "run.json").settings)


def test_every_format_but_video_is_exported(mcgui, folder):
    signs = {".png": b"\x89PNG", ".svg": b"<svg", ".pdf": b"%PDF", ".gif": b"GIF89a", ".html": b"<script"}
    signs |= {".md": b"| ", ".csv": b"draws", ".json": b'"integration"'}
    suffixes = [suffix for suffix in FORMATS if suffix != ".mp4"]
    mcgui("run", "integration", "--seconds", "1", "--draws-out", "値.csv", *(f"--out=図{each}" for each in suffixes))
    for suffix in suffixes:
        assert signs[suffix] in (folder / f"図{suffix}").read_bytes()
    assert len((folder / "値.csv").read_bytes().splitlines()) > 100_000
    assert "MP4 needs" in mcgui("run", "integration", "--out", "図.mp4", status=2)


def test_the_window_opens_a_file_draws_it_and_closes(mcgui, start, folder):
    mcgui("run", "--example", "birthdays", "--out", "誕生日.png")
    window, preferences = start("mcgui-window", "誕生日.png"), folder / "preferences.json"

    def has_drawn():
        assert window.poll() is None
        return preferences.exists() and "simulation" in json.loads(preferences.read_bytes())["tabs"]

    wait_until(has_drawn)
    if WINDOWS:
        subprocess.run(["taskkill", "/pid", str(window.pid)], check=True)  # with no /f, this asks it to close
    else:
        window.terminate()
    assert window.wait(PATIENCE) == 0
    assert json.loads(preferences.read_bytes())["geometry"]


def test_it_is_small_and_has_its_licences_and_nothing_under_the_gpl(download, app):
    assert download.stat().st_size < LARGEST_DOWNLOAD
    names = {path.name.lower() for path in (app.parent if sys.platform == "darwin" else app).rglob("*")}
    assert {"lgpl-3.0.txt", "inter-licence.txt"} <= names
    assert not [name for name in names if any(part in name for part in ("x264", "avcodec", "readline", "qt6qml"))]


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has desktop entries.")
def test_the_desktop_entry_names_the_program_and_the_icon(app, folder):
    subprocess.run([app / "add-to-menu.sh"], env=os.environ | {"XDG_DATA_HOME": str(folder)}, check=True)
    entry = (folder / "applications" / "mcgui.desktop").read_text(encoding="utf-8")
    assert f'Exec="{app}/mcgui-window" %f\nIcon={app}/icon.svg\n' in entry
    assert (app / "icon.svg").is_file()
