"""The one error that bad input raises."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

# Input may be of any length, so a message quotes at most this many characters of it.
QUOTED_CLAUSE = 60
QUOTED_NAME = 40
QUOTED_VALUE = 30
_QUOTED_PLACE = 12


class SettingsError(ValueError):
    """Input that cannot be run. It names the setting, the place in the text, and the fix."""

    def __init__(self, reason: str, setting: str = "", *, text: str = "", position: int | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.setting = setting
        self.text = text
        self.position = position

    @property
    def sentence(self) -> str:
        """Returns the message without the setting's name, for showing under its field."""
        if self.position is None or not self.text:
            return self.reason
        if "\n" in self.text:
            return f"{self._place_among_lines(self.position)}: {self.reason}"
        if self.position >= len(self.text):
            return f"At the end of “{self.text[-_QUOTED_PLACE:]}”: {self.reason}"
        excerpt = self.text[self.position : self.position + _QUOTED_PLACE]
        return f"At character {self.position + 1}, “{excerpt}”: {self.reason}"

    def _place_among_lines(self, position: int) -> str:
        before, after = self.text[:position], self.text[position:].partition("\n")[0]
        line, start = before.count("\n") + 1, before.rpartition("\n")[2].strip()
        if after.strip():
            return f"Line {line}, at “{after.strip()[:_QUOTED_PLACE]}”"
        return f"Line {line}, at the end of “{start[-_QUOTED_PLACE:]}”" if start else f"Line {line}"

    def __str__(self) -> str:
        return f"{self.setting}: {self.sentence}" if self.setting else self.sentence


class UnknownNameError(SettingsError):
    """A word that is neither declared nor built in."""

    name = ""
    finding = ""  # the reason without its advice, for a caller that has better advice
    as_parameters = ""  # the advice to make it a parameter, unless it looks like a slip


class IdleSettingError(SettingsError):
    """A setting that would have no effect. The window drops such a setting when another edit strands it."""

    remainder: str | None = None  # the part of it that does have an effect


class OtherExperimentError(SettingsError):
    """A problem that another experiment can run, with these settings. The window offers to carry it there."""

    def __init__(self, reason: str, setting: str, experiment: str, values: Mapping[str, object]) -> None:
        super().__init__(reason, setting)
        self.experiment, self.values = experiment, values


@contextmanager
def naming(setting: str) -> Iterator[None]:
    """Attributes errors raised inside to `setting`, unless they already name one."""
    try:
        yield
    except SettingsError as error:
        error.setting = error.setting or setting
        raise
