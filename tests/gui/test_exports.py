import os
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageFilter

from mcgui import Integration, Walk, example, run
from mcgui.base.assets import RESOURCES
from mcgui.gui.drawing.scales import Scale, clipped, ticks
from mcgui.study.frame import Framing, Zoom

EXAMPLES = ["sobol", "normal-cauchy", "drag-the-envelope", "one-path", "normal-against-cauchy", "margin"]


def framed(name, style):
    saved = example(name)
    at = 30 if saved.settings.experiment == "classifiers" else None
    zooms = {}
    for plot in run(saved, at=at)._frame.view().plots:
        if style == "log":
            zooms[plot.key] = Zoom(log_x=True, log_y=True)
        elif style == "deep":
            # A millionth of the plot, around a point that is on a line.
            mark = next(mark for mark in reversed(plot.marks) if np.isfinite(getattr(mark, "y", np.nan)).any())
            rows = np.flatnonzero(np.isfinite(mark.y))
            x, y = (float(column[rows[len(rows) // 2]]) for column in (mark.x, mark.y))
            spans = [
                (centre - 1e-6 * (high - low), centre + 1e-6 * (high - low))
                for centre, (low, high) in ((x, plot.x.range), (y, plot.y.range))
            ]
            zooms[plot.key] = Zoom(*spans)
    return run(replace(saved, framing=Framing(zooms=zooms)), at=at)


def blurred(path):
    with Image.open(path) as picture:
        return np.asarray(picture.convert("RGB").resize((1280, 720)).filter(ImageFilter.GaussianBlur(3)), dtype=float)


@pytest.mark.skipif(not (shutil.which("rsvg-convert") and shutil.which("pdftoppm")), reason="needs librsvg and poppler")
@pytest.mark.parametrize("style", ["plain", "log", "deep"])
@pytest.mark.parametrize("name", EXAMPLES)
def test_other_renderers_show_what_the_png_shows(name, style, tmp_path):
    result = framed(name, style)
    for suffix in ("png", "svg", "pdf"):
        result.save(tmp_path / f"figure.{suffix}", theme="dark" if style == "log" else "light")
    (fonts := tmp_path / "fonts.conf").write_text(
        f"<fontconfig><dir>{RESOURCES / 'fonts'}</dir><cachedir>{tmp_path}</cachedir></fontconfig>", encoding="utf-8"
    )
    with_inter = os.environ | {"FONTCONFIG_FILE": str(fonts)}
    subprocess.run(
        ["rsvg-convert", "-w", "2560", "figure.svg", "-o", "svg.png"], cwd=tmp_path, check=True, env=with_inter
    )
    subprocess.run(["pdftoppm", "-png", "-singlefile", "-r", "192", "figure.pdf", "pdf"], cwd=tmp_path, check=True)
    ours = blurred(tmp_path / "figure.png")
    assert ours.std() > 3
    for other in ("svg.png", "pdf.png"):
        gap = np.abs(ours - blurred(tmp_path / other)).max(axis=2)
        assert gap.mean() < 1.5
        assert (gap > 40).mean() < 2e-4


def test_an_svg_has_real_text_and_lines(tmp_path):
    run(Integration(formula="x<0.5")).save(tmp_path / "figure.svg", size="column")
    root = ElementTree.parse(tmp_path / "figure.svg").getroot()
    assert "seed 1 · 100,000 draws" in [each.text for each in root.iterfind(".//{*}text")]
    assert root.find(".//{*}polyline") is not None
    assert root.find(".//{*}image") is None


@pytest.mark.parametrize("scale", [1, 4])
def test_png_scales(scale, tmp_path):
    run(Integration(draws=100)).save(tmp_path / "figure.png", scale=scale, size="page", plot="running")
    with Image.open(tmp_path / "figure.png") as picture:
        assert picture.size == (960 * scale, 720 * scale)


def test_a_gif_lasts_as_asked_and_ends_on_the_figure(tmp_path):
    result = run(Walk(steps=100))
    result.save(tmp_path / "walk.gif", seconds=1, fps=15)
    result.save(tmp_path / "walk.png", scale=1)
    with Image.open(tmp_path / "walk.gif") as gif:
        delays = []
        for frame in range(gif.n_frames):
            gif.seek(frame)
            delays.append(gif.info["duration"])
        gif.convert("RGB").save(tmp_path / "last.png")
    assert (sum(delays), len(delays) > 10) == (1000, True)
    plots = slice(130, None)
    assert np.abs(blurred(tmp_path / "last.png") - blurred(tmp_path / "walk.png"))[plots].mean() < 3


@pytest.mark.filterwarnings("error::DeprecationWarning:mcgui", "error::DeprecationWarning:av")
def test_an_mp4_has_every_frame_and_its_colours(tmp_path):
    av = pytest.importorskip("av")
    run(Walk(steps=50)).save(tmp_path / "walk.mp4", seconds=1, fps=10, size="column")
    with av.open(str(tmp_path / "walk.mp4")) as video:
        frames = list(video.decode(video=0))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(10) / 10)
    assert frames[0].colorspace == 1  # BT.709
    assert frames[0].to_ndarray(format="rgb24")[0, 0].min() >= 253
    content = (tmp_path / "walk.mp4").read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")


def test_lines_are_cut_at_the_edge():
    x, y = clipped(np.array([-10.0, 5, 6, 20, 30]), np.array([5.0, 5, 6, 6, 50]), (0, 0, 10, 10))
    assert list(zip(x[:-1], y[:-1], strict=True)) == [(0, 5), (5, 5), (6, 6), (10, 6)]


def test_ticks_stay_short():
    assert ticks(Scale(0, 1, False), 5).labels == ("0", "0.2", "0.4", "0.6", "0.8", "1.0")
    assert ticks(Scale(1, 5, True), 8).labels == ("10", "10²", "10³", "10⁴", "10⁵")
    for low, high in ((1e9 + 0.49, 1e9 + 0.51), (1e-89, 3e-89), (-1e300, 1e300)):
        found = ticks(Scale(low, high, False), 5)
        assert found.suffix
        assert len(set(found.labels)) == len(found.labels) > 1
        assert max(map(len, found.labels)) < 8
