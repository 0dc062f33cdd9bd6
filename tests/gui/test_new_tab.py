"""The manual's code works: its new tab needs nothing from gui/, and its Python and commands run."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

from mcgui import run
from mcgui.cli import main
from mcgui.experiments import EXPERIMENTS

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def run_python(page, folder):
    (script := folder / "from_the_manual.py").write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    return runpy.run_path(str(script))


def test_a_new_tab_gets_everything(open_window, settle, tmp_path, monkeypatch):
    dice = run_python("docs/architecture.md", tmp_path)["Dice"]
    monkeypatch.setitem(EXPERIMENTS, "dice", dice)
    window = open_window()
    window.show_tab("dice")
    assert main(["run", "dice", "--out", str(tmp_path / "dice.png")]) == 0
    assert settle(window.tab).estimates == run(tmp_path / "dice.png").estimates
    window.tab.editor.toggle_repeat()
    assert settle(window.tab).estimates[1].n == 200


@pytest.mark.parametrize("page", ["README.md", "docs/scripting.md"])
def test_the_manuals_code_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands = [line for block in blocks(page, "sh") for line in block.splitlines() if line.startswith("mcgui run")]
    assert [main(shlex.split(line, comments=True)[1:]) for line in commands] == [0, 0]
    assert run_python(page, tmp_path)["result"].estimates[0].low is not None
