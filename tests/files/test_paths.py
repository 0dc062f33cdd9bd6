"""What systems differ in: names of files, files that are open elsewhere, and shells."""

import errno
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from mcgui import Integration, SaveError, Simulation, load, run
from mcgui.cli import main
from mcgui.files.experiment import REOPENING, from_text
from mcgui.files.report.code import as_command
from mcgui.files.saving import FORMATS

FOLDER = "山田 太郎の表 (2) [案] 100%"  # in Shift JIS, the second byte of 表 is a backslash


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / FOLDER).mkdir()
    return path


@pytest.fixture
def result():
    return run(Integration(formula="x", draws=50))


@pytest.mark.parametrize("suffix", [each for each in FORMATS if each != ".mp4" or find_spec("av")])
def test_every_format_is_saved_under_a_japanese_name(suffix, result, folder, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(folder))  # on Windows, it has the user's name
    result.save(path := folder / f"図 1{suffix}", size="400x400", bare=True, scale=1, seconds=0.2, fps=10)
    assert path.stat().st_size > 300
    assert {each.stem for each in folder.iterdir()} == {"図 1"}
    if suffix in REOPENING:
        assert run(path).estimates == result.estimates


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp932", "utf-16"])
def test_excels_tables_are_read_from_a_japanese_folder(encoding, folder, capsys):
    (table := folder / "測定 値.csv").write_bytes("身長,体重\r\n170,60\r\n160,50\r\n".encode(encoding))
    saved, draws = folder / "実験 1.json", folder / "乱数 1.csv"
    flags = ["--model", "X ~ N(0, 1)", "--draws", "9", "--data", table, "--out", saved, "--draws-out", draws]
    assert main(["run", "simulation", *map(str, flags)]) == 0, capsys.readouterr().err
    assert load(saved).settings.data == '"身長","体重"\n170,60\n160,50'
    assert len(draws.read_bytes().splitlines()) == 10


def hold(monkeypatch, path, tries):
    """Makes moves onto `path` fail so many times, as they do on Windows while it is open."""
    refusal = PermissionError(errno.EACCES, "Access is denied", "from", None, "to")
    refusal.winerror, refusals = 5, iter(range(tries))

    def guarded(move):
        def attempt(source, target):
            if target.name == path.name and next(refusals, None) is not None:
                raise refusal
            return move(source, target)

        return attempt

    for name in ("rename", "replace"):
        monkeypatch.setattr(Path, name, guarded(getattr(Path, name)))


@pytest.mark.parametrize("suffix", [".csv", ".md"])
def test_a_file_that_is_open_elsewhere_is_kept_with_a_message(suffix, result, folder, monkeypatch):
    (path := folder / f"old{suffix}").write_bytes(b"precious")
    monkeypatch.setattr("mcgui.files.atomic._PAUSES", (0,))
    if sys.platform != "win32":
        hold(monkeypatch, path, tries=99)
    with path.open("rb"), pytest.raises(SaveError, match=r"open in another program.*Nothing was changed"):
        result.save(path)
    assert [each.read_bytes() for each in folder.iterdir()] == [b"precious"]


def test_a_file_that_is_held_for_a_moment_is_saved(result, folder, monkeypatch):
    hold(monkeypatch, path := folder / "run.json", tries=2)
    result.save(path)
    assert load(path).settings == result.settings


@pytest.mark.parametrize(("name", "cause"), [("x" * 300 + ".json", "too long"), ("lost/a.json", "does not exist")])
def test_a_path_that_cannot_be_made_says_why(name, cause, result, folder):
    with pytest.raises(SaveError, match=cause):
        result.save(folder / name)


def test_powershell_gets_double_quotes_on_standard_input(monkeypatch):
    frame = run(Simulation(model='X ~ N(0, 1)  # the "noise"', draws=9))._frame
    monkeypatch.setattr("sys.platform", "win32")
    opening, experiment, closing = as_command(frame).split("\n")
    assert (opening, closing) == ("@'", "'@ | mcgui run -")
    assert from_text(b"\xef\xbb\xbf" + experiment.encode("ascii") + b"\r\n").settings == frame.snapshot.study.settings
