"""Numbers and labels for people: rounded to their uncertainty, and never a raw float."""

import math
from decimal import Decimal

LOG_LARGEST = 700  # e to this power is still inside floating point, with room to spare
_RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")


def _signed(text: str) -> str:
    return text.replace("-", "−") if text.strip("-0.,") else text.lstrip("-")


def power_of_ten(exponent: int) -> str:
    return "10" + str(exponent).translate(_RAISED)


def magnitude(value: float) -> int:
    return Decimal(value).adjusted()


def _fixed(value: float, exponent: int, last_place: int) -> str:
    """`value` in units of 10^exponent, rounded at 10^last_place."""
    rounded = Decimal(round(Decimal(value).scaleb(-last_place))).scaleb(last_place - exponent)
    return _signed(f"{rounded:f}")


def _exponent(size: float, last_place: int) -> int:
    exponent = magnitude(size) if size else 0
    return exponent if exponent < -4 or exponent > 11 or (exponent > 6 and last_place > 0) else 0


def to_place(value: float, last_place: int) -> str:
    exponent = _exponent(abs(value), last_place)
    return _fixed(value, exponent, last_place) + (f" × {power_of_ten(exponent)}" if exponent else "")


def short(value: float, digits: int = 4) -> str:
    """At most `digits` significant digits, without trailing zeros."""
    if not math.isfinite(value):
        return "undefined" if math.isnan(value) else "∞" if value > 0 else "−∞"
    if value == 0:
        return "0"
    value = float(f"{value:.{digits - 1}e}") if abs(value) < 1e308 else value
    number, times, scale = to_place(value, min(magnitude(value), magnitude(value * 1.0000001)) - digits + 1).partition(
        " "
    )
    return (number.rstrip("0").rstrip(".") if "." in number else number) + times + scale


def plus_minus(value: float, half_width: float) -> str:
    """`0.970 ± 0.011`: two digits of the uncertainty, and the value to the same place."""
    if half_width <= 1e-13 * abs(value):
        return short(value, 12)  # only rounding is left
    last_place = magnitude(half_width / 0.995) - 1  # from 0.0995 on, two digits are 0.10
    exponent = _exponent(max(abs(value), half_width), last_place)
    pair = f"{_fixed(value, exponent, last_place)} ± {_fixed(half_width, exponent, last_place)}"
    return f"({pair}) × {power_of_ten(exponent)}" if exponent else pair


def percent(fraction: float) -> str:
    return f"{short(100 * fraction, 3)}%"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:] if text[:2].isascii() and text[1:2].isalpha() else text


def spell(value: float) -> str:
    """Returns the shortest text that reads back as `value`."""
    return repr(float(value)).removesuffix(".0")
