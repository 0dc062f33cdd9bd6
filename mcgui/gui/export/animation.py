"""GIF and MP4, written a frame at a time so that memory does not grow with their length."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image, ImageChops

from mcgui.base.arrays import Indices
from mcgui.base.threads import ordered_map, raise_if_cancelled
from mcgui.gui.drawing.figure import FigurePainter
from mcgui.plots.marks import View
from mcgui.study.figure.sizes import read_size
from mcgui.study.frame import Frame, Look, caption

_HOLD = 0.12  # of the length, spent on the last picture
_SAMPLES = 8  # frames from which the layout and the palette are chosen
_FLAT_COLOURS = 16  # those that cover most, such as the paper and shaded regions, are kept exactly
_NEAR_FLAT = 6  # levels out of 255; a colour this close to one of those is dropped, or it could take its place
# Without the tags, each player guesses how to turn the video's colours back into RGB.
_COLOUR_TAGS = "colorprim=bt709:transfer=iec61966-2-1:colormatrix=bt709"
_X264_OPTIONS = {"crf": "17", "preset": "veryfast", "tune": "animation", "x264-params": _COLOUR_TAGS}


class Replay:
    """The run up to a frame, with the axes held as they are in that frame."""

    def __init__(self, frame: Frame, look: Look) -> None:
        self.frame, self.sharpest = frame, read_size(look.size).film_scale(look.scale)
        count = max(2, round(look.seconds * look.fps))
        overshooting = np.linspace(0, frame.index / (1 - _HOLD), count).round()
        self.frames: list[int] = np.minimum(overshooting, frame.index).astype(int).tolist()
        self._final = {plot.key: plot for plot in frame.view().plots}
        self.samples = np.unique(np.linspace(0, frame.index, _SAMPLES).round().astype(int)).tolist()
        self.figure = FigurePainter(
            frame.snapshot.study.reading, list(map(self.view, self.samples)), look, True, frame.framing.figure
        )

    def view(self, index: int) -> View:
        view = replace(self.frame, index=index, stalled=0).figure_view(passing=index != self.frame.index)
        plots = [
            replace(plot, x=replace(plot.x, range=final.x.range), y=replace(plot.y, range=final.y.range))
            for plot in view.plots
            for final in [self._final.get(plot.key, plot)]
        ]
        return replace(view, plots=tuple(plots))

    def picture(self, index: int, scale: float = 1) -> Image.Image:
        raise_if_cancelled()
        image = self.figure.image(self.view(index), caption(replace(self.frame, index=index)), scale)
        return Image.frombytes("RGB", (image.width(), image.height()), image.constBits(), "raw", "BGRX")

    def pictures(self, progress: Callable[[float], None]) -> Iterator[tuple[Image.Image, int]]:
        """Yields each different picture, with the number of frames for which it stays."""
        done = 0
        for index, same in groupby(self.frames):
            done += (count := len(list(same)))
            progress(done / len(self.frames))
            yield self.picture(index), count


def shared_palette(replay: Replay) -> Image.Image:
    """Returns one palette for all frames, which is ten times faster than one for each."""
    pictures = [replay.picture(index) for index in dict.fromkeys([*replay.samples[1::3], replay.frame.index])]
    counted = [colour for picture in pictures for colour in picture.getcolors(1 << 24) or []]
    seen = np.column_stack([[count for count, _ in counted], np.array([rgb for _, rgb in counted])])
    # The paper would swamp the rest, so each colour counts by the root of its area.
    pixels = np.repeat(seen[:, 1:], np.sqrt(seen[:, 0]).astype(int), axis=0).astype(np.uint8)
    blended = Image.fromarray(pixels[None]).quantize(256 - _FLAT_COLOURS, Image.Quantize.FASTOCTREE).getpalette()
    colours, rest = np.reshape(blended or [], (-1, 3)), seen[np.argsort(-seen[:, 0], kind="stable"), 1:]
    flat: list[Indices] = []
    while len(rest) and len(flat) < _FLAT_COLOURS:
        flat.append(rest[0])
        colours, rest = (each[np.abs(each - flat[-1]).max(axis=1) > _NEAR_FLAT] for each in (colours, rest))
    palette = Image.new("P", (1, 1))
    palette.putpalette(bytes(np.vstack([flat, colours]).astype(np.uint8)))
    return palette


def _write_gif(replay: Replay, fps: int, file: BinaryIO, progress: Callable[[float], None]) -> None:
    palette = shared_palette(replay)

    def steps() -> Iterator[tuple[Image.Image | None, Image.Image, int]]:
        previous, shown = None, 0
        for picture, count in replay.pictures(progress):
            # GIF counts in hundredths of a second, so round the clock, not each delay.
            yield previous, picture, 10 * (round(100 * (shown + count) / fps) - round(100 * shown / fps))
            previous, shown = picture, shown + count

    def encode(step: tuple[Image.Image | None, Image.Image, int]) -> bytes:
        previous, picture, delay = step
        box = (
            (ImageChops.difference(previous, picture).getbbox() or (0, 0, 1, 1)) if previous else (0, 0, *picture.size)
        )
        changed = picture.crop(box).quantize(palette=palette, dither=Image.Dither.NONE)
        header = [] if previous else GifImagePlugin.getheader(changed, info={"loop": 0, "optimize": False})[0]
        return b"".join(header + GifImagePlugin.getdata(changed, box[:2], duration=delay, disposal=1))

    file.writelines(ordered_map(encode, steps()))
    file.write(b";")


def _write_mp4(replay: Replay, fps: int, file: BinaryIO, progress: Callable[[float], None]) -> None:
    import av

    # Moving the index to the front, so that a browser can play while it downloads, needs a file with a name.
    with TemporaryDirectory() as folder:
        path = Path(folder, "video.mp4")
        try:
            with av.open(str(path), "w", format="mp4", options={"movflags": "+faststart"}) as container:
                width, height = replay.figure.width // 2 * 2, replay.figure.height // 2 * 2  # H.264 needs even sides
                stream = container.add_stream(
                    "libx264", rate=fps, options=_X264_OPTIONS, pix_fmt="yuv420p", width=width, height=height
                )
                shown = 0
                for picture, count in replay.pictures(progress):
                    video = av.VideoFrame(picture.width, picture.height, "rgb24")
                    video.planes[0].update(picture.tobytes("raw", "RGB", video.planes[0].line_size))
                    video = video.reformat(format="yuv420p", dst_colorspace="ITU709")
                    for _ in range(count):
                        video.pts, shown = shown, shown + 1
                        container.mux(stream.encode(video))
                container.mux(stream.encode())
        except av.FFmpegError as error:
            raise OSError(error.errno, error.strerror) from error
        with path.open("rb") as written:
            shutil.copyfileobj(written, file)


def write_animation(frame: Frame, look: Look, suffix: str, file: BinaryIO, progress: Callable[[float], None]) -> None:
    (_write_gif if suffix == ".gif" else _write_mp4)(Replay(frame, look), look.fps, file, progress)
