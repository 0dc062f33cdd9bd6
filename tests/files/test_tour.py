"""The manual's tour names what exists, and what it types gives the numbers that it states."""

import re
from pathlib import Path

import pytest

from mcgui import run
from mcgui.experiments import EXPERIMENTS
from mcgui.files.examples import chapters, examples

LINES = (Path(__file__).parents[2] / "docs" / "tour.md").read_text(encoding="utf-8").splitlines()
ROWS = [[cell.strip() for cell in line.split("|")[1:-1]] for line in LINES if line.startswith("|")][2:]
TYPED = [(what, see) for _, what, see in ROWS if "`" in what]
TABS = {kind.title: kind for kind in EXPERIMENTS.values()}


def test_it_follows_the_gallery_and_names_the_examples_of_each_chapter():
    assert [chapter for chapter, _, _ in ROWS if chapter] == list(chapters())
    titles = set()
    for chapter, what, _ in ROWS:
        titles = {examples()[name].title for name in chapters()[chapter]} if chapter else titles
        assert "`" in what or set(what.strip("*").split("*, *")) <= titles


@pytest.mark.parametrize(("what", "see"), TYPED)
def test_what_it_types_gives_what_it_states(what, see):
    tab, _, fields = what.partition(": ")
    names = {spec.label: name for name, spec in TABS[tab].specs().items()}
    typed = {names[label]: text for label, text in re.findall(r"(\w[\w ]*) `([^`]+)`", fields)}
    estimates = [each for each in run(TABS[tab](**typed, draws=20_000)).estimates if each.se]
    stated = re.findall(r"\*\*([0-9.]+)\*\*", see)
    assert stated
    for number in map(float, stated):
        assert any(abs(each.value - number) < min(4 * each.se, 0.03 * number) for each in estimates)
