"""Memory over a long sitting: python -m tests.benchmarks.soak [MINUTES]

Each lap plays every example, pins and annotates it, and uses the window at random. All laps have one seed, so memory
should level off once the caches and the undo history are full.
"""

import gc
import itertools
import os
import random
import sys
import tempfile
import time
from pathlib import Path

import psutil
from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication

from mcgui.files.examples import examples
from mcgui.gui.shell.preferences import Preferences
from mcgui.gui.shell.window import Window
from mcgui.gui.startup import application
from tests.benchmarks.window import opened, spin
from tests.gui.random_user import User


def lap(window, folder):
    user = User(window, random.Random(1), folder, lambda milliseconds: spin(lambda: False, milliseconds / 1000))
    for saved in examples().values():
        player = opened(window, saved)
        player.speed = 4
        user.add_note()
        spin(lambda player=player: not player.playing, 0.5)
        user.pin()
        for _ in range(5):
            user.act()


def main(minutes, folder):
    os.environ["MCGUI_CONFIG_DIR"] = str(folder)
    application(headless=False)
    collector, window, start = GarbageCollector(interval=1.0), Window(Preferences(folder=str(folder))), time.monotonic()
    window.show()
    for number in itertools.count(1):
        lap(window, folder)
        gc.collect()
        elapsed, megabytes = (time.monotonic() - start) / 60, psutil.Process().memory_info().rss / 1e6
        counts = f"{len(gc.get_objects()):,} objects, {len(window.findChildren(QObject)):,} of Qt's"
        print(f"lap {number}, {elapsed:.1f} min: {megabytes:.0f} MB, {counts}", flush=True)
        if elapsed > minutes:
            break
    window.close()
    QApplication.clipboard().clear()
    collector.timer.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(float(sys.argv[1]) if sys.argv[1:] else 20, Path(scratch))
