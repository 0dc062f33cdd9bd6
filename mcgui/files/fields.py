"""Reads the fields of a saved file, which may be of any kind and any size."""

from typing import Any, TypeVar

from mcgui.base.arrays import Range
from mcgui.base.errors import SettingsError

T = TypeVar("T")

_LARGEST_NUMBER, _WIDEST_RANGE = 1.7e308, 1e308  # JSON can hold numbers that a float cannot
_QUOTED_NAME = 40  # characters of a name that a message repeats


def field_of(content: dict[str, Any], name: str, kind: type[T], default: T) -> T:
    value = content.get(name)
    if value is not None and (not isinstance(value, kind) or (kind is int and isinstance(value, bool))):
        raise SettingsError(f"The file is damaged: its “{name[:_QUOTED_NAME]}” is of the wrong kind.")
    return default if value is None else value


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and abs(value) < _LARGEST_NUMBER


def pair_of(value: object) -> tuple[float, float] | None:
    """Returns a list of two numbers as floats, or None for anything else."""
    if isinstance(value, list) and len(value) == 2 and all(map(is_number, value)):
        return float(value[0]), float(value[1])
    return None


def is_range(low: float, high: float) -> bool:
    return is_number(low) and is_number(high) and 0 < high - low < _WIDEST_RANGE


def range_of(value: object) -> Range | None:
    pair = pair_of(value)
    if value is not None and not (pair and is_range(*pair)):
        raise SettingsError("The file is damaged: a zoom or an axis's limits are not two increasing numbers.")
    return pair
