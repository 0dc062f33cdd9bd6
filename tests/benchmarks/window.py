"""The real window: frame times against two peers, smoothness, input delay, and the cost of watching a run."""

import gc
import sys
import time
from contextlib import contextmanager

import numpy as np
from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QEventLoop, Qt, QTimer

from mcgui import Integration, Walk, example, run
from mcgui.experiments import EXPERIMENTS
from mcgui.files.experiment import Saved
from mcgui.gui.shell.launch import SWITCH_INTERVAL
from mcgui.gui.shell.preferences import Preferences
from mcgui.gui.shell.window import Window
from mcgui.gui.startup import application
from mcgui.study.frame import Frame
from tests.benchmarks.peer_plots import Blitted
from tests.benchmarks.stock_plots import StockItems
from tests.benchmarks.timing import as_installed, best, row, table


def spin(until, limit=60.0):
    """Runs the event loop. Returns how long that took, and the longest gap of a 10 ms timer, which input shares."""
    loop, timer, start = QEventLoop(), QTimer(timerType=Qt.TimerType.PreciseTimer), time.perf_counter()
    stamps = [start]

    def check():
        stamps.append(time.perf_counter())
        if stamps[-1] > start + limit or until():
            loop.quit()

    timer.timeout.connect(check)
    timer.start(10)
    loop.exec()
    return stamps[-1] - start, np.diff(stamps).max()


def opened(window, saved):
    window.open(saved)
    player = window.tab.player
    spin(lambda: not player.awaited and player.snapshot.examined and player.problem)
    return player


def watch(player, until, limit=60.0):
    frames = []
    connection = player.changed.connect(lambda: frames.append(0))
    elapsed, delay = spin(until, limit)
    player.disconnect(connection)
    return elapsed, len(frames) / elapsed, delay


def frame_time(show, views):
    """The median over the views of the milliseconds to put one on screen, each at its best of three passes."""
    spin(lambda: False, 0.2)
    app, times = application(headless=False), []
    for view in views * 3:
        start = time.perf_counter()
        show(view)
        app.processEvents()
        app.processEvents()  # a scene asks for its repaint in the first
        times.append(time.perf_counter() - start)
    return np.median(np.reshape(times, (3, -1)).min(axis=0)) * 1e3


def frame_times(window):
    table(
        "Frame time at 1366×768",
        "Tab",
        "matplotlib, blitted",
        "pyqtgraph's items",
        "mcgui",
        "Ratio to the better (target 2×)",
        "Watching (target 60 fps)",
    )
    for name, kind in EXPERIMENTS.items():
        window.show_tab(name)
        player, canvas = opened(window, window.tab.editor.first_example), window.tab.canvas
        player.finish()
        spin(lambda player=player: player.is_settled)
        frames = range(int(0.55 * player.last), int(0.95 * player.last), 2)
        views = [Frame(player.snapshot, frame).view(passing=True, hurried=True) for frame in frames]
        theirs = []
        for make in (Blitted, StockItems):
            peer = make(views[0], views[1], canvas.size())
            theirs.append(frame_time(peer.show, views))
            peer.canvas.close()
        ours = frame_time(lambda view, canvas=canvas: canvas.show_plots(view.plots), views)
        # Fast enough that every tick has a new frame to show, so this counts what the window can draw.
        player.speed = max(1.0, 700 / player.last)
        player.seek(int(0.5 * player.last), playing=True)
        _, rate, _ = watch(player, lambda player=player: not player.playing)
        player.speed = 1.0
        row(
            kind.title, *(f"{each:.2f} ms" for each in (*theirs, ours)), f"{min(theirs) / ours:.1f}×", f"{rate:.0f} fps"
        )


def flat_out(window):
    table(
        "Flat out in the window",
        "Run",
        "Share of windowless speed (target 80%)",
        "Frames (target 30 fps)",
        "Longest wait for input (target 50 ms)",
    )
    for name, settings in (
        ("10^9 draws", Integration(draws=10**9)),
        ("One walker, 10^8 steps", Walk(walkers=1, steps=10**8)),
        ("10^5 walkers, 10^4 steps", Walk(walkers=10**5, steps=10**4)),
    ):
        alone = best(lambda settings=settings: run(settings), 1)
        player = opened(window, Saved(settings, at=1))
        player.finish()
        elapsed, rate, delay = watch(player, lambda player=player: player.is_settled)
        row(name, f"{alone / elapsed:.0%}", f"{rate:.0f} fps", f"{delay * 1e3:.0f} ms")


def responses(window):
    table("Responses", "Action", "Time", "Target")
    for name, field, values in (
        ("one-path", "kappa", np.linspace(0.2, 4, 12)),
        ("expectation", "parameters", [f"a = {a / 4} in [0, 4]" for a in range(1, 13)]),
        ("drag-the-envelope", "bound", np.linspace(1, 3, 12)),
        ("margin", "c", np.geomspace(0.1, 100, 12)),
    ):
        player, times = opened(window, example(name)), []
        player.finish()
        spin(lambda player=player: player.is_settled)
        for value in values:
            window.tab.form.enter({field: value if isinstance(value, str) else float(value)}, live=True)
            # A classifier's picture is whole at once; its 200 splits follow.
            times.append(spin(lambda p=player, name=name: not p.awaited and (p.is_settled or name == "margin"))[0])
        row(f"Slider step to redraw, {name}", f"{np.median(times) * 1e3:.0f} ms", "100 ms")
    opened(window, Saved(Integration(draws=10**9))).finish()
    spin(lambda: False, 1.0)
    start = time.perf_counter()
    window.tab.player.close()
    row("Stopping a run of 10^9 draws", f"{(time.perf_counter() - start) * 1e3:.0f} ms", "100 ms")


@contextmanager
def shown_window():
    """A window that is set up as `launch` does it."""
    application(headless=False)
    collector = GarbageCollector(interval=1.0)
    sys.setswitchinterval(SWITCH_INTERVAL)
    window = Window(Preferences())
    window.resize(1366, 768)
    window.show()
    gc.freeze()
    yield window
    for tab in window.tabs.values():
        tab.player.close()
    collector.timer.stop()


def main():
    with as_installed(), shown_window() as window:
        for part in (frame_times, flat_out, responses):
            part(window)
