"""A run as the pixels that change from each picture to the next, within a budget of bytes."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mcgui.gui.export.animation import Replay, shared_palette

Pixels = NDArray[np.uint8]  # places in the palette, row after row

_BRIDGED = 8  # unchanged pixels; a shorter gap costs less to repeat than to skip
_ADVANCE = 0.15  # of the budget, which may be spent ahead of time, since most runs move most at their start
_PROBES = (0.2, 0.5, 0.8)  # places in the run at which the cost of a patch is measured
_LEAST_FPS = 10  # below this motion is hard to follow, so sharpness gives way first
_SCALES = (4, 3, 2, 1.5, 1)


def encode(before: Pixels | None, after: Pixels) -> bytes:
    """Returns, deflated: a count of lengths, those lengths to skip and to copy in turn, and the pixels to copy.

    Numbers have 32 bits, lowest byte first. The lengths are stored as four planes of bytes, which deflate better.
    """
    changed = np.arange(after.size) if before is None else np.flatnonzero(before != after)
    starts = changed[np.diff(changed, prepend=-np.inf) > _BRIDGED]
    ends = changed[np.diff(changed, append=np.inf) > _BRIDGED] + 1
    lengths = np.diff(np.column_stack([starts, ends]).ravel(), prepend=0)
    copied = np.repeat(np.arange(lengths.size) % 2 == 1, lengths)
    planes = lengths.astype("<u4").view(np.uint8).reshape(-1, 4).T
    return zlib.compress(lengths.size.to_bytes(4, "little") + planes.tobytes() + after[: copied.size][copied].tobytes())


@dataclass(frozen=True)
class Patch:
    index: int  # of the run's frame
    start: float  # as a share of the film's length
    encoded: bytes


class Film:
    """Is as sharp as the budget allows, up to `sharpest`. Where a run is still too busy, it leaves frames out."""

    def __init__(self, replay: Replay, seconds: float, sharpest: float, budget: int) -> None:
        self._replay, self._budget = replay, budget
        self.palette = shared_palette(replay)
        count = min(seconds * _LEAST_FPS, len(set(replay.frames)))
        scales = [scale for scale in _SCALES if scale <= sharpest]
        self.scale = next((scale for scale in scales[:-1] if count * self._cost(scale) <= budget), scales[-1])
        last = replay.picture(replay.frames[-1], self.scale)
        self.size, self._last = last.size, self._indexed(last)

    def _indexed(self, picture: Image.Image) -> Pixels:
        return np.asarray(picture.quantize(palette=self.palette, dither=Image.Dither.NONE)).ravel()

    def _pixels(self, index: int, scale: float) -> Pixels:
        return self._indexed(self._replay.picture(index, scale))

    def _cost(self, scale: float) -> float:
        """Returns the bytes of a typical patch."""
        indices = sorted(set(self._replay.frames))
        pairs = [indices[int(share * (len(indices) - 1)) :][:2] for share in _PROBES]
        sizes = [len(encode(self._pixels(pair[0], scale), self._pixels(pair[-1], scale))) for pair in pairs]
        return float(np.mean(sizes))

    def patches(self, progress: Callable[[float], None]) -> Iterator[Patch]:
        """Yields the frames that are kept, which always include the first and the last."""
        frames = self._replay.frames
        moving = frames.index(frames[-1])
        # Room is kept for the last patch, and for the one that overdraws the budget. Each may be a whole picture.
        budget = self._budget - 2 * len(encode(None, self._last))
        shown, spent = None, 0
        for index, places in groupby(range(moving), frames.__getitem__):
            place = next(places)
            progress(place / moving)
            if shown is None or spent <= budget * (_ADVANCE + (1 - _ADVANCE) * place / moving):
                pixels = self._pixels(index, self.scale)
                encoded = encode(shown, pixels)
                shown, spent = pixels, spent + len(encoded)
                yield Patch(index, place / len(frames), encoded)
        yield Patch(frames[-1], moving / len(frames), encode(shown, self._last))
        progress(1)
