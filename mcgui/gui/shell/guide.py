"""Help: the functions and distributions, and a short guide to typing and keys."""

import html
from collections.abc import Iterable
from itertools import groupby

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QDialog, QStackedWidget, QTabBar, QTextBrowser, QVBoxLayout, QWidget

from mcgui.gui.controls import column, named
from mcgui.gui.drawing.theme import fixed_font
from mcgui.gui.keys import shown
from mcgui.gui.shell.search import SearchBox
from mcgui.language.catalogue import Entry, catalogue

_SIZE = QSize(980, 600)
_GUIDE = """
| To type | Write |
|---|---|
| A formula | `(cos 50x + sin 20x)^2`, `2πx`, `√x`, `e^(-x)`, `abs(x)`, `4(x² + y² ≤ 1)`, `dnorm(x, mean=4)` |
| A whole problem | `∫_0^∞ x² e^(-x) dx`, `\\int_0^1 e^x dx`, `P(Z > 3), Z ~ N(0, 1)`, `20x(1 - x)³, 0 < x < 1` |
| A domain | `x in [0, 1]`, `x from 0 to inf`, `x in [0, 1]; y in [0, x]`, `x ~ Normal(0, 1)`, `x1..x10 in [0, 1]` |
| A distribution | `N(4, 1)`, `4.5 + Exponential(rate=1)`, `0.9 Normal(0, 1) + 0.1 Cauchy(0, 1)` |
| Parameters | `a = 2` for a slider, `a = 0, 2, 4` for panels, `a = 0.5..10` for a curve |
| A sample | `[8, 3, 4]`, or paste a column |
| A count | `10,000`, `1e4`, `10k` |

| To do | Press |
|---|---|
| Play or pause, step, restart, finish | Space, ← and →, Home, End |
| Complete a name | Two letters, then Tab |
| Leave a text field | Esc |
| Zoom, pan, maximise a plot | Wheel, drag, double-click; or Ctrl++ and Ctrl+-, Alt+arrows, Ctrl+M |
| Present; turn to the next example, or the next file in the folder | F5; PgDown |
| Log axes, reset, copy one plot | Right-click, or the View menu |
"""


def _table(entries: Iterable[Entry], rule: str) -> str:
    """Returns the entries as HTML, with lines of this colour between them."""
    cell, code = f'style="border-bottom: 1px solid {rule}"', f"font-family: '{fixed_font(12).family()}'"
    rows = []
    for group, members in groupby(entries, lambda entry: entry.group):
        rows.append(f'<tr><td colspan="3" {cell}><h3>{group}</h3></td></tr>')
        for entry in members:
            also = f"Also {', '.join(entry.spellings)}" if entry.spellings else ""
            remark = html.escape(entry.remark).replace("\n", "<br>")
            rows.append(
                f'<tr><td width="33%" {cell}><span style="{code}">{html.escape(entry.signature)}</span></td>'
                f'<td width="20%" {cell}>{html.escape(also)}</td><td {cell}>{remark}</td></tr>'
            )
    return f'<table width="100%" cellpadding="5" style="border-collapse: collapse">{"".join(rows)}</table>'


class Guide(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Help")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.search = SearchBox("Search by name, other spelling or parameter", self._filter)
        self.names, self.keys = named(QTextBrowser(), "Functions and distributions"), named(QTextBrowser(), "Guide")
        spaced = shown(_GUIDE).replace("`, `", "`\xa0\xa0\xa0•\xa0\xa0\xa0`")  # the examples have commas of their own
        self.keys.setMarkdown(spaced)
        self.pages, stack = named(QTabBar(drawBase=False, expanding=False), "Pages of help"), QStackedWidget()
        (searchable := QWidget()).setLayout(lines := column(self.search, self.names, stretch=1))
        lines.setSpacing(8)
        for title, page in (("Functions and distributions", searchable), ("Typing and keys", self.keys)):
            self.pages.addTab(title)
            stack.addWidget(page)
        self.pages.currentChanged.connect(stack.setCurrentIndex)
        layout = QVBoxLayout(self)
        layout.addWidget(self.pages)
        layout.addWidget(stack)
        self._filter()
        self.search.setFocus()
        self.resize(_SIZE.boundedTo(parent.size()))

    def _filter(self) -> None:
        finds = self.search.finds
        found = [each for each in catalogue() if finds(each.signature, each.group, each.remark, *each.spellings)]
        typed = self.search.text().strip().casefold()
        found.sort(key=lambda each: typed not in map(str.casefold, (each.name, *each.spellings)))  # that name first
        groups = [each.group for each in found]
        found.sort(key=lambda each: groups.index(each.group))
        rule = self.palette().color(QPalette.ColorGroup.Disabled, QPalette.ColorRole.Text).name()
        self.names.setHtml(_table(found, rule) if found else "No function or distribution has these words.")
