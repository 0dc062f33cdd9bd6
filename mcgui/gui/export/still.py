"""PNG, SVG and PDF. The first two carry their experiment."""

import re
from collections.abc import Callable

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRect, QSize, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from mcgui.files.embedding import into_png, into_svg
from mcgui.files.experiment import Saved
from mcgui.gui.drawing.figure import FigurePainter
from mcgui.study.frame import Look, Moment, caption

_DOTS_PER_INCH = 96


def _buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    return buffer


def figure_image(moment: Moment, look: Look, scale: float) -> QImage:
    view = moment.view()
    return FigurePainter(moment.snapshot.study.reading, [view], look).image(view, caption(moment), scale)


def png_of(image: QImage, moment: Moment) -> bytes:
    density = round(_DOTS_PER_INCH * image.devicePixelRatio() / 0.0254)
    image.setDotsPerMeterX(density)
    image.setDotsPerMeterY(density)
    image.save(buffer := _buffer(), "PNG", 70)  # type: ignore[call-overload]
    return into_png(bytes(buffer.data().data()), Saved.of(moment).text())


def png(moment: Moment, look: Look) -> bytes:
    return png_of(figure_image(moment, look, look.scale), moment)


def svg(moment: Moment, look: Look) -> bytes:
    view, buffer = moment.view(), _buffer()
    figure = FigurePainter(moment.snapshot.study.reading, [view], look)
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # SVG Tiny cannot clip
    generator.setOutputDevice(buffer)
    generator.setResolution(_DOTS_PER_INCH)
    generator.setSize(QSize(figure.width, figure.height))
    generator.setViewBox(QRect(0, 0, figure.width, figure.height))
    generator.setTitle(moment.snapshot.study.settings.title)
    generator.setDescription(moment.snapshot.study.reading.text)
    with QPainter(generator) as painter:
        figure.paint(painter, view, caption(moment))
    text = bytes(buffer.data().data())
    # Qt opens a group at every change of pen, most of them empty, and names no font to fall back on.
    text = re.sub(rb"<g [^<>]*>\s*</g>\s*", b"", text)
    text = re.sub(rb'(<(?:g|text) [^<>]*font-family="[^"]*)"', rb'\1, sans-serif"', text)
    text = re.sub(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]", b"", text)
    return into_svg(text, Saved.of(moment).text())


def pdf(moment: Moment, look: Look) -> bytes:
    view, buffer = moment.view(), _buffer()
    figure = FigurePainter(moment.snapshot.study.reading, [view], look)
    writer = QPdfWriter(buffer)
    writer.setCreator("mcgui")
    writer.setTitle(moment.snapshot.study.settings.title)
    writer.setResolution(_DOTS_PER_INCH)
    points = QSizeF(figure.width, figure.height) * (72 / _DOTS_PER_INCH)
    writer.setPageSize(QPageSize(points, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
    writer.setPageMargins(QMarginsF(0, 0, 0, 0))
    with QPainter(writer) as painter:
        figure.paint(painter, view, caption(moment))
    return bytes(buffer.data().data())


STILLS: dict[str, Callable[[Moment, Look], bytes]] = {".png": png, ".svg": svg, ".pdf": pdf}
