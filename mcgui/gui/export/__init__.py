"""Figures and animations, with or without a window."""

from collections.abc import Callable
from typing import BinaryIO

from mcgui.gui.startup import application, explaining_missing_libraries
from mcgui.study.frame import Frame, Look


def draw(
    frame: Frame,
    look: Look,
    suffix: str,
    file: BinaryIO,
    progress: Callable[[float], None] = lambda _: None,
    heading: tuple[str, str] = ("", ""),
) -> None:
    """Writes a figure or an animation. It is safe on any thread, since it never paints on widgets.

    `heading` is the experiment's title and note, which a player shows as text.
    """
    if suffix in (".gif", ".mp4"):
        from mcgui.gui.export.animation import write_animation

        write_animation(frame, look, suffix, file, progress)
    elif suffix == ".html":
        from mcgui.gui.export.web_page import write_web_page

        write_web_page(frame, look, file, progress, *heading)
    else:
        from mcgui.gui.export.still import STILLS

        file.write(STILLS[suffix](frame, look))


def draw_without_window(frame: Frame, look: Look, suffix: str, file: BinaryIO, heading: tuple[str, str]) -> None:
    with explaining_missing_libraries():
        application(headless=True)
    draw(frame, look, suffix, file, heading=heading)
