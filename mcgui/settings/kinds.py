"""The kinds of setting. Each reads what a user typed, or passed from Python, into one stored form."""

import csv
import math
import os
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np

from mcgui.base.errors import QUOTED_NAME, SettingsError
from mcgui.base.numbers import spell
from mcgui.language.reading.parameters import read_count
from mcgui.language.syntax.notation import check_length, normalise
from mcgui.settings.slider import Slider
from mcgui.settings.tables.columns import clean_text, cleaned, summary
from mcgui.settings.tables.files import table_text
from mcgui.settings.tables.frames import columns_from, named_columns
from mcgui.settings.tables.sample import MAX_SAMPLE, read_sample

MAX_MODEL_LINES = 200
MAX_MODEL = 200_000  # characters: room for a typed vector of 10,000 numbers at full precision
_LONGEST_BRIEF = 400  # characters of one setting in a repr
_LARGEST_WHOLE = 10**300  # a Python integer has no limit, and must still fit a float
_LONGEST_NUMBER = 99  # characters; longer text is left to the parser
_ANY_POSITIVE = 1e-9  # a lower limit below this only keeps a number from zero
_LONGEST_CHOICE = 200  # characters; no option is so long, so the rest need not be normalised


def _as_text(value: object, separator: str = ", ") -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, Real) and not isinstance(value, bool):
        if isinstance(value, Integral) and abs(int(value)) < _LARGEST_WHOLE:
            return str(value)
        if not isinstance(value, Integral) and math.isfinite(value):
            return spell(float(value))
        raise SettingsError("This is not a finite number.")
    if hasattr(value, "columns") or np.ndim(value if isinstance(value, np.ndarray) else 0) > 1:
        # Iterating over a data frame would give the names of its columns.
        value = np.asarray(value).ravel() if 1 in np.shape(np.asarray(value)) else np.asarray(value)
    if isinstance(value, Iterable) and not isinstance(value, Mapping | bytes):
        if len(parts := list(islice(value, MAX_SAMPLE + 1))) > MAX_SAMPLE:
            raise SettingsError(f"This has more than {MAX_SAMPLE:,} values, which is the limit.")
        if all(isinstance(part, str | Real) for part in parts):
            return separator.join(map(_as_text, parts))
    raise SettingsError(f"Give this as text or a number, not as {type(value).__name__}.")


def _unnamed(value: object) -> str:
    """Returns the text without a name that was copied with it, as in `n = 1000` and `x <- c(8, 3)`."""
    return re.sub(r"^[^\W\d]\w{0,11} *(?:[=＝](?!=)|<-) *", "", _as_text(value))


def tidy_lines(text: str) -> str:
    """Returns lines with one kind of end, and without the margins of a block that was indented in Python."""
    return textwrap.dedent(re.sub("\r\n?|[\x85\u2028\u2029]", "\n", text)).strip()


@dataclass(frozen=True)
class Text:
    """A formula, a domain or a distribution. It is parsed with the settings that declare its names."""

    placeholder: str = ""

    def read(self, value: object) -> Any:
        if isinstance(value, Mapping):
            value = [f"{name} = {_as_text(each)}" for name, each in value.items()]
        check_length(text := _as_text(value, "; "))
        return text

    def read_saved(self, value: object) -> Any:
        """Reads a value from a file, which someone else may have written."""
        return self.read(value)

    def show(self, value: Any) -> str:
        return str(value)

    def one_line(self, value: Any) -> str:
        """Returns the value for a caption or a line of help."""
        return self.show(value)

    def brief(self, value: Any) -> str:
        """Returns the value for a repr, which a long one must not flood."""
        text = repr(value)
        return text if len(text) <= _LONGEST_BRIEF else f"<{text[:_LONGEST_BRIEF]}… ({len(value):,} characters)>"


@dataclass(frozen=True)
class ModelText(Text):
    """Lines of the model language."""

    def read(self, value: object) -> str:
        if isinstance(value, Mapping):
            value = [f"{name} = {_as_text(each)}" for name, each in value.items()]
        if isinstance(value, list | tuple) and all(isinstance(line, str) for line in value):
            value = "\n".join(value)  # with their indents
        text = value if isinstance(value, str) else _as_text(value, "\n")
        if len(text) > MAX_MODEL:
            raise SettingsError(
                f"This has {len(text):,} characters, and the limit is {MAX_MODEL:,}. Put long vectors in the data."
            )
        text = tidy_lines(text)
        if (lines := text.count("\n") + 1) > MAX_MODEL_LINES:
            raise SettingsError(f"This has {lines:,} lines, and the limit is {MAX_MODEL_LINES}.")
        return text

    def one_line(self, value: str) -> str:
        return "; ".join(filter(None, (line.partition("#")[0].strip() for line in value.split("\n"))))


@dataclass(frozen=True)
class DataTable(Text):
    """A path, a pasted table, a data frame or a dict of columns. It is stored as text for `read_columns`."""

    def read(self, value: object) -> str:
        if (named := named_columns(value)) is not None:
            return clean_text(columns_from(named))
        text = os.fspath(value) if isinstance(value, os.PathLike) else value
        if isinstance(text, str) and text.strip() and not re.search("[\n\r]", text.strip()):
            return cleaned(table_text(Path(text.strip())))
        return self.read_saved(value)

    def read_saved(self, value: object) -> str:
        """Reads a table, never a path: an experiment from elsewhere must not read this machine's files."""
        if isinstance(value, Mapping):
            return clean_text(columns_from(list(value.items())))
        if not isinstance(value, str):
            raise SettingsError(
                f"Give a path, a table as text, a data frame or a dict of columns, not {type(value).__name__}."
            )
        if value.strip() and not re.search("[\n\r]", value.strip()):
            raise SettingsError("A table needs a line of headings, and then a line for each row.")
        return cleaned(value)

    def one_line(self, value: str) -> str:
        return summary(value)

    def brief(self, value: Any) -> str:
        return repr(value) if len(value) <= _LONGEST_BRIEF else f"<{summary(value)}>"


@dataclass(frozen=True)
class Count(Text):
    least: int = 1
    most: int = 10**12
    grouped: bool = True

    def read(self, value: object) -> int:
        count = read_count(_unnamed(value))
        if count < self.least:
            raise SettingsError(f"This must be at least {self.least:,}.")
        if count > self.most:
            raise SettingsError(f"This must be from {self.least:,} to {self.most:,}, which is the limit.")
        return count

    def show(self, value: int) -> str:
        return f"{value:,}" if self.grouped else str(value)


@dataclass(frozen=True)
class Quantity(Text):
    """A number; or a list, a range or a formula of parameters, which stays text."""

    least: float = -math.inf
    most: float = math.inf
    slider: Slider | None = None
    units: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # suffix: factor, offset
    takes_sample: bool = False

    def read(self, value: object) -> str | float:
        text = _unnamed(value)
        if self.takes_sample and not isinstance(value, str | Real):
            return f"[{text}]"
        if not self.takes_sample:
            check_length(text)
        elif re.search(r"[\n\r\t]", text):  # a pasted column, which a field could not show as one
            return f"[{', '.join(map(spell, read_sample(text) or ()))}]"
        match = re.fullmatch(
            r"([-+]?[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?)\s*(.{0,8})", normalise(text[:_LONGEST_NUMBER])
        )
        unit = re.sub(r"[\s*]", "", match[2]) if match else ""
        if not match or len(text) > _LONGEST_NUMBER or (unit and unit not in self.units):
            return text
        factor, offset = self.units.get(unit, (1.0, 0.0))
        return self.checked(float(match[1]) * factor + offset)

    def checked(self, number: float) -> float:
        if not (math.isfinite(number) and self.least <= number <= self.most):
            unit = f" {next(iter(self.units))}" if self.units else ""
            span = f"at least {self.least:g}" if self.most == math.inf else f"from {self.least:g} to {self.most:g}"
            span = "above 0" if number <= 0 < self.least < _ANY_POSITIVE else span
            wanted = "a finite number" if self.least == -math.inf else span + unit
            raise SettingsError(f"This must be {wanted}, not {number:g}.")
        return number

    def show(self, value: str | float) -> str:
        return value if isinstance(value, str) else spell(value)


@dataclass(frozen=True)
class Choice(Text):
    options: Mapping[str, str] = field(default_factory=dict)  # name: label
    aliases: Mapping[str, str] = field(default_factory=dict)  # another word: name

    def read(self, value: object) -> str:
        def key(text: str) -> str:
            return re.sub(r"[\s_-]", "", normalise(text).lower())

        typed = _as_text(value)[:_LONGEST_CHOICE]
        for name, label in self.options.items():
            if key(typed) in (key(name), key(label), *(key(each) for each, own in self.aliases.items() if own == name)):
                return name
        raise SettingsError(f"“{typed[:QUOTED_NAME]}” is not one of: {', '.join(self.options)}.")


@dataclass(frozen=True)
class Choices(Choice):
    alone: str = ""  # an option that goes with no other

    def read(self, value: object) -> str:
        check_length(text := _as_text(value))
        parts = [part for part in re.split(r"[,;+]|\band\b", normalise(text)) if part.strip()]
        if len(parts) == 1 and all(word.lower() in self.options for word in parts[0].split()):
            parts = parts[0].split()
        if not parts:
            raise SettingsError(f"Choose at least one of: {', '.join(self.options)}.")
        return ", ".join(dict.fromkeys(Choice.read(self, part) for part in parts))


@dataclass(frozen=True)
class Data(Choice):
    """A built-in data set by name, a table as text, or the path of one. A table is stored as clean text."""

    clean: Callable[[str], str] = str

    def read(self, value: object) -> str:
        if to_csv := getattr(value, "to_csv", None):
            return self.clean(to_csv(index=False))
        text = os.fspath(value) if isinstance(value, os.PathLike) else value
        if isinstance(text, str) and re.search(r"[./\\]", text) and not re.search("[\n\r]", text.strip()):
            return self.clean(table_text(Path(text.strip())))
        return self.read_saved(value)

    def read_saved(self, value: object) -> str:
        """Reads a name or a table, never a path: an experiment from elsewhere must not read this machine's files."""
        text = value if isinstance(value, str) else _as_text(value, "\n")
        return self.clean(text) if re.search("[\n\r]", text.strip()) else super().read(text)


@dataclass(frozen=True)
class ColumnNames(Text):
    """One column of a table for each role, stored as a row of CSV."""

    roles: tuple[str, ...] = ()

    def read(self, value: object) -> str:
        if isinstance(value, Iterable) and not isinstance(value, str):
            names = [_as_text(name) for name in islice(value, len(self.roles) + 1)]
        else:
            check_length(text := _as_text(value))
            splits = (column_names(text, separator) for separator in ",;、 ")
            names = max(splits, key=lambda each: len(each) == len(self.roles))
        if len(names) != len(self.roles):
            raise SettingsError(f"Name {len(self.roles)} columns, split by commas: {', '.join(self.roles).lower()}.")
        return joined_names(names)


def column_names(text: str, separator: str = ",") -> list[str]:
    """Returns the names in a stored `ColumnNames` value."""
    cells = next(csv.reader([" ".join(text.split())], delimiter=separator, skipinitialspace=True), [])
    return [name.strip() for name in cells]


def joined_names(names: Iterable[str]) -> str:
    return ", ".join('"' + name.replace('"', '""') + '"' if re.search('[,"]', name) else name for name in names)


def chosen(value: str) -> list[str]:
    """Returns the names in a stored `Choices` value."""
    return value.split(", ")
