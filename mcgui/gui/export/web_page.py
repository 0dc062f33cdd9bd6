"""One HTML file that plays a run without a network, and carries its experiment."""

import hashlib
import html
import json
from base64 import b64encode
from collections.abc import Callable
from string import Template
from typing import BinaryIO

from mcgui.base.assets import RESOURCES
from mcgui.files.embedding import as_element
from mcgui.files.experiment import Saved
from mcgui.gui.drawing.theme import THEMES
from mcgui.gui.export.animation import Replay
from mcgui.gui.export.patches import Film
from mcgui.study.frame import Frame, Look

_BYTES_A_SECOND = 350_000  # with base64's third on top and the words, ten seconds stay under 5 MB
_LEAST_SECONDS = 5  # a shorter film gets this one's budget, or its first and last pictures would take it all


def _resource(name: str) -> str:
    return (RESOURCES / "player" / name).read_text(encoding="utf-8")


def _json(value: object) -> str:
    """Returns JSON in which no text can end the script element that holds it."""
    return json.dumps(value, separators=(",", ":")).replace("<", r"\u003c")


def write_web_page(
    frame: Frame, look: Look, file: BinaryIO, progress: Callable[[float], None], title: str, note: str
) -> None:
    saved, study, theme = Saved.of(frame, title, note), frame.snapshot.study, THEMES[look.theme]
    experiment = as_element(saved.text())
    replay = Replay(frame, look)
    film = Film(replay, look.seconds, replay.sharpest, round(_BYTES_A_SECOND * max(look.seconds, _LEAST_SECONDS)))
    script, (width, height) = _resource("player.js"), film.size
    colours = {name: getattr(theme, name) for name in ("paper", "side", "ink", "muted", "border")}
    fields = {
        "title": html.escape(frame.framing.figure.title or saved.title or study.settings.title),
        "note": html.escape(saved.note),
        "problem": html.escape(study.reading.text),
        "experiment": experiment,
        "variables": "".join(f"--{name}: {colour}; " for name, colour in colours.items())
        + f"--accent: {theme.series[0]}; --shape: {width / height:.4f}; color-scheme: {look.theme}",
        "width": width,
        "height": height,
        "film": _json({"seconds": look.seconds, "palette": film.palette.getpalette()}),
        "style": _resource("player.css"),
        "script": script,
        "script_hash": b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    head, tail = (Template(part).substitute(fields).encode() for part in _resource("player.html").split("$frames"))
    file.write(head)
    for number, patch in enumerate(film.patches(progress)):
        view, at = replay.view(patch.index), int(frame.snapshot.checkpoints[patch.index])
        entry = {
            "start": round(patch.start, 5),
            "progress": view.progress,
            "narration": view.narration or study.narration(frame.snapshot, at),
            "patch": b64encode(patch.encoded).decode(),
        }
        file.write((",\n" * bool(number) + _json(entry)).encode())
    file.write(tail)
