"""What the app remembers between runs. A damaged file means defaults, and each save replaces the file whole."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

from PySide6.QtCore import QStandardPaths

from mcgui.base.errors import SettingsError
from mcgui.files.atomic import replacing, when_free
from mcgui.files.embedding import MAX_EXPERIMENT
from mcgui.files.experiment import Saved, from_text
from mcgui.study.frame import Look

_MOST_RECENT = 10
_LARGEST = 8 * MAX_EXPERIMENT  # bytes read; room for an experiment and a draft in each tab that takes a table


def _path() -> Path:
    usual = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericConfigLocation), "mcgui")
    return Path(os.environ.get("MCGUI_CONFIG_DIR") or usual, "preferences.json")


def _is_path(text: object) -> bool:
    """Returns whether the file system could be asked about it without a ValueError."""
    with suppress(UnicodeError):
        return isinstance(text, str) and b"\0" not in os.fsencode(text)
    return False


@dataclass
class Preferences:
    theme: str = "system"
    tab: str = ""
    geometry: str = ""
    form_width: int = 300
    folder: str = ""
    suffix: str = ".png"
    look: dict[str, object] = field(default_factory=dict)
    recent: list[str] = field(default_factory=list)
    tabs: dict[str, str] = field(default_factory=dict)  # an experiment file's text for each
    drafts: dict[str, dict[str, str]] = field(default_factory=dict)  # for each, the fields that were typed but not run
    resuming: str = ""  # the tab whose remembered problem has been started, and has yet to show a picture

    @staticmethod
    def load() -> Preferences:
        preferences = Preferences()
        damage = suppress(OSError, ValueError, RecursionError, AttributeError)
        with damage, when_free(lambda: _path().open("rb")) as file:  # another copy may be replacing it
            stored = json.loads(file.read(_LARGEST))
            for each in fields(preferences):
                if type(value := stored.get(each.name)) is type(getattr(preferences, each.name)):
                    setattr(preferences, each.name, value)
        preferences.recent = [path for path in preferences.recent if _is_path(path)][:_MOST_RECENT]
        preferences.folder = preferences.folder if _is_path(preferences.folder) else ""
        return preferences

    def save(self) -> None:
        """Writes the preferences if it can. Losing them is no reason to stop the app from closing."""
        with suppress(OSError):
            _path().parent.mkdir(parents=True, exist_ok=True)
            with replacing(_path()) as file:
                file.write(json.dumps(asdict(self), indent=1).encode())

    def left_in(self, experiment: str) -> Saved | None:
        with suppress(SettingsError):
            if (
                isinstance(text := self.tabs.get(experiment), str)
                and (saved := from_text(text)).settings.experiment == experiment
            ):
                return saved
        return None

    def draft_in(self, experiment: str) -> dict[str, str]:
        draft = self.drafts.get(experiment)
        return {name: text for name, text in draft.items() if isinstance(text, str)} if isinstance(draft, dict) else {}

    def export_look(self) -> Look:
        with suppress(SettingsError, TypeError):
            look = Look(**self.look)  # type: ignore[arg-type]
            return Look(look.size, look.theme, int(look.scale), float(look.seconds), int(look.fps))
        return Look()

    def export_folder(self) -> Path:
        usual = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.PicturesLocation)
        with suppress(OSError):
            return next((Path(each) for each in (self.folder, usual) if each and Path(each).is_dir()), Path.home())
        return Path.home()

    def remember(self, path: Path) -> None:
        name = str(path.absolute())
        self.recent = [name, *(other for other in self.recent if other != name)][:_MOST_RECENT]
