"""The experiment file: settings, the frame on show, and the results there. See docs/files.md."""

from __future__ import annotations

import json
import math
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from mcgui.base.errors import SettingsError, naming
from mcgui.experiments import EXPERIMENTS
from mcgui.files.annotations import read_annotations, stored_annotations
from mcgui.files.embedding import MAX_EXPERIMENT, PNG_SIGNATURE, TOO_LARGE, from_png, from_svg
from mcgui.files.fields import field_of, is_number, range_of
from mcgui.files.migration import migrated
from mcgui.files.versions import RUNNING, changes_since
from mcgui.settings.kinds import DataTable
from mcgui.statistics.estimate import Estimate
from mcgui.study.figure.composition import Composition
from mcgui.study.frame import Frame, Framing, Zoom
from mcgui.study.pins.pin import MOST_PINS, Pin, checked_pins
from mcgui.study.settings import ExperimentSettings

FORMAT, VERSION = "mcgui", 2
_FIRST_VERSION, _FIRST_RELEASE = 1, "0.1.0"  # the only release that wrote it, which did not store its own number
REOPENING = (".json", ".png", ".svg", ".html")  # the formats that carry an experiment
MAX_FILE = 200_000_000
_LONGEST_REST = 1_000_000  # characters of any setting but a table, and of the JSON around the strings
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_TOO_INTRICATE = "Apart from its table, the experiment is larger than 1 MB, which is the limit."
_MOST_STORED = 1200  # results; a long sweep has more, and these are enough to check a replay
_STORED = ("name", "case", "value", "se", "low", "high", "n", "exact")
# Processors round float32 sines differently, by far less than any sampling error.
_SAME_RELATIVE, _SAME_IN_SE = 1e-7, 1e-3
_LATEST_AT = 10**12  # keeps a place on the timeline inside a 64-bit integer
_LONGEST_TITLE, _LONGEST_NOTE = 200, 4000  # characters; a file must not flood the form
_QUOTED_VERSION, _QUOTED_NAME = 20, 40  # characters of a damaged file that a message repeats


@dataclass(frozen=True)
class Saved:
    settings: ExperimentSettings
    at: int | None = None  # None is the end
    framing: Framing = field(default_factory=Framing)
    estimates: tuple[Estimate, ...] = ()
    title: str = ""
    note: str = ""
    origin: Path | None = field(default=None, compare=False)  # where it was read from; never written
    software: Mapping[str, str] = field(default_factory=dict, compare=False)  # the versions that saved it

    @staticmethod
    def of(frame: Frame, title: str = "", note: str = "") -> Saved:
        settings, at = frame.snapshot.study.settings, None if frame.is_end else frame.at
        title = frame.framing.figure.title or title
        return Saved(settings, at, frame.framing, tuple(frame.estimates[:_MOST_STORED]), title, note)

    def text(self) -> str:
        zooms = {
            key: {k: v for k, v in asdict(zoom).items() if v is not None} for key, zoom in self.framing.zooms.items()
        }
        view = {"at": self.at, "page": self.framing.page, "plot": self.framing.plot, "zooms": zooms}
        view["annotations"] = stored_annotations(self.framing.annotations)
        view["figure"] = self.framing.figure.stored()
        content = {
            "format": FORMAT,
            "version": VERSION,
            "software": RUNNING if self.estimates else None,
            "experiment": self.settings.experiment,
            "title": self.title,
            "note": self.note,
            "settings": self.settings.values(),
            "view": {name: value for name, value in view.items() if value},
            "pins": [_stored_pin(pin, self.settings) for pin in self.framing.pins],
            "estimates": [{name: getattr(estimate, name) for name in _STORED} for estimate in self.estimates],
        }
        text = json.dumps({k: v for k, v in content.items() if v}, indent=1, ensure_ascii=False, allow_nan=False) + "\n"
        if len(text.encode()) > MAX_EXPERIMENT:
            raise SettingsError(TOO_LARGE)
        return text

    def difference(self, replayed: Sequence[Estimate]) -> str | None:
        """Returns a sentence, if the replay does not give the stored results to within rounding."""
        now: dict[tuple[str, str], list[Estimate]] = {}
        for estimate in replayed:
            now.setdefault((estimate.name, estimate.case), []).append(estimate)
        for old in self.estimates:
            new = (now.get((old.name, old.case)) or [Estimate(old.name, old.case, None)]).pop(0)
            if old.value is None or new.value is None:
                same = old.value == new.value
            else:
                same = math.isclose(old.value, new.value, rel_tol=_SAME_RELATIVE, abs_tol=_SAME_IN_SE * (new.se or 0))
            if not same:
                name = f"{old.name} ({old.case})" if old.case else old.name
                said = f"This replay differs from the saved results: the {name} was {old.value} and is now {new.value}."
                return " ".join(filter(None, (said, self.settings.why_replays_differ, changes_since(self.software))))
        return None


def _framing(view: dict[str, Any]) -> Framing:
    zooms = {}
    for key in (stored := field_of(view, "zooms", dict, {})):
        zoom = field_of(stored, key, dict, {})
        logs = [None if zoom.get(name) is None else field_of(zoom, name, bool, False) for name in ("log_x", "log_y")]
        zooms[key] = Zoom(range_of(zoom.get("x")), range_of(zoom.get("y")), *logs)
    annotations = read_annotations(field_of(view, "annotations", dict, {}))
    return Framing(field_of(view, "page", str, ""), field_of(view, "plot", str, ""), zooms, annotations)


def _estimate(stored: object) -> Estimate:
    if not isinstance(stored, dict) or not (stored.get("value") is None or is_number(stored["value"])):
        raise SettingsError("The file is damaged: a stored result is not a number.")
    value, se, low, high, exact = (
        stored[key] if is_number(stored.get(key)) else None for key in ("value", "se", "low", "high", "exact")
    )
    name, case = field_of(stored, "name", str, ""), field_of(stored, "case", str, "")
    return Estimate(name, case, value, se, low, high, field_of(stored, "n", int, 0) or None, exact)


def _check_structure(text: str) -> None:
    """Refuses JSON that is long in anything but its strings. Parsed, a list of empty lists is 20 times its size."""
    in_strings = 0
    for string in _STRING.finditer(text):
        if string.start() - in_strings > _LONGEST_REST:
            raise SettingsError(_TOO_INTRICATE)
        in_strings += string.end() - string.start() - 1
    if len(text) - in_strings > _LONGEST_REST:
        raise SettingsError(_TOO_INTRICATE)


def _parsed(text: bytes | str) -> Any:
    if len(text) > MAX_EXPERIMENT:
        raise SettingsError(TOO_LARGE)
    try:
        text = text if isinstance(text, str) else text.decode(json.detect_encoding(text))
        _check_structure(text)
        content = json.loads(text)
        json.dumps(content, ensure_ascii=False).encode()  # a lone surrogate would fail later, on saving
    except SettingsError:
        raise
    except (ValueError, RecursionError) as error:
        where = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise SettingsError(f"This is not an experiment file, or it is damaged: it is not valid JSON{where}.") from None
    return content


def _settings(kind: type[ExperimentSettings], stored: dict[str, Any], version: int) -> ExperimentSettings:
    values = dict(stored)
    for setting, spec in kind.specs().items():
        if values.get(setting) not in (None, ""):
            with naming(setting):
                if not isinstance(spec.kind, DataTable) and len(str(values[setting])) > _LONGEST_REST:
                    raise SettingsError(_TOO_INTRICATE)
                if version == _FIRST_VERSION:
                    values[setting] = migrated(setting, spec.kind, values[setting])
                values[setting] = spec.kind.read_saved(values[setting])
    return kind.from_values(values)


def _at(stored: dict[str, Any]) -> int | None:
    return min(max(field_of(stored, "at", int, 0), 0), _LATEST_AT) or None


def _tables(settings: ExperimentSettings) -> dict[str, Any]:
    specs = settings.specs()
    return {name: value for name, value in settings.values().items() if isinstance(specs[name].kind, DataTable)}


def _stored_pin(pin: Pin, present: ExperimentSettings) -> dict[str, Any]:
    """Returns a pin as it is written. A table that it shares with the present run is not written again."""
    shared = {name: True for name, table in _tables(present).items() if getattr(pin.settings, name) == table}
    return {"settings": pin.settings.values() | shared} | ({"at": pin.at} if pin.at else {})


def _pins(stored: list[Any], present: ExperimentSettings) -> tuple[Pin, ...]:
    if len(stored) > MOST_PINS or not all(isinstance(each, dict) for each in stored):
        raise SettingsError(f"The file is damaged: its “pins” are not a list of up to {MOST_PINS} runs.")
    pins = []
    for number, each in enumerate(stored, 1):
        try:
            values = field_of(each, "settings", dict, {})
            shared = {name: table for name, table in _tables(present).items() if values.get(name) is True}
            pins.append(Pin(_settings(type(present), values | shared, VERSION), _at(each)))
        except SettingsError as error:
            raise SettingsError(str(error), f"pin {number}") from None
    return checked_pins(pins, present)


def from_text(text: bytes | str) -> Saved:
    content = _parsed(text)
    if not isinstance(content, dict) or content.get("format", FORMAT) != FORMAT or "experiment" not in content:
        raise SettingsError("This is not an mcgui experiment.")
    if not _FIRST_VERSION <= (version := field_of(content, "version", int, _FIRST_VERSION)) <= VERSION:
        fix = "A newer mcgui saved it: upgrade to open it." if version > VERSION else "The file is damaged."
        raise SettingsError(
            f"This has format version {str(version)[:_QUOTED_VERSION]}, and this mcgui reads up to {VERSION}. {fix}"
        )
    if (name := field_of(content, "experiment", str, "")) not in EXPERIMENTS:
        raise SettingsError(f"This holds an experiment, “{name[:_QUOTED_NAME]}”, that this mcgui does not have.")
    settings = _settings(EXPERIMENTS[name], field_of(content, "settings", dict, {}), version)
    software = field_of(content, "software", dict, {"mcgui": _FIRST_RELEASE} if version == _FIRST_VERSION else {})
    view = field_of(content, "view", dict, {})
    return Saved(
        settings,
        _at(view),
        replace(
            _framing(view),
            figure=Composition.read(field_of(view, "figure", dict, {})),
            pins=_pins(field_of(content, "pins", list, []), settings),
        ),
        tuple(map(_estimate, field_of(content, "estimates", list, []))),
        field_of(content, "title", str, "")[:_LONGEST_TITLE],
        field_of(content, "note", str, "")[:_LONGEST_NOTE],
        software={name: field_of(software, name, str, "") for name in software if software[name]},
    )


def load(path: str | os.PathLike[str]) -> Saved:
    """Reads a JSON file, a PNG, an SVG or a player, whatever its name."""
    return replace(_read(Path(path)), origin=Path(path).absolute())


def _read(path: Path) -> Saved:
    try:
        if path.exists() and not path.is_file():
            raise SettingsError("This is a folder or a device, not a file.")
        if path.stat().st_size > MAX_FILE:
            raise SettingsError("The file is larger than 200 MB, which is the limit.")
        with path.open("rb") as file:
            start = file.read(MAX_EXPERIMENT + 1)
            if start.startswith(PNG_SIGNATURE):
                return from_text(from_png(file))
            if start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
                return from_text(from_svg(start if b"</experiment>" in start else start + file.read()))
        if start.startswith((b"%PDF", b"GIF8", b"\xff\xd8")):
            raise SettingsError("Only PNG, SVG, HTML and JSON files carry an experiment.")
        return from_text(start)
    except OSError as error:
        raise SettingsError(f"It cannot be read: {error.strerror}.", path.name) from None
    except SettingsError as error:
        raise SettingsError(str(error), path.name) from None
