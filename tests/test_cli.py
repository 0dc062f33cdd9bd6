import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

import main as launcher
from mcgui import Classifiers, Integration, load, run
from mcgui.cli import main
from mcgui.experiments import EXPERIMENTS
from mcgui.files.report.code import as_command

NO_DISPLAY = {
    name: value for name, value in os.environ.items() if name not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
}


def command(*arguments, **variables):
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=NO_DISPLAY | variables,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )


def test_the_command_line_gives_the_numbers_of_python(capsys):
    assert (
        main(
            [
                "run",
                "integration",
                "--formula",
                "-x^2",
                "--draws=10k",
                "--method",
                "plain",
                "--method",
                "Sobol",
                "--json",
            ]
        )
        == 0
    )
    printed = json.loads(capsys.readouterr().out)
    assert printed == run(Integration(formula="-x^2", draws=10_000, method=["plain", "sobol"])).as_dict()
    assert list(printed["estimates"][0]) == ["name", "case", "value", "se", "low", "high", "n", "exact", "notes"]


def test_it_prints_the_reading_with_parameters_named(capsys):
    main(["run", "--example", "expectation", "--over", "x ~ N(4, 2)", "--formula", "x"])
    assert capsys.readouterr().out.startswith("expectation of x over x ~ Normal(mean=4, sd=2)")


@pytest.mark.parametrize(
    ("arguments", "fragment"),
    [
        ("run integration --formula 1/2x", "formula: At character 1"),
        ("run integration --drawz 5", "Did you mean draws"),
        ("run integration --draws", "needs a value"),
        ("run integration --seed 1 --seed 2", "twice"),
        ("run integration --out figure.jpg", ".png"),
        ("run integration --out nowhere/figure.png", "folder"),
        ("run integration --theme dark", "--out"),
        ("run walk --example sobol", "example of integration"),
        ("run integrate", "Name an experiment"),
        ("run missing.json", "cannot be read"),
        ("--frobnicate", "usage"),
    ],
)
def test_bad_input_exits_2_with_a_message(arguments, fragment, capsys):
    assert main(arguments.split()) == 2
    assert fragment in capsys.readouterr().err


def test_examples_are_listed(capsys):
    main(["examples", "--json"])
    listed = json.loads(capsys.readouterr().out)
    assert len(listed) >= 30
    assert {tuple(each) for each in listed} == {("name", "experiment", "title")}


def test_a_run_imports_nothing_heavy():
    others = [f"mcgui.experiments.{name.replace('-', '_')}.model" for name in EXPERIMENTS if name != "integration"]
    heavy = {"PySide6", "scipy", "sklearn", *others}
    script = f"import sys, mcgui; mcgui.run(mcgui.Integration()); print({heavy} & set(sys.modules))"
    assert command("-c", script).stdout.strip() == "set()"


def test_every_format_needs_no_display(tmp_path):
    paths = [tmp_path / f"walk.{suffix}" for suffix in ("png", "svg", "pdf", "gif", "csv", "md", "json")]
    done = command("-m", "mcgui", "run", "walk", "--steps", 20, "--seconds", 0.3, *(f"--out={path}" for path in paths))
    assert (done.returncode, done.stderr) == (0, "")
    assert all(path.stat().st_size > 300 for path in paths)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("variables", [{}, {"QT_QPA_PLATFORM": "xcb"}])
def test_no_display_gives_advice_instead_of_an_abort(variables):
    done = command("-m", "mcgui", **variables)
    assert done.returncode == 2
    assert "mcgui run" in done.stderr or "apt install" in done.stderr


def test_an_interrupt_mid_run_exits_cleanly(own_preferences):
    script = """
import signal, sys
from pathlib import Path
from PySide6.QtCore import QTimer
from mcgui import Integration
from mcgui.files.experiment import Saved
from mcgui.gui.shell import preferences
from mcgui.gui.shell.launch import launch
from mcgui.gui.startup import application
preferences._path = lambda: Path(sys.argv[1])
app = application(headless=True)
QTimer.singleShot(300, lambda: 1 / 0)
def interrupt():
    window = next(each for each in app.topLevelWidgets() if each.isVisible())  # a busy machine has yet to activate it
    print(window.banner.message.text())
    with window.tab.player._worker._changed:  # the worst moment
        signal.raise_signal(signal.SIGINT)
QTimer.singleShot(1200, interrupt)
raise SystemExit(launch(Saved(Integration(draws=10**12), at=10**12)))
"""
    done = command("-c", script, own_preferences)
    assert done.returncode == 0
    assert "ZeroDivisionError" in done.stdout
    assert "QThread" not in done.stderr


SMALL_RUN = [sys.executable, "-m", "mcgui", "run", "integration", "--formula", "-x", "--draws", "100"]


def test_a_closed_pipe_does_not_cost_the_file(tmp_path):
    unbuffered = os.environ | {"PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(
        [*SMALL_RUN, "--out", tmp_path / "run.json"], stdout=subprocess.PIPE, env=unbuffered
    ) as process:
        process.stdout.close()
    assert (process.returncode, (tmp_path / "run.json").exists()) == (0, True)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_for_standard_output_gets_a_message(tmp_path):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [*SMALL_RUN, "--out", tmp_path / "run.json"], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert (done.returncode, done.stderr) == (2, "mcgui: The output could not be written: No space left on device.\n")
    assert (tmp_path / "run.json").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_full_disk_for_a_video_gets_a_message(tmp_path):
    pytest.importorskip("av")
    limited = "import resource, sys; resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)); import mcgui.__main__"
    done = command("-B", "-c", limited, "run", "walk", "--steps", 20, "--seconds", 1, "--out", tmp_path / "walk.mp4")
    assert (done.returncode, done.stderr.count("\n"), "was not saved" in done.stderr) == (2, 1, True)


def test_redirected_output_is_utf_8_whatever_the_locale():
    done = command(*SMALL_RUN[1:], LC_ALL="C", PYTHONCOERCECLOCALE="0", PYTHONUTF8="0")
    assert "−0.5" in done.stdout


def test_the_data_are_never_the_output(tmp_path, capsys):
    (path := tmp_path / "d.csv").write_text(text := "1,2,a\n3,4,b\n5,6,a\n2,2,b")
    assert main(["run", "classifiers", "--data", str(path), "--out", str(path)]) == 2
    assert (path.read_text(), capsys.readouterr().out) == (text, "")


def test_a_copied_command_carries_a_large_table():
    rows = [f"{index / 7},{index % 11 / 3},{'é$ END'[index % 2 :]}" for index in range(5000)]
    result = run(Classifiers(data="\n".join(rows), model="perceptron", splits=2))
    copied = as_command(result._frame)
    if sys.platform == "win32":  # does what PowerShell would, which Wine lacks
        script, _, arguments = copied.removeprefix("@'\n").partition("\n'@ | ")
        program = [sys.executable, "-m", *arguments.split()]
    else:
        script, program = f'mcgui() {{ {shlex.quote(sys.executable)} -m mcgui "$@"; }}\n{copied}', ["sh"]
    assert subprocess.run(program, input=script, capture_output=True, encoding="utf-8").stdout.strip() == repr(result)


def test_a_lost_session_closes_the_window(own_preferences):
    script = """
import signal, sys
from pathlib import Path
from PySide6.QtCore import QTimer
from mcgui.gui.shell import preferences
from mcgui.gui.shell.launch import launch
from mcgui.gui.startup import application
preferences._path = lambda: Path(sys.argv[1])
app = application(headless=True)
ending = signal.SIGBREAK if sys.platform == "win32" else signal.SIGHUP
QTimer.singleShot(500, lambda: signal.raise_signal(ending))
raise SystemExit(launch(None))
"""
    assert command("-c", script, own_preferences).returncode == 0
    assert json.loads(own_preferences.read_bytes())["geometry"]


def test_the_launcher_notices_changed_requirements(tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr(launcher, "INSTALLED", tmp_path / "installed.txt")
    monkeypatch.setattr(launcher, "ENVIRONMENT", Path(sys.prefix))
    monkeypatch.setattr(launcher, "PYTHON", Path(sys.executable))
    monkeypatch.setattr(subprocess, "call", lambda arguments, **_: calls.append(arguments) or 0)
    for stale, installs in ((True, 1), (False, 0), (True, 1)):
        if stale:
            launcher.INSTALLED.write_text("numpy>=1.0")
        calls.clear()
        assert launcher.main(["--version"]) == 0
        assert sum("install" in arguments for arguments in calls) == installs
    launcher.INSTALLED.unlink()
    monkeypatch.setattr(subprocess, "call", lambda arguments, **_: "install" in arguments)
    with pytest.raises(SystemExit, match="macOS 14"):
        launcher.main([])


def test_scale_is_the_setting_where_there_is_one_and_else_the_pictures(tmp_path):
    path = tmp_path / "figure.png"
    assert main(["run", "chains", "--scale", "0.5", "--iterations", "9", "--png-scale", "1", "--out", str(path)]) == 0
    assert load(path).settings.scale == 0.5
    assert main(["run", "integration", "--draws", "99", "--scale", "1", "--out", str(path)]) == 0
    with Image.open(path) as picture:
        assert picture.width == 1280


def test_an_unknown_page_is_refused_before_the_run(tmp_path, capsys):
    assert main(["run", "integration", "--draws", "100", "--page", "third", "--out", str(tmp_path / "a.csv")]) == 2
    printed = capsys.readouterr()
    assert "Choose one of" in printed.err and not printed.out


def test_another_page_drops_the_plots_that_were_chosen_on_the_saved_one(tmp_path):
    result = run(Integration(draws=100))
    first, second = (page.key for page in result._frame.snapshot.study.pages[:2])
    keys = [plot.key for plot in result._frame.snapshot.view(page=first).plots]
    result.save(tmp_path / "a.json", plot=keys[:2])
    run(tmp_path / "a.json").save(tmp_path / "b.json", page=second)
    assert load(tmp_path / "a.json").framing.figure.plots and not load(tmp_path / "b.json").framing.figure.plots
