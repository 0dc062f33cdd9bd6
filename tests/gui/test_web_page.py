import json
import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from mcgui import Walk, example, run
from mcgui.base.errors import SettingsError
from mcgui.base.threads import Cancelled, stopped_by
from mcgui.files.experiment import load
from mcgui.gui.export import draw, web_page
from mcgui.gui.export.animation import Replay, shared_palette
from mcgui.study.frame import Look
from tests.gui.browser import CHROMIUM, Browser

MARKUP = '</script></title></experiment><img src="x.png"><!-- $script $frames &amp; 円周率'


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    opened = Browser(tmp_path_factory.mktemp("profile"))
    yield opened
    opened.close()


def frames_of(path):
    return json.loads(re.search(r'id="frames"[^>]*>(.*?)</script>', path.read_text("utf-8"), re.DOTALL)[1])


def text(browser, name):
    browser.wait_for("!isPainting")
    return browser.value(f"document.getElementById('{name}').textContent")


def test_the_buttons_the_slider_and_the_keys_move_through_the_gifs_frames(browser, tmp_path):
    result, path = run(Walk(steps=20)), tmp_path / "walk.html"
    for suffix in (".html", ".gif"):
        result.save(path.with_suffix(suffix), seconds=0.6, fps=10, scale=1)
    frames = frames_of(path)
    last = len(frames) - 1
    browser.open(path)

    def shows(index):
        assert text(browser, "progress") == frames[index]["progress"]
        assert text(browser, "narration") == frames[index]["narration"]
        assert browser.value("slider.valueAsNumber") == index
        with Image.open(path.with_suffix(".gif")) as gif:
            gif.seek(index)
            assert np.array_equal(browser.canvas(), gif.convert("RGB"))

    assert len({frame["progress"] for frame in frames}) == len(frames) > 4
    shows(0)
    for name, index in (("step", 1), ("step", 2), ("back", 1)):
        browser.click(name)
        shows(index)
    browser.click("slider", 3 / last)
    shows(3)
    for key, index in (("ArrowLeft", 2), ("End", last), ("ArrowRight", last), ("Home", 0), ("ArrowRight", 1)):
        browser.press(key)
        shows(index)
    for start in (lambda: browser.click("play"), lambda: browser.press(" ")):
        browser.press("Home")
        start()
        browser.wait_for(f"slider.valueAsNumber === {last}")
        shows(last)
        assert text(browser, "play") == "Play"


def test_users_text_stays_text_and_the_page_asks_for_nothing(browser, tmp_path, monkeypatch):
    result, path = run(replace(example("one-path"), title=MARKUP, note=MARKUP), at=3), tmp_path / "page.html"
    monkeypatch.setattr(type(result._frame.snapshot.study), "narration", lambda *_: MARKUP)
    result.save(path, seconds=0.2, scale=1)
    browser.open(path)
    assert [text(browser, "note"), text(browser, "narration"), browser.value("document.title")] == [MARKUP] * 3
    assert browser.value("document.images.length") == 0
    asked = [each["params"]["request"]["url"] for each in browser.events if each["method"].endswith("WillBeSent")]
    assert asked == [path.as_uri()]
    assert not [each for each in browser.events if each["method"] in ("Runtime.exceptionThrown", "Log.entryAdded")]
    assert (load(path).title, load(path).note) == (MARKUP, MARKUP)


def test_a_player_reopens_at_its_last_moment(tmp_path):
    result = run(Walk(steps=50, seed=7), at=20)
    result.save(path := tmp_path / "walk.html", seconds=0.2, fps=1, scale=1)
    assert run(path).estimates == result.estimates
    assert load(path).at == 20
    path.write_text("<!DOCTYPE html><p>Another page")
    with pytest.raises(SettingsError, match="no experiment in it"):
        load(path)


def test_a_busy_run_keeps_to_its_budget_and_to_both_its_ends(tmp_path, monkeypatch):
    result, path = run(Walk(steps=200)), tmp_path / "walk.html"
    result.save(path, seconds=1, fps=30, scale=1, size="column")
    whole = frames_of(path)
    budget = sum(len(frame["patch"]) for frame in whole) // 2  # two thirds of it, before base64
    monkeypatch.setattr(web_page, "_BYTES_A_SECOND", budget / web_page._LEAST_SECONDS)
    result.save(path, seconds=1, fps=30, size="column")
    kept = frames_of(path)
    assert 2 < len(kept) < len(whole)
    assert sum(len(frame["patch"]) for frame in kept) * 3 // 4 <= budget
    assert [kept[end]["progress"] for end in (0, -1)] == [whole[end]["progress"] for end in (0, -1)]
    assert int(re.search(r'<canvas [^>]*width="(\d+)', path.read_text("utf-8"))[1]) < 2 * 520


def test_writing_a_player_reports_progress_and_can_be_cancelled(qapp, tmp_path):
    shares = []
    with (tmp_path / "walk.html").open("wb") as file, stopped_by(lambda: len(shares) > 2), pytest.raises(Cancelled):
        draw(run(Walk(steps=100))._frame, Look(scale=1), ".html", file, shares.append)
    assert 0 == shares[0] < shares[1] < shares[2] < 1


def test_the_palette_keeps_the_colours_of_large_regions(qapp):
    frame = run(example("drag-the-envelope"), at=30)._frame
    replay = Replay(frame, Look())
    picture = replay.picture(frame.index)
    reduced = picture.quantize(palette=shared_palette(replay), dither=Image.Dither.NONE).convert("RGB")
    before, after = ([rgb for _, rgb in sorted(each.getcolors(1 << 24))[-4:]] for each in (picture, reduced))
    assert set(before) == set(after)
