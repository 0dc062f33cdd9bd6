"""Remakes every picture: the manual's, the README's and the gallery's thumbnails. Run: python docs/make_pictures.py"""

import os
import tempfile
import time
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PIL import Image

from mcgui import run
from mcgui.files.examples import examples
from mcgui.gui.shell.preferences import Preferences
from mcgui.gui.shell.window import Window
from mcgui.gui.startup import application

PICTURES = Path(__file__).parent / "pictures"
THUMBNAILS = Path(__file__).parent.parent / "resources" / "examples"
MANUAL = ["sobol", "intervals-that-miss", "log-gamma", "normal-cauchy", "beta-binomial", "drag-the-envelope"]
MANUAL += ["one-path", "normal-against-cauchy", "margin", "lift-circles", "bootstrap", "gamblers-ruin"]
MANUAL += ["mean-and-spread"]
TOUR = ["sobol", "posterior-draws", "one-path"]


def compact(picture):
    return picture.convert("RGB").quantize(255, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)


def figures(folder):
    for name, saved in examples().items():
        result, path = run(saved), folder / f"{name}.png"
        result.save(path, scale=1, parts="none")
        with Image.open(path) as picture:
            compact(picture.resize((240, 135), Image.Resampling.LANCZOS)).save(THUMBNAILS / path.name, optimize=True)
        if name in MANUAL:
            result.save(PICTURES / path.name, scale=1)  # as exported, so it reopens


def is_typeset(problem):
    return problem and all(line.svg for line in problem.lines or [problem])


def tour(folder):
    app, window, frames = application(headless=True), Window(Preferences(theme="light")), []
    window.resize(1366, 768)
    window.show()

    def settle():
        deadline = time.monotonic() + 0.1
        while time.monotonic() < deadline or not (
            window.tab.player.is_settled and is_typeset(window.tab.player.problem)
        ):
            app.processEvents()
            window.tab.player.seek(window.tab.player.target)
            time.sleep(0.01)

    for name in TOUR:
        window.open(examples()[name])
        settle()
        for step in range(1, 31):
            window.tab.player.seek(round(window.tab.player.last * (0.1 + 0.03 * step)))
            settle()
            window.sharing.window_image(1).save(str(folder / "frame.png"))
            with Image.open(folder / "frame.png") as picture:
                frames.append(picture.convert("RGB"))
    sheet = Image.new("RGB", (1366, 768 * len(TOUR)))
    for index in range(len(TOUR)):
        sheet.paste(frames[30 * index + 29], (0, 768 * index))
    palette = sheet.quantize(255, Image.Quantize.MEDIANCUT)
    frames = [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]
    delays = ([110] * 29 + [1400]) * len(TOUR)
    frames[0].save(
        PICTURES / "mcgui.gif", save_all=True, append_images=frames[1:], duration=delays, loop=0, optimize=True
    )
    for tab in window.tabs.values():
        tab.player.close()  # closing the window would also save these preferences


if __name__ == "__main__":
    PICTURES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        figures(Path(scratch))
        tour(Path(scratch))
