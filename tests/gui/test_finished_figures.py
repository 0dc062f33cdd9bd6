import json
import re
from dataclasses import replace

import pytest
from PIL import Image
from PySide6.QtWidgets import QApplication

from mcgui import AcceptReject, Bayes, Chains, Distributions, Integration, SettingsError, load, run
from mcgui.cli import main
from mcgui.files.experiment import Saved, from_text
from mcgui.gui.export.animation import Replay
from mcgui.gui.shell.export_dialog import ExportDialog
from mcgui.plots.marks import Bars
from mcgui.plots.readings import of_bar
from mcgui.study.annotations import Annotations
from mcgui.study.frame import Framing, Look


@pytest.fixture(scope="module")
def result():
    return run(Integration(draws=200), at=20)


def words_in(path):
    return " ".join(re.findall(r"<text[^>]*>([^<]*)<", path.read_text(encoding="utf-8")))


def test_a_long_title_is_drawn_whole_as_text(result, qapp, tmp_path):
    result.save(path := tmp_path / "a.svg", title="<b> & " + "word " * 60 + "end", size="column")
    assert "&lt;b&gt; &amp; " + "word " * 60 + "end" in words_in(path)


def test_a_bare_figure_has_only_plots_and_reopens_so(result, qapp, tmp_path):
    result.save(path := tmp_path / "a.svg")
    assert all(word in words_in(path) for word in ("seed 1", "Latest", "Exact"))
    keys = tuple(plot.key for plot in result._frame.view().plots[:2])
    result.save(path, bare=True, title="Two", plot=keys)
    assert not any(word in words_in(path) for word in ("seed 1", "Latest", "±"))
    assert (load(path).title, load(path).framing.figure.plots) == ("Two", keys)
    run(path).save(again := tmp_path / "b.svg")
    assert words_in(again) == words_in(path)


def test_a_bare_figure_writes_distributions_as_books_do(qapp, tmp_path):
    run(Distributions(distributions="Normal(mean=0, sd=10)", draws=50)).save(path := tmp_path / "a.svg", bare=True)
    assert "N(0, 10²)" in words_in(path)
    assert "sd=" not in words_in(path)


def test_a_figure_has_the_size_that_was_typed(result, qapp, tmp_path):
    for suffix in ("png", "svg", "pdf"):
        result.save(tmp_path / f"a.{suffix}", size="12 × 8 cm")
    with Image.open(tmp_path / "a.png") as image:
        assert (image.size, round(image.info["dpi"][0])) == ((1417, 945), 300)
    assert 'width="12cm" height="8cm"' in (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert re.search(rb"MediaBox \[0 0 340\S* 227", (tmp_path / "a.pdf").read_bytes())
    assert (
        main(["run", "integration", "--draws", "50", "--bare", "--size", "801x451", "--out", f"{tmp_path}/b.png"]) == 0
    )
    with Image.open(tmp_path / "b.png") as image:
        assert image.size == (801, 451)


@pytest.mark.parametrize(
    "choice",
    [
        *({"size": size} for size in ("12x8", "9000x900", "12cmx800px", "big", "4x4cm")),
        {"title": "a" * 501},
        {"bare": "no"},
        {"parts": "legend"},
        {"plot": "running, absent"},
    ],
)
def test_a_bad_choice_is_named(result, qapp, tmp_path, choice):
    with pytest.raises(SettingsError) as error:
        result.save(tmp_path / "a.png", **choice)
    assert (error.value.setting, list(tmp_path.iterdir())) == (*choice, [])


@pytest.mark.parametrize(
    "figure", [[], {"title": 3}, {"bare": 1}, {"plots": [1]}, {"plots": ["a"] * 101}, {"parts": 1}, {"size": "big"}]
)
def test_a_damaged_figure_is_refused(figure):
    with pytest.raises(SettingsError, match="damaged"):
        from_text(json.dumps({"experiment": "bayes", "view": {"figure": figure}}))


def test_the_dialog_composes_a_figure_and_waits_for_a_valid_size(qapp):
    frame = run(Bayes(draws=100))._frame
    dialog = ExportDialog(None, frame, None, Look(), ".pdf")
    dialog.title.setText("Posterior")
    dialog.bare.setChecked(True)
    dialog.parts["caption"].setChecked(True)
    first, *others = dialog.plots
    dialog.plots[first].setChecked(False)
    figure = dialog.frame.framing.figure
    assert (figure.title, figure.bare, figure.parts) == ("Posterior", True, ("caption",))
    assert [plot.key for plot in dialog.frame.figure_view().plots] == others
    dialog.page.select("")
    dialog.sides.setText("12x")
    assert not dialog.save.isEnabled()
    dialog.sides.setText("12x9cm")
    assert (dialog.save.isEnabled(), dialog.look.size) == (True, "12x9cm")


def test_copying_says_if_the_last_size_is_too_small(window, qtbot):
    window.preferences.look = {"size": "4x4cm"}
    window.sharing.copy_picture()
    qtbot.waitUntil(lambda: "no room" in window.banner.message.text(), timeout=30_000)


def test_a_reopened_figure_keeps_its_size_until_another_is_given(result, qapp, tmp_path):
    result.save(first := tmp_path / "a.png", bare=True, size="801x451")
    run(first).save(again := tmp_path / "b.png")
    run(again).save(usual := tmp_path / "c.png", size="slide", scale=1)
    with Image.open(again) as kept, Image.open(usual) as changed:
        assert (kept.size, changed.size) == ((801, 451), (1280, 720))
    assert (load(usual).framing.figure.size, load(usual).framing.figure.bare) == ("", True)


def test_the_window_offers_a_reopened_figure_as_it_was_exported(result, open_window, settle, qtbot, tmp_path):
    result.save(path := tmp_path / "a.svg", bare=True, size="12x9cm")
    settle((window := open_window(load(path))).tab, finish=False)
    window.sharing.export()
    qtbot.waitUntil(lambda: window.findChild(ExportDialog) is not None, timeout=30_000)
    dialog = window.findChild(ExportDialog)
    assert (dialog.bare.isChecked(), dialog.look.size) == (True, "12x9cm")
    dialog.reject()


def test_a_bare_figure_keeps_a_typed_proposal_and_drops_the_trail():
    frame = run(Chains(target="Normal(0, 1)", proposal="Normal(0, 2)", chains=4, warmup=0, iterations=20))._frame
    bare = frame.composed(frame.framing.figure.changed(bare=True))
    whole, kept = ({mark.label for mark in each.figure_view().plots[0].marks} for each in (frame, bare))
    assert "Proposal" in kept
    assert "Trail" in whole - kept


def test_copied_code_says_that_it_leaves_annotations_out(open_window, settle, qtbot):
    framing = Framing(annotations={"running": Annotations(labels={"x": "n"})})
    settle((window := open_window(Saved(Integration(draws=100), framing=framing))).tab)
    window.menus.actions["Copy as Python"].trigger()
    qtbot.waitUntil(lambda: "without your labels and notes" in window.banner.message.text(), timeout=30_000)
    QApplication.clipboard().clear()


def test_a_relabelled_axis_still_reads_a_bar_as_one_count():
    plots = run(Distributions(distributions="Poisson(3)", draws=200))._frame.view().plots
    plot = Annotations(labels={"y": "share"}).applied(next(plot for plot in plots if plot.y.label == "probability"))
    bars = next(mark for mark in plot.marks if isinstance(mark, Bars))
    assert " to " not in " ".join(of_bar(plot, bars, 0).lines)


def test_a_film_does_not_repeat_the_rejections_that_were_stepped_through(qapp):
    frame = run(AcceptReject(draws=50))._frame
    stepped, plain = (Replay(replace(frame, stalled=stalled), Look()) for stalled in (1, 0))
    assert [stepped.view(index).narration for index in range(10)] == [
        plain.view(index).narration for index in range(10)
    ]
