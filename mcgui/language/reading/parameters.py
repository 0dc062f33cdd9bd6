"""Numbers as people type them: parameters, lists, ranges, samples and counts."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mcgui.base.errors import QUOTED_NAME, SettingsError, UnknownNameError
from mcgui.base.numbers import spell
from mcgui.language.reading.formula import read_number
from mcgui.language.syntax.notation import check_length, normalise, split_outside_brackets
from mcgui.language.syntax.tokens import read_name

MAX_PANELS = 12
_SWEEP_POINTS = 49
_MAX_SWEEP_POINTS = 500
_STEP_SLACK = 1e-9  # 0.3/0.1 falls just short of 3 in floating point, and must not lose the last point
_WHOLE_TOLERANCE = 1e-14  # relative; a count such as 1.001k is whole only up to rounding
DASHED_RANGE = re.compile(r"([0-9]*\.?[0-9]+)-([0-9]*\.?[0-9]+)")
_PLAIN_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")


@dataclass(frozen=True)
class Parameter:
    name: str
    values: tuple[float, ...]
    sweep: bool = False
    slider: tuple[float, float] | None = None


def refuse_comma_in_number(text: str) -> None:
    """Refuses `1,000` and `0,5`, which may be one number or two; `0,2,4` and `0, 5` are plainly lists."""
    grouped = re.search(r"(?<![0-9.,])([1-9][0-9]{0,2})((?:,[0-9]{3})+)(?![0-9])", text)
    if grouped and (",0" in grouped[0] or text.count(",") == 1 or ", " in text):
        raise SettingsError(
            f"“{grouped[0]}” is ambiguous. Write {grouped[0].replace(',', '')} for one number, "
            f"or {grouped[0].replace(',', ', ')} for a list."
        )
    pair = re.search(r"(?<![0-9.,])([0-9]+),([0-9]+)(?![0-9.]|,[0-9])", text)
    if pair and "." not in text:
        raise SettingsError(
            f"“{pair[0]}” is ambiguous. Write {pair[1]}.{pair[2]} for a decimal, or {pair[1]}, {pair[2]} for a list."
        )


def quick_number(text: str) -> float:
    if _PLAIN_NUMBER.fullmatch(text) and math.isfinite(value := float(text)):
        return value
    return read_number(text)


def read_values(name: str, text: str) -> Parameter:
    """Reads the right-hand side of a parameter: `2`, `2 in [0, 5]`, `0, 2, 4` or `0.5..10 step 0.5`."""
    check_length(text)
    text = re.sub(r"^c\((.*)\)$", lambda vector: vector[1].replace(",", ", "), normalise(text))
    text = re.sub(r"^(-?[0-9]+):(-?[0-9]+)$", r"\1..\2 step 1", text)  # R's sequence
    if match := re.fullmatch(r"(.+?)\s+in\s*\[(.+),(.+)\]", text):
        value, low, high = (read_number(part) for part in match.groups())
        if not low <= value <= high or low == high:
            raise SettingsError(f"{name} = {value:g} must lie inside its slider's range, [{low:g}, {high:g}].")
        return Parameter(name, (value,), slider=(low, high))
    if match := re.fullmatch(r"(.+?)(?:\.{2,3}|~|\s+to\s+)(.+?)(?:\s+(?:step|by)\s+(.+))?", text):
        return Parameter(
            name,
            _sweep(read_number(match[1]), read_number(match[2]), read_number(match[3]) if match[3] else None),
            sweep=True,
        )
    if (dashed := DASHED_RANGE.fullmatch(text)) and float(dashed[1]) < float(dashed[2]):
        start, stop = dashed.groups()
        raise SettingsError(
            f"“{text}” is ambiguous. Write {start}..{stop} for a range, or ({start} - {stop}) to subtract."
        )
    refuse_comma_in_number(text)
    parts = split_outside_brackets(text, ",;")
    if all(map(_PLAIN_NUMBER.fullmatch, text.split())):
        parts = text.split()
    if not parts:
        raise SettingsError(f"{name} has no value. Write {name} = 2, {name} = 0, 2, 4 or {name} = 0..10.")
    if len(parts) > MAX_PANELS:
        raise SettingsError(f"{name} has {len(parts)} values, and the limit is {MAX_PANELS} panels.")
    return Parameter(name, tuple(map(quick_number, parts)))


def _sweep(start: float, stop: float, step: float | None) -> tuple[float, ...]:
    if start == stop or math.isinf(stop - start):
        raise SettingsError("A range needs two different ends, less than 1e308 apart, as in 0.5..10.")
    count = _SWEEP_POINTS
    if step is not None:
        if not step or not 1 - _STEP_SLACK <= abs((stop - start) / step) < _MAX_SWEEP_POINTS:
            raise SettingsError(f"The step must give between 2 and {_MAX_SWEEP_POINTS} points.")
        count = int(abs((stop - start) / step) + _STEP_SLACK) + 1
        stop = start + math.copysign(step, stop - start) * (count - 1)
    return tuple(sorted(float(f"{value:.14g}") for value in np.linspace(start, stop, count)))


def read_parameters(text: str) -> tuple[Parameter, ...]:
    check_length(text)
    text = re.sub(r",\s*(?=[^\W\d]\w*\s*=)", ";", normalise(text).replace("<-", "="))
    parameters: list[Parameter] = []
    for part in split_outside_brackets(text, ";\n"):
        left, equals, right = part.partition("=")
        if not equals:
            raise SettingsError(f"“{part[:QUOTED_NAME]}” needs a name and a value: a = 2, a = 0, 2, 4 or a = 0.5..10.")
        name = read_name(left)
        if any(name == other.name for other in parameters):
            raise SettingsError(f"“{name}” is given twice. Remove one.")
        try:
            parameters.append(read_values(name, right))
        except UnknownNameError as error:
            raise SettingsError(f"The value of {name} must be a number, but it uses “{error.name}”.") from None
    return tuple(parameters)


def write_parameters(parameters: Iterable[Parameter]) -> str:
    parts = []
    for parameter in parameters:
        values = parameter.values
        right = ", ".join(map(spell, values))
        if parameter.sweep:
            step = "" if len(values) == _SWEEP_POINTS else f" step {values[1] - values[0]:.14g}"
            right = f"{spell(values[0])}..{spell(values[-1])}{step}"
        elif parameter.slider:
            right += f" in [{spell(parameter.slider[0])}, {spell(parameter.slider[1])}]"
        parts.append(f"{parameter.name} = {right}")
    return "; ".join(parts)


def read_count(text: str) -> int:
    """Reads a whole number such as `10000`, `10,000`, `1e4`, `10^4` or `10k`."""
    check_length(text)
    plain = normalise(text)
    if re.fullmatch(r"[0-9]{1,3}(?:[,_' ][0-9]{3})+", plain):
        plain = re.sub("[^0-9]", "", plain)
    if re.fullmatch("[0-9]+", plain):
        return int(plain)
    if re.fullmatch(r"[1-9][0-9]{0,2}(?:\.[0-9]{3})+", plain):
        raise SettingsError(f"“{plain}” is ambiguous. Write {plain.replace('.', '')}, or a smaller whole number.")
    factor = {"k": 1e3, "K": 1e3, "M": 1e6}.get(plain[-1:], 1)
    wanted = f"“{text.strip()[:QUOTED_NAME]}” is not a whole number. Write it like 10000, 10,000, 1e4 or 10k."
    try:
        value = read_number(plain if factor == 1 else plain[:-1]) * factor
    except SettingsError:
        raise SettingsError(wanted) from None
    if not math.isfinite(value) or abs(value - round(value)) > _WHOLE_TOLERANCE * abs(value):
        raise SettingsError(wanted)
    return round(value)
