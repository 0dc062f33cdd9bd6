"""What needs a fresh process: start-up, peak memory and exports."""

import subprocess
import sys
import time
from pathlib import Path

import psutil

from mcgui import Walk, run
from tests.benchmarks.timing import as_installed, best, row, table

BARE = """
import os, pyqtgraph as pg
class Plot(pg.PlotWidget):
    def paintEvent(self, event):
        super().paintEvent(event)
        os._exit(0)
app = pg.mkQApp(); plot = Plot(); plot.plot([1, 3, 2]); plot.resize(1366, 768); plot.show(); app.exec()
"""
FIRST_PLOT = """
import os
from mcgui.cli import main
from mcgui.gui.tab.canvas import Panel
paint, seen = Panel.draw, []
def counted(self, *args):
    paint(self, *args)
    if self.plot.key == "running" and self.plot not in seen:
        seen.append(self.plot)
        if len(seen) == 2:
            os._exit(0)
Panel.draw = counted
main([])
"""
IN_WINDOW = """
import os, sys
from mcgui import Integration
from mcgui.files.experiment import Saved
from mcgui.gui.shell.launch import launch
from mcgui.gui.tab.tab import Tab
redraw = Tab.redraw
def until_the_end(self):
    redraw(self)
    if self.player.is_settled and self.frame.is_end and self.player.problem:
        os._exit(0)
Tab.redraw = until_the_end
launch(Saved(Integration(draws=int(sys.argv[1])), at=int(sys.argv[1])))
"""


def measured(*arguments):
    """The seconds and the peak megabytes of one process."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.005)
    assert process.returncode == 0
    return time.perf_counter() - start, peak / 1e6


def main():
    with as_installed() as folder:
        table("Start-up, memory and exports", "Measure", "Result", "Target")
        bare, ours, command = (
            min(measured(*arguments)[0] for _ in range(5))
            for arguments in (("-c", BARE), ("-c", FIRST_PLOT), ("-m", "mcgui", "run", "integration"))
        )
        row("Launch to the first moving plot", f"{ours:.2f} s, {ours / bare:.1f}× a bare pyqtgraph window", "2×")
        row("`mcgui run integration`", f"{command:.2f} s", "")
        for name, start in (
            ("no window", ("-m", "mcgui", "run", "integration", "--draws")),
            ("window", ("-c", IN_WINDOW)),
        ):
            small, large = (measured(*start, str(draws))[1] for draws in (10**7, 10**9))
            row(f"Memory at 10^9 draws, {name}", f"{large:.0f} MB, {large / small:.2f}× that at 10^7", "1.2×, 300 MB")
        result = run(Walk())
        for suffix, target in ((".png", 0.5), (".svg", 0.5), (".pdf", 0.5), (".gif", 5)):
            path = Path(folder, f"walk{suffix}")
            row(
                f"The 2-D walk as {suffix[1:].upper()}",
                f"{best(lambda path=path: result.save(path), 2):.2f} s",
                f"{target} s",
            )
        peak = measured("-m", "mcgui", "run", "walk", "--seconds", "30", "--out", str(Path(folder, "long.gif")))[1]
        row("Memory for a 30-second GIF", f"{peak:.0f} MB", "500 MB")
