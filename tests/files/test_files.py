import csv
import errno
import io
import json
import os
import re
import runpy
import shlex
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, PngImagePlugin

from mcgui import Classifiers, Distributions, Integration, SaveError, SettingsError, Walk, load, run
from mcgui.base.assets import RESOURCES
from mcgui.cli import main
from mcgui.experiments import EXPERIMENTS
from mcgui.files.embedding import from_png, from_svg, into_png
from mcgui.files.examples import examples
from mcgui.files.experiment import Saved, from_text
from mcgui.files.report.code import as_command, as_python
from mcgui.files.report.series import as_csv

RELEASED = sorted(Path(__file__).parent.glob("version-*/*"))
SMALL = {"integration": {"formula": "-|x| (x<2)", "draws": 3000}, "walk": {"steps": 60}, "classifiers": {"splits": 6}}
SMALL["simulation"] = {"model": "U ~ U(0, 1); X = -log(U)", "tail": "> 2", "draws": 3000}
SMALL["chains"] = {"target": "Normal(0, 1)", "scale": 2.4, "chains": 16, "warmup": 20, "iterations": 100}


def small(name):
    return EXPERIMENTS[name](seed=7, **SMALL.get(name, {"draws": 3000}))


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_files_of_every_version_replay(path):
    assert load(path).estimates
    assert run(path).warning is None


def test_every_experiment_has_a_kept_file():
    assert {load(path).settings.experiment for path in RELEASED} == set(EXPERIMENTS)


@pytest.mark.parametrize("at", [None, 5])
@pytest.mark.parametrize("name", EXPERIMENTS)
def test_everything_saved_or_copied_reproduces_the_run(name, at, tmp_path, capsys):
    result = run(small(name), at=at)
    for suffix in (".png", ".svg", ".json"):
        result.save(path := tmp_path / f"figure{suffix}")
        assert run(path).estimates == result.estimates
        assert os.fsencode(tmp_path) not in path.read_bytes()
    script = tmp_path / "copied.py"
    script.write_text(as_python(result._frame), encoding="utf-8")
    assert runpy.run_path(str(script))["result"].estimates == result.estimates
    capsys.readouterr()
    assert main([*shlex.split(as_command(result._frame))[1:], "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == result.as_dict()


def test_a_replay_that_differs_says_so(tmp_path):
    run(small("integration")).save(path := tmp_path / "run.json")
    content = json.loads(path.read_bytes())
    content["estimates"][0]["value"] *= 1.001
    path.write_text(json.dumps(content))
    assert "differs" in run(path).warning
    assert "saved with" not in run(path).warning
    content["software"]["NumPy"] = "1.0"
    path.write_text(json.dumps(content))
    assert run(path).warning.endswith(f"It was saved with NumPy 1.0, and this is NumPy {np.__version__}.")


def test_chains_that_replay_differently_name_rounding():
    saved = Saved.of((result := run(small("chains")))._frame)
    assert "rounds differently" in saved.difference([replace(each, value=9.0) for each in result.estimates])


def test_only_version_1_has_its_spellings_written_out():
    content = {"experiment": "distributions", "settings": {"distributions": "expon(2)"}}
    assert from_text(json.dumps(content | {"version": 1})).settings.distributions == "Exponential(2)"
    assert from_text(json.dumps(content | {"version": 2})).settings.distributions == "expon(2)"


def test_a_percentage_before_a_sign_is_still_one_in_a_version_1_file():
    content = {"version": 1, "experiment": "integration", "settings": {"formula": "100%-x"}}
    assert run(from_text(json.dumps(content)).settings).estimates[0].exact == pytest.approx(0.5)


def test_a_png_survives_an_optimiser(tmp_path):
    run(small("integration")).save(path := tmp_path / "run.png", scale=1)
    with Image.open(path) as picture:
        info = PngImagePlugin.PngInfo()
        info.add_text("mcgui", picture.text["mcgui"], zip=True)
        picture.save(other := tmp_path / "smaller.png", pnginfo=info)
    assert load(other) == load(path)


def blank_png():
    Image.new("RGB", (2, 2)).save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


GOOD = Saved(Integration()).text()


@pytest.mark.parametrize(
    ("content", "fragment"),
    [
        (b"", "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (b'{"a": 1}', "not an mcgui experiment"),
        (b" " * 1_000_001, "1 MB"),
        (GOOD.replace('"version": 2', '"version": 3').encode(), "newer"),
        (GOOD.replace('"integration"', '"mcmc"').encode(), "does not have"),
        (GOOD.replace('"seed"', '"sead"').encode(), "Did you mean seed"),
        (GOOD.replace("100000", "[[1]]").encode(), "draws"),
        (b'{"experiment": "classifiers", "settings": {"data": "./pyproject.toml"}}', "not one of"),
        (blank_png(), "no experiment"),
        (into_png(blank_png(), GOOD)[:90], "damaged"),
        (into_png(blank_png(), GOOD).replace(b"100000", b"100001"), "checksum"),
        (b"<svg/>", "no experiment"),
        (b"%PDF-1.4", "Only PNG"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_name_the_cause(content, fragment, tmp_path):
    (path := tmp_path / "file").write_bytes(content)
    with pytest.raises(SettingsError, match=fragment):
        load(path)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=6),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["x", "at", "zooms", "value"]), inner, max_size=3)
    ),
    max_leaves=6,
)


@cache
def kept_text(path):
    return load(path).text()


@given(st.sampled_from(RELEASED), st.data())
def test_a_damaged_field_gives_an_experiment_or_a_message(path, data):
    content = json.loads(kept_text(path))
    holder = data.draw(
        st.sampled_from([content, content["settings"], content["estimates"][0], content.setdefault("view", {})])
    )
    holder[data.draw(st.sampled_from([*holder, "zooms", "at"]))] = data.draw(JSON)
    try:
        assert from_text(from_text(json.dumps(content)).text()).settings.experiment in EXPERIMENTS
    except SettingsError as error:
        assert len(str(error)) > 15


@given(st.integers(0, 400), st.binary(max_size=8), st.integers(0, 8))
def test_damaged_bytes_give_an_experiment_or_a_message(place, inserted, removed):
    svg = b'<svg><experiment xmlns="urn:mcgui">' + GOOD.encode() + b"</experiment></svg>"
    for whole, read in ((into_png(blank_png(), GOOD), lambda data: from_png(io.BytesIO(data))), (svg, from_svg)):
        try:
            assert from_text(read(whole[:place] + inserted + whole[place + removed :])).settings
        except SettingsError as error:
            assert len(str(error)) > 15


@pytest.mark.parametrize("suffix", [".json", ".png", ".md", ".gif"])
def test_a_full_disk_leaves_the_old_file_whole(suffix, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / f"old{suffix}").write_text("precious")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(SaveError, match="No space left"):
        run(small("integration")).save(path, seconds=0.2)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["precious"]


def test_a_read_only_file_is_left_alone(tmp_path):
    (path := tmp_path / "old.json").write_text("precious")
    path.chmod(0o444)
    with pytest.raises(SaveError, match="read-only"):
        run(small("integration")).save(path)
    assert path.read_text() == "precious"


def test_a_note_replaces_only_its_own_picture(tmp_path):
    (tmp_path / "my note.png").write_text("a holiday photo")
    for _ in range(2):
        run(small("integration")).save(tmp_path / "my note.md")
    assert sorted(each.name for each in tmp_path.iterdir()) == ["my note-2.png", "my note.md", "my note.png"]
    assert (tmp_path / "my note.png").read_text() == "a holiday photo"
    text = (tmp_path / "my note.md").read_text(encoding="utf-8")
    assert "](my%20note-2.png)" in text
    assert r"\lt" in text


def test_users_text_stays_text(tmp_path):
    result = run(Distributions(distributions="-1 + N(|-2|, 1<2)", draws=100))
    rows = list(csv.reader(io.StringIO(as_csv(result._frame))))
    assert rows[1][0] == "'-1 + N(|-2|, 1<2)"
    assert all(float(row[2] or 0) == float(row[2] or 0) for row in rows[1:])
    assert "1&lt;2" in result._repr_html_()
    result.save(tmp_path / "note.md")
    assert r"| -1 + N(\|-2\|, 1&lt;2) |" in (tmp_path / "note.md").read_text(encoding="utf-8")
    hostile = run(Classifiers(data="0,0,=cmd()\n1,0,=cmd()\n0,1,</text>\n1,1,</text>", splits=2))
    hostile.save(tmp_path / "points.svg")
    assert "&lt;/text&gt;" in (tmp_path / "points.svg").read_text(encoding="utf-8")
    assert run(tmp_path / "points.svg").settings == hostile.settings
    assert "'=cmd()" in as_csv(hostile._frame)


@pytest.mark.parametrize("name", examples())
def test_every_example_runs_and_draws(name, tmp_path, capsys):
    quicker = ["--at", "12"] if examples()[name].settings.experiment == "classifiers" else []
    assert (
        main(["run", "--example", name, *quicker, "--json", "--out", str(tmp_path / "figure.png"), "--png-scale", "1"])
        == 0
    )
    assert json.loads(capsys.readouterr().out)["estimates"][0]["value"] is not None
    assert examples()[name].note
    assert (Path(__file__).parents[2] / "resources" / "examples" / f"{name}.png").exists()


@pytest.mark.parametrize(
    "settings", [Integration(formula="x y", over="x in [0, 1]; y ~ N(0, 1)"), Walk(model="lattice")]
)
def test_a_notes_mathematics_survives_markdown(settings, tmp_path):
    run(settings, at=5).save(tmp_path / "note.md")
    assert not re.search(r"\\[^A-Za-z]", (tmp_path / "note.md").read_text(encoding="utf-8").split("$$")[1])


def test_excel_is_told_that_a_csv_is_utf_8(tmp_path):
    run(small("bayes")).save(tmp_path / "series.csv")
    assert (tmp_path / "series.csv").read_bytes().startswith(b"\xef\xbb\xbfplot,")


def test_the_sobol_table_carries_its_licence():
    text = (RESOURCES / "sobol.txt").read_text(encoding="utf-8")
    assert all(part in text for part in ("Redistributions in binary form", "POSSIBILITY OF SUCH DAMAGE"))
