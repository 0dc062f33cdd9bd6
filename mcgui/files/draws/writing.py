"""Streams the draws to a CSV file, a few blocks at a time."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.columns import Columns, DrawSeries, free_name, length
from mcgui.base.errors import SettingsError
from mcgui.base.threads import ordered_map, raise_if_cancelled
from mcgui.files.atomic import replacing
from mcgui.files.draws.digits import lines
from mcgui.files.draws.replay import replayed
from mcgui.files.report.series import inert
from mcgui.files.saving import refuse_input, refuse_lost_folder
from mcgui.study.frame import Frame

_PIECE = 1 << 16  # numbers that are turned into text at once, so that they stay in the cache
_LEAST_ROWS = 512  # of a piece; with fewer, it is the calls that take the time

Piece = tuple[list[Array | bytes], int]  # the fields, and their number of rows


def check_draws_path(path: Path) -> None:
    if path.suffix.lower() != ".csv":
        raise SettingsError(f"Draws are written as CSV, and “{path.name}” does not end in .csv.", "draws-out")
    refuse_input(path, "draws-out")
    refuse_lost_folder(path)


def _cell(text: str) -> bytes:
    text = inert(text)
    return ('"' + text.replace('"', '""') + '"' if set(text) & set(',;"\r\n') else text).encode()


def _begun(series: DrawSeries) -> tuple[list[str], Iterator[Columns]]:
    """Returns the names of the columns, and all the blocks."""
    blocks = series.columns()
    return list(first := next(blocks)), itertools.chain([first], blocks)


def _pieces(series: DrawSeries, blocks: Iterable[Columns], names: Sequence[str], has_case: bool) -> Iterator[Piece]:
    done, most = 0, max(_LEAST_ROWS, _PIECE // len(names))
    for block in blocks:
        if others := [name for name in block if name not in names]:
            raise SettingsError(f"Only some cases have {others[0]}, so one table cannot hold them. Run each alone.")
        for start in range(0, length(block), most):
            rows = min(most, length(block) - start)
            fields: list[Array | bytes] = [_cell(series.case)] if has_case else []
            if series.chains:
                iteration, chain = np.divmod(np.arange(done, done + rows, dtype=float), series.chains)
                fields += [chain + 1, iteration + 1]
            yield fields + [block[name][start : start + rows] if name in block else b"" for name in names], rows
            done += rows


def _text(frame: Frame, progress: Callable[[float], None]) -> Iterator[bytes]:
    """Yields the file in parts. The first set of parameter values decides its columns."""
    count, names, has_case = len(frame.snapshot.study.cases.models), list[str](), False
    for index, group in enumerate(replayed(frame)):
        begun = [_begun(series) for series in group]
        if not index:
            names, has_case = list(dict.fromkeys(name for own, _ in begun for name in own)), count * len(group) > 1
            leading = ["case"] * has_case + ["chain", "iteration"] * bool(group[0].chains)
            header = b",".join(map(_cell, [*(free_name(name, names) for name in leading), *names]))
            # Excel needs the mark to read UTF-8, but some readers trip on it, so plain ASCII goes without.
            is_ascii = header.isascii() and all(series.case.isascii() for series in group)
            yield header if is_ascii else "".encode("utf-8-sig") + header
        done, total = 0, sum(series.rows for series in group)
        for series, (_, blocks) in zip(group, begun, strict=True):
            pieces = _pieces(series, blocks, names, has_case)
            for text, rows in ordered_map(lambda piece: (lines(*piece), piece[1]), pieces):
                raise_if_cancelled()
                yield text
                progress((index + (done := done + rows) / total) / count)
    yield b"\n"


def write_draws(frame: Frame, path: Path, progress: Callable[[float], None] = lambda _: None) -> None:
    """Writes a row for each draw, whole or not at all. `progress` is called with the share that is done."""
    check_draws_path(path)
    with replacing(path) as file, np.errstate(all="ignore"):
        file.writelines(_text(frame, progress))
