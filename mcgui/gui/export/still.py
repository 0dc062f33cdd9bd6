"""PNG, SVG and PDF. The first two carry their experiment."""

import re
from collections.abc import Callable

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRect, QSize, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from mcgui.files.embedding import into_png, into_svg
from mcgui.files.experiment import Saved
from mcgui.gui.drawing.figure import FigurePainter
from mcgui.plots.marks import View
from mcgui.study.figure.sizes import CM_PER_INCH, PIXELS_PER_INCH
from mcgui.study.frame import Frame, Look, caption

_FAMILIES = b"Inter, Helvetica, Arial, sans-serif"  # the next two are narrower than Inter, so no text runs into another
_PNG_QUALITY = 70  # PNG is lossless, so this only trades file size for speed


def _buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    return buffer


def _figure(frame: Frame, look: Look) -> tuple[FigurePainter, View]:
    view = frame.figure_view()
    return FigurePainter(frame.snapshot.study.reading, [view], look, composition=frame.framing.figure), view


def _title(frame: Frame) -> str:
    return frame.framing.figure.title or frame.snapshot.study.settings.title


def figure_image(frame: Frame, look: Look, scale: float | None = None) -> QImage:
    """Returns the figure at a scale, or else with the pixels that its PNG has."""
    figure, view = _figure(frame, look)
    return figure.image(view, caption(frame), scale or figure.size.png_scale(look.scale))


def png_of(image: QImage, frame: Frame) -> bytes:
    density = round(PIXELS_PER_INCH * image.devicePixelRatio() * 100 / CM_PER_INCH)
    image.setDotsPerMeterX(density)
    image.setDotsPerMeterY(density)
    image.save(buffer := _buffer(), "PNG", _PNG_QUALITY)  # type: ignore[call-overload]
    return into_png(bytes(buffer.data().data()), Saved.of(frame).text())


def png(frame: Frame, look: Look) -> bytes:
    return png_of(figure_image(frame, look), frame)


def svg(frame: Frame, look: Look) -> bytes:
    (figure, view), buffer = _figure(frame, look), _buffer()
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # SVG Tiny cannot clip
    generator.setOutputDevice(buffer)
    generator.setResolution(PIXELS_PER_INCH)
    generator.setSize(QSize(figure.width, figure.height))
    generator.setViewBox(QRect(0, 0, figure.width, figure.height))
    generator.setTitle(_title(frame))
    generator.setDescription(frame.snapshot.study.reading.text)
    with QPainter(generator) as painter:
        figure.paint(painter, view, caption(frame))
    text = bytes(buffer.data().data())
    if figure.size.unit:  # Qt has rounded the size to whole pixels, and gives it in mm
        unit, per_pixel = ("px", 1.0) if figure.size.unit == "px" else ("cm", CM_PER_INCH / PIXELS_PER_INCH)
        sides = f'width="{figure.size.width * per_pixel:.6g}{unit}" height="{figure.size.height * per_pixel:.6g}{unit}"'
        text = re.sub(rb'width="[^"]*" height="[^"]*"', sides.encode(), text, count=1)
    # Qt opens a group at every change of pen, most of them empty, and names no font to fall back on.
    text = re.sub(rb"<g [^<>]*>\s*</g>\s*", b"", text)
    text = re.sub(rb'(<(?:g|text) [^<>]*font-family=")[^"]*', rb"\1" + _FAMILIES, text)
    text = re.sub(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]", b"", text)
    return into_svg(text, Saved.of(frame).text())


def pdf(frame: Frame, look: Look) -> bytes:
    (figure, view), buffer = _figure(frame, look), _buffer()
    writer = QPdfWriter(buffer)
    writer.setCreator("mcgui")
    writer.setTitle(_title(frame))
    writer.setResolution(PIXELS_PER_INCH)
    points = QSizeF(figure.size.width, figure.size.height) * (72 / PIXELS_PER_INCH)
    writer.setPageSize(QPageSize(points, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
    writer.setPageMargins(QMarginsF(0, 0, 0, 0))
    with QPainter(writer) as painter:
        figure.paint(painter, view, caption(frame))
    return bytes(buffer.data().data())


STILLS: dict[str, Callable[[Frame, Look], bytes]] = {".png": png, ".svg": svg, ".pdf": pdf}
