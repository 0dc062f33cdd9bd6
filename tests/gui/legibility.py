"""Finds text in a tab that is cut short, clipped or overlapping."""

import re
from contextlib import contextmanager
from dataclasses import replace
from itertools import combinations
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QFontMetricsF, QImage, QPainter
from PySide6.QtWidgets import QLabel

from mcgui.gui.drawing.plot import PlotPainter
from mcgui.plots.marks import Remark


@contextmanager
def written():
    """Yields a list that takes each text painted, with the box round its ink, in place of the painting."""
    texts = []

    def record(painter, point, text):
        ink = QFontMetricsF(painter.font()).tightBoundingRect(text).translated(point)
        texts.append((text, painter.transform().mapRect(ink)))

    with patch.object(QPainter, "drawText", record):
        yield texts


def faults_among(texts, size):
    room, texts = QRectF(0, 0, size.width(), size.height()), [each for each in texts if each[0].strip()]
    faults = [f"“{text}” is cut short" for text, _ in texts if re.search(r"\w…|…\w|…$", text)]
    faults += [f"“{text}” is clipped" for text, ink in texts if not room.adjusted(-1, -1, 1, 1).contains(ink)]
    return faults + [
        f"“{a}” overlaps “{b}”" for (a, one), (b, other) in combinations(texts, 2) if one.intersects(other)
    ]


def label_text(label):
    ink = QFontMetricsF(label.font()).boundingRect(QRectF(label.contentsRect()), label.alignment(), label.text())
    return label.text(), ink


def problem_faults(results):
    """Paints the problem with a margin round its room, and looks there for ink."""
    room, margin = results._problem_room, 20
    image = QImage((room.size() + QSizeF(2 * margin, 2 * margin)).toSize(), QImage.Format.Format_Alpha8)
    image.fill(0)
    with QPainter(image) as painter:
        results._problem.paint(painter, room.translated(margin, margin), results._theme)
    ink = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1)[:, : image.width()]
    inside = ink[margin : 1 - margin, margin : 1 - margin]
    return [] if np.count_nonzero(ink) == np.count_nonzero(inside) > 0 else ["the problem is clipped"]


def header_faults(results):
    results._typeset_picture()  # so that only the results are painted next
    with written() as texts:
        results.grab()
    texts.append(("the problem", results._transform().mapRect(results._problem_room)))
    faults = problem_faults(results)
    results_shown = [text for each in results.placed for text in each.texts if text.bold or text.text != text.whole]
    faults += [f"“{text.whole}” is not explained" for text in results_shown if not text.explanation]
    for label in filter(QLabel.isVisible, results.findChildren(QLabel)):
        text, ink = label_text(label)
        faults += faults_among([(text, ink)], label.size())
        texts.append((text, ink.translated(label.pos()).adjusted(0, 2, 0, -2)))
    return faults + faults_among(texts, results.size())


def plot_faults(canvas):
    """Paints every plot's words in one picture, since a row's legend runs across its plots."""
    image = QImage(1, 1, QImage.Format.Format_RGB32)
    with written() as texts, QPainter(image) as painter:
        for panel in canvas.panels.values():
            plot, words = PlotPainter(quick=False), tuple(mark for mark in panel.plot.marks if isinstance(mark, Remark))
            plot.show(replace(panel.plot, marks=words), panel.drawn, canvas.theme)
            painter.resetTransform()
            painter.translate(panel.pos())
            plot.paint(painter)
    assert texts
    return faults_among(texts, canvas.size())


def text_faults(tab):
    faults = header_faults(tab.results)
    for label in (tab.strip.narration, tab.notes):
        faults += faults_among([label_text(label)], label.size())
        if not label.parentWidget().rect().contains(label.geometry()):
            faults.append(f"“{label.accessibleName()}” is out of view")
    return faults + plot_faults(tab.canvas)
