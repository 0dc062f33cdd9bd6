"""Memory over a long animation of every example in turn: python -m tests.benchmarks.soak [MINUTES]"""

import itertools
import sys
import time

import psutil
from pyqtgraph.util.garbage_collector import GarbageCollector

from mcgui.files.examples import examples
from mcgui.gui.shell.preferences import Preferences
from mcgui.gui.shell.window import Window
from mcgui.gui.startup import application
from tests.benchmarks.window import opened, spin


def main(minutes):
    application(headless=False)
    collector, window, start = GarbageCollector(interval=1.0), Window(Preferences()), time.monotonic()
    window.show()
    for lap in itertools.count(1):
        for saved in examples().values():
            player = opened(window, saved)
            player.speed = 4
            spin(lambda player=player: not player.playing, 5)
        elapsed = (time.monotonic() - start) / 60
        print(f"lap {lap}, {elapsed:.1f} min: {psutil.Process().memory_info().rss / 1e6:.0f} MB", flush=True)
        if elapsed > minutes:
            break
    for tab in window.tabs.values():
        tab.player.close()
    collector.timer.stop()


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 20)
