"""Whole columns of numbers as text that reads back exactly, many times faster than `repr`.

Text is built in words of four bytes, with a row for each word of a field. Zero bytes are padding, which `lines` drops.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cache

import numpy as np
from numpy.typing import NDArray

from mcgui.base.arrays import Array

Words = NDArray[np.uint32]
_DECADES = range(-324, 309)  # of floats
_DECIMALS = 16  # with the digit before the point, 17 tell any two floats apart
_LARGEST_WHOLE = 1e15  # below this, a column of whole numbers is written without exponents
_TOP_BITS = np.int64(-1 << 27)  # keeps 26 bits of a float, so that the product of two such is exact
_ABOVE_LOG_ERROR = 1e-12  # so that a power of ten never falls into the decade below it


def _words(texts: Iterable[bytes], width: int = 1) -> Words:
    return (
        np.frombuffer(b"".join(text.ljust(4 * width, b"\0") for text in texts), np.uint32).reshape(-1, width).T.copy()
    )


@cache
def _groups() -> tuple[Words, Words]:
    """Returns each group of four digits; and the same, followed by each without its leading zeros."""
    full = [b"%04d" % number for number in range(10_000)]
    return _words(full)[0], _words([*full, *(text.lstrip(b"0") for text in full)])[0]


@cache
def _scales() -> tuple[Array, Array, Array, Words]:
    """Returns root, top and rest, where root²·(top + rest) makes a decade's digits whole, and its exponent's text."""
    rows = []
    for decade in _DECADES:
        scale = Fraction(10) ** (_DECIMALS - decade)
        root = Fraction(2) ** ((scale.numerator.bit_length() - scale.denominator.bit_length()) // 2)
        top = float((np.array(float(scale / root**2)).view(np.int64) & _TOP_BITS).view(np.float64))
        rows.append((float(root), top, float(scale / root**2 - Fraction(top))))
    roots, tops, rests = np.array(rows).T.copy()
    return roots, tops, rests, _words((b"e%+03d" % decade for decade in _DECADES), 2)


def _in_groups(number: NDArray[np.int64], count: int) -> list[NDArray[np.int64]]:
    """Returns what stands before the last `count` groups of four digits, and then those groups."""
    groups = []
    for _ in range(count):
        before = number // 10_000
        groups.append(number - before * 10_000)
        number = before
    return [number, *reversed(groups)]


def _whole(values: Array, largest: float, separator: bytes) -> list[Words]:
    words, is_leading = [], np.ones(len(values), dtype=bool)
    for group in _in_groups(np.abs(values).astype(np.int64), (len(str(int(largest))) - 1) // 4):
        words.append(_groups()[1].take(group + 10_000 * is_leading))
        is_leading &= group == 0
    heads = _words([separator, separator + b"-", separator + b"0"])[0]
    return [heads.take((values < 0) + 2 * is_leading), *words]


def _scientific(values: Array, separator: bytes) -> list[Words]:
    roots, tops, rests, exponents = _scales()
    size = np.abs(values)
    odd = np.flatnonzero(~((size > 0) & (size < np.inf)))
    size[odd] = 1.0
    decade = (np.log10(size) + (_ABOVE_LOG_ERROR - _DECADES.start)).astype(np.intp)
    root, top = roots.take(decade), tops.take(decade)
    size *= root
    size *= root
    high = (size.view(np.int64) & _TOP_BITS).view(np.float64)
    remainder = (size - high) * top + size * rests.take(decade)
    first, *groups = _in_groups((high * top).astype(np.int64) + np.rint(remainder).astype(np.int64), _DECIMALS // 4)
    heads = _words(b"%s%s%d." % (separator, sign, digit) for sign in (b"", b"-") for digit in range(10))[0]
    words = [heads.take(first + 10 * (values < 0)), *map(_groups()[0].take, groups), exponents[0].take(decade)]
    if exponents[1, decade.min()] or exponents[1, decade.max()]:
        words.append(exponents[1].take(decade))
    if len(odd):
        kinds = np.select([values[odd] == 0, values[odd] > 0, values[odd] < 0], [0, 1, 2], 3)
        texts = _words((separator + text for text in (b"0", b"inf", b"-inf", b"NaN")), len(words))
        for word, text in zip(words, texts, strict=True):
            word[odd] = text[kinds]
    return words


def _field(values: Array | bytes, separator: bytes) -> list[Words]:
    if isinstance(values, bytes):
        return list(_words([separator + values], len(values) // 4 + 1))
    values = np.asarray(values, dtype=float)
    is_whole = values[0] % 1 == 0 and (np.rint(values) == values).all()
    if is_whole and (largest := np.abs(values).max()) < _LARGEST_WHOLE:
        return _whole(values, largest, separator)
    return _scientific(values, separator)


@np.errstate(all="ignore")
def lines(fields: Sequence[Array | bytes], rows: int) -> bytes:
    """Returns rows of CSV, each after a line break. A field of bytes is the same in every row."""
    words = [word for index, field in enumerate(fields) for word in _field(field, b"," if index else b"\n")]
    table = np.empty((len(words), rows), np.uint32)
    for row, word in zip(table, words, strict=True):
        row[:] = word
    return table.T.tobytes().translate(None, b"\0")
