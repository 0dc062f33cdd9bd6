"""Experiments with a model of several lines, or a long table, in files and in code."""

import io
import runpy
import shlex

import numpy as np
import pytest

from mcgui import load, run
from mcgui.base.errors import SettingsError
from mcgui.cli import main
from mcgui.files.embedding import MAX_EXPERIMENT
from mcgui.files.experiment import from_text
from mcgui.files.report.code import TABLE_FILE, as_command, as_python
from mcgui.study.frame import caption


def table_of(rows):
    generator = np.random.default_rng(1)
    return {"z": generator.normal(size=rows), "w": generator.normal(size=rows), "g": ["a<b", "c"] * (rows // 2)}


def result_of(code, folder):
    (script := folder / "script.py").write_text(code, encoding="utf-8")
    return runpy.run_path(str(script))["result"]


def test_the_most_rows_save_and_reopen_and_flood_nothing(sums, qapp, tmp_path):
    result = run(sums(data=table_of(100_000)))
    for suffix in ("json", "png", "svg"):
        result.save(path := tmp_path / f"long.{suffix}")
        assert load(path).settings == result.settings
    frame = result._frame
    for text in (repr(result.settings), caption(frame), as_python(frame)):
        assert "z, w, g: 100,000 rows" in text
        assert len(text) < 1000
    assert len(as_command(frame)) < 1000


@pytest.mark.parametrize("rows", [4, 1000])
def test_copied_code_gives_the_same_results(sums, rows, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.platform", "linux")
    result = run(sums(model="u = 1  # it's \\ '''\n\n  v = 2", data=table_of(rows)), at=100)
    (tmp_path / TABLE_FILE).write_text(result.settings.data)
    copy = result_of(as_python(result._frame), tmp_path)
    assert (copy.settings, copy.estimates) == (result.settings, result.estimates)
    command, experiment, _ = as_command(result._frame).splitlines()
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(experiment.encode())))
    capsys.readouterr()
    assert main(shlex.split(command)[1:-1]) == 0
    assert capsys.readouterr().out == f"{result}\n"


def test_a_note_sets_the_lines_and_takes_a_long_table_from_its_picture(sums, qapp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (result := run(sums(data=table_of(1000)))).save("note.md")
    note = (tmp_path / "note.md").read_text(encoding="utf-8")
    assert (note.count("\\cr\n"), len(note) < 2000) == (2, True)
    assert result_of(note.split("```python\n")[1].rstrip("`\n"), tmp_path).estimates == result.estimates


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (lambda: '"data": "pyproject.toml"', "line of headings"),
        (lambda: '"data": [' + "[]," * 400_000 + "[]]", "Apart from its table"),
        (lambda: '"data": [' + '"",' * 600_000 + "[]]", "Apart from its table"),
        (lambda: '"parameters": "' + "1" * 2_000_000 + '"', "Apart from its table"),
        (lambda: '"data": "' + "1" * MAX_EXPERIMENT + '"', "32 MB"),
        (lambda: '"data": "y\\n' + "1," * 1_000_000 + '"', "A line of the table"),
        (lambda: '"data": "' + ("1," * 500 + "1\\n") * 5000 + '"', "2,000,000 cells"),
    ],
)
def test_a_file_is_bounded_in_all_that_it_holds(sums, settings, message):
    with pytest.raises(SettingsError, match=message):
        from_text('{"experiment": "sums", "settings": {' + settings() + "}}")
