"""The bundled typefaces, and the wrapping of text."""

import shutil
import subprocess

import pytest
from PySide6.QtGui import QFontInfo, QRawFont

from mcgui import Integration, run
from mcgui.gui.drawing.theme import fixed_font, font, text_width, wrapped


@pytest.mark.parametrize("bold", [False, True])
def test_inter_has_the_symbols_that_are_printed(bold):
    face = QRawFont.fromFont(font(13, bold))
    assert (face.familyName(), face.styleName()) == ("Inter", "Bold" if bold else "Regular")
    assert [each for each in "≥≤−×±∞√⁻⁴₁θμσ∫‖←…·" if not face.supportsCharacter(ord(each))] == []


def test_digits_and_the_editor_have_even_widths():
    assert text_width("1111", 13, tabular=True) == text_width("8080", 13, tabular=True)
    assert QFontInfo(fixed_font(12)).family() == "DejaVu Sans Mono"


def test_japanese_wraps_whole_and_no_line_starts_with_a_stop():
    text = "乱数で𠮷田さんが円周率を求めます。点を増やすと、誤差は小さくなります。" * 3
    for width in range(90, 200, 7):
        lines = wrapped(text, width, 12)
        assert "".join(lines) == text
        assert all(text_width(line, 12) <= width and line[0] not in "。、" for line in lines)
    assert [line[-1] == "…" for line in wrapped(text, 100, 12, most=2)] == [False, True]


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler")
def test_digits_can_be_copied_from_a_pdf(tmp_path):
    run(Integration(draws=1230)).save(path := tmp_path / "figure.pdf")
    assert b"1,230 draws" in subprocess.run(["pdftotext", path, "-"], check=True, capture_output=True).stdout
