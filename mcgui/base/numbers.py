"""Numbers and labels for people: rounded to their uncertainty, and never a raw float."""

import math
from decimal import Decimal

LOG_LARGEST = 700  # e to this power is still inside floating point, with room to spare
_LEAST_PLAIN, _MOST_PLAIN = -4, 11  # exponents; beyond these, a power of ten is easier to read than the digits
_MOST_PADDED = 6  # the same, for a number that would end in zeros that are not significant
_LARGEST_ROUNDED = 1e308  # rounding a larger float up could overflow
_LARGEST_WHOLE = 2**53  # beyond this, floats skip whole numbers
_NEGLIGIBLE_WIDTH = 1e-13  # relative to the value; in a narrower interval, only rounding is left
_EXACT_DIGITS = 12  # those that such rounding does not reach
_ROUNDS_UP = 0.995  # from 0.0995 on, two digits are 0.10
_RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_MOST_TELLING_DIGITS = 8  # numbers that still look equal are equal for a reader


def _signed(text: str) -> str:
    return text.replace("-", "−") if text.strip("-0.,") else text.lstrip("-")


def power_of_ten(exponent: int) -> str:
    return "10" + str(exponent).translate(_RAISED)


def magnitude(value: float) -> int:
    return Decimal(str(value)).adjusted()  # by its digits, since the float nearest to 1e-7 is below it


def _fixed(value: float, exponent: int, last_place: int) -> str:
    """Returns `value` in units of 10^exponent, rounded at 10^last_place."""
    rounded = Decimal(round(Decimal(value).scaleb(-last_place))).scaleb(last_place - exponent)
    return _signed(f"{rounded:f}")


def _exponent(size: float, last_place: int) -> int:
    exponent = magnitude(size) if size else 0
    is_padded = exponent > _MOST_PADDED and last_place > 0
    return exponent if is_padded or not _LEAST_PLAIN <= exponent <= _MOST_PLAIN else 0


def to_place(value: float, last_place: int) -> str:
    exponent = _exponent(abs(value), last_place)
    return _fixed(value, exponent, last_place) + (f" × {power_of_ten(exponent)}" if exponent else "")


def short(value: float, digits: int = 4) -> str:
    """Returns `value` to at most `digits` significant digits, without trailing zeros."""
    if not math.isfinite(value):
        return "undefined" if math.isnan(value) else "∞" if value > 0 else "−∞"
    if value == 0:
        return "0"
    value = float(f"{value:.{digits - 1}e}") if abs(value) < _LARGEST_ROUNDED else value
    number, times, scale = to_place(value, magnitude(value) - digits + 1).partition(" ")
    return (number.rstrip("0").rstrip(".") if "." in number else number) + times + scale


def short_or_whole(value: float, digits: int = 4) -> str:
    """Returns `value` to a few digits, or with all those before its point while a float has them, as a count needs."""
    return short(value, max(digits, len(f"{abs(value):.0f}")) if abs(value) < _LARGEST_WHOLE else digits)


def told_apart(first: float, second: float, least: int = 3) -> tuple[str, str]:
    """Returns two numbers with enough digits to show which is the larger, unless they are as good as equal."""
    pairs = ((short(first, digits), short(second, digits)) for digits in range(least, _MOST_TELLING_DIGITS + 1))
    return next((pair for pair in pairs if pair[0] != pair[1]), (short(first, least), short(second, least)))


def plus_minus(value: float, half_width: float) -> str:
    """Returns text like `0.970 ± 0.011`: two digits of the uncertainty, and the value to the same place."""
    if half_width <= _NEGLIGIBLE_WIDTH * abs(value):
        return short(value, _EXACT_DIGITS)
    last_place = magnitude(half_width / _ROUNDS_UP) - 1
    exponent = _exponent(max(abs(value), half_width), last_place)
    pair = f"{_fixed(value, exponent, last_place)} ± {_fixed(half_width, exponent, last_place)}"
    return f"({pair}) × {power_of_ten(exponent)}" if exponent else pair


def percent(fraction: float, digits: int = 3) -> str:
    return f"{short(100 * fraction, digits)}%"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:] if text[:2].isascii() and text[1:2].isalpha() else text


def spell(value: float) -> str:
    """Returns the shortest text that reads back as `value`."""
    return repr(float(value)).removesuffix(".0")
