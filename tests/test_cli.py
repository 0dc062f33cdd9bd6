import json
import os
import subprocess
import sys

import pytest

from mcgui import Integration, run
from mcgui.cli import main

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
    script = (
        "import sys, mcgui; mcgui.run(mcgui.Integration()); print({'PySide6', 'scipy', 'sklearn'} & set(sys.modules))"
    )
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
from mcgui.gui import preferences
from mcgui.gui.launch import launch
from mcgui.gui.startup import application
preferences._path = lambda: Path(sys.argv[1])
app = application(headless=True)
QTimer.singleShot(300, lambda: 1 / 0)
def interrupt():
    print(app.activeWindow().banner.message.text())
    with app.activeWindow().tab.player._worker._changed:  # the worst moment
        signal.raise_signal(signal.SIGINT)
QTimer.singleShot(1200, interrupt)
raise SystemExit(launch(Saved(Integration(draws=10**12), at=10**12)))
"""
    done = command("-c", script, own_preferences)
    assert done.returncode == 0
    assert "ZeroDivisionError" in done.stdout
    assert "QThread" not in done.stderr
