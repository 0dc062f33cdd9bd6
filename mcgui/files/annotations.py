"""Annotations, as the experiment file holds them."""

from collections.abc import Mapping
from typing import Any

from mcgui.base.errors import SettingsError
from mcgui.files.fields import field_of, pair_of, range_of
from mcgui.plots.marks import Note
from mcgui.study.annotations import LABELS, Annotations, checked


def stored_annotations(annotations: Mapping[str, Annotations]) -> dict[str, Any]:
    stored = {}
    for key, own in annotations.items():
        notes = [{"text": note.text, "at": note.at, "tip": note.tip} for note in own.notes]
        parts = {"labels": own.labels, "legend": own.legend, "notes": notes, "x": own.x, "y": own.y, "bins": own.bins}
        stored[key] = {name: part for name, part in parts.items() if part}
    return stored


def read_annotations(stored: dict[str, Any]) -> dict[str, Annotations]:
    return checked({key: _annotations(field_of(stored, key, dict, {})) for key in stored})


def _annotations(stored: dict[str, Any]) -> Annotations:
    labels, legend = (field_of(stored, name, dict, {}) for name in ("labels", "legend"))
    return Annotations(
        {name: _text(labels, name) for name in LABELS if name in labels},
        {name: _text(legend, name) for name in legend},
        tuple(map(_note, field_of(stored, "notes", list, []))),
        range_of(stored.get("x")),
        range_of(stored.get("y")),
        field_of(stored, "bins", int, 0) or None,
    )


def _text(stored: dict[str, Any], name: str) -> str:
    return " ".join(field_of(stored, name, str, "").split())


def _note(stored: object) -> Note:
    if isinstance(stored, dict) and (text := _text(stored, "text")):
        at, tip = pair_of(stored.get("at")), pair_of(stored.get("tip", stored.get("at")))
        if at and tip:
            return Note(text, at, tip)
    raise SettingsError("The file is damaged: a note needs its “text”, and two numbers for “at” and for “tip”.")
